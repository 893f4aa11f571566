//! An order for the groups that a query's ORDER BY leaves tied.
//!
//! Groups come out of a hash table, which several threads may fill. So two with the same count can
//! change places from one run to the next, though no row has changed.

use sqlparser::ast::{Distinct, SetExpr};

use super::scan::{self, Token};
use super::{CheckedQuery, ParsedQuery, has_group_by};

impl CheckedQuery<'_> {
    /// The query with the keys of its groups at the end of its ORDER BY. `None` if it has no such
    /// keys, or no order.
    pub fn untied(&self, parsed: &ParsedQuery, width: usize) -> Option<String> {
        let tree = parsed.tree()?;
        let SetExpr::Select(select) = &*tree.body else {
            return None;
        };

        // Another key would change which rows WITH TIES keeps, and cannot follow ORDER BY ALL.
        let order = self.keys_of("order", "limit offset fetch")?;
        if order.first()?.is("all") || tree.fetch.as_ref().is_some_and(|fetch| fetch.with_ties) {
            return None;
        }

        // The tokens count from the start of the file, and `text` has lost its leading blank lines.
        let text = self.text();
        let offset =
            self.tokens.first()?.start - scan::scan(text, self.syntax).ok()?.first()?.start;
        let positions: Vec<String> = (1..=width).map(|at| at.to_string()).collect();
        let keys = match select.distinct {
            Some(Distinct::Distinct) => positions.join(", "),
            None if has_group_by(select) => {
                let keys = self.keys_of("group", "having window qualify order")?;
                let first = keys.first()?;
                if first.text == "(" || keys.iter().any(|it| it.is_any("rollup cube sets")) {
                    return None;
                }
                if first.is("all") {
                    positions.join(", ")
                } else {
                    text.get(first.start - offset..keys.last()?.end() - offset)?
                        .to_owned()
                }
            }
            _ => return None,
        };

        let (head, tail) = text.split_at_checked(order.last()?.end() - offset)?;
        (!keys.is_empty()).then(|| format!("{head}, {keys}{tail}"))
    }

    /// The tokens after the outermost `word BY`, up to the first of `next_clauses`.
    fn keys_of(&self, word: &str, next_clauses: &str) -> Option<&[Token<'_>]> {
        let tokens = &self.tokens;
        let is_start = |at: usize| tokens[at].is(word) && scan::is_word_at(tokens, at + 1, "by");
        let (keyword_at, _) = scan::outermost(tokens).find(|(at, _)| is_start(*at))?;

        // The first key may be a column that has a clause's name.
        let rest = tokens.get(keyword_at + 2..)?;
        let next = scan::outermost(rest)
            .skip(1)
            .find(|(_, token)| token.is_any(next_clauses));
        Some(&rest[..next.map_or(rest.len(), |(at, _)| at)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::postgres;

    fn untied(sql: &str) -> Option<String> {
        let query = CheckedQuery::new(sql, postgres()).unwrap();
        query.untied(&query.parse().unwrap(), 2)
    }

    #[test]
    fn the_keys_of_the_groups_end_the_order() {
        assert_eq!(
            untied(
                "\n select a, 1 from t group by a, f(b) having true order by count(*) desc limit 3;"
            )
            .unwrap(),
            " select a, 1 from t group by a, f(b) having true order by count(*) desc, a, f(b) limit 3"
        );
        assert_eq!(
            untied("select distinct a, b from t order by b").unwrap(),
            "select distinct a, b from t order by b, 1, 2"
        );
    }

    #[test]
    fn other_queries_keep_their_text() {
        assert_eq!(untied("select a, b from t order by b"), None);
        assert_eq!(untied("select a, b from t group by a, b"), None);
        assert_eq!(
            untied("select a, b from t group by rollup (a, b) order by a"),
            None
        );
    }
}
