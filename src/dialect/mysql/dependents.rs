//! What depends on a MySQL relation, and may stop it from losing a column or a row.

use super::catalog;
use super::session::Session;
use crate::ir::WorkTable;
use crate::sql::Relation;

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

        let target = self.stored_target();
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

    /// Writes a section that finds the foreign keys to the relation, unless `@unreferenced` holds.
    ///
    /// MariaDB opens every table of the server for that. A run, which would do so for each node,
    /// first asks InnoDB whether there is any such key.
    pub(super) fn seek_foreign_keys(&mut self, section: &str) {
        let relation = &self.out.plan.relation;
        let values = [
            ("is_target", &*self.is_target()),
            ("stored_target", &self.stored_target()),
            ("refers_to_target", &catalog::refers_to(relation)),
        ];

        let Some(file) = file_of(relation) else {
            self.out.section(section, &values);
            return;
        };
        self.out.in_run("ask_innodb", &[("file", &file)]);
        self.out.section(section, &values);
        self.out.in_run("forget_innodb", &[]);
    }

    /// Fails if a column is lost, and the query `dependents` names something that needs it.
    fn refuse_dependents(&mut self, dependents: &str) {
        let start = format!("{} cannot lose a column under ", self.out.plan.relation);
        let message = [&*start, "; change that first"];
        self.refuse_names("@ok and @lost <> ''", message, dependents);
    }
}

/// InnoDB's name for a table, in lower case, if none of its characters is encoded there. A name that
/// Windows reserves also gets `@@@`. <https://mariadb.com/kb/en/identifier-to-file-name-mapping/>
fn file_of(relation: &Relation) -> Option<String> {
    let is_plain = |name: &str| {
        name.bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'_')
    };
    if !is_plain(&relation.schema) || !is_plain(&relation.identifier) {
        return None;
    }
    Some(format!("{}/{}", relation.schema, relation.identifier).to_ascii_lowercase())
}
