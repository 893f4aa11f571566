//! The state of turning one resolved query into terms.

use std::cell::OnceCell;
use std::hash::Hash;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use sqlparser::ast::{self, Visit, Visitor};

use super::Renames;
use super::joins::Layout;
use super::term::{Label, TermId, Terms, digest};
use crate::resolve::Resolved;
use crate::resolve::resolver::{Resolver, with_more_stack};
use crate::resolve::select::Selection;
use crate::resolve::table::{Kind, Read, TableId};
use crate::sql::{has_expression, walk};

pub(super) struct Translator<'a> {
    pub resolver: &'a Resolver<'a>,
    pub terms: &'a mut Terms,
    pub renames: Renames<'a>,
    pub selections: FxHashMap<TableId, &'a Selection<'a>>,
    /// For each table of a FROM clause, its SELECT and its position there.
    pub owners: FxHashMap<TableId, (&'a Selection<'a>, usize)>,
    /// `None` while it is being worked out.
    pub layouts: FxHashMap<TableId, Option<Layout>>,
    /// Whether each word that may be a function is a column's name too.
    pub column_words: FxHashMap<String, bool>,
    /// `None` while it is being worked out.
    answers: FxHashMap<Question, Option<TermId>>,
    tree: &'a ast::Query,
    tree_digest: OnceCell<u64>,
}

/// What is worked out only once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Value(Read),
    Item(Read),
    Unlisted(TableId),
    Order(TableId),
    Groups(TableId),
    Grouped(TableId),
    ClauseReads(TableId),
    Extremes(TableId),
}

impl<'a> Translator<'a> {
    pub fn new(query: &'a Resolved<'a>, renames: Renames<'a>, terms: &'a mut Terms) -> Self {
        let resolver = &query.resolver;
        let mut selections = FxHashMap::default();
        let mut owners = FxHashMap::default();
        for selection in &resolver.selections {
            selections.insert(selection.table, selection);
            for (position, factor) in selection.factors.iter().enumerate() {
                owners.insert(factor.table, (selection, position));
            }
        }

        // With no SELECT to look up, every value and every row is unknown.
        if walk(query.tree, &mut RareClauses).is_break() {
            selections.clear();
        }
        Self {
            resolver,
            terms,
            renames,
            selections,
            owners,
            layouts: FxHashMap::default(),
            column_words: FxHashMap::default(),
            answers: FxHashMap::default(),
            tree: query.tree,
            tree_digest: OnceCell::new(),
        }
    }

    /// Works out the answer to a question the first time that it is asked. The answer is an unknown term
    /// if `work` gives `None`, or if it asks the same question again, as in a recursive CTE.
    pub fn once(
        &mut self,
        question: Question,
        work: impl FnOnce(&mut Self) -> Option<TermId>,
    ) -> TermId {
        if let Some(&answer) = self.answers.get(&question) {
            return answer.unwrap_or_else(|| self.unknown(&question));
        }

        self.answers.insert(question.clone(), None);
        let answer = with_more_stack(|| work(self));
        let answer = answer.unwrap_or_else(|| self.unknown(&question));
        self.answers.insert(question, Some(answer));
        answer
    }

    /// `place` tells it from the query's other unknowns.
    pub fn unknown(&mut self, place: impl Hash) -> TermId {
        let whole = *self
            .tree_digest
            .get_or_init(|| digest((self.tree, self.reads_renamed())));
        self.terms.add(Label::Unknown(digest((whole, place))), [])
    }

    fn reads_renamed(&self) -> bool {
        self.resolver.tables.iter().any(|table| {
            let Kind::Stored(input) = table.kind else {
                return false;
            };
            let relation = &self.resolver.inputs[input];
            let is_renamed = |name| (self.renames.column)(relation, name).is_some();
            (self.renames.relation)(relation).is_some() || table.columns.names().any(is_renamed)
        })
    }
}

/// Stops at a clause that the parser takes and the terms have no place for.
struct RareClauses;

impl Visitor for RareClauses {
    type Break = ();

    fn pre_visit_query(&mut self, query: &ast::Query) -> ControlFlow<()> {
        let ast::Query {
            with: _,
            body: _,
            order_by,
            limit_clause: _,
            fetch: _,
            locks,
            for_clause: None,
            settings: None,
            format_clause: None,
            pipe_operators,
        } = query
        else {
            return ControlFlow::Break(());
        };
        let interpolates = order_by.as_ref().is_some_and(|it| it.interpolate.is_some());
        stop_unless(locks.is_empty() && pipe_operators.is_empty() && !interpolates)
    }

    fn pre_visit_select(&mut self, select: &ast::Select) -> ControlFlow<()> {
        let ast::Select {
            select_token: _,
            optimizer_hints: _,
            distinct: _,
            select_modifiers: None,
            top: None,
            top_before_distinct: _,
            projection: _,
            exclude: None,
            into: None,
            from: _,
            lateral_views,
            prewhere: None,
            selection: _,
            connect_by,
            group_by: _,
            cluster_by,
            distribute_by,
            sort_by,
            having: _,
            named_window: _,
            qualify: _,
            window_before_qualify: _,
            value_table_mode: None,
            flavor: _,
        } = select
        else {
            return ControlFlow::Break(());
        };
        let distributes = !cluster_by.is_empty() || !distribute_by.is_empty();
        stop_unless(
            lateral_views.is_empty() && connect_by.is_empty() && sort_by.is_empty() && !distributes,
        )
    }

    fn pre_visit_statement(&mut self, _: &ast::Statement) -> ControlFlow<()> {
        ControlFlow::Break(())
    }
}

fn stop_unless(is_common: bool) -> ControlFlow<()> {
    if is_common {
        ControlFlow::Continue(())
    } else {
        ControlFlow::Break(())
    }
}

/// Whether a piece of the tree has no expression but literals, so that its digest tells all.
pub(super) fn is_literal(piece: &impl Visit) -> bool {
    use ast::Expr::{Interval, Nested, UnaryOp, Value};

    !has_expression(piece, |expr| {
        !matches!(expr, Value(_) | Interval(_) | Nested(_) | UnaryOp { .. })
    })
}
