//! Lists whose items depend on the run, such as `results | selectattr('status', 'eq', 'error')`.
//!
//! Such a list holds every item that it may have, each wrapped with its conditions.

use std::fmt;
use std::sync::Arc;

use minijinja::State;
use minijinja::value::{Object, ObjectRepr, ValueKind};

use super::figure::Figure;
use super::node::NodeResult;
use super::turns::EVERY_LOOP;
use crate::ir::Condition;
use crate::jinja::{Args, Fields, Outcome, Value, python, readable};
use crate::live::Session;

/// An item that is in its list if the conditions hold.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub when: Vec<Condition>,
    pub item: Value,
}

/// An entry as an item of a template's list. Whatever gets hold of it has not looked at its conditions.
#[derive(Debug)]
struct Wrapped(Arc<Session>, Entry);

const RAW_USE: &str = "this use of a list whose items depend on the run";

impl Object for Wrapped {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, _: &Value) -> Option<Value> {
        Some(self.0.unknown(RAW_USE))
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.0.unknown(RAW_USE).is_true()
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0.unknown(RAW_USE))
    }
}

pub(super) fn is_wrapped(value: &Value) -> bool {
    value.downcast_object_ref::<Wrapped>().is_some()
}

fn has_item(list: &Value, test: impl Fn(&Value) -> bool) -> bool {
    matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable)
        && python::is_collection(list)
        && !python::is_only_shared(list)
        && list
            .try_iter()
            .is_ok_and(|mut items| items.any(|item| test(&item)))
}

/// Whether a filter that looks at the items may come upon a figure.
pub(super) fn may_give_figures(list: &Value) -> bool {
    has_item(list, |item| {
        is_wrapped(item)
            || Figure::of(item).is_some()
            || item.downcast_object_ref::<NodeResult>().is_some()
    })
}

impl Entry {
    pub fn of(item: Value) -> Self {
        match item.downcast_object_ref::<Wrapped>() {
            Some(Wrapped(_, entry)) => entry.clone(),
            None => Self { when: vec![], item },
        }
    }

    pub fn all_of(list: &Value) -> Vec<Self> {
        let items = list.try_iter().into_iter().flatten();
        items.map(Self::of).collect()
    }

    /// Whether the list has an item with conditions.
    pub fn is_in(list: &Value) -> bool {
        has_item(list, is_wrapped)
    }

    pub fn under(mut self, when: &[Condition]) -> Self {
        self.when.extend(when);
        self
    }

    pub fn into_value(self, session: &Arc<Session>) -> Value {
        if self.when.is_empty() {
            return self.item;
        }
        Value::from_object(Wrapped(session.clone(), self))
    }
}

/// Where each entry stands among those that the run's list has.
#[derive(Debug)]
pub(super) struct Positions {
    pub entries: Vec<Entry>,
    /// For each entry and for the end, the term that counts those before it.
    counts: Vec<usize>,
    /// For each entry, the term that says whether there is any before it, and any after it.
    any_before: Vec<usize>,
    any_after: Vec<usize>,
}

impl Positions {
    pub fn new(session: &Session, entries: Vec<Entry>) -> Self {
        let mut any_after = session.running_any(entries.iter().rev());
        any_after.pop();
        any_after.reverse();
        Self {
            counts: session.running_counts(&entries),
            any_before: session.running_any(entries.iter()),
            any_after,
            entries,
        }
    }
}

/// `loop`, in a split loop.
#[derive(Debug)]
pub(super) struct Position {
    pub session: Arc<Session>,
    pub positions: Arc<Positions>,
    pub index: usize,
}

impl Position {
    fn give_up(&self, name: &str) -> Value {
        self.session
            .keep_loops_whole(EVERY_LOOP, &format!("uses `loop.{name}`"));
        Value::UNDEFINED
    }
}

impl Object for Position {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let session = &self.session;
        let positions = &self.positions;
        let before = positions.counts[self.index];
        Some(match key.as_str()? {
            "first" => (!session.ask(positions.any_before[self.index])).into(),
            "last" => (!session.ask(positions.any_after[self.index])).into(),
            "length" => session.value_of(*positions.counts.last()?),
            "index0" => session.value_of(before),
            "index" => {
                let one = session.terms().integer(1);
                let index = session.terms().arithmetic('+', before, one);
                session.value_of(index)
            }
            other => self.give_up(other),
        })
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, _: &[Value]) -> Outcome {
        Ok(self.give_up(method))
    }
}

impl Session {
    /// The entries of a list that has conditions. An unknown one stands for all that an unknown list has.
    pub(super) fn uncertain_entries(self: &Arc<Self>, list: &Value) -> Option<Vec<Entry>> {
        if Figure::of(list).is_some() {
            let item = self.unknown_from("a loop over a result's value", list);
            let term = Figure::of(&item)?.term;
            let when = vec![super::terms::condition(term, true)];
            return Some(vec![Entry { when, item }]);
        }
        Entry::is_in(list).then(|| Entry::all_of(list))
    }

    pub(super) fn is_present(&self, entry: &Entry) -> bool {
        let conditions = super::terms::term_answers(&entry.when);
        conditions
            .into_iter()
            .all(|(term, holds)| self.ask(term) == holds)
    }

    pub(super) fn has_any(&self, entries: &[Entry]) -> bool {
        let any = self.running_any(entries.iter()).pop();
        any.is_some_and(|term| self.ask(term))
    }

    fn running_any<'a>(&self, entries: impl Iterator<Item = &'a Entry>) -> Vec<usize> {
        let mut terms = self.terms();
        let mut any = terms.truth(false);
        let mut running = vec![any];
        for entry in entries {
            let present = terms.all_of(&entry.when);
            any = terms.either(any, present);
            running.push(any);
        }
        running
    }

    fn running_counts(&self, entries: &[Entry]) -> Vec<usize> {
        let one = self.terms().integer(1);
        self.running_sums(entries.iter().map(|entry| (entry, one)))
    }

    fn running_sums<'a>(&self, amounts: impl Iterator<Item = (&'a Entry, usize)>) -> Vec<usize> {
        let mut terms = self.terms();
        let zero = terms.integer(0);
        let mut sum = zero;
        let mut running = vec![sum];
        for (entry, amount) in amounts {
            let present = terms.all_of(&entry.when);
            let amount = terms.choose(present, amount, zero);
            sum = terms.arithmetic('+', sum, amount);
            running.push(sum);
        }
        running
    }

    /// A filter on a list that [may give figures](may_give_figures). `None` if it is not done here.
    pub(super) fn list_filter(
        self: &Arc<Self>,
        state: &mut State,
        name: &str,
        all: &[Value],
    ) -> Outcome<Option<Value>> {
        let list = &all[0];
        let rest = &all[1..];
        let args = Args::new(rest);
        let mut entries = Entry::all_of(list);

        let found = match name {
            "length" | "count" => {
                // A generator has no length, whatever is in it.
                state.apply_filter(name, all)?;
                self.running_counts(&entries)
                    .pop()
                    .map(|term| self.value_of(term))
            }
            "select" | "reject" | "selectattr" | "rejectattr" => {
                let mut kept = vec![];
                for entry in entries {
                    for case in self.cases(&entry.when, || {
                        self.is_selected(state, name, &entry.item, rest)
                    })? {
                        if case.item.is_true() {
                            kept.push(Entry {
                                item: entry.item.clone(),
                                ..case
                            });
                        }
                    }
                }
                Some(self.generator(kept))
            }
            "map" => {
                let mapped = self.mapped(entries, |item| match rest {
                    [filter, others @ ..] if filter.as_str().is_some() => {
                        let operands = [std::slice::from_ref(item), others].concat();
                        self.filter(state, &filter.to_string(), &operands)
                    }
                    _ => {
                        let operands = [&[vec![item.clone()].into()], rest].concat();
                        Ok(state
                            .apply_filter(name, &operands)?
                            .items()
                            .pop()
                            .unwrap_or_default())
                    }
                })?;
                Some(self.generator(mapped))
            }
            "sum" if args.get(1, "start").is_none() => {
                if let Some(path) = args.given(0, "attribute") {
                    entries = self.mapped(entries, |item| attribute(item, &path))?;
                }
                self.sum(&entries)
            }
            "join" => {
                if let Some(path) = args.given(1, "attribute") {
                    entries = self.mapped(entries, |item| attribute(item, &path))?;
                }
                Some(self.joined(&entries, &args.optional_text(0, "d")?.unwrap_or_default())?)
            }
            _ => None,
        };
        Ok(found)
    }

    fn generator(self: &Arc<Self>, entries: Vec<Entry>) -> Value {
        python::generator(entries.into_iter().map(|it| it.into_value(self)).collect())
    }

    fn mapped(
        &self,
        entries: Vec<Entry>,
        mut change: impl FnMut(&Value) -> Outcome,
    ) -> Outcome<Vec<Entry>> {
        let mut mapped = vec![];
        for entry in entries {
            mapped.extend(self.cases(&entry.when, || change(&entry.item))?);
        }
        Ok(mapped)
    }

    fn is_selected(
        self: &Arc<Self>,
        state: &mut State,
        filter: &str,
        item: &Value,
        rest: &[Value],
    ) -> Outcome {
        let (value, test) = match rest {
            [path, test @ ..] if filter.ends_with("attr") => (attribute(item, path)?, test),
            _ => (item.clone(), rest),
        };
        let passes = match test {
            [] => self.for_condition(&value).is_true(),
            [name, operands @ ..] => self.passes(state, &name.to_string(), &value, operands)?,
        };
        Ok((passes == filter.starts_with("select")).into())
    }

    fn sum(self: &Arc<Self>, entries: &[Entry]) -> Option<Value> {
        let mut amounts = vec![];
        for entry in entries {
            let term = self.term_of(&entry.item)?;
            if !self.terms().type_of(term).is_number() {
                return None;
            }
            amounts.push((entry, term));
        }
        Some(self.value_of(self.running_sums(amounts.into_iter()).pop()?))
    }

    pub(super) fn joined(&self, entries: &[Entry], separator: &str) -> Outcome {
        let mut text = String::new();
        for (entry, follows_any) in entries.iter().zip(self.running_any(entries.iter())) {
            let own = self.text_if(follows_any, separator) + &python::text(&entry.item)?;
            let present = self.terms().all_of(&entry.when);
            text += &self.text_if(present, &own);
        }
        Ok(text.into())
    }
}

fn attribute(item: &Value, path: &Value) -> Outcome {
    readable(python::attribute_of(item, Some(path))?)
}
