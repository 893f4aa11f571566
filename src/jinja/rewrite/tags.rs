//! The first pass: the edits that need only tokens.

use std::collections::BTreeSet;
use std::ops::Range;

use minijinja::Error;
use minijinja::machinery::Token;

use super::edits::Edits;
use super::header::{self, Signature};
use super::loops::Loops;
use super::nesting::Nesting;
use super::tokens::{RefusedToken, Tokens, is_assign, is_comma, is_in, is_operator_word};
use super::{CallBlock, Form, strings};
use crate::jinja::{Outcome, fail, python};

/// Opens each template. The importer is included and not spelt out, so that it is compiled only once.
const INCLUDE_IMPORTER: &str = "{% include '__importer' %}";

/// What the pass finds.
#[derive(Default)]
pub(super) struct Findings {
    pub edits: Edits,
    pub signature: Signature,
    pub call_blocks: Vec<CallBlock>,
    /// Whether an operator occurs to which Python gives another meaning.
    pub has_python_operators: bool,
}

pub(super) struct TagPass<'a> {
    tokens: &'a Tokens<'a>,
    form: Form,
    found: Findings,
    /// The token that opens the current tag.
    tag: usize,
    /// For each open `call` block, the tokens that open and close its opening tag.
    open_calls: Vec<Range<usize>>,
    loops: Loops,
}

impl<'a> TagPass<'a> {
    pub fn run(tokens: &'a Tokens<'a>, form: Form) -> Outcome<Findings> {
        let mut pass = Self {
            tokens,
            form,
            found: Findings::default(),
            tag: 0,
            open_calls: vec![],
            loops: Loops::default(),
        };
        if form == Form::Text {
            pass.found.edits.insert(0, INCLUDE_IMPORTER);
        }

        let mut nesting = Nesting::default();
        for at in 0..tokens.len() {
            if !pass.found.has_python_operators {
                pass.found.has_python_operators = pass.differs_in_python(at, &nesting);
            }
            let placed = |error: Error| error.with_source(RefusedToken(tokens.span(at)));
            nesting.follow(tokens, at).map_err(placed)?;
            pass.token(at).map_err(placed)?;
        }
        Ok(pass.found)
    }

    /// Whether the token needs the second pass. The commonest comparisons and loops do not, which
    /// saves most templates a second parse.
    fn differs_in_python(&self, at: usize, nesting: &Nesting) -> bool {
        let tokens = self.tokens;
        let next = tokens.get(at + 1);
        match tokens[at] {
            Token::Eq | Token::Ne => {
                let is_with_plain_text = matches!(next, Some(Token::Str(_)))
                    && !matches!(tokens.get(at + 2), Some(Token::Dot | Token::Pipe));
                !is_with_plain_text
            }
            Token::Ident("in") => {
                let is_of_loop = matches!(tokens.get(self.tag + 1), Some(Token::Ident("for")))
                    && tokens.find(self.tag..at, is_in) == at;
                !is_of_loop
            }
            Token::Ident("recursive") => true,
            Token::Float(_) => nesting.is_in_square_brackets(),
            // A method that is named but not called, as in `row.items`.
            Token::Ident(name) => {
                matches!(tokens.before(at), Some(Token::Dot))
                    && !matches!(next, Some(Token::ParenOpen))
                    && python::is_special(name)
                    && !matches!(tokens.before(at - 1), Some(Token::Ident("loop")))
            }

            // A slice, or a key that may turn out to be a list.
            Token::Colon => {
                nesting.is_in_square_brackets() || !matches!(tokens.before(at), Some(Token::Str(_)))
            }
            Token::Minus | Token::Plus => {
                tokens.follows_value(at) || !matches!(next, Some(Token::Int(_) | Token::Float(_)))
            }
            Token::Div | Token::FloorDiv | Token::Mod | Token::Pow | Token::Tilde => {
                tokens.follows_value(at)
            }
            Token::Lt | Token::Lte | Token::Gt | Token::Gte | Token::Mul => true,
            _ => false,
        }
    }

    fn token(&mut self, at: usize) -> Outcome<()> {
        let tokens = self.tokens;
        match tokens[at] {
            Token::BlockStart | Token::VariableStart => self.tag = at,
            Token::BlockEnd => self.statement(self.tag, at),
            // minijinja has no unary plus.
            Token::Plus if !tokens.follows_value(at) => {
                let is_of_number =
                    matches!(tokens.get(at + 1), Some(Token::Int(_) | Token::Float(_)));
                self.replace(at, if is_of_number { " " } else { " - -" });
            }
            Token::String(_) => {
                strings::respell_escapes(tokens.source, tokens.span(at), &mut self.found.edits)?;
            }
            Token::Int(1..) if python::has_leading_zero(tokens.text(at)) => {
                return Err(fail("a number cannot start with a zero"));
            }
            Token::Ident("autoescape") if matches!(tokens.before(at), Some(Token::BlockStart)) => {
                return Err(fail(
                    "delsert does not have `autoescape`: use the filter `escape`",
                ));
            }
            // minijinja reserves this name.
            Token::Ident("self") if self.is_variable(at) => self.replace(at, "__self"),
            _ => {}
        }
        Ok(())
    }

    /// Whether a name is neither an attribute nor the name of an argument.
    fn is_variable(&self, at: usize) -> bool {
        let is_attribute = matches!(self.tokens.before(at), Some(Token::Dot));
        // `=` also follows the target of `set`, and a parameter in the macro's own first tag.
        let names_argument =
            self.tag > 0 && at > self.tag + 2 && self.tokens.get(at + 1).is_some_and(is_assign);
        !is_attribute && !names_argument
    }

    /// Rewrites the `{% ... %}` tag whose delimiters are at `open` and `close`.
    fn statement(&mut self, open: usize, mut close: usize) {
        let keyword = open + 1;
        let Token::Ident(word) = self.tokens[keyword] else {
            return;
        };

        // Jinja2 lets a tag end with a colon, as in `{% if x: %}`.
        if matches!(self.tokens[close - 1], Token::Colon) {
            close -= 1;
            self.replace(close, " ");
        }

        self.loops
            .follow(self.tokens, keyword, &mut self.found.edits);
        match (word, self.form) {
            ("set", _) => self.set(keyword, close),
            ("endset", _) => self.replace(keyword, "endwith %}{% endset"),
            // The `with` keeps a `set` inside the block from leaking out.
            ("filter", _) => self.append(close - 1, "|__only_text %}{% with "),
            ("endfilter", _) => self.replace(keyword, "endwith %}{% endfilter"),
            ("for", _) => self.for_loop(keyword, close),
            ("with", _) => self.with(keyword, close),
            // minijinja's `do` takes only a call, and Jinja2's any expression.
            ("do", _) => self.replace(keyword, "set __ ="),
            ("call", _) => self.open_calls.push(open..close),
            ("endcall", _) => self.end_call(open),

            ("macro" | "test" | "data_test", Form::Macro) if open == 0 => {
                self.found.signature = header::rewrite(self.tokens, close, &mut self.found.edits);
            }
            ("endtest" | "enddata_test", Form::Macro) => self.replace(keyword, "endmacro"),
            // dbt gives every macro another name, and provides the plain one only for those in its
            // macro files. So a model cannot call a macro that it defines itself.
            ("macro", Form::Text) => {
                let name = self.tokens.start(keyword + 1);
                self.found.edits.insert(name, "dbt_macro__");
            }
            _ => {}
        }
    }

    fn set(&mut self, keyword: usize, close: usize) {
        let assign = self.tokens.find(keyword + 1..close, is_assign);
        if assign == close {
            // This is a captured block. The `with` keeps a `set` inside it from leaking out.
            self.append(close - 1, " %}{% with ");
        } else {
            self.make_mutable(assign + 1..close);
        }
    }

    fn for_loop(&mut self, keyword: usize, close: usize) {
        let from = self.tokens.find(keyword + 1..close, is_in) + 1;
        let to = self.tokens.find(from..close, |token| {
            matches!(token, Token::Ident("if" | "recursive"))
        });
        self.pass_through(from..to, "__looped");
    }

    /// Jinja2 computes every value of a `with` before it binds a name, so several assignments
    /// become one: `with a = b, b = a` is `with (a, b) = [b, a]`.
    fn with(&mut self, keyword: usize, close: usize) {
        let tokens = self.tokens;
        let mut targets = vec![];
        let mut first = keyword + 1;
        while first < close {
            let assign = tokens.find(first..close, is_assign);
            if assign == first || assign + 1 >= close {
                return;
            }
            let comma = tokens.find(assign..close, is_comma);
            self.make_mutable(assign + 1..comma);
            targets.push(first..assign);
            first = comma + 1;
        }

        // `self` has been renamed where it stands, so it cannot move.
        let is_self = |target: &Range<usize>| matches!(tokens[target.start], Token::Ident("self"));
        if targets.len() < 2 || targets.iter().any(is_self) {
            return;
        }

        let mut names = vec![];
        for target in targets {
            let from = tokens.start(target.start);
            names.push(&tokens.source[from..tokens.end(target.end - 1)]);
            self.found.edits.replace(from..tokens.end(target.end), "");
        }
        self.append(keyword, format!(" ({}) = [", names.join(", ")));
        self.append(close - 1, "]");
    }

    /// `open` is the first token of the `endcall` tag.
    fn end_call(&mut self, open: usize) {
        let Some(opening) = self.open_calls.pop() else {
            return;
        };
        self.capture_names(opening.end..open);

        // minijinja puts a failure of the call on the last line of its body that has a statement.
        // An empty one makes that the line of `endcall`, from which the call can be found.
        let end = self.tokens.start(open + 1);
        self.found.edits.insert(end, "if false %}{% endif %}{% ");
        self.found.call_blocks.push(CallBlock {
            call: self.tokens.start(opening.start + 1)..self.tokens.end(opening.end - 1),
            end,
        });
    }

    /// minijinja's closures miss an outer variable that the body of a `call` only slices or
    /// reassigns. So the body starts by mentioning each of its names, in a branch that never runs.
    fn capture_names(&mut self, body: Range<usize>) {
        let names: BTreeSet<&str> = self
            .tokens
            .names(body.clone())
            .filter(|name| !is_operator_word(name) && !matches!(*name, "caller" | "self"))
            .collect();
        let names = Vec::from_iter(names).join(",");
        let mention = format!(" %}}{{% if false %}}{{{{ [{names}] }}}}{{% endif ");
        self.append(body.start - 1, mention);
    }

    /// A list or a dict becomes mutable when it is bound to a name, since only then can a later
    /// tag change it.
    fn make_mutable(&mut self, expression: Range<usize>) {
        self.pass_through(expression, "__own");
    }

    fn pass_through(&mut self, expression: Range<usize>, filter: &str) {
        if !expression.is_empty() {
            let start = self.tokens.start(expression.start);
            self.found.edits.insert(start, " (");
            self.append(expression.end - 1, format!(")|{filter} "));
        }
    }

    fn replace(&mut self, token: usize, text: &str) {
        self.found.edits.replace(self.tokens.span(token), text);
    }

    fn append(&mut self, token: usize, text: impl Into<String>) {
        self.found.edits.insert(self.tokens.end(token), text);
    }
}
