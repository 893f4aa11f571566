//! The SQL of each [`Check`]: a query for at most one row of `failed` (1 or 0) and `message`.
//! It gives the row only when something is wrong.

use super::{Listing, Standard, assumption_holds, clock, columns, quoting_config};
use crate::dialect::Dialect;
use crate::ir::{Check, Sql, Table, WorkTable};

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
            Check::Test {
                name,
                failures,
                verdict,
            } => self.test_verdict(name, failures, verdict),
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
        format!("{} where {is_misread}", failure(self.dialect, &message))
    }
}

pub fn failure(dialect: &dyn Dialect, message: &str) -> String {
    let message = dialect.literal(message);
    format!("select 1 as failed, {message} as message")
}

pub(super) fn failure_if(dialect: &dyn Dialect, message: &str, condition: &str) -> String {
    let failure = failure(dialect, message);
    format!("{failure}\nfrom (select 1 as one) as one where {condition}")
}

/// Fails if `query` has rows, and lists its `name` column between the two parts of the message.
pub fn names_found(dialect: &dyn Dialect, [before, after]: [&str; 2], query: &str) -> String {
    let message = dialect.concat(&[&dialect.literal(before), "names", &dialect.literal(after)]);
    let names = dialect.joined("name", ", ", false);
    format!(
        "select 1 as failed, {message} as message\n\
         from (select {names} as names from (\n{query}\n) as offending) as listed \
         where names is not null"
    )
}
