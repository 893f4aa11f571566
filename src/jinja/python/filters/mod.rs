//! The filters that minijinja lacks, or that differ from Jinja2's and dbt's.
//!
//! <https://jinja.palletsprojects.com/en/stable/templates/#list-of-builtin-filters>

mod keyed;
mod numbers;
mod sequences;
mod text;
mod values;

use minijinja::value::{Kwargs, Rest, ValueOrKwargs};
use minijinja::{Environment, State, Value, filters as stock};

pub use keyed::attribute_of;

use super::containers::{generator, iterate};
use crate::jinja::context::Context;
use crate::jinja::{Args, Fields, Outcome, Use, function, readable};

/// minijinja has these, but a template that used one would fail in dbt.
const NOT_IN_DBT: [&str; 5] = ["split", "lines", "bool", "chain", "zip"];

/// The filters that a template may use, for "did you mean". minijinja does not list them.
pub const NAMES: &str = "\
    abs as_bool as_native as_number as_text attr batch capitalize center count d default dictsort \
    e escape filesizeformat first float forceescape format groupby indent int is_list items join last length \
    list lower map max min pprint reject rejectattr replace reverse round safe select selectattr \
    slice sort string striptags sum title tojson trim truncate unique upper urlencode wordcount";

pub fn install(environment: &mut Environment) {
    keyed::install(environment);
    numbers::install(environment);
    sequences::install(environment);
    text::install(environment);
    values::install(environment);

    add_lazy(environment, "map", function(map));
    add_lazy(environment, "select", Value::from_function(stock::select));
    add_lazy(environment, "reject", Value::from_function(stock::reject));
    add_lazy(
        environment,
        "selectattr",
        Value::from_function(stock::selectattr),
    );
    add_lazy(
        environment,
        "rejectattr",
        Value::from_function(stock::rejectattr),
    );

    for name in NOT_IN_DBT {
        environment.remove_filter(name);
    }
}

type Filter = fn(&mut State, &Value, Args) -> Outcome;

/// Adds a filter that takes each of its parameters by position or by name, and refuses others.
fn add(
    environment: &mut Environment,
    name: &'static str,
    parameters: &'static [&'static str],
    filter: Filter,
) {
    let checked = move |state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>| {
        let all = rest.into_values();
        let args = Args::new(&all);
        args.only(name, parameters)?;
        filter(state, value, args)
    };
    environment.add_filter(name, checked);
}

/// minijinja's own `map` does not pass named arguments on to the filter that it applies.
fn map(state: &mut State, args: Args) -> Outcome {
    if args.positional.len() < 2 {
        return map_attribute(state, args);
    }

    let name = args.string(1, "filter")?;
    let mut all = args.to_vec();
    let items = all.remove(0).items();

    let mut mapped = vec![];
    for item in items {
        // The item takes the place of the filter's name, before the filter's own arguments.
        all[0] = Context::watch(state, Use::Filter(&name), &item);
        let result = state.apply_filter(&name, &all)?;
        state.consume_fuel(1 + result.len().unwrap_or(0) as u64 / 16)?;
        mapped.push(result);
    }
    Ok(mapped.into())
}

fn map_attribute(state: &mut State, args: Args) -> Outcome {
    let mut all = args.to_vec();
    // To Jinja2, a default of none is no default.
    if args.named("default").is_some_and(|it| it.is_none()) {
        let attribute = Kwargs::from_iter([("attribute", args.need(1, "attribute")?)]);
        all[1] = attribute.into();
    }
    Value::from_function(stock::map).call(state, &all)
}

/// Adds one of minijinja's filters so that it gives a generator, as Jinja2's does.
fn add_lazy(environment: &mut Environment, name: &'static str, filter: Value) {
    let lazy = move |state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>| -> Outcome {
        // Of all filters, only these take none and zero for an empty list.
        if value.as_object().is_none() && !value.is_true() {
            return Ok(generator(vec![]));
        }
        let mut args = rest.into_values();
        let items = iterate(state, value)?;
        if name.ends_with("attr") {
            check_attribute(&items, args.first())?;
        }

        args.insert(0, items.into());
        let result = filter.call(state, &args)?;
        Ok(generator(
            result.try_iter()?.checked().collect::<Outcome<_>>()?,
        ))
    };
    environment.add_filter(name, lazy);
}

/// minijinja would take an attribute that is an error for one that is false.
fn check_attribute(items: &[Value], attribute: Option<&Value>) -> Outcome<()> {
    let path = attribute.and_then(Value::as_str).unwrap_or_default();
    for item in items {
        let mut part = item.clone();
        for step in path.split('.') {
            part = readable(part.get_attr(step).unwrap_or_default())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_filter_that_is_suggested_exists() {
        let mut environment = Environment::new();
        install(&mut environment);

        for name in NAMES.split(' ') {
            let question = format!("{{{{ 'yes' if '{name}' is filter }}}}");
            let answer = environment.render_str(&question, ()).unwrap();
            assert_eq!(answer, "yes", "{name}");
        }
    }
}
