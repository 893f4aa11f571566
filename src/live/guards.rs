//! Tests of a fetched value's type and text, which become branches of the script.
//!
//! Each asks whether a [`Reading`] is among some texts. The template then goes on with a value for
//! which its own test has that outcome.

use minijinja::value::ValueKind;

use super::{Effect, Session};
use crate::ir::{CellType, Operator, Placeholder, Question, Reading, has_placeholders};
use crate::jinja::{Fields, Value, none};

/// One reading of the first cell in a column of a query.
#[derive(Clone)]
pub(super) struct Subject {
    pub fetch: usize,
    pub column: usize,
    pub reading: Reading,
}

impl Subject {
    fn read_as(&self, reading: Reading) -> Self {
        Self { reading, ..*self }
    }
}

/// What a filter or a method of this name does to a text, if a script can do it.
pub(super) fn edit_named(name: &str) -> Option<Operator> {
    match name {
        "trim" | "strip" => Some(Operator::Trim),
        "lower" => Some(Operator::Lower),
        "upper" => Some(Operator::Upper),
        _ => None,
    }
}

impl Session {
    /// What a text stands for, if it is one fetched value and nothing else.
    pub(super) fn subject_of(&self, text: &str) -> Option<Subject> {
        let (range, placeholder) = Placeholder::all_in(text).next()?;
        let Placeholder::Fetched { fetch, reading } = placeholder else {
            return None;
        };
        if range.len() != text.len() {
            return None;
        }
        self.subject(fetch, reading)
    }

    fn subject(&self, fetch: usize, reading: usize) -> Option<Subject> {
        let state = self.state();
        let Effect::Fetch(query) = &state.requests.get(fetch)?.effect else {
            return None;
        };
        let (column, reading) = query.readings.get(reading)?.clone();
        Some(Subject {
            fetch,
            column,
            reading,
        })
    }

    /// The placeholder for the subject's text after an edit.
    pub(super) fn edited(&self, subject: Subject, edit: Operator) -> Value {
        let edited = match subject.reading {
            Reading::Edited(_, ref last) if *last == edit => subject.reading,
            unedited => Reading::Edited(Box::new(unedited), edit),
        };
        let fetch = subject.fetch;
        let reading = self.reading(fetch, subject.column, edited);
        Placeholder::Fetched { fetch, reading }.marker().into()
    }

    /// Gives up each value in some SQL whose case was changed. Beyond ASCII, engines do that
    /// differently from Python.
    pub(super) fn inspect_recased(&self, sql: &str) {
        for (_, placeholder) in Placeholder::all_in(sql) {
            if let Placeholder::Fetched { fetch, reading } = placeholder
                && let Some(subject) = self.subject(fetch, reading)
                && subject.reading.changes_case()
            {
                self.inspect(fetch);
            }
        }
    }

    pub(super) fn has_type(&self, cell: &Subject, types: &[CellType]) -> bool {
        let names = types.iter().map(|it| it.name().to_owned()).collect();
        self.is_among(&cell.read_as(Reading::Type), names)
    }

    pub(super) fn is_none(&self, cell: &Subject) -> bool {
        let known = self.implied(
            &cell.read_as(Reading::Type),
            &[CellType::None.name().into()],
        );
        known.unwrap_or_else(|| self.holds(&cell.read_as(Reading::IsNone)))
    }

    /// A value for which a test such as `is string` comes out as for the cell.
    pub(super) fn of_same_type(&self, cell: &Subject, test: &str) -> Option<Value> {
        let (types, passing): (&[CellType], Value) = match test {
            // The first item of no rows is undefined, which passes these two.
            "iterable" | "sequence" if self.has_no_rows(cell.fetch) => {
                return Some(Value::UNDEFINED);
            }
            "string" | "iterable" | "sequence" => (&[CellType::String], "".into()),
            "number" => (&[CellType::Number, CellType::Boolean], 0.into()),
            "boolean" => (&[CellType::Boolean], true.into()),
            "true" | "false" if self.has_type(cell, &[CellType::Boolean]) => {
                return Some((!self.holds(&cell.read_as(Reading::IsFalse))).into());
            }
            // dbt makes a decimal of a float, and a string of a dict.
            "true" | "false" | "float" | "mapping" => return Some(none()),
            _ => return None,
        };
        Some(if self.has_type(cell, types) {
            passing
        } else {
            none()
        })
    }

    /// A value for which `==`, `!=`, `in` or `not in` comes out as for the cell. Only a string
    /// equals a text.
    pub(super) fn cell_compared(
        &self,
        cell: &Subject,
        operator: &str,
        other: &Value,
    ) -> Option<Value> {
        let candidates = candidates(operator, other)?;
        if candidates.iter().any(Value::is_none) && self.is_none(cell) {
            return Some(none());
        }

        let texts = texts_in(&candidates);
        let string = [CellType::String.name().to_owned()];
        if self.implied(&cell.read_as(Reading::Type), &string) == Some(false) {
            return Some(unequal());
        }
        Some(self.one_of(&cell.read_as(Reading::String), texts))
    }

    /// As [`Self::cell_compared`], for the text of a cell.
    pub(super) fn text_compared(
        &self,
        text: &Subject,
        operator: &str,
        other: &Value,
    ) -> Option<Value> {
        let texts = texts_in(&candidates(operator, other)?);
        if text.reading.changes_case() && !texts.iter().all(|it| it.is_ascii()) {
            return None;
        }
        // The first item of no rows is undefined, whose text is empty.
        if texts.iter().any(String::is_empty) && self.has_no_rows(text.fetch) {
            return Some("".into());
        }
        Some(self.one_of(text, texts))
    }

    fn one_of(&self, subject: &Subject, texts: Vec<String>) -> Value {
        match texts.first().cloned() {
            Some(first) if self.is_among(subject, texts) => first.into(),
            _ => unequal(),
        }
    }

    fn is_among(&self, subject: &Subject, texts: Vec<String>) -> bool {
        if let Some(known) = self.implied(subject, &texts) {
            return known;
        }
        let test = Reading::IsAmong(Box::new(subject.reading.clone()), texts);
        self.holds(&subject.read_as(test))
    }

    fn holds(&self, test: &Subject) -> bool {
        let fetch = test.fetch;
        let reading = self.reading(fetch, test.column, test.reading.clone());
        self.decide(Question::Reading { fetch, reading })
    }

    /// Whether the subject is among these texts, if the answers so far settle that. This spares
    /// the script the branches that no run can take.
    fn implied(&self, subject: &Subject, texts: &[String]) -> Option<bool> {
        let mut possible = texts.to_vec();
        let taken = self.state().branch.taken.clone();
        for condition in taken {
            let Some(asked) = self.texts_asked(condition.question, subject) else {
                continue;
            };
            if condition.holds && asked.iter().all(|it| texts.contains(it)) {
                return Some(true);
            }
            possible.retain(|it| asked.contains(it) == condition.holds);
        }
        possible.is_empty().then_some(false)
    }

    /// The texts among which a question looks for the subject, if it is about that.
    fn texts_asked(&self, question: Question, subject: &Subject) -> Option<Vec<String>> {
        let Question::Reading { fetch, reading } = question else {
            return None;
        };
        let test = self.subject(fetch, reading)?;
        if fetch != subject.fetch || test.column != subject.column {
            return None;
        }
        match test.reading {
            Reading::IsAmong(read, texts) if *read == subject.reading => Some(texts),
            Reading::IsNone if subject.reading == Reading::Type => {
                Some(vec![CellType::None.name().into()])
            }
            _ => None,
        }
    }
}

/// The values that a comparison looks for, if each is none or a text that the compile knows.
fn candidates(operator: &str, other: &Value) -> Option<Vec<Value>> {
    let candidates = match operator {
        "==" | "!=" => vec![other.clone()],
        "in" | "not in" if other.kind() == ValueKind::Seq => other.items(),
        _ => return None,
    };
    let is_known = |it: &Value| it.is_none() || it.as_str().is_some_and(|it| !has_placeholders(it));
    candidates.iter().all(is_known).then_some(candidates)
}

fn texts_in(values: &[Value]) -> Vec<String> {
    let texts = values.iter().filter_map(Value::as_str);
    texts.map(str::to_owned).collect()
}

/// A value that equals no text, and is not none.
fn unequal() -> Value {
    0.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_that_earlier_answers_settle_is_no_branch() {
        let session = Session::for_test();
        session.query("select max(a) from t", &|_| None).unwrap();
        let cell = Subject {
            fetch: 0,
            column: 0,
            reading: Reading::Text,
        };

        assert!(!session.has_type(&cell, &[CellType::String]));
        session.cell_compared(&cell, "==", &"x".into());
        session.text_compared(&cell, "in", &vec!["a", "b"].into());
        session.text_compared(&cell, "!=", &"b".into());
        assert_eq!(session.state().branch.taken.len(), 2);
    }
}
