//! The term of an expression.

use std::mem::discriminant;

use sqlparser::ast::{self, BinaryOperator, CastKind, Expr, Ident, InTarget, UnaryOperator};

use super::term::{Label, TermId, digest};
use super::translator::{Question, Translator};
use crate::resolve::parts::{chain, contains, push_parts, without_brackets};
use crate::resolve::resolver::with_more_stack;
use crate::resolve::select::Selection;
use crate::resolve::table::{Listing, Read};
use crate::sql::{ColumnType, TypeFamily, number_literal, scan};

impl<'a> Translator<'a> {
    /// A condition or a key. If it is not understood, it depends on all that the clauses read.
    pub fn clause(&mut self, select: &'a Selection<'a>, expr: &'a Expr) -> TermId {
        if let Some(value) = self.expression(select, expr) {
            return value;
        }
        let reads = self.once(Question::ClauseReads(select.table), |this| {
            let mut reads = this.resolver[select.table].rows.clone();
            reads.extend_from_slice(&select.order);
            Some(this.reads(select, &reads))
        });
        self.as_written(select, expr, reads)
    }

    /// An expression that is not understood stays the same while its words and all that it reads do.
    pub fn as_written(&mut self, select: &Selection, expr: &Expr, reads: TermId) -> TermId {
        let written = self
            .terms
            .shape((expr, &select.select.named_window), [reads]);
        self.terms.add(Label::Gathered, [written])
    }

    /// `None` if a name in it is not bound, or a part is not understood.
    pub fn expression(&mut self, select: &'a Selection<'a>, expr: &'a Expr) -> Option<TermId> {
        with_more_stack(|| self.node(select, without_brackets(expr)))
    }

    fn node(&mut self, select: &'a Selection<'a>, expr: &'a Expr) -> Option<TermId> {
        match expr {
            _ if self.is_misparsed(expr) => None,
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => self.name(select, expr),
            Expr::Function(call) => self.call(select, call),
            Expr::Subquery(query) => self.subquery(query),
            Expr::Exists { subquery, negated } => {
                let rows = self.value(&Read::Rows(self.resolver.subquery_id(subquery)?));
                let exists = self.terms.add(Label::Exists, [rows]);
                Some(self.negated_if(*negated, exists))
            }
            Expr::In {
                expr: value,
                target: InTarget::Subquery(query),
                negated,
                global: false,
            } => {
                let parts = [self.operand(select, expr, value)?, self.subquery(query)?];
                let test = self.terms.add(Label::In, parts);
                Some(self.negated_if(*negated, test))
            }

            Expr::BinaryOp { op, .. } if matches!(op, BinaryOperator::And | BinaryOperator::Or) => {
                let mut parts = vec![];
                for link in chain(expr, op) {
                    parts.push(self.operand(select, expr, link)?);
                }
                let is_and = *op == BinaryOperator::And;
                Some(
                    self.terms
                        .set(if is_and { Label::And } else { Label::Or }, parts),
                )
            }
            Expr::Between { negated, .. } => {
                let parts = self.operands(select, expr)?;
                let low = Label::Operator(BinaryOperator::GtEq);
                let high = Label::Operator(BinaryOperator::LtEq);
                let low = self.terms.add(low, [parts[0], parts[1]]);
                let high = self.terms.add(high, [parts[0], parts[2]]);
                let both = self.terms.set(Label::And, vec![low, high]);
                Some(self.negated_if(*negated, both))
            }

            Expr::TypedString(typed) if is_time(&type_named(&typed.data_type)) => {
                let text = self
                    .terms
                    .add(Label::Literal(typed.value.value.clone()), []);
                let cast = Label::Cast(type_named(&typed.data_type));
                Some(self.terms.add(cast, [text]))
            }
            _ => {
                let label = label_of(expr)?;
                let parts = self.operands(select, expr)?;
                Some(self.terms.add(label, parts))
            }
        }
    }

    /// Whether it has an operator that the engine binds less tightly than AND, and the parser more tightly.
    fn is_misparsed(&self, expr: &Expr) -> bool {
        match expr {
            Expr::BinaryOp {
                op: BinaryOperator::Xor,
                ..
            } => true,
            Expr::BinaryOp {
                op: BinaryOperator::StringConcat,
                ..
            } => self.resolver.syntax.pipes_may_be_or,
            _ => false,
        }
    }

    fn negated_if(&mut self, is_negated: bool, test: TermId) -> TermId {
        if is_negated {
            return self.terms.shape("not", [test]);
        }
        test
    }

    fn operands(&mut self, select: &'a Selection<'a>, expr: &'a Expr) -> Option<Vec<TermId>> {
        let mut parts = vec![];
        push_parts(expr, &mut parts);
        let terms = parts.into_iter().map(|it| self.operand(select, expr, it));
        terms.collect()
    }

    fn operand(
        &mut self,
        select: &'a Selection<'a>,
        parent: &Expr,
        operand: &'a Expr,
    ) -> Option<TermId> {
        let value = self.expression(select, operand)?;
        if brackets_may_matter(parent, operand) {
            return Some(self.terms.add(Label::Bracketed, [value]));
        }
        Some(value)
    }

    /// The terms of a condition that must all hold.
    pub fn conditions(&mut self, select: &'a Selection<'a>, condition: &'a Expr) -> Vec<TermId> {
        if contains(condition, |part| self.is_misparsed(part)) {
            return vec![self.clause(select, condition)];
        }

        let links = chain(condition, &BinaryOperator::And);
        let is_rare = |link: &&Expr| binding_of(without_brackets(link)) == Binding::Disputed;
        if links
            .iter()
            .any(|it| matches!(it, Expr::Nested(_)) && is_rare(it))
        {
            return vec![self.clause(select, condition)];
        }

        let mut conditions = vec![];
        for link in links.into_iter().filter(|link| !is_true(link)) {
            let term = self.clause(select, link);
            match self.terms.view(term) {
                (Label::And, parts) => conditions.extend_from_slice(parts),
                _ => conditions.push(term),
            }
        }
        conditions
    }

    fn name(&mut self, select: &'a Selection<'a>, expr: &'a Expr) -> Option<TermId> {
        let columns = self.resolver.columns_meant(expr);
        if let Expr::Identifier(word) = expr
            && columns.is_empty()
        {
            return self.bare_function(word);
        }
        let options = columns.iter().map(|it| self.read(select, it)).collect();
        self.either(options)
    }

    fn bare_function(&mut self, word: &Ident) -> Option<TermId> {
        let resolver = self.resolver;
        let functions = resolver.syntax.scoping.bare_functions;
        if word.quote_style.is_some() || !scan::is_listed(&word.value, functions) {
            return None;
        }

        let word = word.value.to_ascii_lowercase();
        let is_column = *self.column_words.entry(word.clone()).or_insert_with(|| {
            let mut tables = resolver.tables.iter();
            tables.any(|it| it.columns.find(&word, resolver.syntax).is_some())
        });
        (!is_column).then(|| self.terms.add(Label::Word(word), []))
    }

    pub fn subquery(&mut self, query: &ast::Query) -> Option<TermId> {
        let table = self.resolver.subquery_id(query)?;
        let rows = self.value(&Read::Rows(table));
        let columns = if self.resolver[table].listing == Listing::Open {
            self.value(&Read::Whole(table))
        } else {
            let values = self.values(table);
            self.terms.add(Label::List, values)
        };
        let order = self.order(table);
        Some(self.terms.add(Label::Subquery, [rows, columns, order]))
    }
}

/// All that tells an expression from others with the same parts. `None` if it reads more than those.
fn label_of(expr: &Expr) -> Option<Label> {
    let kind = discriminant(expr);
    let shape = match expr {
        Expr::Value(literal) => return Some(Label::Literal(literal.value.clone())),
        Expr::BinaryOp { op, .. } => return Some(Label::Operator(op.clone())),
        Expr::UnaryOp {
            op: UnaryOperator::Minus,
            ..
        } => return Some(Label::Minus),
        Expr::Cast {
            kind: CastKind::Cast | CastKind::DoubleColon,
            expr: _,
            data_type,
            format: None,
        } => return Some(Label::Cast(type_named(data_type))),
        Expr::Interval(ast::Interval {
            value: _,
            leading_field,
            leading_precision: None,
            last_field: None,
            fractional_seconds_precision: None,
        }) => {
            let unit = leading_field.as_ref().map(ToString::to_string);
            return Some(Label::Interval(unit.map(|it| it.to_lowercase())));
        }

        Expr::IsFalse(_)
        | Expr::IsNotFalse(_)
        | Expr::IsTrue(_)
        | Expr::IsNotTrue(_)
        | Expr::IsNull(_)
        | Expr::IsNotNull(_)
        | Expr::IsDistinctFrom(..)
        | Expr::IsNotDistinctFrom(..)
        | Expr::AtTimeZone { .. }
        | Expr::Position { .. }
        | Expr::Tuple(_)
        | Expr::Array(_) => digest(kind),
        Expr::UnaryOp { op, expr: _ } => digest((kind, op)),
        Expr::Extract { field, .. } => digest((kind, field)),
        Expr::Ceil { field, expr: _ } | Expr::Floor { field, expr: _ } => digest((kind, field)),
        Expr::Collate { collation, expr: _ } => digest((kind, collation)),
        Expr::AnyOp { compare_op, .. } | Expr::AllOp { compare_op, .. } => {
            digest((kind, compare_op))
        }
        Expr::Case {
            operand,
            else_result,
            ..
        } => digest((kind, operand.is_some(), else_result.is_some())),
        Expr::Substring {
            substring_from,
            special,
            shorthand,
            ..
        } => digest((kind, substring_from.is_some(), special, shorthand)),
        Expr::Trim {
            trim_where,
            trim_what,
            ..
        } => digest((kind, trim_where, trim_what.is_some())),
        Expr::In {
            expr: _,
            target: InTarget::List(_),
            negated,
            global,
        } => digest((kind, negated, global)),
        Expr::Like { negated, any, .. } | Expr::ILike { negated, any, .. } => {
            digest((kind, negated, any))
        }

        Expr::TypedString(_) | Expr::Cast { .. } | Expr::Interval(_) => digest(expr),
        _ => return None,
    };
    Some(Label::Shape(shape))
}

fn type_named(data_type: &ast::DataType) -> ColumnType {
    let written = data_type.to_string();
    if written.contains(['"', '\'', '`']) {
        return ColumnType::new(&written);
    }
    ColumnType::new(&written.to_ascii_lowercase())
}

pub(super) fn is_time(data_type: &ColumnType) -> bool {
    matches!(data_type.family(), TypeFamily::Date | TypeFamily::Timestamp)
}

/// `true` and `1 = 1`, which people write so that each other term can start with AND.
fn is_true(condition: &Expr) -> bool {
    let is_one = |side: &Expr| number_literal(side) == Some("1");
    match without_brackets(condition) {
        Expr::Value(literal) => literal.value == ast::Value::Boolean(true),
        Expr::BinaryOp { left, op, right } => {
            *op == BinaryOperator::Eq && is_one(left) && is_one(right)
        }
        _ => false,
    }
}

/// How tightly an expression holds its operands.
#[derive(Clone, Copy, PartialEq)]
enum Binding {
    /// It has no operands, or encloses them.
    Closed,
    Arithmetic,
    Comparison,
    Logic,
    /// Engines differ, as they do on `||`.
    Disputed,
}

fn binding_of(expr: &Expr) -> Binding {
    use BinaryOperator::{
        And, Divide, Eq, Gt, GtEq, Lt, LtEq, Minus, Modulo, Multiply, NotEq, Or, Plus,
    };

    match expr {
        Expr::BinaryOp { op, .. } => match op {
            Plus | Minus | Multiply | Divide | Modulo => Binding::Arithmetic,
            Eq | NotEq | Gt | GtEq | Lt | LtEq => Binding::Comparison,
            And | Or => Binding::Logic,
            _ => Binding::Disputed,
        },
        Expr::UnaryOp { op, .. } => match op {
            UnaryOperator::Minus | UnaryOperator::Plus => Binding::Arithmetic,
            UnaryOperator::Not => Binding::Comparison,
            _ => Binding::Disputed,
        },
        Expr::IsNull(_)
        | Expr::IsNotNull(_)
        | Expr::In { .. }
        | Expr::Between { .. }
        | Expr::Like { .. }
        | Expr::ILike { .. } => Binding::Comparison,
        Expr::Identifier(_)
        | Expr::CompoundIdentifier(_)
        | Expr::Value(_)
        | Expr::TypedString(_)
        | Expr::Function(_)
        | Expr::Case { .. }
        | Expr::Cast { .. }
        | Expr::Extract { .. }
        | Expr::Interval(_)
        | Expr::Exists { .. }
        | Expr::Subquery(_) => Binding::Closed,
        _ => Binding::Disputed,
    }
}

/// Whether an engine may read an operand in another way than the parser, were its brackets gone.
fn brackets_may_matter(parent: &Expr, operand: &Expr) -> bool {
    if !matches!(operand, Expr::Nested(_)) {
        return false;
    }
    let inner = without_brackets(operand);
    match (binding_of(parent), binding_of(inner)) {
        // `x in ((select ...))` is a list of one value.
        (_, Binding::Closed) => {
            matches!(inner, Expr::Subquery(_)) && matches!(parent, Expr::In { .. })
        }
        (Binding::Closed, _) => false,
        (Binding::Disputed, _) | (_, Binding::Disputed) => true,
        (outer, inner) => inner == Binding::Comparison && outer != Binding::Logic,
    }
}
