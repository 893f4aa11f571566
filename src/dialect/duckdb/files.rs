//! How an external model's file is written and read, with the defaults of dbt-duckdb.
//!
//! See <https://duckdb.org/docs/stable/sql/statements/copy>.

use std::path::Path;

use super::DuckDb;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Dialect;
use crate::ir::{ExternalFile, FileFormat, OptionValue};
use crate::sql;

const COMPRESSIONS: [(&str, &str); 2] = [(".gz", "gzip"), (".zst", "zstd")];

/// The options of COPY whose value is text, even if the project does not quote it. The others are SQL.
const TEXT_OPTIONS: [&str; 4] = ["delimiter", "quote", "escape", "null"];

/// What a reader of CSV has to be told of how the file was written, each with all its spellings.
const CSV_OPTIONS: [&[&str]; 6] = [
    &["delim", "delimiter", "sep"],
    &["dateformat", "date_format"],
    &["timestampformat", "timestamp_format"],
    &["quote"],
    &["escape"],
    &["nullstr", "null"],
];

/// A file with the options that follow from its location filled in.
pub(super) struct File {
    given: ExternalFile,
    format: FileFormat,
}

impl File {
    pub fn new(given: &ExternalFile) -> Result<Self> {
        let mut given = given.clone();
        if given.option("format").is_none() {
            infer_format(&mut given);
        }

        let name = unquoted(given.option("format").unwrap_or_default());
        let Some(&(_, format)) = FileFormat::NAMES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(&name))
        else {
            let message = format!(
                "the file `{}` would have the format `{name}`",
                given.location
            );
            return Err(
                Diagnostic::error(message).help("set `format` to `parquet`, `csv` or `json`")
            );
        };
        Ok(Self { given, format })
    }

    pub fn location(&self) -> String {
        DuckDb.literal(&self.given.location)
    }

    pub fn write_options(&self) -> Result<String> {
        let mut options = vec![];
        for (name, value) in &self.given.options {
            let sql = match name.as_str() {
                name if TEXT_OPTIONS.contains(&name) => DuckDb.literal(&unquoted(value)),
                "partition_by" if !value.starts_with('(') => format!("({})", whole(name, value)?),
                _ => whole(name, value)?,
            };
            options.push(format!("{name} {sql}"));
        }
        Ok(options.join(", "))
    }

    /// Without a row, there would be no file or no names of columns in it.
    pub fn needs_a_row(&self) -> bool {
        self.is_folder() || self.format == FileFormat::Json || self.lacks_header()
    }

    pub fn lacks_header(&self) -> bool {
        self.format == FileFormat::Csv && self.given.option("header").is_some_and(is_off)
    }

    pub fn partition_columns(&self) -> Vec<String> {
        let listed = self.given.option("partition_by").unwrap_or_default();
        let names = listed
            .split(',')
            .map(|name| name.trim_matches(['(', ')', ' ', '"']));
        names
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect()
    }

    fn is_folder(&self) -> bool {
        let has = |name| self.given.option(name).is_some_and(|value| !is_off(value));
        [
            "partition_by",
            "per_thread_output",
            "file_size_bytes",
            "row_groups_per_file",
        ]
        .into_iter()
        .any(has)
    }

    /// The call that reads it. `columns` are the names for a file that has no header, if they are known.
    pub fn reader(&self, columns: Option<&[String]>) -> String {
        let mut arguments = vec![DuckDb.literal(&self.pattern())];
        let mut names = vec![];
        for (_, options) in self
            .given
            .read_options
            .iter()
            .filter(|(format, _)| *format == self.format)
        {
            for (name, value) in options {
                names.push(name.as_str());
                arguments.push(match value {
                    OptionValue::Text(text) => format!("{name} = {}", DuckDb.literal(text)),
                    OptionValue::Sql(sql) => format!("{name} = {sql}"),
                });
            }
        }
        let is_given = |spellings: &[&str]| spellings.iter().any(|name| names.contains(name));

        let mut inherited: Vec<&[&str]> = vec![];
        if self.format == FileFormat::Csv {
            inherited.extend(CSV_OPTIONS);
        }
        if self.format != FileFormat::Parquet {
            inherited.push(&["compression"]);
        }
        for spellings in inherited.into_iter().filter(|it| !is_given(it)) {
            if let Some(value) = spellings.iter().find_map(|name| self.given.option(name)) {
                arguments.push(format!(
                    "{} = {}",
                    spellings[0],
                    DuckDb.literal(&unquoted(value))
                ));
            }
        }

        if self.format == FileFormat::Csv && !is_given(&["header"]) {
            arguments.push(format!("header = {}", !self.lacks_header()));
            if let Some(columns) = columns
                && !self.names_its_columns()
            {
                let literals: Vec<String> =
                    columns.iter().map(|name| DuckDb.literal(name)).collect();
                arguments.push(format!("names = [{}]", literals.join(", ")));
            }
        }
        format!("read_{}({})", self.format.name(), arguments.join(", "))
    }

    pub fn names_its_columns(&self) -> bool {
        let mut options = self
            .given
            .read_options
            .iter()
            .flat_map(|(_, options)| options);
        options.any(|(name, _)| ["names", "column_names", "columns"].contains(&name.as_str()))
    }

    /// The location, or for a folder a pattern for its files.
    fn pattern(&self) -> String {
        let location = without_wildcards(&self.given.location);
        if !self.is_folder() {
            return location;
        }

        let named = self.given.option("file_extension").map(unquoted);
        let mut extension = named.unwrap_or_else(|| self.format.name().to_owned());
        let compression = unquoted(self.given.option("compression").unwrap_or_default());
        for (suffix, name) in COMPRESSIONS {
            if self.format != FileFormat::Parquet
                && name.eq_ignore_ascii_case(&compression)
                && !extension.ends_with(suffix)
            {
                extension += suffix;
            }
        }
        let folders = "/*".repeat(self.partition_columns().len());
        format!(
            "{location}{folders}/*.{}",
            extension.trim_start_matches('.')
        )
    }
}

/// COPY takes a path as it stands, but a reader takes it for a pattern, which may match other files.
fn without_wildcards(location: &str) -> String {
    if location.contains("://") {
        return location.to_owned();
    }
    location
        .replace('[', "[[]")
        .replace('*', "[*]")
        .replace('?', "[?]")
}

fn infer_format(file: &mut ExternalFile) {
    let location = file.location.to_lowercase();
    let mut name = location.as_str();
    for (suffix, compression) in COMPRESSIONS {
        if let Some(stem) = name.strip_suffix(suffix) {
            name = stem;
            if file.option("compression").is_none() {
                file.options
                    .push(("compression".into(), compression.into()));
            }
        }
    }

    let format = match Path::new(name).extension().and_then(|it| it.to_str()) {
        Some(extension) => extension,
        None if file.option("delimiter").is_some() => "csv",
        None => "parquet",
    };
    file.options.insert(0, ("format".into(), format.into()));
}

/// The value of an option, if it is SQL that cannot reach beyond its place.
fn whole(name: &str, value: &str) -> Result<String> {
    match sql::statements(value, DuckDb.syntax()).as_deref() {
        Ok([]) => Ok(String::new()),
        Ok([only]) => Ok(only.text.to_owned()),
        _ => Err(Diagnostic::error(format!(
            "the option `{name}` of an external model is not valid SQL"
        ))),
    }
}

fn unquoted(value: &str) -> String {
    match value
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''))
    {
        Some(inner) => inner.replace("''", "'"),
        None => value.to_owned(),
    }
}

fn is_off(value: &str) -> bool {
    ["false", "0", "f", "no", "n"].contains(&unquoted(value).to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(location: &str, options: &[(&str, &str)]) -> Result<File> {
        File::new(&ExternalFile {
            location: location.into(),
            options: options
                .iter()
                .map(|&(name, value)| (name.into(), value.into()))
                .collect(),
            read_options: vec![],
        })
    }

    #[test]
    fn the_location_gives_the_format_and_the_compression() {
        let packed = file("a.CSV.GZ", &[]).unwrap();
        assert_eq!(
            packed.write_options().unwrap(),
            "format csv, compression gzip"
        );
        assert_eq!(
            file("./a", &[]).unwrap().reader(None),
            "read_parquet('./a')"
        );
        assert!(file("a.xlsx", &[]).is_err());
    }

    #[test]
    fn a_partitioned_folder_is_read_by_a_pattern() {
        let folder = file("out", &[("partition_by", "y, m")]).unwrap();
        assert_eq!(folder.reader(None), "read_parquet('out/*/*/*.parquet')");
    }

    #[test]
    fn an_option_cannot_end_the_statement() {
        assert!(
            file("a", &[("codec", "zstd); drop table t; --")])
                .unwrap()
                .write_options()
                .is_err()
        );
    }
}
