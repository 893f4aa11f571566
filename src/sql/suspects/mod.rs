//! The rows of one relation that can make a data test fail.
//!
//! This reads a small part of SQL: plain SELECTs, each from the one before it, with no join and no
//! subquery in an expression. Any other query has no [`Suspects`]. What it finds holds only for a
//! query that the engine accepts.

mod expression;

use super::scan::{self, Kind, Token};
use super::{CheckedQuery, Syntax};
pub use expression::{Expression, Form};

/// Clauses that choose rows in some other way than by a condition.
const OTHER_CLAUSES: &str =
    "union intersect except order limit offset fetch for window into qualify";

/// A query gives no rows if no row of `relation` meets all the conditions. One with a key gives
/// none either if those rows all differ in it.
#[derive(Debug, Clone)]
pub struct Suspects {
    /// Its name with its schema, as written.
    pub relation: String,
    pub conditions: Vec<Expression>,
    pub key: Vec<Expression>,
}

/// A constraint under which a query gives no rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Guarantee {
    NotNull,
    /// The key's columns, or some of them, are unique where they are not NULL.
    Unique,
    /// They are unique, and never NULL.
    Key,
}

impl Suspects {
    /// The stored name of each part of the key, if all are columns.
    pub fn key_columns(&self) -> Option<Vec<&str>> {
        self.key.iter().map(Expression::column).collect()
    }

    /// What would make it needless to read any row, and on which columns. A query with a further
    /// condition has none, since that condition may raise an error.
    pub fn guarantee(&self) -> Option<(Guarantee, Vec<&str>)> {
        let key = self.key_columns()?;
        let condition = match &self.conditions[..] {
            [] => None,
            [only] => Some(&only.form),
            _ => return None,
        };
        match (condition, &key[..]) {
            (Some(Form::IsNull(column)), []) => Some((Guarantee::NotNull, vec![column])),
            (Some(Form::IsNotNull(column)), [only]) if column == only => {
                Some((Guarantee::Unique, key))
            }
            (None, [_, ..]) => Some((Guarantee::Key, key)),
            _ => None,
        }
    }
}

impl CheckedQuery<'_> {
    /// This reads only tokens. So it is for a query that has parsed, or that one of our own tests has written.
    pub fn suspects(&self) -> Option<Suspects> {
        let mut reader = Reader {
            sql: self.sql,
            syntax: self.syntax,
            ctes: vec![],
        };
        let body = reader.read_ctes(&self.tokens)?;
        let suspects = reader.select(body)?.suspects;

        let takes_every_row = suspects.conditions.is_empty() && suspects.key.is_empty();
        (!takes_every_row).then_some(suspects)
    }
}

/// What one SELECT gives to the next.
#[derive(Clone)]
struct Rows {
    suspects: Suspects,
    outputs: Outputs,
    /// The names under which the next one could read a whole row.
    aliases: Vec<String>,
}

#[derive(Clone)]
enum Outputs {
    OfRelation,
    Named(Vec<(String, Expression)>),
    /// They can only be passed on whole.
    Opaque,
}

type Tokens<'t, 'a> = &'t [Token<'a>];

struct Clauses<'t, 'a> {
    items: Tokens<'t, 'a>,
    from: Tokens<'t, 'a>,
    filter: Option<Tokens<'t, 'a>>,
    group: Option<Tokens<'t, 'a>>,
    having: Option<Tokens<'t, 'a>>,
}

struct Reader<'a> {
    sql: &'a str,
    syntax: &'a Syntax,
    ctes: Vec<(String, Rows)>,
}

impl Reader<'_> {
    /// More than any test of these shapes has. Each may copy the one before it.
    const MOST_CTES: usize = 8;

    /// Gives what follows the WITH clause.
    fn read_ctes<'t, 'a>(&mut self, tokens: Tokens<'t, 'a>) -> Option<Tokens<'t, 'a>> {
        let mut rest = tokens;
        while rest.first()?.is("with") || rest[0].kind == Kind::Comma {
            let [_, name, word, open, ..] = rest else {
                return None;
            };
            if !word.is("as") || open.text != "(" || self.ctes.len() == Self::MOST_CTES {
                return None;
            }
            let close = scan::closing(rest, 3);
            let rows = self.select(&rest[4..close])?;
            self.ctes.push((name.name(self.syntax)?, rows));
            rest = &rest[close + 1..];
        }
        Some(rest)
    }

    fn select(&self, tokens: Tokens) -> Option<Rows> {
        let clauses = clauses_of(tokens)?;
        let mut rows = self.source(clauses.from)?;
        if let Some(filter) = clauses.filter {
            let condition = self.expression(filter, &rows)?;
            rows.suspects.conditions.push(condition);
        }

        match (clauses.group, clauses.having) {
            (Some([by, keys @ ..]), Some(having)) if by.is("by") => {
                self.group(&mut rows, clauses.items, keys, having)?;
                rows.outputs = Outputs::Opaque;
            }
            (None, None) if matches!(clauses.items, [star] if star.text == "*") => {}
            (None, None) => rows.outputs = self.outputs(clauses.items, &rows)?,
            _ => return None,
        }
        Some(rows)
    }

    /// A FROM clause that has one relation, CTE or subquery.
    fn source(&self, tokens: Tokens) -> Option<Rows> {
        let first = tokens.first()?;
        let mut end = 1;
        while tokens.get(end).is_some_and(|it| it.kind == Kind::Dot) {
            end += 2;
        }

        let mut rows = if first.text == "(" {
            end = scan::closing(tokens, 0) + 1;
            self.select(&tokens[1..end - 1])?
        } else if end == 1 {
            let name = first.name(self.syntax)?;
            let (_, rows) = self.ctes.iter().find(|(known, _)| *known == name)?;
            let mut rows = rows.clone();
            rows.aliases.push(name);
            rows
        } else {
            let suspects = Suspects {
                relation: scan::text_of(self.sql, tokens.get(..end)?).to_owned(),
                conditions: vec![],
                key: vec![],
            };
            Rows {
                suspects,
                outputs: Outputs::OfRelation,
                aliases: vec![],
            }
        };

        match &tokens[end..] {
            [] => {}
            [alias] => rows.aliases.push(alias.name(self.syntax)?),
            [word, alias] if word.is("as") => rows.aliases.push(alias.name(self.syntax)?),
            _ => return None,
        }
        Some(rows)
    }

    fn outputs(&self, items: Tokens, rows: &Rows) -> Option<Outputs> {
        let mut named = vec![];
        let mut are_all_named = true;
        for item in scan::split(items, Kind::Comma) {
            let (tokens, label) = labelled(item);
            let value = self.scalar(tokens, rows)?;

            // A string alone takes its type from where it stands, so it cannot be moved.
            let is_typed = !matches!(tokens, [only] if only.kind == Kind::String);
            match label.and_then(|it| self.column_name(it)) {
                Some(name) if is_typed => named.push((name, value)),
                _ => are_all_named = false,
            }
        }
        Some(if are_all_named {
            Outputs::Named(named)
        } else {
            Outputs::Opaque
        })
    }

    /// Groups that HAVING keeps for having several rows, or for the value that they share.
    fn group(&self, rows: &mut Rows, items: Tokens, keys: Tokens, having: Tokens) -> Option<()> {
        let items = scan::split(items, Kind::Comma);
        let items: Vec<Tokens> = items.into_iter().map(|item| labelled(item).0).collect();
        let is_count = |item: Tokens| spells(item, &["count", "(", "*", ")"]);

        // Each key has to be an item of the select list. Any other name might be an item's alias.
        let mut key = vec![];
        let mut unused = items.clone();
        for written in scan::split(keys, Kind::Comma) {
            let item = match written {
                [number] if number.kind == Kind::Number => {
                    items.get(number.text.parse::<usize>().ok()?.checked_sub(1)?)?
                }
                _ => items.iter().find(|item| is_same(item, written))?,
            };
            key.push(self.scalar(item, rows)?);
            unused.retain(|other| !is_same(other, item));
        }
        if !unused.into_iter().all(is_count) {
            return None;
        }

        if spells(having, &["count", "(", "*", ")", ">", "1"]) {
            rows.suspects.key = key;
        } else {
            let condition = self.scalar(having, rows)?;
            rows.suspects.conditions.push(condition);
        }
        Some(())
    }
}

fn clauses_of<'t, 'a>(tokens: Tokens<'t, 'a>) -> Option<Clauses<'t, 'a>> {
    const STARTS: [&str; 5] = ["select", "from", "where", "group", "having"];
    if !tokens.first()?.is("select") || tokens.get(1)?.is("distinct") {
        return None;
    }

    let mut found = [None; STARTS.len()];
    let mut current = 0;
    let mut start = 1;
    for (at, token) in scan::outermost(tokens).skip(1) {
        if token.is_any(OTHER_CLAUSES) {
            return None;
        }
        let Some(next) = STARTS.iter().position(|word| token.is(word)) else {
            continue;
        };
        if token.is("from") && tokens[at - 1].is("distinct") {
            continue;
        }
        if next <= current {
            return None;
        }
        found[current] = Some(&tokens[start..at]);
        current = next;
        start = at + 1;
    }
    found[current] = Some(&tokens[start..]);

    let [items, from, filter, group, having] = found;
    Some(Clauses {
        items: items?,
        from: from?,
        filter,
        group,
        having,
    })
}

/// The expression of a select list's item, and the token that names it.
fn labelled<'t, 'a>(item: Tokens<'t, 'a>) -> (Tokens<'t, 'a>, Option<&'t Token<'a>>) {
    match item {
        [expression @ .., word, label] if word.is("as") => (expression, Some(label)),
        [only] => (item, Some(only)),
        _ => (item, None),
    }
}

fn spells(tokens: Tokens, words: &[&str]) -> bool {
    let mut pairs = tokens.iter().zip(words);
    tokens.len() == words.len() && pairs.all(|(token, word)| token.text.eq_ignore_ascii_case(word))
}

fn is_same(a: Tokens, b: Tokens) -> bool {
    a.iter().map(|it| it.text).eq(b.iter().map(|it| it.text))
}

#[cfg(test)]
mod tests;
