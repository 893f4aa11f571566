//! Stand-ins for the times that belong to a run: its start, and the bounds of a microbatch.

use std::sync::Arc;

use minijinja::State;
use minijinja::value::{Object, ObjectRepr};

use super::Session;
use crate::ir::{Placeholder, TIME_FIELDS};
use crate::jinja::{Args, Outcome, Value, python};

const DATE: &str = "%Y-%m-%d";

/// Whether every engine can write a time in this `strftime` format.
pub(super) fn is_portable(format: &str) -> bool {
    format
        .replace("%%", "")
        .split('%')
        .skip(1)
        .all(|rest| rest.starts_with(|field| TIME_FIELDS.contains(field)))
}

#[derive(Debug)]
pub(super) struct Time {
    session: Arc<Session>,
    placeholder: fn(String) -> Placeholder,
    /// How it prints.
    format: &'static str,
}

impl Session {
    /// `run_started_at`.
    pub fn run_start(self: &Arc<Self>) -> Value {
        if self.state().clock_frozen {
            return python::datetime::instant(self.clock());
        }
        self.time(Placeholder::RunStart, "%Y-%m-%d %H:%M:%S.%f+00:00")
    }

    /// The start or the end of the batch, as `placeholder` says.
    pub fn batch_bound(self: &Arc<Self>, placeholder: fn(String) -> Placeholder) -> Value {
        self.time(placeholder, "%Y-%m-%d %H:%M:%S+00:00")
    }

    fn time(
        self: &Arc<Self>,
        placeholder: fn(String) -> Placeholder,
        format: &'static str,
    ) -> Value {
        self.state().made_stand_in = true;
        Value::from_object(Time {
            session: self.clone(),
            placeholder,
            format,
        })
    }
}

impl Time {
    pub fn inspect(&self) {
        self.session
            .state()
            .inspected
            .push((self.placeholder)(String::new()));
    }
}

impl Object for Time {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, _: &Value) -> Option<Value> {
        self.inspect();
        None
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        let written = |format: String| Ok((self.placeholder)(format).marker().into());
        match (method, Args::new(args).optional_text(0, "format")?) {
            ("strftime", Some(format))
                if is_portable(&format)
                    && (self.format != DATE || !format.contains(['H', 'M', 'S', 'f'])) =>
            {
                written(format)
            }
            ("isoformat", None) if args.is_empty() => written(self.format.replace(' ', "T")),
            ("date", None) => Ok(self.session.time(self.placeholder, DATE)),
            ("astimezone", Some(zone)) if zone == "UTC" => Ok(Value::from_dyn_object(self.clone())),
            _ => {
                self.inspect();
                Ok(Value::UNDEFINED)
            }
        }
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&(self.placeholder)(self.format.into()).marker())
    }
}
