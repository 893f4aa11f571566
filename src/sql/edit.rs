//! Small edits to users' SQL, made by token position so that all other text stays as written.

use sqlparser::ast;

use super::scan::{self, Kind, Scanner, Token};
use super::{Fault, Statement, Syntax, parse, statements};

/// Puts named queries in front of the query's own CTEs.
pub fn with_ctes(query: &str, ctes: &[(String, String)], syntax: &Syntax) -> String {
    if ctes.is_empty() {
        return query.to_owned();
    }

    let definitions: Vec<String> = ctes
        .iter()
        .map(|(name, sql)| format!("{name} as (\n{sql}\n)"))
        .collect();
    let definitions = definitions.join(",\n");

    match first_cte_offset(query, syntax) {
        Some(at) => format!("{} {definitions},{}", &query[..at], &query[at..]),
        None => format!("with {definitions}\n{query}"),
    }
}

/// The offset just past the WITH or WITH RECURSIVE that a query starts with.
fn first_cte_offset(query: &str, syntax: &Syntax) -> Option<usize> {
    let mut tokens = Scanner::new(query, syntax).flatten();
    let with = tokens.next().filter(|token| token.is("with"))?;
    match tokens.next() {
        Some(recursive) if recursive.is("recursive") => Some(recursive.end()),
        _ => Some(with.end()),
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
        match self {
            Self::Column(text) | Self::Expression(text) => text,
        }
    }
}

/// Reads a `unique_key` entry: a column, an expression, or a list of them, which may be in
/// brackets.
pub fn key_parts(key: &str, syntax: &Syntax) -> Result<Vec<KeyPart>, Fault> {
    let statements = statements(key, syntax)?;
    let [statement] = &statements[..] else {
        return Err(Fault::new("it is not a column or an expression", 0..0));
    };

    let mut tokens = &statement.tokens[..];
    let last = tokens.len() - 1;
    if tokens[0].text == "(" && scan::closing(tokens, 0) == last {
        tokens = &tokens[1..last];
    }

    scan::split(tokens, Kind::Comma)
        .into_iter()
        .map(|part| key_part(key, part, syntax))
        .collect()
}

fn key_part(key: &str, tokens: &[Token], syntax: &Syntax) -> Result<KeyPart, Fault> {
    if let [only] = tokens
        && let Some(name) = only.name(syntax)
    {
        return Ok(KeyPart::Column(name));
    }

    let is_column = |at: usize| tokens[at].is_name() && !scan::is_called(tokens, at);
    let names_a_column = (0..tokens.len()).any(is_column);
    if !names_a_column {
        let message = "it names no column, so it would match every row";
        return Err(Fault::new(message, 0..0));
    }
    Ok(KeyPart::Expression(scan::text_of(key, tokens).to_owned()))
}

/// The text with another name in place of one that qualifies columns. Letter case does not count.
pub fn renamed(sql: &str, old: &str, new: &str, syntax: &Syntax) -> String {
    let tokens: Vec<_> = Scanner::new(sql, syntax).flatten().collect();
    let mut text = String::new();
    let mut at = 0;
    for pair in tokens.windows(2) {
        let is_old = pair[0]
            .name(syntax)
            .is_some_and(|name| name.eq_ignore_ascii_case(old));
        if is_old && pair[1].kind == Kind::Dot {
            text += &sql[at..pair[0].start];
            text += new;
            at = pair[0].end();
        }
    }
    text + &sql[at..]
}

/// The tokens alone, in one spelling. It is equal for two texts that differ only in comments,
/// layout and the letter case of their bare words.
pub fn essence(sql: &str, syntax: &Syntax) -> String {
    let mut text = String::with_capacity(sql.len());
    for token in Scanner::new(sql, syntax).flatten() {
        let start = text.len();
        text.push_str(token.text);
        if token.kind == Kind::Word {
            text[start..].make_ascii_lowercase();
        }
        text.push(' ');
    }
    text
}

/// The statement, made to change no rows unless `condition` holds. It is `None` for anything but
/// a plain INSERT, UPDATE or DELETE.
///
/// The statement is cut in two, and all that follows the cut goes inside brackets, under the
/// condition. So a clause that does not belong there is a syntax error, and can never escape the
/// condition.
pub fn conditional(statement: &Statement, condition: &str) -> Option<String> {
    if find_keyword(statement, "returning conflict limit").is_some() {
        return None;
    }

    if statement.starts_with_any("insert") {
        conditional_insert(statement, condition)
    } else if statement.starts_with_any("update delete") {
        Some(with_filter(statement, condition))
    } else {
        None
    }
}

fn conditional_insert(insert: &Statement, condition: &str) -> Option<String> {
    let query = find_keyword(insert, "select values with")?;
    let (head, rows) = insert.text.split_at(insert.offset_in_text(query.start));
    if !lacks_only_rows(head, insert.syntax) {
        return None;
    }
    Some(format!(
        "{head}select * from (\n{rows}\n) as new_rows where {condition}"
    ))
}

/// Adds `condition` to the WHERE clause of an UPDATE or DELETE.
fn with_filter(statement: &Statement, condition: &str) -> String {
    let text = statement.text;
    let Some(keyword) = find_keyword(statement, "where") else {
        return format!("{text} where {condition}");
    };
    let (head, filter) = text.split_at(statement.offset_in_text(keyword.end()));
    format!("{head} {condition} and ({})", filter.trim_start())
}

fn find_keyword<'a>(statement: &Statement<'a>, words: &str) -> Option<Token<'a>> {
    let at = scan::find_keyword(&statement.tokens, words)?;
    Some(statement.tokens[at])
}

/// Whether `head` is an INSERT up to its query, with no part of that query in it.
///
/// Tokens cannot prove that. So this appends a query, and asks the parser whether that query is
/// then the whole source of the rows.
fn lacks_only_rows(head: &str, syntax: &Syntax) -> bool {
    const ROWS: &str = "SELECT 1";
    let completed = parse::statement(&format!("{head}{ROWS}"), syntax);
    let Some(ast::Statement::Insert(insert)) = completed else {
        return false;
    };
    insert.source.is_some_and(|rows| rows.to_string() == ROWS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{postgres, syntax_of};

    #[test]
    fn added_ctes_come_before_the_querys_own() {
        let ctes = [("e".to_owned(), "select 1".to_owned())];
        let added = |query: &str| with_ctes(query, &ctes, postgres()).replace('\n', " ");

        assert_eq!(added("table e"), "with e as ( select 1 ) table e");
        assert_eq!(
            added("/* with */ WITH RECURSIVE a as (table e) table a"),
            "/* with */ WITH RECURSIVE e as ( select 1 ), a as (table e) table a"
        );
    }

    #[test]
    fn a_key_is_columns_or_expressions_but_never_a_constant() {
        let parts = |key: &str| key_parts(key, postgres()).unwrap();
        let column = |name: &str| KeyPart::Column(name.into());
        let expression = |text: &str| KeyPart::Expression(text.into());

        assert_eq!(parts("(Tag, \"Depot\")"), [column("tag"), column("Depot")]);
        assert_eq!(parts("user"), [column("user")]);
        assert_eq!(
            parts("(a) || (b), f(c, d) -- note"),
            [expression("(a) || (b)"), expression("f(c, d)")]
        );

        for constant in ["'id'", "1", "now()", "a); drop table t; --"] {
            assert!(key_parts(constant, postgres()).is_err(), "{constant}");
        }
    }

    #[test]
    fn the_essence_keeps_the_case_of_quoted_text_only() {
        let sql = "SELECT  \"A\",'B' -- note\nFROM T";
        assert_eq!(essence(sql, postgres()), "select \"A\" , 'B' from t ");
    }

    fn guarded(sql: &str) -> Option<String> {
        let found = statements(sql, syntax_of("duckdb")).unwrap();
        conditional(&found[0], "c").map(|sql| sql.replace('\n', ""))
    }

    #[test]
    fn no_part_of_a_statement_escapes_its_condition() {
        assert_eq!(
            guarded("insert or ignore into t by name select 1 as a union select 2").unwrap(),
            "insert or ignore into t by name \
             select * from (select 1 as a union select 2) as new_rows where c"
        );
        assert_eq!(
            guarded("delete from t where t.limit or b").unwrap(),
            "delete from t where c and (t.limit or b)"
        );
        assert_eq!(
            guarded("update t set a = u.where from u").unwrap(),
            "update t set a = u.where from u where c"
        );

        assert_eq!(guarded("insert into t (select 1) union all select 2"), None);
        assert_eq!(guarded("insert into t default values"), None);
        assert_eq!(guarded("delete from t returning a"), None);
    }
}
