//! dbt's template language, on stock minijinja.
//!
//! Source is rewritten where minijinja differs from Jinja2 ([`rewrite`]), values behave as Python's do ([`python`]),
//! and names resolve as in dbt ([`context`]). What depends on the project comes from a [`Host`].

mod args;
pub mod blocks;
mod context;
mod engine;
mod host;
mod library;
mod macro_call;
mod operators;
pub mod python;
mod rewrite;
mod template;
mod trace;
pub mod yaml;

pub use args::{Args, Fields, fail, function};
pub use context::{RelationValue, column_value};
pub use engine::{Engine, Globals, Mode, Render, Vars};
pub use host::{Host, NoProject, RefCall, Use};
pub use library::{BUILT_IN, Library, Macro};
pub use minijinja::Value;
pub use template::Template;

/// A dict as YAML and JSON give it. Templates get a copy when they bind one to a name.
pub type Map = indexmap::IndexMap<Value, Value>;
pub type Outcome<T = Value> = Result<T, minijinja::Error>;

/// A dict with fixed keys.
pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::from_object(
        fields
            .into_iter()
            .map(|(key, value)| (Value::from(key), value))
            .collect::<Map>(),
    )
}

/// Python's `None`.
pub fn none() -> Value {
    Value::from(())
}
