//! The tables and views of a schema dump. Only column lists are read, so syntax that sqlparser lacks does no harm.

use super::scan::{self, Kind, Scanner, Token};
use super::{CheckedQuery, Column, Columns, Fault, RelationKind, Syntax, types};

/// Words that start a table constraint, not a column.
const CONSTRAINTS: &str = "constraint primary unique check foreign";
/// Words that end a column's type.
const AFTER_TYPE: &str = "not null default collate constraint primary unique check references generated options \
                          compression storage auto_increment comment as";

#[derive(Debug)]
pub struct Dumped {
    /// The parts of its name.
    pub name: Vec<String>,
    pub kind: RelationKind,
    pub columns: Option<Columns>,
}

pub fn read(sql: &str, syntax: &Syntax) -> Result<Vec<Dumped>, Fault> {
    let mut dump = Dump {
        sql,
        syntax,
        found: vec![],
        positions: Default::default(),
    };
    let (mut statement, mut skipped_until) = (vec![], 0);
    for token in Scanner::new(sql, syntax) {
        let token = token?;
        if token.text == "\\" {
            skipped_until = sql[token.start..]
                .find('\n')
                .map_or(sql.len(), |length| token.start + length);
        } else if token.kind == Kind::Semicolon {
            dump.statement(&std::mem::take(&mut statement));
        } else if token.start >= skipped_until {
            statement.push(token);
        }
    }
    if let Some(open) = scan::outermost(&statement).find(|(at, token)| {
        token.kind == Kind::Open && statement[scan::closing(&statement, *at)].kind != Kind::Close
    }) {
        return Err(Fault::new(
            "the dump ends inside this statement",
            open.1.span(),
        ));
    }
    dump.statement(&statement);
    Ok(dump.found)
}

struct Dump<'a> {
    sql: &'a str,
    syntax: &'a Syntax,
    found: Vec<Dumped>,
    positions: rustc_hash::FxHashMap<Vec<String>, usize>,
}

impl Dump<'_> {
    fn statement(&mut self, tokens: &[Token]) {
        let Some(kind_at) = tokens
            .iter()
            .take(12)
            .position(|token| token.is_any("table view"))
        else {
            return;
        };
        let skipped = tokens[kind_at + 1..]
            .iter()
            .take_while(|token| token.is_any("if not exists only"))
            .count();
        let (name, rest) = self.path(&tokens[kind_at + 1 + skipped..]);
        if tokens[0].is("alter") {
            // The columns that CREATE TABLE gave no longer hold.
            let changes_columns = rest.windows(2).any(|two| {
                two[0].is_any("add drop rename")
                    && !two[1].is_any(CONSTRAINTS)
                    && !two[1].is_any("generated default not key index")
                    || two[0].is("type")
            });
            if let Some(&at) = self.positions.get(&name).filter(|_| changes_columns) {
                self.found[at].columns = None;
            }
        }
        if !tokens[0].is("create")
            || name.is_empty()
            || tokens[1].is_any("publication function trigger")
        {
            return;
        }
        let (kind, columns) = match (
            tokens[kind_at].is("view"),
            tokens[kind_at - 1].is("materialized"),
        ) {
            (true, true) => (RelationKind::MaterializedView, self.view(rest)),
            (true, false) => (RelationKind::View, self.view(rest)),
            (false, _) => (RelationKind::Table, self.table(rest)),
        };
        self.positions.insert(name.clone(), self.found.len());
        self.found.push(Dumped {
            name,
            kind,
            columns,
        });
    }

    /// A dotted name, and the tokens after it.
    fn path<'t, 'a>(&self, mut tokens: &'t [Token<'a>]) -> (Vec<String>, &'t [Token<'a>]) {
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

    fn known(&self, name: &[String]) -> Option<Columns> {
        self.found[*self.positions.get(name)?].columns.clone()
    }

    fn table(&self, tokens: &[Token]) -> Option<Columns> {
        if tokens.first()?.is("partition") {
            return self.known(&self.path(tokens.get(2..)?).0);
        }
        if tokens[0].text != "(" {
            return None;
        }
        let close = scan::closing(tokens, 0);
        let mut columns: Vec<Column> = vec![];
        if tokens
            .get(close + 1)
            .is_some_and(|token| token.is("inherits"))
        {
            let list = tokens.get(close + 2..).filter(|list| !list.is_empty())?;
            for parent in scan::split(list.get(1..scan::closing(list, 0))?, Kind::Comma) {
                columns.extend(self.known(&self.path(parent).0)?.iter().cloned());
            }
        }
        let inherited = columns.len();
        for item in scan::split(tokens.get(1..close)?, Kind::Comma) {
            // `key name (a)` is an index, and `key varchar(3)` a column.
            let lists_names = || {
                item.iter()
                    .position(|t| t.text == "(")
                    .and_then(|open| item.get(open + 1))
                    .is_some_and(|t| t.name(self.syntax).is_some())
            };
            if item[0].is_any(CONSTRAINTS)
                || item[0].is_any("key index exclude fulltext spatial") && lists_names()
            {
                continue;
            }
            let name = item[0].name(self.syntax).filter(|_| !item[0].is("like"))?;
            let length = scan::outermost(&item[1..])
                .find(|(_, token)| token.is_any(AFTER_TYPE))
                .map_or(item.len() - 1, |(at, _)| at);
            let written = scan::text_of(self.sql, &item[1..=length]);
            if !columns[..inherited]
                .iter()
                .any(|column| *column.name == name)
            {
                columns.push(Column::new(
                    &name,
                    Some(&*types::canonical(written, self.syntax)).filter(|text| !text.is_empty()),
                ));
            }
        }
        Some(columns.into_iter().collect())
    }

    fn view(&self, tokens: &[Token]) -> Option<Columns> {
        let (start, _) = scan::outermost(tokens)
            .find(|(_, token)| token.is("as"))
            .filter(|_| tokens[0].text != "(")?;
        let body = &tokens[start + 1..];
        let trailer = |(at, token): &(usize, &Token)| {
            token.is("with")
                && body
                    .get(at + 1)
                    .is_some_and(|next| next.is_any("no data check local cascaded"))
        };
        let end = scan::outermost(body)
            .skip(1)
            .find(trailer)
            .map_or(body.len(), |(at, _)| at);
        let query = CheckedQuery::new(scan::text_of(self.sql, &body[..end]), self.syntax).ok()?;
        query
            .parse()
            .ok()?
            .columns(self.syntax, &|name| self.known(name))
    }
}
