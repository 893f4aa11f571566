//! The columns of a relation or a query.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{ColumnType, Syntax};

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// As the engine stores it.
    pub name: Arc<str>,
    /// As the engine's catalog prints it. `None` is not known; it is never a guess.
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
pub struct Columns(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    list: Vec<Column>,
    positions: OnceLock<FxHashMap<String, usize>>,
}

impl Columns {
    pub fn find(&self, name: &str, syntax: &Syntax) -> Option<&Column> {
        const QUICKER_TO_SEARCH: usize = 64;
        if self.len() <= QUICKER_TO_SEARCH {
            return self
                .iter()
                .find(|column| syntax.same_name(&column.name, name));
        }
        let index = || {
            self.iter()
                .enumerate()
                .rev()
                .map(|(at, c)| (syntax.comparable(&c.name).into_owned(), at))
                .collect()
        };
        self.0
            .positions
            .get_or_init(index)
            .get(&*syntax.comparable(name))
            .map(|&at| &self[at])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|column| &*column.name)
    }
}

impl std::ops::Deref for Columns {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.0.list
    }
}

impl FromIterator<Column> for Columns {
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self(Arc::new(Inner {
            list: columns.into_iter().collect(),
            positions: OnceLock::new(),
        }))
    }
}
