//! Tests, comparisons and arithmetic on figures.

use std::sync::Arc;

use minijinja::State;
use minijinja::value::ValueKind;

use super::figure::Figure;
use super::interpreter::{holds_figures, is_open};
use super::lists::Entry;
use super::text::has_terms;
use crate::ir::{Operator, TermType};
use crate::jinja::{Fields, Outcome, Value, python};
use crate::live::Session;

impl Session {
    /// A value that is true if this one is in the run, and that is this one if so.
    pub(super) fn for_condition(self: &Arc<Self>, value: &Value) -> Value {
        match value.as_str() {
            Some(text) if has_terms(text) && !self.has_content(text, false) => "".into(),
            Some(_) => value.clone(),
            None if value.kind() == ValueKind::Seq && Entry::is_in(value) => {
                if self.has_any(&Entry::all_of(value)) {
                    return value.clone();
                }
                Vec::<Value>::new().into()
            }
            None => self.settled_value(value),
        }
    }

    /// A value for which a test such as `is none` comes out as for this one. `None` if there is none.
    pub(super) fn sample_for_test(self: &Arc<Self>, test: &str, value: &Value) -> Option<Value> {
        const OF_TYPE: [&str; 9] = [
            "none", "string", "number", "integer", "float", "boolean", "mapping", "iterable",
            "sequence",
        ];

        if matches!(test, "defined" | "undefined") && !self.is_unknown(value) {
            return Some(value.clone());
        }
        let value = self.with_status_decided(&self.settled_value(value));
        if !is_open(&value) {
            return Some(value);
        }
        if !OF_TYPE.contains(&test) || (self.is_unknown(&value) && test != "none") {
            return None;
        }

        let term_type = Figure::of(&value).map(|it| self.terms().type_of(it.term));
        Some(match term_type {
            Some(TermType::Bool) => true.into(),
            Some(TermType::Integer) => 1.into(),
            Some(TermType::Float) => 1.5.into(),
            Some(TermType::Text) => "text".into(),
            Some(TermType::Time) | None => value,
        })
    }

    /// The outcome of a test that a filter such as `selectattr` names.
    pub(super) fn passes(
        self: &Arc<Self>,
        state: &mut State,
        test: &str,
        value: &Value,
        rest: &[Value],
    ) -> Outcome<bool> {
        if let (Some(operator), [other]) = (python::comparison_named(test), rest) {
            return self.compare(state, value, operator, other);
        }
        match self.sample_for_test(test, value) {
            Some(value) => state.perform_test(test, &[&[value], rest].concat()),
            None => Ok(self.unknown_from(&format!("`{test}`"), value).is_true()),
        }
    }

    pub(super) fn compare(
        self: &Arc<Self>,
        state: &mut State,
        left: &Value,
        operator: &str,
        right: &Value,
    ) -> Outcome<bool> {
        let mut natively = |left: &Value, right: &Value| -> Outcome<bool> {
            let operands = [left.clone(), operator.into(), right.clone()];
            Ok(state.apply_filter("__compare", &operands)?.is_true())
        };

        // Statuses for which the comparison comes out the same need no cases of their own.
        if let Some(node) = Figure::of(left).and_then(|it| self.node_of_status(it.term))
            && !holds_figures(right)
        {
            let possible = self.terms().statuses[&node].clone();
            let mut wanted = vec![];
            for status in possible {
                if natively(&status.into(), right)? {
                    wanted.push(status);
                }
            }
            let test = self.terms().has_status(&node, &wanted);
            return Ok(self.ask(test));
        }

        let mut left = self.with_status_decided(left);
        let mut right = self.with_status_decided(right);
        if !operator.starts_with(['<', '>']) {
            left = self.settled_value(&left);
            right = self.settled_value(&right);
        }
        let looks_at_keys = operator.ends_with("in") && right.kind() == ValueKind::Map;
        if !holds_figures(&left) && (looks_at_keys || !holds_figures(&right)) {
            return natively(&left, &right);
        }

        let outcome = match operator {
            "==" => self.are_equal(&left, &right),
            "!=" => self.are_equal(&left, &right).map(|it| !it),
            "in" => self.contains(&right, &left),
            "not in" => self.contains(&right, &left).map(|it| !it),
            "<" => self.by_terms(Operator::Compare("<"), &left, &right),
            "<=" => self.by_terms(Operator::Compare("<="), &left, &right),
            ">" => self.by_terms(Operator::Compare(">"), &left, &right),
            _ => self.by_terms(Operator::Compare(">="), &left, &right),
        };
        Ok(outcome.unwrap_or_else(|| self.unknown_from(&format!("`{operator}`"), &left).is_true()))
    }

    /// `None`, here and below, means that a script cannot tell.
    fn are_equal(self: &Arc<Self>, left: &Value, right: &Value) -> Option<bool> {
        for (one, other) in [(left, right), (right, left)] {
            let is_empty = other.len() == Some(0) && other.kind() == one.kind();
            if is_empty || other.is_none() {
                return Some(is_empty && !self.for_condition(one).is_true());
            }
        }
        self.by_terms(Operator::Compare("=="), left, right)
    }

    fn contains(self: &Arc<Self>, container: &Value, item: &Value) -> Option<bool> {
        if container.kind() != ValueKind::Seq {
            return self.by_terms(Operator::Contains, container, item);
        }

        let item = self.term_of(item)?;
        let mut any = self.terms().truth(false);
        for entry in container.items().into_iter().map(Entry::of) {
            let other = self.term_of(&entry.item)?;
            let mut terms = self.terms();
            terms.common_type(item, other)?;
            let is_equal = terms.apply(Operator::Compare("=="), &[item, other], TermType::Bool);
            let found = terms.all_of(&entry.under(&[super::terms::condition(is_equal, true)]).when);
            any = terms.either(any, found);
        }
        Some(self.ask(any))
    }

    fn by_terms(&self, operator: Operator, left: &Value, right: &Value) -> Option<bool> {
        let operands = [self.term_of(left)?, self.term_of(right)?];
        let common = self.terms().common_type(operands[0], operands[1])?;
        let is_right = match operator {
            Operator::Contains => common == TermType::Text,
            Operator::Compare("==") => true,
            // The engine may order text in another way than Python does.
            _ => common != TermType::Text,
        };
        let test = is_right.then(|| self.terms().apply(operator, &operands, TermType::Bool))?;
        Some(self.ask(test))
    }

    pub(super) fn arithmetic(
        self: &Arc<Self>,
        sign: char,
        left: &Value,
        right: &Value,
    ) -> Option<Value> {
        let is_text = |value: &Value| match Figure::of(value) {
            Some(figure) => {
                self.terms().type_of(figure.term) == TermType::Text && !self.is_unknown(value)
            }
            None => value.as_str().is_some(),
        };
        if sign == '+' && is_text(left) && is_text(right) {
            return Some(format!("{left}{right}").into());
        }

        let left = self.term_of(left)?;
        let right = self.term_of(right)?;
        let mut terms = self.terms();
        if !terms.type_of(left).is_number() || !terms.type_of(right).is_number() {
            return None;
        }
        let term = terms.arithmetic(sign, left, right);
        drop(terms);
        Some(self.value_of(term))
    }
}
