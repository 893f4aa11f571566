//! `zip`, and the functions of `modules.itertools` whose results are finite.
//!
//! <https://docs.python.org/3/library/itertools.html>

use minijinja::{State, Value};

use super::containers::{generator, iterate, tuple};
use super::operators::arithmetic;
use crate::jinja::context::{Context, inspecting};
use crate::jinja::{Args, Outcome, Use, fail, function, none, record};

pub fn module() -> Value {
    let choosing = |rule| function(move |state, args| choose(state, args, rule));
    record([
        ("chain", function(chain)),
        ("product", function(product)),
        ("permutations", choosing(Rule::Distinct)),
        ("combinations", choosing(Rule::Increasing)),
        (
            "combinations_with_replacement",
            choosing(Rule::NotDecreasing),
        ),
        ("islice", inspecting("islice", islice)),
        ("repeat", inspecting("repeat", repeat)),
        ("accumulate", inspecting("accumulate", accumulate)),
        ("compress", inspecting("compress", compress)),
        ("zip_longest", function(zip_longest)),
    ])
}

fn iterate_each(state: &State, iterables: &[Value]) -> Outcome<Vec<Vec<Value>>> {
    iterables
        .iter()
        .map(|iterable| items_to_pair(state, iterable))
        .collect()
}

fn items_to_pair(state: &State, iterable: &Value) -> Outcome<Vec<Value>> {
    Context::watch(state, Use::Pairing, iterable);
    iterate(state, iterable)
}

fn chain(state: &mut State, args: Args) -> Outcome {
    let mut items = vec![];
    for iterable in args.positional {
        items.extend(iterate(state, iterable)?);
    }
    Ok(generator(items))
}

/// Takes `(iterable, stop)` or `(iterable, start, stop, step)`.
fn islice(state: &mut State, args: Args) -> Outcome {
    args.only_positional("islice", 4)?;
    args.need(1, "stop")?;
    let (start, stop) = match args.positional.len() {
        2 => (0, args.integer(1, "stop", i64::MAX)?),
        _ => (
            args.integer(1, "start", 0)?,
            args.integer(2, "stop", i64::MAX)?,
        ),
    };
    let step = args.integer(3, "step", 1)?;
    if start < 0 || stop < 0 || step < 1 {
        return Err(fail(
            "`islice` takes no negative number, and no step of zero",
        ));
    }

    let items = iterate(state, &args.need(0, "iterable")?)?.into_iter();
    let chosen = items
        .take(stop as usize)
        .skip(start as usize)
        .step_by(step as usize);
    Ok(generator(chosen.collect()))
}

fn repeat(state: &mut State, args: Args) -> Outcome {
    args.only("repeat", &["object", "times"])?;
    let times = args.whole(1, "times")?.max(0);
    state.consume_fuel(times as u64)?;
    Ok(generator(vec![args.need(0, "object")?; times as usize]))
}

fn accumulate(state: &mut State, args: Args) -> Outcome {
    args.only("accumulate", &["iterable", "func", "initial"])?;
    let mut totals = Vec::from_iter(args.given(2, "initial"));
    for item in iterate(state, &args.need(0, "iterable")?)? {
        let total = match (totals.last(), args.given(1, "func")) {
            (None, _) => item,
            (Some(total), None) => arithmetic::add(state, total, &item)?,
            (Some(total), Some(combine)) => combine.call(state, &[total.clone(), item])?,
        };
        totals.push(total);
    }
    Ok(generator(totals))
}

fn compress(state: &mut State, args: Args) -> Outcome {
    args.only("compress", &["data", "selectors"])?;
    let items = iterate(state, &args.need(0, "data")?)?;
    let selectors = iterate(state, &args.need(1, "selectors")?)?;
    let chosen = items
        .into_iter()
        .zip(selectors)
        .filter(|(_, selector)| selector.is_true());
    Ok(generator(chosen.map(|(item, _)| item).collect()))
}

/// dbt's `zip_strict`, which despite its name stops at the end of the shortest.
pub fn zip(state: &State, iterables: &[Value]) -> Outcome {
    let lists = iterate_each(state, iterables)?;
    let shortest = lists.iter().map(Vec::len).min().unwrap_or(0);
    Ok(transpose(&lists, shortest, &none()))
}

fn zip_longest(state: &mut State, args: Args) -> Outcome {
    let lists = iterate_each(state, args.positional)?;
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    let fill = args.named("fillvalue").unwrap_or_else(none);
    Ok(transpose(&lists, longest, &fill))
}

/// A tuple of the first items, then one of the second items, and so on.
fn transpose(lists: &[Vec<Value>], length: usize, fill: &Value) -> Value {
    let mut rows = Vec::with_capacity(length);
    for index in 0..length {
        let row = lists.iter().map(|list| list.get(index).unwrap_or(fill));
        rows.push(tuple(row.cloned()));
    }
    generator(rows)
}

/// Which indexes may stand together in one tuple.
#[derive(Clone, Copy)]
enum Rule {
    Any,
    Distinct,
    Increasing,
    NotDecreasing,
}

impl Rule {
    fn allows(self, chosen: &[usize], next: usize) -> bool {
        match self {
            Self::Any => true,
            Self::Distinct => !chosen.contains(&next),
            Self::Increasing => chosen.last().is_none_or(|&last| next > last),
            Self::NotDecreasing => chosen.last().is_none_or(|&last| next >= last),
        }
    }
}

fn product(state: &mut State, args: Args) -> Outcome {
    let lists = iterate_each(state, args.positional)?;
    // `repeat` can only be given by name, so it has no position.
    let repeat = args.integer(usize::MAX, "repeat", 1)?.max(0) as usize;
    let width = lists.len().saturating_mul(repeat);
    state.consume_fuel(width as u64)?;

    let pools: Vec<&[Value]> = lists
        .iter()
        .map(Vec::as_slice)
        .cycle()
        .take(width)
        .collect();
    tuples(state, &pools, Rule::Any)
}

/// Tuples of `r` items from one iterable.
fn choose(state: &mut State, args: Args, rule: Rule) -> Outcome {
    let pool = items_to_pair(state, &args.need(0, "iterable")?)?;
    let width = match rule {
        Rule::Distinct => args.integer(1, "r", pool.len() as i64)?,
        _ => args.whole(1, "r")?,
    };
    let width = usize::try_from(width).map_err(|_| fail("`r` cannot be negative"))?;
    state.consume_fuel(width as u64)?;
    tuples(state, &vec![pool.as_slice(); width], rule)
}

/// All tuples with an item from each pool that the rule allows.
fn tuples(state: &State, pools: &[&[Value]], rule: Rule) -> Outcome {
    // A choice holds an index into each of the pools so far.
    let mut choices: Vec<Vec<usize>> = vec![vec![]];
    for pool in pools {
        let candidates = choices.len().saturating_mul(pool.len());
        state.consume_fuel(candidates.saturating_mul(pools.len()) as u64)?;

        let mut longer = vec![];
        for chosen in &choices {
            for next in 0..pool.len() {
                if rule.allows(chosen, next) {
                    longer.push([chosen.as_slice(), &[next]].concat());
                }
            }
        }
        choices = longer;
    }

    let mut tuples = Vec::with_capacity(choices.len());
    for chosen in choices {
        let items = pools.iter().zip(chosen).map(|(pool, index)| &pool[index]);
        tuples.push(tuple(items.cloned()));
    }
    Ok(generator(tuples))
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::printed;

    fn words(call: &str) -> String {
        printed(&format!("itertools.{call} | map('join') | join(' ')"))
    }

    #[test]
    fn tuples_come_in_pythons_order() {
        assert_eq!(words("product('ab', repeat=2)"), "aa ab ba bb");
        assert_eq!(words("permutations('abc', 2)"), "ab ac ba bc ca cb");
        assert_eq!(words("combinations('abc', 2)"), "ab ac bc");
        assert_eq!(words("combinations_with_replacement('ab', 2)"), "aa ab bb");
        assert_eq!(words("zip_longest('ab', 'c', fillvalue='-')"), "ac b-");
    }
}
