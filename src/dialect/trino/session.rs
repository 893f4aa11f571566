//! The profile's `timezone`, `session_properties` and `roles`. Each setting's value is SQL.

use super::Trino;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, ProfileEntry, ProfileFields};
use crate::ir::Setting;

/// A property with one of these in its name is a credential.
const CREDENTIALS: [&str; 6] = [
    "password",
    "secret",
    "token",
    "credential",
    "access_key",
    "api_key",
];

pub(super) fn of_profile(profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
    let mut settings = vec![];
    if let Some(zone) = profile.text("timezone")? {
        settings.push(Setting {
            name: "time zone".into(),
            value: Trino.literal(&zone),
        });
    }
    for entry in profile.entries("roles")? {
        settings.push(role(&entry)?);
    }
    for entry in profile.entries("session_properties")? {
        settings.push(property(&entry)?);
    }
    Ok(settings)
}

/// The entry's name is a catalog. See <https://trino.io/docs/current/sql/set-role.html>.
fn role(entry: &ProfileEntry) -> Result<Setting> {
    let mut value = entry.for_script()?;
    let is_keyword = matches!(value.to_lowercase().as_str(), "all" | "none");
    if !is_keyword {
        value = Trino.column(&value);
    }
    if entry.name != "system" {
        value += &format!(" in {}", Trino.column(&entry.name));
    }

    Ok(Setting {
        name: "role".into(),
        value,
    })
}

/// See <https://trino.io/docs/current/sql/set-session.html>.
fn property(entry: &ProfileEntry) -> Result<Setting> {
    let name = entry.name.to_lowercase();
    if CREDENTIALS.iter().any(|word| name.contains(word)) {
        let message =
            format!("the profile's `{name}` may hold a credential, so it cannot go into a script");
        return Err(Diagnostic::error(message).help("pass it to the client with `--session`"));
    }

    let parts: Vec<String> = entry.name.split('.').map(|it| Trino.column(it)).collect();
    Ok(Setting {
        name: format!("session {} =", parts.join(".")),
        value: typed(&entry.for_script()?),
    })
}

/// SET SESSION wants a value of the property's own type, where a profile may give any as text.
fn typed(text: &str) -> String {
    let is_boolean = text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_boolean || is_number {
        text.to_lowercase()
    } else {
        Trino.literal(text)
    }
}

pub(super) fn statement(setting: &Setting) -> String {
    format!("set {} {}", setting.name, setting.value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(name: &str, value: &str) -> ProfileEntry {
        ProfileEntry {
            name: name.into(),
            value: Some(value.into()),
        }
    }

    #[test]
    fn a_role_is_set_in_its_catalog() {
        let set = |catalog, name| statement(&role(&entry(catalog, name)).unwrap());
        assert_eq!(set("lake", "loader"), r#"set role "loader" in "lake""#);
        assert_eq!(set("system", "ALL"), "set role ALL");
    }

    #[test]
    fn a_property_that_is_a_credential_is_refused() {
        assert!(property(&entry("lake.ACCESS_TOKEN", "x")).is_err());
        assert!(property(&entry("query_max_run_time", "10m")).is_ok());
    }

    #[test]
    fn a_property_gets_a_value_of_its_type() {
        assert_eq!(typed("True"), "true");
        assert_eq!(typed("0.5"), "0.5");
        assert_eq!(typed("10m"), "'10m'");
        assert_eq!(typed("inf"), "'inf'");
    }
}
