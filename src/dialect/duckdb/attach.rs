//! The profile's `extensions` and `attach`. Each setting's name is a verb, and its value the rest of
//! the statement.

use super::DuckDb;
use super::session::{holds_credential, is_credential, is_word};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, ProfileEntry, ProfileFields};
use crate::ir::Setting;
use crate::sql::scan;

pub(super) const INSTALL: &str = "install";
pub(super) const LOAD: &str = "load";
pub(super) const ATTACH: &str = "attach if not exists";
/// Not a statement. The value is the position of an entry that has to stay out of scripts.
pub(super) const LEFT_TO_CLIENT: &str = "left to the client";

/// The client has these built in, and INSTALL would still go to the network for them.
const BUILT_IN: [&str; 5] = ["autocomplete", "core_functions", "icu", "json", "parquet"];

fn setting(verb: &str, value: String) -> Setting {
    Setting {
        name: verb.to_owned(),
        value,
    }
}

fn field<'a>(entries: &'a [ProfileEntry], name: &str) -> Option<&'a str> {
    entries
        .iter()
        .find(|entry| entry.name == name)?
        .value
        .as_deref()
}

/// See <https://duckdb.org/docs/stable/extensions/installing_extensions>.
pub(super) fn extensions(profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
    let mut settings = vec![];
    for entries in profile.items("extensions")? {
        if !entries.iter().all(can_be_shown) {
            return Err(Diagnostic::error("one of the profile's `extensions` cannot go into a script")
                .help("it holds a credential, or reads a variable that is not set; have the client load it"));
        }
        let Some(name) = field(&entries, "").or(field(&entries, "name")) else {
            return Err(Diagnostic::error(
                "one of the profile's `extensions` has no `name`",
            ));
        };

        let extension = DuckDb.literal(name);
        match field(&entries, "repo") {
            Some(repository) => {
                let repository = if is_word(repository) {
                    repository.to_owned()
                } else {
                    text(repository)
                };
                settings.push(setting(INSTALL, format!("{extension} from {repository}")));
            }
            None if BUILT_IN.contains(&name) => {}
            None => settings.push(setting(INSTALL, extension.clone())),
        }
        settings.push(setting(LOAD, extension));
    }
    Ok(settings)
}

/// See <https://duckdb.org/docs/stable/sql/statements/attach>.
pub(super) fn databases(profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
    let mut settings = vec![];
    for (at, entries) in profile.items("attach")?.iter().enumerate() {
        if entries.iter().all(can_be_shown) {
            settings.push(setting(ATTACH, attachment(entries)?));
        } else {
            settings.push(setting(LEFT_TO_CLIENT, (at + 1).to_string()));
        }
    }
    Ok(settings)
}

/// The path of the entry that attaches this database. It is empty if one that is left to the client may.
pub(super) fn file_of(database: &str, settings: &[Setting]) -> Option<String> {
    let syntax = DuckDb.syntax();
    for setting in settings.iter().filter(|it| it.name == ATTACH) {
        let tokens = scan::scan(&setting.value, syntax).ok()?;
        let path = tokens.first()?.text.trim_matches('\'').replace("''", "'");
        let name = if scan::is_word_at(&tokens, 1, "as") {
            tokens.get(2)?.name(syntax)
        } else {
            super::database_of_file(&path)
        };
        if name.is_some_and(|name| name.eq_ignore_ascii_case(database)) {
            return Some(path);
        }
    }
    settings
        .iter()
        .any(|it| it.name == LEFT_TO_CLIENT)
        .then(String::new)
}

fn can_be_shown(entry: &ProfileEntry) -> bool {
    // These give only the name of a secret, which the client has to make.
    let names_secret =
        ["secret", "options.secret", "options.meta_secret"].contains(&entry.name.as_str());
    let is_plain = entry
        .value
        .as_deref()
        .is_some_and(|value| !holds_credential(value));
    is_plain && (names_secret || !is_credential(&entry.name))
}

fn attachment(entries: &[ProfileEntry]) -> Result<String> {
    let fault = |why: &str| Diagnostic::error(format!("an entry of the profile's `attach` {why}"));
    let mut sql = DuckDb.literal(field(entries, "path").ok_or_else(|| fault("has no `path`"))?);
    if let Some(alias) = field(entries, "alias") {
        sql += &format!(" as {}", DuckDb.column(alias.trim_matches('"')));
    }

    let mut options = vec![];
    for entry in entries {
        let value = entry.value.as_deref().unwrap_or_default();
        let name = entry.name.strip_prefix("options.");
        match name.unwrap_or(&entry.name) {
            "read_only" if value.eq_ignore_ascii_case("false") => {}
            own @ ("type" | "secret" | "read_only") => {
                options.push(format!("{own} {}", typed(value)));
            }
            other if name.is_some() && is_word(other) => {
                options.push(format!("{other} {}", typed(value)));
            }
            "path" | "alias" => {}
            "is_ducklake" if value.eq_ignore_ascii_case("false") => {}
            other => {
                return Err(fault(&format!(
                    "has `{other}`, which delsert cannot follow"
                )));
            }
        }
    }
    if !options.is_empty() {
        sql += &format!(" ({})", options.join(", "));
    }
    Ok(sql)
}

fn typed(value: &str) -> String {
    let lower = value.to_lowercase();
    if lower == "true" || lower == "false" || value.parse::<i64>().is_ok() {
        return lower;
    }
    text(value)
}

/// A profile may give a text in quotes, or without.
fn text(value: &str) -> String {
    for quote in ['\'', '"'] {
        if let Some(inner) = value
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote))
        {
            return DuckDb.literal(&inner.replace("''", "'"));
        }
    }
    DuckDb.literal(value)
}
