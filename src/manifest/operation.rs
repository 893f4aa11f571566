//! The node that stands for the macro call of `run-operation`.

use std::sync::Arc;

use super::node::Declaration;
use super::{Node, Resource};
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::jinja::{BUILT_IN, Fields, Library, Macro, Map};
use crate::project::Project;

/// The arguments are values, so nothing in them is ever rendered.
#[derive(Debug)]
pub struct MacroCall {
    pub called: Arc<Macro>,
    pub arguments: Map,
}

/// As in dbt, the call sees the names and the variables of the macro's own package.
pub(super) fn declare(name: &str, project: &Project, library: &Library) -> Result<Node> {
    let called = find(name, project, library)?.clone();
    let arguments = project.operation_arguments.entries().into_iter().collect();

    let place = called.template.place();
    Ok(Node::new(Declaration {
        name: called.name.clone(),
        package: called.package.as_str().into(),
        fqn: vec![called.package.clone(), called.name.clone()],
        path: place.file.path.clone(),
        script_path: format!("operations/{}.sql", called.name),
        place,
        resource: Resource::Operation(Box::new(MacroCall { called, arguments })),
    }))
}

fn find<'a>(name: &str, project: &Project, library: &'a Library) -> Result<&'a Arc<Macro>> {
    let Some((package, name)) = name.split_once('.') else {
        return find_in_any_package(name, project, library);
    };

    if !library.has_package(package) {
        let known = project.packages.iter().map(|it| &it.name);
        let error = Diagnostic::error(format!("there is no package `{package}`"));
        return Err(error.suggest(package, known));
    }
    library.get(package, name).ok_or_else(|| {
        Diagnostic::error(format!("the package `{package}` has no macro `{name}`"))
            .suggest(name, library.names_in(package))
    })
}

/// The root project's macro outranks a package's, and that outranks dbt's.
fn find_in_any_package<'a>(
    name: &str,
    project: &Project,
    library: &'a Library,
) -> Result<&'a Arc<Macro>> {
    if let Some(own) = library.get(library.root(), name) {
        return Ok(own);
    }

    let packages = project.packages.iter();
    let found: Vec<_> = packages
        .filter_map(|package| library.get(&package.name, name))
        .collect();
    match found[..] {
        [] => library.get(BUILT_IN, name).ok_or_else(|| {
            Diagnostic::error(format!("there is no macro `{name}`")).suggest(name, library.names())
        }),
        [only] => Ok(only),
        _ => {
            let choices = listed(found.iter().map(|it| format!("{}.{name}", it.package)));
            let error = Diagnostic::error(format!("several packages have a macro `{name}`"));
            Err(error.help(format!("name one of {choices}")))
        }
    }
}
