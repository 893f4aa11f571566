//! The engine: one set of compiled macros for all threads.

use std::sync::{Arc, OnceLock};

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use super::context::{self, AdapterMacros, Context};
use super::rewrite::{Form, Rewritten, Watching};
use super::{Host, Library, Outcome, Render, Vars, macro_call, python};
use crate::dialect::Facts;
use crate::limits;
use crate::sql::Quoting;

/// The template through which Rust calls a macro. Its text is also its name in the environment.
pub(super) const CALL: &str = "{{ return(__callee(*__positional, **__named)) }}";
/// minijinja can call a macro only in the render that defined it. So each render starts by handing
/// Rust a macro that imports other macros on demand. The `with` keeps the variables of the model
/// out of the macros' sight.
const IMPORTER: &str = "{% with %}\
    {% macro __load(__id) %}{% from __id import macro__ %}{{ macro__|__keep }}{% endmacro %}\
    {{ __load|__keep }}\
    {% endwith %}";
pub(super) const IMPORTER_NAME: &str = "__importer";
/// minijinja counts several units of recursion for one call of a macro. With this allowance, our
/// own limit on the depth of calls is reached first.
const RECURSION_PER_CALL: usize = 40;

/// What a template is rendered for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// A YAML value: no macros, and `as_bool` and its kin convert.
    Setting,
    /// dbt's parse pass: `execute` is false, and undefined values chain.
    Discover,
    /// dbt's compile pass: `execute` is true.
    Execute,
    /// As `Execute`, and the host sees each use of a value.
    Watch,
    /// As `Watch`, and the host's interpreter applies each filter and steers each loop.
    Symbolic,
}

impl Mode {
    pub(super) fn watching(self) -> Watching {
        match self {
            Self::Watch => Watching::On,
            Self::Symbolic => Watching::Symbolic,
            _ => Watching::Off,
        }
    }

    pub(super) fn watches(self) -> bool {
        self.watching() != Watching::Off
    }
}

/// How much minijinja says about an error.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Errors {
    Brief,
    /// It names the value that was undefined. The bookkeeping slows a render down, so it is used
    /// only to repeat one that has failed.
    Explained,
}

/// What every template of a run sees.
#[derive(Debug, Default)]
pub struct Globals {
    pub library: Arc<Library>,
    pub vars: Vars,
    pub target: Value,
    pub invocation: Invocation,
    /// `adapter.config`
    pub config: Value,
    /// Absent while the profile is being read.
    pub facts: Option<&'static Facts>,
    pub quoting: Quoting,
}

/// What templates see of how the compile was called.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub flags: Value,
    /// `invocation_args_dict`
    pub arguments: Value,
    /// `adapter.behavior`
    pub behavior: Value,
    /// `dbt_metadata_envs`
    pub metadata: Value,
}

#[derive(Debug, Clone)]
pub struct Engine(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    globals: Globals,
    /// One for each [`Mode`] and each kind of [`Errors`], made on first use.
    environments: [[OnceLock<Environment<'static>>; 2]; 5],
    adapter_macros: AdapterMacros,
}

impl Engine {
    pub fn new(globals: Globals) -> Self {
        Self(Arc::new(Shared {
            globals,
            environments: Default::default(),
            adapter_macros: AdapterMacros::default(),
        }))
    }

    pub fn globals(&self) -> &Globals {
        &self.0.globals
    }

    pub(super) fn adapter_macros(&self) -> &AdapterMacros {
        &self.0.adapter_macros
    }

    /// Prepares to render templates of `package`, whose questions `host` answers.
    pub fn with(&self, host: Arc<dyn Host>, package: &str, mode: Mode) -> Render {
        Render::new(Context::new(self.clone(), host, package, mode))
    }

    pub(super) fn environment(&self, mode: Mode, errors: Errors) -> &Environment<'static> {
        self.0.environments[mode as usize][errors as usize]
            .get_or_init(|| new_environment(self.globals().library.clone(), mode, errors))
    }
}

fn new_environment(library: Arc<Library>, mode: Mode, errors: Errors) -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_auto_reload(false);
    environment.set_debug(errors == Errors::Explained);
    environment.set_fuel(Some(limits::JINJA_STEPS));
    environment.set_recursion_limit(RECURSION_PER_CALL * limits::MACRO_DEPTH);
    if mode == Mode::Discover {
        environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    }
    environment.set_loader(move |name| load(&library, name, mode));

    python::install(&mut environment);
    macro_call::install(&mut environment);
    context::install(&mut environment);
    environment
}

/// Each macro is a template of its own, which is rewritten and compiled when it is first called.
/// So a package costs little for the macros that the project does not use.
fn load(library: &Library, name: &str, mode: Mode) -> Outcome<Option<String>> {
    if name == IMPORTER_NAME {
        return Ok(Some(IMPORTER.to_owned()));
    }
    if name == CALL {
        return Ok(Some(Rewritten::new(CALL, Form::Text, Watching::Off)?.text));
    }
    let Some(found) = library.by_id(name) else {
        return Ok(None);
    };
    Ok(Some(
        found.template.rewritten(mode.watching())?.text.clone(),
    ))
}
