//! One render's progress along one branch of a template.

use crate::ir::{Condition, Placeholder, Question};

#[derive(Debug, Default)]
pub(super) struct Branch {
    /// The answers to give to the first questions. Every later question is answered with `false`.
    planned: Vec<bool>,
    /// The questions asked so far, with their answers.
    pub taken: Vec<Condition>,
    /// How many queries and assumptions the render has come to so far.
    pub request_count: usize,
    /// The placeholders whose content the render needed. If there are any, its result is worthless.
    pub inspected: Vec<Placeholder>,
    /// The numbers of its queries for column types.
    pub type_fetches: Vec<usize>,
    /// A filter has picked or sorted columns, perhaps by their types.
    pub filters_columns: bool,
    /// It needs something that a probe could tell.
    pub lacks_answer: bool,
    /// It only goes over what has been rendered before.
    is_replay: bool,
    pub results: super::results::Progress,
}

impl Branch {
    fn planned(planned: Vec<bool>) -> Self {
        Self {
            planned,
            ..Self::default()
        }
    }

    /// `None` if the question has not been asked yet.
    pub fn answer(&self, question: Question) -> Option<bool> {
        let known = self.taken.iter().find(|it| it.question == question)?;
        Some(known.holds)
    }

    /// Answers a question. One that was asked before gets the same answer again.
    pub fn decide(&mut self, question: Question) -> bool {
        if let Some(known) = self.answer(question) {
            return known;
        }

        let holds = self.planned.get(self.taken.len()) == Some(&true);
        self.taken.push(Condition { question, holds });
        holds
    }

    /// A branch that gives the same answers as this one has, from the start.
    pub fn repeated(&self) -> Self {
        Self {
            is_replay: true,
            ..Self::planned(answers(&self.taken))
        }
    }

    /// Whether no render has come to this point before.
    pub fn is_on_new_ground(&self) -> bool {
        !self.is_replay && self.taken.len() >= self.planned.len()
    }

    /// For each question that was not planned, the branch that parts from this one there.
    pub fn alternatives(&self) -> Vec<Self> {
        let mut alternatives = vec![];
        for fork in self.planned.len()..self.taken.len() {
            let mut planned = answers(&self.taken[..fork]);
            planned.push(true);
            alternatives.push(Self::planned(planned));
        }
        alternatives
    }

    /// Notes that the render needed the content of a query's result.
    pub fn inspect_fetch(&mut self, fetch: usize) {
        // A result is given up as a whole, so it does not matter which reading is named.
        self.inspected
            .push(Placeholder::Fetched { fetch, reading: 0 });
    }

    /// Gives up every query that the render has branched on.
    pub fn inspect_tested_fetches(&mut self) {
        for condition in self.taken.clone() {
            match condition.question {
                Question::NoRows { fetch } | Question::Reading { fetch, .. } => {
                    self.inspect_fetch(fetch);
                }
                Question::Stored | Question::Result { .. } => {}
            }
        }
    }
}

fn answers(conditions: &[Condition]) -> Vec<bool> {
    conditions.iter().map(|condition| condition.holds).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_keeps_its_first_answer() {
        let mut branch = Branch::planned(vec![true]);
        assert!(branch.decide(Question::Stored));
        assert!(!branch.decide(Question::NoRows { fetch: 0 }));
        assert!(branch.decide(Question::Stored));
        assert_eq!(branch.taken.len(), 2);
    }

    #[test]
    fn only_unplanned_questions_have_alternatives() {
        let mut branch = Branch::planned(vec![true]);
        for fetch in 0..3 {
            branch.decide(Question::NoRows { fetch });
        }

        let alternatives = branch.alternatives().into_iter();
        let plans: Vec<_> = alternatives.map(|other| other.planned).collect();
        assert_eq!(plans, [vec![true, true], vec![true, false, true]]);
    }
}
