//! Fitting a batch to the stored table's columns, and inserting it.
//!
//! SQLite stores almost any value in any column, but its affinity may change the value on the way.
//! <https://www.sqlite.org/datatype3.html#type_affinity>

use super::Sqlite;
use super::steps::Steps;
use crate::dialect::Dialect;
use crate::dialect::standard::{self, NewColumns};
use crate::ir::{SchemaChange, WorkTable};
use crate::sql::Columns;

/// The batch as the table will store it: in its columns, with their affinities, and with no
/// collations.
pub(super) const FITTED: &str = "delsert_fit";

/// A condition: the stored column `a` would turn the text `'007'` of the batch's column `b` into 7.
const TEXT_INTO_NUMBER: &str = "b.col_type = 'TEXT' and a.col_type <> ''
    and not (a.col_type like '%char%' or a.col_type like '%text%' or a.col_type like '%lob%'
    or a.col_type like '%date%' or a.col_type like '%time%')";

/// The rows of `source` in the columns of `shape`. A natural join with no rows pairs the columns by
/// name, so the script does not have to know them.
pub(super) fn reshaped(source: &str, shape: &str) -> String {
    format!(
        "select shape.* from (select * from {shape} limit 0) as shape natural right join {source}"
    )
}

pub(super) fn names_of(columns: Option<&Columns>) -> Option<Vec<String>> {
    Some(columns?.names().map(String::from).collect())
}

impl Steps<'_> {
    /// Fails unless the batch fits the table, and leaves it in [`FITTED`].
    pub fn reconcile(&mut self, condition: Option<&str>, policy: SchemaChange) {
        self.policy = policy;
        let transaction = &mut self.transaction;
        let batch = transaction.out.work_table(WorkTable::Batch);

        let column_changes = standard::column_changes(
            &Sqlite,
            [&transaction.out.plan.relation, &batch],
            policy,
            NewColumns::Refused,
            Some(TEXT_INTO_NUMBER),
        );
        if let Some(query) = column_changes {
            transaction.check(condition, &query);
        }
        self.fit_values();
    }

    fn fit_values(&mut self) {
        let transaction = &mut self.transaction;
        let batch = transaction.out.work(WorkTable::Batch);
        let rows = reshaped(&batch, FITTED);
        transaction.stay_open();
        transaction.out.section("fit", &[("rows", &rows)]);

        if !self.loads_seed {
            transaction.check_section("unfit", &[("before", &rows), ("after", FITTED)]);
            return;
        }

        // A seed's types are guesses. So its 7 may be stored as '7', if that reads back as 7.
        let read_back = reshaped(FITTED, &batch);
        let before = format!("select * from {batch}");
        transaction.out.section("fit_back", &[("rows", &read_back)]);
        transaction.check_section("unfit", &[("before", &before), ("after", "delsert_back")]);
        transaction.drop_table("temp.delsert_back");
    }

    /// Under any other policy, a batch that lacks a stored column has failed by now.
    pub fn batch_may_lack_columns(&self) -> bool {
        self.policy == SchemaChange::AppendNewColumns
    }

    pub fn append(&mut self, columns: Option<&Columns>) {
        let batch = self.transaction.out.work(WorkTable::Batch);
        self.insert_batch(&batch, names_of(columns).as_deref());
    }

    /// Inserts a table with the batch's columns, which are `known` if the compile knows them.
    pub fn insert_batch(&mut self, source: &str, known: Option<&[String]>) {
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
        let test = format!("lower(name) not in ({})", listed.join(", "));
        self.refuse_unfilled(&test, "in", "which the compile did not expect");
    }

    /// Fails if a stored column that the batch lacks would get NULL in place of its default.
    fn refuse_lost_defaults(&mut self, source: &str) {
        let test = format!("lower(dflt_value) <> 'null' and exists (select 1 from {source})");
        self.refuse_unfilled(&test, "not in", "which has a default but is not selected");
    }

    /// Fails on the stored columns that pass the test, and are `in` or `not in` the batch.
    fn refuse_unfilled(&mut self, test: &str, is_in: &str, fault: &str) {
        let out = &self.transaction.out;
        let relation = &out.plan.relation;
        let unfilled = out.text("unfilled", &[("test", test), ("is_in", is_in)]);
        self.transaction.refuse_names(
            &unfilled,
            &format!("{relation}: the script cannot fill "),
            &format!(", {fault}; list the model's columns, or describe its inputs with --catalog"),
        );
    }

    /// Inserts every row of `source` by the names of its columns, or fails.
    pub fn insert(&mut self, source: &str, names: Option<&[String]>) {
        let target = self.transaction.out.target();
        let rows = match names {
            Some(names) => {
                let listed = standard::column_list(&Sqlite, names.iter().map(String::as_str));
                format!("({listed}) select {listed} from {source}")
            }
            None if source == FITTED => format!("select * from {FITTED}"),
            None => reshaped(source, &target),
        };

        let insert = format!("insert into {target} {rows}");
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

        // An update adds no rows, so each one that it changes comes off the expected number.
        let also = match event {
            "update" => ", seen = seen - changes()",
            _ => "",
        };
        transaction.watch(event, &transaction.out.target());
        transaction.change(sql, also);
        transaction.unwatch();
        transaction.check_section("dropped_rows", &[]);
    }
}
