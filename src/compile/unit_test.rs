//! Compiling a unit test: its model, rendered to read given rows.

use std::sync::Arc;

use minijinja::value::ValueKind;

use super::Branches;
use super::host::{NodeHost, Pretence};
use super::node::queries;
use crate::diagnostic::{Diagnostic, Result, locked};
use crate::ir::{self, FIRST_BUILD, Guarded, Literal, UserSql, WorkTable};
use crate::jinja::python;
use crate::jinja::{Mode, RelationValue, Template, Value};
use crate::live::Effect;
use crate::manifest::{FixtureSpec, GivenInput, Node, NodeId};
use crate::sql::Columns;

#[derive(Debug)]
pub struct UnitTest {
    pub given: Vec<Given>,
    pub query: Branches,
    pub expected: Fixture,
}

/// An input of the model, as the test gives it.
#[derive(Debug)]
pub struct Given {
    pub table: WorkTable,
    pub fixture: Fixture,
    /// A query with the columns of the real input.
    pub real: Branches,
}

#[derive(Debug)]
pub enum Fixture {
    /// Each row is its values by column.
    Rows(Vec<Vec<(String, Literal)>>),
    Query(UserSql, Option<Columns>),
}

pub(super) fn compile(test: &Arc<NodeHost>) -> Result<(UnitTest, Vec<Guarded<Effect>>)> {
    let (node, compiler, dialect) = (test.node(), &test.compiler, test.compiler.manifest.dialect);
    let untestable =
        || Diagnostic::error(format!("the unit test `{}` needs a SQL model", node.name));
    let model = *node.parents.first().ok_or_else(untestable)?;
    let template = compiler.manifest[model].template().ok_or_else(untestable)?;
    let real = NodeHost::new(compiler, model, &test.session, None);

    let (mut given, mut tables, mut effects) = (vec![], Vec::<(NodeId, String)>::new(), vec![]);
    let spec = compiler.manifest.unit_test(node)?;
    for (
        at,
        GivenInput {
            input,
            fixture: rows,
        },
    ) in spec.given.into_iter().enumerate()
    {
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
        effects.extend(ir::given(&shape.1, FIRST_BUILD));
        let table = WorkTable::Given(at + 1);
        tables.push((
            id,
            dialect.name_of(&dialect.work_table(&node.relation.stored(dialect.syntax()), table)),
        ));
        given.push(Given {
            table,
            fixture: fixture(test, rows)?,
            real: ir::given(&shape.0, FIRST_BUILD),
        });
    }
    let pretence = Pretence {
        tables,
        overrides: spec.overrides,
    };
    let host = NodeHost::new(compiler, model, &test.session, Some(pretence));
    locked(&host.state).own_columns = locked(&real.state).own_columns.clone();
    let (query, own_effects) = queries(&host, |mode| host.query_of(template, mode))?;
    // What the model asks of the database, it asks of the given rows. The real relations need no check.
    effects.extend(own_effects);
    effects.retain(|effect| !matches!(effect.item, Effect::Assume(_)));
    Ok((
        UnitTest {
            given,
            query,
            expected: fixture(test, spec.expected)?,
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

fn fixture(test: &Arc<NodeHost>, spec: FixtureSpec) -> Result<Fixture> {
    match spec {
        FixtureSpec::Rows(rows) => Ok(Fixture::Rows(rows.into_iter().map(cells).collect())),
        FixtureSpec::Sql(sql) => {
            let query = test.checked(&sql, true, &|_| test.node().place.clone())?;
            Ok(Fixture::Query(query.sql, query.columns))
        }
    }
}

fn cells(row: Vec<(String, Value)>) -> Vec<(String, Literal)> {
    row.into_iter()
        .map(|(column, value)| (column, literal(&value)))
        .collect()
}

fn literal(value: &Value) -> Literal {
    let json = || python::json(value, false, None).unwrap_or_default();
    match value.kind() {
        ValueKind::None | ValueKind::Undefined => Literal::Null,
        ValueKind::Bool | ValueKind::Number => Literal::Bare(json()),
        ValueKind::String | ValueKind::Plain => Literal::Text(value.to_string()),
        _ => Literal::Text(json()),
    }
}
