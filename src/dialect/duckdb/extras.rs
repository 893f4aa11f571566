//! What a table or view has besides its rows: indexes, constraints, defaults and comments.
//!
//! DuckDB has no dynamic DDL, so a script cannot make again what it finds. It fails by name
//! instead, unless the project made the thing. A comment takes only a constant, so the record of
//! what the project made is an enum type beside the relation.

use super::transaction::Transaction;
use super::{DuckDb, lowercase_list};
use crate::dialect::flat::and_below;

impl Transaction<'_> {
    /// Notes what the relation has before the steps change it.
    pub fn note_extras(&mut self) {
        if !self.effects.changes_extras() {
            return;
        }
        let plan = self.out.plan;
        let is_relation = DuckDb.is_relation(&plan.relation, "name");
        self.out
            .section("name_target", &[("is_relation", &is_relation)]);

        let mut unless_remade = String::new();
        if !plan.indexes_of_hooks.is_empty() {
            let remade = plan
                .indexes_of_hooks
                .iter()
                .map(|it| format!("the index {it}"));
            unless_remade = format!("\n    and lower(name) not in ({})", lowercase_list(remade));
        }
        let record = plan.relation.sibling(plan.relation.work_name("made"));
        let is_record = DuckDb.is_relation(&record, "type_name");
        self.out.section(
            "note_extras",
            &[("is_record", &is_record), ("unless_remade", &unless_remade)],
        );

        if self.effects.reshapes() {
            self.out.section("note_shape", &[]);
            self.keep("view delsert_layout");
        }
    }

    /// Fails if the transaction has lost or broken what others made. That is due before its first
    /// commit only.
    pub fn refuse_harm(&mut self) {
        if self.has_checked_harm {
            return;
        }
        self.has_checked_harm = true;

        if self.effects.rebuilds {
            self.refuse_lost_extras(None);
        } else if self.effects.evolves {
            self.refuse_lost_extras(Some("getvariable('delsert_evolved') is not null"));
        }
        if self.effects.reshapes() {
            self.refuse_harm_to_views();
        }
    }

    /// `was_rebuilt` is the condition under which anything can have been lost, if there is one.
    fn refuse_lost_extras(&mut self, was_rebuilt: Option<&str>) {
        self.out.note("Refuse to lose what others gave it.");
        self.refuse(
            &self
                .out
                .text("lost_extras", &[("narrowed", &and_below(was_rebuilt))]),
        );
    }

    /// Records the extras that the project made, for the next rebuild to know.
    pub fn record_extras(&mut self) {
        if !self.effects.changes_extras() {
            return;
        }

        // A relation that was built anew has only what the project made.
        let mut unless_theirs = "";
        if !self.effects.rebuilds {
            unless_theirs = "\n  where not list_contains(\
                coalesce(getvariable('delsert_theirs')::varchar[], []), entry)";
        }
        let record = self.out.plan.relation.work_name("made");
        self.out.section(
            "record",
            &[("record", &record), ("unless_theirs", unless_theirs)],
        );
        self.keep("view delsert_extras");
        self.keep("macro delsert_is_target");
    }
}
