//! What changed in a node's config and in its columns' types, each as one line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value as Json;

use super::snapshot::facts::{Constraint, Index};
use super::snapshot::{Facts, Header, Snapshot};
use crate::manifest::Kind;

/// The settings that no script holds.
const OUTSIDE_SCRIPTS: [&str; 3] = ["access", "group", "tags"];

/// A setting or a column's type, before and after. Null stands for none.
#[derive(Debug, PartialEq)]
pub struct Altered {
    pub name: String,
    pub old: Json,
    pub new: Json,
}

impl Altered {
    pub(super) fn may_change_script(&self) -> bool {
        !OUTSIDE_SCRIPTS.contains(&self.name.as_str())
    }
}

impl fmt::Display for Altered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}: {} -> {}",
            self.name,
            in_words(&self.old),
            in_words(&self.new)
        )
    }
}

fn in_words(value: &Json) -> String {
    match value {
        Json::Null => "none".into(),
        Json::String(text) => text.clone(),
        Json::Array(items) => {
            let items: Vec<String> = items.iter().map(in_words).collect();
            format!("[{}]", items.join(", "))
        }
        other => other.to_string(),
    }
}

/// Each setting by its name. That of a mapping's entry has a dot, as in `grants.select`.
#[derive(Default)]
struct Settings(BTreeMap<String, Json>);

pub(super) fn between(before: &Snapshot, after: &Snapshot) -> Vec<Altered> {
    let mut old = Settings::default();
    let mut new = Settings::default();
    if let (Some(was), Some(now)) = (&before.header.facts, &after.header.facts) {
        old.add_facts(before, was);
        new.add_facts(after, now);
    } else {
        old.add_oldest_fields(&before.header);
        new.add_oldest_fields(&after.header);
    }

    let kind = kind_of(after);
    let names: BTreeSet<&String> = old.0.keys().chain(new.0.keys()).collect();
    let mut altered = vec![];
    for name in names {
        let setting = Altered {
            name: name.clone(),
            old: old.get(name, kind),
            new: new.get(name, kind),
        };
        if in_words(&setting.old) != in_words(&setting.new) {
            altered.push(setting);
        }
    }
    altered
}

fn kind_of(snapshot: &Snapshot) -> Kind {
    let kinds = [Kind::Seed, Kind::Snapshot, Kind::Test, Kind::Function];
    let named = kinds
        .into_iter()
        .find(|kind| kind.name() == snapshot.resource_type());
    named.unwrap_or(Kind::Model)
}

impl Settings {
    fn get(&self, name: &str, kind: Kind) -> Json {
        match self.0.get(name) {
            Some(value) => value.clone(),
            None => kind.default_setting(name),
        }
    }

    fn add(&mut self, name: &str, value: impl Into<Json>) {
        match value.into() {
            Json::Null => {}
            Json::Object(entries) => {
                for (key, value) in entries {
                    self.add(&format!("{name}.{key}"), value);
                }
            }
            value => {
                self.0.insert(name.to_owned(), value);
            }
        }
    }

    fn add_list(&mut self, name: &str, items: Vec<String>) {
        if !items.is_empty() {
            self.add(name, items);
        }
    }

    /// The settings that every release has recorded.
    fn add_oldest_fields(&mut self, header: &Header) {
        self.add("relation", header.relation.clone());
        self.add("materialized", header.materialization.clone());
        self.add("incremental_strategy", header.strategy.clone());
        self.add_list("unique_key", header.key.clone());
        self.add("on_schema_change", header.on_schema_change.clone());
    }

    fn add_facts(&mut self, snapshot: &Snapshot, facts: &Facts) {
        for (name, value) in &facts.config {
            self.add(name, value.clone());
        }

        if let Some(built) = &facts.builds {
            // The relation tells what these come to.
            self.0.remove("alias");
            self.0.remove("schema");
            self.add("relation", snapshot.header.relation.clone());
            self.add("database", built.database.clone());
        }
        if let Some(history) = &facts.history {
            self.add(
                "snapshot_get_time or snapshot_hash_arguments",
                history.macros.as_str(),
            );
        } else {
            self.add("materialized", snapshot.header.materialization.clone());
        }

        self.add("access", facts.access.name());
        for (privilege, roles) in &facts.grants {
            self.add(&format!("grants.{privilege}"), roles.clone());
        }
        self.add_list(
            "indexes",
            facts.indexes.iter().map(index_in_words).collect(),
        );
        if let Some(contract) = &facts.contract {
            let constraints = contract.constraints.iter().map(constraint_in_words);
            self.add_list("constraints", constraints.collect());
        }
    }
}

fn index_in_words(index: &Index) -> String {
    let mut words = format!("({})", index.columns.join(", "));
    if index.unique {
        words.insert_str(0, "unique ");
    }
    if let Some(method) = &index.method {
        words += &format!(" using {method}");
    }
    words
}

fn constraint_in_words(constraint: &Constraint) -> String {
    let mut words = constraint.kind.name().to_owned();

    if let Some(name) = &constraint.name {
        words += &format!(" {name}");
    }
    if !constraint.columns.is_empty() {
        words += &format!(" ({})", constraint.columns.join(", "));
    }
    if let Some(expression) = &constraint.expression {
        words += &format!(" {expression}");
    }
    words
}

/// The columns that both have, with another type.
pub(super) fn types_between(old: &Header, new: &Header) -> Vec<Altered> {
    let mut altered = vec![];
    for (name, now) in new.columns.iter().flatten() {
        let was = old.columns.as_ref().and_then(|columns| columns.get(name));
        if let Some(was) = was.filter(|was| was.is_string() && now.is_string() && *was != now) {
            altered.push(Altered {
                name: name.clone(),
                old: was.clone(),
                new: now.clone(),
            });
        }
    }

    let (Some(old_declared), Some(new_declared)) = (declared_types(old), declared_types(new))
    else {
        return altered;
    };
    for (name, now) in new_declared {
        if let Some(was) = old_declared.get(name)
            && was != now
            && !altered.iter().any(|it| it.name == *name)
        {
            altered.push(Altered {
                name: name.clone(),
                old: was.as_str().into(),
                new: now.as_str().into(),
            });
        }
    }
    altered
}

fn declared_types(header: &Header) -> Option<&BTreeMap<String, String>> {
    Some(&header.facts.as_ref()?.contract.as_ref()?.types)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(old: &str, new: &str) -> Vec<String> {
        let altered = between(&Snapshot::example(old, ""), &Snapshot::example(new, ""));
        altered.iter().map(Altered::to_string).collect()
    }

    #[test]
    fn a_setting_that_was_not_set_had_its_default() {
        assert_eq!(
            lines(
                "config: {}",
                r#"config: {"lookback": 3, "persist_docs": {"columns": true}}"#
            ),
            ["lookback: 1 -> 3", "persist_docs.columns: none -> true"]
        );
    }

    #[test]
    fn what_was_not_recorded_has_not_changed() {
        let new = r#"key: ["id"]
            config: {"tags": ["daily"]}"#;
        assert_eq!(lines("", new), ["unique_key: none -> [id]"]);
    }
}
