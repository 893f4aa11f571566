//! `maketrans` and `translate`: <https://docs.python.org/3/library/stdtypes.html#str.maketrans>.

use minijinja::{State, Value};

use super::check_length;
use crate::jinja::python::operators::membership::look_up;
use crate::jinja::python::types::Type;
use crate::jinja::{Args, Fields, Map, Outcome, fail, none};

fn code_of(c: char) -> Value {
    u32::from(c).into()
}

/// `maketrans`.
pub fn table(args: Args) -> Outcome {
    let mut table = Map::new();
    if let [dict] = args.positional
        && Type::of(dict) == Type::Dict
    {
        for (key, replacement) in dict.entries() {
            let code = match key.as_str().map(str::parse) {
                Some(Ok(c)) => code_of(c),
                None if key.is_integer() => key,
                _ => return Err(fail("a key of `maketrans` is one character")),
            };
            table.insert(code, replacement);
        }
        return Ok(Value::from_object(table));
    }

    let from = args.string(0, "from")?;
    let to = args.string(1, "to")?;
    if from.chars().count() != to.chars().count() {
        return Err(fail("the texts of `maketrans` must be equally long"));
    }
    table.extend(from.chars().map(code_of).zip(to.chars().map(code_of)));
    if args.positional.len() > 2 {
        table.extend(
            args.string(2, "removed")?
                .chars()
                .map(|c| (code_of(c), none())),
        );
    }
    Ok(Value::from_object(table))
}

pub fn translate(state: &State, text: &str, table: &Value) -> Outcome<String> {
    if Type::of(table) != Type::Dict {
        return Err(fail("`translate` takes a dict, such as `maketrans` gives"));
    }

    let mut translated = String::new();
    for c in text.chars() {
        let replacement = look_up(state, table, &code_of(c)).unwrap_or(code_of(c));
        if let Some(text) = replacement.as_str() {
            translated += text;
            check_length(translated.len())?;
        } else if !replacement.is_none() {
            let code = replacement
                .as_i64()
                .filter(|_| Type::of(&replacement) != Type::Float);
            let Some(c) = code.and_then(|code| char::from_u32(code.try_into().ok()?)) else {
                return Err(fail(format!(
                    "the table holds {replacement}, which is no character"
                )));
            };
            translated.push(c);
        }
    }
    Ok(translated)
}
