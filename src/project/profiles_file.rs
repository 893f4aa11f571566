//! Finding profiles.yml, and in it the output to compile for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{mapping, misnamed, read_text};
use crate::diagnostic::{Diagnostic, Level, Location, Result, SourceFile, listed};
use crate::jinja::{Fields, Render, Value};
use crate::limits;
use crate::options::Options;

pub(super) const PROFILES_FILE: &str = "profiles.yml";

/// One output of profiles.yml, not yet rendered.
pub(super) struct Output {
    pub name: String,
    pub fields: Value,
    pub place: Location,
}

/// The output of the chosen target, or `None` if the compile goes on without a profile.
pub(super) fn find_output(
    options: &Options,
    profile_name: Option<&str>,
    render: &Render,
) -> Result<Option<Output>> {
    let Some(path) = find_file(options)? else {
        // The scripts would be for the default engine and schema, and not for that file's.
        if options.dialect.is_none()
            && let Some(error) =
                misnamed::message(&options.project_dir, PROFILES_FILE, Level::Error)
        {
            return Err(error);
        }
        return Ok(None);
    };
    let file = read_private(&path)?;
    let profiles = mapping(&file)?;

    let Some(name) = profile_name else {
        return Ok(None);
    };
    if let Some(profile) = profiles.field(name) {
        return choose_output(&profile, &file.start().key(name), options, render).map(Some);
    }

    // --dialect does instead of a profile, unless the command line also asks for one.
    if options.dialect.is_some() && options.profile.is_none() {
        return Ok(None);
    }
    Err(
        Diagnostic::error(format!("there is no profile named `{name}`"))
            .at(file.start())
            .help("pass --dialect and --schema to compile without one")
            .suggest(name, keys(&profiles)),
    )
}

/// The mapping under the file's `config:`, where projects had their flags before dbt 1.8, and its place.
pub(super) fn older_flags(options: &Options) -> Result<Option<(Value, Location)>> {
    let Some(path) = find_file(options)? else {
        return Ok(None);
    };
    let file = read_private(&path)?;
    let flags = mapping(&file)?
        .field("config")
        .filter(|flags| !flags.entries().is_empty());
    Ok(flags.map(|flags| (flags, file.start().key("config"))))
}

/// Without --profiles-dir, it looks in the current folder, in the project and in ~/.dbt.
fn find_file(options: &Options) -> Result<Option<PathBuf>> {
    if let Some(given) = &options.profiles_dir {
        let path = given.join(PROFILES_FILE);
        if !path.is_file() {
            let message = format!("there is no {PROFILES_FILE} in {}", given.display());
            return Err(Diagnostic::fatal(message));
        }
        return Ok(Some(path));
    }

    let project_dir = options.working_dir.as_ref().unwrap_or(&options.project_dir);
    let mut folders = vec![PathBuf::from("."), project_dir.clone()];
    if let Some(home) = std::env::home_dir() {
        folders.push(home.join(".dbt"));
    }
    let mut paths = folders.iter().map(|folder| folder.join(PROFILES_FILE));
    Ok(paths.find(|path| path.is_file()))
}

/// The file may hold passwords, so messages never show its lines.
fn read_private(path: &Path) -> Result<Arc<SourceFile>> {
    let shown = path.strip_prefix(".").unwrap_or(path).display().to_string();
    let text = read_text(path, &shown, limits::FILE_BYTES)?;
    Ok(SourceFile::private(shown, text))
}

fn choose_output(
    profile: &Value,
    place: &Location,
    options: &Options,
    render: &Render,
) -> Result<Output> {
    let name = match (&options.target, profile.field("target")) {
        (Some(given), _) => given.clone(),
        (None, Some(default)) => render
            .settings(&default, &place.find("target"), &[])?
            .to_string(),
        (None, None) => "default".into(),
    };

    let outputs = profile.field("outputs").unwrap_or_default();
    let Some(fields) = outputs.field(&name) else {
        let targets = listed(keys(&outputs));
        let error = Diagnostic::error(format!("the profile has no target named `{name}`"))
            .at(place.clone());
        if options.target_is_recorded {
            let help =
                format!("add it, even with no password, or choose one of {targets} with --target");
            return Err(error
                .note("the snapshots were recorded for it", None)
                .help(help));
        }
        return Err(error.help(format!("its targets are {targets}")));
    };
    let place = place.key("outputs").key(&name);
    Ok(Output {
        name,
        fields,
        place,
    })
}

fn keys(dict: &Value) -> impl Iterator<Item = String> {
    dict.entries().into_iter().map(|(key, _)| key.to_string())
}
