//! Compiling a seed: surveying its CSV file, and choosing the types of its columns.

use std::path::Path;
use std::sync::Arc;

use super::Body;
use super::body::RenderedBody;
use super::host::NodeHost;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::ir::spec::{Origin, Seed};
use crate::ir::{Literal, Rows};
use crate::manifest::{Node, Resource};
use crate::seed::{self, CellType, Csv, DateForm, Survey};
use crate::sql::{Column, ColumnType, Columns, Syntax, TypeFamily};

pub(super) fn read(host: &NodeHost, path: &Path) -> Result<RenderedBody> {
    let node = host.node();
    let Some(seed) = node.spec.seed() else {
        return Ok(RenderedBody::NOTHING);
    };
    let csv = file_of(node, seed, path);

    let survey = csv.survey()?;
    let columns = table_columns(host, seed, &survey)?;
    warn(&host.compiler.diagnostics, seed, &survey);

    // The cells of a column with a declared type are left for the engine to convert.
    let mut types = vec![];
    for (name, found) in &survey.columns {
        types.push(seed.type_of(name).is_none().then_some(*found));
    }
    let rows = Rows {
        date_forms: date_forms(host, &csv, &columns, &types)?,
        converted: converted(&survey, &columns),
        is_refreshed: seed.is_refreshed,
        count: survey.rows,
        csv,
        types,
    };
    Ok(RenderedBody {
        body: Body::Seed(rows, Arc::new(survey)),
        effects: vec![],
        columns: Some(columns),
    })
}

/// See [`Rows::converted`].
fn converted(survey: &Survey, columns: &Columns) -> Vec<usize> {
    let mut positions = vec![];
    for (at, ((_, found), column)) in survey.columns.iter().zip(columns.iter()).enumerate() {
        let family = column.data_type.as_ref().map(ColumnType::family);
        if *found == CellType::Text && family != Some(TypeFamily::Text) {
            positions.push(at);
        }
    }
    positions
}

/// The columns as the catalog lists them, given those that the script declares.
pub(super) fn as_listed(declared: &Columns, syntax: &Syntax) -> Columns {
    let listed = |column: &Column| Column {
        name: column.name.clone(),
        data_type: column
            .data_type
            .as_ref()
            .and_then(|it| syntax.typing.listed(it.as_str())),
    };
    declared.iter().map(listed).collect()
}

/// The rows of a unit test's input that lists none: those of its file if it is a seed.
pub(super) fn as_fixture(input: &Node, syntax: &Syntax) -> Result<Vec<Vec<(String, Literal)>>> {
    let (Resource::Seed(path), Some(seed)) = (&input.resource, input.spec.seed()) else {
        return Ok(vec![]);
    };
    let csv = file_of(input, seed, path);
    let survey = csv.survey()?;

    let mut rows = vec![];
    csv.read_rows(survey.columns.len(), |record| {
        let mut cells = vec![];
        for ((header, found), text) in survey.columns.iter().zip(record) {
            let value = fixture_cell(text, *found, seed.type_of(header));
            cells.push((stored_name(header, seed, syntax), value));
        }
        rows.push(cells);
        Ok(())
    })?;
    Ok(rows)
}

/// As in dbt, text is taken as it stands, so an empty cell of text is not NULL here.
fn fixture_cell(text: &str, found: CellType, declared: Option<&str>) -> Literal {
    let is_text = match declared {
        Some(name) => ColumnType::new(name).family() == TypeFamily::Text,
        None => found == CellType::Text,
    };
    if !is_text && seed::cell(text).is_none() {
        return Literal::Null;
    }
    if declared.is_some() {
        return Literal::Text(text.to_owned());
    }

    let value = seed::normalized(text, Some(found)).into_owned();
    match found {
        CellType::Boolean => Literal::Bare(value),
        _ => Literal::Text(value),
    }
}

fn file_of(node: &Node, seed: &Seed, path: &Path) -> Csv {
    Csv {
        on_disk: path.into(),
        shown: node.place.file.path.clone(),
        delimiter: seed.delimiter,
    }
}

/// The form of each column that the project calls a date or a timestamp. As in DuckDB's reader, all
/// the columns of one type share a form.
fn date_forms(
    host: &NodeHost,
    csv: &Csv,
    columns: &Columns,
    types: &[Option<CellType>],
) -> Result<Vec<Option<DateForm>>> {
    let mut forms = vec![None; types.len()];
    if !host.dialect().guesses_seed_dates() {
        return Ok(forms);
    }

    for (family, patterns) in [
        (TypeFamily::Date, seed::DATES),
        (TypeFamily::Timestamp, seed::TIMESTAMPS),
    ] {
        let mut positions = vec![];
        for (at, column) in columns.iter().enumerate() {
            let own_family = column.data_type.as_ref().map(ColumnType::family);
            if types[at].is_none() && own_family == Some(family) {
                positions.push(at);
            }
        }

        let form = csv.date_form(&positions, types.len(), patterns)?;
        for at in positions {
            forms[at] = form;
        }
    }
    Ok(forms)
}

fn table_columns(host: &NodeHost, seed: &Seed, survey: &Survey) -> Result<Columns> {
    let syntax = host.syntax();
    let mut columns = vec![];
    for (name, found) in &survey.columns {
        let written = seed
            .type_of(name)
            .unwrap_or(host.dialect().seed_type(*found));
        let data_type = ColumnType::canonical(written, syntax);

        // Some engines would round the fractions without a word.
        if *found == CellType::Float && is_standard_integer(&data_type) {
            let problem = format!("makes `{name}` a whole number, but it holds fractions");
            return Err(host.node().invalid(Origin::COLUMN_TYPES, problem));
        }
        columns.push(Column {
            name: stored_name(name, seed, syntax).into(),
            data_type: Some(data_type),
        });
    }
    Ok(columns.into_iter().collect())
}

/// dbt writes a header that it does not quote as SQL, so the header may bring quotes of its own.
fn stored_name(header: &str, seed: &Seed, syntax: &Syntax) -> String {
    if seed.quotes_columns {
        return syntax.stored(header, true);
    }

    for quote in ['"', syntax.quote] {
        if let Some(rest) = header.strip_prefix(quote)
            && let Some(name) = rest.strip_suffix(quote)
        {
            return name.replace(&format!("{quote}{quote}"), &quote.to_string());
        }
    }
    syntax.stored(header, false)
}

fn is_standard_integer(data_type: &ColumnType) -> bool {
    let name = data_type.standard_name();
    data_type.size().is_empty() && matches!(name.as_str(), "smallint" | "integer" | "bigint")
}

fn warn(diagnostics: &Diagnostics, seed: &Seed, survey: &Survey) {
    if let Some(place) = &survey.empty_row {
        let warning =
            Diagnostic::warning("this row has only empty cells, so it is loaded as NULLs")
                .at(place.clone())
                .help("remove it if it is not meant as a row");
        diagnostics.push(warning);
    }

    if let Some(place) = &survey.repeated_header {
        let warning = Diagnostic::warning("this row repeats the header, and is loaded as data")
            .at(place.clone())
            .help("remove it if it is not meant as a row");
        diagnostics.push(warning);
    }

    // A doubt about a column's type does not matter once the user has declared it.
    for (column, warning) in &survey.ambiguous_columns {
        if seed.type_of(column).is_none() {
            diagnostics.push(warning.clone());
        }
    }
}
