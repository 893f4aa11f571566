//! Warning of keys that nothing reads and that are near one of dbt's, in config and in properties files.
//!
//! Only the root project's files are looked at, since a package's mistakes are not the user's to mend.

use std::cell::OnceCell;

use minijinja::value::ValueKind;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Node;
use crate::diagnostic::{Diagnostics, Location};
use crate::jinja::{Fields, Value};
use crate::limits;
use crate::project::{PROJECT_FILE, Project, Role};
use crate::settings::{self, Adapter, CONFIG, PROPERTIES};

/// The lists whose entries have dbt's properties. The others hold rows, arguments or the semantic layer.
const LISTS_OF_ENTRIES: [&str; 9] = [
    "models",
    "seeds",
    "snapshots",
    "sources",
    "tables",
    "columns",
    "versions",
    "unit_tests",
    "exposures",
];

/// A key, and the one that it should probably be.
struct Slip {
    key: String,
    meant: &'static str,
}

pub(super) fn warn(project: &Project, nodes: &[Node], diagnostics: &Diagnostics) {
    let mut checker = ConfigChecker::new(project);
    for node in nodes {
        for Slip { key, meant } in checker.slips(node) {
            let place = node.locate_key(&key);
            if *node.package == project.root().name || place.file.path == PROJECT_FILE {
                diagnostics.push(settings::misspelling(&key, meant).at(place));
            }
        }
    }

    let known: FxHashSet<&str> = PROPERTIES.split_whitespace().collect();
    let files = project.root().files.par_iter();
    files
        .filter(|file| file.role == Role::Properties)
        .for_each(|file| {
            let mut checker = PropertyChecker {
                known: &known,
                start: file.source.start(),
                found: 0,
                diagnostics,
            };
            checker.check(&file.yaml, &mut vec![]);
        });
}

struct ConfigChecker<'a> {
    project: &'a Project,
    /// The keys that dbt reads for this engine.
    known: Vec<&'static str>,
    /// For each key met so far, the one that it should be, if any.
    verdicts: FxHashMap<String, Option<&'static str>>,
    /// How often each key was reported for each package. Finding a key's line takes a search.
    reported: FxHashMap<(String, String), usize>,
    read_by_templates: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> ConfigChecker<'a> {
    fn new(project: &'a Project) -> Self {
        let adapter = Adapter::named(project.profile.dialect.facts().name);
        // A project that also runs on another engine has that one's keys.
        let of_any_engine = Adapter::ALL.iter().flat_map(|other| other.config.names());
        Self {
            project,
            known: CONFIG.names().chain(adapter.config.names()).collect(),
            verdicts: of_any_engine.map(|key| (key.to_owned(), None)).collect(),
            reported: FxHashMap::default(),
            read_by_templates: OnceCell::new(),
        }
    }

    fn slips(&mut self, node: &Node) -> Vec<Slip> {
        let mut slips = vec![];
        for (key, value) in node.settings.entries() {
            let Some(key) = key.as_str() else {
                continue;
            };
            match self.meant_by(key) {
                Some(meant) => slips.push(Slip {
                    key: key.to_owned(),
                    meant,
                }),
                None => slips.extend(slips_inside(key, &value)),
            }
        }

        slips.retain(|slip| {
            let count = self
                .reported
                .entry((node.package.to_string(), slip.key.clone()))
                .or_default();
            *count += 1;
            *count <= limits::MISSPELLINGS
        });
        slips
    }

    fn meant_by(&mut self, key: &str) -> Option<&'static str> {
        if let Some(verdict) = self.verdicts.get(key) {
            return *verdict;
        }
        let verdict =
            settings::near(key, self.known.iter().copied()).filter(|_| !self.is_read(key));
        self.verdicts.insert(key.to_owned(), verdict);
        verdict
    }

    fn is_read(&self, key: &str) -> bool {
        let words = self.read_by_templates.get_or_init(|| {
            let mut words = FxHashSet::default();
            for package in &self.project.packages {
                words.extend(words_read(&package.project_file.text));
                for file in &package.files {
                    words.extend(words_read(&file.source.text));
                }
            }
            if let Some((file, _)) = &self.project.selectors {
                words.extend(words_read(&file.text));
            }
            words
        });
        words.contains(key)
    }
}

/// The misspelt keys inside the value of the config `key`.
fn slips_inside(key: &str, value: &Value) -> Vec<Slip> {
    let parts = if key == "meta" {
        &["delsert"]
    } else {
        settings::parts_of(key)
    };
    if parts.is_empty() {
        return vec![];
    }

    let mut slips = vec![];
    for (part, inner) in value.items().iter().flat_map(Fields::entries) {
        // `meta` is the project's own, but our settings in it are a mapping.
        if key == "meta" && inner.kind() != ValueKind::Map {
            continue;
        }
        let part = part.to_string();
        if let Some(meant) = settings::near(&part, parts.iter().copied()) {
            slips.push(Slip { key: part, meant });
        }
    }
    slips
}

/// The words that a text may read as a key: those after a dot, and those in quotes that get no value.
fn words_read(text: &str) -> Vec<&str> {
    let is_in_key = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let mut words = vec![];
    for (at, opening) in text.match_indices(['.', '\'', '"']) {
        let rest = &text[at + 1..];
        let (word, after) = rest.split_at(rest.find(|c| !is_in_key(c)).unwrap_or(rest.len()));
        let is_quoted_value = after
            .strip_prefix(opening)
            .is_some_and(|next| !next.trim_start().starts_with(':'));
        if opening == "." || is_quoted_value {
            words.push(word);
        }
    }
    words
}

struct PropertyChecker<'a> {
    known: &'a FxHashSet<&'static str>,
    start: Location,
    found: usize,
    diagnostics: &'a Diagnostics,
}

impl PropertyChecker<'_> {
    /// `path` has the keys and names that lead to the entry.
    fn check(&mut self, entry: &Value, path: &mut Vec<Value>) {
        for (key, value) in entry.entries() {
            let name = key.as_str().unwrap_or_default();
            if !self.known.contains(name) {
                self.warn_if_near(name, path);
            } else if LISTS_OF_ENTRIES.contains(&name) {
                for child in value.items() {
                    path.extend([key.clone(), child.field("name").unwrap_or_default()]);
                    self.check(&child, path);
                    path.truncate(path.len() - 2);
                }
            }
        }
    }

    fn warn_if_near(&mut self, key: &str, path: &[Value]) {
        let Some(meant) = settings::near(key, self.known.iter().copied()) else {
            return;
        };
        // Aliases read what a key such as `x-anchors` holds, whatever its name.
        if meant == "anchors" {
            return;
        }
        self.found += 1;
        if self.found > limits::MISSPELLINGS {
            return;
        }

        let mut place = self.start.clone();
        for step in path.chunks_exact(2) {
            place = place.key(&step[0].to_string()).named(&step[1].to_string());
        }
        self.diagnostics
            .push(settings::misspelling(key, meant).at(place.key(key)));
    }
}

#[cfg(test)]
mod tests {
    use super::words_read;

    #[test]
    fn a_key_that_is_only_set_is_not_read() {
        let words =
            words_read("config({'set': 1}, named=2) config.get('asked') node.config.dotted");
        for (word, is_read) in [
            ("set", false),
            ("named", false),
            ("asked", true),
            ("dotted", true),
        ] {
            assert_eq!(words.contains(&word), is_read, "{word}");
        }
    }
}
