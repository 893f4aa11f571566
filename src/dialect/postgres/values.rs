//! SQL text as PL/pgSQL expressions, with its placeholders filled at run time.

use super::block::{self, Block};
use super::{Postgres, dollar_quoted};
use crate::dialect::script::{dollar_tag, time_format};
use crate::dialect::{Dialect, Part};
use crate::ir::{Enclosure, Fetch, Piece, Placeholder, Query, Reading, has_placeholders, pieces};

const RUN: &str = "constant text := coalesce(nullif(current_setting('delsert.run', true), ''),\n    \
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
        self.declare("run", RUN);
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
                    "pg_temp.delsert_changed(target, {}, {})",
                    array(columns),
                    array(except)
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
            "pg_temp.delsert_paste({value}, {}, {backslashes})",
            Postgres.literal(&quote)
        )
    }

    /// Writes an expression for `head`, `sql` and `tail`. `sql` is the user's query if `word` is `model`.
    pub fn text(&mut self, word: &str, [head, sql, tail]: [&str; 3]) {
        let tag = dollar_tag(word, |tag| {
            [head, sql, tail].iter().any(|text| text.contains(tag))
        });
        self.body.push(&tag);
        self.body.push(head);
        for piece in if has_placeholders(sql) {
            pieces(sql, Postgres.syntax())
        } else {
            vec![Piece::Text(sql)]
        } {
            match piece {
                Piece::Text(text) if word == "model" => {
                    self.body.parts.push(Part::Query(text.into()))
                }
                Piece::Text(text) => self.body.push(text),
                Piece::Value(placeholder, enclosure) => {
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
            [only] => self.text("model", [&format!("{head}(\n"), &only.item, "\n)"]),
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
                    self.text("model", [&format!("{head}(\n"), &alternative.item, "\n)"]);
                }
                self.body.push(" end");
            }
        }
    }

    pub fn execute(&mut self, sql: &str) {
        self.start("execute ");
        self.text("sql", ["", sql, ""]);
        self.body.push(";\n");
    }

    pub fn fetch(&mut self, fetch: &Fetch) {
        let reading =
            |(column, reading): &(usize, Reading)| match (format!("c{}", column + 1), reading) {
                (cell, Reading::Text) => format!("pg_temp.delsert_as_text({cell})"),
                (cell, Reading::Trimmed) => {
                    format!("btrim(pg_temp.delsert_as_text({cell}), E' \\t\\n\\r')")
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
            [&format!("with asked ({columns}) as (\n"), &fetch.sql, ""],
        );
        self.more(&format!(
            " || {} into {name};\n",
            dollar_quoted("sql", &select)
        ));
    }
}
