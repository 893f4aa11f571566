//! Values that a script reads from the database as it runs.

use super::{Operator, UserSql};

/// The `strftime` fields that every engine can write.
pub const TIME_FIELDS: &str = "YmdHMSf%";

/// A query whose first row the script reads.
#[derive(Debug, Clone)]
pub struct Fetch {
    pub number: usize,
    pub sql: UserSql,
    /// How many columns it has.
    pub width: usize,
    /// Each with its column, counted from 0.
    pub readings: Vec<(usize, Reading)>,
}

/// How a template uses a fetched cell.
#[derive(Debug, Clone, PartialEq)]
pub enum Reading {
    /// As Python prints it.
    Text,
    /// The text of a string, and NULL for a value of any other type.
    String,
    /// The [name](CellType::name) of its type.
    Type,
    /// A text after [`Operator::Trim`], [`Operator::Lower`] or [`Operator::Upper`].
    Edited(Box<Reading>, Operator),
    /// By a `strftime` format of [`TIME_FIELDS`].
    Time(String),
    IsNone,
    IsFalse,
    /// A text is one of these, letter for letter.
    IsAmong(Box<Reading>, Vec<String>),
}

impl Reading {
    pub fn changes_case(&self) -> bool {
        match self {
            Self::Edited(text, edit) => *edit != Operator::Trim || text.changes_case(),
            _ => false,
        }
    }
}

/// The types that a template can tell apart. dbt makes a string of all but these and the times.
#[derive(Debug, Clone, Copy)]
pub enum CellType {
    None,
    Boolean,
    Number,
    String,
}

impl CellType {
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::String => "string",
        }
    }
}

/// A column's type, as a template pastes it.
#[derive(Debug, Clone, PartialEq)]
pub struct PastedType {
    pub column: String,
    pub member: TypeMember,
    pub case: Option<LetterCase>,
}

/// dbt's two spellings of a column's type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TypeMember {
    Dtype,
    DataType,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LetterCase {
    Upper,
    Lower,
}
