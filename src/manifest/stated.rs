//! A node's config in the user's words, for a review.

use minijinja::value::ValueKind;
use serde_json::{Map, Value as Json};

use super::settings::default_of;
use super::{Kind, Node};
use crate::dialect::Dialect;
use crate::jinja::{Fields, Value};
use crate::settings::{Adapter, CONFIG};

/// A review has these in another form, which is typed or rendered.
const RECORDED_ELSEWHERE: [&str; 10] = [
    "access",
    "database",
    "enabled",
    "grants",
    "indexes",
    "materialized",
    "post_hook",
    "pre_hook",
    "sql_header",
    "target_database",
];

impl Node {
    /// The settings that differ from their defaults, by name. The project's own keys and its `meta`
    /// are left out: they may hold anything from the environment, and no script has to have them.
    pub fn stated_config(&self, dialect: &dyn Dialect) -> Map<String, Json> {
        let adapter = Adapter::named(dialect.facts().name);
        let mut config = Map::new();
        for (key, value) in self.settings.entries() {
            let key = key.to_string();
            if key == "meta" {
                for (name, value) in value.field("delsert").iter().flat_map(Fields::entries) {
                    config.insert(format!("meta.delsert.{name}"), to_json(&value));
                }
                continue;
            }

            let has_effect = CONFIG.honours(&key) || adapter.config.honours(&key);
            if !has_effect || RECORDED_ELSEWHERE.contains(&key.as_str()) {
                continue;
            }
            let stated = stated(&key, &value);
            if !stated.is_null() && stated != self.kind().default_setting(&key) {
                config.insert(key, stated);
            }
        }
        config.sort_keys();
        config
    }

    /// A data test's `where`.
    pub fn stated_filter(&self) -> Option<String> {
        self.settings.text("where")
    }
}

impl Kind {
    /// What holds for a key that [`Node::stated_config`] lacks.
    pub fn default_setting(self, key: &str) -> Json {
        default_of(key, self).map_or(Json::Null, |value| stated(key, &value))
    }
}

/// One form for the values that mean the same.
fn stated(key: &str, value: &Value) -> Json {
    match (key, value.as_str()) {
        ("severity", Some(severity)) => severity.to_lowercase().into(),
        ("tags", _) => {
            let mut tags: Vec<String> = value.items().iter().map(Value::to_string).collect();
            tags.sort();
            tags.dedup();
            tags.into()
        }
        _ => to_json(value),
    }
}

fn to_json(value: &Value) -> Json {
    match value.kind() {
        ValueKind::None | ValueKind::Undefined => Json::Null,
        ValueKind::Bool => value.is_true().into(),
        ValueKind::Number => {
            let text = value.to_string();
            text.parse().unwrap_or(Json::String(text))
        }
        ValueKind::Seq => value.items().iter().map(to_json).collect(),
        ValueKind::Map => {
            let mut map = Map::new();
            for (key, value) in value.entries() {
                map.insert(key.to_string(), to_json(&value));
            }
            map.into()
        }
        _ => value.to_string().into(),
    }
}
