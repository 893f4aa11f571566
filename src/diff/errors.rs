//! The compile's errors as a part of the report, so that a pull request which does not compile has one too.

use super::markdown::{TITLE, escape};
use super::report::names;
use super::{Format, json};
use crate::diagnostic::{Diagnostic, Location};
use crate::emit::on_one_line;

/// The share of a comment that errors may take. The rest is for hazards and changes.
const MARKDOWN_BYTES: usize = 20_000;
/// A template may raise a message of any length. Even after escaping, the first error has to fit.
const SENTENCE_BYTES: usize = 400;

/// The report of a diff that its errors kept from comparing anything. A terminal has them on standard error.
pub fn report_of_failure(errors: &[Diagnostic], format: Format) -> String {
    match format {
        Format::Text => String::new(),
        Format::Markdown => {
            let count = counted(errors);
            format!(
                "{TITLE}\n\nNothing was compared; {count}.\n{}",
                markdown(errors)
            )
        }
        Format::Json => json::of_failure(errors),
    }
}

/// The closing line, which must not sound like success beside an error.
pub(super) fn after_counts(counts: String, errors: &[Diagnostic]) -> String {
    if errors.is_empty() {
        return counts;
    }
    format!("{}; {}.", counts.trim_end_matches('.'), counted(errors))
}

fn counted(errors: &[Diagnostic]) -> String {
    match errors.len() {
        1 => "1 error".to_owned(),
        count => format!("{count} errors"),
    }
}

/// One line for each. Standard error has the rest.
pub(super) fn text(errors: &[Diagnostic]) -> String {
    let mut text = String::new();
    for error in errors {
        let line = placed(&error.message, error.location.as_ref());
        text += &format!("x {}\n\n", on_one_line(&line));
    }
    text
}

pub(super) fn markdown(errors: &[Diagnostic]) -> String {
    if errors.is_empty() {
        return String::new();
    }

    let mut text = String::from("\n#### Errors\n\n");
    for (shown, error) in errors.iter().enumerate() {
        let item = markdown_item(error);
        if text.len() + item.len() > MARKDOWN_BYTES {
            let left_out = errors.len() - shown;
            text += &format!("- {left_out} more did not fit. Run `delsert compile` to see them.\n");
            break;
        }
        text += &item;
    }
    text
}

fn markdown_item(error: &Diagnostic) -> String {
    let mut details = vec![];
    // A chain of macro calls may be long. Its ends say the most.
    let mut notes = error.notes.iter();
    let ends = [notes.next(), notes.next_back()];
    for (note, location) in ends.into_iter().flatten() {
        details.push(format!("note: {}", placed(note, location.as_ref())));
    }
    if error.nodes.len() > 1 {
        details.push(format!("stops: {}", names(&error.nodes)));
    }
    if let Some(help) = &error.help {
        details.push(format!("help: {help}"));
    }

    let cause = placed(&error.message, error.location.as_ref());
    let mut item = format!("- **error** {}\n", escape(&cut(&cause)));
    for detail in details {
        item += &format!("  - {}\n", escape(&cut(&detail)));
    }
    item
}

fn placed(sentence: &str, location: Option<&Location>) -> String {
    let Some(location) = location else {
        return sentence.to_owned();
    };
    let (line, column) = location.line_and_column();
    format!("{}:{line}:{column}: {sentence}", location.file.path)
}

fn cut(sentence: &str) -> String {
    if sentence.len() <= SENTENCE_BYTES {
        return sentence.to_owned();
    }
    format!(
        "{} ...",
        &sentence[..sentence.floor_char_boundary(SENTENCE_BYTES)]
    )
}
