//! What the text of one cell means: NULL, a number, a date, a boolean or just text.

use std::borrow::Cow;

use jiff::tz::Offset;
use jiff::{Timestamp, civil};

/// The signs of currencies and percentages that dbt reads past.
pub(super) const UNITS: [char; 4] = ['$', '€', '£', '%'];

/// From this length, what follows a `+` is a telephone number, and the `+` is part of it.
const TELEPHONE_DIGITS: usize = 10;

/// The most significant digits that a 64-bit float is ever written with.
const FLOAT_DIGITS: usize = 17;

/// What all the values of a column are. The numbers come first, from the narrowest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellType {
    Integer,
    BigInteger,
    /// More digits than a 64-bit integer or a float keeps.
    Decimal,
    Float,
    Date,
    Timestamp,
    Boolean,
    Text,
}

impl CellType {
    /// The narrowest type of a cell that is not NULL.
    pub(super) fn of(text: &str) -> Self {
        let text = &*bare_number(text.trim());
        if let Some(number) = Self::of_number(text) {
            return number;
        }

        match moment(text) {
            Some((_, None)) => Self::Date,
            Some((_, Some(_))) => Self::Timestamp,
            None if is_boolean(text) => Self::Boolean,
            None => Self::Text,
        }
    }

    fn of_number(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        match unsigned.as_bytes() {
            // A code such as `007` would lose its zeros as a number.
            [b'0', b'0'..=b'9', ..] => return None,
            [b'0'..=b'9' | b'.', ..] => {}
            _ => return None,
        }

        if let Ok(number) = without_zero_fraction(text).parse::<i64>() {
            return match i32::try_from(number) {
                Ok(_) => Some(Self::Integer),
                Err(_) => Some(Self::BigInteger),
            };
        }
        if !text.parse::<f64>().is_ok_and(f64::is_finite) {
            return None;
        }

        let is_huge_integer = !text.contains(['.', 'e', 'E']);
        if is_huge_integer || significant_digits(unsigned) > FLOAT_DIGITS {
            Some(Self::Decimal)
        } else {
            Some(Self::Float)
        }
    }

    pub(super) fn is_number(self) -> bool {
        self <= Self::Float
    }

    /// The narrowest type that holds the values of both.
    pub(super) fn widened(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            // A float would round the other side's long numbers.
            (Self::BigInteger | Self::Decimal, Self::Float) => Self::Decimal,
            (_, wider) if self == other || wider.is_number() => wider,
            _ => Self::Text,
        }
    }
}

/// The text of a cell, or `None` for what dbt loads as NULL.
pub fn cell(text: &str) -> Option<&str> {
    let bare = text.trim();
    if bare.is_empty() || bare.eq_ignore_ascii_case("null") {
        return None;
    }
    Some(text)
}

/// A cell as SQL spells a value of its type, without quotes.
pub fn normalized(text: &str, cell_type: Option<CellType>) -> Cow<'_, str> {
    let trimmed = text.trim();
    match cell_type {
        Some(CellType::Integer | CellType::BigInteger) => {
            let number = bare_number(trimmed);
            match number.split_once('.') {
                Some((whole, _)) => whole.to_owned().into(),
                None => number,
            }
        }
        Some(CellType::Decimal | CellType::Float) => bare_number(trimmed),
        Some(CellType::Boolean) => trimmed.to_lowercase().into(),
        Some(CellType::Date | CellType::Timestamp) => match moment(trimmed) {
            Some((date, Some(time))) => format!("{date} {time}").into(),
            Some((date, None)) => date.to_string().into(),
            None => trimmed.into(),
        },
        Some(CellType::Text) | None => text.into(),
    }
}

fn is_boolean(text: &str) -> bool {
    text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false")
}

/// As in dbt, `1.0` is a whole number.
fn without_zero_fraction(number: &str) -> &str {
    match number.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => number,
    }
}

fn significant_digits(unsigned: &str) -> usize {
    let mantissa = unsigned.split(['e', 'E']).next().unwrap_or_default();
    let significant = mantissa.trim_matches(['0', '.']);
    significant.bytes().filter(u8::is_ascii_digit).count()
}

/// A number without the marks that dbt reads past: units, a plus sign, and commas between
/// thousands. Any other text comes back as it is.
pub fn bare_number(text: &str) -> Cow<'_, str> {
    if !text.contains(|c| c == '+' || c == ',' || UNITS.contains(&c)) {
        return text.into();
    }

    let (sign, mut number) = match text.strip_prefix('-') {
        Some(unsigned) => ("-", unsigned),
        None => ("", text),
    };
    if let Some(digits) = number.strip_prefix('+')
        && digits.len() < TELEPHONE_DIGITS
    {
        number = digits;
    }
    number = number.trim_matches(UNITS);

    let has_only_digits_and_marks = number
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
    if !has_only_digits_and_marks || !commas_mark_thousands(number) {
        return text.into();
    }
    format!("{sign}{}", number.replace(',', "")).into()
}

/// Whether each comma, if there is any, stands between the thousands of the whole part.
fn commas_mark_thousands(number: &str) -> bool {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains(',') {
        return false;
    }

    match whole.split_once(',') {
        Some((first, rest)) => {
            (1..=3).contains(&first.len()) && rest.split(',').all(|group| group.len() == 3)
        }
        None => true,
    }
}

/// A date and its time of day, in the forms that dbt takes for one. A time with an offset becomes
/// UTC.
pub fn moment(text: &str) -> Option<(civil::Date, Option<civil::Time>)> {
    // Every form starts with a year and a dash. Most cells do not, and need no parsing.
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    if let Ok(date) = civil::Date::strptime("%Y-%m-%d", text) {
        return Some((date, None));
    }

    let datetime = if !text.contains('T') {
        civil::DateTime::strptime("%Y-%m-%d %H:%M:%S", text).ok()?
    } else if let Ok(instant) = text.parse::<Timestamp>() {
        Offset::UTC.to_datetime(instant)
    } else {
        text.parse().ok()?
    };
    Some((datetime.date(), Some(datetime.time())))
}

#[cfg(test)]
mod tests {
    use super::CellType::{BigInteger, Boolean, Date, Decimal, Float, Integer, Text};
    use super::*;

    #[test]
    fn a_cell_takes_the_narrowest_type_that_keeps_its_value() {
        for (text, expected) in [
            (" -12 ", Integer),
            ("1.00", Integer),
            ("$1,250", Integer),
            ("2147483648", BigInteger),
            ("9223372036854775808", Decimal),
            ("0.123456789012345678", Decimal),
            ("0.5", Float),
            ("1e3", Float),
            ("2024-02-29", Date),
            ("2024-02-29 10:00:00", CellType::Timestamp),
            ("TRUE", Boolean),
            ("007", Text),
            ("+4915112345678", Text),
            ("1e999", Text),
            ("nan", Text),
            ("2023-02-29", Text),
        ] {
            assert_eq!(CellType::of(text), expected, "{text}");
        }
    }

    #[test]
    fn widening_never_loses_digits() {
        assert_eq!(Integer.widened(Float), Float);
        assert_eq!(Float.widened(BigInteger), Decimal);
        assert_eq!(Date.widened(Date), Date);
        assert_eq!(Integer.widened(Boolean), Text);
    }

    #[test]
    fn only_a_number_loses_its_marks() {
        assert_eq!(bare_number("-€1,250,000.5"), "-1250000.5");
        assert_eq!(bare_number("+5%"), "5");
        for text in ["1,25", "1.250,5", "$5 each"] {
            assert_eq!(bare_number(text), text);
        }
    }

    #[test]
    fn a_blank_cell_and_the_word_null_are_null() {
        assert_eq!(cell("  "), None);
        assert_eq!(cell(" NULL "), None);
        assert_eq!(cell(" a "), Some(" a "));
    }

    #[test]
    fn a_time_with_an_offset_becomes_utc() {
        let expected = (civil::date(2023, 12, 31), Some(civil::time(23, 30, 0, 0)));
        assert_eq!(moment("2024-01-01T01:30:00+02:00"), Some(expected));
        assert_eq!(moment("2023-12-31T23:30:00"), Some(expected));
    }
}
