//! A value that the script computes from the record of the run, as templates see it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use minijinja::State;
use minijinja::value::{Object, ObjectRepr, ValueKind};

use super::terms::marker;
use crate::ir::{Operator, ResultField, Term, TermType};
use crate::jinja::{Args, Outcome, Value, none, python};
use crate::live::Session;
use crate::live::clock::is_portable;

#[derive(Debug)]
pub(super) struct Figure {
    session: Arc<Session>,
    pub term: usize,
    /// It is about to be printed as an item of a list or a dict.
    is_item: AtomicBool,
}

impl Figure {
    pub fn of(value: &Value) -> Option<&Self> {
        value.downcast_object_ref()
    }

    fn term_type(&self) -> TermType {
        self.session.terms().type_of(self.term)
    }

    fn time(&self, format: &str) -> Value {
        let operator = Operator::Time(format.into());
        let term = self
            .session
            .terms()
            .apply(operator, &[self.term], TermType::Text);
        self.session.value_of(term)
    }
}

impl Object for Figure {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let own = Value::from_dyn_object(self.clone());
        match key.as_str() {
            Some("__class__") => {
                self.is_item.store(true, Relaxed);
                None
            }
            // dbt's statuses are members of an enum.
            Some("value") if self.session.node_of_status(self.term).is_some() => Some(own),
            _ => Some(self.session.unknown_from(&format!("`.{key}`"), &own)),
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        let session = &self.session;
        let value = session.settled_value(&Value::from_dyn_object(self.clone()));
        let Some(figure) = Self::of(&value) else {
            return value.is_true();
        };
        if session.node_of_status(figure.term).is_some() {
            return true;
        }

        let empty = match figure.term_type() {
            TermType::Bool => return session.ask(figure.term),
            TermType::Time => return true,
            TermType::Text => session.terms().text(""),
            TermType::Integer | TermType::Float => session.terms().integer(0),
        };
        let is_empty = session.terms().apply(
            Operator::Compare("=="),
            &[figure.term, empty],
            TermType::Bool,
        );
        !session.ask(is_empty)
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        let session = &self.session;
        let own = session.with_status_decided(&Value::from_dyn_object(self.clone()));
        if Self::of(&own).is_none() {
            return own.call_method(state, method, args);
        }

        let format = Args::new(args).optional_text(0, "format")?;
        let filter = match (self.term_type(), method, format) {
            (TermType::Time, "strftime", Some(format)) if is_portable(&format) => {
                return Ok(self.time(&format));
            }
            (TermType::Time, "isoformat", None) => return Ok(self.time("%Y-%m-%dT%H:%M:%S.%f")),
            (TermType::Text, "strip", None) => "trim",
            (TermType::Text, "replace" | "upper" | "lower", _) => method,
            _ => return Ok(session.unknown_from(&format!("`{method}`"), &own)),
        };
        session.filter(state, filter, &[&[own], args].concat())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        let session = &self.session;
        let term = session.narrowed(self.term, |test| session.known(test));
        let printed = marker(session.terms().printed(term));
        if self.is_item.swap(false, Relaxed) && self.term_type() == TermType::Text {
            return write!(f, "'{printed}'");
        }
        f.write_str(&printed)
    }
}

impl Session {
    /// The value for a term. It is a figure unless the term is a constant.
    pub(super) fn value_of(self: &Arc<Self>, term: usize) -> Value {
        let term = self.narrowed(term, |test| self.known(test));
        match self.terms().term(term) {
            Term::None => return none(),
            Term::Bool(truth) => return (*truth).into(),
            Term::Text(text) => return text.as_str().into(),
            Term::Number(text) => {
                return python::parse_json(text).ok().flatten().unwrap_or_default();
            }
            _ => {}
        }

        let mut state = self.state();
        state.needs_symbols = true;
        state.branch.results.figure_count += 1;
        Value::from_object(Figure {
            session: self.clone(),
            term,
            is_item: AtomicBool::new(false),
        })
    }

    /// `None` for a value that no term can hold, such as a list.
    pub(super) fn term_of(&self, value: &Value) -> Option<usize> {
        if let Some(figure) = Figure::of(value) {
            return Some(figure.term);
        }
        if let Some(text) = value.as_str() {
            return self.term_of_text(text);
        }

        let mut terms = self.terms();
        match value.kind() {
            ValueKind::None => Some(terms.none()),
            ValueKind::Bool => Some(terms.truth(value.is_true())),
            ValueKind::Number if value.is_integer() => Some(terms.integer(value.as_i64()?)),
            ValueKind::Number if f64::try_from(value.clone()).is_ok_and(f64::is_finite) => {
                Some(terms.add(Term::Number(python::text(value).ok()?), TermType::Float))
            }
            _ => None,
        }
    }

    /// The outcome of an operation that a script cannot do.
    pub(super) fn unknown(self: &Arc<Self>, operation: &str) -> Value {
        let number = {
            let progress = &mut self.state().branch.results;
            progress.unknown_count += 1;
            progress.unknown_count
        };
        let term = self
            .terms()
            .add(Term::Unknown(operation.into(), number), TermType::Text);
        self.value_of(term)
    }

    /// As [`Self::unknown`], but the first such operation is the one to blame.
    pub(super) fn unknown_from(self: &Arc<Self>, operation: &str, operand: &Value) -> Value {
        let term = Figure::of(operand).map(|it| self.terms().term(it.term).clone());
        match term {
            Some(Term::Unknown(first, _)) => self.unknown(&first),
            _ => self.unknown(operation),
        }
    }

    pub(super) fn is_unknown(&self, value: &Value) -> bool {
        Figure::of(value).is_some_and(|it| matches!(self.terms().term(it.term), Term::Unknown(..)))
    }

    pub(super) fn node_of_status(&self, term: usize) -> Option<String> {
        match self.terms().term(term) {
            Term::Field(node, ResultField::Status) => Some(node.clone()),
            _ => None,
        }
    }

    /// Follows the choices that depend on a status, for as long as `answer` decides them.
    fn narrowed(&self, mut term: usize, answer: impl Fn(usize) -> Option<bool>) -> usize {
        loop {
            let Term::Apply(Operator::Choose, operands) = self.terms().term(term).clone() else {
                return term;
            };
            if !matches!(self.terms().term(operands[0]), Term::HasStatus(..)) {
                return term;
            }
            match answer(operands[0]) {
                Some(true) => term = operands[1],
                Some(false) => term = operands[2],
                None => return term,
            }
        }
    }

    /// The value, once it is decided whether it is none.
    pub(super) fn settled_value(self: &Arc<Self>, value: &Value) -> Value {
        let Some(figure) = Figure::of(value) else {
            return value.clone();
        };
        let term = self.narrowed(figure.term, |test| Some(self.ask(test)));
        let may_be_none = matches!(
            self.terms().term(term),
            Term::Apply(Operator::Choose, _) | Term::Unknown(..)
        );
        if may_be_none {
            let is_none = self
                .terms()
                .apply(Operator::IsNone, &[term], TermType::Bool);
            if self.ask(is_none) {
                return none();
            }
        }
        self.value_of(term)
    }

    /// The value, with its text in place of a status.
    pub(super) fn with_status_decided(&self, value: &Value) -> Value {
        let Some(node) = Figure::of(value).and_then(|it| self.node_of_status(it.term)) else {
            return value.clone();
        };
        let possible = self.terms().statuses[&node].clone();
        let status = possible.into_iter().find(|status| {
            let test = self.terms().has_status(&node, &[status]);
            self.ask(test)
        });
        status.unwrap_or_default().into()
    }
}
