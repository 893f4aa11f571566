//! Small edits to users' SQL, made by token position so that all other text stays as written.

use std::fmt::Write;

use sqlparser::ast;

use super::scan::{self, Kind, Scanner};
use super::{Fault, Statement, Syntax};

/// Puts named queries in front of the query's own CTEs.
pub fn with_ctes(query: &str, ctes: &[(String, String)], syntax: &Syntax) -> String {
    if ctes.is_empty() {
        return query.to_owned();
    }
    let defined: Vec<String> = ctes
        .iter()
        .map(|(name, sql)| format!("{name} as (\n{sql}\n)"))
        .collect();
    let defined = defined.join(",\n");
    let mut tokens = Scanner::new(query, syntax).flatten();
    match tokens.next() {
        Some(with) if with.is("with") => {
            let at = tokens
                .next()
                .filter(|token| token.is("recursive"))
                .unwrap_or(with)
                .end();
            format!("{} {defined},{}", &query[..at], &query[at..])
        }
        _ => format!("with {defined}\n{query}"),
    }
}

/// One part of a key.
#[derive(Debug, Clone, PartialEq)]
pub enum KeyPart {
    /// By its stored name.
    Column(String),
    Expression(String),
}

impl KeyPart {
    pub fn as_written(&self) -> &str {
        let (Self::Column(text) | Self::Expression(text)) = self;
        text
    }
}

/// Reads a `unique_key` entry: a column, an expression, or a list of them with or without brackets.
pub fn key_parts(key: &str, syntax: &Syntax) -> Result<Vec<KeyPart>, Fault> {
    let statements = super::statements(key, syntax)?;
    let [Statement { tokens, .. }] = &statements[..] else {
        return Err(Fault::new("it is not a column or an expression", 0..0));
    };
    let enclosed = tokens[0].text == "(" && scan::closing(tokens, 0) == tokens.len() - 1;
    let tokens = if enclosed {
        &tokens[1..tokens.len() - 1]
    } else {
        &tokens[..]
    };
    let part = |tokens: &[scan::Token]| {
        let called = |at: usize| tokens.get(at + 1).is_some_and(|next| next.text == "(");
        let mut names = tokens
            .iter()
            .enumerate()
            .filter(|(at, token)| token.name(syntax).is_some() && !called(*at));
        match names.next().and_then(|(_, token)| token.name(syntax)) {
            Some(name) if tokens.len() == 1 => Ok(KeyPart::Column(name)),
            Some(_) => Ok(KeyPart::Expression(scan::text_of(key, tokens).to_owned())),
            None => Err(Fault::new(
                "it names no column, so it would match every row",
                0..0,
            )),
        }
    };
    scan::split(tokens, Kind::Comma)
        .into_iter()
        .map(part)
        .collect()
}

/// The tokens alone, in one spelling: equal for two texts that differ only in comments, layout and keyword case.
pub fn essence(sql: &str, syntax: &Syntax) -> String {
    Scanner::new(sql, syntax)
        .flatten()
        .fold(String::with_capacity(sql.len()), |mut text, token| {
            let start = text.len();
            let _ = write!(text, "{} ", token.text);
            if token.kind == Kind::Word {
                text[start..].make_ascii_lowercase();
            }
            text
        })
}

/// The statement, made to change no rows unless `condition` holds. `None` if it is not INSERT, UPDATE or DELETE.
///
/// All that follows the cut goes inside brackets, under the condition. So a clause that does not belong there is a
/// syntax error, and can never escape the condition.
pub fn conditional(statement: &Statement, condition: &str) -> Option<String> {
    let Statement {
        text,
        tokens,
        syntax,
    } = statement;
    let offset = tokens[0].start;
    let keyword = |words: &str| {
        let is_name =
            |at: usize| at > 0 && (tokens[at - 1].kind == Kind::Dot || tokens[at - 1].is("as"));
        scan::outermost(tokens)
            .find(|(at, token)| token.is_any(words) && !is_name(*at))
            .map(|(_, token)| token)
    };
    if keyword("returning conflict limit").is_some() {
        return None;
    }

    if statement.starts_with_any("insert") {
        let (head, rows) = text.split_at(keyword("select values with")?.start - offset);
        if !lacks_only_rows(head, syntax) {
            return None;
        }
        return Some(format!(
            "{head}select * from (\n{rows}\n) as new_rows where {condition}"
        ));
    }

    if !statement.starts_with_any("update delete") {
        return None;
    }
    let Some(filter) = keyword("where") else {
        return Some(format!("{text} where {condition}"));
    };
    let (head, test) = text.split_at(filter.end() - offset);
    Some(format!("{head} {condition} and ({})", test.trim_start()))
}

/// Whether `head` is an INSERT up to its query, with no part of that query in it.
fn lacks_only_rows(head: &str, syntax: &Syntax) -> bool {
    const ROWS: &str = "SELECT 1";
    match super::parse::statement(&format!("{head}{ROWS}"), syntax) {
        Some(ast::Statement::Insert(insert)) => insert
            .source
            .is_some_and(|source| source.to_string() == ROWS),
        _ => false,
    }
}
