//! What `map`, `select`, `zip` and their kin give: items that can be read once, with no length.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr};

use crate::diagnostic::locked;

#[derive(Debug)]
pub(super) struct Generator(Mutex<VecDeque<Value>>);

pub fn generator(items: Vec<Value>) -> Value {
    Value::from_object(Generator(Mutex::new(items.into())))
}

impl Generator {
    pub fn next(&self) -> Option<Value> {
        locked(&self.0).pop_front()
    }

    pub fn drain(&self) -> Vec<Value> {
        std::mem::take(&mut *locked(&self.0)).into()
    }
}

impl Object for Generator {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    /// Python has no index into it, where minijinja would count its items.
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        key.is_number().then_some(Value::UNDEFINED)
    }

    /// This uses nothing up, so that our own looks at a value change no result.
    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(locked(&self.0).iter().cloned().collect())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}
