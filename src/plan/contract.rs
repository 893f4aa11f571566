//! Enforced contracts: the model must have just the declared columns, and its table gets the declared constraints.

use super::Planner;
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::dialect::standard;
use crate::ir::{self, Condition, Definition, Query, Step};
use crate::jinja::{Fields, Value};
use crate::manifest::config;
use crate::sql::Columns;

impl Planner<'_> {
    /// Adds the checks of the contract, if there is one. Gives the query with its columns in the contract's order.
    pub(super) fn under_contract(
        &mut self,
        when: &[Condition],
        query: &Query,
        selected: &[Option<Columns>],
    ) -> Result<(Query, Option<Definition>)> {
        if !config::has_contract(self.node) {
            return Ok((query.clone(), None));
        }
        let (definition, types) = self.definition()?;
        let (syntax, name) = (self.dialect.syntax(), self.node.label());
        let declared: Columns = types
            .iter()
            .map(|(name, _)| crate::sql::Column::new(name, None))
            .collect();
        for columns in selected.iter().flatten() {
            let only_in = |a: &Columns, b: &Columns| {
                listed(a.names().filter(|name| b.find(name, syntax).is_none()))
            };
            let differences = [
                (
                    "selects",
                    only_in(columns, &declared),
                    "which its contract lacks",
                ),
                (
                    "lacks",
                    only_in(&declared, columns),
                    "which its contract has",
                ),
            ];
            if let Some((verb, names, rest)) = differences
                .into_iter()
                .find(|(_, names, _)| !names.is_empty())
            {
                return Err(
                    Diagnostic::error(format!("`{name}` {verb} {names}, {rest}"))
                        .note("the contract is here", self.node.properties_place.clone()),
                );
            }
        }
        let (shape, contract) = (self.work_table("shape"), self.work_table("contract"));
        self.push(
            when,
            Step::Stage {
                table: "shape".into(),
                query: ir::mapped(query, standard::shape_of),
            },
        );
        // A first build rounds to the declared scale, so a batch has to do the same.
        let column = |(name, data_type): &(String, String)| {
            let (name, lower) = (self.dialect.column(name), data_type.to_lowercase());
            match crate::sql::types::parts(&lower) {
                (base, size)
                    if when.contains(&ir::LATER_RUN)
                        && crate::sql::types::standard_name(&base) == "numeric"
                        && !size.is_empty()
                        && !lower.ends_with(']') =>
                {
                    format!("cast({name} as decimal({size})) as {name}")
                }
                _ => name,
            }
        };
        let ordered = types.iter().map(column).collect::<Vec<_>>().join(", ");
        self.push(
            when,
            Step::Declare {
                table: "contract".into(),
                columns: types,
            },
        );
        self.check(
            when,
            standard::contract_holds(self.dialect, &name, &shape, &contract),
        );
        ["shape", "contract"]
            .into_iter()
            .for_each(|table| self.push(when, Step::Drop(table.into())));
        let keeps_order = self.node.builds() != Some(crate::sql::RelationKind::Table);
        Ok((
            if keeps_order {
                query.clone()
            } else {
                ir::mapped(query, |sql| {
                    format!("select {ordered} from (\n{sql}\n) as model")
                })
            },
            Some(definition),
        ))
    }

    /// The table's definition, and each column's name and type.
    fn definition(&self) -> Result<(Definition, Vec<(String, String)>)> {
        let (node, syntax) = (self.node, self.dialect.syntax());
        let (mut definition, mut types) = (
            Definition {
                columns: vec![],
                constraints: vec![],
            },
            vec![],
        );
        for column in node.properties.list("columns") {
            let name = config::column_name(&column, syntax);
            let untyped = || {
                config::invalid(
                    node,
                    "contract",
                    format!("is enforced, so the column `{name}` needs a `data_type`"),
                )
            };
            let data_type = config::fragment(
                node,
                "data_type",
                &config::contract_type(node, &column).ok_or_else(untyped)?,
                syntax,
            )?;
            let mut written = data_type.clone();
            for constraint in column.list("constraints") {
                match (
                    constraint.text("type").as_deref(),
                    constraint.text("expression"),
                ) {
                    (Some("not_null"), _) => written.push_str(" not null"),
                    (Some("custom"), Some(sql)) => {
                        written = format!("{written} {}", self.fragment("expression", &sql)?)
                    }
                    _ => definition
                        .constraints
                        .push(self.constraint(&constraint, &self.dialect.column(&name))?),
                }
            }
            definition.columns.push((name.clone(), written));
            types.push((name, data_type));
        }
        if types.is_empty() {
            return Err(config::invalid(
                node,
                "contract",
                "is enforced, but its YAML entry lists no columns",
            ));
        }
        for constraint in node.properties.list("constraints") {
            let names: Vec<String> = constraint
                .texts("columns")
                .iter()
                .map(|name| {
                    config::column_name(&crate::jinja::record([("name", name.into())]), syntax)
                })
                .collect();
            if constraint.text("type").as_deref() == Some("not_null") {
                definition
                    .columns
                    .iter_mut()
                    .filter(|(name, _)| names.contains(name))
                    .for_each(|(_, written)| written.push_str(" not null"));
            } else {
                definition.constraints.push(self.constraint(
                    &constraint,
                    &standard::column_list(self.dialect, names.iter().map(String::as_str)),
                )?);
            }
        }
        Ok((definition, types))
    }

    fn constraint(&self, constraint: &Value, columns: &str) -> Result<String> {
        let expression = constraint
            .text("expression")
            .map(|sql| self.fragment("expression", &sql))
            .transpose()?;
        let more = expression
            .as_ref()
            .map_or(String::new(), |sql| format!(" {sql}"));
        let to = constraint.text("to").and_then(|to| {
            self.compiled
                .foreign_tables
                .iter()
                .find(|(written, _)| *written == to)
        });
        let body = match (constraint.text("type").as_deref(), &expression, to) {
            (Some("primary_key"), ..) => format!("primary key ({columns}){more}"),
            (Some("unique"), ..) => format!("unique{more} ({columns})"),
            (Some("check"), Some(sql), _) => format!("check ({sql})"),
            (Some("custom"), Some(sql), _) => sql.clone(),
            (Some("foreign_key"), _, Some((_, table))) => {
                format!(
                    "foreign key ({columns}) references {} ({})",
                    self.dialect.referenced_table(table),
                    self.fragment("to_columns", &constraint.texts("to_columns").join(", "))?
                )
            }
            (Some("foreign_key"), Some(sql), None) => {
                format!("foreign key ({columns}) references {sql}")
            }
            _ => {
                let help = "the types are `not_null`, `unique`, `primary_key`, `foreign_key` with `to`, and `check` and `custom` with an `expression`";
                return Err(config::invalid(
                    self.node,
                    "constraints",
                    format!("cannot hold {constraint}"),
                )
                .help(help));
            }
        };
        let name = constraint.text("name").map(|name| {
            self.dialect
                .column(&self.dialect.syntax().stored(&name, false))
        });
        Ok(name.map_or(body.clone(), |name| format!("constraint {name} {body}")))
    }
}
