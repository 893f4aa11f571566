//! Finding the line that set a value of a node's config.
//!
//! Values do not carry their places, since only a message needs one. So the node's files are
//! searched, in the order in which their config outranks.

use super::{Node, Resource};
use crate::diagnostic::Location;
use crate::ir::spec::Origin;
use crate::jinja::Fields;

impl Node {
    /// Where a value of the config was set, as near as the files tell.
    pub fn locate(&self, origin: Origin) -> Location {
        self.locate_key(origin.0)
    }

    pub(super) fn locate_key(&self, key: &str) -> Location {
        let spellings = [key, &hyphenated(key)];

        self.in_config_call(key)
            .or_else(|| self.in_entry(&spellings))
            .or_else(|| self.in_project_file(&spellings))
            .unwrap_or_else(|| self.first_mention(key))
    }

    /// As an argument of `config()`, or a key of a dict that it is given.
    fn in_config_call(&self, key: &str) -> Option<Location> {
        self.template()?;
        let mut found = next_word(&self.place, "config")?;
        loop {
            let end = found.span.end;
            found = next_word(&found.file.at(end..end), key)?;

            let after = found.file.text[found.span.end..].trim_start_matches(['\'', '"']);
            if after.trim_start().starts_with(['=', ':']) {
                return Some(found);
            }
        }
    }

    fn in_entry(&self, spellings: &[&str]) -> Option<Location> {
        // The search does not stop at the entry's end, so the entry must be known to have the key.
        let config = self.properties.field("config")?;
        let written = spellings.iter().find(|key| config.field(key).is_some())?;
        next_word(self.properties_place.as_ref()?, written)
    }

    /// At the deepest of the node's folders that sets the key.
    fn in_project_file(&self, spellings: &[&str]) -> Option<Location> {
        // The config beside a generic test outranks the project's, and is not in `properties`.
        if matches!(self.resource, Resource::GenericTest(_)) {
            return None;
        }

        let mut deepest = None;
        for section in &self.settings.project_files {
            let file = &section.file;
            let section_name = file.text.get(section.span.clone())?;
            let mut level = entry_below(&file.text, 0, 0, section_name);
            let mut folders = self.fqn.iter();

            while let Some(parent) = level {
                for key in spellings {
                    if let Some(entry) = parent.child(&file.text, key) {
                        deepest = Some(file.at(entry.start..entry.start + key.len()));
                    }
                }
                level = folders
                    .next()
                    .and_then(|name| parent.child(&file.text, name));
            }
        }
        deepest
    }

    /// A guess that costs little, and that also finds a key inside another or between braces.
    pub(super) fn first_mention(&self, key: &str) -> Location {
        let spellings = [key, &hyphenated(key)];
        let mut places = vec![&self.place];
        places.extend(&self.properties_place);
        places.extend(&self.settings.project_files);

        for place in places {
            if let Some(found) = spellings.iter().find_map(|key| next_word(place, key)) {
                return found;
            }
        }
        self.place.clone()
    }
}

/// In YAML, some keys may be written with hyphens.
fn hyphenated(key: &str) -> String {
    key.replace('_', "-")
}

fn next_word(from: &Location, word: &str) -> Option<Location> {
    let found = from.find(word);
    if word.is_empty() || found.file.text.get(found.span.clone()) != Some(word) {
        return None;
    }
    Some(found)
}

/// A key of a YAML mapping that has a line for each key.
#[derive(Clone, Copy)]
struct YamlKey {
    /// The offset of its name, after any `+`.
    start: usize,
    indentation: usize,
}

impl YamlKey {
    fn child(self, text: &str, name: &str) -> Option<Self> {
        let next_line = self.start + text[self.start..].find('\n')? + 1;
        entry_below(text, next_line, self.indentation + 1, name)
    }
}

/// The key `name` of the mapping that starts at the offset `from`. The mapping ends at the first
/// line with less than `least_indentation`.
fn entry_below(text: &str, from: usize, least_indentation: usize, name: &str) -> Option<YamlKey> {
    let mut own_indentation = None;
    let mut line_end = from;

    for line in text[from..].split_inclusive('\n') {
        line_end += line.len();
        let content = line.trim_start();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }

        let indentation = line.len() - content.len();
        if indentation < least_indentation {
            return None;
        }
        if indentation != *own_indentation.get_or_insert(indentation) {
            continue;
        }

        let key = content.trim_start_matches(['\'', '"', '+']);
        if let Some(after) = key.strip_prefix(name)
            && after.trim_start_matches(['\'', '"', ' ']).starts_with(':')
        {
            let start = line_end - key.len();
            return Some(YamlKey { start, indentation });
        }
    }
    None
}
