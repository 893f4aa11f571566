//! Which uses of a placeholder the script can follow.
//!
//! Only the uses that are listed here are allowed. Any other gives the placeholder up, so that no
//! template computes with a marker as if it were the value.

use std::ops::Range;
use std::sync::Arc;

use minijinja::value::ValueKind;

use super::Session;
use super::clock::Time;
use super::guards::edit_named;
use super::result::{Part, Shape};
use crate::ir::{Operator, Placeholder};
use crate::jinja::{Fields, Use, Value, none, python};
use crate::limits;

/// Filters that only move or count the items of a container.
const FILTERS_OF_ITEMS: [&str; 14] = [
    "first", "last", "list", "join", "map", "reverse", "length", "count", "items", "attr", "batch",
    "is_list", "__for", "__item",
];

/// Filters that pass a text on whole.
const FILTERS_OF_TEXT: [&str; 9] = [
    "string",
    "as_text",
    "as_bool",
    "as_number",
    "as_native",
    "safe",
    "indent",
    "default",
    "d",
];

/// Tests whose outcome is the same for every text.
const TESTS_OF_TYPE: [&str; 9] = [
    "none",
    "defined",
    "undefined",
    "string",
    "mapping",
    "iterable",
    "sequence",
    "number",
    "boolean",
];

impl Session {
    /// Sees a template use a value, and gives the value that it is to go on with.
    pub fn watch(self: &Arc<Self>, how: Use, value: &Value) -> Value {
        if let Use::Change(method, argument) = how {
            self.note_method(value, method, argument);
            return value.clone();
        }
        if let Some(followed) = self.watch_figures(how, value) {
            return followed;
        }
        // A macro asks this of each argument that has a default. No content changes the answer.
        if matches!(how, Use::Test("__absent")) {
            return value.clone();
        }
        if let Some(followed) = self.follow_types(how, value) {
            return followed;
        }
        if let Some(followed) = self.follow(how, value) {
            return followed;
        }
        self.inspect_all(value, 0);
        value.clone()
    }

    /// `None`, here and in the functions below, means that the script cannot follow this use.
    pub(super) fn follow(&self, how: Use, value: &Value) -> Option<Value> {
        if let Some(part) = value.downcast_object_ref::<Part>()
            && part.is_placeholder()
        {
            return self.follow_result(how, part, value);
        }
        if let Some(text) = value.as_str() {
            return self.follow_text(how, text);
        }

        let is_time = value.downcast_object_ref::<Time>().is_some();
        if ignores_content(how) || (!is_time && only_moves_items(how)) {
            return Some(value.clone());
        }
        None
    }

    /// A test on a result is decided by the branch. The template then goes on with a value for
    /// which the test has that outcome.
    fn follow_result(&self, how: Use, part: &Part, value: &Value) -> Option<Value> {
        match (part.shape, how) {
            (Shape::Cell(column), Use::Test("none")) => {
                let is_none = self.is_none(&part.subject(column));
                Some(if is_none { none() } else { value.clone() })
            }
            (Shape::Cell(column), Use::Compare { operator, constant }) => {
                self.cell_compared(&part.subject(column), operator, constant)
            }
            (
                Shape::Cell(_) | Shape::Row(_),
                Use::Test("defined" | "undefined") | Use::Filter("default" | "d"),
            ) => {
                // The first item of no rows is undefined.
                if self.has_no_rows(part.fetch) {
                    return Some(Value::UNDEFINED);
                }
                Some(value.clone())
            }
            (Shape::Cell(column), Use::Filter(name @ ("trim" | "lower" | "upper"))) => {
                Some(self.edited(part.subject(column), edit_named(name)?))
            }
            (Shape::Cell(column), Use::Test(test)) => {
                self.of_same_type(&part.subject(column), test)
            }
            (Shape::Count, Use::Test(_) | Use::Filter(_)) => None,
            (Shape::Count, Use::Compare { operator, constant }) => {
                if !only_tests_emptiness(operator, constant) {
                    return None;
                }
                Some(usize::from(!self.has_no_rows(part.fetch)).into())
            }
            _ if ignores_content(how) => Some(value.clone()),
            _ if !part.is_scalar() && only_moves_items(how) => Some(value.clone()),
            _ => None,
        }
    }

    fn follow_text(&self, how: Use, text: &str) -> Option<Value> {
        if let Some(subject) = self.subject_of(text)
            && !self.fetches_only_types(text)
        {
            match how {
                Use::Compare { operator, constant } => {
                    return self.text_compared(&subject, operator, constant);
                }
                Use::Filter(name @ ("lower" | "upper"))
                | Use::Method(name @ ("lower" | "upper")) => {
                    return Some(self.edited(subject, edit_named(name)?));
                }
                Use::Condition => {
                    let compared = self.text_compared(&subject, "==", &"".into())?;
                    let is_empty = compared.as_str() == Some("");
                    return Some(if is_empty { compared } else { text.into() });
                }
                _ => {}
            }
        }

        match how {
            Use::Filter("trim") | Use::Method("strip") => self.follow_trim(text),
            Use::Condition | Use::Filter("default" | "d") if may_be_empty(text) => None,
            Use::Compare {
                operator: "==" | "!=",
                constant,
            } if constant.as_str() == Some("") && !may_be_empty(text) => Some(text.into()),
            _ if ignores_content(how) => Some(text.into()),
            _ => None,
        }
    }

    fn follow_trim(&self, text: &str) -> Option<Value> {
        if let Some(subject) = self.subject_of(text.trim()) {
            return Some(self.edited(subject, Operator::Trim));
        }

        // A fetched value at an edge of the text may have spaces of its own, which would have to go.
        let start = text.len() - text.trim_start().len();
        let end = text.trim_end().len();
        for (range, _) in fetched_in(text) {
            if range.start <= start || range.end >= end {
                return None;
            }
        }
        Some(text.into())
    }

    /// Gives up every placeholder in a value.
    fn inspect_all(&self, value: &Value, depth: usize) {
        if let Some(text) = value.as_str() {
            let placeholders = Placeholder::all_in(text).map(|(_, placeholder)| placeholder);
            self.state().branch.inspected.extend(placeholders);
        } else if let Some(part) = value.downcast_object_ref::<Part>() {
            part.inspect();
        } else if let Some(time) = value.downcast_object_ref::<Time>() {
            time.inspect();
        } else if depth <= limits::VALUE_DEPTH {
            for inner in contents(value) {
                self.inspect_all(&inner, depth + 1);
            }
        }
    }
}

/// The keys and items of a container that may hold a placeholder.
pub(super) fn contents(value: &Value) -> Vec<Value> {
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => value.items(),
        ValueKind::Map => {
            let entries = python::held_entries(value).into_iter();
            entries.flat_map(|(key, item)| [key, item]).collect()
        }
        _ => vec![],
    }
}

/// The placeholders for fetched values in a text, each with its place.
fn fetched_in(text: &str) -> Vec<(Range<usize>, Placeholder)> {
    Placeholder::all_in(text)
        .filter(|(_, placeholder)| matches!(placeholder, Placeholder::Fetched { .. }))
        .collect()
}

/// Whether a text is made of fetched values alone, so that only the run knows if it is empty.
fn may_be_empty(text: &str) -> bool {
    let fetched_length: usize = fetched_in(text).iter().map(|(range, _)| range.len()).sum();
    !text.is_empty() && fetched_length == text.len()
}

/// Whether comparing a count with this constant comes out the same for every count above zero.
fn only_tests_emptiness(operator: &str, constant: &Value) -> bool {
    match operator {
        ">=" | "<" => constant.as_i64() == Some(1),
        _ => constant.as_i64() == Some(0),
    }
}

fn compares_with_none(how: Use) -> bool {
    matches!(how, Use::Compare { operator: "==" | "!=", constant } if constant.is_none())
}

/// Whether a use passes any value on without depending on the placeholders in it.
pub(super) fn ignores_content(how: Use) -> bool {
    match how {
        Use::Condition | Use::Pairing | Use::Method("__pasted" | "format" | "join") => true,
        Use::Filter(name) => FILTERS_OF_TEXT.contains(&name),
        Use::Test(name) => TESTS_OF_TYPE.contains(&name),
        Use::Compare { .. } => compares_with_none(how),
        Use::Inspect
        | Use::Argument(_)
        | Use::Method(_)
        | Use::Key
        | Use::Format(_)
        | Use::Change(..) => false,
    }
}

/// Whether a use is harmless on a container. On a text it would take a marker apart.
fn only_moves_items(how: Use) -> bool {
    matches!(how, Use::Filter(name) if FILTERS_OF_ITEMS.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marker() -> String {
        let placeholder = Placeholder::Fetched {
            fetch: 0,
            reading: 0,
        };
        placeholder.marker()
    }

    fn is_followed(how: Use, value: impl Into<Value>) -> bool {
        let session = Session::for_test();
        session.watch(how, &value.into());
        !session.is_void()
    }

    #[test]
    fn a_list_of_placeholders_can_be_measured_but_a_text_cannot() {
        assert!(is_followed(Use::Filter("length"), vec![marker()]));
        assert!(!is_followed(Use::Filter("length"), marker()));
        assert!(!is_followed(Use::Filter("sort"), vec![marker()]));
    }

    #[test]
    fn fixed_text_around_a_placeholder_settles_truth_and_trimming() {
        assert!(is_followed(Use::Condition, format!("a{}", marker())));
        assert!(!is_followed(Use::Condition, marker()));

        let trim = Use::Filter("trim");
        assert!(is_followed(trim, format!(" '{}' ", marker())));
        assert!(!is_followed(trim, format!("a {} ", marker())));
    }

    #[test]
    fn a_count_can_be_tested_only_for_emptiness() {
        assert!(only_tests_emptiness(">", &0.into()));
        assert!(only_tests_emptiness("<", &1.into()));
        assert!(!only_tests_emptiness(">", &1.into()));
        assert!(!only_tests_emptiness("==", &"0".into()));
    }
}
