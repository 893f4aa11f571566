//! The `.sql` files that hold a dialect's longer statements.

use std::sync::{LazyLock, OnceLock};

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::{Part, Script};
use crate::diagnostic::{Diagnostic, Result};

static OPENING: LazyLock<Finder> = LazyLock::new(|| Finder::new("{{"));

/// A file of templates, each in a section under a line `--- name`.
pub(super) struct Templates {
    file: &'static str,
    sections: OnceLock<FxHashMap<&'static str, Section>>,
}

struct Section {
    text: &'static str,
    statements: Vec<&'static str>,
}

impl Templates {
    pub const fn new(file: &'static str) -> Self {
        Self {
            file,
            sections: OnceLock::new(),
        }
    }

    pub fn section(&self, name: &str) -> Result<&'static str> {
        Ok(self.find(name)?.text)
    }

    /// The statements of a section, without their semicolons.
    pub fn statements(&self, name: &str) -> Result<&[&'static str]> {
        Ok(&self.find(name)?.statements)
    }

    fn find(&self, name: &str) -> Result<&Section> {
        let sections = self.sections.get_or_init(|| sections_of(self.file));
        sections
            .get(name)
            .ok_or_else(|| missing(&format!("template `{name}`")))
    }
}

fn sections_of(file: &'static str) -> FxHashMap<&'static str, Section> {
    let mut sections = FxHashMap::default();
    for section in file.split("\n--- ").skip(1) {
        if let Some((name, text)) = section.split_once('\n') {
            let text = text.trim_end();
            let statements = text.trim_end_matches(';').split(";\n").collect();
            sections.entry(name).or_insert(Section { text, statements });
        }
    }
    sections
}

/// The template with each `{{name}}` replaced. The value named `query` is the user's.
pub(super) fn fill(template: &str, values: &[(&str, &str)]) -> Result<Script> {
    let mut script = Script::default();
    let mut rest = template;
    while let Some((before, name, after)) = next_value(rest) {
        let Some((_, value)) = values.iter().find(|(known, _)| *known == name) else {
            return Err(missing(&format!("value for `{name}` in a template")));
        };

        script.push(before);
        if name == "query" {
            script.parts.push(Part::Query((*value).to_owned()));
        } else {
            script.push(value);
        }
        rest = after;
    }
    script.push(rest);
    Ok(script)
}

/// The text before the first `{{name}}`, that name, and the text after it.
fn next_value(template: &str) -> Option<(&str, &str, &str)> {
    let start = OPENING.find(template.as_bytes())?;
    let (name, rest) = template[start + "{{".len()..].split_once('}')?;
    Some((&template[..start], name, rest.strip_prefix('}')?))
}

fn missing(what: &str) -> Diagnostic {
    Diagnostic::error(format!("delsert has no {what}"))
        .help("this is a fault in delsert, not in the project; please report it")
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    /// The engines whose folders have a `statements.sql`.
    const ENGINES: [&str; 4] = ["duckdb", "mysql", "sqlite", "trino"];

    /// The files with this extension in a folder of this module, as one text.
    fn files(folder: &str, extension: &str) -> String {
        let module = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/dialect");
        let mut text = String::new();
        for entry in walkdir::WalkDir::new(module.join(folder)) {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|it| it == extension) && !path.ends_with("macros.sql") {
                text.push('\n');
                text += &fs::read_to_string(path).unwrap();
            }
        }
        text
    }

    /// The names that follow each `opening` in the text, once its white space is gone.
    fn names_after(opening: &str, text: &str) -> Vec<String> {
        let dense: String = text.split_whitespace().collect();
        let name = |rest: &str| {
            let is_part = |c: &char| c.is_ascii_alphanumeric() || *c == '_';
            rest.chars().take_while(is_part).collect::<String>()
        };
        let names = dense.split(opening).skip(1).map(name);
        names.filter(|name| !name.is_empty()).collect()
    }

    #[test]
    fn a_misspelt_name_is_an_error() {
        let templates = Templates::new("\n--- drop\ndrop table {{target}};\n");
        assert_eq!(templates.section("drop").unwrap(), "drop table {{target}};");
        assert!(
            templates
                .section("dorp")
                .unwrap_err()
                .message
                .contains("`dorp`")
        );

        let error = fill("drop table {{traget}}", &[("target", "t")]).unwrap_err();
        assert!(error.message.contains("`traget`"));
    }

    #[test]
    fn every_section_in_use_exists() {
        for engine in ENGINES.into_iter().chain(["postgres"]) {
            // A profile has a method `text` too.
            let code: String = files(engine, "rs").split_whitespace().collect();
            let code = code.replace("profile.text(", "");
            let templates = Templates::new(files(engine, "sql").leak());
            let used = [
                "section(\"",
                ".text(\"",
                ".counted(\"",
                ".create_from(\"",
                ".compare_columns(\"",
            ]
            .map(|it| names_after(it, &code));

            assert!(!used[0].is_empty(), "{engine} uses no section");
            for name in used.concat() {
                assert!(templates.section(&name).is_ok(), "{engine} lacks `{name}`");
            }
        }
    }

    #[test]
    fn every_value_in_a_template_is_given_somewhere() {
        for engine in ENGINES {
            let given = names_after("(\"", &(files(engine, "rs") + &files("flat", "rs")));
            for name in names_after("{{", &files(engine, "sql")) {
                assert!(given.contains(&name), "{engine} never gives `{name}`");
            }
        }
    }
}
