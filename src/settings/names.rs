//! dbt's names that are not settings, and telling a misspelt key from one of the project's own.

use crate::diagnostic::Diagnostic;

/// The keys of a properties file, at any depth down to a column.
/// <https://docs.getdbt.com/reference/configs-and-properties>
pub const PROPERTIES: &str = "\
    version models seeds snapshots sources analyses macros exposures groups functions unit_tests metrics \
    semantic_models saved_queries anchors \
    name description config meta tags docs access group columns constraints data_tests tests data_type quote \
    granularity time_spine deprecation_date latest_version versions v defined_in include exclude relation \
    database schema identifier loader quoting tables external overrides freshness loaded_at_field loaded_at_query \
    model given expect type owner label maturity url depends_on arguments returns";

/// Mistakes that people make, and that are too far from the right name to be found by their letters.
const SLIPS: [(&str, &str); 2] = [("materialization", "materialized"), ("index", "indexes")];

/// A name of this length may be two edits from the right one. A shorter one may be only one.
const LONG_NAME: usize = 8;

/// The events that `warn_error_options` may name.
pub fn events() -> impl Iterator<Item = &'static str> {
    include_str!("events.txt").lines()
}

/// The keys inside a config whose value is a mapping with fixed keys.
pub fn parts_of(key: &str) -> &'static [&'static str] {
    match key {
        "contract" => &["enforced", "alias_types"],
        "persist_docs" => &["relation", "columns"],
        "quoting" => &["database", "schema", "identifier", "column"],
        "indexes" => &["columns", "unique", "type"],
        _ => &[],
    }
}

/// The name that `key` was probably meant to be, or `None` if it is known or far from all of them.
///
/// This is stricter than [`Diagnostic::suggest`], since a key of the project's own is no mistake.
pub fn near<'a>(key: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace('-', "_");
    let given = plain(key);
    let most_edits = if given.len() < LONG_NAME { 1 } else { 2 };

    let mut candidates = vec![];
    for name in known {
        if name == key {
            return None;
        }
        if SLIPS.contains(&(key, name)) {
            candidates.push((0, name));
        } else if name.len() > 2 && name.len().abs_diff(given.len()) <= most_edits {
            candidates.push((strsim::osa_distance(&given, &plain(name)), name));
        }
    }

    let (edits, name) = candidates.into_iter().min()?;
    (edits <= most_edits).then_some(name)
}

/// The warning for a key that [`near`] found.
pub fn misspelling(key: &str, meant: &str) -> Diagnostic {
    Diagnostic::warning(format!("nothing reads the key `{key}`"))
        .help(format!("did you mean `{meant}`?"))
}
