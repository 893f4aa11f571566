//! Loading a staged batch into the stored table.

use super::Postgres;
use super::block::Block;
use super::routines::Name;
use super::values::{Quote, array};
use crate::dialect::{Dialect, standard};
use crate::ir::{EventRange, Load, NullKeys, SchemaChange, Sql, Updated};
use crate::sql::{WIDEST_LINE, folded};

/// The margin of an argument's second line, past the margin of its call.
const CONTINUED: &str = "    ";

impl Block<'_> {
    pub fn fit_columns(&mut self, policy: SchemaChange) {
        let policy = format!("on_schema_change => '{}'", policy.name());

        self.declare("columns", "text[]");
        self.start_call("columns :=", Name::FitColumns, &["target", &policy]);
        self.pass_rebuilt_next();
        self.end_call();
    }

    pub fn replace(&mut self, load: &Load) {
        let mut settings = key_arguments(load);
        settings.extend(predicate_argument(load));
        self.replace_rows(&settings, &self.deletion_by_key(load));
    }

    pub fn replace_all(&mut self) {
        self.replace_rows(&[], &format!("delete from {}", self.target()));
    }

    /// The routine has seen that the batch has the key, so the subquery cannot take one of its
    /// names for the table's.
    fn deletion_by_key(&self, load: &Load) -> String {
        let key = key_parts(load).join(", ");
        let new_line = format!("\n{}{CONTINUED}", self.margin());

        let stored = format!("where ({key})");
        let brought = format!("in (select {key} from pg_temp.delsert_batch)");
        let width = new_line.len() + stored.len() + brought.len() + "$sql$,".len();
        let gap = if width > WIDEST_LINE { &new_line } else { " " };

        let target = self.target();
        let deletion =
            format!("delete from {target} as dbt_internal_dest{new_line}{stored}{gap}{brought}");
        let deletion = folded(&deletion, Postgres.syntax(), WIDEST_LINE - "$sql$,".len());
        match &load.predicate {
            Some(predicate) => format!("{deletion}{new_line}and {predicate}"),
            None => deletion,
        }
    }

    /// Hands the delete and the insert to the routine that guards them, and then drops the batch.
    fn replace_rows(&mut self, settings: &[String], deletion: &str) {
        let insertion = format!(
            "insert into {} (%1$s)\n{}{CONTINUED}\
             overriding system value select %1$s from pg_temp.delsert_batch",
            self.target().replace('%', "%%"),
            self.margin()
        );

        self.start_load(Name::ReplaceRows, settings);
        self.start_argument("deletion => ");
        self.text(Quote::Sql, &standard::quoting_config(&Postgres, deletion));
        self.start_argument("insertion => ");
        self.text(Quote::Sql, &insertion.into());
        self.end_call();
        self.has_dropped_batch = true;
    }

    pub fn merge(&mut self, load: &Load, updated: &Updated) {
        let mut settings = key_arguments(load);
        settings.extend(predicate_argument(load));
        match updated {
            Updated::AllBut(names) if names.is_empty() => {}
            Updated::AllBut(names) => settings.push(format!("spared => {}", array(names))),
            Updated::Only(names) => settings.push(format!("updated => {}", array(names))),
        }

        self.start_load(Name::MergeBatch, &settings);
        self.end_call();
    }

    fn start_load(&mut self, procedure: Name, settings: &[String]) {
        let mut arguments = vec!["target", "columns"];
        arguments.extend(settings.iter().map(String::as_str));
        self.start_call("call", procedure, &arguments);
    }

    pub fn replace_window(&mut self, range: &EventRange) {
        let delete = Sql::from(format!("delete from {} where ", self.target()));
        self.execute_sql(&delete.then(standard::is_in_batch(&range.column)));
        self.count_rows("deleted");
        self.insert_batch();
        self.count_rows("inserted");
    }

    pub fn append(&mut self) {
        self.declare("inserted", "bigint");
        self.insert_batch();
        self.line("get diagnostics inserted = row_count;");
        self.line("raise notice '%: inserted %', target, inserted;");

        let routine = self.routine(Name::CountRows);
        self.unrecorded_line(&format!("call {routine}(inserted, 0);"));
    }

    fn insert_batch(&mut self) {
        let insert =
            "insert into %s (%s) overriding system value select %2$s from pg_temp.delsert_batch";
        self.line(&format!("execute format('{insert}',"));
        self.line("  target, array_to_string(columns, ', '));");
    }
}

fn key_parts(load: &Load) -> Vec<String> {
    load.key
        .iter()
        .map(|part| Postgres.key_part(part))
        .collect()
}

/// The arguments that say what the key is, and how it is matched.
fn key_arguments(load: &Load) -> Vec<String> {
    let null_keys = match load.null_keys {
        NullKeys::Guarded => "guarded",
        NullKeys::Grouped => "grouped",
        NullKeys::Match => "match",
        NullKeys::Distinct => "distinct",
    };

    let mut arguments = vec![
        format!("unique_key => {}", array(key_parts(load))),
        format!("null_keys => '{null_keys}'"),
    ];
    if !load.indexes_key {
        arguments.push("may_index => false".to_owned());
    }
    arguments
}

fn predicate_argument(load: &Load) -> Option<String> {
    let predicate = load.predicate.as_ref()?.to_string();
    Some(format!("predicate => {}", Postgres.literal(&predicate)))
}
