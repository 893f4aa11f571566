//! A query's result, with the shape of dbt's agate table: the probe's answer, or a stand-in for the script's.

use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{ErrorKind, State};

use super::Session;
use crate::ir::Answer;
use crate::ir::{Placeholder, Question, Reading};
use crate::jinja::python::Decimal;
use crate::jinja::{Args, Fields, Map, Outcome, Value, fail, none, python};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Table,
    Rows,
    Row(usize),
    Columns,
    Column(usize),
    /// The cell of this column in the first row. Only a stand-in has this shape, or the next.
    Cell(usize),
    Count,
}

#[derive(Debug, Clone)]
pub(super) struct Part {
    session: Arc<Session>,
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

/// dbt turns a float into the decimal of its shortest text.
fn float_cell(number: f64) -> Value {
    let shortest = python::text(&number.into()).unwrap_or_default();
    Decimal::parse(&shortest).map_or(number.into(), Value::from)
}

/// NaN and the infinities stay floats, which compare as Python's decimals of those names do.
fn decimal_cell(text: &str) -> Option<Value> {
    Decimal::parse(text)
        .map(Value::from)
        .or_else(|| text.parse::<f64>().ok().map(Value::from))
}

impl Part {
    pub fn is_stand_in(&self) -> bool {
        self.answer.is_none()
    }

    fn part(&self, shape: Shape) -> Value {
        Value::from_object(Self {
            shape,
            ..self.clone()
        })
    }

    fn labels(&self) -> Vec<Option<String>> {
        let labels = self
            .session
            .state()
            .asked
            .get(self.fetch)
            .and_then(|asked| asked.labels.clone());
        let rename =
            |label: Option<String>| label.map(|name| self.renamed.text(&name).unwrap_or(name));
        labels
            .map(|labels| labels.into_iter().map(rename).collect())
            .unwrap_or_else(|| {
                self.session.inspect(self.fetch);
                vec![]
            })
    }

    fn names(&self) -> Vec<Value> {
        let unnamed =
            || fail("the name of a column of this query is not known: give it an alias").into();
        self.labels()
            .into_iter()
            .map(|label| label.map_or_else(unnamed, Value::from))
            .collect()
    }

    /// A column by its position or its name.
    fn column(&self, key: &Value) -> Option<usize> {
        let labels = self.labels();
        let named = || {
            labels
                .iter()
                .position(|label| label.is_some() && label.as_deref() == key.as_str())
        };
        key.as_usize()
            .filter(|&at| at < labels.len())
            .or_else(named)
    }

    fn row_count(&self) -> usize {
        let single = || {
            self.session
                .state()
                .asked
                .get(self.fetch)
                .is_some_and(|asked| asked.single_row.is_some())
        };
        match &self.answer {
            Some(answer) => answer.rows.len(),
            None if single() => usize::from(!self.session.has_no_rows(self.fetch)),
            None => {
                self.session.inspect(self.fetch);
                0
            }
        }
    }

    fn has_row(&self, row: usize) -> bool {
        row == 0 && self.is_stand_in() || row < self.row_count()
    }

    fn cell(&self, row: usize, column: usize) -> Value {
        let Some(answer) = &self.answer else {
            return self.part(Shape::Cell(column));
        };
        let Some(text) = answer
            .rows
            .get(row)
            .and_then(|row| row.get(column)?.as_deref())
        else {
            return none();
        };
        let data_type = answer
            .types
            .get(column)
            .cloned()
            .flatten()
            .unwrap_or_default()
            .to_lowercase();
        let is = |words: &[&str]| {
            !data_type.ends_with(']') && words.iter().any(|word| data_type.contains(word))
        };
        let typed = match () {
            () if is(&["bool"]) => Some(matches!(text, "true" | "t" | "1").into()),
            () if is(&["date", "timestamp"]) => python::datetime::parsed(text),
            () if is(&["double", "real", "float"]) => text.parse().ok().map(float_cell),
            () if is(&["numeric", "decimal"]) => decimal_cell(text),
            // SQLite lets a column of integers hold a fraction.
            () if is(&["int"]) => text
                .parse::<i128>()
                .ok()
                .map(python::integer)
                .or_else(|| decimal_cell(text)),
            () => None,
        };
        typed.unwrap_or_else(|| text.into())
    }

    /// The outcome of a test on the first cell, on the current way.
    pub fn passes(&self, column: usize, test: Reading) -> bool {
        let reading = self.session.reading(self.fetch, column, test);
        self.session.decide(Question::Reading {
            fetch: self.fetch,
            reading,
        })
    }

    fn marker(&self, column: usize, reading: Reading) -> String {
        Placeholder::Fetched {
            fetch: self.fetch,
            reading: self.session.reading(self.fetch, column, reading),
        }
        .marker()
    }

    fn has_rows_as_items(&self) -> bool {
        matches!(self.shape, Shape::Table | Shape::Rows | Shape::Column(_))
    }

    fn length(&self) -> usize {
        if self.has_rows_as_items() {
            self.row_count()
        } else {
            self.labels().len()
        }
    }
}

impl Object for Part {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if matches!(self.shape, Shape::Cell(_) | Shape::Count) {
            ObjectRepr::Plain
        } else {
            ObjectRepr::Seq
        }
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match (self.shape, key.as_str()) {
            (_, Some("__length")) => {
                (self.is_stand_in() && self.has_rows_as_items()).then(|| self.part(Shape::Count))
            }
            (Shape::Table, Some("rows")) => Some(self.part(Shape::Rows)),
            (Shape::Table, Some("columns")) => Some(self.part(Shape::Columns)),
            (Shape::Table, Some("column_names")) => Some(python::tuple(self.names())),
            (Shape::Table, Some("column_types")) | (Shape::Column(_), Some("data_type")) => {
                Some(fail("delsert does not have the types of a query's columns").into())
            }
            (Shape::Column(column), Some("name")) => self.names().get(column).cloned(),
            (Shape::Table | Shape::Rows, _) => key
                .as_usize()
                .filter(|&row| self.has_row(row))
                .map(|row| self.part(Shape::Row(row))),
            (Shape::Column(column), _) => key
                .as_usize()
                .filter(|&row| self.has_row(row))
                .map(|row| self.cell(row, column)),
            (Shape::Row(row), _) => Some(self.cell(row, self.column(key)?)),
            (Shape::Columns, _) => Some(self.part(Shape::Column(self.column(key)?))),
            (Shape::Cell(_) | Shape::Count, _) => {
                self.session.inspect(self.fetch);
                None
            }
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        if self.repr() == ObjectRepr::Plain {
            Enumerator::NonEnumerable
        } else {
            Enumerator::Seq(self.length())
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        match self.shape {
            Shape::Cell(column) => {
                !self.session.has_no_rows(self.fetch) && !self.passes(column, Reading::IsFalse)
            }
            Shape::Row(_) if self.is_stand_in() => !self.session.has_no_rows(self.fetch),
            Shape::Row(_) | Shape::Columns => true,
            _ if self.is_stand_in() => !self.session.has_no_rows(self.fetch),
            _ => self.row_count() > 0,
        }
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        let (args, this) = (Args::new(args), Value::from_dyn_object(self.clone()));
        let entries = || self.names().into_iter().zip(this.items());
        Ok(match (self.shape, method) {
            (Shape::Cell(column), "strftime")
                if super::time::is_portable(&args.text(0, "format")?) =>
            {
                self.marker(column, Reading::Time(args.text(0, "format")?))
                    .into()
            }
            (Shape::Cell(_) | Shape::Count, _) => {
                self.session.inspect(self.fetch);
                Value::UNDEFINED
            }
            (Shape::Table, "print_table" | "print_csv" | "print_json" | "print_structure") => {
                "".into()
            }
            (Shape::Table, "rename")
                if args.need(0, "column_names")?.kind() == minijinja::value::ValueKind::Map =>
            {
                Value::from_object(Self {
                    renamed: args.need(0, "column_names")?,
                    ..(**self).clone()
                })
            }
            (_, "values") if self.is_stand_in() => this,
            (_, "values") => python::tuple(this.items()),
            (Shape::Row(_) | Shape::Columns, "keys") => python::tuple(self.names()),
            (Shape::Row(_) | Shape::Columns, "items") => {
                python::tuple(entries().map(|(name, item)| python::tuple([name, item])))
            }
            (Shape::Row(_) | Shape::Columns, "dict") => {
                Value::from_object(entries().collect::<Map>())
            }
            (_, "get") => self
                .get_value(&args.need(0, "key")?)
                .or(args.get(1, "default"))
                .unwrap_or_else(none),
            (Shape::Column(_), "values_distinct" | "values_without_nulls" | "values_sorted") => {
                if self.is_stand_in() {
                    self.session.inspect(self.fetch);
                }
                let mut values = this.items();
                let mut seen = indexmap::IndexSet::new();
                match method {
                    "values_distinct" => values.retain(|value| seen.insert(value.clone())),
                    "values_sorted" => values.sort_by_key(|value| (value.is_none(), value.clone())),
                    _ => values.retain(|value| !value.is_none()),
                }
                python::tuple(values)
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        })
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.shape {
            Shape::Cell(column) => f.write_str(&self.marker(column, Reading::Text)),
            _ => {
                if self.is_stand_in() {
                    self.session.inspect(self.fetch);
                }
                write!(
                    f,
                    "{}",
                    python::tuple(if self.shape == Shape::Count {
                        vec![]
                    } else {
                        Value::from_dyn_object(self.clone()).items()
                    })
                )
            }
        }
    }
}
