//! A table's traits on MySQL: indexes, constraints, defaults, options and grants.
//!
//! A rebuild keeps those that others made, or fails by name. To tell them from the project's own, a
//! script lists the traits before and after its hooks. It records the new ones on the table, in a
//! check that always holds. A trait's mark in that record is the checksum of its name.

use super::session::{Session, applies};
use super::text::{lower_case_list, slot};
use super::{MySql, catalog, remade};
use crate::dialect::Dialect;
use crate::dialect::flat::flatten;
use crate::ir::{Build, Condition, LATER_RUN, Step, WorkTable};
use crate::sql::RelationKind;

impl Session<'_> {
    /// Sets `@made` to the record of the table `@it`.
    fn recall(&mut self) {
        let checks = self.out.text("checks", &[]);
        self.out.section("recall", &[("checks", &checks)]);
    }

    /// Looks at the traits of the table `@it` that are not in `@known`. Sets `@marks` to their
    /// marks, `@carried` to the clauses that make them again, and `@blocking` to the names of those
    /// that no clause can make.
    pub(super) fn list_traits(&mut self, when: &[Condition]) {
        if !self.written.traits {
            let query = MySql.literal(&self.traits_query());
            self.out.script.push(
                "-- For each trait of the table @it that is not @known: its mark, and a clause that makes it again.\n",
            );
            self.out.sql(&format!("set @traits = {query}"));
            self.written.traits = true;
        }
        self.out
            .sql("set @marks = null, @carried = null, @blocking = null");
        self.execute(when, "@traits");
    }

    fn traits_query(&self) -> String {
        let is_it = catalog::is_named(&self.out.plan.relation.schema, "@it");

        // What a hook makes again by name needs no clause.
        let remade = &self.out.plan.indexes_of_hooks;
        let names = lower_case_list(remade.iter().map(String::as_str));
        let unless_remade = |name: &str| {
            if remade.is_empty() {
                return String::new();
            }
            format!("\n      when lower({name}) in ({names}) then ''")
        };
        let remade_constraint = unless_remade("constraint_name");
        let foreign_key = if remade.is_empty() {
            "null".to_owned()
        } else {
            format!("case{remade_constraint} end")
        };

        let values = [
            ("is_it", &*is_it),
            ("checks", &self.out.text("checks", &[])),
            ("default_name", &self.out.text("default_name", &[])),
            ("privileges", &self.privileges()),
            ("remade_index", &unless_remade("index_name")),
            ("remade_constraint", &remade_constraint),
            ("foreign_key", &foreign_key),
        ];
        self.out.text("traits", &values)
    }

    /// Lists every trait of the table whose name `table` gives.
    fn list_all_traits(&mut self, when: &[Condition], table: &str) {
        self.out.sql(&format!("set @it = {table}, @known = ''"));
        self.list_traits(when);
    }

    /// Notes the traits that a table has now. `table` is an expression for its name.
    pub(super) fn note_traits(&mut self, table: &str) {
        self.explain(
            "Note the traits that the relation has, to tell later which the project gave it.",
        );
        self.list_all_traits(&[], table);
        self.recall();
        self.out
            .sql("set @known = concat_ws(' ', '', @marks, @made, '')");
    }

    /// Records the traits that are new since [`Session::note_traits`]. `table` is the table's quoted
    /// name, or a slot for it.
    pub(super) fn record_traits(&mut self, table: &str) {
        self.explain("Record the traits that are new since then as the project's.");
        self.list_traits(&[]);
        let record = self.record(table);
        self.execute_ddl_if(&[], "@marks <> ''", &record);
    }

    /// An expression for the statement that records `@marks` on a table.
    fn record(&mut self, table: &str) -> String {
        let values = [("table", table), ("marks", &slot("@marks"))];
        self.text_of(&self.out.text("record", &values))
    }

    /// Gives the empty new table what others gave to the stored one. Fails if something would be
    /// lost.
    pub(super) fn carry_traits(&mut self, when: &[Condition], build: &Build) {
        let is_rebuild = when.is_empty();
        let new = self.out.work_table(WorkTable::New);
        let new_name = MySql.literal(&new.identifier);

        if is_rebuild || build.definition.is_some() {
            self.explain("Record the new table's traits, such as a contract's constraints, as the project's.");
            self.list_all_traits(when, &new_name);
            let record = self.record(&self.out.work(WorkTable::New));
            self.execute_if(when, "@marks <> ''", &record);
        }

        // A first build has no table to displace.
        if !is_rebuild {
            return;
        }
        self.refuse_losses(RelationKind::Table);

        let column_check = self
            .out
            .text("column_check", &[("table", &new_name), ("of", "kept")]);
        let values = [
            ("is_target", &*self.is_target()),
            ("is_new", &catalog::is_relation(&new)),
            ("stored", &self.stored_columns()),
            ("brought", &self.work_columns(WorkTable::New)),
            ("column_check", &column_check),
            ("default", &self.out.text("default", &[])),
            ("default_name", &self.out.text("default_name", &[])),
            ("extra", &self.out.text("extra", &[])),
            ("is_generated", &self.out.text("is_generated", &[])),
        ];
        self.out.section("carry", &values);
        self.alter(&[LATER_RUN], WorkTable::New);
    }

    /// Fails if a new relation of this kind cannot take the stored one's place without harm to what
    /// others made. For a table, `@marks` lists the traits that it has already.
    pub(super) fn refuse_losses(&mut self, kind: RelationKind) {
        self.explain(
            "The stored relation may have nothing from others that the new one cannot take.",
        );
        self.out
            .sql(&format!("set @it = {}", self.identifier_text()));
        self.recall();

        if kind == RelationKind::Table {
            self.list_traits_of_others();
        } else {
            self.out.section("triggers", &[]);
        }
        self.seek_foreign_keys("referrers");

        let start = MySql.literal(&format!(
            "rebuilding {} would lose ",
            self.out.plan.relation
        ));
        // The two lists may have different collations of the catalog's, which cannot be compared.
        let losses = "cast(concat_ws(', ', @referrers, @blocking) as char)";
        let message = format!("concat({start},\n  nullif({losses}, ''), '; drop that first')");
        self.refuse(&applies(&[LATER_RUN]), &message);

        // A hook may still add a column to a table or drop one, and then this waits for the swap.
        if kind == RelationKind::View {
            self.refuse_lost_columns(WorkTable::NewView);
        } else if !self.has_post_hooks() {
            self.refuse_lost_columns(WorkTable::New);
        }

        self.find_stale_grants();
    }

    /// Lists the stored table's traits that the project did not make, and will not make again.
    fn list_traits_of_others(&mut self) {
        let marks = self.marks_of_hooks();
        if !marks.is_empty() {
            let marks = marks.join(",\n  ");
            self.out
                .sql(&format!("set @made = concat_ws(' ', @made,\n  {marks})"));
        }

        self.out
            .sql("set @known = concat_ws(' ', '', @marks, @made, '')");
        self.list_traits(&[LATER_RUN]);
    }

    /// An expression for the mark of each trait that the post-hooks are sure to make.
    fn marks_of_hooks(&self) -> Vec<String> {
        let plan = self.out.plan;
        let steps = plan.units.iter().flat_map(|unit| flatten(unit.steps()));

        let mut marks = vec![];
        for step in steps.skip_while(|step| !matches!(step.item, Step::Build(_))) {
            if let Step::Run(hook) = step.item
                && step.when.is_empty()
                && hook.sql.is_fixed()
            {
                for name in remade::traits_of(&hook.sql, &plan.relation) {
                    marks.push(format!("hex(crc32({}))", MySql.literal(&name)));
                }
            }
        }
        marks
    }
}
