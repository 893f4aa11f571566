//! Comparing snapshots that two releases wrote. Their generated steps differ everywhere, so the
//! question is only whether the project changed too.

use super::{Header, Snapshot};

impl Snapshot {
    /// Whether `before` is from a release that generated other steps, for the same node.
    ///
    /// The header vouches for the query and the config. The rest of what the project gives has to
    /// stand in the old script. What the project has stopped giving goes unseen, since nothing
    /// there tells it from a generated step.
    pub(in crate::diff) fn only_regenerates(&self, before: &Self) -> bool {
        if self.header.generator == before.header.generator {
            return false;
        }
        if self.is_routine() {
            return true;
        }
        if self.path != before.path || of_project(&self.header) != of_project(&before.header) {
            return false;
        }

        let old = unquoted(&before.body);
        let new = unquoted(&self.body);
        self.inputs.iter().all(|it| has_input(&old, &new, it))
            && self.rows.iter().all(|it| has_rows(&old, &unquoted(it)))
    }
}

/// The header without what depends on the release.
fn of_project(header: &Header) -> Header {
    let mut header = header.clone();
    header.generator = 0;
    if let Some(digests) = &mut header.digests {
        digests.frame.clear();
    }
    header
}

/// Whether the `old` script has a text that the `new` one was given.
fn has_input(old: &str, new: &str, input: &str) -> bool {
    let whole = unquoted(input);
    if new.contains(&whole) {
        return old.contains(&whole);
    }

    // An engine with no IF adds a condition to a hook, which leaves only its words to go by.
    let mut words = input.split(|c: char| !c.is_alphanumeric());
    words.all(|word| old.contains(word) || !new.contains(word))
}

/// Whether `script` has this list of rows, and no further row before or after it.
fn has_rows(script: &str, rows: &str) -> bool {
    script.match_indices(rows).any(|(start, _)| {
        !script[..start].ends_with("),") && !script[start + rows.len()..].starts_with(",(")
    })
}

/// The text without what a script adds when it puts that text into a string or indents it.
fn unquoted(text: &str) -> String {
    const DOLLAR_IN_OCTAL: &str = "\\044";
    let is_added = |c: char| c.is_whitespace() || "'\"`\\$␍".contains(c);
    text.replace(DOLLAR_IN_OCTAL, "").replace(is_added, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "run('update t set a = ''x''');\nvalues\n(1),\n(2);";

    fn only_regenerates(input: &str, rows: &str) -> bool {
        let new = Snapshot {
            inputs: vec![input.into()],
            rows: vec![rows.into()],
            ..Snapshot::example("generator: 2", &format!("execute $sql${input}$sql$"))
        };
        new.only_regenerates(&Snapshot::example("", OLD))
    }

    #[test]
    fn a_hook_is_found_inside_a_string() {
        assert!(only_regenerates("update t set a = 'x'", "(1),\n(2)"));
        assert!(!only_regenerates("update t set a = 'y'", "(1),\n(2)"));
    }

    #[test]
    fn a_seed_must_have_every_row_that_it_had() {
        assert!(!only_regenerates("", "(1)"));
        assert!(!only_regenerates("", "(2)"));
    }

    #[test]
    fn the_same_release_has_no_excuse() {
        assert!(!Snapshot::example("", "new").only_regenerates(&Snapshot::example("", OLD)));
    }
}
