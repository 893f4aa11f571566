//! Compiles that are made to be compared: for `snapshot`, `diff` and the `state:` selector.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::{NO_PROGRESS, Run, Scripts, load};
use crate::catalog::Catalog;
use crate::compile::Progress;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::diff::{self, Snapshots, Versions, git};
use crate::manifest::{Manifest, Node, Resource};
use crate::options::{Clock, Options};
use crate::project::{self, PROJECT_FILE};
use crate::select::{Selection, State};

/// The time that templates see in a snapshot: noon on 1 January 2000, UTC.
const SNAPSHOT_CLOCK: Clock = Clock {
    now: Timestamp::constant(946_728_000, 0),
    pinned: true,
};

/// The options under which SQL is the same on any day, and for any kind of run.
pub fn for_review(mut options: Options) -> Options {
    if !options.clock.pinned {
        options.clock = SNAPSHOT_CLOCK;
    }
    options.full_refresh = false;
    options.store_failures = false;
    options.standalone = false;
    options.for_review = true;
    options.event_times = None;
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

    /// Which nodes differ from the baseline. One that does not compile, then or now, is different.
    pub(super) fn state(&self, manifest: &Arc<Manifest>, options: &Options) -> Result<State> {
        let mut review_options = for_review(options.clone());
        if self.revision.is_none() {
            review_options = self.with_recorded_target(review_options)?;
        }
        let ignored = Diagnostics::default();

        // A node's config may depend on `--full-refresh` or on the clock, and the manifest has
        // taken in `--standalone`.
        let reads_clock = manifest.nodes.iter().any(|node| node.reads_clock);
        let has_other_target = review_options.target_is_recorded
            && review_options.target != manifest.profile.target_name;
        let review_manifest =
            if options.full_refresh || options.standalone || reads_clock || has_other_target {
                load(&review_options, &ignored)?
            } else {
                Arc::clone(manifest)
            };

        let (new, _) = compile_snapshots(
            Arc::clone(&review_manifest),
            review_options.clone(),
            |_| true,
            &ignored,
        )?;
        let mut old = match &self.revision {
            Some(revision) => {
                compile_revision(revision, manifest, &review_options, |_| true, &ignored)?.0
            }
            None => self.read(&review_manifest, &review_options)?,
        };
        old.adopt_knowledge(&new, review_manifest.dialect.syntax());
        Ok(diff::state(&old, &new, manifest))
    }

    fn read(&self, manifest: &Manifest, options: &Options) -> Result<Snapshots> {
        let dir = self.dir(manifest, options);
        if !dir.is_dir() {
            let error = Diagnostic::fatal(format!("there are no snapshots in {}", dir.display()));
            return Err(error.help("run `delsert snapshot` first, or pass --base GIT_REV"));
        }
        let mut stored = Snapshots::read(&dir)?;
        stored.refuse_other_target(manifest)?;
        stored.follow_tests(manifest);

        // Another release's text shows only some edits. The project that it was recorded from shows
        // all, but may no longer compile.
        if stored.has_other_release()
            && let Some(commit) = git::last_commit(&dir)
        {
            let options = for_review(options.clone());
            let ignored = Diagnostics::default();
            if let Ok((recompiled, _)) =
                compile_revision(&commit, manifest, &options, |_| true, &ignored)
            {
                stored.adopt_knowledge(&recompiled, manifest.dialect.syntax());
                stored.restate(recompiled);
            }
        }
        Ok(stored)
    }
}

/// The project before and after a change.
pub struct Sides {
    pub old: Snapshots,
    pub new: Snapshots,
    /// What `new` was recorded from.
    pub scripts: Scripts,
    /// The old snapshots, the new ones and the scripts of every node, if only some are selected.
    whole: Option<(Snapshots, Snapshots, Scripts)>,
    catalog: Arc<Catalog>,
}

impl Sides {
    pub fn versions(&self) -> Versions<'_> {
        let (old, new, scripts) = match &self.whole {
            Some((old, new, scripts)) => (old, new, scripts),
            None => (&self.old, &self.new, &self.scripts),
        };
        Versions {
            old,
            new,
            scripts: &scripts.emitted,
            catalog: &self.catalog,
        }
    }
}

impl Run {
    /// Compiles the selected nodes, and meanwhile reads or compiles the baseline. Either has steps
    /// that keep only one thread busy.
    pub fn compile_both_sides(
        self,
        diagnostics: &Diagnostics,
        progress: Progress,
    ) -> Result<Sides> {
        let compile_new = || -> Result<_> {
            let (emitted, wrong_names) = self.emit(diagnostics, progress)?;
            Ok((
                Snapshots::of(&emitted, &self.manifest)?,
                emitted,
                wrong_names,
            ))
        };
        let (old, new) = rayon::join(|| self.baseline_snapshots(diagnostics), compile_new);
        let (new, emitted, wrong_names) = new?;
        let mut old = old?;
        old.adopt_knowledge(&new, self.manifest.dialect.syntax());

        let mut whole = None;
        if !self.selection.is_everything() {
            whole = Some(self.compile_whole_project()?);
        }
        let catalog = self.read_catalog()?;

        let scripts = Scripts {
            run: self,
            emitted,
            diagnostics: vec![],
            wrong_names,
        };
        Ok(Sides {
            old,
            new,
            scripts,
            whole,
            catalog,
        })
    }

    /// A change outside the selection may reach into it. A node there that does not compile stops
    /// nothing, and counts as changed.
    fn compile_whole_project(&self) -> Result<(Snapshots, Snapshots, Scripts)> {
        let manifest = &self.manifest;
        let ignored = Diagnostics::default();
        let (new, scripts) =
            compile_snapshots(manifest.clone(), self.options.clone(), |_| true, &ignored)?;
        let mut old = match &self.baseline.revision {
            Some(revision) => {
                compile_revision(revision, manifest, &self.options, |_| true, &ignored)?.0
            }
            None => self.baseline.read(manifest, &self.options)?,
        };
        old.adopt_knowledge(&new, manifest.dialect.syntax());
        Ok((old, new, scripts))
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
        let (snapshots, scripts) = compile_revision(
            revision,
            &self.manifest,
            &self.options,
            is_wanted,
            diagnostics,
        )?;
        // Only a command asks for this, and it ends soon. Freeing would add a tenth to the compile.
        mem::forget(scripts);
        Ok(snapshots)
    }
}

/// What stays the same when a node is edited. A generic test's id changes with its arguments.
fn identity(node: &Node) -> String {
    match node.resource {
        Resource::GenericTest(_) => node.script_path.clone(),
        _ => node.unique_id(),
    }
}

/// The snapshots of the project as it was at a git revision, and its scripts. `current` is the project as it is.
fn compile_revision(
    revision: &str,
    current: &Manifest,
    options: &Options,
    is_wanted: impl Fn(&Node) -> bool,
    diagnostics: &Diagnostics,
) -> Result<(Snapshots, Option<Scripts>)> {
    let checkout = git::check_out(&options.project_dir, revision)?;
    if !checkout.project_dir.join(PROJECT_FILE).is_file() {
        // The project is newer than the revision, so all of it counts as added.
        return Ok((Snapshots::default(), None));
    }
    project::refuse_other_packages(&checkout.project_dir, &options.project_dir)?;

    let options = Options {
        project_dir: checkout.project_dir.clone(),
        working_dir: Some(options.project_dir.clone()),
        ..options.clone()
    };
    let in_revision = Diagnostics::default();
    let snapshots = load(&options, &in_revision)
        .and_then(|manifest| compile_snapshots(manifest, options, is_wanted, &in_revision));

    // A node's error there is only a warning, since the change under review may be what mends it.
    for error in in_revision.take().into_iter().filter(Diagnostic::is_error) {
        diagnostics.push(Diagnostic::warning(format!(
            "a node did not compile in the revision `{revision}`, so it shows as added: {}",
            error.message
        )));
    }

    let (mut snapshots, scripts) =
        snapshots.map_err(|error| error.note(format!("in the revision `{revision}`"), None))?;
    snapshots.follow_tests(current);
    Ok((snapshots, Some(scripts)))
}

fn compile_snapshots(
    manifest: Arc<Manifest>,
    options: Options,
    is_wanted: impl Fn(&Node) -> bool,
    diagnostics: &Diagnostics,
) -> Result<(Snapshots, Scripts)> {
    let run = Run {
        selection: Selection::of(&manifest, |id| is_wanted(&manifest[id])),
        baseline: Baseline::default(),
        manifest,
        options,
    };
    let scripts = run.compile(diagnostics, NO_PROGRESS)?;
    Ok((
        Snapshots::of(&scripts.emitted, &scripts.run.manifest)?,
        scripts,
    ))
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
