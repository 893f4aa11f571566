//! How the catalog prints a type that SQL names in another way.
//!
//! <https://www.postgresql.org/docs/current/datatype.html>

use super::base::Base;
use crate::sql::types;

/// `float(p)` is a `real` up to this many bits of precision.
const REAL_BITS: u8 = 24;

/// A time has at most this many digits after its seconds, whatever was asked for.
const MOST_DIGITS: u8 = 6;

/// `None` where the catalog's spelling is not known.
pub fn printed(written: &str) -> Option<String> {
    let written = written.trim();
    let element = array_element(written);
    let mut printed = if written.contains('"') {
        quoted(element.unwrap_or(written))?
    } else {
        bare(&element.unwrap_or(written).to_ascii_lowercase())?
    };

    // The catalog does not tell arrays apart by their dimensions.
    if element.is_some() {
        printed.push_str("[]");
    }
    Some(printed)
}

/// What stands before `[]`, `[3][3]` or `ARRAY`.
fn array_element(written: &str) -> Option<&str> {
    let is_bound = |it: char| matches!(it, '[' | ']' | ' ') || it.is_ascii_digit();
    let mut element = written;
    if written.ends_with(']') {
        let name_length = written.trim_end_matches(is_bound).len();
        let bracket = name_length + written[name_length..].find('[')?;
        element = written[..bracket].trim_end();
    }

    match element.rsplit_once(' ') {
        Some((before, word)) if word.eq_ignore_ascii_case("array") => Some(before),
        _ => (element.len() < written.len()).then_some(element),
    }
}

/// The catalog keeps the quotes only of a name that needs them.
fn quoted(written: &str) -> Option<String> {
    let name = written.strip_prefix('"')?.strip_suffix('"')?;
    let needs_quotes = name == "char" || name.contains(|it: char| it.is_uppercase() || it == ' ');
    (needs_quotes && !name.contains('"')).then(|| written.to_owned())
}

fn bare(lower: &str) -> Option<String> {
    let (name, modifier) = types::parts(lower);
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let modifier = modifier.replace(' ', "");

    let name = match name.strip_prefix("pg_catalog.") {
        // These are not the types that the keywords name.
        Some("char" | "bit") => return None,
        Some(name) => name,
        None => &name,
    };
    let name = match name {
        "bpchar" if modifier.is_empty() => return Some(name.to_owned()),
        "bpchar" | "nchar" | "national character" | "national char" => "character",
        "nchar varying" | "national character varying" => "character varying",
        "varbit" => "bit varying",
        "serial2" => "smallint",
        "serial4" => "integer",
        "serial8" => "bigint",
        // It leaves a literal with no type yet.
        "unknown" => return None,
        // By convention, the name of an array.
        _ if name.starts_with('_') => return None,
        _ => types::standard_name(name),
    };
    modified(name, &modifier)
}

/// The catalog spells out the defaults.
fn modified(name: &str, modifier: &str) -> Option<String> {
    let number = modifier.parse::<u8>().ok();
    let is_temporal = name.starts_with("time") || name.starts_with("interval");
    let modifier = match (name, modifier) {
        ("character" | "bit", "") => "(1)".to_owned(),
        (_, "") => return Some(name.to_owned()),
        ("double precision", _) if number? <= REAL_BITS => return Some("real".to_owned()),
        ("double precision", _) => return Some(name.to_owned()),
        ("numeric", _) if !modifier.contains(',') => format!("({modifier},0)"),
        _ if is_temporal => format!("({})", number?.min(MOST_DIGITS)),
        _ => format!("({modifier})"),
    };

    // An extension prints its modifiers as it likes.
    let printed = with_modifier(name, &modifier);
    (Base::named(&printed) != Base::Custom).then_some(printed)
}

/// Puts a modifier, with its brackets, where the catalog does.
pub fn with_modifier(name: &str, modifier: &str) -> String {
    let at = name.find(" with").or(name.find('[')).unwrap_or(name.len());
    format!("{}{modifier}{}", &name[..at], &name[at..])
}
