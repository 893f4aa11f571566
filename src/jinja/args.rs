//! Reading the arguments of a call, and making functions that templates can call.

use std::fmt;
use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};
use minijinja::{Error, ErrorKind, State, Value};

use super::{Fields, Outcome, python};
use crate::diagnostic::Diagnostic;

/// An error in what the template does. The engine adds the place.
pub fn fail(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, message.into())
}

/// The value, unless it stands for an error that waits to be read.
pub fn readable(value: Value) -> Outcome {
    if value.kind() != minijinja::value::ValueKind::Invalid {
        return Ok(value);
    }
    // minijinja gives up the error only to a checked iterator.
    let mut only = Value::from(vec![value]).try_iter()?.checked();
    only.next().unwrap_or(Ok(Value::UNDEFINED))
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

    /// An argument that must be there.
    pub fn need(&self, position: usize, name: &str) -> Outcome {
        self.get(position, name)
            .ok_or_else(|| fail(format!("the argument `{name}` is missing")))
    }

    /// An argument of any type, as Python's `str` prints it.
    pub fn text(&self, position: usize, name: &str) -> Outcome<String> {
        python::text(&self.need(position, name)?)
    }

    /// As [`Self::text`], unless the argument is left out or `None`.
    pub fn optional_text(&self, position: usize, name: &str) -> Outcome<Option<String>> {
        self.given(position, name)
            .map(|value| python::text(&value))
            .transpose()
    }

    /// An argument that Python does not convert to text.
    pub fn string(&self, position: usize, name: &str) -> Outcome<String> {
        let value = self.need(position, name)?;
        value
            .as_str()
            .map(String::from)
            .ok_or_else(|| fail(format!("`{name}` must be text, not {}", value.kind())))
    }

    /// Text or `None`. An undefined value is neither.
    pub fn optional_string(&self, position: usize, name: &str) -> Outcome<Option<String>> {
        match self.get(position, name) {
            Some(value) if !value.is_none() => self.string(position, name).map(Some),
            _ => Ok(None),
        }
    }

    /// Refuses an argument that is none of `parameters`, so that a misspelt one is not passed over.
    pub fn only(&self, callee: &str, parameters: &[&str]) -> Outcome<()> {
        self.at_most(callee, parameters.len())?;

        let not_yet_given = &parameters[self.positional.len()..];
        for (name, _) in self.all_named() {
            if !not_yet_given
                .iter()
                .any(|known| name.as_str() == Some(known))
            {
                return Err(unknown_argument(callee, &name));
            }
        }
        Ok(())
    }

    /// Most methods of Python's own types take no named arguments.
    pub fn only_positional(&self, callee: &str, most: usize) -> Outcome<()> {
        self.at_most(callee, most)?;
        match self.all_named().first() {
            Some((name, _)) => Err(unknown_argument(callee, name)),
            None => Ok(()),
        }
    }

    fn at_most(&self, callee: &str, most: usize) -> Outcome<()> {
        if self.positional.len() > most {
            return Err(fail(format!("`{callee}` takes at most {most} arguments")));
        }
        Ok(())
    }

    /// minijinja lets `**` spread a dict with keys of any type.
    pub fn check_names(&self) -> Outcome<()> {
        if self
            .all_named()
            .iter()
            .any(|(name, _)| name.as_str().is_none())
        {
            return Err(fail("the keys after `**` must be text"));
        }
        Ok(())
    }

    /// The arguments in the form in which another call takes them.
    pub fn to_vec(self) -> Vec<Value> {
        self.positional.iter().chain(self.named).cloned().collect()
    }

    /// A whole number, or `default` if the argument is left out or `None`.
    pub fn integer(&self, position: usize, name: &str, default: i64) -> Outcome<i64> {
        let Some(value) = self.get(position, name).filter(|value| !value.is_none()) else {
            return Ok(default);
        };
        whole_number(&value, name)
    }

    /// A whole number that must be there.
    pub fn whole(&self, position: usize, name: &str) -> Outcome<i64> {
        whole_number(&self.need(position, name)?, name)
    }

    /// As [`Self::integer`], for a parameter to which Python does not let `None` be given.
    pub fn whole_or(&self, position: usize, name: &str, default: i64) -> Outcome<i64> {
        match self.get(position, name) {
            Some(value) => whole_number(&value, name),
            None => Ok(default),
        }
    }

    /// Whether the argument is given, and is one that Python takes for true.
    pub fn flag(&self, position: usize, name: &str) -> bool {
        self.get(position, name)
            .is_some_and(|value| value.is_true())
    }
}

fn unknown_argument(callee: &str, name: &Value) -> Error {
    fail(format!("`{callee}` has no argument `{name}`"))
}

fn whole_number(value: &Value, name: &str) -> Outcome<i64> {
    let is_float = value.is_number() && !value.is_integer();
    match value.as_i64() {
        Some(number) if !is_float => Ok(number),
        _ => Err(fail(format!("`{name}` must be a whole number"))),
    }
}

/// A function that templates can call.
pub fn function(body: impl Fn(&mut State, Args) -> Outcome + Send + Sync + 'static) -> Value {
    Value::from_object(Function {
        body: Box::new(body),
        attributes: Value::UNDEFINED,
    })
}

/// A function that also has the entries of a dict as its attributes.
pub(super) fn with_attributes(callee: Value, attributes: Value) -> Value {
    Value::from_object(Function {
        body: Box::new(move |state, args| callee.call(state, &args.to_vec())),
        attributes,
    })
}

type Body = dyn Fn(&mut State, Args) -> Outcome + Send + Sync;

pub(super) struct Function {
    body: Box<Body>,
    attributes: Value,
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("<function>")
    }
}

impl Object for Function {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.attributes.as_object()?.get_value(key)
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        (self.body)(state, Args::new(args))
    }
}

#[cfg(test)]
mod tests {
    use minijinja::value::Kwargs;

    use super::*;

    #[test]
    fn an_argument_is_found_by_position_or_by_name() {
        let all = [1.into(), Kwargs::from_iter([("b", Value::from(2))]).into()];
        let args = Args::new(&all);

        assert_eq!(args.get(0, "a"), Some(1.into()));
        assert_eq!(args.get(1, "b"), Some(2.into()));
        assert!(args.need(2, "c").is_err());
        assert!(args.only("f", &["a", "b"]).is_ok());
        assert!(args.only("f", &["a", "c"]).is_err());
        assert!(args.only("f", &["b"]).is_err());
    }
}
