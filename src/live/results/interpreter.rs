//! The object to which a template hands its filters and loops in
//! [`Mode::Symbolic`](crate::jinja::Mode::Symbolic), and the uses of figures that it does not hand over.

use std::sync::Arc;

use minijinja::value::Object;
use minijinja::{ErrorKind, State};

use super::changes::Place;
use super::figure::Figure;
use super::lists::{Entry, is_wrapped};
use super::text::has_terms;
use crate::diagnostic::Diagnostic;
use crate::jinja::{Args, Outcome, Use, Value, none, python};
use crate::limits;
use crate::live::request::QueryFacts;
use crate::live::watch::{contents, ignores_content};
use crate::live::{Effect, Session};

#[derive(Debug)]
struct Interpreter(Arc<Session>);

impl Object for Interpreter {
    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        let session = &self.0;
        if let Some(operation) = &session.state().branch.results.refusal {
            return Err(cannot_compute(operation).into());
        }
        let call = |state: &mut State, name: &str, args: &[Value]| {
            state.lookup(name).unwrap_or_default().call(state, args)
        };

        match (method, args) {
            ("apply", [name, all @ ..]) => return session.filter(state, &name.to_string(), all),
            ("enter", [list, site, has_else]) => {
                return Ok(session.enter(
                    list,
                    u64::try_from(site.clone()).ok(),
                    has_else.is_true(),
                ));
            }
            ("begin", []) => return Ok(session.begin_turn().into()),
            ("position", [usual]) => return Ok(session.position().unwrap_or(usual.clone())),
            ("end", []) => return Ok(session.end_turn(state)?.into()),
            ("leave", []) => session.leave(1),
            ("breaking", []) => session.keep_loops_whole(1, "has a `break`"),
            ("returning", [loops, function]) => {
                let count = loops.as_usize().unwrap_or(0);
                session.keep_loops_whole(count, "has a `return`");
                session.leave(count);
                return Ok(function.clone());
            }

            ("setting", [namespace, name]) => {
                session.note_change(&Place::Attribute(namespace.clone(), name.to_string()));
            }
            ("namespace", _) => {
                let made = call(state, method, args)?;
                session.note_made(&made);
                return Ok(made);
            }

            ("tojson", [value, rest @ ..]) if holds_figures(value) => {
                return session.json(
                    value,
                    |plain| call(state, method, &[&[plain], rest].concat()),
                    false,
                );
            }
            ("range", _) if args.iter().any(is_open) => {
                session.refuse("`range`");
                return Err(cannot_compute("`range`").into());
            }
            ("tojson" | "range", _) => return call(state, method, args),
            ("join", [separator, list]) if holds_figures(list) => {
                let entries = session
                    .uncertain_entries(list)
                    .unwrap_or_else(|| Entry::all_of(list));
                return session.joined(&entries, &separator.to_string());
            }
            ("join", [separator, rest @ ..]) => return separator.call_method(state, method, rest),
            ("raise_compiler_error", _) if session.depends_on_results() => {
                let message = Args::new(args).text(0, "msg")?;
                session
                    .state()
                    .record(QueryFacts::default(), |_| Effect::Say(message, true));
                return Ok("".into());
            }
            ("raise_compiler_error", _) => {
                return state
                    .lookup("exceptions")
                    .unwrap_or_default()
                    .call_method(state, method, args);
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        }
        Ok(none())
    }
}

pub(in crate::live) fn cannot_compute(operation: &str) -> Diagnostic {
    let message = format!("a script cannot compute {operation} from the values in `results`");
    Diagnostic::error(message).help("paste the values into the SQL, and let the database do that")
}

/// Whether the value itself depends on the record, and not only an item deep inside it.
pub(super) fn is_open(value: &Value) -> bool {
    match value.as_str() {
        Some(text) => has_terms(text),
        None => Figure::of(value).is_some() || is_wrapped(value) || Entry::is_in(value),
    }
}

pub(super) fn holds_figures(value: &Value) -> bool {
    holds_figures_at(value, 0)
}

fn holds_figures_at(value: &Value, depth: usize) -> bool {
    if python::is_only_shared(value) {
        return false;
    }
    is_open(value)
        || (depth <= limits::VALUE_DEPTH
            && python::is_collection(value)
            && contents(value)
                .iter()
                .any(|item| holds_figures_at(item, depth + 1)))
}

impl Session {
    pub fn interpreter(self: &Arc<Self>) -> Value {
        Value::from_object(Interpreter(self.clone()))
    }

    /// Fails the render. It is for a use that can be given no unknown value to go on with.
    pub(super) fn refuse(&self, operation: &str) {
        let progress = &mut self.state().branch.results;
        progress.refusal.get_or_insert(operation.into());
    }

    /// As [`Self::watch`], for a value that a tag or an operator of a symbolic template uses. What
    /// goes to a filter passes, since the interpreter sees that next.
    pub fn watch_operand(self: &Arc<Self>, how: Use, value: &Value) -> Value {
        match how {
            Use::Condition if is_open(value) => self.for_condition(value),
            Use::Test(name) if is_open(value) => {
                self.sample_for_test(name, value).unwrap_or_else(|| {
                    self.refuse(&format!("`is {name}`"));
                    value.clone()
                })
            }
            _ if is_open(value) => value.clone(),
            _ => match self.follow(how, value) {
                Some(followed) => followed,
                None if holds_figures(value) && !matches!(how, Use::Test(_)) => value.clone(),
                None => self.watch(how, value),
            },
        }
    }

    /// Sees a function or a method use a value. `None` if the value has nothing to do with the record.
    pub(in crate::live) fn watch_figures(
        self: &Arc<Self>,
        how: Use,
        value: &Value,
    ) -> Option<Value> {
        if !self.state().needs_symbols
            || (ignores_content(how) && !Entry::is_in(value))
            || !holds_figures(value)
        {
            return None;
        }

        match (how, Figure::of(value), value.as_str()) {
            (Use::Key | Use::Format(_), Some(figure), _)
                if self.node_of_status(figure.term).is_some() =>
            {
                return Some(self.with_status_decided(value));
            }
            (Use::Format(format), Some(figure), _) => return Some(self.formatted(figure, format)),
            (Use::Method("strip"), _, Some(text)) => {
                return Some(self.trimmed_text(text).to_string().into());
            }
            (Use::Method(name) | Use::Filter(name) | Use::Argument(name), ..) => {
                self.refuse(&format!("`{}`", name.trim_start_matches('_')));
            }
            (Use::Pairing, ..) => self.refuse("`zip` or its like"),
            _ => self.refuse("this"),
        }
        Some(value.clone())
    }
}
