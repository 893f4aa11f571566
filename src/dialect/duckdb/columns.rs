//! Fitting a batch and its table to each other.
//!
//! The view `delsert_columns` pairs their columns by name. It has the table's type as `stored` and
//! the batch's as `brought`, and either is NULL for a column that only the other has.

use super::DuckDb;
use super::transaction::Transaction;
use super::values::condition_of;
use crate::dialect::Dialect;
use crate::dialect::standard::{self, NewColumns};
use crate::ir::{Condition, SchemaChange, WorkTable};

/// Adds `wide` to `delsert_columns`: a type that holds both the stored and the brought one.
const JOIN_WIDER: &str = "join (select name as wide_name, type as wide \
    from pragma_table_info('temp.main.delsert_wider')) on lower(wide_name) = lower(name)";

const IS_BROUGHT: &str = "brought is not null";
const IS_IN_BOTH: &str = "stored is not null and brought is not null";

/// A cast of a table's columns, from one of the types in `delsert_columns` to another.
struct Conversion<'a> {
    table: &'a str,
    from: &'static str,
    to: &'static str,
    /// What `delsert_columns` has to be joined with to have those types.
    join: &'static str,
}

const BATCH_TO_STORED: Conversion = Conversion {
    table: "temp.delsert_batch",
    from: "brought",
    to: "stored",
    join: "",
};

impl Transaction<'_> {
    /// Applies `on_schema_change`, and makes the view `delsert_load` of the batch in the stored
    /// types.
    pub fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
        self.section("pair_columns", &[]);
        match policy {
            SchemaChange::Ignore => self.refuse(when, &self.out.text("unselected", &[])),
            SchemaChange::Fail => self.refuse_any_change(when),
            SchemaChange::AppendNewColumns => {
                self.add_declared_columns();
                self.evolve(when, "coalesce(stored, brought)", "");
            }
            SchemaChange::SyncAllColumns => self.sync_columns(when),
        }
        if policy != SchemaChange::Fail {
            self.keep_values(&BATCH_TO_STORED);
        }

        // A new column that the table failed to get stays in the list, so that the insert fails too.
        let loaded = match policy {
            SchemaChange::Ignore => IS_IN_BOTH,
            _ => IS_BROUGHT,
        };
        self.section("conform", &[("loaded", loaded)]);
        self.section("list_columns", &[("loaded", loaded)]);
    }

    /// A snapshot matches its rows before it adds columns, so its batch takes the stored types
    /// early.
    pub fn conform_versions(&mut self) {
        self.section("pair_columns", &[]);
        self.keep_values(&BATCH_TO_STORED);
        self.section("conform", &[("loaded", IS_BROUGHT)]);
        self.section("restage", &[]);
    }

    fn refuse_any_change(&mut self, when: &[Condition]) {
        let batch = self.out.work_table(WorkTable::Batch);
        let check = standard::column_changes(
            &DuckDb,
            [&self.out.plan.relation, &batch],
            SchemaChange::Fail,
            NewColumns::Altered,
            Some("a.col_type <> b.col_type"),
        );
        if let Some(query) = check {
            self.refuse(when, &query);
        }
    }

    fn sync_columns(&mut self, when: &[Condition]) {
        self.add_declared_columns();
        self.section("widen", &[]);
        self.keep_values(&Conversion {
            table: &self.out.target(),
            from: "stored",
            to: "wide",
            join: JOIN_WIDER,
        });
        self.evolve(when, "if(brought is null, null, wide)", JOIN_WIDER);
        self.out.sql("drop table temp.delsert_wider");
    }

    /// A contract's columns are added by ALTER, since building the table again would lose its
    /// constraints.
    fn add_declared_columns(&mut self) {
        let target = self.out.target();
        for column in self.declared {
            let name = DuckDb.column(&column.name);
            let data_type = &column.data_type;
            self.out.sql(&format!(
                "alter table {target} add column if not exists {name} {data_type}"
            ));
        }
    }

    /// Gives each column the type that `wanted` says, and drops one for which that is NULL.
    fn evolve(&mut self, when: &[Condition], wanted: &str, join: &str) {
        let when = condition_of(when);
        self.section(
            "plan_columns",
            &[("wanted", wanted), ("wider", join), ("when", &when)],
        );
        if self.effects.makes_extras_once {
            self.refuse(&[], &self.out.text("constrained", &[]));
        }
        self.section("evolve", &[]);
        self.make_indexes();
    }

    /// Fails if the conversion would change a value.
    fn keep_values(&mut self, conversion: &Conversion) {
        self.section(
            "keep_values",
            &[
                ("relation", &DuckDb.literal(conversion.table)),
                ("own", conversion.from),
                ("other", conversion.to),
                ("wider", conversion.join),
            ],
        );
        self.refuse(&[], &self.out.text("changed_values", &[]));
    }
}
