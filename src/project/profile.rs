//! The profile: which engine, database and schema to compile for. Its passwords are never rendered.

use minijinja::value::ValueKind;

use super::profiles_file::{Output, find_output};
use super::{Package, keys, target};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, listed};
use crate::dialect::{self, Dialect, ProfileEntry, ProfileFields};
use crate::ir::Setting;
use crate::jinja::{Fields, Render, Value};
use crate::options::Options;
use crate::settings::Adapter;

#[derive(Debug)]
pub struct Profile {
    pub dialect: &'static dyn Dialect,
    /// Empty where names need none.
    pub database: String,
    pub schema: String,
    /// The settings that it asks of each session, such as a role.
    pub session: Vec<Setting>,
    /// The folder for external models that name no location. A fault in it stops only those.
    pub external_root: Result<String>,
    /// The output that was chosen. `None` with neither a profile nor `--target`.
    pub target_name: Option<String>,
    /// What templates see as `target`.
    pub target: Value,
}

/// The fields of the chosen output, if there is one. Each is rendered only when it is asked for,
/// so a password that comes from the environment need not be set.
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

    fn check_keys(&self, adapter: &Adapter, diagnostics: &Diagnostics) {
        let Some(output) = self.output else {
            return;
        };
        let locate = |key: &str| output.place.key(key);
        keys::warn_of_misspellings(&output.fields, adapter.profile.names(), locate, diagnostics);

        for (key, refusal) in adapter.profile.refusals() {
            let is_refused = match self.value(key) {
                Ok(value) => value.is_some_and(|value| value.is_true()),
                // It reads a secret, so it is set.
                Err(_) => true,
            };
            if is_refused {
                let error = Diagnostic::error(refusal.message(&format!("the profile's `{key}`")));
                diagnostics.push(
                    error
                        .at(locate(key))
                        .help("compile for a target without it"),
                );
            }
        }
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
        if written.kind() == ValueKind::Map {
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

    fn items(&self, field: &str) -> Result<Vec<Vec<ProfileEntry>>> {
        let Some(output) = self.output else {
            return Ok(vec![]);
        };
        let mut written = output.fields.field(field).unwrap_or_default();
        if written.as_str().is_some() {
            written = self.value(field)?.unwrap_or_default();
        }

        let place = output.place.find(field);
        let render = |value: &Value| self.render.settings(value, &place, &[]).ok();
        let mut items = vec![];
        for item in written.items() {
            let mut entries = vec![];
            flatten("", &item, &render, &mut entries);
            items.push(entries);
        }
        Ok(items)
    }
}

/// Adds an entry for each value inside this one. Each is rendered by itself, since another may be a secret.
fn flatten(
    name: &str,
    value: &Value,
    render: &dyn Fn(&Value) -> Option<Value>,
    entries: &mut Vec<ProfileEntry>,
) {
    if value.kind() == ValueKind::Map {
        for (key, inner) in value.entries() {
            let path = format!("{name}.{}", key.to_string().to_lowercase());
            flatten(path.trim_start_matches('.'), &inner, render, entries);
        }
    } else if !value.is_none() {
        entries.push(ProfileEntry {
            name: name.to_owned(),
            value: render(value).map(|value| value.to_string()),
        });
    }
}

impl Profile {
    pub(super) fn load(
        options: &Options,
        root: &Package,
        render: &Render,
        diagnostics: &Diagnostics,
    ) -> Result<Self> {
        let profile_name = match &options.profile {
            Some(given) => Some(given.clone()),
            None => root
                .setting("profile", render)?
                .map(|name| name.to_string()),
        };
        let output = find_output(options, profile_name.as_deref(), render)?;
        if output.is_none() && options.target_is_deferred_to {
            return Err(Diagnostic::error(
                "--defer-target names a target of the profile, but there is no profile",
            )
            .help("add a profiles.yml, which needs no password, or pass --profiles-dir"));
        }
        let stands_in_for_profile = options.dialect.is_some() || options.schema.is_some();
        if output.is_none() && options.target_is_recorded && !stands_in_for_profile {
            let name = options.target.as_deref().unwrap_or_default();
            let message = format!(
                "the snapshots were recorded for the target `{name}`, but there is no profile"
            );
            return Err(
                Diagnostic::error(message).help("commit a profiles.yml, or pass --profiles-dir")
            );
        }
        let fields = RenderedFields {
            output: output.as_ref(),
            render,
        };

        // With --dialect the compile does not depend on the type, so it may fail to render.
        let profile_type = match options.dialect {
            Some(_) => fields.text("type").unwrap_or_default(),
            None => fields.text("type")?,
        };
        let dialect_name = options.dialect.as_deref().or(profile_type.as_deref());
        let dialect = choose_dialect(dialect_name, output.as_ref())?;

        // A profile for another engine has nothing to say about this one's database or session.
        let same_engine = profile_type
            .as_deref()
            .and_then(dialect::named)
            .is_some_and(|named| named.facts().name == dialect.facts().name);
        if same_engine && !options.target_is_deferred_to {
            fields.check_keys(Adapter::named(dialect.facts().name), diagnostics);
        }
        let schema = match &options.schema {
            Some(given) => Some(given.clone()),
            None if same_engine || dialect.facts().creates_schemas => fields.text("schema")?,
            None => None,
        };
        let Some(schema) = schema.or(dialect.facts().default_schema.map(String::from)) else {
            return Err(Diagnostic::error("no schema is set")
                .help("set `schema` in the profile, or pass --schema"));
        };
        let database = match &options.database {
            Some(given) => given.clone(),
            None if same_engine => dialect.database(&fields)?.unwrap_or_default(),
            None => String::new(),
        };
        let session = match same_engine {
            // No such session is opened, so it may read variables that are not set.
            true if options.target_is_deferred_to => dialect.session(&fields).unwrap_or_default(),
            true => dialect.session(&fields)?,
            false => vec![],
        };

        let target_name = match &output {
            Some(output) => Some(&output.name),
            None => options.target.as_ref(),
        };
        let mut profile = Self {
            dialect,
            database,
            schema,
            session,
            external_root: dialect.external_root(&fields),
            target_name: target_name.cloned(),
            target: Value::UNDEFINED,
        };
        let choice = target::Choice {
            target_name: target_name.map_or("default", String::as_str),
            profile_name,
            same_engine,
        };
        profile.target = target::describe(&profile, choice, &|field| fields.value(field));
        Ok(profile)
    }
}

fn choose_dialect(name: Option<&str>, output: Option<&Output>) -> Result<&'static dyn Dialect> {
    let Some(name) = name else {
        if output.is_some() {
            return Err(Diagnostic::error("the profile's target has no `type`")
                .help("add one, or pass --dialect"));
        }
        return Ok(dialect::DEFAULT);
    };

    dialect::named(name).ok_or_else(|| {
        let error = Diagnostic::error(format!("delsert has no dialect for `{name}`"))
            .help(format!("the dialects are {}", listed(dialect::names())));
        match output {
            Some(output) => error.at(output.place.find("type")),
            None => error,
        }
    })
}
