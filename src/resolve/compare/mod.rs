//! What differs between two versions of one query.
//!
//! Each version's rows and columns become [`term`]s. What has the same term in both is the same,
//! and all else may differ. So a construct that is not understood can only raise a false alarm.

mod amount;
mod bounds;
mod calls;
mod columns;
mod days;
mod expressions;
mod joins;
#[cfg(test)]
mod property;
mod rows;
mod shifts;
mod term;
#[cfg(test)]
mod tests;
mod translator;
mod widening;

use rustc_hash::FxHashMap;

use super::Resolved;
use super::table::{Listing, Read, UNKNOWN_NAME};
use term::{DEEP_STACK_BYTES, Label, TermId, Terms};
use translator::Translator;
use widening::Proof;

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
    /// The same for each column of a swap or a chain of names. These are in the lists above too, since
    /// a reader of such a name gets another value.
    pub shifted: Vec<(String, String)>,
    /// Columns whose names are not known may have changed, come or gone.
    pub unlisted: bool,
}

pub fn compare(old: &Resolved, new: &Resolved, renames: Renames) -> Difference {
    // One large stack saves each digest from asking for its own.
    stacker::grow(2 * DEEP_STACK_BYTES, || {
        let mut terms = Terms::default();
        terms.compares_numbers_as_text = new.resolver.syntax.compares_numbers_as_text;
        let before = Version::of(old, new, renames, &mut terms);
        let after = Version::of(new, old, Renames::NONE, &mut terms);

        let mut difference = compare_columns(&before, &after);
        difference.shifted = shifts::between(&before, &after);
        difference.unlisted = before.unlisted != after.unlisted;
        if before.rows != after.rows {
            let is_wider = Proof::new(&terms).widens(before.rows, after.rows);
            difference.rows = if is_wider {
                RowChange::Wider
            } else {
                RowChange::Other
            };
        }
        difference
    })
}

/// The terms of one version's result.
struct Version {
    rows: TermId,
    columns: Vec<Output>,
    /// Stands for the columns whose names are not known.
    unlisted: TermId,
}

struct Output {
    name: String,
    /// The name in a form that can be compared.
    key: String,
    value: TermId,
    /// Only the other version lists it. This one may have it from a star over unknown columns.
    is_supposed: bool,
}

impl Version {
    fn of(query: &Resolved, other: &Resolved, renames: Renames, terms: &mut Terms) -> Self {
        let syntax = query.resolver.syntax;
        let table = &query.resolver[query.output];
        let mut translator = Translator::new(query, renames, terms);
        let output = |name: &str, value, is_supposed| Output {
            name: name.to_owned(),
            key: syntax.comparable(name).into_owned(),
            value,
            is_supposed,
        };

        let mut columns = vec![];
        let mut unlisted = vec![translator.unlisted(query.output)];
        let values = translator.values(query.output);
        for (position, name) in table.columns.names().enumerate() {
            let is_first = table.columns.position(name, syntax) == Some(position);
            if name == UNKNOWN_NAME || !is_first {
                unlisted.push(values[position]);
            } else {
                columns.push(output(name, values[position], false));
            }
        }

        if table.listing == Listing::Open {
            for name in other.resolver[other.output].columns.names() {
                if name != UNKNOWN_NAME && table.columns.find(name, syntax).is_none() {
                    let value = translator.value(&Read::Unlisted(query.output, name.into()));
                    columns.push(output(name, value, true));
                }
            }
        }
        Self {
            rows: translator.value(&Read::Rows(query.output)),
            columns,
            unlisted: translator.terms.add(Label::List, unlisted),
        }
    }

    /// The value of each column. A supposed one counts only if a star may have stood in for it.
    fn by_name(&self, other: &Self) -> FxHashMap<&str, TermId> {
        let stars_differ = self.unlisted != other.unlisted;
        let columns = self
            .columns
            .iter()
            .filter(|it| stars_differ || !it.is_supposed);
        columns.map(|it| (it.key.as_str(), it.value)).collect()
    }

    fn listed(&self) -> impl Iterator<Item = &Output> {
        self.columns.iter().filter(|it| !it.is_supposed)
    }
}

/// The names that one value has lost between the versions, and those that it has gained.
#[derive(Default)]
struct Move<'a> {
    lost: Vec<&'a str>,
    gained: Vec<&'a str>,
}

impl Move<'_> {
    /// The old name, if exactly one name has become one other.
    fn renamed_from(&self) -> Option<String> {
        match (&self.lost[..], &self.gained[..]) {
            ([old], [_]) => Some((*old).to_owned()),
            _ => None,
        }
    }
}

fn compare_columns(before: &Version, after: &Version) -> Difference {
    let old_values = before.by_name(after);
    let new_values = after.by_name(before);
    let mut difference = Difference::default();

    let mut moves: FxHashMap<TermId, Move> = FxHashMap::default();
    for column in before.listed() {
        if !new_values.contains_key(&*column.key) {
            moves
                .entry(column.value)
                .or_default()
                .lost
                .push(&column.name);
        }
    }
    for column in after.listed() {
        if !old_values.contains_key(&*column.key) {
            moves
                .entry(column.value)
                .or_default()
                .gained
                .push(&column.name);
        }
    }
    let old_name = |value| moves.get(&value)?.renamed_from();

    for column in after
        .columns
        .iter()
        .filter(|it| new_values.contains_key(&*it.key))
    {
        let name = column.name.clone();
        match old_values.get(&*column.key) {
            Some(value) if *value == column.value => {}
            Some(_) => difference.changed.push(name),
            None => match old_name(column.value) {
                Some(old) => difference.renamed.push((old, name)),
                None => difference.added.push(name),
            },
        }
    }
    for column in before.listed() {
        if !new_values.contains_key(&*column.key) && old_name(column.value).is_none() {
            difference.removed.push(column.name.clone());
        }
    }
    difference
}
