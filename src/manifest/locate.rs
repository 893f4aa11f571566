//! Finding the line that set a value of a node's config.
//!
//! Values do not carry their places, since only a message needs one. The node keeps the mappings of
//! YAML that had a say, and they are asked in the order in which they outrank each other.

use super::Node;
use super::settings::Written;
use crate::diagnostic::Location;
use crate::ir::spec::{Hook, Origin};
use crate::jinja::{Fields, Value};

impl Node {
    /// Where a value of the config was set, as near as the files tell.
    pub fn locate(&self, origin: Origin) -> Location {
        self.locate_key(origin.0)
    }

    pub(super) fn locate_key(&self, key: &str) -> Location {
        self.locate_value(key, &|_| true)
    }

    /// Hooks add up, so the strongest place that sets some need not have this one.
    pub(super) fn locate_hook(&self, hook: &Hook) -> Location {
        let is_this = |item: &Value| {
            item.field("sql").unwrap_or(item.clone()).as_str() == Some(&hook.template)
        };
        let has_it = |hooks: &Value| hooks.items().iter().any(is_this);

        let key = hook.origin.0;
        in_yaml(&self.settings.written, key, &has_it)
            .unwrap_or_else(|| self.locate_value(key, &has_it))
    }

    fn locate_value(&self, key: &str, is_wanted: &dyn Fn(&Value) -> bool) -> Location {
        in_yaml(&self.settings.written_by_root, key, is_wanted)
            .or_else(|| self.in_config_call(key))
            .or_else(|| in_yaml(&self.settings.written, key, is_wanted))
            .or_else(|| self.inside_project_setting(key))
            .unwrap_or_else(|| self.first_mention(key))
    }

    /// As a part of a value in dbt_project.yml, such as `enforced` in `+contract`.
    fn inside_project_setting(&self, part: &str) -> Option<Location> {
        let layers = self
            .settings
            .written
            .iter()
            .chain(&self.settings.written_by_root);
        for layer in layers.rev() {
            for (key, value) in layer.value.entries() {
                let key = key.to_string();
                if key.starts_with('+') && mentions(&value, part) {
                    return Some(layer.place.key(&key).find(part));
                }
            }
        }
        None
    }

    /// As an argument of `config()`, or a key of a dict that it is given.
    fn in_config_call(&self, key: &str) -> Option<Location> {
        self.template()?;
        let call = self.place.next_word("config")?;

        for spelling in [key, &hyphenated(key)] {
            let mut found = call.clone();
            while let Some(next) = found
                .file
                .at(found.span.end..found.span.end)
                .next_word(spelling)
            {
                let after = next.file.text[next.span.end..].trim_start_matches(['\'', '"']);
                if after.trim_start().starts_with(['=', ':']) {
                    return Some(next);
                }
                found = next;
            }
        }
        None
    }

    /// For a key that is no config of its own, such as `constraints`, or that is not set at all.
    pub(super) fn first_mention(&self, key: &str) -> Location {
        match &self.properties_place {
            Some(entry) if mentions(&self.properties, key) => entry.find(key),
            _ => self.place.find(key),
        }
    }
}

/// `layers` has the weakest first.
fn in_yaml(layers: &[Written], key: &str, is_wanted: &dyn Fn(&Value) -> bool) -> Option<Location> {
    for layer in layers.iter().rev() {
        if let Some(found) = layer.entry(key)
            && is_wanted(&found.value)
        {
            return Some(found.place);
        }

        // Our own settings stand two levels down.
        if let Some(meta) = layer.entry("meta")
            && let Some(own) = meta.entry("delsert")
        {
            let found = if key == "delsert" {
                Some(own)
            } else {
                own.entry(key)
            };
            if let Some(found) = found {
                return Some(found.place);
            }
        }
    }
    None
}

impl Written {
    /// The value of a key, which may be written with a `+`, and with hyphens.
    fn entry(&self, key: &str) -> Option<Self> {
        let is_key = |written: &str| {
            written.trim_start_matches(['+', ' ']).replace('-', "_") == key.replace('-', "_")
        };
        let mut entries = self.value.entries().into_iter();
        let (written, value) =
            entries.rfind(|(written, _)| written.as_str().is_some_and(is_key))?;
        let place = self.place.key(&written.to_string());
        Some(Self { value, place })
    }
}

fn hyphenated(key: &str) -> String {
    key.replace('_', "-")
}

/// Whether the word is a key or a whole value, at any depth.
fn mentions(value: &Value, word: &str) -> bool {
    if let Some(items) = value.downcast_object_ref::<Vec<Value>>() {
        return items.iter().any(|item| mentions(item, word));
    }
    let in_entry = |(key, inner): &(Value, Value)| mentions(key, word) || mentions(inner, word);
    value.as_str() == Some(word) || value.entries().iter().any(in_entry)
}
