//! Conditions and values that only the run knows. They are kept in variables.
//!
//! See <https://duckdb.org/docs/stable/sql/statements/set_variable>.

use super::transaction::Transaction;
use super::{DuckDb, lowercase_list};
use crate::dialect::flat::{all_of, and, pieces_of_line};
use crate::dialect::{Dialect, standard};
use crate::ir::{Condition, Fetch, Operator, Placeholder, Question, Reading, Sql};

/// The run's start time in 26 characters, a space and its id. A script that runs alone is its own
/// run.
const RUN: &str = "coalesce(getvariable('delsert_run'), getvariable('delsert_own_run'))";

pub(super) const OWN_RUN: &str = "set variable delsert_own_run = \
    strftime(make_timestamp(epoch_us(now())), '%Y-%m-%d %H:%M:%S.%f ') || uuid()";

pub(super) fn run_start() -> String {
    format!("left({RUN}, 26)::timestamp")
}

/// The conditions as one, which is `true` if there are none.
pub(super) fn condition_of(when: &[Condition]) -> String {
    all_of(when, test).unwrap_or_else(|| "true".into())
}

/// The conditions as a WHERE clause, if there are any.
pub(super) fn filter(when: &[Condition]) -> String {
    match all_of(when, test) {
        Some(condition) => format!(" where {condition}"),
        None => String::new(),
    }
}

/// The conditions as more of a WHERE clause.
pub(super) fn narrowing(when: &[Condition]) -> String {
    and(all_of(when, test))
}

pub(super) fn test(condition: Condition) -> String {
    let is = if condition.holds { "is" } else { "is not" };
    let equals = if condition.holds { "=" } else { "<>" };

    match condition.question {
        Question::Stored => format!("getvariable('delsert_kind') {equals} 'table'"),
        Question::NoRows { fetch } => format!("getvariable('delsert_fetched_{fetch}') {is} null"),
        Question::Result { .. } => "null".into(),
        Question::Reading { fetch, reading } => {
            format!("coalesce({}, '') {equals} 'true'", fetched(fetch, reading))
        }
    }
}

/// A fetch's variable is a list with a text for each of its readings, or NULL if it had no rows.
fn fetched(fetch: usize, reading: usize) -> String {
    format!("getvariable('delsert_fetched_{fetch}')[{}]", reading + 1)
}

fn formatted(time: &str, format: &str) -> String {
    format!("strftime({time}, {})", DuckDb.literal(format))
}

/// An expression for the text that Python would print for a cell.
fn printed(cell: &str) -> String {
    let capitalized = format!("replace(replace({cell}::varchar, 't', 'T'), 'f', 'F')");
    format!("coalesce(if(typeof({cell}) = 'BOOLEAN',\n    {capitalized}, {cell}::varchar), 'None')")
}

/// See [`Reading::Type`].
fn type_of(cell: &str) -> String {
    format!(
        "case when {cell} is null then 'none' when typeof({cell}) = 'BOOLEAN' then 'boolean'\n    \
         when typeof({cell}) similar to 'DATE|TIMESTAMP[A-Z_ ]*' then 'time'\n    \
         when typeof({cell}) similar to '[A-Z]*INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL[(0-9,)]*' then 'number'\n    \
         else 'string' end"
    )
}

/// An expression for the text of one reading of a cell.
fn read(cell: &str, reading: &Reading) -> String {
    match reading {
        Reading::Text => printed(cell),
        Reading::String => format!("if({} = 'string', {cell}::varchar, null)", type_of(cell)),
        Reading::Type => type_of(cell),
        Reading::Edited(text, Operator::Lower) => format!("lower({})", read(cell, text)),
        Reading::Edited(text, Operator::Upper) => format!("upper({})", read(cell, text)),
        Reading::Edited(text, _) => {
            // All that Python takes for space.
            let spaces = r"[\pZ\t-\r\x1c-\x1f\x85]+";
            let text = read(cell, text);
            format!("regexp_replace({text},\n    '^{spaces}|{spaces}$', '', 'g')")
        }
        // Bytes have no collation.
        Reading::IsAmong(text, texts) => {
            let encoded = |it: &String| format!("encode({})", DuckDb.literal(it));
            let texts: Vec<String> = texts.iter().map(encoded).collect();
            format!(
                "(encode({})\n    in ({}))::varchar",
                read(cell, text),
                texts.join(", ")
            )
        }
        Reading::Time(format) => formatted(&format!("{cell}::timestamp"), format),
        Reading::IsNone => format!("({cell} is null)::varchar"),
        Reading::IsFalse => {
            let is_empty = format!("{cell}::varchar = ''");
            let is_zero = format!(r"regexp_full_match({cell}::varchar, 'false|-?0(\.0*)?')");
            format!(
                "coalesce(if(typeof({cell}) = 'VARCHAR', {is_empty},\n    {is_zero}), true)::varchar"
            )
        }
    }
}

impl Transaction<'_> {
    /// An expression for the text of a placeholder.
    pub fn value(&mut self, placeholder: Placeholder) -> String {
        self.reads_run |= matches!(placeholder, Placeholder::RunId | Placeholder::RunStart(_));

        match placeholder {
            Placeholder::Fetched { fetch, reading } => {
                let failure = "error('a query that this script depends on gave no value')";
                format!("coalesce({},\n    {failure})", fetched(fetch, reading))
            }
            // The compile refuses a hook that needs one.
            Placeholder::Result(_) => "null".into(),
            Placeholder::RunId => format!("substr({RUN}, 28)"),
            Placeholder::RunStart(format) => formatted(&run_start(), &format),
            Placeholder::BatchStart(format) => formatted("batch_start", &format),
            Placeholder::BatchEnd(format) => formatted("batch_end", &format),
            Placeholder::PeriodStart(period, format) => {
                self.reads_run = true;
                formatted(&standard::period_start(period, &run_start()), &format)
            }
            Placeholder::Changed { columns, except } => self.has_changed(&columns, &except),
        }
    }

    /// An expression for the text of a snapshot's condition: one of `columns` has changed. With
    /// none listed, all the batch's columns count but those of `except`.
    fn has_changed(&self, columns: &[String], except: &[String]) -> String {
        let checked = if columns.is_empty() {
            let batch = "pragma_table_info('temp.main.delsert_batch')";
            let except = lowercase_list(except);
            format!("select name from {batch}\n    where lower(name) not in ({except})")
        } else {
            format!("select unnest([{}]) as name", lowercase_list(columns))
        };

        self.out.text("changed", &[("checked", &checked)])
    }

    /// The first item of no rows prints as nothing, and so does NULL in `concat`.
    pub fn say(&mut self, when: &[Condition], line: &Sql) {
        let pieces = pieces_of_line(&DuckDb, line, |placeholder| match placeholder {
            Placeholder::Fetched { fetch, reading } => fetched(fetch, reading),
            other => self.value(other),
        });
        self.out.sql(&format!(
            "select concat({pieces}) as message{}",
            filter(when)
        ));
    }

    pub fn fetch(&mut self, when: &[Condition], fetch: &Fetch) {
        let columns: Vec<String> = (1..=fetch.width).map(|at| format!("c{at}")).collect();
        let mut cells = vec![];
        for (column, reading) in &fetch.readings {
            cells.push(read(&format!("c{}", column + 1), reading));
        }

        let head = format!("with asked ({}) as (\n", columns.join(", "));
        let cells = cells.join(",\n  ");
        let tail = format!("\n) select [{cells}]::varchar[]\nfrom asked limit 1");
        let sql = Sql::from(&fetch.sql).between(&head, &tail);
        let query = self.chosen_once(when, sql, "select null::varchar[]");

        // A query that cannot be bound leaves the variable as it was, and that is how it shows.
        let variable = format!("delsert_fetched_{}", fetch.number);
        self.out.sql(&format!("set variable {variable} = false"));
        self.out
            .sql(&format!("set variable {variable} = ({query})"));
        self.count_if(&format!("typeof(getvariable('{variable}')) <> 'BOOLEAN'"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::FIRST_BUILD;

    #[test]
    fn conditions_are_joined_and_none_is_true() {
        let has_rows = Condition {
            question: Question::NoRows { fetch: 2 },
            holds: false,
        };
        assert_eq!(
            condition_of(&[FIRST_BUILD, has_rows]),
            "getvariable('delsert_kind') <> 'table' and getvariable('delsert_fetched_2') is not null"
        );
        assert_eq!(condition_of(&[]), "true");
    }
}
