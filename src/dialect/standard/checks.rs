//! Queries for [`Step::Check`](crate::ir::Step::Check): each gives a row only when something is wrong.

use super::probe::{self, RowOrder};
use crate::dialect::Dialect;
use crate::ir::Assumption;
use crate::ir::{Load, SchemaChange};
use crate::sql::Relation;

pub fn failure(dialect: &dyn Dialect, message: &str) -> String {
    format!(
        "select 1 as failed, {} as message",
        dialect.literal(message)
    )
}

pub(super) fn failure_if(dialect: &dyn Dialect, message: &str, condition: &str) -> String {
    format!(
        "{}\nfrom (select 1 as one) as one where {condition}",
        failure(dialect, message)
    )
}

/// Fails if `query` has rows, and lists its `name` column between the two parts of the message.
pub fn names_found(dialect: &dyn Dialect, [before, after]: [&str; 2], query: &str) -> String {
    let message = dialect.concat(&[&dialect.literal(before), "names", &dialect.literal(after)]);
    let names = dialect.joined("name", ", ", false);
    format!(
        "select 1 as failed, {message} as message\nfrom (select {names} as names from (\n{query}\n) as offending) as listed where names is not null"
    )
}

/// A column's name, in the form in which two are compared.
fn comparable(dialect: &dyn Dialect, table: &str) -> String {
    if dialect.syntax().folds_to_lower {
        format!("{table}.col_name")
    } else {
        format!("lower({table}.col_name)")
    }
}

/// The columns of `a` whose namesake `b` passes `test`, each shown as `shown`.
fn compared(dialect: &dyn Dialect, [a, b]: [&Relation; 2], shown: &str, test: &str) -> String {
    let (a, b, on) = (
        dialect.columns_of(a),
        dialect.columns_of(b),
        [comparable(dialect, "a"), comparable(dialect, "b")].join(" = "),
    );
    format!(
        "  select {shown} as name\n  from ({a}) as a\n  left join ({b}) as b on {on}\n  where {test}"
    )
}

/// The differences between a table and its batch that stop a run. `can_alter` if the engine can add and drop columns.
/// `retyped` tests the stored type `a.col_type` against the batch's `b.col_type`.
pub fn column_changes(
    dialect: &dyn Dialect,
    [table, batch]: [&Relation; 2],
    policy: SchemaChange,
    can_alter: bool,
    retyped: Option<&str>,
) -> Option<String> {
    let described = |what: &str| dialect.concat(&["a.col_name", &dialect.literal(what)]);
    let must_alter = |policies: &[SchemaChange]| {
        policy == SchemaChange::Fail || !can_alter && policies.contains(&policy)
    };
    let lost = policy == SchemaChange::Ignore || must_alter(&[SchemaChange::SyncAllColumns]);
    let new = must_alter(&[SchemaChange::AppendNewColumns, SchemaChange::SyncAllColumns]);
    let tests = [lost.then_some("b.col_name is null"), retyped]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" or ");
    let stored = format!(
        "case when b.col_name is null then {} else {} end",
        described(" is no longer selected"),
        described(" has another type")
    );
    let stored = (!tests.is_empty()).then(|| {
        compared(
            dialect,
            [table, batch],
            &if retyped.is_some() {
                stored
            } else {
                described(" is no longer selected")
            },
            &tests,
        )
    });
    let queries: Vec<String> = stored
        .into_iter()
        .chain(new.then(|| {
            compared(
                dialect,
                [batch, table],
                &described(" is new"),
                "b.col_name is null",
            )
        }))
        .collect();
    let advice = format!(
        " (on_schema_change is {}); alter the table, or use --full-refresh",
        policy.name()
    );
    (!queries.is_empty()).then(|| {
        names_found(
            dialect,
            [&format!("{table} does not fit its model: "), &advice],
            &queries.join("\n  union all\n"),
        )
    })
}

/// Fails if a seed has a column that its table lacks, or if the table keeps one of these `fractions` as text.
pub fn seed_fits(
    dialect: &dyn Dialect,
    [table, batch]: [&Relation; 2],
    fractions: &[String],
) -> String {
    let described = |what: &str| dialect.concat(&["a.col_name", &dialect.literal(what)]);
    let mut query = compared(
        dialect,
        [batch, table],
        &described(" is new"),
        "b.col_name is null",
    );

    if !fractions.is_empty() {
        let names: Vec<String> = fractions
            .iter()
            .map(|it| dialect.literal(&dialect.syntax().comparable(it)))
            .collect();
        let is_text = "(lower(b.col_type) like '%char%' or lower(b.col_type) like '%text%')";
        let test = format!(
            "{} in ({})\n    and {is_text}",
            comparable(dialect, "a"),
            names.join(", ")
        );
        let shown = described(" is stored as text, which column_types has to say");
        query = format!(
            "{query}\n  union all\n{}",
            compared(dialect, [batch, table], &shown, &test)
        );
    }
    let advice = "; full_refresh is false, so the table keeps its columns";
    names_found(
        dialect,
        [&format!("{table} does not fit its seed: "), advice],
        &query,
    )
}

pub fn contract_holds(
    dialect: &dyn Dialect,
    node: &str,
    shape: &Relation,
    contract: &Relation,
) -> String {
    let retyped = format!(
        "b.col_name is null or {}",
        dialect.breaks_contract("a.col_type", "b.col_type")
    );
    let selected = dialect.concat(&[
        "a.col_name",
        "' is '",
        "a.col_type",
        "', not '",
        "coalesce(b.col_type, 'in the contract')",
    ]);
    let missing = compared(
        dialect,
        [contract, shape],
        &dialect.concat(&["a.col_name", "' is not selected'"]),
        "b.col_name is null",
    );
    let query = format!(
        "{}\n  union all\n{missing}",
        compared(dialect, [shape, contract], &selected, &retyped)
    );
    names_found(
        dialect,
        [&format!("{node} breaks its contract: "), ""],
        &query,
    )
}

/// Fails where a key that holds a NULL has more stored rows than the batch brings for it.
pub fn null_keys_keep_rows(
    dialect: &dyn Dialect,
    [table, batch]: [&Relation; 2],
    load: &Load,
    predicate: Option<&str>,
) -> String {
    let parts: Vec<String> = load.key.iter().map(|part| dialect.key_part(part)).collect();
    let listed = |each: &dyn Fn(usize, &String) -> String, separator: &str| {
        parts
            .iter()
            .enumerate()
            .map(|(at, part)| each(at + 1, part))
            .collect::<Vec<_>>()
            .join(separator)
    };
    let keys = listed(&|at, part| format!("{part} as key_{at}"), ", ");
    let names = listed(&|at, _| dialect.exactly(&format!("key_{at}")), ", ");
    let (has_null, batch) = (
        listed(&|_, part| format!("{part} is null"), " or "),
        dialect.name_of(batch),
    );
    let narrowed = predicate.map_or(String::new(), |predicate| format!(" and {predicate}"));
    let condition = format!(
        "case when exists (select 1 from {batch} where {has_null}) then exists (\n  select 1 from (\n    \
         select {keys}, 1 as is_old from {} as DBT_INTERNAL_DEST where ({has_null}){narrowed}\n    \
         union all select {keys}, 0 from {batch} where {has_null}\n  \
         ) as null_keys group by {names} having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end",
        dialect.name_of(table)
    );
    failure_if(
        dialect,
        &format!(
            "{table}: a key holding NULL has more stored rows than the batch brings; set meta.delsert.null_keys to match or distinct"
        ),
        &condition,
    )
}

pub fn merged_columns_exist(
    dialect: &dyn Dialect,
    [table, batch]: [&Relation; 2],
    names: &[String],
) -> String {
    let listed: Vec<String> = names
        .iter()
        .map(|name| format!("select {} as name", dialect.literal(&name.to_lowercase())))
        .collect();
    let query = format!(
        "  select name from ({}) as listed\n  where name not in (select lower(col_name) from ({}) as batch)",
        listed.join(" union all "),
        dialect.columns_of(batch)
    );
    names_found(
        dialect,
        [
            &format!("{table}: the merge config names "),
            ", which is not a column to load",
        ],
        &query,
    )
}

/// Fails where several rows of the batch would update one stored row.
pub fn merge_is_unambiguous(
    dialect: &dyn Dialect,
    [table, batch]: [&Relation; 2],
    load: &Load,
    matching: &str,
) -> String {
    let key = load
        .key
        .iter()
        .map(|part| dialect.exactly(&format!("DBT_INTERNAL_SOURCE.{}", dialect.key_part(part))))
        .collect::<Vec<_>>()
        .join(", ");
    let condition = format!(
        "exists (\n  select 1 from {batch} as DBT_INTERNAL_SOURCE group by {key} having count(*) > 1) and exists (\n  \
         select 1 from (select *, count(*) over (partition by {key}) as delsert_copies from {batch} as DBT_INTERNAL_SOURCE) as DBT_INTERNAL_SOURCE\n  \
         join {} as DBT_INTERNAL_DEST on {matching} where delsert_copies > 1)",
        dialect.name_of(table),
        batch = dialect.name_of(batch),
    );
    failure_if(
        dialect,
        &format!(
            "{table}: the batch has several rows for one stored key, so a merge cannot choose; use delete+insert"
        ),
        &condition,
    )
}

/// Fails unless the database is still as the compile assumed. Several assumptions are the types of one relation.
pub fn still_true(dialect: &dyn Dialect, node: &str, assumed: &[&Assumption]) -> String {
    let stale =
        |what: String| format!("{node}: {what} since the compile; probe again and recompile");
    let name = |name: &str| dialect.literal(&dialect.syntax().comparable(name));
    let columns = |relation: &Relation| dialect.listed_columns(&relation.stored(dialect.syntax()));
    let (message, condition) = match assumed {
        [Assumption::Answer(query, answer)] => {
            // A query with no order of its own may give the same rows in another order each time.
            let order = if probe::is_unordered(dialect, query) {
                RowOrder::ByBytes
            } else {
                RowOrder::AsGiven
            };
            let found = probe::answer(dialect, query, order);
            let found = format!("(select coalesce(all_rows, '') from ({found}) as answer)");

            let mut expected = answer.printed_rows();
            if order == RowOrder::ByBytes {
                expected.sort();
            }
            let condition = dialect.differs(&found, &dialect.literal(&expected.join(", ")));
            (stale("the answer to a query has changed".into()), condition)
        }
        [Assumption::Kind(relation, kind)] => {
            let found = dialect.kind_of(&relation.stored(dialect.syntax()));
            let condition = format!(
                "coalesce({found}, '') <> '{}'",
                kind.map_or("", |kind| kind.name())
            );
            (
                stale(format!(
                    "{relation} has {}",
                    if kind.is_some() {
                        "gone or changed its kind"
                    } else {
                        "appeared"
                    }
                )),
                condition,
            )
        }
        [Assumption::Columns(relation, names)] => {
            let known = names
                .iter()
                .map(|it| name(it))
                .chain(names.is_empty().then(|| "''".into()))
                .collect::<Vec<_>>()
                .join(", ");
            let matching = format!(
                "count(case when {} in ({known}) then 1 end)",
                comparable(dialect, "a")
            );
            let condition = format!(
                "(select count(*) <> {0} or {matching} <> {0}\n  from ({1}) as a)",
                names.len(),
                columns(relation)
            );
            (
                stale(format!("the columns of {relation} have changed")),
                condition,
            )
        }
        _ => {
            let types: indexmap::IndexMap<&String, (&String, &Relation)> = assumed
                .iter()
                .filter_map(|it| match it {
                    Assumption::ColumnType {
                        relation,
                        column,
                        data_type,
                    } => Some((column, (data_type, relation))),
                    _ => None,
                })
                .collect();
            let Some((_, (_, relation))) = types.first() else {
                return failure_if(dialect, "", "false");
            };
            // A type's schema shows or not as the search path has it, so the last part decides.
            let bare = |data_type: &str| {
                data_type
                    .rsplit('.')
                    .next()
                    .unwrap_or(data_type)
                    .to_lowercase()
            };
            let cases: String = types
                .iter()
                .map(|(column, (data_type, _))| {
                    format!(
                        "\n    when {} then {}",
                        name(column),
                        dialect.literal(&bare(data_type))
                    )
                })
                .collect();
            let (found, expected) = (
                "lower(a.col_type)",
                format!("case {}{cases} end", comparable(dialect, "a")),
            );
            let differs = format!(
                "found <> expected and found not like {}",
                dialect.concat(&["'%.'", "expected"])
            );
            let condition = format!(
                "exists (select 1 from (\n  select {found} as found, {expected} as expected\n  from ({}) as a) as types where {differs})",
                columns(relation)
            );
            (
                stale(format!("a column of {relation} has changed its type")),
                condition,
            )
        }
    };
    failure_if(dialect, &message, &condition)
}
