//! The tables, views and types of a schema dump.
//!
//! Tables are read from their tokens, and only as far as their column lists, so syntax that
//! sqlparser lacks does no harm. Where the columns are in any doubt, they are left unknown.
//! <https://www.postgresql.org/docs/current/sql-createtable.html>

mod alter;
mod table;

use rustc_hash::FxHashMap;

use crate::resolve::resolve;
use crate::sql::scan::{self, Kind, Scanner, Token};
use crate::sql::{CheckedQuery, ColumnType, Columns, Fault, RelationKind, Syntax};

/// Words between CREATE or ALTER and the kind of the object.
const MODIFIERS: &str = "\
    or replace global local temp temporary unlogged foreign external virtual materialized \
    recursive ignore online";

/// Words that start a view's options, as in `ALGORITHM = MERGE`.
const VIEW_OPTIONS: &str = "algorithm definer sql";

/// With those options, the word VIEW is among this many at the start of the statement.
const HEAD_TOKENS: usize = 16;

/// What a dump creates, in the order of its statements.
#[derive(Debug, Default)]
pub struct Schema {
    pub relations: Vec<Dumped>,
    pub types: Vec<DumpedType>,
}

#[derive(Debug)]
pub struct DumpedType {
    pub name: ColumnType,
    /// What a domain is defined over. `None` for any other type.
    pub base: Option<ColumnType>,
}

/// A relation that the dump creates.
#[derive(Debug)]
pub struct Dumped {
    /// The parts of its name.
    pub name: Vec<String>,
    /// `None` for a composite type, which has columns and takes a relation's name, but is none.
    pub kind: Option<RelationKind>,
    /// `None` if the dump does not make them certain.
    pub columns: Option<Columns>,
}

pub fn read(sql: &str, syntax: &Syntax) -> Result<Schema, Fault> {
    let mut dump = Dump {
        sql,
        syntax,
        schema: Schema::default(),
        children: FxHashMap::default(),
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
    Ok(dump.schema)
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
    schema: Schema,
    /// By a relation's position, those whose columns change with its own.
    children: FxHashMap<usize, Vec<usize>>,
    /// The position of each name among the schema's relations.
    positions: FxHashMap<Vec<String>, usize>,
}

impl Dump<'_> {
    fn read_statement(&mut self, tokens: &[Token]) {
        let Some(kind_at) = kind_position(tokens) else {
            return;
        };
        let after_kind = &tokens[kind_at + 1..];
        let named = &after_kind[scan::count_leading(after_kind, "if not exists only")..];
        let (name, rest) = self.split_name(named);
        if name.is_empty() {
            return;
        }

        let object = &tokens[kind_at];
        if tokens[0].is("alter") {
            self.alter(&name, rest);
        } else if object.is("table") {
            self.create_table(name, rest);
        } else if object.is("view") {
            let is_materialized = tokens[kind_at - 1].is("materialized");
            let kind = if is_materialized {
                RelationKind::MaterializedView
            } else {
                RelationKind::View
            };
            self.add(name, Some(kind), self.view_columns(rest));
        } else {
            let written = &named[..named.len() - rest.len()];
            let definition = &rest[scan::count_leading(rest, "as")..];
            self.create_type(object, written, definition);
        }
    }

    fn create_type(&mut self, object: &Token, written: &[Token], definition: &[Token]) {
        let mut base = None;
        if object.is("domain") {
            base = self.leading_type(definition);
        } else if definition.first().is_some_and(|token| token.text == "(") {
            let (name, _) = self.split_name(written);
            self.add(name, None, self.with_own_columns(vec![], definition));
        }

        let name = ColumnType::canonical(scan::text_of(self.sql, written), self.syntax);
        self.schema.types.push(DumpedType { name, base });
    }

    /// Returns the relation's position.
    fn add(
        &mut self,
        name: Vec<String>,
        kind: Option<RelationKind>,
        columns: Option<Columns>,
    ) -> usize {
        let position = self.schema.relations.len();
        self.positions.insert(name.clone(), position);
        self.schema.relations.push(Dumped {
            name,
            kind,
            columns,
        });
        position
    }

    fn add_child(&mut self, parent: &[String], child: usize) {
        if let Some(&parent) = self.positions.get(parent) {
            self.children.entry(parent).or_default().push(child);
        }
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
        self.schema.relations[position].columns.clone()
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

/// Where a CREATE or an ALTER says that it is about a table, a view or a type.
fn kind_position(tokens: &[Token]) -> Option<usize> {
    if !scan::is_word_at(tokens, 0, "create alter") {
        return None;
    }

    let mut at = 1 + scan::count_leading(&tokens[1..], MODIFIERS);
    if scan::is_word_at(tokens, at, VIEW_OPTIONS) {
        let mut head = tokens.iter().take(HEAD_TOKENS);
        at = head.position(|token| token.is_any("view function procedure trigger event"))?;
    }
    scan::is_word_at(tokens, at, "table view type domain").then_some(at)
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
mod tests;
