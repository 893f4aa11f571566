//! The file of a model with dbt-duckdb's `external` materialization.

use crate::sql::Columns;

/// The writing of a model's rows into the file that its view reads.
#[derive(Debug)]
pub struct Export {
    pub file: ExternalFile,
    /// The model's columns, where the compile knows them.
    pub columns: Option<Columns>,
}

/// Its location and options are templates in a `Spec`, and rendered in an [`Export`].
#[derive(Debug, Clone)]
pub struct ExternalFile {
    pub location: String,
    /// The options for writing it, by their names in lower case.
    pub options: Vec<(String, String)>,
    /// The options for reading it, for each format.
    pub read_options: Vec<(FileFormat, Vec<(String, OptionValue)>)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FileFormat {
    Csv,
    Json,
    Parquet,
}

#[derive(Debug, Clone)]
pub enum OptionValue {
    Text(String),
    /// A number, a boolean, a list or a dict, whose spelling in Python is SQL too.
    Sql(String),
}

impl FileFormat {
    pub const NAMES: [(&str, Self); 3] = [
        ("csv", Self::Csv),
        ("json", Self::Json),
        ("parquet", Self::Parquet),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

impl ExternalFile {
    pub fn option(&self, name: &str) -> Option<&str> {
        let (_, value) = self.options.iter().find(|(given, _)| given == name)?;
        Some(value)
    }

    /// Where it goes if the model with this identifier names no location.
    pub fn default_location(&self, root: &str, identifier: &str) -> String {
        if self.option("partition_by").is_some() {
            return format!("{root}/{identifier}");
        }
        let extension = self.option("format").unwrap_or("parquet");
        format!("{root}/{identifier}.{extension}")
    }
}
