//! Conditions, and queries whose text is settled at run time.

use super::DuckDb;
use super::steps::{Batches, Transaction};
use super::text;
use crate::dialect::Dialect;
use crate::dialect::flat::{all_of, concatenated};
use crate::dialect::script::dollar_tag;
use crate::ir::{Condition, Fetch, Guarded, Piece, Placeholder, Query, Question, Reading, Sql};

/// A script that runs alone is its own run.
const RUN: &str = "coalesce(getvariable('delsert_run'), getvariable('delsert_own_run'))";
pub(super) const OWN_RUN: &str = "set variable delsert_own_run = strftime(make_timestamp(epoch_us(now())), '%Y-%m-%d %H:%M:%S.%f ') || uuid()";

pub(super) fn test(condition: Condition) -> String {
    let [is, equals] = if condition.holds {
        ["is", "="]
    } else {
        ["is not", "<>"]
    };
    match condition.question {
        Question::Stored => format!("getvariable('delsert_kind') {equals} 'table'"),
        Question::NoRows { fetch } => format!("getvariable('delsert_fetched_{fetch}') {is} null"),
        Question::Reading { fetch, reading } => {
            format!(
                "coalesce(getvariable('delsert_fetched_{fetch}')[{}], '') {equals} 'true'",
                reading + 1
            )
        }
    }
}

pub(super) fn run_start() -> String {
    format!("left({RUN}, 26)::timestamp")
}

fn compares_versions(sql: &Sql) -> bool {
    sql.pieces()
        .iter()
        .any(|piece| matches!(piece, Piece::Value(Placeholder::Changed { .. }, _)))
}

impl Transaction<'_> {
    fn value(&mut self, placeholder: Placeholder) -> String {
        let formatted =
            |time: &str, format: &str| format!("strftime({time}, {})", DuckDb.literal(format));
        self.reads_run |= matches!(placeholder, Placeholder::RunId | Placeholder::RunStart(_));
        match placeholder {
            Placeholder::Fetched { fetch, reading } => {
                format!(
                    "coalesce(getvariable('delsert_fetched_{fetch}')[{}], \
                     error('a query that this script depends on gave no value'))",
                    reading + 1
                )
            }
            Placeholder::RunId => format!("substr({RUN}, 28)"),
            Placeholder::RunStart(format) => formatted(&run_start(), &format),
            Placeholder::BatchStart(format) => formatted("batch_start", &format),
            Placeholder::BatchEnd(format) => formatted("batch_end", &format),
            Placeholder::Changed { columns, except } => {
                let listed = |names: &[String]| {
                    names
                        .iter()
                        .map(|name| DuckDb.literal(&name.to_lowercase()))
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                let checked = match columns.is_empty() {
                    true => format!(
                        "select name from pragma_table_info('temp.main.delsert_batch') where lower(name) not in ({})",
                        listed(&except)
                    ),
                    false => format!("select unnest([{}]) as name", listed(&columns)),
                };
                self.out.text(
                    "changed",
                    &[
                        ("checked", &checked),
                        ("target_text", &DuckDb.literal(&self.out.target())),
                    ],
                )
            }
        }
    }

    /// An expression for the text of a query.
    fn text_of(&mut self, sql: &Sql) -> String {
        let whole = sql.to_string();
        let tag = dollar_tag("model", |tag| whole.contains(tag));
        let text = concatenated(
            &DuckDb,
            sql.clone().between("\n", "\n").segments(),
            |piece| format!("{tag}{piece}{tag}"),
            |placeholder| self.value(placeholder),
        )
        .join(" || ");
        match self.batches {
            Some(batches) => {
                let kept = self.rows_of_batch(batches);
                self.out.text(
                    "each_batch",
                    &[("text", &text), ("period", batches.period), ("kept", &kept)],
                )
            }
            None => text,
        }
    }

    /// An expression for the text of a condition: the row is one that its own batch loads.
    fn rows_of_batch(&self, batches: Batches) -> String {
        let Some(event_time) = batches.event_time else {
            return "'true'".into();
        };
        let column = DuckDb.literal(event_time);
        let between = |start: &str, end: &str| {
            self.out.text(
                "between",
                &[("column", &column), ("start", start), ("end", end)],
            )
        };

        let own = between("batch_start", "batch_end");
        if !batches.makes_table {
            return own;
        }

        // As in dbt, the batch that makes the table keeps every row that no later batch replaces.
        let window_end = format!(
            "getvariable('delsert_batches')[-1] + interval 1 {}",
            batches.period
        );
        let later = between("batch_end", &window_end);
        format!(
            "if(batch_start = getvariable('delsert_batches')[1], '(' || {later} || ') is not true',\n  {own})"
        )
    }

    /// A query that gives the rows of the alternative that applies, and `otherwise` if `when` does not hold.
    /// `None` for `otherwise` means no rows, and that the query can be bound all the same.
    pub fn chosen(&mut self, when: &[Condition], query: &Query, otherwise: Option<&str>) -> String {
        let branches: Vec<Guarded<Sql>> = query
            .iter()
            .map(|branch| branch.with(self.out.standard.select(&branch.item)))
            .collect();
        self.chosen_sql(when, &branches, otherwise)
    }

    /// As [`Self::chosen`], for branches that are written already.
    pub fn chosen_sql(
        &mut self,
        when: &[Condition],
        query: &[Guarded<Sql>],
        otherwise: Option<&str>,
    ) -> String {
        if let [only] = query
            && self.batches.is_none()
            && let Some(fixed) = only.item.fixed()
        {
            let Some(condition) = all_of(when, test) else {
                return fixed;
            };
            if otherwise.is_none() || text::has_open_pivot(&only.item) {
                return format!("select * from (\n{fixed}\n) where {condition}");
            }
        }

        let mut cases: Vec<(String, String)> = vec![];
        for Guarded { when: own, item } in query {
            cases.push((
                all_of(&[when, own].concat(), test).unwrap_or("true".into()),
                self.text_of(item),
            ));
        }
        // An empty work table needs no columns of its own, but the steps after it must bind.
        let fallback = otherwise.map_or_else(
            || DuckDb.literal(&format!("from {} limit 0", self.out.target())),
            |sql| DuckDb.literal(sql),
        );
        let text = match &cases[..] {
            [(condition, text)] if condition == "true" => text.clone(),
            // Rows that are matched on a first build are none, so the query itself can be bound.
            [(_, text)] if query.iter().any(|it| compares_versions(&it.item)) => text.clone(),
            _ => format!(
                "case{} else {fallback} end",
                cases
                    .iter()
                    .map(|(condition, text)| format!("\n  when {condition} then {text}"))
                    .collect::<String>()
            ),
        };
        self.out.statement(
            "set variable delsert_query = {{query}}",
            &[("query", &text)],
        );
        "from query(getvariable('delsert_query'))".into()
    }

    pub fn fetch(&mut self, when: &[Condition], fetch: &Fetch) {
        let printed = |cell: &str| {
            format!(
                "coalesce(if(typeof({cell}) = 'BOOLEAN', replace(replace({cell}::varchar, 't', 'T'), 'f', 'F'), \
                 {cell}::varchar), 'None')"
            )
        };
        let reading =
            |(column, reading): &(usize, Reading)| match (format!("c{}", column + 1), reading) {
                (cell, Reading::Text) => printed(&cell),
                (cell, Reading::Trimmed) => format!(
                    "trim({}, ' ' || chr(9) || chr(10) || chr(13))",
                    printed(&cell)
                ),
                (cell, Reading::Time(format)) => {
                    format!("strftime({cell}::timestamp, {})", DuckDb.literal(format))
                }
                (cell, Reading::IsNone) => format!("({cell} is null)::varchar"),
                (cell, Reading::IsFalse) => format!(
                    "coalesce(if(typeof({cell}) = 'VARCHAR', {cell}::varchar = '', \
                 regexp_full_match({cell}::varchar, 'false|-?0(\\.0*)?')), true)::varchar"
                ),
            };
        let (columns, cells) = (
            (1..=fetch.width)
                .map(|at| format!("c{at}"))
                .collect::<Vec<_>>(),
            fetch.readings.iter().map(reading).collect::<Vec<_>>(),
        );
        let sql = Sql::from(&fetch.sql).between(
            &format!("with asked ({}) as (\n", columns.join(", ")),
            &format!(
                "\n) select [{}]::varchar[] from asked limit 1",
                cells.join(", ")
            ),
        );
        let batches = self.batches.take();
        let query = self.chosen_sql(
            when,
            &[Guarded::always(sql)],
            Some("select null::varchar[]"),
        );
        self.batches = batches;

        // A query that cannot be bound leaves the variable as it was.
        let variable = format!("delsert_fetched_{}", fetch.number);
        self.out.sql(&format!("set variable {variable} = false"));
        self.out
            .sql(&format!("set variable {variable} = ({query})"));
        self.count_if(&format!("typeof(getvariable('{variable}')) <> 'BOOLEAN'"));
    }
}
