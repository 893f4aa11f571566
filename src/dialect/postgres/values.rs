//! SQL text as PL/pgSQL expressions, with its placeholders filled at run time.

use super::block::{self, Block};
use super::routines::Name;
use super::{Postgres, dollar_quoted};
use crate::dialect::script::{dollar_tag, time_format};
use crate::dialect::{Dialect, Part, standard};
use crate::ir::{Enclosure, Fetch, Placeholder, Query, Reading, Segment, Sql};

const RUN: &str = "coalesce(nullif(current_setting('delsert.run', true), ''),\n    \
                   to_char(now() at time zone 'utc', 'YYYY-MM-DD HH24:MI:SS.US ') || gen_random_uuid())";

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

fn formatted(time: &str, format: &str) -> String {
    let literal = |c: char| {
        if " -:./+".contains(c) {
            c.to_string()
        } else {
            format!("\"{}{c}\"", if "\"\\".contains(c) { "\\" } else { "" })
        }
    };
    format!(
        "to_char({time}, {})",
        Postgres.literal(&time_format(
            format,
            ["YYYY", "MM", "DD", "HH24", "MI", "SS", "US"],
            literal
        ))
    )
}

impl Block<'_> {
    /// The run's start, in UTC.
    pub fn run_start(&mut self) -> &'static str {
        self.reads_run = true;
        self.declare_constant("run", RUN);
        "left(run, 26)::timestamp"
    }

    fn value(&mut self, placeholder: Placeholder, enclosure: Enclosure) -> String {
        let value = match placeholder {
            Placeholder::Fetched { fetch, reading } => format!("fetched_{fetch}[{}]", reading + 1),
            Placeholder::RunStart(format) => return formatted(self.run_start(), &format),
            Placeholder::BatchStart(format) => return formatted("batch_start", &format),
            Placeholder::BatchEnd(format) => return formatted("batch_end", &format),
            Placeholder::Changed { columns, except } => {
                return format!(
                    "{changed}(target, {}, {})",
                    array(columns),
                    array(except),
                    changed = self.routine(Name::Changed)
                );
            }
            Placeholder::RunId => {
                self.run_start();
                return "substr(run, 28)".into();
            }
        };
        let (quote, backslashes) = match enclosure {
            Enclosure::Nothing => (String::new(), false),
            Enclosure::DollarQuotes => ("$".into(), false),
            Enclosure::Quotes { quote, backslashes } => (quote.into(), backslashes),
        };
        format!(
            "{paste}({value}, {}, {backslashes})",
            Postgres.literal(&quote),
            paste = self.routine(Name::Paste)
        )
    }

    /// Writes an expression for the text of `sql`, which is the user's query if `word` is `model`.
    pub fn text(&mut self, word: &str, sql: &Sql) {
        self.text_between(word, "", sql, "");
    }

    pub fn text_between(&mut self, word: &str, head: &str, sql: &Sql, tail: &str) {
        let whole = format!("{head}{sql}{tail}");
        let tag = dollar_tag(word, |tag| whole.contains(tag));
        self.body.push(&tag);
        self.body.push(head);
        for segment in sql.segments() {
            match segment {
                Segment::Text(text) if word == "model" => self.body.parts.push(Part::Query(text)),
                Segment::Text(text) => self.body.push(&text),
                Segment::Value(placeholder, enclosure) => {
                    let value = self.value(placeholder, enclosure);
                    self.more(&format!("{tag} || {value} || {tag}"));
                }
            }
        }
        self.body.push(tail);
        self.body.push(&tag);
    }

    /// Writes an expression for `head` followed by the alternative that applies, in brackets.
    pub fn query(&mut self, head: &str, query: &Query) {
        match &query[..] {
            [only] if self.shared_query == Some(&only.item) => self.body.push(&format!(
                "{} || model || ')'",
                Postgres.literal(&format!("{head}("))
            )),
            [only] => self.text_between(
                "model",
                &format!("{head}(\n"),
                &self.standard.select(&only.item),
                "\n)",
            ),
            several => {
                self.body.push("case");
                for alternative in several {
                    self.body.push("\n");
                    self.start(&format!(
                        "when {} then ",
                        alternative
                            .when
                            .iter()
                            .map(|it| block::test(*it))
                            .collect::<Vec<_>>()
                            .join(" and ")
                    ));
                    self.text_between(
                        "model",
                        &format!("{head}(\n"),
                        &self.standard.select(&alternative.item),
                        "\n)",
                    );
                }
                self.body.push(" end");
            }
        }
    }

    pub fn execute(&mut self, statement: &str) {
        self.execute_sql(&standard::quoting_config(&Postgres, statement));
    }

    pub fn execute_sql(&mut self, sql: &Sql) {
        self.start("execute ");
        self.text("sql", sql);
        self.body.push(";\n");
    }

    pub fn fetch(&mut self, fetch: &Fetch) {
        let reading =
            |(column, reading): &(usize, Reading)| match (format!("c{}", column + 1), reading) {
                (cell, Reading::Text) => {
                    format!("{as_text}({cell})", as_text = self.routine(Name::AsText))
                }
                (cell, Reading::Trimmed) => {
                    format!(
                        "btrim({as_text}({cell}), E' \\t\\n\\r')",
                        as_text = self.routine(Name::AsText)
                    )
                }
                (cell, Reading::Time(format)) => formatted(&format!("{cell}::timestamp"), format),
                (cell, Reading::IsNone) => format!("({cell} is null)::text"),
                (cell, Reading::IsFalse) => {
                    format!(
                        "coalesce(to_jsonb({cell}) in ('0', 'false', '\"\"', '[]'), true)::text"
                    )
                }
            };
        let (name, columns) = (
            format!("fetched_{}", fetch.number),
            (1..=fetch.width)
                .map(|at| format!("c{at}"))
                .collect::<Vec<_>>()
                .join(", "),
        );
        let select = format!(
            "\n) select array[{}]::text[] from asked limit 1",
            fetch
                .readings
                .iter()
                .map(reading)
                .collect::<Vec<_>>()
                .join(", ")
        );
        self.declare(&name, "text[]");
        self.start("execute ");
        self.text(
            "sql",
            &Sql::from(format!("with asked ({columns}) as (\n")).then(&fetch.sql),
        );
        self.more(&format!(
            " || {} into {name};\n",
            dollar_quoted("sql", &select)
        ));
    }
}
