//! Jinja's `cycler`. That of minijinja lacks `current` and `reset`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use crate::jinja::{Outcome, fail, none};

#[derive(Debug)]
struct Cycler {
    items: Vec<Value>,
    turns: AtomicUsize,
}

pub(super) fn cycler(items: &[Value]) -> Outcome {
    if items.is_empty() {
        return Err(fail("a cycler needs at least one item"));
    }
    Ok(Value::from_object(Cycler {
        items: items.to_vec(),
        turns: AtomicUsize::new(0),
    }))
}

impl Object for Cycler {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        (key.as_str()? == "current")
            .then(|| self.items[self.turns.load(Relaxed) % self.items.len()].clone())
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, _: &[Value]) -> Outcome {
        match method {
            "next" => Ok(self.items[self.turns.fetch_add(1, Relaxed) % self.items.len()].clone()),
            "reset" => {
                self.turns.store(0, Relaxed);
                Ok(none())
            }
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}
