//! The project's own texts in a script: its queries, its hooks, a seed's rows and so on.

use serde::{Deserialize, Serialize};

use super::Snapshot;
use super::excerpt::Excerpt;
use crate::compile::{Action, Body, Compiled};
use crate::ir::spec::Origin;
use crate::ir::{FIRST_BUILD, Guarded, LATER_RUN};
use crate::sql::Syntax;
use crate::sql::scan::Scanner;

/// The runs that take a branch of a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runs {
    All,
    /// A first build, or a full refresh.
    First,
    Later,
}

impl Runs {
    /// The SQL of the branches that these runs take.
    pub fn branches(self, queries: &[Query]) -> Vec<&str> {
        let taken = queries
            .iter()
            .filter(|it| it.runs == self || it.runs == Self::All);
        taken.map(|query| query.sql.as_str()).collect()
    }
}

/// One branch of a model's, a dbt snapshot's or a data test's query, with ephemeral models inlined.
#[derive(Debug, Clone, PartialEq)]
pub struct Query {
    pub runs: Runs,
    /// With a marker for each [placeholder](crate::ir::Placeholder).
    pub sql: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredQuery {
    runs: Runs,
    #[serde(flatten)]
    excerpt: Excerpt,
}

/// A text other than a query.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredText {
    /// What the user calls it, such as `post_hook`. Several texts may have one name.
    of: String,
    #[serde(flatten)]
    excerpt: Excerpt,
}

/// The name of a seed's rows among its texts.
pub const ROWS: &str = "rows";
const FUNCTION_BODY: &str = "body";
/// It ends the name of an outer hook.
const OUTSIDE_TRANSACTION: &str = " outside the transaction";

const RUN_STATEMENTS: [Origin; 5] = [
    Origin::PRE_HOOK,
    Origin::POST_HOOK,
    Origin::SQL_HEADER,
    Origin::RUN_HOOK,
    Origin::RUN_QUERY,
];

impl Snapshot {
    /// Every branch, the first build's first. A node without a query has none. `None` if the
    /// snapshot does not record them.
    pub fn queries(&self) -> Option<Vec<Query>> {
        let mut queries = vec![];
        for stored in &self.header.facts.as_ref()?.queries {
            queries.push(Query {
                runs: stored.runs,
                sql: self.text_of(&stored.excerpt)?,
            });
        }
        Some(queries)
    }

    /// Each other text with its name, in the script's order. `None` if they are not recorded.
    pub fn texts(&self) -> Option<Vec<(&str, String)>> {
        let mut texts = vec![];
        for stored in &self.header.facts.as_ref()?.texts {
            texts.push((stored.of.as_str(), self.text_of(&stored.excerpt)?));
        }
        Some(texts)
    }

    /// Whether a query has this name anywhere. It may, if the queries are not recorded.
    pub fn mentions(&self, name: &str, syntax: &Syntax) -> bool {
        let Some(queries) = self.queries() else {
            return true;
        };
        let mut tokens = queries
            .iter()
            .flat_map(|it| Scanner::new(&it.sql, syntax).flatten());
        tokens.any(|token| {
            token
                .name(syntax)
                .is_some_and(|it| syntax.same_name(&it, name))
        })
    }

    /// The statements that its hooks and macros run. It has none if they are not recorded.
    pub fn statements(&self) -> Vec<String> {
        let mut statements = vec![];
        for (name, text) in self.texts().unwrap_or_default() {
            let origin = name.trim_end_matches(OUTSIDE_TRANSACTION);
            if RUN_STATEMENTS.iter().any(|it| it.0 == origin) {
                statements.push(text);
            }
        }
        statements
    }

    /// The statements of a function's body.
    pub fn function_body(&self) -> Option<Vec<String>> {
        let mut texts = self.texts()?;
        texts.retain(|(name, _)| *name == FUNCTION_BODY);
        Some(texts.into_iter().map(|(_, sql)| sql).collect())
    }

    /// All the SQL that the project gave its script.
    pub fn own_sql(&self) -> Vec<String> {
        let mut all = self.statements();
        all.extend(self.function_body().unwrap_or_default());
        all.extend(self.queries().into_iter().flatten().map(|it| it.sql));
        all
    }

    fn text_of(&self, excerpt: &Excerpt) -> Option<String> {
        excerpt.text(&self.body, self.is_from_file)
    }
}

pub(super) fn queries(compiled: &Compiled, body: &str) -> Vec<StoredQuery> {
    let (Body::Query(branches) | Body::Snapshot(branches, _)) = &compiled.body else {
        return vec![];
    };

    let mut queries = Vec::with_capacity(branches.len());
    for branch in branches {
        let runs = if branch.when.contains(&FIRST_BUILD) {
            Runs::First
        } else if branch.when.contains(&LATER_RUN) {
            Runs::Later
        } else {
            Runs::All
        };
        let excerpt = Excerpt::of(branch.item.sql.as_str().trim(), body);
        queries.push(StoredQuery { runs, excerpt });
    }
    queries
}

/// `rows` are the lists of a seed's rows in `body`.
pub(super) fn others(compiled: &Compiled, rows: &[String], body: &str) -> Vec<StoredText> {
    let mut texts = Texts { body, all: vec![] };
    texts.actions(&compiled.actions);

    for hook in compiled.pre_hooks.iter().chain(&compiled.post_hooks) {
        texts.actions(&hook.actions);
        let mut name = hook.origin.0.to_owned();
        if !hook.in_transaction && [Origin::PRE_HOOK, Origin::POST_HOOK].contains(&hook.origin) {
            name += OUTSIDE_TRANSACTION;
        }
        for statement in hook.branches.iter().flat_map(|branch| &branch.item) {
            texts.add(&name, statement.text());
        }
    }

    for (column, description) in &compiled.descriptions {
        match column {
            Some(column) => texts.add(&format!("description of {column}"), description),
            None => texts.add("description", description),
        }
    }

    if let Body::Function(forms) = &compiled.body {
        for statement in forms.iter().flat_map(|form| &form.item) {
            texts.add(FUNCTION_BODY, statement.as_str());
        }
    }
    for list in rows {
        texts.add(ROWS, list);
    }
    texts.all
}

struct Texts<'a> {
    body: &'a str,
    all: Vec<StoredText>,
}

impl Texts<'_> {
    fn add(&mut self, of: &str, text: &str) {
        self.all.push(StoredText {
            of: of.to_owned(),
            excerpt: Excerpt::of(text.trim(), self.body),
        });
    }

    fn actions(&mut self, actions: &[Guarded<Action>]) {
        for action in actions {
            match &action.item {
                Action::Run(statements) => {
                    for statement in statements {
                        self.add("run_query", statement.text());
                    }
                }
                Action::Fetch(fetch) => self.add("run_query", fetch.sql.as_str()),
                Action::Check(_) | Action::Results(_) | Action::Say { .. } => {}
            }
        }
    }
}
