//! SQL whose text is put together at run time, by concatenation.

use crate::dialect::Dialect;
use crate::ir::{Enclosure, Placeholder, Segment, Sql};

/// The arguments of the concatenation. `text` quotes a text, and `value` gives the expression for a
/// placeholder.
pub fn concatenated(
    dialect: &dyn Dialect,
    segments: Vec<Segment>,
    text: impl Fn(&str) -> String,
    mut value: impl FnMut(Placeholder) -> String,
) -> Vec<String> {
    let mut arguments = vec![];
    for segment in segments {
        arguments.push(match segment {
            Segment::Text(piece) => text(&piece),
            // Only what comes from the database can hold any character.
            Segment::Value(fetched @ Placeholder::Fetched { .. }, enclosure) => {
                contained(dialect, value(fetched), enclosure)
            }
            Segment::Value(placeholder, _) => value(placeholder),
        });
    }
    arguments
}

/// An expression for each piece of a line that is printed. It is never run, so nothing is escaped.
pub fn pieces_of_line(
    dialect: &dyn Dialect,
    line: &Sql,
    mut value: impl FnMut(Placeholder) -> String,
) -> String {
    let mut pieces = vec![];
    for segment in line.segments() {
        pieces.push(match segment {
            Segment::Text(text) => dialect.literal(&text),
            Segment::Value(placeholder, _) => value(placeholder),
        });
    }
    if pieces.is_empty() {
        return dialect.literal("");
    }
    pieces.join(",\n  ")
}

/// The value in a form that cannot break out of its enclosure.
fn contained(dialect: &dyn Dialect, mut value: String, enclosure: Enclosure) -> String {
    let doubling = |value: &str, character: char| {
        let character = dialect.character(character);
        format!("replace({value}, {character}, repeat({character}, 2))")
    };
    // NULL makes the whole statement NULL, which fails.
    let refusing = |value: &str, character: char| {
        let character = dialect.character(character);
        format!("case when instr({value}, {character}) = 0\n  then {value} end")
    };

    match enclosure {
        Enclosure::Quotes { quote, backslashes } => {
            if backslashes {
                value = doubling(&value, '\\');
            }
            doubling(&value, quote)
        }
        Enclosure::DollarQuotes => refusing(&value, '$'),
        Enclosure::Nothing => refusing(&value, ';'),
    }
}
