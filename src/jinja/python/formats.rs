//! `%` on a string, and `str.format`. We find and check each field's value, and minijinja lays it out.

use minijinja::formatting::{self, FormatStyle};
use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::decimal::Decimal;
use super::number::{Number, integer};
use super::{datetime, printing, type_name};
use crate::jinja::context::Context;
use crate::jinja::{Args, Fields, Outcome, Use, fail};

/// The formatter would fill all of memory to reach a width.
fn refuse_huge_width(layout: &str) -> Outcome<()> {
    const DIGITS: usize = 4;
    let is_huge = layout
        .split(|c: char| !c.is_ascii_digit())
        .any(|number| number.trim_start_matches('0').len() > DIGITS);
    if is_huge {
        Err(fail("this format's width or precision is above 9999"))
    } else {
        Ok(())
    }
}

/// <https://docs.python.org/3/library/stdtypes.html#printf-style-string-formatting>
pub(super) fn percent(state: &State, mut rest: &str, given: &Value) -> Outcome<String> {
    let mut values = if given.is_tuple() {
        given.items()
    } else {
        vec![given.clone()]
    }
    .into_iter();
    let mut text = String::new();
    while let Some((before, field)) = rest.split_once('%') {
        text.push_str(before);
        if let Some(after) = field.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }

        let (value, field) = match field
            .strip_prefix('(')
            .and_then(|field| field.split_once(')'))
        {
            Some((name, field)) => (
                given
                    .as_object()
                    .and_then(|dict| dict.get_value_by_str(name)),
                field,
            ),
            None => (values.next(), field),
        };
        let value = value.ok_or_else(|| fail("the format string has a field with no value"))?;
        let end = field
            .find(|c: char| c.is_ascii_alphabetic())
            .ok_or_else(|| fail("a `%` field is incomplete"))?;
        let formatted = percent_field(
            state,
            &field[..end],
            char::from(field.as_bytes()[end]),
            &value,
        )?;
        state.consume_fuel(formatted.len() as u64 / 64)?;
        text.push_str(&formatted);
        rest = &field[end + 1..];
    }

    let may_go_unused =
        matches!(given.kind(), ValueKind::Map | ValueKind::Undefined) || type_name(given) == "list";
    if values.next().is_some() && !may_go_unused {
        return Err(fail("the format string has fewer fields than values"));
    }
    Ok(text + rest)
}

fn percent_field(state: &State, layout: &str, conversion: char, value: &Value) -> Outcome<String> {
    refuse_huge_width(layout)?;
    let only_pastes = conversion == 's' && layout.is_empty();
    let value = Context::watch(
        state,
        if only_pastes {
            Use::Method("__pasted")
        } else {
            Use::Inspect
        },
        value,
    );
    let (conversion, value) = match conversion {
        's' => ('s', printing::text(&value)?.into()),
        'r' => ('s', printing::repr(&value)?.into()),
        'd' | 'i' | 'u' | 'o' | 'x' | 'X' if layout.contains('.') => {
            return Err(fail(
                "delsert has no precision for a whole number: write `%03d`, not `%.3d`",
            ));
        }
        'd' | 'i' | 'u' => ('d', integer(Number::needed(&value)?.to_integer()?)),
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
            (conversion, Number::needed(&value)?.to_float().into())
        }
        _ => (conversion, value),
    };
    formatting::format(
        FormatStyle::Printf,
        &format!("%{layout}{conversion}"),
        &[value],
    )
}

/// <https://docs.python.org/3/library/string.html#format-string-syntax>
pub(super) fn format(state: &mut State, mut rest: &str, args: Args) -> Outcome<String> {
    let mut text = String::new();
    let mut next_position = 0;
    let mut has_numbered_field = false;
    while let Some(at) = rest.find(['{', '}']) {
        text.push_str(&rest[..at]);
        if rest[at..].starts_with("{{") || rest[at..].starts_with("}}") {
            text.push_str(&rest[at..=at]);
            rest = &rest[at + 2..];
            continue;
        }
        let Some((field, after)) = rest[at..]
            .strip_prefix('{')
            .and_then(|field| field.split_once('}'))
        else {
            return Err(fail("a brace of the format string has no partner"));
        };
        let (field, layout) = field.split_once(':').unwrap_or((field, ""));
        let (path, conversion) = field.split_once('!').unwrap_or((field, ""));

        let mut steps = path
            .split(['.', '['])
            .map(|step| step.trim_end_matches(']'));
        let name = steps.next().unwrap_or("");
        let position = if name.is_empty() {
            next_position
        } else {
            name.parse().unwrap_or(usize::MAX)
        };
        next_position += usize::from(name.is_empty());
        has_numbered_field |= name.parse::<usize>().is_ok();
        if has_numbered_field && next_position > 0 {
            return Err(fail(
                "the format string numbers some of its fields, but not all",
            ));
        }

        let missing = || fail(format!("the format string has no value for `{{{path}}}`"));
        let mut value = args.get(position, name).ok_or_else(missing)?;
        for step in steps {
            let key = step.parse::<i64>().map_or(step.into(), Value::from);
            value = Context::watch(state, Use::Filter("__item"), &value).get_item(&key)?;
        }
        if !layout.is_empty() || conversion == "r" {
            value = Context::watch(state, Use::Inspect, &value);
        }

        let value = match conversion {
            "" => value,
            "s" => printing::text(&value)?.into(),
            "r" => printing::repr(&value)?.into(),
            _ => {
                return Err(fail(format!(
                    "delsert does not have the conversion `!{conversion}`"
                )));
            }
        };
        let formatted = format_field(layout, &value)?;
        state.consume_fuel(formatted.len() as u64 / 64)?;
        text.push_str(&formatted);
        rest = after;
    }
    Ok(text + rest)
}

fn format_field(layout: &str, value: &Value) -> Outcome<String> {
    if layout.is_empty() {
        return printing::text(value);
    }
    refuse_huge_width(layout)?;
    if let Some(date) = datetime::formatted(value, layout) {
        return date;
    }
    let stock =
        |layout: &str, value: Value| formatting::format(FormatStyle::StrFormat, layout, &[value]);
    let own = Layout::parse(layout);
    match (Number::of(value), &own) {
        (Some(Number::Decimal(number)), Some(own)) => {
            Ok(own.laid_out(&own.decimal_digits(&number)?))
        }
        (
            Some(number),
            Some(
                own @ Layout {
                    kind: "%",
                    precision,
                    ..
                },
            ),
        ) => {
            let digits = stock(
                &format!("{{:.{}f}}%", precision.unwrap_or(6)),
                (number.to_float() * 100.0).into(),
            )?;
            Ok(own.laid_out(&digits))
        }
        (
            Some(Number::Float(_)),
            Some(
                own @ Layout {
                    kind: "",
                    precision: None,
                    ..
                },
            ),
        ) => Ok(own.laid_out(&printing::text(value)?)),
        (Some(number @ (Number::Integer(_) | Number::Float(_))), _) => {
            stock(&format!("{{:{layout}}}"), number.into())
        }
        // minijinja fills text with zeros only if they stand before an alignment.
        _ if value.as_str().is_some()
            && layout.starts_with('0')
            && !layout.contains(['<', '>', '^']) =>
        {
            stock(&format!("{{:0<{}}}", &layout[1..]), value.clone())
        }
        _ if value.as_str().is_some() => stock(&format!("{{:{layout}}}"), value.clone()),
        _ => Err(fail(format!(
            "the format `{layout}` does not apply to {}",
            type_name(value)
        ))),
    }
}

/// The format of a number, for those that minijinja cannot lay out.
struct Layout<'a> {
    fill: char,
    align: char,
    /// What stands before a number that is not negative.
    plus: &'a str,
    width: usize,
    /// What stands between thousands.
    separator: &'a str,
    precision: Option<i64>,
    kind: &'a str,
}

/// Takes up to `most` leading characters that pass the test.
fn take<'a>(rest: &mut &'a str, most: usize, test: impl Fn(char) -> bool) -> &'a str {
    let length = rest
        .chars()
        .take(most)
        .take_while(|c| test(*c))
        .map(char::len_utf8)
        .sum();
    let (taken, after) = rest.split_at(length);
    *rest = after;
    taken
}

impl<'a> Layout<'a> {
    fn parse(mut rest: &'a str) -> Option<Self> {
        let is_alignment = |c: char| "<>^=".contains(c);
        let has_fill = rest.chars().nth(1).is_some_and(is_alignment);
        let fill = take(&mut rest, 1, |_| has_fill).chars().next();
        let align = take(&mut rest, 1, is_alignment).chars().next();
        let plus = take(&mut rest, 1, |c| "+- ".contains(c)).trim_matches('-');
        let width = take(&mut rest, usize::MAX, |c| c.is_ascii_digit());
        let separator = take(&mut rest, 1, |c| ",_".contains(c));
        let precision = match take(&mut rest, 1, |c| c == '.') {
            "" => None,
            _ => Some(
                take(&mut rest, usize::MAX, |c| c.is_ascii_digit())
                    .parse()
                    .ok()?,
            ),
        };

        let has_zeros = width.starts_with('0');
        let fill = fill.unwrap_or(if has_zeros { '0' } else { ' ' });
        let align = align.unwrap_or(if has_zeros { '=' } else { '>' });
        Some(Self {
            fill,
            align,
            plus,
            width: width.parse().unwrap_or(0),
            separator,
            precision,
            kind: rest,
        })
    }

    fn decimal_digits(&self, number: &Decimal) -> Outcome<String> {
        let fixed = |number: &Decimal| match self.precision {
            Some(places) => number.rescaled(-places).fixed_point(),
            None => number.fixed_point(),
        };
        match (self.kind, self.precision) {
            ("", None) => Ok(number.to_string()),
            ("f" | "F", _) => Ok(fixed(number)),
            ("%", _) => Ok(fixed(&number.as_percentage()) + "%"),
            _ => Err(fail("delsert formats a decimal only with `f` or `%`")),
        }
    }

    /// A number's text with its sign, its separators and its padding.
    fn laid_out(&self, number: &str) -> String {
        let (sign, mut tail) = number
            .strip_prefix('-')
            .map_or((self.plus, number), |digits| ("-", digits));
        let mut whole = take(&mut tail, usize::MAX, |c| c.is_ascii_digit()).to_owned();
        let length = |digits: usize| {
            sign.len() + digits + digits.saturating_sub(1) / 3 * self.separator.len() + tail.len()
        };
        // Leading zeros are grouped as the other digits are.
        while self.fill == '0' && self.align == '=' && length(whole.len()) < self.width {
            whole.insert(0, '0');
        }
        let missing = self.width.saturating_sub(length(whole.len()));
        for at in (1..whole.len()).rev().skip(2).step_by(3) {
            whole.insert_str(at, self.separator);
        }

        let fill = |count: usize| self.fill.to_string().repeat(count);
        match self.align {
            '<' => format!("{sign}{whole}{tail}{}", fill(missing)),
            '^' => format!(
                "{}{sign}{whole}{tail}{}",
                fill(missing / 2),
                fill(missing - missing / 2)
            ),
            '=' => format!("{sign}{}{whole}{tail}", fill(missing)),
            _ => format!("{}{sign}{whole}{tail}", fill(missing)),
        }
    }
}
