//! What the cells of one column show about its type, and about how its numbers are written.
//!
//! Where the comma is the decimal mark, spreadsheets choose another separator, usually the
//! semicolon. In such a file `1,250` and `1.250` may each mean 1250 or 1.25.

use super::cell::{CellType, UNITS, cell};

/// A cell to show in a warning.
#[derive(Debug, Clone)]
pub(super) struct Example {
    pub offset: u64,
    pub text: String,
}

impl Example {
    fn new(offset: u64, text: &str) -> Self {
        let text = text.trim().to_owned();
        Self { offset, text }
    }
}

/// Why a column's numbers can be read in two ways.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ambiguity {
    /// It has a number such as `1,250`.
    Comma,
    /// It has a number such as `1.250`, and another column seems to have decimal commas.
    PointBesideCommas,
    /// It has a number such as `1.250`, and only the separator hints at decimal commas.
    PointWithSemicolons,
}

/// What the cells of a column have shown so far.
#[derive(Debug, Clone)]
pub(super) struct Evidence {
    separator: u8,
    /// `None` while every cell is NULL.
    cell_type: Option<CellType>,
    /// The first number whose comma may be a decimal mark, as in `1,250` or `1.000,5`.
    with_comma: Option<Example>,
    /// The first number whose points may stand between thousands, as in `1.250`.
    with_point: Option<Example>,
    /// Whether some point can only be a decimal mark, as in `1.25`.
    has_decimal_point: bool,
}

impl Evidence {
    pub fn new(separator: u8) -> Self {
        Self {
            separator,
            cell_type: None,
            with_comma: None,
            with_point: None,
            has_decimal_point: false,
        }
    }

    pub fn add(&mut self, text: &str, offset: u64) {
        // Text is the widest type, so only a decimal comma could still be news.
        let comma_may_be_decimal = self.separator != b',';
        if self.cell_type == Some(CellType::Text) && !comma_may_be_decimal {
            return;
        }
        let Some(text) = cell(text) else {
            return;
        };

        let found = if comma_may_be_decimal {
            self.note_marks(text, offset)
        } else {
            CellType::of(text)
        };
        self.cell_type = Some(self.cell_type.map_or(found, |known| known.widened(found)));
    }

    /// Notes what a cell's commas and points may mean, and gives its type.
    fn note_marks(&mut self, text: &str, offset: u64) -> CellType {
        let is_around_number =
            |c: char| c.is_whitespace() || matches!(c, '+' | '-') || UNITS.contains(&c);
        let number = text.trim_matches(is_around_number);

        if number.contains('.') {
            if !is_in_thousands(number, '.') {
                self.has_decimal_point = true;
            } else if self.with_point.is_none() {
                self.with_point = Some(Example::new(offset, text));
            }
        }

        if !may_have_decimal_comma(number) {
            return CellType::of(text);
        }
        if self.with_comma.is_none() {
            self.with_comma = Some(Example::new(offset, text));
        }
        CellType::Float
    }

    /// As in dbt, a column that holds only NULLs is one of integers.
    pub fn cell_type(&self) -> CellType {
        self.cell_type.unwrap_or(CellType::Integer)
    }

    pub fn has_decimal_comma(&self) -> bool {
        self.with_comma.is_some()
    }

    /// Why the column's numbers can be read in two ways, if they can, with the first such number.
    pub fn ambiguity(&self, seed_has_decimal_commas: bool) -> Option<(Ambiguity, &Example)> {
        if !self.cell_type().is_number() {
            return None;
        }
        if let Some(example) = &self.with_comma {
            return Some((Ambiguity::Comma, example));
        }

        // One point that is surely decimal settles the others of its column.
        if self.has_decimal_point {
            return None;
        }
        let example = self.with_point.as_ref()?;
        if seed_has_decimal_commas {
            Some((Ambiguity::PointBesideCommas, example))
        } else if self.separator == b';' {
            Some((Ambiguity::PointWithSemicolons, example))
        } else {
            None
        }
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether this is a whole number with `mark` between its thousands, such as `12.500.000`.
fn is_in_thousands(number: &str, mark: char) -> bool {
    let mut groups = number.split(mark);
    let first = groups.next().unwrap_or_default();
    let starts_well = is_digits(first) && first.len() <= 3 && !first.starts_with('0');
    starts_well && groups.all(|group| is_digits(group) && group.len() == 3)
}

fn may_have_decimal_comma(number: &str) -> bool {
    let Some((whole, fraction)) = number.split_once(',') else {
        return false;
    };
    is_digits(fraction)
        && (is_digits(whole) || is_in_thousands(whole, '.') || is_in_thousands(whole, ' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ambiguity(separator: u8, cells: &[&str]) -> Option<Ambiguity> {
        let mut evidence = Evidence::new(separator);
        for text in cells {
            evidence.add(text, 1);
        }
        let (ambiguity, _) = evidence.ambiguity(false)?;
        Some(ambiguity)
    }

    #[test]
    fn a_comma_is_ambiguous_only_in_a_column_of_numbers_with_another_separator() {
        assert_eq!(ambiguity(b';', &["7", "1 000,5 €"]), Some(Ambiguity::Comma));
        assert_eq!(ambiguity(b';', &["1,250", "none"]), None);
        assert_eq!(ambiguity(b',', &["1,250"]), None);
    }

    #[test]
    fn one_sure_decimal_point_settles_a_column() {
        assert_eq!(
            ambiguity(b';', &["1.250"]),
            Some(Ambiguity::PointWithSemicolons)
        );
        assert_eq!(ambiguity(b';', &["1.250", "0.125"]), None);
        assert_eq!(ambiguity(b'\t', &["1.250"]), None);
    }
}
