//! Python's set. It keeps the order of insertion, so that output is the same on every compile.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;
use minijinja::value::{DynObject, Enumerator, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::containers::is_hashable;
use super::sequences::iterate;
use crate::diagnostic::locked;
use crate::jinja::context::Context;
use crate::jinja::{Args, Outcome, Use, fail, none};

#[derive(Debug)]
pub(super) struct Set(Mutex<IndexSet<Value>>);

fn members(state: &State, items: &Value) -> Outcome<IndexSet<Value>> {
    let member = |item: Value| {
        state.consume_fuel(1).and_then(|()| {
            is_hashable(&item)
                .then_some(item)
                .ok_or_else(|| fail("a set cannot hold a list or dict"))
        })
    };
    iterate(state, &Context::watch(state, Use::Inspect, items))?
        .into_iter()
        .map(member)
        .collect()
}

pub fn set(state: &State, items: &Value) -> Outcome {
    Ok(Value::from_object(Set(Mutex::new(members(state, items)?))))
}

impl Set {
    fn sorted(&self) -> IndexSet<Value> {
        let mut members = locked(&self.0).clone();
        members.sort();
        members
    }
}

impl Object for Set {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(locked(&self.0).iter().cloned().collect())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(locked(&self.0).len())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        if let [first, more @ ..] = args
            && !more.is_empty()
            && matches!(method, "union" | "intersection" | "difference")
        {
            return self
                .call_method(state, method, std::slice::from_ref(first))?
                .call_method(state, method, more);
        }
        Args::new(args).only_positional(method, 1)?;

        let is_about_one = matches!(method, "add" | "remove" | "discard");
        let other = members(
            state,
            &if is_about_one {
                args.to_vec().into()
            } else {
                args.first().cloned().unwrap_or_default()
            },
        )?;
        let mut own = locked(&self.0);
        let new = |members: IndexSet<Value>| Value::from_object(Self(Mutex::new(members)));
        match method {
            "add" | "update" => own.extend(other),
            "remove" if !other.is_subset(&own) => return Err(fail("the set has no such member")),
            "remove" | "discard" | "difference_update" => {
                own.retain(|member| !other.contains(member))
            }
            "union" | "copy" => return Ok(new(&*own | &other)),
            "intersection" => return Ok(new(&*own & &other)),
            "difference" => return Ok(new(&*own - &other)),
            "symmetric_difference" => return Ok(new(&*own ^ &other)),
            "issubset" => return Ok(own.is_subset(&other).into()),
            "issuperset" => return Ok(own.is_superset(&other).into()),
            "isdisjoint" => return Ok(own.is_disjoint(&other).into()),
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }
        Ok(none())
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(
            self.sorted()
                .iter()
                .cmp(other.downcast_ref::<Self>()?.sorted().iter()),
        )
    }
}
