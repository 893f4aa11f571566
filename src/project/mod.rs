//! A dbt project as it lies on disk: its settings, its profile, its packages and their files.

mod files;
mod packages;
mod profile;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use minijinja::value::ValueKind;

pub use files::{File, Role, read_text};
pub use packages::refuse_other_packages;
pub use profile::Profile;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, SourceFile};
use crate::jinja::yaml;
use crate::jinja::{Engine, Fields, Globals, Mode, NoProject, Render, Value, Vars};
use crate::options::Options;

pub const PROJECT_FILE: &str = "dbt_project.yml";
/// Keys whose Jinja is rendered when a node uses them, not when the file is read.
pub const RENDERED_LATE: &[&str] = &[
    "vars",
    "on-run-start",
    "on-run-end",
    "query-comment",
    "pre-hook",
    "post-hook",
    "pre_hook",
    "post_hook",
    "sql_header",
    "description",
    "tests",
    "data_tests",
    "filter",
    "loaded_at_query",
];

#[derive(Debug)]
pub struct Project {
    /// The root project comes first.
    pub packages: Vec<Package>,
    pub profile: Profile,
    pub command_line_vars: Value,
    pub selectors: Option<(Arc<SourceFile>, Value)>,
}

#[derive(Debug)]
pub struct Package {
    pub name: String,
    pub dir: PathBuf,
    /// What messages put before the paths of its files.
    prefix: String,
    pub project_file: Arc<SourceFile>,
    /// Its dbt_project.yml, not yet rendered.
    pub settings: Value,
    pub files: Vec<File>,
}

impl Project {
    /// Fails where nothing more can be read. Faults of single files go to `diagnostics`.
    pub fn load(options: &Options, diagnostics: &Diagnostics) -> Result<Self> {
        let dir = &options.project_dir;
        if !dir.join(PROJECT_FILE).is_file() {
            let error =
                Diagnostic::fatal(format!("there is no {PROJECT_FILE} in {}", dir.display()));
            return Err(error.help("run delsert inside a dbt project, or pass --project-dir"));
        }
        let vars = Vars {
            command_line: command_line_vars(options.vars.as_deref())?,
            ..Vars::default()
        };
        let settings = |target| {
            Engine::new(Globals {
                vars: vars.clone(),
                target,
                ..Globals::default()
            })
            .with(Arc::new(NoProject), "", Mode::Setting)
        };
        let before_profile = settings(Value::UNDEFINED);
        let root = Package::open(dir, String::new(), &before_profile)?;
        let profile = Profile::load(options, &root, &before_profile)?;
        let render = settings(profile.target.clone());
        let mut packages =
            packages::with_dependencies(root, options.working_dir.as_deref(), &render)?;
        files::read_all(&mut packages, &render, diagnostics)?;
        let selectors = read_yaml(&dir.join("selectors.yml"), "selectors.yml")?;
        let selectors = selectors
            .map(|(file, value)| {
                Ok((
                    file.clone(),
                    render.settings(&value, &file.start(), &["description"])?,
                ))
            })
            .transpose()?;
        Ok(Self {
            packages,
            profile,
            command_line_vars: vars.command_line,
            selectors,
        })
    }

    pub fn root(&self) -> &Package {
        &self.packages[0]
    }
}

impl Package {
    fn open(dir: &Path, prefix: String, render: &Render) -> Result<Self> {
        let shown = format!("{prefix}{PROJECT_FILE}");
        let (project_file, settings) = read_yaml(&dir.join(PROJECT_FILE), &shown)?
            .ok_or_else(|| Diagnostic::error(format!("{shown} is missing")))?;
        let mut package = Self {
            name: String::new(),
            dir: dir.to_owned(),
            prefix,
            project_file,
            settings,
            files: vec![],
        };
        let unnamed =
            || Diagnostic::error("the project has no `name`").at(package.project_file.start());
        package.name = package
            .setting("name", render)?
            .ok_or_else(unnamed)?
            .to_string();
        Ok(package)
    }

    /// One top-level key of dbt_project.yml, rendered.
    pub fn setting(&self, key: &str, render: &Render) -> Result<Option<Value>> {
        self.settings
            .field(key)
            .map(|value| {
                render.settings(&value, &self.project_file.start().find(key), RENDERED_LATE)
            })
            .transpose()
    }
}

/// A YAML file that must be a mapping, if it is there.
fn read_yaml(path: &Path, shown: &str) -> Result<Option<(Arc<SourceFile>, Value)>> {
    if !path.is_file() {
        return Ok(None);
    }
    let file = SourceFile::new(shown, read_text(path, shown, crate::limits::FILE_BYTES)?);
    Ok(Some((file.clone(), mapping(&file)?)))
}

fn mapping(file: &Arc<SourceFile>) -> Result<Value> {
    match yaml::read(file)? {
        value if matches!(value.kind(), ValueKind::Map | ValueKind::None) => Ok(value),
        value => Err(Diagnostic::error(format!(
            "expected keys and values, found a {}",
            value.kind()
        ))
        .at(file.start())),
    }
}

fn command_line_vars(text: Option<&str>) -> Result<Value> {
    let usage = |error: Diagnostic| {
        error
            .with_level(crate::diagnostic::Level::Fatal)
            .help("write it as --vars '{name: value}'")
    };
    text.map_or(Ok(Value::UNDEFINED), |text| {
        mapping(&SourceFile::new("--vars", text)).map_err(usage)
    })
}
