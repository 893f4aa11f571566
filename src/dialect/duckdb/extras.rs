//! What a table or view has besides its rows: indexes, constraints, defaults and comments.
//!
//! DuckDB has no dynamic DDL, so a script cannot make again what it finds. It fails by name
//! instead, unless the project made the thing. A comment takes only a constant, so the record of
//! what the project made is an enum type beside the relation.

use super::DuckDb;
use super::transaction::Transaction;
use crate::dialect::standard;

impl Transaction<'_> {
    /// A query for the relation's collations, which only its stored definition shows.
    fn collations(&self) -> String {
        self.out
            .text("collations", &[("is_target", &self.is_target())])
    }

    /// Notes what the relation has before the steps change it.
    pub fn note_extras(&mut self) {
        if self.effects.changes_extras() {
            let relation = &self.out.plan.relation;
            let record = relation.sibling(relation.work_name("made"));
            self.section(
                "note_extras",
                &[
                    ("is_record", &DuckDb.is_relation(&record, "type_name")),
                    ("entry", &self.out.text("entry", &[])),
                    ("collations", &self.collations()),
                ],
            );
        }
        if self.effects.reshapes() {
            self.section("note_shape", &[("moment", "before")]);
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
            self.refuse_lost_extras("true");
            // The new relation has only what the project made.
            self.out.sql("set variable delsert_theirs = null");
        } else if self.effects.evolves {
            self.refuse_lost_extras("getvariable('delsert_evolved') is not null");
        }
        if self.effects.reshapes() {
            self.refuse_harm_to_views();
        }
    }

    /// `was_rebuilt` is the condition under which anything can have been lost.
    fn refuse_lost_extras(&mut self, was_rebuilt: &str) {
        let values = [("when", was_rebuilt), ("target_text", &self.target_text())];
        let lost = self.out.text("lost_extras", &values);

        let start = format!("rebuilding {} would lose ", self.out.plan.relation);
        let advice = "; make it in the project, or drop it or the relation";
        let check = standard::names_found(&DuckDb, [&start, advice], &lost);
        self.refuse(&[], &check);
    }

    /// Records the extras that the project made, for the next rebuild to know.
    pub fn record_extras(&mut self) {
        if !self.effects.changes_extras() {
            return;
        }

        let entry;
        let made;
        if self.effects.makes_extras || self.effects.evolves {
            let theirs = "coalesce(getvariable('delsert_theirs')::varchar[], [])";
            entry = "entry".to_owned();
            made = format!("delsert_extras where not list_contains({theirs}, entry)");
        } else {
            // A query alone can give a table nothing but collations, which are cheaper to list.
            entry = self.out.text("entry", &[]);
            made = format!("({})", self.collations());
        }

        let record = self.out.plan.relation.work_name("made");
        self.section(
            "record",
            &[("record", &record), ("entry", &entry), ("made", &made)],
        );
        self.out.sql("drop view delsert_extras");
    }
}
