//! The first render of each node, with `execute` false, to learn its config and what it refers to.

mod naming;
mod recorder;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::settings::Settings;
use super::values::{NodeView, Surroundings};
use super::{GenericTest, Kind, Node, Resource, Subject, spec, values};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Dialect;
use crate::ir::Placeholder;
use crate::jinja::{BUILT_IN, Engine, Host, Library, Macro, Map, Mode, Render, Template};
use crate::options::Options;
use crate::project::Project;
use crate::sql::Relation;
use recorder::{Recorder, RunIdentity};

/// The macro that applies a generic test's `where`.
const WHERE_SUBQUERY: &str = "get_where_subquery";

/// A `ref` or a `source` that a node calls.
pub(super) struct Reference {
    pub subject: Subject,
    /// A hook or a foreign key may name its own model, but the query may not.
    pub in_query: bool,
}

/// What discovery needs of the project.
pub(super) struct Discovery<'a> {
    engine: &'a Engine,
    dialect: &'static dyn Dialect,
    options: &'a Options,
    surroundings: &'a Arc<Surroundings>,
    /// The default database, schema and quoting.
    home: Relation,
}

/// The templates of one node, rendered for what they declare. Their text is thrown away.
struct Trial {
    recorder: Arc<Recorder>,
    render: Render,
}

impl<'a> Discovery<'a> {
    pub fn new(
        project: &Project,
        engine: &'a Engine,
        surroundings: &'a Arc<Surroundings>,
        options: &'a Options,
    ) -> Self {
        Self {
            engine,
            dialect: project.profile.dialect,
            options,
            surroundings,
            home: Relation {
                database: project.profile.database.clone(),
                schema: project.profile.schema.clone(),
                identifier: String::new(),
                quoting: engine.globals().quoting,
            },
        }
    }

    /// Completes the node's config and names its relation. Returns what it refers to.
    pub fn discover(&self, node: &mut Node) -> Vec<Reference> {
        let mut settings = std::mem::take(&mut node.settings);
        let from_root = std::mem::take(&mut settings.from_root);
        let trial = self.trial(node, settings, self.this_run());

        let rendered = trial.render_body(node, self.library());
        node.settings = trial.recorder.close_config(from_root);
        node.provenance.config_calls = trial.recorder.take_config_calls();
        if trial.recorder.config_may_read_run() {
            self.compare_runs(node);
        }
        self.parse_config(node);

        let has_name_already = node.kind() == Kind::Source || node.kind().is_definition();
        let relation = if has_name_already || !node.enabled {
            Ok(node.relation.clone())
        } else {
            trial
                .recorder
                .while_naming(|| self.name_relation(node, &trial.render))
        };
        node.reads_clock |= trial.recorder.read_clock();
        match rendered.and(relation) {
            Ok(relation) => node.relation = relation,
            Err(error) => {
                node.relation = self.home.sibling(node.name.clone());
                node.errors.push(error);
            }
        }

        trial.references(node)
    }

    fn library(&self) -> &Library {
        &self.engine.globals().library
    }

    fn this_run(&self) -> RunIdentity {
        RunIdentity {
            started_at: self.options.clock.now,
            id: Placeholder::RunId.marker(),
        }
    }

    fn trial(&self, node: &Node, settings: Settings, run: RunIdentity) -> Trial {
        let view = self.unnamed_view(node);
        let relation = values::of_relation(view.relation.clone(), self.dialect);
        let recorder = Arc::new(Recorder::new(view, relation, settings, run));
        let render = self
            .engine
            .with(recorder.clone(), &node.package, Mode::Discover);
        Trial { recorder, render }
    }

    /// Until its relation is named, a node has the default schema and its own name.
    fn unnamed_view(&self, node: &Node) -> NodeView {
        let mut view = NodeView::of(node, self.surroundings);
        view.relation = self.home.sibling(node.name.clone());
        view
    }

    fn parse_config(&self, node: &mut Node) {
        let strategy_macros = node.settings.fold_case();
        let run = spec::Run {
            dialect: self.dialect,
            full_refresh: self.options.full_refresh,
        };
        spec::parse(node, run);

        for name in strategy_macros {
            if let Some(own) = self.library().of_project(&node.package, &name)
                && let Err(error) = node.refuse_override(own)
            {
                node.errors.push(error);
            }
        }
    }

    /// Finds out whether the config depends on the clock, or does more with the run's id than paste
    /// it. The node is rendered as other runs would render it, and the configs are compared.
    fn compare_runs(&self, node: &mut Node) {
        const OTHER_ID: &str = "0f1e2d3c-4b5a-4978-8796-a5b4c3d2e1f0";

        let own = self.config_in(node, self.this_run());
        let later_run = RunIdentity {
            started_at: much_later(self.options.clock.now),
            ..self.this_run()
        };
        node.reads_clock |= own != self.config_in(node, later_run);

        let other_run = RunIdentity {
            id: OTHER_ID.into(),
            ..self.this_run()
        };
        if own != self.config_in(node, other_run) {
            let message = "`config` computes with `invocation_id`, which only the run knows";
            let error = Diagnostic::error(message)
                .at(node.place.find("invocation_id"))
                .help("in a hook, put the whole expression inside the hook's text, in `{{ }}`");
            node.errors.push(error);
        }
    }

    /// The config that the node's template sets in a run, as text without the run's id.
    fn config_in(&self, node: &Node, run: RunIdentity) -> String {
        let id = run.id.clone();
        let trial = self.trial(node, Settings::default(), run);
        // The first render has reported any error.
        drop(trial.render_body(node, self.library()));

        let settings = trial.recorder.settings();
        let values: Vec<String> = settings
            .iter()
            .map(|(_, value)| value.to_string())
            .collect();
        values.join("\n").replace(&id, "")
    }
}

/// A time that differs in every field, from the year to the microsecond.
pub(super) fn much_later(time: Timestamp) -> Timestamp {
    let apart = SignedDuration::new(500 * 86_400 + 13 * 3600 + 61, 1_001_000);
    time.saturating_add(apart).unwrap_or_default()
}

impl Trial {
    fn render_body(&self, node: &Node, library: &Library) -> Result<()> {
        match &node.resource {
            Resource::UnitTest(model) => self.recorder.note(Subject::Ref(model.clone())),
            Resource::GenericTest(test) => self.render_generic_test(node, test, library)?,
            _ => {
                if let Some(template) = node.template() {
                    self.render.text(template)?;
                }
            }
        }
        Ok(())
    }

    fn render_generic_test(
        &self,
        node: &Node,
        test: &GenericTest,
        library: &Library,
    ) -> Result<()> {
        self.recorder.note(test.subject.clone());
        let id = test.macro_id(library, node);
        self.recorder.macro_called(&id);

        // dbt renders the tested node as the last argument, but knows its two commonest tests.
        let given = test.rendered_arguments(&self.render, &node.place)?;
        self.recorder.note(test.subject.clone());
        if !matches!(&*id, "macro.dbt.test_unique" | "macro.dbt.test_not_null") {
            let own = library.of_project(&node.package, WHERE_SUBQUERY);
            let package = own.map_or(BUILT_IN, |found| &found.package);
            self.recorder
                .macro_called(&Macro::id_of(package, WHERE_SUBQUERY));
        }

        let called = test.called(library, node)?;
        // The built-in tests set no config and refer to nothing, so they need not be called.
        if called.is_built_in() {
            return Ok(());
        }

        // A test's own config outranks what its macro sets, so it is applied again afterwards. Tags
        // add up, and would come twice.
        let mut own = self.recorder.test_entry_settings();
        own.retain(|(key, _)| key.as_str() != Some("tags"));

        let mut arguments = Map::new();
        arguments.insert("model".into(), self.recorder.any_relation());
        arguments.extend(given);
        self.render.call(called, vec![], arguments, &node.place)?;
        self.recorder.restore(own);
        Ok(())
    }

    /// What the body referred to, and what only a hook, a foreign key or a later run refers to.
    fn references(&self, node: &mut Node) -> Vec<Reference> {
        let hooks = node.spec.hooks.pre.iter().chain(&node.spec.hooks.post);
        let hooks: Vec<Template> = hooks.map(|hook| node.hook_template(hook)).collect();
        let mut foreign_tables = vec![];
        if let Some(contract) = &node.spec.contract {
            for to in contract.foreign_tables() {
                foreign_tables.push(node.foreign_table_template(to));
            }
        }

        let mut references = vec![];
        references.extend(self.recorder.take_subjects().map(Reference::of_query));
        references.extend(self.subjects_of(&hooks).map(Reference::beside_query));
        references.extend(
            self.subjects_of(&foreign_tables)
                .map(Reference::beside_query),
        );

        // A generic test's subject was noted twice: first for our order of parents, then for dbt's.
        let is_generic_test = matches!(node.resource, Resource::GenericTest(_));
        let as_in_dbt = references.iter().skip(is_generic_test.into());
        node.provenance.references = as_in_dbt.map(|it| it.subject.clone()).collect();
        node.provenance.macros = self.recorder.take_macros();

        if self.recorder.asked_incremental() && node.spec.incremental().is_some() {
            self.recorder.become_incremental();
            references.extend(self.subjects_of(node.template()).map(Reference::of_query));
            references.extend(self.subjects_of(&hooks).map(Reference::beside_query));
        }
        references
    }

    fn subjects_of<'t>(
        &self,
        templates: impl IntoIterator<Item = &'t Template>,
    ) -> impl Iterator<Item = Subject> {
        for template in templates {
            // An error here comes again when the node is compiled, and is reported then.
            drop(self.render.text(template));
        }
        self.recorder.take_subjects()
    }
}

impl Reference {
    fn of_query(subject: Subject) -> Self {
        Self {
            subject,
            in_query: true,
        }
    }

    fn beside_query(subject: Subject) -> Self {
        Self {
            subject,
            in_query: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::manifest::Manifest;

    #[test]
    fn what_only_a_hook_or_a_later_run_refers_to_is_a_parent() {
        let model = r#"
            {{ config(materialized='incremental', pre_hook="analyze {{ ref('hooked') }}") }}
            select 1 {% if is_incremental() %} from {{ ref('later') }} {% endif %}"#;
        let manifest = Manifest::sample(&[
            ("models/a.sql", model),
            ("models/hooked.sql", "select 1"),
            ("models/later.sql", "select 1"),
        ]);

        let parents = &manifest.labelled("a").parents;
        let names: Vec<_> = parents.iter().map(|&id| &manifest[id].name).collect();
        assert_eq!(names, ["hooked", "later"]);
    }

    #[test]
    fn a_config_reads_the_clock_only_if_its_value_depends_on_it() {
        let unused = "{% set now = run_started_at %}{{ config(alias='b') }} select 1";
        let manifest = Manifest::sample(&[
            (
                "models/a.sql",
                "{{ config(alias='a' ~ run_started_at.year) }} select 1",
            ),
            ("models/b.sql", unused),
        ]);

        assert!(manifest.labelled("a").reads_clock);
        assert!(!manifest.labelled("b").reads_clock);
    }
}
