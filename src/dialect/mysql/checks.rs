//! Checks on MySQL. One that fails puts its message in `@problem`, which stops the steps after it.

use super::session::{Session, applies};
use super::{MySql, catalog, references, text, values};
use crate::dialect::standard::{self, Listing};
use crate::dialect::{Dialect, flat};
use crate::ir::{Assumption, Check, Condition, Sql, Table, TestCheck};
use crate::sql::Relation;

fn as_problem(query: Sql) -> Sql {
    query.between("set @problem = (select message from (\n", "\n) as checked)")
}

impl Session<'_> {
    /// Runs one of the script's own checks.
    pub(super) fn check(&mut self, when: &[Condition], query: &str) {
        self.run_sql(when, &as_problem(standard::quoting_config(&MySql, query)));
    }

    /// Fails with the value of `message`, unless that is NULL. It may read only the catalog, since
    /// the server resolves its names whether or not the check `applies`.
    pub(super) fn refuse(&mut self, applies: &str, message: &str) {
        let choice = text::listing("set @problem = if(", &[applies, message, "@problem"]) + ")";
        self.out.own_sql(&choice);
        self.out.sql("execute verify");
    }

    /// As [`Session::refuse`], with the first of the messages that is not NULL.
    pub(super) fn refuse_any(&mut self, messages: &[String]) {
        let messages = messages.join(",\n  ");
        self.out
            .own_sql(&format!("set @problem = coalesce(@problem,\n  {messages})"));
        self.out.sql("execute verify");
    }

    /// As [`Session::refuse`], if `query` has rows. Its `name` column is listed between the two
    /// parts of the message.
    pub(super) fn refuse_names(&mut self, applies: &str, [start, end]: [&str; 2], query: &str) {
        let start = MySql.literal(start);
        let end = MySql.literal(end);
        let message = format!(
            "(\n  select concat({start},\n    group_concat(name separator ', '), {end})\n  \
             from (\n{query}\n  ) as offending)"
        );
        self.refuse(applies, &message);
    }

    /// Runs a check that the plan asks for.
    pub(super) fn plan_check(&mut self, when: &[Condition], check: &Check) {
        self.explain(flat::purpose_of(check));
        let query = self.query_of(check);
        if matches!(check, Check::Contract | Check::SeedFits { .. }) {
            let message = format!("(select message from (\n{query}\n) as checked)");
            return self.refuse(&applies(when), &message);
        }

        let has_no_cast = matches!(
            check,
            Check::Failure(_) | Check::Assumption(Assumption::Kind(..) | Assumption::Unbuilt(_))
        );

        if check.may_warn() {
            self.check_or_warn(when, query);
        } else if has_no_cast {
            self.run_sql(when, &as_problem(query));
        } else {
            self.assign_strictly(when, &as_problem(query));
        }

        if let Check::Test(test) = check
            && !test.notes.is_empty()
        {
            self.print_notes(when, test);
        }
        if !has_no_cast && matches!(check, Check::Assumption(_)) {
            self.print_long_problem();
        }
    }

    /// Prints in full a message that the error will cut, unless an earlier check has printed it.
    fn print_long_problem(&mut self) {
        self.out.sql(
            "select @problem as ` ` from dual where length(@problem) > 190 and not @problem <=> @printed",
        );
        self.out.sql("set @printed = @problem");
    }

    /// The server cuts an error's message at 200 characters, so a test's whole report is a result.
    fn print_notes(&mut self, when: &[Condition], test: &TestCheck) {
        let mut lines = vec!["select @problem as line".to_owned()];
        for note in &test.notes {
            lines.push(format!("select {}", standard::long_literal(&MySql, note)));
        }
        let lines = lines.join("\n  union all ");

        let is_reported = if test.verdict.may_warn() {
            "@verdict is not null"
        } else {
            "@problem like 'test %'"
        };
        let narrowed = flat::and(flat::all_of(when, values::test));
        self.out.sql(&format!(
            "select line as ` ` from (\n  {lines}) as report\nwhere line is not null and {is_reported}{narrowed}"
        ));
    }

    pub(super) fn show_failures(&mut self, when: &[Condition], test: &TestCheck, limit: u32) {
        self.explain(flat::SHOWING_FAILURES);
        let text = self.text_of_sql(&self.out.standard.failing_rows(test, limit));
        self.execute_query(when, &text);
    }

    fn query_of(&self, check: &Check) -> Sql {
        match check {
            Check::Assumption(assumption) => {
                let node = &self.out.plan.name;
                standard::assumption_holds(&MySql, node, assumption, |it| self.listing(it))
            }
            Check::UniqueKeys {
                history,
                table: Table::Target,
            } if self.redirects => {
                let build = references::waiting_build();
                self.out.standard.keys_are_unique(history, &build).into()
            }
            Check::Test(test) => self.out.standard.test_verdict(test, &[]),
            _ => self.out.standard.check(check),
        }
    }

    /// Until the swap, what a post-hook took for granted of the model's table is true of the build.
    fn listing(&self, relation: &Relation) -> Listing {
        let own = &self.out.plan.relation;
        let is_own = relation.schema == own.schema && relation.identifier == own.identifier;
        if !(self.redirects && is_own) {
            return Listing::of(&MySql, relation);
        }

        let is_build = references::is_waiting_build(own);
        Listing {
            kind: catalog::kind_where(&is_build),
            columns: catalog::columns_where(&is_build),
        }
    }

    /// `@verdict` gets the message behind one digit, which is 1 for a failure and 0 for a warning.
    fn check_or_warn(&mut self, when: &[Condition], query: Sql) {
        let head = "set @verdict = (select concat(failed, message) from (\n";
        self.out.sql("set @verdict = null");
        self.assign_strictly(when, &query.between(head, "\n) as checked)"));
        self.out.section("verdict", &[]);
    }
}
