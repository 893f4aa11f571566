//! The characters that Jinja2 and minijinja read differently: Unicode spaces, and escapes.

use std::borrow::Cow;
use std::ops::Range;

use minijinja::machinery::Token;

use super::edits::Edits;
use super::tokens::Tokens;
use crate::jinja::{Outcome, fail};

/// Jinja2 takes any Unicode space inside a tag, and minijinja only ASCII ones. Each is replaced by
/// as many plain spaces as it has bytes, so that offsets hold.
pub(super) fn with_plain_spaces(source: &str) -> Cow<'_, str> {
    if source.is_ascii() || !source.contains(is_unicode_space) {
        return source.into();
    }

    let mut blanked = String::with_capacity(source.len());
    for character in source.chars() {
        if is_unicode_space(character) {
            blanked.push_str(&" ".repeat(character.len_utf8()));
        } else {
            blanked.push(character);
        }
    }
    let Ok(tokens) = Tokens::new(&blanked) else {
        return blanked.into();
    };

    // Outside tags and inside strings the spaces are the user's data, so they are put back.
    let mut text = String::with_capacity(source.len());
    let mut copied = 0;
    for at in 0..tokens.len() {
        if matches!(
            tokens[at],
            Token::TemplateData(_) | Token::Str(_) | Token::String(_)
        ) {
            text.push_str(&blanked[copied..tokens.start(at)]);
            copied = source.ceil_char_boundary(tokens.end(at));
            text.push_str(&source[source.floor_char_boundary(tokens.start(at))..copied]);
        }
    }
    (text + &blanked[copied..]).into()
}

fn is_unicode_space(character: char) -> bool {
    !character.is_ascii() && character.is_whitespace()
}

/// Respells the escapes of a string literal so that minijinja reads them as Python does.
///
/// See <https://docs.python.org/3/reference/lexical_analysis.html#escape-sequences>.
pub(super) fn respell_escapes(
    source: &str,
    literal: Range<usize>,
    edits: &mut Edits,
) -> Outcome<()> {
    let bytes = source.as_bytes();
    let quote = char::from(bytes[literal.start]);

    let mut at = literal.start;
    while at + 1 < literal.end {
        if bytes[at] != b'\\' {
            at += 1;
            continue;
        }
        match bytes[at + 1] {
            // Python has no such escape, so it keeps the backslash.
            b'/' => edits.insert(at, "\\"),
            b'a' => edits.replace(at..at + 2, "\\x07"),
            b'v' => edits.replace(at..at + 2, "\\x0b"),
            b'U' => {
                if let Some(escapes) = source.get(at + 2..at + 10).and_then(utf16_escapes) {
                    edits.replace(at..at + 10, escapes);
                }
            }
            b'N' => {
                return Err(fail(
                    "delsert does not have the escape `\\N`: write `\\\\N` for a backslash",
                ));
            }
            // A continued line becomes two literals, which the parser joins.
            b'\n' => {
                edits.replace(at..at + 1, quote);
                edits.insert(at + 2, quote);
            }
            _ => {}
        }
        at += 2;
    }
    Ok(())
}

/// A code point, given in hexadecimal, as the `\u` escapes that minijinja has.
fn utf16_escapes(hexadecimal: &str) -> Option<String> {
    let character = char::from_u32(u32::from_str_radix(hexadecimal, 16).ok()?)?;
    let mut escapes = String::new();
    for unit in character.encode_utf16(&mut [0; 2]) {
        escapes += &format!("\\u{unit:04x}");
    }
    Some(escapes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spaces_between_tokens_become_plain() {
        let plain = with_plain_spaces("a\u{a0}{{\u{a0}'\u{a0}' }}");
        assert_eq!(plain, "a\u{a0}{{  '\u{a0}' }}");
    }

    #[test]
    fn a_long_escape_becomes_a_surrogate_pair() {
        assert_eq!(utf16_escapes("0001f600").unwrap(), "\\ud83d\\ude00");
        assert_eq!(utf16_escapes("00110000"), None);
    }
}
