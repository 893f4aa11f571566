//! Python's lists, dicts, sets, tuples and generators.
//!
//! A list or dict starts out frozen, as minijinja or the YAML reader made it. It becomes mutable
//! when it is bound to a name or stored in another container: see [`own`].

mod dict;
mod generator;
mod iteration;
pub mod list;
mod ownership;
mod range;
mod set;
mod set_order;
mod stores;
mod tuple;
mod view;

use std::sync::Arc;

use minijinja::value::Object;
use minijinja::{Environment, State, Value};

pub use dict::{Dict, checked_key, dict, given_entries, held_entries, pairs, unhashable_key};
pub use generator::{Generator, generator};
pub use iteration::{is_iterable, iterate};
pub use list::List;
pub use ownership::{address, is_frozen, is_only_shared, lazy_copy, own};
pub use range::Range;
pub use set::{Set, set};
pub use tuple::{NamedTuple, named_tuple, tuple};
pub use view::{Part, View};

use super::methods::MUTATING;
use super::types::Type;
use crate::jinja::context::Context;
use crate::jinja::{Fields, Use};

pub fn install(environment: &mut Environment) {
    environment.add_filter("__own", |state: &mut State, value: Value| own(state, value));
    environment.add_filter("__looped", iteration::looped);
    environment.add_filter("__key", dict::hashable);
}

/// Tells the host of a method that is about to change a container.
fn watch_change<T: Object + 'static>(
    state: &State,
    container: &Arc<T>,
    method: &str,
    args: &[Value],
) {
    if MUTATING.contains(&method)
        || matches!(method, "add" | "discard")
        || method.ends_with("_update")
    {
        let only = args.first().filter(|_| args.len() == 1);
        Context::watch(
            state,
            Use::Change(method, only),
            &Value::from_dyn_object(container.clone()),
        );
    }
}

/// Whether a value is one of Python's own containers, whose items can be looked at without effect.
pub fn is_collection(value: &Value) -> bool {
    let found = Type::of(value);
    found.is_view()
        || matches!(
            found,
            Type::List | Type::Tuple | Type::Generator | Type::Dict
        )
}

/// Whether a value may be a dict's key or a set's member:
/// <https://docs.python.org/3/glossary.html#term-hashable>.
pub fn is_hashable(value: &Value) -> bool {
    if Type::of(value) == Type::Tuple {
        return value.items().iter().all(is_hashable);
    }
    !matches!(
        Type::of(value),
        Type::List | Type::Set | Type::Dict | Type::DictKeys | Type::DictItems
    )
}

/// Answers `iterable[key]` for what Python has no index into. minijinja would count its way to the
/// item if the answer were `None`.
fn no_item(key: &Value) -> Option<Value> {
    key.is_number().then_some(Value::UNDEFINED)
}
