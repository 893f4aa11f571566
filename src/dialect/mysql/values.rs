//! Conditions on MySQL, and statements whose text is settled at run time.

use super::session::{Session, applies};
use super::text::{self, lower_case_list};
use super::{MySql, references};
use crate::dialect::flat::{SAYING, concatenated, pieces_of_line};
use crate::dialect::script::time_format;
use crate::dialect::{Dialect, standard};
use crate::ir::{
    Condition, Edit, Fetch, Operator, Placeholder, Question, Reading, Segment, Sql, UserSql,
    WorkTable,
};

/// The run's start time in 26 characters, a space, and its id. A script that runs alone has its own.
const RUN: &str = "coalesce(@delsert_run, @delsert_own_run)";

/// The condition as SQL.
pub(super) fn test(condition: Condition) -> String {
    let not = if condition.holds { "" } else { "not " };
    match condition.question {
        Question::Stored if condition.holds => "@later".to_owned(),
        Question::Stored => "not @later".to_owned(),
        Question::NoRows { fetch } => format!("@fetched_{fetch} is {not}null"),
        Question::Result { .. } => "null".into(),
        Question::Reading { fetch, reading } => {
            format!("{not}({} <=> '1')", fetched(fetch, reading))
        }
    }
}

/// A fetch keeps its readings in one variable, as a JSON array.
fn fetched(fetch: usize, reading: usize) -> String {
    format!("cast(json_unquote(json_extract(@fetched_{fetch}, '$[{reading}]')) as char)")
}

/// An expression for a time in a `strftime` format.
/// <https://dev.mysql.com/doc/refman/8.4/en/date-and-time-functions.html#function_date-format>
fn formatted(time: &str, format: &str) -> String {
    let fields = ["%Y", "%m", "%d", "%H", "%i", "%s", "%f"];
    let format = time_format(format, fields, |c| c.to_string().replace('%', "%%"));
    format!("date_format({time}, {})", MySql.literal(&format))
}

/// See [`Reading::Type`]. A number, a time and a blob have the character set `binary`, and their
/// text tells them apart. MySQL's booleans are numbers.
fn type_of(cell: &str) -> String {
    format!(
        "case when {cell} is null then 'none' when charset({cell}) <> 'binary' then 'string'\n    \
         when cast({cell} as char) regexp '^[0-9]{{4}}-[0-9]{{2}}-' then 'time'\n    \
         when cast({cell} as char) regexp '^-?[0-9][-+.e0-9]*$' then 'number' else 'string' end"
    )
}

/// An expression for the text that a template gets by reading a cell in this way.
fn read(cell: &str, reading: &Reading) -> String {
    let printed = format!("coalesce(cast({cell} as char), 'None')");
    match reading {
        Reading::Text => printed,
        Reading::String => format!("if({} = 'string', {printed}, null)", type_of(cell)),
        Reading::Type => type_of(cell),
        Reading::Edited(text, Operator::Lower) => format!("lower({})", read(cell, text)),
        Reading::Edited(text, Operator::Upper) => format!("upper({})", read(cell, text)),
        Reading::Edited(text, _) => {
            format!(
                "regexp_replace({}, '^[[:space:]]+|[[:space:]]+$', '')",
                read(cell, text)
            )
        }
        // Bytes have no collation, and no padding.
        Reading::IsAmong(text, texts) => {
            let texts: Vec<String> = texts.iter().map(|it| MySql.literal(it)).collect();
            format!(
                "if(cast({} as binary)\n    in ({}), '1', '0')",
                read(cell, text),
                texts.join(", ")
            )
        }
        Reading::Time(format) => formatted(cell, format),
        Reading::IsNone => format!("if({cell} is null, '1', '0')"),
        // A number has the character set `binary`. That tells 0 from '0', which Python takes as true.
        Reading::IsFalse => format!(
            "if({cell} is null or length({cell}) = 0\n    \
             or charset({cell}) = 'binary' and cast({cell} as char) regexp '^-?0([.]0*)?$', '1', '0')"
        ),
    }
}

impl Session<'_> {
    /// An expression for the text that takes a placeholder's place.
    fn value(&mut self, placeholder: Placeholder) -> String {
        self.needs.reads_run |=
            matches!(placeholder, Placeholder::RunId | Placeholder::RunStart(_));

        match placeholder {
            Placeholder::Fetched { fetch, reading } => fetched(fetch, reading),
            Placeholder::RunId => format!("substr({RUN}, 28)"),
            Placeholder::RunStart(format) => formatted(&format!("left({RUN}, 26)"), &format),
            // Planning refuses microbatch on this engine.
            Placeholder::BatchStart(_)
            | Placeholder::Result(_)
            | Placeholder::BatchEnd(_)
            | Placeholder::PeriodStart(..) => "null".into(),
            Placeholder::Changed { columns, except } => self.changed(&columns, &except),
        }
    }

    /// See [`Placeholder::Changed`].
    fn changed(&self, columns: &[String], except: &[String]) -> String {
        let is_checked = if columns.is_empty() {
            let names = lower_case_list(except.iter().map(String::as_str));
            format!("not in ({names})")
        } else {
            // If a listed column is missing, the text is NULL and the statement fails.
            let names = lower_case_list(columns.iter().map(String::as_str));
            format!("in ({names}) having count(*) = {}", columns.len())
        };

        let values = [
            ("differs", &*MySql.literal(&MySql.differs("t.?", "s.?"))),
            ("brought", &self.work_columns(WorkTable::Batch)),
            ("is_checked", &is_checked),
        ];
        self.out.text("changed", &values)
    }

    /// An expression for the text of a statement of ours, with its slots filled.
    pub(super) fn text_of(&mut self, statement: &str) -> String {
        self.text_of_sql(&standard::quoting_config(
            &MySql,
            &text::narrowed(statement),
        ))
    }

    pub(super) fn text_of_sql(&mut self, sql: &Sql) -> String {
        self.edited_text_of(sql, |_| vec![])
    }

    /// As [`Session::text_of_sql`], with edits to the user's SQL.
    pub(super) fn edited_text_of(
        &mut self,
        sql: &Sql,
        edits: impl Fn(&UserSql) -> Vec<Edit>,
    ) -> String {
        let segments = sql.edited_segments(|theirs| {
            let mut edits = edits(theirs);
            if self.redirects {
                edits.extend(references::redirect(theirs, &self.out.plan.relation));
            }
            edits
        });

        let mut arguments = vec![];
        for segment in segments {
            if let Segment::Text(piece) = &segment {
                arguments.extend(text::arguments(piece));
            } else {
                let literal = |piece: &str| MySql.literal(piece);
                let value = |placeholder| self.value(placeholder);
                arguments.extend(concatenated(&MySql, vec![segment], literal, value));
            }
        }
        text::concat(&arguments)
    }

    /// The first item of no rows prints as nothing, and so does NULL in `concat_ws`.
    pub(super) fn say(&mut self, when: &[Condition], line: &Sql) {
        let pieces = pieces_of_line(&MySql, line, |placeholder| self.value(placeholder));
        self.explain(SAYING);
        let applies = applies(when);
        self.out.sql(&format!(
            "select concat_ws('', {pieces}) as message from dual where {applies}"
        ));
    }

    /// Sets the fetch's variable to the readings of its first row, or to NULL if it has none.
    pub(super) fn fetch(&mut self, when: &[Condition], fetch: &Fetch) {
        let variable = format!("@fetched_{}", fetch.number);
        let columns: Vec<String> = (1..=fetch.width).map(|at| format!("c{at}")).collect();

        let mut cells = vec![];
        let mut has_cast = fetch.sql.findings().has_cast;
        for (column, reading) in &fetch.readings {
            cells.push(read(&format!("c{}", column + 1), reading));
            has_cast |= !matches!(reading, Reading::Time(_) | Reading::IsNone);
        }

        let columns = columns.join(", ");
        let cells = cells.join(",\n  ");
        let head = format!("set {variable} = (with asked ({columns}) as (\n");
        let tail = format!("\n) select json_array({cells}) from asked limit 1)");
        let assignment = Sql::from(&fetch.sql).between(&head, &tail);

        self.explain("Read the values that the template asks for.");
        self.out.sql(&format!("set {variable} = null"));
        if has_cast {
            self.assign_strictly(when, &assignment);
        } else {
            self.run_sql(when, &assignment);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_format_is_translated() {
        assert_eq!(
            formatted("t", "%H:%M:%S 100%%"),
            "date_format(t, '%H:%i:%s 100%%')"
        );
    }
}
