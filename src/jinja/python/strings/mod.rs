//! The methods of text.
//!
//! <https://docs.python.org/3/library/stdtypes.html#string-methods>

pub mod case;
pub mod padding;
mod searching;
pub mod splitting;
mod translation;

use minijinja::value::Kwargs;
use minijinja::{ErrorKind, State, Value};

use super::containers::iterate;
use super::formats;
use super::types::Type;
use crate::ir::has_placeholders;
use crate::jinja::context::Context;
use crate::jinja::{Args, Fields, Outcome, fail};
use crate::limits;
use padding::Alignment;

/// The end of a text from which a method works.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

pub fn method(state: &mut State, text: &str, name: &str, args: Args) -> Outcome {
    check_arguments(name, args)?;
    Ok(match name {
        "split" | "rsplit" => splitting::split(text, name, args)?,
        "splitlines" => splitting::split_lines(text, args)?,
        "partition" => splitting::partition(text, Side::Left, args)?,
        "rpartition" => splitting::partition(text, Side::Right, args)?,
        "join" => join(state, text, &args.need(0, "iterable")?)?,
        "format" => formats::format(state, text, args)?.into(),

        "format_map" => {
            let entries = args.need(0, "mapping")?.entries();
            let named: Kwargs = entries.iter().filter_map(named_entry).collect();
            formats::format(state, text, Args::new(&[named.into()]))?.into()
        }
        "maketrans" => translation::table(args)?,
        "translate" => translation::translate(state, text, &args.need(0, "table")?)?.into(),

        "strip" | "lstrip" | "rstrip" => strip(text, name, args)?.into(),
        "replace" => {
            let old = args.string(0, "old")?;
            let new = args.string(1, "new")?;
            replace(text, &old, &new, args.whole_or(2, "count", -1)?)?.into()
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
        "expandtabs" => padding::expand_tabs(text, args.whole_or(0, "tabsize", 8)?)?.into(),

        "upper" => text.to_uppercase().into(),
        "lower" => text.to_lowercase().into(),
        "capitalize" => case::capitalize(text).into(),
        "title" => case::title(text, case::Initial::Title, |c| !case::is_cased(c)).into(),
        "casefold" => case::fold(text).into(),
        "swapcase" => case::swap(text).into(),
        _ => classify(text, name)?.into(),
    })
}

fn check_arguments(method: &str, args: Args) -> Outcome<()> {
    match method {
        "format" => Ok(()),
        "split" | "rsplit" => args.only(method, &["sep", "maxsplit"]),
        "splitlines" => args.only(method, &["keepends"]),
        "expandtabs" => args.only(method, &["tabsize"]),
        "upper" | "lower" | "capitalize" | "title" | "casefold" | "swapcase" => {
            args.only_positional(method, 0)
        }
        _ if method.starts_with("is") => args.only_positional(method, 0),
        "strip" | "lstrip" | "rstrip" | "removeprefix" | "removesuffix" | "partition"
        | "rpartition" | "join" | "zfill" | "translate" | "format_map" => {
            args.only_positional(method, 1)
        }
        "ljust" | "rjust" | "center" => args.only_positional(method, 2),
        _ => args.only_positional(method, 3),
    }
}

fn named_entry((key, item): &(Value, Value)) -> Option<(&str, Value)> {
    Some((key.as_str()?, item.clone()))
}

/// Answers `isdigit` and its kin.
fn classify(text: &str, method: &str) -> Outcome<bool> {
    let consists_of = |test: fn(char) -> bool| !text.is_empty() && text.chars().all(test);
    let answer = match method {
        // Rust does not tell Unicode's digits from its other numerals, such as fractions.
        "isdigit" | "isdecimal" | "isidentifier"
            if text.contains(is_other_numeral) && consists_of(is_word_character) =>
        {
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
        "istitle" => case::is_title(text),
        "isascii" => text.is_ascii(),
        "isprintable" => {
            !text.contains(|c: char| c.is_control() || (c != ' ' && c.is_whitespace()))
        }
        _ => return Err(ErrorKind::UnknownMethod.into()),
    };
    Ok(answer)
}

/// Python counts the four ASCII separators as space.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

fn is_other_numeral(c: char) -> bool {
    c.is_numeric() && !c.is_ascii()
}

/// The byte at which so many characters end.
pub fn byte_offset(text: &str, characters: usize) -> usize {
    text.chars().take(characters).map(char::len_utf8).sum()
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
        if !is_text && !Context::is_unknown_yet(state, item) {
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
        assert!(!classify("", "isdigit").unwrap());
        assert!(!classify("", "isidentifier").unwrap());
        assert!(classify("_a1", "isidentifier").unwrap());
    }

    #[test]
    fn a_huge_repetition_is_refused() {
        assert!(repeated("ab", usize::MAX).is_err());
    }
}
