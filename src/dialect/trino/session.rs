//! The profile's `timezone`, `session_properties` and `roles`. Each setting's value is SQL.

use minijinja::value::ValueKind;

use super::Trino;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Dialect;
use crate::jinja::{Fields, Value};
use crate::step::Setting;

pub(super) fn of_profile(field: &dyn Fn(&str) -> Result<Option<Value>>) -> Result<Vec<Setting>> {
    let mut settings = vec![];
    if let Some(zone) = field("timezone")? {
        settings.push(Setting { name: "time zone".into(), value: Trino.literal(&zone.to_string()) });
    }

    // https://trino.io/docs/current/sql/set-role.html
    for (catalog, role) in field("roles")?.unwrap_or_default().entries() {
        let catalog = catalog.to_string();
        let mut value = readable(&catalog, &role)?;
        if !["all", "none"].contains(&value.to_lowercase().as_str()) {
            value = Trino.column(&value);
        }
        if catalog != "system" {
            value += &format!(" in {}", Trino.column(&catalog));
        }
        settings.push(Setting { name: "role".into(), value });
    }

    for (name, value) in field("session_properties")?.unwrap_or_default().entries() {
        let name = name.to_string();
        let text = readable(&name, &value)?;
        let parts: Vec<String> = name.split('.').map(|part| Trino.column(part)).collect();
        settings.push(Setting { name: format!("session {} =", parts.join(".")), value: typed(&text) });
    }
    Ok(settings)
}

fn readable(name: &str, value: &Value) -> Result<String> {
    if value.kind() == ValueKind::Invalid {
        let error = Diagnostic::error(format!("the profile's setting `{name}` cannot go into a script"));
        return Err(error.help("it reads a secret, or a variable that is not set"));
    }
    Ok(value.to_string())
}

/// SET SESSION wants a value of the property's own type, where a profile may give any as text.
fn typed(text: &str) -> String {
    let is_boolean = text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_boolean || is_number { text.to_lowercase() } else { Trino.literal(text) }
}

pub(super) fn statement(setting: &Setting) -> String {
    format!("set {} {}", setting.name, setting.value)
}
