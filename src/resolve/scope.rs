//! What the names at one place in a query can refer to.

use rustc_hash::FxHashMap;
use sqlparser::ast::SelectItem;

use super::resolver::Binding;
use super::table::{Read, TableId};
use super::table_index::TableIndex;

/// A table under the name that its query knows it by.
#[derive(Debug, Clone)]
pub(super) struct Named {
    pub name: Option<String>,
    pub table: TableId,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'s> {
    /// The query around this one.
    pub outer: Option<&'s Scope<'s>>,
    /// The tables that can stand before a dot.
    pub named: &'s [Named],
    /// The tables that `*` stands for, and a bare name is sought in. A USING join is one of them
    /// in place of its two sides.
    pub visible: &'s [Named],
    /// Where to look in `named` and `visible`, if they are long.
    pub index: Option<&'s TableIndex>,
    /// The select list, for the aliases that `aliases` cannot bind.
    pub items: &'s [SelectItem],
    /// The select list even where this clause cannot see it, so that a message can say so.
    pub own_items: &'s [SelectItem],
    /// The select list's names, where this clause may use them. A column of `visible` wins.
    pub aliases: Option<&'s Aliases>,
    /// The parameters of the lambda that this is the body of.
    pub parameters: &'s [String],
    /// What each named window reads.
    pub windows: &'s [(String, Vec<Read>)],
}

/// The names that a select list gives.
#[derive(Default)]
pub(super) struct Aliases {
    /// Those so far, by comparable name, while the list is being read.
    pub columns: FxHashMap<String, Binding>,
    /// The list's table, once it is complete.
    pub table: Option<TableId>,
}

impl<'s> Scope<'s> {
    /// A scope with no tables of its own.
    pub fn inside(outer: Option<&'s Scope<'s>>) -> Self {
        Self {
            outer,
            ..Self::default()
        }
    }

    /// This scope and those around it, the innermost first.
    pub fn outwards(&self) -> impl Iterator<Item = &Scope<'s>> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }
}
