//! What differs between two versions of one query.

use super::Resolved;

/// How the relations that the old query reads are named now. `None` is a name that has stayed.
///
/// Apart from their names, the inputs are taken to hold what they held.
#[derive(Clone, Copy)]
pub struct Renames<'a> {
    /// Given the parts of a relation's old name.
    pub relation: &'a dyn Fn(&[String]) -> Option<Vec<String>>,
    /// Given the parts of a relation's old name, and the old name of one of its columns.
    pub column: &'a dyn Fn(&[String], &str) -> Option<String>,
}

impl Renames<'_> {
    pub const NONE: Renames<'static> = Renames {
        relation: &|_| None,
        column: &|_, _| None,
    };
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RowChange {
    #[default]
    Same,
    /// The new query selects every row that the old one did, and perhaps more.
    Wider,
    /// Any row may come or go, and so any aggregate may change.
    Other,
}

/// What may differ. All else is proven the same. A column is in one list at most.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Difference {
    pub rows: RowChange,
    /// The columns of both versions that may have another value in the same row.
    pub changed: Vec<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// The old name and the new name of each column that is otherwise the same.
    pub renamed: Vec<(String, String)>,
    /// Columns whose names are not known may have changed, come or gone.
    pub unlisted: bool,
}

pub fn compare(old: &Resolved, new: &Resolved, _renames: Renames) -> Difference {
    let names = |query: &Resolved| -> Vec<String> {
        let columns = &query.resolver[query.output].columns;
        columns.names().map(String::from).collect()
    };
    let old_names = names(old);
    let new_names = names(new);
    let is_old = |name: &String| old_names.contains(name);
    let (changed, added) = new_names.iter().cloned().partition(is_old);
    let mut removed = old_names;
    removed.retain(|name| !new_names.contains(name));
    Difference {
        rows: RowChange::Other,
        changed,
        added,
        removed,
        renamed: vec![],
        unlisted: old.columns().is_none() || new.columns().is_none(),
    }
}
