//! The filters that go through the items of an iterable in their order.

use minijinja::value::ValueKind;
use minijinja::{Environment, State, Value, filters as stock};

use super::add;
use super::keyed::{attribute_of, given_attribute};
use crate::diagnostic::Diagnostic;
use crate::jinja::context::Context;
use crate::jinja::python::containers::{Generator, generator, is_iterable, iterate};
use crate::jinja::python::operators::arithmetic;
use crate::jinja::python::types::{Type, is};
use crate::jinja::python::{markup, printing, strings};
use crate::jinja::{Args, Fields, Outcome, fail};

pub fn install(environment: &mut Environment) {
    add(environment, "list", &[], list);
    add(environment, "join", &["d", "attribute"], join);
    add(environment, "first", &[], first);
    add(environment, "last", &[], last);
    add(environment, "length", &[], length);
    add(environment, "count", &[], length);
    add(environment, "reverse", &[], reverse);
    add(environment, "sum", &["attribute", "start"], sum);
    add(environment, "batch", &["linecount", "fill_with"], batch);
    add(environment, "slice", &["slices", "fill_with"], slice);
    add(environment, "items", &[], items);
}

fn list(state: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(iterate(state, value)?.into())
}

fn join(state: &mut State, value: &Value, args: Args) -> Outcome {
    let separator = printing::text(&args.get(0, "d").unwrap_or_default())?;
    let attribute = given_attribute(args, 1)?;

    let mut joined = String::new();
    for (index, item) in iterate(state, value)?.iter().enumerate() {
        if index > 0 {
            joined.push_str(&separator);
        }
        let part = attribute_of(item, attribute.as_ref())?;
        joined.push_str(&printing::text(&part)?);
        strings::check_length(joined.len())?;
    }
    Ok(joined.into())
}

fn first(state: &mut State, value: &Value, _: Args) -> Outcome {
    let item = if let Some(generator) = value.downcast_object_ref::<Generator>() {
        generator.next()
    } else if is_iterable(value) {
        value.try_iter()?.next()
    } else {
        // This raises the error, unless the value is not known yet.
        iterate(state, value)?.pop()
    };
    Ok(item.unwrap_or_default())
}

fn last(state: &mut State, value: &Value, _: Args) -> Outcome {
    refuse_generator(value, "last item")?;
    let has_indexes = value.kind() == ValueKind::Seq && Type::of(value) != Type::Set;
    if has_indexes {
        return stock::last(value.clone());
    }
    Ok(iterate(state, value)?.pop().unwrap_or_default())
}

fn length(state: &mut State, value: &Value, _: Args) -> Outcome {
    refuse_generator(value, "length")?;

    // The length of a result that the script has yet to fetch is itself a placeholder.
    if value.kind() != ValueKind::Map
        && let Some(object) = value.as_object()
        && let Some(placeholder) = object.get_value_by_str("__length")
    {
        return Ok(placeholder);
    }

    match value.len() {
        Some(length) => Ok(length.into()),
        None if value.is_undefined() || Context::is_unknown_yet(state, value) => Ok(0.into()),
        None => stock::length(value).map(Value::from),
    }
}

fn refuse_generator(value: &Value, lacks: &str) -> Outcome<()> {
    if is::<Generator>(value) {
        let error = Diagnostic::error(format!("a generator has no {lacks}"));
        return Err(error.help("put `| list` before this filter").into());
    }
    Ok(())
}

fn reverse(state: &mut State, value: &Value, _: Args) -> Outcome {
    if let Some(text) = value.as_str() {
        return Ok(markup::like(
            value,
            text.chars().rev().collect::<String>().into(),
        ));
    }
    let mut items = iterate(state, value)?;
    items.reverse();

    // Jinja2 makes a list of what Python's `reversed` does not take.
    match Type::of(value) {
        Type::Generator | Type::Set => Ok(items.into()),
        _ => Ok(generator(items)),
    }
}

fn sum(state: &mut State, value: &Value, args: Args) -> Outcome {
    let attribute = given_attribute(args, 0)?;
    let mut total = args.get(1, "start").unwrap_or(0.into());
    if total.as_str().is_some() {
        return Err(fail("`sum` does not add text: use `join`"));
    }

    for item in iterate(state, value)? {
        let term = attribute_of(&item, attribute.as_ref())?;
        total = arithmetic::add(state, &total, &term)?;
    }
    Ok(total)
}

fn batch(state: &mut State, value: &Value, args: Args) -> Outcome {
    let size = args.whole(0, "linecount")?;
    let mut batches = vec![];
    let mut batch: Vec<Value> = vec![];
    for item in iterate(state, value)? {
        if batch.len() as i64 == size {
            batches.push(std::mem::take(&mut batch).into());
        }
        batch.push(item);
    }

    if !batch.is_empty() {
        if let Some(fill) = args.given(1, "fill_with") {
            state.consume_fuel(size.max(0) as u64)?;
            batch.resize(batch.len().max(size.max(0) as usize), fill);
        }
        batches.push(batch.into());
    }
    Ok(generator(batches))
}

fn slice(state: &mut State, value: &Value, args: Args) -> Outcome {
    let count = args.whole(0, "slices")?;
    let items = iterate(state, value)?;
    if count < 0 {
        return Ok(generator(vec![]));
    }
    let slices = stock::slice(
        state,
        items.into(),
        count as usize,
        args.given(1, "fill_with"),
    )?;
    Ok(generator(slices.items()))
}

fn items(_: &mut State, value: &Value, _: Args) -> Outcome {
    if value.is_undefined() {
        return Ok(generator(vec![]));
    }
    Ok(generator(stock::items(value)?.items()))
}
