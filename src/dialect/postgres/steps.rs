//! Each step in PL/pgSQL. Users' SQL is always run by EXECUTE, where no name can be taken for a variable.

use super::block::Block;
use super::values::array;
use super::{Postgres, local_name};
use crate::dialect::rows::Inserts;
use crate::dialect::{Dialect, Part, standard};
use crate::sql::RelationKind;
use crate::step::{BATCH, Build, Comments, Content, Rows, Step};

/// The comment on the row type of a table that its script may replace. `delsert_reconcile` takes it off.
const REBUILT: &str = "'delsert: rebuilt by every run'";

fn keyword(kind: RelationKind) -> &'static str {
    if kind == RelationKind::MaterializedView { "materialized view" } else { kind.name() }
}

impl Block<'_> {
    pub fn target(&self) -> String {
        local_name(&self.plan.relation)
    }

    pub fn step(&mut self, step: &Step) {
        match step {
            Step::Run(sql) => self.execute(sql),
            Step::Fetch(fetch) => self.fetch(fetch),
            Step::Check { query, may_warn } => {
                self.declare("failed", "int");
                self.declare("message", "text");
                self.start("execute ");
                self.text("model", ["\n", query, "\n"]);
                self.more(" into failed, message;\n");
                self.line(&format!(
                    "if failed = 1 then raise exception '%', message;{} end if;",
                    if *may_warn { " elsif failed = 0 then raise warning '%', message;" } else { "" }
                ));
            }
            Step::Protect(message) => {
                self.marks_table = true;
                self.line(&format!(
                    "if stored and obj_description(to_regtype(target), 'pg_type') is distinct from {REBUILT} then"
                ));
                self.line(&format!("  raise exception '%', {};", Postgres.literal(message)));
                self.line("end if;");
            }
            Step::Build(build) => self.build(build),
            // A table's locks outlive it, and a long window would use up the server's. So the batch is made once.
            Step::Stage { table, query } if self.in_batches && table == BATCH => {
                self.line("execute case when to_regclass('pg_temp.delsert_batch') is null then 'create temp table delsert_batch as '");
                self.start("             else 'insert into pg_temp.delsert_batch ' end || ");
                self.query("", query);
                self.more(";\n");
            }
            Step::Drop(table) if self.in_batches && table == BATCH => {
                self.line("if obj_description('pg_temp.delsert_batch'::regclass, 'pg_class') is null then truncate pg_temp.delsert_batch;");
                self.line("else drop table pg_temp.delsert_batch; end if;  -- its types were changed to the table's");
            }
            Step::Stage { table, query } => {
                self.start("execute ");
                self.query(&format!("create temp table delsert_{table} as "), query);
                self.more(";\n");
            }
            Step::Declare { table, columns } => self.execute(&format!(
                "create temp table delsert_{table} ({})",
                standard::table_elements(&Postgres, columns, &[])
            )),
            Step::Reconcile(policy) => {
                self.declare("columns", "text[]");
                self.line(&format!("columns := pg_temp.delsert_reconcile(target, '{}', rebuilt_next);", policy.name()));
            }
            Step::Replace(load) => self.replace(load),
            Step::Merge(load, updated) => self.merge(load, updated),
            Step::ReplaceWindow(period) => self.replace_window(period),
            Step::ReplaceAll => self.replace_all(),
            Step::Fill { table, rows } => self.insert_rows(&format!("pg_temp.delsert_{table}"), rows),
            Step::Append(_) => {
                self.append();
                self.line("raise notice '%: inserted %', target, inserted;");
            }
            Step::Drop(table) => self.line(&format!("drop table pg_temp.delsert_{table};")),
            Step::Batches(window, steps) => self.batches(window, steps),
            Step::CarryOver if self.declares("kept") => self.line(&match &self.plan.indexes_of_hooks[..] {
                [] => "call pg_temp.delsert_restore(target, kept);".to_owned(),
                names => format!("call pg_temp.delsert_restore(target, kept, remade => {});", array(names)),
            }),
            // A DO statement cannot commit inside its caller's transaction.
            Step::CarryOver | Step::Commit => {}
            Step::Revoke => self.line("call pg_temp.delsert_revoke(target);"),
            Step::Grant(grants) => self.grant(grants),
            Step::Comment(comments) => self.comment(comments),
        }
    }

    fn build(&mut self, build: &Build) {
        let fresh = local_name(&self.plan.relation.sibling(self.plan.relation.work_name("new")));
        let create = format!("create {}{} {fresh}", if build.unlogged { "unlogged " } else { "" }, keyword(build.kind));
        self.declare("kept", "jsonb");
        if let Some(definition) = &build.definition {
            self.execute(&format!("{create} ({})", standard::table_elements(&Postgres, &definition.columns, &[])));
        }
        match &build.content {
            Content::Query(query) if build.kind == RelationKind::View => {
                self.start("kept := pg_temp.delsert_replace_view(target, ");
                self.more(&format!("{}, rebuilt_next, ", Postgres.literal(&fresh)));
                self.query("", query);
                return self.more(");\n");
            }
            Content::Query(query) => {
                self.start("execute ");
                self.query(
                    &if build.definition.is_some() { format!("insert into {fresh} ") } else { format!("{create} as ") },
                    query,
                );
                self.more(";\n");
            }
            Content::Rows(rows) => self.insert_rows(&fresh, rows),
        }
        for index in &build.indexes {
            let (unique, method) =
                (if index.unique { "unique " } else { "" }, index.method.as_deref().unwrap_or("btree"));
            self.execute(&format!(
                "create {unique}index {}_new on {fresh} using {method} ({})",
                index.name,
                standard::index_columns(&Postgres, &index.columns)
            ));
        }
        self.line(&format!("kept := pg_temp.delsert_swap(target, {}, rebuilt_next);", Postgres.literal(&fresh)));
        if let Some(definition) = build.definition.as_ref().filter(|definition| !definition.constraints.is_empty()) {
            self.line(&format!("call pg_temp.delsert_constrain(target, {});", array(&definition.constraints)));
        }
        if self.marks_table && build.kind == RelationKind::Table {
            self.execute(&format!("comment on type {} is {REBUILT}", self.target()));
        }
    }

    /// Each statement is planned and forgotten, which a static one would not be.
    fn insert_rows(&mut self, table: &str, rows: &Rows) {
        let head = format!("  execute {} || $rows$\n", Postgres.literal(&format!("insert into {table} values")));
        let inserts = Inserts { rows: rows.clone(), dialect: &Postgres, head, tail: "\n$rows$;\n".into() };
        self.body.parts.push(Part::Rows(Box::new(inserts)));
    }

    fn grant(&mut self, grants: &[(String, Vec<String>)]) {
        let role = |name: &String| {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !name.starts_with(|c: char| c.is_ascii_digit());
            if is_plain { name.clone() } else { Postgres.column(name.trim_matches('"')) }
        };
        for (privilege, roles) in grants.iter().filter(|(_, roles)| !roles.is_empty()) {
            self.execute(&format!(
                "grant {privilege} on {} to {}",
                self.target(),
                roles.iter().map(role).collect::<Vec<_>>().join(", ")
            ));
        }
    }

    fn comment(&mut self, comments: &Comments) {
        if let Some(text) = &comments.relation {
            self.execute(&format!(
                "comment on {} {} is {}",
                keyword(comments.kind),
                self.target(),
                Postgres.literal(text)
            ));
        }
        for (column, text) in &comments.columns {
            self.line(&format!(
                "call pg_temp.delsert_comment(target, {}, {});",
                Postgres.literal(column),
                Postgres.literal(text)
            ));
        }
    }
}
