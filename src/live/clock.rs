//! The values that belong to a run: its start, its id, and the bounds of a microbatch.
//!
//! Each is a placeholder for as long as the template only prints it. If the template computes with
//! the start or the id, the clock is frozen, and both then come from the compile.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use minijinja::State;
use minijinja::value::{Object, ObjectRepr};

use super::Session;
use crate::ir::{Placeholder, TIME_FIELDS, has_placeholders};
use crate::jinja::{Args, Outcome, Value, python};
use crate::sql;

// How Python prints a date, a time in whole seconds, and a time with a fraction.
const DATE: &str = "%Y-%m-%d";
const SECONDS: &str = "%Y-%m-%d %H:%M:%S+00:00";
const MICROSECONDS: &str = "%Y-%m-%d %H:%M:%S.%f+00:00";

/// Whether every engine can write a time in this `strftime` format.
pub(super) fn is_portable(format: &str) -> bool {
    let without_percent_signs = format.replace("%%", "");
    let mut directives = without_percent_signs.split('%').skip(1);
    directives.all(|directive| directive.starts_with(|field| TIME_FIELDS.contains(field)))
}

impl Session {
    /// The compile's clock. A script that depends on it expires.
    pub fn clock(&self) -> Timestamp {
        self.state().reads_clock = true;
        self.clock.now
    }

    pub fn reads_clock(&self) -> bool {
        self.state().reads_clock
    }

    /// `run_started_at`.
    pub fn run_start(self: &Arc<Self>) -> Value {
        if self.state().clock_frozen {
            return python::datetime::instant(self.clock());
        }
        self.time(Placeholder::RunStart(String::new()), MICROSECONDS)
    }

    /// The start or the end of the batch, as `placeholder` says.
    pub fn batch_bound(self: &Arc<Self>, placeholder: Placeholder) -> Value {
        self.time(placeholder, SECONDS)
    }

    fn time(self: &Arc<Self>, placeholder: Placeholder, format: &'static str) -> Value {
        self.state().needs_watching = true;
        Value::from_object(Time {
            session: self.clone(),
            placeholder,
            format,
        })
    }

    /// `invocation_id`.
    pub fn run_id(&self) -> Value {
        if self.state().clock_frozen {
            return self.freeze_id().into();
        }
        self.state().needs_watching = true;
        Placeholder::RunId.marker().into()
    }

    /// The run's id, if the compile had to settle it.
    pub fn settled_id(&self) -> Option<String> {
        self.state().frozen_id.clone()
    }

    /// Rendered SQL as the script is to have it.
    pub fn settled(&self, sql: String) -> String {
        self.inspect_recased(&sql);
        self.with_settled_id(sql)
    }

    /// Puts the run's id into a text if the clock is frozen. The text may come in part from
    /// discovery, where the id is always a placeholder.
    pub fn with_settled_id(&self, text: String) -> String {
        if has_placeholders(&text) && self.state().clock_frozen {
            return text.replace(&Placeholder::RunId.marker(), &self.freeze_id());
        }
        text
    }

    /// An id in the form of a UUID. Unless the run has begun, it is made from the clock, so that every
    /// node gets the same one.
    fn freeze_id(&self) -> String {
        let now = self.clock();
        let digest = match self.clock.run_id {
            Some(id) => format!("{id:032x}"),
            None => sql::digest(now.to_string()),
        };
        let groups = [
            &digest[..8],
            &digest[8..12],
            &digest[12..16],
            &digest[16..20],
            &digest[20..],
        ];
        let id = groups.join("-");
        self.state().frozen_id = Some(id.clone());
        id
    }
}

/// A time that only the run knows, as templates see it.
#[derive(Debug)]
pub(super) struct Time {
    session: Arc<Session>,
    placeholder: Placeholder,
    /// How it prints.
    format: &'static str,
}

impl Time {
    /// Gives up the placeholder.
    pub fn inspect(&self) {
        let placeholder = self.placeholder.clone();
        self.session.state().branch.inspected.push(placeholder);
    }

    fn marker(&self, format: String) -> String {
        self.placeholder.in_format(&format).marker()
    }

    /// The script has only the whole time, so it cannot write the midnight of a date.
    fn can_be_written_as(&self, format: &str) -> bool {
        let shows_time_of_day = format.contains(['H', 'M', 'S', 'f']);
        is_portable(format) && !(self.format == DATE && shows_time_of_day)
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
        let argument = Args::new(args).optional_text(0, "format")?;
        Ok(match (method, argument) {
            ("strftime", Some(format)) if self.can_be_written_as(&format) => {
                self.marker(format).into()
            }
            ("isoformat", None) if args.is_empty() => {
                self.marker(self.format.replace(' ', "T")).into()
            }
            ("date", None) => self.session.time(self.placeholder.clone(), DATE),
            ("astimezone", Some(zone)) if zone == "UTC" => Value::from_dyn_object(self.clone()),
            _ => {
                self.inspect();
                Value::UNDEFINED
            }
        })
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.marker(self.format.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_portable_format_has_only_numeric_fields() {
        assert!(is_portable("%Y-%m-%d 100%%"));
        assert!(!is_portable("%A"));
        assert!(!is_portable("%Y%"));
    }

    #[test]
    fn the_id_is_settled_once_the_script_cannot_fill_it() {
        let session = Session::for_test();
        let marker = session.run_id().to_string();
        assert_eq!(session.settled(marker.clone()), marker);
        assert!(!session.reads_clock());

        session.allow_placeholders(false);
        let id = session.settled(marker);
        assert_eq!(id.len(), 36);
        assert_eq!(session.settled_id(), Some(id));
        assert!(session.reads_clock());
    }
}
