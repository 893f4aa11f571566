//! The report as a pull-request comment: hazards first, and each diff folded.

use super::edits::{Edit, QUERY};
use super::hazards::Hazard;
use super::report::{Report, Section, names};
use super::steps::Steps;
use crate::emit::on_one_line;

pub(super) const TITLE: &str = "### delsert diff";
/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 64_000;
const STEPS_BYTES: usize = 16_000;
/// The lines of one section's diff, and the bytes of one line, after which the rest is cut.
const LINES_SHOWN: usize = 200;
const LINE_BYTES: usize = 400;

pub(super) fn write(report: &Report, steps: &Steps) -> String {
    let closing = what_to_do(steps);
    let mut comment = Comment {
        text: format!("{TITLE}\n\n{}\n", report.counts),
        most_bytes: MOST_BYTES - closing.len(),
        left_out: 0,
    };
    comment.text += &super::errors::markdown(report.errors);

    let hazards = report.hazards.iter().map(|(it, nodes)| hazard(it, nodes));
    comment.add("Hazards", hazards.collect());
    comment.add("Changes", report.sections.iter().map(section).collect());

    let Comment {
        mut text, left_out, ..
    } = comment;
    if left_out > 0 {
        text += &format!("\n{left_out} more did not fit. Run `delsert diff` to see them.\n");
    }
    text + &closing
}

/// A command that was cut would do something else, so they show whole or not at all.
fn what_to_do(steps: &Steps) -> String {
    if steps.is_empty() {
        return String::new();
    }

    let mut block = fenced("sh", &(steps.lines().join("\n") + "\n"));
    if block.len() > STEPS_BYTES {
        block = "\nThe commands did not fit. Run `delsert diff` to see them.\n".into();
    }
    format!("\n#### What to do\n{block}")
}

struct Comment {
    text: String,
    most_bytes: usize,
    left_out: usize,
}

impl Comment {
    /// Adds those of the items that still fit, and counts the others.
    fn add(&mut self, heading: &str, items: Vec<String>) {
        if !items.is_empty() {
            self.text += &format!("\n#### {heading}\n\n");
        }

        for item in items {
            if self.text.len() + item.len() > self.most_bytes {
                self.left_out += 1;
            } else {
                self.text += &item;
            }
        }
    }
}

fn hazard(hazard: &Hazard, nodes: &[&str]) -> String {
    let nodes = escape(&names(nodes));
    let message = escape(&hazard.message);
    let advice = escape(hazard.advice);
    format!("- **{}** in {nodes}: {message} {advice}\n", hazard.name)
}

fn section(section: &Section) -> String {
    let title = format!("{} {}", section.status.name(), escape(&section.title));

    let mut details = String::new();
    for fact in &section.facts {
        details += &format!("- {}\n", escape(fact));
    }
    if !section.edits.is_empty() {
        details += &code_block(&diff_lines(&section.edits));
    }

    if details.is_empty() {
        return format!("{title}\n\n");
    }
    format!("<details><summary>{title}</summary>\n\n{details}\n</details>\n\n")
}

/// The edits in the manner of a unified diff, which GitHub colours.
fn diff_lines(edits: &[&Edit]) -> Vec<String> {
    let mut lines = vec![];
    for edit in edits {
        let old_start = edit.lines.iter().find_map(|line| line.old_number);
        let new_start = edit.lines.iter().find_map(|line| line.new_number);
        let mut heading = format!(
            "@@ -{} +{} @@",
            old_start.unwrap_or(0),
            new_start.unwrap_or(0)
        );
        if edit.of != QUERY {
            heading += &format!(" {}", on_one_line(edit.of));
        }
        if edit.times > 1 {
            heading += &format!(" in {} places", edit.times);
        }

        lines.push(heading);
        for line in &edit.lines {
            lines.push(format!("{} {}", line.sign(), on_one_line(&line.text())));
        }
    }
    lines
}

fn code_block(lines: &[String]) -> String {
    let mut code = String::new();
    for line in lines.iter().take(LINES_SHOWN) {
        code += &line[..line.floor_char_boundary(LINE_BYTES)];
        if line.len() > LINE_BYTES {
            code += " ...";
        }
        code += "\n";
    }
    if lines.len() > LINES_SHOWN {
        code += &format!("@@ {} more lines @@\n", lines.len() - LINES_SHOWN);
    }

    fenced("diff", &code)
}

fn fenced(language: &str, code: &str) -> String {
    // Only a run of backticks that is as long as the fence can end the block.
    // https://github.github.com/gfm/#fenced-code-blocks
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("\n{fence}{language}\n{code}{fence}\n")
}

/// Writes text so that it is neither Markdown nor HTML, and mentions nobody.
pub(super) fn escape(plain: &str) -> String {
    let plain = on_one_line(plain);
    let is_inside_word = |at: usize| {
        plain[..at].ends_with(char::is_alphanumeric)
            && plain[at + 1..].starts_with(char::is_alphanumeric)
    };

    let mut escaped = String::new();
    for (at, c) in plain.char_indices() {
        match c {
            '_' if is_inside_word(at) => escaped.push(c),
            // A space of no width keeps GitHub from linking a user or an issue.
            '@' | '#' => escaped += &format!("{c}&#8203;"),
            '<' | '>' | '&' | '`' | '*' | '_' | '[' | ']' | '\\' | '|' | '~' | '$' | '!' => {
                escaped += &format!("&#{};", u32::from(c));
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_no_markup_and_no_mention() {
        assert_eq!(escape("stg_orders"), "stg_orders");
        assert_eq!(escape("_é_ <b>"), "&#95;é&#95; &#60;b&#62;");
        assert_eq!(escape("@all\n#1"), "@&#8203;all #&#8203;1");
    }

    #[test]
    fn code_cannot_end_its_block() {
        assert_eq!(code_block(&["`a`".into()]), "\n```diff\n`a`\n```\n");
        assert_eq!(code_block(&["````".into()]), "\n`````diff\n````\n`````\n");
    }

    #[test]
    fn long_lines_and_long_diffs_are_cut() {
        let block = code_block(&vec!["€".repeat(LINE_BYTES); LINES_SHOWN + 3]);
        assert!(block.ends_with("€ ...\n@@ 3 more lines @@\n```\n"));
    }
}
