//! `snapshot`, `diff` and `migrate`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use anstream::AutoStream;

use super::arguments::{FailOn, MigrateFlags};
use super::commands::{compile, select};
use super::console::{Console, print};
use super::flags::RunFlags;
use super::{Exit, Outcome, Stop, summary};
use crate::diagnostic::{Diagnostic, Level, Result};
use crate::diff::{self, Diff, Format, Invocation, Snapshots};
use crate::options::Options;
use crate::output::MigrationScript;
use crate::pipeline::{Run, for_review};

pub(super) fn options(flags: &RunFlags) -> Result<Options> {
    flags
        .baseline()
        .with_recorded_target(for_review(flags.options()))
}

pub(super) fn snapshot(flags: &RunFlags, console: &Console) -> Outcome {
    flags.inputs.refuse("snapshot")?;
    let scripts = compile(flags, options(flags)?, console)?;
    let run = &scripts.run;
    let snapshots = ManuallyDrop::new(Snapshots::of(&scripts.emitted, &run.manifest)?);

    let dir = run.baseline.dir(&run.manifest, &run.options);
    if run.options.target.is_some()
        && !run.options.target_is_recorded
        && let Some(mismatch) = diff::other_target(&diff::recorded_targets(&dir), &run.manifest)
    {
        if !run.selection.is_everything() {
            snapshots.refuse_to_split(&dir, &run.manifest)?;
        }
        console
            .diagnostics
            .push(change_of_target(mismatch, flags, run)?);
    }
    let changes = snapshots.write(&dir, &run.manifest, &run.selection)?;

    let nodes = summary::nodes(&scripts);
    let files = summary::files(&dir, &changes);
    console.finish(&format!("Recorded {nodes} in {files}"));
    Ok(Exit::Done)
}

/// Snapshots move to another target only all together, and only on purpose. Returns the warning that they do.
fn change_of_target(mismatch: Diagnostic, flags: &RunFlags, run: &Run) -> Result<Diagnostic> {
    if flags.has_target_of_environment() {
        let help =
            "the environment names this target: unset that, or pass the recorded one with --target";
        return Err(mismatch.help(help));
    }
    if !run.selection.is_everything() {
        return Err(
            mismatch.help("pass the target that they were recorded for, or select every node")
        );
    }
    let warning = mismatch.with_level(Level::Warning);
    Ok(warning.note("all of them now follow the new target", None))
}

/// Nothing here is freed, since that would take a tenth of the run just before the exit.
pub(super) fn diff(
    flags: &RunFlags,
    format: Format,
    fail_on: FailOn,
    console: &Console,
) -> Outcome {
    flags.inputs.refuse("diff")?;
    let run = select(flags.baseline(), options(flags)?, console)?;
    // A file that could not be read would make its nodes and their config seem removed.
    if console.diagnostics.any(Diagnostic::is_error) {
        return Err(Stop::EarlierErrors);
    }

    let sides = run.compile_both_sides(&console.diagnostics, &console.progress())?;
    let mut sides = ManuallyDrop::new(sides);
    let wrong_names = std::mem::take(&mut sides.wrong_names);
    let run = &sides.run;
    let mut diff = ManuallyDrop::new(Diff::new(
        &sides.old,
        &sides.new,
        &run.manifest,
        &run.selection,
        sides.versions(),
    ));

    // A hazard already tells of these columns, so a query that still reads one is only a warning.
    let with_hazard = diff.columns_with_hazard();
    for wrong in wrong_names {
        if with_hazard.contains(&wrong.name.to_lowercase()) {
            console.diagnostics.push(wrong.in_review());
        } else {
            console.diagnostics.push(wrong.message);
        }
    }
    diff.errors = console.flush();
    diff.errors.retain(Diagnostic::is_error);

    // A review leaves out these flags, which the commands for a real run need.
    let options = Options {
        standalone: flags.options().standalone,
        test_before_commit: flags.options().test_before_commit,
        ..run.options.clone()
    };
    let invocation = Invocation {
        options: &options,
        revision: run.baseline.revision.as_deref(),
        snapshot_dir: run.baseline.snapshot_dir.as_deref(),
    };
    print_report(&diff.report(format, &invocation))?;

    if !diff.errors.is_empty() {
        return Ok(Exit::Trouble);
    }
    let fails = match fail_on {
        FailOn::Change => !diff.changes.is_empty(),
        FailOn::Hazard => diff.hazard_count() > 0,
        FailOn::Never => false,
    };
    Ok(if fails { Exit::Failed } else { Exit::Done })
}

/// The script is for the target that a compile would take, whichever the snapshots are of.
pub(super) fn migrate(flags: &MigrateFlags, console: &Console) -> Outcome {
    flags.run.inputs.refuse("migrate")?;
    let options = for_review(flags.run.options());
    let run = select(flags.run.baseline(), options, console)?;
    console.stop_on_errors()?;

    let sides = run.compile_both_sides(&console.diagnostics, &console.progress())?;
    let sides = ManuallyDrop::new(sides);
    let wrong_names = sides.wrong_names.iter().map(|it| it.message.clone());
    console.diagnostics.extend(wrong_names);
    console.stop_on_errors()?;

    let run = &sides.run;
    let migration = diff::migration::migration(&diff::migration::Request {
        versions: sides.versions(),
        manifest: &run.manifest,
        options: &run.options,
        selection: &run.selection,
        allows_drops: flags.allow_drops,
        is_recorded: run.baseline.revision.is_none(),
    })?;
    for left in &migration.left {
        console.diagnostics.push(Diagnostic::warning(left));
    }
    console.stop_on_errors()?;

    let steps = summary::counted(migration.alterations.len(), "step");
    let script = MigrationScript::new(migration, &run.manifest, flags.dry_run)?;
    console.finish(&format!(
        "Wrote a migration of {steps} for {}",
        run.manifest.dialect.facts().name
    ));

    print(|out| script.write_to(out))?;
    Ok(Exit::Done)
}

fn print_report(report: &str) -> Result<()> {
    // This stream strips the report's colours, unless standard output wants them.
    let mut shown = AutoStream::new(vec![], AutoStream::choice(&io::stdout()));
    print(|out| {
        shown.write_all(report.as_bytes())?;
        out.write_all(&shown.into_inner())
    })
}

/// A program that posts the report gets one even from a diff that could not compare.
pub(super) fn print_failure(mut messages: Vec<Diagnostic>, format: Format) {
    messages.retain(Diagnostic::is_error);
    // The command has failed already, so one more error would change nothing.
    let _ = print_report(&diff::report_of_failure(&messages, format));
}
