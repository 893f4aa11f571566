//! Nodes downstream still read a column that is gone.

use super::Rule;

pub(super) const RULE: Rule = Rule {
    name: "column-removed",
    test: |case| case.change.reach.broken_readers.clone(),
    advice: "Keep the column, or change what reads it.",
};
