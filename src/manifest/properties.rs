//! The entries of YAML properties files, each with its place.

use minijinja::value::ValueKind;

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::jinja::{Fields, Value};
use crate::project::File;

#[derive(Debug, Clone)]
pub(super) struct Entry<'a> {
    pub name: String,
    /// Not yet rendered.
    pub value: Value,
    pub place: Location,
    pub file: &'a File,
}

/// The named entries of the list under `key`. `owner` starts at `from`.
pub(super) fn entries<'a>(
    owner: &Value,
    key: &str,
    from: &Location,
    file: &'a File,
    diagnostics: &Diagnostics,
) -> Vec<Entry<'a>> {
    let Some(list) = owner.field(key) else {
        return vec![];
    };
    let mut place = from.find(key);
    if list.kind() != ValueKind::Seq {
        diagnostics.push(
            Diagnostic::error(format!("`{key}` must be a list"))
                .at(place)
                .help("start each entry with `- name:`"),
        );
        return vec![];
    }
    let entry = |value: Value| {
        let Some(name) = value.text("name") else {
            diagnostics.push(
                Diagnostic::error(format!("an entry of `{key}` has no `name`")).at(place.clone()),
            );
            return None;
        };
        place = next_named(&place, &name);
        Some(Entry {
            name,
            value,
            place: place.clone(),
            file,
        })
    };
    list.items().into_iter().filter_map(entry).collect()
}

/// The next `name: <name>` after `place`. Entries come in order, so a file is searched once.
fn next_named(place: &Location, name: &str) -> Location {
    let text = &place.file.text;
    let from = text.ceil_char_boundary(place.span.end);
    let found = text[from..].match_indices("name").find_map(|(at, _)| {
        let value = text[from + at + 4..].trim_start_matches(['"', '\'', ':', ' ']);
        let whole = !value
            .strip_prefix(name)?
            .starts_with(|c: char| c.is_alphanumeric() || c == '_');
        whole.then(|| text.len() - value.len())
    });
    found.map_or_else(
        || place.clone(),
        |start| place.file.at(start..start + name.len()),
    )
}

/// The config of an entry: its `config`, and the keys that may also stand beside it.
pub(super) fn config_of(entry: &Value) -> Vec<(Value, Value)> {
    let beside = ["meta", "tags", "access", "group"]
        .into_iter()
        .filter_map(|key| Some((key.into(), entry.field(key)?)));
    beside.chain(entry.dict("config")).collect()
}

/// The entry of one version of a model: the model's, with the version's changes.
pub(super) fn of_version(model: &Value, version: &Value) -> Value {
    let (rules, own): (Vec<Value>, Vec<Value>) = version
        .list("columns")
        .into_iter()
        .partition(|column| column.field("name").is_none());
    let inherited = |column: &Value| {
        let name = column.text("name").unwrap_or_default();
        let included = |rule: &Value| {
            rule.field("include").is_none()
                || rule
                    .texts("include")
                    .iter()
                    .any(|n| *n == name || n == "all" || n == "*")
        };
        rules
            .iter()
            .all(|rule| included(rule) && !rule.texts("exclude").contains(&name))
            && own
                .iter()
                .all(|other| other.text("name").as_ref() != Some(&name))
    };
    let columns: Vec<Value> = model
        .list("columns")
        .into_iter()
        .filter(inherited)
        .chain(own.iter().cloned())
        .collect();
    let changed = version
        .entries()
        .into_iter()
        .filter(|(key, _)| !matches!(key.as_str(), Some("config" | "meta" | "tags")));
    let mut entry: crate::jinja::Map = model.entries().into_iter().chain(changed).collect();
    entry.insert("columns".into(), columns.into());
    entry.insert(
        "version_config".into(),
        version.field("config").unwrap_or_default(),
    );
    Value::from_object(entry)
}
