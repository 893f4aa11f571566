//! Our own catalog format, which the script of `delsert probe` prints.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Catalog, Listed, Outcome};
use crate::ir::{Answer, CATALOG_FORMAT, ESCAPES};
use crate::sql::{Column, Relation, RelationKind, Syntax};

/// The key that marks a file as ours, and holds the number of its format.
pub(super) const FORMAT_KEY: &str = "delsert_catalog";

#[derive(Deserialize)]
struct File {
    relations: Vec<ProbedRelation>,
    answers: Vec<ProbedAnswer>,
    /// In hexadecimal.
    #[serde(default)]
    versions: Vec<String>,
    #[serde(default)]
    nodes: Vec<ProbedNode>,
}

#[derive(Deserialize)]
struct ProbedNode {
    id: String,
    database: String,
    schema: String,
    name: String,
}

#[derive(Deserialize)]
struct ProbedRelation {
    schema: String,
    name: String,
    /// `None` if the probe looked for the relation and did not find it.
    kind: Option<RelationKind>,
    /// Each column's name and type.
    columns: Vec<(String, String)>,
    /// The user-defined types of its columns, each with its base type if it is a domain.
    #[serde(default)]
    types: Vec<(String, Option<String>)>,
}

#[derive(Deserialize)]
struct ProbedAnswer {
    query: String,
    names: Option<Vec<String>>,
    #[serde(default)]
    untied: bool,
    #[serde(default)]
    types: Vec<Option<String>>,
    #[serde(default)]
    rows: Vec<Vec<Option<String>>>,
    error: Option<String>,
}

/// Parses JSON in which control characters may stand unescaped. The probe is SQL, and replaces
/// only the common ones.
pub(super) fn parse_json(text: &str) -> serde_json::Result<Json> {
    let needs_escape = |c: char| c < ' ' && !matches!(c, '\n' | '\t');
    if !text.contains(needs_escape) {
        return serde_json::from_str(text);
    }

    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    serde_json::from_str(&escaped)
}

/// The line at which valid JSON departs from our format. Only a message needs it.
pub(super) fn damaged_line(text: &str) -> Option<usize> {
    let error = serde_json::from_str::<File>(text).err()?;
    error.is_data().then(|| error.line())
}

/// The error is the cause, for a message.
pub(super) fn read(json: Json, syntax: &Syntax) -> Result<Catalog, String> {
    let format = &json[FORMAT_KEY];
    if *format != CATALOG_FORMAT {
        return Err(format!(
            "the catalog has format {format}, and this delsert reads format {CATALOG_FORMAT}"
        ));
    }
    let file =
        File::deserialize(json).map_err(|error| format!("the catalog is damaged: {error}"))?;

    let mut catalog = Catalog {
        is_probed: true,
        ..Catalog::default()
    };
    for relation in file.relations {
        let schema = decoded(&relation.schema);
        let name = decoded(&relation.name);
        catalog.add(&schema, &name, relation.listed(), syntax);

        for (name, base) in &relation.types {
            let base = base.as_ref().map(|base| decoded(base).into());
            catalog.types.insert(decoded(name).into(), base);
        }
    }
    for node in file.nodes {
        let relation = Relation {
            database: decoded(&node.database),
            schema: decoded(&node.schema),
            identifier: decoded(&node.name),
            ..Relation::default()
        };
        catalog.places.insert(decoded(&node.id), relation);
    }
    for version in file.versions {
        let version = u64::from_str_radix(&version, 16)
            .map_err(|_| format!("the catalog is damaged: `{version}` is no version"))?;
        catalog.versions.insert(version);
    }
    for answer in file.answers {
        let query = decoded(&answer.query);
        catalog.answers.insert(query, answer.into_outcome());
    }
    Ok(catalog)
}

impl ProbedRelation {
    fn listed(&self) -> Listed {
        if self.kind.is_none() {
            return Listed::default();
        }

        let columns = self
            .columns
            .iter()
            .map(|(name, data_type)| Column::new(&decoded(name), Some(&decoded(data_type))));
        Listed {
            kind: self.kind,
            columns: Some(columns.collect()),
        }
    }
}

impl ProbedAnswer {
    fn into_outcome(mut self) -> Outcome {
        if let Some(error) = &self.error {
            return Err(decoded(error));
        }

        for row in &mut self.rows {
            for cell in row.iter_mut().flatten() {
                *cell = decoded(cell);
            }
        }
        for name in self.names.iter_mut().flatten() {
            *name = decoded(name);
        }
        Ok(Arc::new(Answer {
            names: self.names,
            is_untied: self.untied,
            types: self.types,
            rows: self.rows,
        }))
    }
}

/// Undoes the probe's percent-encoding. The percent sign was encoded first, so it is decoded last.
fn decoded(text: &str) -> String {
    let mut text = text.to_owned();
    for (character, code) in ESCAPES.iter().rev() {
        if text.contains(code) {
            text = text.replace(code, &character.to_string());
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::tests::{described, parse};

    const PROBED: &str = r#"{"delsert_catalog": 1,
        "relations": [
            {"schema": "app", "name": "t", "kind": "table", "columns": [["a%22b", "text"]]},
            {"schema": "app", "name": "gone", "kind": null, "columns": []}
        ],
        "answers": [
            {"query": "select%0A1", "types": ["text", null], "rows": [["5%25", null]]},
            {"query": "oops", "error": "no%09good"}
        ]}"#;

    #[test]
    fn a_relation_is_listed_absent_or_unknown() {
        let catalog = parse(PROBED).unwrap();
        assert_eq!(described(&catalog, "app", "t"), "table (a\"b text)");
        assert_eq!(described(&catalog, "app", "gone"), "absent");
        assert_eq!(described(&catalog, "app", "other"), "unknown");
    }

    #[test]
    fn an_answer_is_rows_or_the_engines_message() {
        let catalog = parse(PROBED).unwrap();
        let outcome = |sql| catalog.answer(sql).unwrap();
        assert_eq!(
            outcome("select\n1").unwrap().rows,
            [[Some("5%".into()), None]]
        );
        assert_eq!(outcome("oops").unwrap_err(), "no\tgood");
    }

    #[test]
    fn text_is_decoded_only_once() {
        assert_eq!(decoded("%250A"), "%0A");
    }

    #[test]
    fn a_raw_control_character_is_read() {
        assert_eq!(parse_json("\"a\u{1}b\"").unwrap(), "a\u{1}b");
    }

    #[test]
    fn another_format_is_refused_by_its_number() {
        let error = parse(r#"{"delsert_catalog": 99}"#).unwrap_err();
        assert!(error.message.starts_with("the catalog has format 99"));
    }
}
