//! Reading dbt-duckdb's settings for sources and models that are files.
//!
//! See <https://github.com/duckdb/dbt-duckdb#reading-and-writing-external-files>.

use std::result::Result;

use super::reader::Reader;
use crate::dialect::Dialect;
use crate::ir::{ExternalFile, FileFormat, OptionValue};
use crate::jinja::{Fields, Value, python};
use crate::manifest::Node;

const LOCATION: &str = "external_location";

const READ_OPTIONS: [(&str, FileFormat); 3] = [
    ("csv_read_options", FileFormat::Csv),
    ("json_read_options", FileFormat::Json),
    ("parquet_read_options", FileFormat::Parquet),
];

/// How one of Python's kinds of format string marks a field.
struct Formatter {
    name: &'static str,
    /// Written twice, each of these stands for itself.
    marks: &'static [char],
    /// What may stand before and after a field's name.
    brackets: &'static [(&'static str, &'static str)],
}

const FORMATTERS: [Formatter; 3] = [
    Formatter {
        name: "newstyle",
        marks: &['{', '}'],
        brackets: &[("{", "}")],
    },
    Formatter {
        name: "oldstyle",
        marks: &['%'],
        brackets: &[("%(", ")s"), ("%(", ")d")],
    },
    Formatter {
        name: "template",
        marks: &['$'],
        brackets: &[("${", "}"), ("$", "")],
    },
];

impl Formatter {
    /// The error says why not, in words that follow the setting's name.
    fn fill(
        &self,
        template: &str,
        value_of: impl Fn(&str) -> Option<String>,
    ) -> Result<String, String> {
        let mut filled = String::new();
        let mut rest = template;
        while let Some(at) = rest.find(self.marks) {
            filled += &rest[..at];
            rest = &rest[at..];

            let mark = &rest[..1];
            if let Some(after) = rest[1..].strip_prefix(mark) {
                filled += mark;
                rest = after;
                continue;
            }
            let Some((name, after)) = self.field(rest) else {
                return Err(format!(
                    "has a `{mark}` that is not part of a plain field; double it, or set `formatter`"
                ));
            };
            filled += &value_of(name)
                .ok_or_else(|| format!("has the field `{name}`, which the source does not set"))?;
            rest = after;
        }
        Ok(filled + rest)
    }

    /// The name of the field at the start of the text, and what follows the field.
    fn field<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        self.brackets.iter().find_map(|(opening, closing)| {
            let inner = text.strip_prefix(opening)?;
            let end = inner.find(|c: char| !c.is_alphanumeric() && c != '_');
            let (name, after) = inner.split_at(end.unwrap_or(inner.len()));
            Some((name, after.strip_prefix(closing)?)).filter(|_| !name.is_empty())
        })
    }
}

/// The SQL that reads a source, if that is not its table's name.
pub(super) fn source_location(reader: &mut Reader, dialect: &dyn Dialect) -> Option<String> {
    let node = reader.node;
    if !reader.adapter.config.has(LOCATION) {
        return None;
    }
    let template = node.given(LOCATION)?.to_string();

    let named = node
        .given("formatter")
        .map_or("newstyle".to_owned(), |name| name.to_string());
    let Some(formatter) = FORMATTERS.iter().find(|it| it.name == named) else {
        let help = "the allowed values are `newstyle`, `oldstyle` and `template`";
        reader.refuse_with_help("formatter", format!("cannot be `{named}`"), help);
        return None;
    };

    match formatter.fill(&template, |name| field_of_source(node, name)) {
        // As in dbt, anything but a call or a string is a path.
        Ok(sql) if sql.contains('(') || sql.starts_with('\'') => {
            Some(reader.fragment(LOCATION, &sql).value)
        }
        Ok(path) => Some(dialect.literal(&path)),
        Err(why) => {
            reader.refuse(LOCATION, why);
            None
        }
    }
}

fn field_of_source(node: &Node, name: &str) -> Option<String> {
    let in_meta = || node.settings.get("meta")?.field(name);
    let own = match name {
        "name" => &node.name,
        "identifier" => &node.relation.identifier,
        "schema" => &node.relation.schema,
        "database" => &node.relation.database,
        _ => return python::text(&node.given(name)?).ok(),
    };
    Some(in_meta().map_or_else(|| own.clone(), |value| value.to_string()))
}

/// The location is empty if the project gives none.
pub(super) fn file(reader: &mut Reader) -> ExternalFile {
    let mut options = vec![];
    for (name, value) in named_options(reader, "options") {
        options.push((name, value.to_string()));
    }
    reader.choice("format", &FileFormat::NAMES);
    for key in ["format", "delimiter"] {
        if let Some(value) = reader.text(key) {
            options.retain(|(name, _)| name != key);
            options.push((key.to_owned(), value));
        }
    }

    let mut read_options = vec![];
    for (key, format) in READ_OPTIONS {
        let mut typed = vec![];
        for (name, value) in named_options(reader, key) {
            typed.push((name, option_value(reader, key, &value)));
        }
        read_options.push((format, typed));
    }

    ExternalFile {
        location: reader.text("location").unwrap_or_default(),
        options,
        read_options,
    }
}

fn option_value(reader: &mut Reader, key: &'static str, value: &Value) -> OptionValue {
    match value.as_str() {
        // dbt puts the text between quotes as it stands, so a project has doubled those inside.
        Some(text) => OptionValue::Text(text.replace("''", "'")),
        None => OptionValue::Sql(
            reader
                .fragment(key, &python::text(value).unwrap_or_default())
                .value,
        ),
    }
}

fn named_options(reader: &mut Reader, key: &str) -> Vec<(String, Value)> {
    let mut options: Vec<(String, Value)> = vec![];
    for (name, value) in reader.mapping(key).entries() {
        let name = name.to_string().to_lowercase();
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            reader.refuse(key, format!("has `{name}`, which is no option"));
        } else if options.iter().any(|(earlier, _)| *earlier == name) {
            reader.refuse(key, format!("has `{name}` twice"));
        }
        options.push((name, value));
    }
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(formatter: usize, template: &str) -> Result<String, String> {
        FORMATTERS[formatter].fill(template, |name| (name == "name").then(|| "t".to_owned()))
    }

    #[test]
    fn each_formatter_fills_its_own_fields() {
        assert_eq!(filled(0, "{name} {{a}} %s $x").unwrap(), "t {a} %s $x");
        assert_eq!(filled(1, "%(name)s {a} 5%%").unwrap(), "t {a} 5%");
        assert_eq!(filled(2, "$name/${name}s.$$").unwrap(), "t/ts.$");
    }

    #[test]
    fn a_field_that_is_unknown_or_not_plain_is_an_error() {
        assert!(filled(0, "{nmae}").unwrap_err().contains("`nmae`"));
        assert!(filled(0, "{'a': 'DATE'}").is_err());
        assert!(filled(1, "%Y").is_err());
        assert!(filled(2, "a$").is_err());
    }
}
