//! The SQL of each [`Check`]: a query for at most one row of `failed` (1 or 0) and `message`.
//! It gives the row only when something is wrong. See [`Dialect::failing`] for the other form.

use super::layout::concat_filled;
use super::{Listing, Standard, assumption_holds, clock, columns, quoting_config};
use crate::dialect::{Dialect, Sorting};
use crate::ir::{Check, Sql, Table, WorkTable, has_placeholders};
use crate::sql::{WIDEST_LINE, folded};

/// A longer message does not fit on one line with the rest of its check.
const SHORT_MESSAGE: usize = 80;
/// In a longer clause, what follows the name of the node gets a line of its own.
const LONGEST_CLAUSE: usize = 95;
/// A check may stand in a string, and between brackets.
const WIDEST_CHECK: usize = WIDEST_LINE - 8;

impl Standard<'_> {
    pub fn check(&self, check: &Check) -> Sql {
        let dialect = self.dialect;
        let node = &self.plan.name;
        let work = |table| self.relation(Table::Work(table));

        match check {
            Check::Failure(message) => {
                quoting_config(dialect, &failure(dialect, &format!("{node}: {message}")))
            }
            Check::Assumption(assumption) => {
                assumption_holds(dialect, node, assumption, |it| Listing::of(dialect, it))
            }
            Check::NotExpired(compiled_at) => clock::not_expired(dialect, node, *compiled_at),
            Check::Encoding(letter) => self.encoding_is_right(*letter).into(),
            Check::Contract => {
                let shape = work(WorkTable::Shape);
                columns::contract_holds(dialect, node, &shape, &work(WorkTable::Contract)).into()
            }
            Check::SeedFits { fractions } => {
                let batch = work(WorkTable::Batch);
                columns::seed_fits(dialect, &self.plan.relation, &batch, fractions).into()
            }
            Check::UniqueKeys { history, table } => {
                self.keys_are_unique(history, &self.name(*table)).into()
            }
            Check::Test(test) => self.test_verdict(test, &test.notes),
            Check::Gate { tests, advice } => self.gate(tests, advice),
            Check::SameRows { name, columns } => self.same_rows(name, columns).into(),
        }
    }

    fn encoding_is_right(&self, letter: char) -> String {
        let message = format!(
            "{}: the script is UTF-8, so set the client's encoding to UTF8",
            self.plan.name
        );
        let is_misread = match self.dialect.facts().client.misreads {
            Some(misreads) => misreads(letter),
            None => "false".to_owned(),
        };
        failure_if(self.dialect, &message, &is_misread)
    }
}

/// A check that always fails.
pub fn failure(dialect: &dyn Dialect, message: &str) -> String {
    // A placeholder has to stay in one piece.
    if message.len() <= SHORT_MESSAGE || has_placeholders(message) {
        return failure_of(dialect, &[dialect.literal(message)]);
    }

    // A reason, or the advice after a semicolon, can go on a line of its own.
    let clauses = message
        .split_inclusive("; ")
        .flat_map(|it| it.split_inclusive(", "));
    let mut parts = vec![];
    for clause in clauses {
        if clause.len() <= LONGEST_CLAUSE {
            parts.push(dialect.literal(clause));
        } else {
            parts.extend(clause.split_inclusive(": ").map(|it| dialect.literal(it)));
        }
    }
    failure_of(dialect, &parts)
}

/// As [`failure`], with an expression for each part of the message.
pub(super) fn failure_of(dialect: &dyn Dialect, parts: &[String]) -> String {
    format!("select {}", dialect.failing(&concat_filled(dialect, parts)))
}

/// The select list of a check whose row the script reads.
pub fn failed_with(message: &str) -> String {
    let first_line = message.lines().next().unwrap_or_default();
    let gap = if first_line.len() > SHORT_MESSAGE {
        "\n  "
    } else {
        " "
    };
    format!("1 as failed,{gap}{message} as message")
}

pub(super) fn failure_if(dialect: &dyn Dialect, message: &str, condition: &str) -> String {
    let check = format!("{}\nwhere {condition}", failure(dialect, message));
    folded(&check, dialect.syntax(), WIDEST_CHECK)
}

/// Fails if `query` has rows, and lists its `name` column between the two parts of the message.
pub fn names_found(dialect: &dyn Dialect, [before, after]: [&str; 2], query: &str) -> String {
    let mut parts = vec![
        dialect.literal(before),
        dialect.joined("name", ", ", Sorting::AsGiven),
    ];
    if !after.is_empty() {
        parts.push(dialect.literal(after));
    }

    let failure = failure_of(dialect, &parts);
    format!("{failure}\nfrom (\n{query}\n) as offending having count(name) > 0")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::DEFAULT;

    #[test]
    fn only_a_long_message_has_its_advice_on_another_line() {
        assert_eq!(
            failure(DEFAULT, "a; b"),
            "select 1 as failed, 'a; b' as message"
        );

        let cause = "x".repeat(70);
        assert_eq!(
            failure(DEFAULT, &format!("{cause}; use --full-refresh")),
            format!("select 1 as failed, '{cause}; '\n  || 'use --full-refresh' as message")
        );
    }
}
