//! Refuses templates that nest too deeply.
//!
//! minijinja's parser and compiler recurse on each bracket, block, `elif` and operator, and limit
//! only some of these themselves. Counting tokens first turns a stack overflow into a message.

use minijinja::machinery::Token;

use super::tokens::{Tokens, closes_bracket, opens_bracket};
use crate::jinja::{Outcome, fail};
use crate::limits::{ELIF_BRANCHES, JINJA_NESTING, TAG_OPERATORS};

#[derive(Default)]
pub(super) struct Nesting {
    /// For each open bracket, whether it is square.
    brackets: Vec<bool>,
    /// The `elif`s of all the open `if` blocks.
    branches: usize,
    /// For each open `if` or `call` block, the count of branches outside it.
    blocks: Vec<usize>,
    /// The operators so far in the current tag.
    operators: usize,
}

impl Nesting {
    pub fn is_in_square_brackets(&self) -> bool {
        self.brackets.last() == Some(&true)
    }

    /// Takes in the next token.
    pub fn follow(&mut self, tokens: &Tokens, at: usize) -> Outcome<()> {
        self.follow_depth(&tokens[at], tokens.before(at))?;

        if matches!(tokens[at], Token::BlockStart | Token::VariableStart) {
            self.operators = 0;
        }
        if extends_expression(tokens, at) {
            self.operators += 1;
        }
        if self.operators > TAG_OPERATORS {
            return Err(fail(format!(
                "one tag holds more than {TAG_OPERATORS} operators"
            )));
        }
        Ok(())
    }

    fn follow_depth(&mut self, token: &Token, previous: Option<&Token>) -> Outcome<()> {
        match (previous, token) {
            _ if opens_bracket(token) => self.brackets.push(matches!(token, Token::BracketOpen)),
            _ if closes_bracket(token) => {
                self.brackets.pop();
            }
            (Some(Token::BlockStart), Token::Ident("if" | "call")) => {
                self.blocks.push(self.branches);
            }
            (Some(Token::BlockStart), Token::Ident("elif")) => self.branches += 1,
            (Some(Token::BlockStart), Token::Ident("endif" | "endcall")) => {
                self.branches = self.blocks.pop().unwrap_or(self.branches);
            }
            _ => return Ok(()),
        }

        if self.branches > ELIF_BRANCHES {
            return Err(fail(format!(
                "an `if` has more than {ELIF_BRANCHES} `elif` branches"
            )));
        }
        if self.brackets.len().max(self.blocks.len()) > JINJA_NESTING {
            return Err(fail(format!(
                "blocks or brackets nest more than {JINJA_NESTING} deep"
            )));
        }
        Ok(())
    }
}

/// Whether the token may add a level to the syntax tree. The items of a long list do not.
fn extends_expression(tokens: &Tokens, at: usize) -> bool {
    let ends_item = closes_bracket(&tokens[at])
        || matches!(
            tokens[at],
            Token::Comma | Token::Colon | Token::Assign | Token::VariableEnd | Token::BlockEnd
        );
    let follows_keyword = at > 1 && matches!(tokens[at - 2], Token::BlockStart);
    let repeats_prefix = matches!(tokens[at], Token::Minus | Token::Ident("not"))
        && matches!(
            tokens.before(at),
            Some(Token::Minus | Token::Plus | Token::Ident("not"))
        );
    (tokens.follows_value(at) && !ends_item && !follows_keyword) || repeats_prefix
}
