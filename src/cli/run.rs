//! What the commands share: a loaded project with its selection, and the baseline to compare it with.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::Arc;

use super::Outcome;
use super::arguments::ProjectFlags;
use super::console::Console;
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result};
use crate::diff::{self, Snapshots};
use crate::emit::Emitted;
use crate::manifest::Manifest;
use crate::options::{Clock, Options};
use crate::select::{Selection, Selector};

/// The time that templates see in a snapshot: noon on 1 January 2000, UTC.
const SNAPSHOT_CLOCK: jiff::Timestamp = jiff::Timestamp::constant(946_728_000, 0);

pub struct Run<'a> {
    pub flags: &'a ProjectFlags,
    pub options: Options,
    /// Freeing a large project just before the exit would take a tenth of the run.
    pub manifest: ManuallyDrop<Arc<Manifest>>,
    pub selection: Selection,
    console: &'a Console,
}

/// The options under which SQL is the same on any day, and for any kind of run.
pub fn for_review(options: Options) -> Options {
    Options {
        clock: if options.clock.pinned {
            options.clock
        } else {
            Clock {
                now: SNAPSHOT_CLOCK,
                pinned: true,
            }
        },
        full_refresh: false,
        store_failures: false,
        event_times: None,
        ..options
    }
}

impl<'a> Run<'a> {
    pub fn start(flags: &'a ProjectFlags, options: Options, console: &'a Console) -> Outcome<Self> {
        if options.event_times.is_some_and(|(start, end)| start >= end) {
            return Err(Some(Diagnostic::fatal(
                "--event-time-start must be before --event-time-end",
            )));
        }
        let manifest = ManuallyDrop::new(crate::load(&options, &console.diagnostics)?);
        console.dialect.get_or_init(|| manifest.dialect);
        let mut run = Self {
            flags,
            selection: Selection::of(&manifest, |_| false),
            manifest,
            options,
            console,
        };
        let state = Selector::of(&run.options.criteria, run.manifest.selectors.as_ref())?
            .uses_state()
            .then(|| run.state())
            .transpose()?;
        run.selection = Selection::new(
            &run.manifest,
            &run.options.criteria,
            state.as_ref(),
            &console.diagnostics,
        )?;
        Ok(run)
    }

    pub fn scripts(&self) -> Outcome<ManuallyDrop<Vec<Emitted>>> {
        let (catalog, console) = (
            crate::read_catalog(&self.manifest, &self.options)?,
            self.console,
        );
        let (scripts, _) = crate::scripts(
            &self.manifest,
            &self.selection,
            &catalog,
            &self.options,
            &console.diagnostics,
            &|done, total| console.progress(done, total),
        );
        console.checkpoint().map(|()| ManuallyDrop::new(scripts))
    }

    /// The catalog so far, for a probe: the shell may already have emptied the file that it is to replace.
    pub fn catalog_if_any(&self) -> Result<Arc<Catalog>> {
        crate::read_catalog(&self.manifest, &self.options).or_else(|error| {
            if error.level == Level::Fatal {
                Err(error)
            } else {
                Ok(Arc::default())
            }
        })
    }

    pub fn snapshot_dir(&self) -> PathBuf {
        self.flags
            .snapshot_dir
            .clone()
            .unwrap_or_else(|| self.options.project_dir.join("sql-snapshots"))
            .join(self.manifest.dialect.facts().name)
    }

    /// The snapshots to compare with. From a revision, only the nodes that pass `wanted` have to compile.
    pub fn baseline(
        &self,
        options: &Options,
        wanted: impl Fn(&Manifest, crate::manifest::NodeId) -> bool,
        diagnostics: &Diagnostics,
    ) -> Result<Snapshots> {
        let Some(revision) = &self.flags.base else {
            let missing = Diagnostic::fatal(format!(
                "there are no snapshots in {}",
                self.snapshot_dir().display()
            ))
            .help("run `delsert snapshot` first, or pass --base GIT_REV");
            return if self.snapshot_dir().is_dir() {
                Snapshots::read(&self.snapshot_dir())
            } else {
                Err(missing)
            };
        };
        let checkout = diff::git::check_out(&options.project_dir, revision)?;
        if !checkout
            .project_dir
            .join(crate::project::PROJECT_FILE)
            .is_file()
        {
            return Ok(Snapshots::default());
        }
        crate::project::refuse_other_packages(&checkout.project_dir, &options.project_dir)?;
        let options = Options {
            project_dir: checkout.project_dir.clone(),
            working_dir: Some(options.project_dir.clone()),
            ..options.clone()
        };
        let at_base = Diagnostics::default();
        let in_revision =
            |error: Diagnostic| error.note(format!("in the revision `{revision}`"), None);
        let snapshots = crate::load(&options, &at_base).and_then(|manifest| {
            snapshots(
                &manifest,
                &Selection::of(&manifest, |id| wanted(&manifest, id)),
                &options,
                &at_base,
            )
        });
        // The change under review may be the one that mends it.
        let excused = |error: Diagnostic| {
            Diagnostic::warning(format!(
                "a node did not compile in the revision `{revision}`, so it shows as added: {}",
                error.message
            ))
        };
        diagnostics.extend(
            at_base
                .take()
                .into_iter()
                .filter(Diagnostic::is_error)
                .map(excused),
        );
        snapshots.map_err(in_revision)
    }

    /// What differs from the baseline. A node that does not compile, then or now, counts as different.
    fn state(&self) -> Result<crate::select::State> {
        let (options, ignored) = (for_review(self.options.clone()), Diagnostics::default());
        let same_nodes =
            !self.options.full_refresh && self.manifest.nodes.iter().all(|node| !node.reads_clock);
        let manifest = if same_nodes {
            Arc::clone(&self.manifest)
        } else {
            crate::load(&options, &ignored)?
        };
        let new = snapshots(
            &manifest,
            &Selection::of(&manifest, |_| true),
            &options,
            &ignored,
        )?;
        Ok(diff::state(
            &self.baseline(&options, |_, _| true, &ignored)?,
            &new,
            &self.manifest,
        ))
    }
}

fn snapshots(
    manifest: &Arc<Manifest>,
    selection: &Selection,
    options: &Options,
    diagnostics: &Diagnostics,
) -> Result<Snapshots> {
    let (scripts, _) = crate::scripts(
        manifest,
        selection,
        &crate::read_catalog(manifest, options)?,
        options,
        diagnostics,
        &|_, _| {},
    );
    Snapshots::of(&scripts, manifest)
}
