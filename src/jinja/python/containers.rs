//! Mutable lists and dicts. A value becomes one when it is bound to a name or stored.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{ErrorKind, State, Value};

use super::comparison::{equals, sorted};
use super::generator::Generator;
use super::sequences::{is_iterable, iterate};
use super::set::Set;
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
    Value::from_object(Mutable {
        content: Mutex::new(content),
        level: AtomicUsize::new(level),
    })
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
    if !matches!(
        value.kind(),
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map
    ) {
        return Ok(value);
    }
    if level > limits::VALUE_DEPTH {
        return Err(fail(format!(
            "a list or dict nests more than {} deep",
            limits::VALUE_DEPTH
        )));
    }
    let inner = |item: Value| {
        state
            .consume_fuel(1)
            .and_then(|()| own_at(state, item, level + 1))
    };
    if let Some(known) = value
        .downcast_object_ref::<List>()
        .map(|l| &l.level)
        .or(value.downcast_object_ref::<Dict>().map(|d| &d.level))
    {
        if known.fetch_max(level, Relaxed) < level {
            let children = if value.kind() == ValueKind::Map {
                value.entries().into_iter().map(|e| e.1).collect()
            } else {
                value.items()
            };
            children
                .into_iter()
                .try_for_each(|child| inner(child).map(drop))?;
        }
        return Ok(value);
    }
    if !is_frozen(&value) && !value.is_tuple() {
        return Ok(value);
    }
    if value.kind() == ValueKind::Map {
        let entries = value
            .entries()
            .into_iter()
            .map(|(key, item)| Ok((key, inner(item)?)));
        return Ok(mutable(entries.collect::<Outcome<Map>>()?, level));
    }
    let items = value.try_iter()?.map(inner).collect::<Outcome<Vec<_>>>()?;
    Ok(if value.is_tuple() {
        tuple(items)
    } else {
        mutable(items, level)
    })
}

/// A plain list or dict, as opposed to one of ours or an object that only looks like one.
pub(super) fn is_frozen(value: &Value) -> bool {
    match value.kind() {
        ValueKind::Map => value.downcast_object_ref::<Map>().is_some() || value.is_kwargs(),
        ValueKind::Iterable => {
            value.downcast_object_ref::<View>().is_none()
                && value.downcast_object_ref::<Generator>().is_none()
        }
        _ => {
            value.downcast_object_ref::<Vec<Value>>().is_some()
                || value
                    .as_object()
                    .is_some_and(|o| o.type_name().contains("minijinja"))
                    && !value.is_tuple()
        }
    }
}

pub(super) fn type_name(value: &Value) -> &'static str {
    if value.kind() == ValueKind::Map {
        return match value.as_object().map(|object| object.type_name()) {
            _ if is_frozen(value) || value.downcast_object_ref::<Dict>().is_some() => "dict",
            Some(name) if name.ends_with("::Namespace") => "namespace",
            _ => "mapping",
        };
    }
    if value.is_tuple() || value.downcast_object_ref::<NamedTuple>().is_some() {
        "tuple"
    } else if value.downcast_object_ref::<List>().is_some() || is_frozen(value) {
        "list"
    } else if value.downcast_object_ref::<Set>().is_some() {
        "set"
    } else if value.downcast_object_ref::<Generator>().is_some() {
        "generator"
    } else {
        value
            .downcast_object_ref::<View>()
            .map_or("sequence", |view| view.kind)
    }
}

pub(super) fn mutates(method: &str) -> bool {
    matches!(
        method,
        "append"
            | "extend"
            | "insert"
            | "pop"
            | "remove"
            | "clear"
            | "reverse"
            | "sort"
            | "update"
            | "setdefault"
    )
}

/// The entries of a dict, or of a list of pairs.
pub fn pairs(value: &Value) -> Outcome<Vec<(Value, Value)>> {
    if value.kind() == ValueKind::Map {
        return Ok(value.entries());
    }
    let no_pairs = || {
        fail(format!(
            "expected a dict or a list of pairs, not this {}",
            super::type_name(value)
        ))
    };
    if !is_iterable(value) {
        return Err(no_pairs());
    }
    let mut pairs = vec![];
    for pair in value.try_iter()? {
        let [key, item] =
            <[Value; 2]>::try_from(pair.try_iter()?.collect::<Vec<_>>()).map_err(|_| no_pairs())?;
        pairs.push((key, item));
    }
    Ok(pairs)
}

/// `index` and `count`.
pub(super) fn search(state: &State, list: &Value, method: &str, args: Args) -> Outcome {
    args.only_positional(method, if method == "index" { 3 } else { 1 })?;
    let wanted = args.need(0, "value")?;
    let items = list.items();
    state.consume_fuel(items.len() as u64)?;

    let length = items.len() as i64;
    let from_start =
        |index: i64| if index < 0 { index + length } else { index }.clamp(0, length) as usize;
    let range =
        from_start(args.integer(1, "start", 0)?)..from_start(args.integer(2, "stop", length)?);
    let mut positions = range.filter(|&at| equals(&items[at], &wanted));
    match method {
        "index" => positions
            .next()
            .map(Value::from)
            .ok_or_else(|| fail(format!("{wanted:?} is not in the list"))),
        _ => Ok(positions.count().into()),
    }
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
            "append" | "extend" | "pop" | "remove" => args.only_positional(method, 1)?,
            "sort" if !args.positional.is_empty() => {
                return Err(fail("`sort` takes only named arguments"));
            }
            _ => {}
        }
        match method {
            "append" => {
                let item = stored(args.need(0, "item")?)?;
                locked(&self.content).push(item);
            }
            "extend" => {
                let items = iterate(state, &args.need(0, "items")?)?
                    .into_iter()
                    .map(stored)
                    .collect::<Outcome<Vec<_>>>()?;
                locked(&self.content).extend(items);
            }
            "insert" => {
                let (at, item) = (
                    from_start(args.integer(0, "index", 0)?).clamp(0, length),
                    stored(args.need(1, "item")?)?,
                );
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
                let at = search(state, &this, "index", args)?.as_usize().unwrap_or(0);
                locked(&self.content).remove(at);
            }
            "clear" => locked(&self.content).clear(),
            "reverse" => {
                state.consume_fuel(length as u64 / 8)?;
                locked(&self.content).reverse();
            }
            "sort" if args.named("key").is_none() => {
                state.consume_fuel(length as u64)?;
                let keyed = this
                    .items()
                    .into_iter()
                    .map(|item| (item.clone(), item))
                    .collect();
                let keyed = sorted(state, keyed, args.flag(0, "reverse"))?;
                *locked(&self.content) = keyed.into_iter().map(|(_, item)| item).collect();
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
                let given = args
                    .positional
                    .iter()
                    .map(pairs)
                    .collect::<Outcome<Vec<_>>>()?;
                for (name, item) in given.into_iter().flatten().chain(args.all_named()) {
                    let (name, item) = (key(name)?, stored(item)?);
                    locked(&self.content).insert(name, item);
                }
            }
            "setdefault" => {
                let (name, item) = (
                    key(args.need(0, "key")?)?,
                    stored(args.get(1, "default").unwrap_or_else(none))?,
                );
                return Ok(locked(&self.content).entry(name).or_insert(item).clone());
            }
            "pop" => {
                let name = key(args.need(0, "key")?)?;
                let found = locked(&self.content).shift_remove(&name);
                return found
                    .or(args.get(1, "default"))
                    .ok_or_else(|| fail(format!("the dict has no key {name:?}")));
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
        false => !matches!(super::type_name(value), "list" | "set" | "dict"),
    }
}

/// The keys, the values or the items of a dict. They are a copy, so that a dict cannot come to hold itself.
#[derive(Debug)]
struct View {
    /// Python's name for its type.
    kind: &'static str,
    items: Vec<Value>,
}

pub(super) fn view(dict: &Value, method: &str) -> Value {
    let kind = match method {
        "keys" => "dict_keys",
        "values" => "dict_values",
        _ => "dict_items",
    };
    let item = |(key, value)| match method {
        "keys" => key,
        "values" => value,
        _ => tuple([key, value]),
    };
    Value::from_object(View {
        kind,
        items: dict.entries().into_iter().map(item).collect(),
    })
}

impl Object for View {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    /// Python has no index into it, where minijinja would count its items.
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        key.is_number().then_some(Value::UNDEFINED)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.items.clone())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.items.len())
    }
}

/// A tuple whose items also have names.
#[derive(Debug)]
struct NamedTuple {
    names: &'static [&'static str],
    items: Vec<Value>,
}

pub(super) fn named_tuple(names: &'static [&'static str], items: Vec<Value>) -> Value {
    Value::from_object(NamedTuple { names, items })
}

impl Object for NamedTuple {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let at = key.as_usize().or_else(|| {
            self.names
                .iter()
                .position(|name| key.as_str() == Some(name))
        })?;
        self.items.get(at).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.items.len())
    }
}
