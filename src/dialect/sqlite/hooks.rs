//! Statements that the project wrote, each with the evidence that it succeeded.

use super::Sqlite;
use super::subject::{self, ChangedTable, DefinedObject, Name};
use super::transaction::Transaction;
use crate::diagnostic::Result;
use crate::dialect::{Dialect, Part, Script, standard};
use crate::ir::{self, Plan, Step};
use crate::sql::scan::{self, Token};
use crate::sql::{self, Statement};

/// Stands in a comment in what any hook makes. SQLite stores the comment, so a rebuild can tell the
/// project's work from that of others.
pub(super) const MARK: &str = "delsert_hook";

/// What the hooks of one transaction do that bears on how each of them can be run.
#[derive(Default)]
pub(super) struct Hooks {
    /// The temporary objects that they make, in lower case.
    temporary_names: Vec<String>,
    /// The end of a trigger sets `last_insert_rowid()` back to what it was before.
    reads_last_rowid: bool,
}

impl Hooks {
    pub fn of(steps: &[Step]) -> Self {
        let mut hooks = Self::default();
        for statement in ir::leaves(steps).into_iter().filter_map(Step::statement) {
            let statement = statement.scanned();
            hooks.reads_last_rowid |= statement.has("last_insert_rowid");

            if statement.temporary_object().is_some()
                && let Some(object) = subject::defined_object(&statement)
            {
                let name = object.name.identifier.to_lowercase();
                hooks.temporary_names.push(name);
            }
        }
        hooks
    }

    pub fn run(&self, transaction: &mut Transaction, statement: &ir::Statement) -> Result<()> {
        if sets_temp_store(statement) {
            return Ok(());
        }

        let statement = statement.scanned();
        if forbids_writing(&statement) {
            let error = transaction.out.lacks("`pragma query_only` in a hook");
            let help = "it forbids the script's own temporary tables; for a run of tests alone, \
                        give it to the client, as in `sqlite3 -cmd 'pragma query_only = on' FILE`";
            return Err(error.help(help));
        }

        if let Some(table) = subject::changed_table(&statement) {
            self.change(transaction, &statement, &table);
        } else if let Some(object) = subject::defined_object(&statement) {
            define(transaction, &statement, &object);
        } else if statement.starts_with_any("select with values") {
            transaction.show(statement.text);
        } else if statement.starts_with_any("pragma analyze reindex explain") {
            transaction.run_without_evidence("", statement.text);
        } else {
            // SQLite has no other statement, and its own error says best what is wrong.
            transaction.run(statement.text);
            transaction.require("false");
        }
        Ok(())
    }

    /// Runs an INSERT, UPDATE or DELETE. A view or a virtual table cannot be watched. So where it
    /// can, the statement runs in a trigger that also counts it.
    fn change(&self, transaction: &mut Transaction, statement: &Statement, table: &ChangedTable) {
        let text = statement.text;
        let first = &statement.tokens[table.name.first];
        let last = &statement.tokens[table.name.last];
        let name_start = offset_in(statement, first.start);

        let model = &transaction.out.plan.relation.identifier;
        let is_the_model = table.name.identifier.eq_ignore_ascii_case(model);
        if is_the_model || !self.fits_in_trigger(statement, &table.name) {
            let written_name = &text[name_start..offset_in(statement, last.end())];
            transaction.change_watched(table.event, written_name, text);
            return;
        }

        let before_name = &text[..name_start];
        let from_identifier = &text[offset_in(statement, last.start)..];
        let without_schema = format!("{before_name}{from_identifier}");
        transaction.counted("hook_in_trigger", &[("query", &without_schema)]);

        // Any update of `seen` fires the trigger.
        transaction.stay_open();
        transaction.remember("null");
        transaction.out.sql("drop trigger temp.delsert_hook");
    }

    /// Whether the statement may stand in a trigger, without its table's schema, and mean the same
    /// there. <https://www.sqlite.org/lang_createtrigger.html>
    fn fits_in_trigger(&self, statement: &Statement, table: &Name) -> bool {
        if self.reads_last_rowid || statement.starts_with_any("with") {
            return false;
        }

        // A bare name means a temporary table if there is one, and else the one in `main`.
        if let Some(schema) = &table.schema {
            let name = table.identifier.to_lowercase();
            if !schema.eq_ignore_ascii_case("main") || self.temporary_names.contains(&name) {
                return false;
            }
        }

        // A trigger allows no alias, INDEXED BY or NOT INDEXED.
        let after_name = statement.tokens.get(table.last + 1);
        if after_name.is_some_and(|token| token.is_any("as indexed not")) {
            return false;
        }

        let barred_clauses = if statement.starts_with_any("insert replace") {
            "returning default"
        } else {
            "returning limit"
        };
        !scan::outermost(&statement.tokens).any(|(_, token)| token.is_any(barred_clauses))
    }
}

/// SQLite refuses to move its temporary tables inside a transaction, and outside one it drops them
/// all. So the move comes before the session has any.
pub(super) fn set_temp_store_first(steps: &[Step], script: &mut Script) {
    for statement in ir::leaves(steps).into_iter().filter_map(Step::statement) {
        if sets_temp_store(statement) {
            let pragma = format!("{};\n", statement.scanned().text);
            script.parts.push(Part::OpensSession(pragma));
        }
    }
}

fn sets_temp_store(statement: &ir::Statement) -> bool {
    let scanned = statement.scanned();
    let value = pragma_value(&scanned, "temp_store temp_store_directory");
    value.is_some() && statement.sql.is_fixed()
}

/// <https://www.sqlite.org/pragma.html#pragma_query_only>
fn forbids_writing(statement: &Statement) -> bool {
    let value = pragma_value(statement, "query_only");
    value.is_some_and(|it| !scan::is_listed(it.trim_matches(['\'', '"']), "0 off no false"))
}

/// What the statement sets one of these pragmas to, if it does.
fn pragma_value<'a>(statement: &Statement<'a>, pragmas: &str) -> Option<&'a str> {
    if !statement.starts_with_any("pragma") {
        return None;
    }

    let tokens = &statement.tokens;
    let name = tokens.iter().position(|token| token.is_any(pragmas))?;
    match &tokens[name + 1..] {
        [_equals_or_bracket, value, ..] => Some(value.text),
        _ => None,
    }
}

/// Runs a CREATE, DROP or ALTER. It succeeded if the object's stored definition changed, or had no
/// need to.
fn define(transaction: &mut Transaction, statement: &Statement, object: &DefinedObject) {
    let sql = marked(statement, object);
    let definition = stored_definition(transaction.out.plan, object);

    if object.is_optional && statement.starts_with_any("create") {
        transaction.run(&sql);
        transaction.require(&format!("{definition} is not null"));
        return;
    }

    transaction.remember(&definition);
    transaction.run(&sql);
    if object.is_optional {
        transaction.require(&format!("seen is null or seen is not {definition}"));
    } else {
        transaction.require(&format!("seen is not {definition}"));
    }
}

/// An expression for the object's definition, from each schema that its name may mean.
fn stored_definition(plan: &Plan, object: &DefinedObject) -> String {
    let named_schema = object.name.schema.as_deref();
    let mut schemas = vec!["temp", named_schema.unwrap_or("main")];

    // If the script does not build its relation, that relation's schema may not be attached.
    if named_schema.is_none() && plan.relation.schema != "main" && plan.builds() {
        schemas.push(&plan.relation.schema);
    }

    let mut selects = vec![];
    for schema in schemas {
        let schema = Sqlite.syntax().quoted(schema);
        selects.push(format!("select * from {schema}.sqlite_master"));
    }
    let catalogs = standard::filled(selects, " union all ");
    let name = Sqlite.literal(&object.name.identifier);
    let types = match object.kind.as_str() {
        "table" | "view" => "'table', 'view'".to_owned(),
        kind => Sqlite.literal(kind),
    };
    format!(
        "(select group_concat(sql)\n  from ({catalogs})\n  \
         where name = {name} collate nocase and type in ({types}))"
    )
}

/// The statement with the [`MARK`] after the name of the index, trigger or column that it makes.
fn marked(statement: &Statement, object: &DefinedObject) -> String {
    let is_attachment = matches!(object.kind.as_str(), "index" | "trigger");
    if is_attachment && statement.starts_with_any("create") {
        return with_comment(statement, &statement.tokens[object.name.last], MARK);
    }

    // The columns of a table share one definition, so this mark says which column it is for.
    if let Some(token) = added_column(statement, &object.name)
        && let Some(column) = subject::name_of(token)
    {
        let digits = sql::hexadecimal(column.as_bytes()).to_uppercase();
        return with_comment(statement, token, &format!("{MARK} {digits}"));
    }
    statement.text.to_owned()
}

/// The column's name in `ALTER TABLE table ADD [COLUMN] name`.
fn added_column<'t, 'a>(statement: &'t Statement<'a>, table: &Name) -> Option<&'t Token<'a>> {
    let mut rest = statement.tokens[table.last + 1..].iter();
    if !rest.next()?.is("add") {
        return None;
    }
    rest.find(|token| !token.is("column"))
}

fn with_comment(statement: &Statement, after: &Token, comment: &str) -> String {
    let (head, rest) = statement.text.split_at(offset_in(statement, after.end()));
    format!("{head} /* {comment} */{rest}")
}

/// A token's offset counts from the start of its hook. This is the offset in its statement's text.
fn offset_in(statement: &Statement, offset: usize) -> usize {
    offset - statement.tokens[0].start
}

#[cfg(test)]
mod tests {
    use super::super::subject::tests::statement;
    use super::*;

    fn with_mark(sql: &str) -> String {
        let statement = statement(sql);
        marked(&statement, &subject::defined_object(&statement).unwrap())
    }

    #[test]
    fn what_a_hook_adds_to_a_table_is_marked() {
        assert_eq!(
            with_mark("select 1; create index i on t (a)"),
            "create index i /* delsert_hook */ on t (a)"
        );
        assert_eq!(
            with_mark("alter table t add column \"no\" int"),
            "alter table t add column \"no\" /* delsert_hook 6E6F */ int"
        );
        assert_eq!(with_mark("drop index i"), "drop index i");
    }

    #[test]
    fn only_a_statement_that_keeps_its_meaning_runs_in_a_trigger() {
        let hooks = Hooks {
            temporary_names: vec!["scratch".to_owned()],
            reads_last_rowid: false,
        };
        for (sql, fits) in [
            ("insert into main.log select 1 limit 1", true),
            ("delete from scratch", true),
            ("delete from main.Scratch", false),
            ("delete from aux.log", false),
            ("delete from log as l", false),
            ("insert into log default values", false),
            ("update log set n = 1 returning n", false),
        ] {
            let statement = statement(sql);
            let table = subject::changed_table(&statement).unwrap().name;
            assert_eq!(hooks.fits_in_trigger(&statement, &table), fits, "{sql}");
        }
    }
}
