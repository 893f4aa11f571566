//! Objects that are only their methods, such as `config` and `exceptions`.

use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};
use minijinja::{State, Value};

use super::Context;
use crate::jinja::{Args, Outcome, function};

/// Stands for the method's name when the object itself is called, as in `config(...)`.
pub(super) const ITSELF: &str = "";

/// Answers a call of the method with the given name.
type Answer = fn(&Context, &mut State, &str, Args) -> Outcome;

#[derive(Debug)]
struct Methods {
    answer: Answer,
    /// The methods that a template may also take as values, without calling them.
    names: &'static [&'static str],
}

pub(super) fn object(answer: Answer, names: &'static [&'static str]) -> Value {
    Value::from_object(Methods { answer, names })
}

impl Object for Methods {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = *self.names.iter().find(|name| key.as_str() == Some(name))?;
        let answer = self.answer;
        Some(function(move |state, args| {
            let context = Context::of(state)?;
            answer(&context, state, name, args)
        }))
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        self.call_method(state, ITSELF, args)
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Outcome {
        let context = Context::of(state)?;
        (self.answer)(&context, state, name, Args::new(args))
    }
}
