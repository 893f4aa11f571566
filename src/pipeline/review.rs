//! Compiles that are made to be compared: for `snapshot`, `diff` and the `state:` selector.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{NO_PROGRESS, Run, load};
use crate::catalog::Catalog;
use crate::compile::{Compiled, Progress, WrongName};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::diff::{self, Record, Snapshots, Versions, git};
use crate::manifest::{Manifest, Node, Resource};
use crate::options::{Clock, Inputs, Options};
use crate::project::{self, PROJECT_FILE};
use crate::select::{Selection, State};

/// The time that templates see in a snapshot: noon on 1 January 2000, UTC.
const SNAPSHOT_CLOCK: Clock = Clock {
    now: Timestamp::constant(946_728_000, 0),
    pinned: true,
    run_id: None,
};

/// The options under which SQL is the same on any day, and for any kind of run.
pub fn for_review(mut options: Options) -> Options {
    if !options.clock.pinned {
        options.clock = SNAPSHOT_CLOCK;
    }
    options.full_refresh = false;
    options.store_failures = false;
    options.show_failures = None;
    options.test_before_commit = false;
    options.standalone = false;
    options.for_review = true;
    options.event_times = None;
    options.inputs = Inputs::default();
    options
}

/// What the project is compared with.
#[derive(Debug, Clone, Default)]
pub struct Baseline {
    /// The folder of the snapshots, if it is not `sql-snapshots` in the project.
    pub snapshot_dir: Option<PathBuf>,
    /// A git revision, which is compiled in place of reading the snapshots.
    pub revision: Option<String>,
}

impl Baseline {
    /// The folder that holds the snapshots of this dialect.
    pub fn dir(&self, manifest: &Manifest, options: &Options) -> PathBuf {
        self.root(options).join(manifest.dialect.facts().name)
    }

    pub(super) fn root(&self, options: &Options) -> PathBuf {
        match &self.snapshot_dir {
            Some(dir) => dir.clone(),
            None => options.project_dir.join("sql-snapshots"),
        }
    }

    /// `state:` compares SQL, of which dbt's manifest has another kind or none.
    pub(super) fn refuse_state_of_dbt(&self, options: &Options) -> Result<()> {
        if options.inputs.state.is_none() || self.revision.is_some() || self.snapshot_dir.is_some()
        {
            return Ok(());
        }
        let error = Diagnostic::fatal(
            "`state:` cannot compare with the manifest that --state or DBT_STATE names",
        );
        Err(error
            .help("add --base GIT_REV, the revision that it was built from, or --snapshot-dir DIR"))
    }

    /// Which nodes differ from the baseline. One that does not compile, then or now, is different.
    pub(super) fn state(&self, manifest: &Arc<Manifest>, options: &Options) -> Result<State> {
        let mut review_options = for_review(options.clone());
        if self.revision.is_none() {
            review_options = self.with_recorded_target(review_options)?;
        }
        let ignored = Diagnostics::default();

        // A node's config may depend on a flag or on the clock, and the manifest has
        // taken in `--standalone`.
        let reads_clock = manifest.nodes.iter().any(|node| node.reads_clock);
        let has_other_target = review_options.target_is_recorded
            && review_options.target != manifest.profile.target_name;
        let has_flags =
            options.full_refresh || options.standalone || options.inputs.differ_from_default();
        let review_manifest = if has_flags || reads_clock || has_other_target {
            load(&review_options, &ignored)?
        } else {
            Arc::clone(manifest)
        };

        let run = Run::of(
            Arc::clone(&review_manifest),
            review_options.clone(),
            every_node,
        );
        let new = run.record(drop, &ignored, NO_PROGRESS)?.snapshots;
        let mut old = match &self.revision {
            Some(revision) => {
                compile_revision(revision, manifest, &review_options, every_node, &ignored)?
            }
            None => self.read(&review_manifest, &review_options)?,
        };
        old.adopt_knowledge(&new, &review_manifest);
        Ok(diff::state(&old, &new, manifest))
    }

    fn read(&self, manifest: &Manifest, options: &Options) -> Result<Snapshots> {
        let dir = self.dir(manifest, options);
        if !dir.is_dir() {
            let error = Diagnostic::fatal(format!("there are no snapshots in {}", dir.display()));
            return Err(error.help("run `delsert snapshot` first, or pass --base GIT_REV"));
        }
        let mut stored = Snapshots::read(&dir, manifest)?;
        stored.refuse_other_target(manifest)?;
        stored.follow_tests(manifest);

        // Another release's text shows only some edits. The project that it was recorded from shows
        // all, but may no longer compile.
        if stored.has_other_release()
            && let Some(commit) = git::last_commit(&dir)
        {
            let options = for_review(options.clone());
            let ignored = Diagnostics::default();
            if let Ok(recompiled) =
                compile_revision(&commit, manifest, &options, every_node, &ignored)
            {
                stored.adopt_knowledge(&recompiled, manifest);
                stored.restate(recompiled, manifest.dialect.syntax());
            }
        }
        Ok(stored)
    }
}

/// The project before and after a change.
pub struct Sides {
    pub old: Snapshots,
    pub new: Snapshots,
    pub run: Run,
    /// The names that would stop any other compile.
    pub wrong_names: Vec<WrongName>,
    /// What `new` was recorded from.
    compiled: Vec<Compiled>,
    /// The old and the new side of every node, if only some are selected.
    whole: Option<(Snapshots, Recorded<Compiled>)>,
    catalog: Arc<Catalog>,
}

impl Sides {
    pub fn versions(&self) -> Versions<'_> {
        let (old, new, compiled) = match &self.whole {
            Some((old, new)) => (old, &new.snapshots, &new.kept),
            None => (&self.old, &self.new, &self.compiled),
        };
        Versions {
            old,
            new,
            compiled,
            catalog: &self.catalog,
        }
    }
}

/// A compile whose scripts have become snapshots.
struct Recorded<T> {
    snapshots: Snapshots,
    /// What else the caller keeps of each node that compiles.
    kept: Vec<T>,
    wrong_names: Vec<WrongName>,
}

impl Run {
    fn of(manifest: Arc<Manifest>, options: Options, is_wanted: impl Fn(&Node) -> bool) -> Self {
        Self {
            selection: Selection::of(&manifest, |id| is_wanted(&manifest[id])),
            baseline: Baseline::default(),
            manifest,
            options,
        }
    }

    /// Each script is freed as soon as it has its snapshot, so that the next one reuses its memory.
    fn record<T: Send>(
        &self,
        keep: fn(Compiled) -> T,
        diagnostics: &Diagnostics,
        progress: Progress,
    ) -> Result<Recorded<T>> {
        let catalog = self.read_catalog()?;
        let rendered = self.render(&catalog, diagnostics, progress);

        let scripts = self.emit(rendered.nodes, diagnostics);
        let (records, kept): (Vec<_>, Vec<_>) = scripts
            .map(|script| {
                let record = script.as_ref().map(|it| Record::of(it, &self.manifest));
                (record, script.map(|it| keep(it.compiled)))
            })
            .unzip();
        Ok(Recorded {
            snapshots: Snapshots::of_records(records.into_iter().flatten())?,
            kept: kept.into_iter().flatten().collect(),
            wrong_names: rendered.wrong_names,
        })
    }

    /// Compiles the selected nodes, and meanwhile reads or compiles the baseline.
    pub fn compile_both_sides(
        self,
        diagnostics: &Diagnostics,
        progress: Progress,
    ) -> Result<Sides> {
        let read_old = || self.baseline_snapshots(diagnostics);
        let (old, new) = self.record_beside(read_old, diagnostics, progress)?;

        let mut whole = None;
        if !self.selection.is_everything() {
            whole = Some(self.compile_whole_project()?);
        }
        Ok(Sides {
            old,
            new: new.snapshots,
            wrong_names: new.wrong_names,
            compiled: new.kept,
            whole,
            catalog: self.read_catalog()?,
            run: self,
        })
    }

    /// The old side and the new. They are made at once, since either has steps that keep only one thread busy.
    fn record_beside(
        &self,
        read_old: impl FnOnce() -> Result<Snapshots> + Send,
        diagnostics: &Diagnostics,
        progress: Progress,
    ) -> Result<(Snapshots, Recorded<Compiled>)> {
        let (old, new) = rayon::join(read_old, || self.record(|it| it, diagnostics, progress));
        let new = new?;
        let mut old = old?;
        old.adopt_knowledge(&new.snapshots, &self.manifest);
        Ok((old, new))
    }

    /// A change outside the selection may reach into it. A node there that does not compile stops
    /// nothing, and counts as changed.
    fn compile_whole_project(&self) -> Result<(Snapshots, Recorded<Compiled>)> {
        let manifest = &self.manifest;
        let ignored = Diagnostics::default();
        let read_old = || match &self.baseline.revision {
            Some(revision) => {
                compile_revision(revision, manifest, &self.options, every_node, &ignored)
            }
            None => self.baseline.read(manifest, &self.options),
        };

        let whole = Self::of(manifest.clone(), self.options.clone(), every_node);
        whole.record_beside(read_old, &ignored, NO_PROGRESS)
    }

    /// The snapshots to compare the selected nodes with.
    pub fn baseline_snapshots(&self, diagnostics: &Diagnostics) -> Result<Snapshots> {
        let Some(revision) = &self.baseline.revision else {
            return self.baseline.read(&self.manifest, &self.options);
        };

        let mut is_selected = FxHashMap::default();
        let selected = self.selection.by_node(&self.manifest);
        for (node, selected) in self.manifest.nodes.iter().zip(selected) {
            if node.has_script() {
                is_selected.insert(identity(node), selected);
            }
        }

        // Of the revision's nodes, only those that the diff will look at have to compile.
        let is_wanted = |old_node: &Node| {
            let id = old_node.unique_id();
            match is_selected.get(&identity(old_node)) {
                Some(&selected) => selected,
                None => self.selection.covers_removed(&id, &old_node.script_path),
            }
        };
        compile_revision(
            revision,
            &self.manifest,
            &self.options,
            is_wanted,
            diagnostics,
        )
    }
}

fn every_node(_: &Node) -> bool {
    true
}

/// What stays the same when a node is edited. A generic test's id changes with its arguments.
fn identity(node: &Node) -> String {
    match node.resource {
        Resource::GenericTest(_) => node.script_path.clone(),
        _ => node.unique_id(),
    }
}

/// The snapshots of the project as it was at a git revision. `current` is the project as it is.
fn compile_revision(
    revision: &str,
    current: &Manifest,
    options: &Options,
    is_wanted: impl Fn(&Node) -> bool,
    diagnostics: &Diagnostics,
) -> Result<Snapshots> {
    let checkout = git::check_out(&options.project_dir, revision)?;
    if !checkout.project_dir.join(PROJECT_FILE).is_file() {
        // The project is newer than the revision, so all of it counts as added.
        return Ok(Snapshots::default());
    }
    project::refuse_other_packages(&checkout.project_dir, &options.project_dir)?;

    let options = Options {
        project_dir: checkout.project_dir.clone(),
        working_dir: Some(options.project_dir.clone()),
        ..options.clone()
    };
    let in_revision = Diagnostics::default();
    let recorded = load(&options, &in_revision).and_then(|manifest| {
        Run::of(manifest, options, is_wanted).record(drop, &in_revision, NO_PROGRESS)
    });

    // A node's error there is only a warning, since the change under review may be what mends it.
    for error in in_revision.take().into_iter().filter(Diagnostic::is_error) {
        diagnostics.push(Diagnostic::warning(format!(
            "a node did not compile in the revision `{revision}`, so it shows as added: {}",
            error.message
        )));
    }

    let in_context = |error: Diagnostic| error.note(format!("in the revision `{revision}`"), None);
    let mut snapshots = recorded.map_err(in_context)?.snapshots;
    snapshots.follow_tests(current);
    Ok(snapshots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_review_ignores_the_day_and_the_kind_of_run() {
        let options = for_review(Options {
            full_refresh: true,
            store_failures: true,
            ..Options::for_project(".")
        });

        assert_eq!(options.clock.now.to_string(), "2000-01-01T12:00:00Z");
        assert!(options.clock.pinned && !options.full_refresh && !options.store_failures);
    }

    #[test]
    fn a_review_keeps_a_clock_that_the_user_chose() {
        let mut options = Options::default();
        options.clock.pinned = true;

        assert_eq!(for_review(options).clock.now, Timestamp::UNIX_EPOCH);
    }
}
