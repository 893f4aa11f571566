//! The methods that look for a part of a text. Their positions count characters, not bytes.

use minijinja::Value;

use super::{Side, byte_offset};
use crate::jinja::python::from_start;
use crate::jinja::{Args, Fields, Outcome, fail};

/// The part of a text between a method's `start` and `end`.
struct Window<'a> {
    first_byte: usize,
    text: &'a str,
}

/// `None` if `start` is past the end, where not even an empty text is found.
fn window<'a>(text: &'a str, args: Args) -> Outcome<Option<Window<'a>>> {
    if args.positional.len() < 2 {
        return Ok(Some(Window {
            first_byte: 0,
            text,
        }));
    }

    let length = text.chars().count() as i64;
    let end = from_start(args.integer(2, "end", length)?, length).clamp(0, length);
    let start = from_start(args.integer(1, "start", 0)?, length).max(0);
    if start > end {
        return Ok(None);
    }

    let first_byte = byte_offset(text, start as usize);
    let text = &text[first_byte..byte_offset(text, end as usize)];
    Ok(Some(Window { first_byte, text }))
}

/// The methods `startswith` and `endswith`.
pub fn has_affix(text: &str, method: &str, args: Args) -> Outcome<bool> {
    let given = args.need(0, "prefix")?;
    let window = window(text, args)?;
    let affixes = if given.is_tuple() {
        given.items()
    } else {
        vec![given]
    };

    let mut found = false;
    for affix in &affixes {
        let Some(affix) = affix.as_str() else {
            return Err(fail(format!("`{method}` takes text, or a tuple of texts")));
        };
        found |= match &window {
            Some(window) if method == "endswith" => window.text.ends_with(affix),
            Some(window) => window.text.starts_with(affix),
            None => false,
        };
    }
    Ok(found)
}

pub fn count(text: &str, args: Args) -> Outcome<usize> {
    let wanted = args.string(0, "sub")?;
    match window(text, args)? {
        Some(window) => Ok(window.text.matches(&wanted).count()),
        None => Ok(0),
    }
}

pub fn find(text: &str, from: Side, args: Args) -> Outcome<Value> {
    let wanted = args.string(0, "sub")?;
    match position(text, &wanted, from, args)? {
        Some(position) => Ok(position.into()),
        None => Ok((-1).into()),
    }
}

pub fn index(text: &str, from: Side, args: Args) -> Outcome<Value> {
    let wanted = args.string(0, "sub")?;
    match position(text, &wanted, from, args)? {
        Some(position) => Ok(position.into()),
        None => Err(fail(format!("{wanted:?} is not in the string"))),
    }
}

fn position(text: &str, wanted: &str, from: Side, args: Args) -> Outcome<Option<usize>> {
    let Some(window) = window(text, args)? else {
        return Ok(None);
    };
    let found = match from {
        Side::Left => window.text.find(wanted),
        Side::Right => window.text.rfind(wanted),
    };
    Ok(found.map(|byte| text[..window.first_byte + byte].chars().count()))
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::printed;

    #[test]
    fn positions_count_characters() {
        assert_eq!(printed("'éaéa'.find('a', 2)"), "3");
        assert_eq!(printed("'éaéa'.rfind('a', 0, -1)"), "1");
    }

    #[test]
    fn nothing_is_found_past_the_end() {
        assert_eq!(printed("'ab'.find('', 2)"), "2");
        assert_eq!(printed("'ab'.find('', 3)"), "-1");
    }
}
