//! Setting up the template engine with a project's variables, macros and flags.

use std::sync::Arc;

use super::declare::check_quoting;
use super::{adapter_config, invocation};
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Result};
use crate::jinja::{
    Engine, Fields, Globals, Library, Mode, NoProject, Render, Value, Vars, blocks,
};
use crate::options::Options;
use crate::project::{Project, Role};
use crate::sql::Quoting;

pub(super) fn of_project(
    project: &Project,
    options: &Options,
    diagnostics: &Diagnostics,
) -> Result<Engine> {
    let root = project.root();
    let dialect = project.profile.dialect;
    let vars = vars(project);
    let target = project.profile.target.clone();

    // The settings that shape the engine may hold Jinja too. They see variables, but no macros.
    let without_macros = Engine::new(Globals {
        vars: vars.clone(),
        target: target.clone(),
        ..Globals::default()
    });
    let render = for_settings(&without_macros, &root.name);
    let setting = |key| root.setting(key, &render).map(Option::unwrap_or_default);

    let quoting = setting("quoting")?;
    check_quoting(&quoting, &|| root.place_of("quoting"))?;
    let quoting = with_quoting(Quoting::default(), &quoting);

    invocation::warn_of_other_command(project, options, diagnostics);

    let library = library(project, &setting("dispatch")?, diagnostics)?;
    Ok(Engine::new(Globals {
        library: Arc::new(library),
        vars,
        target,
        invocation: invocation::describe(project, options),
        facts: Some(dialect.facts()),
        config: adapter_config::describe(project, quoting, &render),
        quoting,
    }))
}

/// Renders the values of a package's YAML files, which cannot refer to nodes.
pub(super) fn for_settings(engine: &Engine, package: &str) -> Render {
    engine.with(Arc::new(NoProject), package, Mode::Setting)
}

fn vars(project: &Project) -> Vars {
    let installed = project.packages.iter().skip(1);
    Vars {
        command_line: project.command_line_vars.clone(),
        root: project.root().settings.field("vars").unwrap_or_default(),
        packages: installed
            .filter_map(|package| Some((package.name.clone(), package.settings.field("vars")?)))
            .collect(),
    }
}

/// The macros of every package. A file that cannot be read is reported and left out.
fn library(project: &Project, dispatch: &Value, diagnostics: &Diagnostics) -> Result<Library> {
    let search_orders = search_orders(dispatch, &project.root().place_of("dispatch"))?;
    let facts = project.profile.dialect.facts();
    let mut library = Library::new(
        &project.root().name,
        facts.name,
        facts.macros,
        search_orders.into_iter().collect(),
    )?;

    for package in &project.packages {
        library.add_package(&package.name);
        for file in &package.files {
            if file.role == Role::Macros
                && let Some(found) = diagnostics.keep(blocks::find(&file.source))
            {
                diagnostics.keep(library.add(&package.name, &file.source, &found));
            }
        }
    }
    for substitutes in facts.adapter.substitutes {
        library.add_substitutes(substitutes)?;
    }
    Ok(library)
}

/// Each namespace that `dispatch:` names, with the packages to search for its macros.
fn search_orders(dispatch: &Value, place: &Location) -> Result<Vec<(String, Vec<String>)>> {
    let mut orders = vec![];
    for (number, entry) in dispatch.items().iter().enumerate() {
        let (Some(namespace), Some(_)) =
            (entry.text("macro_namespace"), entry.field("search_order"))
        else {
            let message = "an entry of `dispatch` needs a `macro_namespace` and a `search_order`";
            return Err(Diagnostic::error(message).at(place.item(number)));
        };
        orders.push((namespace, entry.texts("search_order")));
    }
    Ok(orders)
}

/// Lays a `quoting:` mapping over `base`.
pub(super) fn with_quoting(base: Quoting, given: &Value) -> Quoting {
    let is_quoted = |part, default| given.field(part).map_or(default, |on| on.is_true());
    Quoting {
        database: is_quoted("database", base.database),
        schema: is_quoted("schema", base.schema),
        identifier: is_quoted("identifier", base.identifier),
    }
}
