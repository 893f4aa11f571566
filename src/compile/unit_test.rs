//! Compiling a unit test: its model, rendered to read given rows.

use std::sync::Arc;

use minijinja::value::ValueKind;

use super::body::RenderedBody;
use super::host::{Mocks, NodeHost};
use super::query::Author;
use super::{Body, Branches};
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
                let id = input_node(&real, call, &place)?;
                (id, real.explore_template(&select_all(call, place))?)
            }
        };
        effects.extend(ir::given(&explored.effects, FIRST_BUILD));

        let table = WorkTable::Given(index + 1);
        tables.push((id, work_table_name(test, table)));
        given.push(Given {
            table,
            fixture: fixture(test, entry.fixture)?,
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

/// The parent of the model that a call such as `ref('orders')` names.
fn input_node(model: &Arc<NodeHost>, call: &str, place: &Location) -> Result<NodeId> {
    let not_read = || {
        let message = format!("`{}` does not read `{call}`", model.node().name);
        Diagnostic::error(message).at(place.clone())
    };

    // To a template an ephemeral model has the name of its CTE, so the value's fields do not tell
    // which node it is.
    let value = model.render(Mode::Execute).evaluate(call, place)?;
    let input = value.downcast_object_ref::<RelationValue>();
    let input = input.ok_or_else(not_read)?.relation();

    // A project's own `ref` may change the database, so that only decides between namesakes.
    let mut namesake = None;
    for &id in &model.node().parents {
        let parent = &model.compiler.manifest[id].relation;
        if parent.schema != input.schema || parent.identifier != input.identifier {
            continue;
        }
        if parent.database == input.database {
            return Ok(id);
        }
        namesake = namesake.or(Some(id));
    }
    namesake.ok_or_else(not_read)
}

fn fixture(test: &Arc<NodeHost>, spec: FixtureSpec) -> Result<Fixture> {
    match spec {
        FixtureSpec::Rows(rows) => Ok(Fixture::Rows(rows.into_iter().map(cells).collect())),
        FixtureSpec::Sql(sql) => {
            let query = test.checked(&sql, Author::User, &|_| test.node().place.clone())?;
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
    let json = || python::json(value, python::KeyOrder::AsInserted, None).unwrap_or_default();
    match value.kind() {
        ValueKind::None | ValueKind::Undefined => Literal::Null,
        ValueKind::Bool | ValueKind::Number => Literal::Bare(json()),
        ValueKind::String | ValueKind::Plain => Literal::Text(value.to_string()),
        _ => Literal::Text(json()),
    }
}
