//! Values that behave as Python's do: mutable, with its methods, operators, printing and modules.
//!
//! dbt runs templates in Jinja2, where every value is a Python object, and projects rely on that.
//! minijinja's own values are immutable and more lenient, so this module replaces what differs.
//! Filters whose names start with `__` are not for users: the source rewriter puts them in place
//! of operators.
//!
//! Two calls recur here. `State::consume_fuel` charges work that grows with a value's size to the
//! render's limit of steps. `Context::watch` tells the host how a value is used, because the value
//! may be a placeholder for the result of a query that only the script will run.

mod containers;
mod cycler;
pub mod datetime;
mod filters;
mod formats;
mod globals;
mod itertools;
mod json;
mod markup;
pub(super) mod methods;
mod native;
mod numbers;
mod operators;
mod predicates;
mod printing;
mod re;
mod strings;
#[cfg(test)]
mod testing;
mod types;

use minijinja::{Environment, State, Value};

pub use containers::{
    address, dict, generator, given_entries, held_entries, is_collection, is_only_shared,
    lazy_copy, own, pairs, set, tuple,
};
pub(super) use filters::NAMES as FILTER_NAMES;
pub use filters::attribute_of;
pub use itertools::zip;
pub use json::parse_json;
pub(super) use numbers::has_leading_zero;
pub use numbers::{Decimal, integer};
pub(super) use operators::attributes::is_special;
pub use operators::sorting;
pub use predicates::{comparison_named, is_same};
pub use printing::{KeyOrder, are_ordered, from_json, json, key_order, repr, strict_json, text};
pub(super) use strings::check_length;
pub(super) use types::Type;

use super::context::Context;
use super::{Fields, Use, lacking, partial_dict, record};

/// Makes an environment treat values as Jinja2 does.
pub(super) fn install(environment: &mut Environment) {
    environment.set_unknown_method_callback(methods::call);
    environment.set_formatter(|output, _, value| match value.as_str() {
        Some(text) => Ok(output.write_str(text)?),
        None => Ok(output.write_str(&text(value)?)?),
    });

    containers::install(environment);
    operators::install(environment);
    filters::install(environment);
    predicates::install(environment);
    globals::install(environment);
    native::install(environment);
}

/// dbt's `modules`: <https://docs.getdbt.com/reference/dbt-jinja-functions/modules>.
pub(super) fn modules() -> Value {
    let lacking_in_pytz = "\
        AmbiguousTimeError BaseTzInfo FixedOffset InvalidTimeError NonExistentTimeError UnknownTimeZoneError \
        all_timezones all_timezones_set common_timezones common_timezones_set country_names country_timezones";
    let lacking_in_re = "L LOCALE Match NOFLAG Pattern RegexFlag error purge template";

    record([
        module("datetime", &datetime::module(), "tzinfo"),
        module("pytz", &datetime::pytz(), lacking_in_pytz),
        module("re", &re::module(), lacking_in_re),
        module("itertools", &itertools::module(), "count cycle starmap tee"),
    ])
}

/// An entry of `modules`. Reading one of `lacking_names` is an error, and not a blank.
fn module<'a>(name: &'a str, members: &Value, lacking_names: &str) -> (&'a str, Value) {
    let mut members = members.entries();
    for member in lacking_names.split_ascii_whitespace() {
        members.push((member.into(), lacking(&format!("modules.{name}.{member}"))));
    }
    (name, partial_dict(members))
}

/// The use of a value that is copied into text as it is, so that a placeholder may stay one.
const PASTED: Use<'static> = Use::Method("__pasted");

/// Tells the host that the result of an operation depends on the content of these values.
fn inspect_all(state: &State, values: &[Value]) {
    for value in values {
        Context::watch(state, Use::Inspect, value);
    }
}

/// Python counts a negative index from the end. The result may still be out of range.
fn from_start(index: i64, length: i64) -> i64 {
    if index < 0 { index + length } else { index }
}
