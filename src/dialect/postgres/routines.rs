//! The fixed routines that scripts call. Each is a temporary function, so a script installs nothing.

use crate::dialect::Routine;

/// Declares each routine with the name of its file.
macro_rules! routines {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy)]
        #[expect(dead_code, reason = "some routines are called only by others")]
        pub(super) enum Name { $($variant),* }

        static ALL: &[Routine] = &[
            $(Routine { name: $name, text: include_str!(concat!("routines/", $name, ".sql")) }),*
        ];
    };
}

routines! {
    Begin = "begin",
    Reconcile = "reconcile",
    WiderType = "wider_type",
    WouldChange = "would_change",
    Alter = "alter",
    ParkCopy = "park_copy",
    ReadyKey = "ready_key",
    IndexKey = "index_key",
    ExactParts = "exact_parts",
    BeforeDelete = "before_delete",
    RefuseHidden = "refuse_hidden",
    Cascades = "cascades",
    MatchNulls = "match_nulls",
    AfterDelete = "after_delete",
    MergeBatch = "merge_batch",
    Changed = "changed",
    ReplaceView = "replace_view",
    Swap = "swap",
    Refill = "refill",
    LockViews = "lock_views",
    Traits = "traits",
    Restore = "restore",
    Sweep = "sweep",
    Made = "made",
    Record = "record",
    Hook = "hook",
    AccessTraits = "access_traits",
    ColumnTraits = "column_traits",
    StorageTraits = "storage_traits",
    ObjectTraits = "object_traits",
    CommentTraits = "comment_traits",
    PassOn = "pass_on",
    Lock = "lock",
    ColumnNames = "column_names",
    Realias = "realias",
    HandOver = "hand_over",
    Undo = "undo",
    Offer = "offer",
    CarryOver = "carry_over",
    Park = "park",
    Seal = "seal",
    Pins = "pins",
    CanRefill = "can_refill",
    Retire = "retire",
    Install = "install",
    MoveViews = "move_views",
    Revoke = "revoke",
    ClaimIndexes = "claim_indexes",
    Access = "access",
    LockBudget = "lock_budget",
    TakeBack = "take_back",
    BeforeRunHook = "before_run_hook",
    AfterRunHook = "after_run_hook",
    ReadyHistory = "ready_history",
    Constrain = "constrain",
    Comment = "comment",
    Session = "session",
    ResetSession = "reset_session",
    AsText = "as_text",
    Paste = "paste",
}

const _: () = assert!(
    ALL.len() <= u64::BITS as usize,
    "`Needed` has a bit for each routine"
);

/// A set of routines, as one bit each.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Needed(u64);

impl Needed {
    /// Adds a routine, and those that it calls.
    pub fn add(&mut self, name: Name) {
        static CALLS: std::sync::LazyLock<Vec<u64>> = std::sync::LazyLock::new(|| {
            ALL.iter().map(|routine| called_by(routine.text)).collect()
        });
        let mut new = (1 << name as usize) & !self.0;
        while new != 0 {
            self.0 |= new;
            new = (0..ALL.len())
                .filter(|at| new & (1 << at) != 0)
                .fold(0, |all, at| all | CALLS[at])
                & !self.0;
        }
    }

    pub fn routines(self) -> impl Iterator<Item = &'static Routine> {
        ALL.iter()
            .enumerate()
            .filter(move |(at, _)| self.0 & (1 << at) != 0)
            .map(|(_, routine)| routine)
    }
}

impl Name {
    /// The name that a script calls it by.
    pub fn qualified(self) -> String {
        format!("pg_temp.delsert_{}", ALL[self as usize].name)
    }
}

/// The routines that the fixed text of another one calls.
fn called_by(sql: &str) -> u64 {
    let called = |rest: &str| {
        ALL.iter().position(|routine| {
            rest.strip_prefix(routine.name)
                .is_some_and(|rest| rest.starts_with('('))
        })
    };
    sql.split("pg_temp.delsert_")
        .skip(1)
        .filter_map(called)
        .fold(0, |all, at| all | (1 << at))
}
