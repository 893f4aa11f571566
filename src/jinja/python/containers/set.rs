//! Python's set: <https://docs.python.org/3/library/stdtypes.html#set-types-set-frozenset>.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;
use minijinja::value::{DynObject, Enumerator, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::set_order::in_table_order;
use super::{is_hashable, iterate};
use crate::diagnostic::locked;
use crate::jinja::context::Context;
use crate::jinja::{Args, Outcome, Use, fail, none};

/// Unlike Python's, it keeps texts in the order of insertion, so that output is the same on every compile.
#[derive(Debug)]
pub struct Set(Mutex<IndexSet<Value>>);

pub fn set(state: &State, items: &Value) -> Outcome {
    Ok(from_members(members(state, items)?))
}

fn from_members(members: IndexSet<Value>) -> Value {
    Value::from_object(Set(Mutex::new(members)))
}

fn members(state: &State, iterable: &Value) -> Outcome<IndexSet<Value>> {
    let iterable = Context::watch(state, Use::Inspect, iterable);
    let mut members = IndexSet::new();
    for item in iterate(state, &iterable)? {
        state.consume_fuel(1)?;
        if !is_hashable(&item) {
            return Err(fail("a set cannot hold a list or dict"));
        }
        members.insert(item);
    }
    Ok(members)
}

impl Set {
    fn sorted(&self) -> IndexSet<Value> {
        let mut members = locked(&self.0).clone();
        members.sort();
        members
    }

    /// Runs a method whose argument has been made a set. For `clear` and `copy`, that set is empty.
    fn combine(&self, method: &str, other: IndexSet<Value>) -> Outcome {
        let mut own = locked(&self.0);
        match method {
            "add" | "update" => {
                own.extend(other);
                Ok(none())
            }
            "remove" if !other.is_subset(&own) => Err(fail("the set has no such member")),
            "remove" | "discard" | "difference_update" => {
                own.retain(|member| !other.contains(member));
                Ok(none())
            }

            "clear" | "intersection_update" => {
                own.retain(|member| other.contains(member));
                Ok(none())
            }
            "symmetric_difference_update" => {
                *own = &*own ^ &other;
                Ok(none())
            }

            "union" | "copy" => Ok(from_members(&*own | &other)),
            "intersection" => Ok(from_members(&*own & &other)),
            "difference" => Ok(from_members(&*own - &other)),
            "symmetric_difference" => Ok(from_members(&*own ^ &other)),

            "issubset" => Ok(own.is_subset(&other).into()),
            "issuperset" => Ok(own.is_superset(&other).into()),
            "isdisjoint" => Ok(own.is_disjoint(&other).into()),
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}

impl Object for Set {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let members = locked(&self.0);
        Enumerator::Values(
            in_table_order(members.iter()).unwrap_or_else(|| members.iter().cloned().collect()),
        )
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(locked(&self.0).len())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        super::watch_change(state, self, method, args);
        // `a.union(b, c)` is `a.union(b).union(c)`.
        if args.len() > 1 && matches!(method, "union" | "intersection" | "difference") {
            let (first, others) = args.split_at(1);
            let partial = self.call_method(state, method, first)?;
            return partial.call_method(state, method, others);
        }
        if args.len() > 1 && method == "update" {
            for other in args {
                self.combine(method, members(state, other)?)?;
            }
            return Ok(none());
        }
        if args.is_empty() && method == "intersection" {
            return self.combine("copy", IndexSet::new());
        }
        Args::new(args).only_positional(method, 1)?;

        let takes_one_member = matches!(method, "add" | "remove" | "discard");
        let iterable = if takes_one_member {
            Value::from(args.to_vec())
        } else {
            args.first().cloned().unwrap_or_default()
        };
        self.combine(method, members(state, &iterable)?)
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        let other = other.downcast_ref::<Self>()?;
        Some(self.sorted().iter().cmp(other.sorted().iter()))
    }
}
