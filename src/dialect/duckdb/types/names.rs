//! The names under which DuckDB's catalog prints its types.
//! <https://duckdb.org/docs/stable/sql/data_types/overview>

use crate::dialect::standard::Decimal;
use crate::sql::{ColumnType, types};

pub const BIGINT: &str = "BIGINT";
pub const BOOLEAN: &str = "BOOLEAN";
pub const DATE: &str = "DATE";
pub const DECIMAL: &str = "DECIMAL";
pub const DOUBLE: &str = "DOUBLE";
pub const INTERVAL: &str = "INTERVAL";
pub const JSON: &str = "JSON";
pub const TIME: &str = "TIME";
pub const TIMESTAMP: &str = "TIMESTAMP";
pub const TIMESTAMP_TZ: &str = "TIMESTAMP WITH TIME ZONE";
pub const VARCHAR: &str = "VARCHAR";

/// `None` for a type that a user has made, and for one with named parts, such as a struct.
pub fn listed(written: &str) -> Option<ColumnType> {
    let lower = written.trim().to_ascii_lowercase();
    let (element, dimensions) = lower.split_at(lower.find('[').unwrap_or(lower.len()));
    if !dimensions.chars().all(|it| "[]0123456789".contains(it)) {
        return None;
    }

    let (name, size) = types::parts(element.trim_end());
    let element = match name.as_str() {
        "decimal" | "numeric" | "dec" if !size.is_empty() => Decimal::of_size(size)?.named(DECIMAL),
        name if size.is_empty() => without_size(name)?.into(),
        name => with_size(name, size.trim().parse().ok()?)?.into(),
    };
    if dimensions.is_empty() {
        return Some(element);
    }
    Some(format!("{element}{dimensions}").into())
}

fn with_size(name: &str, size: u32) -> Option<&'static str> {
    Some(match (name, without_size(name)?, size) {
        (_, VARCHAR, _) => VARCHAR,
        ("float", _, ..=24) => "FLOAT",
        ("float", _, _) => DOUBLE,
        (_, TIMESTAMP, 0) => "TIMESTAMP_S",
        (_, TIMESTAMP, 1..=3) => "TIMESTAMP_MS",
        (_, TIMESTAMP, 4..=6) => TIMESTAMP,
        (_, TIMESTAMP, 7..=9) => "TIMESTAMP_NS",
        _ => return None,
    })
}

fn without_size(name: &str) -> Option<&'static str> {
    Some(match name {
        "boolean" | "bool" | "logical" => BOOLEAN,

        "tinyint" | "int1" => "TINYINT",
        "smallint" | "int2" | "int16" | "short" => "SMALLINT",
        "integer" | "int" | "int4" | "int32" | "signed" => "INTEGER",
        "bigint" | "int8" | "int64" | "long" => BIGINT,
        "hugeint" | "int128" => "HUGEINT",
        "utinyint" | "uint8" => "UTINYINT",
        "usmallint" | "uint16" => "USMALLINT",
        "uinteger" | "uint32" => "UINTEGER",
        "ubigint" | "uint64" => "UBIGINT",
        "uhugeint" | "uint128" => "UHUGEINT",
        "decimal" | "numeric" | "dec" => "DECIMAL(18,3)",
        "float" | "float4" | "real" => "FLOAT",
        "double" | "float8" | "double precision" => DOUBLE,

        "varchar" | "text" | "string" | "char" | "character" | "character varying"
        | "char varying" | "bpchar" | "nvarchar" => VARCHAR,
        "blob" | "bytea" | "binary" | "varbinary" => "BLOB",
        "bit" | "bitstring" => "BIT",
        "json" => JSON,
        "uuid" => "UUID",

        "date" => DATE,
        "time" | "time without time zone" => TIME,
        "timetz" | "time with time zone" => "TIME WITH TIME ZONE",
        "timestamp" | "datetime" | "timestamp without time zone" | "timestamp_us" => TIMESTAMP,
        "timestamptz" | "timestamp with time zone" => TIMESTAMP_TZ,
        "timestamp_s" => "TIMESTAMP_S",
        "timestamp_ms" => "TIMESTAMP_MS",
        "timestamp_ns" => "TIMESTAMP_NS",
        "interval" => INTERVAL,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_has_one_spelling_or_none() {
        for (written, printed) in [
            ("varchar(3)", Some("VARCHAR")),
            ("Numeric", Some("DECIMAL(18,3)")),
            ("decimal(10, 2)[]", Some("DECIMAL(10,2)[]")),
            ("timestamp(3)", Some("TIMESTAMP_MS")),
            ("mood", None),
            ("struct(a int[])", None),
        ] {
            assert_eq!(listed(written), printed.map(ColumnType::new), "{written}");
        }
    }
}
