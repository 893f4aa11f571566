//! From the text of a cell in the probe's answer to the Python value that dbt would give.

use crate::ir::Answer;
use crate::jinja::python::{self, Decimal};
use crate::jinja::{Value, none};

pub(super) fn value(answer: &Answer, row: usize, column: usize) -> Value {
    let cell = answer.rows.get(row).and_then(|cells| cells.get(column));
    let Some(Some(text)) = cell else {
        return none();
    };
    let Some(Some(type_name)) = answer.types.get(column) else {
        return text.as_str().into();
    };
    if let Some(json) = super::containers::as_json(text, type_name) {
        return json;
    }
    typed(text, type_name).unwrap_or_else(|| text.as_str().into())
}

/// `None` for a cell that stays text. Engines have many names for each type, such as `int8` and
/// `UBIGINT`, so a part of the name decides.
pub(super) fn typed(text: &str, type_name: &str) -> Option<Value> {
    let is_array = type_name.ends_with(']');
    if is_array {
        return None;
    }

    // What stands in brackets is a size or the type of a part, as in `array(boolean)`.
    let outer_name = type_name.split('(').next().unwrap_or(type_name);
    let type_name = outer_name.to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| type_name.contains(word));
    if mentions(&["bool"]) {
        Some(matches!(text, "true" | "t" | "1").into())
    } else if mentions(&["date", "timestamp"]) {
        python::datetime::parsed(text)
    } else if mentions(&["double", "real", "float"]) {
        text.parse().ok().map(float)
    } else if mentions(&["numeric", "decimal"]) {
        decimal(text)
    } else if mentions(&["int"]) {
        integer(text)
    } else {
        None
    }
}

/// dbt turns a float into the decimal of its shortest text.
fn float(number: f64) -> Value {
    let shortest = python::text(&number.into()).unwrap_or_default();
    Decimal::parse(&shortest).map_or(number.into(), Value::from)
}

/// NaN and the infinities stay floats, which compare as Python's decimals of those names do.
fn decimal(text: &str) -> Option<Value> {
    match Decimal::parse(text) {
        Some(decimal) => Some(decimal.into()),
        None => text.parse::<f64>().ok().map(Value::from),
    }
}

fn integer(text: &str) -> Option<Value> {
    match text.parse::<i128>() {
        Ok(number) => Some(python::integer(number)),
        // SQLite lets a column of integers hold a fraction.
        Err(_) => decimal(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_takes_the_type_of_its_column() {
        assert_eq!(typed("t", "boolean"), Some(true.into()));
        assert_eq!(typed("42", "UBIGINT"), Some(42.into()));
        assert_eq!(typed("1.50", "numeric(4,2)").unwrap().to_string(), "1.50");
        assert_eq!(typed("1.5", "integer").unwrap().to_string(), "1.5");
    }

    #[test]
    fn arrays_and_other_types_stay_text() {
        assert_eq!(typed("{1}", "integer[]"), None);
        assert_eq!(typed("[true]", "array(boolean)"), None);
        assert_eq!(typed("1", "ENUM('1', 'print')"), None);
        assert_eq!(typed("1 day", "interval"), None);
        assert_eq!(typed("7", "text"), None);
    }
}
