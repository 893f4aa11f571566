//! The string methods that minijinja's Python layer lacks or reads differently.

use minijinja::formatting::{self, FormatStyle};
use minijinja::{State, Value};

use super::{printing, tuple};
use crate::jinja::context::Context;
use crate::jinja::{Args, Outcome, Use, fail};
use crate::limits;

pub(super) fn method(state: &mut State, text: &str, name: &str, all: &[Value]) -> Outcome<Option<Value>> {
    let args = Args::new(all);
    let characters = |bytes: usize| text[..bytes].chars().count();
    Ok(Some(match name {
        "split" | "rsplit" => {
            split(text, name == "rsplit", args)?.into_iter().map(Value::from).collect::<Vec<_>>().into()
        }
        "partition" | "rpartition" => {
            let separator = args.text(0, "sep")?;
            let (found, missing) = match name {
                "partition" => (text.split_once(&separator), [text, "", ""]),
                _ => (text.rsplit_once(&separator), ["", "", text]),
            };
            tuple(found.map_or(missing, |(before, after)| [before, &separator, after]).map(Value::from))
        }
        "removeprefix" => text.strip_prefix(&args.text(0, "prefix")?).unwrap_or(text).into(),
        "removesuffix" => text.strip_suffix(&args.text(0, "suffix")?).unwrap_or(text).into(),
        "find" | "index" | "rfind" | "rindex" => {
            let length = characters(text.len()) as i64;
            let byte = |index: i64| {
                text.char_indices()
                    .nth(if index < 0 { index + length } else { index }.max(0) as usize)
                    .map_or(text.len(), |c| c.0)
            };
            let (wanted, start, end) =
                (args.text(0, "sub")?, byte(args.integer(1, "start", 0)?), byte(args.integer(2, "end", length)?));
            let part = text.get(start..end).unwrap_or("");
            match if name.starts_with('r') { part.rfind(&wanted) } else { part.find(&wanted) } {
                Some(at) => characters(start + at).into(),
                None if name.ends_with("find") => (-1).into(),
                None => return Err(fail(format!("{wanted:?} is not in the string"))),
            }
        }
        "ljust" | "rjust" | "center" | "zfill" => pad(text, name, args)?.into(),
        "title" => title(text, |c| !c.is_alphabetic()).into(),
        "casefold" => text.to_lowercase().into(),
        "swapcase" => text
            .chars()
            .map(|c| if c.is_uppercase() { c.to_lowercase().to_string() } else { c.to_uppercase().to_string() })
            .collect::<String>()
            .into(),
        "isdigit" | "isdecimal" | "isnumeric" => (!text.is_empty() && text.chars().all(char::is_numeric)).into(),
        "isalpha" => (!text.is_empty() && text.chars().all(char::is_alphabetic)).into(),
        "isalnum" => (!text.is_empty() && text.chars().all(char::is_alphanumeric)).into(),
        "isspace" => (!text.is_empty() && text.chars().all(char::is_whitespace)).into(),
        "islower" => (text.contains(char::is_lowercase) && !text.contains(char::is_uppercase)).into(),
        "isupper" => (text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)).into(),
        "isidentifier" => (text.starts_with(|c: char| !c.is_numeric())
            && text.chars().all(|c| c.is_alphanumeric() || c == '_'))
        .into(),
        "format" => format(state, text, args)?.into(),
        _ => return Ok(None),
    }))
}

fn split<'a>(text: &'a str, from_right: bool, args: Args) -> Outcome<Vec<&'a str>> {
    let most = usize::try_from(args.integer(1, "maxsplit", -1)?).map_or(usize::MAX, |splits| splits + 1);
    let mut pieces = match args.optional_text(0, "sep")? {
        Some(separator) if separator.is_empty() => return Err(fail("the separator is empty")),
        Some(separator) if from_right => text.rsplitn(most, separator.as_str()).collect(),
        Some(separator) => text.splitn(most, separator.as_str()).collect(),
        None => {
            let (mut pieces, mut rest) = (vec![], if from_right { text.trim_end() } else { text.trim_start() });
            while !rest.is_empty() {
                let cut = match from_right {
                    true => rest.rsplit_once(char::is_whitespace).map(|(before, word)| (word, before.trim_end())),
                    false => rest.split_once(char::is_whitespace).map(|(word, after)| (word, after.trim_start())),
                };
                let (word, remainder) = cut.filter(|_| pieces.len() + 1 < most).unwrap_or((rest, ""));
                pieces.push(word);
                rest = remainder;
            }
            pieces
        }
    };
    if from_right {
        pieces.reverse();
    }
    Ok(pieces)
}

/// `count` copies of `text`, if that is of a size to render.
pub(super) fn repeated(text: &str, count: usize) -> Outcome<String> {
    (text.len().saturating_mul(count) <= limits::RENDERED_BYTES)
        .then(|| text.repeat(count))
        .ok_or_else(|| fail("this text is too long"))
}

/// The formatter would fill all of memory to reach a width.
pub(super) fn refuse_huge_width(layout: &str) -> Outcome<()> {
    const DIGITS: usize = 4;
    let is_huge =
        layout.split(|c: char| !c.is_ascii_digit()).any(|number| number.trim_start_matches('0').len() > DIGITS);
    if is_huge { Err(fail("this format's width or precision is above 9999")) } else { Ok(()) }
}

pub(super) fn pad(text: &str, method: &str, args: Args) -> Outcome<String> {
    let width = args.integer(0, "width", 80)?.max(0) as usize;
    let missing = width.saturating_sub(text.chars().count());
    let fill = args.optional_text(1, "fillchar")?.unwrap_or(if method == "zfill" { "0" } else { " " }.into());
    let before = match method {
        "ljust" => 0,
        "center" => missing / 2 + (missing & width & 1),
        _ => missing,
    };
    let (sign, text) = text.split_at(usize::from(method == "zfill" && text.starts_with(['+', '-'])));
    Ok(format!("{sign}{}{text}{}", repeated(&fill, before)?, repeated(&fill, missing - before)?))
}

pub(super) fn title(text: &str, ends_word: impl Fn(char) -> bool) -> String {
    let mut starts_word = true;
    text.chars().fold(String::new(), |mut titled, c| {
        if starts_word {
            titled.extend(c.to_uppercase())
        } else {
            titled.extend(c.to_lowercase())
        }
        starts_word = ends_word(c);
        titled
    })
}

/// `str.format`. We find each field's value, and minijinja applies its format.
fn format(state: &mut State, mut rest: &str, args: Args) -> Outcome<String> {
    let (mut text, mut next_position) = (String::new(), 0);
    while let Some(at) = rest.find(['{', '}']) {
        text.push_str(&rest[..at]);
        if rest[at..].starts_with("{{") || rest[at..].starts_with("}}") {
            text.push_str(&rest[at..=at]);
            rest = &rest[at + 2..];
            continue;
        }
        let (field, after) =
            rest[at + 1..].split_once('}').ok_or_else(|| fail("a brace of the format string has no partner"))?;
        let (field, layout) = field.split_once(':').unwrap_or((field, ""));
        let (path, conversion) = field.split_once('!').unwrap_or((field, ""));
        let mut steps = path.split(['.', '[']).map(|step| step.trim_end_matches(']'));
        let first = steps.next().unwrap_or("");
        next_position += usize::from(first.is_empty());
        let position = if first.is_empty() { next_position - 1 } else { first.parse().unwrap_or(usize::MAX) };
        let value = args
            .get(position, first)
            .ok_or_else(|| fail(format!("the format string has no value for `{{{path}}}`")))?;
        let value = steps.try_fold(value, |value, step| {
            Context::watch(state, Use::Filter("__item"), &value)
                .get_item(&step.parse::<i64>().map_or(step.into(), Value::from))
        })?;
        refuse_huge_width(layout)?;
        let value =
            if layout.is_empty() && conversion != "r" { value } else { Context::watch(state, Use::Inspect, &value) };
        let value = match conversion {
            "r" => printing::repr(&value)?.into(),
            _ if conversion == "s" || layout.is_empty() => printing::text(&value)?.into(),
            _ => value,
        };
        let formatted = match super::datetime::formatted(&value, layout) {
            Some(date) => date?,
            None if layout.ends_with('%') => {
                let layout = format!("{{:{}f}}%", &layout[..layout.len() - 1]);
                formatting::format(FormatStyle::StrFormat, &layout, &[(f64::try_from(value)? * 100.0).into()])?
            }
            None => formatting::format(FormatStyle::StrFormat, &format!("{{:{layout}}}"), &[value])?,
        };
        state.consume_fuel(formatted.len() as u64 / 64)?;
        text.push_str(&formatted);
        rest = after;
    }
    Ok(text + rest)
}
