//! The tests after `is` that minijinja lacks or answers differently.

use minijinja::value::ValueKind;
use minijinja::{Environment, State, Value};

use super::number::Number;
use super::{arithmetic, comparison, printing, sequences, strings, type_name};
use crate::jinja::args::Function;
use crate::jinja::macro_call::Dispatched;
use crate::jinja::{Macro, Outcome};

/// Each operator, with the further names of its test.
const COMPARISONS: [(&str, &[&str]); 7] = [
    ("==", &["eq", "equalto"]),
    ("!=", &["ne"]),
    ("<", &["lt", "lessthan"]),
    ("<=", &["le"]),
    (">", &["gt", "greaterthan"]),
    (">=", &["ge"]),
    ("in", &[]),
];

pub(super) fn install(environment: &mut Environment) {
    for (operator, names) in COMPARISONS {
        for name in names.iter().copied().chain([operator]) {
            environment.add_test(name, move |state: &State, left: &Value, right: &Value| {
                comparison::holds(state, left, operator, right)
            });
        }
    }
    for not_in_dbt in ["startingwith", "endingwith", "int", "safe"] {
        environment.remove_test(not_in_dbt);
    }

    environment.add_test("odd", |state: &mut State, value: &Value| {
        leaves(state, value, &2.into(), 1)
    });
    environment.add_test("even", |state: &mut State, value: &Value| {
        leaves(state, value, &2.into(), 0)
    });
    environment.add_test(
        "divisibleby",
        |state: &mut State, value: &Value, by: &Value| leaves(state, value, by, 0),
    );
    environment.add_test("lower", |value: &Value| {
        printing::text(value).map(|text| strings::is_lower(&text))
    });
    environment.add_test("upper", |value: &Value| {
        printing::text(value).map(|text| strings::is_upper(&text))
    });

    environment.add_test("sequence", |value: &Value| {
        matches!(
            type_name(value),
            "list" | "tuple" | "sequence" | "str" | "dict" | "mapping" | "undefined"
        )
    });
    environment.add_test("mapping", |value: &Value| {
        value.kind() == ValueKind::Map && type_name(value) != "namespace"
    });
    environment.add_test("iterable", sequences::is_iterable);
    environment.add_test("number", |value: &Value| Number::of(value).is_some());
    environment.add_test("callable", |value: &Value| {
        value.is_undefined()
            || value.downcast_object_ref::<Macro>().is_some()
            || value.downcast_object_ref::<Function>().is_some()
            || value.downcast_object_ref::<Dispatched>().is_some()
    });
}

fn leaves(state: &mut State, dividend: &Value, divisor: &Value, remainder: i64) -> Outcome<bool> {
    Ok(comparison::equals(
        &arithmetic::modulo(state, dividend, divisor)?,
        &remainder.into(),
    ))
}
