//! Enforced contracts: the model must have just the declared columns, and its table gets the declared constraints.

use super::Planner;
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::dialect::standard;
use crate::ir::spec::{Constraint, Contract, Fragment, Rule};
use crate::ir::{self, Condition, Definition, Query, Step};
use crate::sql::Columns;

impl Planner<'_> {
    /// Adds the checks of the contract, if there is one. Gives the query with its columns in the contract's order.
    pub(super) fn under_contract(
        &mut self,
        when: &[Condition],
        query: &Query,
        selected: &[Option<Columns>],
    ) -> Result<(Query, Option<Definition>)> {
        let Some(contract) = &self.node.spec.contract else {
            return Ok((query.clone(), None));
        };
        let (definition, types) = self.definition(contract)?;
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
    fn definition(&self, contract: &Contract) -> Result<(Definition, Vec<(String, String)>)> {
        let mut definition = Definition {
            columns: vec![],
            constraints: vec![],
        };
        let mut types = vec![];
        for column in &contract.columns {
            let mut written = column.data_type.clone();
            for constraint in &column.constraints {
                match &constraint.rule {
                    Rule::NotNull => written.push_str(" not null"),
                    Rule::Custom(sql) => written = format!("{written} {}", self.fragment(sql)?),
                    _ => definition.constraints.push(self.constraint(constraint)?),
                }
            }
            definition.columns.push((column.name.clone(), written));
            types.push((column.name.clone(), column.data_type.clone()));
        }

        for constraint in &contract.constraints {
            if constraint.rule != Rule::NotNull {
                definition.constraints.push(self.constraint(constraint)?);
                continue;
            }
            for (name, written) in &mut definition.columns {
                if constraint.columns.contains(name) {
                    written.push_str(" not null");
                }
            }
        }
        Ok((definition, types))
    }

    fn constraint(&self, constraint: &Constraint) -> Result<String> {
        let names = constraint.columns.iter().map(String::as_str);
        let columns = standard::column_list(self.dialect, names);
        let spaced = |options: &Option<Fragment>| match options {
            Some(sql) => self.fragment(sql).map(|sql| format!(" {sql}")),
            None => Ok(String::new()),
        };

        let body = match &constraint.rule {
            Rule::NotNull => "not null".to_owned(),
            Rule::PrimaryKey(options) => format!("primary key ({columns}){}", spaced(options)?),
            Rule::Unique(options) => format!("unique{} ({columns})", spaced(options)?),
            Rule::Check(sql) => format!("check ({})", self.fragment(sql)?),
            Rule::Custom(sql) => self.fragment(sql)?,
            Rule::ForeignKey { to, to_columns } => {
                let mut rendered = self.compiled.foreign_tables.iter();
                let table = rendered
                    .find(|(written, _)| written == to)
                    .map_or(to, |(_, table)| table);
                let table = self.dialect.referenced_table(table);
                let to_columns = self.fragment(to_columns)?;
                format!("foreign key ({columns}) references {table} ({to_columns})")
            }
            Rule::References(sql) => {
                format!("foreign key ({columns}) references {}", self.fragment(sql)?)
            }
        };
        Ok(match &constraint.name {
            Some(name) => format!("constraint {} {body}", self.dialect.column(name)),
            None => body,
        })
    }
}
