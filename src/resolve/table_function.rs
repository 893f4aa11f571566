//! Functions that stand in a FROM clause.
//!
//! <https://www.postgresql.org/docs/current/queries-table-expressions.html#QUERIES-TABLEFUNCTIONS>

use sqlparser::ast::{Expr, JsonTableColumn, TableAlias, TableFactor};

use super::parts::argument_expression;
use super::resolver::Resolver;
use super::scope::Scope;
use super::table::{Draft, Kind, Table, TableId, Value};
use crate::sql::{Column, ColumnType, TableCall};

/// The rows that a call returns.
pub(super) struct Called<'q> {
    pub table: TableId,
    /// What the query calls them if they have no alias.
    pub name: Option<String>,
    pub alias: Option<&'q TableAlias>,
}

impl<'q> Resolver<'q> {
    /// A function sees the tables before it, with or without the word LATERAL.
    pub fn table_function(&mut self, factor: &'q TableFactor, scope: &Scope) -> Called<'q> {
        let mut name = None;
        let mut arguments: Vec<&Expr> = vec![];
        let mut reads = vec![];
        let alias = match factor {
            TableFactor::Table {
                name: function,
                args: Some(list),
                alias,
                ..
            } => {
                name = self.last_name(function);
                arguments.extend(list.args.iter().filter_map(argument_expression));
                alias.as_ref()
            }
            TableFactor::Function {
                name: function,
                args,
                alias,
                ..
            } => {
                name = self.last_name(function);
                arguments.extend(args.iter().filter_map(argument_expression));
                alias.as_ref()
            }
            TableFactor::UNNEST {
                array_exprs, alias, ..
            } => {
                name = Some("unnest".to_owned());
                arguments.extend(array_exprs);
                alias.as_ref()
            }
            TableFactor::JsonTable {
                json_expr, alias, ..
            }
            | TableFactor::OpenJsonTable {
                json_expr, alias, ..
            } => {
                arguments.push(json_expr);
                alias.as_ref()
            }
            TableFactor::TableFunction { alias, .. }
            | TableFactor::XmlTable { alias, .. }
            | TableFactor::SemanticView { alias, .. } => {
                reads = self.possible_reads(factor, scope);
                alias.as_ref()
            }
            _ => {
                reads = self.possible_reads(factor, scope);
                None
            }
        };

        for argument in &arguments {
            self.expression(argument, scope, &mut reads);
        }
        let Some(columns) = self.returned_columns(factor, &arguments, alias) else {
            let table = self.add(Table::opaque(reads));
            return Called { table, name, alias };
        };

        let mut draft = Draft::new();
        for column in columns {
            draft.push(column, Value::Combined(reads.clone()));
        }
        let table = self.add(draft.finish(Kind::Other, reads));
        Called { table, name, alias }
    }

    /// The columns of a call, before its alias renames them.
    fn returned_columns(
        &self,
        factor: &TableFactor,
        arguments: &[&Expr],
        alias: Option<&TableAlias>,
    ) -> Option<Vec<Column>> {
        // A function with a schema may be anybody's.
        let (name, with_ordinality) = match factor {
            TableFactor::Table {
                name,
                with_ordinality,
                ..
            }
            | TableFactor::Function {
                name,
                with_ordinality,
                ..
            } => (self.unqualified_name(name), *with_ordinality),
            TableFactor::UNNEST {
                with_ordinality, ..
            } => (Some("unnest".to_owned()), *with_ordinality),
            TableFactor::JsonTable { columns, .. } => return self.json_columns(columns),
            _ => return None,
        };

        let defined = alias.and_then(|alias| self.defined_columns(alias));
        let mut columns = if let Some(defined) = defined {
            defined
        } else {
            let types: Vec<_> = arguments.iter().map(|it| self.type_of(it)).collect();
            let listed = alias.map_or(0, |alias| alias.columns.len());
            (self.syntax.shapes.table_function)(&TableCall {
                name: &self.syntax.comparable(&name?),
                arguments: &types,
                alias: alias.map(|alias| self.name(&alias.name)).as_deref(),
                named_columns: listed.saturating_sub(with_ordinality.into()),
            })?
        };
        if with_ordinality {
            columns.push(Column {
                name: "ordinality".into(),
                data_type: Some(ColumnType::canonical("bigint", self.syntax)),
            });
        }
        Some(columns)
    }

    /// An alias whose columns have types defines all that a function returns.
    fn defined_columns(&self, alias: &TableAlias) -> Option<Vec<Column>> {
        let mut columns = vec![];
        for column in &alias.columns {
            let written = column.data_type.as_ref()?.to_string();
            columns.push(Column {
                name: self.name(&column.name).into(),
                data_type: Some(ColumnType::canonical(&written, self.syntax)),
            });
        }
        (!columns.is_empty()).then_some(columns)
    }

    /// `None` if a plain column follows a nested list, since engines put those in different orders.
    /// <https://dev.mysql.com/doc/refman/8.4/en/json-table-functions.html>
    fn json_columns(&self, definitions: &[JsonTableColumn]) -> Option<Vec<Column>> {
        let mut columns = vec![];
        let mut follows_nested = false;
        for definition in definitions {
            let name = match definition {
                JsonTableColumn::Nested(nested) => {
                    columns.extend(self.json_columns(&nested.columns)?);
                    follows_nested = true;
                    continue;
                }
                _ if follows_nested => return None,
                JsonTableColumn::Named(column) => &column.name,
                JsonTableColumn::ForOrdinality(name) => name,
            };
            columns.push(Column::new(&self.name(name), None));
        }
        Some(columns)
    }
}
