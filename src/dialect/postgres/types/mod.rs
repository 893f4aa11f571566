//! PostgreSQL's rules for types. They hold for every version from 13 on; where those differ, a type
//! is unknown.
//!
//! <https://www.postgresql.org/docs/current/typeconv.html>

mod alternatives;
mod base;
mod calls;
mod functions;
mod operators;
mod spelling;
#[cfg(test)]
mod tests;

use crate::sql::{Call, Choice, ColumnType, Operand, RelationKind, Typing};
use base::Base;

/// Stands for a modifier that depends on the version. Most expressions drop it anyway.
const DOUBTFUL_MODIFIER: &str = "(?)";

#[derive(Debug)]
pub(super) struct Types;

impl Typing for Types {
    fn declared(&self, written: &str) -> ColumnType {
        spelling::printed(written).map_or_else(|| written.into(), ColumnType::from)
    }

    fn matches_catalog(&self) -> bool {
        true
    }

    fn cast(&self, value: &Operand, written: &str) -> Option<ColumnType> {
        let target = ColumnType::from(spelling::printed(written)?);

        // Before version 14, a cast to a value's own type leaves its modifier in place.
        if let Operand::Typed(source) = value
            && *source != target
            && base::unmodified(source) == target
        {
            return Some(spelling::with_modifier(target.as_str(), DOUBTFUL_MODIFIER).into());
        }
        Some(target)
    }

    fn typed_string(&self, text: &str, written: &str) -> Option<ColumnType> {
        let data_type = self.cast(&Operand::String(text), written)?;

        // Here `char` and `bit` have no default length.
        if written.contains('(') || Base::named(data_type.as_str()) == Base::Interval {
            return Some(data_type);
        }
        Some(base::unmodified(&data_type))
    }

    fn predicate(&self) -> Option<ColumnType> {
        Base::Boolean.data_type()
    }

    fn prefix_operator(&self, symbol: &str, operand: &Operand) -> Option<ColumnType> {
        operators::prefix(symbol, operand)?.data_type()
    }

    fn operator(&self, left: &Operand, symbol: &str, right: &Operand) -> Option<ColumnType> {
        operators::infix(left, symbol, right)
    }

    fn call(&self, call: &Call) -> Option<ColumnType> {
        calls::result(call)
    }

    fn common(&self, choice: Choice, alternatives: &[Operand]) -> Option<ColumnType> {
        match choice {
            // The engine refuses a recursive arm that would change the type.
            Choice::Recursion => base::type_of(alternatives.first()?),
            Choice::Case => {
                // The ELSE counts as the first.
                let (otherwise, results) = alternatives.split_last()?;
                alternatives::common([otherwise].into_iter().chain(results))
            }
            Choice::SetOperation | Choice::Values | Choice::Join => {
                alternatives::common(alternatives)
            }
        }
    }

    fn column(&self, value: &Operand) -> Option<ColumnType> {
        base::type_of(value)
    }

    fn stored(&self, data_type: &ColumnType, _: RelationKind) -> Option<ColumnType> {
        let is_certain = !data_type.as_str().contains(DOUBTFUL_MODIFIER);
        is_certain.then(|| data_type.clone())
    }
}
