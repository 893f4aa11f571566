//! The profile: which engine, database and schema to compile for. Its passwords are never rendered.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Package, mapping, read_text};
use crate::diagnostic::{Diagnostic, Location, Result, SourceFile, listed};
use crate::dialect::{self, Dialect, ProfileEntry, ProfileFields};
use crate::ir::Setting;
use crate::jinja::{Fields, Map, Render, Value};
use crate::limits;
use crate::options::Options;

/// The further fields that templates may read from `target`.
const PUBLIC_FIELDS: [&str; 11] = [
    "host",
    "server",
    "port",
    "user",
    "username",
    "threads",
    "role",
    "search_path",
    "path",
    "schemas_and_paths",
    "schema_directory",
];

#[derive(Debug)]
pub struct Profile {
    pub dialect: &'static dyn Dialect,
    /// Empty where names need none.
    pub database: String,
    pub schema: String,
    /// The settings that it asks of each session, such as a role.
    pub session: Vec<Setting>,
    /// What templates see as `target`.
    pub target: Value,
}

/// One output of profiles.yml.
struct Output {
    name: String,
    fields: Value,
    place: Location,
}

/// The fields of the chosen output, if there is one.
struct RenderedFields<'a> {
    output: Option<&'a Output>,
    render: &'a Render,
}

impl RenderedFields<'_> {
    fn value(&self, field: &str) -> Result<Option<Value>> {
        let Some(output) = self.output else {
            return Ok(None);
        };
        let Some(written) = output.fields.field(field) else {
            return Ok(None);
        };
        self.render
            .settings(&written, &output.place.find(field), &[])
            .map(Some)
    }
}

impl ProfileFields for RenderedFields<'_> {
    fn text(&self, field: &str) -> Result<Option<String>> {
        Ok(self
            .value(field)?
            .filter(|value| !value.is_none())
            .map(|value| value.to_string()))
    }

    fn entries(&self, field: &str) -> Result<Vec<ProfileEntry>> {
        let Some(output) = self.output else {
            return Ok(vec![]);
        };
        let written = output.fields.field(field).unwrap_or_default();

        let mut entries = vec![];
        if written.kind() == minijinja::value::ValueKind::Map {
            for (name, value) in written.entries() {
                let rendered = self
                    .render
                    .settings(&value, &output.place.find(field), &[])
                    .ok();
                entries.push(ProfileEntry {
                    name: name.to_string(),
                    value: rendered.map(|value| value.to_string()),
                });
            }
        } else {
            // The whole mapping may come from Jinja.
            for (name, value) in self.value(field)?.unwrap_or_default().entries() {
                entries.push(ProfileEntry {
                    name: name.to_string(),
                    value: Some(value.to_string()),
                });
            }
        }
        Ok(entries)
    }
}

impl Profile {
    pub(super) fn load(options: &Options, root: &Package, render: &Render) -> Result<Self> {
        let profile_name = options.profile.clone().map_or_else(
            || {
                Ok(root
                    .setting("profile", render)?
                    .map(|name| name.to_string()))
            },
            |name| Ok(Some(name)),
        )?;
        let output = find_output(options, profile_name.as_deref(), render)?;
        let fields = RenderedFields {
            output: output.as_ref(),
            render,
        };
        let text = |key: &str| fields.text(key);

        let profile_type = if options.dialect.is_some() {
            text("type").unwrap_or_default()
        } else {
            text("type")?
        };
        let dialect = match options.dialect.as_ref().or(profile_type.as_ref()) {
            Some(name) => dialect::named(name).ok_or_else(|| {
                let error = Diagnostic::error(format!("delsert has no dialect for `{name}`"))
                    .help(format!("the dialects are {}", listed(dialect::names())));
                output
                    .iter()
                    .fold(error, |error, output| error.at(output.place.find("type")))
            })?,
            None if output.is_some() => {
                return Err(Diagnostic::error("the profile's target has no `type`")
                    .help("add one, or pass --dialect"));
            }
            None => dialect::DEFAULT,
        };
        // A profile for another engine has nothing to say about this one's database.
        let same_engine = profile_type
            .as_deref()
            .and_then(dialect::named)
            .is_some_and(|named| named.facts().name == dialect.facts().name);
        let schema = options.schema.clone().map_or_else(
            || {
                if same_engine || dialect.facts().creates_schemas {
                    text("schema")
                } else {
                    Ok(None)
                }
            },
            |given| Ok(Some(given)),
        )?;
        let schema = schema.or(dialect.facts().default_schema.map(String::from));
        let schema = schema.ok_or_else(|| {
            Diagnostic::error("no schema is set")
                .help("set `schema` in the profile, or pass --schema")
        })?;
        let database = match &options.database {
            Some(given) => given.clone(),
            None if same_engine => dialect.database(&fields)?.unwrap_or_default(),
            None => String::new(),
        };

        let session = if same_engine {
            dialect.session(&fields)?
        } else {
            vec![]
        };

        let name = output
            .as_ref()
            .map(|output| output.name.clone())
            .or(options.target.clone())
            .unwrap_or("default".into());
        let database_value =
            || Value::from(Some(database.as_str()).filter(|name| !name.is_empty()));
        let mut target = Map::from_iter([
            ("name".into(), name.as_str().into()),
            ("target_name".into(), name.into()),
            ("profile_name".into(), profile_name.into()),
            ("type".into(), dialect.facts().name.into()),
            ("schema".into(), schema.as_str().into()),
            ("database".into(), database_value()),
            ("dbname".into(), database_value()),
        ]);
        for key in PUBLIC_FIELDS {
            // A field that cannot be rendered fails only the template that reads it.
            target.extend(
                fields
                    .value(key)
                    .unwrap_or_else(|error| Some(minijinja::Error::from(error).into()))
                    .map(|value| (key.into(), value)),
            );
        }
        Ok(Self {
            dialect,
            database,
            schema,
            session,
            target: Value::from_object(target),
        })
    }
}

fn find_output(
    options: &Options,
    profile_name: Option<&str>,
    render: &Render,
) -> Result<Option<Output>> {
    let folders: Vec<PathBuf> = match &options.profiles_dir {
        Some(given) => vec![given.clone()],
        None => [
            PathBuf::from("."),
            options
                .working_dir
                .clone()
                .unwrap_or(options.project_dir.clone()),
        ]
        .into_iter()
        .chain(std::env::home_dir().map(|home| home.join(".dbt")))
        .collect(),
    };
    let Some(path) = folders
        .iter()
        .map(|folder| folder.join("profiles.yml"))
        .find(|path| path.is_file())
    else {
        return match &options.profiles_dir {
            Some(given) => Err(Diagnostic::fatal(format!(
                "there is no profiles.yml in {}",
                given.display()
            ))),
            None => Ok(None),
        };
    };
    let shown = path
        .strip_prefix(".")
        .unwrap_or(&path)
        .display()
        .to_string();
    let file = Arc::new(SourceFile {
        text: read_text(&path, &shown, limits::FILE_BYTES)?,
        path: shown,
        private: true,
    });
    let profiles = mapping(&file)?;
    let keys = |value: &Value| {
        value
            .entries()
            .into_iter()
            .map(|(key, _)| key.to_string())
            .collect::<Vec<_>>()
    };
    let Some(name) = profile_name else {
        return Ok(None);
    };
    let Some(profile) = profiles.field(name) else {
        let error =
            Diagnostic::error(format!("there is no profile named `{name}`")).at(file.start());
        let error = error
            .help("pass --dialect and --schema to compile without one")
            .suggest(name, keys(&profiles));
        return if options.dialect.is_some() && options.profile.is_none() {
            Ok(None)
        } else {
            Err(error)
        };
    };
    let place = file.start().find(name);
    let name = match (&options.target, profile.field("target")) {
        (Some(given), _) => given.clone(),
        (None, Some(default)) => render
            .settings(&default, &place.find("target"), &[])?
            .to_string(),
        (None, None) => "default".into(),
    };
    let outputs = profile.field("outputs").unwrap_or_default();
    let unknown = || {
        Diagnostic::error(format!("the profile has no target named `{name}`"))
            .at(place.clone())
            .help(format!("its targets are {}", listed(keys(&outputs))))
    };
    Ok(Some(Output {
        fields: outputs.field(&name).ok_or_else(unknown)?,
        place: place.find("outputs").find(&name),
        name,
    }))
}
