//! An index, a constraint or a type that only a new table would get.

use super::data_loss::replaces_whole_rows;
use super::stored::is_dbt_snapshot;
use super::types::{Retyped, retyped};
use super::{Case, Rule, message_of};
use crate::diagnostic::listed;
use crate::dialect::Feature;
use crate::diff::snapshot::Facts;
use crate::diff::snapshot::facts::{Constraint, ConstraintKind, Index};
use crate::ir::spec::IndexChange;
use crate::ir::{ConstraintRule, ForeignTable, SchemaChange};

const NAME: &str = "not-applied";

pub(super) const OF_ADDITIONS: Rule = Rule {
    name: NAME,
    test: additions,
    advice: "Run `delsert migrate`, which lists what it cannot add. That takes a full refresh.",
};

/// `delsert migrate` mends none of these.
pub(super) const OF_THE_REST: Rule = Rule {
    name: NAME,
    test: the_rest,
    advice: "Alter the table, or build it from nothing.",
};

pub(super) const OF_VIEW_INDEXES: Rule = Rule {
    name: NAME,
    test: view_indexes,
    advice: "Run it once with --full-refresh.",
};

fn view_indexes(case: &Case) -> Option<String> {
    let (policy, outcome) = match case.on_index_change {
        IndexChange::Apply => return None,
        IndexChange::Continue => ("continue", "leaves the view as it is, with its old rows"),
        IndexChange::Fail => ("fail", "fails"),
    };
    if case.old.relation != case.new.relation
        || case.old.materialization != case.new.materialization
    {
        return None;
    }

    let indexes = |facts: &Facts| {
        let mut indexes: Vec<String> = facts
            .indexes
            .iter()
            .map(|it| describe_index(case, it))
            .collect();
        indexes.sort();
        indexes
    };
    let verb = match (&case.old.facts, &case.new.facts) {
        (Some(old), Some(new)) if indexes(old) != indexes(new) => "changed",
        _ if case.has_unknown_config() => "may have changed",
        _ => return None,
    };
    Some(format!(
        "Its indexes {verb}. With on_configuration_change={policy}, each run then {outcome}."
    ))
}

fn additions(case: &Case) -> Option<String> {
    if !case.keeps_table() {
        return None;
    }

    let mut lacking = vec![];
    if let (Some(old), Some(new)) = (&case.old.facts, &case.new.facts) {
        let with_indexes = !case.has(Feature::IndexingStoredTables);
        let had = definitions(case, old, with_indexes);
        lacking = definitions(case, new, with_indexes);
        lacking.retain(|it| !had.contains(it));
    }

    let mut sentences = vec![];
    if !lacking.is_empty() {
        sentences.push(format!(
            "The stored table will not get {}.",
            lacking.join(", ")
        ));
    }

    for (was, now) in case.old.renamed_history_columns(case.new) {
        sentences.push(format!(
            "The next run fails, since `{now}` is still `{was}` in the stored table."
        ));
    }

    // Those of an incremental model are the matter of `needs-full-refresh`.
    let gets_columns = is_dbt_snapshot(case.new) && case.has(Feature::AlteringColumns);
    let added = &case.change.columns_added;
    if case.new.strategy.is_none() && !gets_columns && !added.is_empty() {
        sentences.push(format!(
            "The next run fails, since it cannot add {}.",
            listed(added)
        ));
    }
    message_of(&sentences)
}

fn the_rest(case: &Case) -> Option<String> {
    if !case.keeps_table() {
        return None;
    }
    let mut sentences = types(case);

    let renamed = case.old.renamed_history_columns(case.new);
    let mut removed = case.change.columns_removed.clone();
    removed.retain(|column| !renamed.iter().any(|(was, _)| was == column));
    let adds_rows = case.new.strategy.is_some() || is_dbt_snapshot(case.new);
    let keeps_columns = adds_rows && case.policy() == SchemaChange::AppendNewColumns;
    if keeps_columns && !removed.is_empty() && !replaces_whole_rows(case) {
        sentences.push(format!(
            "The stored table keeps {}, with NULL in new rows.",
            listed(&removed)
        ));
    }

    let left = left_behind(case);
    if !left.is_empty() {
        sentences.push(format!("The stored table keeps {}.", left.join(", ")));
    }

    let new = case.new.facts.as_ref();
    if case.has_unknown_config() && new.is_some_and(|new| !definitions(case, new, true).is_empty())
    {
        sentences.push(
            "The old snapshot records no indexes or constraints, so the stored table may have others.".into(),
        );
    }
    message_of(&sentences)
}

/// The contract has a new constraint that no migration adds on this engine.
pub(super) fn has_constraint_beyond_migration(case: &Case) -> bool {
    let (Some(old), Some(new)) = (&case.old.facts, &case.new.facts) else {
        return false;
    };
    let had = definitions(case, old, false);
    let mut constraints = new.contract.iter().flat_map(|it| &it.constraints);
    constraints.any(|it| !had.contains(&describe_constraint(case, it)) && !can_add(case, it))
}

fn can_add(case: &Case, constraint: &Constraint) -> bool {
    let abilities = case.dialect.abilities();
    let columns = constraint.columns.clone();
    let sql = constraint.expression.clone().unwrap_or_default();

    let rule = match constraint.kind {
        ConstraintKind::NotNull => return abilities.sets_not_null,
        ConstraintKind::PrimaryKey => ConstraintRule::PrimaryKey {
            columns,
            options: None,
        },
        ConstraintKind::Unique => ConstraintRule::Unique {
            columns,
            options: None,
        },
        ConstraintKind::Check => ConstraintRule::Check(sql),
        ConstraintKind::Custom => ConstraintRule::Custom(sql),
        ConstraintKind::ForeignKey => ConstraintRule::ForeignKey {
            columns,
            table: ForeignTable::Written(sql),
            to_columns: None,
        },
    };
    (abilities.adds)(&rule)
}

/// What the project gave the table, and no longer gives it.
pub(super) fn left_behind(case: &Case) -> Vec<String> {
    let (Some(old), Some(new)) = (&case.old.facts, &case.new.facts) else {
        return vec![];
    };
    let wanted = definitions(case, new, true);
    let mut left = definitions(case, old, true);
    left.retain(|it| !wanted.contains(it));

    // A script that has no grants to give revokes none.
    if new.grants.is_empty() && old.grants.values().any(|roles| !roles.is_empty()) {
        left.push("its grants".into());
    }
    left
}

/// A sentence for each column that keeps its type.
fn types(case: &Case) -> Vec<String> {
    let policy = case.policy();
    let is_rejected = policy == SchemaChange::Fail && case.has(Feature::StrictTypes);
    let needs_full_refresh = case.new.strategy.is_some() && policy != SchemaChange::SyncAllColumns;
    if is_rejected || needs_full_refresh {
        return vec![];
    }
    let can_alter = case.has(Feature::AlteringColumns);
    let is_synced = policy == SchemaChange::SyncAllColumns && can_alter;

    let mut sentences = vec![];
    for column in retyped(case.old, case.new) {
        if can_alter && column.is_longer_text() || is_synced && column.widens() {
            continue;
        }

        let Retyped { name, was, now } = &column;
        let mut sentence = if is_synced && !column.narrows() {
            format!(
                "`{name}` gets a type that holds its stored {was} values, which need not be {now}"
            )
        } else {
            format!("`{name}` stays {was} instead of {now}")
        };
        if !column.narrows() {
            sentence += ", and a load fails if that would change a value";
        }
        sentences.push(sentence + ".");
    }
    sentences
}

/// The constraints in words, and the indexes if asked, under the names that their columns have now.
fn definitions(case: &Case, facts: &Facts, with_indexes: bool) -> Vec<String> {
    let mut definitions = vec![];
    if with_indexes {
        definitions.extend(facts.indexes.iter().map(|it| describe_index(case, it)));
    }
    if let Some(contract) = &facts.contract {
        definitions.extend(
            contract
                .constraints
                .iter()
                .map(|it| describe_constraint(case, it)),
        );
    }
    definitions
}

fn describe_index(case: &Case, index: &Index) -> String {
    let unique = if index.unique { "unique " } else { "" };
    let method = match index.method.as_deref() {
        None | Some("btree") => String::new(),
        Some(method) => format!("{method} "),
    };
    format!("the {unique}{method}index{}", on(case, &index.columns))
}

pub(super) fn describe_constraint(case: &Case, constraint: &Constraint) -> String {
    let kind = match constraint.kind {
        ConstraintKind::NotNull => "not null",
        ConstraintKind::PrimaryKey => "the primary key",
        ConstraintKind::Unique => "the unique constraint",
        ConstraintKind::Check => "the check",
        ConstraintKind::Custom => "the constraint",
        ConstraintKind::ForeignKey => "the foreign key",
    };
    let columns = on(case, &constraint.columns);
    match &constraint.expression {
        Some(expression) => format!("{kind} `{expression}`{columns}"),
        None => format!("{kind}{columns}"),
    }
}

fn on(case: &Case, columns: &[String]) -> String {
    if columns.is_empty() {
        return String::new();
    }
    let names: Vec<&str> = columns.iter().map(|it| case.new_name(it)).collect();
    format!(" on ({})", names.join(", "))
}
