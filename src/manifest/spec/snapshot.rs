//! Reading the settings of a dbt snapshot.

use super::reader::{Reader, stored_name};
use crate::ir::spec::{Snapshot, SnapshotStrategy};
use crate::ir::{HardDeletes, HistoryColumns};
use crate::jinja::Fields;
use crate::sql::edit::KeyPart;

const HARD_DELETES: [(&str, HardDeletes); 3] = [
    ("ignore", HardDeletes::Ignore),
    ("invalidate", HardDeletes::Invalidate),
    ("new_record", HardDeletes::NewRecord),
];

type StrategyReader = fn(&mut Reader) -> SnapshotStrategy;

const STRATEGIES: [(&str, StrategyReader); 2] =
    [("timestamp", timestamp_strategy), ("check", check_strategy)];

pub(super) fn read(reader: &mut Reader, added_columns: HistoryColumns) -> Snapshot {
    let updated_at = reader.sql("updated_at");
    let key = reader.key_parts("unique_key");
    if key.is_empty() {
        reader.refuse_missing("unique_key", "a snapshot");
    }
    let valid_to_current = reader.sql("dbt_valid_to_current");

    let strategy_name = reader.required("strategy", "a snapshot");
    let strategy = match reader.choice("strategy", &STRATEGIES) {
        Some(read_strategy) => read_strategy(reader),
        // The reader has the fault, so no script is made with this.
        None => SnapshotStrategy::Timestamp,
    };

    Snapshot {
        strategy,
        strategy_name: strategy_name.unwrap_or_default(),
        key,
        updated_at,
        valid_to_current,
        added_columns,
    }
}

fn timestamp_strategy(reader: &mut Reader) -> SnapshotStrategy {
    reader.required("updated_at", "the timestamp strategy");
    SnapshotStrategy::Timestamp
}

fn check_strategy(reader: &mut Reader) -> SnapshotStrategy {
    let written = reader.required("check_cols", "the check strategy");
    if written.as_deref() == Some("all") {
        return SnapshotStrategy::CheckAll;
    }

    let mut columns = vec![];
    for part in reader.key_parts("check_cols") {
        match part {
            KeyPart::Column(name) => columns.push(name),
            KeyPart::Expression(_) => {
                reader.refuse("check_cols", "must be `all` or a list of columns");
            }
        }
    }
    if columns.is_empty() {
        reader.refuse("check_cols", "names no column, so no change would be seen");
    }
    SnapshotStrategy::Check(columns)
}

/// The columns that the snapshot adds to those of its query.
pub(super) fn added_columns(reader: &mut Reader) -> HistoryColumns {
    let hard_deletes = hard_deletes(reader);

    let renamed = reader.mapping("snapshot_meta_column_names");
    let mut taken: Vec<String> = vec![];
    let mut name = |usual: &str| {
        let given = renamed.text(usual).filter(|name| !name.is_empty());
        let name = stored_name(given.as_deref().unwrap_or(usual), reader.syntax);
        if taken.iter().any(|it| reader.syntax.same_name(it, &name)) {
            let why = format!("gives two columns the name `{name}`");
            reader.refuse("snapshot_meta_column_names", why);
        }
        taken.push(name.clone());
        name
    };

    HistoryColumns {
        id: name("dbt_scd_id"),
        updated_at: name("dbt_updated_at"),
        valid_from: name("dbt_valid_from"),
        valid_to: name("dbt_valid_to"),
        is_deleted: match hard_deletes {
            HardDeletes::NewRecord => Some(name("dbt_is_deleted")),
            HardDeletes::Ignore | HardDeletes::Invalidate => None,
        },
        hard_deletes,
    }
}

fn hard_deletes(reader: &mut Reader) -> HardDeletes {
    // `invalidate_hard_deletes` is the older form of `hard_deletes`.
    let invalidates = reader.flag("invalidate_hard_deletes") == Some(true);
    let chosen = reader.choice("hard_deletes", &HARD_DELETES);
    if !invalidates {
        return chosen.unwrap_or(HardDeletes::Ignore);
    }

    if chosen.is_some_and(|chosen| chosen != HardDeletes::Invalidate) {
        let help = "`invalidate_hard_deletes` is its older form; take that off";
        reader.refuse_with_help(
            "hard_deletes",
            "contradicts `invalidate_hard_deletes`",
            help,
        );
    }
    HardDeletes::Invalidate
}
