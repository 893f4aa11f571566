//! Mutable lists and dicts. A value becomes one when it is bound to a name or stored.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{ErrorKind, State, Value};

use super::tuple;
use crate::diagnostic::locked;
use crate::jinja::context::Context;
use crate::jinja::{Args, Fields, Map, Outcome, Use, fail, none};
use crate::limits;

#[derive(Debug)]
struct Mutable<T> {
    content: Mutex<T>,
    /// How many containers have enclosed this one.
    level: AtomicUsize,
}

type List = Mutable<Vec<Value>>;
type Dict = Mutable<Map>;

fn mutable<T: 'static>(content: T, level: usize) -> Value
where
    Mutable<T>: Object,
{
    Value::from_object(Mutable { content: Mutex::new(content), level: AtomicUsize::new(level) })
}

/// A mutable dict of values that need no copying.
pub fn dict(entries: Map) -> Value {
    mutable(entries, 0)
}

impl<T> Mutable<T> {
    /// An item, ready to be stored in this container. One that holds the container would have raised its level.
    fn adopt(&self, state: &State, item: Value) -> Outcome {
        state.consume_fuel(1)?;
        let level = self.level.load(Relaxed);
        let item = own_at(state, item, level + 1)?;
        if self.level.load(Relaxed) == level {
            Ok(item)
        } else {
            Err(fail("this makes a list or dict that holds itself"))
        }
    }
}

/// The value with every list and dict in it mutable. Those that already are stay shared.
pub fn own(state: &State, value: Value) -> Outcome {
    own_at(state, value, 0)
}

fn own_at(state: &State, value: Value, level: usize) -> Outcome {
    if !matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable | ValueKind::Map) {
        return Ok(value);
    }
    if level > limits::VALUE_DEPTH {
        return Err(fail(format!("a list or dict nests more than {} deep", limits::VALUE_DEPTH)));
    }
    let inner = |item: Value| state.consume_fuel(1).and_then(|()| own_at(state, item, level + 1));
    if let Some(known) =
        value.downcast_object_ref::<List>().map(|l| &l.level).or(value.downcast_object_ref::<Dict>().map(|d| &d.level))
    {
        if known.fetch_max(level, Relaxed) < level {
            let children = if value.kind() == ValueKind::Map {
                value.entries().into_iter().map(|e| e.1).collect()
            } else {
                value.items()
            };
            children.into_iter().try_for_each(|child| inner(child).map(drop))?;
        }
        return Ok(value);
    }
    if !is_frozen(&value) && !value.is_tuple() {
        return Ok(value);
    }
    if value.kind() == ValueKind::Map {
        let entries = value.entries().into_iter().map(|(key, item)| Ok((key, inner(item)?)));
        return Ok(mutable(entries.collect::<Outcome<Map>>()?, level));
    }
    let items = value.try_iter()?.map(inner).collect::<Outcome<Vec<_>>>()?;
    Ok(if value.is_tuple() { tuple(items) } else { mutable(items, level) })
}

/// A plain list or dict, as opposed to one of ours or an object that only looks like one.
pub(super) fn is_frozen(value: &Value) -> bool {
    match value.kind() {
        ValueKind::Map => value.downcast_object_ref::<Map>().is_some() || value.is_kwargs(),
        ValueKind::Iterable => value.downcast_object_ref::<View>().is_none(),
        _ => {
            value.downcast_object_ref::<Vec<Value>>().is_some()
                || value.as_object().is_some_and(|o| o.type_name().contains("minijinja")) && !value.is_tuple()
        }
    }
}

pub(super) fn mutates(method: &str) -> bool {
    matches!(
        method,
        "append" | "extend" | "insert" | "pop" | "remove" | "clear" | "reverse" | "sort" | "update" | "setdefault"
    )
}

/// The entries of a dict, or of a list of pairs.
pub fn pairs(value: &Value) -> Outcome<Vec<(Value, Value)>> {
    if value.kind() == ValueKind::Map {
        return Ok(value.entries());
    }
    value.try_iter()?.map(|pair| Ok((pair.get_item_by_index(0)?, pair.get_item_by_index(1)?))).collect()
}

/// `index` and `count`.
pub(super) fn search(state: &State, list: &Value, method: &str, other: &Value) -> Outcome {
    let items = list.items();
    state.consume_fuel(items.len() as u64)?;
    Ok(match method {
        "index" => items
            .iter()
            .position(|item| item == other)
            .ok_or_else(|| fail(format!("{other:?} is not in the list")))?
            .into(),
        _ => items.iter().filter(|item| *item == other).count().into(),
    })
}

/// As Python's list iterator, it sees what the loop appends and removes.
struct Cursor(Arc<List>, usize);

impl Iterator for Cursor {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        self.1 += 1;
        locked(&self.0.content).get(self.1 - 1).cloned()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = locked(&self.0.content).len().saturating_sub(self.1);
        (left, Some(left))
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        locked(&self.content).get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Iter(Box::new(Cursor(self.clone(), 0)))
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(locked(&self.content).len())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        let (args, this) = (Args::new(args), Value::from_dyn_object(self.clone()));
        let stored = |item: Value| self.adopt(state, item);
        let length = locked(&self.content).len() as i64;
        let from_start = |index: i64| if index < 0 { index + length } else { index };
        if matches!(method, "remove" | "sort") {
            [&this]
                .into_iter()
                .chain(args.positional)
                .for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
        }
        match method {
            "append" => {
                let item = stored(args.need(0, "item")?)?;
                locked(&self.content).push(item);
            }
            "extend" => {
                let items = args.need(0, "items")?.try_iter()?.map(stored).collect::<Outcome<Vec<_>>>()?;
                locked(&self.content).extend(items);
            }
            "insert" => {
                let (at, item) =
                    (from_start(args.integer(0, "index", 0)?).clamp(0, length), stored(args.need(1, "item")?)?);
                state.consume_fuel((length - at) as u64 / 64)?;
                locked(&self.content).insert(at as usize, item);
            }
            "pop" => {
                let at = from_start(args.integer(0, "index", -1)?);
                let inside = (0..length).contains(&at);
                return inside
                    .then(|| locked(&self.content).remove(at as usize))
                    .ok_or_else(|| fail("there is no such item to pop"));
            }
            "remove" => {
                let at = search(state, &this, "index", &args.need(0, "item")?)?.as_usize().unwrap_or(0);
                locked(&self.content).remove(at);
            }
            "clear" => locked(&self.content).clear(),
            "reverse" => {
                state.consume_fuel(length as u64 / 8)?;
                locked(&self.content).reverse();
            }
            "sort" if args.named("key").is_none() => {
                state.consume_fuel(length as u64)?;
                let mut items = this.items();
                if args.flag(0, "reverse") {
                    items.sort_by(|a, b| b.cmp(a))
                } else {
                    items.sort()
                }
                *locked(&self.content) = items;
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }
        Ok(none())
    }
}

impl Object for Dict {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // Hashing a dict that holds this one would lock it twice.
        is_hashable(key).then(|| locked(&self.content).get(key).cloned())?
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(locked(&self.content).keys().cloned().collect())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(locked(&self.content).len())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        let args = Args::new(args);
        let stored = |item: Value| self.adopt(state, item);
        let key = |key: Value| {
            if is_hashable(&key) {
                Ok(Context::watch(state, Use::Inspect, &key))
            } else {
                Err(fail("a list or dict cannot be a key"))
            }
        };
        match method {
            "update" => {
                let given = args.positional.iter().map(pairs).collect::<Outcome<Vec<_>>>()?;
                for (name, item) in given.into_iter().flatten().chain(args.all_named()) {
                    let (name, item) = (key(name)?, stored(item)?);
                    locked(&self.content).insert(name, item);
                }
            }
            "setdefault" => {
                let (name, item) = (key(args.need(0, "key")?)?, stored(args.get(1, "default").unwrap_or_else(none))?);
                return Ok(locked(&self.content).entry(name).or_insert(item).clone());
            }
            "pop" => {
                let name = key(args.need(0, "key")?)?;
                let found = locked(&self.content).shift_remove(&name);
                return found.or(args.get(1, "default")).ok_or_else(|| fail(format!("the dict has no key {name:?}")));
            }
            "clear" => locked(&self.content).clear(),
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }
        Ok(none())
    }
}

pub(super) fn is_hashable(value: &Value) -> bool {
    match value.is_tuple() {
        true => value.items().iter().all(is_hashable),
        false => value.kind() != ValueKind::Seq && value.downcast_object_ref::<Dict>().is_none(),
    }
}

/// A generator, or a view of a dict.
#[derive(Debug)]
pub(super) struct View {
    /// Python's name for its type.
    pub kind: String,
    pub items: Vec<Value>,
}

pub(super) fn view(dict: &Value, method: &str) -> Value {
    let item = |(key, value)| match method {
        "keys" => key,
        "values" => value,
        _ => tuple([key, value]),
    };
    Value::from_object(View { kind: format!("dict_{method}"), items: dict.entries().into_iter().map(item).collect() })
}

impl Object for View {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.items.clone())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.items.len())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.kind == "generator" || !self.items.is_empty()
    }
}
