//! The methods that cut a text into pieces.

use minijinja::Value;

use super::{Side, is_space};
use crate::jinja::python::tuple;
use crate::jinja::{Args, Outcome, fail};

/// <https://docs.python.org/3/library/stdtypes.html#str.splitlines>
const LINE_BREAKS: [char; 10] = [
    '\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}',
];

#[derive(Clone, Copy)]
pub enum LineEnds {
    Keep,
    Drop,
}

fn to_list(pieces: Vec<&str>) -> Value {
    let items: Vec<Value> = pieces.into_iter().map(Value::from).collect();
    items.into()
}

fn check_separator(separator: &str) -> Outcome<()> {
    if separator.is_empty() {
        return Err(fail("the separator is empty"));
    }
    Ok(())
}

/// The methods `split` and `rsplit`.
pub(super) fn split(text: &str, method: &str, args: Args) -> Outcome {
    let from = if method == "rsplit" {
        Side::Right
    } else {
        Side::Left
    };
    let most_pieces = match usize::try_from(args.whole_or(1, "maxsplit", -1)?) {
        Ok(splits) => splits + 1,
        Err(_) => usize::MAX,
    };

    let mut pieces = match args.optional_string(0, "sep")? {
        Some(separator) => {
            check_separator(&separator)?;
            match from {
                Side::Left => text.splitn(most_pieces, &separator).collect(),
                Side::Right => text.rsplitn(most_pieces, &separator).collect(),
            }
        }
        None => words(text, from, most_pieces),
    };
    if from == Side::Right {
        pieces.reverse();
    }
    Ok(to_list(pieces))
}

/// Splits at runs of space. The words come in the order in which they are met, and the last piece
/// holds all that is left.
fn words(mut rest: &str, from: Side, most_pieces: usize) -> Vec<&str> {
    let mut pieces = vec![];
    loop {
        rest = match from {
            Side::Left => rest.trim_start_matches(is_space),
            Side::Right => rest.trim_end_matches(is_space),
        };
        if rest.is_empty() {
            return pieces;
        }

        let word_and_rest = match from {
            Side::Left => rest.split_once(is_space),
            Side::Right => rest
                .rsplit_once(is_space)
                .map(|(before, word)| (word, before)),
        };
        match word_and_rest {
            Some((word, remainder)) if pieces.len() + 1 < most_pieces => {
                pieces.push(word);
                rest = remainder;
            }
            _ => {
                pieces.push(rest);
                return pieces;
            }
        }
    }
}

pub(super) fn partition(text: &str, from: Side, args: Args) -> Outcome {
    let separator = args.string(0, "sep")?;
    check_separator(&separator)?;

    let halves = match from {
        Side::Left => text.split_once(&separator),
        Side::Right => text.rsplit_once(&separator),
    };
    let parts = match (halves, from) {
        (Some((before, after)), _) => [before, &separator, after],
        (None, Side::Left) => [text, "", ""],
        (None, Side::Right) => ["", "", text],
    };
    Ok(tuple(parts.map(Value::from)))
}

pub(super) fn split_lines(text: &str, args: Args) -> Outcome {
    let ends = if args.whole_or(0, "keepends", 0)? != 0 {
        LineEnds::Keep
    } else {
        LineEnds::Drop
    };
    Ok(to_list(lines(text, ends)))
}

pub fn lines(mut rest: &str, ends: LineEnds) -> Vec<&str> {
    let mut lines = vec![];
    while let Some((end, mut line_break)) = rest.match_indices(LINE_BREAKS).next() {
        if rest[end..].starts_with("\r\n") {
            line_break = "\r\n";
        }
        let next_line = end + line_break.len();
        lines.push(match ends {
            LineEnds::Keep => &rest[..next_line],
            LineEnds::Drop => &rest[..end],
        });
        rest = &rest[next_line..];
    }

    if !rest.is_empty() {
        lines.push(rest);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_piece_keeps_its_far_spaces() {
        assert_eq!(words(" a  b c ", Side::Left, usize::MAX), ["a", "b", "c"]);
        assert_eq!(words(" a  b c ", Side::Left, 2), ["a", "b c "]);
        assert_eq!(words(" a  b c ", Side::Right, 2), ["c", " a  b"]);
    }

    #[test]
    fn a_carriage_return_and_a_line_feed_are_one_break() {
        assert_eq!(lines("a\r\n\rb\n", LineEnds::Drop), ["a", "", "b"]);
        assert_eq!(lines("a\r\nb", LineEnds::Keep), ["a\r\n", "b"]);
    }
}
