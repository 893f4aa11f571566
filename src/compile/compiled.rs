//! What the compile makes of a node, for the planner to turn into steps.

use std::sync::Arc;

use super::{Action, UnitTest};
use crate::diagnostic::Diagnostic;
use crate::ir::spec::Origin;
use crate::ir::{
    ExternalFile, ForeignTable, Guarded, QueryComment, Rows, SnapshotExpressions, Statement,
    UserSql,
};
use crate::manifest::NodeId;
use crate::resolve::Doubt;
use crate::seed::Survey;
use crate::sql::{Columns, Suspects};

/// A node with all its templates rendered.
#[derive(Debug)]
pub struct Compiled {
    pub id: NodeId,
    pub body: Body,
    /// What rendering the body left for the script to do first.
    pub actions: Vec<Guarded<Action>>,
    /// The columns of the relation that it builds.
    pub columns: Option<Columns>,
    /// `sql_header` is the last of these.
    pub pre_hooks: Vec<Hook>,
    pub post_hooks: Vec<Hook>,
    /// Its SQL holds something computed from the compile's clock.
    pub reads_clock: bool,
    /// The `invocation_id` that it was compiled with, if it could not wait for the run's. The run
    /// then has to take it.
    pub run_id: Option<String>,
    /// For `persist_docs`: the relation's description under `None`, and its columns'.
    pub descriptions: Vec<(Option<String>, String)>,
    /// Each foreign key's `to` as written, with its relation.
    pub foreign_tables: Vec<(String, ForeignTable)>,
    /// The `to` of those that are left out, since their table is another environment's.
    pub deferred_keys: Vec<String>,
    /// The file of an external model.
    pub file: Option<ExternalFile>,
    pub query_comment: Option<QueryComment>,
    /// For a project hook: the statement of an earlier one whose timeout still holds.
    pub inherited_timeout: Option<Statement>,
}

impl Compiled {
    /// The pre-hooks, and then the post-hooks.
    pub fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.pre_hooks.iter().chain(&self.post_hooks)
    }

    /// Every statement that its macros and its hooks may run, in any branch.
    pub fn statements(&self) -> Vec<&Statement> {
        let mut statements = run_by_macros(&self.actions);
        statements.extend(self.hooks().flat_map(Hook::statements));
        statements
    }

    /// The table that a foreign key's `to` names.
    pub fn foreign_table(&self, to: &str) -> ForeignTable {
        let mut rendered = self.foreign_tables.iter();
        match rendered.find(|(written, _)| written == to) {
            Some((_, table)) => table.clone(),
            None => ForeignTable::Written(to.to_owned()),
        }
    }
}

#[derive(Debug)]
pub enum Body {
    /// A model or a data test.
    Query(Branches),
    Snapshot(Branches, SnapshotExpressions),
    Seed(Rows, Arc<Survey>),
    UnitTest(UnitTest),
    /// The statements of each form that a function takes.
    Function(Vec<Guarded<Vec<UserSql>>>),
    /// A project hook, which is among the pre-hooks.
    Nothing,
}

impl Body {
    /// The query of a model, a snapshot or a data test.
    pub fn branches(&self) -> Option<&Branches> {
        match self {
            Self::Query(branches) | Self::Snapshot(branches, _) => Some(branches),
            _ => None,
        }
    }
}

/// Every form that a query takes. The first is the first build's.
pub type Branches = Vec<Guarded<Branch>>;

/// One form of a query, with what its syntax tree showed.
#[derive(Debug, Clone)]
pub struct Branch {
    pub sql: UserSql,
    pub columns: Option<Columns>,
    /// Why it may have other columns than these.
    pub doubt: Option<Doubt>,
    /// It groups by the columns of the model's `unique_key`, and by nothing else.
    pub is_grouped_by_key: bool,
    /// Each comparison that splits one of the key's periods, with the warning of it.
    pub finer_filters: Vec<(String, Diagnostic)>,
    /// For a data test: the rows that can make it fail.
    pub suspects: Option<Arc<Suspects>>,
}

#[derive(Debug)]
pub struct Hook {
    /// What rendering it left for the script to do first.
    pub actions: Vec<Guarded<Action>>,
    pub branches: Vec<Guarded<Vec<Statement>>>,
    pub in_transaction: bool,
    pub origin: Origin,
}

impl Hook {
    /// All that it may run, in any branch.
    pub fn statements(&self) -> Vec<&Statement> {
        let mut statements = run_by_macros(&self.actions);
        statements.extend(self.branches.iter().flat_map(|branch| &branch.item));
        statements
    }

    /// Those that it runs on every run.
    pub fn certain_statements(&self) -> Vec<&Statement> {
        let mut statements = vec![];
        for action in self.actions.iter().filter(|it| it.when.is_empty()) {
            statements.extend(run_by_macros(std::slice::from_ref(action)));
        }
        for branch in self.branches.iter().filter(|it| it.when.is_empty()) {
            statements.extend(&branch.item);
        }
        statements
    }
}

pub fn run_by_macros(actions: &[Guarded<Action>]) -> Vec<&Statement> {
    let mut statements = vec![];
    for action in actions {
        if let Action::Run(run) = &action.item {
            statements.extend(run);
        }
    }
    statements
}
