//! What in a user's SQL the client or `query()` cannot take as it is.

use super::DuckDb;
use crate::dialect::{Dialect, Part, Script};
use crate::ir::Sql;
use crate::sql::scan::{Kind, Scanner};

/// Rewrites the forms that the client misreads when it looks for the end of an input.
///
/// It knows neither nested comments nor `\'` in an `e'...'` string, and would take a semicolon in
/// one for the end.
pub(super) fn adapt_to_client(script: &mut Script) {
    for part in &mut script.parts {
        // Text without these characters has none of those forms, and is not worth scanning.
        if let Part::Text(sql) | Part::Query(sql) = part
            && (sql.contains("/*") || sql.contains("\\'") || sql.contains('\r'))
        {
            *sql = for_client(sql);
        }
    }
}

fn for_client(sql: &str) -> String {
    let mut text = String::with_capacity(sql.len());
    let mut at = 0;
    for token in Scanner::new(sql, DuckDb.syntax()) {
        let Ok(token) = token else {
            return text + &sql[at..];
        };
        push_blanks(&mut text, &sql[at..token.start]);
        if token.kind == Kind::String && token.text.starts_with(['e', 'E']) {
            push_escaped_string(&mut text, token.text);
        } else {
            text.push_str(token.text);
        }
        at = token.end();
    }
    push_blanks(&mut text, &sql[at..]);
    text
}

fn push_escaped_string(text: &mut String, string: &str) {
    let mut characters = string.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('\'') => text.push_str("''"),
            Some(escaped) => text.extend(['\\', escaped]),
            None => text.push('\\'),
        }
    }
}

/// Spaces and comments. The marks of an inner comment are taken apart.
fn push_blanks(text: &mut String, mut rest: &str) {
    let mut depth = 0;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if depth == 0 && rest.starts_with("--") {
            length = rest.find(['\n', '\r']).unwrap_or(rest.len());
            text.push_str(&rest[..length]);
        } else if rest.starts_with("/*") {
            text.push_str(if depth == 0 { "/*" } else { " / * " });
            depth += 1;
            length = 2;
        } else if depth > 0 && rest.starts_with("*/") {
            depth -= 1;
            text.push_str(if depth == 0 { "*/" } else { " * / " });
            length = 2;
        } else if first == '\r' && !rest.starts_with("\r\n") {
            // The engine ends a comment here, and the client does not.
            text.push('\n');
        } else {
            text.push(first);
        }
        rest = &rest[length..];
    }
}

/// Whether the query has a PIVOT that finds its columns in the data. DuckDB runs that as several
/// statements, so neither `query()` nor PREPARE takes it.
/// See <https://duckdb.org/docs/stable/sql/statements/pivot>.
pub(super) fn has_open_pivot(sql: &Sql) -> bool {
    sql.theirs().any(|it| it.findings().has_open_pivot)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_comment_is_taken_apart() {
        assert_eq!(for_client("a /* b /* c */; */"), "a /* b  / *  c  * / ; */");
    }

    #[test]
    fn an_escaped_quote_is_doubled() {
        assert_eq!(for_client(r"e'it\'s \\'"), r"e'it''s \\'");
    }

    #[test]
    fn a_lone_carriage_return_ends_its_line() {
        assert_eq!(for_client("a -- b\rc\r\nd"), "a -- b\nc\r\nd");
    }

    #[test]
    fn strings_and_line_comments_stay_as_they_are() {
        let sql = r"select '/* /* \', 1 -- /* /*";
        assert_eq!(for_client(sql), sql);
    }
}
