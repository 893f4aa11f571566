//! Reading the YAML entry of a unit test: its inputs, its overrides and what it expects.

use std::sync::Arc;

use minijinja::value::ValueKind;
use rustc_hash::FxHashMap;

use super::spec::stored_name;
use super::{Manifest, Node};
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::jinja::{Fields, Value};
use crate::project::{Project, Role};
use crate::sql::Syntax;

#[derive(Debug)]
pub struct UnitTestSpec {
    pub given: Vec<GivenInput>,
    pub overrides: Overrides,
    pub expected: FixtureSpec,
}

#[derive(Debug)]
pub struct GivenInput {
    /// `this`, or a call of `ref` or `source`.
    pub input: String,
    pub fixture: FixtureSpec,
}

#[derive(Debug)]
pub enum FixtureSpec {
    Rows(Vec<Row>),
    Sql(String),
    /// A file of SQL. An input's is a template.
    SqlFile(Arc<SourceFile>),
    /// No rows are given. A seed then has those of its file, and any other input has none.
    Absent,
}

/// A row's values, by the stored names of their columns.
type Row = Vec<(String, Value)>;

/// What a unit test puts in place of macros, variables and environment variables.
#[derive(Debug)]
pub struct Overrides(Value);

impl Overrides {
    /// Each macro's name, with the value that it is to return.
    pub fn macros(&self) -> Vec<(Value, Value)> {
        self.0.dict("macros")
    }

    /// `section` is `vars` or `env_vars`.
    pub fn get(&self, section: &str, name: &str) -> Option<Value> {
        self.0.field(section)?.field(name)
    }
}

/// The project's fixture files, by name. Of two with one name, the root project's wins.
pub(super) fn fixture_files(project: &Project) -> FxHashMap<String, Arc<SourceFile>> {
    let mut fixtures = FxHashMap::default();
    for file in project.packages.iter().flat_map(|package| &package.files) {
        if file.role == Role::Fixture {
            let name = file.stem().to_owned();
            fixtures.entry(name).or_insert_with(|| file.source.clone());
        }
    }
    fixtures
}

impl Manifest {
    /// The rows of a unit test may be many, so they are read only when the test is compiled.
    pub fn unit_test(&self, node: &Node) -> Result<UnitTestSpec> {
        let mut given = vec![];
        for entry in node.properties.list("given") {
            let Some(input) = entry.text("input") else {
                return Err(Diagnostic::error("an entry of `given` has no `input`"));
            };
            let fixture = self.fixture(node, &entry)?;
            given.push(GivenInput { input, fixture });
        }

        let Some(expect) = node.properties.field("expect") else {
            let message = format!("the unit test `{}` has no `expect`", node.name);
            return Err(Diagnostic::error(message));
        };

        Ok(UnitTestSpec {
            given,
            overrides: Overrides(node.properties.field("overrides").unwrap_or_default()),
            expected: self.fixture(node, &expect)?,
        })
    }

    fn fixture(&self, node: &Node, entry: &Value) -> Result<FixtureSpec> {
        let syntax = self.dialect.syntax();
        let file = self.fixture_file(node, entry)?;
        let text = match &file {
            Some(file) => file.text.clone(),
            None => entry.text("rows").unwrap_or_default(),
        };
        let listed = entry.list("rows");

        match entry.text("format").as_deref().unwrap_or("dict") {
            "sql" => Ok(file.map_or(FixtureSpec::Sql(text), FixtureSpec::SqlFile)),
            "dict" if file.is_some() => Err(Diagnostic::error(format!(
                "a `fixture` of `{}` needs `format: csv` or `format: sql`",
                node.name
            ))),
            "dict" if entry.field("rows").is_none() => Ok(FixtureSpec::Absent),
            "dict" if listed.iter().all(|row| row.kind() == ValueKind::Map) => {
                let rows = listed.iter().map(|row| dict_row(row, syntax));
                Ok(FixtureSpec::Rows(rows.collect()))
            }
            "csv" => match csv_rows(&text, syntax) {
                Ok(rows) => Ok(FixtureSpec::Rows(rows)),
                Err(error) => Err(Diagnostic::error(format!(
                    "the rows of `{}` are not valid CSV: {error}",
                    node.name
                ))),
            },
            _ => Err(Diagnostic::error(format!(
                "the rows of `{}` must be a list of mappings, or text with `format: csv` or `format: sql`",
                node.name
            ))),
        }
    }

    /// The fixture file that the entry names, if it names one.
    fn fixture_file(&self, node: &Node, entry: &Value) -> Result<Option<Arc<SourceFile>>> {
        let Some(name) = entry.text("fixture") else {
            return Ok(None);
        };
        let Some(file) = self.fixtures.get(&name) else {
            let error = Diagnostic::error(format!("there is no fixture named `{name}`"));
            return Err(error
                .at(node.place.find(&name))
                .suggest(&name, self.fixtures.keys()));
        };
        Ok(Some(file.clone()))
    }
}

fn dict_row(row: &Value, syntax: &Syntax) -> Row {
    let mut cells = vec![];
    for (column, value) in row.entries() {
        cells.push((stored_name(column.to_string().trim(), syntax), value));
    }
    cells
}

fn csv_rows(text: &str, syntax: &Syntax) -> csv::Result<Vec<Row>> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let mut columns = vec![];
    for name in reader.headers()? {
        columns.push(stored_name(name.trim(), syntax));
    }

    let mut rows = vec![];
    for record in reader.records() {
        let record = record?;
        let cells = record.iter().map(csv_cell);
        rows.push(columns.iter().cloned().zip(cells).collect());
    }
    Ok(rows)
}

/// A cell is a number only if it reads back the same, so that `007` stays text.
fn csv_cell(text: &str) -> Value {
    match text.parse::<i64>() {
        Ok(number) if number.to_string() == text => number.into(),
        _ if text.is_empty() => Value::from(()),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_csv_cell_is_a_number_only_if_nothing_is_lost() {
        assert_eq!(csv_cell("-7"), Value::from(-7));
        assert_eq!(csv_cell("007"), Value::from("007"));
        assert_eq!(csv_cell("1.50"), Value::from("1.50"));
        assert!(csv_cell("").is_none());
    }
}
