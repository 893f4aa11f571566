//! Each step for Trino.

use super::{TEMPLATES, Trino, properties, session};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::standard::NewColumns;
use crate::dialect::{Dialect, Script, standard};
use crate::ir::{
    self, Build, ColumnDefinition, Condition, Content, Load, NullKeys, Plan, Rows, Step, Updated,
    WorkTable,
};
use crate::sql::{Columns, RelationKind};

/// INSERT would round or cut a value of any other type.
const RETYPED: &str = "a.col_type <> b.col_type \
    and (a.col_type, b.col_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))";

struct Statements<'a> {
    out: Writer<'a>,
    /// The columns of the work table that was last declared, with their types.
    declared: &'a [ColumnDefinition],
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
    let out = Writer::new(&Trino, &TEMPLATES, Layout::Trailing, plan, script);
    let mut statements = Statements { out, declared: &[] };
    let flat_steps = flat::flatten(steps);
    if flat::early_build(&flat_steps).is_some() {
        return Err(statements
            .out
            .lacks("a pre-hook that depends on `is_incremental()`"));
    }

    for setting in &plan.session {
        statements.out.sql(&session::statement(setting));
    }
    if builds {
        statements
            .out
            .statement("create schema if not exists {{schema}}", &[]);
    }

    // The state table also shows what properties a new table gets.
    let makes_table =
        |step: &Step| matches!(step, Step::Build(it) if it.kind == RelationKind::Table);
    let has_state = ir::asks_stored(steps) || ir::leaves(steps).into_iter().any(makes_table);
    let state = statements.out.work(WorkTable::State);
    if has_state {
        statements.out.section(
            "inspect",
            &[("state", &state), ("kind", &Trino.kind_of(&plan.relation))],
        );
    }

    for step in flat_steps {
        statements.step(&step.when, step.item)?;
    }
    if has_state {
        statements.out.sql(&format!("drop table {state}"));
    }
    statements.out.finish()
}

impl<'a> Statements<'a> {
    fn condition(&self, when: &[Condition]) -> Option<String> {
        all_of(when, |condition| {
            format!(
                "(select {}stored from {})",
                if condition.holds { "" } else { "not " },
                self.out.work(WorkTable::State)
            )
        })
    }

    fn check(&mut self, when: &[Condition], query: &str) {
        self.out.section(
            "check",
            &[
                ("query", &format!("\n{query}\n")),
                ("when", &self.condition(when).unwrap_or("true".into())),
            ],
        );
    }

    fn step(&mut self, when: &[Condition], step: &'a Step) -> Result<()> {
        match step {
            Step::Run(statement) => {
                let statement = self
                    .out
                    .conditional(statement, self.condition(when).as_deref())?;
                self.out.sql(statement.text());
            }
            Step::Check(check) => self.check(
                when,
                &self.out.fixed_query(&self.out.standard.check(check))?,
            ),
            Step::InsertRow { .. } => return Err(self.out.lacks("unit tests")),
            Step::CloseVersions(_) => return Err(self.out.lacks("a dbt snapshot")),
            Step::Protect(message) => {
                self.check(&[ir::LATER_RUN], &standard::failure(&Trino, message))
            }
            Step::Build(build) => self.build(when, build)?,
            Step::Stage { table, query } => {
                let query = self.out.only(query)?;
                let query = self.condition(when).map_or(query.clone(), |condition| {
                    format!("select * from (\n{query}\n) as batch where {condition}")
                });
                self.out.statement(
                    "create or replace table {{name}} as\n{{query}}",
                    &[("name", &self.out.work(*table)), ("query", &query)],
                );
            }
            Step::Declare { table, columns } => {
                self.declared = columns;
                self.declare(*table, columns);
            }
            Step::Fill { table, rows } => self.fill(*table, self.declared, rows),
            Step::ReplaceAll => self.replace_all(),
            Step::Reconcile(policy) => {
                let tables = [
                    &self.out.plan.relation,
                    &self.out.work_table(WorkTable::Batch),
                ];
                // A MERGE names the model's columns, so it cannot ignore a new one.
                let policy = if *policy == ir::SchemaChange::Ignore {
                    ir::SchemaChange::Fail
                } else {
                    *policy
                };
                standard::column_changes(
                    &Trino,
                    tables,
                    policy,
                    NewColumns::Refused,
                    Some(RETYPED),
                )
                .iter()
                .for_each(|query| self.check(when, query));
            }
            Step::Replace(load) => self.replace(when, load),
            Step::Merge(load, updated) => self.merge(when, load, updated)?,
            Step::Append(Some(columns)) => self.out.statement(
                "insert into {{target}} ({{columns}}) select {{columns}} from {{batch}}",
                &[("columns", &listed(columns))],
            ),
            Step::Append(None) => {
                self.check_order(when);
                self.out
                    .statement("insert into {{target}} select * from {{batch}}", &[]);
            }
            Step::Drop(table) => self
                .out
                .sql(&format!("drop table {}", self.out.work(*table))),
            // A flat list has no `If`.
            Step::CarryOver | Step::Commit | Step::If { .. } => {}
            Step::Comment(comments) => self.out.comment(comments),
            Step::Revoke | Step::Grant(_) => return Err(self.out.lacks("`grants`")),
            Step::Fetch(_) | Step::ReplaceWindow(_) | Step::Batches(..) => {
                return Err(self.out.lacks("a step that needs dynamic SQL"));
            }
        }
        Ok(())
    }

    fn build(&mut self, when: &[Condition], build: &Build) -> Result<()> {
        if !build.indexes.is_empty() {
            return Err(self.out.lacks("`indexes`"));
        }
        if let Some(definition) = &build.definition {
            let has_column_constraints = definition
                .columns
                .iter()
                .any(|column| !column.constraints.is_empty());
            if has_column_constraints || !definition.constraints.is_empty() {
                return Err(self.out.lacks("constraints"));
            }
        }

        match &build.content {
            Content::Query(query) => self.create(when, build.kind, &self.out.only(query)?),
            // The rows arrive in many statements, so they gather in a work table first.
            Content::Rows(rows) => {
                let columns = build
                    .definition
                    .as_ref()
                    .map_or(&[][..], |definition| &definition.columns);
                self.declare(WorkTable::New, columns);
                self.fill(WorkTable::New, columns, rows);
                self.create(
                    when,
                    build.kind,
                    &format!("select * from {}", self.out.work(WorkTable::New)),
                );
                self.out
                    .sql(&format!("drop table {}", self.out.work(WorkTable::New)));
            }
        }
        Ok(())
    }

    fn create(&mut self, when: &[Condition], kind: RelationKind, query: &str) {
        // Only a table that exists can be asked for its properties.
        if kind == RelationKind::Table {
            self.out.statement(
                "create table if not exists {{target}} as\n{{query}}",
                &[("query", query)],
            );
        }
        if when.is_empty() {
            self.check(
                &[],
                &properties::lost(
                    &self.out,
                    kind,
                    "make it in the project, or drop it or the relation",
                ),
            );
            self.out.statement(
                "create or replace {{kind}} {{target}} as\n{{query}}",
                &[("kind", kind.name()), ("query", query)],
            );
        }
    }

    fn declare(&mut self, table: WorkTable, columns: &[ColumnDefinition]) {
        let elements = standard::table_elements(&Trino, columns, &[]);
        self.out.sql(&format!(
            "create or replace table {} ({elements})",
            self.out.work(table)
        ));
    }

    fn fill(&mut self, table: WorkTable, columns: &[ColumnDefinition], rows: &Rows) {
        let mut names = vec![];
        let mut casts = vec![];
        for (at, ColumnDefinition { data_type, .. }) in columns.iter().enumerate() {
            names.push(format!("c{at}"));
            casts.push(format!("cast(c{at} as {data_type})"));
        }
        let head = format!(
            "insert into {} select {} from (values",
            self.out.work(table),
            casts.join(", ")
        );
        self.out
            .rows(rows, &head, &format!("\n) as seed ({})", names.join(", ")));
    }

    fn replace_all(&mut self) {
        let columns = standard::column_list(
            &Trino,
            self.declared.iter().map(|column| column.name.as_str()),
        );
        let [nulls, slots] = nulls_and_slots(self.declared.len());
        // On a first build the batch is empty, and the table has just got its rows.
        let stored = self.condition(&[ir::LATER_RUN]).unwrap_or("true".into());
        self.out.section(
            "replace_all",
            &[
                ("columns", &columns),
                ("nulls", &nulls),
                ("slots", &slots),
                ("stored", &stored),
            ],
        );
    }

    /// The batch with its values in the stored types, which may be wider.
    fn as_stored(&self, load: &Load) -> String {
        self.out.text(
            "as_stored",
            &[("columns", &load.columns.as_ref().map_or("*".into(), listed))],
        )
    }

    /// Fails unless the batch brings a copy of each stored row without a key that it would replace.
    fn guard_keyless_rows(&mut self, when: &[Condition], load: &Load, merges: bool) {
        if load.null_keys != NullKeys::Guarded {
            return;
        }

        let keyless = self.out.key(load).parts.join(" is null and ") + " is null";
        let predicate = load
            .predicate
            .as_ref()
            .map_or(String::new(), |predicate| format!(" and {predicate}"));
        let batch = self.out.work(WorkTable::Batch);
        // A merge's predicate may read the batch's row too.
        let replaced = if merges {
            format!(
                "exists (select 1 from (select * from {batch} where {keyless}) as DBT_INTERNAL_SOURCE \
                 where true{predicate})"
            )
        } else {
            format!("exists (select 1 from {batch} where {keyless}){predicate}")
        };
        let columns = load.columns.as_ref().map_or("*".into(), listed);
        let query = self.out.text(
            "keyless_rows",
            &[
                ("columns", &columns),
                ("keyless", &keyless),
                ("replaced", &replaced),
            ],
        );
        self.check(when, &query);
    }

    /// Without names, columns can only go by position.
    fn check_order(&mut self, when: &[Condition]) {
        let relation = &self.out.plan.relation;
        let misplaced = self.out.text(
            "misplaced",
            &[
                ("stored", &Trino.columns_of(relation)),
                (
                    "brought",
                    &Trino.columns_of(&self.out.work_table(WorkTable::Batch)),
                ),
            ],
        );
        let message = [
            &*format!("{relation} and its model have their columns in another order: "),
            "; name the columns in the model, or use --catalog",
        ];
        self.check(when, &standard::names_found(&Trino, message, &misplaced));
    }

    /// A key as one text.
    fn key_text(&self, load: &Load, table: &str) -> String {
        let parts: Vec<String> = self
            .out
            .key(load)
            .parts
            .iter()
            .map(|part| format!("{table}{part}"))
            .collect();
        format!(
            "json_format(cast(array[{}] as json))",
            parts
                .iter()
                .map(|part| Trino.as_text(part))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }

    fn replace(&mut self, when: &[Condition], load: &Load) {
        if load.columns.is_none() {
            self.check_order(when);
        }
        for query in self.out.load_checks(load, None) {
            self.check(when, &query);
        }
        self.guard_keyless_rows(when, load, false);

        let mut narrowed = String::new();
        if load.null_keys == NullKeys::Distinct {
            for part in self.out.key(load).parts {
                narrowed += &format!(" and {part} is not null");
            }
        }
        if let Some(predicate) = &load.predicate {
            narrowed += &format!(" and {predicate}");
        }
        let key = self.key_text(load, "");
        let as_stored = self.as_stored(load);
        let shared = [
            ("key", &*key),
            ("narrowed", &narrowed),
            ("as_stored", &as_stored),
        ];

        let Some(columns) = &load.columns else {
            let advice = "name the columns in the model, or use --catalog";
            self.check(
                &[],
                &properties::lost(&self.out, RelationKind::Table, advice),
            );
            self.out.statement(
                "-- On the batch alone, so that a key which it lacks is an error.\n\
                 select {{key}} from {{batch}} limit 0",
                &shared,
            );
            return self.out.section("rewrite", &shared);
        };
        let [nulls, slots] = nulls_and_slots(columns.len());
        let own = [
            ("nulls", &*nulls),
            ("columns", &listed(columns)),
            ("slots", &slots),
        ];
        self.out.section("replace", &[shared, own].concat());
    }

    fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) -> Result<()> {
        let columns = load.columns.as_ref().ok_or_else(|| {
            self.out
                .lacks("a merge of unknown columns")
                .help("name the columns in the model, or use --catalog")
        })?;
        for query in self.out.load_checks(load, Some(updated)) {
            self.check(when, &query);
        }
        self.guard_keyless_rows(when, load, true);

        let (Updated::Only(names) | Updated::AllBut(names)) = updated;
        let is_updated = |name: &&str| {
            names.iter().any(|listed| listed.eq_ignore_ascii_case(name))
                == matches!(updated, Updated::Only(_))
        };
        let brought = |name: &str| format!("DBT_INTERNAL_SOURCE.{}", Trino.column(name));
        let assignments = columns
            .names()
            .filter(is_updated)
            .map(|name| format!("{} = {}", Trino.column(name), brought(name)))
            .collect::<Vec<_>>()
            .join(", ");
        let matching = match load.null_keys {
            NullKeys::Distinct => self.out.merge_condition(load),
            _ => [format!(
                "{} = {}",
                self.key_text(load, "DBT_INTERNAL_DEST."),
                self.key_text(load, "DBT_INTERNAL_SOURCE.")
            )]
            .into_iter()
            .chain(load.predicate.as_ref().map(ToString::to_string))
            .collect::<Vec<_>>()
            .join(" and "),
        };
        let values = columns.names().map(brought).collect::<Vec<_>>().join(", ");
        self.out.section(
            "merge",
            &[
                ("matching", &matching),
                ("as_stored", &self.as_stored(load)),
                ("assignments", &assignments),
                ("columns", &listed(columns)),
                ("values", &values),
            ],
        );
        Ok(())
    }
}

fn listed(columns: &Columns) -> String {
    standard::column_list(&Trino, columns.names())
}

/// For the source of a MERGE: a NULL for each column, and a name of our own for each.
fn nulls_and_slots(count: usize) -> [String; 2] {
    let slots: Vec<String> = (1..=count).map(|at| format!("delsert_{at}")).collect();
    [vec!["null"; count].join(", "), slots.join(", ")]
}
