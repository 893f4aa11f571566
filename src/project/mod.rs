//! A dbt project as it lies on disk: its settings, its profile, its packages and their files.

mod dbtignore;
mod digest;
mod files;
mod flags;
mod keys;
pub mod late;
mod misnamed;
mod packages;
mod profile;
mod profiles_file;
mod target;
mod text;
mod version;
mod warning_options;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use minijinja::value::ValueKind;

pub use files::{File, Role};
pub use flags::Flags;
pub use packages::{INSTALL_PATH, refuse_other_packages};
pub use profile::Profile;
pub use text::read_text;

use crate::diagnostic::{
    Diagnostic, Diagnostics, Level, Location, Result, SourceFile, invisible_name,
};
use crate::jinja::{Engine, Fields, Globals, Mode, NoProject, Render, Value, Vars, yaml};
use crate::limits;
use crate::options::Options;
use crate::settings::Adapter;

pub const PROJECT_FILE: &str = "dbt_project.yml";

#[derive(Debug)]
pub struct Project {
    /// The root project comes first.
    pub packages: Vec<Package>,
    pub profile: Profile,
    pub flags: Flags,
    pub command_line_vars: Value,
    /// `--args` of `run-operation`.
    pub operation_arguments: Value,
    /// selectors.yml and its rendered content, if the project has one.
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
        if let Some(error) = misnamed::message(dir, PROJECT_FILE, Level::Fatal) {
            return Err(error);
        }
        if !dir.join(PROJECT_FILE).is_file() {
            let error =
                Diagnostic::fatal(format!("there is no {PROJECT_FILE} in {}", dir.display()));
            return Err(error.help("run delsert inside a dbt project, or pass --project-dir"));
        }

        let vars = Vars {
            command_line: mapping_of_flag("--vars", options.vars.as_deref())?,
            ..Vars::default()
        };

        let arguments = options
            .operation
            .as_ref()
            .and_then(|it| it.arguments.as_deref());
        let operation_arguments = mapping_of_flag("--args", arguments)?;

        // The root project names the profile, so it is opened before there is a `target`.
        let render = settings_render(&vars, Value::UNDEFINED);
        let root = Package::open(dir, String::new(), &render)?;
        let profile = Profile::load(options, &root, &render, diagnostics)?;

        let render = settings_render(&vars, profile.target.clone());
        let flags = Flags::load(options, &root, &render, diagnostics)?;
        diagnostics.follow(&flags.warnings);
        misnamed::warn(options, diagnostics);
        keys::check_flags(
            &flags,
            Adapter::named(profile.dialect.facts().name),
            diagnostics,
        );

        let working_dir = options.working_dir.as_deref();
        let mut packages = packages::with_dependencies(root, working_dir, &render)?;
        keys::check_packages(&packages, &flags, &render, diagnostics)?;
        files::read_all(&mut packages, &render, diagnostics)?;
        let selectors = read_selectors(dir, &render)?;

        Ok(Self {
            packages,
            profile,
            flags,
            operation_arguments,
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
        let Some((project_file, settings)) = read_yaml(&dir.join(PROJECT_FILE), &shown)? else {
            return Err(Diagnostic::error(format!("{shown} is missing")));
        };

        let mut package = Self {
            name: String::new(),
            dir: dir.to_owned(),
            prefix,
            project_file,
            settings,
            files: vec![],
        };
        let Some(name) = package.setting("name", render)? else {
            let place = package.project_file.start();
            return Err(Diagnostic::error("the project has no `name`").at(place));
        };
        package.name = name.to_string();
        Ok(package)
    }

    /// Where a top-level key stands in dbt_project.yml.
    pub fn place_of(&self, key: &str) -> Location {
        self.project_file.start().key(key)
    }

    /// One top-level key of dbt_project.yml, rendered.
    pub fn setting(&self, key: &str, render: &Render) -> Result<Option<Value>> {
        let Some(written) = self.settings.field(key) else {
            return Ok(None);
        };
        let place = self.place_of(key);
        render
            .settings_except(&written, &place, &late::in_project_file)
            .map(Some)
    }

    /// A top-level key that is true or false, and false if it is not set.
    pub fn flag(&self, key: &str, render: &Render) -> Result<bool> {
        match self.setting(key, render)? {
            Some(given) if given.kind() != ValueKind::Bool => {
                let error =
                    Diagnostic::error(format!("`{key}` takes `true` or `false`, not {given:?}"));
                Err(error.at(self.place_of(key)))
            }
            given => Ok(given.is_some_and(|given| given.is_true())),
        }
    }
}

/// Renders the project's own settings, which see variables and `target` but no macros or nodes.
fn settings_render(vars: &Vars, target: Value) -> Render {
    let globals = Globals {
        vars: vars.clone(),
        target,
        ..Globals::default()
    };
    Engine::new(globals).with(Arc::new(NoProject), "", Mode::Setting)
}

fn read_selectors(dir: &Path, render: &Render) -> Result<Option<(Arc<SourceFile>, Value)>> {
    let Some((file, written)) = read_yaml(&dir.join("selectors.yml"), "selectors.yml")? else {
        return Ok(None);
    };
    let rendered = render.settings(&written, &file.start(), &["description"])?;
    Ok(Some((file, rendered)))
}

/// A YAML file that must be a mapping, if it is there. `shown` is its path in messages.
fn read_yaml(path: &Path, shown: &str) -> Result<Option<(Arc<SourceFile>, Value)>> {
    if !path.is_file() {
        return Ok(None);
    }
    let file = SourceFile::new(shown, read_text(path, shown, limits::FILE_BYTES)?);
    let content = mapping(&file)?;
    Ok(Some((file, content)))
}

/// The content of a YAML file, which must be a mapping or empty.
fn mapping(file: &Arc<SourceFile>) -> Result<Value> {
    let value = yaml::read(file)?;
    refuse_false_indentation(file)?;
    match value.kind() {
        ValueKind::Map | ValueKind::None => Ok(value),
        kind => {
            let message = format!("expected keys and values, found a {kind}");
            Err(Diagnostic::error(message)
                .at(file.start())
                .blaming_false_space())
        }
    }
}

/// To YAML, a no-break space before a key is part of its name. The key would be lost, and so might
/// those that were meant to be its siblings.
fn refuse_false_indentation(file: &Arc<SourceFile>) -> Result<()> {
    let name_of_first =
        |text: &str| invisible_name(text.trim_start_matches([' ', '-']).chars().next()?);
    let is_suspect = |line| name_of_first(line).is_some();
    if file.text.is_ascii() || !file.text.lines().any(is_suspect) {
        return Ok(());
    }

    for key in file.yaml_keys() {
        if let Some(name) = file.text.get(key.span.clone()).and_then(name_of_first) {
            let error = Diagnostic::error(format!("this key starts with {name}")).at(key);
            return Err(error.help("indent YAML with plain spaces"));
        }
    }
    Ok(())
}

fn mapping_of_flag(flag: &str, text: Option<&str>) -> Result<Value> {
    let Some(text) = text else {
        return Ok(Value::UNDEFINED);
    };
    mapping(&SourceFile::new(flag, text)).map_err(|error| {
        error
            .with_level(Level::Fatal)
            .help(format!("write it as {flag} '{{name: value}}'"))
    })
}
