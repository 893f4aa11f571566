//! The name and the type that an expression gives to its column.

use std::ops::ControlFlow;

use sqlparser::ast::{
    self, BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, UnaryOperator,
};

use super::from_clause::Scope;
use super::infer::{Inference, with_more_stack};
use super::{ColumnType, scan, types};

/// Functions that some engines turn into several columns.
const EXPANDING_FUNCTIONS: &str = "columns unnest";

/// What the engine calls a column that it has no name for.
const UNNAMED: &str = "?column?";

/// What the engine calls the column of a CASE that has no better name.
const CASE: &str = "case";

/// Whether `test` holds for the expression or for any part of it.
pub(super) fn contains(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let outcome = ast::visit_expressions(expr, |part| {
        if test(part) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    outcome.is_break()
}

impl Inference<'_> {
    /// Whether one select item may stand for several columns, as `columns(...)` and
    /// `unnest(a_struct)` can.
    pub fn may_expand(&self, expr: &Expr) -> bool {
        self.syntax.expanding_functions && contains(expr, |part| self.is_expanding_call(part))
    }

    fn is_expanding_call(&self, expr: &Expr) -> bool {
        let Expr::Function(call) = expr else {
            return false;
        };
        self.last_name(&call.name)
            .is_some_and(|name| scan::is_listed(&name, EXPANDING_FUNCTIONS))
    }

    /// The name of a select item that has no alias.
    /// <https://www.postgresql.org/docs/current/queries-select-lists.html#QUERIES-COLUMN-LABELS>
    pub fn name_of(&mut self, expr: &Expr) -> Option<String> {
        match expr {
            Expr::Identifier(name) => Some(self.name(name)),
            Expr::CompoundIdentifier(parts) => Some(self.name(parts.last()?)),
            _ if self.syntax.derived_column_names => self.derived_name(expr),
            _ => None,
        }
    }

    fn derived_name(&mut self, expr: &Expr) -> Option<String> {
        match expr {
            Expr::Nested(inner) | Expr::Collate { expr: inner, .. } => self.name_of(inner),
            Expr::Function(call) => self.last_name(&call.name),
            Expr::Subquery(query) => Some(self.query(query)?.first()?.name.to_string()),

            // A cast passes on a real name. Otherwise it takes the engine's internal name for its
            // type, which we do not know.
            Expr::Cast { expr, .. } => {
                let name = with_more_stack(|| self.name_of(expr))?;
                (name != UNNAMED && name != CASE).then_some(name)
            }
            Expr::Case { else_result, .. } => match else_result {
                Some(last) => Some(self.name_of(last)?.replace(UNNAMED, CASE)),
                None => Some(CASE.into()),
            },

            // The name of TRUE or FALSE depends on the engine's version.
            Expr::Value(literal) if matches!(literal.value, ast::Value::Boolean(_)) => None,
            Expr::Value(_)
            | Expr::BinaryOp { .. }
            | Expr::UnaryOp { .. }
            | Expr::IsNull(_)
            | Expr::IsNotNull(_) => Some(UNNAMED.into()),
            _ => None,
        }
    }

    /// Columns and casts have a type on every engine. The rest needs the engine's own rules.
    pub fn type_of(&mut self, expr: &Expr, scope: &Scope) -> Option<ColumnType> {
        with_more_stack(|| match expr {
            Expr::Identifier(name) => {
                let column = scope.column(&self.name(name), self.syntax)?;
                column.data_type.clone()
            }
            Expr::CompoundIdentifier(parts) => {
                let [table, name] = parts.last_chunk()?;
                let table = scope.table(&self.name(table), self.syntax)?;
                table.find(&self.name(name), self.syntax)?.data_type.clone()
            }
            Expr::Nested(inner) => self.type_of(inner, scope),
            Expr::Cast { data_type, .. }
            | Expr::TypedString(ast::TypedString { data_type, .. }) => {
                Some(ColumnType::canonical(&data_type.to_string(), self.syntax))
            }
            _ if self.syntax.typed_expressions => self.computed_type(expr, scope),
            _ => None,
        })
    }

    fn computed_type(&mut self, expr: &Expr, scope: &Scope) -> Option<ColumnType> {
        match expr {
            _ if is_predicate(expr) => Some("boolean".into()),
            Expr::Value(literal) => type_of_literal(&literal.value),
            Expr::Interval(_) => Some("interval".into()),
            Expr::BinaryOp { left, op, right } => self.type_of_operation(left, op, right, scope),
            Expr::Function(call) => self.type_of_call(call, scope),
            Expr::Subquery(query) => self.query(query)?.first()?.data_type.clone(),

            Expr::Trim { expr, .. } | Expr::Substring { expr, .. } => {
                let operand = self.type_of(expr, scope)?;
                types::is_text(&operand).then_some("text".into())
            }

            Expr::Case {
                conditions,
                else_result,
                ..
            } => {
                let results = conditions.iter().map(|when| &when.result);
                let shared = self.common_type(results.chain(else_result.as_deref()), scope)?;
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
        &mut self,
        left: &Expr,
        operator: &BinaryOperator,
        right: &Expr,
        scope: &Scope,
    ) -> Option<ColumnType> {
        use BinaryOperator::{Divide, Minus, Multiply, Plus, StringConcat};

        let rule = match operator {
            Plus | Multiply | Divide => types::of_arithmetic,
            Minus => types::of_difference,
            StringConcat => types::of_concatenation,
            _ => return None,
        };
        let left = self.type_of(left, scope)?;
        let right = self.type_of(right, scope)?;
        rule(&left, &right).map(ColumnType::new)
    }

    fn type_of_call(&mut self, call: &ast::Function, scope: &Scope) -> Option<ColumnType> {
        // A function with a schema may be anybody's.
        let name = self.unqualified_name(&call.name)?;

        let mut arguments = positional_arguments(call);
        let deciding = match name.as_str() {
            "coalesce" | "greatest" | "least" => return self.common_type(arguments, scope),
            "date_trunc" => arguments.nth(1),
            _ => arguments.next(),
        };
        types::of_call(&name, || self.type_of(deciding?, scope))
    }

    /// The type that alternatives resolve to.
    ///
    /// A quoted literal or NULL takes the type of the others, though not their size. If there are
    /// no others, it is text.
    pub fn common_type<'e>(
        &mut self,
        alternatives: impl Iterator<Item = &'e Expr>,
        scope: &Scope,
    ) -> Option<ColumnType> {
        let mut shared = None;
        let mut has_untyped = false;
        for alternative in alternatives {
            if is_untyped_literal(alternative) {
                has_untyped = true;
                continue;
            }

            let found = self.type_of(alternative, scope)?;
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
    let arguments = match &call.args {
        FunctionArguments::List(list) => &list.args[..],
        _ => &[],
    };
    arguments.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use crate::sql::tests::inferred;

    fn column(engine: &str, item: &str) -> Option<String> {
        inferred(engine, &format!("select {item} from t"))
    }

    #[test]
    fn an_item_without_an_alias_is_named_as_the_engine_names_it() {
        for (item, expected) in [
            ("count(*)", "count bigint"),
            ("a::varchar(3)", "a character varying(3)"),
            ("1 + 1", "?column? integer"),
            ("case when true then 1 else a end", "a integer"),
            ("case when true then a else 1 end", "case integer"),
            ("mystery(a)", "mystery"),
        ] {
            assert_eq!(column("postgres", item).unwrap(), expected);
        }
        assert_eq!(column("postgres", "1::text"), None);
        assert_eq!(column("sqlite", "count(*)"), None);
    }

    #[test]
    fn a_type_is_certain_or_unknown() {
        for (item, expected) in [
            ("t.a > 1 as x", "x boolean"),
            ("b || 'c' as x", "x text"),
            ("coalesce(a, 1.5) as x", "x numeric"),
            (
                "coalesce(b::varchar(3), 'none') as x",
                "x character varying",
            ),
            ("coalesce(a, mystery(a)) as x", "x"),
            ("mine.count(a) as x", "x"),
        ] {
            assert_eq!(column("postgres", item).unwrap(), expected);
        }
        assert_eq!(column("duckdb", "a + 1 as x").unwrap(), "x");
    }

    #[test]
    fn an_item_that_may_expand_makes_the_columns_unknown() {
        assert_eq!(column("duckdb", "max(COLUMNS('a.*')) as x"), None);
    }
}
