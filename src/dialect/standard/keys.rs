//! Checks of a batch's keys against those of the stored table.

use super::checks::failure_if;
use super::filled;
use crate::dialect::Dialect;
use crate::ir::Load;
use crate::sql::Relation;

/// Fails where a key that holds a NULL has more stored rows than the batch brings for it.
/// `replaced` narrows the stored rows to those that the load may change.
pub fn null_keys_keep_rows(
    dialect: &dyn Dialect,
    [table, batch]: [&Relation; 2],
    load: &Load,
    replaced: Option<&str>,
) -> String {
    let mut selected = vec![];
    let mut grouped = vec![];
    let mut null_tests = vec![];
    for (at, part) in load.key.iter().enumerate() {
        let part = dialect.key_part(part);
        let name = format!("key_{}", at + 1);
        selected.push(format!("{part} as {name}"));
        grouped.push(dialect.exactly(&name));
        null_tests.push(format!("{part} is null"));
    }

    let keys = filled(selected, ", ");
    let names = filled(grouped, ", ");
    let has_null = filled(null_tests, " or ");
    let stored = dialect.name_of(table);
    let batch = dialect.name_of(batch);
    let narrowed = replaced.map_or(String::new(), |it| format!("\n      and {it}"));

    // The stored table is read only if the batch has such a key at all.
    let condition = format!(
        "case when exists (select 1 from {batch}
  where {has_null}) then exists (select 1 from (
    select {keys}, 1 as is_old
    from {stored} as DBT_INTERNAL_DEST where ({has_null}){narrowed}
    union all select {keys}, 0
    from {batch} where {has_null}
  ) as null_keys group by {names}
  having min(is_old) = 0 and 2 * sum(is_old) > count(*)) else false end"
    );
    let message = format!(
        "{table}: a key holding NULL has more stored rows than the batch brings; \
         set meta.delsert.null_keys to match or distinct"
    );
    failure_if(dialect, &message, &condition)
}

/// Fails where several rows of the batch would update one stored row.
pub fn merge_is_unambiguous(
    dialect: &dyn Dialect,
    [table, batch]: [&Relation; 2],
    load: &Load,
    matching: &str,
) -> String {
    let parts: Vec<String> = load
        .key
        .iter()
        .map(|part| dialect.exactly(&dialect.key_part(part)))
        .collect();
    let key = filled(parts, ", ");
    let stored = dialect.name_of(table);
    let batch = dialect.name_of(batch);

    let condition = format!(
        "exists (select 1 from {batch}
  group by {key} having count(*) > 1)
and exists (select 1 from (
    select *, count(*) over (
      partition by {key}) as delsert_copies
    from {batch}) as DBT_INTERNAL_SOURCE
  join {stored} as DBT_INTERNAL_DEST
    on {matching}
  where delsert_copies > 1)"
    );
    let message = format!(
        "{table}: the batch has several rows for one stored key, so a merge cannot choose; \
         use delete+insert"
    );
    failure_if(dialect, &message, &condition)
}
