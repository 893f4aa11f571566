//! Sees that a rebuild harms nothing that others made.
//!
//! A script has no dynamic SQL, so it cannot make their indexes, triggers or constraints again. It
//! fails instead, and names them. What the project made bears a comment in its stored definition,
//! and simply goes. <https://www.sqlite.org/schematab.html>

use super::Sqlite;
use super::hooks::MARK;
use super::steps::Steps;
use crate::dialect::flat::Writer;
use crate::dialect::{Dialect, Part};
use crate::sql::RelationKind;

impl Steps<'_> {
    /// Lists, before the relation is dropped, what [`Self::carry_over`] looks for afterwards.
    pub fn note_what_others_made(&mut self, kind: RelationKind) {
        self.replaced = Some(kind);
        self.transaction.stay_open();

        let out = &mut self.transaction.out;
        note_attachments(out, kind);
        list_views(out);
        note_columns(out, kind);
    }

    /// Fails if the new relation, with what its post-hooks added, lacks something that others made
    /// or rely on.
    pub fn carry_over(&mut self) {
        let Some(kind) = self.replaced.take() else {
            return;
        };
        self.refuse_lost_attachments(kind);
        self.refuse_harmed_views(kind);

        let out = &mut self.transaction.out;
        out.section("drop_notes", &[]);
        if kind == RelationKind::Table {
            out.sql("drop view temp.delsert_traits");
        } else {
            out.sql("drop table temp.delsert_text");
        }
    }

    fn refuse_lost_attachments(&mut self, kind: RelationKind) {
        let out = &self.transaction.out;
        let relation = &out.plan.relation;
        let attachments = out.text("attachments", &[]);
        let traits = match kind {
            RelationKind::Table => "\n  union select name from temp.delsert_traits",
            _ => "",
        };

        let lost = out.text("lost", &[("attachments", &attachments), ("traits", traits)]);
        self.transaction.refuse_names(
            &lost,
            &format!("rebuilding {relation} would lose what the project does not make: "),
            "; make it in a contract or a post-hook, or drop it",
        );
    }

    fn refuse_harmed_views(&mut self, kind: RelationKind) {
        let transaction = &mut self.transaction;
        let out = &mut transaction.out;
        let relation = &out.plan.relation;

        let mut or_changed = String::new();
        if kind != RelationKind::Table {
            let text = out.text("view_text", &[]);
            or_changed = format!("\n      or (select sql from delsert_text) <> {text}");
        }
        out.section("readers", &[("or_changed", &or_changed)]);

        transaction.refuse_names(
            "  select name from temp.delsert_readers where is_harmed",
            &format!("rebuilding {relation} would break or change the view "),
            "; change or drop that first",
        );

        // The error of a view that cannot be read does not name the view, so it is announced first.
        transaction.counted("bind_readers", &[]);
    }
}

/// Notes the indexes and triggers that others made, and a table's traits: its constraints,
/// defaults, collations and options.
fn note_attachments(out: &mut Writer, kind: RelationKind) {
    let mut traits = String::new();
    if kind == RelationKind::Table {
        out.section("traits", &[("mark", MARK)]);
        traits = out.text("keep_traits", &[]);
    }

    let attachments = out.text("attachments", &[]);
    let values = [
        ("attachments", attachments.as_str()),
        ("mark", MARK),
        ("traits", &traits),
    ];
    out.section("keep", &values);
}

/// Lists the schema's views. One that this compile builds is the project's, even if it has no mark
/// yet.
fn list_views(out: &mut Writer) {
    let mut rebuilt = String::new();
    for next in &out.plan.rebuilt_next {
        if next.schema == out.plan.relation.schema {
            let name = Sqlite.literal(&next.identifier.to_ascii_lowercase());
            rebuilt += &format!(", {name}");
        }
    }

    out.script.push(&out.text("views", &[]));
    out.script.parts.push(Part::OfSelection(rebuilt));
    out.script.push(&out.text("end_of_views", &[]));
    out.script.push("\n");
}

/// Notes the relation's columns, and a view's text too.
fn note_columns(out: &mut Writer, kind: RelationKind) {
    if kind == RelationKind::Table {
        out.section("columns", &[("needed", "")]);
        return;
    }

    // A view's columns cannot be listed once its parent has lost one, so they are asked for only
    // where they matter.
    let needed = out.text("columns_needed", &[]) + " ";
    out.section("columns", &[("needed", &needed)]);

    let text = out.text("view_text", &[]);
    out.sql(&format!(
        "create temp table delsert_text as select {text} as sql"
    ));
}
