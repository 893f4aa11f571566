//! Tuples, and tuples whose items also have names.

use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr, Tuple};

pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
    let items: Vec<Value> = items.into_iter().collect();
    Tuple::from(items).into()
}

/// <https://docs.python.org/3/glossary.html#term-named-tuple>
#[derive(Debug)]
pub struct NamedTuple {
    names: &'static [&'static str],
    items: Vec<Value>,
}

pub fn named_tuple(names: &'static [&'static str], items: Vec<Value>) -> Value {
    Value::from_object(NamedTuple { names, items })
}

impl Object for NamedTuple {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let index = match key.as_str() {
            Some(wanted) => self.names.iter().position(|name| *name == wanted)?,
            None => key.as_usize()?,
        };
        self.items.get(index).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.items.len())
    }
}
