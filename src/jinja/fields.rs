//! Reading the fields of a dict.

use minijinja::Value;
use minijinja::value::ValueKind;

/// Lenient reading of YAML and config values, where `None` counts as absent.
pub trait Fields {
    fn field(&self, name: &str) -> Option<Value>;

    /// The keys and values of a dict. Any other value has none.
    fn entries(&self) -> Vec<(Value, Value)>;

    /// The items of a list. Any other value is a list of one.
    fn items(&self) -> Vec<Value>;

    fn text(&self, name: &str) -> Option<String> {
        self.field(name).map(|value| value.to_string())
    }

    /// Whether it has the field, with a value that Python takes for true.
    fn is_on(&self, name: &str) -> bool {
        self.field(name).is_some_and(|value| value.is_true())
    }

    fn list(&self, name: &str) -> Vec<Value> {
        self.field(name)
            .map(|value| value.items())
            .unwrap_or_default()
    }

    fn texts(&self, name: &str) -> Vec<String> {
        self.list(name).iter().map(Value::to_string).collect()
    }

    fn dict(&self, name: &str) -> Vec<(Value, Value)> {
        self.field(name)
            .map(|value| value.entries())
            .unwrap_or_default()
    }
}

impl Fields for Value {
    fn field(&self, name: &str) -> Option<Value> {
        if self.kind() != ValueKind::Map {
            return None;
        }
        let value = self.as_object()?.get_value_by_str(name)?;
        (!value.is_none() && !value.is_undefined()).then_some(value)
    }

    fn entries(&self) -> Vec<(Value, Value)> {
        if self.kind() == ValueKind::Map
            && let Some(dict) = self.as_object()
            && let Some(pairs) = dict.try_iter_pairs()
        {
            return pairs.collect();
        }
        vec![]
    }

    fn items(&self) -> Vec<Value> {
        match self.kind() {
            ValueKind::Seq | ValueKind::Iterable => {
                self.try_iter().map(Iterator::collect).unwrap_or_default()
            }
            ValueKind::None | ValueKind::Undefined => vec![],
            _ => vec![self.clone()],
        }
    }
}
