//! A node's config as written, and how its layers combine.
//!
//! <https://docs.getdbt.com/reference/define-configs>

use minijinja::value::ValueKind;

use super::Kind;
use crate::diagnostic::Location;
use crate::ir::SchemaChange;
use crate::ir::spec::Access;
use crate::jinja::{Fields, Map, Value};

/// Keys with their values, from one place where config can be set.
pub(super) type Layer = Vec<(Value, Value)>;

#[derive(Debug, Default, Clone)]
pub(super) struct Settings {
    /// A node has few, so a list is faster than a map.
    values: Layer,
    /// The root project's config for a node of a package. It outranks even the node's own, so it
    /// waits here until the node has been rendered.
    pub from_root: Layer,
    /// What a generic test's own entry sets, which outranks the `config` in its macro.
    pub from_test_entry: Layer,
    /// The mappings of YAML that had a say, the weakest first. They tell where a key was set.
    pub written: Vec<Written>,
    /// Likewise, for `from_root`.
    pub written_by_root: Vec<Written>,
}

/// A value of YAML with its place.
#[derive(Debug, Clone)]
pub(super) struct Written {
    pub value: Value,
    pub place: Location,
}

impl Settings {
    /// A key that is set to none counts as not set.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let mut values = self.values.iter();
        let (_, value) = values.find(|(name, _)| name.as_str() == Some(key))?;
        if value.is_none() || value.is_undefined() {
            return None;
        }
        Some(value)
    }

    /// As templates and selectors see a key: with dbt's default, if it has one.
    pub fn or_default(&self, key: &str, kind: Kind) -> Option<Value> {
        self.get(key).cloned().or_else(|| default_of(key, kind))
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(Value::to_string)
    }

    pub fn list(&self, key: &str) -> Vec<Value> {
        self.get(key).map(Fields::items).unwrap_or_default()
    }

    /// The tags that are set, but for one of each of these.
    pub fn tags_without(&self, others: &[Value]) -> Vec<Value> {
        let mut tags = self.list("tags");
        for other in others {
            if let Some(at) = tags.iter().rposition(|tag| tag == other) {
                tags.remove(at);
            }
        }
        tags
    }

    pub fn entries(&self) -> impl Iterator<Item = (Value, Value)> {
        self.values.iter().cloned()
    }

    /// Notes an entry as a place of config: some keys stand in its `config`, and some beside that.
    pub fn note_entry(&mut self, entry: &Value, place: &Location) {
        let config = entry.field("config").map(|value| Written {
            value,
            place: place.key("config"),
        });
        self.written.push(Written {
            value: entry.clone(),
            place: place.clone(),
        });
        self.written.extend(config);
    }

    /// Lays `layer` over what is set.
    pub fn apply(&mut self, layer: impl IntoIterator<Item = (Value, Value)>) {
        for (key, value) in layer {
            let key = match key.as_str() {
                Some("pre-hook") => "pre_hook".into(),
                Some("post-hook") => "post_hook".into(),
                _ => key,
            };
            let value = self.combined(key.as_str().unwrap_or_default(), value);

            match self.values.iter_mut().find(|(known, _)| *known == key) {
                Some((_, earlier)) => *earlier = value,
                None => self.values.push((key, value)),
            }
        }
    }

    /// Most values replace the earlier one. Tags and hooks add up, and some mappings merge.
    fn combined(&self, key: &str, later: Value) -> Value {
        let earlier = || self.get(key).unwrap_or(&Value::UNDEFINED);
        let is_mapping = later.kind() == ValueKind::Map;
        match key {
            "tags" | "pre_hook" | "post_hook" => [earlier().items(), later.items()].concat().into(),
            "meta" | "column_types" | "quoting" | "contract" | "docs" if is_mapping => {
                merged(earlier(), &later)
            }
            "grants" if is_mapping => merged_grants(earlier(), &later),
            _ => later,
        }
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
}

/// dbt's default for a key, on this kind of node.
pub(super) fn default_of(key: &str, kind: Kind) -> Option<Value> {
    let is_built = matches!(
        kind,
        Kind::Model
            | Kind::Seed
            | Kind::Snapshot
            | Kind::Operation
            | Kind::Analysis
            | Kind::Function
    );
    Some(match (key, kind) {
        ("materialized", Kind::Model | Kind::Operation | Kind::Analysis) => "view".into(),
        ("materialized", kind) => kind.name().into(),
        ("severity", Kind::Test) => "ERROR".into(),
        ("fail_calc", Kind::Test) => "count(*)".into(),
        ("warn_if" | "error_if", Kind::Test) => "!= 0".into(),
        ("type", Kind::Function) => "scalar".into(),
        ("delimiter", Kind::Seed) => ",".into(),
        ("schema", Kind::Test) => "dbt_test__audit".into(),
        ("access", Kind::Model) => Access::default().name().into(),
        ("on_schema_change", _) if is_built => SchemaChange::default().name().into(),
        ("on_configuration_change", _) if is_built => "apply".into(),
        ("lookback", _) if is_built => 1.into(),
        ("packages", _) if is_built => Vec::<Value>::new().into(),
        ("enabled", _) => true.into(),
        ("tags" | "pre_hook" | "post_hook", _) => Vec::<Value>::new().into(),
        ("meta" | "persist_docs" | "quoting" | "column_types" | "grants", _) => {
            Value::from_object(Map::new())
        }
        _ => return None,
    })
}

fn merged(earlier: &Value, later: &Value) -> Value {
    let mut all: Map = earlier.entries().into_iter().collect();
    all.extend(later.entries());

    // Our own settings merge one level deeper, so that setting one does not unset another.
    if let Some(earlier_own) = earlier.field("delsert")
        && let Some(later_own) = later.field("delsert")
        && later_own.kind() == ValueKind::Map
    {
        all.insert("delsert".into(), merged(&earlier_own, &later_own));
    }
    Value::from_object(all)
}

/// `+select` adds to the grantees, and `select` replaces them.
fn merged_grants(earlier: &Value, later: &Value) -> Value {
    let mut all: Map = earlier.entries().into_iter().collect();
    for (privilege, given) in later.entries() {
        let privilege = privilege.to_string();
        let mut grantees = match privilege.strip_prefix('+') {
            Some(name) => earlier.list(name),
            None => vec![],
        };
        grantees.extend(given.items());
        all.insert(privilege.trim_start_matches('+').into(), grantees.into());
    }
    Value::from_object(all)
}

/// The config that a section of dbt_project.yml gives to this fqn, the most general first.
pub(super) fn from_tree(tree: &Value, fqn: &[String]) -> Layer {
    let mut layer = vec![];
    let mut names = fqn.iter();
    let mut subtree = Some(tree);

    while let Some(level) = subtree.and_then(Value::downcast_object_ref::<Map>) {
        for (key, value) in level {
            if let Some(key) = config_key(key, value) {
                layer.push((key, value.clone()));
            }
        }
        subtree = names
            .next()
            .and_then(|name| level.get(&Value::from(name.as_str())));
    }
    layer
}

/// The config key that an entry of a tree sets, or `None` if the entry is a folder.
fn config_key(key: &Value, value: &Value) -> Option<Value> {
    if let Some(name) = key.as_str()?.strip_prefix('+') {
        return Some(name.trim().into());
    }
    // The `+` may be left out, unless the value could be taken for a folder's config.
    if value.kind() == ValueKind::Map || value.is_none() {
        return None;
    }
    Some(key.clone())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::jinja::python;

    fn layered(layers: &[Json]) -> Settings {
        let mut settings = Settings::default();
        for layer in layers {
            settings.apply(python::from_json(layer).entries());
        }
        settings
    }

    #[test]
    fn hooks_add_up_under_either_spelling_and_other_keys_replace() {
        let settings = layered(&[
            json!({"pre-hook": "first", "alias": "old"}),
            json!({"pre_hook": ["second"], "alias": "new"}),
        ]);

        assert_eq!(settings.list("pre_hook"), ["first".into(), "second".into()]);
        assert_eq!(settings.text("alias").unwrap(), "new");
    }

    #[test]
    fn a_plus_adds_grantees() {
        let settings = layered(&[
            json!({"grants": {"select": ["ann"], "insert": ["ann"]}}),
            json!({"grants": {"+select": "bob", "insert": "bob"}}),
        ]);

        let grants = settings.get("grants").unwrap();
        assert_eq!(grants.texts("select"), ["ann", "bob"]);
        assert_eq!(grants.texts("insert"), ["bob"]);
    }

    #[test]
    fn one_of_our_settings_does_not_unset_another() {
        let settings = layered(&[
            json!({"meta": {"delsert": {"key_index": false}}}),
            json!({"meta": {"delsert": {"check_sql": false}}}),
        ]);

        let meta = settings.get("meta").unwrap();
        assert_eq!(meta.dict("delsert").len(), 2);
    }

    #[test]
    fn only_words_of_a_choice_lose_their_case() {
        let mut settings = layered(&[json!({"strategy": "Check", "check_cols": "Name"})]);

        assert_eq!(settings.fold_case(), ["snapshot_Check_strategy"]);
        assert_eq!(settings.text("strategy").unwrap(), "check");
        assert_eq!(settings.text("check_cols").unwrap(), "Name");
    }
}
