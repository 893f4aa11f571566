//! What the tokens of a query make certain: that it is one whole query, and only reads.

use super::scan::{self, Kind, Token};
use super::{Fault, Syntax};
use crate::diagnostic::invisible_name;
use crate::limits;

/// Words that can start a query, on some engine.
const QUERY_STARTS: &str = "select with values table from pivot unpivot";

/// Words that cannot start an expression, and so end the one before them.
const CLAUSE_STARTS: &str =
    "from where group having order limit union intersect except then else end";

/// Operators that need a value after them on every engine.
const BINARY_OPERATORS: [&str; 11] = ["=", "<", ">", "<=", ">=", "<>", "!=", "+", "-", "/", "||"];

/// Exactly one query, with every quote, comment and bracket closed.
///
/// Such a text can be put inside a statement of ours, and cannot break out of it.
#[derive(Debug)]
pub struct CheckedQuery<'a> {
    pub(super) sql: &'a str,
    /// Never empty, and without the closing semicolon.
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) syntax: &'a Syntax,
    /// The offset of the closing semicolon, or else the length of the text.
    end: usize,
}

impl<'a> CheckedQuery<'a> {
    pub fn new(sql: &'a str, syntax: &'a Syntax) -> Result<Self, Fault> {
        let mut tokens = scan::scan(sql, syntax)?;

        let mut end = sql.len();
        if let Some(semicolon) = tokens.iter().position(is_semicolon) {
            check_no_second_statement(&tokens[semicolon..])?;
            end = tokens[semicolon].start;
            tokens.truncate(semicolon);
        }

        check_brackets(&tokens)?;
        check_start(&tokens)?;
        check_no_write(&tokens)?;

        Ok(Self {
            sql,
            tokens,
            syntax,
            end,
        })
    }

    /// The query without a closing semicolon, and without the blank lines around it.
    pub fn text(&self) -> &'a str {
        let text = self.sql[..self.end].trim_ascii_end();
        let leading_space = text.len() - text.trim_ascii_start().len();

        // After a blank line, the first line of the query keeps its indentation.
        match text[..leading_space].rfind('\n') {
            Some(line_break) => &text[line_break + 1..],
            None => &text[leading_space..],
        }
    }

    /// Whether a word stands anywhere in the query, outside its comments and quotes.
    pub fn has_word(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    /// The first invisible character outside quotes and comments. Most engines take it for a letter.
    pub fn invisible_character(&self) -> Option<Fault> {
        if self.sql.is_ascii() {
            return None;
        }
        for word in self.tokens.iter().filter(|token| token.kind == Kind::Word) {
            if let Some(name) = word.text.chars().find_map(invisible_name) {
                return Some(Fault::new(format!("{name} outside quotes"), word.span()));
            }
        }
        None
    }

    /// Fails at two neighbours that no query can hold, such as a comma before FROM.
    pub(super) fn check_neighbours(&self) -> Result<(), Fault> {
        // A row pattern has operators of its own, as in `pattern (up+)`.
        if self.has_word("pattern") && self.has_word("define") {
            return Ok(());
        }

        for (at, token) in self.tokens.iter().enumerate() {
            if !self.needs_expression(at) {
                continue;
            }

            let found = match self.tokens.get(at + 1) {
                None => "the end of the query".to_owned(),
                // A keyword may be a column's label, so one that ends a select list proves nothing.
                Some(next) if next.is("from") && token.is_any("and or when then else") => continue,
                Some(next) if ends_expression(next) => format!("`{}`", next.text),
                Some(_) => continue,
            };
            let message = format!("something is missing between `{}` and {found}", token.text);
            return Err(Fault::new(message, token.span()));
        }
        Ok(())
    }

    /// Whether an expression has to follow the token at this index.
    fn needs_expression(&self, at: usize) -> bool {
        // In these places a keyword or an operator is only a name, as in `t.where` or `using <`.
        if let Some(previous) = self.tokens[..at].last()
            && (previous.kind == Kind::Dot || previous.is_any("as using"))
        {
            return false;
        }

        let token = &self.tokens[at];
        match token.kind {
            Kind::Comma => !self.syntax.trailing_commas,
            Kind::Operator => BINARY_OPERATORS.contains(&token.text),
            _ => token.is_any("and or where when then else on"),
        }
    }
}

fn is_semicolon(token: &Token) -> bool {
    token.kind == Kind::Semicolon
}

fn ends_expression(token: &Token) -> bool {
    token.text == ")" || token.kind == Kind::Comma || token.is_any(CLAUSE_STARTS)
}

fn check_no_second_statement(after_query: &[Token]) -> Result<(), Fault> {
    let Some(second) = after_query.iter().find(|token| !is_semicolon(token)) else {
        return Ok(());
    };
    let message = "a second statement starts here, but this must be exactly one query";
    Err(Fault::new(message, second.span()))
}

fn check_start(tokens: &[Token]) -> Result<(), Fault> {
    let Some(first) = tokens.first() else {
        return Err(Fault::new("there is no query here", 0..0));
    };
    if first.text == "(" || first.is_any(QUERY_STARTS) {
        return Ok(());
    }
    let message = format!("expected a query, found `{}`", first.text);
    Err(Fault::new(message, first.span()))
}

/// Fails at an INSERT, UPDATE, DELETE or MERGE that a WITH clause holds or leads to.
/// <https://www.postgresql.org/docs/current/queries-with.html#QUERIES-WITH-MODIFYING>
fn check_no_write(tokens: &[Token]) -> Result<(), Fault> {
    let main_verb = verb_after_ctes(tokens);
    for at in 1..tokens.len().saturating_sub(1) {
        let token = &tokens[at];
        let adds_rows = (token.is("insert") || token.is("merge")) && tokens[at + 1].is("into");

        // Elsewhere these two words may be names, or part of FOR UPDATE.
        let starts_cte =
            at > 1 && tokens[at - 1].text == "(" && tokens[at - 2].is_any("as materialized");
        let changes_rows = (starts_cte || main_verb == Some(at)) && token.is_any("update delete");

        if adds_rows || changes_rows {
            let message = "this statement changes data, but a query may only read";
            return Err(Fault::new(message, token.span()));
        }
    }
    Ok(())
}

/// The index of the first word of the statement that a WITH clause leads to.
fn verb_after_ctes(tokens: &[Token]) -> Option<usize> {
    if !scan::is_word_at(tokens, 0, "with") {
        return None;
    }
    for (at, token) in scan::outermost(tokens).skip(1) {
        let previous = &tokens[at - 1];
        let names_cte = previous.kind == Kind::Comma || previous.is_any("with recursive");
        if !names_cte && (token.is_any(QUERY_STARTS) || token.is_any("update delete")) {
            return Some(at);
        }
    }
    None
}

/// Fails unless each bracket is closed by one of its own shape.
pub(super) fn check_brackets(tokens: &[Token]) -> Result<(), Fault> {
    let mut open: Vec<&Token> = vec![];
    for token in tokens {
        if token.kind == Kind::Open {
            if open.len() == limits::SQL_NESTING {
                let message = format!("brackets nest more than {} deep", limits::SQL_NESTING);
                return Err(Fault::new(message, token.span()));
            }
            open.push(token);
        } else if token.kind == Kind::Close {
            let opener = open.pop();
            if !opener.is_some_and(|opener| is_pair(opener, token)) {
                let message = format!("this `{}` closes nothing", token.text);
                return Err(Fault::new(message, token.span()));
            }
        }
    }

    if let Some(unclosed) = open.last() {
        let message = format!("this `{}` is never closed", unclosed.text);
        return Err(Fault::new(message, unclosed.span()));
    }
    Ok(())
}

fn is_pair(opener: &Token, closer: &Token) -> bool {
    matches!(
        (opener.text, closer.text),
        ("(", ")") | ("[", "]") | ("{", "}")
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{postgres, syntax_of};

    #[test]
    fn certain_mistakes_are_errors_at_their_place() {
        for (sql, blamed) in [
            ("select a, from t", ","),
            ("select (1", "("),
            ("select (1]", "]"),
            ("select 1; select 2", "select"),
            ("select 'a", "'"),
            ("select 1 \\g", "\\"),
            ("drop table t", "drop"),
            ("with x as (delete from t returning *) table x", "delete"),
            ("with x as (select 1) insert into t table x", "insert"),
        ] {
            let fault = CheckedQuery::new(sql, postgres())
                .and_then(|query| query.parse().map(drop))
                .unwrap_err();
            assert_eq!(&sql[fault.span], blamed, "{sql}");
        }
    }

    #[test]
    fn the_text_loses_only_blank_lines_and_its_semicolon() {
        let query = CheckedQuery::new("\n\n  -- why\n  select 1 ;; -- end\n", postgres()).unwrap();
        assert_eq!(query.text(), "  -- why\n  select 1");
    }

    #[test]
    fn a_keyword_that_is_a_name_needs_nothing_after_it() {
        for (engine, sql) in [
            ("postgres", "select t.where, 1 as on, 2 and from t"),
            ("postgres", "select a from t order by a using <"),
            ("duckdb", "select a, from t"),
        ] {
            let query = CheckedQuery::new(sql, syntax_of(engine)).unwrap();
            assert_eq!(query.check_neighbours(), Ok(()), "{sql}");
        }
    }

    #[test]
    fn a_row_pattern_may_end_in_a_quantifier() {
        let sql = "select 1 from t window w as (pattern (up+) define up as a > 1)";
        let query = CheckedQuery::new(sql, syntax_of("trino")).unwrap();
        assert_eq!(query.check_neighbours(), Ok(()));
    }

    #[test]
    fn a_with_clause_may_lead_only_to_a_query() {
        let is_query = |sql| CheckedQuery::new(sql, crate::sql::tests::postgres()).is_ok();
        assert!(!is_query("with a as (select 1) delete from t"));
        assert!(!is_query(
            "with a as (select 1), b as (select 2) update t set c = 1"
        ));
        assert!(is_query(
            "with delete as (select 1), update as (select 2) select (1) delete from update"
        ));
        assert!(is_query(
            "with a as (select 1) select * from t for update of t"
        ));
    }
}
