//! The project's lineage: which columns give each column its value, and which choose each table's
//! rows.
//!
//! A column can change only if something that leads to it, or to its table's rows, changes.
//!
//! The graph keeps what each query reads, and works out a vertex's edges when they are asked for.
//! So a name can be followed through tables whose columns are not known, and a chain of `select *`
//! costs nothing for each column.

mod build;
mod config;
mod edges;
mod hooks;
mod print;
mod request;
mod tables;
mod walk;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use hooks::{is_opaque, names_written};
pub use print::Format;
pub use tables::{has_lineage, relation_named};
pub use walk::Walk;

use crate::manifest::NodeId;
use crate::sql::{Columns, Syntax};

/// The order of insertion is kept, so that the output is the same on every run.
type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

pub struct Lineage {
    syntax: &'static Syntax,
    /// Each node at its own position, and then the tables from outside the project.
    tables: Vec<Table>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TableId(usize);

impl From<NodeId> for TableId {
    fn from(node: NodeId) -> Self {
        Self(node.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Vertex {
    pub table: TableId,
    pub part: Part,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Part {
    /// As the table spells it, if the table is known to have it.
    Column(Arc<str>),
    /// The columns whose names are not known.
    Others,
    /// Every column. What reads them all needs one edge, and not one for each.
    All,
    /// Which rows it has.
    Rows,
    /// What cannot be followed. It stands between all of the table and all that it may read.
    Unknown,
}

/// The other end of an edge.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edge {
    pub vertex: Vertex,
    pub role: Role,
}

/// What the upstream end of an edge is to the downstream end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Value,
    /// It chooses rows: the table's own, or those of a subquery that a column is made from.
    Rows,
    Unknown,
}

#[derive(Default)]
struct Table {
    /// Its name in the output. No two tables have the same.
    label: String,
    /// `None` for a table from outside the project.
    node: Option<NodeId>,
    /// Those that are known by name.
    columns: Columns,
    /// It may have more columns.
    is_open: bool,
    /// One for each form of its query. A source or a seed has none.
    branches: Vec<Branch>,
    rows: Vec<Edge>,
    unknown: Option<Unknown>,
    /// What reads each of its parts.
    readers: OrderedMap<Part, Vec<Reader>>,
}

/// Where one form of a query gets its columns.
#[derive(Default)]
struct Branch {
    /// By comparable name.
    listed: FxHashMap<Arc<str>, Vec<Edge>>,
    /// Where any other column comes from. Here [`Part::Others`] is the column of the same name.
    unlisted: Vec<Edge>,
}

struct Unknown {
    /// The first that was found.
    reason: String,
    may_read: Vec<TableId>,
}

enum Reader {
    One(Edge),
    /// The columns of a table that its branch at this position does not list.
    Unlisted(TableId, usize, Role),
}

impl Edge {
    fn new(table: TableId, part: Part, role: Role) -> Self {
        let vertex = Vertex { table, part };
        Self { vertex, role }
    }
}

impl Lineage {
    fn table(&self, id: TableId) -> &Table {
        &self.tables[id.0]
    }

    /// A table's name in the output.
    pub fn table_label(&self, id: TableId) -> &str {
        &self.table(id).label
    }

    /// The one form that a column's name has in the graph.
    pub fn column(&self, table: TableId, name: &str) -> Part {
        match self.table(table).columns.find(name, self.syntax) {
            Some(column) => Part::Column(column.name.clone()),
            None => Part::Column(self.syntax.comparable(name).into()),
        }
    }

    /// The known columns of a table, and the others if it may have any.
    pub fn columns(&self, id: TableId) -> impl Iterator<Item = Part> {
        let table = self.table(id);
        let known = table.columns.iter().map(|it| Part::Column(it.name.clone()));
        known.chain(table.is_open.then_some(Part::Others))
    }
}
