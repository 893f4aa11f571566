//! Rewriting `x::type` for engines that lack it.
//!
//! The rewrite works on tokens, so that all other text stays as written, and so that it also
//! serves queries that the parser does not know.
//! <https://www.postgresql.org/docs/current/sql-expressions.html#SQL-SYNTAX-TYPE-CASTS>

mod layout;

use std::ops::Range;

use super::scan::{self, Kind, Token};
use super::{Fault, Syntax, types};
use crate::limits;
use layout::Layout;

/// Writes a cast in an engine's own form, from the operand, the type's standard name and its
/// size. It gives `None` if no form is sure to give the same value.
pub type CastForm = fn(operand: &str, data_type: &str, size: &str) -> Option<String>;

/// Words that are or start a value, and do not name a column.
const NOT_COLUMNS: &str = "case null true false current_date current_time current_timestamp";

/// The text with every `::` written in `form`.
pub fn rewrite(sql: &str, syntax: &Syntax, form: CastForm) -> Result<String, Fault> {
    if !sql.contains("::") {
        return Ok(sql.to_owned());
    }

    let tokens = scan::scan(sql, syntax)?;
    let mut rewriter = Rewriter {
        sql,
        tokens: &tokens,
        layout: Layout::of(&tokens),
        form,
        outermost: vec![],
        written_bytes: 0,
    };
    for (at, token) in tokens.iter().enumerate() {
        if token.kind == Kind::Cast {
            rewriter.rewrite_cast(at)?;
        }
    }
    Ok(rewriter.splice(0..sql.len(), &rewriter.outermost))
}

/// A cast in its new form.
struct Rewritten {
    /// The indexes of the tokens that it replaces: the operand, the `::` and the type.
    tokens: Range<usize>,
    text: String,
}

struct Rewriter<'a> {
    sql: &'a str,
    tokens: &'a [Token<'a>],
    layout: Layout<'a>,
    form: CastForm,
    /// The casts so far that are not part of another one's operand, from left to right.
    outermost: Vec<Rewritten>,
    /// A form may repeat its operand, so nested casts can double the text at each level.
    written_bytes: usize,
}

impl Rewriter<'_> {
    /// Rewrites the cast whose `::` is at this index. Those before it are done already.
    fn rewrite_cast(&mut self, at: usize) -> Result<(), Fault> {
        let tokens = self.tokens;
        let fault = |message: &str| Fault::new(message, tokens[at].span());

        let Some(end) = self.layout.type_end(at + 1) else {
            return Err(fault("a type must follow `::`"));
        };
        let Some(start) = self.operand_start(at) else {
            return Err(fault("a value must stand before `::`"));
        };
        let operand = self.take_operand(start..at);

        let type_span = tokens[at + 1].start..tokens[end - 1].end();
        let data_type = normalized(&self.sql[type_span.clone()]);
        let (name, size) = types::parts(&data_type);
        let Some(mut text) = (self.form)(&operand, types::standard_name(&name), size) else {
            let message = format!(
                "this engine has no `::`, and no cast to `{data_type}` that is sure to give the \
                 same value"
            );
            return Err(Fault::new(message, type_span));
        };

        let is_date = name == "date" || name.starts_with("timestamp");
        if is_date && self.is_term_of_sum(start..end) {
            return Err(fault(
                "this engine has no `::`, and would not add or subtract a date as a date; \
                 use dbt.dateadd or dbt.datediff",
            ));
        }

        self.written_bytes += text.len();
        if self.written_bytes > limits::RENDERED_BYTES {
            return Err(fault("these casts nest too deeply to rewrite"));
        }

        if let Some(column) = self.implied_name(start..end) {
            text = format!("{text} as {column}");
        }
        self.outermost.push(Rewritten {
            tokens: start..end,
            text,
        });
        Ok(())
    }

    /// The index of the first token of the value before the `::` at this index.
    fn operand_start(&self, at: usize) -> Option<usize> {
        let start = match self.outermost.last() {
            // In `a::int::text`, the whole earlier cast is the operand.
            Some(earlier) if earlier.tokens.end == at => earlier.tokens.start,
            // This `::` stands inside the earlier cast's type.
            Some(earlier) if earlier.tokens.end > at => return None,
            _ => self.layout.value_start(at)?,
        };

        // Only in broken SQL can the operand begin in the middle of an earlier cast.
        let splits_a_cast = self
            .outermost
            .iter()
            .rev()
            .take_while(|earlier| earlier.tokens.end > start)
            .any(|earlier| earlier.tokens.start < start);
        if splits_a_cast { None } else { Some(start) }
    }

    /// The text of these tokens. The casts among them go into it, and are outermost no longer.
    fn take_operand(&mut self, operand: Range<usize>) -> String {
        let first_inner = self
            .outermost
            .partition_point(|earlier| earlier.tokens.start < operand.start);
        let inner = self.outermost.split_off(first_inner);

        let bytes = self.tokens[operand.start].start..self.tokens[operand.end - 1].end();
        self.splice(bytes, &inner)
    }

    /// Whether a `+` or `-` stands next to the cast, other than one that adds an interval.
    fn is_term_of_sum(&self, cast: Range<usize>) -> bool {
        let is_sign = |token: &Token| matches!(token.text, "+" | "-");
        let sign_precedes = self.tokens[..cast.start].last().is_some_and(is_sign);
        let sign_follows = self.tokens.get(cast.end).is_some_and(is_sign);
        let adds_interval = scan::is_word_at(self.tokens, cast.end + 1, "interval");
        sign_precedes || sign_follows && !adds_interval
    }

    /// The alias that a rewritten cast needs in order to keep its column's name.
    ///
    /// As a whole item of a select list, `t.day::date` is named `day`. An engine without `::`
    /// would name the new form after its text, or not at all.
    fn implied_name(&self, cast: Range<usize>) -> Option<&str> {
        if !self.layout.is_select_item(cast.clone()) {
            return None;
        }

        let operand = self.tokens[cast]
            .split(|token| token.kind == Kind::Cast)
            .next()?;
        let is_column = operand
            .iter()
            .all(|token| token.kind == Kind::Dot || token.is_name() && !token.is_any(NOT_COLUMNS));
        if !is_column {
            return None;
        }
        Some(operand.last()?.text)
    }

    /// The text of a range of bytes, with the casts inside it replaced.
    fn splice(&self, bytes: Range<usize>, casts: &[Rewritten]) -> String {
        let mut text = String::new();
        let mut copied_to = bytes.start;
        for cast in casts {
            text.push_str(&self.sql[copied_to..self.tokens[cast.tokens.start].start]);
            // In `select(a)::int`, the new form must not join the word before it.
            if text.ends_with(char::is_alphanumeric) {
                text.push(' ');
            }
            text.push_str(&cast.text);
            copied_to = self.tokens[cast.tokens.end - 1].end();
        }
        text + &self.sql[copied_to..bytes.end]
    }
}

/// A type in lower case, with single spaces between its words.
fn normalized(data_type: &str) -> String {
    let words: Vec<&str> = data_type.split_whitespace().collect();
    words.join(" ").to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::syntax_of;

    /// Shows each of its arguments, and has no form for `money`.
    fn form(operand: &str, data_type: &str, size: &str) -> Option<String> {
        match (data_type, size) {
            ("money", _) => None,
            (_, "") => Some(format!("to<{data_type}>({operand})")),
            _ => Some(format!("to<{data_type} {size}>({operand})")),
        }
    }

    fn rewritten(sql: &str) -> Result<String, Fault> {
        rewrite(sql, syntax_of("mysql"), form)
    }

    #[test]
    fn the_operand_is_the_value_just_before_the_colons() {
        for (sql, expected) in [
            ("1 + t.a::INT", "1 + to<integer>(t.a)"),
            ("s.f(a, b)::text", "to<text>(s.f(a, b))"),
            ("not(a)::bool", "not to<boolean>((a))"),
            ("a[1]::text", "to<text>(a[1])"),
            ("sum(a) over w::text", "to<text>(sum(a) over w)"),
            ("f(a) filter (b)::text", "to<text>(f(a) filter (b))"),
            ("date '2020-01-01'::text", "to<text>(date '2020-01-01')"),
            (
                "case a when 1 then 2 end::text",
                "to<text>(case a when 1 then 2 end)",
            ),
            ("(a + case b)::text c", "to<text>((a + case b)) c"),
            ("'a::b' -- c::d", "'a::b' -- c::d"),
        ] {
            assert_eq!(rewritten(sql).unwrap(), expected);
        }
    }

    #[test]
    fn a_type_may_have_several_words_and_a_size() {
        for (sql, expected) in [
            ("a::Double  Precision b", "to<double precision>(a) b"),
            ("a::decimal(10,2)", "to<numeric 10,2>(a)"),
            ("a::time with time zone", "to<time with time zone>(a)"),
        ] {
            assert_eq!(rewritten(sql).unwrap(), expected);
        }
    }

    #[test]
    fn casts_nest_and_chain() {
        assert_eq!(
            rewritten("(a::int + b::int)::text::date").unwrap(),
            "to<date>(to<text>((to<integer>(a) + to<integer>(b))))"
        );
    }

    #[test]
    fn a_selected_column_keeps_its_name() {
        assert_eq!(
            rewritten("select t.a::text, f(b::text), null::text from t order by 1, c::text")
                .unwrap(),
            "select to<text>(t.a) as a, f(to<text>(b)), to<text>(null) from t \
             order by 1, to<text>(c)"
        );
    }

    #[test]
    fn a_cast_that_could_change_its_meaning_is_refused() {
        for (sql, cause) in [
            ("a::money", "no cast to `money`"),
            ("a::date + 1", "add or subtract a date"),
            ("b - a::date", "add or subtract a date"),
            ("a::", "a type must follow"),
            ("::int", "a value must stand before"),
        ] {
            assert!(rewritten(sql).unwrap_err().message.contains(cause), "{sql}");
        }
        assert!(rewritten("a::date + interval 1 day").is_ok());
    }
}
