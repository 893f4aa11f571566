//! A table whose rows are known, and the methods of agate that make another from it.
//!
//! See <https://agate.readthedocs.io/en/latest/api/table.html>.

mod print;
mod table_set;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use minijinja::State;
use minijinja::value::ValueKind;

use super::cell;
use super::result::Part;
use crate::ir::Answer;
use crate::jinja::python::sorting::{self, Direction, Keyed};
use crate::jinja::{Args, Fields, Outcome, Value, fail, lacks, none, python};
pub(super) use print::{say_unprinted, warn_unprinted};
use table_set::TableSet;

/// The methods of a table that we have.
pub(super) const METHODS: &str =
    "distinct exclude find group_by limit order_by print_csv print_table rename select where";

/// The name of a column, if it is known.
pub(super) type Label = Option<String>;

type Row = Arc<[Value]>;

#[derive(Debug, Default)]
pub(super) struct Table {
    pub labels: Arc<[Label]>,
    pub rows: Vec<Row>,
}

impl Table {
    /// `labels` are those that the query's text shows.
    pub fn of(answer: &Answer, labels: Option<Vec<Label>>) -> Self {
        let width = answer.width();
        let labels = match &answer.names {
            Some(names) => names.iter().cloned().map(Some).collect(),
            None => labels.unwrap_or_else(|| vec![None; width]),
        };
        let row = |row| {
            (0..width)
                .map(|column| cell::value(answer, row, column))
                .collect()
        };
        Self {
            labels: distinct_labels(labels),
            rows: (0..answer.rows.len()).map(row).collect(),
        }
    }

    pub fn cell(&self, row: usize, column: usize) -> Value {
        let cell = self.rows.get(row).and_then(|cells| cells.get(column));
        cell.cloned().unwrap_or_else(none)
    }

    /// Calls one of [`METHODS`]. `part` is this table as a template has it.
    pub fn call(&self, part: &Part, state: &mut State, method: &str, args: &Args) -> Outcome {
        state.consume_fuel(self.rows.len() as u64)?;
        let table = match method {
            "print_table" => return print::table(self, state, args),
            "print_csv" => return print::csv(self, state, args),
            "group_by" => return self.group_by(part, state, args),
            "find" => {
                let found = part.derived(self.filtered(part, state, args)?).items();
                return Ok(found.into_iter().next().unwrap_or_else(none));
            }

            "rename" => Self {
                labels: renamed(&self.labels, args)?,
                rows: self.rows.clone(),
            },
            "select" => self.select(&self.positions(&args.need(0, "key")?)?),
            "exclude" => self.exclude(&args.need(0, "key")?),
            "where" => self.filtered(part, state, args)?,
            "limit" => self.limit(args)?,
            "order_by" => self.order_by(part, state, args)?,
            "distinct" => self.distinct(part, state, args)?,
            _ => return Err(lacks(&format!("Table.{method}"))),
        };
        Ok(part.derived(table))
    }

    fn with_rows(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self {
            labels: self.labels.clone(),
            rows: rows
                .into_iter()
                .filter_map(|row| self.rows.get(row).cloned())
                .collect(),
        }
    }

    fn position(&self, key: &Value) -> Outcome<usize> {
        position(&self.labels, key).ok_or_else(|| fail(format!("the result has no column `{key}`")))
    }

    fn positions(&self, keys: &Value) -> Outcome<Vec<usize>> {
        one_or_many(keys)
            .iter()
            .map(|key| self.position(key))
            .collect()
    }

    /// What each row gives for a key: a column, several of them, or a macro that takes the row.
    fn keys(&self, part: &Part, state: &mut State, key: &Value) -> Outcome<Vec<Value>> {
        let rows = 0..self.rows.len();
        match key.kind() {
            ValueKind::String | ValueKind::Number => {
                let column = self.position(key)?;
                Ok(rows.map(|row| self.cell(row, column)).collect())
            }
            ValueKind::Seq | ValueKind::Iterable => {
                let chosen = self.select(&self.positions(key)?);
                Ok(chosen
                    .rows
                    .iter()
                    .map(|row| python::tuple(row.to_vec()))
                    .collect())
            }
            _ => {
                let rows = part.derived(self.with_rows(rows)).items();
                rows.into_iter()
                    .map(|row| key.call(state, &[row]))
                    .collect()
            }
        }
    }

    fn select(&self, columns: &[usize]) -> Self {
        let row = |row| {
            columns
                .iter()
                .map(|&column| self.cell(row, column))
                .collect()
        };
        Self {
            labels: columns
                .iter()
                .map(|&column| self.labels[column].clone())
                .collect(),
            rows: (0..self.rows.len()).map(row).collect(),
        }
    }

    fn exclude(&self, keys: &Value) -> Self {
        let keys = one_or_many(keys);
        let is_kept = |&column: &usize| !keys.contains(&name(&self.labels[column]));
        let kept: Vec<usize> = (0..self.labels.len()).filter(is_kept).collect();
        self.select(&kept)
    }

    fn filtered(&self, part: &Part, state: &mut State, args: &Args) -> Outcome<Self> {
        let verdicts = self.keys(part, state, &args.need(0, "test")?)?;
        Ok(self.with_rows((0..verdicts.len()).filter(|&row| verdicts[row].is_true())))
    }

    /// The arguments are those of Python's `slice`.
    fn limit(&self, args: &Args) -> Outcome<Self> {
        args.only("limit", &["start_or_stop", "stop", "step"])?;
        let count = self.rows.len() as i64;
        let bound = |position, name, default| -> Outcome<usize> {
            let index = args.integer(position, name, default)?;
            let from_start = if index < 0 { index + count } else { index };
            Ok(from_start.clamp(0, count) as usize)
        };
        if !args.flag(1, "stop") && !args.flag(2, "step") {
            return Ok(self.with_rows(0..bound(0, "start_or_stop", count)?));
        }

        let Ok(step @ 1..) = usize::try_from(args.integer(2, "step", 1)?) else {
            return Err(lacks("Table.limit with a step below 1"));
        };
        let rows = bound(0, "start_or_stop", 0)?..bound(1, "stop", count)?;
        Ok(self.with_rows(rows.step_by(step)))
    }

    fn order_by(&self, part: &Part, state: &mut State, args: &Args) -> Outcome<Self> {
        args.only("order_by", &["key", "reverse"])?;
        let mut keyed = vec![];
        for (row, key) in self
            .keys(part, state, &args.need(0, "key")?)?
            .iter()
            .enumerate()
        {
            keyed.push(Keyed {
                key: python::tuple(one_or_many(key).iter().map(nulls_last)),
                item: row.into(),
            });
        }
        let sorted = sorting::sorted(state, keyed, Direction::from_argument(*args, 1)?)?;
        Ok(self.with_rows(sorted.iter().filter_map(|row| row.item.as_usize())))
    }

    fn distinct(&self, part: &Part, state: &mut State, args: &Args) -> Outcome<Self> {
        args.only("distinct", &["key"])?;
        let key = match args.given(0, "key") {
            None => (0..self.labels.len()).collect::<Vec<_>>().into(),
            // agate compares generators for a list of keys, and so finds no two rows alike.
            Some(key) if key.kind() == ValueKind::Seq => {
                return Ok(self.with_rows(0..self.rows.len()));
            }
            Some(key) => key,
        };
        let groups = self.groups(part, state, &key)?;
        Ok(self.with_rows(groups.values().map(|rows| rows[0])))
    }

    /// The rows that have each key, in the order in which the keys first appear.
    fn groups(
        &self,
        part: &Part,
        state: &mut State,
        key: &Value,
    ) -> Outcome<IndexMap<Value, Vec<usize>>> {
        let mut groups: IndexMap<Value, Vec<usize>> = IndexMap::new();
        for (row, key) in self.keys(part, state, key)?.into_iter().enumerate() {
            groups.entry(key).or_default().push(row);
        }
        Ok(groups)
    }

    fn group_by(&self, part: &Part, state: &mut State, args: &Args) -> Outcome {
        args.only("group_by", &["key", "key_name"])?;
        let key = args.need(0, "key")?;
        if !matches!(key.kind(), ValueKind::String | ValueKind::Number) {
            return Err(lacks("Table.group_by with a key that is not a column"));
        }
        let column_name = name(&self.labels[self.position(&key)?]);

        let (keys, mut groups): (Vec<_>, Vec<_>) =
            self.groups(part, state, &key)?.into_iter().unzip();
        // agate keeps one table, without a key, for the sake of its columns.
        if groups.is_empty() {
            groups.push(vec![]);
        }
        Ok(Value::from_object(TableSet {
            key_name: args.given(1, "key_name").unwrap_or(column_name),
            keys,
            tables: groups
                .into_iter()
                .map(|rows| part.derived(self.with_rows(rows)))
                .collect(),
        }))
    }
}

/// A name that is not known is an error for a template that uses it.
pub(super) fn name(label: &Label) -> Value {
    match label {
        Some(name) => name.into(),
        None => fail("the name of a column of this query is not known: give it an alias").into(),
    }
}

/// The position of the column that `key` gives by its position or its name.
pub(super) fn position(labels: &[Label], key: &Value) -> Option<usize> {
    if let Some(name) = key.as_str() {
        return labels
            .iter()
            .position(|label| label.as_deref() == Some(name));
    }
    key.as_usize().filter(|&position| position < labels.len())
}

/// A name that repeats gets a number, as in `id`, `id_2`.
pub(super) fn distinct_labels(mut labels: Vec<Label>) -> Arc<[Label]> {
    let mut taken = IndexSet::new();
    for name in labels.iter_mut().flatten() {
        let given = name.clone();
        let mut count = 1;
        while !taken.insert(name.clone()) {
            count += 1;
            *name = format!("{given}_{count}");
        }
    }
    labels.into()
}

/// The names after `rename`, which takes a list of them all, or new ones by old.
pub(super) fn renamed(labels: &[Label], args: &Args) -> Outcome<Arc<[Label]>> {
    for (position, name) in [(1, "row_names"), (2, "slug_columns"), (3, "slug_rows")] {
        if args.flag(position, name) {
            return Err(lacks(&format!("Table.rename({name})")));
        }
    }
    let Some(names) = args.given(0, "column_names") else {
        return Ok(labels.into());
    };

    let mut renamed = vec![];
    if names.kind() == ValueKind::Map {
        for label in labels {
            let new_name = label.as_ref().and_then(|name| names.text(name));
            renamed.push(new_name.or_else(|| label.clone()));
        }
    } else {
        for name in names.try_iter()?.checked() {
            renamed.push(Some(python::text(&name?)?));
        }
    }

    if renamed.len() != labels.len() {
        return Err(fail(format!(
            "`rename` got {} names for {} columns",
            renamed.len(),
            labels.len()
        )));
    }
    Ok(distinct_labels(renamed))
}

/// What `get` gives for a missing key. agate takes a default that is false for none.
pub(super) fn default_of(args: &Args) -> Value {
    args.get(1, "default")
        .filter(Value::is_true)
        .unwrap_or_else(none)
}

pub(super) fn sorted(state: &State, values: Vec<Value>) -> Outcome<Vec<Value>> {
    let keyed = values.into_iter().map(|item| Keyed {
        key: nulls_last(&item),
        item,
    });
    sorting::sorted(state, keyed.collect(), Direction::Ascending).map(sorting::without_keys)
}

/// A key by which none sorts after all else.
fn nulls_last(value: &Value) -> Value {
    if value.is_none() {
        return python::tuple([Value::from(1)]);
    }
    python::tuple([Value::from(0), value.clone()])
}

fn one_or_many(keys: &Value) -> Vec<Value> {
    match keys.kind() {
        ValueKind::Seq | ValueKind::Iterable => keys.items(),
        _ => vec![keys.clone()],
    }
}
