//! `modules.itertools`: the functions whose results are finite.

use minijinja::{State, Value};

use super::tuple;
use crate::jinja::{Args, Fields, Outcome, function, none, record};

pub(super) fn module() -> Value {
    record([
        ("chain", function(|_, args| Ok(args.positional.iter().flat_map(Fields::items).collect::<Vec<_>>().into()))),
        ("product", function(product)),
        ("permutations", function(|state, args| choices(state, args, |chosen, next| !chosen.contains(&next)))),
        (
            "combinations",
            function(|state, args| choices(state, args, |chosen, next| chosen.last().is_none_or(|last| next > *last))),
        ),
        (
            "combinations_with_replacement",
            function(|state, args| choices(state, args, |chosen, next| chosen.last().is_none_or(|last| next >= *last))),
        ),
        ("zip_longest", function(zip_longest)),
    ])
}

/// Tuples with an item from each pool, whose indexes `allowed` accepts.
fn tuples(state: &State, pools: &[&[Value]], allowed: fn(&[usize], usize) -> bool) -> Outcome {
    let mut found: Vec<Vec<usize>> = vec![vec![]];
    for pool in pools {
        state.consume_fuel(found.len().saturating_mul(pool.len()).saturating_mul(pools.len()) as u64)?;
        let longer = |chosen: &Vec<usize>| {
            (0..pool.len())
                .filter(|&next| allowed(chosen, next))
                .map(|next| [&chosen[..], &[next]].concat())
                .collect::<Vec<_>>()
        };
        found = found.iter().flat_map(longer).collect();
    }
    Ok(found
        .iter()
        .map(|chosen| tuple(chosen.iter().zip(pools).map(|(&at, pool)| pool[at].clone())))
        .collect::<Vec<_>>()
        .into())
}

fn product(state: &mut State, args: Args) -> Outcome {
    let pools: Vec<Vec<Value>> =
        args.positional.iter().map(|pool| Ok(pool.try_iter()?.collect())).collect::<Outcome<_>>()?;
    let count = pools.len().saturating_mul(args.integer(usize::MAX, "repeat", 1)?.max(0) as usize);
    state.consume_fuel(count as u64)?;
    tuples(state, &pools.iter().cycle().take(count).map(Vec::as_slice).collect::<Vec<_>>(), |_, _| true)
}

fn choices(state: &mut State, args: Args, allowed: fn(&[usize], usize) -> bool) -> Outcome {
    let pool: Vec<Value> = args.need(0, "iterable")?.try_iter()?.collect();
    let count = args.integer(1, "r", pool.len() as i64)?.max(0) as usize;
    state.consume_fuel(count as u64)?;
    tuples(state, &vec![&pool[..]; count], allowed)
}

fn zip_longest(_: &mut State, args: Args) -> Outcome {
    let (lists, fill) =
        (args.positional.iter().map(Fields::items).collect::<Vec<_>>(), args.named("fillvalue").unwrap_or_else(none));
    let row = |at: usize| tuple(lists.iter().map(|list| list.get(at).unwrap_or(&fill).clone()));
    Ok((0..lists.iter().map(Vec::len).max().unwrap_or(0)).map(row).collect::<Vec<_>>().into())
}
