//! The terms of an on-run-end hook as PL/pgSQL expressions over the variable `results`.

use rustc_hash::FxHashMap;

use super::Postgres;
use super::block::Block;
use super::routines::Name;
use super::values::{edited, formatted};
use crate::dialect::Dialect;
use crate::dialect::script::dollar_tag;
use crate::ir::{Operator, Placeholder, ResultField, Results, Segment, Sql, Term, TermType};

/// A longer expression is computed once, and kept in the array `figures`. That bounds the depth and
/// the length of those that build on it.
const LONGEST_EXPRESSION: usize = 300;

/// How a term stands in a text.
#[derive(Debug, Clone)]
pub(super) enum Written {
    Value(String),
    Test(String),
}

pub(super) type Expressions = FxHashMap<usize, Written>;

/// What a text is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// It is run, so fetched values are escaped.
    Statement,
    /// It is printed, with fetched values as they are.
    Message,
}

fn type_name(term_type: TermType) -> &'static str {
    match term_type {
        TermType::Bool => "boolean",
        TermType::Integer => "bigint",
        TermType::Float => "float8",
        TermType::Text => "text",
        TermType::Time => "timestamp",
    }
}

fn field(node: &str, field: ResultField) -> String {
    let key = match field {
        ResultField::Status => "status",
        ResultField::StartedAt => "started_at",
        ResultField::FinishedAt => "finished_at",
        ResultField::Seconds => "seconds",
        ResultField::Deleted => "deleted",
        ResultField::Inserted => "inserted",
        ResultField::Failures => "failures",
        ResultField::Message => "message",
    };
    format!("(results -> {} ->> '{key}')", Postgres.literal(node))
}

/// A test that each operand is true or not, as its condition asks.
fn conjunction(conditions: &[(usize, bool)], operands: &[String]) -> String {
    if let [(_, true)] = conditions {
        return operands[0].clone();
    }

    let mut tests = vec![];
    for ((_, holds), sql) in conditions.iter().zip(operands) {
        let negation = if *holds { "" } else { " is not true" };
        tests.push(format!("{sql}{negation}"));
    }
    format!("({})", tests.join(" and "))
}

impl Block<'_> {
    /// Reads the run's rows, all at once.
    pub fn read_results(&mut self, results: &Results) {
        let run_id = self.run_id();
        self.declare("results", "jsonb");
        let home = Postgres.literal(&results.home.name);
        let target = Postgres.literal(&results.home.target);
        self.start_call(
            "results :=",
            Name::ReadResults,
            &[&home, &target, run_id, "array["],
        );
        for (at, node) in results.nodes.iter().enumerate() {
            self.start_item(at, &Postgres.literal(node));
        }
        self.more("]::text[]");
        self.end_call();

        let mut kept = 0;
        for &term in &results.used {
            self.define_term(results, term, &mut kept);
        }
    }

    /// Returns the term's SQL. `kept` counts the expressions in the array `figures`.
    fn define_term(&mut self, results: &Results, number: usize, kept: &mut usize) -> String {
        if let Some(Written::Value(known) | Written::Test(known)) = self.terms.get(&number) {
            return known.clone();
        }
        let (term, term_type) = &results.terms[number];
        let mut operands = vec![];
        for operand in term.operands() {
            operands.push(self.define_term(results, operand, kept));
        }

        let mut sql = self.expression(results, number, &operands);
        if sql.len() > LONGEST_EXPRESSION {
            *kept += 1;
            self.declare("figures", "text[]");
            self.line(&format!("figures[{kept}] := {sql};"));
            sql = format!("figures[{kept}]::{}", type_name(*term_type));
        }
        let written = match term_type {
            TermType::Bool => Written::Test(sql.clone()),
            _ => Written::Value(sql.clone()),
        };
        self.terms.insert(number, written);
        sql
    }

    /// The SQL of a term, in a form that can be an operand without further brackets.
    fn expression(&self, results: &Results, number: usize, operands: &[String]) -> String {
        let (term, term_type) = &results.terms[number];
        match term {
            Term::None | Term::EndOfText | Term::Unknown(..) => "null".into(),
            Term::Bool(truth) => truth.to_string(),
            Term::Number(text) if text.starts_with('-') => format!("({text})"),
            Term::Number(text) => text.clone(),
            Term::Text(text) => Postgres.literal(text),
            Term::Field(node, name) if *term_type == TermType::Text => field(node, *name),
            Term::Field(node, name) => format!("{}::{}", field(node, *name), type_name(*term_type)),
            Term::HasStatus(node, statuses) => {
                format!(
                    "({} in ('{}'))",
                    field(node, ResultField::Status),
                    statuses.join("', '")
                )
            }
            Term::All(conditions) => conjunction(conditions, operands),
            Term::Apply(operator, numbers) => {
                self.applied(operator, operands, results.terms[numbers[0]].1, *term_type)
            }
        }
    }

    /// `input` is the type of the first operand, and `output` that of the outcome.
    fn applied(
        &self,
        operator: &Operator,
        operands: &[String],
        input: TermType,
        output: TermType,
    ) -> String {
        let first = &operands[0];
        let last = &operands[operands.len() - 1];
        let typed = format!("{first}::{}", type_name(input));
        let output = type_name(output);
        let printed = || format!("{}({typed})", self.routine(Name::AsText));

        match operator {
            Operator::Arithmetic('/') => format!("({first}::float8 / nullif({last}, 0))"),
            Operator::Arithmetic(sign) => format!("({first}::{output} {sign} {last})"),
            Operator::Compare("==") => format!("({first} is not distinct from {last})"),
            Operator::Compare(sign) => format!("({first} {sign} {last})"),
            Operator::Either => format!("({first} or {last})"),
            Operator::IsNone => format!("({first} is null)"),
            Operator::Choose => format!("(case when {first} then {} else {last} end)", operands[1]),

            Operator::Round(decimals) => format!("round({first}::numeric, {decimals})::{output}"),
            Operator::Fixed(decimals) => {
                format!("coalesce(round({first}::numeric, {decimals})::text, 'None')")
            }
            Operator::Convert if output == "bigint" => format!("trunc({first})::bigint"),
            Operator::Convert => format!("{first}::{output}"),

            Operator::Print if input == TermType::Time => formatted(first, "%Y-%m-%d %H:%M:%S.%f"),
            Operator::Print if input == TermType::Text => format!("coalesce({first}, 'None')"),
            Operator::Print => printed(),
            Operator::Json if input == TermType::Float => {
                format!("replace({}, 'None', 'null')", printed())
            }
            Operator::Json => format!("coalesce(to_json({typed})::text, 'null')"),
            Operator::Time(format) => formatted(first, format),

            Operator::Concatenate => format!("array_to_string(array[{}], '')", operands.join(", ")),
            Operator::Replace(old, new) => {
                format!(
                    "replace({first}, {}, {})",
                    Postgres.literal(old),
                    Postgres.literal(new)
                )
            }
            Operator::Upper | Operator::Lower | Operator::Trim => edited(first, operator),
            Operator::Length => format!("length({first})"),
            Operator::Start(length) => {
                format!("left({first}, {})", length.min(&(i32::MAX as usize)))
            }
            Operator::DropLastWord => format!("regexp_replace({first}, ' [^ ]*$', '')"),
            Operator::Contains => format!("(strpos({first}, {last}) > 0)"),
        }
    }

    /// The expression for a term that [`Self::read_results`] has defined.
    pub fn term(&self, number: usize) -> String {
        match self.terms.get(&number) {
            Some(Written::Value(sql) | Written::Test(sql)) => sql.clone(),
            None => "null".into(),
        }
    }

    /// Writes a text as a list of its parts, since a long chain of `||` would exhaust the server's
    /// stack. A term that is a test opens a part which counts only if it holds, and the end of that
    /// part is a term that has no expression.
    pub fn listed_text(&mut self, tag: &str, segments: Vec<Segment>, purpose: Purpose) {
        self.more("array_to_string(array[");
        for segment in segments {
            let text = match segment {
                Segment::Text(text) if text.is_empty() => "''".into(),
                Segment::Text(text) => format!("{tag}{text}{tag}"),
                Segment::Value(Placeholder::Result(term), _) => match self.terms.get(&term) {
                    Some(Written::Value(sql)) => format!(", {sql}, "),
                    Some(Written::Test(sql)) => {
                        format!(",\ncase when {sql} then array_to_string(array[")
                    }
                    None => "], '') end, ".into(),
                },
                Segment::Value(Placeholder::Fetched { fetch, reading }, _)
                    if purpose == Purpose::Message =>
                {
                    format!(", fetched_{fetch}[{}], ", reading + 1)
                }
                Segment::Value(placeholder, enclosure) => {
                    format!(", {}, ", self.value(placeholder, enclosure))
                }
            };
            self.more(&text);
        }
        self.more("], '')");
    }

    /// Prints a line, or fails with it.
    pub fn say(&mut self, line: &Sql, fails: bool) {
        let level = if fails { "exception" } else { "info" };
        self.start(&format!("raise {level} '%', "));
        if let Some(text) = line.fixed() {
            self.more(&Postgres.literal(&text));
        } else {
            let whole = line.to_string();
            let tag = dollar_tag("line", |tag| whole.contains(&tag[..tag.len() - 1]));
            self.listed_text(&tag, line.segments(), Purpose::Message);
        }
        self.more(";\n");
    }
}
