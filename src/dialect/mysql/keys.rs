//! The key of a load on MySQL: its index, and the checks that come before any row changes.

use super::MySql;
use super::session::Session;
use super::text::{lower_case_list, slot};
use crate::dialect::{Dialect, standard};
use crate::ir::{Condition, Load, NullKeys, Updated, WorkTable};
use crate::sql::digest;
use crate::sql::edit::KeyPart;

/// How many rows a table has before its key gets an index.
pub(super) const INDEXED_FROM: u32 = 10_000;
/// The same for a merge, which without an index scans the table once for each row of the batch.
pub(super) const INDEXED_FROM_FOR_MERGE: u32 = 500;
/// Each part takes up to 256 bytes of the 3,072 that an index may have.
/// <https://dev.mysql.com/doc/refman/8.4/en/innodb-limits.html>
const INDEXED_PARTS: usize = 8;

fn index_name(columns: &[&str]) -> String {
    let names: Vec<String> = columns
        .iter()
        .map(|name| MySql.literal(&name.to_lowercase()))
        .collect();
    format!("delsert_key_{}", &digest(names.join(", "))[..8])
}

impl Session<'_> {
    /// Adds an index on the key to `@changes`, if the table has more than `rows` rows and no index
    /// that fits. A key that this run widens gets it from the next, which knows its length.
    pub(super) fn index_key(&mut self, load: &Load, rows: u32) {
        let is_columns = load.key.iter().all(|it| matches!(it, KeyPart::Column(_)));
        if !load.indexes_key || load.key.len() > INDEXED_PARTS || !is_columns {
            return;
        }

        let parts: Vec<&str> = load.key.iter().map(KeyPart::as_written).collect();
        let values = [
            ("name", &*index_name(&parts)),
            ("pairs", &self.pairs()),
            ("names", &lower_case_list(parts.iter().copied())),
            ("count", &parts.len().to_string()),
            ("is_target", &self.is_target()),
            ("part", &self.out.text("index_part", &[])),
            ("is_indexable", &self.out.text("is_indexable", &[])),
        ];
        if parts.len() == 1 {
            self.out.section("index_on_column", &values);
        } else {
            self.out.section("index_on_columns", &values);
        }

        let target = self.out.target();
        let if_large = format!(
            "set @changes = concat_ws(',', @changes,\n  (select @index from {target} limit {rows}, 1))"
        );
        self.run_if(&[], "@index <> ''", &if_large);
    }

    /// Fails if the batch's keys would lose rows. A merge has columns that it `updated`.
    pub(super) fn check_keys(
        &mut self,
        when: &[Condition],
        load: &Load,
        updated: Option<&Updated>,
    ) {
        let checks = self.key_checks(load, updated);
        if !checks.is_empty() {
            self.explain("The batch's keys must not lose a stored row, or leave a choice of rows.");
        }
        for query in checks {
            self.check(when, &query);
        }

        if load.null_keys == NullKeys::Guarded {
            self.refuse_other_keyless_rows(when, load, updated.is_some());
        }
    }

    /// The checks that every engine makes, but for one that ours implies. A key of one part that
    /// holds a NULL is NULL throughout, and if each such row has its copy then none is lost.
    fn key_checks(&self, load: &Load, updated: Option<&Updated>) -> Vec<String> {
        // Under a merge's predicate, the count covers more rows than the copies do.
        let covers_all = updated.is_none() || load.predicate.is_none();
        if load.null_keys != NullKeys::Guarded || load.key.len() > 1 || !covers_all {
            return self.out.load_checks(load, updated);
        }

        let uncounted = Load {
            key: load.key.clone(),
            collated: load.collated.clone(),
            predicate: load.predicate.clone(),
            null_keys: NullKeys::Match,
            indexes_key: load.indexes_key,
            columns: load.columns.clone(),
            clauses: vec![],
        };
        self.out.load_checks(&uncounted, updated)
    }

    /// Fails unless the batch has a copy of each stored row that it would replace and whose whole
    /// key is NULL. Rows are compared by a digest of their columns.
    fn refuse_other_keyless_rows(&mut self, when: &[Condition], load: &Load, merges: bool) {
        let pairs = self.pairs();
        self.out.section("keyless_digest", &[("pairs", &pairs)]);

        let parts = self.out.key(load).parts;
        let tests = parts.iter().map(|part| format!("{part} is null"));
        let keyless = standard::filled(tests, " and ");
        let replaced = match &load.predicate {
            None => keyless.clone(),
            // A merge's predicate may name the batch's columns.
            Some(predicate) if merges => format!(
                "{keyless}\n      and exists (select 1 from {} as DBT_INTERNAL_SOURCE\n        \
                 where {keyless} and {predicate})",
                self.named(WorkTable::Batch)
            ),
            Some(predicate) => format!("{keyless}\n      and {predicate}"),
        };

        let alias = match load.predicate {
            Some(_) => " as DBT_INTERNAL_DEST",
            None => "",
        };

        let message = format!(
            "{}: a row whose key is NULL would be ",
            self.out.plan.relation
        );
        let values = [
            ("message", &*MySql.literal(&message)),
            ("digest", &slot("@digest")),
            ("rows", &self.named(WorkTable::Batch)),
            ("alias", alias),
            ("replaced", &replaced),
            ("keyless", &keyless),
        ];
        self.run(when, &self.out.text("keyless_rows", &values));
    }
}
