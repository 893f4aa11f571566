//! The stages in their order, from a project's files to its scripts. The library's API and the
//! command line both go through here.

mod deferral;
mod gate;
mod recorded_target;
mod review;
mod scripts;
mod staged;

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

pub use review::{Baseline, for_review};
pub use scripts::{Failure, Script, Scripts};
pub use staged::Round;

use crate::catalog::{self, Catalog};
use crate::compile::{self, BareQuery, Compiled, Progress, Rendered, Wanted};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result};
use crate::emit::{self, Emitted};
use crate::lineage::{Lineage, has_lineage};
use crate::machine::ITEMS_PER_TASK;
use crate::manifest::Manifest;
use crate::options::Options;
use crate::plan::Gating;
use crate::project::Project;
use crate::select::{Selection, Selector};
use crate::{limits, plan};

pub const NO_PROGRESS: Progress = &|_done, _total| {};

/// Runs `work`, and all that it does in parallel, on threads that have room for the deepest input
/// that the limits let through.
pub fn with_large_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(limits::STACK_BYTES)
        .build()
        .map_err(|error| Diagnostic::fatal(format!("cannot start threads: {error}")))?;
    Ok(pool.install(work))
}

/// Reads the project and finds its nodes.
pub fn load(options: &Options, diagnostics: &Diagnostics) -> Result<Arc<Manifest>> {
    if let Some((start, end)) = options.event_times
        && start >= end
    {
        return Err(Diagnostic::fatal(
            "--event-time-start must be before --event-time-end",
        ));
    }

    let project = Project::load(options, diagnostics)?;
    let manifest = Manifest::build(project, options, diagnostics)?;
    Ok(Arc::new(manifest))
}

/// A loaded project, with the nodes that are to be compiled.
pub struct Run {
    pub options: Options,
    pub baseline: Baseline,
    pub manifest: Arc<Manifest>,
    pub selection: Selection,
}

impl Run {
    /// Selects the nodes that the options ask for.
    pub fn select(
        manifest: Arc<Manifest>,
        options: Options,
        baseline: Baseline,
        diagnostics: &Diagnostics,
    ) -> Result<Self> {
        if options.operation.is_some() {
            return Ok(Self {
                selection: Selection::of_operation(&manifest),
                options,
                baseline,
                manifest,
            });
        }

        // Finding what has changed takes a compile of its own, so it is done only on demand.
        let selector = Selector::of(&options.criteria, manifest.selectors.as_ref(), diagnostics)?;
        let state = if selector.uses_state() {
            baseline.refuse_state_of_dbt(&options)?;
            Some(baseline.state(&manifest, &options)?)
        } else {
            None
        };

        let selection = if options.show.is_some() {
            Selection::of_shown(&manifest, &options.criteria, state.as_ref())?
        } else {
            Selection::new(&manifest, &options.criteria, state.as_ref(), diagnostics)?
        };
        let run = Self {
            options,
            baseline,
            manifest,
            selection,
        };
        run.deferring()
    }

    /// A node that does not compile has no script, and leaves its error in `diagnostics`.
    pub fn compile(mut self, diagnostics: &Diagnostics, progress: Progress) -> Result<Scripts> {
        self.select_tests_of_gates(diagnostics)?;
        let catalog = self.read_catalog()?;
        let rendered = self.render(&catalog, diagnostics, progress);
        let outcomes: Vec<_> = self.emit(rendered.nodes, diagnostics).collect();
        #[expect(
            clippy::filter_map_identity,
            reason = "`flatten` would copy the whole list"
        )]
        let emitted = outcomes.into_iter().filter_map(|it| it).collect();
        Ok(Scripts {
            run: self,
            emitted,
            queries: rendered.queries,
            diagnostics: vec![],
            wrong_names: rendered.wrong_names,
        })
    }

    /// The query that the options ask to show, or `None` if it leaves an error in `diagnostics`.
    pub fn query(&self, diagnostics: &Diagnostics) -> Result<Option<BareQuery>> {
        let catalog = self.read_catalog()?;
        let mut rendered = self.render(&catalog, diagnostics, NO_PROGRESS);
        Ok(rendered.queries.pop())
    }

    /// Each node's script, or `None` if it leaves an error in `diagnostics`.
    fn emit(
        &self,
        nodes: Vec<Compiled>,
        diagnostics: &Diagnostics,
    ) -> impl IndexedParallelIterator<Item = Option<Emitted>> {
        let selected = self.selection.by_node(&self.manifest);
        let gating = plan::gating(&nodes, &self.manifest, &self.options);
        let nodes = nodes
            .into_par_iter()
            .zip(gating)
            .with_max_len(ITEMS_PER_TASK);
        nodes.map(move |(node, gating)| {
            diagnostics.keep(self.plan_and_emit(node, gating, &selected))
        })
    }

    /// What the selected nodes would like to know about the database.
    pub fn questions(&mut self, progress: Progress) -> Result<Wanted> {
        self.select_tests_of_gates(&Diagnostics::default())?;
        let catalog = match self.read_catalog() {
            // The shell may already have emptied the file that the probe's output is to replace.
            Err(error) if error.level != Level::Fatal => Arc::default(),
            catalog => catalog?,
        };

        // The nodes that fail are the reason to probe, so their errors are left for the compile.
        let rendered = self.render(&catalog, &Diagnostics::default(), progress);
        Ok(rendered.wanted)
    }

    /// The lineage of the whole project, whatever is selected. A node that does not compile stops
    /// nothing: its lineage is unknown.
    pub fn lineage(mut self, progress: Progress) -> Result<Lineage> {
        self.options.traces_lineage = true;
        self.selection = Selection::of(&self.manifest, |id| has_lineage(&self.manifest[id]));

        let catalog = self.read_catalog()?;
        let rendered = self.render(&catalog, &Diagnostics::default(), progress);
        Ok(Lineage::new(
            &self.manifest,
            &Vec::from_iter(&rendered.nodes),
            rendered.traces,
        ))
    }

    /// The catalog that the options name, or the project's own if it has one.
    fn read_catalog(&self) -> Result<Arc<Catalog>> {
        let Some(path) = catalog_path(&self.options) else {
            return Ok(Arc::default());
        };
        let syntax = self.manifest.dialect.syntax();
        let mut catalog = Catalog::read(&path, syntax, &self.manifest.profile.schema)?;
        catalog.follow(&compile::places(&self.manifest), syntax);
        Ok(Arc::new(catalog))
    }

    fn render(
        &self,
        catalog: &Arc<Catalog>,
        diagnostics: &Diagnostics,
        progress: Progress,
    ) -> Rendered {
        compile::compile(
            &self.manifest,
            &self.selection,
            catalog,
            &self.options,
            diagnostics,
            progress,
        )
    }

    fn plan_and_emit(
        &self,
        mut compiled: Compiled,
        gating: Gating,
        selected: &[bool],
    ) -> Result<Emitted> {
        let node = &self.manifest[compiled.id];
        let at_node = |error: Diagnostic| self.manifest.stopping(node, error);

        let gate = gating.gate.transpose()?;
        compiled.reads_clock |= gate.as_ref().is_some_and(|it| it.reads_clock);

        let plan = plan::plan(&compiled, gate, &self.manifest, selected, &self.options)
            .map_err(at_node)?;
        let mut emitted =
            emit::emit(compiled, plan, &self.manifest, &self.options).map_err(at_node)?;
        emitted.gated = gating.gated;
        Ok(emitted)
    }
}

fn catalog_path(options: &Options) -> Option<PathBuf> {
    if options.catalog.is_some() {
        return options.catalog.clone();
    }

    std::iter::once(&options.project_dir)
        .chain(&options.working_dir)
        .map(|folder| folder.join(catalog::DEFAULT_FILE))
        .find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Criteria;
    use crate::output::Stream;

    /// The options for a project with these models, and the folder that holds it.
    fn project(models: &[(&str, &str)]) -> (Options, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let dir = folder.path();
        let profile = "shop: {target: dev, outputs: {dev: {type: postgres, schema: public}}}";

        std::fs::write(dir.join("dbt_project.yml"), "name: shop\nprofile: shop\n").unwrap();
        std::fs::write(dir.join("profiles.yml"), profile).unwrap();
        std::fs::create_dir(dir.join("models")).unwrap();
        for (name, sql) in models {
            std::fs::write(dir.join(format!("models/{name}.sql")), sql).unwrap();
        }
        (Options::for_project(dir), folder)
    }

    #[test]
    fn scripts_come_parents_first_and_are_the_same_in_every_form() {
        let (options, folder) = project(&[
            ("a", "select * from {{ ref('b') }}"),
            ("b", "select 1 as id"),
        ]);
        let scripts = crate::compile(options).unwrap();

        let ids: Vec<String> = scripts.iter().map(|script| script.unique_id()).collect();
        assert_eq!(ids, ["model.shop.b", "model.shop.a"]);

        let target = folder.path().join("out");
        scripts.write_directory(&target).unwrap();
        let mut joined = (scripts.runtime().unwrap() + "\n").into_bytes();
        for script in scripts.iter() {
            let mut sql = vec![];
            script.write_to(&mut sql).unwrap();
            assert_eq!(sql, std::fs::read(target.join(script.path())).unwrap());
            joined.extend(sql);
            joined.push(b'\n');
        }

        let mut stream = vec![];
        scripts.write_stream(&mut stream, Stream::Plain).unwrap();
        assert_eq!(stream, joined);
    }

    #[test]
    fn one_broken_node_fails_the_compile_with_its_place() {
        let (options, _folder) =
            project(&[("good", "select 1 as id"), ("bad", "\nselect {{ 1 + }}")]);
        let failure = crate::compile(options).unwrap_err();

        assert_eq!(failure.diagnostics.len(), 1);
        assert!(
            failure.to_string().starts_with("models/bad.sql:2:"),
            "{failure}"
        );
    }

    #[test]
    fn warnings_come_with_the_scripts() {
        let (options, _folder) = project(&[
            ("a", "{{ exceptions.warn('careful') }} select 1 as id"),
            ("b", "select 2 as id"),
        ]);
        let criteria = Criteria {
            select: vec!["a".into()],
            ..Criteria::default()
        };
        let scripts = crate::compile(Options {
            criteria,
            ..options
        })
        .unwrap();

        assert_eq!(scripts.iter().len(), 1);
        assert!(scripts.diagnostics()[0].message.contains("careful"));
    }
}
