//! The filters that compare items by a key: `sort`, `min`, `unique`, `groupby` and their kin.

use indexmap::IndexSet;
use minijinja::{Environment, State, Value, filters as stock};

use super::add;
use crate::jinja::context::Context;
use crate::jinja::python::containers::{generator, is_hashable, iterate, named_tuple};
use crate::jinja::python::operators::comparison::equals;
use crate::jinja::python::operators::membership::canonical;
use crate::jinja::python::operators::sorting::{Direction, Keyed, sorted, without_keys};
use crate::jinja::{Args, Fields, Outcome, fail, readable};

pub fn install(environment: &mut Environment) {
    add(environment, "min", &["case_sensitive", "attribute"], min);
    add(environment, "max", &["case_sensitive", "attribute"], max);
    add(
        environment,
        "unique",
        &["case_sensitive", "attribute"],
        unique,
    );
    add(
        environment,
        "sort",
        &["reverse", "case_sensitive", "attribute"],
        sort,
    );
    add(
        environment,
        "dictsort",
        &["case_sensitive", "by", "reverse"],
        dictsort,
    );
    add(
        environment,
        "groupby",
        &["attribute", "default", "case_sensitive"],
        groupby,
    );
}

/// A filter's optional `attribute`. Leaving the quotes off its name is an error.
pub fn given_attribute(args: Args, position: usize) -> Outcome<Option<Value>> {
    match args.get(position, "attribute") {
        Some(attribute) if attribute.is_undefined() => Err(fail("`attribute` is undefined")),
        _ => Ok(args.given(position, "attribute")),
    }
}

/// The part of an item that a filter's `attribute` names, such as `'address.lines.0'`.
pub fn attribute_of(item: &Value, attribute: Option<&Value>) -> Outcome {
    let Some(attribute) = attribute else {
        return Ok(item.clone());
    };
    let Some(path) = attribute.as_str() else {
        return item.get_item(attribute);
    };

    let mut part = item.clone();
    for step in path.split('.') {
        let key = match step.parse::<u32>() {
            Ok(index) => Value::from(index),
            Err(_) => Value::from(step),
        };
        part = readable(part.get_item(&key)?)?;
    }
    Ok(part)
}

/// Jinja2 compares text without regard to case, unless it is told otherwise.
#[derive(Clone, Copy)]
enum Case {
    Sensitive,
    Insensitive,
}

impl Case {
    fn from_argument(args: Args, position: usize) -> Self {
        if args.flag(position, "case_sensitive") {
            Self::Sensitive
        } else {
            Self::Insensitive
        }
    }

    fn fold(self, key: Value) -> Value {
        match (self, key.as_str()) {
            (Self::Insensitive, Some(text)) => text.to_lowercase().into(),
            _ => key,
        }
    }
}

/// The items, for a filter whose parameters are `case_sensitive` and `attribute`.
fn keyed_items(state: &State, value: &Value, args: Args) -> Outcome<Vec<Keyed>> {
    let case = Case::from_argument(args, 0);
    let attribute = given_attribute(args, 1)?;

    let mut keyed = vec![];
    for item in iterate(state, value)? {
        let key = case.fold(attribute_of(&item, attribute.as_ref())?);
        keyed.push(Keyed { key, item });
    }
    Ok(keyed)
}

fn min(state: &mut State, value: &Value, args: Args) -> Outcome {
    foremost(
        state,
        keyed_items(state, value, args)?,
        Direction::Ascending,
    )
}

fn max(state: &mut State, value: &Value, args: Args) -> Outcome {
    foremost(
        state,
        keyed_items(state, value, args)?,
        Direction::Descending,
    )
}

/// The item that a sort would put first.
fn foremost(state: &State, items: Vec<Keyed>, direction: Direction) -> Outcome {
    let mut items = items.into_iter();
    let Some(mut best) = items.next() else {
        return Ok(Value::UNDEFINED);
    };
    for candidate in items {
        if direction.precedes(state, &candidate, &best)? {
            best = candidate;
        }
    }
    Ok(best.item)
}

fn unique(state: &mut State, value: &Value, args: Args) -> Outcome {
    let mut seen = IndexSet::new();
    let mut items = vec![];
    for Keyed { key, item } in keyed_items(state, value, args)? {
        if !is_hashable(&key) {
            return Err(fail(
                "`unique` cannot compare lists or dicts: give it an `attribute`",
            ));
        }
        let is_new = seen.insert(canonical(&key));
        if is_new {
            items.push(item);
        }
    }
    Ok(generator(items))
}

/// Its `attribute` may name several, as `'age,name'` does, so each key is a list.
fn sort(state: &mut State, value: &Value, args: Args) -> Outcome {
    let case = Case::from_argument(args, 1);
    let attribute = given_attribute(args, 2)?;
    let attributes: Vec<Option<Value>> = match attribute.as_ref().and_then(Value::as_str) {
        Some(names) => names.split(',').map(|name| Some(name.into())).collect(),
        None => vec![attribute],
    };

    let mut keyed = vec![];
    for item in iterate(state, value)? {
        let mut parts = Vec::with_capacity(attributes.len());
        for attribute in &attributes {
            parts.push(case.fold(attribute_of(&item, attribute.as_ref())?));
        }
        keyed.push(Keyed {
            key: parts.into(),
            item,
        });
    }

    let keyed = sorted(state, keyed, Direction::from_argument(args, 0)?)?;
    Ok(without_keys(keyed).into())
}

fn dictsort(state: &mut State, value: &Value, args: Args) -> Outcome {
    let case = Case::from_argument(args, 0);
    Context::refuse_undefined(state, value)?;
    let index_in_pair = match args.optional_text(1, "by")?.as_deref() {
        None | Some("key") => 0,
        Some("value") => 1,
        Some(_) => return Err(fail("`dictsort` sorts by 'key' or by 'value'")),
    };

    let mut keyed = vec![];
    for pair in stock::items(value)?.items() {
        let key = case.fold(pair.get_item_by_index(index_in_pair)?);
        keyed.push(Keyed { key, item: pair });
    }

    let keyed = sorted(state, keyed, Direction::from_argument(args, 2)?)?;
    Ok(without_keys(keyed).into())
}

fn groupby(state: &mut State, value: &Value, args: Args) -> Outcome {
    let attribute = args.need(0, "attribute")?;
    let default = args.given(1, "default");
    let case = Case::from_argument(args, 2);

    let mut keyed = vec![];
    for item in iterate(state, value)? {
        let key = case.fold(grouper(&item, &attribute, default.as_ref())?);
        keyed.push(Keyed { key, item });
    }
    let keyed = sorted(state, keyed, Direction::Ascending)?;

    let mut groups = vec![];
    for group in keyed.chunk_by(|a, b| equals(&a.key, &b.key)) {
        // The key may have lost its case, so the group is named after its first item.
        let name = grouper(&group[0].item, &attribute, default.as_ref())?;
        let items = without_keys(group.to_vec());
        groups.push(named_tuple(&["grouper", "list"], vec![name, items.into()]));
    }
    Ok(groups.into())
}

fn grouper(item: &Value, attribute: &Value, default: Option<&Value>) -> Outcome {
    let found = attribute_of(item, Some(attribute))?;
    match default {
        Some(default) if found.is_undefined() => Ok(default.clone()),
        _ => Ok(found),
    }
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::printed;

    #[test]
    fn the_first_of_equal_items_wins() {
        assert_eq!(printed("'bBaA' | max"), "b");
        assert_eq!(printed("'bBaA' | min"), "a");
        assert_eq!(printed("'bBaA' | unique | join"), "ba");
    }

    #[test]
    fn a_group_is_named_after_its_first_item() {
        assert_eq!(
            printed("[['A'], ['a']] | groupby('0')"),
            "[('A', [['A'], ['a']])]"
        );
    }
}
