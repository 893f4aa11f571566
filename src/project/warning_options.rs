//! Reading `warn_error_options`. See <https://docs.getdbt.com/reference/global-configs/warnings>.

use minijinja::value::ValueKind;

use super::mapping;
use crate::diagnostic::{Diagnostic, Level, Location, Result, SourceFile, WarningPolicy};
use crate::jinja::{Fields, Value};
use crate::options::Options;
use crate::settings::{self, variables};

/// `include` and `exclude` are the older names of `error` and `warn`.
const KEYS: [&str; 5] = ["error", "include", "warn", "exclude", "silence"];
/// It stands for all of dbt's deprecation warnings, of which we give none.
const DEPRECATIONS: &str = "Deprecations";

/// The options on the command line or in their variable, if either has any.
pub(super) fn of_invocation(options: &Options) -> Result<Option<WarningPolicy>> {
    let file = match (
        &options.warn_error_options,
        variables::find("WARN_ERROR_OPTIONS"),
    ) {
        (Some(text), _) => SourceFile::new("--warn-error-options", text),
        (None, Some((name, text))) => SourceFile::new(name, text),
        (None, None) => return Ok(None),
    };
    let policy = mapping(&file).and_then(|given| read(&given, &file.start()));
    policy
        .map(Some)
        .map_err(|error| error.with_level(Level::Fatal))
}

pub(super) fn read(given: &Value, place: &Location) -> Result<WarningPolicy> {
    if !matches!(given.kind(), ValueKind::Map | ValueKind::None) {
        let error = Diagnostic::error("`warn_error_options` must be a mapping").at(place.clone());
        return Err(error.help("write it as `{error: all, warn: [NoNodesForSelectionCriteria]}`"));
    }

    let mut policy = WarningPolicy::default();
    for (key, value) in given.entries() {
        let key = key.to_string();
        match key.as_str() {
            "error" | "include" if matches!(value.as_str(), Some("all" | "*")) => {
                policy.raises_others = true;
            }
            "error" | "include" => policy.error.extend(events(&value, place)?),
            "warn" | "exclude" => policy.warn.extend(events(&value, place)?),
            "silence" => policy.silence.extend(events(&value, place)?),
            _ => {
                let error = Diagnostic::error(format!("`warn_error_options` has no key `{key}`"));
                let error = error
                    .at(place.find(&key))
                    .help("its keys are `error`, `warn` and `silence`");
                return Err(error.suggest(&key, KEYS));
            }
        }
    }
    Ok(policy)
}

fn events(list: &Value, place: &Location) -> Result<Vec<String>> {
    let names: Vec<String> = list.items().iter().map(Value::to_string).collect();
    for name in &names {
        if name != DEPRECATIONS && !settings::events().any(|event| event == name) {
            let error = Diagnostic::error(format!("dbt 1.11 has no warning named `{name}`"));
            return Err(error.at(place.find(name)).suggest(name, settings::events()));
        }
    }
    Ok(names)
}
