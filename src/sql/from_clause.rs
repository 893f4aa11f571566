//! The columns that a FROM clause offers to its select list, through aliases and joins.
//!
//! <https://www.postgresql.org/docs/current/queries-table-expressions.html#QUERIES-FROM>

use sqlparser::ast::{JoinConstraint, JoinOperator, TableFactor, TableWithJoins};

use super::infer::{Inference, MOST_COLUMNS};
use super::{Column, Columns, Syntax, types};

/// What the names in a select list can refer to.
#[derive(Default)]
pub(super) struct Scope {
    tables: Vec<Table>,
    /// What `*` stands for. It stays in pieces, so that one unknown table does not hide the types
    /// of the others' columns.
    star_pieces: Vec<Option<Columns>>,
}

/// A table, a CTE or a subquery, under the name that the select list knows it by.
struct Table {
    name: String,
    columns: Option<Columns>,
}

impl Scope {
    /// The column that a name without a table refers to.
    pub fn column(&self, name: &str, syntax: &Syntax) -> Option<&Column> {
        let mut known_pieces = self.star_pieces.iter().flatten();
        known_pieces.find_map(|columns| columns.find(name, syntax))
    }

    pub fn table(&self, name: &str, syntax: &Syntax) -> Option<&Columns> {
        let mut tables = self.tables.iter();
        let table = tables.find(|table| syntax.same_name(&table.name, name))?;
        table.columns.as_ref()
    }

    pub fn star(&self) -> Option<Columns> {
        concatenated(&self.star_pieces)
    }
}

impl Inference<'_> {
    pub fn scope_of(&mut self, from: &[TableWithJoins]) -> Scope {
        let mut scope = Scope::default();
        for chain in from {
            let pieces = self.join_chain(chain, &mut scope.tables);
            scope.star_pieces.extend(pieces);
        }
        scope
    }

    /// The pieces of `*` for a chain of joins. Each table of the chain is added to `tables`.
    fn join_chain(
        &mut self,
        chain: &TableWithJoins,
        tables: &mut Vec<Table>,
    ) -> Vec<Option<Columns>> {
        let mut pieces = vec![self.table(&chain.relation, tables)];
        for join in &chain.joins {
            let right = self.table(&join.relation, tables);
            if only_filters(&join.join_operator) {
                continue;
            }

            match constraint_of(&join.join_operator) {
                Some(JoinConstraint::On(_) | JoinConstraint::None) => pieces.push(right),
                Some(constraint) => {
                    let left = concatenated(&pieces);
                    pieces = vec![self.merged(left, right, constraint)];
                }
                None => pieces.push(None),
            }
        }
        pieces
    }

    /// The columns of one side of a join. If it has a name, it is added to `tables`.
    fn table(&mut self, factor: &TableFactor, tables: &mut Vec<Table>) -> Option<Columns> {
        let mut own_name = None;
        let (columns, alias) = match factor {
            TableFactor::Table {
                name,
                alias,
                args: None,
                ..
            } => {
                own_name = self.last_name(name);
                (self.relation(name), alias)
            }
            TableFactor::Derived {
                subquery, alias, ..
            } => (self.query(subquery), alias),
            TableFactor::NestedJoin {
                table_with_joins,
                alias,
            } => {
                let pieces = self.join_chain(table_with_joins, tables);
                (concatenated(&pieces), alias)
            }
            _ => return None,
        };

        let columns = self.renamed(columns, alias.as_ref());
        let alias_name = alias.as_ref().map(|alias| self.name(&alias.name));
        if let Some(name) = alias_name.or(own_name) {
            tables.push(Table {
                name,
                columns: columns.clone(),
            });
        }
        columns
    }

    /// The columns of a USING or NATURAL join, in which each shared column stands once.
    fn merged(
        &self,
        left: Option<Columns>,
        right: Option<Columns>,
        constraint: &JoinConstraint,
    ) -> Option<Columns> {
        let syntax = self.syntax;
        let left = left?;
        let right = right?;
        let shared = self.shared_names(&left, &right, constraint)?;

        let mut columns = vec![];
        if syntax.shared_columns_first {
            for name in &shared {
                let column = left.find(name, syntax)?;
                let other_type = right.find(name, syntax)?.data_type.as_ref();
                columns.push(Column {
                    name: column.name.clone(),
                    data_type: types::common(column.data_type.as_ref(), other_type, syntax),
                });
            }
            columns.extend(self.without(&left, &shared));
        } else {
            columns.extend_from_slice(&left);
        }

        columns.extend(self.without(&right, &shared));
        Some(columns.into_iter().collect())
    }

    fn shared_names(
        &self,
        left: &Columns,
        right: &Columns,
        constraint: &JoinConstraint,
    ) -> Option<Vec<String>> {
        match constraint {
            JoinConstraint::Using(names) => names.iter().map(|it| self.last_name(it)).collect(),
            JoinConstraint::Natural => {
                let is_shared = |name: &&str| right.find(name, self.syntax).is_some();
                Some(left.names().filter(is_shared).map(String::from).collect())
            }
            _ => None,
        }
    }
}

/// A semi or anti join chooses rows of its left side, and adds no columns.
fn only_filters(join: &JoinOperator) -> bool {
    use JoinOperator::{Anti, LeftAnti, LeftSemi, Semi};
    matches!(join, Semi(_) | Anti(_) | LeftSemi(_) | LeftAnti(_))
}

/// The constraint of a join that has the columns of both its sides.
fn constraint_of(join: &JoinOperator) -> Option<&JoinConstraint> {
    match join {
        JoinOperator::Join(constraint)
        | JoinOperator::Inner(constraint)
        | JoinOperator::Left(constraint)
        | JoinOperator::LeftOuter(constraint)
        | JoinOperator::Right(constraint)
        | JoinOperator::RightOuter(constraint)
        | JoinOperator::FullOuter(constraint)
        | JoinOperator::CrossJoin(constraint) => Some(constraint),
        _ => None,
    }
}

fn concatenated(pieces: &[Option<Columns>]) -> Option<Columns> {
    if let [only] = pieces {
        return only.clone();
    }

    let mut count = 0;
    for piece in pieces {
        count += piece.as_ref()?.len();
    }
    if count > MOST_COLUMNS {
        return None;
    }

    let columns = pieces.iter().flatten().flat_map(|piece| piece.iter());
    Some(columns.cloned().collect())
}

#[cfg(test)]
mod tests {
    use crate::sql::tests::inferred;

    #[test]
    fn a_shared_column_stands_once_where_the_engine_puts_it() {
        let sql = "select * from (select b, a from t) as x join u using (a)";
        assert_eq!(
            inferred("postgres", sql).unwrap(),
            "a bigint, b text, c date"
        );
        assert_eq!(
            inferred("sqlite", sql).unwrap(),
            "b text, a integer, c date"
        );

        let natural = inferred("postgres", "select * from u natural join t");
        assert_eq!(natural.unwrap(), "a bigint, c date, b text");
    }

    #[test]
    fn a_semi_join_adds_no_columns() {
        let columns = inferred("duckdb", "select * from t semi join u on true");
        assert_eq!(columns.unwrap(), "a integer, b text");
    }

    #[test]
    fn an_unknown_table_hides_the_star_but_not_the_other_tables() {
        let columns = |sql| inferred("postgres", sql);
        assert_eq!(columns("select * from t join elsewhere on true"), None);
        assert_eq!(
            columns("select b, z from t, elsewhere").unwrap(),
            "b text, z"
        );
    }
}
