//! SQL text as PL/pgSQL expressions, with its placeholders filled at run time.

use super::block::Block;
use super::results::Purpose;
use super::routines::Name;
use super::{Postgres, dollar_quoted};
use crate::dialect::script::{dollar_tag, time_format};
use crate::dialect::{Dialect, Part, standard};
use crate::ir::{Enclosure, Fetch, Operator, Placeholder, Query, Reading, Segment, Select, Sql};

/// The run's start in UTC, a space and its id. A script that runs alone makes up its own.
const RUN: &str = "coalesce(nullif(current_setting('delsert.run', true), ''),\n      \
                   to_char(now() at time zone 'utc', 'YYYY-MM-DD HH24:MI:SS.US ') || gen_random_uuid())";
const RUN_START: &str = "left(run, 26)::timestamp";
pub(super) const RUN_ID: &str = "substr(run, 28)";

/// The most values in a text that is joined by `||`.
const LONGEST_CHAIN: usize = 500;

/// What a dollar quote holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quote {
    /// The node's own query.
    Model,
    /// Any other SQL.
    Sql,
}

pub(super) fn literal_or_null(text: Option<&str>) -> String {
    match text {
        Some(text) => Postgres.literal(text),
        None => "null".to_owned(),
    }
}

pub(super) fn array<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> String {
    let items: Vec<String> = texts
        .into_iter()
        .map(|text| Postgres.literal(text.as_ref()))
        .collect();

    if items.is_empty() {
        "'{}'".into()
    } else {
        format!("array[{}]", items.join(", "))
    }
}

/// An expression for a time in a `strftime` format.
/// <https://www.postgresql.org/docs/current/functions-formatting.html>
pub(super) fn formatted(time: &str, format: &str) -> String {
    const FIELDS: [&str; 7] = ["YYYY", "MM", "DD", "HH24", "MI", "SS", "US"];

    let pattern = time_format(format, FIELDS, pattern_literal);
    format!("to_char({time}, {})", Postgres.literal(&pattern))
}

/// An expression for a text after `trim`, `lower` or `upper`.
pub(super) fn edited(text: &str, edit: &Operator) -> String {
    match edit {
        Operator::Upper => format!("upper({text})"),
        Operator::Lower => format!("lower({text})"),
        _ => format!(r"btrim({text}, E' \t\n\r')"),
    }
}

/// An expression for a text without what Python takes for space at its ends. Only a database in UTF-8 is sure to
/// have the spaces beyond ASCII.
fn stripped(text: &str) -> String {
    let wide_spaces: String = ('\u{80}'..='\u{3000}')
        .filter(|it| it.is_whitespace())
        .collect();
    let bytes = crate::sql::hexadecimal(wide_spaces.as_bytes());
    format!(
        "btrim({text}, E' \\t\\n\\x0b\\f\\r\\x1c\\x1d\\x1e\\x1f'\n      \
         || case getdatabaseencoding() when 'UTF8' then convert_from(decode(\n      \
         '{bytes}',\n      'hex'), 'UTF8') else '' end)"
    )
}

/// dbt's driver reads JSON's null as none too.
fn is_none(cell: &str) -> String {
    format!("coalesce(to_jsonb({cell}) = 'null', true)")
}

/// See [`Reading::Type`]. JSON has no number for NaN, so the types that have one are named.
fn type_of(cell: &str) -> String {
    let base = Postgres.type_of(cell);
    let is_none = is_none(cell);
    format!(
        "case when {is_none} then 'none'\n      \
         when {base} ~ '^(date|timestamp with.*)$' then 'time'\n      \
         when {base} in ('numeric', 'real', 'double precision') then 'number'\n      \
         else coalesce(substring(jsonb_typeof(to_jsonb({cell})) from 'number|boolean'), 'string') end"
    )
}

/// A character that `to_char` is to print as it is.
fn pattern_literal(character: char) -> String {
    match character {
        ' ' | '-' | ':' | '.' | '/' | '+' => character.to_string(),
        '"' | '\\' => format!("\"\\{character}\""),
        _ => format!("\"{character}\""),
    }
}

impl Block<'_> {
    /// The run's start, in UTC.
    pub fn run_start(&mut self) -> &'static str {
        self.declare_run();
        RUN_START
    }

    pub fn run_id(&mut self) -> &'static str {
        self.declare_run();
        RUN_ID
    }

    fn declare_run(&mut self) {
        self.reads_run = true;
        self.declare_constant("run", RUN);
    }

    /// An expression for the text that takes a placeholder's place.
    pub fn value(&mut self, placeholder: Placeholder, enclosure: Enclosure) -> String {
        match placeholder {
            Placeholder::Fetched { fetch, reading } => {
                self.escaped(&format!("fetched_{fetch}[{}]", reading + 1), enclosure)
            }
            Placeholder::RunStart(format) => formatted(self.run_start(), &format),
            Placeholder::BatchStart(format) => formatted("batch_start", &format),
            Placeholder::BatchEnd(format) => formatted("batch_end", &format),
            Placeholder::PeriodStart(period, format) => {
                formatted(&standard::period_start(period, self.run_start()), &format)
            }
            Placeholder::RunId => self.run_id().to_owned(),
            Placeholder::Result(term) => self.term(term),
            Placeholder::Changed { columns, except } => {
                let function = self.routine(Name::ChangeCondition);
                format!(
                    "{function}(target,\n    {},\n    {})",
                    array(columns),
                    array(except)
                )
            }
        }
    }

    /// A fetched value, made safe for the quotes that it stands in.
    fn escaped(&self, value: &str, enclosure: Enclosure) -> String {
        let quote = match enclosure {
            Enclosure::Nothing => String::new(),
            Enclosure::DollarQuotes => "$".into(),
            Enclosure::Quotes { quote, .. } => quote.into(),
        };
        let backslashes = matches!(
            enclosure,
            Enclosure::Quotes {
                backslashes: true,
                ..
            }
        );

        let function = self.routine(Name::EscapeFetched);
        format!(
            "{function}({value}, {}, {backslashes})",
            Postgres.literal(&quote)
        )
    }

    /// Writes an expression for the text of `sql`.
    pub fn text(&mut self, quote: Quote, sql: &Sql) {
        self.text_between(quote, "", sql, "");
    }

    /// As [`Self::text`], with our own `head` and `tail` inside the same dollar quote.
    pub fn text_between(&mut self, quote: Quote, head: &str, sql: &Sql, tail: &str) {
        let word = match quote {
            Quote::Model => "model",
            Quote::Sql => "sql",
        };
        let whole = format!("{head}{sql}{tail}");
        let tag = dollar_tag(word, |tag| whole.contains(tag));

        let values: Vec<Placeholder> = Placeholder::all_in(&whole).map(|(_, it)| it).collect();
        let reads_results = values.iter().any(|it| matches!(it, Placeholder::Result(_)));
        if values.len() > LONGEST_CHAIN || reads_results {
            let segments = sql.clone().between(head, tail).segments();
            return self.listed_text(&tag, segments, Purpose::Statement);
        }

        self.more(&tag);
        self.more(head);
        for segment in sql.segments() {
            match segment {
                Segment::Text(text) if quote == Quote::Model => {
                    self.body.parts.push(Part::Query(text));
                }
                Segment::Text(text) => self.more(&text),
                Segment::Value(placeholder, enclosure) => {
                    let value = self.value(placeholder, enclosure);
                    self.more(&format!("{tag} || {value} || {tag}"));
                }
            }
        }
        self.more(tail);
        self.more(&tag);
    }

    /// Writes an expression for `head`, followed by the query in brackets.
    pub fn query(&mut self, head: &str, query: &Query) {
        self.query_between(&format!("{head}("), query, ")");
    }

    /// Writes an expression for the query alone, for a routine that puts it in brackets.
    pub fn bare_query(&mut self, query: &Query) {
        self.query_between("", query, "");
    }

    /// Of several branches, the expression has the one that applies.
    fn query_between(&mut self, head: &str, query: &Query, tail: &str) {
        if let [only] = &query[..] {
            self.select_between(head, &only.item, tail);
            return;
        }

        self.more("case");
        for branch in query {
            let tests: Vec<String> = branch.when.iter().map(|it| self.test(*it)).collect();
            self.more("\n");
            self.start(&format!("  when {} then ", tests.join(" and ")));
            self.select_between(head, &branch.item, tail);
        }
        self.more(" end");
    }

    fn select_between(&mut self, head: &str, select: &Select, tail: &str) {
        if self.shared_query != Some(select) {
            // The query may end in a comment, so the tail needs a line of its own.
            let sql = self.standard.select(select);
            self.text_between(
                Quote::Model,
                &format!("{head}\n"),
                &sql,
                &format!("\n{tail}"),
            );
            return;
        }

        self.piece_of_query = self.ended.len();
        if head.is_empty() {
            self.more("model");
        } else {
            self.more(&format!("{} || model || '{tail}'", Postgres.literal(head)));
        }
    }

    pub fn execute_query(&mut self, head: &str, query: &Query) {
        self.start("execute ");
        self.query(head, query);
        self.more(";\n");
    }

    /// Runs a statement of ours, which may quote the user's config.
    pub fn execute(&mut self, statement: &str) {
        self.execute_sql(&standard::quoting_config(&Postgres, statement));
    }

    pub fn execute_sql(&mut self, sql: &Sql) {
        self.start("execute ");
        self.text(Quote::Sql, sql);
        self.more(";\n");
    }

    /// Keeps what the templates read of a query's first row in the array `fetched_<number>`, which
    /// stays NULL if there is no row.
    pub fn fetch(&mut self, fetch: &Fetch) {
        let variable = format!("fetched_{}", fetch.number);
        let columns: Vec<String> = (1..=fetch.width).map(|at| format!("c{at}")).collect();
        let readings: Vec<String> = fetch
            .readings
            .iter()
            .map(|(column, reading)| self.reading(&format!("c{}", column + 1), reading))
            .collect();

        let head = Sql::from(format!("with asked ({}) as (\n", columns.join(", ")));
        let tail = format!(
            "\n) select array[{}]::text[] from asked limit 1",
            readings.join(", ")
        );

        self.declare(&variable, "text[]");
        self.start("execute ");
        self.text(Quote::Sql, &head.then(&fetch.sql));
        self.more(&format!(
            " || {} into {variable};\n",
            dollar_quoted("sql", &tail)
        ));
    }

    /// An expression for a cell as a template would read it.
    fn reading(&self, cell: &str, reading: &Reading) -> String {
        let as_text = || format!("{}({cell})", self.routine(Name::AsText));

        match reading {
            Reading::Text => as_text(),
            Reading::String => format!(
                "case when {} = 'string'\n      then {} end",
                type_of(cell),
                as_text()
            ),
            Reading::Type => type_of(cell),
            Reading::Edited(text, Operator::Trim) => stripped(&self.reading(cell, text)),
            // In some locales, even a letter of ASCII has another case than in Python.
            Reading::Edited(text, edit) => edited(
                &format!(r#"{} collate "C""#, self.reading(cell, text)),
                edit,
            ),
            Reading::IsAmong(text, texts) => {
                let text = self.reading(cell, text);
                format!(
                    "\n    ({text} collate \"C\" = any ({}))::text",
                    array(texts)
                )
            }
            Reading::Time(format) => formatted(&format!("{cell}::timestamp"), format),
            Reading::IsNone => format!("{}::text", is_none(cell)),
            // An empty array is true, since a template gets its JSON text.
            Reading::IsFalse => {
                format!(r#"coalesce(to_jsonb({cell}) in ('0', 'false', '""', 'null'), true)::text"#)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_letter_in_a_time_format_is_no_field() {
        assert_eq!(
            formatted("t", r#"%Y-%mD""#),
            r#"to_char(t, E'YYYY-MM"D""\\""')"#
        );
    }
}
