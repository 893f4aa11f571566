//! A migration as one transaction, which is one input to the client.
//!
//! DDL cannot be conditional. So each statement names its table without a schema, and one that is
//! not wanted is pointed at a decoy through the search path.

use indexmap::IndexSet;

use super::{DuckDb, TEMPLATES, session, text};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer};
use crate::dialect::migration::{self, Abilities};
use crate::dialect::{Dialect, Script, standard};
use crate::ir::migration::{Action, Alteration, Stored};
use crate::ir::{Constraint, ConstraintRule, Index, Plan};
use crate::sql::{Columns, Relation, RelationKind};

const IS_WANTED: &str = "getvariable('delsert_wanted')";

pub(super) static ABILITIES: Abilities = Abilities {
    on_failure: "It applies whole or not at all, unless indexes are in its way. It may run twice.",
    renames_views: true,
    moves_tables: false,
    moves_views: false,
    has_conditions: true,
    views_follow_tables: false,
    names_key_index: false,
    sets_not_null: true,
    adds: |rule| matches!(rule, ConstraintRule::PrimaryKey { .. }),
    views: Some(|_| {
        "select schema_name as view_schema, view_name, sql as view_text from duckdb_views() where not internal".into()
    }),
};

struct Migration<'a> {
    out: Writer<'a>,
    /// The schemas of the decoys. There is one in each database.
    decoys: IndexSet<String>,
}

pub(super) fn write(plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()> {
    let mut body = Script::default();
    let mut migration = Migration {
        out: Writer::new(&DuckDb, &TEMPLATES, Layout::Leading, plan, &mut body).spaced(),
        decoys: IndexSet::new(),
    };

    migration.out.note(
        "With its semicolons in front, this is one input to the client, which stops at an error.",
    );
    migration
        .out
        .note("A step that is not needed is pointed at a decoy, through the search path.");
    migration.out.sql("begin");
    for statement in session::statements(&plan.session) {
        migration.out.sql(&statement);
    }
    migration
        .out
        .sql("set variable delsert_path = current_setting('search_path')");

    // A dropped index blocks these until the commit, and DuckDB 1.5 crashes if it is made again.
    let drops_indexes = alterations.iter().any(|it| !it.indexes.is_empty());
    let mut waiting = vec![];
    for alteration in alterations {
        match alteration.action {
            Some(Action::AddIndex(..)) if drops_indexes => waiting.push(alteration),
            Some(Action::DropColumn(..) | Action::AddConstraint(..) | Action::SetNotNull(..))
                if !alteration.indexes.is_empty() =>
            {
                migration.out.note("Make way for a later step.");
                migration.prepare(alteration);
                waiting.push(alteration);
            }
            _ => migration.alter(alteration),
        }
    }
    migration.clean_up();

    if !waiting.is_empty() {
        migration
            .out
            .note("What follows has to wait for a commit. If it fails, the steps above stay.");
        migration.out.sql("commit");
        migration.out.sql("begin");
        for alteration in waiting {
            migration.alter(alteration);
        }
        migration.clean_up();
    }
    migration.out.commit();
    migration.out.finish()?;

    text::adapt_to_client(&mut body);
    script.append(body);
    Ok(())
}

fn decoy_of(relation: &Relation) -> Relation {
    Relation {
        schema: "delsert_decoy".into(),
        ..relation.clone()
    }
}

fn schema_of(relation: &Relation) -> String {
    DuckDb.name_of(&relation.sibling(String::new()))
}

/// The type whose labels say what the project gave the relation.
fn record_of(relation: &Relation) -> Relation {
    relation.sibling(relation.work_name("made"))
}

impl Migration<'_> {
    fn clean_up(&mut self) {
        self.out.note("Clean up.");
        for schema in self.decoys.drain(..) {
            self.out.sql(&format!("drop schema {schema}"));
        }
    }

    fn alter(&mut self, alteration: &Alteration) {
        self.out.note(&alteration.summary);
        if let Some(mark) = &alteration.mark {
            self.out.sql(&standard::make_schema(&DuckDb, &mark.table));
            self.out.sql(&migration::make_marks(&DuckDb, mark));
        }

        self.prepare(alteration);
        if let Some(action) = &alteration.action {
            self.act(action);
        }

        if let Some(mark) = &alteration.mark {
            for statement in migration::write_mark(&DuckDb, mark) {
                self.out.sql(&statement);
            }
        }
    }

    /// Checks what the step assumes, decides whether it is wanted, and clears its way.
    fn prepare(&mut self, alteration: &Alteration) {
        for refusal in &alteration.refusals {
            let message = DuckDb.literal(&refusal.message);
            let condition = migration::condition(&DuckDb, &refusal.when);
            self.out.sql(&format!(
                "set variable delsert_fault = if({condition},\n  error({message}), null)"
            ));
        }

        if let Some(action) = &alteration.action {
            let mut condition = migration::condition(&DuckDb, &alteration.when);
            if let Some(present) = is_there(action) {
                condition += &format!("\n  and not exists ({present})");
            }
            self.out
                .sql(&format!("set variable delsert_wanted = {condition}"));

            // Little can be altered in a table that has an index.
            for (table, name) in &alteration.indexes {
                self.drop_index(table, name);
            }
        }
    }

    fn act(&mut self, action: &Action) {
        match action {
            Action::RenameRelations(renames) => {
                for (old, new) in renames.one_by_one() {
                    self.rename(old, &new.relation);
                }
            }
            Action::RenameColumns(table, renames) => {
                for (old, new) in renames.one_by_one() {
                    self.alter_table(table, &[old], &migration::rename_column(&DuckDb, old, new));
                }
            }
            Action::AddColumn(table, name, data_type) => {
                self.alter_table(table, &[], &migration::add_column(&DuckDb, name, data_type));
            }
            Action::DropColumn(table, name) => {
                self.alter_table(
                    table,
                    &[name],
                    &format!("drop column {}", DuckDb.column(name)),
                );
            }
            Action::AddIndex(table, index, columns) => self.add_index(table, index, columns),
            Action::AddConstraint(table, constraint) => self.add_key(table, constraint),
            Action::SetNotNull(table, name) => {
                self.alter_table(
                    table,
                    &[name],
                    &format!("alter {} set not null", DuckDb.column(name)),
                );
            }
            Action::Drop(stored) => {
                let relation = &stored.relation;
                let kind = stored.kind.name();
                self.make_decoy(relation, stored.kind, &[]);
                self.run_if(
                    IS_WANTED,
                    relation,
                    &[format!(
                        "drop {kind} {}",
                        DuckDb.column(&relation.identifier)
                    )],
                );
                self.drop_decoy(relation, kind);
                self.out.sql(&format!(
                    "drop type if exists {}",
                    DuckDb.name_of(&record_of(relation))
                ));
            }
        }
    }

    /// The name of the relation's decoy, whose schema then exists.
    fn decoy(&mut self, relation: &Relation) -> String {
        let decoy = decoy_of(relation);
        if self.decoys.insert(schema_of(&decoy)) {
            self.out
                .sql(&format!("create schema {}", schema_of(&decoy)));
        }
        DuckDb.name_of(&decoy)
    }

    fn make_decoy(&mut self, relation: &Relation, kind: RelationKind, columns: &[&String]) {
        let decoy = self.decoy(relation);
        if kind == RelationKind::View {
            self.out.sql(&format!("create view {decoy} as select 0"));
        } else {
            let columns = migration::stand_in(&DuckDb, columns.iter().map(|it| it.as_str()));
            self.out.sql(&format!("create table {decoy} ({columns})"));
        }
    }

    fn drop_decoy(&mut self, relation: &Relation, kind: &str) {
        let decoy = DuckDb.name_of(&decoy_of(relation));
        self.out.sql(&format!("drop {kind} if exists {decoy}"));
    }

    /// Runs the statements in the relation's schema if the condition holds, and else in the decoys'.
    fn run_if(&mut self, condition: &str, relation: &Relation, statements: &[String]) {
        let real = DuckDb.literal(&schema_of(relation));
        let decoy = DuckDb.literal(&schema_of(&decoy_of(relation)));

        self.out.sql(&format!(
            "set search_path = if({condition}, {real}, {decoy})"
        ));
        for statement in statements {
            self.out.sql(statement);
        }
        self.out
            .sql("set search_path = getvariable('delsert_path')");
    }

    /// `columns` are those that the change needs.
    fn alter_table(&mut self, table: &Relation, columns: &[&String], change: &str) {
        let statement = format!("alter table {} {change}", DuckDb.column(&table.identifier));
        self.make_decoy(table, RelationKind::Table, columns);
        self.run_if(IS_WANTED, table, &[statement]);
        self.drop_decoy(table, "table");
    }

    fn rename(&mut self, old: &Stored, new: &Relation) {
        let kind = old.kind.name();
        let old_name = DuckDb.column(&old.relation.identifier);
        let statement = format!(
            "alter {kind} {old_name} rename to {}",
            DuckDb.column(&new.identifier)
        );

        self.make_decoy(&old.relation, old.kind, &[]);
        self.run_if(IS_WANTED, new, &[statement]);
        self.drop_decoy(&old.relation, kind);
        self.drop_decoy(new, kind);
        self.move_record(&record_of(&old.relation), &record_of(new));
    }

    fn move_record(&mut self, old: &Relation, new: &Relation) {
        let is_record = DuckDb.is_relation(old, "type_name");
        self.out.sql(&format!(
            "set variable delsert_made = (select labels from duckdb_types() where {IS_WANTED} and {is_record})"
        ));

        let decoy = self.decoy(old);
        self.out.sql(&format!("create type {decoy} as enum ('')"));
        let labels = "select unnest(getvariable('delsert_made')::varchar[])";
        let statements = [
            format!(
                "create or replace type {} as enum ({labels})",
                new.identifier
            ),
            format!("drop type {}", old.identifier),
        ];
        self.run_if("getvariable('delsert_made') is not null", old, &statements);
        self.drop_decoy(old, "type");
        self.drop_decoy(new, "type");
    }

    fn drop_index(&mut self, table: &Relation, name: &str) {
        let is_table = DuckDb.is_relation(table, "table_name");
        self.out.sql(&format!(
            "set variable delsert_indexed = {IS_WANTED}\n  \
             and exists (from duckdb_indexes() where index_name = '{name}' and {is_table})"
        ));

        self.make_decoy(table, RelationKind::Table, &[]);
        let decoy = self.decoy(table);
        self.out
            .sql(&format!("create index {name} on {decoy} (delsert_decoy)"));
        self.run_if(
            "getvariable('delsert_indexed')",
            table,
            &[format!("drop index {name}")],
        );
        self.drop_decoy(table, "table");
    }

    /// An expression needs its columns' types, so the decoy is a copy of the table if there is one.
    fn add_index(&mut self, table: &Relation, index: &Index, columns: &Columns) {
        let typed = migration::typed(&DuckDb, columns);
        let nulls: Vec<String> = typed
            .iter()
            .map(|(name, of)| format!("null::{of} as {name}"))
            .collect();
        let guessed = DuckDb.literal(&format!("select {}", nulls.join(", ")));
        let copied = DuckDb.literal(&format!("from {}", DuckDb.name_of(table)));
        self.out.sql(&format!(
            "set variable delsert_select = if({} is null,\n  {guessed}, {copied})",
            DuckDb.kind_of(table)
        ));
        let decoy = self.decoy(table);
        self.out.sql(&format!(
            "create table {decoy} as from query(getvariable('delsert_select')) limit 0"
        ));

        let unique = if index.unique { "unique " } else { "" };
        let statement = format!(
            "create {unique}index {} on {} ({})",
            index.name,
            DuckDb.column(&table.identifier),
            standard::index_columns(&DuckDb, &index.columns)
        );
        self.run_if(IS_WANTED, table, &[statement]);
        self.drop_decoy(table, "table");
    }

    fn add_key(&mut self, table: &Relation, constraint: &Constraint) {
        let columns: Vec<&String> = constraint.rule.columns().iter().collect();
        self.alter_table(
            table,
            &columns,
            &format!("add {}", standard::constraint(&DuckDb, constraint)),
        );
    }
}

/// A query that has a row if the table has what the action would add.
fn is_there(action: &Action) -> Option<String> {
    let (table, listing, test) = match action {
        Action::AddIndex(table, index, _) => {
            (table, "indexes", format!("index_name = '{}'", index.name))
        }
        Action::AddConstraint(table, key) => (
            table,
            "constraints",
            is_constraint("PRIMARY KEY", key.rule.columns()),
        ),
        Action::SetNotNull(table, name) => (
            table,
            "constraints",
            is_constraint("NOT NULL", std::slice::from_ref(name)),
        ),
        _ => return None,
    };
    let is_table = DuckDb.is_relation(table, "table_name");
    Some(format!(
        "from duckdb_{listing}() where {test}\n    and {is_table}"
    ))
}

fn is_constraint(kind: &str, columns: &[String]) -> String {
    let names = DuckDb.literal(&columns.join(", ").to_lowercase());
    format!(
        "constraint_type = '{kind}' and lower(array_to_string(constraint_column_names, ', ')) = {names}"
    )
}
