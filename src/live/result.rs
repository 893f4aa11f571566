//! A query's result, with the shape of dbt's agate table. It holds the probe's answer, or is a
//! placeholder for the answer that the script will get.
//!
//! See <https://agate.readthedocs.io/en/latest/api/table.html>.

use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{ErrorKind, State};

use super::clock::is_portable;
use super::guards::{Subject, edit_named};
use super::{Session, cell};
use crate::ir::{Answer, CellType, Placeholder, Question, Reading};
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
    answer: Option<Arc<Answer>>,
    pub shape: Shape,
    /// What `rename` was given: new names by old.
    renamed: Value,
}

pub(super) fn table(session: Arc<Session>, fetch: usize, answer: Option<Arc<Answer>>) -> Value {
    Value::from_object(Part {
        session,
        fetch,
        answer,
        shape: Shape::Table,
        renamed: Value::UNDEFINED,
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

    fn labels(&self) -> Vec<Option<String>> {
        let Some(mut labels) = self.session.labels(self.fetch) else {
            self.session.inspect(self.fetch);
            return vec![];
        };
        for label in labels.iter_mut().flatten() {
            if let Some(new_name) = self.renamed.text(label) {
                *label = new_name;
            }
        }
        labels
    }

    /// The names of the columns. One that is not known is an error for a template that uses it.
    fn names(&self) -> Vec<Value> {
        const UNNAMED: &str = "the name of a column of this query is not known: give it an alias";

        let name = |label: Option<String>| match label {
            Some(name) => Value::from(name),
            None => fail(UNNAMED).into(),
        };
        self.labels().into_iter().map(name).collect()
    }

    /// The position of the column that `key` gives by its position or its name.
    fn column(&self, key: &Value) -> Option<usize> {
        let labels = self.labels();
        if let Some(position) = key.as_usize()
            && position < labels.len()
        {
            return Some(position);
        }

        let name = key.as_str()?;
        labels
            .iter()
            .position(|label| label.as_deref() == Some(name))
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
            Some(answer) => cell::value(answer, row, column),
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

    fn call_on_table(&self, method: &str, args: &Args) -> Outcome {
        match method {
            "print_table" | "print_csv" | "print_json" | "print_structure" => Ok("".into()),
            "rename" => {
                let renamed = args.need(0, "column_names")?;
                if renamed.kind() != ValueKind::Map {
                    return Err(ErrorKind::UnknownMethod.into());
                }
                Ok(Value::from_object(Self {
                    renamed,
                    ..self.clone()
                }))
            }
            _ if is_among(TABLE_METHODS, method) => Err(lacks(&format!("Table.{method}"))),
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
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

    fn call_on_column(self: &Arc<Self>, method: &str) -> Outcome {
        let arrange: fn(&mut Vec<Value>) = match method {
            "values_distinct" => |values| {
                let distinct: IndexSet<Value> = values.drain(..).collect();
                values.extend(distinct);
            },
            "values_sorted" => {
                |values| values.sort_by_key(|value| (value.is_none(), value.clone()))
            }
            "values_without_nulls" => |values| values.retain(|value| !value.is_none()),
            "values_without_nulls_sorted" => |values| {
                values.retain(|value| !value.is_none());
                values.sort();
            },
            _ => return Err(ErrorKind::UnknownMethod.into()),
        };

        self.inspect();
        let mut values = self.items();
        arrange(&mut values);
        Ok(python::tuple(values))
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

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        let args = Args::new(args);
        match (self.shape, method) {
            (Shape::Cell(_) | Shape::Count, _) => self.call_on_scalar(method, &args),

            (_, "values") if self.is_placeholder() => Ok(Value::from_dyn_object(self.clone())),
            (_, "values") => Ok(python::tuple(self.items())),
            (_, "get") => {
                let found = self.item(&args.need(0, "key")?);
                Ok(found.or(args.get(1, "default")).unwrap_or_else(none))
            }

            (Shape::Table, _) => self.call_on_table(method, &args),
            (Shape::Row(_) | Shape::Columns, _) => self.call_on_named_items(method),
            (Shape::Column(_), _) => self.call_on_column(method),
            (Shape::Rows, _) => Err(ErrorKind::UnknownMethod.into()),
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
