//! The SQL of a dbt snapshot.
//!
//! The batch has the table's own shape: a would-be new version for each source row. In the queries
//! here, `t` is a stored version and `s` is a row of the batch.

use super::checks::failure_if;
use super::{Standard, filled};
use crate::ir::{
    Change, Enclosure, HardDeletes, History, Piece, Placeholder, Sql, Table, WorkTable,
};
use crate::sql::folded;

/// The room for a comparison, after the word that leads to it.
const WIDEST_TEST: usize = 105;

/// One of the statements that make up [`Step::CloseVersions`](crate::ir::Step::CloseVersions).
pub struct RowChange {
    /// `insert`, `update` or `delete`.
    pub verb: &'static str,
    /// The name of the table that it changes.
    pub table: String,
    pub sql: Sql,
}

impl Standard<'_> {
    /// A condition: the version has not ended. `prefix` qualifies its column.
    fn is_current(&self, history: &History, prefix: &str) -> String {
        let valid_to = format!("{prefix}{}", self.dialect.column(&history.added.valid_to));
        match &history.open_end {
            Some(end) => format!("({valid_to} is null or {valid_to} = {})", end.as_str()),
            None => format!("{valid_to} is null"),
        }
    }

    /// A query on a work table, as something to join with.
    fn lookup(&self, columns: &str, from: &str) -> String {
        let query = format!("select {columns} from {from}");
        format!("({})", self.dialect.for_lookup(&query))
    }

    pub(super) fn versions(&self, history: &History, source: Sql) -> Sql {
        let updated_at = Sql::from(&history.expressions.updated_at);
        let mut valid_to = updated_at
            .clone()
            .between("case when false then ", " end /* a NULL of its type */");
        if let Some(end) = &history.open_end {
            valid_to = valid_to.then(", ").then(end).between("coalesce(", ")");
        }
        let values = [
            Sql::from(&history.expressions.version_id),
            updated_at.clone(),
            updated_at,
            valid_to,
            Sql::from("'False'"),
        ];

        let mut query = Sql::from("select source.*");
        for (name, value) in history.added.all().zip(values) {
            let alias = format!(" as {}", self.dialect.column(name));
            query = query.then(value.between(",\n  ", &alias));
        }
        query.then(source.between("\nfrom (\n", "\n) as source"))
    }

    /// Fails if `versions`, which should hold one version of each key, holds more.
    pub fn keys_are_unique(&self, history: &History, versions: &str) -> String {
        let dialect = self.dialect;

        let repeats = |key: &str| {
            format!("exists (select 1 from {versions}\n  group by {key} having count(*) > 1)")
        };
        let key: Vec<String> = history
            .key
            .iter()
            .map(|part| dialect.exactly(&dialect.key_part(part)))
            .collect();

        // As in dbt, a version's id does not tell NULL from '', nor ('a|b', 'c') from ('a', 'b|c').
        let id = dialect.column(&history.added.id);
        let condition = format!("{}\n  or {}", repeats(&filled(key, ", ")), repeats(&id));
        let message = format!(
            "{}: the source has several rows for one unique_key, \
             so their history cannot be told apart",
            self.plan.name
        );
        failure_if(dialect, &message, &condition)
    }

    /// A condition: the row `s` is a new version of `t`.
    fn has_changed(&self, history: &History) -> Sql {
        let dialect = self.dialect;
        let differs = |name: &String| {
            let column = dialect.column(name);
            let test = dialect.differs(&format!("t.{column}"), &format!("s.{column}"));
            folded(&test, dialect.syntax(), WIDEST_TEST)
        };

        let changed: Sql = match &history.change {
            Change::Newer => {
                let from = dialect.column(&history.added.valid_from);
                format!("t.{from} < s.{from}").into()
            }
            Change::Listed(columns) => {
                let tests: Vec<String> = columns.iter().map(differs).collect();
                tests.join("\n    or ").into()
            }
            Change::Found { columns, except } => {
                let placeholder = Placeholder::Changed {
                    columns: columns.clone(),
                    except: except.clone(),
                };
                Piece::Value(placeholder, Enclosure::Nothing).into()
            }
        };

        // A key that has come back is a new version, whatever its columns hold.
        match &history.added.is_deleted {
            Some(name) => changed.then(format!("\n    or t.{} = 'True'", dialect.column(name))),
            None => changed,
        }
    }

    pub(super) fn matched_versions(&self, history: &History) -> Sql {
        let dialect = self.dialect;
        let mut keys = vec![];
        let mut equal = vec![];
        let mut same = vec![];
        let mut null_tests = vec![];
        for (at, part) in history.key.iter().enumerate() {
            let stored = format!("t.delsert_key_{at}");
            let brought = format!("s.delsert_key_{at}");
            keys.push(format!("{} as delsert_key_{at}", dialect.key_part(part)));
            equal.push(dialect.equal(&stored, &brought));
            let is_same = dialect.same(&stored, &brought);
            same.push(folded(&is_same, dialect.syntax(), WIDEST_TEST));
            null_tests.push(format!("{brought} is null"));
        }

        let keys = filled(keys, ", ");
        let id = dialect.column(&history.added.id);
        let from = dialect.column(&history.added.valid_from);
        let table = self.name(Table::Target);
        let batch = self.work(WorkTable::Batch);
        let is_current = self.is_current(history, "");
        let source = dialect.for_lookup(&format!(
            "select source_rows.*, {keys}\n  from {batch} as source_rows"
        ));
        let head = format!(
            "select t.{id} as stored_id, s.{id} as source_id, s.{from} as ends,\n  case when "
        );
        let tail = format!(
            "
  then 1 else 0 end as changed
from (select stored_rows.*, {keys}
  from {table} as stored_rows
  where {is_current}) as t
join ({source}) as s
  on "
        );
        let pairs_on = self.has_changed(history).between(&head, &tail);

        // Only `=` is sure to be the key type's own equality, so keys with a NULL are paired apart.
        pairs_on
            .clone()
            .then(equal.join("\n  and "))
            .then("\nunion all\n")
            .then(pairs_on)
            .then(same.join("\n  and "))
            .then(format!("\nwhere {}", filled(null_tests, " or ")))
    }

    pub(super) fn gone_versions(&self, history: &History) -> Sql {
        let table = self.name(Table::Target);
        let matched = self.lookup("stored_id", &self.work(WorkTable::Matched));
        let id = self.dialect.column(&history.added.id);
        let query = Sql::from(format!(
            "select t.* from {table} as t\nleft join {matched} as m on m.stored_id = t.{id}\n\
             where m.stored_id is null and {}",
            self.is_current(history, "t.")
        ));

        // A deletion that is on record already is not recorded again.
        let Some(is_deleted) = &history.added.is_deleted else {
            return query;
        };
        let is_deleted = self.dialect.column(is_deleted);
        query.then(format!(" and coalesce(t.{is_deleted}, '') <> 'True'"))
    }

    /// The statements of the step. On an engine with no IF, they change nothing unless `guard`
    /// holds.
    pub fn close_versions(&self, history: &History, guard: Option<&str>) -> Vec<RowChange> {
        let dialect = self.dialect;
        let id = dialect.column(&history.added.id);
        let valid_to = dialect.column(&history.added.valid_to);
        let table = self.name(Table::Target);
        let batch = self.work(WorkTable::Batch);
        let matched = self.work(WorkTable::Matched);
        let guarded = |test: String| match guard {
            Some(guard) => format!("{guard}\n  and ({test})"),
            None => test,
        };

        let is_current = self.is_current(history, "t.");
        let close_changed = dialect.update_from(
            &table,
            "t",
            &[(valid_to.clone(), "m.ends".into())],
            &format!("{} as m", self.lookup("*", &matched)),
            &guarded(format!(
                "m.changed = 1 and t.{id} = m.stored_id and {is_current}"
            )),
        );
        let unchanged = self.lookup("source_id", &format!("{matched} where changed = 0"));
        let is_unchanged = guarded(format!("{id} in (select * from\n  {unchanged} as same)"));
        let drop_unchanged = format!("delete from {batch}\nwhere {is_unchanged}");
        let mut changes = vec![
            RowChange::new("update", &table, close_changed.into()),
            RowChange::new("delete", &batch, drop_unchanged.into()),
        ];

        if history.added.hard_deletes != HardDeletes::Ignore {
            let gone = self.lookup(&id, &self.work(WorkTable::Gone));
            let is_current = self.is_current(history, "");
            let is_gone = guarded(format!(
                "{id} in (select * from\n  {gone} as gone)\n  and {is_current}"
            ));
            let close_gone = Sql::from(&history.expressions.now).between(
                &format!("update {table}\nset {valid_to} = "),
                &format!("\nwhere {is_gone}"),
            );
            changes.push(RowChange::new("update", &table, close_gone));
        }
        changes.extend(self.record_deletions(history, guard));
        changes
    }

    /// Turns each version that is gone into the record of its deletion, and inserts that.
    fn record_deletions(&self, history: &History, guard: Option<&str>) -> Vec<RowChange> {
        let added = &history.added;
        let Some(is_deleted) = &added.is_deleted else {
            return vec![];
        };
        let column = |name| self.dialect.column(name);
        let table = self.name(Table::Target);
        let gone = self.work(WorkTable::Gone);

        let mut mark = Sql::from(format!("update {gone}\nset {} = ", column(&added.id)))
            .then(&history.expressions.deletion_id)
            .then(format!(",\n  {} = ", column(&added.updated_at)))
            .then(&history.expressions.now)
            .then(format!(",\n  {} = ", column(&added.valid_from)))
            .then(&history.expressions.now)
            .then(format!(",\n  {} = 'True'", column(is_deleted)));
        let mut rows = format!("select * from {gone}");
        if let Some(guard) = guard {
            mark = mark.then(format!("\nwhere {guard}"));
            rows += &format!(" where {guard}");
        }

        vec![
            RowChange::new("update", &gone, mark),
            RowChange::new(
                "insert",
                &table,
                format!("insert into {table}\n{rows}").into(),
            ),
        ]
    }
}

impl RowChange {
    fn new(verb: &'static str, table: &str, sql: Sql) -> Self {
        Self {
            verb,
            table: table.to_owned(),
            sql,
        }
    }
}
