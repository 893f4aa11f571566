//! Each step for MySQL.

use indexmap::IndexSet;

use super::build::{first_write, is_unlisted};
use super::finish::finishing_steps;
use super::hooks;
use super::values::{self, test};
use super::{MySql, TEMPLATES, columns_where, kind_where};
use crate::diagnostic::Result;
use crate::dialect::flat::FlatStep;
use crate::dialect::flat::{Layout, Writer, all_of, flatten};
use crate::dialect::standard::Listing;
use crate::dialect::{Dialect, Part, Script, standard};
use crate::ir::{
    self, Assumption, Build, Check, Condition, Guarded, Plan, Select, Sql, Statement, Step, Table,
    WorkTable,
};
use crate::sql::{Relation, RelationKind};

pub(super) struct Session<'a> {
    pub out: Writer<'a>,
    pub steps: &'a [FlatStep<'a>],
    pub reads_run: bool,
    pub shared_query: Option<&'a Select>,
    /// The expression that `@query` was last set to.
    pub chosen_query: Option<String>,
    /// The steps, by position, whose DDL is written already.
    pub prepared: IndexSet<usize>,
    /// The work tables, as `table` or `view` with a name.
    pub leftovers: IndexSet<(&'static str, String)>,
    /// The build that is filled and not yet swapped in, with its conditions.
    pub waiting: Option<(&'a [Condition], &'a Build)>,
    /// The SQL being written is to read and change the waiting build where it names the model's relation.
    pub redirects: bool,
    /// A dropped column cannot be brought back, so that waits for the commit.
    pub drops_columns: bool,
    /// Some DDL locks a relation that others may be reading.
    locks_readers: bool,
    /// Some statement needs to know which views this run builds later.
    pub asks_rebuilt: bool,
    /// The query for a table's traits is prepared.
    pub lists_traits: bool,
    /// `@called` says whether the routines of the post-hooks ran before the swap.
    pub called_early: bool,
}

pub(super) fn write(plan: &Plan, builds: bool, tree: &[Step], script: &mut Script) -> Result<()> {
    let steps = &flatten(tree);
    let mut body = Script::default();
    let out = Writer::new(&MySql, &TEMPLATES, Layout::Trailing, plan, &mut body);
    let mut session = Session {
        out,
        steps,
        reads_run: false,
        shared_query: ir::shared_query(tree),
        chosen_query: None,
        prepared: IndexSet::new(),
        leftovers: IndexSet::new(),
        waiting: None,
        redirects: false,
        drops_columns: false,
        locks_readers: false,
        asks_rebuilt: false,
        lists_traits: false,
        called_early: false,
    };

    let finishing = finishing_steps(steps);
    let first_write = first_write(steps);
    for at in 0..finishing.start {
        if first_write == Some(at) {
            session.prepare_from(at);
        }
        session.step(at)?;
    }
    session.finish(finishing.clone())?;
    session.later_steps(finishing.end)?;
    session.out.section("end", &[]);
    session.out.finish()?;

    let reset = |name: &str| {
        (![
            "names",
            "global",
            "persist",
            "transaction",
            "character",
            "role",
        ]
        .contains(&&*name.to_lowercase()))
        .then(|| format!("set {name} = default"))
    };
    let cleanup = if builds {
        session.out.session_cleanup(steps, "drop temporary", reset)
    } else {
        vec![]
    };
    let Session {
        reads_run,
        leftovers,
        shared_query,
        locks_readers,
        asks_rebuilt,
        ..
    } = session;

    let drops: Vec<String> = ["temporary table", "table", "view"]
        .into_iter()
        .filter_map(|kind| {
            let names: Vec<&str> = leftovers
                .iter()
                .filter(|(own, _)| *own == kind)
                .map(|(_, name)| name.as_str())
                .collect();
            (!names.is_empty()).then(|| format!("drop {kind} if exists {}", names.join(", ")))
        })
        .collect();
    let (locks, lock) = (
        builds || !drops.is_empty(),
        MySql.literal(&plan.relation.work_name("lock")),
    );
    let mut out = Writer::new(&MySql, &TEMPLATES, Layout::Trailing, plan, script);
    out.script.parts.extend(reads_run.then_some(Part::ReadsRun));
    let collate: String = plan
        .session
        .iter()
        .map(|collation| format!(" collate {}", collation.value))
        .collect();
    out.section("begin", &[("collate", &collate)]);
    if locks_readers {
        // Its semicolons are inside a string, so it is not split at them.
        out.whole_section("patience");
    }
    if asks_rebuilt {
        let names: String = plan
            .rebuilt_next
            .iter()
            .map(|it| format!(" {}.{} ", it.schema, it.identifier))
            .collect();
        out.script.push("set @rebuilt_next = '");
        out.script.parts.push(Part::OfSelection(
            names.replace('\\', "\\\\").replace('\'', "''"),
        ));
        out.script.push("';\n");
    }
    out.script
        .push(if reads_run { values::OWN_RUN } else { "" });
    if let Some(query) = shared_query {
        let query = out.standard.select(query);
        out.statement(
            "set @model = {{query}}",
            &[("query", &MySql.literal(&format!("\n{query}\n")))],
        );
    }
    if locks {
        out.section("lock", &[("lock", &lock)]);
        // Asking first needs no right to make schemas.
        let missing = format!(
            " and not exists (select 1 from information_schema.schemata where schema_name = {})",
            MySql.literal(&plan.relation.schema)
        );
        let create = MySql.literal(&format!(
            "create schema if not exists {}",
            MySql.syntax().quoted(&plan.relation.schema)
        ));
        out.section(
            "step",
            &[
                ("when", &missing),
                ("query", &create),
                ("succeeded", "row_count() >= 0 and "),
            ],
        );
    }
    drops.iter().for_each(|statement| out.sql(statement));
    if builds || locks_readers || ir::asks_stored(tree) {
        out.section("inspect", &[("kind", &MySql.kind_of(&plan.relation))]);
    }
    out.section("transaction", &[]);
    out.script.append(body);
    cleanup
        .iter()
        .chain(&drops)
        .chain(&locks.then(|| format!("do release_lock({lock})")))
        .for_each(|statement| out.sql(statement));
    out.section("raise", &[("name", &MySql.literal(&plan.name))]);
    out.finish()
}

fn as_problem(query: Sql) -> Sql {
    query.between("set @problem = (select message from (\n", "\n) as checked)")
}

/// The conditions, as what follows `@ok` in a step.
fn guard(when: &[Condition]) -> String {
    all_of(when, test).map_or(String::new(), |test| format!(" and {test}"))
}

fn guard_and(when: &[Condition], also: &str) -> String {
    if also.is_empty() {
        guard(when)
    } else {
        format!("{} and {also}", guard(when))
    }
}

impl Session<'_> {
    /// Runs a SET that has a cast. A value that the cast changes is an error.
    pub fn assign_strictly(&mut self, when: &[Condition], sql: &Sql) {
        let text = self.text_of_sql(sql);
        self.out
            .section("strict", &[("when", &guard(when)), ("query", &text)]);
    }

    /// As [`Session::execute`], for DDL on a relation that others may be reading.
    /// <https://dev.mysql.com/doc/refman/8.4/en/metadata-locking.html>
    pub(super) fn execute_ddl(&mut self, when: &[Condition], also: &str, expression: &str) {
        self.locks_readers = true;
        self.out.section(
            "ddl",
            &[("when", &guard_and(when, also)), ("query", expression)],
        );
    }

    /// Runs the statement whose text `expression` gives. `also` is a further condition.
    pub(super) fn execute(&mut self, when: &[Condition], also: &str, expression: &str) {
        let when = guard_and(when, also);
        self.out.section(
            "step",
            &[
                ("when", &when),
                ("query", expression),
                ("succeeded", "row_count() >= 0 and "),
            ],
        );
    }

    pub fn run(&mut self, when: &[Condition], sql: &str) {
        let text = self.text_of(sql);
        self.execute(when, "", &text);
    }

    pub fn run_sql(&mut self, when: &[Condition], sql: &Sql) {
        let text = self.text_of_sql(sql);
        self.execute(when, "", &text);
    }

    pub(super) fn work(&mut self, kind: &'static str, purpose: WorkTable) -> String {
        self.leftovers.insert((kind, self.out.work(purpose)));
        self.out.work(purpose)
    }

    /// Runs one of the script's own checks. `also` is a further condition.
    pub(super) fn check(&mut self, when: &[Condition], also: &str, query: &str) {
        let text = self.text_of_sql(&as_problem(standard::quoting_config(&MySql, query)));
        self.execute(when, also, &text);
    }

    pub(super) fn is_target(&self) -> String {
        MySql.is_relation(&self.out.plan.relation)
    }

    /// The model's relation, as a string.
    pub(super) fn target_text(&self) -> String {
        MySql.literal(&self.out.target())
    }

    pub(super) fn step(&mut self, at: usize) -> Result<()> {
        let Guarded { when, item } = &self.steps[at];
        let is_users = matches!(item, Step::Run(_) | Step::Fetch(_) | Step::Check(_));
        self.redirects = is_users && self.waiting.is_some() && !when.contains(&ir::LATER_RUN);

        match item {
            Step::Run(statement) => self.hook(when, statement),
            Step::Fetch(fetch) => self.fetch(when, fetch),
            Step::Check(_) if self.prepared.contains(&at) => {}
            Step::Check(check) => self.plan_check(when, check),
            Step::InsertRow { table, cells } => {
                self.run(when, &self.out.standard.insert_row(*table, cells))
            }
            Step::CloseVersions(history) => {
                for change in self.out.standard.close_versions(history, None) {
                    self.run_sql(when, &change.sql);
                }
            }
            Step::Protect(message) => {
                self.check(&[ir::LATER_RUN], "", &standard::failure(&MySql, message))
            }
            Step::Build(build) => {
                self.prepare(at);
                self.build(when, build);
                self.waiting = Some((when, build));
            }
            Step::Stage { table, query } if is_unlisted(*table) => {
                let head = format!(
                    "create temporary table {} as",
                    self.work("temporary table", *table)
                );
                let text = self.chosen(&head, query);
                self.execute(when, "", &text);
            }
            Step::Stage { table, query } => {
                self.prepare(at);
                self.stage(when, *table, query);
            }
            Step::Declare { .. } => self.prepare(at),
            Step::Fill { table, rows } => self.insert_rows(&self.out.work(*table), rows),
            Step::Replace(load) => self.replace(when, load),
            Step::Merge(load, updated) => self.merge(when, load, updated),
            Step::ReplaceAll => self.replace_all(when),
            Step::Append(_) => self.insert(when, &self.out.work(WorkTable::Batch)),
            // A DROP would commit, so it waits for the end. Until then, no commit may show rows that a hook masks.
            Step::Drop(table) if !is_unlisted(*table) && self.has_post_hooks() => {
                self.run(when, &format!("delete from {}", self.out.work(*table)));
            }
            // Columns were fitted and traits carried over while the work tables were empty.
            // A flat list has no `If`.
            Step::Drop(_) | Step::Reconcile(_) | Step::CarryOver | Step::If { .. } => {}
            Step::Revoke => self.revoke(),
            Step::Grant(grants) => self.grant(grants),
            Step::Comment(comments) if comments.kind == RelationKind::View => {
                return Err(self.out.lacks("`persist_docs` on a view"));
            }
            Step::Comment(comments) => self.comment(comments),
            Step::Commit => self.run(&[], "commit"),
            Step::ReplaceWindow(_) | Step::Batches(..) => {
                return Err(self.out.lacks("the microbatch strategy"));
            }
        }
        self.redirects = false;
        Ok(())
    }

    fn hook(&mut self, when: &[Condition], statement: &Statement) {
        let is_rebuild = self.waiting.is_some_and(|(when, _)| when.is_empty());
        let sql = Sql::from(&statement.sql);
        let text = if is_rebuild && hooks::alters(statement, &self.out.plan.relation) {
            self.edited_text_of(&sql, |it| hooks::hide_check_names(&it.tokens()))
        } else {
            self.text_of_sql(&sql)
        };
        if hooks::locks_readers(&statement.scanned()) {
            return self.execute_ddl(when, "", &text);
        }

        // A statement that gives rows has no count to tell its success by.
        let gives_rows = statement.only_reads
            || statement.starts_with_any("select show analyze optimize check repair explain");
        let succeeded = if gives_rows {
            "@@error_count = 0 and "
        } else {
            "row_count() >= 0 and "
        };
        self.out.section(
            "step",
            &[
                ("when", &guard(when)),
                ("query", &text),
                ("succeeded", succeeded),
            ],
        );
    }

    fn plan_check(&mut self, when: &[Condition], check: &Check) {
        let query = match check {
            Check::Assumption(assumption) => {
                standard::assumption_holds(&MySql, &self.out.plan.name, assumption, |it| {
                    self.listing(it)
                })
            }
            Check::UniqueKeys {
                history,
                table: Table::Target,
            } if self.redirects => {
                let build = hooks::waiting_build();
                self.out.standard.keys_are_unique(history, &build).into()
            }
            _ => self.out.standard.check(check),
        };
        let has_no_cast = matches!(
            check,
            Check::Failure(_) | Check::Assumption(Assumption::Kind(..))
        );

        if check.may_warn() {
            self.check_or_warn(when, query);
        } else if has_no_cast {
            self.run_sql(when, &as_problem(query));
        } else {
            self.assign_strictly(when, &as_problem(query));
        }
    }

    /// Until the swap, what a post-hook took for granted of the model's table is true of the build.
    fn listing(&self, relation: &Relation) -> Listing {
        let own = &self.out.plan.relation;
        let is_own = relation.schema == own.schema && relation.identifier == own.identifier;
        if !(self.redirects && is_own) {
            return Listing::of(&MySql, relation);
        }

        let is_build = hooks::is_waiting_build(own);
        Listing {
            kind: kind_where(&is_build),
            columns: columns_where(&is_build),
        }
    }

    fn check_or_warn(&mut self, when: &[Condition], query: Sql) {
        self.out.sql("set @verdict = null");
        let head = "set @verdict = (select concat(failed, message) from (\n";
        self.assign_strictly(when, &query.between(head, "\n) as checked)"));
        self.out
            .sql("set @problem = if(left(@verdict, 1) <=> '1', substr(@verdict, 2), @problem)");
        self.out.sql("set @ok = @ok and @problem is null");
        self.out
            .sql("select substr(@verdict, 2) as warning from dual where left(@verdict, 1) = '0'");
    }

    /// Applies `@changes`, if there are any, to a work table.
    pub(super) fn alter(&mut self, when: &[Condition], table: &str) {
        self.execute(
            when,
            "@changes <> ''",
            &followed_by(&format!("alter table {table} "), "@changes"),
        );
    }

    /// Applies `@changes`, if there are any, to the model's table.
    pub(super) fn alter_target(&mut self, when: &[Condition]) {
        let statement = followed_by(&format!("alter table {} ", self.out.target()), "@changes");
        self.execute_ddl(when, "@changes <> ''", &statement);
    }
}

/// An expression for `text` followed by the value of `variable`.
pub(super) fn followed_by(text: &str, variable: &str) -> String {
    format!("concat({}, {variable})", MySql.literal(text))
}

/// An expression for `text` with the value of each of `variables` in place of its [`slot`].
pub(super) fn with_values(text: &str, variables: &[&str]) -> String {
    let mut literal = MySql.literal(text);
    for variable in variables {
        literal = literal.replace(&slot(variable), &format!("', {variable}, '"));
    }
    format!("concat({literal})")
}

/// Stands for a variable's value in the text of a statement. No SQL of a project can hold a NUL.
pub(super) fn slot(variable: &str) -> String {
    format!("\0{variable}\0")
}
