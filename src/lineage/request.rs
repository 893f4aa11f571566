//! What `+model.column+` asks for.

use rustc_hash::FxHashMap;

use super::{Lineage, Part, TableId, Vertex};
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::manifest::{Kind, Manifest, Node};

/// A message lists this many of a table's columns.
const MOST_COLUMNS_SHOWN: usize = 30;

pub(super) struct Request {
    /// One column, or every column of a table and its rows.
    pub start: Vec<Vertex>,
    pub table: TableId,
    pub upstream: bool,
    pub downstream: bool,
}

/// The tables that have each name.
type Names = FxHashMap<String, Vec<TableId>>;

impl Lineage {
    pub(super) fn request(&self, text: &str, manifest: &Manifest) -> Result<Request> {
        let rest = text.strip_prefix('+').unwrap_or(text);
        let name = rest.strip_suffix('+').unwrap_or(rest);
        let is_bare = name == text;

        let (table, column) = self.find(name, manifest)?;
        let parts = match column {
            Some(column) => vec![self.find_column(table, column)?],
            None => self.all_parts(table),
        };
        Ok(Request {
            start: parts
                .into_iter()
                .map(|part| Vertex { table, part })
                .collect(),
            table,
            upstream: is_bare || rest != text,
            downstream: is_bare || name != rest,
        })
    }

    fn all_parts(&self, table: TableId) -> Vec<Part> {
        let mut parts: Vec<Part> = self.columns(table).collect();
        let others = parts.pop_if(|last| *last == Part::Others);
        parts.extend(self.presumed_columns(table).cloned());
        parts.extend(others);
        parts.push(Part::Rows);
        parts
    }

    /// A table's name and a column's may both hold dots. The longest table's name wins.
    fn find<'t>(&self, text: &'t str, manifest: &Manifest) -> Result<(TableId, Option<&'t str>)> {
        let names = self.names(manifest);
        let dots = text.rmatch_indices('.').map(|(at, _)| at);
        let ends: Vec<usize> = std::iter::once(text.len()).chain(dots).collect();

        for &end in &ends {
            if let Some(tables) = names.get(&text[..end]) {
                let table = self.only_one(&text[..end], tables, manifest)?;
                return Ok((table, text.get(end + 1..)));
            }
        }

        let message = format!("`{text}` names no model, seed, snapshot or source");
        let mut error = Diagnostic::error(message);
        for &end in &ends {
            error = error.suggest(&text[..end], names.keys());
            if error.help.is_some() {
                break;
            }
        }
        Err(error)
    }

    fn names(&self, manifest: &Manifest) -> Names {
        let mut names = Names::default();
        for (position, table) in self.tables.iter().enumerate() {
            if table.label.is_empty() {
                continue;
            }
            let own = match table.node {
                Some(node) => names_of(&manifest[node]),
                None => vec![table.label.clone()],
            };
            for name in own {
                names.entry(name).or_default().push(TableId(position));
            }
        }
        names
    }

    /// As for `ref`, the root project's node comes before a package's.
    fn only_one(&self, name: &str, tables: &[TableId], manifest: &Manifest) -> Result<TableId> {
        let root = manifest.engine.globals().library.root();
        let node_of = |id: &TableId| self.table(*id).node.map(|node| &manifest[node]);

        let mut preferred = tables.to_vec();
        preferred.retain(|id| node_of(id).is_some_and(|node| *node.package == *root));
        if let ([only], _) | (_, [only]) = (tables, &preferred[..]) {
            return Ok(*only);
        }

        let ids = listed(tables.iter().filter_map(node_of).map(Node::unique_id));
        let error = Diagnostic::error(format!("several nodes are named `{name}`"));
        Err(error.help(format!("write one of {ids}")))
    }

    /// A name is taken as it stands, or else as SQL would take it.
    fn find_column(&self, id: TableId, given: &str) -> Result<Part> {
        let table = self.table(id);
        let quoted = given.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        let stored = self
            .syntax
            .stored(quoted.unwrap_or(given), quoted.is_some());

        for name in [given, &stored] {
            let part = self.column(id, name);
            if table.columns.find(name, self.syntax).is_some() || table.readers.contains_key(&part)
            {
                return Ok(part);
            }
        }
        if table.is_open && !stored.is_empty() {
            return Ok(self.column(id, &stored));
        }

        let mut columns = listed(table.columns.names().take(MOST_COLUMNS_SHOWN));
        if table.columns.len() > MOST_COLUMNS_SHOWN {
            columns += " and more";
        }
        let mut error = Diagnostic::error(format!("`{}` has no column `{given}`", table.label));
        if !columns.is_empty() {
            error = error.note(format!("it has {columns}"), None);
        }
        Err(error.suggest(given, table.columns.names()))
    }
}

fn names_of(node: &Node) -> Vec<String> {
    let mut plain = vec![node.label()];
    if node.version.as_ref().is_some_and(|it| it.is_latest) {
        plain.push(node.name.clone());
    }

    let mut names = vec![node.unique_id()];
    for name in plain {
        names.push(format!("{}.{name}", node.package));
        names.push(name);
    }
    if node.kind() == Kind::Source {
        names.push(format!("source:{}", node.label()));
        names.push(format!("source:{}.{}", node.package, node.label()));
    }
    names
}
