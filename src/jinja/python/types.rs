//! Which of Python's types a value has.

use std::fmt;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::containers::{Dict, Generator, List, NamedTuple, Range, Set, View, is_frozen};
use super::datetime::{Moment, Timedelta};
use super::numbers::Decimal;

/// It prints as Python's name for the type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Undefined,
    None,
    Bool,
    Int,
    Float,
    Decimal,
    Str,
    List,
    Tuple,
    Set,
    Generator,
    Range,
    Dict,
    DictKeys,
    DictValues,
    DictItems,
    Namespace,
    Date,
    DateTime,
    Time,
    Timedelta,
    /// One of dbt's objects that has items, such as a row of a query's result.
    Sequence,
    /// One of dbt's objects that has keys, such as a relation.
    Mapping,
    Object,
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value.kind() {
            ValueKind::Undefined => Self::Undefined,
            ValueKind::None => Self::None,
            ValueKind::Bool => Self::Bool,
            ValueKind::Number if value.is_integer() => Self::Int,
            ValueKind::Number => Self::Float,
            ValueKind::String => Self::Str,
            ValueKind::Map => Self::of_mapping(value),
            ValueKind::Seq | ValueKind::Iterable => Self::of_iterable(value),
            _ => Self::of_object(value),
        }
    }

    fn of_mapping(value: &Value) -> Self {
        if is_frozen(value) || is::<Dict>(value) {
            return Self::Dict;
        }
        // minijinja does not export the type of its namespaces, so only its name can be checked.
        match value.as_object() {
            Some(object) if object.type_name().ends_with("::Namespace") => Self::Namespace,
            _ => Self::Mapping,
        }
    }

    fn of_iterable(value: &Value) -> Self {
        if value.is_tuple() || is::<NamedTuple>(value) {
            Self::Tuple
        } else if is::<List>(value) || is_frozen(value) {
            Self::List
        } else if is::<Range>(value) {
            Self::Range
        } else if is::<Set>(value) {
            Self::Set
        } else if is::<Generator>(value) {
            Self::Generator
        } else if let Some(view) = value.downcast_object_ref::<View>() {
            view.python_type()
        } else {
            Self::Sequence
        }
    }

    fn of_object(value: &Value) -> Self {
        if is::<Decimal>(value) {
            Self::Decimal
        } else if is::<Timedelta>(value) {
            Self::Timedelta
        } else if let Some(moment) = value.downcast_object_ref::<Moment>() {
            moment.python_type()
        } else {
            Self::Object
        }
    }

    /// Whether its items have positions. Text is handled apart.
    pub fn is_sequence(self) -> bool {
        matches!(self, Self::List | Self::Tuple | Self::Sequence)
    }

    pub fn is_set_like(self) -> bool {
        matches!(self, Self::Set | Self::DictKeys | Self::DictItems)
    }

    pub fn is_view(self) -> bool {
        matches!(self, Self::DictKeys | Self::DictValues | Self::DictItems)
    }

    /// Whether it is a type of the module `datetime`.
    pub fn is_temporal(self) -> bool {
        matches!(
            self,
            Self::Date | Self::DateTime | Self::Time | Self::Timedelta
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Undefined => "undefined",
            Self::None => "none",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Decimal => "Decimal",
            Self::Str => "str",
            Self::List => "list",
            Self::Tuple => "tuple",
            Self::Set => "set",
            Self::Generator => "generator",
            Self::Range => "range",
            Self::Dict => "dict",
            Self::DictKeys => "dict_keys",
            Self::DictValues => "dict_values",
            Self::DictItems => "dict_items",
            Self::Namespace => "namespace",
            Self::Date => "date",
            Self::DateTime => "datetime",
            Self::Time => "time",
            Self::Timedelta => "timedelta",
            Self::Sequence => "sequence",
            Self::Mapping => "mapping",
            Self::Object => "object",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Whether a value is an object of the Rust type `T`.
pub fn is<T: 'static>(value: &Value) -> bool {
    value.downcast_object_ref::<T>().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jinja::python::containers::generator;
    use crate::jinja::python::{dict, tuple};
    use crate::jinja::{Map, record};

    #[test]
    fn containers_have_pythons_types() {
        assert_eq!(Type::of(&vec![Value::from(1)].into()), Type::List);
        assert_eq!(Type::of(&tuple([])), Type::Tuple);
        assert_eq!(Type::of(&generator(vec![])), Type::Generator);
        assert_eq!(Type::of(&record([])), Type::Dict);
        assert_eq!(Type::of(&dict(Map::new())), Type::Dict);
    }
}
