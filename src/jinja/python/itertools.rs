//! `modules.itertools`: the functions whose results are finite.

use minijinja::{State, Value};

use super::generator::generator;
use super::sequences::iterate;
use super::tuple;
use crate::jinja::{Args, Outcome, function, none, record};

pub(super) fn module() -> Value {
    record([
        (
            "chain",
            function(|state, args| Ok(generator(lists(state, args)?.concat()))),
        ),
        ("product", function(product)),
        (
            "permutations",
            function(|state, args| choices(state, args, |chosen, next| !chosen.contains(&next))),
        ),
        (
            "combinations",
            function(|state, args| {
                choices(state, args, |chosen, next| {
                    chosen.last().is_none_or(|last| next > *last)
                })
            }),
        ),
        (
            "combinations_with_replacement",
            function(|state, args| {
                choices(state, args, |chosen, next| {
                    chosen.last().is_none_or(|last| next >= *last)
                })
            }),
        ),
        ("zip_longest", function(zip_longest)),
    ])
}

fn lists(state: &State, args: Args) -> Outcome<Vec<Vec<Value>>> {
    args.positional
        .iter()
        .map(|iterable| iterate(state, iterable))
        .collect()
}

/// Tuples with an item from each pool, whose indexes `allowed` accepts.
fn tuples(state: &State, pools: &[&[Value]], allowed: fn(&[usize], usize) -> bool) -> Outcome {
    let mut found: Vec<Vec<usize>> = vec![vec![]];
    for pool in pools {
        state.consume_fuel(
            found
                .len()
                .saturating_mul(pool.len())
                .saturating_mul(pools.len()) as u64,
        )?;
        let longer = |chosen: &Vec<usize>| {
            (0..pool.len())
                .filter(|&next| allowed(chosen, next))
                .map(|next| [&chosen[..], &[next]].concat())
                .collect::<Vec<_>>()
        };
        found = found.iter().flat_map(longer).collect();
    }
    let items =
        |chosen: &Vec<usize>| tuple(chosen.iter().zip(pools).map(|(&at, pool)| pool[at].clone()));
    Ok(generator(found.iter().map(items).collect()))
}

fn product(state: &mut State, args: Args) -> Outcome {
    let pools = lists(state, args)?;
    let count = pools
        .len()
        .saturating_mul(args.integer(usize::MAX, "repeat", 1)?.max(0) as usize);
    state.consume_fuel(count as u64)?;
    tuples(
        state,
        &pools
            .iter()
            .cycle()
            .take(count)
            .map(Vec::as_slice)
            .collect::<Vec<_>>(),
        |_, _| true,
    )
}

fn choices(state: &mut State, args: Args, allowed: fn(&[usize], usize) -> bool) -> Outcome {
    let pool = iterate(state, &args.need(0, "iterable")?)?;
    let count = args.integer(1, "r", pool.len() as i64)?.max(0) as usize;
    state.consume_fuel(count as u64)?;
    tuples(state, &vec![&pool[..]; count], allowed)
}

fn zip_longest(state: &mut State, args: Args) -> Outcome {
    let lists = lists(state, args)?;
    let fill = args.named("fillvalue").unwrap_or_else(none);
    let row = |at: usize| {
        tuple(
            lists
                .iter()
                .map(|list| list.get(at).unwrap_or(&fill).clone()),
        )
    };
    Ok(generator(
        (0..lists.iter().map(Vec::len).max().unwrap_or(0))
            .map(row)
            .collect(),
    ))
}
