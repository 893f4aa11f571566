//! Each step for MySQL.

use super::values::{self, test};
use super::{MySql, WORDING};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer, all_of};
use crate::dialect::{Dialect, Part, Script, standard};
use crate::sql::edit::KeyPart;

use crate::sql::{self, RelationKind};
use crate::step::{self, BATCH, Build, Comments, Condition, Content, Guarded, Load, Plan, SchemaChange, Step, Updated};

pub(super) struct Session<'a> {
    pub out: Writer<'a>,
    pub reads_run: bool,
    pub shared_query: Option<&'a str>,
    /// The tables that stand ready, empty, because a hook writes rows before they are filled.
    made_early: Vec<(String, Vec<Condition>)>,
    /// The work tables, as `table` or `view` with a name.
    leftovers: indexmap::IndexSet<(&'static str, String)>,
    /// An expression for the columns to drop. A dropped column cannot be brought back, so that waits for the commit.
    lost_columns: Option<String>,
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

/// Where the pre-hooks that only write rows begin. Making a table after them would commit what they did.
fn first_write(steps: &[Guarded<Step>]) -> Option<usize> {
    let load = steps.iter().position(|step| matches!(step.item, Step::Stage { .. } | Step::Build(_)))?;
    let starts_with = |step: &Guarded<Step>, words: &str| matches!(&step.item, Step::Run(sql) if sql::statements(sql, MySql.syntax()).unwrap_or_default().iter().any(|it| it.starts_with_any(words)));
    let after_ddl = steps[..load]
        .iter()
        .rposition(|step| starts_with(step, "create drop alter rename call set"))
        .map_or(0, |at| at + 1);
    (after_ddl..load).find(|&at| starts_with(&steps[at], "insert update delete replace with"))
}

/// Work tables that no check looks up in information_schema, and that can so be temporary.
fn is_unlisted(table: &str) -> bool {
    [standard::History::MATCHED, standard::History::GONE].contains(&table)
}

impl Session<'_> {
    fn make_early(&mut self, when: &[Condition], step: &Step) {
        let purpose = match step {
            Step::Stage { table, .. } if is_unlisted(table) => return,
            Step::Stage { table, .. } | Step::Declare { table, .. } => table,
            Step::Build(build) if build.kind == RelationKind::Table => "new",
            _ => return,
        };
        self.make_empty(when, purpose, step);
        self.made_early.push((purpose.into(), when.to_vec()));
    }

    /// Makes a step's work table, unless it stands ready. Leaves the step's query in `@query`.
    fn make_empty(&mut self, when: &[Condition], purpose: &str, step: &Step) {
        let (query, elements) = match step {
            Step::Stage { query, .. } => (Some(query), None),
            Step::Declare { columns, .. } => (None, Some(standard::table_elements(&MySql, columns, &[]))),
            Step::Build(Build { content, definition, .. }) => (
                if let Content::Query(query) = content { Some(query) } else { None },
                definition.as_ref().map(|it| standard::table_elements(&MySql, &it.columns, &it.constraints)),
            ),
            _ => return,
        };
        if let Some(query) = query {
            let text = self.chosen("", query);
            self.out.statement("set @query = {{query}}", &[("query", &text)]);
        }
        if !self.made_early.iter().any(|(made, made_when)| made == purpose && made_when == when) {
            let head = format!("create table {}", self.work("table", purpose));
            // Through the union, a column takes no NOT NULL, default or ON UPDATE from the table that it is read from.
            let like_query = || self.out.text("empty", &[("head", &MySql.literal(&head))]);
            self.execute(
                when,
                "",
                &elements.map_or_else(like_query, |elements| MySql.literal(&format!("{head} ({elements})"))),
            );
        }
    }

    fn fill(&mut self, when: &[Condition], purpose: &str) {
        self.execute(
            when,
            "",
            &format!("concat({}, @query)", MySql.literal(&format!("insert into {}", self.out.work(purpose)))),
        );
    }

    /// Runs a SET whose value comes from the user's query.
    pub fn assign(&mut self, when: &[Condition], sql: &str) {
        if !sql.to_ascii_lowercase().contains("cast(") || sql.contains("information_schema.") {
            return self.run(when, sql);
        }
        let (text, when) = (self.text_of(sql), all_of(when, test).map_or(String::new(), |test| format!(" and {test}")));
        self.out.section("strict", &[("when", &when), ("query", &text)]);
    }

    /// Runs the statement whose text `expression` gives. `also` is a further condition.
    fn execute(&mut self, when: &[Condition], also: &str, expression: &str) {
        let when: String = all_of(when, test)
            .iter()
            .map(String::as_str)
            .chain((!also.is_empty()).then_some(also))
            .flat_map(|test| [" and ", test])
            .collect();
        self.out.section("step", &[("when", &when), ("query", expression), ("succeeded", "row_count() >= 0 and ")]);
    }

    pub fn run(&mut self, when: &[Condition], sql: &str) {
        let text = self.text_of(sql);
        self.execute(when, "", &text);
    }

    fn work(&mut self, kind: &'static str, purpose: &str) -> String {
        self.leftovers.insert((kind, self.out.work(purpose)));
        self.out.work(purpose)
    }

    fn check(&mut self, when: &[Condition], query: &str) {
        self.assign(when, &format!("set @problem = (select message from (\n{query}\n) as checked)"));
    }

    fn is_target(&self) -> String {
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
                let (text, when) =
                    (self.text_of(sql), all_of(when, test).map_or(String::new(), |test| format!(" and {test}")));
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

    fn build(&mut self, when: &[Condition], build: &Build) {
        let is_view = build.kind == RelationKind::View;
        let fresh = if is_view { self.work("view", "new_view") } else { self.work("table", "new") };
        match &build.content {
            Content::Rows(rows) => {
                self.out.rows(rows, &format!("insert into {fresh} values"), ";\nset @ok = @ok and row_count() >= 0")
            }
            Content::Query(query) if is_view => {
                let text = self.chosen(&format!("create view {fresh} as"), query);
                self.execute(when, "", &text);
            }
            Content::Query(_) => self.fill(when, "new"),
        }
        for index in &build.indexes {
            let (kind, columns) =
                (if index.unique { "unique" } else { "index" }, standard::index_columns(&MySql, &index.columns));
            self.execute(
                when,
                "",
                &MySql.literal(&format!("alter table {fresh} add {kind} {} ({columns})", index.name)),
            );
        }
        // A first build has no table to displace.
        if when.is_empty() {
            let message = [&*format!("rebuilding {} would lose ", self.out.plan.relation), "; drop that first"];
            self.check(&[step::LATER_RUN], &standard::names_found(&MySql, message, &self.out.text("tied", &[])));
        }
        if when.is_empty() && !is_view {
            self.out.section(
                "carry_indexes",
                &[("is_target", &self.is_target()), ("is_fresh", &MySql.is_relation(&self.out.work_table("new")))],
            );
            self.alter(when, &fresh);
        }
        let [target, old_view, old_table, fresh] =
            [self.out.target(), self.work("view", "old_view"), self.work("table", "old"), fresh]
                .map(|name| MySql.literal(&name));
        self.execute(
            when,
            "",
            &self.out.text(
                "swap",
                &[("target_text", &target), ("old_view", &old_view), ("old_table", &old_table), ("fresh_text", &fresh)],
            ),
        );
    }

    /// Applies `@changes`, if there are any.
    fn alter(&mut self, when: &[Condition], table: &str) {
        self.execute(
            when,
            "@changes <> ''",
            &format!("concat({}, @changes)", MySql.literal(&format!("alter table {table} "))),
        );
    }

    fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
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

    fn replace(&mut self, when: &[Condition], load: &Load) {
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

    fn insert(&mut self, when: &[Condition], source: &str) {
        let [into, from] = [format!("insert into {} (", self.out.target()), format!(" from {source}")]
            .map(|text| MySql.literal(&text));
        self.execute(when, "", &format!("concat({into}, @columns, ') select ', @columns, {from})"));
    }

    fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) {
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
