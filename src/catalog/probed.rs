//! Our own catalog format, as `delsert probe` prints it. docs/catalog.md describes it.

use std::sync::Arc;

use serde::Deserialize;

use super::{Catalog, Listed};
use crate::ir::{Answer, CATALOG_FORMAT, ESCAPES};
use crate::sql::{Column, RelationKind, Syntax};

fn plain(text: &str) -> String {
    ESCAPES
        .iter()
        .rev()
        .fold(text.to_owned(), |text, (plain, code)| {
            text.replace(code, plain.encode_utf8(&mut [0; 4]))
        })
}

/// JSON, in which the rarer control characters may stand unescaped.
pub(super) fn parse(text: &str) -> serde_json::Result<serde_json::Value> {
    let is_raw = |c: char| c < ' ' && !matches!(c, '\n' | '\t');
    match text.contains(is_raw) {
        true => serde_json::from_str(
            &text
                .chars()
                .map(|c| {
                    if is_raw(c) {
                        format!("\\u{:04x}", u32::from(c))
                    } else {
                        c.into()
                    }
                })
                .collect::<String>(),
        ),
        false => serde_json::from_str(text),
    }
}

#[derive(Deserialize)]
struct File {
    relations: Vec<ProbedRelation>,
    answers: Vec<ProbedAnswer>,
}

#[derive(Deserialize)]
struct ProbedRelation {
    schema: String,
    name: String,
    kind: Option<RelationKind>,
    columns: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct ProbedAnswer {
    query: String,
    #[serde(default)]
    types: Vec<Option<String>>,
    #[serde(default)]
    rows: Vec<Vec<Option<String>>>,
    error: Option<String>,
}

impl Catalog {
    pub(super) fn add_probed(
        &mut self,
        json: serde_json::Value,
        syntax: &Syntax,
    ) -> Result<(), String> {
        if json["delsert_catalog"] != CATALOG_FORMAT {
            return Err(format!(
                "the catalog has format {}, and this delsert reads format {CATALOG_FORMAT}",
                json["delsert_catalog"]
            ));
        }
        let file =
            File::deserialize(json).map_err(|error| format!("the catalog is damaged: {error}"))?;
        self.is_probed = true;
        for ProbedRelation {
            schema,
            name,
            kind,
            columns,
        } in file.relations
        {
            let columns = kind.map(|_| {
                columns
                    .iter()
                    .map(|(name, data_type)| Column::new(&plain(name), Some(&plain(data_type))))
                    .collect()
            });
            self.add(
                &plain(&schema),
                &plain(&name),
                Listed { kind, columns },
                syntax,
            );
        }
        for ProbedAnswer {
            query,
            types,
            rows,
            error,
        } in file.answers
        {
            let rows = rows
                .iter()
                .map(|row| row.iter().map(|cell| cell.as_deref().map(plain)).collect())
                .collect();
            self.answers.insert(
                plain(&query),
                error.map_or_else(
                    || Ok(Arc::new(Answer { types, rows })),
                    |error| Err(plain(&error)),
                ),
            );
        }
        Ok(())
    }
}
