//! The type of an expression whose names are bound. The engine's [`Typing`] has the rules.
//!
//! Each part of an expression is visited at most once, and a subquery is not entered again.

use sqlparser::ast::{
    self, AccessExpr, BinaryOperator, CastKind, Expr, FunctionArg, FunctionArgExpr,
    FunctionArguments, Subscript, UnaryOperator,
};

use super::parts::{arguments, push_parts, without_brackets};
use super::resolver::{Resolver, with_more_stack};
use super::table::{Kind, Listing, TableId, Value, Values};
use crate::sql::{
    Call, Choice, Column, ColumnType, Columns, Operand, PLACEHOLDER, RelationKind, Typing,
};

impl<'q> Resolver<'q> {
    fn typing(&self) -> &'static dyn Typing {
        self.syntax.typing
    }

    /// The type of an item of a select list.
    pub fn type_of(&self, expr: &Expr) -> Option<ColumnType> {
        self.typing().column(&self.operand(expr))
    }

    /// The columns of the outermost query, with the types that a table or a view gives them.
    pub fn as_stored(&self, columns: &Columns, kind: RelationKind) -> Columns {
        let stored = |column: &Column| self.typing().stored(column.data_type.as_ref()?, kind);
        if columns.iter().all(|it| stored(it) == it.data_type) {
            return columns.clone();
        }

        let retyped = |column: &Column| Column {
            name: column.name.clone(),
            data_type: stored(column),
        };
        columns.iter().map(retyped).collect()
    }

    /// The type that two columns share, as those of a union or of a USING join do.
    pub fn shared_type(
        &self,
        choice: Choice,
        left: (TableId, usize),
        right: (TableId, usize),
    ) -> Option<ColumnType> {
        let sides = [left, right].map(|(table, position)| match choice {
            Choice::Join => self[table].columns[position].data_type.clone().into(),
            _ => self.arm(table, position),
        });
        self.typing().common(choice, &sides)
    }

    /// A column of one side of a set operation, where a literal may still take the other's type.
    fn arm(&self, table: TableId, position: usize) -> Operand<'q> {
        let data_type = self[table].columns[position].data_type.clone();
        if let Some(literal) = self.free_literal(table, position) {
            return literal;
        }

        // An ORDER BY may have settled its type, and a LIMIT has not.
        if let (Kind::Other | Kind::Limited(_), &Values::Same(inner)) =
            (&self[table].kind, &self[table].values)
            && let Some(Operand::Null | Operand::String(_)) = self.free_literal(inner, position)
        {
            return Operand::Unknown;
        }
        data_type.into()
    }

    /// The literal that a SELECT has at this position, unless it has to compare it, and so to type it.
    fn free_literal(&self, table: TableId, position: usize) -> Option<Operand<'q>> {
        let table = &self[table];
        let (Kind::Select(select), Values::Each { listed, .. }) = (&table.kind, &table.values)
        else {
            return None;
        };
        let Value::Computed(expr, _) = &listed[position] else {
            return None;
        };
        let literal = literal_in(expr)?;

        let name = &table.columns[position].name;
        let is_this_column = |key: &Expr| match (key, literal_in(key)) {
            (Expr::Identifier(key), _) => self.syntax.same_name(&self.name(key), name),
            (_, Some(Operand::Number(digits))) => digits.parse() == Ok(position + 1),
            _ => false,
        };
        let is_distinct = match &select.distinct {
            Some(ast::Distinct::On(keys)) => keys.iter().any(is_this_column),
            Some(ast::Distinct::Distinct) => true,
            _ => false,
        };
        let is_grouped = match &select.group_by {
            ast::GroupByExpr::Expressions(keys, _) => keys.iter().any(is_this_column),
            ast::GroupByExpr::All(_) => false,
        };
        (!is_distinct && !is_grouped).then_some(literal)
    }

    /// The type of a column of VALUES.
    pub fn common_type<'e>(&self, cells: impl Iterator<Item = &'e Expr>) -> Option<ColumnType> {
        self.typing().common(Choice::Values, &self.operands(cells))
    }

    fn operands<'e>(&self, list: impl IntoIterator<Item = &'e Expr>) -> Vec<Operand<'e>> {
        list.into_iter().map(|expr| self.operand(expr)).collect()
    }

    pub fn operand<'e>(&self, expr: &'e Expr) -> Operand<'e> {
        let expr = without_brackets(expr);
        literal_in(expr).unwrap_or_else(|| with_more_stack(|| self.computed_type(expr)).into())
    }

    fn computed_type(&self, expr: &Expr) -> Option<ColumnType> {
        let typing = self.typing();
        match expr {
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
                self.binding(expr)?.data_type.clone()
            }
            _ if is_predicate(expr) => typing.predicate(),
            Expr::Function(call) => self.type_of_call(call),

            Expr::Cast {
                kind: CastKind::DoubleColon,
                expr,
                data_type,
                ..
            } => typing.postfix_cast(&self.operand(expr), &written(data_type)?),
            Expr::Cast {
                kind: CastKind::TryCast,
                expr,
                data_type,
                ..
            } => typing.try_cast(&self.operand(expr), &written(data_type)?),
            Expr::Cast {
                expr, data_type, ..
            } => typing.cast(&self.operand(expr), &written(data_type)?),
            Expr::TypedString(string) => {
                typing.typed_string(text_of(&string.value.value)?, &written(&string.data_type)?)
            }

            Expr::UnaryOp { op, expr } => {
                typing.prefix_operator(&op.to_string(), &self.operand(expr))
            }
            Expr::BinaryOp { op, right, .. } if is_bound_too_loosely(op, right) => None,
            Expr::BinaryOp { left, op, right } => {
                typing.operator(&self.operand(left), &op.to_string(), &self.operand(right))
            }

            Expr::Case {
                conditions,
                else_result,
                ..
            } => {
                let mut results = self.operands(conditions.iter().map(|when| &when.result));
                let otherwise = else_result.as_deref();
                results.push(otherwise.map_or(Operand::Null, |it| self.operand(it)));
                typing.common(Choice::Case, &results)
            }
            _ => self.type_of_form(expr),
        }
    }

    /// The forms that have a syntax of their own, which [`Call`] lists.
    fn type_of_form(&self, expr: &Expr) -> Option<ColumnType> {
        let name = match expr {
            Expr::Subquery(query) => return self.form("subquery", &[self.only_column(query)]),
            Expr::Interval(interval) => return self.type_of_interval(interval),
            Expr::CompoundFieldAccess { root, access_chain } => {
                return self.type_of_element(root, access_chain);
            }
            Expr::Extract { field, expr, .. } => {
                let field = field.to_string().to_lowercase();
                return self.form("extract", &[Operand::String(&field), self.operand(expr)]);
            }
            Expr::Trim {
                expr,
                trim_what,
                trim_characters,
                ..
            } => {
                let mut parts = vec![&**expr];
                parts.extend(trim_what.as_deref());
                parts.extend(trim_characters.iter().flatten());
                return self.form("trim", &self.operands(parts));
            }
            Expr::Substring {
                expr,
                substring_from: None,
                substring_for: Some(length),
                ..
            } => {
                let start = Operand::Number("1");
                return self.form(
                    "substring",
                    &[self.operand(expr), start, self.operand(length)],
                );
            }

            Expr::Substring { shorthand, .. } if *shorthand => "substr",
            Expr::Substring { .. } => "substring",
            Expr::AtTimeZone { .. } => "at time zone",
            Expr::Collate { .. } => "collate",
            Expr::Position { .. } => "position",
            Expr::Overlay { .. } => "overlay",
            Expr::Ceil { .. } => "ceil",
            Expr::Floor { .. } => "floor",
            Expr::Array(_) => "array",
            _ => return None,
        };

        let mut parts = vec![];
        push_parts(expr, &mut parts);
        self.form(name, &self.operands(parts))
    }

    fn form(&self, name: &str, arguments: &[Operand]) -> Option<ColumnType> {
        self.typing().call(&Call {
            name,
            arguments,
            sorted: &[],
            is_window: false,
        })
    }

    fn type_of_interval(&self, interval: &ast::Interval) -> Option<ColumnType> {
        if interval.leading_precision.is_some() || interval.fractional_seconds_precision.is_some() {
            return None;
        }

        let value = self.operand(&interval.value);
        let unit = match (&interval.leading_field, &interval.last_field) {
            (None, _) => return self.form("interval", &[value]),
            (Some(only), None) => only.to_string(),
            (Some(first), Some(last)) => format!("{first} to {last}"),
        };
        self.form("interval", &[value, Operand::String(&unit.to_lowercase())])
    }

    fn type_of_element(&self, root: &Expr, mut chain: &[AccessExpr]) -> Option<ColumnType> {
        // In `t.tags[1]`, the root is bound to the column `t.tags`.
        while let (Expr::Identifier(_), [AccessExpr::Dot(Expr::Identifier(_)), rest @ ..]) =
            (root, chain)
        {
            chain = rest;
        }

        let name = match chain {
            [AccessExpr::Subscript(Subscript::Index { .. })] => "subscript",
            [AccessExpr::Subscript(Subscript::Slice { .. })] => "slice",
            _ => return None,
        };
        self.form(name, &[self.operand(root)])
    }

    fn type_of_call(&self, call: &ast::Function) -> Option<ColumnType> {
        // A function with a schema may be anybody's.
        let name = self.unqualified_name(&call.name)?;
        let name = self.syntax.comparable(&name);
        if let FunctionArguments::Subquery(query) = &call.args {
            if name != "array" {
                return None;
            }
            return self.form("array of query", &[self.only_column(query)]);
        }

        let mut operands = vec![];
        for argument in arguments(call) {
            operands.push(match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => self.operand(expr),
                // A named argument may belong at any position.
                _ => Operand::Unknown,
            });
        }
        self.typing().call(&Call {
            name: &name,
            arguments: &operands,
            sorted: &self.operands(call.within_group.iter().map(|key| &key.expr)),
            is_window: call.over.is_some(),
        })
    }

    fn only_column(&self, query: &ast::Query) -> Operand<'static> {
        let table = self.subquery_table(query);
        let listed = table.filter(|it| it.listing != Listing::Open);
        let column = listed.and_then(|it| it.columns.first());
        column.and_then(|it| it.data_type.clone()).into()
    }
}

/// A type's text, unless a part of it is known only to the run.
fn written(data_type: &ast::DataType) -> Option<String> {
    Some(data_type.to_string()).filter(|text| !text.contains(PLACEHOLDER.0))
}

/// The literal that makes up an expression, in any number of brackets.
fn literal_in(expr: &Expr) -> Option<Operand<'_>> {
    let Expr::Value(literal) = without_brackets(expr) else {
        return None;
    };

    match &literal.value {
        ast::Value::Null => Some(Operand::Null),
        ast::Value::Number(digits, _) => Some(Operand::Number(digits)),
        other => text_of(other).map(Operand::String),
    }
}

/// Whether a string is written `N'a'`, which gives it a type. The tree keeps the prefix in the text.
pub(super) fn is_national(text: &str) -> bool {
    text.starts_with("N'") || text.starts_with("n'")
}

fn text_of(literal: &ast::Value) -> Option<&str> {
    match literal {
        ast::Value::SingleQuotedString(text) if is_national(text) => None,
        ast::Value::SingleQuotedString(text)
        | ast::Value::DoubleQuotedString(text)
        | ast::Value::EscapedStringLiteral(text)
        | ast::Value::UnicodeStringLiteral(text) => Some(text),
        ast::Value::DollarQuotedString(quoted) => Some(&quoted.value),
        _ => None,
    }
}

/// The parser reads `a ~ b || c` as `a ~ (b || c)`, but the engines that have `~` go from left to right.
fn is_bound_too_loosely(operator: &BinaryOperator, right: &Expr) -> bool {
    use BinaryOperator::StringConcat;
    matches!(
        right,
        Expr::BinaryOp {
            op: StringConcat,
            ..
        }
    ) && operator.to_string().contains('~')
}

fn is_predicate(expr: &Expr) -> bool {
    use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};

    match expr {
        Expr::Value(literal) => matches!(literal.value, ast::Value::Boolean(_)),
        Expr::BinaryOp { op, .. } => matches!(op, Eq | NotEq | Lt | LtEq | Gt | GtEq | And | Or),
        Expr::UnaryOp { op, .. } => *op == UnaryOperator::Not,
        Expr::IsNull(_)
        | Expr::IsNotNull(_)
        | Expr::IsTrue(_)
        | Expr::IsNotTrue(_)
        | Expr::IsFalse(_)
        | Expr::IsNotFalse(_)
        | Expr::IsUnknown(_)
        | Expr::IsNotUnknown(_)
        | Expr::IsDistinctFrom(..)
        | Expr::IsNotDistinctFrom(..)
        | Expr::IsJson { .. }
        | Expr::IsNormalized { .. }
        | Expr::In { .. }
        | Expr::Like { .. }
        | Expr::ILike { .. }
        | Expr::RLike { .. }
        | Expr::SimilarTo { .. }
        | Expr::Between { .. }
        | Expr::AnyOp { .. }
        | Expr::AllOp { .. }
        | Expr::Exists { .. } => true,
        _ => false,
    }
}
