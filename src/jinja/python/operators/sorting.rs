//! A stable sort in Python's order, which fails on values that have none.

use minijinja::{State, Value};

use super::comparison::is_less;
use crate::jinja::{Args, Outcome};

/// An item, with the value by which it is compared.
#[derive(Clone)]
pub struct Keyed {
    pub key: Value,
    pub item: Value,
}

pub fn without_keys(keyed: Vec<Keyed>) -> Vec<Value> {
    keyed.into_iter().map(|keyed| keyed.item).collect()
}

#[derive(Clone, Copy)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    /// Reads the argument `reverse`.
    pub fn from_argument(args: Args, position: usize) -> Outcome<Self> {
        // Python takes only a boolean or a whole number.
        match args.whole_or(position, "reverse", 0)? {
            0 => Ok(Self::Ascending),
            _ => Ok(Self::Descending),
        }
    }

    /// Whether `first` has to stand before `second`, which is not so if they are equal.
    pub fn precedes(self, state: &State, first: &Keyed, second: &Keyed) -> Outcome<bool> {
        match self {
            Self::Ascending => is_less(state, &first.key, &second.key),
            Self::Descending => is_less(state, &second.key, &first.key),
        }
    }
}

/// Items with equal keys keep their order, in either direction.
///
/// This is a merge sort of our own, because the standard library's sorts cannot fail, and may
/// panic on a partial order.
pub fn sorted(state: &State, mut items: Vec<Keyed>, direction: Direction) -> Outcome<Vec<Keyed>> {
    let length = items.len();
    if length < 2 {
        return Ok(items);
    }
    state.consume_fuel(length as u64 / 8)?;

    let second_half = items.split_off(length / 2);
    let mut second_half = sorted(state, second_half, direction)?
        .into_iter()
        .peekable();
    let first_half = sorted(state, items, direction)?;

    let mut merged = Vec::with_capacity(length);
    for item in first_half {
        while let Some(other) = second_half.peek()
            && direction.precedes(state, other, &item)?
        {
            merged.extend(second_half.next());
        }
        merged.push(item);
    }
    merged.extend(second_half);
    Ok(merged)
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::{printed, refusal};

    #[test]
    fn equal_keys_keep_their_order_in_either_direction() {
        assert_eq!(printed("'bAaB' | sort | join"), "AabB");
        assert_eq!(printed("'bAaB' | sort(reverse=true) | join"), "bBAa");
    }

    #[test]
    fn values_without_an_order_are_refused() {
        assert_eq!(refusal("[1, none] | sort"), "cannot order none against int");
    }
}
