//! The term of a function's call, with its window, and which calls look at other rows.

use sqlparser::ast::{
    self, Expr, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments, Ident,
    NamedWindowExpr, WindowType,
};

use super::term::{Label, TermId};
use super::translator::{Translator, is_literal};
use crate::resolve::functions::is_aggregate_call;
use crate::resolve::parts::{contains, push_parts};
use crate::resolve::resolver::last_ident;
use crate::resolve::select::Selection;
use crate::sql::{SCALARS, STANDARD_AGGREGATES, Syntax, is_one_of, scan};

/// How the names of whole families of aggregates start.
const AGGREGATE_PREFIXES: &str =
    "approx_ arg_ bitwise_and_ covar_ json_group_ jsonb_group_ quantile regr_ stddev var_";

/// Common functions that give one value for each row, besides [`SCALARS`].
const OTHER_SCALARS: &str = "\
    acos array array_length array_to_string ascii asin atan atan2 btrim cardinality cbrt char character_length chr \
    contains convert_tz cos day dayname dayofweek dayofyear decode degrees element_at encode ends_with exp \
    gen_random_uuid grouping hash hex hour initcap instr isfinite json json_array json_build_array json_build_object \
    json_extract json_extract_path_text json_extract_scalar json_extract_string json_object json_unquote json_value \
    jsonb_build_array jsonb_build_object jsonb_extract_path_text list_transform ln localtime locate log log10 log2 \
    make_timestamp minute monthname pi pow printf quarter radians rand random regexp_extract regexp_like \
    regexp_match regexp_replace regexp_substr repeat reverse row row_to_json second sha1 sha2 sha256 sign sin split \
    starts_with string_split string_to_array strpos substring tan time to_hex to_json to_jsonb to_number to_utf8 \
    translate trim try typeof uuid week weekday width_bucket adddate subdate";

impl<'a> Translator<'a> {
    pub fn call(&mut self, select: &'a Selection<'a>, call: &'a ast::Function) -> Option<TermId> {
        let ast::Function {
            name,
            uses_odbc_syntax: false,
            parameters: FunctionArguments::None,
            args,
            within_group,
            filter,
            null_treatment,
            over,
        } = call
        else {
            return None;
        };
        let may_be_method = self.resolver.syntax.scoping.fields && name.0.len() > 1;
        if may_be_method || self.resolver.is_column_pattern(call) {
            return None;
        }

        let mut options = vec![];
        let parts = match args {
            FunctionArguments::None => vec![],
            FunctionArguments::Subquery(query) => {
                options.push(self.terms.shape("of a query", []));
                vec![self.subquery(query)?]
            }
            FunctionArguments::List(list) => {
                if let Some(treatment) = &list.duplicate_treatment {
                    options.push(self.terms.shape(("duplicates", treatment), []));
                }
                for clause in &list.clauses {
                    options.push(self.argument_clause(select, clause)?);
                }
                self.arguments(select, name, &list.args)?
            }
        };
        let plain = self.terms.add(Label::Call(function_name(name)), parts);

        if !within_group.is_empty() {
            let keys = self.sorted_by(select, within_group)?;
            options.push(self.terms.shape("within group", [keys]));
        }
        if let Some(filter) = filter {
            let filter = self.expression(select, filter)?;
            options.push(self.terms.shape("filter", [filter]));
        }
        if let Some(treatment) = null_treatment {
            options.push(self.terms.shape(("nulls", treatment), []));
        }
        if let Some(over) = over {
            options.push(self.window(select, over)?);
        }

        if options.is_empty() {
            return Some(plain);
        }
        options.push(plain);
        Some(self.terms.shape("call", options))
    }

    pub fn arguments(
        &mut self,
        select: &'a Selection<'a>,
        function: &ast::ObjectName,
        arguments: &'a [FunctionArg],
    ) -> Option<Vec<TermId>> {
        let function = function_name(function);
        let keyword_functions = self.resolver.syntax.scoping.keyword_functions;
        let starts_with_keyword = scan::is_listed(&function, keyword_functions);

        let mut parts = vec![];
        for argument in arguments {
            parts.push(match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Identifier(word)))
                    if starts_with_keyword && parts.is_empty() =>
                {
                    self.terms.add(Label::Word(word.value.to_lowercase()), [])
                }
                // These name their fields after their arguments.
                _ if scan::is_listed(&function, "struct_pack struct_insert row") => return None,
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => {
                    self.expression(select, expr)?
                }
                FunctionArg::Unnamed(FunctionArgExpr::Wildcard) if function == "count" => {
                    self.terms.shape("star", [])
                }
                _ => return None,
            });
        }
        Some(parts)
    }

    fn argument_clause(
        &mut self,
        select: &'a Selection<'a>,
        clause: &'a FunctionArgumentClause,
    ) -> Option<TermId> {
        match clause {
            FunctionArgumentClause::OrderBy(keys) => self.sorted_by(select, keys),
            _ => is_literal(clause).then(|| self.terms.shape(clause, [])),
        }
    }

    fn sorted_by(
        &mut self,
        select: &'a Selection<'a>,
        keys: &'a [ast::OrderByExpr],
    ) -> Option<TermId> {
        let mut parts = vec![];
        for key in keys {
            let value = self.expression(select, &key.expr)?;
            parts.push(self.sort_key(key, value)?);
        }
        Some(self.terms.add(Label::List, parts))
    }

    pub fn sort_key(&mut self, key: &ast::OrderByExpr, value: TermId) -> Option<TermId> {
        let ast::OrderByExpr {
            expr: _,
            options: ast::OrderByOptions { sort, nulls_first },
            with_fill: None,
        } = key
        else {
            return None;
        };
        let sort = sort.as_ref().filter(|it| **it != ast::OrderBySort::Asc);
        Some(self.terms.shape((sort, nulls_first), [value]))
    }

    fn window(&mut self, select: &'a Selection<'a>, over: &'a WindowType) -> Option<TermId> {
        let mut parts = vec![];
        for spec in self.window_specs(select, over)? {
            if !is_literal(&spec.window_frame) {
                return None;
            }
            let partition = self.partition(select, spec)?;
            let order = self.sorted_by(select, &spec.order_by)?;
            parts.push(self.terms.shape(&spec.window_frame, [partition, order]));
        }
        Some(self.terms.shape("over", parts))
    }

    fn partition(
        &mut self,
        select: &'a Selection<'a>,
        spec: &'a ast::WindowSpec,
    ) -> Option<TermId> {
        let keys = spec
            .partition_by
            .iter()
            .map(|it| self.expression(select, it));
        let keys = keys.collect::<Option<_>>()?;
        Some(self.terms.set(Label::List, keys))
    }

    /// A window's own clauses, and then those of each named window that it builds on.
    fn window_specs(
        &self,
        select: &'a Selection<'a>,
        over: &'a WindowType,
    ) -> Option<Vec<&'a ast::WindowSpec>> {
        let mut specs = vec![];
        let mut base = match over {
            WindowType::NamedWindow(name) => Some(name),
            WindowType::WindowSpec(spec) => {
                specs.push(spec);
                spec.window_name.as_ref()
            }
        };

        let resolver = self.resolver;
        let is_same = |a: &Ident, b| {
            resolver
                .syntax
                .same_name(&resolver.name(a), &resolver.name(b))
        };
        let mut earlier = select.select.named_window.iter().rev();
        while let Some(name) = base {
            base = match &earlier.find(|it| is_same(&it.0, name))?.1 {
                NamedWindowExpr::NamedWindow(name) => Some(name),
                NamedWindowExpr::WindowSpec(spec) => {
                    specs.push(spec);
                    spec.window_name.as_ref()
                }
            };
        }
        Some(specs)
    }

    /// Records how each window of an expression divides the rows that it runs over.
    pub fn note_windows(&mut self, select: &'a Selection<'a>, expr: &'a Expr, rows: TermId) {
        let mut waiting = vec![expr];
        while let Some(part) = waiting.pop() {
            push_parts(part, &mut waiting);
            let Expr::Function(ast::Function {
                over: Some(over), ..
            }) = part
            else {
                continue;
            };

            let first = self.window_specs(select, over).and_then(|mut it| it.pop());
            let keys = first.and_then(|spec| self.partition(select, spec));
            let keys = keys.unwrap_or_else(|| self.terms.empty());
            self.terms.partitions.entry(rows).or_default().push(keys);
        }
    }
}

/// In lower case, but for any part in quotes.
pub(super) fn function_name(name: &ast::ObjectName) -> String {
    let written = name.to_string();
    if written.contains(['"', '`']) {
        return written;
    }
    written.to_ascii_lowercase()
}

fn has_call(expr: &Expr, test: impl Fn(&ast::Function) -> bool) -> bool {
    contains(
        expr,
        |part| matches!(part, Expr::Function(call) if test(call)),
    )
}

pub(super) fn has_window(expr: &Expr) -> bool {
    has_call(expr, |call| call.over.is_some())
}

pub(super) fn has_aggregate(expr: &Expr, syntax: &Syntax) -> bool {
    has_call(expr, |call| looks_like_aggregate(call, syntax))
}

/// Whether it calls what may be a user's aggregate, or a function that returns a set.
pub(super) fn has_unknown_call(expr: &Expr, syntax: &Syntax) -> bool {
    has_call(expr, |call| {
        let has_brackets = !matches!(call.args, FunctionArguments::None);
        let is_known = is_one_of(call, SCALARS)
            || is_one_of(call, OTHER_SCALARS)
            || looks_like_aggregate(call, syntax);
        has_brackets && call.over.is_none() && !is_known
    })
}

pub(super) fn has_extreme(expr: &Expr, syntax: &Syntax) -> bool {
    has_call(expr, |call| {
        looks_like_aggregate(call, syntax) && is_one_of(call, "min max")
    })
}

/// Whether its value may depend on the order in which the rows come, as that of `array_agg` does.
pub(super) fn may_follow_order(expr: &Expr) -> bool {
    has_call(expr, |call| {
        call.over.is_some() || !is_one_of(call, STANDARD_AGGREGATES)
    })
}

/// A call that only looks like an aggregate counts too, since here that can only raise a false alarm.
fn looks_like_aggregate(call: &ast::Function, syntax: &Syntax) -> bool {
    if is_aggregate_call(call, syntax) {
        return true;
    }
    let Some(name) = last_ident(&call.name).filter(|_| call.over.is_none()) else {
        return false;
    };

    let name = name.value.to_ascii_lowercase();
    let mut prefixes = AGGREGATE_PREFIXES.split(' ');
    let has_affix = name.ends_with("agg") || prefixes.any(|prefix| name.starts_with(prefix));
    let has_clause =
        matches!(&call.args, FunctionArguments::List(list) if !list.clauses.is_empty());
    has_affix || has_clause
}
