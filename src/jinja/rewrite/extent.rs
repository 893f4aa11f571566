//! Finds the tokens that an expression of the syntax tree is made of.
//!
//! The tree's own spans will not do for edits. That of a filter, a call or an attribute starts
//! after its operand, and no span includes the parentheses around an operand.

use minijinja::machinery::Token;
use minijinja::machinery::ast::{BinOpKind, Expr, UnaryOp, UnaryOpKind};

use super::tokens::Tokens;

/// The first and the last token of an expression.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub first: usize,
    pub last: usize,
}

impl Tokens<'_> {
    /// The filter of a `{% filter %}` or `{% set %}` block has no operand, and so no extent.
    pub fn extent(&self, expr: &Expr) -> Option<Extent> {
        let first = self.first_token(expr)?;
        let last = self.last_token(expr);
        if first > last + 1 {
            return None;
        }

        // `(a) + (b)` is found as `a) + (b`, so the range grows until its parentheses balance.
        let mut unopened = 0;
        let mut unclosed = 0;
        for at in first..=last {
            match self[at] {
                Token::ParenOpen => unclosed += 1,
                Token::ParenClose if unclosed == 0 => unopened += 1,
                Token::ParenClose => unclosed -= 1,
                _ => {}
            }
        }

        let extent = Extent {
            first: first.checked_sub(unopened)?,
            last: last + unclosed,
        };
        (extent.last < self.len()).then_some(extent)
    }

    /// The token that follows an operand and its closing parentheses.
    pub fn after(&self, operand: &Expr) -> usize {
        (self.last_token(operand) + 1..self.len())
            .find(|&at| !matches!(self[at], Token::ParenClose))
            .unwrap_or(self.len() - 1)
    }

    pub fn last_token(&self, expr: &Expr) -> usize {
        match expr {
            Expr::UnaryOp(unary) => self.last_token(&unary.expr),
            _ => self.last_of(expr.span()),
        }
    }

    pub fn first_token(&self, expr: &Expr) -> Option<usize> {
        let leftmost = match expr {
            Expr::Slice(slice) => &slice.expr,
            Expr::BinOp(binary) => &binary.left,
            Expr::Compare(chain) => &chain.expr,
            Expr::IfExpr(choice) => &choice.true_expr,
            Expr::Filter(filter) => filter.expr.as_ref()?,
            Expr::Test(test) => &test.expr,
            Expr::GetAttr(attribute) => &attribute.expr,
            Expr::GetItem(item) => &item.expr,
            Expr::Call(call) => &call.expr,
            Expr::UnaryOp(unary) => return self.first_token_of_unary(unary),
            _ => return Some(self.first_of(expr.span())),
        };
        self.first_token(leftmost)
    }

    /// The operator stands before its operand, except in `a not in b` and `a is not b`.
    fn first_token_of_unary(&self, unary: &UnaryOp) -> Option<usize> {
        let operand = self.extent(&unary.expr)?.first;
        let before = (0..operand).rfind(|&at| !matches!(self[at], Token::ParenOpen))?;
        let is_prefixed = matches!(
            (&unary.op, &self[before]),
            (UnaryOpKind::Neg, Token::Minus) | (UnaryOpKind::Not, Token::Ident("not"))
        );
        if is_prefixed && !self.has_infix_not(&unary.expr) {
            Some(before)
        } else {
            Some(operand)
        }
    }

    fn has_infix_not(&self, operand: &Expr) -> bool {
        let left = match operand {
            Expr::BinOp(binary) if matches!(binary.op, BinOpKind::In) => &binary.left,
            Expr::Test(test) => &test.expr,
            _ => return false,
        };
        let operator = (self.last_token(left) + 1..self.len())
            .map(|at| &self[at])
            .find(|token| !matches!(token, Token::ParenClose | Token::Ident("is")));
        matches!(operator, Some(Token::Ident("not")))
    }
}
