//! The table of a hook's terms. Equal terms share a number, so that a test is only asked once.

use rustc_hash::FxHashMap;

use crate::ir::{Condition, Operator, Placeholder, Question, ResultField, Term, TermType};

/// The characters that may end a quote or a statement.
pub(super) const SPECIAL: [char; 5] = ['\'', '"', '\\', '$', ';'];

#[derive(Debug, Default)]
pub(in crate::live) struct Terms {
    pub(super) all: Vec<(Term, TermType)>,
    /// For each term, whether it is a text that may hold any character.
    is_data: Vec<bool>,
    numbers: FxHashMap<(Term, TermType), usize>,
    /// The guard of each turn, by the template's branch and the turn's number on it.
    guards: FxHashMap<(Vec<bool>, usize), usize>,
    /// The statuses that each node can have.
    pub(super) statuses: FxHashMap<String, Vec<&'static str>>,
}

pub(super) fn condition(term: usize, holds: bool) -> Condition {
    let question = Question::Result { term };
    Condition { question, holds }
}

pub(super) fn marker(term: usize) -> String {
    Placeholder::Result(term).marker()
}

impl Terms {
    pub(super) fn term(&self, number: usize) -> &Term {
        &self.all[number].0
    }

    pub(super) fn type_of(&self, number: usize) -> TermType {
        self.all[number].1
    }

    pub(super) fn is_data(&self, number: usize) -> bool {
        self.is_data[number]
    }

    pub(super) fn add(&mut self, term: Term, term_type: TermType) -> usize {
        let key = (term, term_type);
        if let Some(&known) = self.numbers.get(&key) {
            return known;
        }
        let number = self.push(key.0.clone(), term_type);
        self.numbers.insert(key, number);
        number
    }

    fn push(&mut self, term: Term, term_type: TermType) -> usize {
        let is_data = match &term {
            Term::Field(_, field) => *field == ResultField::Message,
            Term::Text(text) => text.contains(SPECIAL),
            Term::Apply(Operator::Replace(..), _) => true,
            _ => term.operands().iter().any(|&operand| self.is_data[operand]),
        };
        self.is_data.push(is_data && term_type == TermType::Text);
        self.all.push((term, term_type));
        self.all.len() - 1
    }

    /// The term that says whether a turn counts. [`Terms::define_guard`] gives it its meaning.
    pub(super) fn guard(&mut self, branch: Vec<bool>, turn: usize) -> usize {
        let key = (branch, turn);
        if let Some(&known) = self.guards.get(&key) {
            return known;
        }
        let number = self.push(Term::Bool(true), TermType::Bool);
        self.guards.insert(key, number);
        number
    }

    pub(super) fn define_guard(&mut self, guard: usize, when: &[Condition]) {
        if !when.is_empty() {
            self.all[guard].0 = Term::All(term_answers(when));
        }
    }

    pub(super) fn truth(&mut self, truth: bool) -> usize {
        self.add(Term::Bool(truth), TermType::Bool)
    }

    pub(super) fn integer(&mut self, number: i64) -> usize {
        self.add(Term::Number(number.to_string()), TermType::Integer)
    }

    pub(super) fn text(&mut self, text: &str) -> usize {
        self.add(Term::Text(text.into()), TermType::Text)
    }

    pub(super) fn none(&mut self) -> usize {
        self.add(Term::None, TermType::Text)
    }

    pub(super) fn apply(
        &mut self,
        operator: Operator,
        operands: &[usize],
        term_type: TermType,
    ) -> usize {
        self.add(Term::Apply(operator, operands.to_vec()), term_type)
    }

    /// The term as text, as Python prints it.
    pub(super) fn printed(&mut self, term: usize) -> usize {
        match self.term(term) {
            Term::Apply(Operator::Choose, _) | Term::Field(..) | Term::None => {}
            _ if self.type_of(term) == TermType::Text => return term,
            _ => {}
        }
        self.apply(Operator::Print, &[term], TermType::Text)
    }

    /// Applies an operator that makes text of text.
    pub(super) fn edited(&mut self, operator: Operator, term: usize) -> usize {
        let text = self.printed(term);
        self.apply(operator, &[text], TermType::Text)
    }

    pub(super) fn all_of(&mut self, when: &[Condition]) -> usize {
        match term_answers(when) {
            pairs if pairs.is_empty() => self.truth(true),
            pairs => self.add(Term::All(pairs), TermType::Bool),
        }
    }

    pub(super) fn either(&mut self, one: usize, other: usize) -> usize {
        match (self.term(one), self.term(other)) {
            (Term::Bool(true), _) | (_, Term::Bool(false)) => one,
            (_, Term::Bool(true)) | (Term::Bool(false), _) => other,
            _ => self.apply(Operator::Either, &[one, other], TermType::Bool),
        }
    }

    /// The type that holds both terms, if one does.
    pub(super) fn common_type(&self, one: usize, other: usize) -> Option<TermType> {
        match (&self.all[one], &self.all[other]) {
            ((Term::None, _), (_, found)) | ((_, found), (Term::None, _)) => Some(*found),
            ((_, a), (_, b)) if a == b => Some(*a),
            ((_, a), (_, b)) if a.is_number() && b.is_number() => Some(TermType::Float),
            _ => None,
        }
    }

    /// The two terms must have a [common type](Terms::common_type).
    pub(super) fn choose(&mut self, test: usize, then: usize, otherwise: usize) -> usize {
        match self.term(test) {
            Term::Bool(false) => otherwise,
            Term::Bool(true) => then,
            _ if then == otherwise => then,
            _ => {
                let common = self.common_type(then, otherwise).unwrap_or(TermType::Text);
                self.apply(Operator::Choose, &[test, then, otherwise], common)
            }
        }
    }

    pub(super) fn arithmetic(&mut self, sign: char, left: usize, right: usize) -> usize {
        let are_whole =
            self.type_of(left) == TermType::Integer && self.type_of(right) == TermType::Integer;
        if are_whole
            && sign == '+'
            && let (Term::Number(a), Term::Number(b)) = (self.term(left), self.term(right))
            && let (Ok(a), Ok(b)) = (a.parse::<i64>(), b.parse::<i64>())
            && let Some(sum) = a.checked_add(b)
        {
            return self.integer(sum);
        }

        let term_type = if are_whole && sign != '/' {
            TermType::Integer
        } else {
            TermType::Float
        };
        self.apply(Operator::Arithmetic(sign), &[left, right], term_type)
    }

    /// Whether the node has one of these statuses. It is a constant where the run implies that.
    pub(super) fn has_status(&mut self, node: &str, wanted: &[&str]) -> usize {
        let possible = self.statuses.get(node).cloned().unwrap_or_default();
        let mut among = possible.clone();
        among.retain(|status| wanted.contains(status));
        if among.is_empty() || among == possible {
            return self.truth(!among.is_empty());
        }
        self.add(Term::HasStatus(node.into(), among), TermType::Bool)
    }

    /// Whether a term is true, if that follows from these conditions.
    pub(super) fn answer(&self, term: usize, known: &[Condition]) -> Option<bool> {
        let known = term_answers(known);
        match self.term(term) {
            Term::Bool(truth) => Some(*truth),
            Term::HasStatus(node, wanted) => {
                let possible = self.possible_statuses(node, &known);
                let count = possible.iter().filter(|it| wanted.contains(it)).count();
                (count == 0 || count == possible.len()).then_some(count > 0)
            }
            _ => known
                .iter()
                .find(|(it, _)| *it == term)
                .map(|(_, holds)| *holds),
        }
    }

    fn possible_statuses(&self, node: &str, known: &[(usize, bool)]) -> Vec<&'static str> {
        let mut possible = self.statuses.get(node).cloned().unwrap_or_default();
        for &(term, holds) in known {
            if let Term::HasStatus(other, among) = self.term(term)
                && other == node
            {
                possible.retain(|status| among.contains(status) == holds);
            }
        }
        possible
    }
}

/// The conditions that are about terms, each as its term and whether that is true.
pub(super) fn term_answers(when: &[Condition]) -> Vec<(usize, bool)> {
    let pair = |condition: &Condition| match condition.question {
        Question::Result { term } => Some((term, condition.holds)),
        _ => None,
    };
    when.iter().filter_map(pair).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_known_of_a_status_answers_later_questions() {
        let mut terms = Terms::default();
        terms
            .statuses
            .insert("a".into(), vec!["success", "error", "skipped"]);
        let ran = terms.has_status("a", &["success", "error"]);
        let failed = terms.has_status("a", &["error", "fail"]);
        let warned = terms.has_status("a", &["warn"]);

        assert_eq!(terms.answer(failed, &[condition(ran, false)]), Some(false));
        assert_eq!(terms.answer(failed, &[condition(ran, true)]), None);
        assert_eq!(terms.answer(warned, &[]), Some(false));
    }
}
