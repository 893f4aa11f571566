//! The edits to what the project wrote, as against the steps that are generated around it.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use similar::ChangeTag;

use super::edits::{self, Edit, QUERY};
use super::settings::Altered;
use super::snapshot::{ROWS, Runs, Shown};

/// A longer text that is added or removed shows as an edit, and not as a line of config.
const LONGEST_SETTING: usize = 100;

/// The edits to a query. One that several branches have is there once.
pub(super) fn of_queries<'a>(old: &'a Shown, new: &'a Shown) -> Vec<Edit<'a>> {
    if let ([was], [now]) = (&old.queries[..], &new.queries[..]) {
        return edits::of_texts(QUERY, &was.sql, &now.sql);
    }

    // Two branches share an edit if it does the same, and as many before it in each branch do too.
    let mut distinct = IndexMap::<(String, usize), Edit>::new();

    for (runs, label) in [(Runs::First, "first build"), (Runs::Later, "later runs")] {
        let was = runs.branches(&old.queries);
        let now = runs.branches(&new.queries);

        for at in 0..was.len().max(now.len()) {
            // A branch that only one side has is compared with the other side's nearest.
            let old_sql = was.get(at).or(was.last()).unwrap_or(&"");
            let new_sql = now.get(at).or(now.last()).unwrap_or(&"");
            let mut counts = FxHashMap::<String, usize>::default();
            for edit in edits::of_texts(label, old_sql, new_sql) {
                let count = counts.entry(edit.opening.clone()).or_default();
                *count += 1;
                let key = (edit.opening.clone(), *count);
                match distinct.get_mut(&key) {
                    Some(earlier) => {
                        earlier.times = earlier.times.max(edit.times);
                        if earlier.of != label {
                            earlier.of = QUERY;
                        }
                    }
                    None => {
                        distinct.insert(key, edit);
                    }
                }
            }
        }
    }
    distinct.into_values().collect()
}

/// Whether the two have the same branches and run-time values, each of which needs steps of its own.
pub(super) fn have_same_shape(old: &Shown, new: &Shown) -> bool {
    let old_runs = old.queries.iter().map(|query| query.runs);
    old_runs.eq(new.queries.iter().map(|query| query.runs)) && old.placeholders == new.placeholders
}

/// The edits to hooks, descriptions and rows. A short text that came or went is added to `settings`
/// instead.
pub(super) fn of_other_texts<'a>(
    old: &'a Shown,
    new: &'a Shown,
    settings: &mut Vec<Altered>,
) -> Vec<Edit<'a>> {
    let names: IndexSet<&String> = old.texts.keys().chain(new.texts.keys()).collect();
    let mut edits = vec![];

    for name in names {
        match (old.texts.get(name), new.texts.get(name)) {
            (was @ Some(text), now @ None) | (was @ None, now @ Some(text))
                if name != ROWS && text.len() <= LONGEST_SETTING && !text.contains('\n') =>
            {
                settings.push(Altered {
                    name: name.clone(),
                    old: was.cloned().into(),
                    new: now.cloned().into(),
                });
            }
            (was, now) => {
                let was = was.map_or("", String::as_str);
                let now = now.map_or("", String::as_str);
                edits.extend(edits::of_texts(name, was, now));
            }
        }
    }
    edits
}

/// Takes out those of a script's edits that only repeat lines of the project's own texts.
pub(super) fn keep_only_generated(of_script: &mut Vec<Edit>, old: &Shown, new: &Shown) {
    let mut own_lines = FxHashSet::default();
    for shown in [old, new] {
        let queries = shown.queries.iter().map(|query| &query.sql);
        for text in queries.chain(shown.texts.values()) {
            own_lines.extend(text.lines().map(without_quoting));
        }
    }

    of_script.retain(|edit| {
        let mut changed = edit
            .lines
            .iter()
            .filter(|line| line.tag != ChangeTag::Equal);
        changed.any(|line| !own_lines.contains(&without_quoting(&line.text())))
    });
}

fn without_quoting(line: &str) -> String {
    line.replace(['\'', '\\', ';', ' '], "")
}
