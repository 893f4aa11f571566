//! The report for a terminal. The output stream strips its colours where they are not wanted.

use anstyle::{AnsiColor, Style};
use similar::ChangeTag;

use super::change::Status;
use super::edits::{Edit, Line, QUERY};
use super::hazards::Hazard;
use super::report::{Report, Section, names};
use super::steps::Steps;
use crate::emit::on_one_line;

const INDENT: &str = "    ";
/// The columns that a wrapped sentence may take after its indentation.
const WIDTH: usize = 116;
/// A hazard of more nodes than this lists them below its title.
const NAMES_IN_TITLE: usize = 3;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const RED: Style = AnsiColor::Red.on_default();

pub(super) fn write(report: &Report, steps: &Steps) -> String {
    let mut text = String::new();
    for section in &report.sections {
        write_section(&mut text, section);
    }

    // The hazards come last, since the end is what stays on the screen.
    for (hazard, nodes) in &report.hazards {
        write_hazard(&mut text, hazard, nodes);
    }

    text += &super::errors::text(report.errors);
    text += &styled(BOLD, &report.counts);
    text += "\n";

    // A command is never wrapped, so that it can be copied.
    if !steps.is_empty() {
        text += &format!("\n{}\n", styled(BOLD, "What to do, in this order:"));
        for line in steps.lines() {
            text += &format!("{INDENT}{line}\n");
        }
    }
    text
}

fn write_section(text: &mut String, section: &Section) {
    let (sign, colour) = match section.status {
        Status::Added => ('+', GREEN),
        Status::Changed => ('~', YELLOW),
        Status::Removed => ('-', RED),
    };
    *text += &styled(colour.bold(), &format!("{sign} {}", section.title));
    *text += "\n";

    for fact in &section.facts {
        *text += &wrapped(fact);
    }
    for edits in section.edits.chunk_by(|a, b| a.of == b.of) {
        if edits[0].of != QUERY {
            *text += &format!("\n{INDENT}{}", styled(DIM, &format!("{}:", edits[0].of)));
        }
        write_edits(text, edits);
    }
    *text += "\n";
}

fn write_edits(text: &mut String, edits: &[&Edit]) {
    // The new file's number of the last line that was shown.
    let mut last_shown = None;

    for edit in edits {
        // Two edits may have context in common, which is shown once.
        let lines: Vec<&Line> = edit
            .lines
            .iter()
            .filter(|line| line.tag != ChangeTag::Equal || line.new_number > last_shown)
            .collect();

        let continues = match (last_shown, lines.first()) {
            (Some(last), Some(first)) => first.new_number.is_none_or(|number| number == last + 1),
            _ => false,
        };
        if !continues {
            *text += "\n";
        }

        for line in lines {
            write_line(text, line);
            last_shown = line.new_number.or(last_shown);
        }
        if edit.times > 1 {
            let note = format!("          (in {} places)", edit.times);
            *text += &format!("  {}\n", styled(DIM, &note));
        }
    }
}

fn write_line(text: &mut String, line: &Line) {
    let colour = match line.tag {
        ChangeTag::Delete => RED,
        ChangeTag::Insert => GREEN,
        ChangeTag::Equal => Style::new(),
    };
    let numbers = format!("{} {}", gutter(line.old_number), gutter(line.new_number));
    let sign = format!("{} ", line.sign());
    *text += &format!("  {} {}", styled(DIM, &numbers), styled(colour, &sign));

    for run in line.pieces.chunk_by(|a, b| a.is_changed == b.is_changed) {
        let words: String = run.iter().map(|piece| piece.text).collect();
        let style = if run[0].is_changed {
            colour.bold().underline()
        } else {
            colour
        };
        *text += &styled(style, &words);
    }
    *text += "\n";
}

fn gutter(number: Option<usize>) -> String {
    match number {
        Some(number) => format!("{number:>4}"),
        None => " ".repeat(4),
    }
}

fn write_hazard(text: &mut String, hazard: &Hazard, nodes: &[&str]) {
    *text += &styled(RED.bold(), &format!("! {}", hazard.name));
    if nodes.len() <= NAMES_IN_TITLE {
        *text += &format!(" in {}\n", on_one_line(&names(nodes)));
    } else {
        *text += &format!(" in {} nodes\n", nodes.len());
        *text += &wrapped(&names(nodes));
    }

    *text += &wrapped(&hazard.message);
    *text += &wrapped(hazard.advice);
    *text += "\n";
}

/// Control characters become spaces, so that the user's text cannot steer the terminal.
fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", on_one_line(text))
}

/// Indents a sentence, and breaks it at spaces.
fn wrapped(sentence: &str) -> String {
    let mut text = String::from(INDENT);
    let mut used = 0;

    for word in on_one_line(sentence).split(' ') {
        if used > 0 && used + word.len() > WIDTH {
            text += "\n";
            text += INDENT;
            used = 0;
        }
        if used > 0 {
            text += " ";
        }
        text += word;
        used += word.len() + 1;
    }
    text + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::edits;
    use crate::diff::snapshot::Snapshot;

    #[test]
    fn a_sentence_breaks_before_the_word_that_does_not_fit() {
        let long = "x".repeat(WIDTH - 2);
        assert_eq!(
            wrapped(&format!("{long} a b")),
            format!("    {long} a\n    b\n")
        );
    }

    #[test]
    fn context_that_two_edits_share_is_shown_once() {
        let old = Snapshot::example("", "a\nshared\nb\n");
        let new = Snapshot::example("", "x\nshared\ny\n");
        let edits = edits::between(&old, &new);

        let mut text = String::new();
        write_edits(&mut text, &[&edits[0], &edits[1]]);

        let expected = "
     4      - a
          4 + x
     5    5   shared
     6      - b
          6 + y
";
        assert_eq!(anstream::adapter::strip_str(&text).to_string(), expected);
    }
}
