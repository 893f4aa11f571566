//! What a table or view has besides its rows: indexes, constraints, defaults and comments.
//!
//! DuckDB has no dynamic DDL, so a script cannot make again what it finds. It fails by name
//! instead, unless the project made the thing. A comment takes only a constant, so the record of
//! what the project made is an enum type beside the relation.

use super::queries::only_if;
use super::steps::PASSING_CHECK;
use super::transaction::Transaction;
use super::{DuckDb, lowercase_list};
use crate::dialect::flat::and_below;

/// Starts a condition that the planner settles, without a scan, if the relation is not there.
const IF_STORED: &str = "getvariable('delsert_kind') <> '' and ";

impl Transaction<'_> {
    /// Notes what the relation has before the steps change it.
    pub fn note_extras(&mut self, builds: bool) {
        if !self.effects.changes_extras() {
            return;
        }
        let plan = self.out.plan;
        let is_relation = DuckDb.is_relation(&plan.relation, "name");
        self.out
            .section("name_target", &[("is_relation", &is_relation)]);

        let entry = self.out.text("entry", &[]);
        self.out.share("entry", entry);
        let collations = self.out.text("collations", &[]);
        self.out.share("collations", collations);

        let mut unless_remade = String::new();
        if !plan.indexes_of_hooks.is_empty() {
            let remade = plan
                .indexes_of_hooks
                .iter()
                .map(|it| format!("the index {it}"));
            unless_remade = format!("\n    and lower(name) not in ({})", lowercase_list(remade));
        }

        // Each read scans the whole catalog. Only a transaction that builds has just seen what is stored.
        let if_stored = if builds { IF_STORED } else { "" };
        let record = plan.relation.sibling(plan.relation.work_name("made"));
        let is_record = DuckDb.is_relation(&record, "type_name");
        self.out.section(
            "note_extras",
            &[
                ("is_record", &is_record),
                ("if_stored", if_stored),
                ("unless_remade", &unless_remade),
            ],
        );

        if self.effects.reshapes() {
            let layout = self.out.text("layout", &[("if_stored", if_stored)]);
            self.out.section("note_shape", &[("layout", &layout)]);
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
        let lost = self
            .out
            .text("lost_extras", &[("narrowed", &and_below(was_rebuilt))]);
        let has_theirs = "getvariable('delsert_theirs') is not null";
        self.refuse(&format!("  {}", only_if(has_theirs, &lost, PASSING_CHECK)));
    }

    /// Records the extras that the project made, for the next rebuild to know.
    pub fn record_extras(&mut self) {
        if !self.effects.changes_extras() {
            return;
        }

        let record = self.out.plan.relation.work_name("made");
        let made = self.made_extras();
        self.out.note(match made {
            Some(_) => {
                "Record what the project made, as the labels of a type. \
                With none, the type goes into the decoy."
            }
            None => "The project has made nothing but the view.",
        });
        self.out.section("forget_made", &[("record", &record)]);
        if let Some(made) = made {
            self.out
                .section("record", &[("record", &record), ("made", &made)]);
        }

        self.drop_later("macro table delsert_extras");
        self.drop_later("macro delsert_is_target");
    }

    /// An expression for the list of the extras that the project made, if there can be any.
    fn made_extras(&self) -> Option<String> {
        let effects = self.effects;
        if !effects.rebuilds {
            let unless_theirs = "\n  where not list_contains(\
                coalesce(getvariable('delsert_theirs')::varchar[], []), entry)";
            return Some(self.out.text("made", &[("unless_theirs", unless_theirs)]));
        }

        // A relation that was built anew has only what the project made. Its query can give a table
        // collations and a view nothing, which spares most reads of the catalog.
        if effects.makes_extras {
            Some(self.out.text("made", &[("unless_theirs", "")]))
        } else if effects.builds_view {
            None
        } else {
            Some(self.out.text("made_collations", &[]))
        }
    }
}
