//! A new relation is built from nothing, and the old one stays behind.

use super::Rule;
use crate::diff::snapshot::Header;

pub(super) const RULE: Rule = Rule {
    name: "relation-renamed",
    test: |case| relation_renamed(case.old, case.new),
    advice: "Rename the old relation before the next run, or drop it afterwards.",
};

fn relation_renamed(old: &Header, new: &Header) -> Option<String> {
    let was = old.relation.as_ref()?;
    let now = new.relation.as_ref()?;
    if was == now {
        return None;
    }
    Some(format!(
        "{now} is built from nothing, and {was} stays behind with its rows, no longer updated."
    ))
}
