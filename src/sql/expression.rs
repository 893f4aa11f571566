//! The name and the type that an expression gives to its column.

use sqlparser::ast::{
    self, BinaryOperator as Op, Expr, FunctionArg, FunctionArgExpr, FunctionArguments,
};

use super::infer::{Inference, Scope, deeper};
use super::{ColumnType, types};

impl Inference<'_> {
    /// Whether one select item may stand for several columns, as `columns(...)` and `unnest(struct)` can.
    pub fn may_expand(&self, expr: &Expr) -> bool {
        let expands = |expr: &Expr| match expr {
            Expr::Function(call)
                if self
                    .last_name(&call.name)
                    .is_some_and(|name| types::expands(&name)) =>
            {
                Err(())
            }
            _ => Ok(()),
        };
        let found = |expr: &Expr| {
            expands(expr).map_or(
                std::ops::ControlFlow::Break(()),
                std::ops::ControlFlow::Continue,
            )
        };
        self.syntax.expanding_functions && ast::visit_expressions(expr, found).is_break()
    }

    pub fn name_of(&mut self, expr: &Expr) -> Option<String> {
        match expr {
            Expr::Identifier(name) => Some(self.name(name)),
            Expr::CompoundIdentifier(parts) => Some(self.name(parts.last()?)),
            _ if !self.syntax.derived_column_names => None,
            Expr::Nested(inner) | Expr::Collate { expr: inner, .. } => self.name_of(inner),
            // A cast or a CASE passes on a real name. Otherwise a cast takes its type's internal name.
            Expr::Cast { expr, .. } => {
                deeper(|| self.name_of(expr)).filter(|name| name != "?column?" && name != "case")
            }
            Expr::Case {
                else_result: None, ..
            } => Some("case".into()),
            Expr::Case {
                else_result: Some(last),
                ..
            } => self
                .name_of(last)
                .map(|name| name.replace("?column?", "case")),
            Expr::Function(call) => self.last_name(&call.name),
            Expr::Subquery(query) => Some(self.query(query)?.first()?.name.to_string()),
            Expr::Value(value) if matches!(value.value, ast::Value::Boolean(_)) => None,
            Expr::Value(_)
            | Expr::BinaryOp { .. }
            | Expr::UnaryOp { .. }
            | Expr::IsNull(_)
            | Expr::IsNotNull(_) => Some("?column?".into()),
            _ => None,
        }
    }

    pub fn type_of(&mut self, expr: &Expr, scope: &Scope) -> Option<ColumnType> {
        deeper(|| self.type_of_form(expr, scope))
    }

    fn type_of_form(&mut self, expr: &Expr, scope: &Scope) -> Option<ColumnType> {
        let named = |name: &str| Some(ColumnType::new(name));
        match expr {
            Expr::Identifier(name) => scope
                .column(None, &self.name(name), self.syntax)?
                .data_type
                .clone(),
            Expr::CompoundIdentifier(parts) => {
                let [.., table, name] = &parts[..] else {
                    return None;
                };
                scope
                    .column(Some(&self.name(table)), &self.name(name), self.syntax)?
                    .data_type
                    .clone()
            }
            Expr::Nested(inner) => self.type_of(inner, scope),
            Expr::Cast { data_type, .. }
            | Expr::TypedString(ast::TypedString { data_type, .. }) => {
                named(&types::canonical(&data_type.to_string(), self.syntax))
            }
            _ if !self.syntax.typed_expressions => None,
            Expr::Value(value) => match &value.value {
                ast::Value::Number(digits, _) => named(types::of_number(digits)?),
                ast::Value::SingleQuotedString(_) => named("text"),
                ast::Value::Boolean(_) => named("boolean"),
                _ => None,
            },
            Expr::IsNull(_)
            | Expr::IsNotNull(_)
            | Expr::IsTrue(_)
            | Expr::IsFalse(_)
            | Expr::In { .. }
            | Expr::Like { .. }
            | Expr::ILike { .. }
            | Expr::Between { .. }
            | Expr::Exists { .. }
            | Expr::IsDistinctFrom(..)
            | Expr::UnaryOp {
                op: ast::UnaryOperator::Not,
                ..
            }
            | Expr::BinaryOp {
                op: Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq | Op::And | Op::Or,
                ..
            } => named("boolean"),
            Expr::BinaryOp {
                left,
                op: op @ (Op::Plus | Op::Minus | Op::Multiply | Op::Divide),
                right,
            } => named(types::arithmetic(
                &self.type_of(left, scope)?,
                *op == Op::Minus,
                &self.type_of(right, scope)?,
            )?),
            Expr::BinaryOp {
                left,
                op: Op::StringConcat,
                right,
            } => {
                let texts = types::is_text(&self.type_of(left, scope)?)
                    && types::is_text(&self.type_of(right, scope)?);
                texts.then(|| "text".into())
            }
            Expr::Trim { expr, .. } | Expr::Substring { expr, .. } => {
                types::is_text(&self.type_of(expr, scope)?).then(|| "text".into())
            }
            Expr::Case {
                conditions,
                else_result,
                ..
            } => {
                let shared = self.common_type(
                    conditions
                        .iter()
                        .map(|when| &when.result)
                        .chain(else_result.as_deref()),
                    scope,
                )?;
                if else_result.is_some() {
                    Some(shared)
                } else {
                    named(&types::without_size(&shared))
                }
            }
            Expr::Interval(_) => named("interval"),
            Expr::Subquery(query) => self.query(query)?.first()?.data_type.clone(),
            Expr::Function(call) => self.type_of_call(call, scope),
            _ => None,
        }
    }

    fn type_of_call(&mut self, call: &ast::Function, scope: &Scope) -> Option<ColumnType> {
        let name = self
            .last_name(&call.name)
            .filter(|_| call.name.0.len() == 1)?;
        let listed = if let FunctionArguments::List(list) = &call.args {
            &list.args[..]
        } else {
            &[]
        };
        let mut arguments = listed.iter().filter_map(|argument| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
            _ => None,
        });
        if matches!(name.as_str(), "coalesce" | "greatest" | "least") {
            return self.common_type(arguments, scope);
        }
        let typed = if name == "date_trunc" {
            arguments.nth(1)
        } else {
            arguments.next()
        };
        types::of_call(&name, || self.type_of(typed?, scope))
    }

    /// The type that alternatives resolve to. A quoted literal or NULL takes the others' type.
    pub fn common_type<'e>(
        &mut self,
        alternatives: impl Iterator<Item = &'e Expr>,
        scope: &Scope,
    ) -> Option<ColumnType> {
        let untyped = |expr: &&Expr| matches!(expr, Expr::Value(v) if matches!(v.value, ast::Value::Null | ast::Value::SingleQuotedString(_)));
        let (literals, typed): (Vec<&Expr>, Vec<&Expr>) = alternatives.partition(untyped);
        if typed.is_empty() {
            return Some("text".into());
        }
        let syntax = self.syntax;
        let shared = types::common(
            typed.into_iter().map(|expr| self.type_of(expr, scope)),
            syntax,
        )?;
        Some(if literals.is_empty() {
            shared
        } else {
            types::without_size(&shared).into()
        })
    }
}
