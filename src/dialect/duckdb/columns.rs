//! Fitting a batch and its table to each other.
//!
//! The view `delsert_columns` pairs their columns by name. It has the table's type as `stored` and
//! the batch's as `brought`, and either is NULL for a column that only the other has.

use super::DuckDb;
use super::transaction::Transaction;
use super::values::narrowing;
use crate::dialect::Dialect;
use crate::ir::{Condition, SchemaChange};

/// Adds `wide` to `delsert_columns`: a type that holds both the stored and the brought one.
const JOIN_WIDER: &str = "\n    join (select name as wide_name, type as wide \
    from pragma_table_info('temp.delsert_wider'))\n    on lower(wide_name) = lower(name)";

/// A cast of a table's columns, from one of the types in `delsert_columns` to another.
struct Conversion<'a> {
    table: &'a str,
    from: &'static str,
    to: &'static str,
    /// What `delsert_columns` has to be joined with to have those types.
    join: &'static str,
}

const BATCH_TO_STORED: Conversion = Conversion {
    table: "delsert_batch",
    from: "brought",
    to: "stored",
    join: "",
};

impl Transaction<'_> {
    /// Applies `on_schema_change`, and makes the view `delsert_load` of the batch in the stored
    /// types.
    pub fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
        self.pair_columns(policy);
        let narrowed = narrowing(when);
        match policy {
            SchemaChange::Ignore => {
                self.out.note("Refuse a batch that lacks a column.");
                self.refuse(&self.out.text("unselected", &[("narrowed", &narrowed)]));
            }
            SchemaChange::Fail => {
                self.out.note("Refuse any change of columns.");
                self.refuse(&self.out.text("misfits", &[("narrowed", &narrowed)]));
            }
            SchemaChange::AppendNewColumns => {
                self.add_declared_columns();
                self.evolve(when, "coalesce(stored, brought)", "");
            }
            SchemaChange::SyncAllColumns => self.sync_columns(when),
        }

        // A snapshot's batch has its stored types already.
        if !self.is_snapshot {
            if policy != SchemaChange::Fail {
                self.keep_values(&BATCH_TO_STORED);
            }
            self.out.section("conform", &[]);
        }
        self.out.section("name_load", &[]);
        self.drop_later("view delsert_load");
    }

    /// A snapshot matches its rows before it adds columns, so its batch takes the stored types
    /// early.
    pub fn conform_versions(&mut self) {
        self.pair_columns(SchemaChange::AppendNewColumns);
        self.keep_values(&BATCH_TO_STORED);
        self.out.section("conform", &[]);
        self.out.section("restage", &[]);
    }

    /// Unless it is to be ignored, a new column is listed too. If the table fails to get it, the
    /// insert then fails as well.
    fn pair_columns(&mut self, policy: SchemaChange) {
        if !self.drop_later("view delsert_columns") {
            return;
        }

        let ignores_new = policy == SchemaChange::Ignore;
        self.holds_ignored_columns = ignores_new && self.reads_whole_batch;
        if ignores_new && !self.reads_whole_batch {
            self.out.section("pair_stored_columns", &[]);
        } else {
            self.out.section("pair_columns", &[]);
        }
    }

    /// Sets the variable `delsert_names` to the columns that the batch loads.
    pub fn list_columns(&mut self) {
        let loaded = if self.holds_ignored_columns {
            "stored is not null and brought is not null"
        } else {
            "brought is not null"
        };
        self.out.section("list_columns", &[("loaded", loaded)]);
    }

    fn sync_columns(&mut self, when: &[Condition]) {
        self.add_declared_columns();
        self.out.section("widen", &[]);
        self.keep_values(&Conversion {
            table: &self.out.target(),
            from: "stored",
            to: "wide",
            join: JOIN_WIDER,
        });
        self.evolve(when, "if(brought is null, null, wide)", JOIN_WIDER);
        self.drop_later("table delsert_wider");
    }

    /// A contract's columns are added by ALTER, since building the table again would lose its
    /// constraints.
    fn add_declared_columns(&mut self) {
        let target = self.out.target();
        if !self.declared.is_empty() {
            self.out.note("Add the contract's new columns.");
        }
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
        let narrowed = narrowing(when);
        self.out.section(
            "plan_columns",
            &[("wanted", wanted), ("wider", join), ("narrowed", &narrowed)],
        );
        if self.effects.makes_extras_once {
            self.refuse(&self.out.text("constrained", &[]));
        }
        self.out.section("evolve", &[]);
        self.make_indexes();
    }

    /// Fails if the conversion would change a value.
    fn keep_values(&mut self, conversion: &Conversion) {
        self.out.section(
            "find_changed_values",
            &[
                ("table", &DuckDb.literal(conversion.table)),
                ("own", conversion.from),
                ("other", conversion.to),
                ("wider", conversion.join),
            ],
        );
        self.refuse(&self.out.text("changed_values", &[]));
    }
}
