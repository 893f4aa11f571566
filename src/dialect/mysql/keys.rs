//! The key of a load on MySQL: its index, and the checks that come before any row changes.

use super::MySql;
use super::session::Session;
use super::text::{lower_case_list, slot};
use crate::dialect::Dialect;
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

impl Session<'_> {
    /// Indexes the key, if the table has more than `rows` rows and no index that fits.
    pub(super) fn index_key(&mut self, when: &[Condition], load: &Load, rows: u32) {
        let is_columns = load.key.iter().all(|it| matches!(it, KeyPart::Column(_)));
        if !load.indexes_key || load.key.len() > INDEXED_PARTS || !is_columns {
            return;
        }

        let names = lower_case_list(load.key.iter().map(KeyPart::as_written));
        let values = [
            ("name", &*format!("delsert_key_{}", &digest(&names)[..8])),
            ("stored", &self.stored_columns()),
            ("names", &names),
            ("count", &load.key.len().to_string()),
            ("is_target", &self.is_target()),
        ];
        self.out.section("key_index", &values);

        let target = self.out.target();
        let if_large = format!(
            "set @changes = if(exists (select 1 from {target} limit {rows}, 1), @changes, null)"
        );
        self.run_if(when, "@changes <> ''", &if_large);
        self.alter_target(when);
    }

    /// Fails if the batch's keys would lose rows. A merge has columns that it `updated`.
    pub(super) fn check_keys(
        &mut self,
        when: &[Condition],
        load: &Load,
        updated: Option<&Updated>,
    ) {
        let parts = self.out.key(load).parts;
        let tests: Vec<String> = parts.iter().map(|part| format!("{part} is null")).collect();
        let is_keyless = tests.join(" and ");

        // This reads the batch alone, so that a key which it lacks is an error.
        let batch = self.out.work(WorkTable::Batch);
        let find = format!("set @keyless = exists (select 1 from {batch} where {is_keyless})");
        self.run(when, &find);

        for query in self.out.load_checks(load, updated) {
            self.check(when, &query);
        }

        if load.null_keys == NullKeys::Guarded {
            let is_replaced = match (&load.predicate, updated) {
                (None, _) => is_keyless.clone(),
                (Some(predicate), None) => format!("{is_keyless} and {predicate}"),
                // A merge's predicate may name the batch's columns.
                (Some(predicate), Some(_)) => format!(
                    "{is_keyless}\n      and exists (select 1 from {batch} as DBT_INTERNAL_SOURCE \
                     where {is_keyless} and {predicate})"
                ),
            };
            self.refuse_other_keyless_rows(when, &is_keyless, &is_replaced);
        }
    }

    /// Fails unless the batch has a copy of each stored row that it would replace and whose whole
    /// key is NULL. Rows are compared by a digest of their columns.
    fn refuse_other_keyless_rows(&mut self, when: &[Condition], keyless: &str, replaced: &str) {
        let stored = self.stored_columns();
        self.out.section("keyless_digest", &[("stored", &stored)]);

        let message = format!(
            "{}: a row whose key is NULL would be replaced by another; set meta.delsert.null_keys to match or distinct",
            self.out.plan.relation
        );
        let values = [
            ("message", &*MySql.literal(&message)),
            ("digest", &slot("cast(@digest as char)")),
            ("replaced", replaced),
            ("keyless", keyless),
        ];
        self.run_if(when, "@keyless", &self.out.text("keyless_rows", &values));
    }
}
