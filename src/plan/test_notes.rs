//! What a failing test says after its count: where its rows are, and where it is defined.

use std::path::PathBuf;

use super::Planner;

impl Planner<'_> {
    /// A review has none, since a test's line moves with any edit above it.
    pub(super) fn notes_of_test(&self, is_stored: bool) -> Vec<String> {
        if self.options.for_review {
            return vec![];
        }
        let rows = if is_stored {
            format!("select * from {}", self.dialect.name_of(&self.relation))
        } else {
            self.command_that_shows()
        };
        vec![note("rows", &rows), self.note_of_file()]
    }

    /// No command can show rows that a rollback has taken.
    pub(super) fn notes_in_gate(&self, is_stored: bool) -> Vec<String> {
        let mut notes = vec![];
        if is_stored {
            let table = self.dialect.name_of(&self.relation);
            notes.push(note(
                "rows",
                &format!("not stored; {table} is left as it was"),
            ));
        }
        notes.push(self.note_of_file());
        notes
    }

    /// It comes last, since SQLite puts a quote after a message, which would spoil a command.
    fn note_of_file(&self) -> String {
        let place = &self.node.place;
        note(
            "file",
            &format!("{}:{}", place.file.path, place.line_number()),
        )
    }

    fn command_that_shows(&self) -> String {
        let selector = if self.manifest.has_namesake(self.node) {
            id_selector(&self.node.unique_id())
        } else {
            selector(&self.node.name)
        };
        let mut command = format!("delsert show -s {selector}");

        for (flag, value) in self.flags_that_decide_rows() {
            if let Some(value) = value {
                let variable = flag.to_uppercase().replace('-', "_");
                command += &format!(" --{flag} {}", word(&value, &variable));
            }
        }
        if self.options.inputs.empty {
            command += " --empty";
        }
        format!("{command}{} | {}", self.flags_of_deferral(), self.client())
    }

    /// `show` would defer every input, but this run has built some of them.
    fn flags_of_deferral(&self) -> String {
        let inputs = &self.options.inputs;
        if inputs.defer_target.is_none() && !inputs.defer {
            return String::new();
        }

        let mut own = vec![];
        let mut defers_any = false;
        for id in self.manifest.stored_inputs(self.compiled.id) {
            let input = &self.manifest[id];
            defers_any |= input.is_deferred();
            if !input.is_deferred() && input.makes_object() {
                own.push(input.unique_id());
            }
        }
        if !defers_any {
            return String::new();
        }

        let state = inputs.defer_state.as_ref().or(inputs.state.as_ref());
        let state = state
            .map(|dir| dir.display().to_string())
            .unwrap_or_default();
        let mut flags = match &inputs.defer_target {
            Some(target) => format!(" --defer-target {}", word(target, "DEFER_TARGET")),
            None => format!(" --defer --favor-state --state {}", word(&state, "STATE")),
        };
        if !own.is_empty() {
            flags += &format!(" --own {}", word(&own.join(","), "OWN"));
        }
        flags
    }

    fn flags_that_decide_rows(&self) -> Vec<(&'static str, Option<String>)> {
        let options = self.options;
        let text = |path: &PathBuf| path.display().to_string();
        let profiles_dir = options
            .profiles_dir
            .as_ref()
            .filter(|dir| **dir != options.project_dir);
        let asks_database = !self.compiled.actions.is_empty();
        let clock = options.clock;

        // A test reads its inputs whole, but an ephemeral model inside it does not.
        let mut parents = self.node.parents.iter();
        let is_sampled =
            options.inputs.sample.is_some() && parents.any(|&id| self.manifest[id].is_ephemeral());

        vec![
            ("profiles-dir", profiles_dir.map(text)),
            ("profile", options.profile.clone()),
            ("target", options.target.clone()),
            ("dialect", options.dialect.clone()),
            ("schema", options.schema.clone()),
            ("database", options.database.clone()),
            (
                "catalog",
                options.catalog.as_ref().filter(|_| asks_database).map(text),
            ),
            ("clock", clock.pinned.then(|| clock.now.to_string())),
            ("sample", is_sampled.then(String::new)),
            // Logs travel, and the variables may hold a secret. So the reader has to supply them.
            ("vars", options.vars.as_ref().map(|_| String::new())),
        ]
    }

    fn client(&self) -> String {
        let client = &self.dialect.facts().client;
        let Some((program, _)) = client.opens_file else {
            return client.command.unwrap_or_default().to_owned();
        };
        let file = self.manifest.database_file().unwrap_or_default();
        format!("{program} {}", word(&file, "DATABASE_FILE"))
    }
}

fn note(label: &str, text: &str) -> String {
    format!("  {label}: {}", text.replace(char::is_control, " "))
}

/// One word to the shell, or else a variable for the reader to set. Engines double the single
/// quotes or the backslashes of a message, so it has neither. Nor has it a URL's token.
fn word(text: &str, variable: &str) -> String {
    let is_harmless = |c: char| c.is_alphanumeric() || "_-+./:, ".contains(c);
    if text.is_empty() || text.starts_with('-') || !text.chars().all(is_harmless) {
        format!("\"${{{variable}:?}}\"")
    } else if text.contains(' ') {
        format!("\"{text}\"")
    } else {
        text.to_owned()
    }
}

/// A selector for a test, as one word to the shell.
fn selector(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return name.to_owned();
    }
    format!("\"*.{}\"", pattern(name, "_-"))
}

/// The same by its id, which only `show` takes.
fn id_selector(unique_id: &str) -> String {
    let pattern = pattern(unique_id, "_-.");
    if pattern == unique_id {
        return pattern;
    }
    format!("\"{pattern}\"")
}

/// A wildcard stands for each character but letters, digits and the `kept` ones, since it may mean
/// something to the shell or in a selector.
fn pattern(text: &str, kept: &str) -> String {
    let mut pattern = String::new();
    for c in text.chars() {
        if c.is_alphanumeric() || kept.contains(c) {
            pattern.push(c);
        } else {
            pattern += &"?".repeat(c.len_utf8());
        }
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_nothing_that_a_shell_or_a_selector_would_read() {
        assert_eq!(selector("not_null_café_id"), "not_null_café_id");
        assert_eq!(selector("it's $(a), b+"), r#""*.it?s???a???b?""#);
    }

    #[test]
    fn a_value_that_cannot_be_quoted_is_left_to_the_reader() {
        assert_eq!(word("data/shop.db", "FILE"), "data/shop.db");
        assert_eq!(word("my shop.db", "FILE"), "\"my shop.db\"");
        assert_eq!(word("md:shop?token=secret", "FILE"), "\"${FILE:?}\"");
    }
}
