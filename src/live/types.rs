//! Column types that the compile does not know. A script fetches those that a template only pastes.

use minijinja::Value;

use super::request::QueryFacts;
use super::watch::contents;
use super::{Effect, Fetch, Session, State};
use crate::dialect::{Dialect, standard};
use crate::ir::{LetterCase, PastedType, Placeholder, Reading, RowOrder, TypeMember};
use crate::jinja::{Use, is_among, is_column};
use crate::limits;
use crate::sql::Relation;

/// Filters that test or compare an attribute of each item, where no watch can see it.
const FILTERS_BY_ATTRIBUTE: &str = "selectattr rejectattr sort groupby unique min max sum";

/// One query fetches all that a template pastes of a relation's types.
#[derive(Debug)]
pub(super) struct TypeQuery {
    dialect: &'static dyn Dialect,
    pub relation: Relation,
    /// One for each column of the query.
    pasted: Vec<PastedType>,
}

impl TypeQuery {
    /// The fetch with its SQL, which is settled only once every branch is rendered.
    pub fn completed(&self, fetch: &Fetch) -> Fetch {
        Fetch {
            sql: standard::pasted_types(self.dialect, &self.relation, &self.pasted),
            width: self.pasted.len(),
            ..fetch.clone()
        }
    }
}

impl State {
    fn type_query(&self, fetch: usize) -> Option<&TypeQuery> {
        self.requests.get(fetch)?.facts.types.as_ref()
    }

    /// If the placeholder is a type, has later renders do without those of its relation.
    pub(super) fn give_up_type(&mut self, placeholder: &Placeholder) -> bool {
        let Placeholder::Fetched { fetch, .. } = placeholder else {
            return false;
        };
        let Some(query) = self.type_query(*fetch) else {
            return false;
        };
        self.inspected_types.push(query.relation.clone());
        true
    }

    /// The number of the current branch's query for a relation's types.
    fn type_fetch(&mut self, dialect: &'static dyn Dialect, relation: &Relation) -> usize {
        let is_about = |fetch: &&usize| {
            let query = self.type_query(**fetch);
            query.is_some_and(|query| query.relation == *relation)
        };
        if let Some(&fetch) = self.branch.type_fetches.iter().find(is_about) {
            return fetch;
        }

        let query = TypeQuery {
            dialect,
            relation: relation.clone(),
            pasted: vec![],
        };
        let facts = QueryFacts {
            labels: Some(vec![]),
            types: Some(query),
            ..QueryFacts::default()
        };
        let fetch = self.record(facts, |number| {
            Effect::Fetch(Fetch {
                number,
                sql: String::new(),
                width: 0,
                order: RowOrder::Unordered,
                readings: vec![],
            })
        });
        self.branch.type_fetches.push(fetch);
        fetch
    }
}

impl Session {
    /// A marker for a column's type. `None` if the script cannot fetch it, or if the template does
    /// more than paste it.
    pub fn fetched_type(
        &self,
        dialect: &'static dyn Dialect,
        relation: &Relation,
        column: &str,
        member: TypeMember,
    ) -> Option<String> {
        let mut state = self.state();
        let is_inspected = state.branch.filters_columns || state.inspected_types.contains(relation);
        if is_inspected || !state.fills_placeholders {
            return None;
        }
        state.needs_watching = true;
        let fetch = state.type_fetch(dialect, relation);
        drop(state);

        let pasted = PastedType {
            column: column.to_owned(),
            member,
            case: None,
        };
        self.type_marker(fetch, pasted)
    }

    fn type_marker(&self, fetch: usize, pasted: PastedType) -> Option<String> {
        let mut state = self.state();
        let all = &mut state.requests.get_mut(fetch)?.facts.types.as_mut()?.pasted;
        let column = all.iter().position(|known| *known == pasted);
        let column = column.unwrap_or_else(|| {
            all.push(pasted);
            all.len() - 1
        });
        drop(state);

        let reading = self.reading(fetch, column, Reading::Text);
        Some(Placeholder::Fetched { fetch, reading }.marker())
    }

    /// The type that a placeholder stands for, with the number of its query.
    fn pasted_type(&self, placeholder: &Placeholder) -> Option<(usize, PastedType)> {
        let &Placeholder::Fetched { fetch, reading } = placeholder else {
            return None;
        };
        let state = self.state();
        let Effect::Fetch(query) = &state.requests.get(fetch)?.effect else {
            return None;
        };
        let (column, _) = query.readings.get(reading)?;
        Some((fetch, state.type_query(fetch)?.pasted.get(*column)?.clone()))
    }

    /// Whether types are all that the script puts into this text.
    pub fn fetches_only_types(&self, text: &str) -> bool {
        Placeholder::all_in(text).all(|(_, it)| self.pasted_type(&it).is_some())
    }

    /// Follows a change of case in a text that holds types. `None` for any other use.
    pub(super) fn follow_types(&self, how: Use, value: &Value) -> Option<Value> {
        if matches!(how, Use::Filter(name) if is_among(FILTERS_BY_ATTRIBUTE, name))
            && holds_columns(value, 0)
        {
            self.state().branch.filters_columns = true;
        }

        let case = match how {
            Use::Filter("upper") | Use::Method("upper") => LetterCase::Upper,
            Use::Filter("lower") | Use::Method("lower") => LetterCase::Lower,
            _ => return None,
        };
        let text = value.as_str()?;
        let mut followed = String::new();
        let mut end = 0;
        for (range, placeholder) in Placeholder::all_in(text) {
            let (fetch, mut pasted) = self.pasted_type(&placeholder)?;
            pasted.case = Some(case);
            followed.push_str(&text[end..range.start]);
            followed.push_str(&self.type_marker(fetch, pasted)?);
            end = range.end;
        }
        (end > 0).then(|| Value::from(followed + &text[end..]))
    }
}

fn holds_columns(value: &Value, depth: usize) -> bool {
    let holds = |inner: &Value| holds_columns(inner, depth + 1);
    is_column(value) || (depth <= limits::VALUE_DEPTH && contents(value).iter().any(holds))
}
