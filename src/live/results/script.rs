//! From a rendered hook to what its script reads from the record, runs and prints.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use super::interpreter::cannot_compute;
use super::terms::{Terms, term_answers};
use super::text::{Piece, has_terms};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Dialect;
use crate::ir::{Condition, Guarded, Question, Results, RuntimeSchema, Term};
use crate::live::{Effect, Explored, Session};

/// What a hook needs of the record.
#[derive(Debug, Default)]
pub struct Reads {
    /// `None` if it needs nothing.
    pub results: Option<Results>,
    /// Why some lines of the log are left out.
    pub silenced: Option<Diagnostic>,
}

impl Session {
    /// Readies a hook's text and effects for the script. `record` is the schema of the record, or
    /// the error for a script that cannot read it.
    pub fn finish_results(
        &self,
        explored: &mut Explored<String>,
        dialect: &dyn Dialect,
        record: &Result<Arc<RuntimeSchema>>,
    ) -> Result<Reads> {
        let mut terms = mem::take(&mut *self.terms());
        let mut effects = mem::take(&mut explored.effects);
        let mut hook = Finishing {
            is_used: vec![],
            terms: &mut terms,
            record,
            silenced: None,
        };

        for branch in &mut explored.results {
            if has_terms(&branch.item) {
                branch.item = hook
                    .terms
                    .simplified(&branch.item, Some(dialect))
                    .map_err(Diagnostic::error)?;
            }
        }
        // A text with conditions inside it is no longer one branch.
        let is_open =
            |it: &Guarded<String>| has_terms(&it.item) || !term_answers(&it.when).is_empty();
        if explored.results.iter().any(is_open) {
            for branch in mem::replace(&mut explored.results, vec![Guarded::always(String::new())])
            {
                effects.push(branch.with(Effect::Run(branch.item.clone())));
            }
        }

        for mut effect in effects {
            effect.when.retain(|condition| !hook.is_certain(*condition));
            explored.effects.extend(hook.finished(effect, dialect)?);
        }

        let used: Vec<usize> = (0..hook.is_used.len())
            .filter(|&term| hook.is_used[term])
            .collect();
        let silenced = hook.silenced;
        let mut nodes = BTreeSet::new();
        for &term in &used {
            if let Term::Field(node, _) | Term::HasStatus(node, _) = terms.term(term) {
                nodes.insert(node.clone());
            }
        }
        let home = record.clone().ok().filter(|_| !used.is_empty());
        let results = home.map(|home| Results {
            home,
            nodes: nodes.into_iter().collect(),
            terms: terms.all,
            used,
        });
        Ok(Reads { results, silenced })
    }
}

struct Finishing<'a> {
    terms: &'a mut Terms,
    record: &'a Result<Arc<RuntimeSchema>>,
    is_used: Vec<bool>,
    silenced: Option<Diagnostic>,
}

impl Finishing<'_> {
    fn is_certain(&self, condition: Condition) -> bool {
        matches!(condition.question, Question::Result { term } if *self.terms.term(term) == Term::Bool(condition.holds))
    }

    fn finished(
        &mut self,
        effect: Guarded<Effect>,
        dialect: &dyn Dialect,
    ) -> Result<Vec<Guarded<Effect>>> {
        let Guarded { when, mut item } = effect;
        match &mut item {
            Effect::Run(text) if text.trim().is_empty() => return Ok(vec![]),
            Effect::Run(text) if has_terms(text) => return self.statements(&when, text, dialect),
            Effect::Fetch(fetch) => {
                fetch.sql = self.sql(&fetch.sql, dialect)?;
                self.need(&when, &fetch.sql)?;
            }
            Effect::Say(line, fails) => {
                *line = self
                    .terms
                    .simplified(line, None)
                    .map_err(Diagnostic::error)?;
                match self.need(&when, line) {
                    Err(cause) if !*fails => {
                        self.silenced.get_or_insert(cause);
                        return Ok(vec![]);
                    }
                    needed => needed?,
                }
            }
            _ => self.need(&when, "")?,
        }
        Ok(vec![Guarded { when, item }])
    }

    /// A part that is made of whole statements becomes an effect of its own, under its conditions.
    fn statements(
        &mut self,
        when: &[Condition],
        text: &str,
        dialect: &dyn Dialect,
    ) -> Result<Vec<Guarded<Effect>>> {
        let text = self.sql(text, dialect)?;
        let parts = self.terms.in_statements(&text, dialect);

        let mut runs = vec![];
        for part in parts.map_err(Diagnostic::error)? {
            let when = [when, &part.when].concat();
            self.need(&when, &part.item)?;
            let item = Effect::Run(part.item);
            runs.push(Guarded { when, item });
        }
        Ok(runs)
    }

    fn sql(&mut self, text: &str, dialect: &dyn Dialect) -> Result<String> {
        let simple = self.terms.simplified(text, Some(dialect));
        simple
            .and_then(|it| self.terms.escaped(&it, dialect))
            .map_err(Diagnostic::error)
    }

    /// Marks the terms that the conditions and the text need, or none if the script cannot have all.
    fn need(&mut self, when: &[Condition], text: &str) -> Result<()> {
        let mut pending: Vec<usize> = term_answers(when)
            .into_iter()
            .map(|(term, _)| term)
            .collect();
        for (_, piece) in self.terms.pieces(text) {
            match piece {
                Piece::Value(term) | Piece::If(term) => pending.push(term),
                Piece::Fixed(_) | Piece::End => {}
            }
        }
        if let Err(cause) = self.record
            && !pending.is_empty()
        {
            return Err(cause.clone());
        }

        self.is_used.resize(self.terms.all.len(), false);
        let mut marked = vec![];
        while let Some(term) = pending.pop() {
            if let Term::Unknown(operation, _) = self.terms.term(term) {
                for term in marked {
                    self.is_used[term] = false;
                }
                return Err(cannot_compute(operation));
            }
            if !mem::replace(&mut self.is_used[term], true) {
                marked.push(term);
                pending.extend(self.terms.term(term).operands());
            }
        }
        Ok(())
    }
}
