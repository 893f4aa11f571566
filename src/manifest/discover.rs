//! The first render of each node, with `execute` false, to learn its config and what it refers to.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::{GenericTest, Kind, Node, Resource, Settings, Subject, spec};
use crate::diagnostic::{Diagnostic, Location, Result, locked};
use crate::dialect::Dialect;
use crate::ir::Placeholder;
use crate::jinja::{
    BUILT_IN, Engine, Host, Library, Macro, Map, Mode, Outcome, RefCall, RelationValue, Render,
    Template, Value, python, record,
};
use crate::options::{Clock, Options};
use crate::project::Project;
use crate::sql::Relation;

/// What discovery needs of the project.
pub(super) struct Names<'a> {
    engine: &'a Engine,
    dialect: &'static dyn Dialect,
    /// The default database and schema.
    home: Relation,
    clock: Clock,
    full_refresh: bool,
}

impl<'a> Names<'a> {
    pub fn new(project: &Project, engine: &'a Engine, options: &Options) -> Self {
        let (database, schema) = (
            project.profile.database.clone(),
            project.profile.schema.clone(),
        );
        Self {
            engine,
            dialect: project.profile.dialect,
            home: Relation {
                database,
                schema,
                identifier: String::new(),
                quoting: engine.globals().quoting,
            },
            clock: options.clock,
            full_refresh: options.full_refresh,
        }
    }
}

/// Collects what a template declares.
struct Recorder {
    /// Stands for every relation, since none has its name yet.
    relation: RelationValue,
    name: String,
    package: Arc<str>,
    kind: Kind,
    clock: Clock,
    run_id: String,
    incremental: AtomicBool,
    state: Mutex<Recorded>,
}

#[derive(Default)]
struct Recorded {
    settings: Settings,
    subjects: Vec<Subject>,
    asked_incremental: bool,
    read_clock: bool,
    read_id: bool,
    /// `config` was called after the clock or the run's id was read.
    run_in_config: bool,
    config_closed: bool,
}

impl Recorder {
    fn new(
        node: &Node,
        names: &Names,
        settings: Settings,
        clock: Clock,
        run_id: String,
    ) -> Arc<Self> {
        let (dialect, name) = (names.dialect, node.name.clone());
        let relation = RelationValue::new(
            names.home.sibling(name.clone()),
            dialect.syntax(),
            dialect.facts().names_databases,
        );
        let state = Mutex::new(Recorded {
            settings,
            ..Recorded::default()
        });
        Arc::new(Self {
            relation,
            name,
            package: node.package.clone(),
            kind: node.kind(),
            clock,
            run_id,
            incremental: false.into(),
            state,
        })
    }

    fn take_references(&self, in_query: bool) -> Vec<Reference> {
        let subjects = std::mem::take(&mut locked(&self.state).subjects);
        subjects
            .into_iter()
            .map(|subject| Reference { subject, in_query })
            .collect()
    }

    fn wish(&self, subject: Subject) -> Outcome {
        locked(&self.state).subjects.push(subject);
        Ok(self.relation.clone().into())
    }
}

impl Host for Recorder {
    fn value(&self, name: &str) -> Option<Value> {
        Some(match name {
            "this" => self.relation.clone().into(),
            "schema" | "database" => Value::from(self.relation.clone()).get_attr(name).ok()?,
            "model" => {
                let config =
                    Value::from_object(locked(&self.state).settings.entries().collect::<Map>());
                let names = ["name", "alias"].map(|key| (key, Value::from(self.name.as_str())));
                let [name, alias] = names;
                record([
                    name,
                    alias,
                    ("package_name", self.package.clone().into()),
                    ("resource_type", self.kind.name().into()),
                    ("config", config),
                ])
            }
            "invocation_id" => {
                locked(&self.state).read_id = true;
                self.run_id.as_str().into()
            }
            "run_started_at" => {
                locked(&self.state).read_clock = true;
                python::datetime::instant(self.clock.now)
            }
            _ => return None,
        })
    }

    fn reference(&self, call: RefCall) -> Outcome {
        self.wish(Subject::Ref(call))
    }

    fn source(&self, source: &str, table: &str) -> Outcome {
        self.wish(Subject::Source(source.into(), table.into()))
    }

    fn configure(&self, settings: Vec<(Value, Value)>) {
        let mut state = locked(&self.state);
        if !state.config_closed {
            state.run_in_config |= state.read_clock || state.read_id;
            state.settings.apply(settings);
        }
    }

    fn setting(&self, name: &str) -> Option<Value> {
        locked(&self.state).settings.or_default(name, self.kind)
    }

    fn is_incremental(&self) -> Outcome<bool> {
        locked(&self.state).asked_incremental = true;
        Ok(self.incremental.load(Relaxed))
    }

    fn clock(&self) -> Outcome<jiff::Timestamp> {
        locked(&self.state).read_clock = true;
        Ok(self.clock.now)
    }
}

/// A `ref` or a `source` that a node calls.
pub(super) struct Reference {
    pub subject: Subject,
    /// A hook or a foreign key may name its own model, but the query may not.
    pub in_query: bool,
}

/// Completes the node's config and names its relation. Returns what it refers to.
pub(super) fn discover(node: &mut Node, names: &Names) -> Vec<Reference> {
    let overrides = std::mem::take(&mut node.settings.overrides);
    let settings = std::mem::take(&mut node.settings);
    let recorder = Recorder::new(
        node,
        names,
        settings,
        names.clock,
        Placeholder::RunId.marker(),
    );
    let kind = node.kind();
    let render = names
        .engine
        .with(recorder.clone(), &node.package, Mode::Discover);

    let body = render_body(node, &render, &recorder, &names.engine.globals().library);
    let mut state = locked(&recorder.state);
    state.settings.apply(overrides);
    state.config_closed = true;
    node.settings = state.settings.clone();
    state.read_clock = false;
    let run_in_config = state.run_in_config;
    drop(state);
    if run_in_config {
        compare_runs(node, names);
    }
    let strategy_macros = node.settings.fold_case();
    spec::parse(
        node,
        spec::Run {
            dialect: names.dialect,
            full_refresh: names.full_refresh,
        },
    );
    for name in strategy_macros {
        if let Some(own) = names
            .engine
            .globals()
            .library
            .of_project(&node.package, &name)
        {
            node.errors.extend(node.refuse_override(own).err());
        }
    }

    let relation = if matches!(kind, Kind::Source | Kind::Exposure) || !node.enabled {
        Ok(node.relation.clone())
    } else {
        relation_of(node, names, &render)
    };
    node.reads_clock |= locked(&recorder.state).read_clock;
    match body.and(relation) {
        Ok(relation) => node.relation = relation,
        Err(error) => {
            node.relation = names.home.sibling(node.name.clone());
            node.errors.push(error);
        }
    }

    // What only a later run or a hook refers to is a parent too. Faults there show when the node is compiled.
    let hooks = node.spec.hooks.pre.iter().chain(&node.spec.hooks.post);
    let hooks: Vec<Template> = hooks.map(|hook| node.hook_template(hook)).collect();
    let mut foreign_tables = vec![];
    if let Some(contract) = &node.spec.contract {
        for to in contract.foreign_tables() {
            foreign_tables.push(node.foreign_table_template(to));
        }
    }
    let mut references = recorder.take_references(true);
    for template in hooks.iter().chain(&foreign_tables) {
        drop(render.text(template));
    }
    references.extend(recorder.take_references(false));

    if locked(&recorder.state).asked_incremental && node.spec.incremental().is_some() {
        recorder.incremental.store(true, Relaxed);
        if let Some(template) = node.template() {
            drop(render.text(template));
        }
        references.extend(recorder.take_references(true));
        for template in &hooks {
            drop(render.text(template));
        }
        references.extend(recorder.take_references(false));
    }
    references
}

/// Finds out whether a config depends on the clock, or on more of the run's id than pasting it.
fn compare_runs(node: &mut Node, names: &Names) {
    const OTHER_ID: &str = "0f1e2d3c-4b5a-4978-8796-a5b4c3d2e1f0";
    let config_of = |clock: Clock, run_id: &str| {
        let recorder = Recorder::new(node, names, Settings::default(), clock, run_id.into());
        let render = names
            .engine
            .with(recorder.clone(), &node.package, Mode::Discover);
        drop(render_body(
            node,
            &render,
            &recorder,
            &names.engine.globals().library,
        ));
        let values: Vec<String> = locked(&recorder.state)
            .settings
            .entries()
            .map(|(_, value)| value.to_string())
            .collect();
        values.join("\n").replace(run_id, "")
    };
    // Every field of a date and of a time differs between the two.
    let apart = jiff::SignedDuration::new(500 * 86_400 + 13 * 3600 + 61, 1_001_000);
    let later = Clock {
        now: names.clock.now.saturating_add(apart).unwrap_or_default(),
        ..names.clock
    };
    let own = config_of(names.clock, &Placeholder::RunId.marker());
    let (reads_clock, cuts_id) = (
        own != config_of(later, &Placeholder::RunId.marker()),
        own != config_of(names.clock, OTHER_ID),
    );
    node.reads_clock = reads_clock;
    if cuts_id {
        let error =
            Diagnostic::error("`config` computes with `invocation_id`, which only the run knows")
                .at(node.place.find("invocation_id"));
        node.errors.push(
            error.help("in a hook, put the whole expression inside the hook's text, in `{{ }}`"),
        );
    }
}

fn render_body(node: &Node, render: &Render, recorder: &Recorder, library: &Library) -> Result<()> {
    match &node.resource {
        Resource::UnitTest(model) => locked(&recorder.state)
            .subjects
            .push(Subject::Ref(model.clone())),
        Resource::GenericTest(test) => {
            locked(&recorder.state).subjects.push(test.subject.clone());
            let (arguments, called) = (
                test.rendered_arguments(render, &node.place)?,
                test.called(library, node)?,
            );
            if !called.is_built_in() {
                // A test's own config outranks what its macro sets.
                let own: Vec<_> = locked(&recorder.state)
                    .settings
                    .entries()
                    .filter(|(key, _)| key.as_str() != Some("tags"))
                    .collect();
                let arguments = [("model".into(), recorder.relation.clone().into())]
                    .into_iter()
                    .chain(arguments)
                    .collect();
                render.call(called, vec![], arguments, &node.place)?;
                recorder.configure(own);
            }
        }
        _ => drop(
            node.template()
                .map(|template| render.text(template))
                .transpose()?,
        ),
    }
    Ok(())
}

impl GenericTest {
    pub fn called<'a>(&self, library: &'a Library, node: &Node) -> Result<&'a Arc<Macro>> {
        let name = format!("test_{}", self.test);
        let found = match self.namespace.as_deref() {
            Some(namespace) if namespace != BUILT_IN => library.get(namespace, &name),
            _ => library
                .of_project(&node.package, &name)
                .or_else(|| library.dispatch(&name, Some(BUILT_IN), &node.package)),
        };
        found.ok_or_else(|| {
            let known = library
                .names()
                .filter_map(|name| name.strip_prefix("test_"));
            Diagnostic::error(format!("there is no generic test named `{}`", self.test))
                .at(node.place.find(&self.test))
                .suggest(&self.test, known)
        })
    }

    /// An argument may hold Jinja, or be a bare call such as `ref('orders')`.
    pub fn rendered_arguments(&self, render: &Render, place: &Location) -> Result<Map> {
        fn with_braces(value: &Value) -> Value {
            let is_call = |text: &str| {
                ["env_var", "ref", "var", "source", "doc"]
                    .iter()
                    .any(|name| {
                        text.trim().strip_prefix(name).is_some_and(|rest| {
                            rest.trim_start().starts_with('(') && rest.ends_with(')')
                        })
                    })
            };
            match (
                value.as_str(),
                value.downcast_object_ref::<Map>(),
                value.downcast_object_ref::<Vec<Value>>(),
            ) {
                (Some(text), ..) if is_call(text) => format!("{{{{ {text} }}}}").into(),
                (_, Some(map), _) => Value::from_object(
                    map.iter()
                        .map(|(key, value)| (key.clone(), with_braces(value)))
                        .collect::<Map>(),
                ),
                (.., Some(items)) => items.iter().map(with_braces).collect::<Vec<_>>().into(),
                _ => value.clone(),
            }
        }
        let rendered = |(name, value): (&Value, &Value)| match name.as_str() {
            Some("column_name") => Ok((name.clone(), value.clone())),
            _ => Ok((
                name.clone(),
                render.settings(&with_braces(value), place, &[])?,
            )),
        };
        self.arguments.iter().map(rendered).collect()
    }
}

fn relation_of(node: &Node, names: &Names, render: &Render) -> Result<Relation> {
    let (library, home) = (&names.engine.globals().library, &names.home);
    let generated =
        |part: &str, custom: Option<String>, default: &dyn Fn(Option<&str>) -> String| {
            let Some(called) = library.replacement(&node.package, &format!("generate_{part}_name"))
            else {
                return Ok(default(custom.as_deref().map(str::trim)));
            };
            let name = render.call(
                called,
                vec![
                    custom.into(),
                    super::values::of_node(node, &[], names.dialect),
                ],
                Map::new(),
                &node.place,
            )?;
            Ok::<_, Diagnostic>(if name.is_none() {
                String::new()
            } else {
                name.to_string().trim().to_owned()
            })
        };
    let setting = |key: &str| node.settings.text(key);
    let audit_schema = (node.kind() == Kind::Test).then(|| "dbt_test__audit".to_owned());
    let database = generated("database", setting("database"), &|custom| {
        custom.unwrap_or(&home.database).to_owned()
    })?;
    let schema = generated("schema", setting("schema").or(audit_schema), &|custom| {
        custom.map_or(home.schema.clone(), |custom| {
            format!("{}_{custom}", home.schema)
        })
    })?;
    let identifier = generated("alias", setting("alias"), &|custom| match (
        custom.filter(|alias| !alias.is_empty()),
        &node.version,
    ) {
        (Some(alias), _) => alias.to_owned(),
        (None, Some((version, _))) => {
            format!("{}_v{}", node.name, version.to_string().replace('.', "_"))
        }
        (None, None) => node.name.clone(),
    })?;
    let (database, schema) = (
        setting("target_database").unwrap_or(database),
        setting("target_schema").unwrap_or(schema),
    );
    let quoting = super::quoting(
        home.quoting,
        node.settings.get("quoting").unwrap_or(&Value::UNDEFINED),
    );
    Ok(Relation {
        database,
        schema,
        identifier,
        quoting,
    })
}
