//! Floats and strings, as `repr` and `json.dumps` spell them.

use std::fmt::{self, Write};
use std::ops::Range;

use super::Notation;

/// The powers of ten at which Python writes a float without an exponent.
const PLAIN_POWERS: Range<i32> = -4..16;

pub fn float(output: &mut String, number: f64, notation: Notation) -> fmt::Result {
    if !number.is_finite() {
        let name = number.to_string();
        return match notation {
            Notation::Python => output.write_str(&name.to_lowercase()),
            Notation::Json => output.write_str(&name.replace("inf", "Infinity")),
        };
    }

    let scientific = format!("{number:e}");
    let (digits, power) = scientific.split_once('e').unwrap_or_default();
    let power: i32 = power.parse().unwrap_or(0);
    if !PLAIN_POWERS.contains(&power) {
        return write!(output, "{digits}e{power:+03}");
    }

    // Of two shortest spellings that are equally near, Python takes the even one.
    let shortest = number.to_string();
    let places = shortest
        .split_once('.')
        .map_or(1, |(_, fraction)| fraction.len());
    let even = format!("{number:.places$}");
    output.write_str(if even.parse() == Ok(number) {
        &even
    } else {
        &shortest
    })
}

pub fn string(output: &mut String, text: &str, notation: Notation) -> fmt::Result {
    // Python prefers single quotes, unless double ones save it an escape.
    let saves_escape = text.contains('\'') && !text.contains('"');
    let quote = if notation == Notation::Json || saves_escape {
        '"'
    } else {
        '\''
    };

    output.push(quote);
    for c in text.chars() {
        match c {
            '\n' => output.push_str("\\n"),
            '\r' => output.push_str("\\r"),
            '\t' => output.push_str("\\t"),
            _ if c == quote || c == '\\' => write!(output, "\\{c}")?,
            _ if notation == Notation::Json => json_character(output, c)?,
            _ => python_character(output, c)?,
        }
    }
    output.write_char(quote)
}

/// `json.dumps` escapes all but printable ASCII.
fn json_character(output: &mut String, c: char) -> fmt::Result {
    match c {
        '\x08' => output.push_str("\\b"),
        '\x0c' => output.push_str("\\f"),
        ' '..='~' => output.push(c),
        _ => {
            for unit in c.encode_utf16(&mut [0; 2]) {
                write!(output, "\\u{unit:04x}")?;
            }
        }
    }
    Ok(())
}

/// `repr` escapes what cannot be seen: controls, marks of direction and unusual spaces.
fn python_character(output: &mut String, c: char) -> fmt::Result {
    let code = u32::from(c);
    match c {
        '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{3000}' | '\u{feff}' => {
            write!(output, "\\u{code:04x}")
        }
        _ if c.is_control() || matches!(c, '\u{a0}' | '\u{ad}') => write!(output, "\\x{code:02x}"),
        _ => output.write_char(c),
    }
}

pub fn in_ascii(c: char) -> String {
    match u32::from(c) {
        ..=0x7f => c.to_string(),
        code @ ..=0xff => format!("\\x{code:02x}"),
        code @ ..=0xffff => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    }
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::KeyOrder;
    use crate::jinja::python::printing::{json, repr};

    #[test]
    fn a_float_has_an_exponent_where_pythons_has() {
        let cases = [
            (1e15, "1000000000000000.0"),
            (1e16, "1e+16"),
            (0.0001, "0.0001"),
            (0.000_015, "1.5e-05"),
            (f64::NEG_INFINITY, "-inf"),
            (f64::NAN, "nan"),
        ];
        for (number, expected) in cases {
            assert_eq!(repr(&number.into()).unwrap(), expected);
        }
    }

    #[test]
    fn the_quotes_save_escapes() {
        assert_eq!(repr(&"it's".into()).unwrap(), r#""it's""#);
        assert_eq!(repr(&"'\"".into()).unwrap(), r#"'\'"'"#);
    }

    #[test]
    fn json_is_ascii() {
        assert_eq!(
            json(&"é😀".into(), KeyOrder::AsInserted, None).unwrap(),
            r#""\u00e9\ud83d\ude00""#
        );
    }
}
