//! Trino's rules for types.
//!
//! A connector may store a column under another type, as Iceberg does `varchar(3)` and `smallint`, so
//! only the types that table formats have in common are known of a built column.
//! <https://trino.io/docs/current/language/types.html>

use crate::dialect::standard::Decimal;
use crate::sql::{Call, Choice, ColumnType, FunctionTable, Operand, RelationKind, Typing, types};

const DECIMAL: &str = "decimal";
const VARCHAR: &str = "varchar";
const MOST_DIGITS: u32 = 38;

/// Each converts implicitly to those after it.
const NUMBERS: [&str; 6] = ["tinyint", "smallint", "integer", "bigint", "real", "double"];

/// Besides decimals.
const STORED_AS_THEY_ARE: &str =
    "boolean integer bigint real double varchar varbinary date timestamp(6)";

/// The functions that have one type, whatever their arguments are.
static FIXED: FunctionTable<&str> = FunctionTable::new(&[
    (
        "bigint",
        "count count_if approx_distinct row_number rank dense_rank ntile length strpos position cardinality
         date_diff extract year quarter month week day hour minute second day_of_week day_of_month
         day_of_year",
    ),
    (
        "double",
        "percent_rank cume_dist stddev stddev_pop stddev_samp variance var_pop var_samp sqrt exp ln log10
         pow power to_unixtime",
    ),
    ("boolean", "bool_and bool_or regexp_like starts_with"),
    ("date", "current_date date last_day_of_month from_iso8601_date"),
    (VARCHAR, "to_hex to_base64 date_format format_datetime format array_join json_format"),
    ("varbinary", "md5 sha1 sha256 to_utf8"),
]);

#[derive(Debug)]
pub(super) struct Types;

impl Typing for Types {
    fn listed(&self, written: &str) -> Option<ColumnType> {
        self.stored(&spelt(written)?, RelationKind::Table)
    }

    fn cast(&self, _: &Operand, written: &str) -> Option<ColumnType> {
        spelt(written)
    }

    fn postfix_cast(&self, _: &Operand, written: &str) -> Option<ColumnType> {
        let data_type = ColumnType::new(written);
        spelt(&super::cast_target(
            &data_type.standard_name(),
            data_type.size(),
        )?)
    }

    /// The text decides the size of the others.
    fn typed_string(&self, _: &str, written: &str) -> Option<ColumnType> {
        spelt(written).filter(|it| matches!(it.as_str(), "date" | "double" | "bigint" | VARCHAR))
    }

    fn predicate(&self) -> Option<ColumnType> {
        Some("boolean".into())
    }

    fn prefix_operator(&self, _: &str, operand: &Operand) -> Option<ColumnType> {
        // The lowest integer has no positive twin, and is one literal with its sign.
        if *operand == Operand::Number("2147483648") {
            return None;
        }
        self.column(operand)
    }

    fn operator(&self, left: &Operand, symbol: &str, right: &Operand) -> Option<ColumnType> {
        let left = self.column(left)?;
        let right = self.column(right)?;
        match symbol {
            "+" | "-" | "*" | "/" | "%" => wider_number(&left, &right),
            "||" => (is_varchar(&left) && is_varchar(&right)).then(|| VARCHAR.into()),
            _ => None,
        }
    }

    fn call(&self, call: &Call) -> Option<ColumnType> {
        if let Some(&fixed) = FIXED.rule(call.name) {
            return Some(fixed.into());
        }

        match (call.name, call.arguments) {
            ("coalesce" | "greatest" | "least", alternatives) | ("if", [_, alternatives @ ..]) => {
                self.common(Choice::Case, alternatives)
            }
            ("min" | "max" | "arbitrary" | "any_value" | "subquery", [value])
            | ("first_value" | "last_value" | "lag" | "lead", [value] | [value, _])
            | ("min_by" | "max_by" | "nullif", [value, _]) => self.column(value),
            ("date_trunc", [_, time]) | ("date_add", [_, _, time]) => self
                .column(time)
                .filter(|it| matches!(it.as_str(), "date" | "timestamp(6)")),
            (name, [first, ..]) => of_first_argument(name, self.column(first)?),
            _ => None,
        }
    }

    fn common(&self, choice: Choice, alternatives: &[Operand]) -> Option<ColumnType> {
        if choice == Choice::Recursion {
            return self.column(alternatives.first()?);
        }

        let mut others = alternatives.iter().filter(|it| **it != Operand::Null);
        let mut shared = self.column(others.next()?)?;
        for other in others {
            shared = shared_by(shared, self.column(other)?)?;
        }
        Some(shared)
    }

    fn column(&self, value: &Operand) -> Option<ColumnType> {
        match value {
            Operand::Typed(data_type) => Some(data_type.clone()),
            Operand::String(text) => Some(format!("varchar({})", text.chars().count()).into()),
            Operand::Number(digits) if digits.parse::<i32>().is_ok() => Some("integer".into()),
            Operand::Number(digits) if digits.parse::<i64>().is_ok() => Some("bigint".into()),
            Operand::Number(digits) if digits.contains(['e', 'E']) => {
                digits.parse::<f64>().ok().map(|_| "double".into())
            }
            _ => None,
        }
    }

    fn stored(&self, data_type: &ColumnType, _: RelationKind) -> Option<ColumnType> {
        let name = data_type.as_str();
        let is_kept = STORED_AS_THEY_ARE.split(' ').any(|it| it == name) || is_decimal(data_type);
        is_kept.then(|| data_type.clone())
    }
}

/// As a query's result names it.
fn spelt(written: &str) -> Option<ColumnType> {
    let (name, size) = types::parts(written.trim());
    let name = name.to_ascii_lowercase();
    Some(match (name.as_str(), size.trim()) {
        ("int", "") => "integer".into(),
        ("double precision", "") => "double".into(),
        (DECIMAL, "") => Decimal::new(MOST_DIGITS, 0).named(DECIMAL),
        (DECIMAL, size) => Decimal::of_size(size)?.named(DECIMAL),
        ("boolean" | VARCHAR | "varbinary" | "date", "") => name.into(),
        (number, "") if NUMBERS.contains(&number) => name.into(),
        (VARCHAR | "timestamp", size) if !size.is_empty() => format!("{name}({size})").into(),
        _ => return None,
    })
}

fn is_varchar(data_type: &ColumnType) -> bool {
    data_type.as_str().starts_with(VARCHAR)
}

fn is_decimal(data_type: &ColumnType) -> bool {
    Decimal::of_type(DECIMAL, data_type.as_str()).is_some()
}

/// The sizes of decimal results have changed between versions, so those have no answer.
fn wider_number(left: &ColumnType, right: &ColumnType) -> Option<ColumnType> {
    if is_decimal(left) || is_decimal(right) {
        return [left, right]
            .into_iter()
            .find(|it| it.as_str() == "double")
            .cloned();
    }
    let rank = |side: &ColumnType| NUMBERS.iter().position(|it| *it == side.as_str());
    Some(NUMBERS[rank(left)?.max(rank(right)?)].into())
}

fn shared_by(left: ColumnType, right: ColumnType) -> Option<ColumnType> {
    if left == right {
        return Some(left);
    }
    if !is_varchar(&left) || !is_varchar(&right) {
        return wider_number(&left, &right);
    }

    let length = |side: &ColumnType| side.size().parse().unwrap_or(u32::MAX);
    Some(if length(&left) < length(&right) {
        right
    } else {
        left
    })
}

fn of_first_argument(function: &str, first: ColumnType) -> Option<ColumnType> {
    match (function, first.as_str()) {
        ("sum", "tinyint" | "smallint" | "integer" | "bigint") => Some("bigint".into()),
        ("avg", "tinyint" | "smallint" | "integer" | "bigint") => Some("double".into()),
        ("sum" | "avg", "real" | "double") => Some(first),
        ("sum", other) => {
            let scale = Decimal::of_type(DECIMAL, other)?.scale;
            Some(Decimal::new(MOST_DIGITS, scale).named(DECIMAL))
        }
        ("abs" | "round" | "floor" | "ceil" | "ceiling", "integer" | "bigint" | "double")
        | (
            "lower" | "upper" | "trim" | "ltrim" | "rtrim" | "substr" | "substring" | "replace"
            | "split_part" | "regexp_replace",
            VARCHAR,
        ) => Some(first),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_has_the_type_that_the_engine_gives() {
        for (name, argument, result) in [
            ("sum", "integer", Some("bigint")),
            ("sum", "decimal(9,2)", Some("decimal(38,2)")),
            ("avg", "bigint", Some("double")),
            ("max", "date", Some("date")),
            ("lower", "varchar", Some("varchar")),
            ("round", "decimal(9,2)", None),
        ] {
            let call = Call {
                name,
                arguments: &[Operand::Typed(argument.into())],
                sorted: &[],
                is_window: false,
            };
            assert_eq!(
                Types.call(&call),
                result.map(ColumnType::new),
                "{name}({argument})"
            );
        }
    }

    #[test]
    fn a_type_that_a_connector_may_change_is_unknown() {
        assert_eq!(Types.listed("INT"), Some("integer".into()));
        assert_eq!(Types.listed("decimal(9, 2)"), Some("decimal(9,2)".into()));
        for changed in ["varchar(3)", "smallint", "timestamp", "timestamp(3)"] {
            assert_eq!(Types.listed(changed), None, "{changed}");
        }
    }
}
