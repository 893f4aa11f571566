//! Jinja's `cycler`. That of minijinja lacks `current` and `reset`.
//!
//! <https://jinja.palletsprojects.com/en/stable/templates/#jinja-globals.cycler>

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use crate::jinja::{Args, Outcome, fail, none};

#[derive(Debug)]
pub struct Cycler {
    /// There is at least one.
    items: Vec<Value>,
    turns: AtomicUsize,
}

pub fn cycler(_: &mut State, args: Args) -> Outcome {
    if args.positional.is_empty() {
        return Err(fail("a cycler needs at least one item"));
    }
    Ok(Value::from_object(Cycler {
        items: args.positional.to_vec(),
        turns: AtomicUsize::new(0),
    }))
}

impl Cycler {
    fn current(&self) -> Value {
        let turns = self.turns.load(Relaxed);
        self.items[turns % self.items.len()].clone()
    }
}

impl Object for Cycler {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "current" => Some(self.current()),
            _ => None,
        }
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, _: &[Value]) -> Outcome {
        match method {
            "next" => {
                let item = self.current();
                self.turns.fetch_add(1, Relaxed);
                Ok(item)
            }
            "reset" => {
                self.turns.store(0, Relaxed);
                Ok(none())
            }
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}
