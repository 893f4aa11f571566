//! Functions that stand in a FROM clause.
//!
//! <https://www.postgresql.org/docs/current/queries-table-expressions.html#QUERIES-TABLEFUNCTIONS>

use sqlparser::ast::{Expr, TableAlias, TableFactor};

use super::parts::argument_expression;
use super::resolver::Resolver;
use super::scope::Scope;
use super::table::{Table, TableId};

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

        for argument in arguments {
            self.expression(argument, scope, &mut reads);
        }
        let table = self.add(Table::opaque(reads));
        Called { table, name, alias }
    }
}
