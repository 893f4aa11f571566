//! What follows the colon in a field of `str.format`, as `>10,.2f` does.
//!
//! <https://docs.python.org/3/library/string.html#format-specification-mini-language>

use minijinja::formatting::{self, FormatStyle};
use minijinja::{Error, Value};

use super::{no_alternate_form, refuse_huge_width};
use crate::jinja::python::datetime::Moment;
use crate::jinja::python::numbers::{Decimal, Number};
use crate::jinja::python::printing;
use crate::jinja::python::types::Type;
use crate::jinja::{Outcome, fail};

/// Python's `format(value, specification)`.
pub fn format_value(value: &Value, specification: &str) -> Outcome<String> {
    if specification.is_empty() {
        return printing::text(value);
    }
    refuse_huge_width(specification)?;

    if let Some(moment) = value.downcast_object_ref::<Moment>() {
        return moment.strftime(specification);
    }
    if let Some(text) = value.as_str() {
        return format_text(text, specification);
    }

    match Number::of(value) {
        Some(number) => format_number(number, specification),
        None => Err(inapplicable(specification, Type::of(value).name())),
    }
}

fn format_number(number: Number, specification: &str) -> Outcome<String> {
    let is_whole_format = !specification.ends_with(|c| "eEfFgG%".contains(c));
    // A point before the alignment is a fill.
    let after_alignment = specification.rsplit(['<', '>', '^', '=']).next();
    let has_precision = after_alignment.is_some_and(|rest| rest.contains('.'));
    if matches!(number, Number::Integer(_)) && is_whole_format && has_precision {
        return Err(fail("the format of a whole number has no precision"));
    }

    if let Some(parsed) = Specification::parse(specification) {
        let is_fractional = !is_whole_format || matches!(number, Number::Float(_));
        if parsed.kind.starts_with('#') && is_fractional {
            return Err(no_alternate_form());
        }
        if let Some(digits) = parsed.digits(&number)? {
            return Ok(parsed.lay_out(&digits));
        }
    }

    match number {
        Number::Decimal(_) => Err(inapplicable(specification, Type::Decimal.name())),
        _ => stock(number.into(), specification),
    }
}

fn inapplicable(specification: &str, type_name: &str) -> Error {
    fail(format!(
        "the format `{specification}` does not apply to {type_name}"
    ))
}

/// Leaves the work to minijinja.
fn stock(value: Value, specification: &str) -> Outcome<String> {
    let field = format!("{{:{specification}}}");
    formatting::format(FormatStyle::StrFormat, &field, &[value])
}

/// Pads and cuts a text. This is not left to minijinja, which would count the width in bytes.
pub fn format_text(text: &str, specification: &str) -> Outcome<String> {
    let parsed = Specification::parse(specification).filter(|parsed| {
        !parsed.has_sign
            && parsed.align != Some('=')
            && parsed.separator.is_empty()
            && matches!(parsed.kind, "" | "s")
    });
    let Some(parsed) = parsed else {
        return Err(inapplicable(specification, "text"));
    };

    let most = parsed
        .precision
        .map_or(usize::MAX, |precision| precision as usize);
    let text: String = text.chars().take(most).collect();
    Ok(parsed.padded("", &text, parsed.align.unwrap_or('<')))
}

/// A float with a precision but no type: as `g`, but with a digit after the point.
fn significant_digits(number: f64, count: i64) -> String {
    let scientific = format!("{number:.*e}", count as usize - 1);
    let (digits, power) = scientific.split_once('e').unwrap_or_default();
    let power: i64 = power.parse().unwrap_or(0);
    if (-4..count - 1).contains(&power) {
        let fixed = format!("{number:.*}", (count - 1 - power) as usize);
        let fixed = fixed.trim_end_matches('0');
        return format!("{fixed}{}", if fixed.ends_with('.') { "0" } else { "" });
    }

    let digits = if count > 1 {
        digits.trim_end_matches('0').trim_end_matches('.')
    } else {
        digits
    };
    format!("{digits}e{power:+03}")
}

/// The format of a text, or of a number that minijinja cannot lay out.
struct Specification<'a> {
    fill: char,
    align: Option<char>,
    pads_with_zeros: bool,
    /// What stands before a number that is not negative.
    plus: &'a str,
    has_sign: bool,
    width: usize,
    /// What stands between thousands.
    separator: &'a str,
    precision: Option<i64>,
    /// The presentation type, such as `f` or `%`.
    kind: &'a str,
}

/// Takes the first character if it is one of `choices`, and otherwise nothing.
fn take_one_of<'a>(rest: &mut &'a str, choices: &str) -> &'a str {
    let after = rest.strip_prefix(|c| choices.contains(c)).unwrap_or(rest);
    let taken = &rest[..rest.len() - after.len()];
    *rest = after;
    taken
}

fn take_digits<'a>(rest: &mut &'a str) -> &'a str {
    let count = rest.bytes().take_while(u8::is_ascii_digit).count();
    let (digits, after) = rest.split_at(count);
    *rest = after;
    digits
}

impl<'a> Specification<'a> {
    fn parse(mut rest: &'a str) -> Option<Self> {
        const ALIGNMENTS: &str = "<>^=";

        // Any character is a fill if an alignment follows it.
        let mut fill = None;
        if rest.chars().nth(1).is_some_and(|c| ALIGNMENTS.contains(c)) {
            let mut characters = rest.chars();
            fill = characters.next();
            rest = characters.as_str();
        }

        let align = take_one_of(&mut rest, ALIGNMENTS).chars().next();
        let sign = take_one_of(&mut rest, "+- ");
        let width = take_digits(&mut rest);
        let separator = take_one_of(&mut rest, ",_");
        let precision = match take_one_of(&mut rest, ".") {
            "." => Some(take_digits(&mut rest).parse().ok()?),
            _ => None,
        };

        let pads_with_zeros = width.starts_with('0');
        Some(Self {
            fill: fill.unwrap_or(if pads_with_zeros { '0' } else { ' ' }),
            align,
            pads_with_zeros,
            plus: if sign == "-" { "" } else { sign },
            has_sign: !sign.is_empty(),
            width: width.parse().unwrap_or(0),
            separator,
            precision,
            kind: rest,
        })
    }

    /// The number's text before it is laid out. `None` if minijinja formats it as Python does.
    fn digits(&self, number: &Number) -> Outcome<Option<String>> {
        let digits = match (number, self.kind, self.precision) {
            (Number::Decimal(number), ..) => self.decimal_digits(number)?,
            (_, "%", precision) => {
                let percentage = number.to_float() * 100.0;
                let places = precision.unwrap_or(6);
                stock(percentage.into(), &format!(".{places}f"))? + "%"
            }
            (Number::Float(number), "", None) => printing::text(&Value::from(*number))?,
            (Number::Float(number), "", Some(precision)) if number.is_finite() => {
                significant_digits(*number, precision.max(1))
            }
            (Number::Integer(number), "" | "d", None) => number.to_string(),
            (_, "f", precision) if number.to_float().is_finite() => {
                format!("{:.*}", precision.unwrap_or(6) as usize, number.to_float())
            }
            _ => return Ok(None),
        };
        Ok(Some(digits))
    }

    fn decimal_digits(&self, number: &Decimal) -> Outcome<String> {
        match self.kind {
            "" if self.precision.is_none() => Ok(number.to_string()),
            "f" | "F" => Ok(self.fixed_point(number)),
            "%" => Ok(self.fixed_point(&number.as_percentage()) + "%"),
            _ => Err(fail("delsert formats a decimal only with `f` or `%`")),
        }
    }

    fn fixed_point(&self, number: &Decimal) -> String {
        match self.precision {
            Some(places) => number.rescaled(-places).fixed_point(),
            None => number.fixed_point(),
        }
    }

    /// Gives a number's text its sign, its separators and its padding.
    fn lay_out(&self, number: &str) -> String {
        let (sign, mut tail) = match number.strip_prefix('-') {
            Some(unsigned) => ("-", unsigned),
            None => (self.plus, number),
        };
        let mut whole = take_digits(&mut tail).to_owned();
        let length = |whole: &str| {
            let separators = whole.len().saturating_sub(1) / 3;
            sign.len() + whole.len() + separators * self.separator.len() + tail.len()
        };

        // Leading zeros are grouped as the other digits are.
        let align = self
            .align
            .unwrap_or(if self.pads_with_zeros { '=' } else { '>' });
        if self.fill == '0' && align == '=' {
            while length(&whole) < self.width {
                whole.insert(0, '0');
            }
        }
        self.padded(sign, &(self.grouped(&whole) + tail), align)
    }

    fn padded(&self, sign: &str, digits: &str, align: char) -> String {
        let missing = self
            .width
            .saturating_sub(sign.len() + digits.chars().count());
        let fill = |count: usize| self.fill.to_string().repeat(count);
        match align {
            '<' => format!("{sign}{digits}{}", fill(missing)),
            '^' => format!(
                "{}{sign}{digits}{}",
                fill(missing / 2),
                fill(missing.div_ceil(2))
            ),
            '=' => format!("{sign}{}{digits}", fill(missing)),
            _ => format!("{}{sign}{digits}", fill(missing)),
        }
    }

    fn grouped(&self, whole: &str) -> String {
        let mut grouped = String::new();
        for (index, digit) in whole.char_indices() {
            let remaining = whole.len() - index;
            if index > 0 && remaining.is_multiple_of(3) {
                grouped.push_str(self.separator);
            }
            grouped.push(digit);
        }
        grouped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decimal(number: &str, specification: &str) -> String {
        format_value(&Decimal::parse(number).unwrap().into(), specification).unwrap()
    }

    #[test]
    fn a_decimal_is_laid_out_as_in_python() {
        assert_eq!(decimal("-1234567.125", ",.2f"), "-1,234,567.12");
        assert_eq!(decimal("12.5", "*^+8"), "*+12.5**");
        assert_eq!(decimal("12.5", "08,.1f"), "00,012.5");
        assert_eq!(decimal("0.125", ".1%"), "12.5%");
    }

    #[test]
    fn a_huge_width_is_refused() {
        assert!(format_value(&1.into(), "10000").is_err());
    }
}
