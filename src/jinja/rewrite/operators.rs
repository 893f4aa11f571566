//! The second pass: the edits that need a syntax tree.
//!
//! It gives operators their meaning in Python. Each becomes a filter on its left operand, so
//! `a + b * c` is `a|__add(b|__multiply(c))`. Filters bind more tightly than any operator, so the
//! left operand needs no brackets, and a long chain nests no deeper than before.
//!
//! When watching, it also wraps each value whose content matters in a call of `__watch`, so
//! `{% if a %}` is `{% if __watch(a, 'condition') %}`. A value from a query may be a placeholder
//! that is filled in only when the script runs. Pasting one into SQL is harmless, but the host must
//! learn of any other use.

use minijinja::machinery::ast::{
    BinOp, BinOpKind, Call, CallArg, Compare, Expr, Filter, GetAttr, GetItem, Slice, Stmt, UnaryOp,
    UnaryOpKind,
};
use minijinja::machinery::{self, Token};
use minijinja::syntax::SyntaxConfig;

use super::Watching;
use super::edits::Edits;
use super::tokens::Tokens;
use crate::jinja::{Outcome, python};

pub(super) fn edits(source: &str, watching: Watching) -> Outcome<Edits> {
    let tree = machinery::parse(source, "", SyntaxConfig::default())?;
    let mut walker = Walker {
        tokens: Tokens::new(source)?,
        edits: Edits::default(),
        watching,
    };
    walker.statement(&tree);
    Ok(walker.edits)
}

/// Insertions at one place keep their order. So each method opens its brackets, walks what is
/// inside them, and only then closes them.
struct Walker<'a> {
    tokens: Tokens<'a>,
    edits: Edits,
    watching: Watching,
}

impl Walker<'_> {
    fn body(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Template(template) => self.body(&template.children),
            Stmt::EmitExpr(emit) => self.expression(&emit.expr),
            Stmt::ForLoop(for_loop) => {
                self.used(&for_loop.iter, "'filter', '__for'");
                if let Some(test) = &for_loop.filter_expr {
                    self.condition(test);
                }
                self.body(&for_loop.body);
                self.body(&for_loop.else_body);
            }
            Stmt::IfCond(branch) => {
                self.condition(&branch.expr);
                self.body(&branch.true_body);
                self.body(&branch.false_body);
            }

            Stmt::Set(set) => self.expression(&set.expr),
            Stmt::WithBlock(block) => {
                for (_, value) in &block.assignments {
                    self.expression(value);
                }
                self.body(&block.body);
            }
            Stmt::SetBlock(block) => {
                self.expressions(block.filter.as_slice());
                self.body(&block.body);
            }
            Stmt::FilterBlock(block) => {
                self.expression(&block.filter);
                self.body(&block.body);
            }

            Stmt::Macro(definition) => self.body(&definition.body),
            Stmt::CallBlock(block) => {
                for argument in &block.call.args {
                    self.expression(value_of(argument));
                }
                self.body(&block.macro_decl.body);
            }
            _ => {}
        }
    }

    fn expressions(&mut self, all: &[Expr]) {
        for expr in all {
            self.expression(expr);
        }
    }

    /// Walks an expression whose value is only passed on or pasted into the output.
    fn expression(&mut self, expr: &Expr) {
        match expr {
            Expr::Var(_) | Expr::Const(_) => {}
            Expr::List(list) => self.expressions(&list.items),
            Expr::Tuple(tuple) => self.expressions(&tuple.items),
            Expr::Map(map) => {
                for (key, value) in map.keys.iter().zip(&map.values) {
                    match key {
                        Expr::Const(_) => {}
                        _ => self.filtered(key, "__key", Self::inspected),
                    }
                    self.expression(value);
                }
            }

            Expr::UnaryOp(unary) => self.unary(expr, unary),
            Expr::BinOp(binary) => self.binary(expr, binary),
            Expr::Compare(chain) => self.chained_comparison(expr, chain),
            Expr::IfExpr(choice) => {
                self.expression(&choice.true_expr);
                self.condition(&choice.test_expr);
                self.expressions(choice.false_expr.as_slice());
            }

            Expr::GetAttr(attribute) => self.attribute(expr, attribute),
            Expr::GetItem(item) => self.item(expr, item),
            Expr::Slice(slice) => self.slice(expr, slice),

            Expr::Call(call) => self.call(call),
            Expr::Filter(filter) => self.filter(expr, filter),
            Expr::Test(test) => {
                self.used(&test.expr, &format!("'test', '{}'", test.name));
                for argument in &test.args {
                    self.inspected(value_of(argument));
                }
            }
        }
    }

    /// Walks an expression on whose content something depends.
    fn inspected(&mut self, expr: &Expr) {
        self.used(expr, "'inspect'");
    }

    /// Walks an expression of which only the truth matters.
    fn condition(&mut self, expr: &Expr) {
        self.used(expr, "'condition'");
    }

    /// Walks an expression that the host is to see. `how` is the further arguments of `__watch`.
    fn used(&mut self, expr: &Expr, how: &str) {
        if self.watching != Watching::Off
            && !matches!(expr, Expr::Const(_))
            && let Some(extent) = self.tokens.extent(expr)
        {
            self.prepend(extent.first, " __watch(");
            self.expression(expr);
            self.append(extent.last, format!(", {how})"));
        } else {
            self.expression(expr);
        }
    }

    /// Walks an expression, and passes its value through a filter.
    fn filtered(&mut self, expr: &Expr, filter: &str, walk: fn(&mut Self, &Expr)) {
        let Some(extent) = self.tokens.extent(expr) else {
            return walk(self, expr);
        };
        self.prepend(extent.first, " ((");
        walk(self, expr);
        self.append(extent.last, format!(")|{filter})"));
    }

    fn unary(&mut self, whole: &Expr, unary: &UnaryOp) {
        let operand = &unary.expr;
        match (&unary.op, operand) {
            // In `a not in b` and `a is not b`, no range of tokens is the operand of `not`.
            (UnaryOpKind::Not, Expr::BinOp(inner)) if matches!(inner.op, BinOpKind::In) => {
                self.expression(operand);
            }
            (UnaryOpKind::Not, Expr::Test(_)) => self.expression(operand),
            (UnaryOpKind::Not, _) => self.condition(operand),
            (UnaryOpKind::Neg, Expr::Const(constant)) if constant.value.is_number() => {}
            (UnaryOpKind::Neg, _) => self.negation(whole, operand),
        }
    }

    /// `-a` becomes `(a|__negate)`.
    fn negation(&mut self, whole: &Expr, operand: &Expr) {
        if let Some(sign) = self.tokens.first_token(whole)
            && let Some(extent) = self.tokens.extent(whole)
        {
            self.replace(sign, "(");
            self.inspected(operand);
            self.append(extent.last, "|__negate)");
        }
    }

    fn binary(&mut self, whole: &Expr, binary: &BinOp) {
        use BinOpKind as Op;

        let filter = match binary.op {
            Op::Add => "__add",
            Op::Sub => "__subtract",
            Op::Mul => "__multiply",
            Op::Div => "__divide",
            Op::FloorDiv => "__floor_divide",
            Op::Rem => "__modulo",
            Op::Pow => "__power",
            Op::Concat => "__concatenate",
            Op::ScAnd | Op::ScOr => {
                self.condition(&binary.left);
                return self.expression(&binary.right);
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Lte | Op::Gt | Op::Gte | Op::In => {
                return self.single_comparison(whole, &binary.left, &binary.right);
            }
        };
        let Some(extent) = self.tokens.extent(whole) else {
            return;
        };

        // `+`, `%` and `~` may only paste text, so their filters tell the host of any other use.
        let may_paste = matches!(binary.op, Op::Add | Op::Rem | Op::Concat);
        let walk = if may_paste {
            Self::expression
        } else {
            Self::inspected
        };
        walk(self, &binary.left);
        self.replace(self.tokens.after(&binary.left), format!("|{filter}("));
        walk(self, &binary.right);
        self.append(extent.last, ")");
    }

    /// The host is told the operator and the constant of a comparison such as `a > 0`.
    fn single_comparison(&mut self, whole: &Expr, left: &Expr, right: &Expr) {
        let symbol = self.tokens.text(self.tokens.after(left));
        if self.watching == Watching::On && matches!(symbol, "==" | "!=" | "in" | "not") {
            return self.watched_match(whole, left, right);
        }

        match right {
            Expr::Const(constant) if constant.value.as_str().is_none_or(str::is_empty) => {
                let constant = self.tokens.text(self.tokens.last_token(right));
                self.used(left, &format!("'{symbol}', {constant}"));
            }
            _ => self.inspected(left),
        }
        self.comparison(whole, left, &[right]);
    }

    /// `a == b` becomes `a|__match('==', b)`, which shows both operands to the host.
    fn watched_match(&mut self, whole: &Expr, left: &Expr, right: &Expr) {
        let Some(extent) = self.tokens.extent(whole) else {
            return;
        };
        self.expression(left);
        self.open_comparison(self.tokens.after(left), "|__match");
        self.expression(right);
        self.append(extent.last, ")");
    }

    /// Replaces an operator by the start of a call that has it as the first argument.
    fn open_comparison(&mut self, operator: usize, callee: &str) {
        let mut symbol = self.tokens.text(operator);
        if symbol == "not" {
            symbol = "not in";
            self.replace(operator + 1, "");
        }
        self.replace(operator, format!("{callee}('{symbol}',"));
    }

    fn chained_comparison(&mut self, whole: &Expr, chain: &Compare) {
        let Some(extent) = self.tokens.extent(whole) else {
            return;
        };
        let rest: Vec<&Expr> = chain.ops.iter().map(|link| &link.expr).collect();
        self.prepend(extent.first, " (");
        self.inspected(&chain.expr);
        self.comparison(whole, &chain.expr, &rest);
        self.append(extent.last, ")");
    }

    /// `a < b <= c` becomes `a|__link('<', b) and __middle()|__compare('<=', c)`. As in Python,
    /// `b` is computed once, and `c` only if it is needed.
    fn comparison(&mut self, whole: &Expr, first: &Expr, rest: &[&Expr]) {
        let Some(extent) = self.tokens.extent(whole) else {
            return;
        };

        let mut operator = self.tokens.after(first);
        for (at, operand) in rest.iter().enumerate() {
            let opening = if at == 0 { "" } else { ") and __middle()" };
            let filter = if at + 1 == rest.len() {
                "__compare"
            } else {
                "__link"
            };
            self.open_comparison(operator, &format!("{opening}|{filter}"));
            self.inspected(operand);
            operator = self.tokens.after(operand);
        }
        self.append(extent.last, ")");
    }

    /// `a.items` becomes `(a|__attribute('items'))`, since in Python a method is a value too.
    fn attribute(&mut self, whole: &Expr, attribute: &GetAttr) {
        let is_of_loop = matches!(&attribute.expr, Expr::Var(name) if name.id == "loop");
        if is_of_loop || !python::is_special(attribute.name) {
            return self.expression(&attribute.expr);
        }
        let Some(extent) = self.tokens.extent(whole) else {
            return;
        };

        self.prepend(extent.first, " (");
        self.expression(&attribute.expr);
        let dot_and_name = self.tokens.start(extent.last - 1)..self.tokens.end(extent.last);
        let filter = format!("|__attribute('{}'))", attribute.name);
        self.edits.replace(dot_and_name, filter);
    }

    /// `a[b]` becomes `(a|__item(b))`, which takes a decimal for a key. Only a query gives a
    /// decimal, and every render with the result of a query is watched.
    fn item(&mut self, whole: &Expr, item: &GetItem) {
        let bracket = self.tokens.after(&item.expr);
        // To Python, a float such as `4 / 2` is no index.
        let may_be_float = match &item.subscript_expr {
            Expr::Const(key) => key.value.is_number() && !key.value.is_integer(),
            _ => true,
        };
        if (self.watching != Watching::Off || may_be_float)
            && matches!(self.tokens[bracket], Token::BracketOpen)
            && !matches!(item.subscript_expr, Expr::Tuple(_))
            && let Some(extent) = self.tokens.extent(whole)
        {
            self.prepend(extent.first, " (");
            self.replace(bracket, "|__item(");
            self.replace(extent.last, "))");
        }
        self.used(&item.expr, "'filter', '__item'");
        self.inspected(&item.subscript_expr);
    }

    /// `a[b:]` becomes `(a|__slice(b, none, none))`.
    fn slice(&mut self, whole: &Expr, slice: &Slice) {
        let Some(extent) = self.tokens.extent(whole) else {
            return;
        };
        self.prepend(extent.first, " (");
        self.inspected(&slice.expr);

        let mut delimiter = self.tokens.after(&slice.expr);
        let mut opening = "|__slice(";
        for bound in [&slice.start, &slice.stop, &slice.step] {
            let argument = if bound.is_some() {
                opening.to_owned()
            } else {
                format!("{opening}none")
            };
            opening = ",";
            if delimiter == extent.last {
                self.prepend(delimiter, argument);
                continue;
            }

            self.replace(delimiter, argument);
            if let Some(bound) = bound {
                self.inspected(bound);
            }
            delimiter = self.tokens.find(delimiter + 1..extent.last, |token| {
                matches!(token, Token::Colon)
            });
        }
        self.replace(extent.last, "))");
    }

    fn call(&mut self, call: &Call) {
        match &call.expr {
            Expr::GetAttr(method) => self.expression(&method.expr),
            callee => self.expression(callee),
        }

        let is_recursive_loop = matches!(&call.expr, Expr::Var(name) if name.id == "loop");
        for (position, argument) in call.args.iter().enumerate() {
            let value = value_of(argument);
            if is_recursive_loop || matches!(argument, CallArg::PosSplat(_)) {
                self.filtered(value, "__looped", Self::expression);
            } else if inspects_argument(&call.expr, position, argument) {
                self.inspected(value);
            } else {
                self.expression(value);
            }
        }
    }

    fn filter(&mut self, whole: &Expr, filter: &Filter) {
        // The first pass added this one.
        if filter.name.starts_with("__") {
            return self.expressions(filter.expr.as_slice());
        }

        match &filter.expr {
            Some(input) if self.tokens.extent(input).is_some() => {
                self.used(input, &format!("'filter', '{}'", effect(filter)));
            }
            input => {
                self.expressions(input.as_slice());
                self.watch_block_filter(whole, filter.name);
            }
        }

        // `default` passes its argument on without looking at it.
        let passes_on = matches!(filter.name, "default" | "d");
        let walk = if passes_on {
            Self::expression
        } else {
            Self::inspected
        };
        for argument in &filter.args {
            walk(self, value_of(argument));
        }
    }

    /// The filter of a block has no operand to wrap, so `__watch` goes in front of it as a filter.
    fn watch_block_filter(&mut self, whole: &Expr, name: &str) {
        if self.watching == Watching::Off {
            return;
        }
        let last = self.tokens.last_of(whole.span());
        let is_name = |&at: &usize| matches!(self.tokens[at], Token::Ident(word) if word == name);
        if let Some(token) = (0..=last).rfind(is_name) {
            self.prepend(token, format!("__watch('filter', '{name}')|"));
        }
    }

    fn prepend(&mut self, token: usize, text: impl Into<String>) {
        self.edits.insert(self.tokens.start(token), text);
    }

    fn append(&mut self, token: usize, text: impl Into<String>) {
        self.edits.insert(self.tokens.end(token), text);
    }

    fn replace(&mut self, token: usize, text: impl Into<String>) {
        self.edits.replace(self.tokens.span(token), text);
    }
}

/// The name by which the host knows what a filter does to its input. Some filters do more with
/// certain arguments: `map('trim')` changes each item, while `map(attribute='a')` only picks.
fn effect<'a>(filter: &Filter<'a>) -> &'a str {
    match (filter.name, filter.args.first()) {
        // `map` shows the host each item, and a script can follow these two.
        ("map", Some(CallArg::Pos(Expr::Const(name))))
            if matches!(name.value.as_str(), Some("upper" | "lower")) =>
        {
            "map"
        }
        // The host knows no filter of this name, and so takes the input's content to matter.
        ("map", Some(CallArg::Pos(_))) | ("trim", Some(_)) => "__apply",
        ("map", Some(CallArg::Kwarg(_, Expr::Const(key)))) if key.value.is_number() => "__apply",
        (name, _) => name,
    }
}

/// Whether the callee looks into this argument without telling the host itself.
fn inspects_argument(callee: &Expr, position: usize, argument: &CallArg) -> bool {
    match callee {
        Expr::Var(function) => match function.id {
            "var" | "env_var" => position == 0,
            "range" | "zip" | "zip_strict" => true,
            "dict" => matches!(argument, CallArg::Pos(_)),
            _ => false,
        },
        Expr::GetAttr(method) => method.name == "changed",
        _ => false,
    }
}

fn value_of<'e, 'a>(argument: &'e CallArg<'a>) -> &'e Expr<'a> {
    match argument {
        CallArg::Pos(value)
        | CallArg::Kwarg(_, value)
        | CallArg::PosSplat(value)
        | CallArg::KwargSplat(value) => value,
    }
}
