//! The columns of a relation or a query.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{ColumnType, Syntax};

/// Up to this many columns, searching the list is quicker than building an index.
const MOST_WITHOUT_INDEX: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// As the engine stores it.
    pub name: Arc<str>,
    /// As the engine's catalog prints it. `None` is not known; a type is never a guess.
    pub data_type: Option<ColumnType>,
}

impl Column {
    pub fn new(name: &str, data_type: Option<&str>) -> Self {
        Self {
            name: name.into(),
            data_type: data_type.map(ColumnType::new),
        }
    }
}

/// All the columns, in order. Cheap to clone.
#[derive(Debug, Clone, Default)]
pub struct Columns(Arc<IndexedList>);

#[derive(Debug, Default)]
struct IndexedList {
    list: Vec<Column>,
    /// By comparable name. It is built by the first search of a long list.
    index: OnceLock<FxHashMap<String, Entry>>,
    has_repeats: OnceLock<bool>,
}

#[derive(Debug)]
struct Entry {
    first: usize,
    is_repeated: bool,
}

impl Columns {
    /// The first column with this stored name.
    pub fn find(&self, name: &str, syntax: &Syntax) -> Option<&Column> {
        self.get(self.position(name, syntax)?)
    }

    /// The position of the first column with this stored name.
    pub fn position(&self, name: &str, syntax: &Syntax) -> Option<usize> {
        if self.len() <= MOST_WITHOUT_INDEX {
            return self.names().position(|it| syntax.same_name(it, name));
        }
        Some(self.entry(name, syntax)?.first)
    }

    /// Whether the name of the first column of its name, at `position`, comes again.
    pub fn is_repeated(&self, position: usize, syntax: &Syntax) -> bool {
        let name = &self[position].name;
        if self.len() <= MOST_WITHOUT_INDEX {
            let mut later = self.names().skip(position + 1);
            return later.any(|it| syntax.same_name(it, name));
        }
        self.entry(name, syntax).is_some_and(|it| it.is_repeated)
    }

    /// Whether two columns have one name.
    pub fn has_repeats(&self, syntax: &Syntax) -> bool {
        let search = || (0..self.len()).any(|position| self.is_repeated(position, syntax));
        *self.0.has_repeats.get_or_init(search)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|column| &*column.name)
    }

    fn entry(&self, name: &str, syntax: &Syntax) -> Option<&Entry> {
        let index = self.0.index.get_or_init(|| self.build_index(syntax));
        index.get(&*syntax.comparable(name))
    }

    fn build_index(&self, syntax: &Syntax) -> FxHashMap<String, Entry> {
        let mut index = FxHashMap::<String, Entry>::default();
        index.reserve(self.len());
        for (first, name) in self.names().enumerate() {
            index
                .entry(syntax.comparable(name).into_owned())
                .and_modify(|entry| entry.is_repeated = true)
                .or_insert(Entry {
                    first,
                    is_repeated: false,
                });
        }
        index
    }
}

impl Deref for Columns {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.0.list
    }
}

impl FromIterator<Column> for Columns {
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self(Arc::new(IndexedList {
            list: columns.into_iter().collect(),
            ..IndexedList::default()
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::syntax_of;

    #[test]
    fn the_first_of_a_name_is_found_with_or_without_an_index() {
        let syntax = syntax_of("duckdb");
        for padding in [0, MOST_WITHOUT_INDEX] {
            let mut list = vec![Column::new("other", None); padding];
            list.push(Column::new("Id", Some("integer")));
            list.push(Column::new("id", Some("text")));
            let columns: Columns = list.into_iter().collect();

            assert_eq!(columns.find("ID", syntax), Some(&columns[padding]));
            assert_eq!(columns.find("absent", syntax), None);
        }
    }
}
