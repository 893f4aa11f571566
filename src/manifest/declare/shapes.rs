//! The shapes that the keys of a YAML entry must have. A value of another would be read as empty.

use minijinja::value::ValueKind;

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::jinja::{Fields, Value};

const MAPPINGS: [&str; 9] = [
    "config",
    "meta",
    "docs",
    "quoting",
    "freshness",
    "external",
    "overrides",
    "type_params",
    "query_params",
];
const LISTS: [&str; 5] = [
    "columns",
    "tests",
    "data_tests",
    "constraints",
    "depends_on",
];

/// Checks a rendered entry, with its columns and its versions.
pub(super) fn check_entry(entry: &Value, place: &Location) -> Result<()> {
    check_keys(entry, place)?;

    for (number, column) in entry.list("columns").iter().enumerate() {
        let place = place.key("columns").item(number);
        let is_rule = || column.field("include").is_some() || column.field("exclude").is_some();
        if column.field("name").is_none() && !is_rule() {
            let error = Diagnostic::error("an entry of `columns` has no `name`").at(place);
            return Err(error
                .help("start each entry with `- name:`")
                .blaming_false_space());
        }
        check_keys(column, &place)?;
    }

    // A unit test has `versions` too, as a mapping.
    if entry.field("model").is_none() {
        check_list(entry, "versions", place)?;
        for (number, version) in entry.list("versions").iter().enumerate() {
            let place = place.key("versions").item(number);
            if version.field("v").is_none() {
                return Err(Diagnostic::error("an entry of `versions` has no `v`").at(place));
            }
            check_entry(version, &place)?;
        }
    }
    Ok(())
}

fn check_keys(entry: &Value, place: &Location) -> Result<()> {
    for key in MAPPINGS {
        // In a source, `overrides` names a package.
        if key != "overrides" || entry.field("model").is_some() {
            check_mapping(entry, key, place)?;
        }
    }
    for key in LISTS {
        check_list(entry, key, place)?;
    }
    check_quoting(&entry.field("quoting").unwrap_or_default(), &|| {
        place.key("quoting")
    })
}

/// `place` is that of `parent`, which need not have the key.
pub(super) fn check_mapping(parent: &Value, key: &str, place: &Location) -> Result<()> {
    match parent.field(key) {
        Some(given) if given.kind() != ValueKind::Map => {
            Err(not_a_mapping(key, &given, place.key(key)))
        }
        _ => Ok(()),
    }
}

pub(super) fn not_a_mapping(key: &str, given: &Value, place: Location) -> Diagnostic {
    let help = match given.kind() {
        ValueKind::Seq => "write its keys without a `-` before them",
        _ => "write each as `key: value`, with a space after the colon",
    };
    let message = format!("`{key}` must have keys and values, not {}", what_is(given));
    Diagnostic::error(message)
        .at(place)
        .help(help)
        .blaming_false_space()
}

fn check_list(parent: &Value, key: &str, place: &Location) -> Result<()> {
    match parent.field(key) {
        Some(given) if given.kind() != ValueKind::Seq => {
            let error =
                Diagnostic::error(format!("`{key}` must be a list, not {}", what_is(&given)));
            let help = "start each item with `-` and a space";
            Err(error.at(place.key(key)).help(help).blaming_false_space())
        }
        _ => Ok(()),
    }
}

fn what_is(value: &Value) -> String {
    match value.kind() {
        ValueKind::Seq => "a list".to_owned(),
        ValueKind::Map => "keys and values".to_owned(),
        _ => format!("`{value}`"),
    }
}

/// Text is refused, since `'false'` would count as true.
pub(in crate::manifest) fn check_quoting(
    quoting: &Value,
    place: &dyn Fn() -> Location,
) -> Result<()> {
    if !matches!(
        quoting.kind(),
        ValueKind::Map | ValueKind::None | ValueKind::Undefined
    ) {
        return Err(not_a_mapping("quoting", quoting, place()));
    }
    for part in ["database", "schema", "identifier", "column"] {
        if let Some(given) = quoting.field(part)
            && given.kind() != ValueKind::Bool
        {
            let error = Diagnostic::error(format!("`quoting` cannot have `{part}: {given:?}`"));
            let help = "it takes `true` or `false`; add `| as_bool` to Jinja that gives text";
            return Err(error.at(place().find(part)).help(help));
        }
    }
    Ok(())
}

/// Checks a section of dbt_project.yml, or a folder in it. `key` is its own.
///
/// Without a space after its colon, a lone `+schema:x` makes its folder a text.
pub(super) fn check_tree(key: &str, tree: &Value, place: &Location) -> Result<()> {
    let is_setting = |value: &Value| {
        value
            .as_str()
            .is_some_and(|text| text.starts_with('+') && text.contains(':'))
    };
    let has_setting = |item: &Value| {
        item.entries()
            .iter()
            .any(|(key, _)| key.to_string().starts_with('+'))
    };
    let lists_settings = tree.kind() == ValueKind::Seq && tree.items().iter().any(has_setting);
    if is_setting(tree) || lists_settings {
        return Err(not_a_mapping(key, tree, place.clone()));
    }

    for (name, value) in tree.entries() {
        let name = name.to_string();
        if !name.starts_with('+') {
            check_tree(&name, &value, &place.key(&name))?;
        }
    }
    Ok(())
}
