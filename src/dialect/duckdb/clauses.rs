//! A merge by the project's own clauses. See <https://duckdb.org/docs/stable/sql/statements/merge_into>.

use super::load::is_updated_or_key;
use super::transaction::Transaction;
use super::values::test;
use super::{DuckDb, keys};
use crate::dialect::flat::and_below;
use crate::dialect::{Dialect, standard};
use crate::ir::{
    Assignment, LATER_RUN, Load, MergeAction, MergeClause, MergeRows, Predicates, Updated,
};

/// The columns that one clause copies from the batch, where only the run knows which those are.
struct Copy<'a> {
    /// The temporary table for their values.
    table: String,
    columns: &'a Updated,
    /// What picks the clause's rows among those that match.
    conditions: String,
}

impl Transaction<'_> {
    pub fn merge_by_clauses(&mut self, load: &Load, updated: &Updated) {
        let mut same_key = "false".to_owned();
        if !load.key.is_empty() {
            self.name_comparison(load);
            same_key = keys::same_key(load, self.out.merge_pairs(load));
        }
        let matching = format!("{same_key}{}", and_below(load.predicate.as_ref()));
        if !load.key.is_empty() {
            self.check_merge(load, updated, &matching);
        }
        self.bind_clauses(&load.clauses, &matching);

        let copies = copies(&load.clauses);
        for copy in &copies {
            self.set_aside(load, copy, &matching);
        }

        let clauses: String = load.clauses.iter().map(clause).collect();
        self.out.section(
            "merge_by_clauses",
            &[("matching", &matching), ("clauses", &clauses)],
        );

        for copy in &copies {
            self.copy(load, copy, &same_key);
        }
        self.out.count_inserted("delsert_load");
    }

    /// Lets the commit depend on the project's SQL being valid, as PREPARE does for other changes.
    fn bind_clauses(&mut self, clauses: &[MergeClause], matching: &str) {
        let stored = format!("{} as DBT_INTERNAL_DEST", self.out.target());
        let brought = "delsert_load as DBT_INTERNAL_SOURCE";

        let mut queries = vec![format!("from {stored}, {brought}\n    where {matching}")];
        for clause in clauses {
            let assignments = assignments(&clause.action);
            let values = assignments.iter().map(|it| it.value.as_str());
            let mut read: Vec<&str> = clause.conditions.iter().map(String::as_str).collect();
            read.extend(values.filter(|value| !value.eq_ignore_ascii_case("default")));

            let tables = match clause.rows {
                MergeRows::Matched => format!("{stored}, {brought}"),
                MergeRows::New => brought.to_owned(),
                MergeRows::Absent => stored.clone(),
            };
            if !read.is_empty() {
                queries.push(format!(
                    "select {}\n    from {tables}",
                    standard::filled(read, ", ")
                ));
            }
            if !assignments.is_empty() {
                queries.push(format!("select {} from {stored}", columns(&assignments)));
            }
        }

        let tests: Vec<String> = queries
            .iter()
            .map(|query| format!("not exists ({query} limit 0)"))
            .collect();
        self.out
            .note("Refuse a clause that cannot be bound. PREPARE does not take a MERGE.");
        self.count_if(&tests.join("\n  and "));
    }

    fn set_aside(&mut self, load: &Load, copy: &Copy, matching: &str) {
        self.out
            .note("SET needs names, so set aside the columns that the config does not name.");
        let narrowed = and_below(is_updated_or_key(load, copy.columns));
        self.out.section("list_updated", &[("narrowed", &narrowed)]);

        let values = [
            ("name", copy.table.as_str()),
            ("matching", matching),
            ("narrowed", &copy.conditions),
        ];
        self.out.section("set_aside", &values);
        self.drop_later(&format!("table {}", copy.table));
    }

    fn copy(&mut self, load: &Load, copy: &Copy, same_key: &str) {
        if load.predicate.is_some() || !copy.conditions.is_empty() {
            self.out
                .note("Those values go by the key alone, so refuse a key that has several rows.");
            self.refuse(&self.out.text(
                "repeated_key",
                &[("name", &copy.table), ("matching", same_key)],
            ));
        }
        self.out.note("Update the other columns.");
        self.out.section(
            "merge",
            &[
                ("source", &copy.table),
                ("matching", same_key),
                ("narrowed", ""),
            ],
        );
    }
}

fn copies(clauses: &[MergeClause]) -> Vec<Copy<'_>> {
    let mut copies = vec![];
    let mut no_earlier_clause = String::new();
    for clause in clauses.iter().filter(|it| it.rows == MergeRows::Matched) {
        let condition = condition(clause);
        if let MergeAction::Update {
            copied: columns @ Updated::AllBut(spared),
            ..
        } = &clause.action
            && !spared.is_empty()
        {
            copies.push(Copy {
                table: format!("delsert_copied_{}", copies.len() + 1),
                columns,
                conditions: format!("{no_earlier_clause}{}", and_below(condition.as_ref())),
            });
        }
        no_earlier_clause += &and_below(condition.map(|it| format!("({it}) is not true")));
    }
    copies
}

fn condition(clause: &MergeClause) -> Option<String> {
    if clause.conditions.is_empty() {
        return None;
    }
    Some(Predicates(clause.conditions.clone()).to_string())
}

fn clause(clause: &MergeClause) -> String {
    let rows = match clause.rows {
        MergeRows::Matched => "matched".to_owned(),
        MergeRows::New => "not matched".to_owned(),
        // The batch of a first run is empty, so every row just built would count as absent.
        MergeRows::Absent => format!("not matched by source and {}", test(LATER_RUN)),
    };
    let narrowed = condition(clause).map_or(String::new(), |it| format!(" and {it}"));
    format!(
        "\n  when {rows}{narrowed}\n    then {}",
        action(&clause.action)
    )
}

fn action(action: &MergeAction) -> String {
    let assignments = assignments(action);
    match action {
        MergeAction::Update {
            copied: Updated::AllBut(spared),
            ..
        } if spared.is_empty() => "update by name".into(),
        MergeAction::Update { .. } if !assignments.is_empty() => {
            let set = assignments
                .iter()
                .map(|it| format!("{} = {}", DuckDb.column(&it.column), it.value));
            format!("update set {}", standard::filled(set, ", "))
        }
        MergeAction::Insert(_) if assignments.is_empty() => "insert by name".into(),
        MergeAction::Insert(_) => {
            let values = standard::filled(assignments.iter().map(|it| it.value.as_str()), ", ");
            format!("insert ({})\n    values ({values})", columns(&assignments))
        }
        MergeAction::Delete => "delete".into(),
        MergeAction::Fail(Some(message)) => format!("error {}", DuckDb.literal(message)),
        MergeAction::Fail(None) => "error".into(),
        MergeAction::Update { .. } | MergeAction::Nothing => "do nothing".into(),
    }
}

/// The action's own assignments, and one for each column that it lists to be copied.
fn assignments(action: &MergeAction) -> Vec<Assignment> {
    let mut assignments = action.assignments().to_vec();
    if let MergeAction::Update {
        copied: Updated::Only(names),
        ..
    } = action
    {
        for name in names {
            assignments.push(Assignment {
                column: name.clone(),
                value: format!("DBT_INTERNAL_SOURCE.{}", DuckDb.column(name)),
            });
        }
    }
    assignments
}

fn columns(assignments: &[Assignment]) -> String {
    standard::filled(assignments.iter().map(|it| DuckDb.column(&it.column)), ", ")
}
