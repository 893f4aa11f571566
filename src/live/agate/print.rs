//! A table as agate prints it.

use minijinja::State;

use super::{Table, name};
use crate::diagnostic::{Diagnostic, Level};
use crate::jinja::python::{self, Decimal};
use crate::jinja::{Args, Outcome, Value, none, readable, report};

const MORE: &str = "...";

/// A template that only prints a result is not worth a probe, and an answer that goes stale.
pub fn warn_unprinted(state: &State, method: &str) -> Outcome {
    let message =
        format!("`{method}` prints nothing here, since only the run gets the query's rows");
    let help = "log the rows in a loop, which has the probe ask for them";
    report(state, Diagnostic::warning(message).help(help))?;
    Ok(none())
}

/// On a branch that the data chooses, such as a test's failure, most runs have nothing to print.
/// So only a run that takes it is told.
pub fn say_unprinted(state: &State, method: &str) -> Outcome {
    let line = format!("(a script cannot show the rows of `{method}`)");
    print(state, &[line])
}

pub(super) fn csv(table: &Table, state: &mut State, args: &Args) -> Outcome {
    args.only("print_csv", &[])?;
    let mut lines = vec![];
    for row in [header(table)?.into()].iter().chain(&table.rows) {
        let mut fields = vec![];
        for cell in row.iter() {
            let text = if python::datetime::is_moment(cell) {
                text_of(&cell.call_method(state, "isoformat", &[])?)?
            } else {
                text_of(cell)?
            };

            // An empty line would read as no row.
            let is_empty_line = text.is_empty() && row.len() == 1;
            if is_empty_line || text.contains([',', '"', '\n', '\r']) {
                fields.push(format!("\"{}\"", text.replace('"', "\"\"")));
            } else {
                fields.push(text);
            }
        }
        lines.push(fields.join(","));
    }
    print(state, &lines)
}

/// How much of a table is printed.
struct Limits {
    rows: usize,
    width: usize,
    places: usize,
}

/// The lines of one column, its name first.
struct Printed {
    cells: Vec<String>,
    is_text: bool,
}

pub(super) fn table(table: &Table, state: &mut State, args: &Args) -> Outcome {
    let parameters = [
        "max_rows",
        "max_columns",
        "",
        "max_column_width",
        "",
        "max_precision",
    ];
    args.only("print_table", &parameters)?;
    let limit = |position: usize, default| match args.get(position, parameters[position]) {
        Some(given) => given.as_usize().unwrap_or(usize::MAX),
        None => default,
    };
    let limits = Limits {
        rows: limit(0, 20),
        width: limit(3, 20),
        places: limit(5, 3),
    };
    let shown_rows = table.rows.len().min(limits.rows);

    let mut columns = vec![];
    for (column, name) in header(table)?.into_iter().enumerate() {
        let cells: Vec<Value> = (0..shown_rows).map(|row| table.cell(row, column)).collect();
        let is_text = table.rows.iter().any(|row| row[column].as_str().is_some());
        if column == limit(1, 6) {
            columns.push(Printed {
                cells: vec![MORE.to_owned(); shown_rows + 1],
                is_text,
            });
            break;
        }
        columns.push(Printed {
            cells: texts(state, name, cells, &limits)?,
            is_text,
        });
    }

    // The names and a rule come before the rows, and a row of dots after them if some are left out.
    let is_cut = shown_rows < table.rows.len();
    let mut lines = vec![String::from("|"); 2 + shown_rows + usize::from(is_cut)];
    for Printed { mut cells, is_text } in columns {
        let widths = cells.iter().map(|cell| cell.chars().count());
        let width = widths.max().unwrap_or(0);
        cells.insert(1, "-".repeat(width));
        cells.push(MORE.to_owned());

        for (line, cell) in lines.iter_mut().zip(cells) {
            if is_text {
                *line += &format!(" {cell:<width$} |");
            } else {
                *line += &format!(" {cell:>width$} |");
            }
        }
    }
    print(state, &lines)
}

/// A column's name and cells, cut to the width. Its decimals all have the same places.
fn texts(
    state: &mut State,
    name: Value,
    cells: Vec<Value>,
    limits: &Limits,
) -> Outcome<Vec<String>> {
    let needed = cells.iter().filter_map(places).max().unwrap_or(0);
    let more = if needed > limits.places { "…" } else { "" };
    let format = Value::from(format!("{{:,.{}f}}{more}", needed.min(limits.places)));

    let mut texts = vec![];
    for mut cell in [name].into_iter().chain(cells) {
        if places(&cell).is_some() {
            cell = format.call_method(state, "format", &[cell])?;
        }
        let mut text = text_of(&cell)?;
        if text.chars().count() > limits.width {
            text = text
                .chars()
                .take(limits.width.saturating_sub(MORE.len()))
                .collect::<String>()
                + MORE;
        }
        texts.push(text);
    }
    Ok(texts)
}

/// The decimal places that a cell needs, if it is a decimal.
fn places(cell: &Value) -> Option<usize> {
    let digits = cell.downcast_object_ref::<Decimal>()?.fixed_point();
    let (_, fraction) = digits.split_once('.').unwrap_or_default();
    Some(fraction.trim_end_matches('0').len())
}

fn header(table: &Table) -> Outcome<Vec<Value>> {
    table
        .labels
        .iter()
        .map(|label| readable(name(label)))
        .collect()
}

fn text_of(cell: &Value) -> Outcome<String> {
    if cell.is_none() {
        return Ok(String::new());
    }
    python::text(cell)
}

fn print(state: &State, lines: &[String]) -> Outcome {
    report(state, Diagnostic::new(Level::Info, lines.join("\n")))?;
    Ok(none())
}
