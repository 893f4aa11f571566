//! The fixed routines that scripts call, and which of them call each other.
//!
//! A routine's source writes `@runtime@.name(` wherever it defines or calls one. Linking replaces
//! that with the name under which the routine exists in the database. One that is only ever
//! installed may write `@home@` for its schema.

use std::mem;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use twox_hash::XxHash3_128;

use crate::dialect::Routine;

const MARKER: &str = "@runtime@.";
const VERSION_DIGITS: usize = 6;

/// Declares each routine with the name of its file.
macro_rules! routines {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy)]
        #[expect(dead_code, reason = "some routines are called only by others")]
        pub(super) enum Name { $($variant),* }

        pub(super) static ALL: [Routine; [$($name),*].len()] = [
            $(Routine::new($name, include_str!(concat!("routines/", $name, ".sql")), as_temporary)),*
        ];
    };
}

routines! {
    // The start and the end of a script.
    Enter = "enter",
    Open = "open",
    MakeSchema = "make_schema",
    Close = "close",

    // The record of runs.
    CountRows = "count_rows",
    Done = "done",
    RecordRun = "record_run",
    ReadResults = "read_results",
    MakeRuns = "make_runs",

    // Fitting a batch and its table to each other.
    FitColumns = "fit_columns",
    ReconcileColumns = "reconcile_columns",
    SettleType = "settle_type",
    WiderType = "wider_type",
    WouldChange = "would_change",
    AlterColumns = "alter_columns",
    ParkCopy = "park_copy",

    // Loading a batch.
    ReplaceRows = "replace_rows",
    MergeBatch = "merge_batch",
    PrepareKey = "prepare_key",
    IndexKey = "index_key",
    MakeKeyIndex = "make_key_index",
    DropKeyIndex = "drop_key_index",
    ExactParts = "exact_parts",
    MatchNullKeys = "match_null_keys",
    BeforeDelete = "before_delete",
    AfterDelete = "after_delete",
    RefuseHidden = "refuse_hidden",
    CascadeCounts = "cascade_counts",
    ChooseBatches = "choose_batches",
    StagePeriod = "stage_period",
    ClearPeriod = "clear_period",
    PrepareSnapshot = "prepare_snapshot",
    ChangeCondition = "change_condition",

    // Putting a new relation in place of the old.
    BuildTable = "build_table",
    BuildView = "build_view",
    IndexesDiffer = "indexes_differ",
    SideRelation = "side_relation",
    ReplaceView = "replace_view",
    CheckCollations = "check_collations",
    Swap = "swap",
    AnalyzeBriefly = "analyze_briefly",
    StandsAlone = "stands_alone",
    IsBare = "is_bare",
    PinnedBy = "pinned_by",
    PrebuildIndexes = "prebuild_indexes",
    ViewsOn = "views_on",
    LockViews = "lock_views",
    Exchange = "exchange",
    Retire = "retire",
    RenameIntoPlace = "rename_into_place",
    HandOver = "hand_over",
    MoveViews = "move_views",
    RefitAliases = "refit_aliases",
    CanRefill = "can_refill",
    Refill = "refill",
    StripTraits = "strip_traits",

    // Leaving alone what is right already.
    MayStay = "may_stay",
    HasView = "has_view",
    ViewMeaning = "view_meaning",
    HasSeed = "has_seed",
    MarkSeed = "mark_seed",
    SeedState = "seed_state",
    KeepInPlace = "keep_in_place",

    // Old relations that views still read.
    Park = "park",
    SealParked = "seal_parked",
    DropParked = "drop_parked",

    // What a relation has besides its rows.
    Traits = "traits",
    AccessTraits = "access_traits",
    ColumnTraits = "column_traits",
    StorageTraits = "storage_traits",
    ObjectTraits = "object_traits",
    CommentTraits = "comment_traits",
    ColumnNames = "column_names",
    ColumnShape = "column_shape",

    // Giving that to the new relation.
    CarryOver = "carry_over",
    RefuseDoubtfulPolicy = "refuse_doubtful_policy",
    Restore = "restore",
    RestoreBeforeDrop = "restore_before_drop",
    AdoptIndex = "adopt_index",
    PassOn = "pass_on",
    WithoutPassedGrants = "without_passed_grants",
    RevokeAll = "revoke_all",

    // The record of what the project gave a relation.
    TypeComment = "type_comment",
    ReadRecord = "read_record",
    WriteRecord = "write_record",
    RunAndRecord = "run_and_record",
    AddConstraints = "add_constraints",
    MarkConstraints = "mark_constraints",
    WriteComments = "write_comments",
    ClaimIndexes = "claim_indexes",

    // The hooks of a whole run.
    BeforeRunHook = "before_run_hook",
    AfterRunHook = "after_run_hook",
    TakeBack = "take_back",
    ListAccess = "list_access",
    LockBudget = "lock_budget",

    // SQL functions.
    DefineFunction = "define_function",
    CountOverloads = "count_overloads",

    // Migrations.
    RenameColumn = "rename_column",
    AddIndex = "add_index",
    AddConstraint = "add_constraint",

    // Unit tests.
    FixtureColumn = "fixture_column",
    InsertRow = "insert_row",
    MakeComparable = "make_comparable",

    // Locks, the session and fetched values.
    RunLocking = "run_locking",
    AsProcedure = "as_procedure",
    SetTempBuffers = "set_temp_buffers",
    SessionState = "session_state",
    ResetSession = "reset_session",
    AsText = "as_text",
    EscapeFetched = "escape_fetched",
}

impl Name {
    pub fn as_str(self) -> &'static str {
        ALL[self as usize].name
    }
}

/// The name of a routine that lasts only as long as the session.
pub(super) fn temporary_name(routine: &str) -> String {
    format!("pg_temp.delsert_{routine}")
}

fn as_temporary(source: &str) -> String {
    link(source, temporary_name)
}

/// It changes whenever any routine does.
pub(super) fn version() -> &'static str {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        let mut hasher = XxHash3_128::new();
        for routine in &ALL {
            hasher.write(routine.source.as_bytes());
        }
        format!("{:032x}", hasher.finish_128())
    });
    &VERSION[..VERSION_DIGITS]
}

/// These routines, and those that they call.
pub(super) fn reached(called: &[Name]) -> impl Iterator<Item = &'static Routine> {
    ALL.iter()
        .zip(reached_from(called))
        .filter(|(_, is_reached)| *is_reached)
        .map(|(routine, _)| routine)
}

/// For each routine, whether it is one of these or is called by them, however indirectly.
fn reached_from(called: &[Name]) -> Vec<bool> {
    static CALLEES: LazyLock<Vec<Vec<usize>>> =
        LazyLock::new(|| ALL.iter().map(|routine| callees(routine.source)).collect());

    let mut is_reached = vec![false; ALL.len()];
    let mut pending: Vec<usize> = called.iter().map(|&name| name as usize).collect();
    while let Some(at) = pending.pop() {
        if !is_reached[at] {
            is_reached[at] = true;
            pending.extend(&CALLEES[at]);
        }
    }
    is_reached
}

/// The positions of the routines that a source names.
fn callees(source: &str) -> Vec<usize> {
    marked_names(source)
        .filter_map(|(name, _)| ALL.iter().position(|routine| routine.name == name))
        .collect()
}

/// Each name that follows a marker, with the text from there to the next marker.
fn marked_names(source: &str) -> impl Iterator<Item = (&str, &str)> {
    between_markers(source).skip(1).map(|piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        piece.split_at(piece.len() - rest.len())
    })
}

fn between_markers(source: &str) -> impl Iterator<Item = &str> {
    static MARKERS: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARKER));
    split(source, &MARKERS)
}

/// As `str::split`, in a tenth of the time. Every compile searches all the routines.
pub(super) fn split<'a>(text: &'a str, separator: &Finder) -> impl Iterator<Item = &'a str> {
    let length = separator.needle().len();
    let mut start = 0;
    let ends = separator.find_iter(text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[mem::replace(&mut start, end + length)..end])
}

/// The source, with each marked name as `name_in_database` gives it.
pub(super) fn link(source: &str, name_in_database: impl Fn(&str) -> String) -> String {
    let mut linked = between_markers(source)
        .next()
        .unwrap_or_default()
        .to_owned();
    for (name, rest) in marked_names(source) {
        linked += &name_in_database(name);
        linked += rest;
    }
    linked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_source_defines_its_own_routine_and_names_only_listed_ones() {
        for routine in &ALL {
            let names: Vec<&str> = marked_names(routine.source).map(|(name, _)| name).collect();

            assert!(names.contains(&routine.name), "{}", routine.name);
            assert_eq!(callees(routine.source).len(), names.len(), "{names:?}");
        }
    }

    /// With `standard_conforming_strings` off, it would be an escape.
    #[test]
    fn no_plain_string_has_a_backslash() {
        for routine in &ALL {
            for line in routine.source.lines().filter(|line| line.contains('\\')) {
                assert!(line.contains(" E'"), "{}: {line}", routine.name);
            }
        }
    }

    #[test]
    fn linking_replaces_routines_and_leaves_work_tables() {
        assert_eq!(
            link("@runtime@.a_1(@runtime@.b(pg_temp.x))", str::to_uppercase),
            "A_1(B(pg_temp.x))"
        );
    }
}
