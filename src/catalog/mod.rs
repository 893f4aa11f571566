//! What the user has told us about the database: relations, their columns, and answers to queries.
//!
//! A catalog file has one of three formats, each read by a module of its own. docs/catalog.md
//! describes them for users.

mod client_output;
mod dbt;
pub mod dump;
mod probed;
mod renames;
mod schema_dump;
mod targets;

pub use renames::names_in;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::ir::Answer;
use crate::limits;
use crate::project::read_text;
use crate::sql::{ColumnType, Columns, Relation, RelationKind, Syntax};

pub const DEFAULT_FILE: &str = "delsert-catalog.json";

const PROBE_AGAIN: &str = "make it again with `delsert probe | CLIENT > FILE`";

/// The rows that a query gave, or the engine's message if it failed.
type Outcome = std::result::Result<Arc<Answer>, String>;

/// See [`Relation::key`].
type Key = (String, String);

#[derive(Debug, Default)]
pub struct Catalog {
    relations: FxHashMap<Key, Listed>,
    /// The name that each node had when the catalog was made, by its unique id.
    places: FxHashMap<String, Relation>,
    /// For a relation that the project builds and the catalog lacks, what another target built from its node.
    counterparts: FxHashMap<Key, Listed>,
    renames: Option<renames::Renames>,
    /// Schemas that are described in full, so that what they lack does not exist.
    whole_schemas: FxHashSet<String>,
    /// The types that users and extensions have made, each with its base type if it is a domain.
    types: FxHashMap<ColumnType, Option<ColumnType>>,
    /// By the query's text.
    answers: FxHashMap<String, Outcome>,
    /// The versions of the project's files under which the probe described what they build.
    versions: FxHashSet<u64>,
    /// Its types are the engine's own words, so a script can compare them.
    pub is_probed: bool,
}

/// What the catalog says about a type that the engine does not come with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UserType<'a> {
    DomainOver(&'a ColumnType),
    Other,
}

/// What the catalog says about one relation.
#[derive(Debug, Clone, Default)]
pub struct Listed {
    /// `None` if there is no such relation.
    pub kind: Option<RelationKind>,
    /// `None` if they are not known.
    pub columns: Option<Columns>,
}

impl Catalog {
    /// Reads our own format, dbt's catalog.json or a schema dump. `home` is the schema of a name
    /// that has none.
    pub fn read(path: &Path, syntax: &Syntax, home: &str) -> Result<Self> {
        let shown = path.strip_prefix(".").unwrap_or(path).display().to_string();
        let text = read_text(path, &shown, limits::CATALOG_BYTES)?;
        Self::parse(&SourceFile::new(shown, text), syntax, home)
    }

    fn parse(file: &Arc<SourceFile>, syntax: &Syntax, home: &str) -> Result<Self> {
        let text = file.text.trim_start();
        if text.is_empty() {
            let message = format!("the catalog {} is empty", file.path);
            return Err(Diagnostic::error(message).help(PROBE_AGAIN));
        }
        if !text.starts_with('{') {
            return schema_dump::read(file, syntax, home);
        }

        let json = probed::parse_json(&file.text).map_err(|error| json_fault(file, &error))?;
        if json.get(probed::FORMAT_KEY).is_some() {
            return probed::read(json, syntax).map_err(|cause| {
                let line = probed::damaged_line(&file.text);
                let place = line.map_or(file.start(), |line| file.line(line));
                Diagnostic::error(cause).at(place).help(PROBE_AGAIN)
            });
        }
        dbt::read(&json, syntax).ok_or_else(|| {
            Diagnostic::error("this is neither our catalog nor dbt's catalog.json").at(file.start())
        })
    }

    fn add(&mut self, schema: &str, name: &str, listed: Listed, syntax: &Syntax) {
        let schema = syntax.comparable(schema).into_owned();
        let name = syntax.comparable(name).into_owned();
        self.relations.insert((schema, name), listed);
    }

    /// `None` where the catalog does not say.
    pub fn relation(&self, relation: &Relation, syntax: &Syntax) -> Option<Listed> {
        // Most projects have no catalog, and need not pay for making the key.
        if self.relations.is_empty() {
            return None;
        }

        let key = relation.key(syntax);
        if let Some(listed) = self.relations.get(&key) {
            return Some(listed.clone());
        }

        let (schema, _) = key;
        let absent = Listed::default();
        self.whole_schemas.contains(&schema).then_some(absent)
    }

    /// What another target built from the same node. It does not show that this relation exists.
    pub fn counterpart(&self, relation: &Relation, syntax: &Syntax) -> Option<&Listed> {
        if self.counterparts.is_empty() {
            return None;
        }
        self.counterparts.get(&relation.key(syntax))
    }

    /// The columns of a relation, or else of its counterpart.
    pub fn columns(&self, relation: &Relation, syntax: &Syntax) -> Option<Columns> {
        match self.counterpart(relation, syntax) {
            Some(listed) => listed.columns.clone(),
            None => self.relation(relation, syntax)?.columns,
        }
    }

    /// `None` where the catalog does not say.
    pub fn user_type(&self, name: &ColumnType) -> Option<UserType<'_>> {
        let base = self.types.get(name)?;
        Some(base.as_ref().map_or(UserType::Other, UserType::DomainOver))
    }

    /// Whether it was probed under this version of a node's files. `None` if it records none.
    pub fn has_version(&self, version: u64) -> Option<bool> {
        (!self.versions.is_empty()).then(|| self.versions.contains(&version))
    }

    /// What the probe recorded for a query with this text, or else with another target's names.
    pub fn answer(&self, sql: &str) -> Option<Outcome> {
        let exact = self.answers.get(sql).cloned();
        exact.or_else(|| self.renames.as_ref()?.outcome(sql, &self.answers))
    }
}

fn json_fault(file: &Arc<SourceFile>, error: &serde_json::Error) -> Diagnostic {
    let cause = if error.is_eof() {
        "the catalog is cut short".to_owned()
    } else {
        format!("the catalog is not valid JSON: {error}")
    };
    Diagnostic::error(cause)
        .at(file.line(error.line()))
        .help(PROBE_AGAIN)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{postgres, shown};

    pub fn parse(text: &str) -> Result<Catalog> {
        Catalog::parse(&SourceFile::new("catalog", text), postgres(), "home")
    }

    /// What the catalog says about a relation, in words.
    pub fn described(catalog: &Catalog, schema: &str, name: &str) -> String {
        let relation = Relation {
            schema: schema.into(),
            identifier: name.into(),
            ..Relation::default()
        };
        let Some(listed) = catalog.relation(&relation, postgres()) else {
            return "unknown".into();
        };
        match (listed.kind, listed.columns) {
            (Some(kind), Some(columns)) => format!("{} ({})", kind.name(), shown(&columns)),
            (Some(kind), None) => kind.name().into(),
            (None, _) => "absent".into(),
        }
    }

    #[test]
    fn a_file_of_no_known_format_is_refused() {
        for (text, message) in [
            (" \n", "the catalog catalog is empty"),
            ("{\"nodes\": {", "the catalog is cut short"),
            ("{}", "this is neither our catalog nor dbt's catalog.json"),
            ("select 1;", "the catalog has no CREATE TABLE statement"),
        ] {
            assert_eq!(parse(text).unwrap_err().message, message);
        }
    }
}
