//! Fitting a batch to the stored table's columns, and inserting it.
//!
//! SQLite stores almost any value in any column, but its affinity may change the value on the way.
//! <https://www.sqlite.org/datatype3.html#type_affinity>

use super::Sqlite;
use super::steps::Steps;
use crate::dialect::{Dialect, standard};
use crate::ir::{SchemaChange, WorkTable};
use crate::sql::{Columns, WIDEST_LINE, folded};

/// The batch as the table will store it: in its columns, with their affinities, and with no
/// collations.
pub(super) const FITTED: &str = "delsert_fit";

/// The rows of `source` in the columns of `shape`. A natural join with no rows pairs the columns by
/// name, so the script does not have to know them.
pub(super) fn reshaped(source: &str, shape: &str) -> String {
    format!(
        "select shape.* from (select * from {shape} limit 0) as shape\n    \
         natural right join {source}"
    )
}

pub(super) fn names_of(columns: Option<&Columns>) -> Option<Vec<String>> {
    Some(columns?.names().map(String::from).collect())
}

impl Steps<'_> {
    /// Fails unless the batch fits the table, and leaves it in [`FITTED`].
    pub fn reconcile(&mut self, condition: Option<&str>, policy: SchemaChange) {
        self.policy = policy;
        self.transaction
            .explain("Stop unless the batch fits the table.");

        self.refuse_changed_columns(condition);
        self.fit_values();
    }

    /// A script cannot alter the table, so any change that the policy would make stops the run.
    fn refuse_changed_columns(&mut self, condition: Option<&str>) {
        let is_lost = if self.batch_may_lack_columns() {
            ""
        } else {
            "b.name is null or "
        };
        let new_columns = match self.policy {
            SchemaChange::Ignore => String::new(),
            _ => self.transaction.out.text("new_columns", &[]),
        };
        let narrowed = match condition {
            Some(condition) => format!("\n  where {condition}"),
            None => String::new(),
        };

        let values = [
            ("policy", self.policy.name()),
            ("is_lost", is_lost),
            ("new_columns", &new_columns),
            ("narrowed", &narrowed),
        ];
        self.transaction.counted("changed_columns", &values);
    }

    fn fit_values(&mut self) {
        let transaction = &mut self.transaction;
        transaction.stay_open();

        // An insert that reads its own table copies the rows twice, so the stored one gives the shape.
        let rows = reshaped("delsert_batch", &transaction.out.target());
        transaction.out.section("fit", &[("rows", &rows)]);

        if !self.loads_seed {
            let before = reshaped("delsert_batch", FITTED);
            let values = [("before", before.as_str()), ("after", FITTED)];
            let mut fault = transaction.out.text("changed_value", &values);

            // The comparison sorts the batch twice, and a table made like it has the same affinities.
            if self.starts_like_batch {
                fault = format!("iif(kind is null, null, {fault})");
            }
            transaction.counted("unfit", &[("fault", &fault)]);
            return;
        }

        // A seed's types are guesses. So its 7 may be stored as '7', if that reads back as 7.
        let values = [
            ("before", "select * from delsert_batch"),
            ("after", "delsert_back"),
        ];
        let fault = transaction.out.text("changed_value", &values);
        transaction.out.section("fit_back", &[]);
        transaction.counted("unfit", &[("fault", &fault)]);
        transaction.drop_table("temp.delsert_back");
    }

    /// Under any other policy, a batch that lacks a stored column has failed by now.
    pub fn batch_may_lack_columns(&self) -> bool {
        self.policy == SchemaChange::AppendNewColumns
    }

    pub fn append(&mut self, columns: Option<&Columns>) {
        let batch = self.transaction.out.work(WorkTable::Batch);
        self.insert_batch(&batch, names_of(columns).as_deref());
        self.transaction.out.count_inserted(&batch);
    }

    /// Inserts a table with the batch's columns, which are `known` if the compile knows them.
    pub fn insert_batch(&mut self, source: &str, known: Option<&[String]>) {
        self.transaction.explain("Insert the new rows.");
        if !self.batch_may_lack_columns() {
            self.insert(source, None);
            return;
        }

        // Only an INSERT that names its columns gives the others their defaults.
        match known {
            Some(names) => self.refuse_unexpected_columns(names),
            None => self.refuse_lost_defaults(source),
        }
        self.insert(source, known);
    }

    /// Fails if the batch has a stored column that the INSERT will not name.
    fn refuse_unexpected_columns(&mut self, names: &[String]) {
        let listed: Vec<String> = names
            .iter()
            .map(|name| Sqlite.literal(&name.to_ascii_lowercase()))
            .collect();
        let test = format!("lower(name) not in ({})", standard::filled(listed, ", "));
        self.refuse_unfilled(&test, "in", "which the compile did not expect");
    }

    /// Fails if a stored column that the batch lacks would get NULL in place of its default.
    fn refuse_lost_defaults(&mut self, source: &str) {
        let test = format!("lower(dflt_value) <> 'null' and exists (select 1 from {source})");
        self.refuse_unfilled(&test, "not in", "which has a default but is not selected");
    }

    /// Fails on the stored columns that pass the test, and are `in` or `not in` the batch.
    fn refuse_unfilled(&mut self, test: &str, is_in: &str, fault: &str) {
        let values = [("test", test), ("is_in", is_in), ("fault", fault)];
        self.transaction.counted("unfilled", &values);
    }

    /// Inserts every row of `source` by the names of its columns, or fails.
    pub fn insert(&mut self, source: &str, names: Option<&[String]>) {
        let target = self.transaction.out.target();
        let rows = match names {
            Some(names) => {
                let listed = standard::filled(names.iter().map(|it| Sqlite.column(it)), ", ");
                format!("\n  ({listed})\nselect {listed}\nfrom {source}")
            }
            None if source == FITTED => format!(" select * from {FITTED}"),
            None => format!("\n{}", reshaped(source, &target)),
        };

        let insert = format!("insert into {target}{rows}");
        self.change_without_loss("insert", &insert, &format!("select count(*) from {source}"));
    }

    /// Runs an INSERT or an UPDATE, for which the query `counted` gives the number of rows.
    ///
    /// An ON CONFLICT clause can drop rows without an error, and `insert or abort` would override
    /// the clauses in the table's triggers too. So if the table may have such a clause, its rows
    /// are counted before and after. <https://www.sqlite.org/lang_conflict.html>
    pub fn change_without_loss(&mut self, event: &str, sql: &str, counted: &str) {
        let transaction = &mut self.transaction;
        transaction.out.section("expect_rows", &[("more", counted)]);

        transaction.watch(event, &transaction.out.target());
        transaction.change(&folded(sql, Sqlite.syntax(), WIDEST_LINE - ";".len()));

        // An update adds no rows, so each one that it changed stands for one of those expected.
        let updated = match event {
            "update" => " + changes()",
            _ => "",
        };
        let if_marked = transaction.if_marked();
        transaction.counted(
            "dropped_rows",
            &[("updated", updated), ("if_marked", &if_marked)],
        );
        transaction.unwatch();
    }
}
