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
        values.push_str(if values.is_empty() { "(" } else { ",\n(" });
        for (at, (text, cell_type)) in record.iter().zip(&self.rows.types).enumerate() {
            if at > 0 {
                values.push_str(", ");
            }
            match self.rows.date_forms[at].and_then(|form| form.to_iso(text)) {
                Some(date) => self.push_value(values, &date, None),
                None => self.push_value(values, text, *cell_type),
            }
        }
        values.push(')');
    }

    fn push_value(&self, statement: &mut String, text: &str, cell_type: Option<CellType>) {
        let Some(text) = seed::cell(text) else {
            return statement.push_str("null");
        };
        let value = seed::normalized(text, cell_type);
        let is_bare = matches!(
            cell_type,
            Some(CellType::Integer | CellType::BigInteger | CellType::Float | CellType::Boolean)
        );

        // The second look guards against a file that changed after it was surveyed.
        let is_plain = is_bare
            && self.dialect.facts().coerces_literals
            && value
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        if is_plain {
            statement.push_str(&value);
        } else {
            statement.push_str(&self.dialect.literal(&value));
        }
    }
}
