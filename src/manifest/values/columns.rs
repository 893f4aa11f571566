//! What a node's YAML entry describes: its columns, its constraints and its descriptions.

use super::view::NodeView;
use super::{dict, distinct, empty_list, filled, merged, part};
use crate::jinja::{Fields, Template, Value, none};

/// The keys of a column's entry that are not shown as they stand.
const NOT_EXTRA: [&str; 2] = ["tests", "data_tests"];

/// A description, rendered. If that failed, both parts are errors for whoever reads them.
pub(super) struct Description {
    pub text: Value,
    /// The unique ids of the docs blocks in it.
    pub blocks: Value,
}

impl NodeView {
    pub(super) fn describe(&self, written: Option<String>) -> Description {
        let place = self.entry_place.as_ref().unwrap_or(&self.place);
        let template = Template::detached(written.unwrap_or_default(), place.clone());
        match self.surroundings.docs.describe(&template, &self.package) {
            Ok((text, blocks)) => Description {
                text: text.into(),
                blocks: blocks.into(),
            },
            Err(error) => {
                let context = format!("in a description of `{}`", self.name);
                let error = error.note(context, Some(place.clone()));
                let error = Value::from(minijinja::Error::from(error));
                Description {
                    text: error.clone(),
                    blocks: error,
                }
            }
        }
    }
}

pub(super) fn all(node: &NodeView) -> Value {
    let mut columns = vec![];
    for entry in node.entry.list("columns") {
        if let Some(name) = entry.text("name") {
            columns.push((name.clone(), column(node, &name, &entry)));
        }
    }
    dict(columns)
}

/// `meta` and `tags` may stand in a column's `config` or beside it, and are shown in both places.
fn column(node: &NodeView, name: &str, entry: &Value) -> Value {
    let config = part(entry, "config");
    let meta = merged([&part(entry, "meta"), &part(&config, "meta")]);
    let tags = Value::from(distinct([entry.list("tags"), config.list("tags")].concat()));
    let description = node.describe(entry.text("description"));
    let constraints = entry
        .list("constraints")
        .iter()
        .map(constraint)
        .collect::<Vec<_>>();

    let mut members: Vec<(Value, Value)> = vec![
        ("name".into(), name.into()),
        ("description".into(), description.text),
        ("meta".into(), meta.clone()),
        ("data_type".into(), entry.field("data_type").into()),
        ("constraints".into(), constraints.into()),
        ("quote".into(), entry.field("quote").into()),
        (
            "config".into(),
            dict([("meta", meta), ("tags", tags.clone())]),
        ),
        ("tags".into(), tags),
        ("granularity".into(), entry.field("granularity").into()),
        ("doc_blocks".into(), description.blocks),
    ];
    let known = members.len();
    for (key, value) in entry.entries() {
        let is_known = members[..known].iter().any(|(member, _)| *member == key);
        if !is_known && !NOT_EXTRA.contains(&key.as_str().unwrap_or_default()) {
            members.push((key, value));
        }
    }
    dict(members)
}

fn constraint(given: &Value) -> Value {
    let defaults = [
        ("type", none()),
        ("name", none()),
        ("expression", none()),
        ("warn_unenforced", true.into()),
        ("warn_unsupported", true.into()),
        ("to", none()),
        ("to_columns", empty_list()),
    ];
    filled(defaults, given)
}

/// The constraints of a model as a whole.
pub(super) fn of_model(entry: &Value) -> Vec<Value> {
    let mut constraints = vec![];
    for given in entry.list("constraints") {
        let columns = filled([("columns", empty_list())], &given);
        constraints.push(merged([&constraint(&given), &columns]));
    }
    constraints
}
