//! Statements that the project wrote, each with the evidence that it succeeded.

use super::Sqlite;
use super::steps::stage;
use super::transaction::Transaction;
use crate::dialect::Dialect;
use crate::ir::{self, Step, WorkTable};
use crate::sql::scan::{self, Kind, Token};
use crate::sql::{self, Statement};

/// What the hooks of one transaction do that bears on how each of them can be run.
pub(super) struct Hooks {
    temporary_names: Vec<String>,
    reads_last_rowid: bool,
}

/// A name in a statement.
struct Name {
    schema: Option<String>,
    identifier: String,
    /// The positions of its first and last tokens.
    first: usize,
    last: usize,
}

/// Stands in a comment in what any hook makes. SQLite stores it, so a rebuild can tell that from others' work.
pub(super) const MARK: &str = "delsert_hook";

impl Hooks {
    pub fn of(steps: &[Step]) -> Self {
        let mut hooks = Self {
            temporary_names: vec![],
            reads_last_rowid: false,
        };
        for statement in ir::leaves(steps).into_iter().filter_map(Step::statement) {
            let statement = statement.scanned();
            hooks.reads_last_rowid |= statement.has("last_insert_rowid");
            if let (Some(_), Some((_, name))) =
                (statement.temporary_object(), defined_object(&statement))
            {
                hooks.temporary_names.push(name.identifier.to_lowercase());
            }
        }
        hooks
    }

    pub fn run(&self, transaction: &mut Transaction, statement: &ir::Statement) {
        let statement = statement.scanned();
        if let Some((event, table)) = changed_table(&statement) {
            self.change(transaction, &statement, event, &table);
        } else if let Some((kind, name)) = defined_object(&statement) {
            define(transaction, &statement, &kind, &name);
        } else if statement.starts_with_any("select with values") {
            read(transaction, statement.text);
        } else if statement.starts_with_any("pragma analyze reindex explain") {
            transaction.run_without_evidence("", statement.text);
        } else {
            // SQLite has no other statement, and its own error says best what is wrong with this one.
            transaction.stay_open();
            transaction.out.sql(statement.text);
            transaction.require("false");
        }
    }

    fn change(
        &self,
        transaction: &mut Transaction,
        statement: &Statement,
        event: &str,
        table: &Name,
    ) {
        let tokens = &statement.tokens;
        let offset = tokens[0].start;

        // A view or a virtual table cannot be watched. So where it can, the statement runs in a trigger that counts it.
        if self.fits_in_trigger(transaction, statement, table) {
            let head = &statement.text[..tokens[table.first].start - offset];
            let rest = &statement.text[tokens[table.last].start - offset..];
            transaction.counted("hook_in_trigger", &[("query", &format!("{head}{rest}"))]);
            transaction.stay_open();
            transaction.remember("null");
            transaction.out.sql("drop trigger temp.delsert_hook");
            return;
        }
        let table =
            &statement.text[tokens[table.first].start - offset..tokens[table.last].end() - offset];
        transaction.change_watched(event, table, statement.text);
    }

    /// Whether the statement may stand in a trigger, without its table's schema, and mean the same there.
    /// <https://www.sqlite.org/lang_createtrigger.html>
    fn fits_in_trigger(
        &self,
        transaction: &Transaction,
        statement: &Statement,
        table: &Name,
    ) -> bool {
        let is_own = table
            .identifier
            .eq_ignore_ascii_case(&transaction.out.plan.relation.identifier);
        let schema_is_needless = match &table.schema {
            Some(schema) => {
                schema.eq_ignore_ascii_case("main")
                    && !self
                        .temporary_names
                        .contains(&table.identifier.to_lowercase())
            }
            None => true,
        };
        let has_alias = statement
            .tokens
            .get(table.last + 1)
            .is_some_and(|next| next.is_any("as indexed not"));
        let barred = if statement.starts_with_any("insert replace") {
            "returning default"
        } else {
            "returning limit"
        };
        let has_barred_clause =
            scan::outermost(&statement.tokens).any(|(_, token)| token.is_any(barred));

        !(is_own
            || has_alias
            || has_barred_clause
            || self.reads_last_rowid
            || statement.starts_with_any("with"))
            && schema_is_needless
    }
}

/// Runs a query to its end, and shows its rows.
pub(super) fn read(transaction: &mut Transaction, query: &str) {
    transaction.stay_open();
    stage(&mut transaction.out, WorkTable::Read, query);
    transaction.require_table("temp.delsert_read");
    transaction.out.sql("select * from temp.delsert_read");
    transaction.out.sql("drop table temp.delsert_read");
}

/// Runs a CREATE, DROP or ALTER. It succeeded if the object's stored definition changed, or had no need to.
fn define(transaction: &mut Transaction, statement: &Statement, kind: &str, name: &Name) {
    let relation = &transaction.out.plan.relation;
    let sql = marked(statement, kind, name);

    let mut schemas = vec!["temp", name.schema.as_deref().unwrap_or("main")];
    if name.schema.is_none() && relation.schema != "main" && transaction.has_relation() {
        schemas.push(&relation.schema);
    }
    let catalogs: Vec<String> = schemas
        .iter()
        .map(|schema| {
            format!(
                "select * from {}.sqlite_master",
                Sqlite.syntax().quoted(schema)
            )
        })
        .collect();
    let types = if matches!(kind, "table" | "view") {
        "'table', 'view'".to_owned()
    } else {
        Sqlite.literal(kind)
    };
    let definition = format!(
        "(select group_concat(sql) from ({})\n  where name = {} collate nocase and type in ({types}))",
        catalogs.join(" union all "),
        Sqlite.literal(&name.identifier)
    );
    let is_optional = statement.tokens[name.first - 1].is("exists");

    if is_optional && statement.starts_with_any("create") {
        transaction.stay_open();
        transaction.out.sql(&sql);
        transaction.require(&format!("{definition} is not null"));
        return;
    }
    transaction.remember(&definition);
    transaction.stay_open();
    transaction.out.sql(&sql);
    let excused = if is_optional { "seen is null or " } else { "" };
    transaction.require(&format!("{excused}seen is not {definition}"));
}

/// The statement with the [`MARK`] after the name of the index, trigger or column that it makes.
fn marked(statement: &Statement, kind: &str, name: &Name) -> String {
    let tokens = &statement.tokens;
    let with_comment = |after: &Token, comment: &str| {
        let (head, rest) = statement.text.split_at(after.end() - tokens[0].start);
        format!("{head} /* {comment} */{rest}")
    };
    if statement.starts_with_any("create") && matches!(kind, "index" | "trigger") {
        return with_comment(&tokens[name.last], MARK);
    }
    if tokens.get(name.last + 1).is_some_and(|next| next.is("add")) {
        let column = tokens[name.last + 2..]
            .iter()
            .find(|token| !token.is("column"));
        if let Some((token, column)) = column.and_then(|token| Some((token, name_of(token)?))) {
            let digits = sql::hexadecimal(column.as_bytes()).to_uppercase();
            return with_comment(token, &format!("{MARK} {digits}"));
        }
    }
    statement.text.to_owned()
}

/// The trigger event and the table of an INSERT, UPDATE or DELETE.
fn changed_table(statement: &Statement) -> Option<(&'static str, Name)> {
    if !statement.starts_with_any("insert replace update delete with") {
        return None;
    }
    let tokens = &statement.tokens;
    let (at, verb) =
        scan::outermost(tokens).find(|(_, token)| token.is_any("into update delete"))?;
    let has_conflict_clause = tokens.get(at + 1)?.is("or");

    if verb.is("into") {
        Some(("insert", name_at(tokens, at + 1)?))
    } else if verb.is("delete") {
        Some(("delete", name_at(tokens, at + 2)?))
    } else {
        Some((
            "update",
            name_at(tokens, if has_conflict_clause { at + 3 } else { at + 1 })?,
        ))
    }
}

/// The type, as sqlite_master has it, and the name of what a CREATE, DROP or ALTER is about.
fn defined_object(statement: &Statement) -> Option<(String, Name)> {
    if !statement.starts_with_any("create drop alter") {
        return None;
    }
    let tokens = &statement.tokens;
    let at = tokens
        .iter()
        .take(3)
        .position(|token| token.is_any("table view index trigger"))?;
    let skipped = tokens[at + 1..]
        .iter()
        .take_while(|token| token.is_any("if not exists"))
        .count();
    Some((
        tokens[at].text.to_lowercase(),
        name_at(tokens, at + 1 + skipped)?,
    ))
}

fn name_at(tokens: &[Token], first: usize) -> Option<Name> {
    let start = name_of(tokens.get(first)?)?;
    if tokens
        .get(first + 1)
        .is_some_and(|next| next.kind == Kind::Dot)
    {
        let identifier = name_of(tokens.get(first + 2)?)?;
        return Some(Name {
            schema: Some(start),
            identifier,
            first,
            last: first + 2,
        });
    }
    Some(Name {
        schema: None,
        identifier: start,
        first,
        last: first,
    })
}

/// SQLite takes a string for a name where only a name can stand.
fn name_of(token: &Token) -> Option<String> {
    match token.kind {
        Kind::String => Some(
            token
                .text
                .strip_prefix('\'')?
                .strip_suffix('\'')?
                .replace("''", "'"),
        ),
        _ => token.name(Sqlite.syntax()),
    }
}
