//! The string methods that minijinja's Python layer lacks or reads differently.
//!
//! <https://docs.python.org/3/library/stdtypes.html#string-methods>

pub mod case;
pub mod padding;
mod searching;
pub mod splitting;

use minijinja::{State, Value};

use super::containers::iterate;
use super::formats;
use super::types::Type;
use crate::ir::has_placeholders;
use crate::jinja::context::Context;
use crate::jinja::{Args, Outcome, fail};
use crate::limits;
use padding::Alignment;

/// The end of a text from which a method works.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// `None` for a method that is left to minijinja.
pub fn method(state: &mut State, text: &str, name: &str, args: Args) -> Outcome<Option<Value>> {
    let result = match name {
        "split" | "rsplit" => splitting::split(text, name, args)?,
        "splitlines" => splitting::split_lines(text, args),
        "partition" => splitting::partition(text, Side::Left, args)?,
        "rpartition" => splitting::partition(text, Side::Right, args)?,
        "join" => join(state, text, &args.need(0, "iterable")?)?,
        "format" => formats::format(state, text, args)?.into(),

        "strip" | "lstrip" | "rstrip" => {
            args.only_positional(name, 1)?;
            strip(text, name, args)?.into()
        }
        "replace" => {
            args.only_positional(name, 3)?;
            let old = args.string(0, "old")?;
            let new = args.string(1, "new")?;
            replace(text, &old, &new, args.integer(2, "count", -1)?)?.into()
        }
        "removeprefix" => {
            let prefix = args.string(0, "prefix")?;
            text.strip_prefix(&prefix).unwrap_or(text).into()
        }
        "removesuffix" => {
            let suffix = args.string(0, "suffix")?;
            text.strip_suffix(&suffix).unwrap_or(text).into()
        }

        "startswith" | "endswith" => searching::has_affix(text, name, args)?.into(),
        "count" => searching::count(text, args)?.into(),
        "find" => searching::find(text, Side::Left, args)?,
        "rfind" => searching::find(text, Side::Right, args)?,
        "index" => searching::index(text, Side::Left, args)?,
        "rindex" => searching::index(text, Side::Right, args)?,

        "ljust" => padding::method(text, Alignment::Left, args)?,
        "rjust" => padding::method(text, Alignment::Right, args)?,
        "center" => padding::method(text, Alignment::Center, args)?,
        "zfill" => padding::method(text, Alignment::ZerosAfterSign, args)?,

        "title" => case::title(text, |c| !c.is_alphabetic()).into(),
        "casefold" => case::fold(text).into(),
        "swapcase" => case::swap(text).into(),
        _ => return Ok(classify(text, name)?.map(Value::from)),
    };
    Ok(Some(result))
}

/// Answers `isdigit` and its kin. `None` for any other method.
fn classify(text: &str, method: &str) -> Outcome<Option<bool>> {
    let consists_of = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    let answer = match method {
        // Rust does not tell Unicode's digits from its other numerals, such as fractions.
        "isdigit" | "isdecimal" if !text.is_ascii() && consists_of(char::is_numeric) => {
            return Err(fail(format!(
                "delsert answers `{method}` only for the digits 0 to 9"
            )));
        }
        "isdigit" | "isdecimal" | "isnumeric" => consists_of(char::is_numeric),
        "isalpha" => consists_of(char::is_alphabetic),
        "isalnum" => consists_of(char::is_alphanumeric),
        "isspace" => consists_of(is_space),
        "isidentifier" => consists_of(is_word_character) && !text.starts_with(char::is_numeric),
        "islower" => case::is_lower(text),
        "isupper" => case::is_upper(text),
        _ => return Ok(None),
    };
    Ok(Some(answer))
}

/// Python counts the four ASCII separators as space.
fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

pub fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The methods `strip`, `lstrip` and `rstrip`.
pub fn strip<'a>(text: &'a str, method: &str, args: Args) -> Outcome<&'a str> {
    let characters = args.optional_string(0, "chars")?;
    let is_stripped = |c: char| match &characters {
        Some(characters) => characters.contains(c),
        None => is_space(c),
    };
    Ok(match method {
        "lstrip" => text.trim_start_matches(is_stripped),
        "rstrip" => text.trim_end_matches(is_stripped),
        _ => text.trim_matches(is_stripped),
    })
}

/// A negative `most` replaces every occurrence.
pub fn replace(text: &str, old: &str, new: &str, most: i64) -> Outcome<String> {
    let most = usize::try_from(most).unwrap_or(usize::MAX);
    let count = text.matches(old).take(most).count();
    check_length(count.saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, count))
}

/// Unlike the filter of this name, it converts no item to text.
fn join(state: &mut State, separator: &str, iterable: &Value) -> Outcome {
    let items = iterate(state, iterable)?;
    for item in &items {
        // The script may yet fetch a placeholder's value, which is then pasted whatever its type.
        let is_text = item.as_str().is_some() || has_placeholders(&item.to_string());
        if !is_text && !Context::excuses(state, item) {
            let found = Type::of(item);
            return Err(fail(format!(
                "the method `join` takes texts, not {found}: use the filter"
            )));
        }
    }
    state.apply_filter("join", &[items.into(), separator.into()])
}

pub fn repeated(text: &str, count: usize) -> Outcome<String> {
    check_length(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

/// Refuses a text that is too long to render, before it can fill the memory.
pub fn check_length(bytes: usize) -> Outcome<()> {
    if bytes > limits::RENDERED_BYTES {
        let mebibytes = limits::RENDERED_BYTES >> 20;
        return Err(fail(format!("this text is longer than {mebibytes} MiB")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replace_stops_at_its_count() {
        assert_eq!(replace("aaa", "a", "b", 2).unwrap(), "bba");
        assert_eq!(replace("ab", "", "-", -1).unwrap(), "-a-b-");
    }

    #[test]
    fn empty_text_is_of_no_class() {
        assert_eq!(classify("", "isdigit").unwrap(), Some(false));
        assert_eq!(classify("", "isidentifier").unwrap(), Some(false));
        assert_eq!(classify("_a1", "isidentifier").unwrap(), Some(true));
    }

    #[test]
    fn a_huge_repetition_is_refused() {
        assert!(repeated("ab", usize::MAX).is_err());
    }
}
