//! The tree of steps inside a unit.

use std::sync::Arc;

use super::{
    Build, Check, ColumnDefinition, Comments, Condition, Content, EventRange, Fetch,
    FunctionDefinition, Grant, History, Literal, Load, Query, Question, Results, Role, Rows,
    SchemaChange, Select, Sql, Statement, TestCheck, Updated, Window, WorkTable,
};
use crate::sql::{Columns, Relation};

#[derive(Debug)]
pub enum Step {
    If {
        condition: Condition,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// Does the steps for each period of a microbatch window.
    Batches(Window, Vec<Step>),

    /// One statement of a hook or a macro.
    Run(Statement),
    Fetch(Fetch),
    /// Reads the record of the run, for the steps after it.
    Results(Arc<Results>),
    /// Prints a line that a template logs, or fails with it.
    Say {
        line: Sql,
        fails: bool,
    },
    Check(Check),
    /// Prints up to this many of a test's rows, unless it passes.
    ShowFailures(TestCheck, u32),
    /// Fails with this message if the relation is a table whose rows cannot be built again.
    Protect(String),

    /// Makes the schema of this relation, unless it exists.
    MakeSchema(Relation),
    /// Makes a function, in place of any that has its name and the types of its arguments.
    Define(FunctionDefinition),
    /// Makes the relation anew, in place of whatever has its name.
    Build(Build),
    /// Makes a work table with a query's rows.
    Stage {
        table: WorkTable,
        query: Query,
    },
    /// Makes an empty work table.
    Declare {
        table: WorkTable,
        columns: Vec<ColumnDefinition>,
    },
    /// Inserts a seed's rows into a work table that [`Step::Declare`] made.
    Fill {
        table: WorkTable,
        rows: Rows,
    },
    /// Inserts one row of a unit test's fixture. The columns that it does not name are NULL.
    InsertRow {
        table: WorkTable,
        cells: Vec<(String, Literal)>,
    },
    Drop(WorkTable),

    /// Fits the table and the batch to each other.
    Reconcile(SchemaChange),
    /// Deletes the batch's keys and inserts the batch, as one change.
    Replace(Load),
    /// Updates the rows whose keys the batch has, and inserts the others.
    Merge(Load, Updated),
    /// Replaces the stored rows in the window of [`Step::Batches`] by the batch's rows in it.
    ReplaceWindow(EventRange),
    /// Deletes every stored row and inserts the batch, as one change.
    ReplaceAll,
    /// Inserts the batch, whose columns these are if the compile knows them.
    Append(Option<Columns>),
    /// Closes the versions of a dbt snapshot that have ended, records deletions, and leaves only
    /// the new versions in the batch.
    CloseVersions(Arc<History>),

    /// After the post-hooks: sees to the indexes, triggers and policies that a build displaced.
    CarryOver,
    /// Before the post-hooks, which may grant too: takes back every privilege.
    Revoke,
    Grant(Vec<Grant>),
    Comment(Comments),
    /// What follows is no longer undone with what came before, where the engine can commit in
    /// mid-script.
    Commit,
}

impl Step {
    pub fn statement(&self) -> Option<&Statement> {
        match self {
            Self::Run(statement) => Some(statement),
            _ => None,
        }
    }

    /// Work tables do not count.
    pub fn changes_nothing(&self) -> bool {
        matches!(
            self,
            Self::Check(_)
                | Self::ShowFailures(..)
                | Self::Stage { .. }
                | Self::InsertRow { .. }
                | Self::Drop(_)
        )
    }

    pub fn stages(&self, wanted: WorkTable) -> bool {
        matches!(self, Self::Stage { table, .. } if *table == wanted)
    }

    /// The query that the step builds or stages.
    pub fn query(&self) -> Option<&Query> {
        match self {
            Self::Stage { query, .. }
            | Self::Build(Build {
                content: Content::Query(query),
                ..
            }) => Some(query),
            _ => None,
        }
    }
}

/// The steps in order, with both branches of each [`Step::If`] in its place.
/// A [`Step::Batches`] counts as one step.
pub fn leaves(steps: &[Step]) -> Vec<&Step> {
    let mut found = vec![];
    for step in steps {
        if let Step::If {
            then, otherwise, ..
        } = step
        {
            found.extend(leaves(then));
            found.extend(leaves(otherwise));
        } else {
            found.push(step);
        }
    }
    found
}

/// Whether the steps have to run with no transaction around them, since one of them may commit.
pub fn may_commit(steps: &[Step]) -> bool {
    let has = |role| {
        steps
            .iter()
            .filter_map(Step::statement)
            .any(|it| it.role == role)
    };
    has(Role::MayCommit) && !has(Role::Savepoint)
}

/// The query that a first build and a later run share, if they do and the compile knows all of it.
pub fn shared_query(steps: &[Step]) -> Option<&Select> {
    let steps = leaves(steps);
    let build = steps.iter().find(|step| matches!(step, Step::Build(_)))?;
    let stage = steps.iter().find(|step| step.stages(WorkTable::Batch))?;

    let [only] = &build.query()?[..] else {
        return None;
    };
    if build.query() == stage.query() && only.item.is_fixed() {
        Some(&only.item)
    } else {
        None
    }
}

/// Whether any step needs to know if the relation is a table already.
pub fn asks_stored(steps: &[Step]) -> bool {
    let asks = |condition: &Condition| condition.question == Question::Stored;
    steps.iter().any(|step| match step {
        Step::If {
            condition,
            then,
            otherwise,
        } => asks(condition) || asks_stored(then) || asks_stored(otherwise),
        Step::Protect(_) | Step::Batches(..) => true,
        _ => step
            .query()
            .is_some_and(|query| query.iter().flat_map(|branch| &branch.when).any(asks)),
    })
}
