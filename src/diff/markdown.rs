//! The report as a pull-request comment: hazards first, and each diff folded.

use super::report::{Report, Section, names};
use crate::emit::on_one_line;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 64_000;
const LINES_SHOWN: usize = 200;
const LINE_BYTES: usize = 400;

pub(super) fn write(report: &Report) -> String {
    let hazard = |(hazard, nodes): &(&super::Hazard, Vec<String>)| {
        format!(
            "- **{}** in {}: {} {}\n",
            hazard.name,
            text(&names(nodes)),
            text(&hazard.what),
            text(hazard.advice)
        )
    };
    let mut comment = format!("### delsert diff\n\n{}\n", report.counts);
    let mut left_out = 0;
    for (heading, items) in [
        (
            "Hazards",
            report.hazards.iter().map(hazard).collect::<Vec<_>>(),
        ),
        ("Changes", report.sections.iter().map(section).collect()),
    ] {
        comment.extend((!items.is_empty()).then(|| format!("\n#### {heading}\n\n")));
        for item in items {
            if comment.len() + item.len() > MOST_BYTES {
                left_out += 1
            } else {
                comment += &item
            }
        }
    }
    comment.extend(
        (left_out > 0)
            .then(|| format!("\n{left_out} more did not fit. Run `delsert diff` to see them.\n")),
    );
    comment
}

/// Text that is neither Markdown nor HTML, and mentions nobody.
fn text(plain: &str) -> String {
    let chars: Vec<char> = on_one_line(plain).chars().collect();
    let inside_word = |at: usize| {
        at > 0
            && chars[at - 1].is_alphanumeric()
            && chars.get(at + 1).is_some_and(|next| next.is_alphanumeric())
    };
    let escaped = |(at, c): (usize, &char)| match c {
        '_' if inside_word(at) => "_".to_owned(),
        '@' | '#' => format!("{c}&#8203;"),
        '<' | '>' | '&' | '`' | '*' | '_' | '[' | ']' | '\\' | '|' | '~' | '$' | '!' => {
            format!("&#{};", u32::from(*c))
        }
        _ => c.to_string(),
    };
    chars.iter().enumerate().map(escaped).collect()
}

fn section(section: &Section) -> String {
    let title = format!("{} {}", section.status.name(), text(&section.title));
    let facts: String = section
        .facts
        .iter()
        .map(|fact| format!("- {}\n", text(fact)))
        .collect();
    let mut lines = vec![];
    for edit in &section.edits {
        let first = |side: usize| {
            edit.lines
                .iter()
                .find_map(|line| line.numbers[side])
                .unwrap_or(0)
        };
        lines.push(format!(
            "@@ -{} +{} @@{}",
            first(0),
            first(1),
            if edit.times > 1 {
                format!(" in {} places", edit.times)
            } else {
                String::new()
            }
        ));
        lines.extend(
            edit.lines
                .iter()
                .map(|line| format!("{} {}", line.sign(), on_one_line(&line.text()))),
        );
    }
    let more = lines.len().saturating_sub(LINES_SHOWN);
    let shown = lines.iter().take(LINES_SHOWN).map(|line| {
        format!(
            "{}{}\n",
            &line[..line.floor_char_boundary(LINE_BYTES)],
            if line.len() > LINE_BYTES { " ..." } else { "" }
        )
    });
    let code: String = shown
        .chain((more > 0).then(|| format!("@@ {more} more lines @@\n")))
        .collect();
    // Longer than any run of backticks inside.
    let fence = "`".repeat(
        code.split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or(0)
            .max(2)
            + 1,
    );
    let code = if code.is_empty() {
        code
    } else {
        format!("\n{fence}diff\n{code}{fence}\n")
    };
    if facts.is_empty() && code.is_empty() {
        format!("{title}\n\n")
    } else {
        format!("<details><summary>{title}</summary>\n\n{facts}{code}\n</details>\n\n")
    }
}
