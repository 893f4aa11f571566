//! Rendering the Jinja inside YAML values.

use minijinja::value::ValueKind;

use super::{Fields, Map, Render, Template, Value, python};
use crate::diagnostic::{Location, Result};

/// The filters by which a setting asks not to be text.
const TYPING_FILTERS: [&str; 3] = ["as_bool", "as_number", "as_native"];

type KeyRule<'a> = &'a dyn Fn(&[String]) -> bool;

impl Render {
    /// Renders the strings of a YAML value, except under the keys in `kept`. A string that is a
    /// single `{{ }}` keeps the type of its expression.
    pub fn settings(&self, value: &Value, place: &Location, kept: &[&str]) -> Result<Value> {
        let is_kept = |keys: &[String]| keys.last().is_some_and(|key| kept.contains(&key.as_str()));
        self.settings_except(value, place, &is_kept)
    }

    /// As [`Self::settings`]. `is_kept` is given the keys that lead from `value` to each one in it.
    pub fn settings_except(
        &self,
        value: &Value,
        place: &Location,
        is_kept: KeyRule,
    ) -> Result<Value> {
        self.settings_below(&mut vec![], value, place, is_kept)
    }

    fn settings_below(
        &self,
        keys: &mut Vec<String>,
        value: &Value,
        place: &Location,
        is_kept: KeyRule,
    ) -> Result<Value> {
        if !holds_jinja(value) || is_kept(keys) {
            return Ok(value.clone());
        }
        match value.kind() {
            ValueKind::Map => {
                let mut rendered = Map::new();
                for (key, mut inner) in value.entries() {
                    if holds_jinja(&inner) {
                        let name = key.to_string();
                        let place = place.key(&name);
                        keys.push(name);
                        inner = self.settings_below(keys, &inner, &place, is_kept)?;
                        keys.pop();
                    }
                    rendered.insert(key, inner);
                }
                Ok(Value::from_object(rendered))
            }
            ValueKind::Seq => {
                let mut rendered = vec![];
                for (number, item) in value.items().iter().enumerate() {
                    rendered.push(self.settings_below(keys, item, &place.item(number), is_kept)?);
                }
                Ok(rendered.into())
            }
            _ => self.one_setting(value.as_str().unwrap_or_default(), place),
        }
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
