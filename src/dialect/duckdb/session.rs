//! The profile's `settings`. See <https://duckdb.org/docs/stable/configuration/overview>.

use super::DuckDb;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, ProfileFields};
use crate::ir::Setting;

/// A setting with one of these in its name is a credential, and is left to the client's own
/// configuration.
const CREDENTIALS: [&str; 9] = [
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
    let mut settings = vec![];
    for group in ["config_options", "settings"] {
        for entry in profile.entries(group)? {
            let name = entry.name.to_lowercase();
            if !belongs_in_script(group, &name) {
                continue;
            }

            let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if name.is_empty() || !is_word {
                let message = format!("the profile's `{group}` has `{name}`, which is no setting");
                return Err(Diagnostic::error(message));
            }
            let value = entry.for_script()?;
            settings.push(Setting { name, value });
        }
    }
    Ok(settings)
}

fn belongs_in_script(group: &str, name: &str) -> bool {
    let is_credential = CREDENTIALS.iter().any(|word| name.contains(word));
    if is_credential || OF_THE_PROCESS.contains(&name) {
        return false;
    }
    group == "settings" || CHANGE_ROWS.contains(&name)
}

pub(super) fn statement(setting: &Setting) -> String {
    format!("set {} = {}", setting.name, DuckDb.literal(&setting.value))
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
    fn only_options_that_change_rows_are_applied() {
        assert!(belongs_in_script("config_options", "timezone"));
        assert!(!belongs_in_script("config_options", "threads"));
    }
}
