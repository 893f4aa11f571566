//! Files that were saved under nearly the name that dbt reads, such as `profiles.yaml`.
//!
//! dbt passes over them, and so do we. The compile would then go on without their settings, so
//! each gets a message.

use std::fs;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, Level, Location};
use crate::options::Options;

/// The files at the top of a project that it can do without.
const OPTIONAL_FILES: [&str; 3] = ["packages.yml", "dependencies.yml", "selectors.yml"];

pub(super) fn warn(options: &Options, diagnostics: &Diagnostics) {
    let mut wanted = OPTIONAL_FILES.to_vec();
    if options.profiles_dir.is_none() {
        wanted.push(super::profiles_file::PROFILES_FILE);
    }

    for name in wanted {
        diagnostics.extend(message(&options.project_dir, name, Level::Warning));
    }
}

/// `None` unless `dir` lacks the file `wanted`, and has one with nearly that name.
pub(super) fn message(dir: &Path, wanted: &str, level: Level) -> Option<Diagnostic> {
    if dir.join(wanted).is_file() {
        return None;
    }

    let entries = fs::read_dir(dir).ok()?.flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let found = names
        .filter(|name| name != wanted && as_dbt_spells(name) == wanted)
        .min()?;

    let message = Diagnostic::new(level, format!("as in dbt, {found} is not read"));
    let help = format!("rename it to {wanted}");
    Some(message.at(Location::of_line(found, 1)).help(help))
}

/// Notepad adds `.txt` to an extension that it does not know.
fn as_dbt_spells(name: &str) -> String {
    let name = name.to_lowercase();
    name.trim_end_matches(".txt").replace(".yaml", ".yml")
}
