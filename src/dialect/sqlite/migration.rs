//! A migration as one transaction, which the client leaves at the first error.
//!
//! DDL cannot be conditional. So each statement names its table without a schema, and finds a
//! temporary decoy of that name first. If the statement is wanted, the decoy's row is deleted from
//! the temporary schema before it. The stored schema is never written by hand.
//! <https://www.sqlite.org/pragma.html#pragma_writable_schema>

use super::{Sqlite, TEMPLATES};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer};
use crate::dialect::migration::{self, Abilities};
use crate::dialect::{Dialect, Script, standard};
use crate::ir::migration::{Action, Alteration, Fact, Stored};
use crate::ir::{Index, Plan};
use crate::sql::{Columns, Relation, RelationKind};

const OPENING: &str = "\
-- A step that is not needed is applied to a temporary decoy. Deleting that by a condition needs this setting.
.output /dev/null
.dbconfig defensive off
.output
";

pub(super) static ABILITIES: Abilities = Abilities {
    on_failure: migration::WHOLE,
    renames_views: false,
    moves_tables: false,
    moves_views: false,
    has_conditions: true,
    views_follow_tables: true,
    names_key_index: true,
    sets_not_null: false,
    adds: |_| false,
    views: Some(views),
};

/// A view reads only its own schema.
fn views(relation: &Relation) -> String {
    format!(
        "select {} as view_schema, name as view_name, sql as view_text from {}.sqlite_master where type = 'view'",
        Sqlite.literal(&relation.schema),
        Sqlite.column(&relation.schema)
    )
}

pub(super) fn write(plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()> {
    script.push(OPENING);
    let mut out = Writer::new(&Sqlite, &TEMPLATES, Layout::Trailing, plan, script).spaced();
    out.sql("begin immediate");
    out.sql("create temp table delsert_step as select null as wanted");

    for alteration in alterations {
        alter(&mut out, alteration);
    }

    out.note("Clean up.");
    out.sql("drop table temp.delsert_step");
    out.sql("commit");
    out.finish()
}

fn alter(out: &mut Writer, alteration: &Alteration) {
    out.note(&alteration.summary);
    if let Some(mark) = &alteration.mark {
        out.sql(&migration::make_marks(&Sqlite, mark));
    }
    for refusal in &alteration.refusals {
        refuse(
            out,
            &migration::condition(&Sqlite, &refusal.when),
            &refusal.message,
        );
    }

    if let Some(action) = &alteration.action {
        decide(out, &alteration.when);
        if migration::outdates_indexes(action) {
            for (table, name) in &alteration.indexes {
                drop_index(out, table, name);
            }
        }
        act(out, action);
    }

    if let Some(mark) = &alteration.mark {
        for statement in migration::write_mark(&Sqlite, mark) {
            out.sql(&statement);
        }
    }
}

/// A bad JSON path is the one error whose text a query can choose.
fn refuse(out: &mut Writer, condition: &str, message: &str) {
    let message = Sqlite.literal(&format!("! {message}"));
    out.sql(&format!(
        "select json_extract('{{}}', {message})\nwhere {condition}"
    ));
}

fn decide(out: &mut Writer, facts: &[Fact]) {
    let condition = migration::condition(&Sqlite, facts);
    out.sql(&format!("update delsert_step set wanted = {condition}"));
}

fn act(out: &mut Writer, action: &Action) {
    match action {
        Action::RenameRelations(renames) => {
            for (old, new) in renames.one_by_one() {
                let name = Sqlite.column(&new.relation.identifier);
                alter_table(out, &old.relation, None, &format!("rename to {name}"));
                drop_decoy(out, &new.relation, "table");
            }
        }
        Action::RenameColumns(table, renames) => {
            for (old, new) in renames.one_by_one() {
                alter_table(
                    out,
                    table,
                    Some(old),
                    &migration::rename_column(&Sqlite, old, new),
                );
            }
        }
        Action::AddColumn(table, name, data_type) => {
            alter_table(
                out,
                table,
                None,
                &migration::add_column(&Sqlite, name, data_type),
            );
        }
        Action::DropColumn(table, name) => {
            alter_table(
                out,
                table,
                Some(name),
                &format!("drop column {}", Sqlite.column(name)),
            );
        }
        Action::AddIndex(table, index, columns) => add_index(out, table, index, columns),
        Action::Drop(Stored { relation, kind }) => drop_relation(out, relation, *kind),
        // Its abilities rule these out.
        Action::AddConstraint(..) | Action::SetNotNull(..) => {
            refuse(out, "true", "SQLite cannot add a constraint to a table");
        }
    }
}

fn make_decoy(out: &mut Writer, table: &Relation, column: Option<&str>) {
    let name = Sqlite.column(&table.identifier);
    out.sql(&format!(
        "create temp table {name} ({})",
        migration::stand_in(&Sqlite, column)
    ));
}

fn drop_decoy(out: &mut Writer, relation: &Relation, kind: &str) {
    out.sql(&format!(
        "drop {kind} if exists temp.{}",
        Sqlite.column(&relation.identifier)
    ));
}

/// Runs a statement on the relation if the step is wanted, and else on the decoy.
fn run(out: &mut Writer, relation: &Relation, statement: &str) {
    let name = Sqlite.literal(&relation.identifier);
    if !relation.schema.eq_ignore_ascii_case("main") {
        let is_hidden = format!(
            "(select wanted from delsert_step) and exists (select 1 from pragma_table_list({name}) as listed\n  \
             join pragma_database_list as attached on attached.name = listed.schema\n  \
             where listed.schema <> 'temp' and seq < (select seq from pragma_database_list where name = {} \
             collate nocase))",
            Sqlite.literal(&relation.schema)
        );
        let message = format!(
            "an earlier schema has a table of the same name as {relation}; alter this one by hand"
        );
        refuse(out, &is_hidden, &message);
    }

    out.sql("pragma writable_schema = on");
    out.sql(&format!("delete from temp.sqlite_master where tbl_name = {name} and (select wanted from delsert_step)"));
    // While the pragma is on, a view that waits for the next build does not stop an ALTER.
    out.sql("pragma writable_schema = reset; pragma writable_schema = on");
    out.sql(statement);
    out.sql("pragma writable_schema = off");
}

/// `column` is the one that the change needs.
fn alter_table(out: &mut Writer, table: &Relation, column: Option<&str>, change: &str) {
    make_decoy(out, table, column);
    run(
        out,
        table,
        &format!("alter table {} {change}", Sqlite.column(&table.identifier)),
    );
    drop_decoy(out, table, "table");
}

fn drop_relation(out: &mut Writer, relation: &Relation, kind: RelationKind) {
    let name = Sqlite.column(&relation.identifier);
    let kind = kind.name();
    out.sql(&format!("create temp {kind} {name} as select 0"));
    run(out, relation, &format!("drop {kind} {name}"));
    drop_decoy(out, relation, kind);
}

fn drop_index(out: &mut Writer, table: &Relation, name: &str) {
    make_decoy(out, table, None);
    out.sql(&format!(
        "create index temp.{name} on {} (delsert_decoy)",
        Sqlite.column(&table.identifier)
    ));
    run(out, table, &format!("drop index if exists {name}"));
    drop_decoy(out, table, "table");
}

/// CREATE INDEX has to name its schema. So a table that was never built is made, and dropped again.
fn add_index(out: &mut Writer, table: &Relation, index: &Index, columns: &Columns) {
    let elements = migration::stand_in(&Sqlite, columns.names());
    out.sql(&format!(
        "create table if not exists {} ({elements})",
        Sqlite.name_of(table)
    ));

    let unique = if index.unique { "unique " } else { "" };
    out.sql(&format!(
        "create {unique}index if not exists {}.{} on {} ({})",
        Sqlite.column(&table.schema),
        index.name,
        Sqlite.column(&table.identifier),
        standard::index_columns(&Sqlite, &index.columns)
    ));
    decide(
        out,
        &[Fact::HasColumn(table.clone(), "delsert_decoy".into())],
    );
    drop_relation(out, table, RelationKind::Table);
}
