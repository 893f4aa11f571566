//! The texts that a project has put into a plan, besides its node's query: hooks, grants, indexes
//! and so on. Every release writes them into the script, whatever SQL it generates around them.

use crate::ir::{
    self, Build, Change, Check, ColumnConstraint, ColumnDefinition, ConstraintRule,
    FunctionDefinition, HardDeletes, History, Literal, Plan, Predicates, Segment, Select, Sql,
    Step, TestCheck, Unit, UserSql, Window, WorkTable,
};

#[derive(Default)]
struct Inputs(Vec<String>);

pub(super) fn of(plan: &Plan) -> Vec<String> {
    let mut inputs = Inputs::default();
    for unit in &plan.units {
        if let Unit::Bare(statement) = unit {
            inputs.sql(&statement.sql);
        }
    }
    for step in plan.leaves() {
        inputs.step(step);
    }
    inputs.0
}

impl Inputs {
    fn text(&mut self, text: &str) {
        self.0.push(text.to_owned());
    }

    fn texts(&mut self, texts: &[String]) {
        self.0.extend_from_slice(texts);
    }

    /// What stands for a placeholder is generated, so only the text between those counts.
    fn sql(&mut self, sql: &UserSql) {
        for segment in Sql::from(sql).segments() {
            if let Segment::Text(text) = segment {
                self.0.push(text);
            }
        }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Batches(window, steps) => {
                self.window(window);
                for step in ir::leaves(steps) {
                    self.step(step);
                }
            }
            Step::CloseVersions(history) => self.history(history),
            Step::Run(statement) => self.sql(&statement.sql),
            Step::Fetch(fetch) => self.sql(&fetch.sql),
            Step::Check(check) => self.check(check),
            Step::Build(build) => self.build(build),
            Step::Define(function) => self.function(function),
            Step::Declare { columns, .. } => self.columns(columns),
            Step::Replace(load) => self.predicates(load.predicate.as_ref()),
            Step::Merge(load, updated) => {
                self.predicates(load.predicate.as_ref());
                self.texts(updated.listed());
                self.clauses(&load.clauses);
            }
            Step::ReplaceWindow(range) => {
                self.text(&range.column);
                self.predicates(range.predicate.as_ref());
            }
            Step::InsertRow { cells, .. } => {
                for (_, cell) in cells {
                    if let Literal::Bare(text) | Literal::Text(text) = cell {
                        self.text(text);
                    }
                }
            }
            Step::Grant(grants) => {
                for grant in grants.iter().filter(|grant| !grant.roles.is_empty()) {
                    self.text(&grant.privilege);
                    self.texts(&grant.roles);
                }
            }
            Step::Comment(comments) => {
                self.texts(comments.relation.as_slice());
                for (_, description) in &comments.columns {
                    self.text(description);
                }
            }
            Step::Stage { query, .. } => {
                for branch in query {
                    self.select(&branch.item);
                }
            }
            _ => {}
        }
    }

    fn function(&mut self, function: &FunctionDefinition) {
        for argument in &function.signature.arguments {
            self.text(&format!("{} {}", argument.name, argument.data_type));
            self.texts(argument.default.as_slice());
        }
        self.text(&function.signature.returns);
        for statement in &function.body {
            self.sql(statement);
        }
    }

    fn window(&mut self, window: &Window) {
        self.text(&window.begin.date().to_string());
        self.text(&format!("{} {}", window.lookback, window.period));
    }

    fn history(&mut self, history: &History) {
        if let Change::Listed(columns) = &history.change {
            for column in columns {
                self.text(&format!("t.{column}"));
            }
        }
        if history.added.hard_deletes != HardDeletes::Ignore {
            self.text(&format!("_{}", WorkTable::Gone));
        }
    }

    fn select(&mut self, select: &Select) {
        match select {
            Select::FirstRows(inner, count) => {
                self.text(&format!("limit {count}"));
                self.select(inner);
            }
            Select::Versions(_, history) => {
                self.sql(&history.expressions.updated_at);
                if let Some(open_end) = &history.open_end {
                    self.sql(open_end);
                }
            }
            _ => {}
        }
    }

    fn check(&mut self, check: &Check) {
        if let Check::Test(TestCheck {
            failures, verdict, ..
        }) = check
        {
            self.select(failures);
            self.sql(&verdict.count);
            self.sql(&verdict.warn_if);
            if let Some(error_if) = &verdict.error_if {
                self.sql(error_if);
            }
        }
    }

    fn predicates(&mut self, predicates: Option<&Predicates>) {
        if let Some(Predicates(conditions)) = predicates {
            self.texts(conditions);
        }
    }

    fn clauses(&mut self, clauses: &[ir::MergeClause]) {
        for clause in clauses {
            self.texts(&clause.conditions);
            for assignment in clause.action.assignments() {
                self.text(&assignment.value);
            }
        }
    }

    fn build(&mut self, build: &Build) {
        for (_, value) in &build.properties {
            self.text(value);
        }
        if let Some(export) = &build.export {
            self.text(&export.file.location);
        }
        if build.unlogged {
            self.text("create unlogged");
        }
        for index in &build.indexes {
            self.text(&index.name);
        }

        let Some(definition) = &build.definition else {
            return;
        };
        self.columns(&definition.columns);
        for constraint in &definition.constraints {
            self.texts(constraint.name.as_slice());
            match &constraint.rule {
                ConstraintRule::Check(text) | ConstraintRule::Custom(text) => self.text(text),
                ConstraintRule::PrimaryKey { columns, .. } => self.key("primary key", columns),
                ConstraintRule::Unique { columns, .. } => self.key("unique", columns),
                ConstraintRule::ForeignKey { columns, .. } => self.key("foreign key", columns),
            }
        }
    }

    fn key(&mut self, kind: &str, columns: &[String]) {
        self.text(&format!("{kind} ({})", columns.join(", ")));
    }

    fn columns(&mut self, columns: &[ColumnDefinition]) {
        for column in columns {
            let declared = format!("{} {}", column.name, column.data_type);
            self.text(&declared);
            for constraint in &column.constraints {
                match constraint {
                    ColumnConstraint::Custom(text) => self.text(text),
                    ColumnConstraint::NotNull if column.constraints.len() == 1 => {
                        self.text(&format!("{declared} not null"));
                    }
                    ColumnConstraint::NotNull => {}
                }
            }
        }
    }
}
