//! `delsert source freshness`.

use super::commands::select;
use super::console::{Console, print_text};
use super::flags::RunFlags;
use super::summary::counted;
use super::{Exit, Outcome};
use crate::diagnostic::Diagnostic;
use crate::manifest::{Kind, Manifest, Phase};
use crate::options::{Inputs, Options};
use crate::output;

const RUNS_HOOKS: &str = "source_freshness_run_project_hooks";

pub(super) fn freshness(flags: &RunFlags, console: &Console) -> Outcome {
    flags.inputs.refuse("source freshness")?;
    let options = Options {
        inputs: Inputs::default(),
        ..flags.options()
    };
    let run = select(flags.baseline(), options, console)?;
    let manifest = &run.manifest;
    let diagnostics = &console.diagnostics;

    let mut sources = vec![];
    for &id in &run.selection.nodes {
        if manifest[id].kind() == Kind::Source {
            diagnostics.extend(manifest[id].errors.clone());
            sources.extend(diagnostics.keep(manifest.freshness(id)).flatten());
        }
    }
    if sources.is_empty() && !diagnostics.any(Diagnostic::is_error) {
        let warning = "no selected source has `warn_after` or `error_after`";
        diagnostics.push(Diagnostic::warning(warning).event("NothingToDo"));
    }
    if has_hooks(manifest) && manifest.flags.written.resolved_switch(RUNS_HOOKS)? != Some(false) {
        let warning = "this script only reads, so it leaves out `on-run-start` and `on-run-end`, which dbt runs";
        let help =
            format!("set `{RUNS_HOOKS}: false` under `flags:` if the check does not need them");
        diagnostics.push(Diagnostic::warning(warning).help(help));
    }

    let script = output::freshness(manifest, &run.selection, &sources)?;
    console.stop_on_errors()?;

    let tables = counted(sources.len(), "source table");
    let dialect = manifest.dialect.facts().name;
    console.finish(&format!("Wrote a check of {tables} for {dialect}"));

    print_text(&script)?;
    Ok(Exit::Done)
}

fn has_hooks(manifest: &Manifest) -> bool {
    let mut nodes = manifest.nodes.iter();
    nodes.any(|node| node.is_hook(Phase::RunStart) || node.is_hook(Phase::RunEnd))
}
