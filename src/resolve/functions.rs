//! Which calls are of aggregates, and of other functions that are known by name.

use sqlparser::ast::{self, Expr, FunctionArguments};

use super::parts::arguments;
use super::resolver::last_ident;
use crate::sql::{OTHER_AGGREGATES, STANDARD_AGGREGATES, Syntax, scan};

/// Whether the function's name, without any schema before it, is one of `names`.
pub(super) fn is_call_of(call: &ast::Function, names: &str) -> bool {
    last_ident(&call.name).is_some_and(|name| scan::is_listed(&name.value, names))
}

/// Whether an expression is a call that makes one value of a group's rows. A window function is not.
pub(super) fn is_aggregate(expr: &Expr, syntax: &Syntax) -> bool {
    matches!(expr, Expr::Function(call) if is_aggregate_call(call, syntax))
}

pub(super) fn is_aggregate_call(call: &ast::Function, syntax: &Syntax) -> bool {
    if call.over.is_some() {
        return false;
    }
    if syntax.has_scalar_extremes && is_call_of(call, "min max") {
        return arguments(call).len() <= 1;
    }

    is_call_of(call, STANDARD_AGGREGATES)
        || is_call_of(call, OTHER_AGGREGATES)
        || has_aggregate_syntax(call)
}

/// Only an aggregate can take DISTINCT, FILTER or WITHIN GROUP.
fn has_aggregate_syntax(call: &ast::Function) -> bool {
    let has_distinct =
        matches!(&call.args, FunctionArguments::List(list) if list.duplicate_treatment.is_some());
    has_distinct || call.filter.is_some() || !call.within_group.is_empty()
}
