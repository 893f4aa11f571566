//! SQL that every engine reads alike, written once over the few words that each dialect supplies.

mod assumptions;
mod checks;
mod clock;
mod columns;
mod decimal;
mod definition;
mod freshness;
mod history;
mod keys;
mod layout;
mod probe;
mod queries;
mod testing;
mod window;

pub(super) use assumptions::{Listing, assumption_holds};
pub(super) use checks::{failed_with, failure, names_found};
pub use clock::{expired, expiry_of};
pub(super) use columns::merged_columns_exist;
pub use columns::pasted_types;
pub(super) use decimal::Decimal;
pub(super) use definition::{constraint, index_columns, make_schema, table_elements};
pub use freshness::{FreshnessWords, STALE, report_freshness};
pub(super) use keys::{merge_is_unambiguous, null_keys_keep_rows};
pub(super) use layout::{filled, long_literal};
pub use probe::{AnyColumns, probe};
pub(super) use probe::{OnError, json_text};
pub(super) use window::{batch_name, is_in_batch, period_start, window_bounds};
pub use window::{rows_in_batch, utc_text};

use std::fmt;

use super::Dialect;
use crate::ir::{Plan, Predicates, Sql, Table, UserSql, WorkTable, has_placeholders};
use crate::sql::Relation;

/// Writes the queries, checks and changes of one plan.
#[derive(Clone, Copy)]
pub(super) struct Standard<'a> {
    pub dialect: &'static dyn Dialect,
    pub plan: &'a Plan,
}

impl Standard<'_> {
    fn relation(&self, table: Table) -> Relation {
        match table {
            Table::Target => self.plan.relation.clone(),
            Table::Work(table) => self.dialect.work_table(&self.plan.relation, table),
        }
    }

    fn name(&self, table: Table) -> String {
        self.dialect.name_of(&self.relation(table))
    }

    fn work(&self, table: WorkTable) -> String {
        self.name(Table::Work(table))
    }
}

pub(super) fn column_list<'a>(
    dialect: &dyn Dialect,
    names: impl IntoIterator<Item = &'a str>,
) -> String {
    let quoted: Vec<String> = names.into_iter().map(|name| dialect.column(name)).collect();
    quoted.join(", ")
}

/// SQL of ours that quotes a config value or an error's message. A template made those, so they may
/// hold a value that only the run knows, such as `invocation_id`.
pub(super) fn quoting_config(dialect: &dyn Dialect, text: &str) -> Sql {
    if has_placeholders(text) {
        Sql::from(&UserSql::new(text.to_owned(), dialect.syntax()))
    } else {
        Sql::from(text)
    }
}

/// The predicates as one condition.
impl fmt::Display for Predicates {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({})", self.0.join(") and ("))
    }
}
