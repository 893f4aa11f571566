//! What a query computes, without its layout and the names that it gives.
//!
//! Both versions of a query share one list of terms, in which each stands once. So two values, or
//! two sets of rows, are proven the same if they have the same id.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};
use sqlparser::ast::{self, BinaryOperator, SetOperator};

use crate::sql::ColumnType;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TermId(usize);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Term {
    pub label: Label,
    pub parts: Vec<TermId>,
}

/// The kind of a term. Its parts are named in brackets.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Label {
    /// Not understood. The digest covers the whole query, so that it differs if anything does.
    Unknown(u64),
    /// A construct that is only ever compared whole, by a digest of all but its parts.
    Shape(u64),
    List,
    /// A column under its name, where that matters. (value)
    Named(String),

    // Values.
    /// (relation)
    Column(String),
    Literal(ast::Value),
    /// A keyword, or a function without brackets, in lower case.
    Word(String),
    Operator(BinaryOperator),
    Minus,
    /// In brackets that an engine may need. (value)
    Bracketed,
    And,
    Or,
    /// A call with nothing but its arguments. The name is in lower case.
    Call(String),
    Cast(ColumnType),
    /// With its unit in lower case, unless that is in the text. (amount)
    Interval(Option<String>),
    /// (rows, columns, order)
    Subquery,
    /// (value, subquery)
    In,
    /// (rows)
    Exists,
    /// A name that may be any of these.
    Either,
    /// A column of a set operation, of VALUES or of a table function. (what it is made from)
    Gathered,
    /// A value of the table at this position in a join. (value)
    Side(usize),
    /// A value from a LEFT JOIN that finds one row at most. (rows, conditions, value)
    Lookup,
    /// A value of the enclosing query at this level. (value)
    Outer(usize),
    /// A value that depends on other rows, after this many steps of choosing them. (value, ...)
    Staged(usize),

    // Rows.
    Relation(Vec<String>),
    /// (rows, conditions)
    Filter,
    /// (rows, keys)
    Group,
    /// One row for each value of the keys. (rows, keys, and the order of DISTINCT ON)
    Distinct,
    /// (rows, the calls that return sets)
    Expand,
    /// Any other step that takes rows and gives rows. (rows, ...)
    Step(u64),
    /// (a `Join` for each table)
    Joined,
    /// (rows, conditions)
    Join(JoinKind),
    /// With whether it keeps duplicates. (left rows, right rows, the columns that it compares)
    SetOperation(SetOperator, bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum JoinKind {
    /// The first table of a chain.
    Comma,
    Inner,
    Left,
    Right,
    Full,
}

#[derive(Default)]
pub(super) struct Terms {
    entries: Vec<Entry>,
    ids: FxHashMap<Term, TermId>,
    /// For the rows that a window runs over, the list of its PARTITION BY.
    pub partitions: FxHashMap<TermId, Vec<TermId>>,
    /// The stored columns that are known to be dates.
    pub dates: FxHashSet<TermId>,
    /// The stored columns that are known not to be text.
    pub non_texts: FxHashSet<TermId>,
    /// See [`Syntax::compares_numbers_as_text`](crate::sql::Syntax::compares_numbers_as_text).
    pub compares_numbers_as_text: bool,
}

struct Entry {
    term: Term,
    steps: usize,
    is_correlated: bool,
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.entries[id.0].term
    }
}

impl Terms {
    pub fn add(&mut self, label: Label, parts: impl Into<Vec<TermId>>) -> TermId {
        use Label::{Distinct, Expand, Filter, Group, Outer, Step, Unknown};

        let parts = parts.into();
        let term = Term { label, parts };
        if let Some(&id) = self.ids.get(&term) {
            return id;
        }

        let steps = match term.label {
            Filter | Group | Distinct | Expand | Step(_) => self.steps(term.parts[0]) + 1,
            _ => 0,
        };
        let is_correlated = matches!(term.label, Outer(_) | Unknown(_))
            || term.parts.iter().any(|&part| self.is_correlated(part));

        let id = TermId(self.entries.len());
        self.ids.insert(term.clone(), id);
        self.entries.push(Entry {
            term,
            steps,
            is_correlated,
        });
        id
    }

    /// A term whose parts have no order.
    pub fn set(&mut self, label: Label, mut parts: Vec<TermId>) -> TermId {
        parts.sort();
        parts.dedup();
        self.add(label, parts)
    }

    pub fn shape(&mut self, shape: impl Hash, parts: impl Into<Vec<TermId>>) -> TermId {
        self.add(Label::Shape(digest(shape)), parts)
    }

    pub fn empty(&mut self) -> TermId {
        self.add(Label::List, [])
    }

    /// How many steps lie between these rows and a relation, a join or a set operation.
    pub fn steps(&self, rows: TermId) -> usize {
        self.entries[rows.0].steps
    }

    /// Whether it may read a row of an enclosing query.
    pub fn is_correlated(&self, id: TermId) -> bool {
        self.entries[id.0].is_correlated
    }

    pub fn view(&self, id: TermId) -> (&Label, &[TermId]) {
        (&self[id].label, &self[id].parts)
    }
}

/// Enough for sqlparser's own recursion over the longest chain of operators that is parsed.
pub(super) const DEEP_STACK_BYTES: usize = 128 << 20;

pub(super) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    stacker::maybe_grow(DEEP_STACK_BYTES, 2 * DEEP_STACK_BYTES, || {
        value.hash(&mut hasher);
    });
    hasher.finish()
}
