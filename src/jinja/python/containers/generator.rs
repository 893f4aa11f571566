//! What `map`, `select`, `zip` and their kin give: items that can be read once, with no length.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr};

use super::no_item;
use crate::diagnostic::locked;

/// The items that have not been read yet. Unlike Python's, they are all computed in advance.
#[derive(Debug)]
pub struct Generator(Mutex<VecDeque<Value>>);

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

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        no_item(key)
    }

    /// This uses nothing up, so that the compiler can look at a value without changing a result.
    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(locked(&self.0).iter().cloned().collect())
    }

    /// Python cannot know that a generator is empty without reading it.
    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}
