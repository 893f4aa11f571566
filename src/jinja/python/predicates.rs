//! The tests after `is` that minijinja lacks or answers differently.
//!
//! <https://jinja.palletsprojects.com/en/stable/templates/#list-of-builtin-tests>

use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, State, Value};

use super::containers::{address, is_hashable, is_iterable, unhashable_key};
use super::globals::DictClass;
use super::numbers::Number;
use super::operators::{arithmetic, comparison};
use super::printing;
use super::strings::case;
use super::types::{Type, is};
use crate::jinja::args::Function;
use crate::jinja::macro_call::Dispatched;
use crate::jinja::{Args, Macro, Outcome};

/// Each operator, with the names of its test.
const COMPARISONS: [(&str, &[&str]); 7] = [
    ("==", &["==", "eq", "equalto"]),
    ("!=", &["!=", "ne"]),
    ("<", &["<", "lt", "lessthan"]),
    ("<=", &["<=", "le"]),
    (">", &[">", "gt", "greaterthan"]),
    (">=", &[">=", "ge"]),
    ("in", &["in"]),
];

/// minijinja has these, but a template that used one would fail in dbt.
const NOT_IN_DBT: [&str; 4] = ["startingwith", "endingwith", "int", "safe"];

pub fn install(environment: &mut Environment) {
    for (operator, names) in COMPARISONS {
        for &name in names {
            environment.add_test(
                name,
                move |state: &State, left: &Value, rest: Rest<ValueOrKwargs>| {
                    let parameter = if operator == "in" { "seq" } else { "" };
                    let right = only_argument(name, parameter, rest)?;
                    if right.as_object().is_some() {
                        super::inspect_all(state, std::slice::from_ref(&right));
                    }
                    comparison::holds(state, left, operator, &right)
                },
            );
        }
    }

    environment.add_test("odd", is_odd);
    environment.add_test("even", is_even);
    environment.add_test(
        "divisibleby",
        |state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>| {
            is_divisible_by(state, value, &only_argument("divisibleby", "num", rest)?)
        },
    );
    environment.add_test("filter", is_filter);
    environment.add_test("lower", is_lower);
    environment.add_test("upper", is_upper);
    environment.add_test("sequence", is_sequence);
    environment.add_test("mapping", is_mapping);
    environment.add_test("iterable", is_iterable);
    environment.add_test("number", is_number);
    environment.add_test("callable", is_callable);
    environment.add_test("sameas", is_same);

    for name in NOT_IN_DBT {
        environment.remove_test(name);
    }
}

/// The operator of a test such as `equalto`.
pub fn comparison_named(test: &str) -> Option<&'static str> {
    let (operator, _) = COMPARISONS
        .iter()
        .find(|(_, names)| names.contains(&test))?;
    Some(operator)
}

fn only_argument(test: &str, parameter: &str, rest: Rest<ValueOrKwargs>) -> Outcome {
    let all = rest.into_values();
    let args = Args::new(&all);
    args.only(test, &[parameter])?;
    args.need(0, parameter)
}

fn is_filter(value: &Value) -> Outcome<bool> {
    if !is_hashable(value) {
        return Err(unhashable_key());
    }
    Ok(super::FILTER_NAMES
        .split(' ')
        .any(|name| Some(name) == value.as_str()))
}

fn is_odd(state: &mut State, value: &Value) -> Outcome<bool> {
    let remainder = arithmetic::modulo(state, value, &2.into())?;
    Ok(comparison::equals(&remainder, &1.into()))
}

fn is_even(state: &mut State, value: &Value) -> Outcome<bool> {
    is_divisible_by(state, value, &2.into())
}

fn is_divisible_by(state: &mut State, value: &Value, divisor: &Value) -> Outcome<bool> {
    let remainder = arithmetic::modulo(state, value, divisor)?;
    Ok(comparison::equals(&remainder, &0.into()))
}

fn is_lower(value: &Value) -> Outcome<bool> {
    Ok(case::is_lower(&printing::text(value)?))
}

fn is_upper(value: &Value) -> Outcome<bool> {
    Ok(case::is_upper(&printing::text(value)?))
}

/// Jinja2 asks only for a length and for indexing, which a dict and its `Undefined` have too.
fn is_sequence(value: &Value) -> bool {
    match Type::of(value) {
        Type::Str | Type::Dict | Type::Mapping | Type::Range | Type::Undefined => true,
        other => other.is_sequence(),
    }
}

fn is_mapping(value: &Value) -> bool {
    matches!(Type::of(value), Type::Dict | Type::Mapping)
}

fn is_number(value: &Value) -> bool {
    Number::of(value).is_some()
}

/// Python's `is`. minijinja also compares two objects' tables of methods, of which an optimized
/// build has several copies. So it may tell an object from itself, if that was made a value twice.
pub fn is_same(left: &Value, right: &Value) -> bool {
    if is::<Macro>(left) {
        return left == right;
    }
    match address(left) {
        Some(own) => address(right) == Some(own),
        None => minijinja::tests::is_sameas(left, right),
    }
}

/// Jinja2's `Undefined` counts as callable, though calling it raises an error.
pub fn is_callable(value: &Value) -> bool {
    value.is_undefined()
        || is::<Macro>(value)
        || is::<Function>(value)
        || is::<Dispatched>(value)
        || is::<DictClass>(value)
}

#[cfg(test)]
mod tests {
    use crate::jinja::Mode;
    use crate::jinja::tests::render;

    #[test]
    fn a_macro_or_a_list_is_only_itself() {
        let macros = "{% macro default__a() %}{% endmacro %}{% macro b() %}{% endmacro %}";
        let template = "{% set found = adapter.dispatch('a') %}{% set list = [1] %}\
            {{ [found is sameas pkg.default__a, found == default__a, list is sameas list] }}\
            {{ [found is sameas b, found == b, list is sameas([1])] }}";

        let text = render(macros, template, Mode::Execute).unwrap();
        assert_eq!(text, "[True, True, True][False, False, False]");
    }
}
