//! A table's traits on MySQL: indexes, constraints, defaults, options and grants.
//!
//! A rebuild keeps those that others made, or fails by name. To tell them from the project's own, a script lists the
//! traits before and after its hooks, and records the new ones on the table, in a check that always holds.

use super::extras::accounts;
use super::steps::{Session, followed_by};
use super::{MySql, remade};
use crate::dialect::flat::flatten;
use crate::dialect::{Dialect, standard};
use crate::ir::{Build, Condition, LATER_RUN, Step, WorkTable};
use crate::sql::{Relation, RelationKind};

impl Session<'_> {
    pub(super) fn privileges(&self) -> String {
        self.out
            .text("privileges", &[("is_target", &self.is_target())])
    }

    /// Sets `@made` to the record of the table whose name `table` gives.
    fn recall(&mut self, table: &str) {
        let checks = self.out.text("checks", &[("table", table)]);
        self.out
            .section("recall", &[("checks", &checks), ("table", table)]);
    }

    /// Looks at the traits of the table `@it` that are not in `@known`. Sets `@marks` to their checksums, `@carried`
    /// to the clauses that make them again, and `@blocking` to the names of those that no clause can make.
    pub(super) fn list_traits(&mut self, when: &[Condition]) {
        if !std::mem::replace(&mut self.lists_traits, true) {
            let is_it = format!(
                "table_schema = {} and table_name = @it",
                MySql.literal(&self.out.plan.relation.schema)
            );
            let grants = self
                .out
                .text("grant_traits", &[("privileges", &self.privileges())]);
            let values = [
                ("is_it", &*is_it),
                ("checks", &self.out.text("checks", &[("table", "@it")])),
                ("default_name", &self.out.text("default_name", &[])),
                ("grants", &format!("\n{grants}")),
            ];
            self.out.sql(&format!(
                "set @traits = {}",
                MySql.literal(&self.out.text("traits", &values))
            ));
        }
        self.out
            .sql("set @marks = null, @carried = null, @blocking = null");
        self.execute(when, "", "@traits");
    }

    /// Notes the traits that a table has now. `table` is an expression for its name.
    pub(super) fn note_traits(&mut self, table: &str) {
        self.out.sql(&format!("set @it = {table}, @known = ''"));
        self.list_traits(&[]);
        self.recall("@it");
        self.out
            .sql("set @known = concat_ws(' ', '', @marks, @made, '')");
    }

    /// Records the traits that are new since [`Session::note_traits`]. `table` gives the table's quoted name.
    pub(super) fn record_traits(&mut self, table: &str) {
        self.list_traits(&[]);
        self.execute_ddl(&[], "@marks <> ''", &record(table));
    }

    /// Gives the empty new table what others gave to the stored one. Fails if something would be lost.
    pub(super) fn carry_traits(&mut self, when: &[Condition], build: &Build) {
        let fresh = self.out.work_table(WorkTable::New);
        let fresh_name = MySql.literal(&fresh.identifier);

        // What the new table has from the start, such as a contract's constraints, is the project's.
        if build.definition.is_some() || when.is_empty() {
            self.out
                .sql(&format!("set @it = {fresh_name}, @known = ''"));
            self.list_traits(when);
            self.execute(
                when,
                "@marks <> ''",
                &record(&MySql.literal(&self.out.work(WorkTable::New))),
            );
        }

        // A first build has no table to displace.
        if !when.is_empty() {
            return;
        }
        self.refuse_losses(&fresh, RelationKind::Table);

        let values = [
            ("is_target", &*self.is_target()),
            ("is_fresh", &MySql.is_relation(&fresh)),
            ("pairs", &self.pairs("join", &fresh)),
            (
                "column_check",
                &self
                    .out
                    .text("column_check", &[("table", &fresh_name), ("of", "kept")]),
            ),
            ("default", &self.out.text("default", &[])),
            ("default_name", &self.out.text("default_name", &[])),
            ("extra", &self.out.text("extra", &[])),
            ("is_generated", &self.out.text("is_generated", &[])),
        ];
        self.out.section("carry", &values);
        self.alter(&[LATER_RUN], &self.out.work(WorkTable::New));
    }

    /// Fails if `fresh` cannot take the stored relation's place without harm to what others made.
    /// `@marks` lists the traits that it has already.
    pub(super) fn refuse_losses(&mut self, fresh: &Relation, kind: RelationKind) {
        let relation = &self.out.plan.relation;
        let name = MySql.literal(&relation.identifier);
        let start = format!("rebuilding {relation} would lose ");

        self.recall(&name);
        let referrers = self.out.text("referrers", &[]);
        let lost = if kind == RelationKind::Table {
            self.claim_remade_traits();
            self.out.sql(&format!(
                "set @it = {name}, @known = concat_ws(' ', '', @marks, @made, '')"
            ));
            self.list_traits(&[LATER_RUN]);
            "select @blocking".to_owned()
        } else {
            format!(
                "select trigger_name from information_schema.triggers\n  \
                 where event_object_schema = {} and event_object_table = {name}",
                MySql.literal(&relation.schema)
            )
        };
        let query = format!("{referrers}\n  union all {lost}");
        self.check(
            &[LATER_RUN],
            "",
            &standard::names_found(&MySql, [&start, "; drop that first"], &query),
        );

        // A hook may still add or drop a column, and then this check waits for the swap.
        if kind == RelationKind::View || !self.has_post_hooks() {
            self.find_lost_columns(fresh);
            self.refuse_broken_views(&[]);
        }

        if !self.has_grants_config() {
            let message = format!(
                "{relation}: several users hold both its hooks' privileges and others; set `grants`"
            );
            let values = [
                ("privileges", &*self.privileges()),
                ("target_text", &self.target_text()),
                ("message", &MySql.literal(&message)),
            ];
            self.out.section("stale_grants", &values);
        }
    }

    /// Adds to `@made` what the post-hooks are sure to make again.
    fn claim_remade_traits(&mut self) {
        let plan = self.out.plan;
        let mut is_built = false;
        let mut marks = vec![];
        for step in plan.units.iter().flat_map(|unit| flatten(unit.steps())) {
            match step.item {
                Step::Build(_) => is_built = true,
                Step::Run(hook) if is_built && step.when.is_empty() && hook.sql.is_fixed() => {
                    for name in remade::traits_of(&hook.sql, &plan.relation) {
                        marks.push(format!("hex(crc32({}))", MySql.literal(&name)));
                    }
                }
                _ => {}
            }
        }

        if !marks.is_empty() {
            self.out.sql(&format!(
                "set @made = concat_ws(' ', @made,\n  {})",
                marks.join(",\n  ")
            ));
        }
    }

    fn has_grants_config(&self) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(step.item, Step::Revoke))
    }

    /// Takes back the privileges that the project gave on the table that was just displaced.
    pub(super) fn revoke_stale_grants(&mut self) {
        if self.has_grants_config() {
            return;
        }
        let all = followed_by(
            &format!("revoke all on {} from ", self.out.target()),
            &accounts("@stale"),
        );
        self.execute(&[], "@stale <> ''", &all);
        self.execute(
            &[],
            "@partly_stale <> ''",
            &followed_by("revoke ", &accounts("@partly_stale")),
        );
    }
}

/// An expression for the statement that records `@marks` on a table.
fn record(table: &str) -> String {
    let check =
        "' add check (''delsert made ', @marks, ' '' is not null) /*!80016 not enforced */'";
    format!("concat('alter table ', {table}, {check})")
}
