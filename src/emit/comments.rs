//! The comments that we write around scripts. The user's text in them stays a comment.

use crate::compile::Compiled;
use crate::ir::Plan;
use crate::manifest::Node;
use crate::sql::WIDEST_LINE;

/// Stands near the start of every file that we write. We replace or remove no file without it.
pub const SIGNATURE: &str = "Written by delsert";

/// The node's name stands within this many bytes of the start of its file's first line.
const SHOWN_OF_A_QUERY: usize = 77;

/// What opens a script's file: where it comes from, and what it does.
pub(super) fn heading(node: &Node, plan: &Plan, compiled: &Compiled) -> String {
    let source = &node.place.file.path;
    let mut origin = format!("{SIGNATURE} from {source}");

    // A driver sends the heading too, and a server's list of sessions shows only a query's start.
    let shown = &origin[..origin.floor_char_boundary(SHOWN_OF_A_QUERY)];
    if !shown.contains(&plan.name) {
        origin = format!("{SIGNATURE}: {}, from {source}", plan.name);
    }

    origin += ". Do not edit.";
    let mut heading = [paragraph(&origin), paragraph(&plan.summary)].concat();
    if compiled.reads_clock {
        heading += &comment(
            "It holds a time computed from the compile's clock. \
             Unless --clock pinned that, it runs only within the hour.",
        );
    }
    heading
}

/// A comment on as many lines as it needs.
fn paragraph(text: &str) -> String {
    let text = on_one_line(text);
    if "-- ".len() + text.len() <= WIDEST_LINE {
        return ["-- ", &text, "\n"].concat();
    }

    let mut lines = String::with_capacity(2 * text.len());
    let mut line_start = 0;
    lines += "--";
    for word in text.split(' ') {
        if lines.len() - line_start + 1 + word.len() > WIDEST_LINE {
            lines += "\n";
            line_start = lines.len();
            lines += "--";
        }
        lines += " ";
        lines += word;
    }
    lines + "\n"
}

/// One line, whatever the text holds.
pub fn comment(text: &str) -> String {
    format!("-- {}\n", on_one_line(text))
}

pub fn on_one_line(text: &str) -> String {
    if text.is_ascii() && !text.bytes().any(|byte| byte.is_ascii_control()) {
        return text.to_owned();
    }
    text.replace(char::is_control, " ")
}
