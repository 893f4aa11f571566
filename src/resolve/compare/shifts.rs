//! Columns that take each other's names, as in a swap.

use rustc_hash::{FxHashMap, FxHashSet};

use super::term::TermId;
use super::{Output, Version};

/// The old and the new name of each. A name that both versions have counts only if it is both given
/// up and taken. Otherwise its column has just changed.
pub(super) fn between(before: &Version, after: &Version) -> Vec<(String, String)> {
    let old_values = before.by_name(after);
    let new_values = after.by_name(before);
    let lost = moved(before, &new_values);
    let gained = moved(after, &old_values);

    let mut pairs = vec![];
    for column in after.listed() {
        if let (Some([old]), Some([new])) = (
            lost.get(&column.value).map(Vec::as_slice),
            gained.get(&column.value).map(Vec::as_slice),
        ) && new.key == column.key
            && (new_values.contains_key(&*old.key) || old_values.contains_key(&*new.key))
        {
            pairs.push((*old, *new));
        }
    }

    // Dropping one pair may break the chain of another, so this goes on until none is dropped.
    loop {
        let given_up: FxHashSet<&str> = pairs.iter().map(|(old, _)| &*old.key).collect();
        let taken: FxHashSet<&str> = pairs.iter().map(|(_, new)| &*new.key).collect();
        pairs.retain(|(old, new)| {
            let is_passed_on = !new_values.contains_key(&*old.key) || taken.contains(&*old.key);
            let is_free = !old_values.contains_key(&*new.key) || given_up.contains(&*new.key);
            is_passed_on && is_free
        });
        if pairs.len() == taken.len() {
            let names = pairs
                .iter()
                .map(|(old, new)| (old.name.clone(), new.name.clone()));
            return names.collect();
        }
    }
}

/// By value, the columns that the other version does not have under the same name.
fn moved<'a>(
    version: &'a Version,
    others: &FxHashMap<&str, TermId>,
) -> FxHashMap<TermId, Vec<&'a Output>> {
    let mut moved: FxHashMap<TermId, Vec<&Output>> = FxHashMap::default();
    for column in version.listed() {
        if others.get(&*column.key) != Some(&column.value) {
            moved.entry(column.value).or_default().push(column);
        }
    }
    moved
}
