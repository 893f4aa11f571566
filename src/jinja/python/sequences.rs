//! Iteration as Python has it, and the filters that rest on it.

use minijinja::value::ValueKind;
use minijinja::{State, Value, filters as stock};

use super::comparison::{canonical, equals, is_less, sorted};
use super::containers::is_hashable;
use super::filters::Filter;
use super::generator::{Generator, generator};
use super::{arithmetic, printing, tuple, type_name};
use crate::diagnostic::Diagnostic;
use crate::jinja::context::Context;
use crate::jinja::{Args, Fields, Outcome, fail};
use crate::limits;

pub(super) const FILTERS: &[(&str, &[&str], Filter)] = &[
    ("list", &[], |state, value, _| {
        Ok(iterate(state, value)?.into())
    }),
    ("join", &["d", "attribute"], join),
    ("first", &[], first),
    ("last", &[], last),
    ("length", &[], length),
    ("count", &[], length),
    ("reverse", &[], reverse),
    ("sum", &["attribute", "start"], sum),
    (
        "min",
        &["case_sensitive", "attribute"],
        |state, value, args| extreme(state, value, args, false),
    ),
    (
        "max",
        &["case_sensitive", "attribute"],
        |state, value, args| extreme(state, value, args, true),
    ),
    ("sort", &["reverse", "case_sensitive", "attribute"], sort),
    ("dictsort", &["case_sensitive", "by", "reverse"], dictsort),
    ("unique", &["case_sensitive", "attribute"], unique),
    (
        "groupby",
        &["attribute", "default", "case_sensitive"],
        groupby,
    ),
    (
        "batch",
        &["linecount", "fill_with"],
        |state, value, args| {
            let count = args.integer(0, "linecount", 0)?.max(0) as usize;
            let items = iterate(state, value)?.into();
            Ok(generator(
                stock::batch(state, items, count, args.given(1, "fill_with"))?.items(),
            ))
        },
    ),
    ("slice", &["slices", "fill_with"], |state, value, args| {
        let count = args.integer(0, "slices", 0)?.max(0) as usize;
        let items = iterate(state, value)?.into();
        Ok(generator(
            stock::slice(state, items, count, args.given(1, "fill_with"))?.items(),
        ))
    }),
    ("items", &[], |_, value, _| {
        Ok(generator(if value.is_undefined() {
            vec![]
        } else {
            stock::items(value)?.items()
        }))
    }),
];

pub(super) fn is_iterable(value: &Value) -> bool {
    match value.kind() {
        ValueKind::Undefined | ValueKind::String | ValueKind::Seq | ValueKind::Iterable => true,
        ValueKind::Map => type_name(value) != "namespace",
        _ => false,
    }
}

/// The items that a loop would see. A generator has none left afterwards.
pub fn iterate(state: &State, value: &Value) -> Outcome<Vec<Value>> {
    if let Some(generator) = value.downcast_object_ref::<Generator>() {
        return Ok(generator.drain());
    }
    if !is_iterable(value) {
        if Context::excuses(state, value) {
            return Ok(vec![]);
        }
        let error = Diagnostic::error(format!("cannot loop over {}", type_name(value)));
        return Err(error
            .help("give it a list; an empty one is written `[]`")
            .into());
    }

    let items: Vec<Value> = value.try_iter()?.collect();
    state.consume_fuel(items.len() as u64 / 4)?;
    match items.iter().find(|item| item.kind() == ValueKind::Invalid) {
        Some(invalid) => Err(fail(invalid.to_string())),
        None => Ok(items),
    }
}

/// What a `for` runs over. A list stays itself, so that the loop sees what is added to it.
pub(super) fn looped(state: &mut State, value: Value) -> Outcome {
    let is_ready = is_iterable(&value) && value.downcast_object_ref::<Generator>().is_none();
    let items = if is_ready {
        value
    } else {
        iterate(state, &value)?.into()
    };
    super::own(state, items)
}

/// dbt's `zip_strict`, which despite its name stops at the end of the shortest.
pub fn zip(state: &State, iterables: &[Value]) -> Outcome {
    let lists = iterables
        .iter()
        .map(|iterable| iterate(state, iterable))
        .collect::<Outcome<Vec<_>>>()?;
    let length = lists.iter().map(Vec::len).min().unwrap_or(0);
    Ok(generator(
        (0..length)
            .map(|at| tuple(lists.iter().map(|list| list[at].clone())))
            .collect(),
    ))
}

/// The part of an item that a filter's `attribute` names, such as `'address.lines.0'`.
fn part(item: &Value, attribute: Option<&Value>) -> Outcome {
    let Some(attribute) = attribute else {
        return Ok(item.clone());
    };
    let Some(path) = attribute.as_str() else {
        return item.get_item(attribute);
    };
    let mut part = item.clone();
    for step in path.split('.') {
        part = part.get_item(&step.parse::<u32>().map_or(step.into(), Value::from))?;
    }
    Ok(part)
}

fn folded(key: Value, case_sensitive: bool) -> Value {
    match key.as_str() {
        Some(text) if !case_sensitive => text.to_lowercase().into(),
        _ => key,
    }
}

/// Each item behind its key, for the filters that take `case_sensitive` and `attribute`.
fn keyed(state: &State, value: &Value, args: Args) -> Outcome<Vec<(Value, Value)>> {
    let case_sensitive = args.flag(0, "case_sensitive");
    let attribute = args.given(1, "attribute");
    let with_key = |item: Value| {
        Ok((
            folded(part(&item, attribute.as_ref())?, case_sensitive),
            item,
        ))
    };
    iterate(state, value)?.into_iter().map(with_key).collect()
}

fn without_keys(keyed: Vec<(Value, Value)>) -> Value {
    keyed
        .into_iter()
        .map(|(_, item)| item)
        .collect::<Vec<_>>()
        .into()
}

fn join(state: &mut State, value: &Value, args: Args) -> Outcome {
    let separator = printing::text(&args.get(0, "d").unwrap_or_default())?;
    let attribute = args.given(1, "attribute");
    let mut text = String::new();
    for (at, item) in iterate(state, value)?.iter().enumerate() {
        if at > 0 {
            text.push_str(&separator);
        }
        text.push_str(&printing::text(&part(item, attribute.as_ref())?)?);
        if text.len() > limits::RENDERED_BYTES {
            return Err(super::strings::too_long());
        }
    }
    Ok(text.into())
}

fn first(state: &mut State, value: &Value, _: Args) -> Outcome {
    let found = match value.downcast_object_ref::<Generator>() {
        Some(generator) => generator.next(),
        None if is_iterable(value) => value.try_iter()?.next(),
        None => iterate(state, value)?.pop(),
    };
    Ok(found.unwrap_or_default())
}

fn refuse_generator(value: &Value, lacks: &str) -> Outcome<()> {
    if value.downcast_object_ref::<Generator>().is_none() {
        return Ok(());
    }
    Err(Diagnostic::error(format!("a generator has no {lacks}"))
        .help("put `| list` before this filter")
        .into())
}

fn last(state: &mut State, value: &Value, _: Args) -> Outcome {
    refuse_generator(value, "last item")?;
    match value.kind() {
        ValueKind::Seq if type_name(value) != "set" => stock::last(value.clone()),
        _ => Ok(iterate(state, value)?.pop().unwrap_or_default()),
    }
}

fn length(state: &mut State, value: &Value, _: Args) -> Outcome {
    refuse_generator(value, "length")?;
    // A result that the script has yet to fetch has a length that is only a placeholder for a number.
    if value.kind() != ValueKind::Map
        && let Some(placeholder) = value
            .as_object()
            .and_then(|object| object.get_value_by_str("__length"))
    {
        return Ok(placeholder);
    }
    match value.len() {
        Some(length) => Ok(length.into()),
        None if value.is_undefined() || Context::excuses(state, value) => Ok(0.into()),
        None => stock::length(value).map(Value::from),
    }
}

fn reverse(state: &mut State, value: &Value, _: Args) -> Outcome {
    if let Some(text) = value.as_str() {
        return Ok(text.chars().rev().collect::<String>().into());
    }
    let mut items = iterate(state, value)?;
    items.reverse();
    Ok(if matches!(type_name(value), "generator" | "set") {
        items.into()
    } else {
        generator(items)
    })
}

fn sum(state: &mut State, value: &Value, args: Args) -> Outcome {
    let attribute = args.given(0, "attribute");
    let mut total = args.get(1, "start").unwrap_or(0.into());
    if total.as_str().is_some() {
        return Err(fail("`sum` does not add text: use `join`"));
    }
    for item in iterate(state, value)? {
        total = arithmetic::add(state, &total, &part(&item, attribute.as_ref())?)?;
    }
    Ok(total)
}

fn extreme(state: &State, value: &Value, args: Args, wants_greatest: bool) -> Outcome {
    let mut items = keyed(state, value, args)?.into_iter();
    let Some(mut best) = items.next() else {
        return Ok(Value::UNDEFINED);
    };
    for next in items {
        let is_better = if wants_greatest {
            is_less(state, &best.0, &next.0)?
        } else {
            is_less(state, &next.0, &best.0)?
        };
        if is_better {
            best = next;
        }
    }
    Ok(best.1)
}

fn sort(state: &mut State, value: &Value, args: Args) -> Outcome {
    let case_sensitive = args.flag(1, "case_sensitive");
    let attribute = args.given(2, "attribute");
    let attributes: Vec<Option<Value>> = match attribute.as_ref().and_then(Value::as_str) {
        Some(names) => names.split(',').map(|name| Some(name.into())).collect(),
        None => vec![attribute],
    };

    let mut keyed = vec![];
    for item in iterate(state, value)? {
        let parts = attributes
            .iter()
            .map(|attribute| Ok(folded(part(&item, attribute.as_ref())?, case_sensitive)));
        keyed.push((parts.collect::<Outcome<Vec<_>>>()?.into(), item));
    }
    Ok(without_keys(sorted(state, keyed, args.flag(0, "reverse"))?))
}

fn dictsort(state: &mut State, value: &Value, args: Args) -> Outcome {
    let by = match args.optional_text(1, "by")?.as_deref() {
        None | Some("key") => 0,
        Some("value") => 1,
        Some(_) => return Err(fail("`dictsort` sorts by 'key' or by 'value'")),
    };
    let mut keyed = vec![];
    for pair in stock::items(value)?.items() {
        keyed.push((
            folded(pair.get_item_by_index(by)?, args.flag(0, "case_sensitive")),
            pair,
        ));
    }
    Ok(without_keys(sorted(state, keyed, args.flag(2, "reverse"))?))
}

fn unique(state: &mut State, value: &Value, args: Args) -> Outcome {
    let mut seen = indexmap::IndexSet::new();
    let mut items = vec![];
    for (key, item) in keyed(state, value, args)? {
        if !is_hashable(&key) {
            return Err(fail(
                "`unique` cannot compare lists or dicts: give it an `attribute`",
            ));
        }
        if seen.insert(canonical(&key)) {
            items.push(item);
        }
    }
    Ok(generator(items))
}

fn groupby(state: &mut State, value: &Value, args: Args) -> Outcome {
    let attribute = args.need(0, "attribute")?;
    let grouper = |item: &Value| -> Outcome {
        let found = part(item, Some(&attribute))?;
        Ok(if found.is_undefined() {
            args.given(1, "default").unwrap_or(found)
        } else {
            found
        })
    };
    let mut keyed = vec![];
    for item in iterate(state, value)? {
        keyed.push((
            folded(grouper(&item)?, args.flag(2, "case_sensitive")),
            item,
        ));
    }

    let keyed = sorted(state, keyed, false)?;
    let mut groups = vec![];
    for run in keyed.chunk_by(|a, b| equals(&a.0, &b.0)) {
        groups.push(super::named_tuple(
            &["grouper", "list"],
            vec![grouper(&run[0].1)?, without_keys(run.to_vec())],
        ));
    }
    Ok(groups.into())
}
