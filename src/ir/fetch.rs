//! Values that a script reads from the database as it runs.

use super::UserSql;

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
    Trimmed,
    /// By a `strftime` format of [`TIME_FIELDS`].
    Time(String),
    IsNone,
    IsFalse,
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
