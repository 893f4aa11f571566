//! The queries of a MySQL script. Each stands in it once, however many statements hold it.

use super::MySql;
use super::session::Session;
use super::text::{followed_by, slot};
use super::values::test;
use crate::dialect::Dialect;
use crate::dialect::flat::{FlatStep, Writer, all_of};
use crate::ir::{
    Content, Edit, FIRST_BUILD, Guarded, LATER_RUN, Query, Select, Step, UserSql, WorkTable,
};
use crate::sql::RelationKind;

/// A first build that needs nothing but the table which a later run makes for its batch. The same
/// statements then make and fill that table for both.
#[derive(Clone, Copy)]
pub(super) struct FirstBuild<'a> {
    pub query: &'a Query,
}

impl<'a> FirstBuild<'a> {
    pub fn among(steps: &[FlatStep<'a>]) -> Option<Self> {
        for pair in steps.windows(2) {
            if let [first, later] = pair
                && first.when == [FIRST_BUILD]
                && later.when == [LATER_RUN]
                && later.item.stages(WorkTable::Batch)
                && let Step::Build(build) = first.item
                && let Content::Query(query) = &build.content
                && build.kind == RelationKind::Table
                && build.definition.is_none()
                && build.indexes.is_empty()
            {
                return Some(Self { query });
            }
        }
        None
    }

    /// One query with the branches of both runs.
    pub fn or_later(self, later: &Query) -> Query {
        if self.query == later {
            return later.clone();
        }

        let mut branches = vec![];
        for (run, query) in [(FIRST_BUILD, self.query), (LATER_RUN, later)] {
            for Guarded { when, item } in query {
                branches.push(Guarded {
                    when: [&[run], &when[..]].concat(),
                    item: item.clone(),
                });
            }
        }
        branches
    }
}

/// The user's query inside ours.
fn users_part(select: &Select) -> Option<&UserSql> {
    match select {
        Select::User(sql) => Some(sql),
        Select::FirstRows(inner, _)
        | Select::Shape(inner)
        | Select::InContractOrder(inner, _)
        | Select::Versions(inner, _) => users_part(inner),
        Select::AllRows(_) | Select::MatchedVersions(_) | Select::GoneVersions(_) => None,
    }
}

/// The user's queries that more than one step holds, where the compile knows all of their text.
pub(super) fn shared<'a>(steps: &[FlatStep<'a>]) -> Vec<&'a UserSql> {
    let mut seen = vec![];
    let mut shared = vec![];
    for branch in steps.iter().filter_map(|it| it.item.query()).flatten() {
        let Some(sql) = users_part(&branch.item).filter(|sql| sql.is_fixed()) else {
            continue;
        };
        if !seen.contains(&sql) {
            seen.push(sql);
        } else if !shared.contains(&sql) {
            shared.push(sql);
        }
    }
    shared
}

fn variable(position: usize) -> String {
    match position {
        0 => "@model".to_owned(),
        _ => format!("@model_{}", position + 1),
    }
}

/// Puts each of the [`shared`] queries in its variable, between line breaks.
pub(super) fn set_shared(out: &mut Writer, queries: &[&UserSql]) {
    for (position, sql) in queries.iter().enumerate() {
        let text = MySql.literal(&format!("\n{}\n", sql.as_str()));
        let values = [("variable", &*variable(position)), ("query", &text)];
        out.statement("\nset {{variable}} = {{query}}", &values);
    }
}

impl Session<'_> {
    /// The name of a variable that holds the branch of the query which applies. The text starts
    /// with a line break.
    pub(super) fn variable_for(&mut self, query: &Query) -> String {
        if let [only] = &query[..]
            && let Some(variable) = self.shared_variable(&only.item)
        {
            return variable;
        }

        let text = self.chosen("", query);
        if self.written.query.as_ref() != Some(&text) {
            self.out
                .statement("set @query = {{query}}", &[("query", &text)]);
            self.written.query = Some(text);
        }
        "@query".to_owned()
    }

    fn shared_variable(&self, select: &Select) -> Option<String> {
        let Select::User(sql) = select else {
            return None;
        };
        let position = self.shared_queries.iter().position(|it| *it == sql)?;
        Some(variable(position))
    }

    /// An expression for `head` followed by the branch of the query that applies.
    pub(super) fn chosen(&mut self, head: &str, query: &Query) -> String {
        if let [only] = &query[..] {
            return self.text_of_query(head, &only.item);
        }

        if let [first, later] = &query[..]
            && first.when == [FIRST_BUILD]
            && later.when == [LATER_RUN]
        {
            let first = self.text_of_query(head, &first.item);
            let later = self.text_of_query(head, &later.item);
            return format!("if(@later, {later}, {first})");
        }

        let mut cases = vec![];
        for branch in query {
            let applies = all_of(&branch.when, test).unwrap_or("true".into());
            let text = self.text_of_query(head, &branch.item);
            cases.push(format!("\n  when {applies} then {text}"));
        }
        format!("case{} end", cases.concat())
    }

    fn text_of_query(&mut self, head: &str, select: &Select) -> String {
        if let Some(variable) = self.shared_variable(select) {
            return followed_by(head, &variable);
        }

        let shared = self.shared_queries.clone();
        let by_variable = |theirs: &UserSql| match shared.iter().position(|it| *it == theirs) {
            Some(position) => vec![Edit {
                span: 0..theirs.as_str().len(),
                text: slot(&variable(position)),
            }],
            None => vec![],
        };
        let sql = self.out.standard.select(select);
        self.edited_text_of(&sql.between(&format!("{head}\n"), "\n"), by_variable)
    }
}
