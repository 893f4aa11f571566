//! Taking expressions apart: their operands, their arguments, and what their literals spell.

use jiff::civil::DateTime;
use sqlparser::ast::{
    self, AccessExpr, BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArgumentClause,
    FunctionArguments, InTarget, JsonPathElem, SelectItem, Subscript, WindowFrameBound, WindowType,
};

/// Adds the operands of an expression to `parts`, in the order of the text. A subquery is not an
/// expression, and a field's name is not one either.
pub(super) fn push_parts<'q>(expr: &'q Expr, parts: &mut Vec<&'q Expr>) {
    match expr {
        Expr::IsFalse(only)
        | Expr::IsNotFalse(only)
        | Expr::IsTrue(only)
        | Expr::IsNotTrue(only)
        | Expr::IsNull(only)
        | Expr::IsNotNull(only)
        | Expr::IsUnknown(only)
        | Expr::IsNotUnknown(only)
        | Expr::Nested(only)
        | Expr::OuterJoin(only)
        | Expr::Prior(only)
        | Expr::IsJson { expr: only, .. }
        | Expr::IsNormalized { expr: only, .. }
        | Expr::UnaryOp { expr: only, .. }
        | Expr::Convert { expr: only, .. }
        | Expr::Cast { expr: only, .. }
        | Expr::Extract { expr: only, .. }
        | Expr::Ceil { expr: only, .. }
        | Expr::Floor { expr: only, .. }
        | Expr::Collate { expr: only, .. }
        | Expr::Prefixed { value: only, .. }
        | Expr::Named { expr: only, .. }
        | Expr::Interval(ast::Interval { value: only, .. })
        | Expr::Lambda(ast::LambdaFunction { body: only, .. }) => parts.push(only),

        Expr::IsDistinctFrom(left, right)
        | Expr::IsNotDistinctFrom(left, right)
        | Expr::BinaryOp { left, right, .. }
        | Expr::AnyOp { left, right, .. }
        | Expr::AllOp { left, right, .. } => parts.extend([&**left, right]),

        Expr::Like {
            expr,
            pattern,
            escape_char,
            ..
        }
        | Expr::ILike {
            expr,
            pattern,
            escape_char,
            ..
        }
        | Expr::SimilarTo {
            expr,
            pattern,
            escape_char,
            ..
        } => {
            parts.extend([&**expr, pattern]);
            parts.extend(escape_char.as_deref());
        }
        Expr::RLike { expr, pattern, .. } => parts.extend([&**expr, pattern]),

        Expr::Tuple(values) | Expr::Struct { values, .. } => parts.extend(values),
        Expr::Array(array) => parts.extend(&array.elem),
        Expr::GroupingSets(sets) | Expr::Cube(sets) | Expr::Rollup(sets) => {
            parts.extend(sets.iter().flatten());
        }
        Expr::Function(call) => {
            push_call_parts(call, parts);
            if let Some(WindowType::WindowSpec(window)) = &call.over {
                push_window_parts(window, parts);
            }
        }

        Expr::Identifier(_)
        | Expr::CompoundIdentifier(_)
        | Expr::Value(_)
        | Expr::TypedString(_)
        | Expr::Exists { .. }
        | Expr::Subquery(_)
        | Expr::MatchAgainst { .. }
        | Expr::Wildcard(_)
        | Expr::QualifiedWildcard(..) => {}

        _ => push_clause_parts(expr, parts),
    }
}

/// For the expressions that have a syntax of their own.
fn push_clause_parts<'q>(expr: &'q Expr, parts: &mut Vec<&'q Expr>) {
    match expr {
        Expr::In { expr, target, .. } => {
            parts.push(expr);
            match target {
                InTarget::List(list) => parts.extend(list),
                InTarget::Unnest(array) => parts.push(array),
                InTarget::Subquery(_) | InTarget::Table { .. } => {}
            }
        }
        Expr::Between {
            expr, low, high, ..
        } => parts.extend([&**expr, low, high]),
        Expr::AtTimeZone {
            timestamp,
            time_zone,
        } => parts.extend([&**timestamp, time_zone]),
        Expr::Position { expr, r#in } => parts.extend([&**expr, r#in]),
        Expr::MemberOf(test) => parts.extend([&*test.value, &test.array]),

        Expr::Substring {
            expr,
            substring_from,
            substring_for,
            ..
        } => {
            parts.push(expr);
            parts.extend(substring_from.as_deref());
            parts.extend(substring_for.as_deref());
        }
        Expr::Trim {
            trim_what,
            expr,
            trim_characters,
            ..
        } => {
            parts.extend(trim_what.as_deref());
            parts.push(expr);
            parts.extend(trim_characters.iter().flatten());
        }
        Expr::Overlay {
            expr,
            overlay_what,
            overlay_from,
            overlay_for,
        } => {
            parts.extend([&**expr, overlay_what, overlay_from]);
            parts.extend(overlay_for.as_deref());
        }
        Expr::Case {
            operand,
            conditions,
            else_result,
            ..
        } => {
            parts.extend(operand.as_deref());
            for when in conditions {
                parts.extend([&when.condition, &when.result]);
            }
            parts.extend(else_result.as_deref());
        }

        Expr::Dictionary(fields) => parts.extend(fields.iter().map(|field| &*field.value)),
        Expr::Map(map) => {
            for entry in &map.entries {
                parts.extend([&*entry.key, &entry.value]);
            }
        }
        Expr::CompoundFieldAccess { root, access_chain } => {
            parts.push(root);
            push_access_parts(access_chain, parts);
        }
        Expr::JsonAccess { value, path } => {
            parts.push(value);
            for step in &path.path {
                if let JsonPathElem::Bracket { key } | JsonPathElem::ColonBracket { key } = step {
                    parts.push(key);
                }
            }
        }
        _ => {}
    }
}

/// The subscripts of a chain such as `.a[1].b`, and the calls in it.
pub(super) fn push_access_parts<'q>(chain: &'q [AccessExpr], parts: &mut Vec<&'q Expr>) {
    for access in chain {
        match access {
            AccessExpr::Dot(call @ Expr::Function(_)) => parts.push(call),
            AccessExpr::Dot(_) => {}
            AccessExpr::Subscript(Subscript::Index { index }) => parts.push(index),
            AccessExpr::Subscript(Subscript::Slice {
                lower_bound,
                upper_bound,
                stride,
            }) => {
                parts.extend([lower_bound, upper_bound, stride].into_iter().flatten());
            }
        }
    }
}

/// Adds the expressions of a call, except those of its window.
pub(super) fn push_call_parts<'q>(call: &'q ast::Function, parts: &mut Vec<&'q Expr>) {
    for arguments in [&call.parameters, &call.args] {
        let FunctionArguments::List(list) = arguments else {
            continue;
        };
        parts.extend(list.args.iter().filter_map(argument_expression));

        for clause in &list.clauses {
            match clause {
                FunctionArgumentClause::OrderBy(keys) => {
                    parts.extend(keys.iter().map(|it| &it.expr));
                }
                FunctionArgumentClause::Where(expr)
                | FunctionArgumentClause::Limit(expr)
                | FunctionArgumentClause::Having(ast::HavingBound(_, expr)) => parts.push(expr),
                _ => {}
            }
        }
    }

    parts.extend(call.within_group.iter().map(|key| &key.expr));
    parts.extend(call.filter.as_deref());
}

pub(super) fn push_window_parts<'q>(window: &'q ast::WindowSpec, parts: &mut Vec<&'q Expr>) {
    parts.extend(&window.partition_by);
    parts.extend(window.order_by.iter().map(|key| &key.expr));

    let Some(frame) = &window.window_frame else {
        return;
    };
    for bound in [&frame.start_bound].into_iter().chain(&frame.end_bound) {
        if let WindowFrameBound::Preceding(offset) | WindowFrameBound::Following(offset) = bound {
            parts.extend(offset.as_deref());
        }
    }
}

/// What stands between a call's brackets.
pub(super) fn arguments(call: &ast::Function) -> &[FunctionArg] {
    match &call.args {
        FunctionArguments::List(list) => &list.args,
        _ => &[],
    }
}

/// An argument without its name.
pub(super) fn argument_value(argument: &FunctionArg) -> &FunctionArgExpr {
    match argument {
        FunctionArg::Named { arg, .. }
        | FunctionArg::ExprNamed { arg, .. }
        | FunctionArg::Unnamed(arg) => arg,
    }
}

/// The expression of an argument. A star has none.
pub(super) fn argument_expression(argument: &FunctionArg) -> Option<&Expr> {
    match argument_value(argument) {
        FunctionArgExpr::Expr(expr) => Some(expr),
        _ => None,
    }
}

/// Whether `test` holds for the expression or for any part of it, outside its subqueries.
pub(super) fn contains(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let mut waiting = vec![expr];
    while let Some(part) = waiting.pop() {
        if test(part) {
            return true;
        }
        push_parts(part, &mut waiting);
    }
    false
}

/// The operands of a chain of one operator, through any brackets around parts of the chain.
pub(super) fn chain<'q>(expr: &'q Expr, operator: &BinaryOperator) -> Vec<&'q Expr> {
    let mut links = vec![];
    let mut waiting = vec![expr];
    while let Some(link) = waiting.pop() {
        match without_brackets(link) {
            Expr::BinaryOp { left, op, right } if op == operator => {
                waiting.extend([&**right, left]);
            }
            _ => links.push(link),
        }
    }
    links
}

pub(super) fn without_brackets(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

/// The expression of a select item. A star has none.
pub(super) fn item_expression(item: &SelectItem) -> Option<&Expr> {
    match item {
        SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
        _ => None,
    }
}

/// The time that a string spells, unless it names a time zone.
pub(super) fn local_time(text: &str) -> Option<DateTime> {
    let after_date = text.get("2000-01-01".len()..)?;
    if after_date.contains(['+', '-', 'Z', '[']) {
        return None;
    }
    text.parse().ok()
}
