//! What stops a MySQL relation from losing a column.

use super::session::Session;
use crate::ir::WorkTable;

impl Session<'_> {
    /// Fails if a view needs a stored column that the work table lacks.
    pub(super) fn refuse_lost_columns(&mut self, table: WorkTable) {
        let stored = self.stored_columns();
        let values = [("stored", &*stored), ("brought", &self.work_columns(table))];
        self.out.section("lost_columns", &values);
        self.refuse_broken_views(&stored);
    }

    /// Fails if a view that this run does not build again reads a column in `@lost`. The table
    /// `stored` lists the relation's columns.
    pub(super) fn refuse_broken_views(&mut self, stored: &str) {
        self.needs.asks_rebuilt = true;

        let target = self.target_text();
        self.explain(
            "No other view may read a column that is lost, by the relation's name or by an alias.",
        );
        self.out.sql(&format!("set @target = {target}"));
        self.out.sql("set @aliased = concat(@target, ' `')");
        self.refuse_dependents(&self.out.text("broken_views", &[("stored", stored)]));
    }

    /// Fails if a unique index would lose some of its columns, which are in `@lost`.
    pub(super) fn refuse_narrowed_keys(&mut self) {
        let is_target = self.is_target();
        self.explain("A unique index that loses a column would refuse rows that it took before.");
        self.refuse_dependents(&self.out.text("narrowed_keys", &[("is_target", &is_target)]));
    }

    /// Fails if a column is lost, and the query `dependents` names something that needs it.
    fn refuse_dependents(&mut self, dependents: &str) {
        let start = format!("{} cannot lose a column under ", self.out.plan.relation);
        let message = [&*start, "; change that first"];
        self.refuse_names("@ok and @lost <> ''", message, dependents);
    }
}
