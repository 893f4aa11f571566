//! Reading the settings of an incremental model. Its strategy is decided here, and only here.

use jiff::tz::Offset;

use super::merge;
use super::reader::Reader;
use crate::diagnostic::Result;
use crate::dialect::{Dialect, Microbatch};
use crate::ir::spec::{
    Batches, Fragment, Incremental, LoadMethod, MergeColumns, Origin, Strategy, Updated,
};
use crate::ir::{NullKeys, Period, SchemaChange};
use crate::jinja::Fields;
use crate::options::parse_time;
use crate::sql::edit::{self, KeyPart};

/// `default` is the same as naming none.
const STRATEGIES: [(&str, Option<Strategy>); 5] = [
    ("append", Some(Strategy::Append)),
    ("delete+insert", Some(Strategy::DeleteInsert)),
    ("merge", Some(Strategy::Merge)),
    ("microbatch", Some(Strategy::Microbatch)),
    ("default", None),
];

const NULL_KEYS: [(&str, NullKeys); 2] =
    [("match", NullKeys::Match), ("distinct", NullKeys::Distinct)];

const USING_COLUMNS: &str = "merge_on_using_columns";

/// The model as a run without a full refresh has it.
pub(super) fn read(
    reader: &mut Reader,
    dialect: &dyn Dialect,
    on_schema_change: Option<SchemaChange>,
) -> Incremental {
    let named = reader.choice("incremental_strategy", &STRATEGIES).flatten();
    let key_origin = match named {
        Some(Strategy::Merge) if reader.asks_adapter(USING_COLUMNS) => Origin(USING_COLUMNS),
        _ => Origin::UNIQUE_KEY,
    };
    let key = match named {
        Some(Strategy::Append) => vec![],
        _ => reader.key_parts(key_origin.0),
    };
    let strategy = match named {
        Some(strategy) => strategy,
        None if key.is_empty() => Strategy::Append,
        None => Strategy::DeleteInsert,
    };

    let mut load = load_method(reader, strategy, &key, dialect);
    let mut clauses = vec![];
    if strategy == Strategy::Merge {
        let columns = if key.is_empty() {
            every_column()
        } else {
            merge_columns(reader)
        };
        clauses = merge::clauses(reader, &key, &columns.value);
        // Even without a key, the clauses decide which rows are inserted.
        if !clauses.is_empty() {
            load = LoadMethod::Merge(columns);
        }
    }

    Incremental {
        strategy,
        strategy_name: reader.text("incremental_strategy"),
        null_keys: reader.choice("null_keys", &NULL_KEYS),
        predicates: predicates(reader),
        indexes_key: reader.flag("key_index").unwrap_or(true),
        load,
        clauses,
        key_origin,
        batches: match strategy {
            Strategy::Microbatch => batches(reader),
            _ => None,
        },
        key,
        on_schema_change: on_schema_change.unwrap_or_default(),
        sets_on_schema_change: on_schema_change.is_some(),
        is_refreshed: false,
    }
}

fn predicates(reader: &mut Reader) -> Vec<Fragment> {
    // dbt takes either key, and prefers the shorter unless that is empty.
    let key = match reader.value("predicates") {
        Some(given) if given.is_true() => "predicates",
        _ => "incremental_predicates",
    };

    let mut predicates = vec![];
    for sql in reader.texts(key) {
        // dbt-duckdb has another name for the stored table in a delete.
        let sql = edit::renamed(
            &sql,
            "dbt_incremental_target",
            "DBT_INTERNAL_DEST",
            reader.syntax,
        );
        predicates.push(reader.fragment(key, &sql));
    }
    predicates
}

fn load_method(
    reader: &mut Reader,
    strategy: Strategy,
    key: &[KeyPart],
    dialect: &dyn Dialect,
) -> LoadMethod {
    match strategy {
        Strategy::Microbatch if dialect.microbatch() == Microbatch::ReplacesWindow => {
            let column = reader.required("event_time", "microbatch");
            LoadMethod::ReplaceWindow(reader.fragment("event_time", &column.unwrap_or_default()))
        }
        Strategy::Microbatch if key.is_empty() => {
            reader.refuse_missing("unique_key", "microbatch");
            LoadMethod::Append
        }
        Strategy::Append => LoadMethod::Append,
        // Without a key no stored row matches, so all that is left to do is the insert.
        Strategy::DeleteInsert | Strategy::Merge if key.is_empty() => LoadMethod::Append,
        Strategy::DeleteInsert => LoadMethod::DeleteInsert,
        Strategy::Merge | Strategy::Microbatch => {
            if key
                .iter()
                .any(|part| matches!(part, KeyPart::Expression(_)))
            {
                let help = "select the expression as a column, or use delete+insert";
                reader.refuse_with_help("unique_key", "must be columns, for a merge", help);
            }
            LoadMethod::Merge(merge_columns(reader))
        }
    }
}

fn every_column() -> MergeColumns {
    MergeColumns {
        value: Updated::AllBut(vec![]),
        origin: Origin::INCREMENTAL_STRATEGY,
    }
}

fn merge_columns(reader: &mut Reader) -> MergeColumns {
    const ONLY: &str = "merge_update_columns";
    const EXCLUDED: &str = "merge_exclude_columns";

    let only = column_names(reader, ONLY);
    let excluded = column_names(reader, EXCLUDED);
    if only.is_empty() {
        return MergeColumns {
            value: Updated::AllBut(excluded),
            origin: Origin(EXCLUDED),
        };
    }

    if !excluded.is_empty() {
        reader.refuse(ONLY, format!("cannot go with `{EXCLUDED}`"));
    }
    MergeColumns {
        value: Updated::Only(only),
        origin: Origin(ONLY),
    }
}

fn column_names(reader: &mut Reader, key: &str) -> Vec<String> {
    let parts = reader.key_parts(key);
    parts.iter().map(|part| part.as_written().into()).collect()
}

/// The column that dates a node's rows, as a microbatch's filter writes it.
pub(super) fn event_time(reader: &Reader) -> Option<Result<Fragment>> {
    let name = reader.value("event_time")?;
    let entry = &reader.node.properties;
    let columns = entry.list("columns");
    let column = columns
        .iter()
        .find(|column| column.field("name").as_ref() == Some(&name));
    let quote = column
        .and_then(|column| column.field("quote"))
        .or_else(|| entry.field("quoting")?.field("column"));

    match name.as_str() {
        Some(name) if quote.is_some_and(|quote| quote.is_true()) => {
            Some(reader.checked_fragment("event_time", &reader.syntax.quoted(name)))
        }
        _ => reader.checked_sql("event_time"),
    }
}

fn batches(reader: &mut Reader) -> Option<Batches> {
    reader.required("event_time", "microbatch")?;
    reader.sql("event_time")?;
    reader.required("batch_size", "microbatch")?;
    let period = reader.choice("batch_size", &Period::NAMES)?;

    let written = reader.required("begin", "microbatch")?;
    let Some(begin) = parse_time(&written) else {
        reader.refuse(
            "begin",
            format!("must be a date or a time, not `{written}`"),
        );
        return None;
    };

    Some(Batches {
        period,
        begin: Offset::UTC.to_datetime(begin),
        lookback: reader.whole_number("lookback").unwrap_or(1),
    })
}
