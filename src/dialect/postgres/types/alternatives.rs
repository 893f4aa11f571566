//! The type that alternatives share, as in a UNION's column or the results of a CASE.
//!
//! <https://www.postgresql.org/docs/current/typeconv-union-case.html>

use super::DOUBTFUL_MODIFIER;
use super::base::{Base, array_of, element_of, type_of, unmodified};
use crate::sql::{ColumnType, Operand};

/// A modifier is kept only if every alternative has it, and an untyped literal has none.
pub fn common<'a>(alternatives: impl IntoIterator<Item = &'a Operand<'a>>) -> Option<ColumnType> {
    let mut shared = None;
    let mut has_untyped = false;
    for alternative in alternatives {
        if matches!(alternative, Operand::Null | Operand::String(_)) {
            has_untyped = true;
            continue;
        }

        let next = type_of(alternative)?;
        shared = match shared {
            Some(earlier) if earlier != next => Some(of_pair(&earlier, &next)?),
            _ => Some(next),
        };
    }

    match shared {
        None => Base::Text.data_type(),
        Some(shared) if !has_untyped => Some(shared),
        // Beside anything but itself, a domain gives way to the type under it.
        Some(shared) if Base::named(shared.as_str()) == Base::Custom => None,
        Some(shared) => Some(unmodified(&shared)),
    }
}

/// The earlier type stays, unless it converts implicitly to the later one and not the other way.
fn of_pair(earlier: &ColumnType, later: &ColumnType) -> Option<ColumnType> {
    let is_doubtful = |it: &&ColumnType| it.as_str().contains(DOUBTFUL_MODIFIER);
    if let Some(doubtful) = [earlier, later].into_iter().find(is_doubtful)
        && unmodified(earlier) == unmodified(later)
    {
        return Some(doubtful.clone());
    }

    let first = Base::named(earlier.as_str());
    let second = Base::named(later.as_str());
    let shared = match (first, second) {
        _ if first.is_number() && second.is_number() => first.max(second),
        _ if first.is_moment() && second.is_moment() => first.max(second),
        (Base::Time, Base::TimeTz) | (Base::TimeTz, Base::Time) => Base::TimeTz,
        (Base::Varchar | Base::Char, Base::Name) => Base::Name,
        _ if first.is_string() && second.is_string() => first,

        (Base::Array, Base::Array) => {
            let element = of_pair(&element_of(earlier)?, &element_of(later)?)?;
            return Some(array_of(&element));
        }
        (Base::Custom, _) => return None,
        _ => return Some(unmodified(earlier)).filter(|it| *it == unmodified(later)),
    };
    shared.data_type()
}

/// NULLIF gives its first argument as the `=` that compares the two takes it.
pub fn of_nullif(value: &Operand, other: &Operand) -> Option<ColumnType> {
    let first = Base::of(value);
    let second = Base::of(other);
    let converted = match (first, second) {
        (Base::Text | Base::Double | Base::TimestampTz | Base::Boolean, _) => {
            return type_of(value);
        }
        _ if first.is_opaque() || second.is_opaque() => return None,

        // `character varying` has no `=` of its own.
        (Base::Varchar, Base::Char) => Base::Char,
        (Base::Varchar, _) | (Base::Char, Base::Text | Base::Name) => Base::Text,
        (Base::Untyped, Base::Untyped | Base::Varchar) => Base::Text,
        (Base::Untyped, _) => second,

        (_, Base::Real | Base::Double) if first.is_exact() => Base::Double,
        (_, Base::Numeric) if first.is_integer() => Base::Numeric,
        (Base::Time, Base::TimeTz | Base::Interval) => second,
        (Base::Other, _) | (_, Base::Other) => return None,
        _ => return type_of(value),
    };
    converted.data_type()
}
