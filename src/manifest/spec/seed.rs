//! Reading the settings of a seed.

use super::reader::Reader;
use crate::ir::spec::Seed;
use crate::jinja::Fields;

pub(super) fn read(reader: &mut Reader, is_refreshed: bool) -> Seed {
    Seed {
        delimiter: delimiter(reader),
        quotes_columns: reader.flag("quote_columns").unwrap_or(true),
        column_types: column_types(reader),
        is_refreshed,
    }
}

fn delimiter(reader: &mut Reader) -> Option<u8> {
    match reader.text("delimiter")?.as_bytes() {
        // In single quotes, YAML leaves the escape as it is.
        b"\\t" => Some(b'\t'),
        &[byte] => Some(byte),
        _ => {
            reader.refuse("delimiter", "must be one ASCII character");
            None
        }
    }
}

fn column_types(reader: &mut Reader) -> Vec<(String, String)> {
    let given = reader.mapping("column_types");

    let mut types = vec![];
    for (column, data_type) in given.entries() {
        if !data_type.is_none() && !data_type.is_undefined() {
            let data_type = reader.fragment("column_types", &data_type.to_string());
            types.push((column.to_string(), data_type.value));
        }
    }
    types
}
