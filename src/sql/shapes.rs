//! The ways in which engines differ in which columns a query has, and in what they are called.

use super::{Column, ColumnType};

/// Each field is one rule, and none stands for an engine.
#[derive(Debug)]
pub struct Shapes {
    // Words and strings.
    /// Which of the words that are keywords only on some engines are keywords here. `reading.rs` lists them all.
    pub keywords: &'static str,
    /// INTERVAL is never a name, so any expression may follow it.
    pub reserves_interval: bool,
    /// The types whose name makes a literal of the string after it. After any other name, a string
    /// is an alias. `None` is every type.
    pub literal_types: Option<&'static str>,
    /// A string after AS is a name, although a string after a name is a literal.
    pub string_names: bool,

    // Names of columns.
    pub spelling: Spelling,
    /// A name of more bytes than this is cut short.
    pub longest_name: usize,
    /// Words that a view or a table does not keep as a column's name.
    pub replaced_names: &'static str,
    /// The engine's own name for a type, if it names a column with no alias after its function or
    /// its cast.
    pub type_label: Option<fn(&ColumnType) -> Option<String>>,
    /// What the names of the columns of VALUES start with, and the number of the first.
    pub values_names: Option<(&'static str, usize)>,
    /// How the second column of one name gets another, in a subquery, a view or a table.
    pub numbering: Option<Numbering>,

    // Functions.
    /// One item of a select list may stand for several columns, as `columns('a.*')` does.
    /// <https://duckdb.org/docs/stable/sql/expressions/star>
    pub expanding_functions: bool,
    /// The columns of a function in FROM, before its alias renames them. An empty name is unknown.
    pub table_function: fn(&TableCall) -> Option<Vec<Column>>,
}

/// The letter case of a select item that is only a column's name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Spelling {
    AsWritten,
    /// As in the table that it is from.
    AsFound,
    /// As written in a subquery, and as found in the outermost query.
    AsFoundInResult,
    /// As written, but a table or a view keeps every name in lower case.
    StoredInLowerCase,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Numbering {
    /// `id_1`, and `id_1_1` for a second `id_1`.
    Underscore,
    /// `id:1`, and `id:2` for a second `id:1`. After `id:4` the number is random.
    Colon,
}

/// A call of a function in FROM.
#[derive(Debug)]
pub struct TableCall<'a> {
    /// In lower case. It has no schema.
    pub name: &'a str,
    pub arguments: &'a [Option<ColumnType>],
    pub alias: Option<&'a str>,
    /// How many columns the alias names, not counting that of WITH ORDINALITY.
    pub named_columns: usize,
}

impl Shapes {
    /// What holds where nothing more is known, from which each engine lists its departures.
    pub const PLAIN: Self = Self {
        keywords: "",
        reserves_interval: false,
        literal_types: None,
        string_names: false,
        spelling: Spelling::AsWritten,
        longest_name: usize::MAX,
        replaced_names: "",
        type_label: None,
        values_names: None,
        numbering: None,
        expanding_functions: false,
        table_function: |_| None,
    };
}
