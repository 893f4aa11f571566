//! What each engine's scripts lack. A node's `Spec` is checked against this before it is planned.

use crate::ir::spec::{Materialization, Origin, Spec};
use crate::sql::RelationKind;

/// Something that a project may ask for, and that not every engine has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Feature {
    MaterializedViews,
    Microbatch,
    Snapshots,
    UnitTests,
    Functions,
    Constraints,
    Indexes,
    Grants,
    /// It is needed only if a description has text, which is known once that is rendered.
    PersistDocs,
    PersistDocsOnViews,
    /// Adding and dropping columns as `on_schema_change` asks. It is needed only if the columns
    /// do change, which the run finds out.
    AlteringColumns,
    /// A load takes a batch with other columns or types than the table's, if `on_schema_change` allows.
    DifferingBatches,
    /// A column holds only values of its type, so `on_schema_change: fail` sees another type.
    StrictTypes,
    /// A load makes those of the `indexes` that the stored table lacks.
    IndexingStoredTables,
    /// A script puts a table in place of a view, or a view in place of a table.
    ChangingKinds,
    /// A run fails if it would take a column from a view that it does not build.
    GuardingViews,
    /// A build can be read, and then undone.
    TestingBeforeCommit,
}

pub(super) const POSTGRES_LACKS: &[Feature] = &[Feature::IndexingStoredTables];

pub(super) const DUCKDB_LACKS: &[Feature] = &[
    Feature::Functions,
    Feature::MaterializedViews,
    Feature::Grants,
];

pub(super) const SQLITE_LACKS: &[Feature] = &[
    Feature::Functions,
    Feature::MaterializedViews,
    Feature::Microbatch,
    Feature::Grants,
    Feature::PersistDocs,
    Feature::AlteringColumns,
    Feature::StrictTypes,
    Feature::ChangingKinds,
    Feature::GuardingViews,
];

pub(super) const MYSQL_LACKS: &[Feature] = &[
    Feature::Functions,
    Feature::MaterializedViews,
    Feature::Microbatch,
    Feature::PersistDocsOnViews,
    Feature::IndexingStoredTables,
    Feature::TestingBeforeCommit,
];

pub(super) const TRINO_LACKS: &[Feature] = &[
    Feature::MaterializedViews,
    Feature::Microbatch,
    Feature::Snapshots,
    Feature::UnitTests,
    Feature::Constraints,
    Feature::Indexes,
    Feature::Grants,
    Feature::AlteringColumns,
    Feature::DifferingBatches,
    Feature::IndexingStoredTables,
    Feature::ChangingKinds,
    Feature::GuardingViews,
    Feature::TestingBeforeCommit,
];

impl Feature {
    /// Its name in "`orders` uses ...".
    pub fn name(self) -> &'static str {
        match self {
            Self::MaterializedViews => "a materialized view",
            Self::Microbatch => "the microbatch strategy",
            Self::Snapshots => "a dbt snapshot",
            Self::UnitTests => "unit tests",
            Self::Functions => "SQL functions",
            Self::Constraints => "constraints",
            Self::Indexes => "`indexes`",
            Self::Grants => "`grants`",
            Self::PersistDocs => "`persist_docs`",
            Self::PersistDocsOnViews => "`persist_docs` on a view",
            Self::AlteringColumns => "a change of columns",
            Self::DifferingBatches => "a batch with other columns",
            Self::StrictTypes => "a column's type",
            Self::IndexingStoredTables => "a new index on a stored table",
            Self::ChangingKinds => "a change between a view and a table",
            Self::GuardingViews => "a check of other views",
            Self::TestingBeforeCommit => "`test_before_commit`",
        }
    }

    /// Whether the config alone shows that the node needs it.
    pub fn is_needed_by(self, spec: &Spec) -> bool {
        match self {
            Self::MaterializedViews => spec.builds() == Some(RelationKind::MaterializedView),
            Self::Microbatch => spec.is_microbatch(),
            Self::Snapshots => spec.snapshot().is_some(),
            Self::UnitTests => matches!(spec.materialization, Materialization::UnitTest),
            Self::Functions => spec.function().is_some(),
            Self::Constraints => match &spec.contract {
                // A view's contract is checked, but its constraints are not made.
                Some(contract) if spec.builds() == Some(RelationKind::Table) => {
                    contract.has_constraints()
                }
                _ => false,
            },
            Self::Indexes => !spec.indexes.is_empty(),
            Self::Grants => !spec.grants.is_empty(),
            Self::TestingBeforeCommit => spec.tests_before_commit == Some(true),
            // The others are needed only once a description is rendered, or a run is under way.
            _ => false,
        }
    }

    /// The config key that asks for it, unless the kind of node does.
    pub fn origin(self) -> Option<Origin> {
        match self {
            Self::MaterializedViews => Some(Origin::MATERIALIZED),
            Self::Microbatch => Some(Origin::INCREMENTAL_STRATEGY),
            Self::Constraints => Some(Origin::CONSTRAINTS),
            Self::Indexes => Some(Origin::INDEXES),
            Self::Grants => Some(Origin::GRANTS),
            Self::TestingBeforeCommit => Some(Origin::TEST_BEFORE_COMMIT),
            Self::PersistDocs | Self::PersistDocsOnViews => Some(Origin::PERSIST_DOCS),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Feature;
    use crate::dialect::ALL;

    /// The cells of the docs' row that has this heading, in the order of [`ALL`].
    fn documented(heading: &str) -> Vec<&'static str> {
        let page = include_str!("../../docs/engines.md");
        let start = format!("| {heading} |");
        let row = page.lines().find_map(|line| line.strip_prefix(&start));
        let row = row.unwrap_or_else(|| panic!("docs/engines.md has no row `{heading}`"));
        row.split_terminator('|').map(str::trim).collect()
    }

    #[test]
    fn the_docs_say_what_each_engine_lacks() {
        // Each feature with its row, and what a cell says for an engine that lacks it.
        let rows = [
            (Feature::MaterializedViews, "Materialized views", "no"),
            (Feature::Microbatch, "Microbatch", "no"),
            (Feature::Snapshots, "dbt snapshots, unit tests", "no"),
            (Feature::UnitTests, "dbt snapshots, unit tests", "no"),
            (Feature::Functions, "SQL functions", "no"),
            (Feature::Constraints, "Contracts", "no constraints"),
            (Feature::Indexes, "`indexes`", "no"),
            (Feature::Grants, "`grants`", "no"),
            (
                Feature::TestingBeforeCommit,
                "Tests before the commit",
                "no",
            ),
            (Feature::PersistDocs, "`persist_docs`", "no"),
            (Feature::PersistDocsOnViews, "`persist_docs`", "on tables"),
            (
                Feature::AlteringColumns,
                "`on_schema_change` adds and drops columns",
                "no",
            ),
            (
                Feature::DifferingBatches,
                "A batch may have other columns than its table",
                "no",
            ),
            (
                Feature::StrictTypes,
                "`on_schema_change: fail` sees another type",
                "no",
            ),
            (
                Feature::IndexingStoredTables,
                "A load makes a new index",
                "no",
            ),
            (
                Feature::ChangingKinds,
                "A view becomes a table, or back",
                "no",
            ),
            (
                Feature::GuardingViews,
                "A run keeps the columns that an outside view reads",
                "no",
            ),
        ];

        for (feature, heading, if_lacking) in rows {
            let cells = documented(heading);
            assert_eq!(cells.len(), ALL.len(), "{heading}");
            for (dialect, cell) in ALL.iter().zip(cells) {
                let engine = dialect.facts().name;
                let is_lacking = !dialect.has(feature);
                assert_eq!(cell == if_lacking, is_lacking, "{feature:?} on {engine}");
            }
        }

        for feature in ALL.iter().flat_map(|dialect| dialect.facts().lacks) {
            let has_row = rows.iter().any(|(listed, ..)| listed == feature);
            assert!(has_row, "{feature:?}");
        }
    }
}
