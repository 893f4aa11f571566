//! What each name in a query refers to, and from that its columns, their types and their lineage.
//!
//! One walk over the syntax tree turns every stored relation, CTE, subquery and join into a
//! [`Table`], and binds each name to what it [`Read`]s. The rest is read off those tables.
//!
//! A name is found, missing, ambiguous or unknown. Nothing is guessed: a name is missing only if
//! every table that could hold it is known in full, and a type is right or `None`.

mod aliases;
mod call;
mod clauses;
mod compare;
mod ctes;
mod expression;
mod fault;
mod follow;
mod from;
mod functions;
mod grain;
mod grouping;
mod implied;
mod join;
mod label;
mod lineage;
mod name;
mod numbering;
mod parts;
mod query;
mod resolver;
mod scope;
mod search;
mod select;
mod star;
mod table;
mod table_function;
mod table_index;
#[cfg(test)]
pub(crate) mod tests;
mod types;

pub use compare::{Difference, Renames, RowChange, compare};
pub use fault::{Meant, NameFault, Problem, Searched};
pub use grain::{FinerFilter, Origin, Period, Tables};
pub use lineage::{ColumnLineage, Lineage, Part, Source};

use std::sync::Arc;

use crate::sql::{Columns, ParsedQuery, RelationKind, Syntax};
use resolver::Resolver;
use table::{Listing, TableId};

/// What the caller knows of a stored relation.
#[derive(Debug, Clone, Default)]
pub struct Stored {
    pub columns: Option<Columns>,
    /// Why the database may have other columns than these.
    pub doubt: Option<Doubt>,
}

/// The reason why a list of columns may be behind the database, in words for the user.
pub type Doubt = Arc<str>;

/// Describes a stored relation, given the parts of its name.
pub type LookUp<'a> = &'a dyn Fn(&[String]) -> Stored;

impl From<Option<Columns>> for Stored {
    fn from(columns: Option<Columns>) -> Self {
        Self {
            columns,
            doubt: None,
        }
    }
}

/// A query with its names bound.
pub struct Resolved<'q> {
    resolver: Resolver<'q>,
    tree: &'q sqlparser::ast::Query,
    /// The result as a client gets it, which may have one name twice.
    selected: TableId,
    /// The result as a table or a view would hold it.
    output: TableId,
}

/// `None` for a query that has no syntax tree.
pub fn resolve<'q>(
    query: &'q ParsedQuery,
    syntax: &'q Syntax,
    stored: LookUp<'q>,
) -> Option<Resolved<'q>> {
    let mut resolver = Resolver::new(syntax, stored);
    let tree = query.tree()?;
    let selected = resolver.result(tree);
    let output = resolver.stored_result(selected);
    resolver.settle_faults();
    Some(Resolved {
        resolver,
        tree,
        selected,
        output,
    })
}

impl Resolved<'_> {
    /// The query's columns, if every name is known. A list with a column missing would pass for a
    /// right one.
    pub fn columns(&self) -> Option<Columns> {
        self.columns_in(RelationKind::View)
    }

    /// The same, with the types that they get in a relation of this kind.
    pub fn columns_in(&self, kind: RelationKind) -> Option<Columns> {
        let output = &self.resolver[self.output];
        (output.listing == Listing::Complete)
            .then(|| self.resolver.as_stored(&output.columns, kind))
    }

    /// One entry for each column, if their number is known.
    pub fn labels(&self) -> Option<Vec<Option<String>>> {
        let output = &self.resolver[self.selected];
        if output.listing == Listing::Open {
            return None;
        }

        let label = |name: &str| (name != table::UNKNOWN_NAME).then(|| name.to_owned());
        Some(output.columns.names().map(label).collect())
    }

    /// Why the columns may be behind the database: a star has copied a list that may be.
    pub fn doubt(&self) -> Option<Doubt> {
        self.resolver[self.output].doubt.clone()
    }

    /// The names that are missing or ambiguous, in the order of the text.
    pub fn faults(&self) -> impl Iterator<Item = &NameFault> {
        self.resolver.faults.iter().map(|(fault, _)| fault)
    }
}
