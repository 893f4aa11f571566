//! The type of a column: its text as it was written, and what that text says.

use std::fmt;
use std::sync::Arc;

use super::{Syntax, types};

/// A column's type, such as `numeric(10,2)` or `text[]`. Cheap to clone.
///
/// It keeps the text that the user or the engine's catalog gave, and displays as that text. Two
/// types are equal when their texts are; [`Self::canonical`] gives aliases one spelling.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnType(Arc<str>);

/// A group of types whose values behave alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypeFamily {
    Boolean,
    Integer,
    /// An exact number with a precision and a scale.
    Numeric,
    Float,
    Text,
    Date,
    Time,
    Timestamp,
    Interval,
    /// An array, whatever its elements are.
    Array,
    Other,
}

impl ColumnType {
    pub fn new(written: &str) -> Self {
        Self(written.into())
    }

    /// The type as the engine's catalog prints it where we know its rules, and else as written.
    pub fn canonical(written: &str, syntax: &Syntax) -> Self {
        syntax.typing.declared(written)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The type as written, less its size: `VARCHAR(3)` gives `VARCHAR`.
    pub fn without_size(&self) -> Self {
        types::parts(&self.0).0.into()
    }

    /// The SQL standard's name, in lower case and with no size: `INT4` gives `integer`.
    pub fn standard_name(&self) -> String {
        let (name, _) = types::parts(&self.0);
        types::standard_name(&name.to_lowercase()).to_owned()
    }

    pub fn family(&self) -> TypeFamily {
        if self.is_array() {
            return TypeFamily::Array;
        }

        match self.standard_name().as_str() {
            "boolean" => TypeFamily::Boolean,
            "tinyint" | "smallint" | "integer" | "bigint" | "hugeint" => TypeFamily::Integer,
            "numeric" => TypeFamily::Numeric,
            "real" | "double precision" => TypeFamily::Float,
            "text" | "character varying" | "character" | "string" => TypeFamily::Text,
            "date" => TypeFamily::Date,
            "time without time zone" | "time with time zone" => TypeFamily::Time,
            "timestamp without time zone" | "timestamp with time zone" | "datetime" => {
                TypeFamily::Timestamp
            }
            "interval" => TypeFamily::Interval,
            _ => TypeFamily::Other,
        }
    }

    pub fn is_array(&self) -> bool {
        self.0.ends_with(']')
    }

    /// The type of an array's elements, if they are certain to have no fields.
    pub fn scalar_element(&self) -> Option<Self> {
        let element = Self::new(self.0.strip_suffix("[]")?);
        let is_scalar = match element.family() {
            TypeFamily::Array => false,
            TypeFamily::Other => {
                ["json", "jsonb", "uuid"].contains(&element.standard_name().as_str())
            }
            _ => true,
        };
        is_scalar.then_some(element)
    }

    /// What stands in the type's parentheses, as written. It is empty when there are none.
    pub fn size(&self) -> &str {
        types::parts(&self.0).1
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl From<&str> for ColumnType {
    fn from(written: &str) -> Self {
        Self::new(written)
    }
}

impl From<String> for ColumnType {
    fn from(written: String) -> Self {
        Self(written.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_displays_as_it_was_written() {
        let written = ColumnType::new("Decimal (10, 2)");
        assert_eq!(written.to_string(), "Decimal (10, 2)");
        assert_eq!(written.without_size().as_str(), "Decimal");
        assert_eq!(written.standard_name(), "numeric");
    }

    #[test]
    fn aliases_share_a_family() {
        for (written, family) in [
            ("BOOL", TypeFamily::Boolean),
            ("int8", TypeFamily::Integer),
            ("decimal(10,2)", TypeFamily::Numeric),
            ("double", TypeFamily::Float),
            ("VARCHAR(3)", TypeFamily::Text),
            ("timestamp(3) with time zone", TypeFamily::Timestamp),
            ("interval", TypeFamily::Interval),
            ("numeric(10,2)[]", TypeFamily::Array),
            ("point", TypeFamily::Other),
        ] {
            assert_eq!(ColumnType::new(written).family(), family, "{written}");
        }
    }

    #[test]
    fn a_size_is_kept_as_written() {
        assert_eq!(ColumnType::new("numeric(10, 2)").size(), "10, 2");
        assert_eq!(ColumnType::new("text").size(), "");
    }
}
