//! The constraints and indexes of a table that the next run keeps.

use super::Planner;
use super::columns::Outcome;
use super::pairs::Pair;
use crate::diagnostic::Result;
use crate::diff::hazards::deleting_parent;
use crate::diff::snapshot::facts::{self, ConstraintKind};
use crate::ir::migration::{Action, Alteration, Fact};
use crate::ir::{Build, ConstraintRule, Index, Step, leaves, names};
use crate::plan;
use crate::sql::edit::KeyPart;
use crate::sql::{Column, Relation};

fn described(constraint: &facts::Constraint) -> String {
    let kind = constraint.kind.name();
    let columns = constraint.columns.join(", ");
    match &constraint.expression {
        Some(sql) if columns.is_empty() => format!("the {kind} constraint ({sql})"),
        _ => format!("the {kind} constraint on {columns}"),
    }
}

/// The build among the steps, also where it is that of a microbatch.
fn first_build(steps: &[Step]) -> Option<&Build> {
    leaves(steps).into_iter().find_map(|step| match step {
        Step::Build(build) => Some(build),
        Step::Batches(_, steps) => first_build(steps),
        _ => None,
    })
}

impl Pair<'_> {
    /// The name that a column had.
    fn former(&self, column: &str) -> String {
        let renamed = self.renamed.iter().find(|(_, new)| new == column);
        renamed.map_or(column, |(old, _)| old).to_owned()
    }

    /// The constraint as it would be under the former names of its columns.
    fn as_before(&self, constraint: &facts::Constraint) -> facts::Constraint {
        let mut former = constraint.clone();
        former.columns = constraint
            .columns
            .iter()
            .map(|it| self.former(it))
            .collect();
        former
    }
}

impl Planner<'_> {
    /// The names that the old project's indexes have on a table of this name.
    pub(super) fn old_indexes(&self, pair: &Pair, table: &Relation) -> Vec<(Relation, String)> {
        let old = &pair.old.header;
        let parts = |written: &[String]| -> Vec<KeyPart> {
            written.iter().map(|it| self.key_part(pair, it)).collect()
        };

        // An older snapshot lists no indexes, so they are taken to be the same.
        let mut indexes = vec![];
        if let Some(facts) = old.facts.as_ref().or(pair.new.header.facts.as_ref()) {
            indexes.clone_from(&facts.indexes);
        }
        if old.facts.is_none() {
            for column in indexes.iter_mut().flat_map(|it| &mut it.columns) {
                *column = pair.former(column);
            }
        }

        let mut found = vec![];
        for index in indexes {
            let method = index.method.as_deref();
            found.push(names::configured_index(
                table,
                &parts(&index.columns),
                index.unique,
                method,
            ));
        }
        if !old.key.is_empty() && self.manifest.dialect.abilities().names_key_index {
            found.push(names::key_index(table, &parts(&old.key)));
        }
        found
            .into_iter()
            .map(|name| (table.clone(), name))
            .collect()
    }

    /// A snapshot has a column's name and an expression alike as text.
    fn key_part(&self, pair: &Pair, written: &str) -> KeyPart {
        let is_listed = pair
            .old
            .header
            .columns
            .as_ref()
            .is_some_and(|it| it.contains_key(written));
        if is_listed || written.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return KeyPart::Column(written.to_owned());
        }
        let native = self.manifest.dialect.with_native_casts(written);
        KeyPart::Expression(native.unwrap_or_else(|_| written.to_owned()))
    }

    /// Adds the table's new constraints and indexes, and returns the steps for its foreign keys.
    /// `start` is the position of the table's first step in the migration.
    pub(super) fn add_constraints_and_indexes(
        &mut self,
        pair: &Pair,
        outcome: &Outcome,
        start: usize,
    ) -> Result<Vec<Alteration>> {
        let plan = plan::plan(
            pair.compiled,
            None,
            self.manifest,
            &self.selected,
            self.request.options,
        )?;
        let Some(build) = plan.units.iter().find_map(|unit| first_build(unit.steps())) else {
            return Ok(vec![]);
        };
        let foreign_keys = self.add_constraints(pair, build, outcome);

        let table = &pair.now.relation;
        let old = self.old_indexes(pair, table);

        // Some engines lose a table's indexes in a step that renames or alters it.
        let steps = &self.migration.alterations[start..];
        let is_renamed = self.key(&pair.was.relation) != self.key(table);
        let may_be_lost = is_renamed || steps.iter().any(|it| !it.indexes.is_empty());
        for index in &build.indexes {
            let is_old =
                pair.old.header.facts.is_some() && old.iter().any(|(_, name)| *name == index.name);
            if may_be_lost || !is_old {
                self.add_index(pair, index, outcome);
            }
        }
        self.list_lost_indexes(pair);
        Ok(foreign_keys)
    }

    fn list_lost_indexes(&mut self, pair: &Pair) {
        let (Some(old), Some(new)) = (&pair.old.header.facts, &pair.new.header.facts) else {
            return;
        };
        for index in &old.indexes {
            let is_same = |now: &facts::Index| {
                let columns = now.columns.iter().map(|it| pair.former(it));
                now.unique == index.unique
                    && now.method == index.method
                    && columns.eq(index.columns.iter().cloned())
            };
            if !new.indexes.iter().any(is_same) {
                let table = &pair.now.relation;
                let columns = index.columns.join(", ");
                self.leave(format!(
                    "{table} may keep its index on {columns}, which the config no longer has"
                ));
            }
        }
    }

    fn add_index(&mut self, pair: &Pair, index: &Index, outcome: &Outcome) {
        let table = &pair.now.relation;
        let parts: Vec<&str> = index.columns.iter().map(KeyPart::as_written).collect();
        let shown = parts.join(", ");
        if let Some(column) = outcome
            .lacking
            .iter()
            .find(|it| parts.contains(&it.as_str()))
        {
            self.leave(format!(
                "{table} does not get its index on {shown}, since it lacks {column}"
            ));
            return;
        }

        let columns = pair.compiled.columns.clone().unwrap_or_else(|| {
            let named = index
                .columns
                .iter()
                .filter(|it| matches!(it, KeyPart::Column(_)));
            named.map(|it| Column::new(it.as_written(), None)).collect()
        });
        self.push(Alteration {
            summary: format!("Index {table} on {shown}, unless it has that index."),
            when: vec![Fact::Exists(table.clone())],
            action: Some(Action::AddIndex(table.clone(), index.clone(), columns)),
            ..Alteration::default()
        });
    }

    fn add_constraints(
        &mut self,
        pair: &Pair,
        build: &Build,
        outcome: &Outcome,
    ) -> Vec<Alteration> {
        let table = &pair.now.relation;
        let old = pair.old.header.constraints();
        let new = pair.new.header.constraints();
        for gone in old
            .iter()
            .filter(|old| !new.iter().any(|it| pair.as_before(it) == **old))
        {
            self.leave(format!(
                "{table} keeps {}, which the contract no longer has",
                described(gone)
            ));
        }

        // The table's own constraints are in the same order in the snapshot and in the definition.
        let contract = self.manifest[pair.id].spec.contract.iter();
        let of_columns: usize = contract
            .flat_map(|it| &it.columns)
            .map(|it| it.constraints.len())
            .sum();
        let mut defined = build.definition.iter().flat_map(|it| &it.constraints);
        let mut foreign_keys = vec![];

        for (at, constraint) in new.iter().enumerate() {
            let mut actions = vec![];
            match constraint.kind {
                ConstraintKind::NotNull => {
                    let columns = constraint.columns.iter();
                    actions.extend(columns.map(|it| Action::SetNotNull(table.clone(), it.clone())));
                }
                ConstraintKind::Custom if at < of_columns => {}
                _ => actions.extend(
                    defined
                        .next()
                        .map(|it| Action::AddConstraint(table.clone(), it.clone())),
                ),
            }
            if old.contains(&pair.as_before(constraint)) {
                continue;
            }

            let shown = described(constraint);
            if let Some(obstacle) = self.obstacle_to(pair, constraint, actions.first(), outcome) {
                self.leave(format!("{table} does not get {shown}: {obstacle}"));
                continue;
            }
            for action in actions {
                let mut alteration = Alteration {
                    summary: format!("Give {table} {shown}, unless it has that."),
                    when: vec![Fact::Exists(table.clone())],
                    action: Some(action),
                    ..Alteration::default()
                };
                if constraint.kind == ConstraintKind::ForeignKey {
                    foreign_keys.push(alteration);
                } else {
                    alteration.indexes = self.old_indexes(pair, table);
                    self.push(alteration);
                }
            }
        }
        foreign_keys
    }

    /// Why the constraint cannot be added, if it cannot.
    fn obstacle_to(
        &self,
        pair: &Pair,
        constraint: &facts::Constraint,
        action: Option<&Action>,
        outcome: &Outcome,
    ) -> Option<String> {
        let abilities = self.manifest.dialect.abilities();
        let is_possible = match action {
            Some(Action::AddConstraint(_, added)) => (abilities.adds)(&added.rule),
            Some(_) => abilities.sets_not_null,
            None => false,
        };
        let is_key = matches!(
            action,
            Some(Action::AddConstraint(_, added)) if matches!(added.rule, ConstraintRule::PrimaryKey { .. })
        );
        let among = |columns: &[String]| constraint.columns.iter().find(|it| columns.contains(it));

        if !is_possible {
            return Some(format!("on {} only a full refresh adds it", self.engine()));
        }
        if let Some(Action::AddConstraint(_, added)) = action
            && let ConstraintRule::ForeignKey { table, .. } = &added.rule
            && let Some(parent) = deleting_parent(table, self.manifest)
        {
            return Some(format!(
                "it would stop the loads of {}, which delete rows; give that model the merge strategy",
                parent.label()
            ));
        }
        let mut old = pair.old.header.constraints().iter();
        if is_key && old.any(|it| it.kind == ConstraintKind::PrimaryKey) {
            return Some("it has another primary key".to_owned());
        }
        if let Some(column) = among(&outcome.lacking) {
            return Some(format!("it lacks {column}"));
        }
        let forbids_null = is_key || constraint.kind == ConstraintKind::NotNull;
        let column = among(&outcome.empty).filter(|_| forbids_null)?;
        Some(format!(
            "the new column {column} is NULL in the stored rows"
        ))
    }
}
