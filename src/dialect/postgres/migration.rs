//! A migration as one DO statement. It brings its routines along, so it needs no runtime.

use std::collections::BTreeSet;

use super::block::Block;
use super::build::index_method;
use super::routines::Name;
use super::values::literal_or_null;
use super::{Postgres, frame, local_name, lock_key};
use crate::dialect::migration::{self, Abilities};
use crate::dialect::{Dialect, Part, Script, standard};
use crate::ir::migration::{Action, Alteration, Fact, Stored};
use crate::ir::{Constraint, Index, Plan};
use crate::sql::Relation;

pub(super) static ABILITIES: Abilities = Abilities {
    on_failure: migration::WHOLE,
    renames_views: true,
    moves_tables: true,
    moves_views: true,
    has_conditions: true,
    views_follow_tables: true,
    names_key_index: false,
    sets_not_null: true,
    adds: |_| true,
    views: None,
};

pub(super) fn write(plan: &Plan, alterations: &[Alteration], script: &mut Script) {
    let mut block = Block::new(plan);
    block.builds = true;

    block.lock_all(alterations);
    for alteration in alterations {
        block.alter(alteration);
    }

    script.parts.push(Part::Begins);
    frame::write(block, script);
    script.parts.push(Part::Commits);
}

fn named(relation: &Relation) -> String {
    Postgres.literal(&local_name(relation))
}

impl Block<'_> {
    /// Takes the locks that the routine `open` takes, always in the same order.
    fn lock_all(&mut self, alterations: &[Alteration]) {
        let actions = alterations.iter().filter_map(|it| it.action.as_ref());
        let relations: Vec<&Relation> = actions.flat_map(Action::relations).collect();

        let databases: BTreeSet<&String> = relations.iter().map(|it| &it.database).collect();
        for database in databases.into_iter().filter(|it| !it.is_empty()) {
            let database = Postgres.literal(database);
            self.line(&format!("if current_database() <> {database} then"));
            self.line(&format!(
                "  raise exception 'the migration is for the database %, not %', {database}, current_database();"
            ));
            self.line("end if;");
        }

        self.line("-- Wait for any run of these models.");
        let names: BTreeSet<String> = relations.into_iter().map(named).collect();
        for name in names {
            let key = lock_key(&name);
            self.line(&format!("perform pg_advisory_xact_lock({key});"));
        }
    }

    fn alter(&mut self, alteration: &Alteration) {
        self.more("\n");
        self.line(&format!("-- {}", alteration.summary));
        if let Some(mark) = &alteration.mark {
            self.call(Name::MakeSchema, &[&named(&mark.table), "''"]);
            self.line(&format!(
                "if to_regclass({}) is null then",
                named(&mark.table)
            ));
            self.line(&format!("  {};", migration::make_marks(&Postgres, mark)));
            self.line("end if;");
        }

        for refusal in &alteration.refusals {
            self.start_if(&refusal.when);
            let message = Postgres.literal(&refusal.message);
            self.line(&format!("  raise exception '%', {message};"));
            self.line("end if;");
        }

        if let Some(action) = &alteration.action {
            self.start_if(&alteration.when);
            self.depth += 1;
            self.act(action);
            self.depth -= 1;
            self.line("end if;");
        }

        if let Some(mark) = &alteration.mark {
            for statement in migration::write_mark(&Postgres, mark) {
                self.line(&format!("{statement};"));
            }
        }
    }

    fn start_if(&mut self, facts: &[Fact]) {
        let tests: Vec<String> = facts.iter().map(test).collect();
        self.line(&format!("if {} then", tests.join("\n    and ")));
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
                    let old = Postgres.literal(old);
                    self.call(
                        Name::RenameColumn,
                        &[&named(table), &old, &Postgres.literal(new)],
                    );
                }
            }
            Action::AddColumn(table, name, data_type) => {
                self.alter_table(table, &migration::add_column(&Postgres, name, data_type));
            }
            Action::DropColumn(table, name) => {
                self.refuse_views(table, Some(name));
                self.alter_table(table, &format!("drop column {}", Postgres.column(name)));
            }
            Action::AddIndex(table, index, _) => self.add_index(table, index),
            Action::AddConstraint(table, constraint) => self.add_constraint(table, constraint),
            Action::SetNotNull(table, name) => self.set_not_null(table, name),
            Action::Drop(Stored { relation, kind }) => {
                self.refuse_views(relation, None);
                self.locking(&format!("drop {} {}", kind.keyword(), local_name(relation)));
            }
        }
    }

    /// The engine would refuse too, but its hint is to drop the views with CASCADE.
    fn refuse_views(&mut self, relation: &Relation, column: Option<&str>) {
        let table = format!("to_regclass({})", named(relation));
        let mut readers = format!(
            "from pg_depend join pg_rewrite on classid = 'pg_rewrite'::regclass and objid = pg_rewrite.oid\n      \
             where refclassid = 'pg_class'::regclass and refobjid = {table} and ev_class <> refobjid"
        );
        let mut what = relation.to_string();
        if let Some(column) = column {
            let name = Postgres.literal(column);
            readers += &format!(
                "\n      and refobjsubid = (select attnum from pg_attribute \
                 where attrelid = refobjid and attname = {name})"
            );
            what = format!("{what}.{column}");
        }

        self.line(&format!("if exists (select {readers}) then"));
        self.line(&format!(
            "  raise exception '% is still read by %', {},",
            Postgres.literal(&what)
        ));
        self.line(&format!(
            "    (select string_agg(distinct ev_class::regclass::text, ', ') {readers})"
        ));
        self.line("    using hint = 'Run delsert migrate without --allow-drops, '");
        self.line("      || 'build the project, and run this again. '");
        self.line("      || 'Change or drop by hand a view that the project does not build.';");
        self.line("end if;");
    }

    fn locking(&mut self, statement: &str) {
        self.call(Name::RunLocking, &[&Postgres.literal(statement)]);
    }

    /// ALTER TABLE takes a view too.
    fn alter_table(&mut self, table: &Relation, change: &str) {
        self.locking(&format!("alter table {} {change}", local_name(table)));
    }

    fn rename(&mut self, old: &Stored, new: &Relation) {
        let mut relation = old.relation.clone();
        if relation.schema != new.schema {
            // Either name may be taken in the other schema.
            if relation.identifier != new.identifier {
                let spare = relation.work_name("moved");
                self.alter_table(&relation, &format!("rename to {spare}"));
                relation.identifier = spare;
            }
            self.call(Name::MakeSchema, &[&named(new), "''"]);
            self.alter_table(
                &relation,
                &format!("set schema {}", Postgres.column(&new.schema)),
            );
            relation.schema.clone_from(&new.schema);
        }
        if relation.identifier != new.identifier {
            self.alter_table(
                &relation,
                &format!("rename to {}", Postgres.column(&new.identifier)),
            );
        }
    }

    fn add_index(&mut self, table: &Relation, index: &Index) {
        let kind = if index.unique {
            "'unique index'"
        } else {
            "'index'"
        };
        let method = index_method(index);
        let columns = standard::index_columns(&Postgres, &index.columns);

        let name = Postgres.literal(&index.name);
        let definition = Postgres.literal(&format!("using {method} ({columns})"));
        self.call(Name::AddIndex, &[&named(table), &name, kind, &definition]);
    }

    fn add_constraint(&mut self, table: &Relation, constraint: &Constraint) {
        let name = literal_or_null(constraint.name.as_deref());
        let unnamed = Constraint {
            name: None,
            rule: constraint.rule.clone(),
        };
        let rule = Postgres.literal(&standard::constraint(&Postgres, &unnamed));
        self.call(Name::AddConstraint, &[&named(table), &name, &rule]);
    }

    fn set_not_null(&mut self, table: &Relation, name: &str) {
        self.alter_table(
            table,
            &format!("alter {} set not null", Postgres.column(name)),
        );

        let table = format!("{}::regclass", named(table));
        let key = Postgres.literal(&format!("not null {name}"));
        let read = self.routine(Name::ReadRecord);
        let recorded = format!("{read}({table}) || jsonb_build_object({key}, true)");
        self.call(Name::WriteRecord, &[&table, &recorded]);
    }
}

/// The catalog has shorter ways to ask for the commonest facts.
fn test(fact: &Fact) -> String {
    let has_column = |table, name| {
        format!(
            "exists (select from pg_attribute where attrelid = to_regclass({}) and attname = {})",
            named(table),
            Postgres.literal(name)
        )
    };
    match fact {
        Fact::Exists(relation) => format!("to_regclass({}) is not null", named(relation)),
        Fact::Missing(relation) => format!("to_regclass({}) is null", named(relation)),
        Fact::HasColumn(table, name) => has_column(table, name),
        Fact::LacksColumn(table, name) => format!("not {}", has_column(table, name)),
        _ => migration::condition(&Postgres, std::slice::from_ref(fact)),
    }
}
