//! What a turn changes in the lists, dicts and namespaces from outside it.
//!
//! A turn that counts only under some conditions has its changes taken back when it ends. They are
//! then made again in a form that holds the conditions: `n + 1` becomes a choice of that and `n`.

use std::sync::Arc;

use minijinja::State;
use minijinja::value::ValueKind;

use super::lists::Entry;
use super::terms::SPECIAL;
use crate::ir::Condition;
use crate::jinja::{Fields, Map, Outcome, Value, python, record};
use crate::live::Session;

#[derive(Debug, Default)]
pub(super) struct Changes {
    /// The containers that the turn made itself, which no other turn sees.
    made: Vec<Value>,
    /// Each place that it changed, with what was there first. For a list that is its length.
    before: Vec<(Place, Value)>,
    /// A method whose change cannot be made conditional.
    obstacle: Option<String>,
}

#[derive(Debug, Clone)]
pub(super) enum Place {
    EndOfList(Value),
    Attribute(Value, String),
    Entry(Value, Value),
}

/// A change that was taken back.
#[derive(Debug)]
pub(super) struct Deferred {
    place: Place,
    when: Vec<Condition>,
    change: Change,
}

#[derive(Debug)]
enum Change {
    Item(Value),
    /// What was added at the end of a text.
    Text(String),
    Term(usize),
}

impl Place {
    fn container(&self) -> &Value {
        match self {
            Self::EndOfList(it) | Self::Attribute(it, _) | Self::Entry(it, _) => it,
        }
    }

    fn is(&self, other: &Self) -> bool {
        python::is_same(self.container(), other.container())
            && match (self, other) {
                (Self::Attribute(_, a), Self::Attribute(_, b)) => a == b,
                (Self::Entry(_, a), Self::Entry(_, b)) => a == b,
                _ => true,
            }
    }

    fn read(&self) -> Value {
        match self {
            Self::EndOfList(list) => list.len().unwrap_or(0).into(),
            Self::Attribute(namespace, name) => namespace.get_attr(name).unwrap_or_default(),
            Self::Entry(dict, key) => dict.get_item(key).unwrap_or_default(),
        }
    }

    fn write(&self, state: &mut State, value: Value) -> Outcome<()> {
        match self {
            Self::EndOfList(list) => {
                list.call_method(state, "append", &[value])?;
            }
            Self::Entry(dict, key) => {
                let entry = Value::from_object(Map::from([(key.clone(), value)]));
                dict.call_method(state, "update", &[entry])?;
            }
            // Only a template can assign to a namespace.
            Self::Attribute(namespace, name) => {
                let names = record([("space", namespace.clone()), ("value", value)]);
                let source = format!("{{% set space.{name} = value %}}");
                state.env().render_str(&source, names)?;
            }
        }
        Ok(())
    }
}

impl Session {
    pub(super) fn note_made(&self, container: &Value) {
        let mut state = self.state();
        let mut loops = state.branch.results.loops.iter_mut().rev();
        if let Some(turn) = loops.find_map(|it| it.turn.as_mut()) {
            turn.changes.made.push(container.clone());
        }
    }

    /// Calls `note` with the changes of each open turn that began after the container was made.
    fn for_turns_younger_than(&self, container: &Value, mut note: impl FnMut(&mut Changes)) {
        let mut state = self.state();
        if state.is_undoing {
            return;
        }
        let loops = state.branch.results.loops.iter_mut().rev();
        for turn in loops.filter_map(|it| it.turn.as_mut()) {
            let mut made = turn.changes.made.iter();
            if made.any(|it| python::is_same(it, container)) {
                return;
            }
            note(&mut turn.changes);
        }
    }

    pub(super) fn note_change(&self, place: &Place) {
        let first = place.read();
        self.for_turns_younger_than(place.container(), |changes| {
            if !changes.before.iter().any(|(known, _)| known.is(place)) {
                changes.before.push((place.clone(), first.clone()));
            }
        });
    }

    /// Sees a method that is about to change a container. `argument` is its only one, if it has that.
    pub(in crate::live) fn note_method(
        &self,
        container: &Value,
        method: &str,
        argument: Option<&Value>,
    ) {
        let is_undoing = self.state().is_undoing;
        match (method, argument) {
            ("append" | "extend", _) => self.note_change(&Place::EndOfList(container.clone())),
            ("update", Some(entries)) if entries.kind() == ValueKind::Map => {
                for (key, _) in entries.entries() {
                    self.note_change(&Place::Entry(container.clone(), key));
                }
            }
            _ if is_undoing => {}
            _ if Entry::is_in(container) => self.refuse(&format!("`{method}`")),
            _ => self.for_turns_younger_than(container, |it| it.obstacle = Some(method.into())),
        }
    }

    pub(super) fn take_back(
        &self,
        state: &mut State,
        changes: Changes,
        when: &[Condition],
    ) -> Outcome<Vec<Deferred>> {
        if let Some(method) = &changes.obstacle {
            self.keep_loops_whole(1, &format!("calls `{method}` on a value from outside it"));
        }

        self.state().is_undoing = true;
        let mut deferred = vec![];
        for (place, before) in changes.before {
            let mut taken = vec![];
            if let Place::EndOfList(list) = &place {
                for _ in before.as_usize().unwrap_or(0)..list.len().unwrap_or(0) {
                    taken.push(Change::Item(list.call_method(state, "pop", &[])?));
                }
            } else if before.as_str().is_some() && before == place.read() {
                // A text that was set to what it was stays known.
                continue;
            } else if let Some(change) = self.change_of_value(&before, &place.read()) {
                taken.push(change);
                place.write(state, before)?;
            } else {
                self.keep_loops_whole(
                    1,
                    "sets a value outside it that is new, or is no number, flag or word",
                );
            }

            deferred.extend(taken.into_iter().rev().map(|change| Deferred {
                place: place.clone(),
                when: when.to_vec(),
                change,
            }));
        }
        self.state().is_undoing = false;
        Ok(deferred)
    }

    /// `None` if no one value can stand for both.
    fn change_of_value(&self, before: &Value, now: &Value) -> Option<Change> {
        if let Some(added) = added_text(before, now) {
            return Some(Change::Text(added.into()));
        }
        // Text that becomes a term is escaped where it is pasted, which must change nothing.
        let is_sql = |value: &Value| value.as_str().is_some_and(|it| it.contains(SPECIAL));
        if is_sql(before) || is_sql(now) {
            return None;
        }

        let before = self.term_of(before)?;
        let now = self.term_of(now)?;
        self.terms().common_type(before, now)?;
        Some(Change::Term(now))
    }

    pub(super) fn make_conditionally(
        self: &Arc<Self>,
        state: &mut State,
        deferred: Deferred,
    ) -> Outcome<()> {
        let Deferred {
            place,
            when,
            change,
        } = deferred;
        let before = place.read();
        let test = self.terms().all_of(&when);
        let value = match change {
            Change::Item(item) => Entry::of(item).under(&when).into_value(self),
            Change::Text(added) => format!("{before}{}", self.text_if(test, &added)).into(),
            Change::Term(now) => match self.term_of(&before) {
                Some(before) if self.terms().common_type(before, now).is_some() => {
                    let chosen = self.terms().choose(test, now, before);
                    self.value_of(chosen)
                }
                _ => self.unknown("`set`"),
            },
        };
        place.write(state, value)
    }
}

fn added_text<'a>(before: &Value, now: &'a Value) -> Option<&'a str> {
    now.as_str()?.strip_prefix(before.as_str()?)
}
