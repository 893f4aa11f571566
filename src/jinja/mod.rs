//! dbt's template language, on stock minijinja.
//!
//! Three layers close the gap between the two. [`rewrite`] edits the source where minijinja
//! differs from Jinja2, [`python`] makes values behave as Python's do, and [`context`] resolves
//! names as dbt does.
//!
//! One [`Engine`] holds the macros of a run, and serves all threads. Bound to a [`Host`], which
//! answers what depends on the project, it gives a [`Render`] that turns a [`Template`] into text.

mod args;
pub mod blocks;
mod context;
mod engine;
mod fields;
mod host;
mod latest;
mod library;
mod macro_call;
pub mod python;
mod render;
mod rewrite;
mod settings;
mod substitutes;
mod template;
#[cfg(test)]
pub(crate) mod tests;
mod trace;
mod vars;
pub mod yaml;

pub use args::{Args, fail, function, readable};
pub use context::{
    RelationValue, bound_method, is_among, is_column, lacking, lacks, partial_dict, report,
};
pub use engine::{Engine, Globals, Invocation, Mode};
pub use fields::Fields;
pub use host::{Host, NoProject, RefCall, Use};
pub use library::{BUILT_IN, Library, Macro};
pub use minijinja::Value;
pub use render::Render;
pub use template::Template;
pub use vars::Vars;

/// A dict as YAML and JSON give it. Templates get a copy when they bind one to a name.
pub type Map = indexmap::IndexMap<Value, Value>;

/// The result of something that a template does.
pub type Outcome<T = Value> = Result<T, minijinja::Error>;

/// A dict with fixed keys.
pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let entries = fields.map(|(key, value)| (Value::from(key), value));
    Value::from_object(Map::from(entries))
}

/// Python's `None`.
pub fn none() -> Value {
    Value::from(())
}
