//! Rendering the Jinja inside YAML values.

use minijinja::value::ValueKind;

use super::{Fields, Map, Render, Template, Value, python};
use crate::diagnostic::{Location, Result};

/// The filters by which a setting asks not to be text.
const TYPING_FILTERS: [&str; 3] = ["as_bool", "as_number", "as_native"];

impl Render {
    /// Renders the strings of a YAML value, except under the keys in `kept`. A string that is a
    /// single `{{ }}` keeps the type of its expression.
    pub fn settings(&self, value: &Value, place: &Location, kept: &[&str]) -> Result<Value> {
        if !holds_jinja(value) {
            return Ok(value.clone());
        }
        match value.kind() {
            ValueKind::Map => self.dict_of_settings(value, place, kept),
            ValueKind::Seq => {
                let mut rendered = vec![];
                for item in value.items() {
                    rendered.push(self.settings(&item, place, kept)?);
                }
                Ok(rendered.into())
            }
            _ => self.one_setting(value.as_str().unwrap_or_default(), place),
        }
    }

    fn dict_of_settings(&self, dict: &Value, place: &Location, kept: &[&str]) -> Result<Value> {
        let entries = dict.entries();
        let mut rendered = Map::with_capacity(entries.len());
        for (key, mut value) in entries {
            let name = key.as_str().unwrap_or_default().trim_start_matches('+');
            // Finding the key's place searches the file, so it is done only where there is Jinja.
            if !kept.contains(&name) && holds_jinja(&value) {
                value = self.settings(&value, &place.find(name), kept)?;
            }
            rendered.insert(key, value);
        }
        Ok(Value::from_object(rendered))
    }

    fn one_setting(&self, source: &str, place: &Location) -> Result<Value> {
        if let Some(expression) = sole_expression(source) {
            return self.evaluate(expression, place);
        }

        // An expression keeps its type inside blocks too, but all that we get back is text. It was
        // not text if a filter says so, or if it is a boolean that the source does not spell out.
        let text = self.text(&Template::detached(source, place.clone()))?;
        let has_typing_filter = TYPING_FILTERS.iter().any(|filter| source.contains(filter));
        let is_computed_boolean = matches!(&*text, "True" | "False") && !source.contains(&text);
        if (has_typing_filter || is_computed_boolean)
            && let Some(typed) = python::literal(&text)
        {
            return Ok(typed);
        }
        Ok(text.into())
    }
}

/// The expression of a source that is one `{{ }}` and nothing else.
fn sole_expression(source: &str) -> Option<&str> {
    let line = source.strip_suffix('\n').unwrap_or(source);
    let inner = line.strip_prefix("{{")?.strip_suffix("}}")?;
    if inner.contains("{{") || inner.contains("{%") {
        return None;
    }
    Some(
        inner
            .strip_prefix('-')
            .unwrap_or(inner)
            .trim_end_matches('-'),
    )
}

fn holds_jinja(value: &Value) -> bool {
    if let Some(text) = value.as_str() {
        text.contains("{{") || text.contains("{%") || text.contains("{#")
    } else if let Some(dict) = value.downcast_object_ref::<Map>() {
        dict.values().any(holds_jinja)
    } else if let Some(items) = value.downcast_object_ref::<Vec<Value>>() {
        items.iter().any(holds_jinja)
    } else {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_tag_is_a_sole_expression() {
        assert_eq!(sole_expression("{{- 1 -}}\n"), Some(" 1 "));
        assert_eq!(sole_expression("{{ a }}_{{ b }}"), None);
        assert_eq!(sole_expression("x{{ a }}"), None);
    }
}
