//! Following a column one step towards its source, through CTEs, subqueries, stars and aliases.

use sqlparser::ast::Expr;

use super::parts::without_brackets;
use super::resolver::Resolver;
use super::table::{Listing, Read, TableId, Unlisted, Value, Values};

/// Where one column of a table gets its value.
pub(super) enum Definition<'q> {
    Stored,
    /// It is this column of another table.
    Copied(Read),
    Computed(&'q Expr),
    /// It is any of these, as a union's column is.
    Combined(Vec<Read>),
    Unknown,
}

impl<'q> Resolver<'q> {
    /// A table's column of this name, unless the table certainly has none.
    pub fn column_named(&self, table: TableId, name: &str) -> Option<Read> {
        match self[table].columns.position(name, self.syntax) {
            Some(position) => Some(Read::Column(table, position)),
            None if self[table].listing == Listing::Complete => None,
            None => Some(Read::Unlisted(table, name.into())),
        }
    }

    /// The columns that an expression may be, if it is just a name.
    pub fn columns_meant(&self, expr: &Expr) -> Vec<Read> {
        let expr = without_brackets(expr);
        if let Some(column) = self.binding(expr) {
            return vec![Read::Column(column.table, column.position)];
        }

        // A name of the engine's own making, such as that of `count(*)`, is not one that queries use.
        let mut candidates = self.candidates(expr).to_vec();
        candidates.retain(|it| !matches!(it, Read::Unlisted(table, _) if self[*table].listing == Listing::Unnamed));
        candidates
    }

    pub fn definition(&self, column: &Read) -> Definition<'q> {
        match (&self[column.table()].values, column) {
            (_, Read::Whole(_) | Read::Rows(_)) => Definition::Unknown,
            (Values::Stored, _) => Definition::Stored,
            (Values::Same(other), Read::Column(_, position)) => {
                Definition::Copied(Read::Column(*other, *position))
            }
            (Values::Same(other), Read::Unlisted(_, name)) => self.copy_of(*other, name),
            (Values::Each { listed, .. }, Read::Column(_, position)) => match listed.get(*position)
            {
                Some(Value::Copied(other, at)) => Definition::Copied(Read::Column(*other, *at)),
                Some(Value::Computed(expr, _)) => match &self.columns_meant(expr)[..] {
                    [only] => Definition::Copied(only.clone()),
                    _ => Definition::Computed(expr),
                },
                Some(Value::Combined(reads)) => Definition::Combined(reads.clone()),
                None => Definition::Unknown,
            },
            (Values::Each { unlisted, .. }, Read::Unlisted(_, name)) => match &unlisted[..] {
                [Unlisted::Copied(other)] => self.copy_of(*other, name),
                _ => Definition::Unknown,
            },
        }
    }

    fn copy_of(&self, table: TableId, name: &str) -> Definition<'q> {
        self.column_named(table, name)
            .map_or(Definition::Unknown, Definition::Copied)
    }
}
