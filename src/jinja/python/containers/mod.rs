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
mod tuple;
mod view;

use minijinja::{Environment, State, Value};

pub use dict::{Dict, checked_key, dict, given_entries, held_entries, pairs, unhashable_key};
pub use generator::{Generator, generator};
pub use iteration::{is_iterable, iterate};
pub use list::List;
pub use ownership::{address, is_frozen, lazy_copy, own};
pub use range::Range;
pub use set::{Set, set};
pub use tuple::{NamedTuple, named_tuple, tuple};
pub use view::{Part, View};

use super::types::Type;
use crate::jinja::Fields;

pub fn install(environment: &mut Environment) {
    environment.add_filter("__own", |state: &mut State, value: Value| own(state, value));
    environment.add_filter("__looped", iteration::looped);
    environment.add_filter("__key", dict::hashable);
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
