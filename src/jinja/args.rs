//! Reading the arguments of a call, and the fields of a dict.

use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};

use super::{Outcome, python};
use crate::diagnostic::Diagnostic;

pub fn fail(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, message.into())
}

/// Carries the whole message, help included, through the template that caused it.
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        fail(diagnostic.message.clone()).with_source(diagnostic)
    }
}

/// Arguments as Python passes them: each by position or by name.
#[derive(Debug, Clone, Copy)]
pub struct Args<'a> {
    pub positional: &'a [Value],
    named: Option<&'a Value>,
}

impl<'a> Args<'a> {
    pub fn new(all: &'a [Value]) -> Self {
        match all.split_last() {
            Some((last, positional)) if last.is_kwargs() => Self {
                positional,
                named: Some(last),
            },
            _ => Self {
                positional: all,
                named: None,
            },
        }
    }

    pub fn named(&self, name: &str) -> Option<Value> {
        self.named?.as_object()?.get_value_by_str(name)
    }

    pub fn all_named(&self) -> Vec<(Value, Value)> {
        self.named.map(Fields::entries).unwrap_or_default()
    }

    pub fn get(&self, position: usize, name: &str) -> Option<Value> {
        self.positional
            .get(position)
            .cloned()
            .or_else(|| self.named(name))
    }

    /// An argument that is neither left out nor `None`.
    pub fn given(&self, position: usize, name: &str) -> Option<Value> {
        self.get(position, name)
            .filter(|value| !value.is_none() && !value.is_undefined())
    }

    pub fn need(&self, position: usize, name: &str) -> Outcome {
        self.get(position, name)
            .ok_or_else(|| fail(format!("the argument `{name}` is missing")))
    }

    pub fn text(&self, position: usize, name: &str) -> Outcome<String> {
        python::text(&self.need(position, name)?)
    }

    /// An argument that Python does not convert to text.
    pub fn string(&self, position: usize, name: &str) -> Outcome<String> {
        let value = self.need(position, name)?;
        value
            .as_str()
            .map(String::from)
            .ok_or_else(|| fail(format!("`{name}` must be text, not {}", value.kind())))
    }

    pub fn optional_string(&self, position: usize, name: &str) -> Outcome<Option<String>> {
        self.given(position, name)
            .map(|_| self.string(position, name))
            .transpose()
    }

    /// Refuses an argument that is none of `parameters`, so that a misspelt one is not passed over.
    pub fn only(&self, callee: &str, parameters: &[&str]) -> Outcome<()> {
        let Some(open) = parameters.get(self.positional.len()..) else {
            return Err(fail(format!(
                "`{callee}` takes at most {} arguments",
                parameters.len()
            )));
        };
        match self
            .all_named()
            .iter()
            .find(|(name, _)| !open.iter().any(|known| name.as_str() == Some(known)))
        {
            Some((name, _)) => Err(fail(format!("`{callee}` has no argument `{name}`"))),
            None => Ok(()),
        }
    }

    /// Most methods of Python's own types take no named arguments.
    pub fn only_positional(&self, callee: &str, most: usize) -> Outcome<()> {
        self.only(callee, &[""; 3][..most])
    }

    /// As a call takes them.
    pub fn to_vec(self) -> Vec<Value> {
        self.positional.iter().chain(self.named).cloned().collect()
    }

    pub fn optional_text(&self, position: usize, name: &str) -> Outcome<Option<String>> {
        self.given(position, name)
            .map(|value| python::text(&value))
            .transpose()
    }

    pub fn integer(&self, position: usize, name: &str, default: i64) -> Outcome<i64> {
        let whole = |value: Value| {
            value
                .as_i64()
                .ok_or_else(|| fail(format!("`{name}` must be a whole number")))
        };
        self.given(position, name).map_or(Ok(default), whole)
    }

    pub fn flag(&self, position: usize, name: &str) -> bool {
        self.get(position, name)
            .is_some_and(|value| value.is_true())
    }
}

/// A function that templates can call.
pub fn function(body: impl Fn(&mut State, Args) -> Outcome + Send + Sync + 'static) -> Value {
    Value::from_object(Function(Box::new(body)))
}

type Body = dyn Fn(&mut State, Args) -> Outcome + Send + Sync;

pub(super) struct Function(Box<Body>);

impl std::fmt::Debug for Function {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("<function>")
    }
}

impl Object for Function {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        self.0(state, Args::new(args))
    }
}

/// Lenient reading of YAML and config values, where `None` counts as absent.
pub trait Fields {
    fn field(&self, name: &str) -> Option<Value>;
    fn entries(&self) -> Vec<(Value, Value)>;
    /// The items of a list. Any other value is a list of one.
    fn items(&self) -> Vec<Value>;

    fn text(&self, name: &str) -> Option<String> {
        self.field(name).map(|value| value.to_string())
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
        let value = self
            .as_object()
            .filter(|_| self.kind() == ValueKind::Map)?
            .get_value_by_str(name)?;
        (!value.is_none() && !value.is_undefined()).then_some(value)
    }

    fn entries(&self) -> Vec<(Value, Value)> {
        let dict = self.as_object().filter(|_| self.kind() == ValueKind::Map);
        dict.and_then(|dict| dict.try_iter_pairs())
            .map(Iterator::collect)
            .unwrap_or_default()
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
