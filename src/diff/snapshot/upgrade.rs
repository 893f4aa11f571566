//! Comparing snapshots that two releases wrote. Their generated steps differ everywhere, so the
//! question is only whether the project changed too.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::knowledge::has_same_query;
use super::{GENERATOR, Header, Snapshot, Snapshots};
use crate::manifest::{Manifest, Resource};
use crate::sql::Syntax;
use crate::sql::scan::{self, Kind};

/// Every word that release 0.1.0 wrote into a script of its own accord.
static GENERATED_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    include_str!("first_release_words.txt")
        .split_whitespace()
        .collect()
});

/// How that release kept a `$` from closing a dollar quote.
const DOLLAR_IN_OCTAL: &str = "\\044";

/// The length of the digest that names an index of the project's. Every other is shorter.
const INDEX_DIGITS: usize = 16;

impl Snapshots {
    pub fn has_other_release(&self) -> bool {
        self.of_nodes().any(|it| it.header.generator != GENERATOR)
    }

    /// Gives each generic test the id that it has now, if it still has its script and its name. The
    /// hash in the id changes with the test's arguments, and release 0.1.0 had another one.
    pub fn follow_tests(&mut self, manifest: &Manifest) {
        let mut tests = FxHashMap::default();
        for node in &manifest.nodes {
            if node.has_script() && matches!(node.resource, Resource::GenericTest(_)) {
                tests.insert(node.script_path.as_str(), node);
            }
        }

        for snapshot in &mut self.all {
            if let Some(test) = tests.get(snapshot.path.as_str())
                && snapshot.resource_type() == "test"
                && snapshot.name() == test.name
            {
                snapshot.header.node = test.unique_id();
            }
        }
    }

    /// Puts this release's snapshots in place of another's, so that they compare exactly.
    /// `recompiled` are those of the project as it was when these were recorded.
    pub fn restate(&mut self, recompiled: Self, syntax: &Syntax) {
        let mut by_node = FxHashMap::default();
        for snapshot in recompiled.all {
            by_node.insert(snapshot.header.node.clone(), snapshot);
        }

        for stored in &mut self.all {
            if let Some(restated) = by_node.remove(&stored.header.node)
                && restated.may_restate(stored, syntax)
            {
                *stored = Snapshot {
                    is_restated: true,
                    had_other_query: !has_same_query(&stored.header, &restated.header),
                    ..restated
                };
            }
        }
    }
}

impl Snapshot {
    /// Whether `before` is from a release that generated other steps, for the same node.
    pub(in crate::diff) fn only_regenerates(&self, before: &Self) -> bool {
        if before.is_restated {
            // A tag may have changed since that commit, and left the snapshots as they were.
            return self.is_same_but_for_facts(before);
        }
        if self.header.generator == before.header.generator {
            return false;
        }
        self.is_routine() || self.has_same_project(before)
    }

    /// Whether `stored` may be another release's snapshot of the same files. That release may have
    /// rendered the query in other words, as where a macro of its own has changed.
    fn may_restate(&self, stored: &Self, syntax: &Syntax) -> bool {
        if self.header.generator == stored.header.generator {
            return false;
        }
        if !has_same_query(&stored.header, &self.header) && self.has_new_constant(stored, syntax) {
            return false;
        }

        let config = |header: &Header| Header {
            columns: None,
            digests: None,
            ..of_project(header)
        };
        self.is_routine()
            || config(&self.header) == config(&stored.header) && self.has_same_texts(stored)
    }

    /// Whether a query has a number or a string that the script `before` lacks. That is the trace of
    /// a change that git does not hold, as to `--vars`, an environment variable or a package.
    fn has_new_constant(&self, before: &Self, syntax: &Syntax) -> bool {
        /// The built-in macros write these of their own accord.
        const OF_MACROS: [&str; 2] = ["0", "1"];

        let old = unquoted(&before.body);
        for query in self.queries().unwrap_or_default() {
            for token in scan::scan(&query.sql, syntax).unwrap_or_default() {
                let is_constant = matches!(token.kind, Kind::Number | Kind::String);
                if is_constant
                    && !OF_MACROS.contains(&token.text)
                    && !old.contains(&unquoted(token.text))
                {
                    return true;
                }
            }
        }
        false
    }

    /// The header vouches for the query and most config, and the old script for the rest. That
    /// misses a setting which only steers generated steps.
    fn has_same_project(&self, before: &Self) -> bool {
        of_project(&self.header) == of_project(&before.header) && self.has_same_texts(before)
    }

    /// What the project gives beside the query has to stand in the old script, and no word of the
    /// project's there may have gone.
    fn has_same_texts(&self, before: &Self) -> bool {
        if self.path != before.path {
            return false;
        }

        let old = unquoted(&before.body);
        let new = unquoted(&self.body);
        self.inputs.iter().all(|it| has_input(&old, &new, it))
            && self.rows.iter().all(|it| has_rows(&old, &unquoted(it)))
            && !has_lost_a_word(&old, &(self.header.without_facts().lines() + &new))
    }
}

/// The header without what depends on the release.
fn of_project(header: &Header) -> Header {
    let mut header = header.without_facts();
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
    let old_words = words(old);
    let new_words = words(new);
    let mut wanted = words(&whole).into_iter();
    wanted.all(|word| old_words.contains(word) || !new_words.contains(word))
}

/// Whether the `old` script has a word that came from the project, and that the `new` one lacks.
/// That is the only trace of a hook, a grant or an index that was removed.
fn has_lost_a_word(old: &str, new: &str) -> bool {
    let old = old.to_lowercase();
    let new = new.to_lowercase();
    !words(&old)
        .difference(&words(&new))
        .all(|word| is_generated(word))
}

fn words(text: &str) -> FxHashSet<&str> {
    text.split(|c: char| !c.is_alphanumeric()).collect()
}

fn is_generated(word: &str) -> bool {
    if word.chars().all(|c| c.is_ascii_hexdigit()) {
        return word.len() < INDEX_DIGITS;
    }
    word.split(|c: char| c.is_ascii_digit())
        .all(|part| part.len() < 2 || GENERATED_WORDS.contains(part))
}

/// Whether `script` has this list of rows, and no further row before or after it.
fn has_rows(script: &str, rows: &str) -> bool {
    script.match_indices(rows).any(|(start, _)| {
        !script[..start].ends_with(") ,") && !script[start + rows.len()..].starts_with(", (")
    })
}

/// The text without what a script adds when it puts that text into a string or indents it. Each word
/// and each sign stands between spaces, so that `> 5` is not found in `> 50`.
fn unquoted(text: &str) -> String {
    let mut spaced = String::from(" ");
    for character in text.replace(DOLLAR_IN_OCTAL, " ").chars().chain([' ']) {
        if character.is_alphanumeric() {
            spaced.push(character);
            continue;
        }
        if !spaced.ends_with(' ') {
            spaced.push(' ');
        }
        if !character.is_whitespace() && !"'\"`\\$␍".contains(character) {
            spaced.push(character);
            spaced.push(' ');
        }
    }
    spaced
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
        assert!(!only_regenerates("update t set a = 'x'", "(1)"));
        assert!(!only_regenerates("update t set a = 'x'", "(2)"));
    }

    #[test]
    fn only_a_word_of_the_project_is_missed() {
        let generated = "drop table pg_temp.delsert_batch_59c9; set @fetched_1 = '0f9f95f7'";

        assert!(!has_lost_a_word(generated, ""));
        assert!(!has_lost_a_word("grant select to Sales", "sales"));
        assert!(has_lost_a_word("grant select to sales", ""));
        assert!(has_lost_a_word(
            "create index delsert_index_59c92abbe8860f9f",
            ""
        ));
    }

    #[test]
    fn the_same_release_has_no_excuse() {
        assert!(!Snapshot::example("", "new").only_regenerates(&Snapshot::example("", OLD)));
    }
}
