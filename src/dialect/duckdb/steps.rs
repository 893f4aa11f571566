//! Each step for DuckDB.

use super::values::{self, test};
use super::{DuckDb, WORDING};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::{Dialect, Part, Script, standard};
use crate::sql::RelationKind;
use crate::step::{
    self, BATCH, Build, Condition, Content, Guarded, Index, Load, Plan, SchemaChange, Step, Updated, Window,
};

pub(super) struct Transaction<'a> {
    pub out: Writer<'a>,
    pub reads_run: bool,
    /// Inside a microbatch: the length of a batch.
    pub period: Option<&'static str>,
    /// The first build and later runs have the same query.
    shares_query: bool,
    /// The table has been made, empty, if it was missing.
    made_early: bool,
    /// The project's indexes, which a change of columns would lose.
    indexes: &'a [Index],
    noted_indexes: bool,
    /// The columns of its contract, with their types.
    declared: &'a [(String, String)],
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Guarded<Step>], script: &mut Script) -> Result<()> {
    let (mut opening, mut body) = (Script::default(), Script::default());
    let out = Writer::new(&DuckDb, &WORDING, Layout::Leading, plan, &mut body);
    let shares_query = step::shared_query(steps).is_some();
    let mut transaction = Transaction {
        out,
        reads_run: false,
        period: None,
        shares_query,
        made_early: false,
        indexes: &[],
        noted_indexes: false,
        declared: &[],
    };
    transaction.out.section("begin", &[]);
    std::mem::swap(transaction.out.script, &mut opening);
    if builds {
        transaction.out.statement("create schema if not exists {{schema}}", &[]);
        transaction.out.statement(
            "-- Two runs at once would both make this schema, so it is the lock too.\ncreate schema {{decoy}}",
            &[("decoy", &transaction.decoy())],
        );
    }
    if builds || step::asks_stored(steps) {
        transaction.out.section("inspect", &[("kind", &DuckDb.kind_of(&plan.relation))]);
    }
    transaction.steps(steps)?;
    // What a project hook sets up, such as a secret or a setting, is meant for the whole run.
    if builds {
        let reset = |name: &str| {
            (!name.eq_ignore_ascii_case("variable") && !name.eq_ignore_ascii_case("global"))
                .then(|| format!("reset {}", if name.eq_ignore_ascii_case("time") { "timezone" } else { name }))
        };
        transaction
            .out
            .session_cleanup(steps, "drop", reset)
            .iter()
            .for_each(|statement| transaction.out.sql(statement));
        transaction.out.sql(&format!("drop schema {} cascade", transaction.decoy()));
    }
    transaction.out.commit();
    if transaction.reads_run {
        opening.parts.insert(0, Part::ReadsRun);
        opening.push(&format!("; {}\n", values::OWN_RUN));
    }
    [opening, body].into_iter().for_each(|part| script.append(part));
    Ok(())
}

impl<'a> Transaction<'a> {
    fn decoy(&self) -> String {
        let relation = &self.out.plan.relation;
        DuckDb.name_of(&crate::sql::Relation { schema: relation.work_name("decoy"), ..relation.sibling(String::new()) })
    }

    /// A section, with the values that those about the table itself share.
    fn section(&mut self, name: &str, more: &[(&str, &str)]) {
        let (relation, decoy) = (&self.out.plan.relation, self.decoy());
        let [target_text, schema_path, decoy_path] =
            [self.out.target(), DuckDb.name_of(&relation.sibling(String::new())), decoy.clone()]
                .map(|name| DuckDb.literal(&name));
        let is_target = DuckDb.is_relation(relation, "table_name");
        let shared = [
            ("decoy", &*decoy),
            ("target_text", &target_text),
            ("schema_path", &schema_path),
            ("decoy_path", &decoy_path),
            ("is_target", &is_target),
        ];
        self.out.section(name, &[more, &shared].concat());
    }

    fn check(&mut self, when: &[Condition], query: &str, may_warn: bool) {
        let period = self.period.take();
        let is_late = step::has_holes(query)
            || when.iter().any(|condition| condition.question != step::Question::Stored)
            || query.contains("with asked");
        let query = match is_late {
            true => self.chosen(
                when,
                &vec![Guarded::always(query.to_owned())],
                Some("select 0 as failed, '' as message limit 0"),
            ),
            false => query.to_owned(),
        };
        self.period = period;
        self.out.section(
            if may_warn { "report" } else { "check" },
            &[("query", &format!("\n{query}\n")), ("when", &all_of(when, test).unwrap_or("true".into()))],
        );
    }

    fn steps(&mut self, steps: &'a [Guarded<Step>]) -> Result<()> {
        let early = flat::early_build(steps);
        for (at, Guarded { when, item }) in steps.iter().enumerate() {
            if let Some((_, build)) = early.filter(|(first_use, _)| *first_use == at) {
                self.make_empty(build)?;
            }
            self.step(when, item)?;
        }
        Ok(())
    }

    fn step(&mut self, when: &[Condition], step: &'a Step) -> Result<()> {
        let condition = all_of(when, test);
        match step {
            Step::Run(sql) => self.out.sql(&self.out.conditional(sql, condition.as_deref())?),
            Step::Fetch(fetch) => self.fetch(when, fetch),
            Step::Check { query, may_warn } => self.check(when, query, *may_warn),
            Step::Protect(message) => self.check(&[step::LATER_RUN], &standard::failure(&DuckDb, message), false),
            Step::Build(build) => self.build(when, build)?,
            Step::Stage { table, query } => {
                let query = self.chosen(when, query, None);
                self.out.statement(
                    "create temp table delsert_{{name}} as\n{{query}}",
                    &[("name", table), ("query", &query)],
                );
            }
            Step::Declare { table, columns } => {
                self.declared = columns;
                self.out.sql(&format!(
                    "create temp table delsert_{table} ({})",
                    standard::table_elements(&DuckDb, columns, &[])
                ));
            }
            Step::Reconcile(policy) => self.reconcile(when, *policy),
            Step::Replace(load) => self.replace(when, load),
            Step::Merge(load, updated) => self.merge(when, load, updated),
            Step::ReplaceWindow(range) => {
                self.section(
                    "delete_window",
                    &[
                        ("column", &range.column),
                        ("period", self.period.unwrap_or("day")),
                        ("when", &condition.unwrap_or("true".into())),
                    ],
                );
                self.insert(BATCH);
            }
            Step::ReplaceAll => {
                self.out.sql(&format!(
                    "delete from {} where {}",
                    self.out.target(),
                    condition.unwrap_or("true".into())
                ));
                self.insert(BATCH);
            }
            Step::Fill { table, rows } => {
                self.out.rows(rows, &format!("insert into {} values", self.out.work(table)), "")
            }
            Step::Append(_) => self.insert(BATCH),
            Step::Drop(table) => self.out.sql(&format!("drop table {}", self.out.work(table))),
            Step::Batches(window, steps) => self.batches(window, steps)?,
            Step::CarryOver if self.noted_indexes => {
                let lost = self
                    .out
                    .text("lost_indexes", &[("is_target", &DuckDb.is_relation(&self.out.plan.relation, "table_name"))]);
                let message = [
                    &*format!("rebuilding {} would lose the index ", self.out.plan.relation),
                    "; make it in a post-hook or with `indexes`, or drop it or the table",
                ];
                self.check(&[], &standard::names_found(&DuckDb, message, &lost), false);
            }
            Step::CarryOver => {}
            Step::Revoke | Step::Grant(_) => return Err(self.out.lacks("`grants`")),
            Step::Comment(comments) => self.out.comment(comments),
            Step::Commit => ["commit", "begin"].into_iter().for_each(|statement| self.out.sql(statement)),
        }
        Ok(())
    }

    fn make_empty(&mut self, build: &Build) -> Result<()> {
        self.section("drop_other_kind", &[("other", "view")]);
        match (&build.definition, &build.content) {
            (Some(it), _) => self.out.sql(&format!(
                "create table if not exists {} ({})",
                self.out.target(),
                standard::table_elements(&DuckDb, &it.columns, &it.constraints)
            )),
            (None, Content::Query(query)) => {
                let query = self.chosen(&[step::FIRST_BUILD], query, Some("select 0"));
                self.out.statement(
                    "create table if not exists {{target}} as select * from (\n{{query}}\n) limit 0",
                    &[("query", &query)],
                );
            }
            (None, Content::Rows(_)) => return Err(self.out.lacks("a seed without columns")),
        }
        self.made_early = true;
        Ok(())
    }

    fn build(&mut self, when: &[Condition], build: &'a Build) -> Result<()> {
        let (is_first, target) = (!when.is_empty(), self.out.target());
        self.indexes = &build.indexes;
        if is_first && build.definition.is_some() && !self.made_early {
            self.make_empty(build)?;
        } else if !self.made_early {
            self.section(
                "drop_other_kind",
                &[("other", if build.kind == RelationKind::View { "table" } else { "view" })],
            );
        }
        self.noted_indexes = !is_first && build.kind == RelationKind::Table;
        if self.noted_indexes {
            self.section("note_indexes", &[]);
        }
        // Under a contract, the keys are the contract's to change.
        if self.noted_indexes && self.declared.is_empty() {
            self.section("note_keys", &[]);
        }
        let elements = build.definition.as_ref().map(|it| {
            format!(
                "create or replace table {target} ({})",
                standard::table_elements(&DuckDb, &it.columns, &it.constraints)
            )
        });
        match (&build.content, elements) {
            (Content::Rows(rows), create) => {
                create.iter().for_each(|create| self.out.sql(create));
                self.out.rows(rows, &format!("insert into {target} values"), "");
            }
            (Content::Query(query), _) if self.made_early => {
                let query = self.chosen(when, query, Some(&format!("from {target} limit 0")));
                self.out.statement("insert into {{target}}\n{{query}}", &[("query", &query)]);
            }
            (Content::Query(query), Some(create)) => {
                // The query may read the table that it replaces.
                let query = self.chosen(when, query, None);
                self.out.statement("create temp table delsert_new as\n{{query}}", &[("query", &query)]);
                [create, format!("insert into {target} from temp.delsert_new"), "drop table temp.delsert_new".into()]
                    .iter()
                    .for_each(|sql| self.out.sql(sql));
            }
            (Content::Query(query), None) => {
                let query = if self.shares_query {
                    self.chosen(&[], query, None)
                } else {
                    self.chosen(when, query, Some("select 0"))
                };
                let verb = if is_first {
                    "table if not exists".to_owned()
                } else {
                    format!("or replace {}", build.kind.name())
                };
                self.out.statement("create {{verb}} {{target}} as\n{{query}}", &[("verb", &verb), ("query", &query)]);
            }
        }
        self.make_indexes();
        Ok(())
    }

    fn make_indexes(&mut self) {
        for index in self.indexes {
            let (unique, columns) =
                (if index.unique { "unique " } else { "" }, standard::index_columns(&DuckDb, &index.columns));
            self.out.sql(&format!(
                "create {unique}index if not exists {} on {} ({columns})",
                index.name,
                self.out.target()
            ));
        }
    }

    fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
        let tables = [&self.out.plan.relation, &self.out.work_table(BATCH)];
        let retyped = (policy == SchemaChange::Fail).then_some("a.col_type <> b.col_type");
        if let Some(query) = standard::column_changes(&DuckDb, tables, policy, true, retyped) {
            self.check(when, &query, false);
        }
        // Building the table again would lose the contract's constraints.
        for (name, data_type) in
            self.declared.iter().filter(|_| !matches!(policy, SchemaChange::Ignore | SchemaChange::Fail))
        {
            self.out.sql(&format!(
                "alter table {} add column if not exists {} {data_type}",
                self.out.target(),
                DuckDb.column(name)
            ));
        }
        self.section("pair_columns", &[]);
        let when = all_of(when, test).unwrap_or("true".into());
        let join_wider = "join (select name as wide_name, type as wide from pragma_table_info('temp.main.delsert_wider')) on lower(wide_name) = lower(name)";
        match policy {
            SchemaChange::AppendNewColumns => {
                self.section("evolve", &[("wanted", "coalesce(stored, brought)"), ("wider", ""), ("when", &when)])
            }
            SchemaChange::SyncAllColumns => {
                self.section("widen", &[]);
                self.section(
                    "keep_values",
                    &[
                        ("relation", &DuckDb.literal(&self.out.target())),
                        ("own", "stored"),
                        ("other", "wide"),
                        ("wider", join_wider),
                    ],
                );
                self.section(
                    "evolve",
                    &[("wanted", "if(brought is null, null, wide)"), ("wider", join_wider), ("when", &when)],
                );
                self.out.sql("drop table temp.delsert_wider");
            }
            SchemaChange::Ignore | SchemaChange::Fail => {}
        }
        if matches!(policy, SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns) {
            self.make_indexes();
        }
        if policy != SchemaChange::Fail {
            self.section(
                "keep_values",
                &[("relation", "'temp.delsert_batch'"), ("own", "brought"), ("other", "stored"), ("wider", "")],
            );
        }
        self.section("list_columns", &[]);
    }

    fn replace(&mut self, when: &[Condition], load: &Load) {
        self.out.load_checks(load, None).iter().for_each(|query| self.check(when, query, false));
        let (parts, keys, names) = self.out.key(load);
        let unnarrowed = Load { predicate: None, key: vec![], columns: None, ..*load };
        let narrowed = load.predicate.as_ref().map_or(String::new(), |predicate| format!(" and {predicate}"));
        let matching = self.out.matching(&unnarrowed, names.iter().zip(&parts));
        let values = [("keys", &*keys), ("key", &parts[0]), ("matching", &matching), ("narrowed", &narrowed)];
        // IN is the faster, but only on one column is its treatment of NULL certain.
        self.section(if parts.len() == 1 { "delete_by_one" } else { "delete" }, &values);
        if parts.len() == 1 && load.null_keys != step::NullKeys::Distinct {
            self.section("delete_null", &values);
        }
        self.insert(BATCH);
    }

    fn insert(&mut self, source: &str) {
        self.section("insert", &[("source", &self.out.work(source))]);
    }

    fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) {
        self.out.load_checks(load, Some(updated)).iter().for_each(|query| self.check(when, query, false));
        let listed = |names: &mut dyn Iterator<Item = &str>| {
            names.map(|name| DuckDb.literal(&name.to_lowercase())).chain(["''".into()]).collect::<Vec<_>>().join(", ")
        };
        let updated = match updated {
            Updated::Only(names) => format!("in ({})", listed(&mut names.iter().map(String::as_str))),
            Updated::AllBut(names) => format!("not in ({})", listed(&mut names.iter().map(String::as_str))),
        };
        let updated = format!(
            "lower(name) {updated} or lower(name) in ({})",
            listed(&mut load.key.iter().map(|part| part.as_written()))
        );
        self.section("merge", &[("updated", &updated), ("matching", &self.out.merge_condition(load))]);
        self.insert("new");
        self.out.sql("drop table temp.delsert_new");
    }

    /// With no loop, the batches are one union of each batch's query.
    fn batches(&mut self, window: &Window, steps: &'a [Guarded<Step>]) -> Result<()> {
        self.reads_run |= window.fixed.is_none();
        let stored = if window.afresh { "false".to_owned() } else { test(step::LATER_RUN) };
        let [start, end] = standard::window_bounds(window, &stored, &values::run_start());
        self.section("window", &[("period", window.period), ("start", &start), ("end", &end)]);
        self.period = Some(window.period);
        if !window.afresh {
            self.steps(steps)?;
        }
        for step in steps.iter().filter(|step| window.afresh && step.when.contains(&step::FIRST_BUILD)) {
            self.step(&[], &step.item)?;
        }
        self.period = None;
        Ok(())
    }
}
