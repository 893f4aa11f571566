//! `%` on a string.
//!
//! <https://docs.python.org/3/library/stdtypes.html#printf-style-string-formatting>

use minijinja::formatting::{self, FormatStyle};
use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::specification::format_text;
use super::{formatted_by_script, no_alternate_form, refuse_huge_width};
use crate::jinja::context::Context;
use crate::jinja::python::numbers::{Number, integer};
use crate::jinja::python::types::Type;
use crate::jinja::python::{PASTED, printing};
use crate::jinja::{Fields, Outcome, Use, fail};

/// `format % given`, where `given` is a tuple of values, a dict of them, or a single one.
pub fn percent(state: &State, format: &str, given: &Value) -> Outcome<String> {
    let values = if given.is_tuple() {
        given.items()
    } else {
        vec![given.clone()]
    };
    let mut values = values.into_iter();

    let mut text = String::new();
    let mut rest = format;
    while let Some((before, field)) = rest.split_once('%') {
        text.push_str(before);
        if let Some(after) = field.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }

        let (key, field) = split_key(field);
        let value = match key {
            Some(key) => given
                .as_object()
                .and_then(|dict| dict.get_value_by_str(key)),
            None => values.next(),
        };
        let value = value.ok_or_else(|| fail("the format string has a field with no value"))?;
        let Some(end) = field.find(|c: char| c.is_ascii_alphabetic()) else {
            return Err(fail("a `%` field is incomplete"));
        };

        let conversion = char::from(field.as_bytes()[end]);
        let formatted = format_field(state, &field[..end], conversion, &value)?;
        state.consume_fuel(formatted.len() as u64 / 64)?;
        text.push_str(&formatted);
        rest = &field[end + 1..];
    }

    if values.next().is_some() && !may_go_unused(given) {
        return Err(fail("the format string has fewer fields than values"));
    }
    Ok(text + rest)
}

/// Takes the `(name)` off the start of a field that has one.
fn split_key(field: &str) -> (Option<&str>, &str) {
    if let Some(inside) = field.strip_prefix('(')
        && let Some((key, rest)) = inside.split_once(')')
    {
        return (Some(key), rest);
    }
    (None, field)
}

/// Python takes these for a mapping, of which the format string need not use any key.
fn may_go_unused(given: &Value) -> bool {
    matches!(given.kind(), ValueKind::Map | ValueKind::Undefined) || Type::of(given) == Type::List
}

/// Of the flags, only `-` means something for text.
fn padded(text: &str, modifiers: &str) -> Outcome<String> {
    let align = if modifiers.contains('-') { '<' } else { '>' };
    let sizes = modifiers.trim_start_matches(['-', '+', ' ', '#', '0']);
    format_text(text, &format!(" {align}{sizes}"))
}

/// `modifiers` are the flags, the width and the precision, as `05.1` is in `%05.1f`.
fn format_field(
    state: &State,
    modifiers: &str,
    conversion: char,
    given: &Value,
) -> Outcome<String> {
    refuse_huge_width(modifiers)?;
    let is_pasted = conversion == 's' && modifiers.is_empty();
    let specification = format!("{modifiers}{conversion}");
    let how = if is_pasted {
        PASTED
    } else {
        Use::Format(&specification)
    };
    let value = Context::watch(state, how, given);
    if let Some(placeholder) = formatted_by_script(given, &value) {
        return Ok(placeholder.into());
    }

    let lay_out = |conversion: char, value: Value| {
        formatting::format(
            FormatStyle::Printf,
            &format!("%{modifiers}{conversion}"),
            &[value],
        )
    };
    match conversion {
        's' => padded(&printing::text(&value)?, modifiers),
        'r' => padded(&printing::repr(&value)?, modifiers),
        'a' => padded(&printing::ascii(&value)?, modifiers),
        'd' | 'i' | 'u' | 'o' | 'x' | 'X' if modifiers.contains('.') => Err(fail(
            "delsert has no precision for a whole number: write `%03d`, not `%.3d`",
        )),
        'd' | 'i' | 'u' => lay_out('d', integer(Number::needed(&value)?.to_integer()?)),
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' if modifiers.contains('#') => Err(no_alternate_form()),
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
            lay_out(conversion, Number::needed(&value)?.to_float().into())
        }
        _ => lay_out(conversion, value),
    }
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::{printed, refusal};

    #[test]
    fn fields_take_values_by_position_or_by_name() {
        assert_eq!(printed("'%03d%% %r' | format(7.9, 'a')"), "007% 'a'");
        assert_eq!(printed("'%(a)s' | format(a=none, b=2)"), "None");
    }

    #[test]
    fn fields_and_values_must_be_as_many() {
        assert!(refusal("'%s' | format(1, 2)").contains("fewer fields"));
        assert!(refusal("'%s %s' | format(1)").contains("no value"));
    }
}
