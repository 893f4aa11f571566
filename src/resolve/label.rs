//! The name that an expression gives to its column.

use sqlparser::ast::{self, Expr};

use super::parts::contains;
use super::resolver::{Resolver, with_more_stack};
use super::table::{Listing, UNKNOWN_NAME};
use crate::sql::scan;

/// Functions that some engines turn into several columns.
const EXPANDING_FUNCTIONS: &str = "columns unnest";

/// What the engine calls a column that it has no name for.
const UNNAMED: &str = "?column?";

/// What the engine calls the column of a CASE that has no better name.
const CASE: &str = "case";

impl Resolver<'_> {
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
    pub fn name_of(&self, expr: &Expr) -> Option<String> {
        match expr {
            Expr::Identifier(name) => Some(self.name(name)),
            Expr::CompoundIdentifier(parts) => Some(self.name(parts.last()?)),
            _ if self.syntax.derived_column_names => self.derived_name(expr),
            _ => None,
        }
    }

    fn derived_name(&self, expr: &Expr) -> Option<String> {
        match expr {
            Expr::Nested(inner) | Expr::Collate { expr: inner, .. } => self.name_of(inner),
            Expr::Function(call) => self.last_name(&call.name),
            Expr::Subquery(query) => {
                let table = self
                    .subquery_table(query)
                    .filter(|it| it.listing != Listing::Open)?;
                Some(table.columns.first()?.name.to_string()).filter(|name| name != UNKNOWN_NAME)
            }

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

    /// Whether a call chooses its columns by a pattern.
    pub fn is_column_pattern(&self, call: &ast::Function) -> bool {
        self.syntax.expanding_functions
            && self
                .last_name(&call.name)
                .is_some_and(|name| name.eq_ignore_ascii_case("columns"))
    }
}
