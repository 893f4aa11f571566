//! Each step in PL/pgSQL. Users' SQL is always run by EXECUTE, where no name can be taken for a variable.

use super::block::Block;
use super::routines::Name;
use super::values::array;
use super::{Postgres, local_name};
use crate::dialect::rows::Inserts;
use crate::dialect::{Dialect, Part, standard};
use crate::ir::{Build, Comments, Content, Grant, Rows, Step, WorkTable};
use crate::sql::RelationKind;

/// Opens the comment on the row type of a table that its script may replace. `delsert_reconcile` takes it off.
const REBUILT: &str = "'delsert: rebuilt by every run'";

fn keyword(kind: RelationKind) -> &'static str {
    if kind == RelationKind::MaterializedView {
        "materialized view"
    } else {
        kind.name()
    }
}

impl Block<'_> {
    pub fn target(&self) -> String {
        local_name(&self.plan.relation)
    }

    pub fn step(&mut self, step: &Step) {
        match step {
            Step::If {
                condition,
                then,
                otherwise,
            } => self.branch(*condition, then, otherwise),
            Step::Run(statement) => self.run(&[statement]),
            Step::InsertRow { table, cells } => {
                self.execute(&self.standard.insert_row(*table, cells))
            }
            Step::CloseVersions(history) => {
                for change in self.standard.close_versions(history, None) {
                    self.execute_sql(&change.sql);
                }
            }
            Step::Fetch(fetch) => self.fetch(fetch),
            Step::Check(check) => {
                self.declare("failed", "int");
                self.declare("message", "text");
                self.start("execute ");
                self.text_between("model", "\n", &self.standard.check(check), "\n");
                self.more(" into failed, message;\n");
                self.line(&format!(
                    "if failed = 1 then raise exception '%', message;{} end if;",
                    if check.may_warn() {
                        " elsif failed = 0 then raise warning '%', message;"
                    } else {
                        ""
                    }
                ));
            }
            Step::Protect(message) => {
                self.marks_table = true;
                self.line(&format!(
                    "if stored and starts_with(obj_description(to_regtype(target), 'pg_type'), {REBUILT}) is not true then"
                ));
                self.line(&format!(
                    "  raise exception '%', {};",
                    Postgres.literal(message)
                ));
                self.line("end if;");
            }
            Step::Build(build) => self.build(build),
            // A table's locks outlive it, and a long window would use up the server's. So the batch is made once.
            Step::Stage { table, query } if self.in_batches && *table == WorkTable::Batch => {
                self.line("execute case when to_regclass('pg_temp.delsert_batch') is null then 'create temp table delsert_batch as '");
                self.start("             else 'insert into pg_temp.delsert_batch ' end || ");
                self.query("", query);
                self.more(";\n");
            }
            Step::Drop(table) if self.in_batches && *table == WorkTable::Batch => {
                self.line("if obj_description('pg_temp.delsert_batch'::regclass, 'pg_class') is null then truncate pg_temp.delsert_batch;");
                self.line("else drop table pg_temp.delsert_batch; end if;  -- its types were changed to the table's");
            }
            Step::Stage { table, query } => {
                self.start("execute ");
                self.query(&format!("create temp table delsert_{table} as "), query);
                self.more(";\n");
                if *table == WorkTable::Batch && self.stages(WorkTable::Matched) {
                    let closes = self.stages(WorkTable::Gone);
                    self.line(&format!(
                        "call {ready_history}(target, closes_missing => {closes});",
                        ready_history = self.routine(Name::ReadyHistory)
                    ));
                }
            }
            Step::Declare { table, columns } => self.execute(&format!(
                "create temp table delsert_{table} ({})",
                standard::table_elements(&Postgres, columns, &[])
            )),
            Step::Reconcile(policy) => {
                self.declare("columns", "text[]");
                self.line(&format!(
                    "columns := {reconcile}(target, '{}', rebuilt_next);",
                    policy.name(),
                    reconcile = self.routine(Name::Reconcile)
                ));
            }
            Step::Replace(load) => self.replace(load),
            Step::Merge(load, updated) => self.merge(load, updated),
            Step::ReplaceWindow(period) => self.replace_window(period),
            Step::ReplaceAll => self.replace_all(),
            Step::Fill { table, rows } => {
                self.insert_rows(&format!("pg_temp.delsert_{table}"), rows)
            }
            Step::Append(_) => {
                self.append();
                self.line("raise notice '%: inserted %', target, inserted;");
            }
            Step::Drop(table) => self.line(&format!("drop table pg_temp.delsert_{table};")),
            Step::Batches(window, steps) => self.batches(window, steps),
            Step::CarryOver if self.declares("kept") => self.carry_over(),
            // A DO statement cannot commit inside its caller's transaction.
            Step::CarryOver | Step::Commit => {}
            Step::Revoke => self.revoke(),
            Step::Grant(grants) => self.grant(grants),
            Step::Comment(comments) => self.comment(comments),
        }
    }

    fn stages(&self, table: WorkTable) -> bool {
        self.plan.leaves().any(|step| step.stages(table))
    }

    fn build(&mut self, build: &Build) {
        let fresh = local_name(
            &self
                .plan
                .relation
                .sibling(self.plan.relation.work_name("new")),
        );
        let create = format!(
            "create {}{} {fresh}",
            if build.unlogged { "unlogged " } else { "" },
            keyword(build.kind)
        );
        self.declare("kept", "jsonb");
        if let Some(definition) = &build.definition {
            self.execute(&format!(
                "{create} ({})",
                standard::table_elements(&Postgres, &definition.columns, &[])
            ));
        }
        match &build.content {
            Content::Query(query) if build.kind == RelationKind::View => {
                self.start(&format!(
                    "kept := {replace_view}(target, ",
                    replace_view = self.routine(Name::ReplaceView)
                ));
                self.more(&format!("{}, rebuilt_next, ", Postgres.literal(&fresh)));
                self.query("", query);
                return self.more(");\n");
            }
            // A refresh writes frozen rows, which a transaction that began before the swap can see too.
            Content::Query(query) if build.kind == RelationKind::MaterializedView => {
                self.start("execute ");
                self.query(&format!("{create} as "), query);
                self.more(" || ' with no data';\n");
                self.execute(&format!("refresh materialized view {fresh}"));
            }
            Content::Query(query) => {
                self.start("execute ");
                self.query(
                    &if build.definition.is_some() {
                        format!("insert into {fresh} ")
                    } else {
                        format!("{create} as ")
                    },
                    query,
                );
                self.more(";\n");
            }
            Content::Rows(rows) => self.insert_rows(&fresh, rows),
        }
        for index in &build.indexes {
            let (unique, method) = (
                if index.unique { "unique " } else { "" },
                index.method.as_deref().unwrap_or("btree"),
            );
            self.execute(&format!(
                "create {unique}index {}_new on {fresh} using {method} ({})",
                index.name,
                standard::index_columns(&Postgres, &index.columns)
            ));
        }
        self.line(&format!(
            "kept := {swap}(target, {}, rebuilt_next);",
            Postgres.literal(&fresh),
            swap = self.routine(Name::Swap)
        ));
        if let Some(definition) = build
            .definition
            .as_ref()
            .filter(|definition| !definition.constraints.is_empty())
        {
            self.line(&format!(
                "call {constrain}(target, {});",
                array(
                    definition
                        .constraints
                        .iter()
                        .map(|it| standard::constraint(&Postgres, it))
                ),
                constrain = self.routine(Name::Constrain)
            ));
        }
        if self.marks_table && build.kind == RelationKind::Table {
            self.line(&format!(
                "call {record}(target::regclass, null, rebuilt => true);",
                record = self.routine(Name::Record)
            ));
        }
    }

    /// Each statement is planned and forgotten, which a static one would not be.
    fn insert_rows(&mut self, table: &str, rows: &Rows) {
        let head = format!(
            "  execute {} || $rows$\n",
            Postgres.literal(&format!("insert into {table} values"))
        );
        let inserts = Inserts {
            rows: rows.clone(),
            dialect: &Postgres,
            head,
            tail: "\n$rows$;\n".into(),
        };
        self.body.parts.push(Part::Rows(Box::new(inserts)));
    }

    fn grant(&mut self, grants: &[Grant]) {
        let role = |name: &String| {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !name.starts_with(|c: char| c.is_ascii_digit());
            if is_plain {
                name.clone()
            } else {
                Postgres.column(name.trim_matches('"'))
            }
        };
        for Grant { privilege, roles } in grants.iter().filter(|grant| !grant.roles.is_empty()) {
            let roles = roles.iter().map(role).collect::<Vec<_>>().join(", ");
            self.watched(
                &format!("grant {privilege} on {} to {roles}", self.target()),
                true,
            );
        }
    }

    fn revoke(&mut self) {
        self.line(&format!(
            "call {revoke}(target);",
            revoke = self.routine(Name::Revoke)
        ));
        if self.declares("kept") {
            self.line(
                r#"kept := jsonb_path_query_array(kept, '$[*] ? (@.kind != "passed grant")');"#,
            );
        }
    }

    fn comment(&mut self, comments: &Comments) {
        let description = match &comments.relation {
            Some(text) => Postgres.literal(text),
            None => "null".to_owned(),
        };
        self.start(&format!(
            "call {comment}(target, '{}', {description}, array[",
            keyword(comments.kind),
            comment = self.routine(Name::Comment)
        ));
        for (at, (column, text)) in comments.columns.iter().enumerate() {
            self.more(if at == 0 { "\n" } else { ",\n" });
            self.start(&format!(
                "  {}, {}",
                Postgres.literal(column),
                Postgres.literal(text)
            ));
        }
        self.more("]::text[]);\n");
    }
}
