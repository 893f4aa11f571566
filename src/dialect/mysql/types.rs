//! The rules for types on which MySQL and MariaDB agree.
//!
//! Both size an integer or a string by the longest value that an expression may have, and not alike,
//! so most expressions have no answer. Types are spelt as MySQL does, without the display width that
//! MariaDB adds to an integer.

use crate::dialect::standard::Decimal;
use crate::sql::{Call, Choice, ColumnType, Operand, RelationKind, Typing, types};

const DECIMAL: &str = "decimal";
const MOST_DIGITS: u32 = 65;

/// The digits by which a sum is wider than what it adds up.
const SUM_DIGITS: u32 = 22;

/// The types that COALESCE, CASE and their kin keep, besides decimals and `varchar`.
const KEPT_BY_CHOICES: [&str; 5] = ["double", "longtext", "date", "datetime", "time"];

/// The types that a union keeps. It widens `text`, for one.
const KEPT_BY_UNIONS: &str = "tinyint smallint mediumint int bigint decimal float double char varchar \
                              longtext longblob json date datetime timestamp time";

#[derive(Debug)]
pub(super) struct Types;

impl Typing for Types {
    /// <https://dev.mysql.com/doc/refman/8.4/en/other-vendor-data-types.html>
    fn listed(&self, written: &str) -> Option<ColumnType> {
        let (name, size) = types::parts(written.trim());
        let name = name.to_ascii_lowercase();
        if let Some(signed) = name.strip_suffix(" unsigned") {
            return Some(format!("{} unsigned", integer(signed)?).into());
        }

        Some(match (name.as_str(), size.trim()) {
            ("boolean" | "bool", "") | ("tinyint", "1") => "tinyint(1)".into(),
            ("decimal" | "numeric" | "dec", "") => Decimal::new(10, 0).named(DECIMAL),
            ("decimal" | "numeric" | "dec", size) => Decimal::of_size(size)?.named(DECIMAL),
            ("double" | "double precision" | "float8", "") => "double".into(),
            ("char" | "character", "") => "char(1)".into(),
            ("char" | "character", size) => format!("char({size})").into(),
            ("varchar" | "character varying", size) if !size.is_empty() => {
                format!("varchar({size})").into()
            }
            ("datetime" | "timestamp" | "time", "" | "0")
            | (
                "float" | "date" | "tinytext" | "text" | "mediumtext" | "longtext" | "tinyblob"
                | "blob" | "mediumblob" | "longblob",
                "",
            ) => name.into(),
            ("datetime" | "timestamp" | "time", size) => format!("{name}({size})").into(),
            (name, _) => integer(name)?.into(),
        })
    }

    /// <https://dev.mysql.com/doc/refman/8.4/en/cast-functions.html#function_cast>
    fn cast(&self, value: &Operand, written: &str) -> Option<ColumnType> {
        let (name, size) = types::parts(written);
        match name.to_ascii_lowercase().as_str() {
            "date" | "datetime" | "time" | "decimal" | "double" => self.listed(written),
            "char" if size.is_empty() => typed(value).filter(|it| is_kept_text(it)).cloned(),
            // A longer one is some type of text in a table.
            "char" if matches!(size.parse(), Ok(1..=512_u32)) => {
                Some(format!("varchar({size})").into())
            }
            _ => None,
        }
    }

    fn postfix_cast(&self, value: &Operand, written: &str) -> Option<ColumnType> {
        let data_type = ColumnType::new(written);
        let native = super::casts::plain_target(&data_type.standard_name(), data_type.size())?;
        self.cast(value, &native)
    }

    fn typed_string(&self, _: &str, written: &str) -> Option<ColumnType> {
        written.eq_ignore_ascii_case("date").then(|| "date".into())
    }

    fn operator(&self, left: &Operand, symbol: &str, right: &Operand) -> Option<ColumnType> {
        let is_arithmetic = matches!(symbol, "+" | "-" | "*" | "/");
        let has_double = is_double(left) && is_number(right) || is_number(left) && is_double(right);
        (is_arithmetic && has_double).then(|| "double".into())
    }

    fn call(&self, call: &Call) -> Option<ColumnType> {
        match (call.name, call.arguments) {
            ("count", _) => Some("bigint".into()),
            ("current_date" | "curdate" | "date" | "last_day", _) => Some("date".into()),
            ("now" | "current_timestamp", []) => Some("datetime".into()),
            ("sqrt" | "exp" | "ln" | "log" | "log10" | "pow" | "power", _) => Some("double".into()),

            ("sum" | "avg", [only]) if is_double(only) => Some("double".into()),
            ("sum", [only]) => {
                let size = Decimal::of_type(DECIMAL, typed(only)?.as_str())?;
                let wider = Decimal::new(size.precision + SUM_DIGITS, size.scale);
                Some(wider.at_most(MOST_DIGITS).named(DECIMAL))
            }
            ("min" | "max" | "subquery", [_]) | ("coalesce" | "ifnull", _) => {
                self.common(Choice::Case, call.arguments)
            }
            ("lower" | "upper", [only]) => typed(only).filter(|it| is_kept_text(it)).cloned(),
            _ => None,
        }
    }

    fn common(&self, choice: Choice, alternatives: &[Operand]) -> Option<ColumnType> {
        let mut others = alternatives.iter().filter(|it| **it != Operand::Null);
        let first = others.next()?;
        let shared = typed(first).filter(|_| others.all(|it| it == first))?;

        match choice {
            Choice::Join => Some(shared.clone()),
            Choice::SetOperation if alternatives.contains(&Operand::Null) => None,
            Choice::SetOperation => through_union(shared),
            Choice::Case => {
                let name = name_of(shared);
                let is_kept = KEPT_BY_CHOICES.contains(&name) || name == DECIMAL;
                (is_kept || is_kept_text(shared)).then(|| shared.clone())
            }
            Choice::Recursion | Choice::Values => None,
        }
    }

    /// A script gives a table its columns through a union.
    fn stored(&self, data_type: &ColumnType, kind: RelationKind) -> Option<ColumnType> {
        match kind {
            RelationKind::Table => through_union(data_type),
            _ => Some(data_type.clone()),
        }
    }
}

fn typed<'a>(operand: &'a Operand) -> Option<&'a ColumnType> {
    match operand {
        Operand::Typed(data_type) => Some(data_type),
        _ => None,
    }
}

/// The first word of a type.
fn name_of(data_type: &ColumnType) -> &str {
    let mut words = data_type.as_str().split(['(', ' ']);
    words.next().unwrap_or_default()
}

fn integer(name: &str) -> Option<&'static str> {
    Some(match name {
        "tinyint" | "int1" => "tinyint",
        "smallint" | "int2" => "smallint",
        "mediumint" | "int3" => "mediumint",
        "int" | "integer" | "int4" => "int",
        "bigint" | "int8" => "bigint",
        _ => return None,
    })
}

fn is_double(operand: &Operand) -> bool {
    typed(operand).is_some_and(|it| it.as_str() == "double")
}

fn is_number(operand: &Operand) -> bool {
    match typed(operand).map(name_of) {
        Some(name) => integer(name).is_some() || name == DECIMAL || is_double(operand),
        None => matches!(operand, Operand::Number(_)),
    }
}

/// An expression of over 512 characters is some type of text in a table.
fn is_kept_text(data_type: &ColumnType) -> bool {
    match name_of(data_type) {
        "longtext" => true,
        "varchar" => matches!(data_type.size().parse(), Ok(1..=512_u32)),
        _ => false,
    }
}

fn through_union(data_type: &ColumnType) -> Option<ColumnType> {
    let name = name_of(data_type);
    match data_type.as_str() {
        "tinyint(1)" => Some("tinyint".into()),
        _ if name == "varchar" => is_kept_text(data_type).then(|| data_type.clone()),
        _ if KEPT_BY_UNIONS.split_whitespace().any(|it| it == name) => Some(data_type.clone()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declared_type_is_spelt_as_the_catalog_does() {
        for (written, printed) in [
            ("INTEGER(11) UNSIGNED", Some("int unsigned")),
            ("boolean", Some("tinyint(1)")),
            ("numeric(9)", Some("decimal(9,0)")),
            ("datetime(0)", Some("datetime")),
            ("json", None),
        ] {
            assert_eq!(
                Types.listed(written),
                printed.map(ColumnType::new),
                "{written}"
            );
        }
    }
}
