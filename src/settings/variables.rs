//! dbt's own environment variables. Each `DBT_X` is also `DBT_ENGINE_X`, and that name wins.
//!
//! <https://docs.getdbt.com/reference/global-configs/about-global-configs>

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::env;
use std::sync::{LazyLock, Mutex};

use super::{List, honoured, no_effect};
use crate::diagnostic::{Diagnostic, Result, locked};

/// The variables, without their prefix.
pub const VARIABLES: List = List(&[
    honoured(
        "PROJECT_DIR PROFILES_DIR PROFILE TARGET TARGET_PATH QUIET VERSION_CHECK WARN_ERROR WARN_ERROR_OPTIONS",
    ),
    honoured("RESOURCE_TYPES EXCLUDE_RESOURCE_TYPES INDIRECT_SELECTION"),
    honoured("FULL_REFRESH STORE_FAILURES EVENT_TIME_START EVENT_TIME_END"),
    honoured(
        "DEFER DEFER_TO_STATE STATE ARTIFACT_STATE_PATH DEFER_STATE FAVOR_STATE FAVOR_STATE_MODE EMPTY SAMPLE",
    ),
    // dbt's logs and files
    no_effect(
        "DEBUG MACRO_DEBUGGING PRINT NO_PRINT PRINTER_WIDTH USE_COLORS USE_COLORS_FILE SHOW_RESOURCE_REPORT",
    ),
    no_effect(
        "LOG_CACHE_EVENTS LOG_FILE_MAX_BYTES LOG_FORMAT LOG_FORMAT_FILE LOG_LEVEL LOG_LEVEL_FILE LOG_PATH",
    ),
    no_effect(
        "WRITE_JSON INVOCATION_ENV SEND_ANONYMOUS_USAGE_STATS UPLOAD_TO_ARTIFACTS_INGEST_API",
    ),
    // Its speed
    no_effect(
        "PARTIAL_PARSE PARTIAL_PARSE_FILE_DIFF PARTIAL_PARSE_FILE_PATH STATIC_PARSER USE_EXPERIMENTAL_PARSER",
    ),
    no_effect(
        "CACHE_SELECTED_ONLY POPULATE_CACHE SINGLE_THREADED USE_FAST_TEST_EDGES SQLPARSE FAIL_FAST",
    ),
    // Its other commands
    no_effect(
        "CLEAN_PROJECT_FILES_ONLY DOWNLOAD_DIR DOWNLOADS_DIR PACKAGE_HUB_URL HTTP_TIMEOUT HOST INTROSPECT",
    ),
    no_effect("EXPORT_SAVED_QUERIES INCLUDE_SAVED_QUERY"),
    // Its own tests
    no_effect(
        "RECORDED_FILE_PATH RECORDER_FILE_PATH RECORDER_MODE RECORDER_ROW_LIMIT RECORDER_TYPES",
    ),
    no_effect("PP_TEST PP_FILE_DIFF_TEST TEST_BINARY_SERIALIZATION TEST_STATE_MODIFIED"),
]);

/// The two names of a setting's variable, with the one that wins first.
fn names_of(setting: &str) -> [String; 2] {
    [format!("DBT_ENGINE_{setting}"), format!("DBT_{setting}")]
}

/// The name under which a setting has a value, and that value. An empty value counts as none.
pub fn find(setting: &str) -> Option<(String, String)> {
    for name in names_of(setting) {
        if let Some(value) = env::var_os(&name).filter(|value| !value.is_empty()) {
            return Some((name, value.to_string_lossy().into_owned()));
        }
    }
    None
}

/// Every name under which a variable may give an option.
pub fn all_names() -> impl Iterator<Item = String> {
    VARIABLES.names().flat_map(names_of)
}

/// Like the environment itself, it belongs to the process.
static READ_BY_TEMPLATES: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// The names that [`for_template`] has been asked for.
pub fn read_by_templates() -> BTreeSet<String> {
    locked(&READ_BY_TEMPLATES).clone()
}

/// What `env_var(name)` gives in a template. For one of dbt's own variables, either name answers
/// for the other.
pub fn for_template(name: &str) -> Option<String> {
    locked(&READ_BY_TEMPLATES).insert(name.to_owned());
    match setting_of(name) {
        Some(setting) => names_of(setting).iter().find_map(|it| env::var(it).ok()),
        None => env::var(name).ok(),
    }
}

/// Whether an environment variable holds a secret, which nothing that we write may contain.
pub fn is_secret(name: &str) -> bool {
    name.to_ascii_uppercase().starts_with("DBT_ENV_SECRET")
}

/// The text with stars in place of each secret's value.
pub fn hide_secrets(text: &str) -> String {
    static SECRETS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let mut secrets = vec![];
        for (name, value) in env::vars_os() {
            let value = value.to_string_lossy();
            if is_secret(&name.to_string_lossy()) && !value.trim().is_empty() {
                secrets.push(value.into_owned());
            }
        }
        // One secret may be a part of another.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        secrets
    });

    let mut hidden = text.to_owned();
    for secret in SECRETS.iter() {
        hidden = hidden.replace(secret, "*****");
    }
    hidden
}

/// The setting that a variable stands for, if it is one of dbt's own.
fn setting_of(name: &str) -> Option<&str> {
    let setting = name.strip_prefix("DBT_")?;
    let setting = setting.strip_prefix("ENGINE_").unwrap_or(setting);
    VARIABLES.names().find(|known| *known == setting)
}

/// Reads the value of a switch. A word that is neither true nor false must not pass for either.
pub fn switch(setting: &str, text: &str) -> std::result::Result<bool, String> {
    match text.trim().to_lowercase().as_str() {
        "1" | "true" | "t" | "yes" | "y" | "on" => Ok(true),
        "0" | "false" | "f" | "no" | "n" | "off" | "" => Ok(false),
        _ => {
            let name = match find(setting) {
                Some((name, _)) => name,
                None => format!("DBT_{setting}"),
            };
            Err(format!("{name} must be `true` or `false`, not `{text}`"))
        }
    }
}

/// Fails if a variable asks for deferral. An operation is there to write, and so must not be given
/// another environment's relations.
pub fn refuse_in_operation() -> Result<()> {
    for setting in ["DEFER", "DEFER_TO_STATE"] {
        if let Some((name, value)) = find(setting)
            && switch(setting, &value).map_err(Diagnostic::fatal)?
        {
            let error = Diagnostic::fatal(format!("{name} is set, but an operation cannot defer"));
            return Err(error.help(format!("unset {name}")));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_dbts_own_variables_have_two_names() {
        assert_eq!(setting_of("DBT_TARGET"), Some("TARGET"));
        assert_eq!(setting_of("DBT_ENGINE_TARGET"), Some("TARGET"));
        assert_eq!(setting_of("DBT_MY_SCHEMA"), None);
        assert_eq!(setting_of("TARGET"), None);
    }

    #[test]
    fn a_switch_is_on_off_or_an_error() {
        assert_eq!(switch("EXAMPLE", " Yes "), Ok(true));
        assert_eq!(switch("EXAMPLE", ""), Ok(false));
        assert_eq!(
            switch("EXAMPLE", "ture").unwrap_err(),
            "DBT_EXAMPLE must be `true` or `false`, not `ture`"
        );
    }
}
