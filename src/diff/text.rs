//! The report for a terminal. The output stream strips its colours where they are not wanted.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use similar::ChangeTag;

use super::Status;
use super::report::{Report, names};
use crate::emit::on_one_line;

const WIDTH: usize = 116;

pub(super) fn write(report: &Report) -> String {
    let (mut text, bold, dim) = (String::new(), Style::new().bold(), Style::new().dimmed());
    let [green, yellow, red] =
        [AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Red].map(AnsiColor::on_default);
    for section in &report.sections {
        let (sign, style) = match section.status {
            Status::Added => ('+', green.bold()),
            Status::Changed => ('~', yellow.bold()),
            Status::Removed => ('-', red.bold()),
        };
        let _ = writeln!(
            text,
            "{style}{sign} {}{style:#}",
            on_one_line(&section.title)
        );
        section.facts.iter().for_each(|fact| text += &wrapped(fact));
        let mut last_shown = None;
        for edit in &section.edits {
            // Two edits may have context in common.
            let mut lines = edit
                .lines
                .iter()
                .filter(move |line| line.tag != ChangeTag::Equal || line.numbers[1] > last_shown)
                .peekable();
            let follows = lines.peek().is_some_and(|first| {
                first.numbers[1].is_none_or(|number| Some(number - 1) == last_shown)
            });
            text += if follows && last_shown.is_some() {
                ""
            } else {
                "\n"
            };
            for line in lines {
                let [old, new] = line
                    .numbers
                    .map(|number| number.map_or(String::new(), |number| number.to_string()));
                let style = [(ChangeTag::Delete, red), (ChangeTag::Insert, green)]
                    .into_iter()
                    .find(|(tag, _)| *tag == line.tag)
                    .map_or(Style::new(), |(_, style)| style);
                let _ = write!(
                    text,
                    "  {dim}{old:>4} {new:>4}{dim:#} {style}{} {style:#}",
                    line.sign()
                );
                for run in line.pieces.chunk_by(|a, b| a.0 == b.0) {
                    let (style, words) = (
                        if run[0].0 {
                            style.bold().underline()
                        } else {
                            style
                        },
                        run.iter().map(|piece| piece.1).collect::<String>(),
                    );
                    let _ = write!(text, "{style}{}{style:#}", on_one_line(&words));
                }
                text.push('\n');
                last_shown = line.numbers[1].or(last_shown);
            }
            text.extend(
                (edit.times > 1)
                    .then(|| format!("  {dim}          (in {} places){dim:#}\n", edit.times)),
            );
        }
        text.push('\n');
    }
    // Last, where the eye lands.
    for (hazard, nodes) in &report.hazards {
        let (style, few) = (red.bold(), nodes.len() <= 3);
        let _ = writeln!(
            text,
            "{style}! {}{style:#} in {}",
            hazard.name,
            if few {
                on_one_line(&nodes.join(", "))
            } else {
                format!("{} nodes", nodes.len())
            }
        );
        text.extend((!few).then(|| wrapped(&names(nodes))).into_iter().chain([
            wrapped(&hazard.what),
            wrapped(hazard.advice),
            "\n".into(),
        ]));
    }
    text + &format!("{bold}{}{bold:#}\n", report.counts)
}

fn wrapped(sentence: &str) -> String {
    let (mut text, mut used) = (String::from("   "), 0);
    for word in on_one_line(sentence).split(' ') {
        if used > 0 && used + word.len() > WIDTH {
            (text, used) = (text + "\n   ", 0);
        }
        (text, used) = (text + " " + word, used + word.len() + 1);
    }
    text + "\n"
}
