//! A DuckDB transaction, and what makes its commit depend on each of its steps.
//!
//! On DuckDB 1.5 a statement that cannot be parsed or bound leaves the transaction open, and a runner may go on to the
//! commit. So a statement that changes rows is prepared in place of one that raises a run-time error, which does end
//! the transaction. The other steps add to a count, which is compared before the commit.

use super::extras::Care;
use super::values::{self, test};
use super::{DuckDb, TEMPLATES, session, text};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::{Dialect, Part, Script, standard};
use crate::ir::{
    self, Check, ColumnDefinition, Condition, Guarded, Index, Plan, Query, Sql, Statement, Step,
    Unit, Window, WorkTable,
};
use crate::sql::Relation;

pub(super) struct Transaction<'a> {
    pub out: Writer<'a>,
    pub reads_run: bool,
    pub batches: Option<Batches<'a>>,
    /// The first build and later runs have the same query.
    pub shares_query: bool,
    /// The table has been made, empty, if it was missing.
    pub made_early: bool,
    /// The project's indexes, which a change of columns would lose.
    pub indexes: &'a [Index],
    /// The columns of its contract, with their types.
    pub declared: &'a [ColumnDefinition],
    pub care: Care,
    is_snapshot: bool,
    /// How many steps have been written that add to the count.
    pub counted: usize,
}

/// The microbatch that a query is part of.
#[derive(Clone, Copy)]
pub(super) struct Batches<'a> {
    pub period: &'static str,
    pub event_time: Option<&'a str>,
    pub makes_table: bool,
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
    let earlier = earlier_units(plan, steps);
    let follows_build = earlier
        .iter()
        .any(|unit| matches!(unit, Unit::Atomic { builds: true, .. }));

    let mut opening = Script::default();
    let mut body = Script::default();
    let mut transaction = Transaction {
        out: Writer::new(&DuckDb, &TEMPLATES, Layout::Leading, plan, &mut body),
        reads_run: false,
        batches: None,
        shares_query: ir::shared_query(steps).is_some(),
        made_early: false,
        indexes: &[],
        declared: &[],
        care: if builds || follows_build {
            Care::of(steps)
        } else {
            Care::default()
        },
        is_snapshot: ir::leaves(steps)
            .iter()
            .any(|step| step.stages(WorkTable::Matched)),
        counted: 0,
    };
    transaction.out.section("begin", &[]);
    std::mem::swap(transaction.out.script, &mut opening);

    let is_first = !earlier
        .iter()
        .any(|unit| matches!(unit, Unit::Atomic { .. }));
    transaction.section(
        if is_first {
            "count_from_zero"
        } else {
            "count_on"
        },
        &[],
    );
    for setting in &plan.session {
        transaction.out.sql(&session::statement(setting));
        // An unknown setting fails here too.
        transaction.count_if(&format!(
            "typeof(current_setting('{}')) <> ''",
            setting.name
        ));
    }

    let has_decoy = builds || transaction.care.records();
    if builds {
        transaction
            .out
            .statement("create schema if not exists {{schema}}", &[]);
    }
    if has_decoy {
        transaction.out.statement(
            "-- Two runs would both make this schema, so it is the lock too.\ncreate schema {{decoy}}",
            &[("decoy", &transaction.decoy())],
        );
    }
    if builds || ir::asks_stored(steps) {
        transaction
            .out
            .section("inspect", &[("kind", &DuckDb.kind_of(&plan.relation))]);
    }

    transaction.note_extras();
    transaction.steps(steps)?;
    transaction.refuse_harm();
    transaction.record_extras();

    // What a project hook sets up, such as a secret or a setting, is meant for the whole run.
    if builds {
        for statement in transaction
            .out
            .session_cleanup(&flat::flatten(steps), "drop", reset)
        {
            transaction.out.sql(&statement);
        }
    }
    if has_decoy {
        transaction
            .out
            .sql(&format!("drop schema {} cascade", transaction.decoy()));
    }
    transaction.compare_count();
    transaction.out.commit();
    transaction.out.finish()?;

    if transaction.reads_run {
        opening.parts.insert(0, Part::ReadsRun);
        opening.push(&format!("; {}\n", values::OWN_RUN));
    }
    for part in &mut body.parts {
        if let Part::Text(sql) | Part::Query(sql) = part
            && (sql.contains("/*") || sql.contains(['\\', '\r']))
        {
            *sql = text::for_client(sql);
        }
    }
    script.append(opening);
    script.append(body);
    Ok(())
}

/// The units of the plan that come before the one with these steps.
fn earlier_units<'p>(plan: &'p Plan, own: &[Step]) -> &'p [Unit] {
    let is_own = |unit: &Unit| matches!(unit, Unit::Atomic { steps, .. } if std::ptr::eq(steps.as_slice(), own));
    &plan.units[..plan.units.iter().position(is_own).unwrap_or(0)]
}

/// The statement that undoes a hook's `SET name`.
fn reset(name: &str) -> Option<String> {
    match name.to_lowercase().as_str() {
        "variable" | "global" => None,
        "time" => Some("reset timezone".into()),
        _ => Some(format!("reset {name}")),
    }
}

impl<'a> Transaction<'a> {
    fn decoy(&self) -> String {
        let relation = &self.out.plan.relation;
        DuckDb.name_of(&Relation {
            schema: relation.work_name("decoy"),
            ..relation.sibling(String::new())
        })
    }

    /// A section, with the values that those about the table itself share.
    pub fn section(&mut self, name: &str, more: &[(&str, &str)]) {
        let relation = &self.out.plan.relation;
        let decoy = self.decoy();
        let shared = [
            ("decoy", &*decoy),
            ("target_text", &DuckDb.literal(&self.out.target())),
            (
                "schema_path",
                &DuckDb.literal(&DuckDb.name_of(&relation.sibling(String::new()))),
            ),
            ("decoy_path", &DuckDb.literal(&decoy)),
            ("is_target", &DuckDb.is_relation(relation, "table_name")),
        ];
        self.out.section(name, &[more, &shared].concat());
    }

    /// Lets the commit depend on a condition that shows that the statement before it worked.
    pub fn count_if(&mut self, condition: &str) {
        self.out.section("count_if", &[("condition", condition)]);
        self.counted += 1;
    }

    fn compare_count(&mut self) {
        let count = std::mem::take(&mut self.counted).to_string();
        self.section("commit", &[("count", &count)]);
    }

    /// Runs a statement that PREPARE takes, so that any error in it ends the transaction.
    pub fn execute(&mut self, statement: &str) {
        self.out.section("execute", &[("query", statement)]);
    }

    /// Runs any statement, with [`Self::execute`] if it can.
    fn run(&mut self, when: &[Condition], statement: &Statement) -> Result<()> {
        let guarded = self
            .out
            .conditional(statement, all_of(when, test).as_deref())?;
        let scanned = statement.scanned();
        let merges = scanned
            .tokens
            .windows(2)
            .any(|two| two[0].is("merge") && two[1].is("into"));
        let can_prepare =
            scanned.starts_with_any("insert update delete with") && !merges || statement.only_reads;

        if can_prepare && !text::has_open_pivot(&Sql::from(&statement.sql)) {
            self.execute(guarded.text());
        } else {
            self.out.sql(guarded.text());
        }
        self.mark_index(&scanned);
        Ok(())
    }

    /// Fails with the `message` of the query's row, if it has one. The query is bound whether or not `when` holds.
    pub fn refuse(&mut self, when: &[Condition], query: &str) {
        let clause =
            all_of(when, test).map_or(String::new(), |condition| format!(" where {condition}"));
        self.out.section(
            "check",
            &[("query", &format!("\n{query}\n")), ("where", &clause)],
        );
        self.counted += 1;
    }

    /// A check of the plan's, which may read what is there only when its conditions hold.
    fn check(&mut self, when: &[Condition], check: &Check) {
        let sql = self.out.standard.check(check);
        let prepares_report = check.may_warn() && !text::has_open_pivot(&sql);

        let batches = self.batches.take();
        let passing = "select 0 as failed, '' as message limit 0";
        let query = self.chosen_sql(when, &[Guarded::always(sql)], Some(passing));
        self.batches = batches;
        if !check.may_warn() {
            return self.refuse(&[], &query);
        }

        let report = self.out.text(
            "report",
            &[("query", &format!("\n{query}\n")), ("when", "true")],
        );
        if prepares_report {
            self.execute(&report);
        } else {
            self.out.sql(&report);
        }
    }

    fn steps(&mut self, steps: &'a [Step]) -> Result<()> {
        let steps = flat::flatten(steps);
        let early = flat::early_build(&steps);
        for (at, Guarded { when, item }) in steps.iter().enumerate() {
            if let Some((_, build)) = early.filter(|(first_use, _)| *first_use == at) {
                self.make_empty(build)?;
            }
            self.step(when, item)?;
        }
        Ok(())
    }

    fn step(&mut self, when: &[Condition], step: &'a Step) -> Result<()> {
        if let Some(batches) = &mut self.batches {
            batches.makes_table = matches!(step, Step::Build(_));
        }

        match step {
            Step::Run(statement) => self.run(when, statement)?,
            Step::InsertRow { table, cells } => {
                self.execute(&self.out.standard.insert_row(*table, cells))
            }
            Step::CloseVersions(history) => {
                let guard = all_of(when, test);
                for change in self.out.standard.close_versions(history, guard.as_deref()) {
                    self.execute(&self.out.fixed(&change.sql)?);
                }
            }
            Step::Fetch(fetch) => self.fetch(when, fetch),
            Step::Check(check) => self.check(when, check),
            Step::Protect(message) => {
                self.refuse(&[ir::LATER_RUN], &standard::failure(&DuckDb, message))
            }
            Step::Build(build) => self.build(when, build)?,
            Step::Stage { table, query } => self.stage(when, *table, query),
            Step::Declare { table, columns } => {
                if *table == WorkTable::Contract {
                    self.declared = columns;
                }
                let elements = standard::table_elements(&DuckDb, columns, &[]);
                self.out
                    .sql(&format!("create temp table delsert_{table} ({elements})"));
            }
            Step::Fill { table, rows } => self.out.rows(
                rows,
                &format!("insert into {} values", self.out.work(*table)),
                "",
            ),
            Step::Reconcile(policy) => self.reconcile(when, *policy),
            Step::Replace(load) => self.replace(when, load),
            Step::Merge(load, updated) => self.merge(when, load, updated),
            Step::ReplaceWindow(range) => self.replace_window(when, range),
            Step::ReplaceAll => self.replace_all(when),
            Step::Append(_) => self.append(when),
            Step::Drop(table) => {
                if *table == WorkTable::Batch {
                    self.out.sql("drop view if exists temp.delsert_load");
                }
                self.out
                    .sql(&format!("drop table {}", self.out.work(*table)));
            }
            Step::Batches(window, steps) => self.in_batches(window, steps)?,
            // Carrying over waits for the comments, which come later. A flat list has no `If`.
            Step::CarryOver | Step::If { .. } => {}
            Step::Revoke | Step::Grant(_) => return Err(self.out.lacks("`grants`")),
            Step::Comment(comments) => self.out.comment(comments),
            Step::Commit => {
                self.refuse_harm();
                self.compare_count();
                self.out.sql("commit");
                self.out.sql("begin");
                self.section("count_on", &[]);
            }
        }
        Ok(())
    }

    fn stage(&mut self, when: &[Condition], table: WorkTable, query: &Query) {
        // The model's query for one kind of run may read what the other kind does not have.
        let is_own = table == WorkTable::Matched || table == WorkTable::Gone;
        let empty = format!("from {} limit 0", self.out.target());
        let otherwise = if is_own || self.shares_query {
            None
        } else {
            Some(empty.as_str())
        };

        let query = self.chosen(when, query, otherwise);
        self.out.statement(
            "create temp table delsert_{{name}} as\n{{query}}",
            &[("name", &table.to_string()), ("query", &query)],
        );
        if self.is_snapshot && table == WorkTable::Batch {
            self.conform_versions();
        }
    }

    /// With no loop, the batches are one union of each batch's query.
    fn in_batches(&mut self, window: &Window, steps: &'a [Step]) -> Result<()> {
        self.reads_run |= window.fixed.is_none();
        let stored = if window.afresh {
            "false".to_owned()
        } else {
            test(ir::LATER_RUN)
        };
        let [start, end] = standard::window_bounds(window, &stored, &values::run_start());
        self.section(
            "window",
            &[
                ("period", window.period.name()),
                ("start", &start),
                ("end", &end),
            ],
        );

        let event_time = ir::leaves(steps).into_iter().find_map(|step| match step {
            Step::ReplaceWindow(range) => Some(range.column.as_str()),
            _ => None,
        });
        self.batches = Some(Batches {
            period: window.period.name(),
            event_time,
            makes_table: false,
        });
        if window.afresh {
            for step in flat::flatten(steps)
                .iter()
                .filter(|step| step.when.contains(&ir::FIRST_BUILD))
            {
                self.step(&[], step.item)?;
            }
        } else {
            self.steps(steps)?;
        }
        self.batches = None;
        Ok(())
    }
}
