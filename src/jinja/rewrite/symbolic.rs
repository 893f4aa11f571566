//! The third pass, for [`Mode::Symbolic`](crate::jinja::Mode::Symbolic). It hands each filter and
//! each loop to the host's interpreter, which `__run()` gives.
//!
//! ```text
//! {{ a|round(2) }}   {{ a|__apply('round', 2) }}
//! {% for a in b %}   {% for a in __run().enter(b, SITE, false) %}{{ __run().begin() }}
//! {% endfor %}       {{ __run().end() }}{% endfor %}{% set __ = __run().leave() %}
//! ```
//!
//! `SITE` is a number that tells this loop from all others. The interpreter needs it to split the loop,
//! that is, to repeat a turn for each outcome that its item may have. The `false` says that the loop
//! has no `else`.

use std::hash::BuildHasher;

use minijinja::machinery::Token;
use rustc_hash::FxBuildHasher;

use super::edits::Edits;
use super::tokens::{Tokens, is_assign, is_in};
use crate::jinja::Outcome;

/// The filters of the earlier passes that the interpreter need not see.
const OWN_FILTERS: [&str; 2] = ["__watch", "__only_text"];
/// What these make changes when it is used, which the interpreter would not see.
const STATEFUL: [&str; 2] = ["joiner", "cycler"];

/// What is put at the start of a loop's body, at the end of each turn, and after the loop.
const BEGIN: &str = " %}{{ __run().begin() }}{% set __loop = __run().position(loop) ";
const END: &str = "set __ = none %}{{ __run().end() }}{% ";
const LEAVE: &str = " %}{% set __ = __run().leave() ";

pub(super) fn edits(source: &str) -> Outcome<Edits> {
    let tokens = Tokens::new(source)?;
    let is_stateful = tokens
        .names(0..tokens.len())
        .any(|name| STATEFUL.contains(&name));
    let mut pass = Pass {
        source_hash: (!is_stateful).then(|| FxBuildHasher.hash_one(source)),
        tokens,
        edits: Edits::default(),
        open: vec![],
    };

    let mut tag = 0;
    for at in 0..pass.tokens.len() {
        match pass.tokens[at] {
            Token::BlockStart => tag = at,
            Token::BlockEnd => pass.statement(tag + 1, at),
            _ => pass.token(at),
        }
    }
    Ok(pass.edits)
}

enum Block {
    If,
    /// A loop that is left as it is.
    Recursive,
    Loop {
        /// Where its call of `enter` ends.
        arguments_end: usize,
        has_else: bool,
    },
}

struct Pass<'a> {
    tokens: Tokens<'a>,
    edits: Edits,
    /// What the loops' sites are made from. `None` if they get none, so that none is split.
    source_hash: Option<u64>,
    open: Vec<Block>,
}

impl Pass<'_> {
    fn token(&mut self, at: usize) {
        let tokens = &self.tokens;
        let is_called = matches!(tokens.get(at + 1), Some(Token::ParenOpen));
        let name = match (tokens.before(at), &tokens[at]) {
            (Some(Token::Pipe), Token::Ident(name)) => return self.filter(at, name, is_called),
            (Some(Token::Dot), _) => return,
            (_, Token::Str(_) | Token::String(_)) if self.calls_method(at, "join") => {
                self.edits.insert(tokens.start(at), " __run().join(");
                let method = tokens.start(at + 1)..tokens.end(at + 3);
                return self.edits.replace(method, ", ");
            }
            (_, Token::Ident(name)) => *name,
            _ => return,
        };

        let text = match name {
            "tojson" | "namespace" | "range" if is_called => format!("__run().{name}"),
            "exceptions" if self.calls_method(at, "raise_compiler_error") => "__run()".into(),
            "return" if is_called => {
                let loops = self.open.iter();
                let count = loops.filter(|it| matches!(it, Block::Loop { .. })).count();
                format!("__run().returning({count}, return)")
            }
            "loop" if self.is_in_loop() && !tokens.get(at + 1).is_some_and(is_assign) => {
                "__loop".into()
            }
            _ => return,
        };
        self.edits.replace(tokens.span(at), text);
    }

    fn calls_method(&self, at: usize, name: &str) -> bool {
        let next = [1, 2, 3].map(|offset| self.tokens.get(at + offset));
        matches!(next, [Some(Token::Dot), Some(Token::Ident(it)), Some(Token::ParenOpen)] if *it == name)
    }

    fn filter(&mut self, at: usize, name: &str, is_called: bool) {
        if OWN_FILTERS.contains(&name) {
            return;
        }
        let (last, ending) = if is_called { (at + 1, ",") } else { (at, ")") };
        let range = self.tokens.start(at)..self.tokens.end(last);
        self.edits
            .replace(range, format!("__apply('{name}'{ending}"));
    }

    fn is_in_loop(&self) -> bool {
        let innermost = self.open.iter().rfind(|it| !matches!(it, Block::If));
        matches!(innermost, Some(Block::Loop { .. }))
    }

    /// Rewrites the tag whose first word and closing delimiter are at these places.
    fn statement(&mut self, keyword: usize, close: usize) {
        let Token::Ident(word) = self.tokens[keyword] else {
            return;
        };
        let start = self.tokens.start(keyword);

        match word {
            "if" => self.open.push(Block::If),
            "for" => self.for_loop(keyword, close),
            "else" => {
                if let Some(Block::Loop { has_else, .. }) = self.open.last_mut() {
                    *has_else = true;
                    self.edits.insert(start, END);
                }
            }
            "endif" | "endfor" => {
                if let Some(Block::Loop {
                    arguments_end,
                    has_else,
                }) = self.open.pop()
                {
                    self.edits
                        .insert(arguments_end, format!(", {has_else}){BEGIN}"));
                    if !has_else {
                        self.edits.insert(start, END);
                    }
                    self.edits.insert(self.tokens.end(keyword), LEAVE);
                }
            }

            "continue" if self.is_in_loop() => self.edits.insert(start, END),
            "break" if self.is_in_loop() => {
                self.edits
                    .insert(start, "set __ = __run().breaking() %}{% ");
            }
            "set" if matches!(self.tokens.get(keyword + 2), Some(Token::Dot)) => {
                let namespace = self.tokens.text(keyword + 1);
                let name = self.tokens.text(keyword + 3);
                let notice = format!("set __ = __run().setting({namespace}, '{name}') %}}{{% ");
                self.edits.insert(start, notice);
            }
            _ => {}
        }
    }

    /// A loop with a condition becomes two, of which the first gathers the items for the second.
    fn for_loop(&mut self, keyword: usize, close: usize) {
        let tokens = &self.tokens;
        let word_in = tokens.find(keyword + 1..close, is_in);
        if word_in == close || matches!(tokens[close - 1], Token::Ident("recursive")) {
            return self.open.push(Block::Recursive);
        }
        let site = |token: usize| match self.source_hash {
            Some(hash) => FxBuildHasher.hash_one((hash, token)).to_string(),
            None => "none".into(),
        };

        let end = tokens.end(close - 1);
        let word_if = tokens.find(word_in..close, |it| matches!(it, Token::Ident("if")));
        if word_if == close {
            self.edits.insert(tokens.end(word_in), " __run().enter(");
        } else {
            let target =
                tokens.source[tokens.end(keyword)..tokens.start(word_in)].replace('\n', " ");
            let kept = format!("__kept{keyword}");
            self.edits.replace(
                tokens.start(keyword)..tokens.end(word_in),
                format!("set {kept} = []|__apply('__own') %}}{{% for __item in __run().enter("),
            );
            self.edits.replace(
                tokens.span(word_if),
                format!(
                    ", {}, false) %}}{{% with ({target}) = __item %}}{{% if ",
                    site(word_if)
                ),
            );
            let second_loop = format!(
                " %}}{{% set __ = {kept}.append(__item) %}}{{% endif %}}{{% endwith %}}\
                 {{% set __ = __run().end() %}}{{% endfor{LEAVE}%}}{{% for {target} in __run().enter({kept}"
            );
            self.edits.insert(end, second_loop);
        }
        self.edits.insert(end, format!(", {}", site(keyword)));
        self.open.push(Block::Loop {
            arguments_end: end,
            has_else: false,
        });
    }
}
