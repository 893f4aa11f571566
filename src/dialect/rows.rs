//! A seed's rows as INSERT statements, written while the file is read so that memory stays bounded.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::Dialect;
use crate::diagnostic::Diagnostic;
use crate::ir::Rows;
use crate::seed::{self, CellType};

/// Large enough to be quick, and small enough for any server's packet limit.
const STATEMENT_BYTES: usize = 256 << 10;

/// A float holds any number of this many digits exactly.
const EXACT_DIGITS: usize = f64::DIGITS as usize;

/// How a statement holds its rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RowForm {
    /// `(1, null, 'a|b')`, as after VALUES.
    Values,
    /// The same, with quotes around a long fraction. DuckDB 1.5 would read it as a decimal first,
    /// and so round it twice.
    ValuesWithQuotedFractions,
    /// `|1||a%7Cb|`, as a line of one string. A cell is escaped as in a URL, and NULL is empty.
    Lines,
}

#[derive(Debug)]
pub struct Inserts {
    pub rows: Rows,
    pub form: RowForm,
    pub dialect: &'static dyn Dialect,
    /// What stands before and after the rows of each statement.
    pub head: String,
    pub tail: String,
}

impl Inserts {
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut values = String::new();
        let mut written = Ok(());
        let read = self.rows.csv.read_rows(self.rows.types.len(), |record| {
            self.push_row(&mut values, record);
            if values.len() >= STATEMENT_BYTES {
                written = self.flush(&mut values, out);
            }
            match &written {
                Ok(()) => Ok(()),
                Err(error) => Err(Diagnostic::fatal(error.to_string())),
            }
        });

        // The writer's own error keeps its kind, which tells a closed pipe from a full disk.
        written?;
        read.map_err(io::Error::other)?;
        self.flush(&mut values, out)
    }

    /// Writes the rows so far as one statement.
    fn flush(&self, values: &mut String, out: &mut dyn Write) -> io::Result<()> {
        if !values.is_empty() {
            out.write_all(self.head.as_bytes())?;
            out.write_all(values.as_bytes())?;
            out.write_all(self.tail.as_bytes())?;
            values.clear();
        }
        Ok(())
    }

    fn push_row(&self, values: &mut String, record: &csv::StringRecord) {
        let (after_row, opening, after_cell, closing) = match self.form {
            RowForm::Values | RowForm::ValuesWithQuotedFractions => (",\n", "(", ", ", ")"),
            RowForm::Lines => ("\n", "|", "|", "|"),
        };
        if !values.is_empty() {
            values.push_str(after_row);
        }

        values.push_str(opening);
        for (at, (text, cell_type)) in record.iter().zip(&self.rows.types).enumerate() {
            if at > 0 {
                values.push_str(after_cell);
            }
            match self.rows.date_forms[at].and_then(|form| form.to_iso(text)) {
                Some(date) => self.push_cell(values, &date, None),
                None => self.push_cell(values, text, *cell_type),
            }
        }
        values.push_str(closing);
    }

    fn push_cell(&self, statement: &mut String, text: &str, cell_type: Option<CellType>) {
        let value = seed::cell(text).map(|text| seed::normalized(text, cell_type));
        match (self.form, value) {
            (RowForm::Lines, Some(value)) => push_escaped(statement, &value, cell_type),
            (RowForm::Lines, None) => {}
            (_, Some(value)) => self.push_literal(statement, &value, cell_type),
            (_, None) => statement.push_str("null"),
        }
    }

    fn push_literal(&self, statement: &mut String, value: &str, cell_type: Option<CellType>) {
        let is_bare = matches!(
            cell_type,
            Some(CellType::Integer | CellType::BigInteger | CellType::Float | CellType::Boolean)
        );
        let needs_quotes = self.form == RowForm::ValuesWithQuotedFractions
            && cell_type == Some(CellType::Float)
            && value.bytes().filter(u8::is_ascii_digit).count() > EXACT_DIGITS;

        // The second look guards against a file that changed after it was surveyed.
        let is_plain = is_bare
            && self.dialect.facts().coerces_literals
            && value
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        if is_plain && !needs_quotes {
            statement.push_str(value);
        } else {
            statement.push_str(&self.dialect.literal(value));
        }
    }
}

fn push_escaped(statement: &mut String, value: &str, cell_type: Option<CellType>) {
    // As a literal, -0.0 is an exact number and so has no sign. As a text it would keep it.
    let is_zero =
        cell_type == Some(CellType::Float) && value.bytes().all(|it| b"-0.".contains(&it));
    if is_zero {
        return statement.push('0');
    }

    // A client may scan all its input again at each line with a semicolon.
    for character in value.chars() {
        if character.is_ascii_control() || "%|';".contains(character) {
            let _ = write!(statement, "%{:02X}", character as u8);
        } else {
            statement.push(character);
        }
    }
}
