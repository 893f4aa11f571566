//! Reading dbt-duckdb's settings for a merge, which all become clauses.
//!
//! See <https://github.com/duckdb/dbt-duckdb#incremental-strategy-configuration>.

use minijinja::value::ValueKind;

use super::reader::{Reader, stored_name};
use crate::diagnostic::listed;
use crate::ir::{Assignment, MergeAction, MergeClause, MergeRows, Updated};
use crate::jinja::{Fields, Value};
use crate::sql::edit::KeyPart;

const CLAUSES: &str = "merge_clauses";
const UPDATE_CONDITION: &str = "merge_update_condition";
const INSERT_CONDITION: &str = "merge_insert_condition";
const EXPRESSIONS: &str = "merge_update_set_expressions";

/// The settings that say in short what `merge_clauses` says in full.
const SHORT_FORMS: [&str; 3] = [UPDATE_CONDITION, INSERT_CONDITION, EXPRESSIONS];

const CLAUSE_KEYS: [&str; 8] = [
    "action",
    "condition",
    "mode",
    "by",
    "update",
    "insert",
    "set_expressions",
    "error_message",
];

/// No clauses for a plain merge. `updated` is what `merge_update_columns` or its opposite says.
pub(super) fn clauses(reader: &mut Reader, key: &[KeyPart], updated: &Updated) -> Vec<MergeClause> {
    let short_form = SHORT_FORMS.into_iter().find(|key| reader.asks_adapter(key));
    let has_clauses = reader.asks_adapter(CLAUSES);
    if short_form.is_none() && !has_clauses {
        return vec![];
    }

    let mut matched = vec![default_update(reader, updated)];
    let insert_conditions = reader.node.settings.list(INSERT_CONDITION);
    let mut unmatched = vec![MergeClause {
        rows: MergeRows::New,
        conditions: conditions(reader, INSERT_CONDITION, &insert_conditions),
        action: MergeAction::Insert(vec![]),
    }];

    if has_clauses {
        if short_form.is_some() || !updated.listed().is_empty() {
            let other = short_form.unwrap_or("merge_update_columns` or `merge_exclude_columns");
            reader.refuse(CLAUSES, format!("cannot go with `{other}`"));
        }
        let given = reader.mapping(CLAUSES);
        refuse_other_keys(reader, &given, &["when_matched", "when_not_matched"]);
        matched =
            listed_clauses(reader, &given, "when_matched", MergeRows::Matched).unwrap_or(matched);
        unmatched =
            listed_clauses(reader, &given, "when_not_matched", MergeRows::New).unwrap_or(unmatched);
    }

    // Without a key no row matches.
    if key.is_empty() {
        return unmatched;
    }
    let setting = if has_clauses { CLAUSES } else { EXPRESSIONS };
    for clause in &matched {
        refuse_moved_key(reader, setting, clause, key);
    }
    [matched, unmatched].concat()
}

fn default_update(reader: &mut Reader, updated: &Updated) -> MergeClause {
    let expressions = reader.mapping(EXPRESSIONS).entries();
    let assignments = assignments(reader, EXPRESSIONS, expressions);
    MergeClause {
        rows: MergeRows::Matched,
        conditions: conditions(
            reader,
            UPDATE_CONDITION,
            &reader.node.settings.list(UPDATE_CONDITION),
        ),
        action: update(assignments, updated.clone()),
    }
}

/// An assignment outranks the batch's value.
fn update(assignments: Vec<Assignment>, mut copied: Updated) -> MergeAction {
    for Assignment { column, .. } in &assignments {
        match &mut copied {
            Updated::Only(names) => names.retain(|name| !name.eq_ignore_ascii_case(column)),
            Updated::AllBut(names) => names.push(column.clone()),
        }
    }
    MergeAction::Update {
        assignments,
        copied,
    }
}

/// Columns that are not listed are copied by a second statement, which finds its rows by the key.
fn refuse_moved_key(reader: &mut Reader, setting: &str, clause: &MergeClause, key: &[KeyPart]) {
    let MergeAction::Update {
        assignments,
        copied: Updated::AllBut(_),
    } = &clause.action
    else {
        return;
    };
    for Assignment { column, .. } in assignments {
        let is_that_column = |part: &KeyPart| part.as_written().eq_ignore_ascii_case(column);
        if key.iter().any(is_that_column) {
            let why = format!("assigns to `{column}`, which is part of the key");
            let help =
                "list the columns to update, in `merge_update_columns` or the clause's `include`";
            reader.refuse_with_help(setting, why, help);
        }
    }
}

fn listed_clauses(
    reader: &mut Reader,
    given: &Value,
    name: &str,
    rows: MergeRows,
) -> Option<Vec<MergeClause>> {
    let list = given.field(name)?;
    let items = list.items();
    if list.kind() == ValueKind::Map
        || items.is_empty()
        || items.iter().any(|it| it.kind() != ValueKind::Map)
    {
        reader.refuse(
            CLAUSES,
            format!("must have a list of one or more dicts under `{name}`"),
        );
        return None;
    }
    Some(
        items
            .iter()
            .map(|item| clause(reader, item, rows))
            .collect(),
    )
}

fn clause(reader: &mut Reader, given: &Value, mut rows: MergeRows) -> MergeClause {
    refuse_other_keys(reader, given, &CLAUSE_KEYS);
    if rows == MergeRows::New && word(reader, given, "by", &["target", "source"]) == Some("source")
    {
        rows = MergeRows::Absent;
    }

    let actions = match rows {
        MergeRows::New => ["insert", "do_nothing", "error"].as_slice(),
        MergeRows::Matched | MergeRows::Absent => &["update", "delete", "do_nothing", "error"],
    };
    // A batch is put into the table's order by name, so the other modes are all the same.
    let modes = ["by_name", "by_position", "star", "explicit"];
    let is_explicit = word(reader, given, "mode", &modes) == Some("explicit");

    let action = match word(reader, given, "action", actions) {
        Some("update") if rows == MergeRows::Absent => update_of_absent(reader, given),
        Some("update") if is_explicit => {
            explicit_update(reader, &given.field("update").unwrap_or_default())
        }
        Some("update") => update(vec![], Updated::AllBut(vec![])),
        Some("insert") if is_explicit => {
            explicit_insert(reader, &given.field("insert").unwrap_or_default())
        }
        Some("insert") => MergeAction::Insert(vec![]),
        Some("delete") => MergeAction::Delete,
        Some("error") => MergeAction::Fail(given.text("error_message")),
        Some(_) => MergeAction::Nothing,
        None => {
            reader.refuse(CLAUSES, "has a clause without an `action`");
            MergeAction::Nothing
        }
    };
    MergeClause {
        rows,
        conditions: conditions(reader, CLAUSES, &given.list("condition")),
        action,
    }
}

fn update_of_absent(reader: &mut Reader, given: &Value) -> MergeAction {
    let assignments = assignments(reader, CLAUSES, given.dict("set_expressions"));
    if assignments.is_empty() {
        reader.refuse(
            CLAUSES,
            "has an update `by: source` without `set_expressions`",
        );
    }
    update(assignments, Updated::Only(vec![]))
}

fn explicit_update(reader: &mut Reader, given: &Value) -> MergeAction {
    refuse_other_keys(reader, given, &["include", "exclude", "set_expressions"]);
    let syntax = reader.syntax;
    let names = |list| -> Vec<String> {
        given
            .texts(list)
            .iter()
            .map(|it| stored_name(it, syntax))
            .collect()
    };
    let included = names("include");
    let excluded = names("exclude");
    if !included.is_empty() && !excluded.is_empty() {
        reader.refuse(CLAUSES, "has an update with both `include` and `exclude`");
    }

    let copied = if included.is_empty() {
        Updated::AllBut(excluded)
    } else {
        Updated::Only(included)
    };
    update(
        assignments(reader, CLAUSES, given.dict("set_expressions")),
        copied,
    )
}

fn explicit_insert(reader: &mut Reader, given: &Value) -> MergeAction {
    refuse_other_keys(reader, given, &["columns", "values"]);
    let columns = given.list("columns");
    let values = given.list("values");
    if columns.is_empty() || columns.len() != values.len() {
        reader.refuse(
            CLAUSES,
            "has an explicit insert without `columns` and as many `values`",
        );
    }
    MergeAction::Insert(assignments(
        reader,
        CLAUSES,
        columns.into_iter().zip(values).collect(),
    ))
}

fn assignments(
    reader: &mut Reader,
    setting: &'static str,
    pairs: Vec<(Value, Value)>,
) -> Vec<Assignment> {
    let mut assignments = vec![];
    for (column, value) in pairs {
        assignments.push(Assignment {
            column: stored_name(&column.to_string(), reader.syntax),
            value: reader.fragment(setting, &value.to_string()).value,
        });
    }
    assignments
}

fn conditions(reader: &mut Reader, setting: &'static str, given: &[Value]) -> Vec<String> {
    let mut conditions = vec![];
    for condition in given {
        match condition.as_str() {
            Some("") => {}
            Some(sql) => conditions.push(reader.fragment(setting, sql).value),
            None => reader.refuse(
                setting,
                format!("has the condition `{condition}`, which is not text"),
            ),
        }
    }
    conditions
}

/// A field of a clause that takes one of a few words.
fn word(
    reader: &mut Reader,
    clause: &Value,
    field: &str,
    allowed: &[&'static str],
) -> Option<&'static str> {
    let given = clause.text(field)?;
    let found = allowed
        .iter()
        .find(|word| word.eq_ignore_ascii_case(&given));
    if found.is_none() {
        let help = format!("the allowed values here are {}", listed(allowed));
        reader.refuse_with_help(CLAUSES, format!("cannot have `{field}: {given}`"), help);
    }
    found.copied()
}

fn refuse_other_keys(reader: &mut Reader, given: &Value, allowed: &[&str]) {
    for (key, _) in given.entries() {
        if !allowed.contains(&key.as_str().unwrap_or_default()) {
            let help = format!("the keys here are {}", listed(allowed));
            reader.refuse_with_help(CLAUSES, format!("has the unknown key `{key}`"), help);
        }
    }
}
