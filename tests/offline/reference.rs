//! Holds docs/commands.md to what `--help` says.
//!
//! `RECORD_REFERENCE=1 cargo test --test offline reference` writes the page again.

use std::{env, fs};

use indexmap::IndexMap;
use similar::TextDiff;

use crate::workspace::{Workspace, repository};

/// What stands above this line of the page is written by hand.
const MARK: &str = "<!-- The rest is the text of --help, and a test holds it to that. -->\n";

/// The headings under which a command lists what is its own. The others are shared by several.
const OWN: [&str; 2] = ["Arguments", "Options"];

/// A command, an argument or a flag.
#[derive(Debug, Clone, PartialEq)]
struct Entry {
    name: String,
    text: String,
}

struct Help {
    about: String,
    usage: String,
    sections: IndexMap<String, Vec<Entry>>,
}

fn help_of(command: &str) -> Help {
    let text = Workspace::new(&[])
        .delsert(&format!("{command} -h"))
        .succeeds();
    let mut paragraphs = text.split("\n\n");
    let about = paragraphs.next().unwrap().replace('\n', " ");
    let usage = paragraphs.next().unwrap().replace("Usage: ", "");

    let mut sections = IndexMap::new();
    for paragraph in paragraphs {
        if let Some((heading, lines)) = paragraph.split_once(":\n")
            && !heading.starts_with("Example")
        {
            sections.insert(heading.to_owned(), entries(lines));
        }
    }
    Help {
        about,
        usage,
        sections,
    }
}

/// An entry's text starts after two spaces, or on the next line, and goes on in lines that are indented further.
fn entries(lines: &str) -> Vec<Entry> {
    const DEEPEST_NAME: usize = 6;

    let mut entries: Vec<Entry> = vec![];
    for line in lines.lines() {
        let words = line.trim();
        if line.len() - line.trim_start().len() > DEEPEST_NAME {
            let text = &mut entries.last_mut().unwrap().text;
            if !text.is_empty() {
                text.push(' ');
            }
            text.push_str(words);
        } else {
            let (name, text) = words.split_once("  ").unwrap_or((words, ""));
            entries.push(Entry {
                name: name.to_owned(),
                text: text.trim().to_owned(),
            });
        }
    }
    entries.retain(|entry| entry.name != "help" && entry.name != "-h, --help");
    entries
}

/// The commands below this one that do some work, as `source freshness` does and `source` does not.
fn commands_below(command: &str) -> Vec<(String, Help)> {
    let help = help_of(command);
    let Some(children) = help.sections.get("Commands") else {
        return vec![(command.to_owned(), help)];
    };

    let mut commands = vec![];
    for child in children {
        commands.extend(commands_below(format!("{command} {}", child.name).trim()));
    }
    commands
}

fn table(entries: &[Entry]) -> String {
    let mut table = "| Takes | Meaning |\n|---|---|\n".to_owned();
    for Entry { name, text } in entries {
        assert!(
            text.starts_with(char::is_uppercase),
            "{name} has no help of its own"
        );
        let text = text.replace("=]", "]").replace('<', "&lt;");
        table += &format!("| `{name}` | {text} |\n");
    }
    table
}

fn reference() -> String {
    let mut page = String::new();
    let mut shared: IndexMap<String, Vec<Entry>> = IndexMap::new();

    for (command, help) in commands_below("") {
        let mut own = vec![];
        let mut links = vec![];
        for (heading, entries) in help.sections {
            if OWN.contains(&heading.as_str()) {
                own.extend(entries);
                continue;
            }
            links.push(format!("[{heading}](#{})", heading.to_lowercase()));
            let first = shared.entry(heading).or_insert_with(|| entries.clone());
            assert_eq!(
                *first, entries,
                "{command} has other flags under a shared heading"
            );
        }

        page += &format!("\n## {command}\n\n`{}`\n\n{}.\n", help.usage, help.about);
        page += &format!("It takes the flags under {}.\n", links.join(", "));
        if !own.is_empty() {
            page += &format!("\n{}", table(&own));
        }
    }

    page += "\n## Shared flags\n";
    for (heading, entries) in shared {
        page += &format!("\n### {heading}\n\n{}", table(&entries));
    }
    page
}

#[test]
fn the_page_of_commands_says_what_help_says() {
    let path = repository().join("docs/commands.md");
    let stored = fs::read_to_string(&path).unwrap();
    let (by_hand, _) = stored.split_once(MARK).unwrap();
    let expected = [by_hand, MARK, &reference()].concat();

    if env::var_os("RECORD_REFERENCE").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap();
    assert!(
        stored == expected,
        "{}If this is meant, run the test again with RECORD_REFERENCE=1.",
        TextDiff::from_lines(&stored, &expected).unified_diff()
    );
}
