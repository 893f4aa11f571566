//! The state of a MySQL script while it is written, and the ways in which it runs a statement.
//!
//! Outside a routine MySQL has no IF, and a client may go on after an error. So a step is a text
//! that is prepared and executed, and `do 0` takes its place once `@ok` is false.
//! <https://dev.mysql.com/doc/refman/8.4/en/sql-prepared-statements.html>

use indexmap::IndexSet;

use super::queries::{self, FirstBuild};
use super::text::{self, followed_by, slot};
use super::values::test;
use super::{MySql, TEMPLATES};
use crate::dialect::flat::{FlatStep, Layout, Writer, all_of};
use crate::dialect::{Dialect, Script};
use crate::ir::{Build, Condition, LATER_RUN, Plan, Sql, UserSql, WorkTable};

pub(super) struct Session<'a> {
    pub out: Writer<'a>,
    pub steps: &'a [FlatStep<'a>],
    /// The user's queries that several steps hold, and that therefore have a variable.
    pub shared_queries: Vec<&'a UserSql>,
    /// The first build, if it uses the batch's table.
    pub first_build: Option<FirstBuild<'a>>,
    pub needs: Needs,
    pub written: Written,
    /// The build that is filled and not yet swapped in, with its conditions.
    pub waiting: Option<(&'a [Condition], &'a Build)>,
    /// Where the SQL being written names the model's relation, it means the waiting build.
    pub redirects: bool,
    /// A dropped column cannot be brought back, so that waits for the commit.
    pub drops_columns: bool,
    /// `@called` says whether the routines of the post-hooks ran before the swap.
    pub called_early: bool,
}

/// What the steps need from the start and the end of their script.
#[derive(Default)]
pub(super) struct Needs {
    /// Some statement holds the run's id or start time.
    pub reads_run: bool,
    /// Some DDL locks a relation that others may be reading.
    pub locks_readers: bool,
    /// Some statement has to know which views this run builds later.
    pub asks_rebuilt: bool,
    /// The name of the temporary table that pairs the stored columns with the batch's.
    pub pairs: Option<String>,
    /// The work tables to drop, each with its name.
    pub leftovers: IndexSet<(Leftover, String)>,
}

/// What the script holds already, and so need not say again.
#[derive(Default)]
pub(super) struct Written {
    /// The steps, by position, whose DDL was written ahead of their turn.
    pub prepared: IndexSet<usize>,
    /// The expression that `@query` was last set to.
    pub query: Option<String>,
    /// `@traits` holds the query for a table's traits.
    pub traits: bool,
}

/// The kind of a work table, which DROP has to name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Leftover {
    Temporary,
    Table,
    /// A table that every run makes, by a CREATE that on MariaDB replaces a leftover.
    Replaced,
    View,
}

/// A condition: no step has failed, and these hold.
pub(super) fn applies(when: &[Condition]) -> String {
    match all_of(when, test) {
        Some(tests) => format!("@ok and {tests}"),
        None => "@ok".to_owned(),
    }
}

/// The conditions of a step that finds something to do only in a stored table anyway.
pub(super) fn besides_later_run(when: &[Condition]) -> Vec<Condition> {
    when.iter().copied().filter(|it| *it != LATER_RUN).collect()
}

/// Sets `@sql` to the statement whose text the expression `text` gives, if the step `applies`.
pub(super) fn choose_step(out: &mut Writer, applies: &str, text: &str) {
    let choice = text::listing("set @sql = if(", &[applies, text, "'do 0'"]) + ")";
    out.own_sql(&choice);
}

impl<'a> Session<'a> {
    pub fn new(plan: &'a Plan, steps: &'a [FlatStep<'a>], script: &'a mut Script) -> Self {
        Self {
            out: Writer::new(&MySql, &TEMPLATES, Layout::Trailing, plan, script),
            steps,
            shared_queries: queries::shared(steps),
            first_build: FirstBuild::among(steps),
            needs: Needs::default(),
            written: Written::default(),
            waiting: None,
            redirects: false,
            drops_columns: false,
            called_early: false,
        }
    }

    /// The name of a work table, which the script drops at its start and at its end.
    pub fn work(&mut self, kind: Leftover, table: WorkTable) -> String {
        let name = self.out.work(table);
        self.needs.leftovers.insert((kind, name.clone()));
        name
    }

    /// A work table in a statement's text. Many steps name the batch, so it has a variable.
    /// That also gives the text the session's character set, and not the catalog's, which has no emoji.
    pub fn named(&self, table: WorkTable) -> String {
        match table {
            WorkTable::Batch => slot("@batch"),
            _ => self.out.work(table),
        }
    }

    /// The work table that a build of a table fills.
    pub fn new_table(&self) -> WorkTable {
        match self.first_build {
            Some(_) => WorkTable::Batch,
            None => WorkTable::New,
        }
    }

    /// Starts a paragraph of the script with a comment.
    pub fn explain(&mut self, comment: &str) {
        self.out.script.push(&format!("\n-- {comment}\n"));
    }

    /// Picks the model's rows from a table of `information_schema`.
    pub fn is_target(&self) -> String {
        super::catalog::is_relation(&self.out.plan.relation)
    }

    /// The model's quoted relation, as a string.
    pub fn target_text(&self) -> String {
        MySql.literal(&self.out.target())
    }

    /// An expression for the same, as it stands in the definition of a view that reads it.
    pub fn stored_target(&self) -> String {
        super::catalog::as_stored(&self.out.target())
    }

    /// The model's name in its schema, as a string.
    pub fn identifier_text(&self) -> String {
        MySql.literal(&self.out.plan.relation.identifier)
    }

    /// Whether the waiting build replaces the stored relation on every run.
    pub fn is_rebuild(&self) -> bool {
        self.waiting.is_some_and(|(when, _)| when.is_empty())
    }

    /// Runs a statement of ours.
    pub fn run(&mut self, when: &[Condition], statement: &str) {
        let text = self.text_of(statement);
        self.execute(when, &text);
    }

    /// As [`Session::run`], where a run adds the statement's rows to `inserted` or to `deleted`.
    pub fn run_counting(&mut self, when: &[Condition], statement: &str, counter: &str) {
        let text = self.text_of(statement);
        choose_step(&mut self.out, &applies(when), &text);
        self.step_counting(when, counter);
    }

    /// Runs the step that has been chosen. A run counts its rows if the conditions hold.
    pub fn step_counting(&mut self, when: &[Condition], counter: &str) {
        // Only the very next statement can ask for the count, so that comes before the verification.
        let values = [("counter", counter), ("applies", &applies(when))];
        self.out.open_line("unverified_step");
        self.out.in_run("count_changed", &values);
        self.out.sql("execute verify");
    }

    /// As [`Session::run`], if a further condition holds too.
    pub fn run_if(&mut self, when: &[Condition], condition: &str, statement: &str) {
        let text = self.text_of(statement);
        self.execute_if(when, condition, &text);
    }

    pub fn run_sql(&mut self, when: &[Condition], statement: &Sql) {
        let text = self.text_of_sql(statement);
        self.execute(when, &text);
    }

    /// Runs a SET that has a cast. A value that the cast changes is an error.
    pub fn assign_strictly(&mut self, when: &[Condition], assignment: &Sql) {
        let text = self.text_of_sql(assignment);
        self.write_step("strict", &applies(when), &text);
    }

    /// Runs the statement whose text the expression `text` gives.
    pub fn execute(&mut self, when: &[Condition], text: &str) {
        self.write_step("step", &applies(when), text);
    }

    pub fn execute_if(&mut self, when: &[Condition], condition: &str, text: &str) {
        self.write_step("step", &format!("{} and {condition}", applies(when)), text);
    }

    /// As [`Session::execute`], for a statement that leaves no count of rows, such as a query.
    pub fn execute_query(&mut self, when: &[Condition], text: &str) {
        self.write_step("reading_step", &applies(when), text);
    }

    /// As [`Session::execute`], for DDL on a relation that others may be reading.
    /// <https://dev.mysql.com/doc/refman/8.4/en/metadata-locking.html>
    pub fn execute_ddl(&mut self, when: &[Condition], text: &str) {
        self.needs.locks_readers = true;
        self.write_step("ddl", &applies(when), text);
    }

    pub fn execute_ddl_if(&mut self, when: &[Condition], condition: &str, text: &str) {
        self.needs.locks_readers = true;
        self.write_step("ddl", &format!("{} and {condition}", applies(when)), text);
    }

    fn write_step(&mut self, form: &str, applies: &str, text: &str) {
        choose_step(&mut self.out, applies, text);
        self.out.section(form, &[]);
    }

    /// Applies `@changes`, if there are any, to a work table.
    pub fn alter(&mut self, when: &[Condition], table: WorkTable) {
        let alter = format!("alter table {} {}", self.named(table), slot("@changes"));
        self.run_if(when, "@changes <> ''", &alter);
    }

    /// Applies `@changes`, if there are any, to the model's table.
    pub fn alter_target(&mut self, when: &[Condition]) {
        let head = format!("alter table {} ", self.out.target());
        self.execute_ddl_if(when, "@changes <> ''", &followed_by(&head, "@changes"));
    }
}
