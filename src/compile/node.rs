//! Compiling one node.

use std::sync::Arc;

use super::host::NodeHost;
use super::query::Inlined;
use super::{Body, Branch, Branches, Compiled, Compiler, Finished, Hook, statements, unit_test};
use crate::diagnostic::{Diagnostic, Result, locked};
use crate::dialect::Placeholders;
use crate::ir::spec::{self, Materialization, Origin, Snapshot};
use crate::ir::{Guarded, Rows, SnapshotExpressions, UserSql};
use crate::jinja::{Map, Mode, Template};
use crate::live::{Effect, Explored, Session};
use crate::manifest::{GenericTest, Kind, Node, NodeId, Resource, Subject, read_hook};
use crate::sql::Fault;
use crate::sql::{Column, Columns, RelationKind, types};

type Rendered = (Body, Vec<Guarded<Effect>>, Option<Columns>);

/// `None` for a node that is not selected, has no script, or fails.
pub(super) fn compile(compiler: &Arc<Compiler>, id: NodeId) -> Option<Compiled> {
    let (node, dialect, selected) = (
        &compiler.manifest[id],
        compiler.manifest.dialect,
        compiler.selected[id.0],
    );
    let session = Session::new(
        dialect.syntax(),
        compiler.catalog.clone(),
        compiler.options.clock,
    );
    let is_view = node
        .builds()
        .is_some_and(|kind| kind != RelationKind::Table);
    session.allow_placeholders(
        dialect.facts().placeholders
            >= if is_view {
                Placeholders::Everywhere
            } else {
                Placeholders::InQueries
            },
    );
    let host = NodeHost::new(compiler, id, &session, None);
    let mut finished = Finished::default();
    let result = node
        .errors
        .first()
        .cloned()
        .map_or(Ok(()), Err)
        .and_then(|()| {
            let (body, effects, columns) = body(&host, &mut finished)?;
            finished.columns = columns.clone();
            (selected && node.has_script())
                .then(|| complete(&host, body, effects, columns))
                .transpose()
        });
    if selected || node.is_ephemeral() {
        locked(&compiler.wanted).queries.extend(session.probes());
    }
    let compiled = result.unwrap_or_else(|error| {
        if selected {
            let errors = if node.errors.is_empty() {
                std::slice::from_ref(&error)
            } else {
                &node.errors[..]
            };
            compiler.diagnostics.extend(
                errors
                    .iter()
                    .map(|error| error.clone().at(node.place.clone()).stops(node.label())),
            );
            // The first look-up that failed hides the others.
            let inputs = node
                .parents
                .iter()
                .map(|&parent| &compiler.manifest[parent])
                .filter(|parent| !parent.is_ephemeral());
            locked(&compiler.wanted)
                .relations
                .extend(inputs.map(|parent| parent.relation.clone()));
        }
        finished.error = Some(error.at(node.place.clone()));
        None
    });
    let _ = compiler.finished[id.0].set(finished);
    compiled
}

fn body(host: &Arc<NodeHost>, finished: &mut Finished) -> Result<Rendered> {
    let (node, compiler) = (host.node(), &host.compiler);
    node.config_faults.check_query()?;
    match &node.resource {
        Resource::PythonModel => Err(Diagnostic::error(format!(
            "`{}` is a Python model, and delsert writes only SQL",
            node.name
        ))
        .help(node.how_to_exclude())),
        Resource::Model(template) if node.is_ephemeral() => {
            let explored = host
                .session
                .explore(&node.place, |mode| host.query_of(template, mode))?;
            let fixed =
                explored.effects.is_empty() && !host.session.reads_clock() && !node.reads_clock;
            finished.inlined = explored
                .results
                .first()
                .map(|only| only.item.clone())
                .filter(|only| fixed && only.sql.is_fixed());
            Ok((
                Body::Nothing,
                vec![],
                explored
                    .results
                    .first()
                    .and_then(|first| first.item.columns.clone()),
            ))
        }
        Resource::Model(template) | Resource::SingularTest(template) => {
            locked(&host.state).windowed = host.is_microbatch();
            let (query, effects) = queries(host, |mode| host.query_of(template, mode))?;
            locked(&host.state).windowed = false;
            let built = contract_columns(host).or_else(|| first_columns(&query));
            Ok((Body::Query(query), effects, built))
        }
        Resource::GenericTest(test) => {
            let (query, effects) = queries(host, |mode| generic_test(host, test, mode))?;
            Ok((Body::Query(query), effects, None))
        }
        Resource::Snapshot(template) => {
            let Some(snapshot) = node.spec.snapshot() else {
                return Ok((Body::Nothing, vec![], None));
            };
            let (query, effects) = queries(host, |mode| host.query_of(template, mode))?;
            let columns = first_columns(&query);
            let added = &snapshot.added_columns;
            let stored = columns.as_ref().map(|own| {
                own.iter()
                    .cloned()
                    .chain(added.all().map(|name| Column::new(name, None)))
                    .collect()
            });
            Ok((
                Body::Snapshot(query, snapshot_expressions(host, snapshot)?),
                effects,
                stored,
            ))
        }
        Resource::UnitTest(_) => {
            unit_test::compile(host).map(|(test, effects)| (Body::UnitTest(test), effects, None))
        }
        Resource::Seed(_) | Resource::Source(_) | Resource::Hook(..) | Resource::Exposure(_) => {
            let (Some(csv), Some(seed)) = (compiler.csv(host.id)?, node.spec.seed()) else {
                return Ok((Body::Nothing, vec![], None));
            };
            let survey = compiler.survey(host.id, &csv)?;
            let types = survey
                .columns
                .iter()
                .map(|(name, found)| seed.type_of(name).is_none().then_some(*found))
                .collect();
            let columns = compiler.seed_columns(host.id, seed, &survey)?;
            if let Some(line) = survey.empty_row {
                let warning = Diagnostic::warning(format!(
                    "{}:{line}: this row has only empty cells, so it is loaded as NULLs",
                    csv.shown
                ));
                compiler
                    .diagnostics
                    .push(warning.help("remove it if it is not meant as a row"));
            }
            for (_, warning) in survey
                .doubts
                .iter()
                .filter(|(column, _)| seed.type_of(column).is_none())
            {
                compiler.diagnostics.push(warning.clone());
            }
            Ok((
                Body::Seed(Rows { csv, types }, survey),
                vec![],
                Some(columns),
            ))
        }
    }
}

fn first_columns(branches: &Branches) -> Option<Columns> {
    branches.first()?.item.columns.clone()
}

/// Every form that a query takes, and what rendering it left for the script to do.
pub(super) fn queries(
    host: &Arc<NodeHost>,
    render: impl Fn(Mode) -> Result<Inlined>,
) -> Result<(Branches, Vec<Guarded<Effect>>)> {
    let same = |a: &Branch, b: &Branch| a.sql == b.sql;
    let Explored { effects, results } = host.explore(&host.node().place, same, |mode| {
        let query = render(mode)?;
        let mut state = locked(&host.state);
        state.own_columns = state.own_columns.take().or(query.columns.clone());
        drop(state);
        host.branch(query, mode)
    })?;
    Ok((results, effects))
}

fn generic_test(host: &Arc<NodeHost>, test: &GenericTest, mode: Mode) -> Result<Inlined> {
    let (node, library, render) = (
        host.node(),
        &host.compiler.manifest.engine.globals().library,
        host.render(mode),
    );
    locked(&host.state).inlined.clear();
    let is_filtered =
        matches!(&node.spec.materialization, Materialization::DataTest(test) if test.is_filtered);
    let plain = !is_filtered
        && ["get_where_subquery", "ref", "source"]
            .iter()
            .all(|name| library.replacement(&node.package, name).is_none());
    let model = match &test.subject {
        subject if plain => host
            .relation_of(subject.clone())
            .map_err(|error| Diagnostic::error(error.to_string()))?,
        Subject::Source(source, table) => host
            .render(mode)
            .given("a", source.into())
            .given("b", table.into())
            .evaluate("get_where_subquery(source(a, b))", &node.place)?,
        Subject::Ref(call) => {
            let expression = if call.version.is_some() {
                "get_where_subquery(ref(a, version=b))"
            } else {
                "get_where_subquery(ref(a))"
            };
            host.render(mode)
                .given("a", call.name.as_str().into())
                .given("b", call.version.clone().into())
                .evaluate(expression, &node.place)?
        }
    };
    let called = test.called(library, node)?;
    let arguments: Map = [("model".into(), model)]
        .into_iter()
        .chain(test.rendered_arguments(&render, &node.place)?)
        .collect();
    let text = render
        .call(called, vec![], arguments, &node.place)?
        .to_string();
    host.checked(&text, !called.is_built_in(), &|_| {
        node.place.find(&test.test)
    })
}

/// An enforced contract fixes the columns, their order and their types.
fn contract_columns(host: &NodeHost) -> Option<Columns> {
    let spec = &host.node().spec;
    let contract = spec.contract.as_ref()?;
    if spec.builds() == Some(RelationKind::View) {
        return None;
    }

    let syntax = host.compiler.manifest.dialect.syntax();
    let columns = contract
        .columns
        .iter()
        .map(|column| match column.data_type.as_str() {
            "" => Column::new(&column.name, None),
            declared => Column::new(&column.name, Some(&types::canonical(declared, syntax))),
        });
    Some(columns.collect())
}

fn snapshot_expressions(host: &Arc<NodeHost>, snapshot: &Snapshot) -> Result<SnapshotExpressions> {
    let (node, dialect) = (host.node(), host.compiler.manifest.dialect);
    let native = |sql: String| {
        dialect
            .with_native_casts(sql.trim())
            .map_err(|fault| Diagnostic::error(fault.message))
    };
    let now = native(
        host.render(Mode::Execute)
            .evaluate("snapshot_get_time()", &node.place)?
            .to_string(),
    )?;
    let updated_at = match &snapshot.updated_at {
        Some(sql) => native(sql.value.clone())?,
        None => now.clone(),
    };
    let hash = |parts: Vec<String>| {
        native(
            host.render(Mode::Execute)
                .given("parts", parts.into())
                .evaluate("snapshot_hash_arguments(parts)", &node.place)?
                .to_string(),
        )
    };
    let mut version: Vec<String> = snapshot
        .key
        .iter()
        .map(|part| dialect.key_part(part))
        .collect();
    version.push(updated_at.clone());
    let deletion = vec![dialect.column(&snapshot.added_columns.id), now.clone()];

    let cut = |sql| UserSql::new(sql, dialect.syntax());
    Ok(SnapshotExpressions {
        version_id: cut(hash(version)?),
        deletion_id: cut(hash(deletion)?),
        now: cut(now),
        updated_at: cut(updated_at),
    })
}

/// Adds all that a script needs besides its body.
fn complete(
    host: &Arc<NodeHost>,
    body: Body,
    effects: Vec<Guarded<Effect>>,
    columns: Option<Columns>,
) -> Result<Compiled> {
    let node = host.node();
    let dialect = host.compiler.manifest.dialect;
    locked(&host.state).own_columns = columns.clone();
    host.session.allow_placeholders(
        host.compiler.manifest.dialect.facts().placeholders == Placeholders::Everywhere,
    );
    let mut pre_hooks = vec![];
    if let Resource::Hook(_, template) = &node.resource {
        pre_hooks.push(hook(host, template, false, Origin::RUN_HOOK)?);
    }
    let hooks = |given: &[spec::Hook]| {
        given
            .iter()
            .map(|it| hook(host, &node.hook_template(it), it.in_transaction, it.origin))
            .collect::<Result<Vec<_>>>()
    };
    let (mut post_hooks, mut descriptions, mut foreign_tables) = (vec![], vec![], vec![]);
    if node.builds().is_some() {
        pre_hooks.extend(hooks(&node.spec.hooks.pre)?);
        pre_hooks.extend(hooks(&node.spec.hooks.header)?);
        locked(&host.state).after_build = true;
        post_hooks = hooks(&node.spec.hooks.post)?;
        descriptions = described(host, node)?;
        if let Some(contract) = &node.spec.contract {
            for to in contract.foreign_tables() {
                let table = host
                    .render(Mode::Execute)
                    .text(&node.foreign_table_template(to))?;
                foreign_tables.push((
                    to.to_owned(),
                    statements::foreign_table(table, dialect.syntax()),
                ));
            }
        }
    } else if node.kind() == Kind::Test {
        pre_hooks.extend(hooks(&node.spec.hooks.header)?);
    }
    let reads_clock = node.reads_clock || host.session.reads_clock();
    Ok(Compiled {
        run_id: host.session.settled_id(),
        id: host.id,
        body,
        actions: statements::actions(effects, dialect)
            .map_err(|fault| Diagnostic::error(fault.message))?,
        columns,
        pre_hooks,
        post_hooks,
        reads_clock,
        descriptions,
        foreign_tables,
    })
}

fn hook(
    host: &Arc<NodeHost>,
    template: &Template,
    mut in_transaction: bool,
    origin: Origin,
) -> Result<Hook> {
    let dialect = host.compiler.manifest.dialect;
    let invalid = |fault: Fault| {
        let message = format!("in a hook of `{}`: {}", host.node().label(), fault.message);
        Diagnostic::error(message).at(template.place())
    };
    let rendered = host.explore(
        &template.place(),
        |a: &String, b| a.trim() == b.trim(),
        |mode| {
            let mut text = host.render(mode).text(template)?;
            // `{{ after_commit(...) }}` inside a hook's text gives a hook in turn.
            let inner = read_hook(&text.as_str().into(), origin);
            if inner.template != text {
                (text, in_transaction) = (
                    host.render(mode)
                        .text(&Template::detached(inner.template, template.place()))?,
                    inner.in_transaction,
                );
            }
            // A branch whose SQL is broken fails only the runs that take it.
            crate::sql::statements(&text, dialect.syntax()).map_err(invalid)?;
            Ok(host
                .session
                .settled(dialect.with_native_casts(&text).map_err(invalid)?))
        },
    )?;

    let mut branches = vec![];
    for branch in &rendered.results {
        branches.push(branch.with(statements::statements(&branch.item, dialect).map_err(invalid)?));
    }
    Ok(Hook {
        actions: statements::actions(rendered.effects, dialect).map_err(invalid)?,
        branches,
        in_transaction,
        origin,
    })
}

fn described(host: &Arc<NodeHost>, node: &Node) -> Result<Vec<(Option<String>, String)>> {
    let place = node.properties_place.as_ref().unwrap_or(&node.place);
    let mut descriptions = vec![];
    for description in &node.spec.descriptions {
        let template = Template::detached(description.template.as_str(), place.clone());
        let text = host.render(Mode::Setting).text(&template)?;
        descriptions.push((description.column.clone(), text));
    }
    Ok(descriptions)
}
