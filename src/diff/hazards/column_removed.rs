//! Nodes downstream still read a column that is gone.

use super::{Case, Rule};
use crate::diff::report::names;

pub(super) const RULE: Rule = Rule {
    name: "column-removed",
    test,
    advice: "Keep the column, or change what reads it.",
};

fn test(case: &Case) -> Option<String> {
    let mut findings = vec![];
    for column in &case.change.columns_removed {
        let readers = (case.readers)(column);
        if !readers.is_empty() {
            findings.push(format!("`{column}` is still read by {}", names(&readers)));
        }
    }

    if findings.is_empty() {
        return None;
    }
    Some(findings.join("; ") + ".")
}
