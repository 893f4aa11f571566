//! Loading a batch on MySQL: fitting the columns, then changing the rows.

use super::MySql;
use super::steps::Session;
use crate::dialect::{Dialect, standard};
use crate::sql;
use crate::sql::edit::KeyPart;
use crate::step::{BATCH, Condition, Load, SchemaChange, Updated};

impl Session<'_> {
    pub(super) fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
        let relation = &self.out.plan.relation;
        let engine = self.out.text("not_transactional", &[("is_target", &self.is_target())]);
        self.check(
            when,
            &standard::names_found(
                &MySql,
                [&format!("{relation} is a table of "), " and not of InnoDB, so a failure could not be undone"],
                &engine,
            ),
        );
        let retyped = (policy == SchemaChange::Fail).then(|| MySql.breaks_contract("a.col_type", "b.col_type"));
        if let Some(query) =
            standard::column_changes(&MySql, [relation, &self.out.work_table(BATCH)], policy, true, retyped.as_deref())
        {
            self.check(when, &query);
        }
        let (t, b, syncs) = (self.column("t"), self.column("b"), policy == SchemaChange::SyncAllColumns);
        let [pairs, left_pairs, right_pairs] = ["join", "left join", "right join"].map(|join| self.pairs(join));
        let rules = ["wider_text"]
            .into_iter()
            .chain(syncs.then_some("wider_number"))
            .map(|rule| self.out.text(rule, &[]))
            .collect::<Vec<_>>()
            .join("\n    ");
        let (wider, attributes, differing) = (
            format!("case {rules} end"),
            self.out.text("attributes", &[]),
            format!(
                "{pairs} where t.column_type <> b.column_type and not (t.data_type regexp 'varchar|text' and b.data_type regexp 'char|text')"
            ),
        );
        let values = [
            ("t", &*t),
            ("b", &b),
            ("pairs", &pairs),
            ("left_pairs", &left_pairs),
            ("right_pairs", &right_pairs),
            ("wider", &wider),
            ("attributes", &attributes),
            ("differing", &differing),
        ];
        let kinds = [("widened", true), ("added", syncs || policy == SchemaChange::AppendNewColumns)];
        let changes: Vec<String> =
            kinds.into_iter().filter(|(_, applies)| *applies).map(|(kind, _)| self.out.text(kind, &values)).collect();
        self.out.sql(&format!("set @changes = concat_ws(', ',\n  {})", changes.join(",\n  ")));
        self.alter(when, &self.out.target());

        self.out.section("retyped_list", &values);
        let (fit, batch) = (self.work("temporary table", "fit"), self.out.work(BATCH));
        let around = |before: String, variable: &str, after: String| {
            format!("concat({}, {variable}, {})", MySql.literal(&before), MySql.literal(&after))
        };
        let nullable = format!(
            " from (select 1) as one left join {} as t on false left join {batch} as b on false limit 0",
            self.out.target()
        );
        let message =
            MySql.literal(&format!(" in {relation} would be changed by its type; alter the column or cast it"));
        for statement in [
            around(format!("create temporary table {fit} as select "), "@retyped", nullable),
            around(format!("insert ignore into {fit} select "), "@doubled", format!(" from {batch}")),
            around(
                "set @problem = (select concat('a value of ', max(case ".into(),
                "@changed",
                format!(" end), {message}) from {fit})"),
            ),
        ] {
            self.execute(when, "@retyped is not null", &statement);
        }
        self.out.section("shared_columns", &values);
        self.lost_columns = syncs.then(|| self.out.text("dropped", &values));
    }

    fn prepare(&mut self, when: &[Condition], load: &Load, updated: Option<&Updated>) {
        let (_, keys, _) = self.out.key(load);
        // On the batch alone, so that a key which it lacks is an error.
        self.run(
            when,
            &format!(
                "set @batch_rows = (select count(*) from (select {keys} from {} limit 1000000) as batch)",
                self.out.work(BATCH)
            ),
        );
        if load.indexes_key && load.key.len() <= 8 && load.key.iter().all(|part| matches!(part, KeyPart::Column(_))) {
            let names = load
                .key
                .iter()
                .map(|part| MySql.literal(&part.as_written().to_lowercase()))
                .collect::<Vec<_>>()
                .join(", ");
            let name = format!("delsert_key_{}", &sql::digest(&names)[..8]);
            self.out.section(
                "key_index",
                &[
                    ("name", &name),
                    ("t", &self.column("t")),
                    ("names", &names),
                    ("count", &load.key.len().to_string()),
                    ("is_target", &self.is_target()),
                ],
            );
            // Without the index, a merge scans the table once for each row of the batch.
            let rows = if updated.is_some() { "500" } else { "10 * @batch_rows + 10000" };
            let is_large = format!(
                "concat({}, {rows}, ', 1), @changes, null)')",
                MySql.literal(&format!("set @changes = if(exists (select 1 from {} limit ", self.out.target()))
            );
            self.execute(when, "@changes is not null", &is_large);
            self.alter(when, &self.out.target());
        }
        self.out.load_checks(load, updated).iter().for_each(|query| self.check(when, query));
    }

    pub(super) fn replace(&mut self, when: &[Condition], load: &Load) {
        self.prepare(when, load, None);
        let (parts, keys, names) = self.out.key(load);
        // An alias in a DELETE needs a current database, so there is one only for predicates.
        let (target, matching) = (self.out.target(), self.out.matching(load, names.iter().zip(&parts)));
        let (deleted, table) = if load.predicate.is_some() {
            ("DBT_INTERNAL_DEST".into(), format!("{target} as DBT_INTERNAL_DEST"))
        } else {
            (target.clone(), target)
        };
        self.run(when, &format!("\n  delete {deleted} from {table}\n  join (select distinct {keys} from {}) as batch_keys on {matching}", self.out.work(BATCH)));
        self.insert(when, &self.out.work(BATCH));
    }

    pub(super) fn insert(&mut self, when: &[Condition], source: &str) {
        let [into, from] = [format!("insert into {} (", self.out.target()), format!(" from {source}")]
            .map(|text| MySql.literal(&text));
        self.execute(when, "", &format!("concat({into}, @columns, ') select ', @columns, {from})"));
    }

    pub(super) fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) {
        self.prepare(when, load, Some(updated));
        let (fresh, target, batch, matching) = (
            self.work("temporary table", "unmatched"),
            self.out.target(),
            self.out.work(BATCH),
            self.out.merge_condition(load),
        );
        let unmatched = format!(
            "select * from {batch} as DBT_INTERNAL_SOURCE\n  where not exists (select 1 from {target} as DBT_INTERNAL_DEST where {matching})"
        );
        self.execute(when, "", &MySql.literal(&format!("create temporary table {fresh} as {unmatched}")));
        let (Updated::Only(names) | Updated::AllBut(names)) = updated;
        let names = names
            .iter()
            .map(|name| MySql.literal(&name.to_lowercase()))
            .chain(["''".into()])
            .collect::<Vec<_>>()
            .join(", ");
        let (column, not) = (self.column("t"), if matches!(updated, Updated::AllBut(_)) { "not " } else { "" });
        self.out.sql(&format!("set @changes = (select group_concat('DBT_INTERNAL_DEST.', {column}, ' = DBT_INTERNAL_SOURCE.', {column})\n  from {} where lower(t.column_name) {not}in ({names}))", self.pairs("join")));
        let update =
            MySql.update_from(&target, "DBT_INTERNAL_DEST", &[], &format!("{batch} as DBT_INTERNAL_SOURCE"), &matching);
        self.execute(when, "@changes <> ''", &format!("concat({}, @changes)", MySql.literal(&update)));
        self.insert(when, &fresh);
    }
}
