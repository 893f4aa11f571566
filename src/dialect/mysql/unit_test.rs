//! The tables of a unit test's fixtures.

use indexmap::IndexMap;

use super::session::Session;
use super::{MySql, catalog};
use crate::dialect::{Dialect, standard};
use crate::ir::{Condition, Literal, Step, WorkTable};

impl Session<'_> {
    /// Makes room in an empty work table for the values of its fixture, if it has one.
    pub(super) fn fit_fixture(&mut self, when: &[Condition], table: WorkTable) {
        let mut lengths = vec![];
        for (column, length) in self.longest_texts(table) {
            lengths.push(format!("when {} then {length}", MySql.literal(&column)));
        }
        if lengths.is_empty() {
            return;
        }

        let lengths = standard::filled(lengths, " ");
        let is_table = catalog::is_relation(&self.out.work_table(table));
        self.explain("A text arrives whole, however short the real column is.");
        self.out.section(
            "fit_fixture",
            &[("lengths", &lengths), ("is_table", &is_table)],
        );
        self.alter(when, table);
    }

    /// The length of the longest value in each column of a fixture.
    fn longest_texts(&self, wanted: WorkTable) -> IndexMap<String, usize> {
        let mut longest = IndexMap::new();
        for step in self.steps {
            if let Step::InsertRow { table, cells } = step.item
                && *table == wanted
            {
                for (column, cell) in cells {
                    if let Literal::Text(text) | Literal::Bare(text) = cell {
                        let length = longest.entry(column.to_lowercase()).or_default();
                        *length = text.chars().count().max(*length);
                    }
                }
            }
        }
        longest
    }
}
