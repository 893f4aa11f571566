//! Rendering the Jinja inside YAML values.

use minijinja::value::ValueKind;

use super::template::has_tags;
use super::{Fields, Map, Render, Template, Value, rewrite};
use crate::diagnostic::{Location, Result};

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

    /// `keys` lead from the outermost value to this one.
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
        // Jinja that does not parse is rendered as it is, which reports the fault.
        let typed = rewrite::typed(source).unwrap_or_else(|_| source.to_owned());
        self.run(&Template::detached(&typed, place.clone()), None)
    }
}

fn holds_jinja(value: &Value) -> bool {
    if let Some(text) = value.as_str() {
        has_tags(text)
    } else if let Some(dict) = value.downcast_object_ref::<Map>() {
        dict.values().any(holds_jinja)
    } else if let Some(items) = value.downcast_object_ref::<Vec<Value>>() {
        items.iter().any(holds_jinja)
    } else {
        false
    }
}
