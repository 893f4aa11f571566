//! A migration as prepared steps, of which none runs after a failure. Each DDL statement commits, so
//! all the renames of a swap or a chain are one statement.

use std::collections::BTreeSet;

use super::session::choose_step;
use super::{MySql, TEMPLATES, catalog, frame};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer};
use crate::dialect::migration::{self, Abilities};
use crate::dialect::{Dialect, Script, standard};
use crate::ir::migration::{Action, Alteration, Stored};
use crate::ir::{Constraint, ConstraintRule, Index, Plan};
use crate::sql::edit::KeyPart;
use crate::sql::{Relation, digest};

const IS_WANTED: &str = "@ok and @wanted";

pub(super) static ABILITIES: Abilities = Abilities {
    on_failure: migration::STEPWISE,
    renames_views: true,
    moves_tables: true,
    moves_views: false,
    has_conditions: true,
    views_follow_tables: false,
    names_key_index: false,
    sets_not_null: false,
    adds: |rule| !matches!(rule, ConstraintRule::Custom(_)),
    views: Some(|_| {
        "select table_schema as view_schema, table_name as view_name, view_definition as view_text\n      \
         from information_schema.views"
            .into()
    }),
};

pub(super) fn write(plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()> {
    let mut out = Writer::new(&MySql, &TEMPLATES, Layout::Trailing, plan, script).spaced();
    out.section("begin", &[("collate", "")]);
    out.section("patience", &[]);

    let actions = alterations.iter().filter_map(|it| it.action.as_ref());
    let locks: BTreeSet<String> = actions
        .flat_map(Action::relations)
        .map(|it| it.work_name("lock"))
        .collect();
    out.note("Wait for any run of these models.");
    for lock in &locks {
        out.sql(&format!("set @ok = @ok and get_lock('{lock}', 31536000)"));
    }

    for alteration in alterations {
        alter(&mut out, alteration);
    }

    out.note("Clean up.");
    for lock in &locks {
        out.sql(&format!("do release_lock('{lock}')"));
    }
    frame::raise(&mut out);
    out.finish()
}

fn alter(out: &mut Writer, alteration: &Alteration) {
    out.note(&alteration.summary);
    if let Some(mark) = &alteration.mark {
        frame::make_schema(out, &mark.table.schema);
        run(out, "step", "@ok", &migration::make_marks(&MySql, mark));
    }

    for refusal in &alteration.refusals {
        let condition = migration::condition(&MySql, &refusal.when);
        let message = MySql.literal(&refusal.message);
        out.sql(&format!(
            "set @problem = if(@ok and {condition},\n  {message}, @problem)"
        ));
        out.sql("execute verify");
    }

    if let Some(action) = &alteration.action {
        out.sql(&format!(
            "set @wanted = {}",
            migration::condition(&MySql, &alteration.when)
        ));
        out.sql("execute verify");
        if migration::outdates_indexes(action) {
            for (table, name) in &alteration.indexes {
                let applies = format!(
                    "{IS_WANTED} and {}",
                    has_index(table, &format!("index_name = '{name}'"))
                );
                alter_table(out, &applies, table, &format!("drop index {name}"));
            }
        }
        act(out, action);
    }

    if let Some(mark) = &alteration.mark {
        for statement in migration::write_mark(&MySql, mark) {
            run(out, "step", "@ok", &statement);
        }
    }
}

/// `form` is the section that runs it.
fn run(out: &mut Writer, form: &str, applies: &str, statement: &str) {
    choose_step(out, applies, &MySql.literal(statement));
    out.section(form, &[]);
}

fn alter_table(out: &mut Writer, applies: &str, table: &Relation, change: &str) {
    run(
        out,
        "ddl",
        applies,
        &format!("alter table {} {change}", MySql.name_of(table)),
    );
}

fn act(out: &mut Writer, action: &Action) {
    match action {
        Action::RenameRelations(renames) => {
            let mut moves = vec![];
            for (old, new) in renames.one_by_one() {
                if old.relation.schema != new.relation.schema {
                    frame::make_schema(out, &new.relation.schema);
                }
                moves.push(format!(
                    "{} to {}",
                    MySql.name_of(&old.relation),
                    MySql.name_of(&new.relation)
                ));
            }
            run(
                out,
                "ddl",
                IS_WANTED,
                &format!("rename table {}", moves.join(", ")),
            );
        }
        Action::RenameColumns(table, renames) => {
            let pairs = renames.pairs.iter();
            let changes: Vec<String> = pairs
                .map(|(old, new)| migration::rename_column(&MySql, old, new))
                .collect();
            alter_table(out, IS_WANTED, table, &changes.join(", "));
        }
        Action::AddColumn(table, name, data_type) => {
            alter_table(
                out,
                IS_WANTED,
                table,
                &migration::add_column(&MySql, name, data_type),
            );
        }
        Action::DropColumn(table, name) => {
            alter_table(
                out,
                IS_WANTED,
                table,
                &format!("drop column {}", MySql.column(name)),
            );
        }
        Action::AddIndex(table, index, _) => add_index(out, table, index),
        Action::AddConstraint(table, constraint) => add_constraint(out, table, constraint),
        // Its abilities rule this out.
        Action::SetNotNull(..) => {
            out.sql("set @ok = false, @problem = 'delsert cannot add NOT NULL on MySQL'");
        }
        Action::Drop(Stored { relation, kind }) => {
            run(
                out,
                "ddl",
                IS_WANTED,
                &format!("drop {} {}", kind.name(), MySql.name_of(relation)),
            );
        }
    }
}

/// A condition: the rows of one of the table's indexes pass this test as a group.
fn has_index(table: &Relation, test: &str) -> String {
    format!(
        "exists (select index_name from information_schema.statistics\n  where {}\n  \
         group by index_name having {test})",
        catalog::is_relation(table)
    )
}

/// A test of a group of the catalog's rows: they are of these columns.
fn has_columns<'a>(columns: impl Iterator<Item = &'a str>, position: &str) -> String {
    let names: Vec<&str> = columns.collect();
    let names = MySql.literal(&names.join(",").to_lowercase());
    format!("lower(group_concat(column_name order by {position})) = {names}")
}

fn add_index(out: &mut Writer, table: &Relation, index: &Index) {
    let is_same = format!(
        "index_name = '{}' or index_name not like 'delsert_key%' and max(non_unique) = {}\n  and {}",
        index.name,
        u8::from(!index.unique),
        has_columns(
            index.columns.iter().map(KeyPart::as_written),
            "seq_in_index"
        )
    );
    let applies = format!("{IS_WANTED} and not {}", has_index(table, &is_same));

    let kind = if index.unique { "unique" } else { "index" };
    let columns = standard::index_columns(&MySql, &index.columns);
    alter_table(
        out,
        &applies,
        table,
        &format!("add {kind} {} ({columns})", index.name),
    );
}

fn add_constraint(out: &mut Writer, table: &Relation, constraint: &Constraint) {
    let columns = || constraint.rule.columns().iter().map(String::as_str);
    let mut added = constraint.clone();

    let is_there = match &constraint.rule {
        ConstraintRule::PrimaryKey { .. } => has_index(
            table,
            &format!(
                "index_name = 'PRIMARY' and {}",
                has_columns(columns(), "seq_in_index")
            ),
        ),
        ConstraintRule::Unique { .. } => has_index(
            table,
            &format!(
                "max(non_unique) = 0 and {}",
                has_columns(columns(), "seq_in_index")
            ),
        ),
        ConstraintRule::ForeignKey { .. } => format!(
            "exists (select 1 from information_schema.key_column_usage\n  where {}\n  \
             and referenced_column_name is not null group by constraint_name having {})",
            catalog::is_relation(table),
            has_columns(columns(), "ordinal_position")
        ),
        // The server rewrites a check, so it is known by a text in it. A rebuild reads that too.
        ConstraintRule::Check(sql) | ConstraintRule::Custom(sql) => {
            let mark = format!("delsert made {}", &digest(format!("{table} {sql}"))[..12]);
            added.name = None;
            added.rule = ConstraintRule::Check(format!("({sql}) and '{mark}' <> ''"));
            format!(
                "exists (select 1 from information_schema.check_constraints\n  \
                 where constraint_schema = {} and check_clause like '%{mark}%')",
                MySql.literal(&table.schema)
            )
        }
    };

    let applies = format!("{IS_WANTED} and not {is_there}");
    alter_table(
        out,
        &applies,
        table,
        &format!("add {}", standard::constraint(&MySql, &added)),
    );
}
