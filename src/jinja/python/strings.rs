//! The string methods that minijinja's Python layer lacks or reads differently.

use minijinja::{Error, State, Value};

use super::{formats, sequences, tuple, type_name};
use crate::jinja::context::Context;
use crate::jinja::{Args, Fields, Outcome, fail};
use crate::limits;

pub(super) fn method(
    state: &mut State,
    text: &str,
    name: &str,
    all: &[Value],
) -> Outcome<Option<Value>> {
    let args = Args::new(all);
    Ok(Some(match name {
        "split" | "rsplit" => {
            args.only(name, &["sep", "maxsplit"])?;
            split(text, name == "rsplit", args)?
                .into_iter()
                .map(Value::from)
                .collect::<Vec<_>>()
                .into()
        }
        "splitlines" => lines(text, args.flag(0, "keepends"))
            .into_iter()
            .map(Value::from)
            .collect::<Vec<_>>()
            .into(),
        "strip" | "lstrip" | "rstrip" => {
            args.only_positional(name, 1)?;
            strip(text, name, args)?.into()
        }
        "replace" => {
            args.only_positional(name, 3)?;
            replace(
                text,
                &args.string(0, "old")?,
                &args.string(1, "new")?,
                args.integer(2, "count", -1)?,
            )?
            .into()
        }
        "join" => join(state, text, &args.need(0, "iterable")?)?,
        "startswith" | "endswith" => {
            let given = args.need(0, "prefix")?;
            let part = between(text, args)?;
            let mut found = false;
            for affix in if given.is_tuple() {
                given.items()
            } else {
                vec![given]
            } {
                let affix = affix
                    .as_str()
                    .ok_or_else(|| fail(format!("`{name}` takes text, or a tuple of texts")))?;
                let fits = |part: &str| {
                    if name == "endswith" {
                        part.ends_with(affix)
                    } else {
                        part.starts_with(affix)
                    }
                };
                found |= part.is_some_and(|(_, part)| fits(part));
            }
            found.into()
        }
        "count" => {
            let wanted = args.string(0, "sub")?;
            between(text, args)?
                .map_or(0, |(_, part)| part.matches(&wanted).count())
                .into()
        }
        "partition" | "rpartition" => {
            let separator = args.string(0, "sep")?;
            if separator.is_empty() {
                return Err(fail("the separator is empty"));
            }
            let (found, missing) = match name {
                "partition" => (text.split_once(&separator), [text, "", ""]),
                _ => (text.rsplit_once(&separator), ["", "", text]),
            };
            tuple(
                found
                    .map_or(missing, |(before, after)| [before, &separator, after])
                    .map(Value::from),
            )
        }
        "removeprefix" => text
            .strip_prefix(&args.string(0, "prefix")?)
            .unwrap_or(text)
            .into(),
        "removesuffix" => text
            .strip_suffix(&args.string(0, "suffix")?)
            .unwrap_or(text)
            .into(),
        "find" | "index" | "rfind" | "rindex" => {
            let wanted = args.string(0, "sub")?;
            let found = between(text, args)?.and_then(|(start, part)| {
                Some(
                    start
                        + if name.starts_with('r') {
                            part.rfind(&wanted)?
                        } else {
                            part.find(&wanted)?
                        },
                )
            });
            match found {
                Some(at) => text[..at].chars().count().into(),
                None if name.ends_with("find") => (-1).into(),
                None => return Err(fail(format!("{wanted:?} is not in the string"))),
            }
        }
        "ljust" | "rjust" | "center" | "zfill" => {
            args.need(0, "width")?;
            pad(text, name, args)?.into()
        }
        "title" => title(text, |c| !c.is_alphabetic()).into(),
        "casefold" => text
            .to_uppercase()
            .chars()
            .flat_map(char::to_lowercase)
            .collect::<String>()
            .into(),
        "swapcase" => text
            .chars()
            .map(|c| {
                if c.is_uppercase() {
                    c.to_lowercase().to_string()
                } else {
                    c.to_uppercase().to_string()
                }
            })
            .collect::<String>()
            .into(),
        "isdigit" | "isdecimal" if !text.is_ascii() && text.chars().all(char::is_numeric) => {
            return Err(fail(format!(
                "delsert answers `{name}` only for the digits 0 to 9"
            )));
        }
        "isdigit" | "isdecimal" | "isnumeric" => {
            (!text.is_empty() && text.chars().all(char::is_numeric)).into()
        }
        "isalpha" => (!text.is_empty() && text.chars().all(char::is_alphabetic)).into(),
        "isalnum" => (!text.is_empty() && text.chars().all(char::is_alphanumeric)).into(),
        "isspace" => (!text.is_empty() && text.chars().all(is_space)).into(),
        "islower" => is_lower(text).into(),
        "isupper" => is_upper(text).into(),
        "isidentifier" => (text.starts_with(|c: char| !c.is_numeric())
            && text.chars().all(|c| c.is_alphanumeric() || c == '_'))
        .into(),
        "format" => formats::format(state, text, args)?.into(),
        _ => return Ok(None),
    }))
}

pub(super) fn is_lower(text: &str) -> bool {
    text.contains(char::is_lowercase) && !text.contains(char::is_uppercase)
}

pub(super) fn is_upper(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}

/// Python counts the four ASCII separators as space.
fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// The part between a method's `start` and `end`, with the byte at which it begins.
fn between<'a>(text: &'a str, args: Args) -> Outcome<Option<(usize, &'a str)>> {
    args.only_positional("a search in text", 3)?;
    if args.positional.len() < 2 {
        return Ok(Some((0, text)));
    }
    let length = text.chars().count() as i64;
    let byte = |index: i64| {
        let index = if index < 0 { index + length } else { index }.max(0) as usize;
        text.char_indices()
            .map(|(at, _)| at)
            .chain([text.len()])
            .nth(index)
    };
    let end = byte(args.integer(2, "end", length)?).unwrap_or(text.len());
    Ok(byte(args.integer(1, "start", 0)?).and_then(|start| Some((start, text.get(start..end)?))))
}

pub(super) fn strip<'a>(mut text: &'a str, method: &str, args: Args) -> Outcome<&'a str> {
    let characters = args.optional_string(0, "chars")?;
    let goes = |c: char| {
        characters
            .as_ref()
            .map_or_else(|| is_space(c), |characters| characters.contains(c))
    };
    if method != "rstrip" {
        text = text.trim_start_matches(goes);
    }
    if method != "lstrip" {
        text = text.trim_end_matches(goes);
    }
    Ok(text)
}

/// A negative `count` replaces every occurrence.
pub(super) fn replace(text: &str, old: &str, new: &str, count: i64) -> Outcome<String> {
    let count = text
        .matches(old)
        .take(usize::try_from(count).unwrap_or(usize::MAX))
        .count();
    if count.saturating_mul(new.len()) > limits::RENDERED_BYTES {
        return Err(too_long());
    }
    Ok(text.replacen(old, new, count))
}

/// Unlike the filter of this name, it converts no item to text.
fn join(state: &mut State, separator: &str, iterable: &Value) -> Outcome {
    let items = sequences::iterate(state, iterable)?;
    for item in items.iter().filter(|item| item.as_str().is_none()) {
        // The script may yet fetch this item, and it is then pasted whatever its type.
        let is_placeholder = crate::ir::has_placeholders(&item.to_string());
        if !is_placeholder && !Context::excuses(state, item) {
            return Err(fail(format!(
                "the method `join` takes texts, not {}: use the filter",
                type_name(item)
            )));
        }
    }
    state.apply_filter("join", &[items.into(), separator.into()])
}

pub(super) fn lines(mut rest: &str, keeps_ends: bool) -> Vec<&str> {
    const ENDS: [char; 10] = [
        '\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}',
    ];
    let mut lines = vec![];
    while let Some((at, end)) = rest.match_indices(ENDS).next() {
        let next = at
            + if rest[at..].starts_with("\r\n") {
                2
            } else {
                end.len()
            };
        lines.push(&rest[..if keeps_ends { next } else { at }]);
        rest = &rest[next..];
    }
    if !rest.is_empty() {
        lines.push(rest);
    }
    lines
}

fn split<'a>(text: &'a str, from_right: bool, args: Args) -> Outcome<Vec<&'a str>> {
    let most =
        usize::try_from(args.integer(1, "maxsplit", -1)?).map_or(usize::MAX, |splits| splits + 1);
    let mut pieces = match args.optional_string(0, "sep")? {
        Some(separator) if separator.is_empty() => return Err(fail("the separator is empty")),
        Some(separator) if from_right => text.rsplitn(most, separator.as_str()).collect(),
        Some(separator) => text.splitn(most, separator.as_str()).collect(),
        None => {
            let (mut pieces, mut rest) = (
                vec![],
                if from_right {
                    text.trim_end_matches(is_space)
                } else {
                    text.trim_start_matches(is_space)
                },
            );
            while !rest.is_empty() {
                let cut = match from_right {
                    true => rest
                        .rsplit_once(is_space)
                        .map(|(before, word)| (word, before.trim_end_matches(is_space))),
                    false => rest
                        .split_once(is_space)
                        .map(|(word, after)| (word, after.trim_start_matches(is_space))),
                };
                let (word, remainder) = cut
                    .filter(|_| pieces.len() + 1 < most)
                    .unwrap_or((rest, ""));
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
        .ok_or_else(too_long)
}

pub(super) fn too_long() -> Error {
    fail(format!(
        "this text is longer than {} MiB",
        limits::RENDERED_BYTES >> 20
    ))
}

pub(super) fn pad(text: &str, method: &str, args: Args) -> Outcome<String> {
    let width = args.integer(0, "width", 80)?.max(0) as usize;
    let missing = width.saturating_sub(text.chars().count());
    let fill = args
        .optional_string(1, "fillchar")?
        .unwrap_or(if method == "zfill" { "0" } else { " " }.into());
    if fill.chars().count() != 1 {
        return Err(fail("the fill must be one character"));
    }
    let before = match method {
        "ljust" => 0,
        "center" => missing / 2 + (missing & width & 1),
        _ => missing,
    };
    let (sign, text) = text.split_at(usize::from(
        method == "zfill" && text.starts_with(['+', '-']),
    ));
    Ok(format!(
        "{sign}{}{text}{}",
        repeated(&fill, before)?,
        repeated(&fill, missing - before)?
    ))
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
