//! Changing a table's rows on MySQL. The batch has the stored types by now, so keys compare in those.

use super::MySql;
use super::steps::{Session, followed_by, slot, with_values};
use crate::dialect::Dialect;
use crate::dialect::flat::Key;
use crate::ir::{Condition, Load, NullKeys, Updated, WorkTable};
use crate::sql;
use crate::sql::edit::KeyPart;

/// How many rows a table has before its key gets an index.
const INDEXED_FROM: u32 = 10_000;
/// The same for a merge, which without an index scans the table once for each row of the batch.
const INDEXED_FROM_FOR_MERGE: u32 = 500;
/// Each part takes up to 256 bytes of the 3,072 that an index may have.
const INDEXED_PARTS: usize = 8;

impl Session<'_> {
    pub(super) fn index_key(&mut self, when: &[Condition], load: &Load, merges: bool) {
        let is_columns = load
            .key
            .iter()
            .all(|part| matches!(part, KeyPart::Column(_)));
        if !load.indexes_key || load.key.len() > INDEXED_PARTS || !is_columns {
            return;
        }

        let names: Vec<String> = load
            .key
            .iter()
            .map(|part| MySql.literal(&part.as_written().to_lowercase()))
            .collect();
        let names = names.join(", ");
        let values = [
            (
                "name",
                &*format!("delsert_key_{}", &sql::digest(&names)[..8]),
            ),
            ("stored", &self.stored_columns()),
            ("names", &names),
            ("count", &load.key.len().to_string()),
            ("is_target", &self.is_target()),
        ];
        self.out.section("key_index", &values);

        let rows = if merges {
            INDEXED_FROM_FOR_MERGE
        } else {
            INDEXED_FROM
        };
        let target = self.out.target();
        let if_large = format!(
            "set @changes = if(exists (select 1 from {target} limit {rows}, 1), @changes, null)"
        );
        self.execute(when, "@changes <> ''", &MySql.literal(&if_large));
        self.alter_target(when);
    }

    fn check_batch(&mut self, when: &[Condition], load: &Load, updated: Option<&Updated>) {
        let parts = self.out.key(load).parts;
        let keyless: Vec<String> = parts.iter().map(|part| format!("{part} is null")).collect();
        let keyless = keyless.join(" and ");

        // On the batch alone, so that a key which it lacks is an error.
        self.run(
            when,
            &format!(
                "set @keyless = exists (select 1 from {} where {keyless})",
                self.out.work(WorkTable::Batch)
            ),
        );
        for query in self.out.load_checks(load, updated) {
            self.check(when, "", &query);
        }
        if load.null_keys == NullKeys::Guarded {
            self.refuse_other_keyless_rows(when, load, &keyless, updated.is_some());
        }
    }

    /// Fails unless the batch has a copy of each row that it would replace and whose whole key is NULL.
    fn refuse_other_keyless_rows(
        &mut self,
        when: &[Condition],
        load: &Load,
        keyless: &str,
        merges: bool,
    ) {
        let replaced = match &load.predicate {
            None => keyless.to_owned(),
            Some(predicate) if merges => format!(
                "{keyless}\n      and exists (select 1 from {} as DBT_INTERNAL_SOURCE where {keyless} and {predicate})",
                self.out.work(WorkTable::Batch)
            ),
            Some(predicate) => format!("{keyless} and {predicate}"),
        };
        let message = format!(
            "{}: a row whose key is NULL would be replaced by another; set meta.delsert.null_keys to match or distinct",
            self.out.plan.relation
        );
        let values = [
            ("message", &*MySql.literal(&message)),
            ("digest", &slot("@digest")),
            ("replaced", &replaced),
            ("keyless", keyless),
        ];
        let check = self.text_of(&self.out.text("keyless_rows", &values));

        self.out
            .section("keyless_digest", &[("stored", &self.stored_columns())]);
        let check = check.replace(&slot("@digest"), "', cast(@digest as char), '");
        self.execute(when, "@keyless", &format!("concat({check})"));
    }

    /// Fails if deleting the rows of the query `doomed` would change others through a foreign key.
    fn refuse_cascades(&mut self, when: &[Condition], doomed: &str) {
        // MariaDB opens every table to find foreign keys. One can only refer to a table that has an index.
        let has_index = format!(
            "exists (select 1 from information_schema.statistics\n  where {} and index_name not like 'delsert_key%'",
            self.is_target()
        );
        let find = self
            .out
            .text("cascades", &[("target_text", &self.target_text())]);
        self.out.sql("set @cascades = null");
        self.execute(when, &format!("{has_index})"), &MySql.literal(&find));

        let start = MySql.literal(&format!(
            "deleting from {} would cascade into ",
            self.out.plan.relation
        ));
        let check = self.text_of(&format!(
            "set @problem = (with doomed as ({doomed})\n  \
             select concat({start}, case{} end, '; an incremental model can use the merge strategy'))",
            slot("@cascades")
        ));
        let check = check.replace(&slot("@cascades"), "', cast(@cascades as char), '");
        self.execute(when, "@cascades <> ''", &format!("concat({check})"));
    }

    pub(super) fn replace(&mut self, when: &[Condition], load: &Load) {
        self.check_batch(when, load, None);

        // An alias in a DELETE needs a current database, so there is one only for predicates.
        let target = self.out.target();
        let (deleted, table) = match load.predicate {
            Some(_) => (
                "DBT_INTERNAL_DEST".to_owned(),
                format!("{target} as DBT_INTERNAL_DEST"),
            ),
            None => (target.clone(), target),
        };

        // DISTINCT goes by the collation, so each key's bytes are selected too.
        let Key {
            parts,
            names,
            selected: mut keys,
        } = self.out.key(load);
        for (part, name) in parts.iter().zip(&names) {
            keys += &format!(", cast({part} as binary) as {name}_bytes");
        }
        let matched = format!(
            "from {table}\n  join (select distinct {keys} from {}) as batch_keys\n  on {}",
            self.out.work(WorkTable::Batch),
            self.out.matching(load, parts.iter().zip(&names))
        );

        self.refuse_cascades(when, &format!("select {deleted}.* {matched}"));
        self.run(when, &format!("\n  delete {deleted} {matched}"));
        self.insert(when, &self.out.work(WorkTable::Batch));
    }

    pub(super) fn replace_all(&mut self, when: &[Condition]) {
        let target = self.out.target();
        self.refuse_cascades(when, &format!("select * from {target}"));
        self.run(when, &format!("delete from {target}"));
        self.insert(when, &self.out.work(WorkTable::Batch));
    }

    pub(super) fn insert(&mut self, when: &[Condition], source: &str) {
        let columns = slot("@columns");
        let insert = format!(
            "insert into {} ({columns}) select {columns} from {source}",
            self.out.target()
        );
        self.execute(when, "", &with_values(&insert, &["@columns"]));
    }

    pub(super) fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) {
        self.check_batch(when, load, Some(updated));
        let target = self.out.target();
        let source = format!("{} as DBT_INTERNAL_SOURCE", self.out.work(WorkTable::Batch));
        let matching = self.out.merge_condition(load);

        let unmatched = self.work("temporary table", WorkTable::Unmatched);
        // MariaDB caches a subquery's answers by the collation, so `á` would get the answer for `a`.
        let create = format!(
            "/*M! set statement optimizer_switch = 'subquery_cache=off' for */\n  \
             create temporary table {unmatched} as select * from {source}\n  \
             where not exists (select 1 from {target} as DBT_INTERNAL_DEST where {matching})"
        );
        self.run(when, &create);

        let (names, not) = match updated {
            Updated::Only(names) => (names, ""),
            Updated::AllBut(names) => (names, "not "),
        };
        let mut listed: Vec<String> = names
            .iter()
            .map(|name| MySql.literal(&name.to_lowercase()))
            .collect();
        listed.push("''".into());
        self.out.sql(&format!(
            "set @changes = (select group_concat('DBT_INTERNAL_DEST.', quoted, ' = DBT_INTERNAL_SOURCE.', quoted)\n  \
             from {} as b\n  where instr(cast(@columns as binary), quoted) and id {not}in ({}))",
            self.columns_of(&self.out.work_table(WorkTable::Batch)),
            listed.join(", ")
        ));
        let update = MySql.update_from(&target, "DBT_INTERNAL_DEST", &[], &source, &matching);
        // The catalog's character set could not hold an emoji in a predicate.
        self.execute(
            when,
            "@changes <> ''",
            &followed_by(&update, "cast(@changes as char)"),
        );

        self.insert(when, &unmatched);
    }
}
