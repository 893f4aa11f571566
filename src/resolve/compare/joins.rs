//! The rows of a FROM clause, and which of its tables a value is from.

use sqlparser::ast::{self, BinaryOperator, Expr, JoinConstraint, JoinOperator, TableFactor};

use super::calls::function_name;
use super::term::{JoinKind, Label, TermId};
use super::translator::Translator;
use crate::resolve::parts::chain;
use crate::resolve::select::Selection;
use crate::resolve::table::{Read, TableId};
use crate::sql::ColumnType;

/// The part that each table of a FROM clause plays.
pub(super) struct Layout {
    roles: Vec<Role>,
    /// How many of them choose rows.
    sides: usize,
}

#[derive(Clone)]
enum Role {
    /// With its position among the sides.
    Side(usize),
    /// A LEFT JOIN that finds one row at most, and so only adds columns. Each column of the rest
    /// is paired with the table's own that it must equal.
    Lookup(Vec<(Read, Read)>),
}

impl<'a> Translator<'a> {
    /// A read of a table, as the SELECT that has it in its FROM clause sees it.
    pub fn placed(&mut self, read: &Read) -> TermId {
        let value = self.value(read);
        let Some(&(select, position)) = self.owners.get(&read.table()) else {
            return value;
        };
        if select.factors.len() == 1 {
            return value;
        }
        let Some(layout) = self.layout(select) else {
            return self.unknown(read);
        };

        match layout.roles[position].clone() {
            Role::Side(_) if layout.sides == 1 => value,
            Role::Side(side) => self.terms.add(Label::Side(side), [value]),
            Role::Lookup(pairs) => {
                let rows = self.value(&Read::Rows(read.table()));
                let mut conditions = vec![];
                for (other, own) in &pairs {
                    let pair = [self.read(select, other), self.value(own)];
                    conditions.push(self.terms.add(Label::List, pair));
                }
                let conditions = self.terms.set(Label::And, conditions);
                self.terms.add(Label::Lookup, [rows, conditions, value])
            }
        }
    }

    /// `None` while it is being worked out.
    fn layout(&mut self, select: &'a Selection<'a>) -> Option<&Layout> {
        if !self.layouts.contains_key(&select.table) {
            self.layouts.insert(select.table, None);
            let mut roles = vec![];
            let mut sides = 0;
            for position in 0..select.factors.len() {
                if let Some(pairs) = self.lookup(select, position) {
                    roles.push(Role::Lookup(pairs));
                } else {
                    roles.push(Role::Side(sides));
                    sides += 1;
                }
            }
            self.layouts
                .insert(select.table, Some(Layout { roles, sides }));
        }
        self.layouts[&select.table].as_ref()
    }

    /// The pairs of a [`Role::Lookup`], if the table at this position is one.
    fn lookup(&mut self, select: &'a Selection<'a>, position: usize) -> Option<Vec<(Read, Read)>> {
        let factor = &select.factors[position];
        let (JoinKind::Left, constraint) = kind_of(factor.join?)? else {
            return None;
        };
        let is_lateral = matches!(factor.written, TableFactor::Derived { lateral: true, .. });
        if is_lateral || !is_plain(factor.written) {
            return None;
        }

        let mut pairs = match constraint {
            JoinConstraint::On(condition) => self.equated_by(condition)?,
            _ => equated_pairs(&factor.equated)?,
        };
        for (other, own) in &mut pairs {
            if other.table() == factor.table {
                std::mem::swap(other, own);
            }
            let is_across = own.table() == factor.table && other.table() != factor.table;
            if !is_across || self.may_be_converted(other, own) {
                return None;
            }
        }

        let equated: Vec<TermId> = pairs.iter().map(|(_, own)| self.value(own)).collect();
        let mut rows = self.value(&Read::Rows(factor.table));
        loop {
            match self.terms.view(rows) {
                (Label::Filter, parts) => rows = parts[0],
                (Label::Group | Label::Distinct, parts) => {
                    let keys = &self.terms[parts[1]].parts;
                    return keys
                        .iter()
                        .all(|key| equated.contains(key))
                        .then_some(pairs);
                }
                _ => return None,
            }
        }
    }

    /// The columns that a condition sets equal, if it does nothing else.
    fn equated_by(&self, condition: &Expr) -> Option<Vec<(Read, Read)>> {
        let column = |side: &Expr| match &self.resolver.columns_meant(side)[..] {
            [only] => Some(only.clone()),
            _ => None,
        };
        let pair = |link| match chain(link, &BinaryOperator::Eq)[..] {
            [left, right] => Some((column(left)?, column(right)?)),
            _ => None,
        };
        let links = chain(condition, &BinaryOperator::And);
        links.into_iter().map(pair).collect()
    }

    /// Two keys that differ as text may be one as numbers.
    fn may_be_converted(&self, one: &Read, other: &Read) -> bool {
        let family = |read: &Read| match read {
            Read::Column(table, position) => {
                let data_type = &self.resolver[*table].columns[*position].data_type;
                data_type.as_ref().map(ColumnType::family)
            }
            _ => None,
        };
        matches!((family(one), family(other)), (Some(one), Some(other)) if one != other)
    }

    /// The tables that choose the rows of a SELECT, by their positions.
    pub fn sides(&mut self, select: &'a Selection<'a>) -> Option<Vec<usize>> {
        let roles = self.layout(select)?.roles.iter().enumerate();
        let sides = roles.filter(|(_, role)| matches!(role, Role::Side(_)));
        Some(sides.map(|(position, _)| position).collect())
    }

    /// The rows of a FROM clause.
    pub fn joined(&mut self, select: &'a Selection<'a>) -> Option<TermId> {
        let chains = &select.select.from;
        let is_nested = |factor: &TableFactor| matches!(factor, TableFactor::NestedJoin { .. });
        let has_nested = |chain: &ast::TableWithJoins| {
            is_nested(&chain.relation) || chain.joins.iter().any(|it| is_nested(&it.relation))
        };
        if chains.iter().any(has_nested) {
            return None;
        }

        let mut joins = vec![];
        for position in self.sides(select)? {
            joins.push(self.join(select, position)?);
        }
        match joins[..] {
            [only] => Some(self.terms[only].parts[0]),
            _ => Some(self.terms.add(Label::Joined, joins)),
        }
    }

    fn join(&mut self, select: &'a Selection<'a>, position: usize) -> Option<TermId> {
        let factor = &select.factors[position];
        if !is_plain(factor.written) && self.table_function(factor.table).is_none() {
            return None;
        }
        let (kind, constraint) = match factor.join {
            Some(join) => kind_of(join)?,
            None => (JoinKind::Comma, &JoinConstraint::None),
        };

        let mut conditions = vec![];
        if let JoinConstraint::On(condition) = constraint {
            conditions = self.conditions(select, condition);
        }
        for (left, right) in equated_pairs(&factor.equated)? {
            let pair = [self.placed(&left), self.placed(&right)];
            conditions.push(self.terms.add(Label::Operator(BinaryOperator::Eq), pair));
        }

        let rows = self.value(&Read::Rows(factor.table));
        let conditions = self.terms.set(Label::And, conditions);
        Some(self.terms.add(Label::Join(kind), [rows, conditions]))
    }

    /// The call, if the table is that of a function in FROM and the call is understood.
    pub fn table_function(&mut self, table: TableId) -> Option<TermId> {
        let &(select, position) = self.owners.get(&table)?;
        let (name, arguments, with_ordinality, alias) = match select.factors[position].written {
            TableFactor::Table {
                name,
                args: Some(list),
                with_ordinality,
                alias,
                sample: None,
                ..
            } if list.settings.is_none() => {
                let arguments = self.arguments(select, name, &list.args)?;
                (function_name(name), arguments, with_ordinality, alias)
            }
            TableFactor::Function {
                lateral: _,
                name,
                args,
                with_ordinality,
                alias,
            } => {
                let arguments = self.arguments(select, name, args)?;
                (function_name(name), arguments, with_ordinality, alias)
            }
            TableFactor::UNNEST {
                alias,
                array_exprs,
                with_offset: false,
                with_offset_alias: None,
                with_ordinality,
            } => {
                let arrays = array_exprs.iter().map(|it| self.expression(select, it));
                let arguments = arrays.collect::<Option<_>>()?;
                ("unnest".to_owned(), arguments, with_ordinality, alias)
            }
            _ => return None,
        };
        let columns = alias.as_ref().map(|alias| &alias.columns);
        Some(
            self.terms
                .shape((name, with_ordinality, columns), arguments),
        )
    }
}

/// Whether it is a relation or a subquery, with all its rows.
fn is_plain(factor: &TableFactor) -> bool {
    match factor {
        TableFactor::Table {
            name: _,
            alias: _,
            args: None,
            with_hints,
            version: None,
            with_ordinality: false,
            partitions,
            json_path: None,
            sample: None,
            index_directives: _,
            inheritance: None,
        } => with_hints.is_empty() && partitions.is_empty(),
        TableFactor::Derived { sample, .. } => sample.is_none(),
        _ => false,
    }
}

fn kind_of(join: &ast::Join) -> Option<(JoinKind, &JoinConstraint)> {
    use JoinOperator::{CrossJoin, FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};

    match &join.join_operator {
        Join(constraint) | Inner(constraint) | CrossJoin(constraint) => {
            Some((JoinKind::Inner, constraint))
        }
        Left(constraint) | LeftOuter(constraint) => Some((JoinKind::Left, constraint)),
        Right(constraint) | RightOuter(constraint) => Some((JoinKind::Right, constraint)),
        FullOuter(constraint) => Some((JoinKind::Full, constraint)),
        _ => None,
    }
}

/// `None` if it is not known which columns the join shares.
fn equated_pairs(reads: &[Read]) -> Option<Vec<(Read, Read)>> {
    let pair = |pair: &[Read]| match pair {
        [Read::Whole(_), _] => None,
        [left, right] => Some((left.clone(), right.clone())),
        _ => None,
    };
    reads.chunks(2).map(pair).collect()
}
