//! The SQL of a table's columns, constraints and indexes.

use super::column_list;
use crate::dialect::Dialect;
use crate::ir::{ColumnConstraint, ColumnDefinition, Constraint, ConstraintRule, ForeignTable};
use crate::sql::Relation;
use crate::sql::edit::KeyPart;

pub fn make_schema(dialect: &dyn Dialect, relation: &Relation) -> String {
    let schema = dialect.name_of(&relation.sibling(String::new()));
    format!("create schema if not exists {schema}")
}

/// The inside of CREATE TABLE's brackets.
pub fn table_elements(
    dialect: &dyn Dialect,
    columns: &[ColumnDefinition],
    constraints: &[Constraint],
) -> String {
    let mut elements: Vec<String> = columns.iter().map(|it| column(dialect, it)).collect();
    elements.extend(constraints.iter().map(|it| constraint(dialect, it)));
    format!("\n  {}\n", elements.join(",\n  "))
}

fn column(dialect: &dyn Dialect, column: &ColumnDefinition) -> String {
    let mut text = format!("{} {}", dialect.column(&column.name), column.data_type);
    for constraint in &column.constraints {
        text.push(' ');
        text.push_str(match constraint {
            ColumnConstraint::NotNull => "not null",
            ColumnConstraint::Custom(sql) => sql,
        });
    }
    text
}

pub fn constraint(dialect: &dyn Dialect, constraint: &Constraint) -> String {
    let rule = rule(dialect, &constraint.rule);
    match &constraint.name {
        Some(name) => format!("constraint {} {rule}", dialect.column(name)),
        None => rule,
    }
}

fn rule(dialect: &dyn Dialect, rule: &ConstraintRule) -> String {
    let listed = |names: &[String]| column_list(dialect, names.iter().map(String::as_str));
    let spaced = |sql: Option<&str>| sql.map_or(String::new(), |sql| format!(" {sql}"));

    match rule {
        ConstraintRule::PrimaryKey { columns, options } => {
            let options = spaced(options.as_deref());
            format!("primary key ({}){options}", listed(columns))
        }
        ConstraintRule::Unique { columns, options } => {
            format!("unique{} ({})", spaced(options.as_deref()), listed(columns))
        }
        ConstraintRule::ForeignKey {
            columns,
            table,
            to_columns,
        } => {
            let table = match table {
                ForeignTable::Relation(relation) => dialect.referenced_table(relation),
                ForeignTable::Written(sql) => sql.clone(),
            };
            let key = format!("foreign key ({}) references {table}", listed(columns));
            match to_columns {
                Some(to_columns) => format!("{key} ({to_columns})"),
                None => key,
            }
        }
        ConstraintRule::Check(sql) => format!("check ({sql})"),
        ConstraintRule::Custom(sql) => sql.clone(),
    }
}

/// An expression gets no brackets here, since it may end in an ordering or an operator class.
pub fn index_columns(dialect: &dyn Dialect, parts: &[KeyPart]) -> String {
    let mut items = vec![];
    for part in parts {
        items.push(match part {
            KeyPart::Column(name) => dialect.column(name),
            KeyPart::Expression(sql) => sql.clone(),
        });
    }
    items.join(", ")
}
