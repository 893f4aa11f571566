//! Compiling a unit test: its model, rendered to read given rows.

use std::sync::Arc;

use super::host::{NodeHost, Pretence};
use super::node::queries;
use crate::diagnostic::{Diagnostic, Result, locked};
use crate::ir::{self, FIRST_BUILD, Guarded, Query};
use crate::jinja::{Fields, Mode, RelationValue, Template, Value};
use crate::live::Effect;
use crate::manifest::{Node, NodeId};
use crate::sql::Columns;

#[derive(Debug)]
pub struct UnitTest {
    /// Each input's work table, with its rows.
    pub given: Vec<(String, Fixture)>,
    pub query: Query,
    pub expected: Fixture,
}

#[derive(Debug)]
pub enum Fixture {
    /// Each row is its values by column. The query has the columns of the real thing.
    Rows(Vec<Vec<(String, Value)>>, Query),
    Query(String, Option<Columns>),
}

pub(super) fn compile(test: &Arc<NodeHost>) -> Result<(UnitTest, Vec<Guarded<Effect>>)> {
    let (node, compiler, dialect) = (test.node(), &test.compiler, test.compiler.manifest.dialect);
    let untestable =
        || Diagnostic::error(format!("the unit test `{}` needs a SQL model", node.name));
    let model = *node.parents.first().ok_or_else(untestable)?;
    let template = compiler.manifest[model].template().ok_or_else(untestable)?;
    let real = NodeHost::new(compiler, model, &test.session, None);

    let (mut given, mut tables, mut effects) = (vec![], Vec::<(NodeId, String)>::new(), vec![]);
    for (at, entry) in node.properties.list("given").iter().enumerate() {
        let input = entry
            .text("input")
            .ok_or_else(|| Diagnostic::error("an entry of `given` has no `input`"))?;
        let place = node.place.find(&input);
        let (id, shape) = match input.trim() {
            // The table may not exist yet, but its first build has its columns.
            "this" => (model, queries(&real, |mode| real.query_of(template, mode))?),
            call => {
                let select =
                    Template::detached(format!("select * from {{{{ {call} }}}}"), place.clone());
                (
                    input_node(&real, call, &place)?,
                    queries(&real, |mode| real.query_of(&select, mode))?,
                )
            }
        };
        effects.extend(ir::given(&shape.2, FIRST_BUILD));
        let table = format!("given_{}", at + 1);
        tables.push((
            id,
            dialect.name_of(&dialect.work_table(&node.relation.stored(dialect.syntax()), &table)),
        ));
        given.push((
            table,
            fixture(test, entry, ir::given(&shape.0, FIRST_BUILD))?,
        ));
    }
    let pretence = Pretence {
        tables,
        overrides: node.properties.field("overrides").unwrap_or_default(),
    };
    let host = NodeHost::new(compiler, model, &test.session, Some(pretence));
    locked(&host.state).own_columns = locked(&real.state).own_columns.clone();
    let (query, _, own_effects) = queries(&host, |mode| host.query_of(template, mode))?;
    let expect = node.properties.field("expect").ok_or_else(|| {
        Diagnostic::error(format!("the unit test `{}` has no `expect`", node.name))
    })?;
    // What the model asks of the database, it asks of the given rows. The real relations need no check.
    effects.extend(own_effects);
    effects.retain(|effect| !matches!(effect.item, Effect::Assume(_)));
    Ok((
        UnitTest {
            given,
            query,
            expected: fixture(test, &expect, vec![])?,
        },
        effects,
    ))
}

fn input_node(
    host: &Arc<NodeHost>,
    call: &str,
    place: &crate::diagnostic::Location,
) -> Result<NodeId> {
    let manifest = &host.compiler.manifest;
    let value = host.render(Mode::Execute).evaluate(call, place)?;

    // To a template an ephemeral model has the name of its CTE, so its fields do not tell which node it is.
    let input = value
        .downcast_object_ref::<RelationValue>()
        .map(RelationValue::relation);
    let is_input = |node: &Node| {
        input.is_some_and(|input| {
            input.schema == node.relation.schema && input.identifier == node.relation.identifier
        })
    };
    let is_in_its_database =
        |node: &Node| input.is_some_and(|input| input.database == node.relation.database);

    let namesakes: Vec<NodeId> = host
        .node()
        .parents
        .iter()
        .copied()
        .filter(|&id| is_input(&manifest[id]))
        .collect();
    let found = namesakes
        .iter()
        .find(|&&id| is_in_its_database(&manifest[id]))
        .or(namesakes.first())
        .copied();
    found.ok_or_else(|| {
        Diagnostic::error(format!("`{}` does not read `{call}`", host.node().name))
            .at(place.clone())
    })
}

fn fixture(test: &Arc<NodeHost>, entry: &Value, shape: Query) -> Result<Fixture> {
    let (node, manifest) = (test.node(), &test.compiler.manifest);
    let text = match entry.text("fixture") {
        Some(name) => {
            let unknown = || {
                Diagnostic::error(format!("there is no fixture named `{name}`"))
                    .at(node.place.find(&name))
                    .suggest(&name, manifest.fixtures.keys())
            };
            manifest
                .fixtures
                .get(&name)
                .ok_or_else(unknown)?
                .text
                .clone()
        }
        None => entry.text("rows").unwrap_or_default(),
    };
    let name = |name: &str| {
        crate::manifest::config::column_name(
            &crate::jinja::record([("name", name.trim().into())]),
            manifest.dialect.syntax(),
        )
    };
    let rows = match entry.text("format").as_deref().unwrap_or("dict") {
        "sql" => {
            return test
                .checked(&text, true, &|_| node.place.clone())
                .map(|query| Fixture::Query(query.sql, query.columns));
        }
        "dict"
            if entry
                .list("rows")
                .iter()
                .all(|row| row.kind() == minijinja::value::ValueKind::Map) =>
        {
            entry
                .list("rows")
                .iter()
                .map(|row| {
                    row.entries()
                        .into_iter()
                        .map(|(key, value)| (name(&key.to_string()), value))
                        .collect()
                })
                .collect()
        }
        "csv" => {
            let invalid = |error: csv::Error| {
                Diagnostic::error(format!(
                    "the rows of `{}` are not valid CSV: {error}",
                    node.name
                ))
            };
            let mut reader = csv::Reader::from_reader(text.as_bytes());
            let header: Vec<String> = reader
                .headers()
                .map_err(invalid)?
                .iter()
                .map(name)
                .collect();
            let cell = |text: &str| {
                text.parse::<i64>()
                    .ok()
                    .filter(|number| number.to_string() == text)
                    .map_or(
                        Some(text).filter(|text| !text.is_empty()).into(),
                        Value::from,
                    )
            };
            reader
                .records()
                .map(|record| {
                    Ok(header
                        .iter()
                        .cloned()
                        .zip(record.map_err(invalid)?.iter().map(cell))
                        .collect())
                })
                .collect::<Result<_>>()?
        }
        _ => {
            return Err(Diagnostic::error(format!(
                "the rows of `{}` must be a list of mappings, or text with `format: csv` or `format: sql`",
                node.name
            )));
        }
    };
    Ok(Fixture::Rows(rows, shape))
}
