//! Makes lists and dicts mutable, and keeps them from holding themselves or nesting too deeply.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::dict::read_entries;
use super::stores::Stores;
use super::{Dict, Generator, List, View, tuple};
use crate::jinja::context::prints_itself;
use crate::jinja::python::types::{Type, is};
use crate::jinja::{Fields, Map, Outcome, fail};
use crate::limits;

/// The most containers that have ever enclosed a mutable container.
///
/// Printing, comparing and dropping a value are recursive, so a cycle or a deep value would
/// overflow the stack. Storing an item pushes the depth of all that it holds below that of the
/// container, which finds both without a search on each change.
#[derive(Debug, Default)]
pub struct Depth {
    most: AtomicUsize,
    /// Only a lazy copy has them. They are kept here, since every store goes through [`Self::adopt`].
    stores: Option<Arc<Stores>>,
}

impl Depth {
    fn new(depth: usize) -> Self {
        Self {
            most: AtomicUsize::new(depth),
            stores: None,
        }
    }

    /// That of a lazy copy, which may be an item of another.
    fn of_copy(outer: Option<&Self>) -> Self {
        Self {
            most: AtomicUsize::new(outer.map_or(0, |it| it.most.load(Relaxed) + 1)),
            stores: Some(Stores::within(outer.and_then(|it| it.stores.as_ref()))),
        }
    }

    /// Whether the container is a lazy copy in which nothing has been stored.
    pub(super) fn is_only_shared(&self) -> bool {
        self.stores.as_ref().is_some_and(|it| !it.has_any())
    }

    /// Readies an item to be stored in the container that has this depth.
    pub fn adopt(&self, state: &State, item: Value) -> Outcome {
        if let Some(stores) = &self.stores {
            stores.note();
        }

        let depth = self.most.load(Relaxed);
        let item = own_child(state, item, depth)?;

        // The container's own depth has only changed if the item holds the container.
        if self.most.load(Relaxed) != depth {
            return Err(fail("this makes a list or dict that holds itself"));
        }
        Ok(item)
    }

    /// A [`lazy_copy`] of an item of the container that has this depth.
    pub(super) fn copy_item(&self, item: Value) -> Value {
        lazy_copy_in(item, Some(self))
    }

    fn of(value: &Value) -> Option<&Self> {
        if let Some(list) = value.downcast_object_ref::<List>() {
            return Some(&list.depth);
        }
        value.downcast_object_ref::<Dict>().map(|dict| &dict.depth)
    }
}

/// The value with every list and dict in it mutable. Those that already are stay shared.
pub fn own(state: &State, value: Value) -> Outcome {
    own_at(state, value, 0)
}

/// A mutable copy of a value that all renders share. It may be very large, so each dict in it is
/// copied only as far as it is read.
pub fn lazy_copy(shared: Value) -> Value {
    lazy_copy_in(shared, None)
}

/// Whether a value is a lazy copy, or a view of one, in which no template has stored anything.
pub fn is_only_shared(value: &Value) -> bool {
    let view = value.downcast_object_ref::<View>();
    Depth::of(view.map_or(value, |it| &it.dict)).is_some_and(Depth::is_only_shared)
}

fn lazy_copy_in(shared: Value, outer: Option<&Depth>) -> Value {
    match Type::of(&shared) {
        Type::Dict | Type::Mapping if !prints_itself(&shared) => {
            Value::from_object(Dict::copy_of(shared, Depth::of_copy(outer)))
        }
        Type::List => {
            let depth = Depth::of_copy(outer);
            let items = shared.items().into_iter();
            let items = items.map(|item| depth.copy_item(item)).collect();
            Value::from_object(List::new(items, depth))
        }
        _ => shared,
    }
}

fn own_child(state: &State, child: Value, parent_depth: usize) -> Outcome {
    state.consume_fuel(1)?;
    own_at(state, child, parent_depth + 1)
}

fn own_at(state: &State, value: Value, depth: usize) -> Outcome {
    if !matches!(
        value.kind(),
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map
    ) {
        return Ok(value);
    }
    if depth >= limits::VALUE_DEPTH {
        let most = limits::VALUE_DEPTH;
        return Err(fail(format!("a list or dict nests more than {most} deep")));
    }

    if let Some(known) = Depth::of(&value) {
        let previous = known.most.fetch_max(depth, Relaxed);
        if previous < depth {
            for child in children(&value) {
                own_child(state, child, depth)?;
            }
        }
        return Ok(value);
    }

    // A view that is stored becomes a copy, so that no dict can come to hold itself through one.
    if depth > 0
        && let Some(view) = value.downcast_object_ref::<View>()
    {
        return Ok(view.detached().into());
    }

    if is_frozen(&value) || value.is_tuple() {
        mutable_copy(state, &value, depth)
    } else {
        Ok(value)
    }
}

fn children(container: &Value) -> Vec<Value> {
    if container.kind() != ValueKind::Map {
        return container.items();
    }
    let entries = read_entries(container);
    entries.into_iter().map(|(_, item)| item).collect()
}

/// A tuple stays a tuple, but the containers in it become mutable.
fn mutable_copy(state: &State, frozen: &Value, depth: usize) -> Outcome {
    if frozen.kind() == ValueKind::Map {
        let mut entries = Map::new();
        for (key, item) in frozen.entries() {
            entries.insert(key, own_child(state, item, depth)?);
        }
        return Ok(Value::from_object(Dict::new(entries, Depth::new(depth))));
    }

    let mut items = vec![];
    for item in frozen.try_iter()? {
        items.push(own_child(state, item, depth)?);
    }
    if frozen.is_tuple() {
        return Ok(tuple(items));
    }
    Ok(Value::from_object(List::new(items, Depth::new(depth))))
}

/// Whether a value is a plain list or dict, as opposed to a mutable one or to an object that only
/// looks like one.
pub fn is_frozen(value: &Value) -> bool {
    match value.kind() {
        ValueKind::Map => is::<Map>(value) || value.is_kwargs(),
        ValueKind::Iterable => !is::<View>(value) && !is::<Generator>(value),
        _ => is::<Vec<Value>>(value) || (is_made_by_minijinja(value) && !value.is_tuple()),
    }
}

/// Some of minijinja's sequences have private types, which only their names give away.
fn is_made_by_minijinja(value: &Value) -> bool {
    value
        .as_object()
        .is_some_and(|object| object.type_name().contains("minijinja"))
}

/// What tells a list or dict from an equal one.
pub fn address(value: &Value) -> Option<usize> {
    if let Some(list) = value.downcast_object_ref::<Vec<Value>>() {
        return Some(std::ptr::from_ref(list).addr());
    }
    if let Some(dict) = value.downcast_object_ref::<Map>() {
        return Some(std::ptr::from_ref(dict).addr());
    }
    Depth::of(value).map(|depth| std::ptr::from_ref(depth).addr())
}

#[cfg(test)]
mod tests {
    use minijinja::Environment;

    use super::*;
    use crate::jinja::python::held_entries;
    use crate::jinja::record;

    #[test]
    fn a_list_cannot_come_to_hold_itself() {
        let environment = Environment::new();
        let mut state = environment.empty_state();
        let inner = own(&state, vec![Value::from(1)].into()).unwrap();
        let outer = own(&state, vec![inner.clone()].into()).unwrap();

        let error = inner
            .call_method(&mut state, "append", &[outer])
            .unwrap_err();
        assert_eq!(
            error.detail(),
            Some("this makes a list or dict that holds itself")
        );
    }

    #[test]
    fn a_lazy_copy_holds_nothing_of_a_template_until_one_stores_into_it() {
        let environment = Environment::new();
        let mut state = environment.empty_state();
        let node = || record([("tags", Vec::<Value>::new().into())]);
        let nodes = lazy_copy(record([("one", node()), ("other", node())]));
        let one = nodes.get_attr("one").unwrap();
        let other = nodes.get_attr("other").unwrap();
        let tags = one.get_attr("tags").unwrap();
        other.get_attr("tags").unwrap();
        assert!(held_entries(&nodes).is_empty());

        tags.call_method(&mut state, "append", &[1.into()]).unwrap();
        let counts = [nodes, one, other].map(|it| held_entries(&it).len());
        assert_eq!(counts, [2, 1, 0]);
    }

    #[test]
    fn a_mutable_list_is_shared_and_not_copied() {
        let environment = Environment::new();
        let mut state = environment.empty_state();
        let list = own(&state, vec![Value::from(1)].into()).unwrap();
        let alias = own(&state, list.clone()).unwrap();

        alias
            .call_method(&mut state, "append", &[2.into()])
            .unwrap();
        assert_eq!(list.len(), Some(2));
    }
}
