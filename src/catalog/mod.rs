//! What the user has told us about the database: relations, their columns, and answers to queries.

mod probed;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use crate::ir::Answer;

use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::limits;
use crate::project::read_text;
use crate::sql::{Column, Columns, Relation, RelationKind, Syntax, dump};

pub const DEFAULT_FILE: &str = "delsert-catalog.json";

#[derive(Debug, Default)]
pub struct Catalog {
    /// By [`Relation::key`].
    relations: FxHashMap<(String, String), Listed>,
    /// Schemas that are described in full, so that what they lack does not exist.
    whole_schemas: FxHashSet<String>,
    /// By the query's text. An error is the engine's message.
    answers: FxHashMap<String, std::result::Result<Arc<Answer>, String>>,
    /// Its types are the engine's own words, so a script can compare them.
    pub is_probed: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Listed {
    /// `None` if there is no such relation.
    pub kind: Option<RelationKind>,
    pub columns: Option<Columns>,
}

impl Catalog {
    /// Reads our own format, dbt's catalog.json or a schema dump. `home` is the schema of a name that has none.
    pub fn read(path: &Path, syntax: &Syntax, home: &str) -> Result<Self> {
        let shown = path.strip_prefix(".").unwrap_or(path).display().to_string();
        let file = SourceFile::new(&shown, read_text(path, &shown, limits::CATALOG_BYTES)?);
        let again = "make it again with `delsert probe | CLIENT > FILE`";
        let mut catalog = Self::default();
        if file.text.trim().is_empty() {
            return Err(Diagnostic::error(format!("the catalog {shown} is empty")).help(again));
        } else if !file.text.trim_start().starts_with('{') {
            return catalog.add_dump(&file, syntax, home).map(|()| catalog);
        }
        let json = probed::parse(&file.text).map_err(|error| {
            let cause = if error.is_eof() {
                "the catalog is cut short".to_owned()
            } else {
                format!("the catalog is not valid JSON: {error}")
            };
            Diagnostic::error(cause)
                .at(file.line(error.line()))
                .help(again)
        })?;
        match json.get("delsert_catalog") {
            Some(_) => catalog
                .add_probed(json, syntax)
                .map_err(|cause| Diagnostic::error(cause).at(file.start()).help(again))?,
            None => catalog.add_dbt(&json, syntax).ok_or_else(|| {
                Diagnostic::error("this is neither our catalog nor dbt's catalog.json")
                    .at(file.start())
            })?,
        }
        Ok(catalog)
    }

    fn add(&mut self, schema: &str, name: &str, listed: Listed, syntax: &Syntax) {
        self.relations.insert(
            (
                syntax.comparable(schema).into(),
                syntax.comparable(name).into(),
            ),
            listed,
        );
    }

    fn add_dump(&mut self, file: &Arc<SourceFile>, syntax: &Syntax, home: &str) -> Result<()> {
        let found = dump::read(&file.text, syntax)
            .map_err(|fault| Diagnostic::error(fault.message).at(file.at(fault.span)))?;
        // A cut dump would pass for one without the later tables.
        let is_dump = file.text.contains("database dump\n");
        if found.is_empty() || is_dump && !file.text.contains("dump complete") {
            let cause = if found.is_empty() {
                "the catalog has no CREATE TABLE statement"
            } else {
                "the schema dump is cut short"
            };
            return Err(Diagnostic::error(cause).at(file.start()));
        }
        for dump::Dumped {
            mut name,
            kind,
            columns,
        } in found
        {
            let (table, schema) = (
                name.pop().unwrap_or_default(),
                name.pop().unwrap_or(home.to_owned()),
            );
            self.whole_schemas.insert(syntax.comparable(&schema).into());
            self.add(
                &schema,
                &table,
                Listed {
                    kind: Some(kind),
                    columns,
                },
                syntax,
            );
        }
        Ok(())
    }

    fn add_dbt(&mut self, json: &Json, syntax: &Syntax) -> Option<()> {
        for entry in json
            .get("nodes")?
            .as_object()?
            .values()
            .chain(json.get("sources")?.as_object()?.values())
        {
            let about = entry.get("metadata")?;
            let mut columns: Vec<&Json> = entry.get("columns")?.as_object()?.values().collect();
            columns.sort_by_key(|column| column["index"].as_u64());
            let columns = columns
                .iter()
                .map(|column| {
                    Some(Column::new(
                        column["name"].as_str()?,
                        column["type"].as_str(),
                    ))
                })
                .collect::<Option<_>>()?;
            let kind = match about["type"].as_str()?.to_lowercase().as_str() {
                "view" => RelationKind::View,
                "materialized view" => RelationKind::MaterializedView,
                _ => RelationKind::Table,
            };
            self.add(
                about["schema"].as_str()?,
                about["name"].as_str()?,
                Listed {
                    kind: Some(kind),
                    columns: Some(columns),
                },
                syntax,
            );
        }
        Some(())
    }

    /// `None` where the catalog does not say.
    pub fn relation(&self, relation: &Relation, syntax: &Syntax) -> Option<Listed> {
        if self.relations.is_empty() {
            return None;
        }
        let key = relation.key(syntax);
        self.relations
            .get(&key)
            .cloned()
            .or_else(|| self.whole_schemas.contains(&key.0).then(Listed::default))
    }

    pub fn answer(&self, sql: &str) -> Option<&std::result::Result<Arc<Answer>, String>> {
        self.answers.get(sql)
    }
}
