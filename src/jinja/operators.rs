//! The edits that need a syntax tree: Python's operators, and reporting how values are used.
//!
//! An operator becomes a filter on its left operand: `a + b * c` is `a|__add(b|__multiply(c))`. Filters bind more
//! tightly than any operator, so the left operand needs no brackets, and a long chain nests no deeper than before.

use minijinja::machinery::ast::{BinOpKind as Op, CallArg, Expr, Stmt, UnaryOpKind};
use minijinja::machinery::{self, Token};

use super::rewrite::{Edits, Lexeme, end, lex, start};
use super::{Outcome, python};

pub(super) fn edits(source: &str, watched: bool) -> Outcome<Edits> {
    let tree = machinery::parse(source, "", Default::default())?;
    let mut walker = Walker {
        source,
        tokens: lex(source)?,
        edits: Edits::default(),
        watched,
    };
    walker.statement(&tree);
    Ok(walker.edits)
}

struct Walker<'a> {
    source: &'a str,
    tokens: Vec<Lexeme<'a>>,
    edits: Edits,
    watched: bool,
}

impl<'a> Walker<'a> {
    fn body(&mut self, statements: &[Stmt]) {
        statements
            .iter()
            .for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Template(it) => self.body(&it.children),
            Stmt::EmitExpr(it) => self.expression(&it.expr),
            Stmt::ForLoop(it) => {
                self.used(&it.iter, "'filter', '__for'");
                it.filter_expr
                    .iter()
                    .for_each(|test| self.used(test, "'condition'"));
                self.body(&it.body);
                self.body(&it.else_body);
            }
            Stmt::IfCond(it) => {
                self.used(&it.expr, "'condition'");
                self.body(&it.true_body);
                self.body(&it.false_body);
            }
            Stmt::WithBlock(it) => {
                it.assignments
                    .iter()
                    .for_each(|(_, value)| self.expression(value));
                self.body(&it.body);
            }
            Stmt::Set(it) => self.expression(&it.expr),
            Stmt::SetBlock(it) => {
                it.filter.iter().for_each(|filter| self.expression(filter));
                self.body(&it.body);
            }
            Stmt::FilterBlock(it) => {
                self.expression(&it.filter);
                self.body(&it.body);
            }
            Stmt::Macro(it) => self.body(&it.body),
            Stmt::CallBlock(it) => {
                arguments(&it.call.args).for_each(|argument| self.expression(argument));
                self.body(&it.macro_decl.body);
            }
            _ => {}
        }
    }

    fn inspected(&mut self, expr: &Expr) {
        self.used(expr, "'inspect'");
    }

    /// Walks an expression whose value the host is to see, with `how` as the further arguments of `__watch`.
    fn used(&mut self, expr: &Expr, how: &str) {
        match self
            .extent(expr)
            .filter(|_| self.watched && !matches!(expr, Expr::Const(_)))
        {
            Some((first, last)) => {
                self.edits.insert(start(&self.tokens[first]), " __watch(");
                self.expression(expr);
                self.edits
                    .insert(end(&self.tokens[last]), format!(", {how})"));
            }
            None => self.expression(expr),
        }
    }

    fn expression(&mut self, expr: &Expr) {
        match expr {
            Expr::Var(_) | Expr::Const(_) => {}
            Expr::Slice(it) => {
                self.filtered(&it.expr, "__sliced", Self::inspected);
                for bound in [&it.start, &it.stop, &it.step].into_iter().flatten() {
                    self.inspected(bound);
                }
            }
            Expr::UnaryOp(it) => match (&it.op, &it.expr) {
                // `a not in b` has no operand of its own to wrap.
                (UnaryOpKind::Not, Expr::BinOp(inner)) if matches!(inner.op, Op::In) => {
                    self.expression(&it.expr)
                }
                (UnaryOpKind::Not, Expr::Test(_)) => self.expression(&it.expr),
                (UnaryOpKind::Not, _) => self.used(&it.expr, "'condition'"),
                (UnaryOpKind::Neg, Expr::Const(constant)) if constant.value.is_number() => {}
                (UnaryOpKind::Neg, _) => self.negation(expr, &it.expr),
            },
            Expr::BinOp(it) => self.binary(expr, it.op, &it.left, &it.right),
            Expr::Compare(it) => {
                let rest: Vec<&Expr> = it.ops.iter().map(|link| &link.expr).collect();
                let Some((first, last)) = self.extent(expr) else {
                    return;
                };
                self.edits.insert(start(&self.tokens[first]), " (");
                self.inspected(&it.expr);
                self.comparison(expr, &it.expr, &rest);
                self.edits.insert(end(&self.tokens[last]), ")");
            }
            Expr::IfExpr(it) => {
                self.expression(&it.true_expr);
                self.used(&it.test_expr, "'condition'");
                it.false_expr
                    .iter()
                    .for_each(|other| self.expression(other));
            }
            Expr::Filter(it) if it.name.starts_with("__") => {
                it.expr.iter().for_each(|input| self.expression(input))
            }
            Expr::Filter(it) => {
                // `map('upper')` does more to each item than `map(attribute=...)`.
                let does_more = match (it.name, it.args.first()) {
                    ("map", Some(CallArg::Pos(_))) | ("trim", Some(_)) => true,
                    ("map", Some(CallArg::Kwarg(_, Expr::Const(key)))) => key.value.is_number(),
                    _ => false,
                };
                let effect = if does_more { "__apply" } else { it.name };
                match &it.expr {
                    Some(input) if self.extent(input).is_some() => {
                        self.used(input, &format!("'filter', '{effect}'"))
                    }
                    // The filters of a block have no operand to wrap, so a filter goes in front of each.
                    input => {
                        input.iter().for_each(|input| self.expression(input));
                        let name = self.tokens[..=self.token_ending_at(expr)]
                            .iter()
                            .rfind(|t| matches!(t.0, Token::Ident(n) if n == it.name));
                        if let Some(name) = name.filter(|_| self.watched) {
                            self.edits
                                .insert(start(name), format!("__watch('filter', '{}')|", it.name));
                        }
                    }
                }
                let passes_on = matches!(it.name, "default" | "d");
                arguments(&it.args).for_each(|argument| {
                    if passes_on {
                        self.expression(argument)
                    } else {
                        self.inspected(argument)
                    }
                });
            }
            Expr::Test(it) => {
                self.used(&it.expr, &format!("'test', '{}'", it.name));
                arguments(&it.args).for_each(|argument| self.inspected(argument));
            }
            Expr::GetAttr(it) if python::is_method(it.name) => {
                self.attribute(expr, &it.expr, it.name)
            }
            Expr::GetAttr(it) => self.expression(&it.expr),
            Expr::GetItem(it) => self.item(expr, &it.expr, &it.subscript_expr),
            Expr::Call(it) => {
                match &it.expr {
                    Expr::GetAttr(method) => self.expression(&method.expr),
                    callee => self.expression(callee),
                }
                for (at, argument) in arguments(&it.args).enumerate() {
                    match &it.expr {
                        _ if matches!(it.args[at], CallArg::PosSplat(_)) => {
                            self.filtered(argument, "__looped", Self::expression)
                        }
                        Expr::Var(name) if name.id == "loop" => {
                            self.filtered(argument, "__looped", Self::expression)
                        }
                        Expr::Var(name) if matches!(name.id, "var" | "env_var") && at == 0 => {
                            self.inspected(argument)
                        }
                        Expr::Var(name) if matches!(name.id, "range" | "zip" | "zip_strict") => {
                            self.inspected(argument)
                        }
                        Expr::Var(name)
                            if name.id == "dict" && matches!(it.args[at], CallArg::Pos(_)) =>
                        {
                            self.inspected(argument)
                        }
                        Expr::GetAttr(method) if method.name == "changed" => {
                            self.inspected(argument)
                        }
                        _ => self.expression(argument),
                    }
                }
            }
            Expr::List(it) => it.items.iter().for_each(|item| self.expression(item)),
            Expr::Tuple(it) => it.items.iter().for_each(|item| self.expression(item)),
            Expr::Map(it) => it.keys.iter().zip(&it.values).for_each(|(key, value)| {
                self.inspected(key);
                self.expression(value);
            }),
        }
    }

    fn binary(&mut self, whole: &Expr, operator: Op, left: &Expr, right: &Expr) {
        let filter = match operator {
            Op::Add => "__add",
            Op::Sub => "__subtract",
            Op::Mul => "__multiply",
            Op::Div => "__divide",
            Op::FloorDiv => "__floor_divide",
            Op::Rem => "__modulo",
            Op::Pow => "__power",
            Op::Concat => "__concatenate",
            Op::ScAnd | Op::ScOr => {
                self.used(left, "'condition'");
                return self.expression(right);
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Lte | Op::Gt | Op::Gte | Op::In => {
                match right {
                    Expr::Const(constant) if constant.value.as_str().is_none() => {
                        let symbol = self.text(self.token_after(left));
                        let constant = self.text(self.last_token(right));
                        self.used(left, &format!("'{symbol}', {constant}"));
                    }
                    _ => self.inspected(left),
                }
                return self.comparison(whole, left, &[right]);
            }
        };
        let Some((_, last)) = self.extent(whole) else {
            return;
        };

        // `+`, `%` and `~` may only paste text, so their filters tell the host of any other use.
        let may_paste = matches!(operator, Op::Add | Op::Rem | Op::Concat);
        let operand = if may_paste {
            Self::expression
        } else {
            Self::inspected
        };
        operand(self, left);
        self.replace(self.token_after(left), format!("|{filter}("));
        operand(self, right);
        self.edits.insert(end(&self.tokens[last]), ")");
    }

    /// `a < b <= c` becomes `a|__link('<', b) and __middle()|__compare('<=', c)`, so that `c` may go uncomputed.
    fn comparison(&mut self, whole: &Expr, first: &Expr, rest: &[&Expr]) {
        let Some((_, last)) = self.extent(whole) else {
            return;
        };
        let mut operator = self.token_after(first);
        for (at, operand) in rest.iter().enumerate() {
            let opening = if at == 0 { "" } else { ") and __middle()" };
            let filter = if at + 1 == rest.len() {
                "__compare"
            } else {
                "__link"
            };
            let mut symbol = self.text(operator);
            if symbol == "not" {
                symbol = "not in";
                self.replace(operator + 1, "");
            }
            self.replace(operator, format!("{opening}|{filter}('{symbol}',"));
            self.inspected(operand);
            operator = self.token_after(operand);
        }
        self.edits.insert(end(&self.tokens[last]), ")");
    }

    /// Walks an expression, and passes its value through a filter.
    fn filtered(&mut self, expr: &Expr, filter: &str, walk: fn(&mut Self, &Expr)) {
        let Some((first, last)) = self.extent(expr) else {
            return walk(self, expr);
        };
        self.edits.insert(start(&self.tokens[first]), " ((");
        walk(self, expr);
        self.edits
            .insert(end(&self.tokens[last]), format!(")|{filter})"));
    }

    fn negation(&mut self, whole: &Expr, operand: &Expr) {
        let (Some(sign), Some((_, last))) = (self.first_token(whole), self.extent(whole)) else {
            return;
        };
        self.replace(sign, "(");
        self.inspected(operand);
        self.edits.insert(end(&self.tokens[last]), "|__negate)");
    }

    fn attribute(&mut self, whole: &Expr, owner: &Expr, name: &str) {
        let Some((first, last)) = self.extent(whole) else {
            return;
        };
        self.edits.insert(start(&self.tokens[first]), " (");
        self.expression(owner);
        self.edits.replace(
            start(&self.tokens[last - 1]),
            end(&self.tokens[last]),
            format!("|__attribute('{name}'))"),
        );
    }

    fn item(&mut self, whole: &Expr, owner: &Expr, key: &Expr) {
        // A key can be a decimal only where there are results of queries, and those renders are watched.
        let bracket = self.token_after(owner);
        let is_rewritten = self.watched && matches!(self.tokens[bracket].0, Token::BracketOpen);
        let extent = self
            .extent(whole)
            .filter(|_| is_rewritten && !matches!(key, Expr::Tuple(_)));
        if let Some((first, last)) = extent {
            self.edits.insert(start(&self.tokens[first]), " (");
            self.replace(bracket, "|__item(");
            self.replace(last, "))");
        }
        self.used(owner, "'filter', '__item'");
        self.inspected(key);
    }

    fn replace(&mut self, token: usize, text: impl Into<String>) {
        self.edits
            .replace(start(&self.tokens[token]), end(&self.tokens[token]), text);
    }

    fn text(&self, token: usize) -> &'a str {
        &self.source[start(&self.tokens[token])..end(&self.tokens[token])]
    }

    /// The token that follows an operand and its closing brackets.
    fn token_after(&self, operand: &Expr) -> usize {
        let mut following = self.last_token(operand) + 1..self.tokens.len();
        following
            .find(|&at| !matches!(self.tokens[at].0, Token::ParenClose))
            .unwrap_or(self.tokens.len() - 1)
    }

    fn token_ending_at(&self, expr: &Expr) -> usize {
        self.tokens
            .partition_point(|token| token.1.end_offset < expr.span().end_offset)
            .min(self.tokens.len() - 1)
    }

    /// The first and last token of an expression. The tree's spans may start late, and they leave out brackets.
    fn extent(&self, expr: &Expr) -> Option<(usize, usize)> {
        let (mut first, mut last) = (self.first_token(expr)?, self.last_token(expr));
        let (mut depth, mut lowest) = (0, 0);
        for token in self.tokens.get(first..=last)? {
            depth += i32::from(matches!(token.0, Token::ParenOpen))
                - i32::from(matches!(token.0, Token::ParenClose));
            lowest = lowest.min(depth);
        }
        first = first.checked_sub(lowest.unsigned_abs() as usize)?;
        last += (depth - lowest) as usize;
        (last < self.tokens.len()).then_some((first, last))
    }

    fn last_token(&self, expr: &Expr) -> usize {
        match expr {
            Expr::UnaryOp(it) => self.last_token(&it.expr),
            _ => self.token_ending_at(expr),
        }
    }

    fn first_token(&self, expr: &Expr) -> Option<usize> {
        let leftmost = match expr {
            Expr::Slice(it) => &it.expr,
            Expr::BinOp(it) => &it.left,
            Expr::Compare(it) => &it.expr,
            Expr::IfExpr(it) => &it.true_expr,
            Expr::Filter(it) => it.expr.as_ref()?,
            Expr::Test(it) => &it.expr,
            Expr::GetAttr(it) => &it.expr,
            Expr::GetItem(it) => &it.expr,
            Expr::Call(it) => &it.expr,
            Expr::UnaryOp(it) => {
                // The operator stands before its operand, except in `a not in b` and `a is not b`.
                let operand = self.extent(&it.expr)?.0;
                let before = self.tokens[..operand]
                    .iter()
                    .rposition(|token| !matches!(token.0, Token::ParenOpen))?;
                let prefixed = matches!(
                    (&it.op, &self.tokens[before].0),
                    (UnaryOpKind::Neg, Token::Minus) | (UnaryOpKind::Not, Token::Ident("not"))
                );
                return Some(if prefixed && !self.is_infix_not(&it.expr) {
                    before
                } else {
                    operand
                });
            }
            _ => {
                return Some(
                    self.tokens
                        .partition_point(|token| token.1.start_offset < expr.span().start_offset),
                );
            }
        };
        self.first_token(leftmost)
    }

    fn is_infix_not(&self, operand: &Expr) -> bool {
        let left = match operand {
            Expr::BinOp(it) if matches!(it.op, Op::In) => &it.left,
            Expr::Test(it) => &it.expr,
            _ => return false,
        };
        let mut after = self.tokens[self.last_token(left) + 1..]
            .iter()
            .map(|token| &token.0);
        matches!(
            after.find(|token| !matches!(token, Token::ParenClose | Token::Ident("is"))),
            Some(Token::Ident("not"))
        )
    }
}

fn arguments<'e, 'a>(all: &'e [CallArg<'a>]) -> impl Iterator<Item = &'e Expr<'a>> {
    all.iter().map(|argument| {
        let (CallArg::Pos(expr)
        | CallArg::Kwarg(_, expr)
        | CallArg::PosSplat(expr)
        | CallArg::KwargSplat(expr)) = argument;
        expr
    })
}
