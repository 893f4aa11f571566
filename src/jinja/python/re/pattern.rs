//! A regular expression, and the methods that apply it to a text.
//!
//! <https://docs.python.org/3/library/re.html#regular-expression-objects>

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use fancy_regex::{Expr, LookAround, Regex, RegexBuilder};
use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};
use rustc_hash::FxHashMap;

use super::matches::Match;
use super::syntax::{self, Alphabet};
use crate::jinja::python::containers::generator;
use crate::jinja::python::strings::byte_offset;
use crate::jinja::python::{inspect_all, tuple};
use crate::jinja::{Args, Outcome, fail, none};

/// How many compiled expressions a thread keeps before it starts afresh.
const CACHE_SIZE: usize = 256;

/// As a count of matches, Python takes zero for no limit.
const ALL: i64 = 0;

thread_local! {
    /// A macro applies the same few expressions again and again, and compiling one is slow.
    static CACHE: RefCell<FxHashMap<String, Arc<Regex>>> = RefCell::default();
}

#[derive(Debug)]
pub struct Pattern {
    pub source: String,
    pub flags: i64,
}

/// How a template applies a pattern.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    /// As in `re.search(pattern, text)`.
    Function,
    /// As in `pattern.search(text)`.
    Method,
}

impl Pattern {
    pub fn compile_for(&self, method: &str, text: &str) -> Outcome<Arc<Regex>> {
        let alphabet = if text.is_ascii() {
            Alphabet::Ascii
        } else {
            Alphabet::Unicode
        };
        let mut source = syntax::translate(&self.source, self.flags, alphabet)?;
        if method == "fullmatch" {
            source = format!(r"\A(?:{source})\z");
        }
        compile(source)
    }

    /// Runs a method, or the module's function of the same name.
    pub fn apply(&self, state: &mut State, method: &str, args: Args, call: Call) -> Outcome {
        // The position of the first argument after the pattern.
        let first = usize::from(call == Call::Function);
        // The replacement stands before the text.
        let text_position = if matches!(method, "sub" | "subn") {
            first + 1
        } else {
            first
        };
        let mut text = args.string(text_position, "string")?;

        // These methods of a pattern can be told which part of the text to search.
        let mut start = 0;
        if call == Call::Method && !matches!(method, "sub" | "subn" | "split") {
            let byte_at = |position: i64| byte_offset(&text, position.max(0) as usize);
            start = byte_at(args.whole_or(1, "pos", 0)?);
            let end = byte_at(args.whole_or(2, "endpos", i64::MAX)?);
            text.truncate(end);
        }

        let search = Search {
            regex: self.compile_for(method, &text)?,
            text: text.into(),
            start,
        };

        match method {
            "match" | "fullmatch" | "search" => match search.matches(state, 1)?.pop() {
                Some(found) if method == "search" || found.whole().start == start => {
                    Ok(Value::from_object(found))
                }
                _ => Ok(none()),
            },
            "finditer" => {
                let matches = search.matches(state, ALL)?.into_iter();
                Ok(generator(matches.map(Value::from_object).collect()))
            }
            "findall" => {
                let matches = search.matches(state, ALL)?;
                Ok(matches
                    .iter()
                    .map(Match::summary)
                    .collect::<Vec<_>>()
                    .into())
            }

            "split" => {
                let most = args.whole_or(first + 1, "maxsplit", 0)?;
                Ok(search.split(&search.matches(state, most)?).into())
            }
            "sub" | "subn" => {
                let most = args.whole_or(first + 2, "count", 0)?;
                let matches = search.matches(state, most)?;
                let count = matches.len();
                let result = search.substitute(state, matches, &args.need(first, "repl")?)?;
                if method == "subn" {
                    return Ok(tuple([result.into(), count.into()]));
                }
                Ok(result.into())
            }
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }
}

impl Object for Pattern {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "pattern" => Some(self.source.as_str().into()),
            name @ ("flags" | "groups" | "groupindex") => {
                Some(fail(format!("delsert's patterns have no `{name}`")).into())
            }
            _ => None,
        }
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        inspect_all(state, args);

        let parameters: &[&str] = match method {
            "sub" | "subn" => &["repl", "string", "count"],
            "split" => &["string", "maxsplit"],
            _ => &["string", "pos", "endpos"],
        };
        let args = Args::new(args);
        args.only(method, parameters)?;
        self.apply(state, method, args, Call::Method)
    }
}

fn compile(source: String) -> Outcome<Arc<Regex>> {
    if let Some(known) = CACHE.with_borrow(|cache| cache.get(&source).cloned()) {
        return Ok(known);
    }
    let regex = Regex::new(&source).map(Arc::new).map_err(syntax::invalid)?;
    check_tree(&Expr::parse_tree(&source).map_err(syntax::invalid)?.expr)?;

    CACHE.with_borrow_mut(|cache| {
        if cache.len() == CACHE_SIZE {
            cache.clear();
        }
        cache.insert(source, regex.clone());
    });
    Ok(regex)
}

/// Refuses what fancy-regex takes and Python does not.
fn check_tree(tree: &Expr) -> Outcome<()> {
    let looks_behind = |expr: &Expr| {
        matches!(
            expr,
            Expr::LookAround(_, LookAround::LookBehind | LookAround::LookBehindNeg)
        )
    };
    let varies = |expr: &Expr| matches!(expr, Expr::Repeat { lo, hi, .. } if lo != hi);
    if tree.has_descendant_or_self(|expr| looks_behind(expr) && expr.has_descendant(varies)) {
        return Err(syntax::invalid("a look-behind must have a fixed width"));
    }
    Ok(())
}

/// An expression and the text to which it is applied.
struct Search {
    regex: Arc<Regex>,
    text: Arc<str>,
    /// The byte at which the search begins.
    start: usize,
}

impl Search {
    /// The first `most` matches, or [`ALL`] of them.
    ///
    /// Python finds an empty match right after another, which the library's iterator would skip.
    fn matches(&self, state: &State, most: i64) -> Outcome<Vec<Match>> {
        let most = if most == ALL {
            usize::MAX
        } else {
            most.max(0) as usize
        };
        let mut matches: Vec<Match> = vec![];
        let longer = OnceCell::new();
        let mut from = self.start;
        while from <= self.text.len() && matches.len() < most {
            state.consume_fuel(4)?;
            let mut found = None;

            // After an empty match, only a longer one may start at the same place.
            if matches.last().is_some_and(|last| last.whole().is_empty()) {
                if let Some(longer) = longer.get_or_init(|| self.never_empty()) {
                    found = self
                        .match_from(longer, from)?
                        .filter(|found| found.whole().start == from);
                }
                from += self.text[from..].chars().next().map_or(1, char::len_utf8);
            }
            if found.is_none() && from <= self.text.len() {
                found = self.match_from(&self.regex, from)?;
            }

            let Some(found) = found else {
                break;
            };
            from = found.whole().end;
            matches.push(found);
        }
        Ok(matches)
    }

    /// The expression for a match that is not empty, right where the search starts. `None` if it can have none.
    fn never_empty(&self) -> Option<Regex> {
        let anchored = format!(r"\G(?:{})", self.regex.as_str());
        RegexBuilder::new(&anchored)
            .find_not_empty(true)
            .build()
            .ok()
    }

    fn match_from(&self, regex: &Regex, from: usize) -> Outcome<Option<Match>> {
        let captures = match regex.captures_from_pos(&*self.text, from) {
            Ok(Some(captures)) => captures,
            Ok(None) => return Ok(None),
            Err(error) => return Err(fail(format!("the regular expression failed: {error}"))),
        };
        Ok(Some(Match {
            text: self.text.clone(),
            regex: self.regex.clone(),
            spans: captures.iter().map(|group| Some(group?.range())).collect(),
        }))
    }

    /// The text between the matches, with the groups of each match in its place.
    fn split(&self, matches: &[Match]) -> Vec<Value> {
        let mut pieces = vec![];
        let mut position = 0;
        for found in matches {
            pieces.push(self.text[position..found.whole().start].into());
            pieces.extend(found.groups(&none()));
            position = found.whole().end;
        }
        pieces.push(self.text[position..].into());
        pieces
    }

    /// The replacement is either a template or a macro that takes the match.
    fn substitute(
        &self,
        state: &mut State,
        matches: Vec<Match>,
        replacement: &Value,
    ) -> Outcome<String> {
        // Python checks the template even if nothing matches.
        if let Some(template) = replacement.as_str() {
            let spans = vec![None; self.regex.captures_len()];
            let blank = Match {
                text: self.text.clone(),
                regex: self.regex.clone(),
                spans,
            };
            blank.expand(template)?;
        }

        let mut result = String::new();
        let mut position = 0;
        for found in matches {
            result.push_str(&self.text[position..found.whole().start]);
            position = found.whole().end;

            let piece = match replacement.as_str() {
                Some(template) => found.expand(template)?,
                None => replacement
                    .call(state, &[Value::from_object(found)])?
                    .to_string(),
            };
            state.consume_fuel(piece.len() as u64 / 16)?;
            result.push_str(&piece);
        }
        Ok(result + &self.text[position..])
    }
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::printed;

    #[test]
    fn an_empty_match_may_follow_another() {
        assert_eq!(printed("re.subn('x*', '-', 'axé')"), "('-a--é-', 4)");
    }

    #[test]
    fn split_keeps_the_groups() {
        assert_eq!(printed("re.split('(,)', 'a,b,c', 1)"), "['a', ',', 'b,c']");
    }

    #[test]
    fn only_search_looks_past_the_start() {
        assert_eq!(printed("re.match('b', 'ab')"), "None");
        assert_eq!(
            printed("re.compile('B', re.I).search('éb').span()"),
            "(1, 2)"
        );
    }
}
