//! Who says what a template logs. The compile says what every branch says alike. The script says
//! the rest, on the branch that it takes.

use std::mem;

use rustc_hash::FxHashMap;

use super::request::Request;
use super::{Effect, Session, State};
use crate::diagnostic::{Diagnostic, Level};
use crate::ir::{Condition, Guarded, Placeholder, has_placeholders};

/// One call of `log`, `print` or `exceptions.warn`.
#[derive(Debug)]
pub struct Message {
    pub of_compile: Diagnostic,
    pub of_script: Effect,
}

/// A message at one point of one branch.
#[derive(Debug)]
pub(super) struct Noted {
    when: Vec<Condition>,
    /// How many requests were recorded before it.
    requests_before: usize,
    message: Message,
}

impl Noted {
    fn text(&self) -> &str {
        &self.message.of_compile.message
    }
}

impl Session {
    /// Keeps a message until all branches are known. Outside an exploration it is given back.
    pub fn note(&self, message: Message) -> Option<Diagnostic> {
        let is_void = self.is_void();
        let state = &mut *self.state();
        let Some(noted) = &mut state.messages else {
            return Some(message.of_compile);
        };
        if !is_void && state.branch.is_on_new_ground() && can_be_filled(&message) {
            noted.push(Noted {
                when: state.branch.taken.clone(),
                requests_before: state.requests.len(),
                message,
            });
        }
        None
    }

    /// What the explorations so far have left for the compile to say.
    pub fn take_messages(&self) -> Vec<Diagnostic> {
        mem::take(&mut self.state().for_compile)
    }
}

impl State {
    /// The messages of all branches. A line that one branch prints again is numbered, so that the compile prints it
    /// again too.
    fn take_noted(&mut self) -> Vec<Noted> {
        let mut all = self.messages.take().unwrap_or_default();
        let mut counts: FxHashMap<(String, Vec<Condition>), usize> = FxHashMap::default();
        for noted in &mut all {
            if noted.message.of_compile.level != Level::Info {
                continue;
            }

            let key = |depth: usize| (noted.text().to_owned(), noted.when[..depth].to_vec());
            let depth = noted.when.len();
            let earlier = (0..=depth).filter_map(|it| counts.get(&key(it))).sum();
            *counts.entry(key(depth)).or_default() += 1;
            noted.message.of_compile.set_repeat(earlier);
        }
        all
    }

    /// What the current template asks and says, in order. `branches` are all that it has.
    pub(super) fn requests_and_messages(
        &mut self,
        branches: &[&[Condition]],
    ) -> Vec<Guarded<Effect>> {
        let noted = self.take_noted();
        let are_alike = said_alike(&noted, branches);

        let mut effects = vec![];
        let mut next = self.first_request;
        for (noted, is_alike) in noted.into_iter().zip(are_alike) {
            if is_alike && !has_placeholders(noted.text()) {
                self.for_compile.push(noted.message.of_compile);
                continue;
            }
            let earlier = &self.requests[next..noted.requests_before];
            effects.extend(earlier.iter().map(Request::guarded_effect));
            next = noted.requests_before;
            effects.push(Guarded {
                when: noted.when,
                item: noted.message.of_script,
            });
        }
        effects.extend(self.requests[next..].iter().map(Request::guarded_effect));
        effects
    }

    /// After an error there is no script, so the compile says what led up to it on the `failed` branch.
    pub(super) fn leave_messages_to_compile(&mut self, failed: &[Condition]) {
        for noted in self.take_noted() {
            // With the answer that it waits for, the template may well take another branch.
            if self.inquiry.is_open && !noted.when.is_empty() {
                continue;
            }
            if failed.starts_with(&noted.when) && !has_placeholders(noted.text()) {
                self.for_compile.push(noted.message.of_compile);
            }
        }
    }
}

/// For each message, whether every branch says its text.
fn said_alike(noted: &[Noted], branches: &[&[Condition]]) -> Vec<bool> {
    let mut said_on: FxHashMap<&str, Vec<bool>> = FxHashMap::default();
    for one in noted.iter().filter(|it| !it.when.is_empty()) {
        let on_none = || vec![false; branches.len()];
        let marks = said_on.entry(one.text()).or_insert_with(on_none);
        for (is_said, branch) in marks.iter_mut().zip(branches) {
            *is_said |= branch.starts_with(&one.when);
        }
    }

    let is_alike = |it: &Noted| it.when.is_empty() || !said_on[it.text()].contains(&false);
    noted.iter().map(is_alike).collect()
}

/// A batch's bounds, for one, have no value where the script says its messages.
fn can_be_filled(message: &Message) -> bool {
    Placeholder::all_in(&message.of_compile.message).all(|(_, placeholder)| {
        matches!(
            placeholder,
            Placeholder::Fetched { .. } | Placeholder::RunId | Placeholder::RunStart(_)
        )
    })
}
