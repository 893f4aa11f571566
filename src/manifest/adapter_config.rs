//! `adapter.config`, which packages also reach as `builtins.ref.config`.
//!
//! It is an inner object of dbt's, with no documentation. We give the members that describe the
//! project, and any other is an error that names it.

use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};

use crate::jinja::{Fields, Map, Render, Value, lacking, record};
use crate::project::{Package, Project};
use crate::sql::Quoting;

/// `render` is for the values of dbt_project.yml.
pub(super) fn describe(project: &Project, quoting: Quoting, render: &Render) -> Value {
    let mut dependencies = Map::new();
    for package in &project.packages {
        let name = &package.name;
        let path = format!("adapter.config.dependencies.{name}");
        dependencies.insert(name.into(), object(path, of_package(package, render)));
    }

    let quoting = record([
        ("database", quoting.database.into()),
        ("schema", quoting.schema.into()),
        ("identifier", quoting.identifier.into()),
    ]);
    let mut members = of_package(project.root(), render);
    members.push(("quoting", quoting));
    members.push(("dependencies", Value::from_object(dependencies)));
    for name in ["target_name", "profile_name", "threads"] {
        if let Some(value) = project.profile.target.field(name) {
            members.push((name, value));
        }
    }
    object("adapter.config".to_owned(), members)
}

type Members = Vec<(&'static str, Value)>;

fn of_package(package: &Package, render: &Render) -> Members {
    let version = match package.setting("version", render) {
        Ok(version) => version.into(),
        Err(error) => minijinja::Error::from(error).into(),
    };
    vec![
        ("project_name", package.name.as_str().into()),
        ("version", version),
    ]
}

fn object(path: String, members: Members) -> Value {
    Value::from_object(Partial { path, members })
}

#[derive(Debug)]
struct Partial {
    /// How a template names the object.
    path: String,
    members: Members,
}

impl Object for Partial {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        match self.members.iter().find(|(known, _)| *known == name) {
            Some((_, value)) => Some(value.clone()),
            None => Some(lacking(&format!("{}.{name}", self.path))),
        }
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "<{}>", self.path)
    }
}
