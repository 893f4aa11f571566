//! Matching a batch's keys with the stored ones.

use super::Writer;
use crate::dialect::standard;
use crate::ir::{Load, NullKeys, Updated, WorkTable};

/// The key of a load, as SQL.
pub struct Key {
    /// An expression for each part.
    pub parts: Vec<String>,
    /// A name of our own for each part.
    pub names: Vec<String>,
    /// A select list that gives the parts those names.
    pub selected: String,
}

impl Key {
    /// A condition: every part is NULL, so the row has no key.
    pub fn is_null(&self) -> String {
        self.parts.join(" is null and ") + " is null"
    }
}

impl Writer<'_> {
    pub fn key(&self, load: &Load) -> Key {
        let mut parts = vec![];
        let mut names = vec![];
        let mut items = vec![];
        for (at, part) in load.key.iter().enumerate() {
            let part = self.dialect.key_part(part);
            let name = format!("delsert_key_{}", at + 1);
            items.push(format!("{part} as {name}"));
            parts.push(part);
            names.push(name);
        }
        Key {
            parts,
            names,
            selected: standard::filled(items, ", "),
        }
    }

    /// A condition: each pair is equal, as the model's setting for NULL has it, and its predicates
    /// hold. A pair is a part of the stored key and the same part of the batch's.
    pub fn matching<A: AsRef<str>, B: AsRef<str>>(
        &self,
        load: &Load,
        pairs: impl IntoIterator<Item = (A, B)>,
    ) -> String {
        let mut tests = vec![];
        for (stored, brought) in pairs {
            tests.push(if load.null_keys == NullKeys::Distinct {
                self.dialect.equal(stored.as_ref(), brought.as_ref())
            } else {
                self.dialect.same(stored.as_ref(), brought.as_ref())
            });
        }
        if let Some(predicate) = &load.predicate {
            tests.push(predicate.to_string());
        }
        tests.join("\n    and ")
    }

    /// Each part of a merge's key, which is columns, as the stored row and the batch's row have it.
    pub fn merge_pairs(&self, load: &Load) -> Vec<(String, String)> {
        let mut pairs = vec![];
        for part in self.key(load).parts {
            let stored = format!("DBT_INTERNAL_DEST.{part}");
            pairs.push((stored, format!("DBT_INTERNAL_SOURCE.{part}")));
        }
        pairs
    }

    pub fn merge_condition(&self, load: &Load) -> String {
        self.matching(load, self.merge_pairs(load))
    }

    /// The check that a key which holds a NULL is not left with fewer rows.
    pub fn null_keys_check(&self, load: &Load, updated: Option<&Updated>) -> String {
        // A merge's predicate may name the batch's columns, so every stored row counts there.
        let replaced = match (&load.predicate, updated) {
            (Some(predicate), None) => Some(predicate.to_string()),
            _ => None,
        };
        let tables = [&self.plan.relation, &self.work_table(WorkTable::Batch)];
        standard::null_keys_keep_rows(self.dialect, tables, load, replaced.as_deref())
    }

    /// The checks that must pass before a load. A merge has columns that it `updated`.
    pub fn load_checks(&self, load: &Load, updated: Option<&Updated>) -> Vec<String> {
        let dialect = self.dialect;
        let tables = [&self.plan.relation, &self.work_table(WorkTable::Batch)];
        let mut checks = vec![];

        if let Some(names) = updated.map(Updated::listed)
            && !names.is_empty()
            && load.columns.is_none()
        {
            checks.push(standard::merged_columns_exist(dialect, tables, names));
        }
        if load.null_keys.keeps_count() {
            checks.push(self.null_keys_check(load, updated));
        }
        if updated.is_some() {
            let matching = self.merge_condition(load);
            checks.push(standard::merge_is_unambiguous(
                dialect, tables, load, &matching,
            ));
        }
        checks
    }
}
