//! Building a relation anew: it is made under a side name, and then swapped in.

use super::block::{Block, Handover};
use super::routines::Name;
use super::values::array;
use super::{Postgres, hook_words, local_name};
use crate::dialect::rows::{Inserts, RowForm};
use crate::dialect::{Dialect, Part, standard};
use crate::ir::spec::IndexChange;
use crate::ir::{self, Build, ColumnDefinition, Content, Index, Plan, Query, Rows, Step};
use crate::sql::RelationKind;
use crate::sql::edit::KeyPart;

/// The first words of statements that leave a table's rows, columns and indexes alone.
const CHANGES_NO_DATA: &str = "grant revoke comment analyze";

/// What stands between a unit's build and its [`Step::CarryOver`].
pub(super) fn handover(plan: &Plan, steps: &[Step]) -> Handover {
    let end = steps
        .iter()
        .position(|step| matches!(step, Step::CarryOver));
    let steps = &steps[..end.unwrap_or_default()];

    if ends_with_plain_build(steps) && !is_protected(plan) && !hook_words::has_later_hooks(plan) {
        return Handover::AtOnce;
    }

    let may_change_data = |step: &Step| match step {
        Step::Run(statement) => !statement.starts_with_any(CHANGES_NO_DATA),
        Step::Fetch(_) | Step::Batches(..) => true,
        _ => false,
    };
    let mut after_build = ir::leaves(steps)
        .into_iter()
        .skip_while(|step| !matches!(step, Step::Build(_) | Step::Batches(..)));

    if after_build.any(may_change_data) {
        Handover::AfterChanges
    } else {
        Handover::AfterGrants
    }
}

/// Whether the steps have one build, which ends its branch and makes a table or a view from a query
/// alone: with no contract, index or storage option.
fn ends_with_plain_build(steps: &[Step]) -> bool {
    let is_build = |step: &&Step| matches!(step, Step::Build(_));
    if ir::leaves(steps).into_iter().filter(is_build).count() != 1 {
        return false;
    }

    match steps.last() {
        Some(Step::If {
            then, otherwise, ..
        }) => ends_with_plain_build(then) || ends_with_plain_build(otherwise),
        Some(Step::Build(build)) => {
            matches!(build.content, Content::Query(_))
                && build.kind != RelationKind::MaterializedView
                && build.definition.is_none()
                && build.indexes.is_empty()
                && !build.unlogged
        }
        _ => false,
    }
}

fn is_protected(plan: &Plan) -> bool {
    plan.leaves().any(|step| matches!(step, Step::Protect(_)))
}

pub(super) fn index_method(index: &Index) -> &str {
    index.method.as_deref().unwrap_or("btree")
}

/// An index as the routine `indexes_differ` takes it.
fn index_as_json(index: &Index) -> String {
    let columns: Vec<&str> = index.columns.iter().map(KeyPart::as_written).collect();
    let method = index_method(index);
    serde_json::json!({"name": index.name, "columns": columns, "is_unique": index.unique, "method": method})
        .to_string()
}

impl Block<'_> {
    pub fn build(&mut self, build: &Build) {
        let is_view = build.kind == RelationKind::View;

        match &build.content {
            Content::Query(query) if self.handover == Handover::AtOnce => {
                let procedure = if is_view {
                    Name::BuildView
                } else {
                    Name::BuildTable
                };
                self.build_by("call", procedure, query);
            }
            Content::Query(query) if is_view => {
                self.declare("kept", "jsonb");
                self.build_by("kept :=", Name::ReplaceView, query);
            }
            Content::Rows(rows) => self.build_seed(build, rows),
            Content::Query(_) if build.on_index_change != IndexChange::Apply => {
                self.build_if_indexes_match(build);
            }
            Content::Query(_) => self.build_beside(build),
        }
    }

    /// Leaves the build to a routine that takes the query.
    fn build_by(&mut self, verb: &str, routine: Name, query: &Query) {
        self.start_call(verb, routine, &["target"]);
        self.more(", ");
        self.bare_query(query);
        if matches!(routine, Name::ReplaceView) && hook_words::may_alter_after_build(self.plan) {
            self.start_argument("hooks_alter => true");
        }
        self.pass_rebuilt_next();
        self.pass_joined_next();
        self.end_call();
    }

    fn build_if_indexes_match(&mut self, build: &Build) {
        let (level, policy) = match build.on_index_change {
            IndexChange::Fail => ("exception", "fail"),
            IndexChange::Continue | IndexChange::Apply => ("warning", "continue"),
        };

        self.start_call("if", Name::IndexesDiffer, &["target", "array["]);
        self.depth += 1;
        for (at, index) in build.indexes.iter().enumerate() {
            self.start_item(at, &Postgres.literal(&index_as_json(index)));
        }
        self.depth -= 1;
        self.more("]::jsonb[]) then\n");
        self.line(&format!(
            "  raise {level} '% has other indexes than its config, and on_configuration_change is {policy}', target"
        ));
        self.line("    using hint = 'A full refresh applies the change.';");

        self.line("else");
        self.depth += 1;
        self.build_beside(build);
        self.depth -= 1;
        self.line("end if;");
    }

    pub fn build_beside(&mut self, build: &Build) {
        let relation = &self.plan.relation;
        let fresh = local_name(&relation.sibling(relation.work_name("new")));

        self.fill(&fresh, build);
        for index in &build.indexes {
            self.create_index(&fresh, index);
        }
        self.swap(&fresh);

        if let Some(definition) = &build.definition
            && !definition.constraints.is_empty()
        {
            self.start_call("call", Name::AddConstraints, &["target", "array["]);
            for (at, constraint) in definition.constraints.iter().enumerate() {
                let sql = standard::constraint(&Postgres, constraint);
                self.start_item(at, &Postgres.literal(&sql));
            }
            self.more("]");
            self.end_call();
        }

        // The mark tells a later run that this table holds nothing that it could not build again.
        if is_protected(self.plan) && build.kind == RelationKind::Table {
            self.call(
                Name::WriteRecord,
                &["target::regclass", "null", "rebuilt => true"],
            );
        }
    }

    /// Makes `fresh`, with its rows.
    fn fill(&mut self, fresh: &str, build: &Build) {
        let persistence = if build.unlogged { "unlogged " } else { "" };
        let create = format!("create {persistence}{} {fresh}", build.kind.keyword());
        if let Some(definition) = &build.definition {
            self.create_table(&create, &definition.columns);
        }

        match &build.content {
            Content::Rows(rows) => self.insert_rows(fresh, rows),
            // A refresh writes frozen rows, which a transaction that began before the swap can see too.
            Content::Query(query) if build.kind == RelationKind::MaterializedView => {
                self.start("execute ");
                self.query(&format!("{create} as "), query);
                self.more(" || ' with no data';\n");
                self.execute(&format!("refresh materialized view {fresh}"));
            }
            Content::Query(query) if build.definition.is_some() => {
                self.execute_query(&format!("insert into {fresh} "), query);
            }
            Content::Query(query) => self.execute_query(&format!("{create} as "), query),
        }
    }

    /// `create` is the statement up to the table's name.
    pub fn create_table(&mut self, create: &str, columns: &[ColumnDefinition]) {
        let elements = standard::table_elements(&Postgres, columns, &[]);
        self.execute(&format!("{create} ({elements})"));
    }

    /// PL/pgSQL would keep the plan of a plain INSERT, with all its rows. EXECUTE keeps none.
    pub fn insert_rows(&mut self, table: &str, rows: &Rows) {
        let insert = Postgres.literal(&format!("insert into {table} values"));
        let inserts = Inserts {
            rows: rows.clone(),
            form: RowForm::Values,
            dialect: &Postgres,
            head: format!("{}execute {insert} || $rows$\n", self.margin()),
            tail: "\n$rows$;\n".into(),
        };
        self.body.parts.push(Part::Rows(Box::new(inserts)));
    }

    /// The swap takes `_new` off the name, once the old table has given it up.
    fn create_index(&mut self, fresh: &str, index: &Index) {
        let unique = if index.unique { "unique " } else { "" };
        let method = index_method(index);
        let columns = standard::index_columns(&Postgres, &index.columns);

        self.execute(&format!(
            "create {unique}index {}_new\n{}  on {fresh} using {method} ({columns})",
            index.name,
            self.margin()
        ));
    }

    fn swap(&mut self, fresh: &str) {
        let fresh = Postgres.literal(fresh);
        let mut arguments = vec!["target", &fresh];
        if self.handover == Handover::AfterChanges {
            arguments.push("indexes_first => false");
        }

        self.declare("kept", "jsonb");
        self.start_call("kept :=", Name::Swap, &arguments);
        self.pass_rebuilt_next();
        self.pass_joined_next();
        self.end_call();
    }

    /// Gives the new relation what waits in `kept`, unless its build has done that.
    pub fn carry_over(&mut self) {
        if self.handover == Handover::AtOnce {
            // A load may have parked a copy of the table, to change a column under a view.
            if self.declares("columns") {
                self.call(Name::Close, &["target"]);
            }
            return;
        }
        if !self.declares("kept") {
            return;
        }

        let later = hook_words::later_hooks(self.plan);
        let made_later = hook_words::made_names(&later);
        let remade = format!("remade => {}", array(&self.plan.indexes_of_hooks));
        let later_names = format!("later => {}", array(&made_later));

        let mut arguments = vec!["target", "kept"];
        if !self.plan.indexes_of_hooks.is_empty() {
            arguments.push(&remade);
        }
        if !made_later.is_empty() {
            arguments.push(&later_names);
        }
        if later.iter().any(|hook| hook.mentions("security")) {
            arguments.push("secured_later => true");
        }
        self.call(Name::CarryOver, &arguments);
    }
}
