//! The profile's `timezone`, `session_properties` and `roles`. Each setting's value is SQL.

use super::Trino;
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::dialect::ProfileFields;
use crate::ir::Setting;

pub(super) fn of_profile(profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
    let mut settings = vec![];
    if let Some(zone) = profile.text("timezone")? {
        settings.push(Setting {
            name: "time zone".into(),
            value: Trino.literal(&zone),
        });
    }

    // https://trino.io/docs/current/sql/set-role.html
    for role in profile.entries("roles")? {
        let catalog = &role.name;
        let mut value = role.for_script()?;
        if !["all", "none"].contains(&value.to_lowercase().as_str()) {
            value = Trino.column(&value);
        }
        if catalog != "system" {
            value += &format!(" in {}", Trino.column(catalog));
        }
        settings.push(Setting {
            name: "role".into(),
            value,
        });
    }

    for property in profile.entries("session_properties")? {
        let text = property.for_script()?;
        let parts: Vec<String> = property
            .name
            .split('.')
            .map(|part| Trino.column(part))
            .collect();
        settings.push(Setting {
            name: format!("session {} =", parts.join(".")),
            value: typed(&text),
        });
    }
    Ok(settings)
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
