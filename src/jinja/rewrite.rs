//! Token edits that turn dbt's Jinja into a template with the same meaning in minijinja.

use minijinja::machinery::{self, Span, Token};

use super::{Outcome, fail, operators, python};
use crate::limits;

/// The one name that every macro has inside its own template, so that a recursive call goes through our wrapper.
const MACRO: &str = "macro__";
/// A macro can be called only in the render that defined it, so each render imports the macros that it uses.
const IMPORTER: &str = "{% with %}{% macro __load(__id) %}{% from __id import macro__ %}{{ macro__|__keep }}{% endmacro %}\
                        {{ __load|__keep }}{% endwith %}";

pub(super) type Lexeme<'a> = (Token<'a>, Span);

pub(super) fn start(lexeme: &Lexeme) -> usize {
    lexeme.1.start_offset as usize
}

pub(super) fn end(lexeme: &Lexeme) -> usize {
    lexeme.1.end_offset as usize
}

pub(super) fn lex(source: &str) -> Outcome<Vec<Lexeme<'_>>> {
    machinery::tokenize(source, false, Default::default()).collect()
}

/// Replacements in a text, kept so that an offset can be traced back.
#[derive(Debug, Default)]
pub(super) struct Edits(Vec<(usize, usize, String)>);

impl Edits {
    pub fn replace(&mut self, start: usize, end: usize, text: impl Into<String>) {
        self.0.push((start, end, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at, at, text);
    }

    /// Insertions at one place keep the order in which they were made. Lines keep their numbers.
    pub fn apply(&mut self, source: &str) -> String {
        self.0.sort_by_key(|(start, end, _)| (*start, start != end));
        let (mut text, mut at) = (String::with_capacity(source.len() + 256), 0);
        // Only a malformed tag gives edits that overlap, and the parser will refuse it.
        self.0
            .retain(|(start, end, _)| (*start >= at && end >= start).then(|| at = *end).is_some());
        at = 0;
        for (start, end, replacement) in &mut self.0 {
            replacement.extend(source[*start..*end].matches('\n'));
            text.push_str(&source[at..*start]);
            text.push_str(replacement);
            at = *end;
        }
        text + &source[at..]
    }

    fn original(&self, offset: usize) -> usize {
        let (mut before, mut after) = (0, 0);
        for (start, end, replacement) in &self.0 {
            let moved = after + (start - before);
            if offset < moved {
                break;
            } else if offset < moved + replacement.len() {
                return *start;
            }
            (before, after) = (*end, moved + replacement.len());
        }
        before + (offset - after)
    }
}

#[derive(Debug, Default)]
pub(super) struct Signature {
    /// Each with whether it has a default.
    pub parameters: Vec<(String, bool)>,
    pub varargs: bool,
    pub kwargs: bool,
    pub caller: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Form {
    Macro,
    /// A model, a hook or a setting.
    Text,
}

#[derive(Debug)]
pub(super) struct Rewritten {
    pub text: String,
    pub signature: Signature,
    passes: Vec<Edits>,
}

impl Rewritten {
    /// `watched` also reports each use of a value to the host.
    pub fn new(source: &str, form: Form, watched: bool) -> Outcome<Self> {
        let source = with_plain_spaces(source);
        let mut rewriter = Rewriter {
            source: &source,
            tokens: lex(&source)?,
            edits: Edits::default(),
            signature: Signature::default(),
        };
        if form == Form::Text {
            rewriter.edits.insert(0, IMPORTER);
        }
        let has_operators = rewriter.tags(form)?;
        let Rewriter {
            mut edits,
            signature,
            ..
        } = rewriter;
        let mut rewritten = Self {
            text: edits.apply(&source),
            signature,
            passes: vec![edits],
        };
        // A syntax error is reported when the template is compiled, where its place can be traced.
        if let Some(Ok(mut edits)) =
            (has_operators || watched).then(|| operators::edits(&rewritten.text, watched))
        {
            rewritten.text = edits.apply(&rewritten.text);
            rewritten.passes.push(edits);
        }
        Ok(rewritten)
    }

    /// Where an offset of the rewritten text was in the source.
    pub fn original(&self, offset: usize) -> usize {
        self.passes
            .iter()
            .rev()
            .fold(offset, |offset, edits| edits.original(offset))
    }
}

/// Jinja2 takes any Unicode space inside a tag. The replacement has the same length, so offsets hold.
fn with_plain_spaces(source: &str) -> std::borrow::Cow<'_, str> {
    let is_odd_space = |c: char| !c.is_ascii() && c.is_whitespace();
    if source.is_ascii() || !source.contains(is_odd_space) {
        return source.into();
    }
    let blanked: String = source
        .chars()
        .map(|c| {
            if is_odd_space(c) {
                " ".repeat(c.len_utf8())
            } else {
                c.into()
            }
        })
        .collect();
    let Ok(tokens) = lex(&blanked) else {
        return blanked.into();
    };
    let (mut text, mut at) = (String::with_capacity(source.len()), 0);
    for token in tokens.iter().filter(|token| {
        matches!(
            token.0,
            Token::TemplateData(_) | Token::Str(_) | Token::String(_)
        )
    }) {
        text.push_str(&blanked[at..start(token)]);
        at = source.ceil_char_boundary(end(token));
        text.push_str(&source[source.floor_char_boundary(start(token))..at]);
    }
    (text + &blanked[at..]).into()
}

struct Rewriter<'a> {
    source: &'a str,
    tokens: Vec<Lexeme<'a>>,
    edits: Edits,
    signature: Signature,
}

impl Rewriter<'_> {
    /// Returns whether an operator occurs that Python gives a wider meaning.
    fn tags(&mut self, form: Form) -> Outcome<bool> {
        let (mut has_operators, mut tag, mut chain, mut calls) = (false, 0, 0, vec![]);
        let mut nesting = Nesting::default();
        for at in 0..self.tokens.len() {
            let previous = at.checked_sub(1).map(|before| &self.tokens[before].0);
            let after_value = matches!(previous, Some(Token::Ident(word)) if !is_operator_word(word))
                || matches!(
                    previous,
                    Some(
                        Token::Str(_)
                            | Token::String(_)
                            | Token::Int(_)
                            | Token::Int128(_)
                            | Token::Float(_)
                    )
                )
                || matches!(
                    previous,
                    Some(Token::ParenClose | Token::BracketClose | Token::BraceClose)
                );
            let repeats_prefix = matches!(self.tokens[at].0, Token::Minus | Token::Ident("not"))
                && matches!(
                    previous,
                    Some(Token::Minus | Token::Plus | Token::Ident("not"))
                );
            let slices =
                matches!(self.tokens[at].0, Token::Colon) && nesting.brackets.last() == Some(&true);
            has_operators = has_operators || slices || self.differs_in_python(at, tag, after_value);
            nesting.follow(&self.tokens[at].0, previous)?;
            match self.tokens[at].0 {
                Token::BlockStart | Token::VariableStart => (tag, chain) = (at, 0),
                Token::BlockEnd => self.statement(tag, at, form, &mut calls),
                Token::Plus if !after_value => self.replace(at, " "),
                Token::String(_) => self.escapes(at)?,
                Token::Int(1..) if self.has_leading_zero(at) => {
                    return Err(fail("a number cannot start with a zero"));
                }
                Token::Ident("autoescape")
                    if at == tag + 1 && matches!(previous, Some(Token::BlockStart)) =>
                {
                    return Err(fail(
                        "delsert does not have `autoescape`: use the filter `escape`",
                    ));
                }
                Token::Ident("self")
                    if !matches!(previous, Some(Token::Dot))
                        && !self.is_keyword_argument(at, tag) =>
                {
                    self.replace(at, "__self");
                }
                _ => {}
            }
            let ends_item = matches!(
                self.tokens[at].0,
                Token::Comma | Token::Colon | Token::BracketClose | Token::BraceClose
            );
            chain += usize::from(after_value && !ends_item || repeats_prefix);
            if chain > limits::TAG_OPERATORS {
                return Err(fail(format!(
                    "one tag holds more than {} operators",
                    limits::TAG_OPERATORS
                )));
            }
        }
        Ok(has_operators)
    }

    /// Whether the token needs the syntax tree's edits. The commonest comparisons do not, which saves a second parse.
    fn differs_in_python(&self, at: usize, tag: usize, after_value: bool) -> bool {
        let token = |at: usize| self.tokens.get(at).map(|lexeme| &lexeme.0);
        match self.tokens[at].0 {
            Token::Eq | Token::Ne => {
                let is_plain_text = matches!(token(at + 1), Some(Token::Str(_)))
                    && !matches!(token(at + 2), Some(Token::Dot | Token::Pipe));
                !is_plain_text
            }
            Token::Ident("in") => {
                let is_of_loop = matches!(token(tag + 1), Some(Token::Ident("for")))
                    && self.find(tag..at, |token| matches!(token, Token::Ident("in"))) == at;
                !is_of_loop
            }
            Token::Ident("recursive") => true,
            Token::Ident(name) => {
                at > 0
                    && matches!(token(at - 1), Some(Token::Dot))
                    && !matches!(token(at + 1), Some(Token::ParenOpen))
                    && python::is_method(name)
            }
            Token::Minus => {
                after_value || !matches!(token(at + 1), Some(Token::Int(_) | Token::Float(_)))
            }
            Token::Plus | Token::Div | Token::FloorDiv | Token::Mod | Token::Pow | Token::Tilde => {
                after_value
            }
            Token::Lt | Token::Lte | Token::Gt | Token::Gte | Token::Mul => true,
            _ => false,
        }
    }

    fn has_leading_zero(&self, at: usize) -> bool {
        let digits = &self.source[start(&self.tokens[at])..end(&self.tokens[at])];
        digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit())
    }

    fn is_keyword_argument(&self, at: usize, tag: usize) -> bool {
        tag > 0 && matches!(self.tokens.get(at + 1), Some((Token::Assign, _))) && at > tag + 2
    }

    fn replace(&mut self, at: usize, text: &str) {
        self.edits
            .replace(start(&self.tokens[at]), end(&self.tokens[at]), text);
    }

    fn append(&mut self, at: usize, text: impl Into<String>) {
        self.edits.insert(end(&self.tokens[at]), text);
    }

    /// The escapes that Python and minijinja read differently.
    fn escapes(&mut self, at: usize) -> Outcome<()> {
        let (bytes, (mut offset, stop)) = (
            self.source.as_bytes(),
            (start(&self.tokens[at]), end(&self.tokens[at])),
        );
        let quote = char::from(bytes[offset]);
        while offset + 1 < stop {
            match &bytes[offset..offset + 2] {
                b"\\/" => self.edits.insert(offset, "\\"),
                b"\\U" => {
                    let code = self
                        .source
                        .get(offset + 2..offset + 10)
                        .and_then(|hex| u32::from_str_radix(hex, 16).ok());
                    if let Some(c) = code.and_then(char::from_u32) {
                        let units: String = c
                            .encode_utf16(&mut [0; 2])
                            .iter()
                            .map(|unit| format!("\\u{unit:04x}"))
                            .collect();
                        self.edits.replace(offset, offset + 10, units);
                    }
                }
                b"\\N" => {
                    return Err(fail(
                        "delsert does not have the escape `\\N`: write `\\\\N` for a backslash",
                    ));
                }
                b"\\a" => self.edits.replace(offset, offset + 2, "\\x07"),
                b"\\v" => self.edits.replace(offset, offset + 2, "\\x0b"),
                b"\\\n" => {
                    self.edits.replace(offset, offset + 1, quote);
                    self.edits.insert(offset + 2, quote);
                }
                _ => {}
            }
            offset += if bytes[offset] == b'\\' { 2 } else { 1 };
        }
        Ok(())
    }

    /// The first token in the range, outside brackets, that passes the test; or the range's end.
    fn find(&self, range: std::ops::Range<usize>, test: impl Fn(&Token) -> bool) -> usize {
        let mut depth = 0;
        let found = range.clone().find(|&at| {
            let token = &self.tokens[at].0;
            let found = depth == 0 && test(token);
            depth += i32::from(matches!(
                token,
                Token::ParenOpen | Token::BracketOpen | Token::BraceOpen
            ));
            depth -= i32::from(matches!(
                token,
                Token::ParenClose | Token::BracketClose | Token::BraceClose
            ));
            found
        });
        found.unwrap_or(range.end)
    }

    /// Makes the lists and dicts of an expression mutable.
    fn own(&mut self, from: usize, to: usize) {
        self.filter(from, to, "__own");
    }

    fn filter(&mut self, from: usize, to: usize, name: &str) {
        if from < to {
            self.edits.insert(start(&self.tokens[from]), " (");
            self.append(to - 1, format!(")|{name} "));
        }
    }

    /// Rewrites the tag whose delimiters are at `open` and `close`.
    fn statement(&mut self, open: usize, mut close: usize, form: Form, calls: &mut Vec<usize>) {
        let Token::Ident(keyword) = self.tokens[open + 1].0 else {
            return;
        };
        if matches!(self.tokens[close - 1].0, Token::Colon) {
            close -= 1;
            self.replace(close, " ");
        }
        let rest = open + 2..close;
        match keyword {
            "set" => match self.find(rest, |token| matches!(token, Token::Assign)) {
                // A `set` inside a captured block stays inside.
                assign if assign == close => self.append(close - 1, " %}{% with "),
                assign => self.own(assign + 1, close),
            },
            "endset" => self.replace(open + 1, "endwith %}{% endset"),
            "for" => {
                let from = self.find(rest, |token| matches!(token, Token::Ident("in"))) + 1;
                let to = self.find(from..close, |token| {
                    matches!(token, Token::Ident("if" | "recursive"))
                });
                self.filter(from, to, "__looped");
            }
            "with" => self.with(open + 1, close),
            "do" => self.replace(open + 1, "set __ ="),
            "call" => calls.push(close),
            "endcall" => calls
                .pop()
                .into_iter()
                .for_each(|body| self.capture_names(body, open)),
            "macro" | "test" | "data_test" if form == Form::Macro && open == 0 => {
                self.header(close)
            }
            // dbt gives every macro another name, and provides the plain one only for those of its macro files.
            "macro" if form == Form::Text => self
                .edits
                .insert(start(&self.tokens[open + 2]), "dbt_macro__"),
            "endtest" | "enddata_test" if form == Form::Macro => self.replace(open + 1, "endmacro"),
            _ => {}
        }
    }

    /// Jinja2 computes every value of a `with` before it binds a name, so several assignments become one.
    fn with(&mut self, keyword: usize, close: usize) {
        let mut targets = vec![];
        let mut first = keyword + 1;
        while first < close {
            let assign = self.find(first..close, |token| matches!(token, Token::Assign));
            if assign == first || assign + 1 >= close {
                return;
            }
            let next = self.find(assign..close, |token| matches!(token, Token::Comma));
            self.own(assign + 1, next);
            targets.push((first, assign));
            first = next + 1;
        }
        // `self` has been renamed where it stands, so it cannot move.
        let binds_self = targets
            .iter()
            .any(|&(first, _)| matches!(self.tokens[first].0, Token::Ident("self")));
        if targets.len() < 2 || binds_self {
            return;
        }

        let mut names = vec![];
        for (first, assign) in targets {
            let from = start(&self.tokens[first]);
            let name = &self.source[from..end(&self.tokens[assign - 1])];
            names.push(name);
            self.edits.replace(from, end(&self.tokens[assign]), "");
        }
        self.append(keyword, format!(" ({}) = [", names.join(", ")));
        self.append(close - 1, "]");
    }

    fn names(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = &str> {
        range.filter_map(|at| match (&self.tokens[at - 1].0, &self.tokens[at].0) {
            (Token::Dot | Token::BlockStart | Token::Pipe, _) => None,
            (_, Token::Ident(name)) => Some(*name),
            _ => None,
        })
    }

    /// minijinja's closures miss an outer name that a `call` body only slices or reassigns, so the body mentions each.
    fn capture_names(&mut self, from: usize, to: usize) {
        let usable = |name: &&str| !is_operator_word(name) && !matches!(*name, "caller" | "self");
        let names: std::collections::BTreeSet<&str> = self.names(from..to).filter(usable).collect();
        let names = names.into_iter().collect::<Vec<_>>().join(",");
        self.append(
            from - 1,
            format!(" %}}{{% if false %}}{{{{ [{names}] }}}}{{% endif "),
        );
    }

    /// Makes every parameter plain. Defaults move into the body, since minijinja evaluates them right to left.
    fn header(&mut self, close: usize) {
        let list_end = self.find(4.min(close)..close, |token| {
            matches!(token, Token::ParenClose)
        });
        let (mut at, mut defaults, mut names) = (4, vec![], vec![]);
        while at < list_end {
            let next = self.find(at..list_end, |token| matches!(token, Token::Comma));
            let assign = self.find(at..next, |token| matches!(token, Token::Assign));
            let name = &self.source[start(&self.tokens[at])..end(&self.tokens[at])];
            let local = if name == "self" { "__self" } else { name };
            defaults.extend((assign + 1 < next).then(|| {
                (
                    local,
                    start(&self.tokens[assign + 1]),
                    end(&self.tokens[next - 1]),
                )
            }));
            self.signature
                .parameters
                .push((name.to_owned(), assign + 1 < next));
            names.push(local);
            at = next + 1;
        }
        let free = |name: &str| {
            !names.contains(&name)
                && self
                    .names(close..self.tokens.len())
                    .any(|used| used == name)
        };
        (
            self.signature.varargs,
            self.signature.kwargs,
            self.signature.caller,
        ) = (free("varargs"), free("kwargs"), free("caller"));
        names.extend(self.signature.varargs.then_some("varargs"));
        names.extend(self.signature.kwargs.then_some("kwargs"));

        let (mut pending, mut from) = (
            format!("macro {MACRO}({})", names.join(",")),
            start(&self.tokens[1]),
        );
        for (name, value_start, value_end) in defaults {
            self.edits.replace(
                from,
                value_start,
                format!("{pending} %}}{{% if {name} is __absent %}}{{% set {name} = ("),
            );
            (pending, from) = (")|__own %}{% endif".into(), value_end);
        }
        self.edits
            .replace(from, end(&self.tokens[close - 1]), pending + " ");
    }
}

/// How deep the open blocks and brackets go. The parser recurses on each, and limits only some of them itself.
#[derive(Default)]
struct Nesting {
    /// For each open bracket, whether it is square.
    brackets: Vec<bool>,
    /// The `elif`s of all the open `if` blocks.
    branches: usize,
    /// For each open `if` or `call` block, the count of branches outside it.
    blocks: Vec<usize>,
}

impl Nesting {
    fn follow(&mut self, token: &Token, previous: Option<&Token>) -> Outcome<()> {
        match (previous, token) {
            (_, Token::ParenOpen | Token::BracketOpen | Token::BraceOpen) => {
                self.brackets.push(matches!(token, Token::BracketOpen));
            }
            (_, Token::ParenClose | Token::BracketClose | Token::BraceClose) => {
                self.brackets.pop();
            }
            (Some(Token::BlockStart), Token::Ident("if" | "call")) => {
                self.blocks.push(self.branches)
            }
            (Some(Token::BlockStart), Token::Ident("elif")) => self.branches += 1,
            (Some(Token::BlockStart), Token::Ident("endif" | "endcall")) => {
                self.branches = self.blocks.pop().unwrap_or(self.branches);
            }
            _ => return Ok(()),
        }
        if self.branches > limits::ELIF_BRANCHES {
            return Err(fail(format!(
                "an `if` has more than {} `elif` branches",
                limits::ELIF_BRANCHES
            )));
        }
        if self.brackets.len().max(self.blocks.len()) > limits::JINJA_NESTING {
            return Err(fail(format!(
                "blocks or brackets nest more than {} deep",
                limits::JINJA_NESTING
            )));
        }
        Ok(())
    }
}

fn is_operator_word(word: &str) -> bool {
    matches!(
        word,
        "not" | "in" | "if" | "elif" | "else" | "and" | "or" | "is"
    )
}
