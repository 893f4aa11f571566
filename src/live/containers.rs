//! Arrays and JSON in the probe's answer. dbt gives a template the JSON text of either.

use super::cell;
use crate::jinja::python::{self, Decimal, KeyOrder};
use crate::jinja::{Value, none};
use crate::limits;

/// The types whose items a driver reads as numbers, truth values or text.
const ITEM_TYPES: &str = "\
    bigint bool boolean character decimal double float hugeint integer name numeric real smallint text tinyint varchar";

/// `None` for a cell of any other type.
pub(super) fn as_json(text: &str, type_name: &str) -> Option<Value> {
    let value = if matches!(type_name, "json" | "jsonb") {
        python::parse_json(text).ok()??
    } else {
        let (item_type, _) = type_name.split_once("[]")?;
        let first_word = item_type.split([' ', '(']).next()?;
        if !crate::sql::scan::is_listed(first_word, ITEM_TYPES) {
            return None;
        }
        Reader::new(text, item_type)?.list(0)?
    };

    if !python::is_collection(&value) {
        return Some(value);
    }
    python::json(&value, KeyOrder::AsInserted, None)
        .ok()
        .map(Value::from)
}

/// Reads an array as an engine prints it: `{a,"b c"}` or `[a, 'b,c']`.
struct Reader<'a> {
    rest: &'a str,
    item_type: &'a str,
    open: char,
    close: char,
    quote: char,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, item_type: &'a str) -> Option<Self> {
        let [open, close, quote] = match text.chars().last()? {
            '}' => ['{', '}', '"'],
            ']' => ['[', ']', '\''],
            _ => return None,
        };
        Some(Self {
            rest: text,
            item_type,
            open,
            close,
            quote,
        })
    }

    fn takes(&mut self, character: char) -> bool {
        let rest = self.rest.trim_start_matches(' ').strip_prefix(character);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn list(&mut self, depth: usize) -> Option<Value> {
        if depth > limits::VALUE_DEPTH || !self.takes(self.open) {
            return None;
        }
        let mut items = vec![];
        while !self.takes(self.close) {
            if !items.is_empty() && !self.takes(',') {
                return None;
            }
            items.push(self.item(depth)?);
        }
        Some(items.into())
    }

    fn item(&mut self, depth: usize) -> Option<Value> {
        if self.rest.trim_start_matches(' ').starts_with(self.open) {
            return self.list(depth + 1);
        }
        if self.takes(self.quote) {
            return self.quoted().map(Value::from);
        }

        let (text, rest) = self.rest.split_at(self.rest.find([',', self.close])?);
        self.rest = rest;
        let text = text.trim_start_matches(' ');
        if text == "NULL" {
            return Some(none());
        }
        let value = cell::typed(text, self.item_type).unwrap_or_else(|| text.into());
        match value.downcast_object_ref::<Decimal>() {
            Some(decimal) => Some(decimal.to_float().into()),
            None => Some(value),
        }
    }

    fn quoted(&mut self) -> Option<String> {
        let mut text = String::new();
        let mut characters = self.rest.chars();
        loop {
            match characters.next()? {
                '\\' => text.push(characters.next()?),
                character if character == self.quote => break,
                character => text.push(character),
            }
        }
        self.rest = characters.as_str();
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_is_the_json_of_its_items() {
        for (text, type_name, expected) in [
            ("{{1,NULL},{3,4}}", "integer[]", "[[1, null], [3, 4]]"),
            (
                r#"{a,"b \"c","NULL"}"#,
                "text[]",
                r#"["a", "b \"c", "NULL"]"#,
            ),
            ("[a b, 'c,d']", "VARCHAR[]", r#"["a b", "c,d"]"#),
            ("{}", "boolean[]", "[]"),
        ] {
            assert_eq!(as_json(text, type_name), Some(expected.into()));
        }
        assert_eq!(as_json("{1", "integer[]"), None);
        assert_eq!(as_json("{a}", "mood[]"), None);
    }
}
