//! What a script does, in types that every engine shares. `plan` makes them, and `dialect` turns
//! them into SQL.
//!
//! A [`Plan`] is a list of [`Unit`]s, and a unit holds a tree of [`Step`]s. No step holds SQL of
//! ours: a query is a [`Select`] and a check is a [`Check`]. The user's SQL is a [`UserSql`].

mod check;
mod condition;
mod fetch;
mod file;
mod freshness;
mod function;
mod history;
mod linking;
mod load;
mod merge;
pub mod migration;
pub mod names;
mod placeholder;
mod plan;
mod probe;
mod query;
mod query_comment;
mod results;
mod screen;
pub mod spec;
mod statement;
mod step;
mod table;
mod text;

pub use check::{Check, TestCheck, Verdict};
pub use condition::{Condition, FIRST_BUILD, Guarded, LATER_RUN, Question, given};
pub use fetch::{CellType, Fetch, LetterCase, PastedType, Reading, TIME_FIELDS, TypeMember};
pub use file::{Export, ExternalFile, FileFormat, OptionValue};
pub use freshness::Freshness;
pub use function::FunctionDefinition;
pub use history::{Change, HardDeletes, History, HistoryColumns, SnapshotExpressions};
pub use linking::{Linking, RuntimeSchema};
pub use load::{EventRange, Load, NullKeys, Period, Predicates, SchemaChange, Window};
pub use merge::{Assignment, MergeAction, MergeClause, MergeRows};
pub use placeholder::{Enclosure, PeriodOfRun, Placeholder, has_placeholders};
pub use plan::{Plan, Report, RunHook, Setting, Unit};
pub use probe::{
    Answer, Assumption, CATALOG_FORMAT, ESCAPES, Place, Placed, Probe, RowOrder, escaped,
};
pub use query::{ContractColumn, Query, Select, Table, WorkTable, wrapped};
pub use query_comment::QueryComment;
pub use results::{Operator, ResultField, Results, Term, TermType};
pub use screen::{Screen, ScreenedTest};
pub use spec::{Grant, Updated};
pub use statement::{Role, Statement, Timeout};
pub use step::{Step, asks_stored, leaves, may_commit, shared_query};
pub use table::{
    Build, ColumnConstraint, ColumnDefinition, Comments, Constraint, ConstraintRule, Content,
    Definition, ForeignTable, Index, Literal, Rows,
};
pub use text::{Edit, Piece, Segment, Sql, UserSql};
