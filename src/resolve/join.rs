//! Joins: their conditions, and the columns that USING and NATURAL make one.

use std::ptr;

use sqlparser::ast::{Expr, Ident, JoinConstraint, JoinOperator, TableWithJoins};

use super::Problem;
use super::expression::whole;
use super::from::FromClause;
use super::resolver::{Resolver, last_ident};
use super::scope::{Named, Scope};
use super::search::Search;
use super::table::{Draft, Kind, Listing, Read, TableId, Value, Values};
use crate::sql::{Choice, Column};

/// How a USING or NATURAL join was made.
pub(super) struct Merge {
    /// The tables of both sides.
    pub sides: Vec<Named>,
    /// The names of the columns that it has made one.
    pub shared: Vec<String>,
}

/// Where a chain of joins starts in the lists of its FROM clause.
#[derive(Clone, Copy)]
struct Start {
    named: usize,
    visible: usize,
}

/// A column that both sides of a join have.
struct Shared<'q> {
    column: Column,
    value: Value<'q>,
    /// Its position in each side, where that side lists it.
    left: Option<usize>,
    right: Option<usize>,
}

impl<'q> Resolver<'q> {
    /// The left side of each join is the visible tables from `left_start` on.
    pub fn join_chain(
        &mut self,
        chain: &'q TableWithJoins,
        left_start: usize,
        from: &mut FromClause<'q>,
        outer: Option<&Scope>,
    ) {
        let start = Start {
            named: from.named.len(),
            visible: left_start,
        };
        self.factor(&chain.relation, from, outer);

        for join in &chain.joins {
            let operator = &join.join_operator;
            let right_start = from.visible.len();
            self.factor(&join.relation, from, outer);
            if let JoinOperator::AsOf {
                match_condition, ..
            } = operator
            {
                self.condition(match_condition, start, from, outer);
            }

            let first_read = from.rows.len();
            let only_filters = only_filters(operator);
            match constraint_of(operator) {
                Some(JoinConstraint::On(condition)) => {
                    self.condition(condition, start, from, outer);
                }
                Some(JoinConstraint::None) | None => {}
                Some(_) if only_filters => from.rows.extend(whole(&from.visible[left_start..])),
                Some(constraint) => {
                    self.merge_sides(operator, constraint, start, right_start, from);
                }
            }

            // A join in brackets has no factor of its own.
            if let Some(factor) = from.factors.last_mut()
                && ptr::eq(factor.written, &raw const join.relation)
            {
                factor.join = Some(join);
                if !matches!(constraint_of(operator), Some(JoinConstraint::On(_))) {
                    factor.equated = from.rows[first_read..].to_vec();
                }
            }
            if only_filters {
                from.visible.truncate(right_start);
            }
        }
    }

    /// Puts one table in place of the two sides of a USING or NATURAL join.
    fn merge_sides(
        &mut self,
        operator: &JoinOperator,
        constraint: &JoinConstraint,
        start: Start,
        right_start: usize,
        from: &mut FromClause<'q>,
    ) {
        let scoping = &self.syntax.scoping;
        let right = from.visible.split_off(right_start);
        let left = from.visible.split_off(start.visible);
        let table = if scoping.outer_side_leads && is_right(operator) {
            self.merged(&right, &left, constraint, &mut from.rows)
        } else {
            self.merged(&left, &right, constraint, &mut from.rows)
        };
        from.push_visible(Named { name: None, table }, self);

        if scoping.sides_lose_shared_columns {
            self.drop_shared(table, &mut from.named[start.named..]);
        }
        if let JoinConstraint::UsingAlias(_, alias) = constraint {
            let name = Some(self.name(alias));
            from.push_named(Named { name, table }, self.syntax);
        }
        if is_left(operator) {
            self.take_shared_from_left(table);
        }
    }

    /// In a left join, a column of USING has the left side's value.
    fn take_shared_from_left(&mut self, join: TableId) {
        let Values::Each { listed, .. } = &mut self.tables[join.0].values else {
            return;
        };
        for value in listed {
            if let Value::Combined(sides) = value {
                sides.truncate(1);
            }
        }
    }

    /// An ON condition sees the tables of its own chain of joins.
    fn condition(
        &mut self,
        condition: &'q Expr,
        start: Start,
        from: &mut FromClause<'q>,
        outer: Option<&Scope>,
    ) {
        if self.syntax.scoping.joins_see_all_tables {
            from.conditions.push(condition);
            return;
        }

        let (earlier_named, named) = from.named.split_at(start.named);
        let (earlier_visible, visible) = from.visible.split_at(start.visible);
        let earlier = Scope {
            named: earlier_named,
            visible: earlier_visible,
            index: Some(&from.index),
            ..Scope::inside(outer)
        };

        let sees_earlier = self.syntax.scoping.implicit_lateral;
        let scope = Scope {
            named,
            visible,
            index: earlier.index.filter(|_| start.named == 0),
            ..Scope::inside(if sees_earlier { Some(&earlier) } else { outer })
        };
        self.expression(condition, &scope, &mut from.rows);
    }

    /// The ON conditions that the engine treats as a part of the WHERE of the SELECT `id`.
    pub fn join_conditions(
        &mut self,
        from: &FromClause<'q>,
        id: TableId,
        outer: Option<&Scope>,
    ) -> Vec<Read> {
        let mut reads = vec![];
        if from.conditions.is_empty() {
            return reads;
        }

        let aliases = self.aliases_of(id);
        let scope = Scope {
            aliases: Some(&aliases),
            ..from.scope(outer)
        };
        for condition in &from.conditions {
            self.expression(condition, &scope, &mut reads);
        }
        reads
    }

    /// The columns of a USING or NATURAL join, in which each shared column stands once.
    fn merged(
        &mut self,
        left: &[Named],
        right: &[Named],
        constraint: &JoinConstraint,
        rows: &mut Vec<Read>,
    ) -> TableId {
        if let JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _) = constraint {
            for name in names.iter().filter_map(last_ident) {
                // A name that both sides lack is one mistake.
                let both = [left, right].concat();
                if matches!(self.search_tables(&self.name(name), &both), Search::Missing) {
                    self.require(name, &both);
                } else {
                    self.require(name, left);
                    self.require(name, right);
                }
            }
        }

        let sides = [left, right].concat();
        let left = self.side(left);
        let right = self.side(right);

        let mut draft = Draft::new();
        let Some(mut shared) = self.shared_columns(&left, &right, constraint) else {
            let both = vec![Read::Whole(left.table), Read::Whole(right.table)];
            rows.extend_from_slice(&both);
            draft.push_opaque(both);
            return self.add(draft.finish(Kind::Other, vec![]));
        };

        if self.syntax.scoping.outer_side_leads {
            shared.sort_by_key(|it| it.left);
        }
        let names = shared.iter().map(|it| it.column.name.to_string()).collect();
        let in_left: Vec<usize> = shared.iter().filter_map(|it| it.left).collect();
        let in_right: Vec<usize> = shared.iter().filter_map(|it| it.right).collect();
        for it in &shared {
            if let Value::Combined(reads) = &it.value {
                rows.extend_from_slice(reads);
            }
        }

        if self.syntax.shared_columns_first || in_left.len() < shared.len() {
            for it in shared {
                draft.push(it.column, it.value);
            }
            self.copy_columns(left.table, &in_left, &mut draft);
        } else {
            self.copy_columns(left.table, &[], &mut draft);
            for (it, position) in shared.into_iter().zip(in_left) {
                if position < draft.columns.len() {
                    draft.columns[position] = it.column;
                    draft.listed[position] = it.value;
                }
            }
        }
        self.copy_columns(right.table, &in_right, &mut draft);

        let table = self.add(draft.finish(Kind::Other, vec![]));
        self.merges.insert(
            table,
            Merge {
                sides,
                shared: names,
            },
        );
        table
    }

    /// Takes the columns that a join has made one from the tables that it joined.
    /// <https://trino.io/docs/current/sql/select.html#joins>
    fn drop_shared(&mut self, join: TableId, sides: &mut [Named]) {
        let Some(merge) = self.merges.get(&join) else {
            return;
        };
        let shared = merge.shared.clone();

        for side in sides {
            let columns = &self[side.table].columns;
            let position = |name: &String| columns.position(name, self.syntax);
            let left_out: Vec<usize> = shared.iter().filter_map(position).collect();
            if left_out.is_empty() {
                continue;
            }

            let mut draft = Draft::new();
            self.copy_columns(side.table, &left_out, &mut draft);
            side.table = self.add(draft.finish(Kind::Other, vec![Read::Rows(side.table)]));
        }
    }

    /// The tables on one side of a join, as one.
    fn side(&mut self, tables: &[Named]) -> Named {
        if let [only] = tables {
            return only.clone();
        }

        let mut draft = Draft::new();
        for input in tables {
            self.copy_columns(input.table, &[], &mut draft);
        }
        let table = self.add(draft.finish(Kind::Other, vec![]));
        Named { name: None, table }
    }

    /// `None` if it is not known which columns the sides share.
    fn shared_columns(
        &mut self,
        left: &Named,
        right: &Named,
        constraint: &JoinConstraint,
    ) -> Option<Vec<Shared<'q>>> {
        let mut names = vec![];
        if let JoinConstraint::Using(listed) | JoinConstraint::UsingAlias(listed, _) = constraint {
            for name in listed {
                names.push(self.last_name(name)?);
            }
        } else {
            let left = &self[left.table];
            let right = &self[right.table];
            if left.listing != Listing::Complete || right.listing != Listing::Complete {
                return None;
            }
            let is_shared = |name: &&str| right.columns.find(name, self.syntax).is_some();
            names.extend(left.columns.names().filter(is_shared).map(String::from));
        }

        let shared = |name: &String| self.shared(name, left.table, right.table);
        Some(names.iter().map(shared).collect())
    }

    /// A name in USING must be a column of each side.
    fn require(&mut self, ident: &Ident, side: &[Named]) {
        match self.search_tables(&self.name(ident), side) {
            Search::Missing if !self.is_hidden_column(ident) => {
                self.report(Problem::MissingColumn, ident, self.described(side));
            }
            // Where a comma is a join too, the first table that has the name is taken.
            Search::Ambiguous(tables) if !self.syntax.scoping.joins_see_all_tables => {
                self.report(Problem::AmbiguousColumn, ident, tables);
            }
            _ => {}
        }
    }

    fn shared(&self, name: &str, left: TableId, right: TableId) -> Shared<'q> {
        let in_left = self[left].columns.position(name, self.syntax);
        let in_right = self[right].columns.position(name, self.syntax);
        let read = |table, position| match position {
            Some(position) => Read::Column(table, position),
            None => Read::Unlisted(table, name.into()),
        };

        let mut column = Column::new(name, None);
        if let Some(in_left) = in_left {
            column.name = self[left].columns[in_left].name.clone();
            column.data_type = in_right.and_then(|in_right| {
                self.shared_type(Choice::Join, (left, in_left), (right, in_right))
            });
        }
        Shared {
            column,
            value: Value::Combined(vec![read(left, in_left), read(right, in_right)]),
            left: in_left,
            right: in_right,
        }
    }
}

/// A semi or anti join chooses rows of its left side, and adds no columns.
fn only_filters(join: &JoinOperator) -> bool {
    use JoinOperator::{Anti, LeftAnti, LeftSemi, Semi};
    matches!(join, Semi(_) | Anti(_) | LeftSemi(_) | LeftAnti(_))
}

fn is_left(join: &JoinOperator) -> bool {
    matches!(join, JoinOperator::Left(_) | JoinOperator::LeftOuter(_))
}

fn is_right(join: &JoinOperator) -> bool {
    matches!(join, JoinOperator::Right(_) | JoinOperator::RightOuter(_))
}

fn constraint_of(join: &JoinOperator) -> Option<&JoinConstraint> {
    match join {
        JoinOperator::Join(constraint)
        | JoinOperator::Inner(constraint)
        | JoinOperator::Left(constraint)
        | JoinOperator::LeftOuter(constraint)
        | JoinOperator::Right(constraint)
        | JoinOperator::RightOuter(constraint)
        | JoinOperator::FullOuter(constraint)
        | JoinOperator::CrossJoin(constraint)
        | JoinOperator::Semi(constraint)
        | JoinOperator::LeftSemi(constraint)
        | JoinOperator::RightSemi(constraint)
        | JoinOperator::Anti(constraint)
        | JoinOperator::LeftAnti(constraint)
        | JoinOperator::RightAnti(constraint)
        | JoinOperator::StraightJoin(constraint)
        | JoinOperator::AsOf { constraint, .. } => Some(constraint),
        _ => None,
    }
}
