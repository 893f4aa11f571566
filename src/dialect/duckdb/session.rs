//! The profile's `settings`. See <https://duckdb.org/docs/stable/configuration/overview>.

use super::transaction::Transaction;
use super::{DuckDb, attach};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, ProfileFields};
use crate::ir::Setting;

/// A setting with one of these in its name is a credential, and is left to the client's own
/// configuration.
const CREDENTIALS: [&str; 12] = [
    "passwd",
    "pwd",
    "headers",
    "secret",
    "password",
    "token",
    "key",
    "credential",
    "connection_string",
    "username",
    "proxy",
    "account_name",
];

/// These change no rows, and can be set only once or would forbid the settings of the next
/// script.
const OF_THE_PROCESS: [&str; 4] = [
    "lock_configuration",
    "temp_directory",
    "allowed_directories",
    "allowed_paths",
];

/// `config_options` are for opening the database, where most cannot be set later. These can,
/// and they change rows.
const CHANGE_ROWS: [&str; 11] = [
    "timezone",
    "calendar",
    "default_collation",
    "default_order",
    "default_null_order",
    "null_order",
    "integer_division",
    "ieee_floating_point_ops",
    "old_implicit_casting",
    "binary_as_string",
    "file_search_path",
];

pub(super) fn of_profile(profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
    // A setting may belong to an extension, or name an attached database.
    let mut settings = attach::extensions(profile)?;
    settings.extend(attach::databases(profile)?);

    for group in ["config_options", "settings"] {
        for entry in profile.entries(group)? {
            let name = entry.name.to_lowercase();
            if !belongs_in_script(group, &name)
                || entry.value.as_deref().is_some_and(holds_credential)
            {
                continue;
            }

            if !is_word(&name) {
                let message = format!("the profile's `{group}` has `{name}`, which is no setting");
                return Err(Diagnostic::error(message));
            }
            let value = entry.for_script()?;
            settings.push(Setting { name, value });
        }
    }
    Ok(settings)
}

pub(super) fn external_root(profile: &dyn ProfileFields) -> Result<String> {
    let root = profile
        .text("external_root")?
        .unwrap_or_else(|| ".".to_owned());
    if holds_credential(&root) {
        return Err(Diagnostic::error(
            "the profile's `external_root` may hold a credential, so it cannot go into a script",
        )
        .help("give the credential to the client, as a secret of DuckDB's"));
    }
    Ok(root)
}

pub(super) fn is_word(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(super) fn is_credential(name: &str) -> bool {
    CREDENTIALS.iter().any(|word| name.contains(word))
}

/// Whether a path may hold a credential: as a URL's user or query, or as a part of a connection string.
pub(super) fn holds_credential(value: &str) -> bool {
    let has_user = value
        .split_once(':')
        .is_some_and(|(_, rest)| rest.contains('@'));
    let has_parameter =
        value.contains('=') && (value.contains('?') || is_credential(&value.to_lowercase()));
    has_user || has_parameter
}

fn belongs_in_script(group: &str, name: &str) -> bool {
    if is_credential(name) || OF_THE_PROCESS.contains(&name) {
        return false;
    }
    group == "settings" || CHANGE_ROWS.contains(&name)
}

/// The setting as a line at the start of a session.
pub(super) fn for_client(setting: &Setting) -> String {
    if setting.name == attach::LEFT_TO_CLIENT {
        return format!("-- {}\n", reminder(setting));
    }
    statement(setting) + ";\n"
}

fn reminder(setting: &Setting) -> String {
    format!(
        "Entry {} of the profile's `attach` may hold a credential, so the client has to attach it.",
        setting.value
    )
}

fn statement(setting: &Setting) -> String {
    let Setting { name, value } = setting;
    match name.as_str() {
        attach::INSTALL | attach::LOAD | attach::ATTACH => format!("{name} {value}"),
        _ => format!("set {name} = {}", DuckDb.literal(value)),
    }
}

/// The statements that apply a profile's settings, but for those that are left to the client.
pub(super) fn statements(settings: &[Setting]) -> impl Iterator<Item = String> {
    let applied = settings
        .iter()
        .filter(|it| it.name != attach::LEFT_TO_CLIENT);
    applied.map(statement)
}

impl Transaction<'_> {
    pub fn apply_settings(&mut self) {
        if !self.out.plan.session.is_empty() {
            self.out.note("Apply the profile's settings.");
        }
        for setting in &self.out.plan.session {
            match setting.name.as_str() {
                attach::LEFT_TO_CLIENT => self.out.note(&reminder(setting)),
                // What needs one of these fails without it.
                attach::INSTALL | attach::LOAD | attach::ATTACH => {
                    self.out.sql(&statement(setting));
                }
                name => {
                    self.out.sql(&statement(setting));

                    // An unknown setting fails here too.
                    self.count_if(&format!("typeof(current_setting('{name}')) <> ''"));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_and_settings_of_the_process_stay_out() {
        assert!(belongs_in_script("settings", "threads"));
        assert!(!belongs_in_script("settings", "s3_secret_access_key"));
        assert!(!belongs_in_script("settings", "temp_directory"));
    }

    #[test]
    fn a_credential_is_found_in_a_path() {
        for path in [
            "host=db PASSWORD=x",
            "postgres://me:x@db/shop",
            "md:shop?motherduck_token=x",
            "https://a/b?sig=x",
        ] {
            assert!(holds_credential(path), "{path}");
        }
        for path in [
            "secret_keys.duckdb",
            "dbname=shop host=db",
            "s3://lake/year=2024/a.duckdb",
        ] {
            assert!(!holds_credential(path), "{path}");
        }
    }

    #[test]
    fn only_options_that_change_rows_are_applied() {
        assert!(belongs_in_script("config_options", "timezone"));
        assert!(!belongs_in_script("config_options", "threads"));
    }
}
