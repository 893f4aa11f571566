//! Whether a dialect's versions of a package's macros fit the project.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rewrite::Watching;
use super::{Library, Macro};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Substitutes;

/// The substitutes for a package that the project has.
#[derive(Debug)]
pub(super) struct Installed {
    pub table: &'static Substitutes,
    pub macros: FxHashMap<String, Arc<Macro>>,
}

impl Installed {
    /// Fails if `substitute` would not do what dbt does, when a node of `caller` dispatches to it.
    pub fn check(&self, substitute: &Macro, library: &Library, caller: &str) -> Result<()> {
        self.check_parameters(substitute, library)?;

        let package = self.table.package;
        for name in self.table.bypassed {
            let Some(found) = library.dispatch(name, Some(package), caller) else {
                continue;
            };
            if found.package != package {
                let message = format!(
                    "delsert has its own `{}` for the package `{package}`, which would not call `{}`",
                    substitute.name, found.name
                );
                let help = format!("remove this macro, or also define `{}`", substitute.name);
                return Err(Diagnostic::error(message)
                    .at(found.template.place())
                    .help(help));
            }
        }
        Ok(())
    }

    fn check_parameters(&self, substitute: &Macro, library: &Library) -> Result<()> {
        let Substitutes {
            package, versions, ..
        } = self.table;
        let Some(original) = library.written_implementation(package, substitute.dispatched_name())
        else {
            return Ok(());
        };
        let expected = parameters(substitute)?;
        if parameters(original)? == expected {
            return Ok(());
        }

        let message = format!(
            "this version of the package `{package}` is not supported: `{}` should take ({})",
            original.name,
            expected.join(", ")
        );
        let help = format!("install version {versions} of the package");
        Err(Diagnostic::error(message)
            .at(original.template.place())
            .help(help))
    }
}

fn parameters(of: &Macro) -> Result<Vec<&str>> {
    let rewritten = of.template.rewritten(Watching::Off)?;
    Ok(rewritten.signature.names().collect())
}
