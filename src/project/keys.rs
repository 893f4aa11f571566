//! Holding the keys of dbt_project.yml, of its flags and of the profile against the table of settings.

use super::{Flags, Package, version};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Result};
use crate::jinja::{Fields, Render, Value};
use crate::limits;
use crate::settings::{self, Adapter, FLAGS, PROJECT};

/// Warns of the keys of `mapping` that are near one of `known`. `locate` gives a key's place.
pub(super) fn warn_of_misspellings<'a>(
    mapping: &Value,
    known: impl Iterator<Item = &'a str> + Clone,
    locate: impl Fn(&str) -> Location,
    diagnostics: &Diagnostics,
) {
    let warnings = mapping.entries().into_iter().filter_map(|(key, _)| {
        let key = key.as_str()?;
        let meant = settings::near(key, known.clone())?;
        Some(settings::misspelling(key, meant).at(locate(key)))
    });
    diagnostics.extend(warnings.take(limits::MISSPELLINGS));
}

/// The root project comes first. The mistakes of other packages are not the user's to mend.
pub(super) fn check_packages(
    packages: &[Package],
    flags: &Flags,
    render: &Render,
    diagnostics: &Diagnostics,
) -> Result<()> {
    let root = &packages[0];
    warn_of_misspellings(
        &root.settings,
        PROJECT.names(),
        |key| root.place_of(key),
        diagnostics,
    );

    for package in packages {
        for (key, refusal) in PROJECT.refusals() {
            if package
                .setting(key, render)?
                .is_some_and(|value| value.is_true())
            {
                let error = Diagnostic::error(refusal.message(&format!("`{key}`")));
                diagnostics.push(error.at(package.place_of(key)));
            }
        }
        if flags.version_check {
            diagnostics.extend(version::check(package, render)?);
        }
    }

    let has_hooks = packages
        .iter()
        .any(|package| !package.settings.list("on-run-start").is_empty());
    if has_hooks && flags.asks_to_outlive_failed_hooks {
        let warning = Diagnostic::warning(
            "no script runs after a failed `on-run-start` hook, although this is off",
        )
        .help("compile with --keep-going");
        diagnostics.push(warning.at(flags.written.place.find("skip_nodes_if_on_run_start_fails")));
    }
    Ok(())
}

pub(super) fn check_flags(flags: &Flags, adapter: &Adapter, diagnostics: &Diagnostics) {
    let written = &flags.written;
    let known = FLAGS.names().chain(adapter.flags.names());
    warn_of_misspellings(
        &written.values,
        known,
        |key| written.place.find(key),
        diagnostics,
    );

    for (key, refusal) in FLAGS.refusals().chain(adapter.flags.refusals()) {
        if written.values.is_on(key) {
            let error = Diagnostic::error(refusal.message(&format!("the flag `{key}`")));
            diagnostics.push(error.at(written.place.find(key)));
        }
    }
}
