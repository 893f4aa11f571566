//! What a script does, in words that every engine shares. `plan` makes steps and `dialect` writes them.

mod history;
pub mod names;
mod placeholder;
mod probe;
pub mod spec;

pub use history::{HardDeletes, HistoryColumns, SnapshotExpressions};
pub use placeholder::{Enclosure, Piece, Placeholder, has_placeholders, pieces};
pub use probe::{Answer, Assumption, CATALOG_FORMAT, ESCAPES, Probe, escaped};
pub use spec::Updated;

use jiff::civil::DateTime;

use crate::seed::{CellType, Csv};
use crate::sql::edit::KeyPart;
use crate::sql::{Columns, Relation, RelationKind};

/// The work table that holds a later run's rows.
pub const BATCH: &str = "batch";

#[derive(Debug)]
pub struct Plan {
    /// For messages.
    pub name: String,
    /// What the script does, in a line.
    pub summary: String,
    /// What the script builds, with its name as stored. Its work tables belong to it.
    pub relation: Relation,
    pub units: Vec<Unit>,
    /// Relations downstream that the same compile builds again, and that may wait on this one's old form until then.
    pub rebuilt_next: Vec<Relation>,
    /// The indexes that post-hooks make, so that a rebuild need not carry them over.
    pub indexes_of_hooks: Vec<String>,
    /// What must be in force while any of its SQL runs.
    pub session: Vec<Setting>,
    /// If the project has `on-run-end` hooks: a name that tells its runs from others in the same database.
    pub run_end: Option<String>,
    pub run_hook: Option<RunHook>,
}

/// Where in a run one of the run's own hooks stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunHook {
    Start,
    End,
    /// The last of those at the end.
    Last,
}

#[derive(Debug)]
pub enum Unit {
    /// Applies whole or not at all. One that `builds` holds the relation's lock and makes its schema.
    Atomic {
        builds: bool,
        steps: Vec<Guarded<Step>>,
    },
    /// A statement that cannot be part of a transaction.
    Bare(String),
}

/// Something that applies only when all of its conditions hold.
#[derive(Debug, Clone, PartialEq)]
pub struct Guarded<T> {
    pub when: Vec<Condition>,
    pub item: T,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Condition {
    pub question: Question,
    pub holds: bool,
}

pub const FIRST_BUILD: Condition = Condition {
    question: Question::Stored,
    holds: false,
};
pub const LATER_RUN: Condition = Condition {
    question: Question::Stored,
    holds: true,
};

/// What a script finds out as it runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Question {
    /// The relation was a table when the script began.
    Stored,
    NoRows {
        fetch: usize,
    },
    /// A [`Reading`] that is a test.
    Reading {
        fetch: usize,
        reading: usize,
    },
}

/// SQL that may depend on what the script finds. At most one alternative applies.
pub type Query = Vec<Guarded<String>>;

impl<T> Guarded<T> {
    pub fn always(item: T) -> Self {
        Self { when: vec![], item }
    }
}

/// The alternatives that remain once `known` is known.
pub fn given<T: Clone>(alternatives: &[Guarded<T>], known: Condition) -> Vec<Guarded<T>> {
    let possible = alternatives.iter().filter(|it| {
        !it.when.contains(&Condition {
            holds: !known.holds,
            ..known
        })
    });
    possible
        .map(|it| Guarded {
            when: it
                .when
                .iter()
                .copied()
                .filter(|condition| *condition != known)
                .collect(),
            item: it.item.clone(),
        })
        .collect()
}

/// Each alternative with its SQL changed.
pub fn mapped(query: &Query, change: impl Fn(&str) -> String) -> Query {
    query
        .iter()
        .map(|it| Guarded {
            when: it.when.clone(),
            item: change(&it.item),
        })
        .collect()
}

#[derive(Debug)]
pub enum Step {
    /// One statement of a hook or a macro, or one of ours that every engine reads alike.
    Run(String),
    Fetch(Fetch),
    /// A query for at most one row of `failed` (1 or 0) and `message`. A row fails the script, or else warns.
    Check {
        query: String,
        may_warn: bool,
    },
    /// Fails with this message if the relation is a table whose rows cannot be built again.
    Protect(String),
    /// Makes the relation anew, in place of whatever has its name.
    Build(Build),
    /// Makes a work table.
    Stage {
        table: String,
        query: Query,
    },
    /// Makes an empty work table with these columns and types.
    Declare {
        table: String,
        columns: Vec<(String, String)>,
    },
    /// Inserts a seed's rows into a work table that [`Step::Declare`] made.
    Fill {
        table: String,
        rows: Rows,
    },
    /// Fits the table and the batch to each other.
    Reconcile(SchemaChange),
    /// Deletes the batch's keys and inserts the batch, as one change.
    Replace(Load),
    /// Updates the rows whose keys the batch has, and inserts the others.
    Merge(Load, Updated),
    /// Replaces the stored rows in the window of [`Step::Batches`] by the batch's rows in that window.
    ReplaceWindow(EventRange),
    /// Deletes every stored row and inserts the batch, as one change.
    ReplaceAll,
    Append(Option<Columns>),
    /// Drops a work table.
    Drop(String),
    /// Does `steps` for each period of a microbatch window.
    Batches(Window, Vec<Guarded<Step>>),
    /// After the post-hooks: sees to the indexes, triggers and policies that [`Step::Build`] displaced.
    CarryOver,
    /// Before the post-hooks, which may grant too: takes back every privilege.
    Revoke,
    /// Each privilege with the roles that are to have it.
    Grant(Vec<(String, Vec<String>)>),
    Comment(Comments),
    /// What follows is no longer undone with what came before, where the engine can commit in mid-script.
    Commit,
}

/// A query whose first row the script reads.
#[derive(Debug, Clone)]
pub struct Fetch {
    pub number: usize,
    pub sql: String,
    /// How many columns it has.
    pub width: usize,
    /// Each with its column, from 0.
    pub readings: Vec<(usize, Reading)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reading {
    /// As Python prints it.
    Text,
    Trimmed,
    /// By a `strftime` format of [`TIME_FIELDS`].
    Time(String),
    IsNone,
    IsFalse,
}

/// The `strftime` fields that every engine can write.
pub const TIME_FIELDS: &str = "YmdHMSf%";

#[derive(Debug)]
pub struct Build {
    pub kind: RelationKind,
    pub content: Content,
    pub definition: Option<Definition>,
    pub indexes: Vec<Index>,
    pub unlogged: bool,
}

#[derive(Debug)]
pub enum Content {
    Query(Query),
    Rows(Rows),
}

/// A seed's rows, still on disk.
#[derive(Debug, Clone)]
pub struct Rows {
    pub csv: Csv,
    /// `None` where the project gives the type, so that the engine reads the text as it is.
    pub types: Vec<Option<CellType>>,
}

/// A cell of a unit test's fixture.
#[derive(Debug)]
pub enum Literal {
    Null,
    /// A number or a boolean, which SQL writes without quotes.
    Bare(String),
    Text(String),
}

/// A table's columns, where they do not follow from its query.
#[derive(Debug)]
pub struct Definition {
    /// Each name with its type and what follows the type.
    pub columns: Vec<(String, String)>,
    pub constraints: Vec<String>,
}

#[derive(Debug)]
pub struct Index {
    pub name: String,
    pub columns: Vec<KeyPart>,
    pub unique: bool,
    pub method: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SchemaChange {
    Ignore,
    Fail,
    AppendNewColumns,
    SyncAllColumns,
}

impl SchemaChange {
    pub const NAMES: [(&str, Self); 4] = [
        ("ignore", Self::Ignore),
        ("fail", Self::Fail),
        ("append_new_columns", Self::AppendNewColumns),
        ("sync_all_columns", Self::SyncAllColumns),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

#[derive(Debug)]
pub struct Load {
    pub key: Vec<KeyPart>,
    /// Limits the stored rows that may change. In brackets.
    pub predicate: Option<String>,
    pub null_keys: NullKeys,
    /// The script may index the key.
    pub indexes_key: bool,
    /// The batch's columns, where the compile knows them.
    pub columns: Option<Columns>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NullKeys {
    /// NULL matches NULL, but a key that is NULL throughout identifies nothing. So the run fails unless the batch
    /// brings a copy of each such row that it would replace. The check of [`NullKeys::Grouped`] applies too.
    Guarded,
    /// The key is the query's GROUP BY, so NULL is a group like any other. NULL matches NULL, but the run fails rather
    /// than leave a key that holds a NULL with fewer rows.
    Grouped,
    Match,
    Distinct,
}

impl NullKeys {
    /// Whether a run must fail rather than leave a key that holds a NULL with fewer rows.
    pub fn keeps_count(self) -> bool {
        matches!(self, Self::Guarded | Self::Grouped)
    }
}

/// The rows that a microbatch replaces.
#[derive(Debug)]
pub struct EventRange {
    /// The model's `event_time`.
    pub column: String,
    /// Limits the stored rows that may change. In brackets.
    pub predicate: Option<String>,
}

/// A setting of the session that the profile asks for.
#[derive(Debug, Clone)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

#[derive(Debug)]
pub struct Window {
    /// `hour`, `day`, `month` or `year`.
    pub period: &'static str,
    /// In UTC, as all of these are.
    pub begin: DateTime,
    /// How many periods before the current one a later run does again.
    pub lookback: u32,
    /// The start and the end, where they do not come from the run's clock.
    pub fixed: Option<(DateTime, DateTime)>,
    /// Start from `begin` with a new table, whatever is stored.
    pub afresh: bool,
}

#[derive(Debug)]
pub struct Comments {
    pub kind: RelationKind,
    pub relation: Option<String>,
    /// By stored name. A column that the relation lacks is passed over.
    pub columns: Vec<(String, String)>,
}

/// The query that a first build and a later run share, if they do and it has no placeholders.
pub fn shared_query(steps: &[Guarded<Step>]) -> Option<&str> {
    let first = steps.iter().find_map(|step| {
        if let Step::Build(Build {
            content: Content::Query(query),
            ..
        }) = &step.item
        {
            Some(query)
        } else {
            None
        }
    })?;
    let is_staged =
        steps.iter().any(|step| matches!(&step.item, Step::Stage { table, query } if table == BATCH && query == first));
    (is_staged && first.len() == 1 && !has_placeholders(&first[0].item))
        .then(|| first[0].item.as_str())
}

/// Whether any step needs to know if the relation is a table already.
pub fn asks_stored(steps: &[Guarded<Step>]) -> bool {
    let asks = |when: &[Condition]| {
        when.iter()
            .any(|condition| condition.question == Question::Stored)
    };
    steps.iter().any(|step| match &step.item {
        _ if asks(&step.when) => true,
        Step::Build(Build {
            content: Content::Query(query),
            ..
        })
        | Step::Stage { query, .. } => query.iter().any(|it| asks(&it.when)),
        other => matches!(other, Step::Protect(_) | Step::Batches(..)),
    })
}
