//! Python's `pprint.pformat`: a value that does not fit its line gets a line for each item.

use minijinja::Value;

use super::printer::Style;
use super::{KeyOrder, key_order};
use crate::jinja::python::strings::splitting::{self, LineEnds};
use crate::jinja::python::strings::{check_length, is_space};
use crate::jinja::python::types::Type;
use crate::jinja::{Fields, Outcome};

const WIDTH: usize = 80;
const ONE_LINE: Style = Style {
    key_order: KeyOrder::Sorted,
    ..Style::PYTHON
};

pub fn pretty(value: &Value) -> Outcome<String> {
    lay_out(value, 0, 0)
}

/// The value starts at column `indent`, and `closing` characters follow it on its last line.
fn lay_out(value: &Value, indent: usize, closing: usize) -> Outcome<String> {
    let line = ONE_LINE.print(value)?;
    if indent + line.chars().count() + closing <= WIDTH {
        return Ok(line);
    }

    let (open, close) = match Type::of(value) {
        Type::Str => return long_text(value.as_str().unwrap_or_default(), indent, closing),
        Type::Dict => ("{", "}"),
        Type::List => ("[", "]"),
        Type::Tuple if value.len() == Some(1) => ("(", ",)"),
        Type::Tuple => ("(", ")"),
        _ => return Ok(line),
    };

    let mut entries = value.entries();
    entries.sort_by(|(a, _), (b, _)| key_order(a, b));
    let mut labelled = vec![];
    for (key, item) in entries {
        labelled.push((ONE_LINE.print(&key)? + ": ", item));
    }
    if labelled.is_empty() {
        labelled.extend(value.try_iter()?.map(|item| (String::new(), item)));
    }

    let mut text = open.to_owned();
    for (index, (label, item)) in labelled.iter().enumerate() {
        if index > 0 {
            text += &format!(",\n{}", " ".repeat(indent + 1));
        }
        let is_last = index + 1 == labelled.len();
        let closing = if is_last { closing + close.len() } else { 1 };
        text += label;
        text += &lay_out(item, indent + 1 + label.chars().count(), closing)?;
        check_length(text.len())?;
    }
    Ok(text + close)
}

/// Several literals, cut after line breaks and between words. On their own, they are in brackets.
fn long_text(text: &str, indent: usize, closing: usize) -> Outcome<String> {
    let is_outermost = indent == 0;
    let indent = indent + usize::from(is_outermost);
    let closing = closing + usize::from(is_outermost);
    let literal = |text: &str| ONE_LINE.print(&text.into());

    let mut literals = vec![];
    let mut remaining = text.len();
    for line in splitting::lines(text, LineEnds::Keep) {
        let mut piece = String::new();
        for word in words_with_spaces(line) {
            remaining -= word.len();
            let after = if remaining == 0 { closing } else { 0 };
            let width = literal(&format!("{piece}{word}"))?.chars().count();
            if !piece.is_empty() && indent + width + after > WIDTH {
                literals.push(literal(&std::mem::take(&mut piece))?);
            }
            piece += word;
        }
        literals.push(literal(&piece)?);
    }

    if literals.len() < 2 {
        return literal(text);
    }
    let joined = literals.join(&format!("\n{}", " ".repeat(indent)));
    Ok(if is_outermost {
        format!("({joined})")
    } else {
        joined
    })
}

fn words_with_spaces(mut rest: &str) -> Vec<&str> {
    let mut words = vec![];
    while !rest.is_empty() {
        let after = rest
            .trim_start_matches(|c| !is_space(c))
            .trim_start_matches(is_space);
        words.push(&rest[..rest.len() - after.len()]);
        rest = after;
    }
    words
}
