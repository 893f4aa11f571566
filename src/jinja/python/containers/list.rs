//! A mutable list: <https://docs.python.org/3/library/stdtypes.html#mutable-sequence-types>.

use std::sync::{Arc, Mutex};

use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::iterate;
use super::ownership::Depth;
use crate::diagnostic::locked;
use crate::jinja::python::operators::comparison::equals;
use crate::jinja::python::operators::sorting::{Direction, Keyed, sorted, without_keys};
use crate::jinja::python::types::Type;
use crate::jinja::python::{from_start, inspect_all};
use crate::jinja::{Args, Fields, Outcome, fail, none};

#[derive(Debug)]
pub struct List {
    /// The lock is never held while an item is looked at, since that may read this list again.
    items: Mutex<Vec<Value>>,
    pub(super) depth: Depth,
}

impl List {
    pub(super) fn new(items: Vec<Value>, depth: Depth) -> Self {
        Self {
            items: Mutex::new(items),
            depth,
        }
    }

    fn length(&self) -> usize {
        locked(&self.items).len()
    }

    fn append(&self, state: &State, args: Args) -> Outcome<()> {
        args.only_positional("append", 1)?;
        let item = self.depth.adopt(state, args.need(0, "item")?)?;
        locked(&self.items).push(item);
        Ok(())
    }

    fn extend(&self, state: &State, args: Args) -> Outcome<()> {
        args.only_positional("extend", 1)?;
        let mut added = vec![];
        for item in iterate(state, &args.need(0, "items")?)? {
            added.push(self.depth.adopt(state, item)?);
        }
        locked(&self.items).extend(added);
        Ok(())
    }

    fn insert(&self, state: &State, args: Args) -> Outcome<()> {
        let length = self.length();
        let index = clamped(args.whole(0, "index")?, length);
        let item = self.depth.adopt(state, args.need(1, "item")?)?;
        state.consume_fuel((length - index) as u64 / 64)?;
        locked(&self.items).insert(index, item);
        Ok(())
    }

    fn pop(&self, args: Args) -> Outcome {
        args.only_positional("pop", 1)?;
        let length = self.length() as i64;
        let index = from_start(args.whole_or(0, "index", -1)?, length);
        if !(0..length).contains(&index) {
            return Err(fail("there is no such item to pop"));
        }
        Ok(locked(&self.items).remove(index as usize))
    }

    /// The list as a value, after telling the host that its content and the arguments matter.
    fn inspected(self: &Arc<Self>, state: &State, args: Args) -> Value {
        let list = Value::from_dyn_object(self.clone());
        inspect_all(state, std::slice::from_ref(&list));
        inspect_all(state, args.positional);
        list
    }

    fn remove(self: &Arc<Self>, state: &State, args: Args) -> Outcome<()> {
        let list = self.inspected(state, args);
        args.only_positional("remove", 1)?;
        let position = index(state, &list, args)?;
        locked(&self.items).remove(position);
        Ok(())
    }

    fn reverse(&self, state: &State) -> Outcome<()> {
        state.consume_fuel(self.length() as u64 / 8)?;
        locked(&self.items).reverse();
        Ok(())
    }

    fn sort(self: &Arc<Self>, state: &State, args: Args) -> Outcome<()> {
        let list = self.inspected(state, args);
        if !args.positional.is_empty() {
            return Err(fail("`sort` takes only named arguments"));
        }
        if args.named("key").is_some() {
            return Err(fail(
                "delsert's `sort` takes no `key`: use the filter `sort`",
            ));
        }
        state.consume_fuel(self.length() as u64)?;

        let mut keyed = vec![];
        for item in list.items() {
            keyed.push(Keyed {
                key: item.clone(),
                item,
            });
        }
        let keyed = sorted(state, keyed, Direction::from_argument(args, 0)?)?;
        *locked(&self.items) = without_keys(keyed);
        Ok(())
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        if Type::of(key) == Type::Float {
            return Some(Value::UNDEFINED);
        }
        locked(&self.items).get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Iter(Box::new(Cursor {
            list: self.clone(),
            position: 0,
        }))
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.length())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        super::watch_change(state, self, method, args);
        let args = Args::new(args);
        match method {
            "pop" => return self.pop(args),
            "append" => self.append(state, args)?,
            "extend" => self.extend(state, args)?,
            "insert" => self.insert(state, args)?,
            "remove" => self.remove(state, args)?,
            "clear" => locked(&self.items).clear(),
            "reverse" => self.reverse(state)?,
            "sort" => self.sort(state, args)?,
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }
        Ok(none())
    }
}

/// Like Python's list iterator, it sees what the loop appends and removes.
struct Cursor {
    list: Arc<List>,
    position: usize,
}

impl Iterator for Cursor {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let item = locked(&self.list.items).get(self.position).cloned();
        self.position += 1;
        item
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let remaining = self.list.length().saturating_sub(self.position);
        (remaining, Some(remaining))
    }
}

/// A bound of a slice, which stops at the ends of the sequence.
fn clamped(index: i64, length: usize) -> usize {
    let length = length as i64;
    from_start(index, length).clamp(0, length) as usize
}

/// The method `index` of any sequence.
pub fn index(state: &State, sequence: &Value, args: Args) -> Outcome<usize> {
    args.only_positional("index", 3)?;
    let wanted = args.need(0, "value")?;
    let items = sequence.items();
    state.consume_fuel(items.len() as u64)?;

    let start = clamped(args.integer(1, "start", 0)?, items.len());
    let stop = clamped(args.integer(2, "stop", items.len() as i64)?, items.len());
    (start..stop)
        .find(|&position| equals(&items[position], &wanted))
        .ok_or_else(|| fail(format!("{wanted:?} is not in the list")))
}

/// The method `count` of any sequence.
pub fn count(state: &State, sequence: &Value, args: Args) -> Outcome<usize> {
    args.only_positional("count", 1)?;
    let wanted = args.need(0, "value")?;
    let items = sequence.items();
    state.consume_fuel(items.len() as u64)?;
    Ok(items.iter().filter(|item| equals(item, &wanted)).count())
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::{printed, refusal};

    #[test]
    fn negative_indexes_count_from_the_end() {
        assert_eq!(printed("[1, 2, 3].pop(-2)"), "2");
        assert_eq!(printed("[1, 2, 1].index(1, -2)"), "2");
        assert_eq!(refusal("[1].pop(-2)"), "there is no such item to pop");
    }

    #[test]
    fn sort_refuses_a_key() {
        assert!(refusal("[2, 1].sort(key=none)").contains("takes no `key`"));
    }
}
