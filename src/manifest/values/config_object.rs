//! A config as dbt's own object, in which a setting that it lacks is none, and not undefined.

use std::sync::Arc;

use minijinja::State;
use minijinja::value::{Enumerator, Object};

use crate::jinja::{Args, Fields, Outcome, Value, none};

/// It holds the config as a dict.
#[derive(Debug)]
pub(super) struct ConfigObject(pub Value);

impl ConfigObject {
    fn setting(&self, key: &Value) -> Option<Value> {
        self.0.as_object()?.get_value(key)
    }
}

impl Object for ConfigObject {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        Some(self.setting(key).unwrap_or_else(none))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.entries().into_iter().map(|(key, _)| key).collect())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        match method {
            "to_dict" => Ok(self.0.clone()),
            "meta_get" => self.0.get_attr("meta")?.call_method(state, "get", args),
            "get" => {
                let args = Args::new(args);
                let found = self.setting(&args.need(0, "key")?);
                Ok(found.or(args.get(1, "default")).unwrap_or_else(none))
            }
            _ => self.0.call_method(state, method, args),
        }
    }
}
