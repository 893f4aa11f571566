//! One item of `results`, with the fields of dbt's `RunResult`.
//!
//! <https://docs.getdbt.com/reference/dbt-classes#result-objects>

use std::fmt;
use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};
use minijinja::{ErrorKind, State};

use super::terms::Terms;
use crate::ir::{Operator, ResultField, Term, TermType};
use crate::jinja::{Fields, Map, Outcome, Value, bound_method, none, record};
use crate::live::Session;

const FIELDS: [&str; 10] = [
    "status",
    "timing",
    "thread_id",
    "execution_time",
    "adapter_response",
    "message",
    "failures",
    "node",
    "agate_table",
    "batch_results",
];
/// The statuses of a node whose statement came to its end.
const COMPLETED: [&str; 4] = ["success", "pass", "warn", "fail"];

/// What the compile knows of a node of the run.
#[derive(Debug)]
pub struct RunNode {
    pub unique_id: String,
    pub node: Value,
    /// Those that it can have when the hook is reached.
    pub statuses: Vec<&'static str>,
    /// What dbt puts before the engine's message.
    pub error_heading: String,
    pub response: Response,
    /// `None` unless it is a data test.
    pub conditions: Option<TestConditions>,
}

#[derive(Debug)]
pub struct TestConditions {
    pub warn_if: String,
    pub error_if: String,
}

/// What dbt's adapter reports of a node's main statement.
#[derive(Debug, Clone, Copy)]
pub enum Response {
    /// That of a statement with no count of rows.
    Command(&'static str),
    /// A query that gives one row.
    Test,
    /// The message has this before the number of rows.
    Rows(&'static str),
    /// As `Rows`, if there was a table to load into.
    Load(&'static str),
}

/// The terms for the fields of `adapter_response`.
struct ResponseTerms {
    message: usize,
    code: usize,
    rows: usize,
}

#[derive(Debug)]
pub(super) struct NodeResult {
    session: Arc<Session>,
    run: Arc<RunNode>,
}

impl Session {
    pub fn results(self: &Arc<Self>, nodes: &[Arc<RunNode>]) -> Value {
        self.state().reads_results = true;
        let result = |run: &Arc<RunNode>| {
            Value::from_object(NodeResult {
                session: self.clone(),
                run: run.clone(),
            })
        };
        nodes.iter().map(result).collect::<Vec<_>>().into()
    }
}

impl RunNode {
    fn field(&self, terms: &mut Terms, field: ResultField) -> usize {
        let term_type = match field {
            ResultField::Status | ResultField::Message => TermType::Text,
            ResultField::StartedAt | ResultField::FinishedAt => TermType::Time,
            ResultField::Seconds => TermType::Float,
            ResultField::Deleted | ResultField::Inserted | ResultField::Failures => {
                TermType::Integer
            }
        };
        terms.add(Term::Field(self.unique_id.clone(), field), term_type)
    }

    /// The term of the first case that has the node's status, and otherwise none.
    fn by_status(&self, terms: &mut Terms, cases: &[(&[&str], usize)]) -> usize {
        let has_case = |status: &&str| cases.iter().any(|(statuses, _)| statuses.contains(status));
        // If every possible status has a case, the last that can apply needs no test.
        let mut needs_default = self.statuses.iter().all(has_case);

        let mut chosen = terms.none();
        for (statuses, term) in cases.iter().rev() {
            if needs_default && self.statuses.iter().any(|it| statuses.contains(it)) {
                chosen = *term;
                needs_default = false;
            }
            let test = terms.has_status(&self.unique_id, statuses);
            chosen = terms.choose(test, *term, chosen);
        }
        chosen
    }

    fn status(&self, terms: &mut Terms) -> usize {
        match self.statuses[..] {
            [only] => terms.text(only),
            _ => self.field(terms, ResultField::Status),
        }
    }

    fn failures(&self, terms: &mut Terms) -> usize {
        let zero = terms.integer(0);
        let count = match self.conditions {
            Some(_) => self.field(terms, ResultField::Failures),
            None => terms.integer(1),
        };
        self.by_status(terms, &[(&["pass"], zero), (&["warn", "fail"], count)])
    }

    fn message(&self, terms: &mut Terms) -> usize {
        let response = self.response(terms).message;
        let recorded = self.field(terms, ResultField::Message);
        let parts = [terms.text(&self.error_heading), terms.printed(recorded)];
        let error = terms.apply(Operator::Concatenate, &parts, TermType::Text);

        let mut warning = recorded;
        let mut failure = recorded;
        if let Some(conditions) = &self.conditions {
            warning = self.verdict(terms, &format!("warn if {}", conditions.warn_if));
            failure = self.verdict(terms, &format!("fail if {}", conditions.error_if));
        }
        self.by_status(
            terms,
            &[
                (&["success"], response),
                (&["error"], error),
                (&["warn"], warning),
                (&["fail"], failure),
            ],
        )
    }

    fn verdict(&self, terms: &mut Terms, condition: &str) -> usize {
        let count = self.field(terms, ResultField::Failures);
        let one = terms.integer(1);
        let is_one = terms.apply(Operator::Compare("=="), &[count, one], TermType::Bool);
        let singular = terms.text(" result");
        let plural = terms.text(" results");
        let parts = [
            terms.text("Got "),
            terms.printed(count),
            terms.choose(is_one, singular, plural),
            terms.text(&format!(", configured to {condition}")),
        ];
        terms.apply(Operator::Concatenate, &parts, TermType::Text)
    }

    fn response(&self, terms: &mut Terms) -> ResponseTerms {
        match self.response {
            Response::Command(code) => ResponseTerms {
                message: terms.text(code),
                code: terms.text(code),
                rows: terms.integer(-1),
            },
            Response::Test => ResponseTerms {
                message: terms.text("SELECT 1"),
                code: terms.text("SELECT"),
                rows: terms.integer(1),
            },
            Response::Rows(command) => self.counted(terms, command),
            Response::Load(command) => {
                let deleted = self.field(terms, ResultField::Deleted);
                let is_new = terms.apply(Operator::IsNone, &[deleted], TermType::Bool);
                let first = self.counted(terms, "SELECT");
                let later = self.counted(terms, command);
                ResponseTerms {
                    message: terms.choose(is_new, first.message, later.message),
                    code: terms.choose(is_new, first.code, later.code),
                    rows: terms.choose(is_new, first.rows, later.rows),
                }
            }
        }
    }

    fn counted(&self, terms: &mut Terms, command: &str) -> ResponseTerms {
        let rows = self.field(terms, ResultField::Inserted);
        let parts = [terms.text(&format!("{command} ")), terms.printed(rows)];
        ResponseTerms {
            message: terms.apply(Operator::Concatenate, &parts, TermType::Text),
            code: terms.text(command.trim_end_matches(" 0")),
            rows,
        }
    }
}

impl NodeResult {
    fn computed(&self, compute: impl FnOnce(&RunNode, &mut Terms) -> usize) -> Value {
        let term = self.term(compute);
        self.session.value_of(term)
    }

    fn term(&self, compute: impl FnOnce(&RunNode, &mut Terms) -> usize) -> usize {
        let mut terms = self.session.terms();
        if !terms.statuses.contains_key(&self.run.unique_id) {
            terms
                .statuses
                .insert(self.run.unique_id.clone(), self.run.statuses.clone());
        }
        compute(&self.run, &mut terms)
    }

    fn has_status(&self, wanted: &[&str]) -> bool {
        let test = self.term(|run, terms| terms.has_status(&run.unique_id, wanted));
        self.session.value_of(test).is_true()
    }

    fn adapter_response(&self) -> Value {
        if !self.has_status(&COMPLETED) {
            return record([]);
        }
        record([
            (
                "_message",
                self.computed(|run, terms| run.response(terms).message),
            ),
            ("code", self.computed(|run, terms| run.response(terms).code)),
            (
                "rows_affected",
                self.computed(|run, terms| run.response(terms).rows),
            ),
        ])
    }

    /// A script is compiled before the run, so that stage takes none of the node's time.
    fn timing(&self, as_text: bool) -> Value {
        if self.has_status(&["skipped"]) {
            return Vec::<Value>::new().into();
        }
        let time = |field| {
            self.computed(|run, terms| {
                let time = run.field(terms, field);
                if !as_text {
                    return time;
                }
                terms.apply(
                    Operator::Time("%Y-%m-%dT%H:%M:%S.%fZ".into()),
                    &[time],
                    TermType::Text,
                )
            })
        };
        let stage = |name: &str, end| {
            record([
                ("name", name.into()),
                ("started_at", time(ResultField::StartedAt)),
                ("completed_at", time(end)),
            ])
        };
        vec![
            stage("compile", ResultField::StartedAt),
            stage("execute", ResultField::FinishedAt),
        ]
        .into()
    }

    fn field(&self, name: &str) -> Option<Value> {
        Some(match name {
            "node" => self.run.node.clone(),
            "status" => self.computed(RunNode::status),
            "skipped" => self.has_status(&["skipped"]).into(),
            "failures" => self.computed(RunNode::failures),
            "message" => self.computed(RunNode::message),
            "execution_time" => self.computed(|run, terms| run.field(terms, ResultField::Seconds)),
            "timing" => self.timing(false),
            "adapter_response" => self.adapter_response(),
            "thread_id" => "Thread-1 (worker)".into(),
            "agate_table" | "batch_results" => none(),
            _ => return None,
        })
    }

    fn to_dict(&self) -> Value {
        let mut fields = Map::new();
        for name in FIELDS {
            let value = match name {
                "timing" => self.timing(true),
                "node" => Value::from_object(Map::from_iter(self.run.node.entries())),
                _ => self.field(name).unwrap_or_default(),
            };
            fields.insert(name.into(), value);
        }
        Value::from_object(fields)
    }
}

impl Object for NodeResult {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "to_dict" => Some(bound_method(
                Value::from_dyn_object(self.clone()),
                "to_dict",
            )),
            name => self.field(name),
        }
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, _: &[Value]) -> Outcome {
        match method {
            "to_dict" => Ok(self.to_dict()),
            _ => Err(ErrorKind::UnknownMethod.into()),
        }
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.session.unknown("the text of a whole result"))
    }
}
