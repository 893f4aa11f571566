//! One match of a regular expression: <https://docs.python.org/3/library/re.html#match-objects>.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use fancy_regex::Regex;
use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::syntax;
use crate::jinja::python::{repr, tuple};
use crate::jinja::{Args, Map, Outcome, fail, none};

/// The bytes that a group matched. `None` if it took no part in the match.
type Span = Option<Range<usize>>;

#[derive(Debug)]
pub struct Match {
    pub text: Arc<str>,
    pub regex: Arc<Regex>,
    /// The span of each group, of which the first is the whole match.
    pub spans: Vec<Span>,
}

impl Match {
    pub fn whole(&self) -> Range<usize> {
        self.spans[0].clone().unwrap_or_default()
    }

    /// `group` is a number or a name.
    fn span(&self, group: &Value) -> Outcome<Span> {
        let index = match group.as_str() {
            Some(wanted) => self
                .regex
                .capture_names()
                .position(|name| name == Some(wanted)),
            None => group.as_usize(),
        };
        let span = index.and_then(|index| self.spans.get(index));
        span.cloned()
            .ok_or_else(|| fail(format!("there is no group {group}")))
    }

    fn text_or(&self, span: Span, default: &Value) -> Value {
        match span {
            Some(range) => self.text[range].into(),
            None => default.clone(),
        }
    }

    fn group(&self, group: &Value) -> Outcome {
        Ok(self.text_or(self.span(group)?, &none()))
    }

    pub fn groups(&self, default: &Value) -> Vec<Value> {
        let spans = self.spans.iter().skip(1).cloned();
        spans.map(|span| self.text_or(span, default)).collect()
    }

    fn named_groups(&self, default: &Value) -> Outcome {
        let mut groups = Map::new();
        for name in self.regex.capture_names().flatten() {
            groups.insert(name.into(), self.text_or(self.span(&name.into())?, default));
        }
        Ok(Value::from_object(groups))
    }

    /// Where a group starts and ends, in characters. Both are -1 if it took no part.
    fn positions(&self, group: &Value) -> Outcome<Range<i64>> {
        let characters_before = |byte: usize| self.text[..byte].chars().count() as i64;
        Ok(match self.span(group)? {
            Some(bytes) => characters_before(bytes.start)..characters_before(bytes.end),
            None => -1..-1,
        })
    }

    /// What `findall` gives for this match.
    pub fn summary(&self) -> Value {
        match self.groups(&"".into()).as_slice() {
            [] => self.text[self.whole()].into(),
            [only] => only.clone(),
            several => tuple(several.to_vec()),
        }
    }

    /// Fills in a replacement: <https://docs.python.org/3/library/re.html#re.sub>.
    pub fn expand(&self, template: &str) -> Outcome<String> {
        let mut expanded = String::new();
        let mut rest = template;
        while let Some((before, escape)) = rest.split_once('\\') {
            expanded.push_str(before);
            if let Some((character, after)) = syntax::octal(escape) {
                expanded.push(character);
                rest = after;
            } else if let Some((name, after)) = split_group_reference(escape) {
                let group = name.parse::<usize>().map_or(name.into(), Value::from);
                if let Some(range) = self.span(&group)? {
                    expanded.push_str(&self.text[range]);
                }
                rest = after;
            } else if let Some(character) = escaped_character(escape) {
                expanded.push(character);
                rest = &escape[1..];
            } else if escape.is_empty() || escape.starts_with(|c: char| c.is_ascii_alphabetic()) {
                return Err(fail(format!(
                    "the replacement {template:?} has an unknown escape"
                )));
            } else {
                expanded.push('\\');
                rest = escape;
            }
        }
        Ok(expanded + rest)
    }
}

/// Reads the `g<name>`, or the one or two digits, after a backslash. Gives the group and the rest.
fn split_group_reference(escape: &str) -> Option<(&str, &str)> {
    if let Some(named) = escape.strip_prefix("g<") {
        return named.split_once('>');
    }
    syntax::group_number(escape)
}

fn escaped_character(escape: &str) -> Option<char> {
    match escape.chars().next()? {
        '\\' => Some('\\'),
        letter => syntax::control(letter),
    }
}

impl Object for Match {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str() {
            Some("string") => Some(self.text.clone().into()),
            Some(name @ ("lastindex" | "lastgroup" | "pos" | "endpos" | "re" | "regs"))
                if self.span(key).is_err() =>
            {
                Some(fail(format!("delsert's matches have no `{name}`")).into())
            }
            _ => self.group(key).ok(),
        }
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        let Range { start, end } = self.positions(&0.into()).unwrap_or_default();
        let text = repr(&self.text[self.whole()].into()).unwrap_or_default();
        write!(
            f,
            "<re.Match object; span=({start}, {end}), match={text:.50}>"
        )
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        let group = args.first().cloned().unwrap_or(0.into());
        let default = Args::new(args).get(0, "default").unwrap_or_else(none);
        match method {
            "group" if args.len() > 1 => {
                let groups = args.iter().map(|group| self.group(group));
                Ok(tuple(groups.collect::<Outcome<Vec<_>>>()?))
            }
            "group" => self.group(&group),
            "groups" => Ok(tuple(self.groups(&default))),
            "groupdict" => self.named_groups(&default),
            "expand" => Ok(self.expand(&Args::new(args).string(0, "template")?)?.into()),

            "start" => Ok(self.positions(&group)?.start.into()),
            "end" => Ok(self.positions(&group)?.end.into()),
            "span" => {
                let Range { start, end } = self.positions(&group)?;
                Ok(tuple([start.into(), end.into()]))
            }
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_names_groups_and_escapes() {
        let found = Match {
            text: "ab".into(),
            regex: Arc::new(Regex::new("(?P<first>a)(x)?b").unwrap()),
            spans: vec![Some(0..2), Some(0..1), None],
        };
        assert_eq!(found.expand(r"\g<first>\2\g<0>\n\.").unwrap(), "aab\n\\.");
        assert!(found.expand(r"\3").is_err());
    }
}
