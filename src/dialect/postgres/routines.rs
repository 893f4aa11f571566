//! The fixed routines that scripts call. Each is a temporary function, so a script installs nothing.

use crate::dialect::Routine;

macro_rules! routines {
    ($($name:literal),*) => {
        &[$(Routine { name: $name, text: include_str!(concat!("routines/", $name, ".sql")) }),*]
    };
}

static ALL: &[Routine] = routines!(
    "begin",
    "reconcile",
    "wider_type",
    "would_change",
    "alter",
    "park_copy",
    "ready_key",
    "index_key",
    "exact_parts",
    "before_delete",
    "refuse_hidden",
    "cascades",
    "match_nulls",
    "after_delete",
    "merge_batch",
    "changed",
    "replace_view",
    "swap",
    "refill",
    "lock_views",
    "traits",
    "restore",
    "sweep",
    "made",
    "record",
    "hook",
    "access_traits",
    "column_traits",
    "storage_traits",
    "object_traits",
    "comment_traits",
    "pass_on",
    "lock",
    "column_names",
    "realias",
    "hand_over",
    "undo",
    "offer",
    "carry_over",
    "park",
    "seal",
    "pins",
    "can_refill",
    "retire",
    "install",
    "move_views",
    "revoke",
    "claim_indexes",
    "access",
    "lock_budget",
    "take_back",
    "before_run_hook",
    "after_run_hook",
    "ready_history",
    "constrain",
    "comment",
    "session",
    "reset_session",
    "as_text",
    "paste"
);

const _: () = assert!(
    ALL.len() <= u64::BITS as usize,
    "`Needed` has a bit for each routine"
);

/// A set of routines, as one bit each.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Needed(u64);

impl Needed {
    /// Adds the routines that `sql` calls, and those that they call.
    pub fn add_calls(&mut self, sql: &str) {
        static CALLS: std::sync::LazyLock<Vec<u64>> = std::sync::LazyLock::new(|| {
            ALL.iter().map(|routine| called_by(routine.text)).collect()
        });
        let mut new = called_by(sql) & !self.0;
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
