//! Cutting a query down to its first rows.

use super::scan::{self, Kind, Token};
use super::{CheckedQuery, Syntax};

/// The query with at most `rows` rows.
///
/// An engine may drop the order of a subquery, so the query becomes one only where its own end
/// cannot take the limit.
pub fn limited(sql: &str, rows: u32, syntax: &Syntax) -> String {
    if let Ok(query) = CheckedQuery::new(sql, syntax) {
        if let Some(count) = query.row_count()
            && let Ok(own) = count.text.parse::<u64>()
        {
            let least = own.min(rows.into());
            return format!("{}{least}{}", &sql[..count.start], &sql[count.end()..]);
        }
        if query.can_take_limit() {
            return format!("{sql}\nlimit {rows}");
        }
    }
    format!("select * from (\n{sql}\n) as all_rows limit {rows}")
}

impl CheckedQuery<'_> {
    /// The index of the keyword that starts one of these clauses of the outermost query.
    fn clause(&self, words: &str) -> Option<usize> {
        scan::find_keyword(&self.tokens, words)
    }

    /// The count of its own LIMIT or FETCH, if that is one token.
    fn row_count(&self) -> Option<&Token<'_>> {
        let (keyword, rest) = self.tokens[self.clause("limit fetch")?..].split_first()?;
        if keyword.is("fetch") {
            return match rest {
                [_, count, _, only, ..] if only.is("only") => Some(count),
                _ => None,
            };
        }
        match rest {
            [count] => Some(count),
            [count, next, ..] if next.is_any("offset for") => Some(count),
            [_, comma, count] if comma.kind == Kind::Comma => Some(count),
            _ => None,
        }
    }

    fn can_take_limit(&self) -> bool {
        if self.clause("limit fetch for lock").is_some() {
            return false;
        }
        if self.clause("order offset").is_some() {
            return true;
        }
        // Not every engine lets a limit follow VALUES, or a query in brackets that has its own.
        let ends_in_bracket = self.tokens.last().is_some_and(|last| last.text == ")");
        let may_be_limited = ends_in_bracket && self.form().is_none_or(|form| form.is_limited);
        self.clause("values").is_none() && !may_be_limited
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::postgres;

    fn two_rows_of(sql: &str) -> String {
        limited(sql, 2, postgres())
    }

    #[test]
    fn the_lower_of_two_limits_holds() {
        assert_eq!(two_rows_of("table t limit 1"), "table t limit 1");
        assert_eq!(
            two_rows_of("table t limit 9 offset 5"),
            "table t limit 2 offset 5"
        );
        assert_eq!(two_rows_of("table t limit 5, 9"), "table t limit 5, 2");
        assert_eq!(
            two_rows_of("table t fetch first 9 rows only"),
            "table t fetch first 2 rows only"
        );
    }

    #[test]
    fn a_limit_follows_the_query_wherever_it_can() {
        for sql in [
            "table t order by a -- why",
            "select t.limit from (table u limit 9) as t",
        ] {
            assert_eq!(two_rows_of(sql), format!("{sql}\nlimit 2"));
        }
        for sql in [
            "values (1)",
            "(table t limit 9)",
            "table t limit 1 + 8",
            "table t limit all",
        ] {
            assert!(two_rows_of(sql).starts_with("select * from (\n"), "{sql}");
        }
    }
}
