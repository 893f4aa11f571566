//! Members that dbt has and we cannot give. Each is an error that names it, and never blank.

use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};

use crate::diagnostic::Diagnostic;
use crate::jinja::{Map, Outcome, fail, function, python, readable};

/// Whether a list of names that are separated by blank space has this one.
pub fn is_among(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

/// The message for a member of dbt's. `name` is spelt as a template would, as in `flags.LOG_PATH`.
pub(super) fn lack_of(name: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is dbt's, and delsert does not have it"))
}

/// [`lack_of`], as a template's error.
pub fn lacks(name: &str) -> Error {
    lack_of(name).into()
}

/// Stands for such a member. An error as a value fails the template that reads it.
pub fn lacking(name: &str) -> Value {
    lacks(name).into()
}

/// Stands for a function or a macro. As in dbt it is defined, and only calling it fails.
pub(super) fn lacking_function(name: &str) -> Value {
    let name = name.to_owned();
    function(move |_, _| Err(lacks(&name)))
}

/// A method that a template takes as a value, without calling it.
pub fn bound_method(owner: Value, name: &str) -> Value {
    let name = name.to_owned();
    function(move |state, args| {
        let args = args.to_vec();

        // `Value::call_method` would fall back on the attribute of this name, which is this very
        // function. So the object is asked first, and then the methods of Python's types.
        if let Some(object) = owner.as_object() {
            match object.call_method(state, &name, &args) {
                Err(error) if error.kind() == ErrorKind::UnknownMethod => {}
                outcome => return outcome,
            }
        }
        python::methods::call(state, &owner, &name, &args).map_err(|error| match error.kind() {
            ErrorKind::UnknownMethod => {
                fail(format!("delsert cannot call `{name}` with these arguments"))
            }
            _ => error,
        })
    })
}

/// A dict in which some values are errors. Those fail a template that asks for them by name, and
/// are left out when it is printed or walked.
pub fn partial_dict<K: Into<Value>>(members: impl IntoIterator<Item = (K, Value)>) -> Value {
    let entries = members.into_iter().map(|(key, value)| (key.into(), value));
    Value::from_object(PartialDict(entries.collect()))
}

#[derive(Debug)]
struct PartialDict(Map);

impl Object for PartialDict {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.0.get(key).cloned()
    }

    /// Calling a member that is an error gives that error. minijinja sees to any other call.
    fn call_method(self: &Arc<Self>, _: &mut State, name: &str, _: &[Value]) -> Outcome {
        if let Some(member) = self.get_value_by_str(name) {
            readable(member)?;
        }
        Err(ErrorKind::UnknownMethod.into())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let known = self
            .0
            .iter()
            .filter(|(_, value)| value.kind() != ValueKind::Invalid);
        Enumerator::Values(known.map(|(key, _)| key.clone()).collect())
    }
}
