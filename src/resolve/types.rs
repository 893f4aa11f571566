//! The type of an expression whose names are bound.

use sqlparser::ast::{self, BinaryOperator, Expr, FunctionArg, FunctionArgExpr, UnaryOperator};

use super::parts::arguments;
use super::resolver::{Resolver, with_more_stack};
use super::table::{Listing, TableId};
use crate::sql::{ColumnType, types};

impl Resolver<'_> {
    /// The type that two columns share, as those of a union or of a USING join do.
    pub fn shared_type(
        &self,
        left: (TableId, usize),
        right: (TableId, usize),
    ) -> Option<ColumnType> {
        let type_at =
            |(table, position): (TableId, usize)| self[table].columns[position].data_type.as_ref();
        types::common(type_at(left), type_at(right), self.syntax)
    }

    /// Columns and casts have a type on every engine. The rest needs the engine's own rules.
    pub fn type_of(&self, expr: &Expr) -> Option<ColumnType> {
        with_more_stack(|| match expr {
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
                self.binding(expr)?.data_type.clone()
            }
            Expr::Nested(inner) => self.type_of(inner),
            Expr::Cast { data_type, .. }
            | Expr::TypedString(ast::TypedString { data_type, .. }) => {
                Some(ColumnType::canonical(&data_type.to_string(), self.syntax))
            }
            _ if self.syntax.typed_expressions => self.computed_type(expr),
            _ => None,
        })
    }

    fn computed_type(&self, expr: &Expr) -> Option<ColumnType> {
        match expr {
            _ if is_predicate(expr) => Some("boolean".into()),
            Expr::Value(literal) => type_of_literal(&literal.value),
            Expr::Interval(_) => Some("interval".into()),
            Expr::BinaryOp { left, op, right } => self.type_of_operation(left, op, right),
            Expr::Function(call) => self.type_of_call(call),
            Expr::Subquery(query) => {
                let table = self
                    .subquery_table(query)
                    .filter(|it| it.listing != Listing::Open)?;
                table.columns.first()?.data_type.clone()
            }

            Expr::Trim { expr, .. } | Expr::Substring { expr, .. } => {
                let operand = self.type_of(expr)?;
                types::is_text(&operand).then_some("text".into())
            }

            Expr::Case {
                conditions,
                else_result,
                ..
            } => {
                let results = conditions.iter().map(|when| &when.result);
                let shared = self.common_type(results.chain(else_result.as_deref()))?;
                match else_result {
                    Some(_) => Some(shared),
                    // The implied ELSE NULL has no size, so the whole has none.
                    None => Some(shared.without_size()),
                }
            }
            _ => None,
        }
    }

    fn type_of_operation(
        &self,
        left: &Expr,
        operator: &BinaryOperator,
        right: &Expr,
    ) -> Option<ColumnType> {
        use BinaryOperator::{Divide, Minus, Multiply, Plus, StringConcat};

        let rule = match operator {
            Plus | Multiply | Divide => types::of_arithmetic,
            Minus => types::of_difference,
            StringConcat => types::of_concatenation,
            _ => return None,
        };
        let left = self.type_of(left)?;
        let right = self.type_of(right)?;
        rule(&left, &right).map(ColumnType::new)
    }

    fn type_of_call(&self, call: &ast::Function) -> Option<ColumnType> {
        // A function with a schema may be anybody's.
        let name = self.unqualified_name(&call.name)?;

        let mut arguments = positional_arguments(call);
        let deciding = match name.as_str() {
            "coalesce" | "greatest" | "least" => return self.common_type(arguments),
            "date_trunc" => arguments.nth(1),
            _ => arguments.next(),
        };
        types::of_call(&name, || self.type_of(deciding?))
    }

    /// The type that alternatives resolve to.
    ///
    /// A quoted literal or NULL takes the type of the others, though not their size. If there are
    /// no others, it is text.
    pub fn common_type<'e>(
        &self,
        alternatives: impl Iterator<Item = &'e Expr>,
    ) -> Option<ColumnType> {
        let mut shared = None;
        let mut has_untyped = false;
        for alternative in alternatives {
            if is_untyped_literal(alternative) {
                has_untyped = true;
                continue;
            }

            let found = self.type_of(alternative)?;
            shared = match shared {
                Some(earlier) => Some(types::common(Some(&earlier), Some(&found), self.syntax)?),
                None => Some(found),
            };
        }

        match shared {
            Some(shared) if has_untyped => Some(shared.without_size()),
            Some(shared) => Some(shared),
            None => Some("text".into()),
        }
    }
}

fn is_predicate(expr: &Expr) -> bool {
    use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};

    match expr {
        Expr::BinaryOp { op, .. } => matches!(op, Eq | NotEq | Lt | LtEq | Gt | GtEq | And | Or),
        Expr::UnaryOp { op, .. } => *op == UnaryOperator::Not,
        Expr::IsNull(_)
        | Expr::IsNotNull(_)
        | Expr::IsTrue(_)
        | Expr::IsFalse(_)
        | Expr::In { .. }
        | Expr::Like { .. }
        | Expr::ILike { .. }
        | Expr::Between { .. }
        | Expr::Exists { .. }
        | Expr::IsDistinctFrom(..) => true,
        _ => false,
    }
}

fn type_of_literal(literal: &ast::Value) -> Option<ColumnType> {
    let name = match literal {
        ast::Value::Number(digits, _) => types::of_number(digits)?,
        ast::Value::SingleQuotedString(_) => "text",
        ast::Value::Boolean(_) => "boolean",
        _ => return None,
    };
    Some(name.into())
}

fn is_untyped_literal(expr: &Expr) -> bool {
    let Expr::Value(literal) = expr else {
        return false;
    };
    matches!(
        literal.value,
        ast::Value::Null | ast::Value::SingleQuotedString(_)
    )
}

fn positional_arguments(call: &ast::Function) -> impl Iterator<Item = &Expr> {
    arguments(call)
        .iter()
        .filter_map(|argument| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
            _ => None,
        })
}
