//! The name that an expression gives to its column.

use std::ptr;

use sqlparser::ast::{self, AccessExpr, BinaryOperator, Expr, Ident, TrimWhereField};

use super::functions::is_call_of;
use super::parts::{argument_expression, arguments, contains, without_brackets};
use super::resolver::{Resolver, with_more_stack};
use super::table::{Listing, UNKNOWN_NAME};
use super::types::is_national;
use crate::sql::{ColumnType, PLACEHOLDER, Spelling, scan};

/// What the engine calls a column that it has no name for.
const UNNAMED: &str = "?column?";

/// A name that the engine derives from an expression.
enum Label {
    /// A cast or a CASE around the expression passes it on.
    Strong(String),
    /// A cast or a CASE puts its own in its place. `None` is not known.
    Weak(Option<String>),
}

impl Resolver<'_> {
    /// Whether one select item may stand for several columns, as `(t.*)`, `columns(...)` and
    /// `unnest(a_struct)` can.
    pub fn may_expand(&self, item: &Expr) -> bool {
        let item = without_brackets(item);
        if matches!(item, Expr::Wildcard(_) | Expr::QualifiedWildcard(..)) {
            return true;
        }
        if !self.syntax.shapes.expanding_functions {
            return false;
        }

        let is_pattern =
            |part: &Expr| matches!(part, Expr::Function(call) if self.is_column_pattern(call));
        self.may_unnest_struct(item) || contains(item, is_pattern)
    }

    /// Only a whole select item can unnest a struct.
    fn may_unnest_struct(&self, item: &Expr) -> bool {
        let Expr::Function(call) = item else {
            return false;
        };
        if !is_call_of(call, "unnest unlist") {
            return false;
        }
        let list = arguments(call).first().and_then(argument_expression);
        let list_type = list.and_then(|list| self.type_of(list));
        list_type.and_then(|it| it.scalar_element()).is_none()
    }

    /// Whether a call chooses its columns by a pattern.
    pub fn is_column_pattern(&self, call: &ast::Function) -> bool {
        self.syntax.shapes.expanding_functions && is_call_of(call, "columns")
    }

    /// The name of a select item's column, if it is certain.
    pub fn label(
        &self,
        select: &ast::Select,
        item: &Expr,
        alias: Option<&Ident>,
    ) -> Option<String> {
        let name = match alias {
            Some(alias) => self.alias(alias)?,
            None if self.syntax.shapes.type_label.is_some() => self.derived_name(item)?,
            None => self.reference_name(select, without_brackets(item))?,
        };
        let shapes = &self.syntax.shapes;
        let is_kept = !scan::is_listed(&name, shapes.replaced_names);
        (is_kept && !name.contains(PLACEHOLDER.0)).then_some(name)
    }

    /// The escapes of a string are not resolved.
    fn alias(&self, alias: &Ident) -> Option<String> {
        let is_escaped = alias.quote_style == Some('\'') && alias.value.contains(['\'', '"', '\\']);
        (!is_escaped).then(|| self.name(alias))
    }

    /// The name of an item that only refers to a column. Any other is named after its text, in a
    /// form that changes between versions.
    fn reference_name(&self, select: &ast::Select, item: &Expr) -> Option<String> {
        let written = match item {
            Expr::Identifier(name) => name,
            Expr::CompoundIdentifier(parts) => parts.last()?,
            _ => return None,
        };
        let is_as_found = match self.syntax.shapes.spelling {
            Spelling::AsFound => true,
            Spelling::AsFoundInResult => self.outermost.is_some_and(|it| ptr::eq(it, select)),
            Spelling::AsWritten | Spelling::StoredInLowerCase => false,
        };

        if is_as_found
            && let Some(binding) = self.binding(item)
            && let Some(column) = self[binding.table].columns.get(binding.position)
        {
            return Some(column.name.to_string());
        }
        Some(self.name(written))
    }

    /// <https://www.postgresql.org/docs/current/queries-select-lists.html#QUERIES-COLUMN-LABELS>
    fn derived_name(&self, item: &Expr) -> Option<String> {
        match self.derived_label(item)? {
            Label::Strong(name) => Some(name),
            Label::Weak(name) => name,
        }
    }

    fn derived_label(&self, expr: &Expr) -> Option<Label> {
        let inner = |expr| with_more_stack(|| self.derived_label(expr));
        let name = match expr {
            Expr::Identifier(name) => self.name(name),
            Expr::CompoundIdentifier(parts) => self.name(parts.last()?),
            Expr::Function(call) => self.last_name(&call.name)?,
            Expr::Nested(expr) | Expr::Collate { expr, .. } => return inner(expr),

            Expr::CompoundFieldAccess { root, access_chain } => {
                return inner(access_chain.iter().rev().find_map(field_of).unwrap_or(root));
            }
            Expr::Subquery(query) => {
                let table = self
                    .subquery_table(query)
                    .filter(|it| it.listing != Listing::Open)?;
                let first = table.columns.names().next();
                first.filter(|name| *name != UNKNOWN_NAME)?.to_owned()
            }

            Expr::Cast {
                expr, data_type, ..
            } => match inner(expr)? {
                Label::Strong(name) => name,
                Label::Weak(_) => return Some(self.type_label(data_type)),
            },
            Expr::TypedString(string) => return Some(self.type_label(&string.data_type)),
            Expr::Case { else_result, .. } => match else_result.as_deref().map(inner) {
                Some(None) => return None,
                Some(Some(Label::Strong(name))) => name,
                _ => return Some(Label::Weak(Some("case".to_owned()))),
            },
            _ => return fixed_label(expr),
        };
        Some(Label::Strong(name))
    }

    fn type_label(&self, data_type: &ast::DataType) -> Label {
        let written = ColumnType::new(&data_type.to_string());
        Label::Weak(
            self.syntax
                .shapes
                .type_label
                .and_then(|label| label(&written)),
        )
    }
}

/// The label that an expression has whatever its parts are.
fn fixed_label(expr: &Expr) -> Option<Label> {
    let function = match expr {
        Expr::Array(_) => "array",
        Expr::AtTimeZone { .. } => "timezone",
        Expr::Ceil { .. } => "ceil",
        Expr::Exists { negated: false, .. } => "exists",
        Expr::Extract { .. } => "extract",
        Expr::Floor { .. } => "floor",
        Expr::IsNormalized { negated: false, .. } => "is_normalized",
        Expr::Overlay { .. } => "overlay",
        Expr::Position { .. } => "position",
        Expr::Substring {
            shorthand: true, ..
        } => "substr",
        Expr::Substring { .. } => "substring",
        Expr::Tuple(_) => "row",
        Expr::BinaryOp {
            op: BinaryOperator::Overlaps,
            ..
        } => "overlaps",
        Expr::Trim { trim_where, .. } => match trim_where {
            Some(TrimWhereField::Leading) => "ltrim",
            Some(TrimWhereField::Trailing) => "rtrim",
            Some(TrimWhereField::Both) | None => "btrim",
        },
        _ => return weak_label(expr),
    };
    Some(Label::Strong(function.to_owned()))
}

fn weak_label(expr: &Expr) -> Option<Label> {
    let name = match expr {
        Expr::Interval(_) => "interval",
        Expr::Value(literal) => match &literal.value {
            // The name of TRUE depends on the engine's version, and `N'a'` is a cast.
            ast::Value::Boolean(_) => return Some(Label::Weak(None)),
            ast::Value::SingleQuotedString(text) if is_national(text) => "bpchar",
            _ => UNNAMED,
        },
        // A sign binds more tightly than AT TIME ZONE does, though not for the parser.
        Expr::UnaryOp { expr, .. } if matches!(**expr, Expr::AtTimeZone { .. }) => return None,

        Expr::AllOp { .. }
        | Expr::AnyOp { .. }
        | Expr::Between { .. }
        | Expr::BinaryOp { .. }
        | Expr::Exists { .. }
        | Expr::ILike { .. }
        | Expr::In { .. }
        | Expr::IsDistinctFrom(..)
        | Expr::IsFalse(_)
        | Expr::IsNotDistinctFrom(..)
        | Expr::IsNotFalse(_)
        | Expr::IsNotNull(_)
        | Expr::IsNotTrue(_)
        | Expr::IsNotUnknown(_)
        | Expr::IsNull(_)
        | Expr::IsTrue(_)
        | Expr::IsUnknown(_)
        | Expr::Like { .. }
        | Expr::SimilarTo { .. }
        | Expr::UnaryOp { .. } => UNNAMED,
        _ => return None,
    };
    Some(Label::Weak(Some(name.to_owned())))
}

fn field_of(access: &AccessExpr) -> Option<&Expr> {
    match access {
        AccessExpr::Dot(field) => Some(field),
        AccessExpr::Subscript(_) => None,
    }
}
