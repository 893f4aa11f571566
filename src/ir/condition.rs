//! What a script finds out as it runs, and things that depend on that.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    /// The relation was a table when the script began.
    Stored,
    /// The [`Fetch`](super::Fetch) of this number gave no rows.
    NoRows { fetch: usize },
    /// A [`Reading`](super::Reading) that is a test came out true.
    Reading { fetch: usize, reading: usize },
    /// This term of a hook's [`Results`](super::Results) is true.
    Result { term: usize },
}

/// A question with one of its two answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Condition {
    pub question: Question,
    pub holds: bool,
}

pub const LATER_RUN: Condition = Condition {
    question: Question::Stored,
    holds: true,
};
pub const FIRST_BUILD: Condition = LATER_RUN.negated();

impl Condition {
    pub const fn negated(self) -> Self {
        Self {
            question: self.question,
            holds: !self.holds,
        }
    }
}

/// Something that applies only when all of its conditions hold, as one branch of a template does.
#[derive(Debug, Clone, PartialEq)]
pub struct Guarded<T> {
    pub when: Vec<Condition>,
    pub item: T,
}

impl<T> Guarded<T> {
    pub fn always(item: T) -> Self {
        Self { when: vec![], item }
    }

    /// Another item under the same conditions.
    pub fn with<U>(&self, item: U) -> Guarded<U> {
        Guarded {
            when: self.when.clone(),
            item,
        }
    }
}

/// The branches that remain once `known` is known.
pub fn given<T: Clone>(branches: &[Guarded<T>], known: Condition) -> Vec<Guarded<T>> {
    let mut remaining = vec![];
    for branch in branches {
        if !branch.when.contains(&known.negated()) {
            let mut branch = branch.clone();
            branch.when.retain(|condition| *condition != known);
            remaining.push(branch);
        }
    }
    remaining
}
