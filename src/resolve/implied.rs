//! Where a SELECT depends on more, or on less, than its expressions and clauses name.

use sqlparser::ast::{self, Expr, SelectItem};

use super::functions::{is_aggregate, is_call_of};
use super::parts::{contains, push_parts};
use super::resolver::Resolver;
use super::table::{Kind, Listing, Read, TableId, Unlisted, Value, Values};
use crate::sql::Syntax;

/// Functions that give any number of rows for each row of a select list.
/// <https://www.postgresql.org/docs/current/functions-srf.html>
const SET_FUNCTIONS: &str = "\
    unnest unlist generate_series generate_subscripts regexp_matches regexp_split_to_table \
    string_to_table json_array_elements json_array_elements_text json_each json_each_text \
    json_object_keys json_populate_recordset json_to_recordset jsonb_array_elements \
    jsonb_array_elements_text jsonb_each jsonb_each_text jsonb_object_keys jsonb_path_query \
    jsonb_path_query_tz jsonb_populate_recordset jsonb_to_recordset aclexplode each skeys svals \
    ts_debug ts_parse st_dump st_dumppoints st_dumprings st_dumpsegments st_subdivide";

/// Functions whose value follows the rows, even if they are given no column.
const COUNTING_FUNCTIONS: &str = "count sum";

impl Resolver<'_> {
    /// Adds what is behind a read, besides what its expression or its clauses name.
    pub fn push_implied(&self, read: &Read, behind: &mut Vec<Read>) {
        let table = &self[read.table()];
        let (Kind::Select(select), Values::Each { listed, unlisted }) =
            (&table.kind, &table.values)
        else {
            return;
        };

        match *read {
            Read::Rows(_) if self.has_set_function(select) => {
                for value in listed {
                    if let Value::Computed(expr, reads) = value
                        && self.calls_set_function(expr)
                    {
                        behind.extend_from_slice(reads);
                    }
                }
                for source in unlisted {
                    if let Unlisted::Combined(read) = source {
                        behind.push(read.clone());
                    }
                }
            }
            // Every aggregate depends on which rows there are. That is recorded only for one that reads
            // no column, such as `count(*)`, which would otherwise seem to come from nothing.
            Read::Column(id, position) => {
                if let Some(Value::Computed(expr, reads)) = listed.get(position)
                    && reads.is_empty()
                    && contains(expr, counts_rows)
                {
                    behind.push(Read::Rows(id));
                }
            }
            _ => {}
        }
    }

    fn has_set_function(&self, select: &ast::Select) -> bool {
        select.projection.iter().any(|item| match item {
            SelectItem::UnnamedExpr(expr)
            | SelectItem::ExprWithAlias { expr, .. }
            | SelectItem::ExprWithAliases { expr, .. }
            | SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::Expr(expr), _) => {
                self.calls_set_function(expr)
            }
            _ => false,
        })
    }

    /// A function with a schema is the user's own, and may return a set.
    pub fn calls_set_function(&self, expr: &Expr) -> bool {
        contains(expr, |part| {
            let Expr::Function(call) = part else {
                return false;
            };
            let has_schema = call.name.0.len() > 1 && !self.syntax.scoping.fields;
            has_schema || is_call_of(call, SET_FUNCTIONS)
        })
    }

    /// The columns that GROUP BY ALL may group the SELECT `id` by. An item that calls an aggregate which
    /// we do not know is taken for one of them.
    pub fn grouped_by_all(&self, id: TableId) -> Vec<Read> {
        let table = &self[id];
        let Values::Each { listed, .. } = &table.values else {
            return vec![Read::Whole(id)];
        };
        if table.listing == Listing::Open {
            return vec![Read::Whole(id)];
        }

        let mut groups = vec![];
        for (position, value) in listed.iter().enumerate() {
            if !matches!(value, Value::Computed(expr, _) if is_aggregated(expr, self.syntax)) {
                groups.push(Read::Column(id, position));
            }
        }
        groups
    }
}

/// Whether an expression has an aggregate, and reads nothing outside its aggregates.
fn is_aggregated(expr: &Expr, syntax: &Syntax) -> bool {
    let mut has_aggregate = false;
    let mut waiting = vec![expr];
    while let Some(part) = waiting.pop() {
        match part {
            _ if is_aggregate(part, syntax) => has_aggregate = true,
            Expr::Value(_) => {}
            _ => {
                // What has no parts is a name or a subquery.
                let before = waiting.len();
                push_parts(part, &mut waiting);
                if waiting.len() == before {
                    return false;
                }
            }
        }
    }
    has_aggregate
}

fn counts_rows(expr: &Expr) -> bool {
    matches!(expr, Expr::Function(call) if call.over.is_some() || is_call_of(call, COUNTING_FUNCTIONS))
}
