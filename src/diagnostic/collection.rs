//! Collecting the messages of a run, and putting them in an order that every run repeats.

use std::mem;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};

use super::{Diagnostic, Result, WarningPolicy};

/// All that one run has to say, from every stage and thread.
#[derive(Debug, Default)]
pub struct Diagnostics {
    messages: Mutex<Vec<Diagnostic>>,
    policy: OnceLock<WarningPolicy>,
}

impl Diagnostics {
    /// Sets what becomes of the warnings that follow. The first policy stays.
    pub fn follow(&self, policy: &WarningPolicy) {
        self.policy.get_or_init(|| policy.clone());
    }

    pub fn push(&self, diagnostic: Diagnostic) {
        self.extend([diagnostic]);
    }

    pub fn extend(&self, more: impl IntoIterator<Item = Diagnostic>) {
        let mut kept: Vec<Diagnostic> = more.into_iter().collect();
        if let Some(policy) = self.policy.get() {
            kept = kept.into_iter().filter_map(|it| policy.apply(it)).collect();
        }
        locked(&self.messages).extend(kept);
    }

    /// The value of a result, with its error kept for the report.
    pub fn keep<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.push(error);
                None
            }
        }
    }

    pub fn any(&self, test: impl Fn(&Diagnostic) -> bool) -> bool {
        locked(&self.messages).iter().any(test)
    }

    /// Removes and returns everything so far: each message once, errors last, by file and place.
    pub fn take(&self) -> Vec<Diagnostic> {
        let collected = mem::take(&mut *locked(&self.messages));
        let mut distinct = without_repeats(collected);

        // Other messages of one place keep their order, such as the lines that a template printed.
        distinct.sort_by_cached_key(|diagnostic| {
            let is_error = diagnostic.is_error();
            let text = if is_error { &*diagnostic.message } else { "" };
            (is_error, Place::of(diagnostic), text.to_owned())
        });
        distinct
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    path: String,
    skipped_lines: usize,
    offset: usize,
}

impl Place {
    fn of(diagnostic: &Diagnostic) -> Option<Self> {
        let location = diagnostic.location.as_ref()?;
        Some(Self {
            path: location.file.path.clone(),
            skipped_lines: location.file.skipped_lines,
            offset: location.span.start,
        })
    }
}

/// What makes two messages the same.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    place: Option<Place>,
    message: String,
    /// A first note with no place adds to the message. One with a place only tells how the fault
    /// was reached, such as by which call of a macro.
    detail: Option<String>,
    repeat: usize,
}

impl Identity {
    fn of(diagnostic: &Diagnostic) -> Self {
        let detail = match diagnostic.notes.first() {
            Some((note, None)) => Some(note.clone()),
            _ => None,
        };
        Self {
            place: Place::of(diagnostic),
            message: diagnostic.message.clone(),
            detail,
            repeat: diagnostic.repeat,
        }
    }
}

/// One mistake in a macro is reported by every node that calls it. This keeps one of those
/// messages, and has it list all the nodes.
fn without_repeats(mut collected: Vec<Diagnostic>) -> Vec<Diagnostic> {
    // Threads finish in any order, so sorting decides which is kept. Of an error's copies, it is
    // the one with the shortest chain of calls.
    collected.sort_by_cached_key(|diagnostic| {
        let chain_length = diagnostic.is_error().then_some(diagnostic.notes.len());
        (chain_length, diagnostic.nodes.clone())
    });

    let mut distinct: IndexMap<Identity, Diagnostic> = IndexMap::new();
    for diagnostic in collected {
        match distinct.entry(Identity::of(&diagnostic)) {
            Entry::Occupied(kept) => kept.into_mut().0.nodes.extend(diagnostic.0.nodes),
            Entry::Vacant(first) => {
                first.insert(diagnostic);
            }
        }
    }
    distinct.into_values().map(with_each_name_once).collect()
}

/// Two nodes may have one name, and that may be the very mistake.
fn with_each_name_once(mut diagnostic: Diagnostic) -> Diagnostic {
    let names: IndexSet<String> = diagnostic.0.nodes.drain(..).collect();
    diagnostic.0.nodes.extend(names);
    diagnostic
}

/// Locks a mutex, even a poisoned one. No code holds a lock while its data is half changed.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::SourceFile;

    #[test]
    fn errors_come_last_and_by_their_place() {
        let file = SourceFile::new("a.sql", "select 1");
        let diagnostics = Diagnostics::default();
        diagnostics.extend([
            Diagnostic::error("later").at(file.at(7..8)),
            Diagnostic::warning("printed first"),
            Diagnostic::error("sooner").at(file.start()),
            Diagnostic::warning("and then this"),
        ]);

        let taken: Vec<String> = diagnostics.take().iter().map(ToString::to_string).collect();
        assert_eq!(taken, ["printed first", "and then this", "sooner", "later"]);
        assert!(diagnostics.take().is_empty());
    }

    #[test]
    fn one_mistake_is_reported_once_with_all_its_nodes() {
        let place = SourceFile::new("macros.sql", "oops").start();
        let mistake = Diagnostic::error("wrong").at(place.clone());
        let through_a_call = mistake.clone().note("called here", Some(place));

        let kept = without_repeats(vec![
            through_a_call.stops("a".into()),
            mistake.stops("b".into()),
        ]);
        assert_eq!(kept.len(), 1);
        assert_eq!(kept[0].nodes, ["b", "a"]);
        assert!(kept[0].notes.is_empty());
    }
}
