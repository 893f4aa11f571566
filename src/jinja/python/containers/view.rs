//! What a dict's `keys`, `values` and `items` give.
//!
//! <https://docs.python.org/3/library/stdtypes.html#dictionary-view-objects>

use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr};

use super::{no_item, tuple};
use crate::jinja::Fields;
use crate::jinja::python::types::Type;

#[derive(Debug, Clone, Copy)]
pub enum Part {
    Keys,
    Values,
    Items,
}

/// Unlike Python's, it is a copy, so that a dict cannot come to hold itself through a view.
#[derive(Debug)]
pub struct View {
    part: Part,
    items: Vec<Value>,
}

impl View {
    pub fn of(dict: &Value, part: Part) -> Self {
        let entries = dict.entries().into_iter();
        let items = entries.map(|(key, value)| match part {
            Part::Keys => key,
            Part::Values => value,
            Part::Items => tuple([key, value]),
        });
        Self {
            part,
            items: items.collect(),
        }
    }

    pub fn python_type(&self) -> Type {
        match self.part {
            Part::Keys => Type::DictKeys,
            Part::Values => Type::DictValues,
            Part::Items => Type::DictItems,
        }
    }
}

impl From<View> for Value {
    fn from(view: View) -> Self {
        Value::from_object(view)
    }
}

impl Object for View {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        no_item(key)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.items.clone())
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        Some(self.items.len())
    }
}
