//! Conditions, and statements whose text is settled at run time.

use super::MySql;
use super::hooks;
use super::steps::Session;
use crate::dialect::flat::{all_of, concatenated};
use crate::dialect::script::time_format;
use crate::dialect::{Dialect, standard};
use crate::ir::{
    Condition, Edit, Fetch, Placeholder, Query, Question, Reading, Segment, Select, Sql, UserSql,
    WorkTable,
};

const RUN: &str = "coalesce(@delsert_run, @delsert_own_run)";
pub(super) const OWN_RUN: &str = "set @delsert_own_run = concat(date_format(utc_timestamp(6), '%Y-%m-%d %H:%i:%s.%f '), uuid());\n";

pub(super) fn test(condition: Condition) -> String {
    let not = if condition.holds { "" } else { "not " };
    match condition.question {
        Question::Stored => format!("@kind {} 'table'", if condition.holds { "=" } else { "<>" }),
        Question::NoRows { fetch } => format!("@fetched_{fetch} is {not}null"),
        Question::Reading { fetch, reading } => format!("{not}({} <=> '1')", cell(fetch, reading)),
    }
}

fn cell(fetch: usize, reading: usize) -> String {
    format!("cast(json_unquote(json_extract(@fetched_{fetch}, '$[{reading}]')) as char)")
}

fn formatted(time: &str, format: &str) -> String {
    let format = time_format(format, ["%Y", "%m", "%d", "%H", "%i", "%s", "%f"], |c| {
        c.to_string().replace('%', "%%")
    });
    format!("date_format({time}, {})", MySql.literal(&format))
}

impl Session<'_> {
    fn value(&mut self, placeholder: Placeholder) -> String {
        self.reads_run |= matches!(placeholder, Placeholder::RunId | Placeholder::RunStart(_));
        match placeholder {
            Placeholder::Fetched { fetch, reading } => cell(fetch, reading),
            Placeholder::RunId => format!("substr({RUN}, 28)"),
            Placeholder::RunStart(format) => formatted(&format!("left({RUN}, 26)"), &format),
            // Planning refuses microbatch on this engine.
            Placeholder::BatchStart(_) | Placeholder::BatchEnd(_) => "null".into(),
            Placeholder::Changed { columns, except } => {
                let listed = |names: &[String]| {
                    names
                        .iter()
                        .map(|name| MySql.literal(&name.to_lowercase()))
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                let checked = if columns.is_empty() {
                    format!("not in ({})", listed(&except))
                } else {
                    format!("in ({})", listed(&columns))
                };
                let differs = format!(
                    "replace({}, '?', b.quoted)",
                    MySql.literal(&MySql.differs("t.?", "s.?"))
                );
                let complete = if columns.is_empty() {
                    String::new()
                } else {
                    format!(" having count(*) = {}", columns.len())
                };
                // A column that this run added makes every row a new version.
                let is_new = "instr(cast(@added as binary), concat('add ', b.quoted, ' '))";
                format!(
                    "(select group_concat(if({is_new}, 'true', {differs}) separator ' or ')\n  \
                     from {} as b where id {checked}{complete})",
                    self.columns_of(&self.out.work_table(WorkTable::Batch))
                )
            }
        }
    }

    /// An expression for the text of a statement.
    pub fn text_of(&mut self, statement: &str) -> String {
        self.text_of_sql(&standard::quoting_config(&MySql, statement))
    }

    pub fn text_of_sql(&mut self, sql: &Sql) -> String {
        self.edited_text_of(sql, |_| vec![])
    }

    /// As [`Self::text_of_sql`], with edits to the user's SQL.
    pub fn edited_text_of(&mut self, sql: &Sql, edits: impl Fn(&UserSql) -> Vec<Edit>) -> String {
        let relation = &self.out.plan.relation;
        let redirects = self.redirects;
        let segments = sql.edited_segments(|theirs| {
            let mut edits = edits(theirs);
            if redirects {
                edits.extend(hooks::mark_references(theirs, relation));
            }
            edits
        });
        let is_one_string =
            matches!(&segments[..], [Segment::Text(text)] if !hooks::has_marks(text));

        let quoted = |piece: &str| hooks::fill_references(&MySql.literal(piece), relation);
        let arguments = concatenated(&MySql, segments, quoted, |placeholder| {
            self.value(placeholder)
        })
        .join(", ");
        if is_one_string {
            arguments
        } else {
            format!("concat({arguments})")
        }
    }

    fn text_of_query(&mut self, head: &str, query: &Select) -> String {
        let sql = self.out.standard.select(query);
        self.text_of_sql(&sql.between(&format!("{head}\n"), "\n"))
    }

    /// An expression for `head` followed by the alternative that applies.
    pub fn chosen(&mut self, head: &str, query: &Query) -> String {
        if let [only] = &query[..] {
            return if self.shared_query == Some(&only.item) {
                if head.is_empty() {
                    "@model".into()
                } else {
                    format!("concat({}, @model)", MySql.literal(head))
                }
            } else {
                self.text_of_query(head, &only.item)
            };
        }
        let cases = query.iter().map(|it| {
            format!(
                "\n  when {} then {}",
                all_of(&it.when, test).unwrap_or("true".into()),
                self.text_of_query(head, &it.item)
            )
        });
        format!("case{} end", cases.collect::<String>())
    }

    pub fn fetch(&mut self, when: &[Condition], fetch: &Fetch) {
        let reading = |(column, reading): &(usize, Reading)| match (
            format!("c{}", column + 1),
            reading,
        ) {
            (cell, Reading::Text) => format!("coalesce(cast({cell} as char), 'None')"),
            (cell, Reading::Trimmed) => {
                format!(
                    "regexp_replace(coalesce(cast({cell} as char), 'None'), '^[[:space:]]+|[[:space:]]+$', '')"
                )
            }
            (cell, Reading::Time(format)) => formatted(&cell, format),
            (cell, Reading::IsNone) => format!("if({cell} is null, '1', '0')"),
            (cell, Reading::IsFalse) => format!(
                "if({cell} is null or length({cell}) = 0 \
                 or charset({cell}) = 'binary' and cast({cell} as char) regexp '^-?0([.]0*)?$', '1', '0')"
            ),
        };
        let (columns, cells) = (
            (1..=fetch.width)
                .map(|at| format!("c{at}"))
                .collect::<Vec<_>>(),
            fetch.readings.iter().map(reading).collect::<Vec<_>>(),
        );
        self.out
            .sql(&format!("set @fetched_{} = null", fetch.number));
        let head = format!(
            "set @fetched_{} = (with asked ({}) as (\n",
            fetch.number,
            columns.join(", ")
        );
        let tail = format!(
            "\n) select json_array({}) from asked limit 1)",
            cells.join(", ")
        );
        let assignment = Sql::from(&fetch.sql).between(&head, &tail);
        let is_cast = |(_, reading): &(usize, Reading)| {
            matches!(reading, Reading::Text | Reading::Trimmed | Reading::IsFalse)
        };
        if fetch.readings.iter().any(is_cast) || fetch.sql.findings().has_cast {
            self.assign_strictly(when, &assignment);
        } else {
            self.run_sql(when, &assignment);
        }
    }
}
