//! `modules.re`.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use fancy_regex::Regex;
use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};
use rustc_hash::FxHashMap;

use super::tuple;
use crate::jinja::context::{Context, inspecting};
use crate::jinja::{Args, Map, Outcome, Use, fail, none};

const FLAGS: [(&str, &str, i64, &str); 4] = [
    ("I", "IGNORECASE", 2, "i"),
    ("M", "MULTILINE", 8, "m"),
    ("S", "DOTALL", 16, "s"),
    ("X", "VERBOSE", 64, "x"),
];
/// Each function, with the position of its `flags`.
const FUNCTIONS: [(&str, usize); 9] = [
    ("compile", 1),
    ("match", 2),
    ("fullmatch", 2),
    ("search", 2),
    ("findall", 2),
    ("finditer", 2),
    ("split", 3),
    ("sub", 4),
    ("subn", 4),
];

pub(super) fn module() -> Value {
    let mut module = Map::new();
    for (short, long, bit, _) in FLAGS {
        module.extend([(short.into(), bit.into()), (long.into(), bit.into())]);
    }
    for (name, flags_at) in FUNCTIONS {
        let call = move |state: &mut State, args: Args| {
            let given = args.need(0, "pattern")?;
            let pattern = match given.downcast_object::<Pattern>() {
                Some(compiled) => compiled,
                None => Arc::new(Pattern {
                    source: given.to_string(),
                    flags: args.integer(flags_at, "flags", 0)?,
                }),
            };
            if name == "compile" {
                Ok(Value::from_dyn_object(pattern))
            } else {
                pattern.apply(state, name, args, 1)
            }
        };
        module.insert(name.into(), inspecting(call));
    }
    module.insert(
        "escape".into(),
        inspecting(|_, args| Ok(escaped(&args.string(0, "pattern")?).into())),
    );
    Value::from_object(module)
}

fn escaped(text: &str) -> String {
    let mut pattern = String::new();
    for c in text.chars() {
        if "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

/// A pattern of Python's, in the syntax of fancy-regex.
fn translated(source: &str, is_multiline: bool) -> String {
    let mut pattern = String::new();
    let mut in_class = false;
    let mut characters = source.chars();
    while let Some(c) = characters.next() {
        match c {
            '\\' => match characters.next() {
                Some('Z') => pattern.push_str(r"\z"),
                // These would be the edges of a word.
                Some(angle @ ('<' | '>')) => pattern.push(angle),
                next => pattern.extend([c].into_iter().chain(next)),
            },
            // These would nest and combine classes.
            '[' | '&' | '~' if in_class => pattern.extend(['\\', c]),
            // Two dashes would subtract one class from another.
            '-' if in_class && pattern.ends_with('-') && !pattern.ends_with(r"\-") => {
                pattern.push_str(r"\-")
            }
            // Python's `$` also matches before a last line break.
            '$' if !in_class && !is_multiline => pattern.push_str(r"(?=\n?\z)"),
            _ => {
                let is_first_member =
                    in_class && (pattern.ends_with('[') || pattern.ends_with("[^"));
                let closes = c == ']' && (!is_first_member || pattern.ends_with(r"\["));
                in_class = c == '[' || in_class && !closes;
                pattern.push(c);
            }
        }
    }
    pattern
}

#[derive(Debug)]
struct Pattern {
    source: String,
    flags: i64,
}

impl Pattern {
    fn compiled(&self, method: &str) -> Outcome<Arc<Regex>> {
        const KEPT: usize = 256;
        thread_local!(static COMPILED: RefCell<FxHashMap<String, Arc<Regex>>> = RefCell::default());
        let flags: String = FLAGS
            .iter()
            .filter(|flag| self.flags & flag.2 != 0)
            .map(|flag| format!("(?{})", flag.3))
            .collect();
        let inline_flags = self
            .source
            .strip_prefix("(?")
            .and_then(|rest| rest.split(|c: char| !c.is_alphabetic()).next());
        let is_multiline =
            flags.contains('m') || inline_flags.is_some_and(|letters| letters.contains('m'));
        let source = translated(&self.source, is_multiline);
        let source = if method == "fullmatch" {
            format!(r"{flags}\A(?:{source})\z")
        } else {
            flags + &source
        };
        COMPILED.with_borrow_mut(|compiled| {
            if let Some(known) = compiled.get(&source) {
                return Ok(known.clone());
            }
            let regex = Arc::new(
                Regex::new(&source)
                    .map_err(|error| fail(format!("invalid regular expression: {error}")))?,
            );
            if compiled.len() == KEPT {
                compiled.clear();
            }
            compiled.insert(source, regex.clone());
            Ok(regex)
        })
    }

    /// `first` is the position of the first argument after the pattern.
    fn apply(&self, state: &mut State, method: &str, args: Args, first: usize) -> Outcome {
        let replaces = matches!(method, "sub" | "subn");
        let text: Arc<str> = args.string(first + usize::from(replaces), "string")?.into();
        let regex = self.compiled(method)?;
        let most = match method {
            "match" | "fullmatch" | "search" => 1,
            "sub" | "subn" => args.integer(first + 2, "count", 0)?,
            "split" => args.integer(first + 1, "maxsplit", 0)?,
            "findall" | "finditer" => 0,
            _ => return Err(ErrorKind::UnknownMethod.into()),
        };
        let mut matches = vec![];
        // Unlike the library's iterator, Python finds an empty match right after another match.
        let mut from = 0;
        while from <= text.len() && (most <= 0 || matches.len() < most as usize) {
            state.consume_fuel(4)?;
            let found = regex.captures_from_pos(&*text, from);
            let Some(captures) =
                found.map_err(|error| fail(format!("the regular expression failed: {error}")))?
            else {
                break;
            };
            let whole = captures.get(0).map_or(from..from, |whole| whole.range());
            let next_character = text[whole.end..].chars().next().map_or(1, char::len_utf8);
            from = whole.end + if whole.is_empty() { next_character } else { 0 };
            matches.push(Match {
                text: text.clone(),
                regex: regex.clone(),
                groups: captures.iter().map(|g| g.map(|g| g.range())).collect(),
            });
        }
        let (mut at, count) = (0, matches.len());
        let mut before = |found: &Match| {
            &text[std::mem::replace(&mut at, found.whole().end)..found.whole().start]
        };
        Ok(match method {
            "match" | "fullmatch" | "search" => matches
                .pop()
                .filter(|m| method == "search" || m.whole().start == 0)
                .map_or_else(none, Value::from_object),
            "finditer" => matches
                .into_iter()
                .map(Value::from_object)
                .collect::<Vec<_>>()
                .into(),
            "findall" => matches.iter().map(Match::found).collect::<Vec<_>>().into(),
            "split" => {
                let mut pieces: Vec<Value> = vec![];
                for found in &matches {
                    pieces.push(before(found).into());
                    pieces.extend(found.groups(&none()));
                }
                pieces.push(text[at..].into());
                pieces.into()
            }
            _ => {
                let (replacement, mut result) = (args.need(first, "repl")?, String::new());
                for found in matches {
                    result.push_str(before(&found));
                    let piece = match replacement.as_str() {
                        Some(template) => found.expanded(template)?,
                        None => replacement
                            .call(state, &[Value::from_object(found)])?
                            .to_string(),
                    };
                    state.consume_fuel(piece.len() as u64 / 16)?;
                    result.push_str(&piece);
                }
                let result = Value::from(result + &text[at..]);
                if method == "sub" {
                    result
                } else {
                    tuple([result, count.into()])
                }
            }
        })
    }
}

impl Object for Pattern {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        (key.as_str()? == "pattern").then(|| self.source.as_str().into())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        args.iter()
            .for_each(|value| drop(Context::watch(state, Use::Inspect, value)));
        self.apply(state, method, Args::new(args), 0)
    }
}

#[derive(Debug)]
struct Match {
    text: Arc<str>,
    regex: Arc<Regex>,
    groups: Vec<Option<Range<usize>>>,
}

impl Match {
    fn whole(&self) -> Range<usize> {
        self.groups[0].clone().unwrap_or_default()
    }

    fn range(&self, group: &Value) -> Outcome<Option<Range<usize>>> {
        let named = || {
            self.regex
                .capture_names()
                .position(|name| name.is_some() && name == group.as_str())
        };
        group
            .as_usize()
            .or_else(named)
            .and_then(|at| self.groups.get(at).cloned())
            .ok_or_else(|| fail(format!("there is no group {group}")))
    }

    fn group(&self, group: &Value) -> Outcome {
        Ok(self
            .range(group)?
            .map_or_else(none, |range| self.text[range].into()))
    }

    fn groups(&self, default: &Value) -> Vec<Value> {
        self.groups[1..]
            .iter()
            .map(|group| {
                group
                    .clone()
                    .map_or_else(|| default.clone(), |range| self.text[range].into())
            })
            .collect()
    }

    /// What `findall` gives for it.
    fn found(&self) -> Value {
        match &self.groups(&"".into())[..] {
            [] => self.text[self.whole()].into(),
            [only] => only.clone(),
            several => tuple(several.to_vec()),
        }
    }

    fn expanded(&self, mut template: &str) -> Outcome<String> {
        let mut text = String::new();
        while let Some((before, rest)) = template.split_once('\\') {
            text.push_str(before);
            let digits = rest.bytes().take(2).take_while(u8::is_ascii_digit).count();
            let reference = rest
                .strip_prefix("g<")
                .and_then(|rest| rest.split_once('>'))
                .or((digits > 0).then(|| rest.split_at(digits)));
            if let Some((name, after)) = reference {
                text.extend(
                    self.range(&name.parse::<usize>().map_or(name.into(), Value::from))?
                        .map(|range| &self.text[range]),
                );
                template = after;
                continue;
            }
            let escape = [('n', '\n'), ('t', '\t'), ('r', '\r'), ('\\', '\\')]
                .into_iter()
                .find(|(letter, _)| rest.starts_with(*letter));
            text.push(escape.map_or('\\', |(_, meant)| meant));
            template = &rest[usize::from(escape.is_some())..];
        }
        Ok(text + template)
    }
}

impl Object for Match {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.group(key).ok()
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        let first = args.first().cloned().unwrap_or(0.into());
        let position = |bytes: usize| Value::from(self.text[..bytes].chars().count());
        let span = || {
            Ok::<_, minijinja::Error>(
                self.range(&first)?
                    .map_or([(-1).into(), (-1).into()], |range| {
                        [position(range.start), position(range.end)]
                    }),
            )
        };
        Ok(match method {
            "group" if args.len() > 1 => tuple(
                args.iter()
                    .map(|group| self.group(group))
                    .collect::<Outcome<Vec<_>>>()?,
            ),
            "group" => self.group(&first)?,
            "groups" => tuple(self.groups(&Args::new(args).get(0, "default").unwrap_or_else(none))),
            "groupdict" => {
                let entries = self
                    .regex
                    .capture_names()
                    .flatten()
                    .map(|name| Ok((name.into(), self.group(&name.into())?)));
                Value::from_object(entries.collect::<Outcome<Map>>()?)
            }
            "start" => span()?[0].clone(),
            "end" => span()?[1].clone(),
            "span" => tuple(span()?),
            _ => return Err(ErrorKind::UnknownMethod.into()),
        })
    }
}
