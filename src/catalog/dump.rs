//! The tables and views of a schema dump.
//!
//! Tables are read from their tokens, and only as far as their column lists, so syntax that
//! sqlparser lacks does no harm. Where the columns are in any doubt, they are left unknown.
//! <https://www.postgresql.org/docs/current/sql-createtable.html>

use rustc_hash::FxHashMap;

use crate::resolve::resolve;
use crate::sql::scan::{self, Kind, Scanner, Token};
use crate::sql::{CheckedQuery, Column, ColumnType, Columns, Fault, RelationKind, Syntax};

/// Words that start a table constraint, not a column.
const CONSTRAINTS: &str = "constraint primary unique check foreign";

/// Words that start either an index or a column of that name.
const INDEXES: &str = "key index exclude fulltext spatial";

/// Words that end a column's type.
const AFTER_TYPE: &str = "\
    not null default collate constraint primary unique check references generated options \
    compression storage auto_increment comment as";

/// The word TABLE or VIEW is among this many at the start of a statement about one. Options such
/// as `ALGORITHM = MERGE` may come before it.
const HEAD_TOKENS: usize = 12;

/// A relation that the dump creates.
#[derive(Debug)]
pub struct Dumped {
    /// The parts of its name.
    pub name: Vec<String>,
    pub kind: RelationKind,
    /// `None` if the dump does not make them certain.
    pub columns: Option<Columns>,
}

/// The relations of a dump, in the order of their CREATE statements.
pub fn read(sql: &str, syntax: &Syntax) -> Result<Vec<Dumped>, Fault> {
    let mut dump = Dump {
        sql,
        syntax,
        relations: vec![],
        positions: FxHashMap::default(),
    };

    // A dump can be large, so only one statement's tokens are held at a time.
    let mut statement = vec![];
    let mut client_command_end = 0;
    for token in Scanner::new(sql, syntax) {
        let token = token?;
        if token.text == "\\" {
            // A command for the client, such as `\connect`, takes the rest of its line.
            let line_length = sql[token.start..].find('\n');
            client_command_end = line_length.map_or(sql.len(), |length| token.start + length);
        } else if token.kind == Kind::Semicolon {
            dump.read_statement(&statement);
            statement.clear();
        } else if token.start >= client_command_end {
            statement.push(token);
        }
    }

    check_complete(&statement)?;
    dump.read_statement(&statement);
    Ok(dump.relations)
}

/// The last statement may lack its semicolon, but not a closing bracket.
fn check_complete(statement: &[Token]) -> Result<(), Fault> {
    for (at, token) in scan::outermost(statement) {
        if token.kind == Kind::Open && statement[scan::closing(statement, at)].kind != Kind::Close {
            let message = "the dump ends inside this statement";
            return Err(Fault::new(message, token.span()));
        }
    }
    Ok(())
}

struct Dump<'a> {
    sql: &'a str,
    syntax: &'a Syntax,
    relations: Vec<Dumped>,
    /// The index in `relations` of each name.
    positions: FxHashMap<Vec<String>, usize>,
}

impl Dump<'_> {
    fn read_statement(&mut self, tokens: &[Token]) {
        let mut head = tokens.iter().take(HEAD_TOKENS);
        let Some(kind_at) = head.position(|token| token.is_any("table view")) else {
            return;
        };
        let after_kind = &tokens[kind_at + 1..];
        let name_at = scan::count_leading(after_kind, "if not exists only");
        let (name, rest) = self.split_name(&after_kind[name_at..]);

        if tokens[0].is("alter")
            && changes_columns(rest)
            && let Some(&position) = self.positions.get(&name)
        {
            self.relations[position].columns = None;
        }

        // These three can mention a table early on, as in `RETURNS TABLE`.
        let creates_other = scan::is_word_at(tokens, 1, "publication function trigger");
        if !tokens[0].is("create") || creates_other || name.is_empty() {
            return;
        }

        let kind = if tokens[kind_at].is("table") {
            RelationKind::Table
        } else if tokens[kind_at - 1].is("materialized") {
            RelationKind::MaterializedView
        } else {
            RelationKind::View
        };
        let columns = match kind {
            RelationKind::Table => self.table_columns(rest),
            RelationKind::View | RelationKind::MaterializedView => self.view_columns(rest),
        };

        self.positions.insert(name.clone(), self.relations.len());
        self.relations.push(Dumped {
            name,
            kind,
            columns,
        });
    }

    /// The parts of the dotted name that the tokens start with, and the tokens after it.
    fn split_name<'t, 'a>(&self, mut tokens: &'t [Token<'a>]) -> (Vec<String>, &'t [Token<'a>]) {
        let mut parts = vec![];
        while let Some(part) = tokens.first().and_then(|token| token.name(self.syntax)) {
            parts.push(part);
            match tokens.get(1) {
                Some(dot) if dot.kind == Kind::Dot => tokens = &tokens[2..],
                _ => return (parts, &tokens[1..]),
            }
        }
        (parts, tokens)
    }

    /// The columns of a relation that the dump has created so far.
    fn columns_of(&self, name: &[String]) -> Option<Columns> {
        let position = *self.positions.get(name)?;
        self.relations[position].columns.clone()
    }

    /// Reads what follows a table's name.
    fn table_columns(&self, tokens: &[Token]) -> Option<Columns> {
        let first = tokens.first()?;
        if first.is("partition") {
            // PARTITION OF parent
            let (parent, _) = self.split_name(tokens.get(2..)?);
            return self.columns_of(&parent);
        }
        if first.text != "(" {
            return None;
        }

        let close = scan::closing(tokens, 0);
        let mut columns = self.inherited_columns(&tokens[close + 1..])?;
        let inherited = columns.len();

        for item in scan::split(tokens.get(1..close)?, Kind::Comma) {
            if is_constraint_or_index(item) {
                continue;
            }

            // A column with an inherited one's name is merged into that one.
            let column = self.column(item)?;
            if !columns[..inherited].iter().any(|it| it.name == column.name) {
                columns.push(column);
            }
        }
        Some(columns.into_iter().collect())
    }

    /// The columns from an INHERITS clause at the start of `tokens`, which precede a table's own.
    /// <https://www.postgresql.org/docs/current/ddl-inherit.html>
    fn inherited_columns(&self, tokens: &[Token]) -> Option<Vec<Column>> {
        let mut columns = vec![];
        if !scan::is_word_at(tokens, 0, "inherits") {
            return Some(columns);
        }
        if tokens.len() == 1 {
            return None;
        }

        let parents = tokens.get(2..scan::closing(tokens, 1))?;
        for parent in scan::split(parents, Kind::Comma) {
            let (name, _) = self.split_name(parent);
            columns.extend_from_slice(&self.columns_of(&name)?);
        }
        Some(columns)
    }

    /// Reads one column's definition.
    fn column(&self, item: &[Token]) -> Option<Column> {
        let (name, rest) = item.split_first()?;
        if name.is("like") {
            return None;
        }

        let after_type = scan::outermost(rest).find(|(_, token)| token.is_any(AFTER_TYPE));
        let type_length = after_type.map_or(rest.len(), |(at, _)| at);
        let data_type = match scan::text_of(self.sql, &rest[..type_length]) {
            "" => None,
            written => Some(ColumnType::canonical(written, self.syntax)),
        };

        Some(Column {
            name: name.name(self.syntax)?.into(),
            data_type,
        })
    }

    /// Reads what follows a view's name, and infers the columns of its query.
    fn view_columns(&self, tokens: &[Token]) -> Option<Columns> {
        // A list of names in brackets would override those of the query.
        if tokens.first()?.text == "(" {
            return None;
        }

        let (as_at, _) = scan::outermost(tokens).find(|(_, token)| token.is("as"))?;
        let body = without_view_options(&tokens[as_at + 1..]);

        let query = CheckedQuery::new(scan::text_of(self.sql, body), self.syntax).ok()?;
        let parsed = query.parse().ok()?;
        resolve(&parsed, self.syntax, &|name| self.columns_of(name).into())?.columns()
    }
}

/// Whether the actions of an ALTER TABLE may add, drop, rename or retype a column.
fn changes_columns(actions: &[Token]) -> bool {
    actions.windows(2).any(|pair| {
        let is_about_column =
            !pair[1].is_any(CONSTRAINTS) && !pair[1].is_any("generated default not key index");
        pair[0].is("type") || pair[0].is_any("add drop rename") && is_about_column
    })
}

/// Whether an item of a table's list is something other than a column.
fn is_constraint_or_index(item: &[Token]) -> bool {
    if scan::is_word_at(item, 0, CONSTRAINTS) {
        return true;
    }
    if !scan::is_word_at(item, 0, INDEXES) {
        return false;
    }

    // `key name (a)` is an index, and `key varchar(3)` is a column.
    let Some(open) = item.iter().position(|token| token.text == "(") else {
        return false;
    };
    item.get(open + 1).is_some_and(Token::is_name)
}

/// A view's query without a closing WITH NO DATA or WITH CHECK OPTION.
fn without_view_options<'t, 'a>(body: &'t [Token<'a>]) -> &'t [Token<'a>] {
    // A WITH in first place starts the query's CTEs.
    for (at, token) in scan::outermost(body).skip(1) {
        if token.is("with") && scan::is_word_at(body, at + 1, "no data check local cascaded") {
            return &body[..at];
        }
    }
    body
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{postgres, shown, syntax_of};

    fn columns(dump: &[Dumped], name: &str) -> Option<String> {
        let relation = dump.iter().find(|it| it.name.join(".") == name).unwrap();
        relation.columns.as_ref().map(shown)
    }

    #[test]
    fn an_awkward_schema_gives_its_columns_or_none() {
        let sql = include_str!("../../tests/cases/awkward-schema.sql");
        let dump = read(sql, postgres()).unwrap();

        for (name, expected) in [
            ("app.o1", "id integer, u bigint, d date, r tstzrange"),
            ("app.kid", "a integer, r int4range, z integer"),
            ("app.vc", "a integer, r int4range"),
            ("app.v18", "a integer, v integer"),
        ] {
            assert_eq!(columns(&dump, name).unwrap(), expected);
        }

        let sized = "c character varying(5), g integer, ts timestamp(3) with time zone";
        assert!(columns(&dump, "app.u").unwrap().contains(sized));
        assert_eq!(columns(&dump, "app.typed"), None);
    }

    #[test]
    fn a_later_change_of_columns_makes_them_unknown() {
        let sql = "\\connect shop
            create table kept (a int);
            alter table only kept add constraint k primary key (a);
            create table changed (a int);
            alter table changed add column b int";
        let dump = read(sql, postgres()).unwrap();
        assert_eq!(columns(&dump, "kept").unwrap(), "a integer");
        assert_eq!(columns(&dump, "changed"), None);
    }

    #[test]
    fn an_index_is_told_from_a_column_named_key() {
        let sql = "create table t (key varchar(3), untyped, key by_key (key));";
        let dump = read(sql, syntax_of("mysql")).unwrap();
        assert_eq!(columns(&dump, "t").unwrap(), "key varchar(3), untyped");
    }

    #[test]
    fn a_dump_that_ends_inside_a_table_is_refused() {
        let fault = read("create table t (a int,", postgres()).unwrap_err();
        assert_eq!(fault.span, 15..16);
    }
}
