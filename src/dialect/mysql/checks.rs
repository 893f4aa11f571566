//! Checks on MySQL. One that fails puts its message in `@problem`, which stops the steps after it.

use super::session::Session;
use super::{MySql, catalog, references};
use crate::dialect::standard::{self, Listing};
use crate::ir::{Assumption, Check, Condition, Sql, Table};
use crate::sql::Relation;

fn as_problem(query: Sql) -> Sql {
    query.between("set @problem = (select message from (\n", "\n) as checked)")
}

impl Session<'_> {
    /// Runs one of the script's own checks.
    pub(super) fn check(&mut self, when: &[Condition], query: &str) {
        self.run_sql(when, &as_problem(standard::quoting_config(&MySql, query)));
    }

    /// As [`Session::check`], if a further condition holds too.
    pub(super) fn check_if(&mut self, when: &[Condition], condition: &str, query: &str) {
        let text = self.text_of_sql(&as_problem(standard::quoting_config(&MySql, query)));
        self.execute_if(when, condition, &text);
    }

    /// Runs a check that the plan asks for.
    pub(super) fn plan_check(&mut self, when: &[Condition], check: &Check) {
        let query = self.query_of(check);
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
