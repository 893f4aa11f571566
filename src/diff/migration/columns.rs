//! The columns of a table that the next run keeps.

use super::chains::{self, Name};
use super::pairs::Pair;
use super::{Planner, refuse_other_kind};
use crate::diagnostic::Result;
use crate::diff::reach::RenameProof;
use crate::diff::snapshot::Columns;
use crate::ir::migration::{Action, Alteration, Fact, Refusal, Renames};
use crate::sql::{ColumnType, Relation};

/// What the table is left with once its columns are altered.
#[derive(Default)]
pub(super) struct Outcome {
    /// Columns that are NULL in every stored row.
    pub empty: Vec<String>,
    /// Columns of the model that the table may still lack.
    pub lacking: Vec<String>,
}

fn name(table: &Relation, column: &str) -> Name {
    Name {
        shown: format!("{table}.{column}"),
        present: Fact::HasColumn(table.clone(), column.to_owned()),
        absent: Fact::LacksColumn(table.clone(), column.to_owned()),
    }
}

/// Only the order of its columns can show that a table was built with a swap in it already.
fn refuse_other_order(
    table: &Relation,
    old: &Columns,
    swap: &[(String, String)],
    when: &[Fact],
) -> Vec<Refusal> {
    let is_swapped = |name: &&String| swap.iter().any(|(old, _)| old == *name);
    let names: Vec<&String> = old.keys().filter(is_swapped).collect();

    let mut refusals = vec![];
    for (first, second) in names.iter().zip(names.iter().skip(1)) {
        let inverted = Fact::Precedes(table.clone(), (*second).clone(), (*first).clone());
        refusals.push(Refusal {
            when: [when, &[inverted]].concat(),
            message: format!(
                "{table} has {second} before {first}, so it may have the new names already; if so, --exclude its model"
            ),
        });
    }
    refusals
}

impl Planner<'_> {
    /// Gives the steps that add foreign keys, which have to wait for the other tables.
    pub(super) fn alter_table(&mut self, pair: &Pair) -> Result<Vec<Alteration>> {
        if pair.old.has_same_file(pair.new) && pair.renamed.is_empty() {
            return Ok(vec![]);
        }
        let table = &pair.now.relation;
        let start = self.migration.alterations.len();

        let mut outcome = Outcome::default();
        if let (Some(old), Some(new)) = (&pair.old.header.columns, &pair.new.header.columns) {
            self.rename_columns(pair, old, new, &mut outcome);
            self.add_columns(pair, old, new, &mut outcome);
            self.drop_columns(pair, old, new);
        } else if pair.old.header.digests != pair.new.header.digests {
            self.leave(format!(
                "{table}: its columns are not known, so none is altered; a catalog helps"
            ));
        }
        let foreign_keys = self.add_constraints_and_indexes(pair, &outcome, start)?;

        if let Some(first) = self.migration.alterations.get_mut(start) {
            first.refusals.insert(0, refuse_other_kind(&[], &pair.now));
        }
        Ok(foreign_keys)
    }

    fn has(&self, columns: &Columns, name: &str) -> bool {
        columns.contains_key(name) || columns.keys().any(|it| self.syntax.same_name(it, name))
    }

    /// Whether the column of this name gets another.
    fn gives_up(&self, pair: &Pair, name: &str) -> bool {
        pair.renamed
            .iter()
            .any(|(old, _)| self.syntax.same_name(old, name))
    }

    /// Whether some column gets this name.
    fn takes(&self, pair: &Pair, name: &str) -> bool {
        pair.renamed
            .iter()
            .any(|(_, new)| self.syntax.same_name(new, name))
    }

    fn rename_columns(&mut self, pair: &Pair, old: &Columns, new: &Columns, outcome: &mut Outcome) {
        let table = &pair.now.relation;
        let syntax = self.syntax;
        let renamed: Vec<_> = pair
            .renamed
            .iter()
            .filter(|(a, b)| !syntax.same_name(a, b))
            .collect();
        let keys: Vec<_> = renamed
            .iter()
            .map(|(a, b)| (syntax.comparable(a), syntax.comparable(b)))
            .collect();

        for chain in chains::chains(&keys) {
            let pairs: Vec<(String, String)> =
                chain.links.iter().map(|&at| renamed[at].clone()).collect();
            let shown: Vec<String> = pairs
                .iter()
                .map(|(old, new)| format!("{old} to {new}"))
                .collect();
            let shown = format!("{} in {table}", shown.join(", "));
            let free_name = &pairs[0].1;

            // If an old name is in use again afterwards, only a mark can tell a second run that the step is done.
            let needs_mark = pairs.iter().any(|(old, _)| self.has(new, old));
            if needs_mark && !self.manifest.dialect.abilities().has_conditions {
                let engine = self.engine();
                self.leave(format!("cannot rename {shown}: a second run on {engine} would harm a name that is reused"));
                outcome
                    .lacking
                    .extend(pairs.into_iter().flat_map(|(old, new)| [old, new]));
                continue;
            }

            let mut mark = None;
            if needs_mark {
                let names = pairs
                    .iter()
                    .map(|(old, _)| format!("{table}.{old}"))
                    .collect();
                mark = Some(self.mark(table, names, &[pair.old]));
            }
            let old_names: Vec<Name> = pairs.iter().map(|(old, _)| name(table, old)).collect();
            let new_name = (!chain.is_swap).then(|| name(table, free_name));
            let mut alteration = chains::guarded(&old_names, new_name.as_ref(), mark);
            alteration.summary = format!("Rename {shown}.");
            alteration.indexes = self.old_indexes(pair, table);

            if chain.is_swap {
                let refusals = refuse_other_order(table, old, &pairs, &alteration.when);
                alteration.refusals.extend(refusals);
            }
            if let Some(new_name) = new_name {
                let old_name = &old_names[0];
                alteration.refusals.push(Refusal {
                    when: vec![
                        Fact::Exists(table.clone()),
                        old_name.absent.clone(),
                        new_name.absent,
                    ],
                    message: format!("neither {} nor {} exists", old_name.shown, new_name.shown),
                });
            }
            for (old, _) in &pairs {
                let refusal = self.refuse_readers(
                    &alteration.when,
                    pair.old,
                    Some(pair.id),
                    table,
                    Some(old),
                );
                alteration.refusals.extend(refusal);
            }

            let spare = chain.is_swap.then(|| "delsert_spare".to_owned());
            alteration.action = Some(Action::RenameColumns(
                table.clone(),
                Renames { pairs, spare },
            ));
            self.push(alteration);
        }
    }

    fn add_columns(&mut self, pair: &Pair, old: &Columns, new: &Columns, outcome: &mut Outcome) {
        let table = &pair.now.relation;
        for (column, inferred) in new {
            if self.takes(pair, column) || outcome.lacking.contains(column) {
                continue;
            }
            if self.has(old, column) && !self.gives_up(pair, column) {
                let was = old.get(column).and_then(|it| it.as_str());
                if let (Some(was), Some(now)) = (was, inferred.as_str())
                    && was != now
                {
                    self.leave(format!(
                        "{table}.{column} keeps its type {was}, where the model has {now}"
                    ));
                }
                continue;
            }

            let contract = pair
                .new
                .header
                .facts
                .as_ref()
                .and_then(|it| it.contract.as_ref());
            let declared = contract
                .and_then(|it| it.types.get(column))
                .map(String::as_str);
            let Some(data_type) = declared.or(inferred.as_str()) else {
                self.leave(format!(
                    "{table}.{column} is not added: its type is not known; cast it in the model"
                ));
                outcome.lacking.push(column.clone());
                continue;
            };

            outcome.empty.push(column.clone());
            self.push(Alteration {
                summary: format!("Add {table}.{column}. It is NULL in the stored rows."),
                when: vec![Fact::Exists(table.clone()), name(table, column).absent],
                action: Some(Action::AddColumn(
                    table.clone(),
                    column.clone(),
                    ColumnType::new(data_type),
                )),
                ..Alteration::default()
            });
        }
    }

    fn drop_columns(&mut self, pair: &Pair, old: &Columns, new: &Columns) {
        let mut added = new.keys();
        let added = added.find(|it| !self.has(old, it) && !self.takes(pair, it));

        for column in old.keys() {
            if self.has(new, column) || self.gives_up(pair, column) {
                continue;
            }
            let Some(added) = added.filter(|_| self.may_be_renamed(pair, column)) else {
                self.drop_column(pair, column);
                continue;
            };

            let advice = match pair.old.header.facts {
                Some(_) => "copy its values or drop it by hand",
                None => "--base GIT_REV can tell",
            };
            self.leave(format!(
                "{}.{column} stays, since it may be {added} under its old name; {advice}",
                pair.now.relation
            ));
        }
    }

    /// Whether a column that is gone may have a new name, though nothing proves that.
    fn may_be_renamed(&self, pair: &Pair, column: &str) -> bool {
        // A snapshot without facts has no query, which alone could rule out a rename.
        if pair.old.header.facts.is_none() {
            return true;
        }
        match pair.rename_proof {
            RenameProof::None => true,
            RenameProof::Partial => pair.new.mentions(column, self.syntax),
            RenameProof::Complete => false,
        }
    }

    fn drop_column(&mut self, pair: &Pair, column: &str) {
        let table = &pair.now.relation;
        if !self.request.allows_drops {
            self.leave(format!(
                "the old column {table}.{column} is no longer selected; --allow-drops drops it"
            ));
            return;
        }

        let when = vec![name(table, column).present];
        let refusal = self.refuse_readers(&when, pair.old, Some(pair.id), table, Some(column));
        self.push(Alteration {
            summary: format!("Drop {table}.{column}, with its values."),
            refusals: refusal.into_iter().collect(),
            when,
            action: Some(Action::DropColumn(table.clone(), column.to_owned())),
            indexes: self.old_indexes(pair, table),
            mark: None,
        });
    }
}
