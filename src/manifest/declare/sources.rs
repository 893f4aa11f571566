//! A node for each table of each source.

use rayon::prelude::*;

use super::entries::{self, Entry};
use super::{Declarer, Described, nest_under};
use crate::diagnostic::{Diagnostic, Location};
use crate::jinja::{Fields, Map, Value, record};
use crate::manifest::engine::with_quoting;
use crate::manifest::{Node, Resource};
use crate::sql::{Quoting, Relation};

/// What the tables of a source share.
struct Source {
    name: String,
    /// Rendered, and without its tables.
    entry: Value,
    place: Location,
    as_written: Value,
    /// The root project's entry with `overrides`, if it has one for this source.
    changes: Value,
    /// Why the entry could not be rendered. That stops each of the tables.
    errors: Vec<Diagnostic>,
}

impl<'a> Declarer<'a> {
    pub(super) fn add_sources(&self, nodes: &mut Vec<Node>) -> Vec<Described<'a>> {
        let mut described = vec![];
        for entry in self.section(self.package, "sources") {
            // Such an entry declares nothing. It changes a source of another package.
            if let Some(package) = entry.value.text("overrides") {
                self.warn_of_idle_override(&entry, &package);
                continue;
            }

            let source = self.source(&entry);
            let tables = entry.children("tables", self.diagnostics);
            for (number, table) in tables.iter().enumerate() {
                described.push(Described {
                    at: nodes.len() + number,
                    file: table.file,
                    version: None,
                });
            }
            nodes.par_extend(
                tables
                    .par_iter()
                    .map(|table| self.source_table(&source, table)),
            );
        }
        described
    }

    fn warn_of_idle_override(&self, entry: &Entry, package_name: &str) {
        let mut installed = self.project.packages.iter().skip(1);
        let package = installed.find(|it| it.name == package_name);
        let sources = package.map_or(vec![], |it| self.section(it, "sources"));
        if self.is_root() && !sources.iter().any(|source| source.name == entry.name) {
            let warning = Diagnostic::warning(format!(
                "no installed package `{package_name}` has a source `{}` for this entry to override",
                entry.name
            ));
            self.diagnostics.push(
                warning
                    .at(entry.place.key("overrides"))
                    .event("UnusedTables"),
            );
        }
    }

    fn source(&self, written: &Entry) -> Source {
        let changes = self.changes_by_root(written).unwrap_or_default();
        let mut errors = vec![];
        let as_written = with_changes(&written.value, &changes);
        let entry = self.rendered(&as_written, &written.place, &mut errors);

        Source {
            name: entry.text("name").unwrap_or_default(),
            entry,
            place: written.place.clone(),
            as_written,
            changes,
            errors,
        }
    }

    fn changes_by_root(&self, source: &Entry) -> Option<Value> {
        if self.is_root() {
            return None;
        }
        for other in self.section(self.project.root(), "sources") {
            let package = other.value.text("overrides");
            if other.name == source.name && package.as_deref() == Some(&self.name) {
                return Some(other.value);
            }
        }
        None
    }

    fn source_table(&self, source: &Source, table: &Entry) -> Node {
        let changed_tables = source.changes.list("tables");
        let is_this_table = |other: &&Value| other.text("name").as_ref() == Some(&table.name);
        let entry = match changed_tables.iter().find(is_this_table) {
            Some(changes) => with_changes(&table.value, changes),
            None => table.value.clone(),
        };
        let mut errors = source.errors.clone();
        let entry = self.rendered(&entry, &table.place, &mut errors);
        let entry = with_inherited_quoting(&entry, &source.entry);

        let name = entry.text("name").unwrap_or_default();
        let resource = Resource::Source(source.name.clone());
        let mut node = self.node(&name, resource, table.file, table.place.clone(), "");
        nest_under(&mut node, &source.name);

        node.relation = self.source_relation(source, &entry, name);
        node.settings.apply(entries::config_of(&source.entry));
        node.settings.note_entry(&source.entry, &source.place);
        node.settings.note_entry(&entry, &table.place);
        node.provenance.source = source.entry.clone();
        node.provenance.source_as_written = source.as_written.clone();
        node.properties = entry;
        node.properties_place = Some(table.place.clone());
        node.errors = errors;
        node
    }

    /// As in dbt, the project's own `quoting` does not apply to a source.
    fn source_relation(&self, source: &Source, table: &Value, name: String) -> Relation {
        let given = table.field("quoting").unwrap_or_default();
        let quoting = with_quoting(Quoting::default(), &given);

        let database = source.entry.text("database");
        let schema = source.entry.text("schema");
        Relation {
            database: database.unwrap_or_else(|| self.project.profile.database.clone()),
            schema: schema.unwrap_or_else(|| source.name.clone()),
            identifier: table.text("identifier").unwrap_or(name),
            quoting,
        }
    }
}

/// A table's entry, with what its source says of quoting wherever it says nothing itself.
fn with_inherited_quoting(table: &Value, source: &Value) -> Value {
    let mut quoting: Map = source.dict("quoting").into_iter().collect();
    if quoting.is_empty() {
        return table.clone();
    }
    let own = table.dict("quoting").into_iter();
    quoting.extend(own.filter(|(_, value)| !value.is_none()));
    with_changes(table, &record([("quoting", Value::from_object(quoting))]))
}

/// An entry with some keys replaced, and without its `tables`, which are changed one by one.
fn with_changes(entry: &Value, changes: &Value) -> Value {
    let mut result = Map::new();
    for (key, value) in entry.entries().into_iter().chain(changes.entries()) {
        if key.as_str() != Some("tables") {
            result.insert(key, value);
        }
    }
    Value::from_object(result)
}
