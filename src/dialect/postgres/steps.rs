//! Each step in PL/pgSQL.
//!
//! Users' SQL is always run by EXECUTE, where no name can be taken for a variable.
//! <https://www.postgresql.org/docs/current/plpgsql-implementation.html#PLPGSQL-VAR-SUBST>

use super::block::Block;
use super::routines::Name;
use super::values::{Quote, literal_or_null};
use super::{Postgres, hook_words};
use crate::dialect::Dialect;
use crate::ir::{Check, Comments, Condition, Grant, Query, Question, Step, TestCheck, WorkTable};

/// Opens the comment on the row type of a table that its script may replace. The routine
/// `fit_columns` takes it off.
const REBUILT: &str = "'delsert: rebuilt by every run'";

impl Block<'_> {
    /// The expression that tells whether a condition holds.
    pub fn test(&self, condition: Condition) -> String {
        let not_if_fails = if condition.holds { "" } else { "not " };
        let not_if_holds = if condition.holds { "not " } else { "" };

        match condition.question {
            Question::Stored => format!("{not_if_fails}stored"),
            Question::NoRows { fetch } => format!("fetched_{fetch} is {not_if_fails}null"),
            Question::Result { term } if condition.holds => self.term(term),
            Question::Result { term } => format!("{} is not true", self.term(term)),
            Question::Reading { fetch, reading } => {
                let position = reading + 1;
                format!("fetched_{fetch}[{position}] is {not_if_holds}distinct from 'true'")
            }
        }
    }

    pub fn steps(&mut self, steps: &[Step]) {
        for together in steps.chunk_by(hook_words::are_watched_as_one) {
            if let [only] = together {
                self.step(only);
            } else {
                let statements: Vec<_> = together.iter().filter_map(Step::statement).collect();
                self.run(&statements);
            }
        }
    }

    pub fn branch(&mut self, test: &str, then: &[Step], otherwise: &[Step]) {
        self.line(&format!("if {test} then"));
        self.indented(then);
        if !otherwise.is_empty() {
            self.line("else");
            self.indented(otherwise);
        }
        self.line("end if;");
    }

    pub fn indented(&mut self, steps: &[Step]) {
        self.depth += 1;
        self.steps(steps);
        self.depth -= 1;
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::If {
                condition,
                then,
                otherwise,
            } => self.branch(&self.test(*condition), then, otherwise),
            Step::Batches(window, steps) => self.batches(window, steps),

            Step::Run(statement) => self.run(&[statement]),
            Step::Fetch(fetch) => self.fetch(fetch),
            Step::Results(results) => self.read_results(results),
            Step::Say { line, fails } => self.say(line, *fails),
            Step::Check(check) => self.check(check),
            Step::ShowFailures(test, limit) => self.show_failures(test, *limit),
            Step::Protect(message) => self.protect(message),

            Step::MakeSchema(relation) => {
                let schema = Postgres.literal(&Postgres.column(&relation.schema));
                let database = Postgres.literal(&relation.database);
                self.call(Name::MakeSchema, &[&schema, &database]);
            }
            Step::Define(function) => self.define(function),
            Step::Build(build) => self.build(build),
            Step::Stage { table, query } => self.stage(*table, query),
            Step::Declare { table, columns } => {
                self.create_table(&format!("create temp table delsert_{table}"), columns);
            }
            Step::Fill { table, rows } => {
                self.insert_rows(&format!("pg_temp.delsert_{table}"), rows);
            }
            Step::InsertRow { table, cells } => self.insert_row(*table, cells),
            Step::Drop(WorkTable::Batch) if self.in_batches => self.call(Name::ClearPeriod, &[]),
            Step::Drop(WorkTable::Batch) if self.has_dropped_batch => {
                self.has_dropped_batch = false;
            }
            Step::Drop(table) => self.line(&format!("drop table pg_temp.delsert_{table};")),

            Step::Reconcile(policy) => self.fit_columns(*policy),
            Step::Replace(load) => self.replace(load),
            Step::Merge(load, updated) => self.merge(load, updated),
            Step::ReplaceWindow(period) => self.replace_window(period),
            Step::ReplaceAll => self.replace_all(),
            Step::Append(_) => self.append(),
            Step::CloseVersions(history) => {
                for change in self.standard.close_versions(history, None) {
                    self.execute_sql(&change.sql);
                }
            }

            Step::CarryOver => self.carry_over(),
            Step::Revoke => self.revoke(),
            Step::Grant(grants) => self.grant(grants),
            Step::Comment(comments) => self.comment(comments),
            // A DO statement cannot commit inside its caller's transaction.
            Step::Commit => {}
        }
    }

    /// A check's query gives 1 in `failed` for an error, and 0 for a warning.
    fn check(&mut self, check: &Check) {
        if let Check::SameRows { columns, .. } = check {
            self.make_comparable(columns);
        }

        self.declare("failed", "int");
        self.declare("message", "text");

        self.start("execute ");
        self.text_between(Quote::Model, "\n", &self.standard.check(check), "\n");
        self.more(" into failed, message;\n");

        self.line("if failed = 1 then");
        self.line("  raise exception '%', message;");
        if check.may_warn() {
            self.line("elsif failed = 0 then");
            self.line("  raise warning '%', message;");
            if matches!(check, Check::Test { .. }) {
                self.unrecorded_line("  perform set_config('delsert.warning', message, true);");
            }
        }
        self.line("end if;");
    }

    /// An INFO always reaches the client, and by default not the server's log.
    fn show_failures(&mut self, test: &TestCheck, limit: u32) {
        let label = Postgres.literal(&format!("row of {}: ", test.name));
        let line = format!("{label} || row_to_json(delsert_row.*)");
        let lines = self.standard.of_failing_rows(&line, test, limit);

        self.declare("message", "text");
        self.start("for message in execute ");
        self.text_between(Quote::Model, "\n", &lines, "\n");
        self.more(" loop\n");
        self.line("  raise info '%', message;");
        self.line("end loop;");
    }

    /// Fails with the message if the stored table lacks the mark [`REBUILT`].
    fn protect(&mut self, message: &str) {
        let is_marked =
            format!("starts_with(obj_description(to_regtype(target), 'pg_type'), {REBUILT})");
        let message = Postgres.literal(message);

        self.line("if stored and");
        self.line(&format!("   {is_marked} is not true then"));
        self.line("  raise exception '%',");
        self.line(&format!("    {message};"));
        self.line("end if;");
    }

    fn stage(&mut self, table: WorkTable, query: &Query) {
        if table == WorkTable::Batch && self.in_batches {
            self.start_call("call", Name::StagePeriod, &[]);
            self.bare_query(query);
            self.end_call();
            return;
        }

        self.execute_query(&format!("create temp table delsert_{table} as "), query);

        // Only a dbt snapshot matches its batch with stored versions.
        if table == WorkTable::Batch && self.stages(WorkTable::Matched) {
            let closes_missing = format!("closes_missing => {}", self.stages(WorkTable::Gone));
            self.call(Name::PrepareSnapshot, &["target", &closes_missing]);
        }
    }

    fn stages(&self, table: WorkTable) -> bool {
        self.plan.leaves().any(|step| step.stages(table))
    }

    fn revoke(&mut self) {
        self.call(Name::RevokeAll, &["target"]);
        if self.declares("kept") {
            self.assign("kept", Name::WithoutPassedGrants, &["kept"]);
        }
    }

    fn grant(&mut self, grants: &[Grant]) {
        for Grant { privilege, roles } in grants {
            if roles.is_empty() {
                continue;
            }
            let roles: Vec<String> = roles.iter().map(|name| role(name)).collect();
            let statement = format!(
                "grant {privilege} on {} to {}",
                self.target(),
                roles.join(", ")
            );
            self.run_grant(&statement);
        }
    }

    fn comment(&mut self, comments: &Comments) {
        let kind = Postgres.literal(comments.kind.keyword());
        let description = literal_or_null(comments.relation.as_deref());

        // Each column's name is followed by its description.
        self.start_call(
            "call",
            Name::WriteComments,
            &["target", &kind, &description, "array["],
        );
        for (at, (column, text)) in comments.columns.iter().enumerate() {
            let pair = format!("{}, {}", Postgres.literal(column), Postgres.literal(text));
            self.start_item(at, &pair);
        }
        self.more("]::text[]");
        self.end_call();
    }
}

/// A role of the `grants` config. A plain name stays unquoted, so that it folds as it does under dbt.
fn role(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_plain {
        name.to_owned()
    } else {
        Postgres.column(name.trim_matches('"'))
    }
}
