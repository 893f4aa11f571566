//! What a failing test says after its count: where its rows are, and where it is defined.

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

    /// It has the flags that choose the relations, but not `--vars`, since logs travel.
    fn command_that_shows(&self) -> String {
        let options = self.options;
        let mut command = format!("delsert show -s {}", selector(&self.node.name));

        for (flag, value) in [
            ("profile", &options.profile),
            ("target", &options.target),
            ("dialect", &options.dialect),
            ("schema", &options.schema),
            ("database", &options.database),
        ] {
            if let Some(value) = value {
                command += &format!(" --{flag} {}", word(value, &flag.to_uppercase()));
            }
        }
        format!("{command} | {}", self.client())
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

/// A selector for a test, as one word to the shell. A wildcard stands for each character that
/// means something to either.
fn selector(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || c == '_';
    if name.chars().all(is_plain) {
        return name.to_owned();
    }

    let mut pattern = String::new();
    for c in name.chars() {
        if is_plain(c) || c == '-' {
            pattern.push(c);
        } else {
            pattern += &"?".repeat(c.len_utf8());
        }
    }
    format!("\"*.{pattern}\"")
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
