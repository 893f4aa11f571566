//! Types without their modifiers, which is all that chooses an operator or a function.
//!
//! A modifier is the `(3)` of `character varying(3)`, or the `day` of `interval day`.

use crate::sql::{ColumnType, Operand};

/// Each number converts implicitly to those after it, and so does each of the three moments.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    /// A string literal or NULL, which takes its type from its context.
    Untyped,
    Smallint,
    Integer,
    Bigint,
    Numeric,
    Real,
    Double,
    Date,
    Timestamp,
    TimestampTz,
    Time,
    TimeTz,
    Interval,
    Text,
    Varchar,
    Char,
    Name,
    Boolean,
    Bytea,
    Json,
    Jsonb,
    Money,
    Uuid,
    Array,
    /// Any other built-in type.
    Other,
    /// A user's or an extension's. It may be a domain, which acts as a type that we cannot see.
    Custom,
    Unknown,
}

/// As the catalog prints them with no modifier.
const NAMES: [(Base, &str); 22] = [
    (Base::Text, "text"),
    (Base::Integer, "integer"),
    (Base::Bigint, "bigint"),
    (Base::Numeric, "numeric"),
    (Base::Boolean, "boolean"),
    (Base::Date, "date"),
    (Base::Timestamp, "timestamp without time zone"),
    (Base::TimestampTz, "timestamp with time zone"),
    (Base::Varchar, "character varying"),
    (Base::Double, "double precision"),
    (Base::Smallint, "smallint"),
    (Base::Real, "real"),
    (Base::Time, "time without time zone"),
    (Base::TimeTz, "time with time zone"),
    (Base::Interval, "interval"),
    (Base::Char, "bpchar"),
    (Base::Name, "name"),
    (Base::Bytea, "bytea"),
    (Base::Json, "json"),
    (Base::Jsonb, "jsonb"),
    (Base::Money, "money"),
    (Base::Uuid, "uuid"),
];

const OTHER_NAMES: &str = "\"bit\",bit varying,\"char\",inet,cidr,macaddr,macaddr8,xml,oid,regclass,regtype,\
    tsvector,tsquery,jsonpath,point,line,lseg,box,path,polygon,circle,pg_lsn,\
    int4range,int8range,numrange,daterange,tsrange,tstzrange";

impl Base {
    pub fn of(value: &Operand) -> Self {
        match value {
            Operand::Unknown => Self::Unknown,
            Operand::Null | Operand::String(_) => Self::Untyped,
            Operand::Number(digits) => Self::of_number(digits),
            Operand::Typed(data_type) => Self::named(data_type.as_str()),
        }
    }

    /// A number has the first type that holds it.
    /// <https://www.postgresql.org/docs/current/sql-syntax-lexical.html#SQL-SYNTAX-CONSTANTS-NUMERIC>
    pub fn of_number(digits: &str) -> Self {
        if digits.parse::<i32>().is_ok() {
            Self::Integer
        } else if digits.parse::<i64>().is_ok() {
            Self::Bigint
        } else if digits.parse::<f64>().is_ok() {
            Self::Numeric
        } else {
            Self::Unknown
        }
    }

    /// From the catalog's spelling.
    pub fn named(printed: &str) -> Self {
        if let Some((base, _)) = NAMES.iter().find(|(_, name)| *name == printed) {
            return *base;
        }
        if printed.ends_with("[]") {
            return Self::Array;
        }

        match without_modifier(printed) {
            Some(name) => Self::named(&name),
            None if OTHER_NAMES.split(',').any(|name| name == printed) => Self::Other,
            None => Self::Custom,
        }
    }

    /// `None` for those that stand for many types.
    pub fn data_type(self) -> Option<ColumnType> {
        let (_, name) = NAMES.iter().find(|(base, _)| *base == self)?;
        Some(ColumnType::new(name))
    }

    pub fn is_integer(self) -> bool {
        (Self::Smallint..=Self::Bigint).contains(&self)
    }

    /// An integer or a `numeric`.
    pub fn is_exact(self) -> bool {
        (Self::Smallint..=Self::Numeric).contains(&self)
    }

    pub fn is_number(self) -> bool {
        (Self::Smallint..=Self::Double).contains(&self)
    }

    pub fn is_moment(self) -> bool {
        (Self::Date..=Self::TimestampTz).contains(&self)
    }

    /// A `time` converts implicitly to an interval.
    pub fn is_span(self) -> bool {
        matches!(self, Self::Interval | Self::Time)
    }

    pub fn is_string(self) -> bool {
        (Self::Text..=Self::Name).contains(&self)
    }

    /// Whether it may act as any type at all.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Custom | Self::Unknown)
    }
}

/// The type of a value that has no context, in which an untyped literal is text.
pub fn type_of(value: &Operand) -> Option<ColumnType> {
    match value {
        Operand::Typed(data_type) => Some(data_type.clone()),
        Operand::Null | Operand::String(_) => Base::Text.data_type(),
        Operand::Number(_) | Operand::Unknown => Base::of(value).data_type(),
    }
}

pub fn unmodified(data_type: &ColumnType) -> ColumnType {
    if let Some(element) = element_of(data_type) {
        return array_of(&unmodified(&element));
    }
    without_modifier(data_type.as_str()).map_or_else(|| data_type.clone(), ColumnType::from)
}

/// `None` if it has none.
fn without_modifier(printed: &str) -> Option<String> {
    if printed.starts_with("interval ") {
        return Some("interval".to_owned());
    }

    let (before, rest) = printed.split_once('(')?;
    let (_, after) = rest.split_once(')')?;
    match before {
        // Without a length, these words would mean a length of one.
        "character" => Some("bpchar".to_owned()),
        "bit" => Some("\"bit\"".to_owned()),
        _ if after.contains('"') => None,
        _ => Some(format!("{before}{after}")),
    }
}

pub fn element_of(array: &ColumnType) -> Option<ColumnType> {
    array.as_str().strip_suffix("[]").map(ColumnType::new)
}

/// An array of arrays has the type of its elements.
pub fn array_of(element: &ColumnType) -> ColumnType {
    if element.is_array() {
        return element.clone();
    }
    format!("{element}[]").into()
}
