//! A node's config as written, and how its layers combine.

use minijinja::value::ValueKind;

use super::Kind;
use crate::diagnostic::Location;
use crate::jinja::{Fields, Map, Value};

#[derive(Debug, Default, Clone)]
pub struct Settings {
    values: Vec<(Value, Value)>,
    /// The root project's config for a node of a package, which outranks the node's own.
    pub(super) overrides: Vec<(Value, Value)>,
    /// The sections of dbt_project.yml that had a say.
    pub(super) project_files: Vec<Location>,
}

impl Settings {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values
            .iter()
            .find(|(name, _)| name.as_str() == Some(key))
            .map(|(_, value)| value)
            .filter(|value| !value.is_none() && !value.is_undefined())
    }

    /// As templates and selectors see a key: with dbt's default, if it has one.
    pub fn or_default(&self, key: &str, kind: Kind) -> Option<Value> {
        let default = || {
            Some(match (key, kind) {
                ("materialized", Kind::Model) => "view".into(),
                ("materialized", kind) => kind.name().into(),
                ("severity", Kind::Test) => "ERROR".into(),
                ("schema", Kind::Test) => "dbt_test__audit".into(),
                ("access", Kind::Model) => "protected".into(),
                ("on_schema_change", Kind::Model | Kind::Seed | Kind::Snapshot) => "ignore".into(),
                ("enabled", _) => true.into(),
                ("tags" | "pre_hook" | "post_hook", _) => Vec::<Value>::new().into(),
                ("meta" | "persist_docs" | "quoting" | "column_types" | "grants", _) => {
                    Value::from_object(Map::new())
                }
                _ => return None,
            })
        };
        self.get(key).cloned().or_else(default)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(Value::to_string)
    }

    pub fn list(&self, key: &str) -> Vec<Value> {
        self.get(key).map(Fields::items).unwrap_or_default()
    }

    /// Spells the settings that take one of a few words in lower case, for templates as for us.
    ///
    /// To dbt, a strategy in other letters is the project's own. So this returns the names of the
    /// macros that dbt would look for.
    pub fn fold_case(&mut self) -> Vec<String> {
        let mut macros = vec![];
        for (key, value) in &mut self.values {
            let (Some(key), Some(written)) = (key.as_str(), value.as_str()) else {
                continue;
            };
            if !written.bytes().any(|byte| byte.is_ascii_uppercase()) {
                continue;
            }

            match key {
                "incremental_strategy" => macros.push(format!("get_incremental_{written}_sql")),
                "strategy" => macros.push(format!("snapshot_{written}_strategy")),
                "on_schema_change" | "batch_size" | "hard_deletes" => {}
                "check_cols" if written.eq_ignore_ascii_case("all") => {}
                _ => continue,
            }
            *value = written.to_ascii_lowercase().into();
        }
        macros
    }

    pub fn entries(&self) -> impl Iterator<Item = (Value, Value)> {
        self.values.iter().cloned()
    }

    /// Lays `layer` over what is set. Most keys replace; tags and hooks add up; some dicts merge.
    pub fn apply(&mut self, layer: impl IntoIterator<Item = (Value, Value)>) {
        for (key, value) in layer {
            let key = match key.as_str().unwrap_or_default() {
                "pre-hook" => "pre_hook".into(),
                "post-hook" => "post_hook".into(),
                _ => key,
            };
            let name = key.as_str().unwrap_or_default();
            let earlier = || self.get(name).cloned().unwrap_or_default();
            let value = match name {
                "tags" | "pre_hook" | "post_hook" => {
                    [earlier().items(), value.items()].concat().into()
                }
                "meta" | "column_types" | "quoting" | "contract" | "docs"
                    if value.kind() == ValueKind::Map =>
                {
                    merged(&earlier(), &value)
                }
                "grants" if value.kind() == ValueKind::Map => grants(&earlier(), &value),
                _ => value,
            };
            match self.values.iter_mut().find(|(known, _)| *known == key) {
                Some(entry) => entry.1 = value,
                None => self.values.push((key, value)),
            }
        }
    }
}

/// Our own settings merge one level deeper, so that one does not unset another.
fn merged(earlier: &Value, later: &Value) -> Value {
    let mut all: Map = earlier
        .entries()
        .into_iter()
        .chain(later.entries())
        .collect();
    if let (Some(earlier), Some(later)) = (
        earlier.field("delsert"),
        later
            .field("delsert")
            .filter(|own| own.kind() == ValueKind::Map),
    ) {
        all.insert("delsert".into(), merged(&earlier, &later));
    }
    Value::from_object(all)
}

/// `+select` adds to the grantees; `select` replaces them.
fn grants(earlier: &Value, later: &Value) -> Value {
    let mut all: Map = earlier.entries().into_iter().collect();
    for (privilege, grantees) in later.entries() {
        let privilege = privilege.to_string();
        let kept = privilege
            .strip_prefix('+')
            .map(|name| earlier.list(name))
            .unwrap_or_default();
        all.insert(
            privilege.trim_start_matches('+').into(),
            [kept, grantees.items()].concat().into(),
        );
    }
    Value::from_object(all)
}

/// The config that a section of dbt_project.yml gives to the node with this fqn, most general first.
pub(super) fn from_tree(tree: &Value, fqn: &[String]) -> Vec<(Value, Value)> {
    let mut names = fqn.iter();
    let levels = std::iter::successors(tree.downcast_object_ref::<Map>(), |level| {
        level
            .get(&Value::from(names.next()?.as_str()))?
            .downcast_object_ref::<Map>()
    });
    let setting = |(key, value): (&Value, &Value)| match key.as_str()?.strip_prefix('+') {
        Some(name) => Some((name.trim().into(), value.clone())),
        None => (value.kind() != ValueKind::Map && !value.is_none())
            .then(|| (key.clone(), value.clone())),
    };
    levels.flatten().filter_map(setting).collect()
}
