//! The SQL of a dbt snapshot. The batch has the table's own shape: a would-be new version for each source row.

use crate::dialect::Dialect;
use crate::ir::HardDeletes;
use crate::ir::HistoryColumns;
use crate::ir::SnapshotExpressions;
use crate::ir::{BATCH, Placeholder};
use crate::sql::Relation;
use crate::sql::edit::KeyPart;

/// What makes a source row a new version.
pub enum Change {
    Newer,
    /// A difference in one of these columns.
    Listed(Vec<String>),
    /// The same, where the script works out the columns. See [`Placeholder::Changed`].
    Found {
        columns: Vec<String>,
        except: Vec<String>,
    },
}

pub struct History<'a> {
    pub dialect: &'static dyn Dialect,
    pub table: Relation,
    pub key: Vec<KeyPart>,
    pub change: Change,
    pub added: HistoryColumns,
    pub expressions: &'a SnapshotExpressions,
    /// `dbt_valid_to_current`.
    pub open_end: Option<String>,
}

impl History<'_> {
    /// The work table that pairs each current version with its source row.
    pub const MATCHED: &'static str = "matched";
    /// The work table of current versions whose key the source has lost.
    pub const GONE: &'static str = "gone";

    fn work(&self, purpose: &str) -> String {
        self.dialect
            .name_of(&self.dialect.work_table(&self.table, purpose))
    }

    fn is_current(&self, prefix: &str) -> String {
        let valid_to = format!("{prefix}{}", self.dialect.column(&self.added.valid_to));
        self.open_end
            .as_ref()
            .map_or(format!("{valid_to} is null"), |end| {
                format!("({valid_to} is null or {valid_to} = {end})")
            })
    }

    pub fn versions(&self, source: &str) -> String {
        let SnapshotExpressions {
            updated_at,
            version_id,
            ..
        } = self.expressions;
        let never = format!("case when false then {updated_at} end /* a NULL of its type */");
        let valid_to = self
            .open_end
            .as_ref()
            .map_or(never.clone(), |end| format!("coalesce({never}, {end})"));
        let values = [version_id, updated_at, updated_at, &valid_to, "'False'"];
        let added: String = self
            .added
            .all()
            .zip(values)
            .map(|(name, value)| format!(",\n  {value} as {}", self.dialect.column(name)))
            .collect();
        format!("select source.*{added}\nfrom (\n{source}\n) as source")
    }

    /// Fails if `versions`, which should hold one version of each key, holds more.
    pub fn keys_are_unique(&self, node: &str, versions: &Relation) -> String {
        let dialect = self.dialect;
        let key: Vec<String> = self
            .key
            .iter()
            .map(|part| dialect.exactly(&dialect.key_part(part)))
            .collect();
        let versions = dialect.name_of(versions);

        // As in dbt, a version's id does not tell NULL from '', nor ('a|b', 'c') from ('a', 'b|c').
        let repeated = [key.join(", "), dialect.column(&self.added.id)]
            .map(|key| {
                format!("exists (select 1 from {versions} group by {key} having count(*) > 1)")
            })
            .join("\n  or ");
        super::checks::failure_if(
            self.dialect,
            &format!(
                "{node}: the source has several rows for one unique_key, so their history cannot be told apart"
            ),
            &repeated,
        )
    }

    pub fn matched(&self) -> String {
        let (dialect, added) = (self.dialect, &self.added);
        let [id, from] = [&added.id, &added.valid_from].map(|name| dialect.column(name));
        let differs = |name: &String| {
            dialect.differs(
                &format!("t.{}", dialect.column(name)),
                &format!("s.{}", dialect.column(name)),
            )
        };
        let changed = match &self.change {
            Change::Newer => format!("t.{from} < s.{from}"),
            Change::Listed(columns) => columns.iter().map(differs).collect::<Vec<_>>().join(" or "),
            Change::Found { columns, except } => Placeholder::Changed {
                columns: columns.clone(),
                except: except.clone(),
            }
            .marker(),
        };
        let returned = added
            .is_deleted
            .iter()
            .map(|name| format!(" or t.{} = 'True'", dialect.column(name)))
            .collect::<String>();
        let keys: String = self
            .key
            .iter()
            .enumerate()
            .map(|(at, part)| format!(", {} as delsert_key_{at}", dialect.key_part(part)))
            .collect();
        let names: Vec<String> = (0..self.key.len())
            .map(|at| format!("delsert_key_{at}"))
            .collect();
        let pairs = |narrowed: &str, equal: &dyn Fn(&str, &str) -> String| {
            let same: Vec<String> = names
                .iter()
                .map(|name| equal(&format!("t.{name}"), &format!("s.{name}")))
                .collect();
            let source = format!(
                "select source_rows.*{keys} from {} as source_rows",
                self.work(BATCH)
            );
            format!(
                "select t.{id} as stored_id, s.{id} as source_id, s.{from} as ends,\n  case when {changed}{returned} then 1 else 0 end as changed\n\
                 from (select stored_rows.*{keys} from {} as stored_rows where {}) as t\n\
                 join ({}) as s on {}{narrowed}",
                dialect.name_of(&self.table),
                self.is_current(""),
                dialect.for_lookup(&source),
                same.join(" and "),
            )
        };
        // Only `=` is sure to be the key type's own equality.
        let has_null = format!("\nwhere s.{} is null", names.join(" is null or s."));
        format!(
            "{}\nunion all\n{}",
            pairs("", &|a, b| dialect.equal(a, b)),
            pairs(&has_null, &|a, b| dialect.same(a, b))
        )
    }

    /// A work table, or a query on one, as something to join with.
    fn lookup(&self, columns: &str, from: &str) -> String {
        format!(
            "({})",
            self.dialect
                .for_lookup(&format!("select {columns} from {from}"))
        )
    }

    pub fn gone(&self) -> String {
        let not_recorded = self
            .added
            .is_deleted
            .iter()
            .map(|name| {
                format!(
                    " and coalesce(t.{}, '') <> 'True'",
                    self.dialect.column(name)
                )
            })
            .collect::<String>();
        let (table, matched, id) = (
            self.dialect.name_of(&self.table),
            self.lookup("stored_id", &self.work(Self::MATCHED)),
            self.dialect.column(&self.added.id),
        );
        format!(
            "select t.* from {table} as t left join {matched} as m on m.stored_id = t.{id}\nwhere m.stored_id is null and {}{not_recorded}",
            self.is_current("t.")
        )
    }

    /// Closes the versions that ended, records deletions, and leaves in the batch only what is to be inserted.
    pub fn changes(&self) -> Vec<String> {
        let (dialect, added, now) = (self.dialect, &self.added, &self.expressions.now);
        let [id, updated_at, from, to] = [
            &added.id,
            &added.updated_at,
            &added.valid_from,
            &added.valid_to,
        ]
        .map(|name| dialect.column(name));
        let (table, batch, matched, gone) = (
            dialect.name_of(&self.table),
            self.work(BATCH),
            self.work(Self::MATCHED),
            self.work(Self::GONE),
        );
        let ended = format!(
            "m.changed = 1 and t.{id} = m.stored_id and {}",
            self.is_current("t.")
        );
        let mut statements = vec![
            dialect.update_from(
                &table,
                "t",
                &[(to.clone(), "m.ends".into())],
                &format!("{} as m", self.lookup("*", &matched)),
                &ended,
            ),
            format!(
                "delete from {batch} where {id} in (select * from {} as same)",
                self.lookup("source_id", &format!("{matched} where changed = 0"))
            ),
        ];
        if added.hard_deletes != HardDeletes::Ignore {
            statements.push(format!(
                "update {table} set {to} = {now}\nwhere {id} in (select * from {} as gone) and {}",
                self.lookup(&id, &gone),
                self.is_current("")
            ));
        }
        if let Some(is_deleted) = added.is_deleted.as_ref().map(|name| dialect.column(name)) {
            statements.push(format!(
                "update {gone}\nset {id} = {}, {updated_at} = {now}, {from} = {now}, {is_deleted} = 'True'",
                self.expressions.deletion_id
            ));
            statements.push(format!("insert into {table} select * from {gone}"));
        }
        statements
    }
}
