//! A package as templates see it: the `dbt_utils` of `dbt_utils.star`.

use std::sync::Arc;

use minijinja::value::Object;
use minijinja::{ErrorKind, State, Value};

use super::{Context, functions};
use crate::diagnostic::Diagnostic;
use crate::jinja::{BUILT_IN, Outcome};

#[derive(Debug)]
pub(super) struct Package {
    context: Arc<Context>,
    name: String,
}

impl Package {
    pub fn new(context: Arc<Context>, name: &str) -> Self {
        Self {
            context,
            name: name.into(),
        }
    }
}

impl Object for Package {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        let context = &self.context;

        // A unit test may mock a macro under its full name.
        if !context.locals.is_empty()
            && let Some(mock) = context.local(&format!("{}.{name}", self.name))
        {
            return Some(mock);
        }

        if self.name == BUILT_IN {
            // This one is a macro in dbt, and a function here.
            if name == "is_incremental" {
                return functions::get(name);
            }
            return context.macro_of_dbt(name);
        }
        let found = context.library().get(&self.name, name)?;
        Some(Value::from_dyn_object(found.clone()))
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Outcome {
        if let Some(found) = self.get_value(&name.into()) {
            return found.call(state, args);
        }
        // This error passes the call on to the methods that every dict has.
        if name == "get" {
            return Err(ErrorKind::UnknownMethod.into());
        }

        let message = format!("the package `{}` has no macro `{name}`", self.name);
        let known = self.context.library().names_in(&self.name);
        Err(Diagnostic::error(message).suggest(name, known).into())
    }
}
