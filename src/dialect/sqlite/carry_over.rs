//! Sees that a rebuild harms nothing that others made.
//!
//! A script has no dynamic SQL, so it cannot make their indexes, triggers or constraints again. It
//! fails instead, and names them. What the project made bears a comment in its stored definition,
//! and simply goes. <https://www.sqlite.org/schematab.html>

use super::Sqlite;
use super::hooks::MARK;
use super::steps::Steps;
use crate::dialect::flat::Writer;
use crate::dialect::{Dialect, Part, standard};
use crate::sql::RelationKind;

impl Steps<'_> {
    /// Lists, before the relation is dropped, what [`Self::carry_over`] looks for afterwards.
    pub fn note_what_others_made(&mut self, kind: RelationKind) {
        self.replaced = Some(kind);
        let transaction = &mut self.transaction;

        transaction
            .explain("Note what others have added to it. What the project made bears a comment.");
        transaction.stay_open();
        note_parts(&mut transaction.out, kind);

        transaction
            .explain("SQLite does not record what a view reads, so each is judged by its words.");
        list_views(&mut transaction.out);

        transaction.explain("Note the columns that it has now.");
        note_columns(&mut transaction.out, kind);
    }

    /// Fails if the new relation, with what its post-hooks added, lacks something that others made
    /// or rely on.
    pub fn carry_over(&mut self) {
        let Some(kind) = self.replaced.take() else {
            return;
        };
        let is_view = kind != RelationKind::Table;
        let transaction = &mut self.transaction;

        transaction.explain("Stop if something that others added is gone.");
        transaction.counted("lost", &[]);
        transaction.explain("Stop if the change harms a view that others made.");

        // Another text may give other rows or types under the same column names.
        let mut or_changed = String::new();
        if is_view {
            let text = transaction.out.text("view_text", &[]);
            or_changed = format!("\n      or (select sql from delsert_text) <> (\n{text})");
        }
        let name = lower_name(&transaction.out);
        transaction.counted(
            "readers",
            &[("or_changed", &or_changed), ("lower_name", &name)],
        );

        transaction.counted("bind_readers", &[]);

        transaction.out.section("drop_notes", &[]);
        if is_view {
            transaction.drop_table("temp.delsert_text");
        }
    }
}

/// The relation's name as a string, in the form that SQLite's `lower` gives.
fn lower_name(out: &Writer) -> String {
    Sqlite.literal(&out.plan.relation.identifier.to_ascii_lowercase())
}

/// One more way for a condition to hold: `name` is one of these strings, which are in lower case.
fn or_named(names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!(
        "\n    or lower(name) in ({})",
        standard::filled(names, ", ")
    )
}

/// Notes the indexes and triggers that others made, and a table's constraints, defaults, collations
/// and options.
fn note_parts(out: &mut Writer, kind: RelationKind) {
    let mut remade = vec![];
    for name in &out.plan.indexes_of_hooks {
        remade.push(Sqlite.literal(&name.to_ascii_lowercase()));
    }
    let or_remade = or_named(&remade);

    let attachments = out.text("attachments", &[("mark", MARK), ("or_remade", &or_remade)]);
    let values = [("attachments", attachments.as_str()), ("mark", MARK)];
    if kind == RelationKind::Table {
        out.section("parts_of_table", &values);
    } else {
        out.section("parts_of_view", &values);
    }
    out.section("keep", &[]);
}

/// Lists the schema's views. One that this compile builds is the project's, even if it has no mark
/// yet.
fn list_views(out: &mut Writer) {
    let mut names = vec![];
    for next in &out.plan.rebuilt_next {
        if next.schema == out.plan.relation.schema {
            names.push(Sqlite.literal(&next.identifier.to_ascii_lowercase()));
        }
    }
    let rebuilt = or_named(&names);

    out.script.push(&out.text("views", &[]));
    out.script.parts.push(Part::OfSelection(rebuilt));
    out.script.push(&out.text("end_of_views", &[]));
    out.script.push("\n");
}

/// Notes the relation's columns, and a view's text too.
fn note_columns(out: &mut Writer, kind: RelationKind) {
    if kind == RelationKind::Table {
        out.section("note_table", &[]);
        return;
    }

    // A view's columns cannot be listed once its parent has lost one, so they are asked for only
    // where they matter.
    let text = out.text("view_text", &[]);
    let name = lower_name(out);
    out.section("note_view", &[("text", &text), ("lower_name", &name)]);
}
