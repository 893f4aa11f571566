//! Which uses of a stand-in the script can follow. Any other gives the stand-in up, so none gives a wrong value.

use minijinja::value::ValueKind;

use super::result::{Part, Shape};
use super::time::Time;
use super::{Effect, Session};
use crate::ir::{Placeholder, Question, Reading};
use crate::jinja::{Fields, Use, Value, none};

/// Filters that only move or paste what a list or a text holds.
const CARRY_ITEMS: [&str; 14] = [
    "first", "last", "list", "join", "map", "reverse", "length", "count", "items", "attr", "batch",
    "is_list", "__for", "__item",
];
const CARRY_TEXT: [&str; 9] = [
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

pub(super) fn placeholder_of(question: Question) -> Option<Placeholder> {
    let (Question::NoRows { fetch } | Question::Reading { fetch, .. }) = question else {
        return None;
    };
    Some(Placeholder::Fetched { fetch, reading: 0 })
}

impl Session {
    /// The value for the template to go on with.
    pub fn watch(&self, how: Use, value: &Value) -> Value {
        let followed = match (value.downcast_object_ref::<Part>(), value.as_str()) {
            (Some(part), _) if part.is_stand_in() => self.follow_result(how, part, value),
            (_, Some(text)) => self.follow_text(how, text),
            _ if is_carried(how, value.downcast_object_ref::<Time>().is_none()) => {
                Some(value.clone())
            }
            _ => None,
        };
        followed.unwrap_or_else(|| {
            self.inspect_all(value, 0);
            value.clone()
        })
    }

    fn follow_result(&self, how: Use, part: &Part, value: &Value) -> Option<Value> {
        match (part.shape, how) {
            (Shape::Cell(column), Use::Test("none")) => {
                Some(if part.passes(column, Reading::IsNone) {
                    none()
                } else {
                    value.clone()
                })
            }
            (
                Shape::Cell(column),
                Use::Compare {
                    operator: "==" | "!=",
                    constant,
                },
            ) if constant.is_none() => Some(if part.passes(column, Reading::IsNone) {
                none()
            } else {
                "".into()
            }),
            // The first item of no rows is undefined.
            (
                Shape::Cell(_) | Shape::Row(_),
                Use::Test("defined" | "undefined") | Use::Filter("default" | "d"),
            ) => Some(if self.has_no_rows(part.fetch) {
                Value::UNDEFINED
            } else {
                value.clone()
            }),
            (Shape::Cell(_), Use::Filter("trim") | Use::Method("strip")) => {
                self.follow_text(how, &value.to_string())
            }
            (Shape::Cell(_), Use::Test(_)) | (Shape::Count, Use::Test(_) | Use::Filter(_)) => None,
            (Shape::Count, Use::Compare { operator, constant }) => {
                let only_emptiness =
                    constant.as_i64()? == if matches!(operator, ">=" | "<") { 1 } else { 0 };
                only_emptiness.then(|| usize::from(!self.has_no_rows(part.fetch)).into())
            }
            (shape, _) => is_carried(how, !matches!(shape, Shape::Cell(_) | Shape::Count))
                .then(|| value.clone()),
        }
    }

    fn follow_text(&self, how: Use, text: &str) -> Option<Value> {
        let placeholders: Vec<_> = Placeholder::all_in(text)
            .filter(|(_, placeholder)| matches!(placeholder, Placeholder::Fetched { .. }))
            .collect();
        let margin = text.len() - text.trim_start().len();
        match (how, &placeholders[..]) {
            (
                Use::Filter("trim") | Use::Method("strip"),
                [(range, Placeholder::Fetched { fetch, reading })],
            ) if range.len() == text.trim().len() => {
                let (column, kind) = match &self.state().asked.get(*fetch)?.effect {
                    Effect::Fetch(query) => query.readings.get(*reading)?.clone(),
                    _ => return None,
                };
                let reading = if kind == Reading::Text {
                    self.reading(*fetch, column, Reading::Trimmed)
                } else {
                    *reading
                };
                Some(
                    Placeholder::Fetched {
                        fetch: *fetch,
                        reading,
                    }
                    .marker()
                    .into(),
                )
            }
            // Spaces at the edge of a fetched value would go, and its text may be empty.
            (Use::Filter("trim") | Use::Method("strip"), _) => placeholders
                .iter()
                .all(|(range, _)| range.start > margin && range.end < text.trim_end().len())
                .then(|| text.into()),
            (Use::Condition | Use::Filter("default" | "d"), _) => (placeholders.is_empty()
                || placeholders
                    .iter()
                    .map(|(range, _)| range.len())
                    .sum::<usize>()
                    < text.len())
            .then(|| text.into()),
            _ => is_carried(how, false).then(|| text.into()),
        }
    }

    /// Gives up every stand-in in a value.
    fn inspect_all(&self, value: &Value, depth: usize) {
        if let Some(text) = value.as_str() {
            self.state()
                .inspected
                .extend(Placeholder::all_in(text).map(|(_, placeholder)| placeholder));
        } else if let Some(part) = value.downcast_object_ref::<Part>() {
            self.state()
                .inspected
                .extend(part.is_stand_in().then_some(Placeholder::Fetched {
                    fetch: part.fetch,
                    reading: 0,
                }));
        } else if let Some(time) = value.downcast_object_ref::<Time>() {
            time.inspect();
        } else if depth <= crate::limits::VALUE_DEPTH && !is_project_data(value) {
            let inner = if value.kind() == ValueKind::Map {
                value
                    .entries()
                    .into_iter()
                    .flat_map(|(key, item)| [key, item])
                    .collect()
            } else {
                value.items()
            };
            inner
                .iter()
                .for_each(|item| self.inspect_all(item, depth + 1));
        }
    }
}

/// Not a container, or one that templates cannot put a stand-in into.
fn is_project_data(value: &Value) -> bool {
    match value.kind() {
        ValueKind::Map => value
            .downcast_object_ref::<std::collections::BTreeMap<String, Value>>()
            .is_some(),
        kind => !matches!(kind, ValueKind::Seq | ValueKind::Iterable),
    }
}

/// Whether a use passes a value on without depending on the stand-ins in it.
fn is_carried(how: Use, is_container: bool) -> bool {
    match how {
        Use::Condition | Use::Method("__pasted" | "format" | "join") => true,
        Use::Filter(name) => {
            CARRY_TEXT.contains(&name) || is_container && CARRY_ITEMS.contains(&name)
        }
        Use::Test(name) => TESTS_OF_TYPE.contains(&name),
        Use::Compare {
            operator: "==" | "!=",
            constant,
        } => constant.is_none(),
        Use::Inspect | Use::Compare { .. } | Use::Method(_) => false,
    }
}
