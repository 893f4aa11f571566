//! dbt's own environment variables. Each `DBT_X` is also `DBT_ENGINE_X`, and that name wins.
//!
//! <https://docs.getdbt.com/reference/global-configs/about-global-configs>

use std::env;

use crate::diagnostic::{Diagnostic, Result};

/// The variables that have both names, without their prefix.
const WITH_TWO_NAMES: &str = "\
    ARTIFACT_STATE_PATH CACHE_SELECTED_ONLY CLEAN_PROJECT_FILES_ONLY DEBUG DEFER DEFER_STATE \
    DEFER_TO_STATE DOWNLOAD_DIR EMPTY EVENT_TIME_END EVENT_TIME_START EXCLUDE_RESOURCE_TYPES \
    EXPORT_SAVED_QUERIES FAIL_FAST FAVOR_STATE FAVOR_STATE_MODE FULL_REFRESH HOST \
    INCLUDE_SAVED_QUERY INDIRECT_SELECTION INTROSPECT INVOCATION_ENV LOG_CACHE_EVENTS \
    LOG_FILE_MAX_BYTES LOG_FORMAT LOG_FORMAT_FILE LOG_LEVEL LOG_LEVEL_FILE LOG_PATH \
    MACRO_DEBUGGING NO_PRINT PACKAGE_HUB_URL PARTIAL_PARSE PARTIAL_PARSE_FILE_DIFF \
    PARTIAL_PARSE_FILE_PATH POPULATE_CACHE PRINT PRINTER_WIDTH PROFILE PROFILES_DIR PROJECT_DIR \
    QUIET RESOURCE_TYPES SAMPLE SEND_ANONYMOUS_USAGE_STATS SHOW_RESOURCE_REPORT SINGLE_THREADED \
    STATE STATIC_PARSER STORE_FAILURES TARGET TARGET_PATH UPLOAD_TO_ARTIFACTS_INGEST_API \
    USE_COLORS USE_COLORS_FILE USE_EXPERIMENTAL_PARSER USE_FAST_TEST_EDGES VERSION_CHECK \
    WARN_ERROR WARN_ERROR_OPTIONS WRITE_JSON";

const DEFERS: &str = "read unselected models from another environment";
const FAVORS_STATE: &str = "prefer the models of another environment";

/// Switches that change what dbt builds and that we lack, each with what it tells dbt to do.
const LACKING_SWITCHES: [(&str, &str); 5] = [
    ("EMPTY", "build models without rows"),
    ("DEFER", DEFERS),
    ("DEFER_TO_STATE", DEFERS),
    ("FAVOR_STATE", FAVORS_STATE),
    ("FAVOR_STATE_MODE", FAVORS_STATE),
];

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

/// What `env_var(name)` gives in a template. For one of dbt's own variables, either name answers
/// for the other.
pub fn for_template(name: &str) -> Option<String> {
    match setting_of(name) {
        Some(setting) => names_of(setting).iter().find_map(|it| env::var(it).ok()),
        None => env::var(name).ok(),
    }
}

/// The setting that a variable stands for, if it is one of those with two names.
fn setting_of(name: &str) -> Option<&str> {
    let setting = name.strip_prefix("DBT_")?;
    let setting = setting.strip_prefix("ENGINE_").unwrap_or(setting);
    WITH_TWO_NAMES.split(' ').find(|known| *known == setting)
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

/// Fails if a variable would make dbt build other rows than our scripts do.
pub fn refuse_lacking() -> Result<()> {
    for (setting, effect) in LACKING_SWITCHES {
        if let Some((name, value)) = find(setting)
            && switch(setting, &value).map_err(Diagnostic::fatal)?
        {
            return Err(lacking(&name, effect));
        }
    }

    match find("SAMPLE") {
        Some((name, _)) => Err(lacking(&name, "build models from a sample of their inputs")),
        None => Ok(()),
    }
}

fn lacking(name: &str, effect: &str) -> Diagnostic {
    let message = format!("{name} tells dbt to {effect}, which delsert cannot do");
    Diagnostic::fatal(message).help(format!("unset {name}"))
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
