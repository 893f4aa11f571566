//! Reads JSON as Python does: whole numbers stay whole, and `NaN` and `Infinity` are numbers.

use minijinja::Value;

use super::numbers::{integer, too_large};
use crate::jinja::{Map, Outcome, fail, none};
use crate::limits;

const SPACES: [char; 4] = [' ', '\t', '\n', '\r'];

/// `None` if the text is not JSON.
pub fn parse_json(text: &str) -> Outcome<Option<Value>> {
    let mut reader = Reader {
        rest: text,
        beyond_limits: None,
    };
    let value = reader.value(0);
    if let Some(error) = reader.beyond_limits {
        return Err(error);
    }
    Ok(value.filter(|_| reader.rest.trim_matches(SPACES).is_empty()))
}

struct Reader<'a> {
    rest: &'a str,
    /// Why we stopped at something that Python reads.
    beyond_limits: Option<minijinja::Error>,
}

impl Reader<'_> {
    /// Steps over `token` if it comes next.
    fn take(&mut self, token: char) -> bool {
        self.rest = self.rest.trim_start_matches(SPACES);
        let after = self.rest.strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > limits::VALUE_DEPTH {
            self.beyond_limits = Some(fail("this JSON nests too deeply"));
            None
        } else if self.take('[') {
            self.array(depth)
        } else if self.take('{') {
            self.object(depth)
        } else if self.rest.starts_with('"') {
            self.string()
        } else {
            self.word()
        }
    }

    fn array(&mut self, depth: usize) -> Option<Value> {
        let mut items = vec![];
        while !self.take(']') {
            if !items.is_empty() && !self.take(',') {
                return None;
            }
            items.push(self.value(depth + 1)?);
        }
        Some(items.into())
    }

    fn object(&mut self, depth: usize) -> Option<Value> {
        let mut entries = Map::new();
        while !self.take('}') {
            if !entries.is_empty() && !self.take(',') {
                return None;
            }
            let key = self.string()?;
            if !self.take(':') {
                return None;
            }
            entries.insert(key, self.value(depth + 1)?);
        }
        Some(Value::from_object(entries))
    }

    fn string(&mut self) -> Option<Value> {
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = strings.next()?.ok()?;
        self.rest = &self.rest[strings.byte_offset()..];
        Some(text.into())
    }

    fn word(&mut self) -> Option<Value> {
        let after = self
            .rest
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let word = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        match word {
            "null" => return Some(none()),
            "true" | "false" => return Some((word == "true").into()),
            "NaN" | "Infinity" | "-Infinity" => return word.parse::<f64>().ok().map(Value::from),
            _ => {}
        }

        // The library checks the spelling, but would round the number.
        serde_json::from_str::<serde::de::IgnoredAny>(word).ok()?;
        if word.contains(['.', 'e', 'E']) {
            return word.parse::<f64>().ok().map(Value::from);
        }
        let whole = word.parse().ok();
        if whole.is_none() {
            self.beyond_limits = Some(too_large());
        }
        whole.map(integer)
    }
}
