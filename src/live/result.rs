//! A query's result, with the shape of dbt's agate table. It holds the probe's answer, or is a
//! placeholder for the answer that the script will get.
//!
//! See <https://agate.readthedocs.io/en/latest/api/table.html>.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{ErrorKind, State};

use super::Session;
use super::agate::{self, Label, Table};
use super::clock::is_portable;
use super::guards::{Subject, edit_named};
use crate::ir::{CellType, Placeholder, Question, Reading};
use crate::jinja::{
    Args, Fields, Map, Outcome, Value, bound_method, fail, is_among, lacking, lacks, none, python,
};

/// The methods that agate has. Those that we lack are errors when they are called.
const TABLE_METHODS: &str = "\
    aggregate bar_chart bins column_chart compute denormalize distinct exclude find from_csv from_fixed from_json \
    from_object group_by homogenize join limit line_chart merge normalize order_by pivot print_bars print_csv \
    print_html print_json print_structure print_table rename scatterplot select to_csv to_json where";
const SEQUENCE_METHODS: &str = "count dict get index items keys values";
const COLUMN_METHODS: &str =
    "values_distinct values_sorted values_without_nulls values_without_nulls_sorted";

/// Which part of the result a value is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Table,
    Rows,
    Row(usize),
    Columns,
    Column(usize),
    /// The cell of this column in the first row. Only a placeholder has this shape.
    Cell(usize),
    /// The number of rows. Only a placeholder has this shape.
    Count,
}

/// The result of a query, or a part of it.
#[derive(Debug, Clone)]
pub(super) struct Part {
    session: Arc<Session>,
    /// The number of the query.
    pub fetch: usize,
    answer: Option<Arc<Table>>,
    pub shape: Shape,
    /// The names that `rename` has given to the columns of a placeholder.
    renamed: Option<Arc<[Label]>>,
}

pub(super) fn table(session: Arc<Session>, fetch: usize, answer: Option<Table>) -> Value {
    Value::from_object(Part {
        session,
        fetch,
        answer: answer.map(Arc::new),
        shape: Shape::Table,
        renamed: None,
    })
}

impl Part {
    pub fn is_placeholder(&self) -> bool {
        self.answer.is_none()
    }

    /// Notes that the template needs the real content, which a placeholder does not have.
    pub fn inspect(&self) {
        if self.is_placeholder() {
            self.session.inspect(self.fetch);
        }
    }

    /// The outcome of a test on a column's first cell, on the current branch.
    fn passes(&self, column: usize, test: Reading) -> bool {
        let fetch = self.fetch;
        let reading = self.session.reading(fetch, column, test);
        self.session.decide(Question::Reading { fetch, reading })
    }

    /// A column's first cell, as the subject of a test.
    pub fn subject(&self, column: usize) -> Subject {
        Subject {
            fetch: self.fetch,
            column,
            reading: Reading::Text,
        }
    }

    /// The text that the script replaces with a reading of a column's first cell.
    fn marker(&self, column: usize, reading: Reading) -> String {
        let fetch = self.fetch;
        let reading = self.session.reading(fetch, column, reading);
        Placeholder::Fetched { fetch, reading }.marker()
    }

    /// Another part of the same result.
    fn part(&self, shape: Shape) -> Value {
        Value::from_object(Self {
            shape,
            ..self.clone()
        })
    }

    /// A table that a method has made from this one.
    pub fn derived(&self, answer: Table) -> Value {
        table(self.session.clone(), self.fetch, Some(answer))
    }

    fn labels(&self) -> Arc<[Label]> {
        if let Some(answer) = &self.answer {
            return answer.labels.clone();
        }
        if let Some(renamed) = &self.renamed {
            return renamed.clone();
        }
        let Some(labels) = self.session.labels(self.fetch) else {
            self.inspect();
            return Arc::default();
        };
        agate::distinct_labels(labels)
    }

    /// As [`Self::labels`], for a template that depends on all of them.
    fn all_labels(&self) -> Arc<[Label]> {
        self.session.rely_on_names(self.fetch);
        let labels = self.labels();
        if labels.contains(&None) && self.session.can_probe_names() {
            self.inspect();
        }
        labels
    }

    /// The names of the columns. One that is not known is an error for a template that uses it.
    fn names(&self) -> Vec<Value> {
        self.all_labels().iter().map(agate::name).collect()
    }

    /// The position of the column that `key` gives by its position or its name.
    fn column(&self, key: &Value) -> Option<usize> {
        let found = agate::position(&self.labels(), key);
        if found.is_none() && key.as_str().is_some_and(|name| !self.has_method(name)) {
            self.all_labels();
        }
        found
    }

    /// The row that `key` gives, if there is one. A placeholder always offers its first.
    fn row(&self, key: &Value) -> Option<usize> {
        let row = key.as_usize()?;
        let exists = (row == 0 && self.is_placeholder()) || row < self.row_count();
        exists.then_some(row)
    }

    fn row_count(&self) -> usize {
        if let Some(answer) = &self.answer {
            return answer.rows.len();
        }
        if self.session.single_row(self.fetch).is_some() {
            return usize::from(self.has_rows());
        }
        self.inspect();
        0
    }

    fn has_rows(&self) -> bool {
        match &self.answer {
            Some(answer) => !answer.rows.is_empty(),
            None => !self.session.has_no_rows(self.fetch),
        }
    }

    fn cell(&self, row: usize, column: usize) -> Value {
        match &self.answer {
            Some(answer) => answer.cell(row, column),
            None => self.part(Shape::Cell(column)),
        }
    }

    fn has_an_item_per_row(&self) -> bool {
        matches!(self.shape, Shape::Table | Shape::Rows | Shape::Column(_))
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.shape, Shape::Cell(_) | Shape::Count)
    }

    fn items(self: &Arc<Self>) -> Vec<Value> {
        Value::from_dyn_object(self.clone()).items()
    }

    /// A row, a column, a cell or an attribute.
    fn item(&self, key: &Value) -> Option<Value> {
        Some(match (self.shape, key.as_str()) {
            // The `length` filter asks for this first, so that a count can stay a placeholder.
            (_, Some("__length")) => {
                if !self.is_placeholder() || !self.has_an_item_per_row() {
                    return None;
                }
                self.part(Shape::Count)
            }

            (Shape::Table, Some("rows")) => self.part(Shape::Rows),
            (Shape::Table, Some("columns")) => self.part(Shape::Columns),
            (Shape::Table, Some("row_names")) => none(),
            (Shape::Column(column), Some("index")) => column.into(),
            (Shape::Table, Some("column_names")) => python::tuple(self.names()),
            (Shape::Table, Some("column_types")) => lacking("Table.column_types"),
            (Shape::Column(_), Some("data_type")) => {
                self.inspect();
                Value::from_object(super::data_type::DataType)
            }
            (Shape::Column(column), Some("name")) => self.names().get(column)?.clone(),

            (Shape::Table | Shape::Rows, _) => self.part(Shape::Row(self.row(key)?)),
            (Shape::Columns, _) => self.part(Shape::Column(self.column(key)?)),
            (Shape::Column(column), _) => self.cell(self.row(key)?, column),
            (Shape::Row(row), _) => self.cell(row, self.column(key)?),
            (Shape::Cell(_) | Shape::Count, _) => {
                self.inspect();
                return None;
            }
        })
    }

    fn has_method(&self, name: &str) -> bool {
        match self.shape {
            Shape::Table => is_among(TABLE_METHODS, name),
            Shape::Column(_) => is_among(COLUMN_METHODS, name) || is_among(SEQUENCE_METHODS, name),
            Shape::Rows | Shape::Row(_) | Shape::Columns => is_among(SEQUENCE_METHODS, name),
            Shape::Cell(_) | Shape::Count => false,
        }
    }

    /// The methods of a cell or a count. The script can format a time, and edit a string.
    fn call_on_scalar(&self, method: &str, args: &Args) -> Outcome {
        if let (Shape::Cell(column), "strip" | "lower" | "upper") = (self.shape, method)
            && args.positional.is_empty()
            && let Some(edit) = edit_named(method)
        {
            let cell = self.subject(column);
            if !self.session.has_type(&cell, &[CellType::String]) {
                return Err(fail(format!(
                    "the query's value is not a string, so it has no `{method}`"
                )));
            }
            return Ok(self.session.edited(cell, edit));
        }
        if let (Shape::Cell(column), "strftime") = (self.shape, method) {
            let format = args.text(0, "format")?;
            if is_portable(&format) {
                return Ok(self.marker(column, Reading::Time(format)).into());
            }
        }
        self.inspect();
        Ok(Value::UNDEFINED)
    }

    fn call_on_table(&self, state: &mut State, method: &str, args: &Args) -> Outcome {
        if !is_among(TABLE_METHODS, method) {
            return Err(ErrorKind::UnknownMethod.into());
        }
        if !is_among(agate::METHODS, method) {
            return Err(lacks(&format!("Table.{method}")));
        }

        let labels = match method {
            "print_table" | "print_csv" if self.is_placeholder() => {
                // This rendering is done again with the probe's answers, which may hold these rows.
                if self.session.is_void() {
                    return Ok(none());
                }
                if super::depends_on_data(&self.session.state().branch.taken) {
                    return agate::say_unprinted(state, method);
                }
                return agate::warn_unprinted(state, method);
            }
            _ => self.all_labels(),
        };
        if let Some(answer) = &self.answer {
            return answer.call(self, state, method, args);
        }

        if method == "rename" && !labels.is_empty() {
            return Ok(Value::from_object(Self {
                renamed: Some(agate::renamed(&labels, args)?),
                ..self.clone()
            }));
        }
        self.inspect();
        Ok(self.part(Shape::Table))
    }

    /// The methods of a row and of `columns`, whose items have names.
    fn call_on_named_items(self: &Arc<Self>, method: &str) -> Outcome {
        let entries = || self.names().into_iter().zip(self.items());
        match method {
            "keys" => Ok(python::tuple(self.names())),
            "items" => {
                let pairs = entries().map(|(name, item)| python::tuple([name, item]));
                Ok(python::tuple(pairs))
            }
            "dict" => Ok(Value::from_object(entries().collect::<Map>())),
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }

    fn call_on_column(self: &Arc<Self>, state: &State, method: &str) -> Outcome {
        if !is_among(COLUMN_METHODS, method) {
            return without_row_names(method);
        }

        self.inspect();
        let mut values = self.items();
        if method == "values_distinct" {
            return Ok(python::tuple(IndexSet::<Value>::from_iter(values)));
        }
        if method.starts_with("values_without_nulls") {
            values.retain(|value| !value.is_none());
        }
        if method.ends_with("_sorted") && !self.is_placeholder() {
            return Ok(agate::sorted(state, values)?.into());
        }
        Ok(python::tuple(values))
    }
}

/// The methods of `rows` and of a column that would need the rows to have names.
fn without_row_names(method: &str) -> Outcome {
    match method {
        "keys" => Ok(none()),
        "items" | "dict" => Err(fail(format!(
            "`{method}` needs rows that have names, as in dbt"
        ))),
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

impl Object for Part {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if self.is_scalar() {
            ObjectRepr::Plain
        } else {
            ObjectRepr::Seq
        }
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // A column that is named like a method hides it.
        self.item(key).or_else(|| {
            let name = key.as_str().filter(|name| self.has_method(name))?;
            Some(bound_method(Value::from_dyn_object(self.clone()), name))
        })
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        if self.is_scalar() {
            Enumerator::NonEnumerable
        } else if self.has_an_item_per_row() {
            Enumerator::Seq(self.row_count())
        } else {
            self.session.rely_on_names(self.fetch);
            Enumerator::Seq(self.labels().len())
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        match self.shape {
            Shape::Cell(column) => self.has_rows() && !self.passes(column, Reading::IsFalse),
            Shape::Columns => true,
            _ => self.has_rows(),
        }
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        let args = Args::new(args);
        match (self.shape, method) {
            (Shape::Cell(_) | Shape::Count, _) => self.call_on_scalar(method, &args),

            (_, "values") if self.is_placeholder() => Ok(Value::from_dyn_object(self.clone())),
            (_, "values") => Ok(python::tuple(self.items())),
            (_, "get") => {
                let found = self.item(&args.need(0, "key")?);
                Ok(found.unwrap_or_else(|| agate::default_of(&args)))
            }

            (Shape::Table, _) => self.call_on_table(state, method, &args),
            (Shape::Row(_) | Shape::Columns, _) => self.call_on_named_items(method),
            (Shape::Column(_), _) => self.call_on_column(state, method),
            (Shape::Rows, _) => without_row_names(method),
        }
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        if let Shape::Cell(column) = self.shape {
            return f.write_str(&self.marker(column, Reading::Text));
        }

        self.inspect();
        let items = match self.shape {
            Shape::Count => vec![],
            _ => self.items(),
        };
        write!(f, "{}", python::tuple(items))
    }
}
