//! The entries of YAML properties files, each with its place.

use minijinja::value::ValueKind;

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::jinja::{Fields, Value};
use crate::manifest::settings::Layer;
use crate::project::File;

/// The config keys that may also stand beside an entry's `config`.
const BESIDE_CONFIG: [&str; 4] = ["meta", "tags", "access", "group"];

#[derive(Debug, Clone)]
pub(super) struct Entry<'a> {
    pub name: String,
    /// Not yet rendered.
    pub value: Value,
    pub place: Location,
    pub file: &'a File,
}

impl<'a> Entry<'a> {
    /// A whole file, as the entry that holds all the others.
    pub fn whole(file: &'a File) -> Self {
        Self {
            name: String::new(),
            value: file.yaml.clone(),
            place: file.source.start(),
            file,
        }
    }

    /// The entries of the list under `key`. One without a name is reported and left out.
    pub fn children(&self, key: &str, diagnostics: &Diagnostics) -> Vec<Self> {
        let Some(list) = self.value.field(key) else {
            return vec![];
        };
        let place = self.place.key(key);
        if list.kind() != ValueKind::Seq {
            let error = Diagnostic::error(format!("`{key}` must be a list")).at(place);
            diagnostics.push(
                error
                    .help("start each entry with `- name:`")
                    .blaming_false_space(),
            );
            return vec![];
        }

        let mut children = vec![];
        for (number, value) in list.items().into_iter().enumerate() {
            let place = place.item(number);
            let Some(name) = value.text("name") else {
                let error = Diagnostic::error(format!("an entry of `{key}` has no `name`"));
                diagnostics.push(error.at(place).blaming_false_space());
                continue;
            };

            children.push(Self {
                name,
                value,
                place,
                file: self.file,
            });
        }
        children
    }
}

/// The config of an entry: its `config`, over the keys that stand beside that.
pub(super) fn config_of(entry: &Value) -> Layer {
    let mut layer = vec![];
    for key in BESIDE_CONFIG {
        if let Some(value) = entry.field(key) {
            layer.push((key.into(), value));
        }
    }
    layer.extend(entry.dict("config"));
    layer
}
