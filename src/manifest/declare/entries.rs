//! The entries of YAML properties files, each with its place.

use minijinja::value::ValueKind;

use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::jinja::{Fields, Value};
use crate::manifest::settings::Layer;
use crate::project::File;

/// The config keys that may also stand beside an entry's `config`.
const BESIDE_CONFIG: [&str; 4] = ["meta", "tags", "access", "group"];

#[derive(Debug)]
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
        let mut place = self.place.find(key);
        if list.kind() != ValueKind::Seq {
            let error = Diagnostic::error(format!("`{key}` must be a list")).at(place);
            diagnostics.push(error.help("start each entry with `- name:`"));
            return vec![];
        }

        let mut children = vec![];
        for value in list.items() {
            let Some(name) = value.text("name") else {
                let error = Diagnostic::error(format!("an entry of `{key}` has no `name`"));
                diagnostics.push(error.at(place.clone()));
                continue;
            };

            // Entries come in order, so each search goes on from the last and a file is read once.
            place = next_named(&place, &name);
            children.push(Self {
                name,
                value,
                place: place.clone(),
                file: self.file,
            });
        }
        children
    }
}

/// The next `name: <name>` after `place`, or `place` itself if there is none.
fn next_named(place: &Location, name: &str) -> Location {
    let text = &place.file.text;
    let rest = &text[text.ceil_char_boundary(place.span.end)..];

    for (at, key) in rest.match_indices("name") {
        let value = rest[at + key.len()..].trim_start_matches(['"', '\'', ':', ' ']);
        if let Some(after) = value.strip_prefix(name)
            && !after.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        {
            let start = text.len() - value.len();
            return place.file.at(start..start + name.len());
        }
    }
    place.clone()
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

#[cfg(test)]
mod tests {
    use super::next_named;
    use crate::diagnostic::SourceFile;

    #[test]
    fn an_entry_is_found_by_its_whole_name() {
        let file = SourceFile::new("schema.yml", "- name: orders_old\n- 'name': \"orders\"\n");

        let found = next_named(&file.start(), "orders");
        assert_eq!(found.line_and_column(), (2, 12));
        assert_eq!(next_named(&found, "absent").span, found.span);
    }
}
