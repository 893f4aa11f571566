//! Each step for Trino.

use super::{Trino, WORDING};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::{Dialect, Script, standard};
use crate::sql::{Columns, RelationKind};
use crate::step::{self, BATCH, Build, Condition, Content, Guarded, Load, NullKeys, Plan, Step, Updated};

/// INSERT would round or cut a value of any other type.
const RETYPED: &str = "a.col_type <> b.col_type and (a.col_type, b.col_type) not in (('bigint', 'integer'), ('double', 'integer'), ('double', 'real'))";

struct Statements<'a> {
    out: Writer<'a>,
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Guarded<Step>], script: &mut Script) -> Result<()> {
    let mut statements = Statements { out: Writer::new(&Trino, &WORDING, Layout::Trailing, plan, script) };
    if flat::early_build(steps).is_some() {
        return Err(statements.out.lacks("a pre-hook that depends on `is_incremental()`"));
    }
    if builds {
        statements.out.statement("create schema if not exists {{schema}}", &[]);
    }
    let state = step::asks_stored(steps).then(|| statements.out.work("state"));
    if let Some(state) = &state {
        statements.out.section("inspect", &[("state", state), ("kind", &Trino.kind_of(&plan.relation))]);
    }
    steps.iter().try_for_each(|step| statements.step(&step.when, &step.item))?;
    state.iter().for_each(|state| statements.out.sql(&format!("drop table {state}")));
    Ok(())
}

impl Statements<'_> {
    fn condition(&self, when: &[Condition]) -> Option<String> {
        all_of(when, |condition| {
            format!("(select {}stored from {})", if condition.holds { "" } else { "not " }, self.out.work("state"))
        })
    }

    fn check(&mut self, when: &[Condition], query: &str) {
        self.out.section(
            "check",
            &[("query", &format!("\n{query}\n")), ("when", &self.condition(when).unwrap_or("true".into()))],
        );
    }

    fn step(&mut self, when: &[Condition], step: &Step) -> Result<()> {
        match step {
            Step::Run(sql) => self.out.sql(&self.out.conditional(sql, self.condition(when).as_deref())?),
            Step::Check { query, .. } => self.check(when, query),
            Step::Protect(message) => self.check(&[step::LATER_RUN], &standard::failure(&Trino, message)),
            Step::Build(build) => self.build(when, build)?,
            Step::Stage { table, query } => {
                let query = self.out.only(query)?;
                let query = self.condition(when).map_or(query.to_owned(), |condition| {
                    format!("select * from (\n{query}\n) as batch where {condition}")
                });
                self.out.statement(
                    "create or replace table {{name}} as\n{{query}}",
                    &[("name", &self.out.work(table)), ("query", &query)],
                );
            }
            Step::Declare { table, columns } => self.out.sql(&format!(
                "create or replace table {} ({})",
                self.out.work(table),
                standard::table_elements(&Trino, columns, &[])
            )),
            Step::Reconcile(policy) => {
                let tables = [&self.out.plan.relation, &self.out.work_table(BATCH)];
                // A MERGE names the model's columns, so it cannot ignore a new one.
                let policy = if *policy == step::SchemaChange::Ignore { step::SchemaChange::Fail } else { *policy };
                standard::column_changes(&Trino, tables, policy, false, Some(RETYPED))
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
                self.out.statement("insert into {{target}} select * from {{batch}}", &[]);
            }
            Step::Drop(table) => self.out.sql(&format!("drop table {}", self.out.work(table))),
            Step::CarryOver | Step::Commit => {}
            Step::Comment(comments) => self.out.comment(comments),
            Step::Revoke | Step::Grant(_) => return Err(self.out.lacks("`grants`")),
            Step::Fill { .. } | Step::ReplaceAll => return Err(self.out.lacks("a seed with `full_refresh: false`")),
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
        let head = match build.kind {
            RelationKind::Table if !when.is_empty() => "table if not exists".to_owned(),
            kind => format!("or replace {}", kind.name()),
        };
        match (&build.content, &build.definition) {
            (_, Some(it))
                if !it.constraints.is_empty()
                    || it.columns.iter().any(|(_, written)| written.ends_with(" not null")) =>
            {
                return Err(self.out.lacks("constraints"));
            }
            (Content::Query(query), _) => self.out.statement(
                "create {{head}} {{target}} as\n{{query}}",
                &[("head", &head), ("query", self.out.only(query)?)],
            ),
            // The rows arrive in many statements, so they gather in a work table first.
            (Content::Rows(rows), definition) => {
                let (fresh, columns) =
                    (self.out.work("new"), definition.iter().flat_map(|it| &it.columns).cloned().collect::<Vec<_>>());
                let each = |part: &dyn Fn(usize, &str) -> String| {
                    columns
                        .iter()
                        .enumerate()
                        .map(|(at, (_, data_type))| part(at, data_type))
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                self.out.sql(&format!(
                    "create or replace table {fresh} ({})",
                    standard::table_elements(&Trino, &columns, &[])
                ));
                let head = format!(
                    "insert into {fresh} select {} from (values",
                    each(&|at, data_type| format!("cast(c{at} as {data_type})"))
                );
                self.out.rows(rows, &head, &format!("\n) as seed ({})", each(&|at, _| format!("c{at}"))));
                self.out.sql(&format!("create or replace table {} as select * from {fresh}", self.out.target()));
                self.out.sql(&format!("drop table {fresh}"));
            }
        }
        Ok(())
    }

    /// Without names, columns can only go by position.
    fn check_order(&mut self, when: &[Condition]) {
        let relation = &self.out.plan.relation;
        let misplaced = self.out.text(
            "misplaced",
            &[("stored", &Trino.columns_of(relation)), ("brought", &Trino.columns_of(&self.out.work_table(BATCH)))],
        );
        let message = [
            &*format!("{relation} and its model have their columns in another order: "),
            "; name the columns in the model, or use --catalog",
        ];
        self.check(when, &standard::names_found(&Trino, message, &misplaced));
    }

    /// A key as one text.
    fn key_text(&self, load: &Load, table: &str) -> String {
        let parts: Vec<String> = self.out.key(load).0.iter().map(|part| format!("{table}{part}")).collect();
        format!(
            "json_format(cast(array[{}] as json))",
            parts.iter().map(|part| Trino.as_text(part)).collect::<Vec<_>>().join(", ")
        )
    }

    fn replace(&mut self, when: &[Condition], load: &Load) {
        self.out.load_checks(load, None).iter().for_each(|query| self.check(when, query));
        let complete = (load.null_keys == NullKeys::Distinct)
            .then(|| self.out.key(load).0.join(" is not null and ") + " is not null");
        let (key, narrowed) = (
            self.key_text(load, ""),
            complete.iter().chain(&load.predicate).flat_map(|test| [" and ", test]).collect::<String>(),
        );
        let Some(columns) = &load.columns else {
            self.check_order(when);
            self.check(&[], &self.out.text("partitioned", &[]));
            self.out.statement("-- On the batch alone, so that a key which it lacks is an error.\nselect {{key}} from {{batch}} limit 0", &[("key", &key)]);
            return self.out.section("rewrite", &[("key", &key), ("narrowed", &narrowed)]);
        };
        let slots = (1..=columns.len()).map(|at| format!("delsert_{at}")).collect::<Vec<_>>().join(", ");
        self.out.section(
            "replace",
            &[
                ("key", &key),
                ("nulls", &vec!["null"; columns.len()].join(", ")),
                ("columns", &listed(columns)),
                ("slots", &slots),
                ("narrowed", &narrowed),
            ],
        );
    }

    fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) -> Result<()> {
        let columns = load.columns.as_ref().ok_or_else(|| {
            self.out.lacks("a merge of unknown columns").help("name the columns in the model, or use --catalog")
        })?;
        self.out.load_checks(load, Some(updated)).iter().for_each(|query| self.check(when, query));
        let (Updated::Only(names) | Updated::AllBut(names)) = updated;
        let is_updated = |name: &&str| {
            names.iter().any(|listed| listed.eq_ignore_ascii_case(name)) == matches!(updated, Updated::Only(_))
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
            .chain(load.predicate.clone())
            .collect::<Vec<_>>()
            .join(" and "),
        };
        let values = columns.names().map(brought).collect::<Vec<_>>().join(", ");
        self.out.section(
            "merge",
            &[
                ("matching", &matching),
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
