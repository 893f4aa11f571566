//! An order for the groups that a query's ORDER BY leaves tied.
//!
//! Groups come out of a hash table, which several threads may fill. So two with the same count can
//! change places from one run to the next, though no row has changed.

use sqlparser::ast::{Distinct, SetExpr};

use super::{CheckedQuery, ParsedQuery, has_group_by, scan};

impl CheckedQuery<'_> {
    /// The query with the keys of its groups at the end of its ORDER BY. `None` if it has no such
    /// keys, or no order.
    pub fn untied(&self, parsed: &ParsedQuery, width: usize) -> Option<String> {
        let tree = parsed.tree()?;
        let SetExpr::Select(select) = &*tree.body else {
            return None;
        };
        let outermost: Vec<_> = scan::outermost(&self.tokens).collect();
        let clause = |word: &str, next_words: &str| {
            let is_start = |(at, token): &&(usize, &scan::Token)| {
                token.is(word) && scan::is_word_at(&self.tokens, at + 1, "by")
            };
            let start = outermost.iter().find(is_start)?.0 + 2;
            let next = outermost
                .iter()
                .find(|(at, token)| *at > start && token.is_any(next_words));
            self.tokens
                .get(start..next.map_or(self.tokens.len(), |(at, _)| *at))
        };

        // Another key would change which rows WITH TIES keeps, and cannot follow ORDER BY ALL.
        let order = clause("order", "limit offset fetch")?;
        if order.first()?.is("all") || tree.fetch.as_ref().is_some_and(|fetch| fetch.with_ties) {
            return None;
        }

        let text = self.text();
        let offset =
            self.tokens.first()?.start - scan::scan(text, self.syntax).ok()?.first()?.start;
        let positions: Vec<String> = (1..=width).map(|at| at.to_string()).collect();
        let keys = match select.distinct {
            Some(Distinct::Distinct) => positions.join(", "),
            None if has_group_by(select) => {
                let keys = clause("group", "having window qualify order")?;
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
