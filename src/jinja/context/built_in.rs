//! The `dbt` namespace: the macros of dbt and of its adapter, as far as we have them.

use std::sync::{LazyLock, OnceLock};

use minijinja::Value;
use rustc_hash::FxHashSet;

use super::Context;
use super::members::lacking_function;
use crate::jinja::BUILT_IN;
use crate::jinja::macro_call::Dispatched;

/// The macros that dbt has for every engine.
static SHARED_NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    include_str!("../macros/dbt_names.txt")
        .split_ascii_whitespace()
        .collect()
});

/// The names of the adapter's own macros. They are indexed when a name is first looked for in vain.
#[derive(Debug, Default)]
pub(in crate::jinja) struct AdapterMacros(OnceLock<FxHashSet<&'static str>>);

impl Context {
    /// One of dbt's own macros, if we have it.
    pub(super) fn built_in(&self, name: &str) -> Option<Value> {
        if let Some(plain) = self.library().get(BUILT_IN, name) {
            return Some(Value::from_dyn_object(plain.clone()));
        }
        let implementation = self.library().implementation(BUILT_IN, name)?;
        Some(Value::from_object(Dispatched(implementation.clone())))
    }

    /// Any of dbt's own macros. One that we lack fails when it is called.
    pub(super) fn macro_of_dbt(&self, name: &str) -> Option<Value> {
        if let Some(found) = self.built_in(name) {
            return Some(found);
        }
        if !self.dbt_has(name) {
            return None;
        }

        let library = self.library();
        let substitute = match name.split_once("__") {
            // The adapter has a version of its own, where we need only one for all engines.
            Some((prefix, plain)) if prefix != "default" => library.implementation(BUILT_IN, plain),
            Some(_) => None,
            // dbt's would only dispatch, and so reach the project's version.
            None if self.dbt_dispatches(name) => library.dispatch(name, Some(BUILT_IN), ""),
            None => None,
        };
        Some(match substitute {
            Some(found) => Value::from_dyn_object(found.clone()),
            None => lacking_function(name),
        })
    }

    /// Whether `adapter.dispatch` would find this macro among dbt's own.
    pub(super) fn dbt_dispatches(&self, name: &str) -> bool {
        let engine = self.facts().map_or("default", |facts| facts.name);
        self.dbt_has(&format!("default__{name}")) || self.dbt_has(&format!("{engine}__{name}"))
    }

    fn dbt_has(&self, name: &str) -> bool {
        let Ok(facts) = self.facts() else {
            return false;
        };
        if SHARED_NAMES.contains(name) {
            return true;
        }
        let AdapterMacros(names) = self.engine.adapter_macros();
        let names = names.get_or_init(|| facts.adapter.macros.split_ascii_whitespace().collect());
        names.contains(name)
    }
}
