//! A seed's rows as INSERT statements, written while the file is read so that memory stays bounded.

use std::io::{self, Write};

use super::Dialect;
use crate::diagnostic::Diagnostic;
use crate::ir::Rows;
use crate::seed::{self, CellType};

/// Large enough to be quick, and small enough for any server's packet limit.
const STATEMENT_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub struct Inserts {
    pub rows: Rows,
    pub dialect: &'static dyn Dialect,
    /// What stands before and after the rows of each statement.
    pub head: String,
    pub tail: String,
}

impl Inserts {
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut statement, mut is_header, mut failure) = (String::new(), true, None);
        let mut flush = |statement: &mut String| {
            let written = [&self.head, &*statement, &self.tail]
                .into_iter()
                .filter(|_| !statement.is_empty())
                .try_for_each(|text| out.write_all(text.as_bytes()));
            statement.clear();
            written
        };
        let read = self.rows.csv.read(|record, _| {
            if !std::mem::take(&mut is_header) && record.len() >= self.rows.types.len() {
                statement.push_str(if statement.is_empty() { "(" } else { ",\n(" });
                for (at, (text, cell_type)) in record.iter().zip(&self.rows.types).enumerate() {
                    statement.push_str(if at == 0 { "" } else { ", " });
                    self.push_value(&mut statement, text, *cell_type);
                }
                statement.push(')');
            }
            failure = (statement.len() >= STATEMENT_BYTES)
                .then(|| flush(&mut statement).err())
                .flatten();
            if failure.is_some() {
                Err(Diagnostic::fatal(""))
            } else {
                Ok(())
            }
        });
        failure.map_or_else(|| read.map_err(io::Error::other), Err)?;
        flush(&mut statement)
    }

    fn push_value(&self, statement: &mut String, text: &str, cell_type: Option<CellType>) {
        let Some(text) = seed::cell(text) else {
            return statement.push_str("null");
        };
        let number = cell_type
            .filter(|it| *it <= CellType::Float)
            .map(|_| seed::bare_number(text.trim()));
        let bare = number.as_deref().unwrap_or(text.trim());
        let moment = || {
            seed::moment(bare)
                .map(|(date, time)| time.map_or(date.to_string(), |time| format!("{date} {time}")))
        };
        let (value, needs_quotes): (std::borrow::Cow<str>, bool) = match cell_type {
            Some(CellType::Integer | CellType::BigInteger) => {
                (bare.split('.').next().unwrap_or(bare).into(), false)
            }
            Some(CellType::Float) => (bare.into(), false),
            Some(CellType::Boolean) => (bare.to_lowercase().into(), false),
            Some(CellType::Decimal) => (bare.into(), true),
            Some(CellType::Date | CellType::Timestamp) => {
                (moment().map_or(bare.into(), Into::into), true)
            }
            Some(CellType::Text) | None => (text.into(), true),
        };
        // The second look guards against a file that changed after it was surveyed.
        let is_plain = !needs_quotes
            && self.dialect.facts().coerces_literals
            && value
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        if is_plain {
            statement.push_str(&value)
        } else {
            statement.push_str(&self.dialect.literal(&value))
        }
    }
}
