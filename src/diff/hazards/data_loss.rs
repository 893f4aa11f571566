//! The next run drops a stored column, or rows that cannot be computed again.

use super::stored::{has_history, is_dbt_snapshot, is_view};
use super::{Case, Rule};
use crate::diagnostic::listed;
use crate::dialect::Feature;
use crate::diff::snapshot::facts::Compared;
use crate::ir::SchemaChange;

const NAME: &str = "data-loss";

pub(super) const OF_COLUMNS: Rule = Rule {
    name: NAME,
    test: columns,
    advice: "If it was only renamed, run `delsert migrate` first. Otherwise copy what you still need.",
};

pub(super) const OF_ROWS: Rule = Rule {
    name: NAME,
    test: rows,
    advice: "Copy the table first, if you still need those rows.",
};

pub(super) const OF_CHANGES: Rule = Rule {
    name: NAME,
    test: changes,
    advice: "Keep a column in check_cols if you need its history.",
};

/// A dbt snapshot still stores a column, and no longer compares it.
fn changes(case: &Case) -> Option<String> {
    let old = case.old.facts.as_ref()?.history.as_ref()?;
    let Compared::Columns(checked) = &case.new.facts.as_ref()?.history.as_ref()?.compares else {
        return None;
    };
    let was_checked: Vec<&String> = match (&old.compares, &case.old.columns) {
        (Compared::UpdatedAt, _) => return None,
        (Compared::Columns(columns), _) => columns.iter().collect(),
        (Compared::AllColumns, Some(columns)) => columns.keys().collect(),
        (Compared::AllColumns, None) => {
            let message = "It no longer checks all columns, so a change to another one alone makes no new version.";
            return Some(message.into());
        }
    };

    let mut unchecked = vec![];
    for was in was_checked {
        let now = case.new_name(was);
        let is_it = |name: &String| name.eq_ignore_ascii_case(now);
        let is_gone = now == was && case.change.columns_removed.contains(&now);
        let is_data = !old.added_columns.contains(was) && !case.new.key.iter().any(is_it);
        if is_data && !is_gone && !checked.iter().any(is_it) {
            unchecked.push(now);
        }
    }
    if unchecked.is_empty() {
        return None;
    }
    Some(format!(
        "It no longer checks {}, so a change there alone makes no new version, and is not recorded.",
        listed(&unchecked)
    ))
}

fn columns(case: &Case) -> Option<String> {
    let removed = &case.change.columns_removed;
    if removed.is_empty() || !case.keeps_table() {
        return None;
    }

    let columns = listed(removed);
    let mut message = match case.policy() {
        SchemaChange::SyncAllColumns if case.has(Feature::AlteringColumns) => {
            format!(
                "With on_schema_change=sync_all_columns, the next run drops {columns} and all that is stored there."
            )
        }
        SchemaChange::AppendNewColumns if replaces_whole_rows(case) => {
            format!(
                "The table keeps {columns}, but each row that a batch replaces gets NULL there."
            )
        }
        _ => return None,
    };

    for &column in removed {
        let now = case.new_name(column);
        if now != column {
            message += &format!(
                " `{now}` is `{column}` under a new name, and will be NULL in the stored rows."
            );
        }
    }
    Some(message)
}

/// A merge leaves alone the columns that its batch lacks.
pub(super) fn replaces_whole_rows(case: &Case) -> bool {
    match case.new.strategy.as_deref() {
        None | Some("merge") => false,
        Some("microbatch") => true,
        Some(_) => !case.new.key.is_empty(),
    }
}

fn rows(case: &Case) -> Option<String> {
    let is_other_kind =
        case.keeps_table() && is_dbt_snapshot(case.old) != is_dbt_snapshot(case.new);
    let is_replaced = case.old.relation == case.new.relation && !case.keeps_table();
    if !has_history(case.old) || !(is_replaced || is_other_kind) || case.refuses_to_replace() {
        return None;
    }

    let action = if is_other_kind {
        "Only a snapshot's table has the columns for versions, so this one has to be built from nothing"
    } else if case.is_in_the_way() {
        "The table has to be dropped for the view"
    } else if is_view(case.new) {
        "The next run drops the table for a view"
    } else if case.new.strategy.is_some() {
        "With full_refresh=true, every run builds the table from nothing"
    } else {
        "The next run builds the table from nothing"
    };
    let lost = if is_dbt_snapshot(case.old) {
        "every earlier version of its rows"
    } else {
        "the rows that its inputs no longer have"
    };
    Some(format!("{action}, which loses {lost}."))
}
