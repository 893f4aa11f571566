//! Compiling a unit test: its model, rendered to read given rows.

use std::sync::Arc;

use minijinja::value::ValueKind;

use super::body::RenderedBody;
use super::host::{Mocks, NodeHost};
use super::query::Author;
use super::{Body, Branches, seed};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::ir::{self, FIRST_BUILD, Literal, UserSql, WorkTable};
use crate::jinja::{Mode, RelationValue, Template, Value, python};
use crate::live::Effect;
use crate::manifest::{FixtureSpec, NodeId};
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

pub(super) fn render(test: &Arc<NodeHost>) -> Result<RenderedBody> {
    let node = test.node();
    let compiler = &test.compiler;
    let untestable =
        || Diagnostic::error(format!("the unit test `{}` needs a SQL model", node.name));
    let model = *node.parents.first().ok_or_else(untestable)?;
    let template = compiler.manifest[model].template().ok_or_else(untestable)?;
    let spec = compiler.manifest.unit_test(node)?;

    // Each input gets a work table, which takes its columns from the real relation.
    let real = NodeHost::new(compiler, model, &test.session, None);
    let mut given = vec![];
    let mut tables = vec![];
    let mut effects = vec![];
    for (index, entry) in spec.given.into_iter().enumerate() {
        let place = node.place.find(&entry.input);
        let (id, explored) = match entry.input.trim() {
            // The table may not exist yet, but its first build has its columns.
            "this" => (model, real.explore_template(template)?),
            call => {
                // As in dbt, a test may give an input that its model does not read.
                let Some(id) = input_node(&real, call, &place)? else {
                    continue;
                };
                (id, real.explore_template(&select_all(call, place))?)
            }
        };
        let of_input = ir::given(&explored.effects, FIRST_BUILD).into_iter();
        effects.extend(of_input.filter(|effect| !matches!(effect.item, Effect::Say(..))));

        let table = WorkTable::Given(index + 1);
        tables.push((id, work_table_name(test, table)));
        given.push(Given {
            table,
            fixture: input_fixture(test, id, entry.fixture)?,
            real: ir::given(&explored.results, FIRST_BUILD),
        });
    }

    let mocks = Mocks {
        tables,
        overrides: spec.overrides,
    };
    let mocked = NodeHost::new(compiler, model, &test.session, Some(mocks));
    mocked
        .state()
        .own_columns
        .clone_from(&real.state().own_columns);
    let explored = mocked.explore_template(template)?;

    // What the model asks of the database, it asks of the given rows. The real relations need no
    // check.
    effects.extend(explored.effects);
    effects.retain(|effect| !matches!(effect.item, Effect::Assume(_)));

    let body = Body::UnitTest(UnitTest {
        given,
        query: explored.results,
        expected: fixture(test, spec.expected)?,
    });
    Ok(RenderedBody {
        body,
        effects,
        columns: None,
    })
}

fn select_all(call: &str, place: Location) -> Template {
    Template::detached(format!("select * from {{{{ {call} }}}}"), place)
}

fn work_table_name(test: &NodeHost, table: WorkTable) -> String {
    let dialect = test.dialect();
    let owner = test.node().relation.stored(dialect.syntax());
    dialect.name_of(&dialect.work_table(&owner, table))
}

/// The parent of the model that a call such as `ref('orders')` names, if it names a parent.
fn input_node(model: &Arc<NodeHost>, call: &str, place: &Location) -> Result<Option<NodeId>> {
    let not_an_input = || {
        let message = format!("an input must be `this`, a `ref` or a `source`, not `{call}`");
        Diagnostic::error(message).at(place.clone())
    };

    // To a template an ephemeral model has the name of its CTE, so the value's fields do not tell
    // which node it is.
    let host = NodeHost::new(&model.compiler, model.id, &model.session, None);
    host.state().names_any_node = true;
    let value = host.render(Mode::Execute).evaluate(call, place)?;
    let input = value.downcast_object_ref::<RelationValue>();
    let input = input.ok_or_else(not_an_input)?.relation();

    // A project's own `ref` may change the database, so that only decides between namesakes.
    let mut namesake = None;
    for &id in &model.node().parents {
        let parent = model.compiler.manifest[id].read_relation();
        if parent.schema != input.schema || parent.identifier != input.identifier {
            continue;
        }
        if parent.database == input.database {
            return Ok(Some(id));
        }
        namesake = namesake.or(Some(id));
    }
    Ok(namesake)
}

fn input_fixture(test: &Arc<NodeHost>, input: NodeId, spec: FixtureSpec) -> Result<Fixture> {
    match spec {
        FixtureSpec::Absent => {
            let rows = seed::as_fixture(&test.compiler.manifest[input], test.syntax())?;
            Ok(Fixture::Rows(rows))
        }
        FixtureSpec::SqlFile(file) => {
            let explored = test.explore_template(&Template::of_file(&file))?;
            match &explored.results[..] {
                [only] if explored.effects.is_empty() => Ok(Fixture::Query(
                    only.item.sql.clone(),
                    only.item.columns.clone(),
                )),
                _ => Err(Diagnostic::error("a fixture cannot ask the database").at(file.start())),
            }
        }
        _ => fixture(test, spec),
    }
}

fn fixture(test: &Arc<NodeHost>, spec: FixtureSpec) -> Result<Fixture> {
    match spec {
        FixtureSpec::Rows(rows) => Ok(Fixture::Rows(rows.into_iter().map(cells).collect())),
        FixtureSpec::Sql(sql) => written_query(test, &sql),
        FixtureSpec::SqlFile(file) => written_query(test, &file.text),
        FixtureSpec::Absent => Ok(Fixture::Rows(vec![])),
    }
}

fn written_query(test: &NodeHost, sql: &str) -> Result<Fixture> {
    let query = test.checked(sql, Author::User, &|_| test.node().place.clone())?;
    for wrong in query.wrong_names {
        test.report_name(wrong);
    }
    Ok(Fixture::Query(query.sql, query.columns))
}

fn cells(row: Vec<(String, Value)>) -> Vec<(String, Literal)> {
    row.into_iter()
        .map(|(column, value)| (column, literal(&value)))
        .collect()
}

fn literal(value: &Value) -> Literal {
    let json = || python::json(value, python::KeyOrder::AsInserted, None).unwrap_or_default();
    match value.kind() {
        ValueKind::None | ValueKind::Undefined => Literal::Null,
        ValueKind::Bool | ValueKind::Number => Literal::Bare(json()),
        ValueKind::String | ValueKind::Plain => Literal::Text(value.to_string()),
        _ => Literal::Text(json()),
    }
}
