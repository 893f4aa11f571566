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
#[derive(Debug, Clone)]
pub struct Columns(Arc<IndexedList>);

#[derive(Debug)]
struct IndexedList {
    list: Vec<Column>,
    /// The position of each comparable name. It is built by the first search of a long list.
    index: OnceLock<FxHashMap<String, usize>>,
}

impl Columns {
    /// The first column with this stored name.
    pub fn find(&self, name: &str, syntax: &Syntax) -> Option<&Column> {
        if self.len() <= MOST_WITHOUT_INDEX {
            return self.iter().find(|it| syntax.same_name(&it.name, name));
        }

        let index = self.0.index.get_or_init(|| self.build_index(syntax));
        let position = *index.get(&*syntax.comparable(name))?;
        self.get(position)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|column| &*column.name)
    }

    fn build_index(&self, syntax: &Syntax) -> FxHashMap<String, usize> {
        let mut index = FxHashMap::default();
        index.reserve(self.len());
        for (position, name) in self.names().enumerate() {
            let name = syntax.comparable(name).into_owned();
            index.entry(name).or_insert(position);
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
            index: OnceLock::new(),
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
