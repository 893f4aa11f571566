//! What a dict's `keys`, `values` and `items` give.
//!
//! <https://docs.python.org/3/library/stdtypes.html#dictionary-view-objects>

use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr};

use super::{Dict, no_item, tuple};
use crate::jinja::python::types::Type;
use crate::jinja::{Fields, Map};

#[derive(Debug, Clone, Copy)]
pub enum Part {
    Keys,
    Values,
    Items,
}

/// It shows the dict as it is now.
#[derive(Debug)]
pub struct View {
    part: Part,
    pub(super) dict: Value,
}

impl Part {
    pub(super) fn of(self, key: Value, value: Value) -> Value {
        match self {
            Self::Keys => key,
            Self::Values => value,
            Self::Items => tuple([key, value]),
        }
    }
}

impl View {
    pub fn of(dict: &Value, part: Part) -> Self {
        Self {
            part,
            dict: dict.clone(),
        }
    }

    /// A view of a copy of the dict.
    pub(super) fn detached(&self) -> Self {
        let entries: Map = self.dict.entries().into_iter().collect();
        Self::of(&Value::from_object(entries), self.part)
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
        if let Some(dict) = self.dict.downcast_object::<Dict>() {
            return dict.cursor(self.part);
        }
        let entries = self.dict.entries().into_iter();
        Enumerator::Values(
            entries
                .map(|(key, value)| self.part.of(key, value))
                .collect(),
        )
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        self.dict.len()
    }
}
