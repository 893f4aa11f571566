//! A mutable dict: <https://docs.python.org/3/library/stdtypes.html#mapping-types-dict>.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use minijinja::value::{Enumerator, Object, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};

use super::ownership::Depth;
use super::{Part, is_hashable, is_iterable};
use crate::diagnostic::locked;
use crate::jinja::context::Context;
use crate::jinja::python::types::Type;
use crate::jinja::{Args, Fields, Map, Outcome, Use, fail, none};

#[derive(Debug)]
pub struct Dict {
    /// While `is_partial`, only those of the original's entries that have been read.
    entries: Mutex<Map>,
    /// What this is a lazy copy of.
    original: Option<Value>,
    is_partial: AtomicBool,
    pub(super) depth: Depth,
}

/// A mutable dict of values that need no copying.
pub fn dict(entries: Map) -> Value {
    Value::from_object(Dict::new(entries, Depth::default()))
}

/// The entries of a dict that a template may have put something into.
pub fn held_entries(value: &Value) -> Vec<(Value, Value)> {
    match value.downcast_object_ref::<Dict>() {
        Some(dict) if dict.depth.is_only_shared() => vec![],
        _ => read_entries(value),
    }
}

/// The entries of a dict, less those that a lazy copy has not yet read.
pub(super) fn read_entries(value: &Value) -> Vec<(Value, Value)> {
    match value.downcast_object_ref::<Dict>() {
        Some(dict) => locked(&dict.entries).clone().into_iter().collect(),
        None => value.entries(),
    }
}

impl Dict {
    pub(super) fn new(entries: Map, depth: Depth) -> Self {
        Self {
            entries: Mutex::new(entries),
            original: None,
            is_partial: AtomicBool::new(false),
            depth,
        }
    }

    pub(super) fn copy_of(original: Value, depth: Depth) -> Self {
        Self {
            entries: Mutex::default(),
            original: Some(original),
            is_partial: AtomicBool::new(true),
            depth,
        }
    }

    /// The original, for as long as this has the same keys.
    fn unchanged(&self) -> Option<&Value> {
        self.original
            .as_ref()
            .filter(|_| self.is_partial.load(Relaxed))
    }

    /// All entries. A lazy copy has to be completed for that.
    fn all(&self) -> MutexGuard<'_, Map> {
        let mut entries = locked(&self.entries);
        if let Some(original) = self.unchanged() {
            let originals = original.entries();
            let read = std::mem::replace(&mut *entries, Map::with_capacity(originals.len()));
            for (key, item) in originals {
                let copy = read.get(&key).cloned();
                entries.insert(key, copy.unwrap_or_else(|| self.depth.copy_item(item)));
            }
            self.is_partial.store(false, Relaxed);
        }
        entries
    }

    fn get(&self, key: &Value) -> Option<Value> {
        let mut entries = locked(&self.entries);
        if let Some(held) = entries.get(key) {
            return Some(held.clone());
        }

        let item = self.original.as_ref()?.as_object()?.get_value(key)?;
        match item.kind() {
            // A member that is an error is not listed, so it is never among the entries.
            ValueKind::Invalid => Some(item),
            _ if self.unchanged().is_none() => None,
            ValueKind::Map | ValueKind::Seq | ValueKind::Iterable => {
                let copy = self.depth.copy_item(item);
                entries.insert(key.clone(), copy.clone());
                Some(copy)
            }
            _ => Some(item),
        }
    }

    pub(super) fn cursor(self: &Arc<Self>, part: Part) -> Enumerator {
        Enumerator::Iter(Box::new(Cursor {
            dict: self.clone(),
            part,
            position: 0,
            length: self.all().len(),
        }))
    }

    fn update(&self, state: &State, args: Args) -> Outcome {
        for (key, item) in given_entries(state, args)? {
            let key = checked_key(state, &key)?;
            let item = self.depth.adopt(state, item)?;
            self.all().insert(key, item);
        }
        Ok(none())
    }

    fn set_default(&self, state: &State, args: Args) -> Outcome {
        let key = checked_key(state, &args.need(0, "key")?)?;
        let default = args.get(1, "default").unwrap_or_else(none);
        let default = self.depth.adopt(state, default)?;
        Ok(self.all().entry(key).or_insert(default).clone())
    }

    fn pop(&self, state: &State, args: Args) -> Outcome {
        let key = checked_key(state, &args.need(0, "key")?)?;
        let removed = self.all().shift_remove(&key);
        removed
            .or_else(|| args.get(1, "default"))
            .ok_or_else(|| fail(format!("the dict has no key {key:?}")))
    }
}

impl Object for Dict {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // Hashing a dict that holds this one would lock it twice.
        if key.as_str().is_none() && !is_hashable(key) {
            return None;
        }
        self.get(key)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.cursor(Part::Keys)
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        match self.unchanged() {
            Some(original) => original.len(),
            None => Some(self.all().len()),
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        match self.unchanged() {
            Some(original) => original.is_true(),
            None => !self.all().is_empty(),
        }
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        super::watch_change(state, self, method, args);
        let args = Args::new(args);
        match method {
            "update" => self.update(state, args),
            "setdefault" => self.set_default(state, args),
            "pop" => self.pop(state, args),
            "popitem" => match self.all().pop() {
                Some((key, item)) => Ok(Part::Items.of(key, item)),
                None => Err(fail("the dict has no item to pop")),
            },
            "clear" => {
                self.all().clear();
                Ok(none())
            }
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}

/// Like Python's dict iterator, it sees new values, and fails once the number of keys has changed.
struct Cursor {
    dict: Arc<Dict>,
    part: Part,
    position: usize,
    length: usize,
}

impl Iterator for Cursor {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let entries = locked(&self.dict.entries);
        if entries.len() != self.length {
            self.length = entries.len();
            self.position = self.length;
            return Some(
                fail("a dict changed its size in a loop over it: loop over `| list`").into(),
            );
        }
        let (key, item) = entries.get_index(self.position)?;
        self.position += 1;
        Some(self.part.of(key.clone(), item.clone()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let remaining = self.length - self.position;
        (remaining, Some(remaining))
    }
}

pub fn hashable(key: &Value) -> Outcome {
    if !is_hashable(key) {
        return Err(unhashable_key());
    }
    Ok(key.clone())
}

/// The key to use, once it has been found hashable and shown to the host.
pub fn checked_key(state: &State, key: &Value) -> Outcome {
    Ok(Context::watch(state, Use::Key, &hashable(key)?))
}

pub fn unhashable_key() -> Error {
    fail("a list or dict cannot be a key")
}

/// The entries that the arguments of `dict` or `update` give, in order.
pub fn given_entries(state: &State, args: Args) -> Outcome<Vec<(Value, Value)>> {
    if args.positional.len() > 1 {
        return Err(fail("expected one dict or one list of pairs"));
    }
    let mut entries = vec![];
    for argument in args.positional {
        Context::refuse_undefined(state, argument)?;
        entries.extend(pairs(argument)?);
    }
    args.check_names()?;
    entries.extend(args.all_named());
    Ok(entries)
}

/// The entries of a dict, or of a list of pairs.
pub fn pairs(value: &Value) -> Outcome<Vec<(Value, Value)>> {
    if value.kind() == ValueKind::Map {
        return Ok(value.entries());
    }
    if !is_iterable(value) {
        return Err(not_pairs(value));
    }

    let mut pairs = vec![];
    for pair in value.try_iter()? {
        let parts: Vec<Value> = pair.try_iter()?.collect();
        let [key, item] = parts.as_slice() else {
            return Err(not_pairs(value));
        };
        pairs.push((hashable(key)?, item.clone()));
    }
    Ok(pairs)
}

fn not_pairs(value: &Value) -> Error {
    let found = Type::of(value);
    fail(format!(
        "expected a dict or a list of pairs, not this {found}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_has_exactly_two_items() {
        let entries = pairs(&vec![vec![1, 2]].into()).unwrap();
        assert_eq!(entries, [(1.into(), 2.into())]);
        assert!(pairs(&vec![vec![1, 2, 3]].into()).is_err());
        assert!(pairs(&1.into()).is_err());
    }
}
