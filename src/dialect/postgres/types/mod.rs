//! PostgreSQL's rules for types.

use crate::sql::{Call, Choice, ColumnType, Operand, Typing, types};

#[derive(Debug)]
pub(super) struct Types;

impl Typing for Types {
    fn declared(&self, written: &str) -> ColumnType {
        types::canonical(written).into()
    }

    fn matches_catalog(&self) -> bool {
        true
    }

    fn predicate(&self) -> Option<ColumnType> {
        Some("boolean".into())
    }

    fn operator(&self, left: &Operand, symbol: &str, right: &Operand) -> Option<ColumnType> {
        let rule = match symbol {
            "+" | "*" | "/" => types::of_arithmetic,
            "-" => types::of_difference,
            "||" => types::of_concatenation,
            _ => return None,
        };
        rule(&self.column(left)?, &self.column(right)?).map(ColumnType::new)
    }

    fn call(&self, call: &Call) -> Option<ColumnType> {
        let deciding = match call.name {
            "coalesce" | "greatest" | "least" => return self.common(Choice::Case, call.arguments),
            "subquery" => return self.column(call.arguments.first()?),
            "interval" if call.arguments.len() == 1 => return Some("interval".into()),
            "date_trunc" => call.arguments.get(1),
            _ => call.arguments.first(),
        };
        types::of_call(call.name, || self.column(deciding?))
    }

    fn common(&self, _: Choice, alternatives: &[Operand]) -> Option<ColumnType> {
        let mut shared = None;
        let mut has_untyped = false;
        for alternative in alternatives {
            if matches!(alternative, Operand::Null | Operand::String(_)) {
                has_untyped = true;
                continue;
            }

            let found = self.column(alternative)?;
            shared = match shared {
                Some(earlier) => Some(types::common(&earlier, &found)?),
                None => Some(found),
            };
        }

        match shared {
            Some(shared) if has_untyped => Some(shared.without_size()),
            Some(shared) => Some(shared),
            None => Some("text".into()),
        }
    }

    fn column(&self, value: &Operand) -> Option<ColumnType> {
        match value {
            Operand::Unknown => None,
            Operand::Null | Operand::String(_) => Some("text".into()),
            Operand::Number(digits) => types::of_number(digits).map(ColumnType::new),
            Operand::Typed(data_type) => Some(data_type.clone()),
        }
    }
}
