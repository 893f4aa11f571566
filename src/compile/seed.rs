//! Compiling a seed: surveying its CSV file, and choosing the types of its columns.

use std::path::Path;
use std::sync::Arc;

use super::Body;
use super::body::RenderedBody;
use super::host::NodeHost;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::ir::Rows;
use crate::ir::spec::{Origin, Seed};
use crate::seed::{CellType, Csv, Survey};
use crate::sql::{Column, ColumnType, Columns, Syntax};

pub(super) fn read(host: &NodeHost, path: &Path) -> Result<RenderedBody> {
    let node = host.node();
    let Some(seed) = node.spec.seed() else {
        return Ok(RenderedBody::NOTHING);
    };
    let csv = Csv {
        on_disk: path.into(),
        shown: node.place.file.path.clone(),
        delimiter: seed.delimiter,
    };

    let survey = csv.survey()?;
    let columns = table_columns(host, seed, &survey)?;
    warn(&host.compiler.diagnostics, seed, &survey);

    // The cells of a column with a declared type are left for the engine to convert.
    let mut types = vec![];
    for (name, found) in &survey.columns {
        types.push(seed.type_of(name).is_none().then_some(*found));
    }
    Ok(RenderedBody {
        body: Body::Seed(Rows { csv, types }, Arc::new(survey)),
        effects: vec![],
        columns: Some(columns),
    })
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

    // A doubt about a column's type does not matter once the user has declared it.
    for (column, warning) in &survey.doubts {
        if seed.type_of(column).is_none() {
            diagnostics.push(warning.clone());
        }
    }
}
