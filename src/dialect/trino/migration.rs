//! A migration as single statements. Trino's only condition is IF EXISTS, and it has no rollback.

use super::{TEMPLATES, Trino, session};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer};
use crate::dialect::migration::{self, Abilities};
use crate::dialect::{Dialect, Script, standard};
use crate::ir::Plan;
use crate::ir::migration::{Action, Alteration, Stored};
use crate::sql::Relation;

pub(super) static ABILITIES: Abilities = Abilities {
    on_failure: migration::STEPWISE,
    renames_views: false,
    moves_tables: true,
    moves_views: false,
    has_conditions: false,
    views_follow_tables: false,
    names_key_index: false,
    sets_not_null: false,
    adds: |_| false,
    views: Some(views),
};

fn views(relation: &Relation) -> String {
    let views = Relation {
        schema: "information_schema".into(),
        ..relation.sibling("views".into())
    };
    format!(
        "select table_schema as view_schema, table_name as view_name, view_definition as view_text from {}",
        Trino.name_of(&views)
    )
}

pub(super) fn write(plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()> {
    let mut out = Writer::new(&Trino, &TEMPLATES, Layout::Trailing, plan, script).spaced();
    for setting in &plan.session {
        out.sql(&session::statement(setting));
    }

    for alteration in alterations {
        out.note(&alteration.summary);
        for refusal in &alteration.refusals {
            // The message depends on the condition, or the planner would raise it at once.
            out.sql(&format!(
                "select fail(message) from (select if({},\n  {}) as message) where message is not null",
                migration::condition(&Trino, &refusal.when),
                Trino.literal(&refusal.message)
            ));
        }
        if let Some(action) = &alteration.action {
            act(&mut out, action)?;
        }
    }
    out.finish()
}

fn act(out: &mut Writer, action: &Action) -> Result<()> {
    match action {
        Action::RenameRelations(renames) => {
            for (old, new) in renames.one_by_one() {
                if old.relation.schema != new.relation.schema {
                    out.sql(&standard::make_schema(&Trino, &new.relation));
                }
                alter_table(
                    out,
                    &old.relation,
                    &format!("rename to {}", Trino.name_of(&new.relation)),
                );
            }
        }
        Action::RenameColumns(table, renames) => {
            for (old, new) in renames.one_by_one() {
                let change = format!(
                    "rename column if exists {} to {}",
                    Trino.column(old),
                    Trino.column(new)
                );
                alter_table(out, table, &change);
            }
        }
        Action::AddColumn(table, name, data_type) => {
            alter_table(
                out,
                table,
                &format!(
                    "add column if not exists {} {data_type}",
                    Trino.column(name)
                ),
            );
        }
        Action::DropColumn(table, name) => {
            alter_table(
                out,
                table,
                &format!("drop column if exists {}", Trino.column(name)),
            );
        }
        Action::Drop(Stored { relation, kind }) => {
            out.sql(&format!(
                "drop {} if exists {}",
                kind.keyword(),
                Trino.name_of(relation)
            ));
        }
        Action::AddIndex(..) | Action::AddConstraint(..) | Action::SetNotNull(..) => {
            return Err(out.lacks("indexes and constraints"));
        }
    }
    Ok(())
}

fn alter_table(out: &mut Writer, table: &Relation, change: &str) {
    out.sql(&format!(
        "alter table if exists {} {change}",
        Trino.name_of(table)
    ));
}
