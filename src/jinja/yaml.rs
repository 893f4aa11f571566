//! YAML as dbt's PyYAML reads it: version 1.1, with merge keys and repeated keys. The only user of serde_yaml.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::Value;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::limits;

type Map = IndexMap<Value, Value>;

pub fn read(file: &Arc<SourceFile>) -> Result<Value> {
    refuse_deep_nesting(file)?;
    let numbers = RefCell::default();
    let value = read_once(file, &[], &numbers)?;

    // The library takes `1e3` and `0o17` for numbers and does not tell how they were spelt. In YAML 1.1 they are text,
    // so a file that may hold one is read again, asking for the text of each number.
    let numbers = numbers.into_inner();
    if numbers.is_empty()
        || !file
            .text
            .split([' ', '\t', '\n', '\r', ',', '[', ']', '{', '}'])
            .any(is_newer_number)
    {
        return Ok(value);
    }
    read_once(file, &numbers, &RefCell::default())
}

/// Whether it is a number in YAML 1.2 only.
fn is_newer_number(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return false;
    }
    match unsigned.split_once(['e', 'E']) {
        Some((digits, power)) => {
            text.parse::<f64>().is_ok() && !(digits.contains('.') && power.starts_with(['+', '-']))
        }
        None => unsigned.starts_with("0o"),
    }
}

fn read_once(
    file: &Arc<SourceFile>,
    spelt: &[usize],
    numbers: &RefCell<Vec<usize>>,
) -> Result<Value> {
    let source = file.text.as_str();
    let budget = &Cell::new(limits::YAML_ALIASED_VALUES + source.len());
    let reader = Reader {
        source,
        budget,
        position: &Cell::new(0),
        spelt,
        numbers,
    };
    reader
        .deserialize(serde_yaml::Deserializer::from_str(source))
        .map_err(|error| {
            let at = error.location().map_or(0, |location| location.index());
            let text = error.to_string();
            let cause = text.split(" at line ").next().unwrap_or(&text);
            Diagnostic::error(format!("invalid YAML: {cause}")).at(file.at(at..at + 1))
        })
}

/// JSON text as YAML.
pub fn write(json: &str) -> Option<String> {
    serde_yaml::to_string(&serde_json::from_str::<serde_json::Value>(json).ok()?).ok()
}

/// The library's scanner takes quadratic time on nested brackets, before its own limit applies.
fn refuse_deep_nesting(file: &Arc<SourceFile>) -> Result<()> {
    let mut depth = 0usize;
    for (at, byte) in file.text.bytes().enumerate() {
        match byte {
            b'[' | b'{' if depth == limits::SQL_NESTING => {
                return Err(
                    Diagnostic::error(format!("brackets nest more than {depth} deep"))
                        .at(file.at(at..at + 1)),
                );
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    source: &'a str,
    /// The values that may still be made. Long strings count for several.
    budget: &'a Cell<usize>,
    /// How many values have been begun.
    position: &'a Cell<usize>,
    /// The positions of the numbers to read from their text.
    spelt: &'a [usize],
    /// The positions of the numbers found.
    numbers: &'a RefCell<Vec<usize>>,
}

impl Reader<'_> {
    fn spend<E: de::Error>(self, values: usize) -> std::result::Result<(), E> {
        let exceeded = || {
            E::custom(format!(
                "its aliases expand to more than {} values",
                limits::YAML_ALIASED_VALUES
            ))
        };
        self.budget
            .set(self.budget.get().checked_sub(values).ok_or_else(exceeded)?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'de> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> std::result::Result<Value, D::Error> {
        self.spend(1)?;
        self.position.set(self.position.get() + 1);
        if self.spelt.binary_search(&self.position.get()).is_err() {
            return deserializer.deserialize_any(self);
        }

        let text = <String as de::Deserialize>::deserialize(deserializer)?;
        if is_newer_number(&text) {
            return Ok(text.into());
        }
        let number: serde_yaml::Number = text.parse().map_err(de::Error::custom)?;
        Ok(number
            .as_u64()
            .map_or_else(|| number.as_f64().into(), Value::from))
    }
}

/// The booleans, numbers and dates that YAML 1.1 has and 1.2 has not.
fn older_scalar(text: &str) -> Option<Value> {
    match text {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" => return Some(true.into()),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" => return Some(false.into()),
        _ => {}
    }
    if text.as_bytes().get(4) == Some(&b'-')
        && (text.len() == 10 || text.as_bytes().get(16) == Some(&b':'))
    {
        return crate::jinja::python::datetime::parsed(text);
    }
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or((1, text.trim_start_matches('+')), |digits| (-1, digits));
    if !digits.starts_with(|c: char| c.is_ascii_digit())
        || !digits
            .bytes()
            .all(|b| b.is_ascii_digit() || b"_.:".contains(&b))
    {
        return None;
    }
    let digits = digits.replace('_', "");
    if digits.contains('.') {
        return Some((sign as f64 * digits.parse::<f64>().ok()?).into());
    }
    let whole = match digits.split_once(':') {
        Some((first, _)) if first.starts_with('0') => None,
        Some((first, rest)) => rest
            .split(':')
            .try_fold(first.parse::<i64>().ok()?, |sum, part| {
                sum.checked_mul(60)?.checked_add(
                    part.parse()
                        .ok()
                        .filter(|&n: &i64| n < 60 && part.len() <= 2)?,
                )
            }),
        None => i64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    };
    Some((sign * whole?).into())
}

macro_rules! visit_as_is {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> std::result::Result<Value, E> { Ok(value.into()) })*
    };
}

impl<'de> Visitor<'de> for Reader<'de> {
    type Value = Value;

    visit_as_is!(visit_bool: bool, visit_i64: i64, visit_i128: i128, visit_u128: u128);

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("YAML without tags")
    }

    fn visit_u64<E>(self, number: u64) -> std::result::Result<Value, E> {
        self.numbers.borrow_mut().push(self.position.get());
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> std::result::Result<Value, E> {
        self.numbers.borrow_mut().push(self.position.get());
        Ok(number.into())
    }

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(().into())
    }

    fn visit_none<E>(self) -> std::result::Result<Value, E> {
        Ok(().into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<Value, E> {
        self.spend(text.len() / 64).map(|()| text.into())
    }

    /// The text is a slice of the source, so the byte before it tells whether it was quoted.
    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> std::result::Result<Value, E> {
        let at = (text.as_ptr() as usize).wrapping_sub(self.source.as_ptr() as usize);
        let quoted = matches!(
            self.source.as_bytes().get(at.wrapping_sub(1)),
            Some(b'"' | b'\'')
        );
        older_scalar(text)
            .filter(|_| !quoted)
            .map_or_else(|| self.visit_str(text), Ok)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> std::result::Result<Value, A::Error> {
        let items: std::result::Result<Vec<Value>, _> =
            std::iter::from_fn(|| access.next_element_seed(self).transpose()).collect();
        items.map(Value::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> std::result::Result<Value, A::Error> {
        let (mut merged, mut own) = (Map::new(), Map::new());
        while let Some(key) = access.next_key_seed(self)? {
            if key.as_object().is_some() {
                return Err(de::Error::custom(
                    "a value that starts with `{{` must be in quotes",
                ));
            }
            let value = access.next_value_seed(self)?;
            if key.as_str() != Some("<<") {
                own.insert(key, value);
                continue;
            }
            for base in value
                .downcast_object_ref::<Vec<Value>>()
                .map_or(std::slice::from_ref(&value), Vec::as_slice)
                .iter()
                .rev()
            {
                merged.extend(
                    base.downcast_object_ref::<Map>()
                        .ok_or_else(|| de::Error::custom("`<<` takes a mapping"))?
                        .clone(),
                );
            }
        }
        Ok(Value::from_object(if merged.is_empty() {
            own
        } else {
            merged.into_iter().chain(own).collect()
        }))
    }
}
