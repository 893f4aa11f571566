//! Joins: their conditions, and the columns that USING and NATURAL make one.

use sqlparser::ast::{Expr, Ident, JoinConstraint, JoinOperator, TableWithJoins};

use super::Problem;
use super::expression::whole;
use super::from::FromClause;
use super::resolver::{Resolver, last_ident};
use super::scope::{Named, Scope};
use super::table::{Draft, Kind, Listing, Read, TableId, Value};
use crate::sql::{Choice, Column};

/// A column that both sides of a join have.
struct Shared<'q> {
    column: Column,
    value: Value<'q>,
    /// Its position in each side, where that side lists it.
    left: Option<usize>,
    right: Option<usize>,
}

impl<'q> Resolver<'q> {
    pub fn join_chain(
        &mut self,
        chain: &'q TableWithJoins,
        from: &mut FromClause<'q>,
        outer: Option<&Scope>,
    ) {
        let left_start = from.visible.len();
        self.factor(&chain.relation, from, outer);

        for join in &chain.joins {
            let right_start = from.visible.len();
            self.factor(&join.relation, from, outer);
            if let JoinOperator::AsOf {
                match_condition, ..
            } = &join.join_operator
            {
                self.condition(match_condition, left_start, from, outer);
            }

            let only_filters = only_filters(&join.join_operator);
            match constraint_of(&join.join_operator) {
                Some(JoinConstraint::On(condition)) => {
                    self.condition(condition, left_start, from, outer)
                }
                Some(JoinConstraint::None) | None => {}
                Some(_) if only_filters => from.rows.extend(whole(&from.visible[left_start..])),
                Some(constraint) => {
                    let right = from.visible.split_off(right_start);
                    let left = from.visible.split_off(left_start);
                    let table = self.merged(&left, &right, constraint, &mut from.rows);
                    from.visible.push(Named { name: None, table });

                    if let JoinConstraint::UsingAlias(_, alias) = constraint {
                        let name = Some(self.name(alias));
                        from.named.push(Named { name, table });
                    }
                    if is_left(&join.join_operator) {
                        self.take_shared_from_left(table);
                    }
                }
            }
            if only_filters {
                from.visible.truncate(right_start);
            }
        }
    }

    /// An ON condition sees the tables of its own chain of joins.
    fn condition(
        &mut self,
        condition: &'q Expr,
        first: usize,
        from: &mut FromClause<'q>,
        outer: Option<&Scope>,
    ) {
        if self.syntax.scoping.joins_see_all_tables {
            from.conditions.push(condition);
            return;
        }

        let scope = Scope {
            named: &from.named,
            visible: &from.visible[first..],
            ..Scope::inside(outer)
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
        let left = self.side(left);
        let right = self.side(right);

        let mut draft = Draft::new();
        let Some(shared) = self.shared_columns(&left, &right, constraint) else {
            let both = vec![Read::Whole(left.table), Read::Whole(right.table)];
            rows.extend_from_slice(&both);
            draft.push_opaque(both);
            return self.add(draft.finish(Kind::Other, vec![]));
        };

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
        self.add(draft.finish(Kind::Other, vec![]))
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
                let ident = last_ident(name)?;
                self.require(ident, left);
                self.require(ident, right);
                names.push(self.name(ident));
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

    fn require(&mut self, ident: &Ident, side: &Named) {
        let table = &self[side.table];
        let is_listed = table.columns.find(&self.name(ident), self.syntax).is_some();
        if !is_listed && table.listing == Listing::Complete {
            let searched = self.searched(side.table, side.name.as_deref());
            self.report(Problem::MissingColumn, ident, vec![searched]);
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
