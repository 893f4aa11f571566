//! YAML as dbt's PyYAML reads it: version 1.1, with merge keys and repeated keys.
//!
//! `serde_yaml` reads version 1.2, and its own value type refuses a repeated key. So it only
//! parses, and a visitor of ours builds the values. No other module uses it.

mod scalars;
mod writer;

use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::ValueKind;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Map, none};
use crate::diagnostic::{self, Diagnostic, SourceFile};
use crate::limits;
use scalars::{is_huge_integer, is_newer_number};
pub use writer::write;

/// The characters that can stand next to an unquoted number.
const SEPARATORS: [char; 10] = [':', ' ', '\t', '\n', '\r', ',', '[', ']', '{', '}'];
/// Each so many bytes of a string count as one more value against the budget.
const BYTES_PER_VALUE: usize = 64;

pub fn read(file: &Arc<SourceFile>) -> diagnostic::Result<Value> {
    refuse_deep_nesting(file)?;
    let first = Pass::new(&file.text, vec![]);
    let value = first.read(file)?;

    // The library takes `1e3` and `0o17` for numbers, and does not tell how they were spelt. In
    // YAML 1.1 they are text. It also rounds a huge whole number to a float. So a file that may hold
    // one of these is read again, this time asking for the text of each number.
    let numbers = first.numbers.into_inner();
    let may_be_misread = |word| is_newer_number(word) || is_huge_integer(word);
    if numbers.is_empty() || !file.text.split(SEPARATORS).any(may_be_misread) {
        return Ok(value);
    }
    Pass::new(&file.text, numbers).read(file)
}

/// The library's scanner takes quadratic time on nested brackets, before its own limit applies.
fn refuse_deep_nesting(file: &Arc<SourceFile>) -> diagnostic::Result<()> {
    // The count is quick, but takes in the brackets of texts and comments too.
    if most_open_brackets(&file.text) > limits::YAML_NESTING
        && let Some(place) = file.yaml_too_deep()
    {
        return Err(Diagnostic::error(too_deep()).at(place));
    }
    Ok(())
}

fn most_open_brackets(text: &str) -> usize {
    let mut open = 0usize;
    let mut most = 0;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => {
                open += 1;
                most = most.max(open);
            }
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
    }
    most
}

fn too_deep() -> String {
    let most = limits::YAML_NESTING;
    format!("lists and mappings nest more than {most} deep")
}

/// The library's error, in our words and at its place.
fn described(error: &serde_yaml::Error, file: &Arc<SourceFile>) -> Diagnostic {
    let text = error.to_string();
    let mut cause = text.split(" at line ").next().unwrap_or(&text);
    let mut at = error.location().map_or(0, |location| location.index());

    // Only the text of the error tells where a control character stands.
    if let Some((before, position)) = cause.rsplit_once(" at position ")
        && let Ok(position) = position.parse()
    {
        cause = before;
        at = position;
    }

    let message = match cause {
        "recursion limit exceeded" => too_deep(),
        "repetition limit exceeded" => "aliases of aliases repeat too often in this file".into(),
        _ => format!("invalid YAML: {cause}"),
    };
    Diagnostic::error(message)
        .at(file.at(at..at + 1))
        .blaming_false_space()
}

/// One reading of a file.
struct Pass<'a> {
    source: &'a str,
    /// How many more values may be made. Aliases can make a small file expand without bound.
    budget: Cell<usize>,
    /// How many values have begun so far, which is the position of the current one.
    position: Cell<usize>,
    /// In the second reading, the `numbers` of the first, whose text is now to be checked.
    earlier_numbers: Vec<(usize, Value)>,
    /// The position and the value of each number that this reading has found.
    numbers: RefCell<Vec<(usize, Value)>>,
}

impl<'a> Pass<'a> {
    fn new(source: &'a str, earlier_numbers: Vec<(usize, Value)>) -> Self {
        Self {
            source,
            budget: Cell::new(limits::YAML_ALIASED_VALUES + source.len()),
            position: Cell::new(0),
            earlier_numbers,
            numbers: RefCell::default(),
        }
    }

    fn read(&self, file: &Arc<SourceFile>) -> diagnostic::Result<Value> {
        let deserializer = serde_yaml::Deserializer::from_str(self.source);
        self.deserialize(deserializer)
            .and_then(unreserved)
            .map_err(|error| described(&error, file))
    }

    fn spend<E: de::Error>(&self, values: usize) -> Result<(), E> {
        let Some(left) = self.budget.get().checked_sub(values) else {
            let limit = limits::YAML_ALIASED_VALUES;
            return Err(E::custom(format!(
                "its aliases expand to more than {limit} values"
            )));
        };
        self.budget.set(left);
        Ok(())
    }

    fn number(&self, number: Value) -> Value {
        self.numbers
            .borrow_mut()
            .push((self.position.get(), number.clone()));
        number
    }

    /// The text is a slice of the source, so what stands before it tells whether it is marked as text.
    fn is_quoted(&self, text: &str) -> bool {
        let at = text
            .as_ptr()
            .addr()
            .wrapping_sub(self.source.as_ptr().addr());
        let before = self.source.get(..at).unwrap_or_default();
        before.ends_with(['"', '\'']) || before.ends_with("!!str ")
    }
}

impl<'de> DeserializeSeed<'de> for &Pass<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(1)?;
        self.position.set(self.position.get() + 1);
        let Ok(index) = self
            .earlier_numbers
            .binary_search_by_key(&self.position.get(), |(position, _)| *position)
        else {
            return deserializer.deserialize_any(self);
        };

        let text = <String as de::Deserialize>::deserialize(deserializer)?;
        if is_newer_number(&text) {
            return Ok(text.into());
        }
        if is_huge_integer(&text) {
            return Err(de::Error::custom(scalars::unreadable_number(&text)));
        }
        Ok(self.earlier_numbers[index].1.clone())
    }
}

impl<'de> Visitor<'de> for &Pass<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("YAML without tags")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(self.number(value.into()))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(self.number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(self.number(value.into()))
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(none())
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(none())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len() / BYTES_PER_VALUE)?;
        Ok(text.into())
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Value, E> {
        if self.is_quoted(text) {
            return self.visit_str(text);
        }
        // minijinja's mark for safe text is borrowed, to tell this from the same text in quotes.
        if scalars::is_reserved(text) {
            return Ok(Value::from_safe_string(text.to_owned()));
        }
        match scalars::resolve(text).map_err(E::custom)? {
            Some(value) => Ok(value),
            None => self.visit_str(text),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = vec![];
        while let Some(item) = access.next_element_seed(self)? {
            items.push(unreserved(item)?);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut merged = Map::new();
        let mut own = Map::new();
        while let Some(key) = access.next_key_seed(self)? {
            // YAML reads an unquoted `{{ x }}` as a mapping whose key is a mapping.
            if matches!(key.kind(), ValueKind::Map | ValueKind::Seq) {
                return Err(de::Error::custom(
                    "a value that starts with `{{` must be in quotes",
                ));
            }
            let value = unreserved(access.next_value_seed(self)?)?;
            if key.is_safe() && key.as_str() == Some("<<") {
                merge(&mut merged, &value)?;
            } else {
                let plain = if key.is_safe() {
                    key.to_string().into()
                } else {
                    key
                };
                own.insert(plain, value);
            }
        }

        if merged.is_empty() {
            return Ok(Value::from_object(own));
        }
        merged.extend(own);
        Ok(Value::from_object(merged))
    }
}

/// Fails for an unquoted `<<` or `=`, which may only be a key.
fn unreserved<E: de::Error>(value: Value) -> Result<Value, E> {
    if value.is_safe() {
        return Err(E::custom(format!("the value `{value}` must be in quotes")));
    }
    Ok(value)
}

/// Takes in the value of a `<<` key: one mapping, or a list in which the earlier ones win.
///
/// See <https://yaml.org/type/merge.html>.
fn merge<E: de::Error>(merged: &mut Map, value: &Value) -> Result<(), E> {
    let bases = match value.downcast_object_ref::<Vec<Value>>() {
        Some(list) => list.as_slice(),
        None => std::slice::from_ref(value),
    };
    for base in bases.iter().rev() {
        let Some(base) = base.downcast_object_ref::<Map>() else {
            return Err(E::custom("`<<` takes a mapping"));
        };
        merged.extend(base.clone());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jinja::Fields;

    fn parsed(text: &str) -> diagnostic::Result<Value> {
        read(&SourceFile::new("schema.yml", text))
    }

    #[test]
    fn scalars_follow_version_1_1() {
        let value = parsed("[yes, 'yes', 010, 1_000, 12:30, 1e3, 0o17, 2]").unwrap();
        assert_eq!(
            value,
            parsed("[true, \"yes\", 8, 1000, 750, '1e3', '0o17', 2]").unwrap()
        );
    }

    #[test]
    fn own_keys_win_over_merged_ones_and_later_over_earlier() {
        let value = parsed("{<<: [{a: 1, b: 1}, {a: 2}], b: 3, b: 4}").unwrap();
        assert_eq!(value.field("a"), Some(1.into()));
        assert_eq!(value.field("b"), Some(4.into()));
    }

    #[test]
    fn a_control_character_is_reported_at_its_line() {
        let error = parsed("a: é\nb: it\u{92}s\n").unwrap_err();
        assert_eq!(error.location.as_ref().unwrap().line_and_column(), (2, 6));
    }

    #[test]
    fn unquoted_jinja_is_explained() {
        let error = parsed("name: {{ x }}").unwrap_err();
        assert!(error.message.contains("must be in quotes"), "{error}");
    }
}
