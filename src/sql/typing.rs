//! The questions about types that each engine answers by its own rules.

use std::fmt;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{ColumnType, RelationKind};

/// What is known of a value. A literal is kept apart, since its type may depend on its context.
#[derive(Debug, Clone, PartialEq)]
pub enum Operand<'a> {
    Unknown,
    Null,
    /// A string literal, without its quotes.
    String(&'a str),
    /// A number as written. Its sign is an operator.
    Number(&'a str),
    Typed(ColumnType),
}

impl From<Option<ColumnType>> for Operand<'_> {
    fn from(data_type: Option<ColumnType>) -> Self {
        data_type.map_or(Self::Unknown, Self::Typed)
    }
}

/// A call of a function that has no schema before its name, with its arguments in order.
///
/// A form with a syntax of its own comes as a call too:
///
/// | Form | Name | Arguments |
/// |---|---|---|
/// | `extract(year from a)` | `extract` | the string `year`, `a` |
/// | `interval a day` | `interval` | `a`, and the string `day` if there is a unit |
/// | `a at time zone b` | `at time zone` | `a`, `b` |
/// | `a collate b` | `collate` | `a` |
/// | `trim(b from a)` | `trim` | `a`, `b` |
/// | `substring(a from b for c)` | `substring`, or `substr` | `a`, `b`, `c` |
/// | `position(a in b)`, `overlay(a placing b ...)`, `ceil(a)`, `floor(a)` | the same | as written |
/// | `array[a, b]` | `array` | `a`, `b` |
/// | `array(select a ...)` | `array of query` | `a` |
/// | `(select a ...)` | `subquery` | `a` |
/// | `a[1]`, `a[1:2]` | `subscript`, `slice` | `a` |
#[derive(Debug)]
pub struct Call<'a> {
    /// In lower case.
    pub name: &'a str,
    /// A star is one unknown argument.
    pub arguments: &'a [Operand<'a>],
    /// The keys of WITHIN GROUP.
    pub sorted: &'a [Operand<'a>],
    /// It has an OVER clause.
    pub is_window: bool,
}

/// A construct whose value is that of one of several alternatives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// The results in the order of the text. The last is the ELSE, which is NULL if there is none.
    Case,
    /// A column of the two sides of a UNION, an INTERSECT or an EXCEPT.
    SetOperation,
    /// A column of the first arm of a recursive CTE, and of the arm that reads it.
    Recursion,
    /// A column of VALUES.
    Values,
    /// The two columns that a USING or NATURAL join makes one.
    Join,
}

/// An engine's rules for types. Each answer is right or `None`.
///
/// An answer need only be right for a query that the engine accepts.
pub trait Typing: fmt::Debug + Sync {
    /// The spelling under which a script declares a column of the type `written`.
    fn declared(&self, written: &str) -> ColumnType {
        written.into()
    }

    /// How the catalog prints the type of a column that was declared as `written`.
    fn listed(&self, written: &str) -> Option<ColumnType> {
        Some(self.declared(written))
    }

    /// Whether the catalog prints exactly the types that these rules give, so a script can compare them.
    fn matches_catalog(&self) -> bool {
        false
    }

    fn cast(&self, _value: &Operand, written: &str) -> Option<ColumnType> {
        Some(self.declared(written))
    }

    /// A cast that gives NULL where it fails.
    fn try_cast(&self, value: &Operand, written: &str) -> Option<ColumnType> {
        self.cast(value, written)
    }

    /// `value::written`, which is rewritten for an engine that lacks it.
    fn postfix_cast(&self, value: &Operand, written: &str) -> Option<ColumnType> {
        self.cast(value, written)
    }

    /// A string with a type before it, as in `date '2020-01-01'`.
    fn typed_string(&self, text: &str, written: &str) -> Option<ColumnType> {
        self.cast(&Operand::String(text), written)
    }

    /// The type of TRUE, of a comparison, and of AND, IS NULL, IN, LIKE, EXISTS and their kin.
    fn predicate(&self) -> Option<ColumnType> {
        None
    }

    fn prefix_operator(&self, _symbol: &str, _operand: &Operand) -> Option<ColumnType> {
        None
    }

    /// `symbol` is as SQL writes it, such as `||` or `DIV`.
    fn operator(&self, _left: &Operand, _symbol: &str, _right: &Operand) -> Option<ColumnType> {
        None
    }

    fn call(&self, call: &Call) -> Option<ColumnType> {
        match (call.name, call.arguments) {
            ("subquery", [only]) => self.column(only),
            _ => None,
        }
    }

    /// The type that alternatives resolve to.
    fn common(&self, _choice: Choice, alternatives: &[Operand]) -> Option<ColumnType> {
        let (first, others) = alternatives.split_first()?;
        match first {
            Operand::Typed(shared) if others.iter().all(|it| it == first) => Some(shared.clone()),
            _ => None,
        }
    }

    /// The type of an item of a select list, as the query around it sees it.
    fn column(&self, value: &Operand) -> Option<ColumnType> {
        match value {
            Operand::Typed(data_type) => Some(data_type.clone()),
            _ => None,
        }
    }

    /// The type that a column of the outermost query gets in a table or a view. This is where a type
    /// that exists only inside a query, such as that of NULL, becomes one of the catalog's.
    fn stored(&self, data_type: &ColumnType, _kind: RelationKind) -> Option<ColumnType> {
        Some(data_type.clone())
    }
}

/// A table of facts about functions. Each row has a rule, and the names that follow it.
pub struct FunctionTable<Rule: 'static> {
    rows: &'static [(Rule, &'static str)],
    index: OnceLock<FxHashMap<&'static str, &'static Rule>>,
}

impl<Rule> FunctionTable<Rule> {
    /// White space separates a row's names.
    pub const fn new(rows: &'static [(Rule, &'static str)]) -> Self {
        Self {
            rows,
            index: OnceLock::new(),
        }
    }

    pub fn rule(&self, name: &str) -> Option<&'static Rule> {
        self.index.get_or_init(|| self.indexed()).get(name).copied()
    }

    fn indexed(&self) -> FxHashMap<&'static str, &'static Rule> {
        let mut index = FxHashMap::default();
        for (rule, names) in self.rows {
            for name in names.split_whitespace() {
                let earlier = index.insert(name, rule);
                debug_assert!(earlier.is_none(), "{name} has two rules");
            }
        }
        index
    }
}
