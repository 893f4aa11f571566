//! Making tables and views on MySQL, at points where the commit that DDL brings does no harm.

use super::MySql;
use super::steps::Session;
use crate::dialect::{Dialect, standard};
use crate::sql::{self, RelationKind};
use crate::step::{self, Build, Condition, Content, Guarded, Rows, Step};

/// Where the pre-hooks that only write rows begin. Making a table after them would commit what they did.
pub(super) fn first_write(steps: &[Guarded<Step>]) -> Option<usize> {
    let load = steps.iter().position(|step| matches!(step.item, Step::Stage { .. } | Step::Build(_)))?;
    let starts_with = |step: &Guarded<Step>, words: &str| matches!(&step.item, Step::Run(sql) if sql::statements(sql, MySql.syntax()).unwrap_or_default().iter().any(|it| it.starts_with_any(words)));
    let after_ddl = steps[..load]
        .iter()
        .rposition(|step| starts_with(step, "create drop alter rename call set"))
        .map_or(0, |at| at + 1);
    (after_ddl..load).find(|&at| starts_with(&steps[at], "insert update delete replace with"))
}

/// Work tables that no check looks up in information_schema, and that can so be temporary.
pub(super) fn is_unlisted(table: &str) -> bool {
    [standard::History::MATCHED, standard::History::GONE].contains(&table)
}

impl Session<'_> {
    pub(super) fn make_early(&mut self, when: &[Condition], step: &Step) {
        let purpose = match step {
            Step::Stage { table, .. } if is_unlisted(table) => return,
            Step::Stage { table, .. } | Step::Declare { table, .. } => table,
            Step::Build(build) if build.kind == RelationKind::Table => "new",
            _ => return,
        };
        self.make_empty(when, purpose, step);
        self.made_early.push((purpose.into(), when.to_vec()));
    }

    /// Makes a step's work table, unless it stands ready. Leaves the step's query in `@query`.
    pub(super) fn make_empty(&mut self, when: &[Condition], purpose: &str, step: &Step) {
        let (query, elements) = match step {
            Step::Stage { query, .. } => (Some(query), None),
            Step::Declare { columns, .. } => (None, Some(standard::table_elements(&MySql, columns, &[]))),
            Step::Build(Build { content, definition, .. }) => (
                if let Content::Query(query) = content { Some(query) } else { None },
                definition.as_ref().map(|it| standard::table_elements(&MySql, &it.columns, &it.constraints)),
            ),
            _ => return,
        };
        if let Some(query) = query {
            let text = self.chosen("", query);
            self.out.statement("set @query = {{query}}", &[("query", &text)]);
        }
        if !self.made_early.iter().any(|(made, made_when)| made == purpose && made_when == when) {
            let head = format!("create table {}", self.work("table", purpose));
            // Through the union, a column takes no NOT NULL, default or ON UPDATE from the table that it is read from.
            let like_query = || self.out.text("empty", &[("head", &MySql.literal(&head))]);
            self.execute(
                when,
                "",
                &elements.map_or_else(like_query, |elements| MySql.literal(&format!("{head} ({elements})"))),
            );
        }
    }

    pub(super) fn fill(&mut self, when: &[Condition], purpose: &str) {
        self.execute(
            when,
            "",
            &format!("concat({}, @query)", MySql.literal(&format!("insert into {}", self.out.work(purpose)))),
        );
    }

    pub(super) fn insert_rows(&mut self, table: &str, rows: &Rows) {
        self.out.rows(rows, &format!("insert into {table} values"), ";\nset @ok = @ok and row_count() >= 0");
    }

    pub(super) fn build(&mut self, when: &[Condition], build: &Build) {
        let is_view = build.kind == RelationKind::View;
        let fresh = if is_view { self.work("view", "new_view") } else { self.work("table", "new") };
        match &build.content {
            Content::Rows(rows) => self.insert_rows(&fresh, rows),
            Content::Query(query) if is_view => {
                let text = self.chosen(&format!("create view {fresh} as"), query);
                self.execute(when, "", &text);
            }
            Content::Query(_) => self.fill(when, "new"),
        }
        for index in &build.indexes {
            let (kind, columns) =
                (if index.unique { "unique" } else { "index" }, standard::index_columns(&MySql, &index.columns));
            self.execute(
                when,
                "",
                &MySql.literal(&format!("alter table {fresh} add {kind} {} ({columns})", index.name)),
            );
        }
        // A first build has no table to displace.
        if when.is_empty() {
            let message = [&*format!("rebuilding {} would lose ", self.out.plan.relation), "; drop that first"];
            self.check(&[step::LATER_RUN], &standard::names_found(&MySql, message, &self.out.text("tied", &[])));
        }
        if when.is_empty() && !is_view {
            self.out.section(
                "carry_indexes",
                &[("is_target", &self.is_target()), ("is_fresh", &MySql.is_relation(&self.out.work_table("new")))],
            );
            self.alter(when, &fresh);
        }
        let [target, old_view, old_table, fresh] =
            [self.out.target(), self.work("view", "old_view"), self.work("table", "old"), fresh]
                .map(|name| MySql.literal(&name));
        self.execute(
            when,
            "",
            &self.out.text(
                "swap",
                &[("target_text", &target), ("old_view", &old_view), ("old_table", &old_table), ("fresh_text", &fresh)],
            ),
        );
    }
}
