//! Each step for MySQL.

use super::build::{first_write, is_unlisted};
use super::values::{self, test};
use super::{MySql, WORDING};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer, all_of};
use crate::dialect::{Dialect, Part, Script, standard};

use crate::sql::{self, RelationKind};
use crate::step::{self, BATCH, Comments, Condition, Guarded, Plan, Step};

pub(super) struct Session<'a> {
    pub out: Writer<'a>,
    pub reads_run: bool,
    pub shared_query: Option<&'a str>,
    /// The tables that stand ready, empty, because a hook writes rows before they are filled.
    pub made_early: Vec<(String, Vec<Condition>)>,
    /// The work tables, as `table` or `view` with a name.
    leftovers: indexmap::IndexSet<(&'static str, String)>,
    /// An expression for the columns to drop. A dropped column cannot be brought back, so that waits for the commit.
    pub lost_columns: Option<String>,
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Guarded<Step>], script: &mut Script) -> Result<()> {
    let mut body = Script::default();
    let out = Writer::new(&MySql, &WORDING, Layout::Trailing, plan, &mut body);
    let mut session = Session {
        out,
        reads_run: false,
        shared_query: step::shared_query(steps),
        made_early: vec![],
        leftovers: Default::default(),
        lost_columns: None,
    };
    let first_write = first_write(steps);
    for (at, Guarded { when, item }) in steps.iter().enumerate() {
        if first_write == Some(at) {
            steps[at..].iter().for_each(|step| session.make_early(&step.when, &step.item));
        }
        session.step(when, item)?;
    }
    if let Some(lost) = session.lost_columns.take() {
        session.out.sql(&format!("set @changes = {lost}"));
        session.alter(&[step::LATER_RUN], &session.out.target());
    }
    session.out.section("end", &[]);
    let reset = |name: &str| {
        (!["names", "global", "persist", "transaction", "character", "role"].contains(&&*name.to_lowercase()))
            .then(|| format!("set {name} = default"))
    };
    let cleanup = if builds { session.out.session_cleanup(steps, "drop temporary", reset) } else { vec![] };
    let Session { reads_run, leftovers, shared_query, .. } = session;

    let drops: Vec<String> = ["temporary table", "table", "view"]
        .into_iter()
        .filter_map(|kind| {
            let names: Vec<&str> =
                leftovers.iter().filter(|(own, _)| *own == kind).map(|(_, name)| name.as_str()).collect();
            (!names.is_empty()).then(|| format!("drop {kind} if exists {}", names.join(", ")))
        })
        .collect();
    let (locks, lock) = (builds || !drops.is_empty(), MySql.literal(&plan.relation.work_name("lock")));
    let mut out = Writer::new(&MySql, &WORDING, Layout::Trailing, plan, script);
    out.script.parts.extend(reads_run.then_some(Part::ReadsRun));
    out.section("begin", &[]);
    out.script.push(if reads_run { values::OWN_RUN } else { "" });
    if let Some(query) = shared_query {
        out.statement("set @model = {{query}}", &[("query", &MySql.literal(&format!("\n{query}\n")))]);
    }
    if locks {
        out.section("lock", &[("lock", &lock)]);
        // Asking first needs no right to make schemas.
        let missing = format!(
            " and not exists (select 1 from information_schema.schemata where schema_name = {})",
            MySql.literal(&plan.relation.schema)
        );
        let create =
            MySql.literal(&format!("create schema if not exists {}", MySql.syntax().quoted(&plan.relation.schema)));
        out.section("step", &[("when", &missing), ("query", &create), ("succeeded", "row_count() >= 0 and ")]);
    }
    drops.iter().for_each(|statement| out.sql(statement));
    if builds || step::asks_stored(steps) {
        out.section("inspect", &[("kind", &MySql.kind_of(&plan.relation))]);
    }
    out.statement("-- From here, rows change in a transaction. DDL ends one, so a load has none in its middle.\nset autocommit = 0", &[]);
    out.script.append(body);
    cleanup
        .iter()
        .chain(&drops)
        .chain(&locks.then(|| format!("do release_lock({lock})")))
        .for_each(|statement| out.sql(statement));
    out.section("raise", &[("name", &MySql.literal(&plan.name))]);
    Ok(())
}

/// The conditions, as what follows `@ok` in a step.
fn guard(when: &[Condition]) -> String {
    all_of(when, test).map_or(String::new(), |test| format!(" and {test}"))
}

impl Session<'_> {
    /// Runs a SET whose value comes from the user's query.
    pub fn assign(&mut self, when: &[Condition], sql: &str) {
        if !sql.to_ascii_lowercase().contains("cast(") || sql.contains("information_schema.") {
            return self.run(when, sql);
        }
        let (text, when) = (self.text_of(sql), guard(when));
        self.out.section("strict", &[("when", &when), ("query", &text)]);
    }

    /// Runs the statement whose text `expression` gives. `also` is a further condition.
    pub(super) fn execute(&mut self, when: &[Condition], also: &str, expression: &str) {
        let when = if also.is_empty() { guard(when) } else { format!("{} and {also}", guard(when)) };
        self.out.section("step", &[("when", &when), ("query", expression), ("succeeded", "row_count() >= 0 and ")]);
    }

    pub fn run(&mut self, when: &[Condition], sql: &str) {
        let text = self.text_of(sql);
        self.execute(when, "", &text);
    }

    pub(super) fn work(&mut self, kind: &'static str, purpose: &str) -> String {
        self.leftovers.insert((kind, self.out.work(purpose)));
        self.out.work(purpose)
    }

    pub(super) fn check(&mut self, when: &[Condition], query: &str) {
        self.assign(when, &format!("set @problem = (select message from (\n{query}\n) as checked)"));
    }

    pub(super) fn is_target(&self) -> String {
        MySql.is_relation(&self.out.plan.relation)
    }

    /// The columns of the table `t` and the batch `b`, joined by name.
    pub fn pairs(&self, join: &str) -> String {
        self.out.text(
            "pairs",
            &[
                ("join", join),
                ("is_target", &self.is_target()),
                ("is_batch", &MySql.is_relation(&self.out.work_table(BATCH))),
            ],
        )
    }

    /// The quoted name of a column of `t` or `b`.
    pub fn column(&self, of: &str) -> String {
        self.out.text("column", &[("of", of)])
    }

    fn step(&mut self, when: &[Condition], step: &Step) -> Result<()> {
        match step {
            Step::Run(sql) => {
                let statements = sql::statements(sql, MySql.syntax()).unwrap_or_default();
                // A statement that gives rows has no count to tell its success by.
                let gives_rows = statements.iter().any(|it| {
                    it.only_reads() || it.starts_with_any("select show analyze optimize check repair explain")
                });
                let (text, when) = (self.text_of(sql), guard(when));
                self.out.section(
                    "step",
                    &[
                        ("when", &when),
                        ("query", &text),
                        ("succeeded", if gives_rows { "@@error_count = 0 and " } else { "row_count() >= 0 and " }),
                    ],
                );
            }
            Step::Fetch(fetch) => self.fetch(when, fetch),
            Step::Check { query, may_warn: false } => self.check(when, query),
            Step::Check { query, may_warn: true } => {
                self.out.sql("set @verdict = null");
                self.assign(
                    when,
                    &format!("set @verdict = (select concat(failed, message) from (\n{query}\n) as checked)"),
                );
                self.out.sql("set @problem = if(left(@verdict, 1) <=> '1', substr(@verdict, 2), @problem)");
                self.out.sql("set @ok = @ok and @problem is null");
                self.out.sql("select substr(@verdict, 2) as warning from dual where left(@verdict, 1) = '0'");
            }
            Step::Protect(message) => self.check(&[step::LATER_RUN], &standard::failure(&MySql, message)),
            Step::Build(build) => {
                if build.kind == RelationKind::Table {
                    self.make_empty(when, "new", step);
                }
                self.build(when, build)
            }
            Step::Stage { table, query } if is_unlisted(table) => {
                let head = format!("create temporary table {} as", self.work("temporary table", table));
                let text = self.chosen(&head, query);
                self.execute(when, "", &text);
            }
            Step::Stage { table, .. } => {
                self.make_empty(when, table, step);
                self.fill(when, table);
            }
            Step::Declare { table, .. } => self.make_empty(when, table, step),
            Step::Reconcile(policy) => self.reconcile(when, *policy),
            Step::Replace(load) => self.replace(when, load),
            Step::Merge(load, updated) => self.merge(when, load, updated),
            Step::ReplaceAll => {
                self.run(when, &format!("delete from {}", self.out.target()));
                self.insert(when, &self.out.work(BATCH));
            }
            Step::Fill { table, rows } => self.insert_rows(&self.out.work(table), rows),
            Step::Append(_) => self.insert(when, &self.out.work(BATCH)),
            // Work tables go at the end, since a DROP would commit. Indexes were carried over before the swap.
            // A REVOKE would commit too, so it waits for the grants.
            Step::Drop(_) | Step::CarryOver | Step::Revoke => {}
            Step::Grant(grants) => self.grant(grants)?,
            Step::Comment(comments) => self.comment(comments)?,
            Step::Commit => self.run(&[], "commit"),
            Step::ReplaceWindow(_) | Step::Batches(..) => return Err(self.out.lacks("the microbatch strategy")),
        }
        Ok(())
    }

    /// Applies `@changes`, if there are any.
    pub(super) fn alter(&mut self, when: &[Condition], table: &str) {
        self.execute(
            when,
            "@changes <> ''",
            &format!("concat({}, @changes)", MySql.literal(&format!("alter table {table} "))),
        );
    }

    fn grant(&mut self, grants: &[(String, Vec<String>)]) -> Result<()> {
        let account = |role: &String| {
            let (user, host) = role.rsplit_once('@').unwrap_or((role, "%"));
            [user, host].map(|part| MySql.literal(part.trim_matches(['\'', '`']))).join("@")
        };
        let target = self.out.target();
        let granted = format!("from information_schema.table_privileges where {}", self.is_target());
        self.out.sql(&format!("set @changes = (select group_concat(distinct grantee) {granted})"));
        self.execute(
            &[],
            "@changes <> ''",
            &format!("concat({}, @changes)", MySql.literal(&format!("revoke all on {target} from "))),
        );
        for (privilege, roles) in grants.iter().filter(|(_, roles)| !roles.is_empty()) {
            self.execute(
                &[],
                "",
                &MySql.literal(&format!(
                    "grant {privilege} on {target} to {}",
                    roles.iter().map(account).collect::<Vec<_>>().join(", ")
                )),
            );
        }
        Ok(())
    }

    fn comment(&mut self, comments: &Comments) -> Result<()> {
        if comments.kind == RelationKind::View {
            return Err(self.out.lacks("`persist_docs` on a view"));
        }
        let cases: String = comments
            .columns
            .iter()
            .map(|(column, text)| {
                format!("\n  when {} then {}", MySql.literal(&column.to_lowercase()), MySql.literal(text))
            })
            .collect();
        let attributes = self.out.text("attributes", &[]).replace("t.column_comment", "t.wanted");
        let columns = format!(
            "(select group_concat('modify ', {}, ' ', t.column_type, {attributes} separator ', ')\n  \
             from (select c.*, case lower(column_name){cases} end as wanted from information_schema.columns as c where {}) as t\n  \
             where t.extra = '' and cast(t.wanted as binary) <> cast(t.column_comment as binary))",
            self.column("t"),
            self.is_target()
        );
        let table = comments.relation.iter().map(|text| MySql.literal(&format!("comment {}", MySql.literal(text))));
        self.out.sql(&format!(
            "set @changes = concat_ws(', ', {})",
            table.chain((!cases.is_empty()).then_some(columns)).collect::<Vec<_>>().join(", ")
        ));
        self.alter(&[], &self.out.target());
        Ok(())
    }
}
