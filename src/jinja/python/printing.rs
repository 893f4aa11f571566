//! Values as text: Python's `str` and `repr`, and JSON.

use std::fmt::Write;

use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::{datetime, type_name};
use crate::jinja::context::Context;
use crate::jinja::{Fields, Map, Outcome, fail};
use crate::limits;

/// Python's `str`.
pub fn text(value: &Value) -> Outcome<String> {
    match value.kind() {
        ValueKind::String => Ok(value.as_str().unwrap_or_default().to_owned()),
        ValueKind::Undefined => Ok(String::new()),
        ValueKind::Plain => Ok(value.to_string()),
        _ => repr(value),
    }
}

pub fn repr(value: &Value) -> Outcome<String> {
    Printer::default().finish(value)
}

/// As Python's `pprint.pformat`, but always on one line.
pub(super) fn pretty(value: &Value) -> Outcome<String> {
    Printer {
        sorts_keys: true,
        ..Printer::default()
    }
    .finish(value)
}

/// As Python's `json.dumps`, but a date or another object that JSON lacks becomes its text.
pub fn json(value: &Value, sorts_keys: bool, indent: Option<usize>) -> Outcome<String> {
    Printer {
        sorts_keys,
        json: Some(Json {
            indent,
            is_strict: false,
        }),
        ..Printer::default()
    }
    .finish(value)
}

/// As Python's `json.dumps`, for a template.
pub fn strict_json(
    state: &State,
    value: &Value,
    sorts_keys: bool,
    indent: Option<usize>,
) -> Outcome<String> {
    let is_strict = !Context::is_tentative(state);
    Printer {
        sorts_keys,
        json: Some(Json { indent, is_strict }),
        ..Printer::default()
    }
    .finish(value)
}

pub fn from_json(value: &serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match value {
        Json::Null => ().into(),
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number
            .as_i128()
            .map_or_else(|| number.as_f64().into(), Value::from),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(from_json).collect::<Vec<_>>().into(),
        Json::Object(map) => Value::from_object(
            map.iter()
                .map(|(key, item)| (key.as_str().into(), from_json(item)))
                .collect::<Map>(),
        ),
    }
}

#[derive(Clone, Copy)]
struct Json {
    is_strict: bool,
    indent: Option<usize>,
}

#[derive(Default)]
struct Printer {
    sorts_keys: bool,
    text: String,
    json: Option<Json>,
}

impl Printer {
    fn finish(mut self, value: &Value) -> Outcome<String> {
        self.value(value, 0)?;
        Ok(self.text)
    }

    fn value(&mut self, value: &Value, depth: usize) -> Outcome<()> {
        if depth > 2 * limits::VALUE_DEPTH || self.text.len() > limits::RENDERED_BYTES {
            return Err(fail("this value is too large to print"));
        }
        let is_json = self.json.is_some();
        let type_name = type_name(value);
        let is_foreign = matches!(
            type_name,
            "Decimal" | "date" | "datetime" | "time" | "timedelta" | "set" | "generator"
        ) || type_name.starts_with("dict_");
        if (is_foreign || value.is_undefined()) && self.json.is_some_and(|json| json.is_strict) {
            return Err(fail(format!("JSON has no {type_name} value")));
        }

        match value.kind() {
            ValueKind::None | ValueKind::Undefined if is_json => self.text.push_str("null"),
            ValueKind::Bool if is_json => write!(self.text, "{}", value.is_true())?,
            ValueKind::Undefined => self.text.push_str("Undefined"),
            ValueKind::Number if !value.is_integer() => self.float(f64::try_from(value.clone())?),
            ValueKind::String => self.string(value.as_str().unwrap_or_default()),
            ValueKind::Map if is_json || !crate::jinja::context::prints_itself(value) => {
                let mut entries = value.entries();
                if self.sorts_keys {
                    entries.sort_by(|a, b| a.0.cmp(&b.0));
                }
                self.items(
                    ["{", "}"],
                    entries.into_iter().map(|(key, item)| (Some(key), item)),
                    depth,
                )?;
            }
            ValueKind::Iterable if type_name == "generator" && !is_json => {
                // dbt prints its address, which is harmless in a log and no SQL at all.
                self.text.push_str("<generator object>");
            }
            ValueKind::Seq | ValueKind::Iterable => {
                let opening =
                    (!is_json && type_name.starts_with("dict_")).then(|| format!("{type_name}(["));
                let brackets = match &opening {
                    Some(opening) => [opening.as_str(), "])"],
                    None if type_name == "tuple" && !is_json => {
                        ["(", if value.len() == Some(1) { ",)" } else { ")" }]
                    }
                    None if type_name == "set" && !is_json => {
                        if value.is_true() {
                            ["{", "}"]
                        } else {
                            ["set(", ")"]
                        }
                    }
                    None => ["[", "]"],
                };
                self.items(brackets, value.try_iter()?.map(|item| (None, item)), depth)?;
            }
            ValueKind::Plain if type_name == "Decimal" && !is_json => {
                write!(self.text, "Decimal('{value}')")?
            }
            ValueKind::Plain if is_foreign && !is_json => {
                self.text.push_str(&datetime::repr(value))
            }
            ValueKind::Plain if is_json || depth > 0 => {
                // Whether it gets quotes depends on its type, which a stand-in gives up when it is asked.
                drop(value.get_attr("__class__"));
                if is_json {
                    self.string(&value.to_string())
                } else {
                    write!(self.text, "{value}")?
                }
            }
            _ => write!(self.text, "{value}")?,
        }
        Ok(())
    }

    fn items(
        &mut self,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = (Option<Value>, Value)>,
        depth: usize,
    ) -> Outcome<()> {
        let margin = |level: usize| {
            self.json
                .and_then(|json| json.indent)
                .map(|width| format!("\n{}", " ".repeat(width.min(64) * level)))
        };
        let (inner, outer) = (margin(depth + 1), margin(depth));
        self.text.push_str(open);
        let mut any = false;
        for (key, item) in items {
            self.text.push_str(if any { "," } else { "" });
            self.text
                .push_str(inner.as_deref().unwrap_or(if any { " " } else { "" }));
            any = true;
            if let Some(key) = key {
                let quoted = self.json.is_some() && key.as_str().is_none();
                if quoted {
                    self.string(&json(&key, false, None)?)
                } else {
                    self.value(&key, depth + 1)?
                }
                self.text.push_str(": ");
            }
            self.value(&item, depth + 1)?;
        }
        self.text.extend(outer.filter(|_| any));
        self.text.push_str(close);
        Ok(())
    }

    fn float(&mut self, number: f64) {
        let scientific = format!("{number:e}");
        let _ = match scientific
            .split_once('e')
            .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
        {
            Some((digits, power)) if !(-4..16).contains(&power) => {
                write!(self.text, "{digits}e{power:+03}")
            }
            Some(_) => write!(
                self.text,
                "{number}{}",
                if number.fract() == 0.0 { ".0" } else { "" }
            ),
            None if self.json.is_some() => {
                write!(self.text, "{}", scientific.replace("inf", "Infinity"))
            }
            None => write!(self.text, "{}", scientific.to_lowercase()),
        };
    }

    fn string(&mut self, text: &str) {
        let is_json = self.json.is_some();
        let quote = if is_json || text.contains('\'') && !text.contains('"') {
            '"'
        } else {
            '\''
        };
        self.text.push(quote);
        for c in text.chars() {
            let _ = match c {
                '\n' => write!(self.text, "\\n"),
                '\r' => write!(self.text, "\\r"),
                '\t' => write!(self.text, "\\t"),
                _ if c == quote || c == '\\' => write!(self.text, "\\{c}"),
                '\x08' if is_json => write!(self.text, "\\b"),
                '\x0c' if is_json => write!(self.text, "\\f"),
                _ if is_json && !(' '..'\x7f').contains(&c) => c
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .try_for_each(|unit| write!(self.text, "\\u{unit:04x}")),
                '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{3000}' | '\u{feff}' => {
                    write!(self.text, "\\u{:04x}", u32::from(c))
                }
                _ if c.is_control() || matches!(c, '\u{a0}' | '\u{ad}') => {
                    write!(self.text, "\\x{:02x}", u32::from(c))
                }
                _ => write!(self.text, "{c}"),
            };
        }
        self.text.push(quote);
    }
}
