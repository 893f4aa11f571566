//! The names in a function's call: its arguments, its lambdas and its window.

use sqlparser::ast::{
    self, BinaryOperator, Expr, FunctionArgExpr, FunctionArguments, Ident, WindowType,
};

use super::expression::{path_of, whole};
use super::functions::is_call_of;
use super::parts::{argument_value, arguments, push_call_parts, push_parts, push_window_parts};
use super::resolver::{Resolver, with_more_stack};
use super::scope::Scope;
use super::table::Read;
use super::{Meant, Problem};
use crate::sql::scan;

/// On other engines, the first argument of these is a bare word for a part of a date.
const DATE_PART_FUNCTIONS: &str =
    "date_diff date_part date_trunc dateadd datediff datepart datetrunc timestampadd timestampdiff";

impl<'q> Resolver<'q> {
    /// Leaves the call's ordinary expressions in `waiting`.
    pub fn call(
        &mut self,
        call: &'q ast::Function,
        scope: &Scope,
        reads: &mut Vec<Read>,
        waiting: &mut Vec<&'q Expr>,
    ) {
        let scoping = &self.syntax.scoping;
        let first = waiting.len();
        push_call_parts(call, waiting);

        if is_unqualified_call_of(call, scoping.keyword_functions) && first < waiting.len() {
            waiting.remove(first);
        } else if let Some(Expr::Identifier(_)) = waiting.get(first)
            && is_call_of(call, DATE_PART_FUNCTIONS)
        {
            self.date_part(waiting.remove(first), scope, reads);
        }
        if is_unqualified_call_of(call, scoping.special_functions) {
            for argument in waiting.split_off(first) {
                self.unchecked(argument, scope, reads);
            }
        }
        if scoping.lambdas {
            for at in (first..waiting.len()).rev() {
                if let Some(parameters) = leading_parameters(waiting[at]) {
                    self.lambda(&parameters, waiting.swap_remove(at), scope, reads);
                }
            }
        }

        match &call.over {
            Some(WindowType::NamedWindow(name)) => self.named_window(name, scope, reads),
            Some(WindowType::WindowSpec(window)) => self.window(window, scope, reads),
            None => {}
        }
        self.other_reads(call, scope, reads);
    }

    fn date_part(&mut self, word: &'q Expr, scope: &Scope, reads: &mut Vec<Read>) {
        const PARTS: &str = "year quarter month week day dayofweek dayofyear hour minute second";

        let first = self.faults.len();
        self.expression(word, scope, reads);
        if matches!(word, Expr::Identifier(name) if scan::is_listed(&name.value, PARTS)) {
            self.explain(first, Some(Meant::DatePart));
        }
    }

    pub fn window(&mut self, window: &'q ast::WindowSpec, scope: &Scope, reads: &mut Vec<Read>) {
        if let Some(base) = &window.window_name {
            self.named_window(base, scope, reads);
        }

        let first = self.faults.len();
        let mut keys = vec![];
        push_window_parts(window, &mut keys);
        for key in keys {
            with_more_stack(|| self.expression(key, scope, reads));
        }

        if self.syntax.scoping.aliases_in_nested_parts {
            self.withdraw(first, |this, fault| {
                fault.problem == Problem::AmbiguousColumn
                    || this.first_alias(&fault.name, scope.items).is_some()
            });
        }
    }

    /// What a call reads besides the expressions in it.
    fn other_reads(&mut self, call: &'q ast::Function, scope: &Scope, reads: &mut Vec<Read>) {
        if let FunctionArguments::Subquery(query) = &call.args {
            self.subquery_values(query, scope, reads);
        }

        let counts_rows = is_call_of(call, "count");
        for argument in arguments(call) {
            match argument_value(argument) {
                FunctionArgExpr::Expr(_) => {}
                FunctionArgExpr::Wildcard if counts_rows => {}
                FunctionArgExpr::Wildcard | FunctionArgExpr::WildcardWithOptions(_) => {
                    reads.extend(whole(scope.visible));
                }
                FunctionArgExpr::QualifiedWildcard(table) => self.whole_table(table, scope, reads),
            }
        }
        if self.is_column_pattern(call) {
            reads.extend(whole(scope.visible));
        }

        // `name.lower()` is a call on a column as well as a function of the schema `name`.
        let path = path_of(&call.name);
        if self.syntax.scoping.fields && path.len() > 1 {
            self.leniently(|this| this.column(&path[..path.len() - 1], None, scope, reads));
        }
    }

    pub fn named_window(&self, name: &Ident, scope: &Scope, reads: &mut Vec<Read>) {
        let name = self.name(name);
        for (defined, window_reads) in scope.windows {
            if self.syntax.same_name(defined, &name) {
                reads.extend_from_slice(window_reads);
            }
        }
    }

    /// The same arrow takes a key from JSON, so a parameter may be a column after all.
    pub fn lambda(
        &mut self,
        names: &[&Ident],
        body: &'q Expr,
        scope: &Scope,
        reads: &mut Vec<Read>,
    ) {
        for &name in names {
            self.leniently(|this| this.column(&[name], None, scope, reads));
        }

        let parameters: Vec<String> = names.iter().map(|name| self.name(name)).collect();
        let inner = Scope {
            parameters: &parameters,
            ..Scope::inside(Some(scope))
        };
        with_more_stack(|| self.expression(body, &inner, reads));
    }
}

/// Whether the function is one of these, and has no schema before its name.
fn is_unqualified_call_of(call: &ast::Function, functions: &str) -> bool {
    let [name] = &call.name.0[..] else {
        return false;
    };
    name.as_ident()
        .is_some_and(|name| scan::is_listed(&name.value, functions))
}

/// The parameters of a lambda such as `x -> x > 1`, which the parser may read as `(x -> x) > 1`.
fn leading_parameters(argument: &Expr) -> Option<Vec<&Ident>> {
    let mut parts = vec![];
    let mut leftmost = argument;
    loop {
        match leftmost {
            Expr::BinaryOp {
                left,
                op: BinaryOperator::Arrow,
                ..
            } if !matches!(**left, Expr::BinaryOp { .. }) => return parameters_of(left),
            Expr::Function(_) | Expr::Nested(_) | Expr::Lambda(_) => return None,
            _ => push_parts(leftmost, &mut parts),
        }
        leftmost = parts.first()?;
        parts.clear();
    }
}

/// The names before a lambda's arrow, where the parser has read it as an operator.
pub(super) fn parameters_of(expr: &Expr) -> Option<Vec<&Ident>> {
    match expr {
        Expr::Identifier(name) => Some(vec![name]),
        Expr::Nested(inner) => parameters_of(inner),
        Expr::Tuple(items) => {
            let names = items.iter().map(|item| parameters_of(item)?.pop());
            names.collect()
        }
        _ => None,
    }
}
