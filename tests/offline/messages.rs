//! Compares what the compiler says about each project under tests/messages with its golden file.
//!
//! `RECORD_MESSAGES=1 cargo test --test offline messages` writes those files again.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use fancy_regex::Regex;
use serde::Deserialize;
use similar::TextDiff;

use crate::workspace::{Workspace, files_below, repository};

/// A small project with a mistake.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The compiler's arguments, if they are not just `compile`.
    command: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
}

/// The command, its standard error and its exit status.
fn transcript(path: &Path) -> String {
    let case: Case = match serde_yaml::from_str(&fs::read_to_string(path).unwrap()) {
        Ok(case) => case,
        Err(error) => panic!("{}: {error}", path.display()),
    };
    let mut project = Workspace::new(&[]);
    project.env.extend(case.env);
    for (path, text) in &case.files {
        project.write(path, text);
    }

    let command = case.command.as_deref().unwrap_or("compile");
    let outcome = project.delsert(command);

    // This keeps a mistake that is no longer noticed from being recorded as right.
    let complains = outcome.status != 0 || outcome.stderr.contains("warning");
    assert!(complains, "{} gets no error or warning", path.display());

    let messages = without_what_varies(&outcome.stderr, &project);
    format!("$ delsert {command}\n{messages}[exit {}]\n", outcome.status)
}

/// Replaces the project's temporary folder, and the time that the compile took.
fn without_what_varies(messages: &str, project: &Workspace) -> String {
    let folder = project.path("").canonicalize().unwrap();
    let messages = messages.replace(folder.to_str().unwrap(), "[project]");
    let duration = Regex::new(r"in \d+\.\d+ s\b").unwrap();
    duration.replace_all(&messages, "in [time]").into_owned()
}

#[test]
fn each_message_matches_its_golden_file() {
    let is_recording = env::var_os("RECORD_MESSAGES").is_some();
    let files = files_below(&repository().join("tests/messages"));
    assert!(!files.is_empty());

    let mut differences = String::new();
    for path in files {
        let golden = path.with_extension("stderr");
        if path == golden {
            let has_case = path.with_extension("yml").exists();
            assert!(has_case, "{} has no project", path.display());
            continue;
        }

        let actual = transcript(&path);
        if is_recording {
            fs::write(&golden, &actual).unwrap();
        }

        let expected = fs::read_to_string(&golden).unwrap_or_default();
        if actual != expected {
            let diff = TextDiff::from_lines(&expected, &actual);
            differences += &format!("{}\n{}\n", golden.display(), diff.unified_diff());
        }
    }

    assert!(
        differences.is_empty(),
        "{differences}If this is meant, run the test again with RECORD_MESSAGES=1."
    );
}
