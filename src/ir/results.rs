//! What an on-run-end hook computes from the record of its run.

use std::sync::Arc;

use super::RuntimeSchema;

/// The terms of one hook. Each names others by their place in `terms`.
#[derive(Debug)]
pub struct Results {
    /// The schema that holds the record.
    pub home: Arc<RuntimeSchema>,
    /// The unique ids of the nodes whose rows are read.
    pub nodes: Vec<String>,
    pub terms: Vec<(Term, TermType)>,
    /// The terms that the script needs, in ascending order.
    pub used: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Term {
    None,
    Bool(bool),
    /// As Python prints it.
    Number(String),
    Text(String),
    /// Of the node with this unique id.
    Field(String, ResultField),
    /// The node has one of these statuses.
    HasStatus(String, Vec<&'static str>),
    /// Each of these terms is true, or is not, as it says.
    All(Vec<(usize, bool)>),
    Apply(Operator, Vec<usize>),
    /// As a placeholder, it ends the text that a placeholder of the type `Bool` began, and that is
    /// there only if that term is true.
    EndOfText,
    /// A script cannot compute it. It has the operation, and a number that keeps it apart from others.
    Unknown(String, usize),
}

impl Term {
    pub fn operands(&self) -> Vec<usize> {
        match self {
            Self::All(conditions) => conditions.iter().map(|(term, _)| *term).collect(),
            Self::Apply(_, operands) => operands.clone(),
            _ => vec![],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TermType {
    Bool,
    Integer,
    Float,
    Text,
    /// In UTC.
    Time,
}

impl TermType {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Float)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ResultField {
    Status,
    StartedAt,
    FinishedAt,
    Seconds,
    Deleted,
    Inserted,
    Failures,
    Message,
}

/// Each does what Python does.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Operator {
    /// `+`, `-`, `*` or `/`.
    Arithmetic(char),
    /// `==`, `<`, `<=`, `>` or `>=`.
    Compare(&'static str),
    Either,
    IsNone,
    /// The second operand if the first is true, and otherwise the third.
    Choose,
    /// To this many decimals.
    Round(u8),
    /// A number as text, with this many decimals.
    Fixed(u8),
    /// To the type of the term.
    Convert,
    Print,
    Json,
    /// By a `strftime` format of [`TIME_FIELDS`](super::TIME_FIELDS).
    Time(String),
    Concatenate,
    Replace(String, String),
    Upper,
    Lower,
    Trim,
    Length,
    /// The first so many characters.
    Start(usize),
    /// The text before its last space, or all of it.
    DropLastWord,
    /// The first operand holds the second.
    Contains,
}
