//! Enforced contracts: the model must have just the declared columns, and its table gets the
//! declared constraints.

use super::{Planner, query_of};
use crate::compile::Branch;
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::ir::spec::{self, Contract, Fragment, Rule};
use crate::ir::{
    Check, ColumnConstraint, ColumnDefinition, Condition, Constraint, ConstraintRule,
    ContractColumn, Definition, ForeignTable, Guarded, LATER_RUN, Query, Select, Step, WorkTable,
    wrapped,
};
use crate::sql::{Column, ColumnType, Columns, TypeFamily};

impl Planner<'_> {
    /// Adds the check of the contract, if there is one, and gives the query to store.
    pub(super) fn under_contract(
        &mut self,
        when: &[Condition],
        branches: &[Guarded<Branch>],
    ) -> Result<Query> {
        let query = query_of(branches);
        let Some(contract) = &self.node.spec.contract else {
            return Ok(query);
        };
        let declared = bare_columns(contract);
        for selected in branches.iter().filter_map(|it| it.item.columns.as_ref()) {
            self.refuse_other_columns(selected, &declared)?;
        }
        let ordered = ordered_columns(&declared, when);

        // Only the engine knows the query's types, so it compares two empty tables.
        let steps = [
            Step::Stage {
                table: WorkTable::Shape,
                query: wrapped(&query, Select::Shape),
            },
            Step::Declare {
                table: WorkTable::Contract,
                columns: declared,
            },
            Step::Check(Check::Contract),
            Step::Drop(WorkTable::Shape),
            Step::Drop(WorkTable::Contract),
        ];
        for step in steps {
            self.steps.push_when(when, step);
        }

        // As in dbt, a view keeps the order of its query.
        if !self.node.spec.stores_rows() {
            return Ok(query);
        }
        Ok(wrapped(&query, |inner| {
            Select::InContractOrder(inner, ordered.clone())
        }))
    }

    fn refuse_other_columns(
        &self,
        selected: &Columns,
        declared: &[ColumnDefinition],
    ) -> Result<()> {
        let declared: Columns = declared
            .iter()
            .map(|it| Column::new(&it.name, None))
            .collect();
        let only_in = |one: &Columns, other: &Columns| {
            listed(
                one.names()
                    .filter(|name| other.find(name, self.dialect.syntax()).is_none()),
            )
        };
        let extra = only_in(selected, &declared);
        let missing = only_in(&declared, selected);

        let model = self.node.label();
        let message = if !extra.is_empty() {
            format!("`{model}` selects {extra}, which its contract lacks")
        } else if !missing.is_empty() {
            format!("`{model}` lacks {missing}, which its contract has")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(message)
            .note("the contract is here", self.node.properties_place.clone()))
    }

    /// The table that the contract describes, if there is one.
    pub(super) fn contract_definition(&self) -> Result<Option<Definition>> {
        let Some(contract) = &self.node.spec.contract else {
            return Ok(None);
        };
        let mut columns = bare_columns(contract);
        let mut constraints = vec![];

        for (column, declared) in columns.iter_mut().zip(&contract.columns) {
            for constraint in &declared.constraints {
                match &constraint.rule {
                    Rule::NotNull => column.constraints.push(ColumnConstraint::NotNull),
                    Rule::Custom(sql) => column
                        .constraints
                        .push(ColumnConstraint::Custom(self.fragment(sql)?)),
                    _ => constraints.extend(self.table_constraint(constraint)?),
                }
            }
        }

        for constraint in &contract.constraints {
            if constraint.rule != Rule::NotNull {
                constraints.extend(self.table_constraint(constraint)?);
                continue;
            }
            for column in &mut columns {
                if constraint.columns.contains(&column.name) {
                    column.constraints.push(ColumnConstraint::NotNull);
                }
            }
        }
        Ok(Some(Definition {
            columns,
            constraints,
        }))
    }

    /// `None` for NOT NULL, which only a column can have, and for a foreign key that is left out.
    fn table_constraint(&self, constraint: &spec::Constraint) -> Result<Option<Constraint>> {
        let columns = constraint.columns.clone();
        let optional = |sql: Option<&Fragment>| sql.map(|sql| self.fragment(sql)).transpose();

        let rule = match &constraint.rule {
            Rule::NotNull => return Ok(None),
            Rule::ForeignKey { to, .. } if self.compiled.deferred_keys.contains(to) => {
                return Ok(None);
            }
            Rule::PrimaryKey(options) => ConstraintRule::PrimaryKey {
                columns,
                options: optional(options.as_ref())?,
            },
            Rule::Unique(options) => ConstraintRule::Unique {
                columns,
                options: optional(options.as_ref())?,
            },
            Rule::Check(sql) => ConstraintRule::Check(self.fragment(sql)?),
            Rule::Custom(sql) => ConstraintRule::Custom(self.fragment(sql)?),
            Rule::ForeignKey { to, to_columns } => ConstraintRule::ForeignKey {
                columns,
                table: self.compiled.foreign_table(to),
                to_columns: Some(self.fragment(to_columns)?),
            },
            Rule::References(sql) => ConstraintRule::ForeignKey {
                columns,
                table: ForeignTable::Written(self.fragment(sql)?),
                to_columns: None,
            },
        };
        Ok(Some(Constraint {
            name: constraint.name.clone(),
            rule,
        }))
    }
}

/// The declared columns, without their constraints.
fn bare_columns(contract: &Contract) -> Vec<ColumnDefinition> {
    let bare = |column: &spec::ContractColumn| ColumnDefinition {
        name: column.name.clone(),
        data_type: ColumnType::new(&column.data_type),
        constraints: vec![],
    };
    contract.columns.iter().map(bare).collect()
}

/// A first build rounds to the declared scale as it inserts, so a batch has to be rounded too.
fn ordered_columns(declared: &[ColumnDefinition], when: &[Condition]) -> Vec<ContractColumn> {
    let mut columns = vec![];
    for column in declared {
        let data_type = &column.data_type;
        let has_scale = data_type.family() == TypeFamily::Numeric && !data_type.size().is_empty();
        let mut rounding = None;
        if has_scale && when.contains(&LATER_RUN) {
            rounding = Some(data_type.size().to_lowercase());
        }
        columns.push(ContractColumn {
            name: column.name.clone(),
            rounding,
        });
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::FIRST_BUILD;

    fn rounding(data_type: &str, when: Condition) -> Option<String> {
        let column = ColumnDefinition {
            name: "amount".into(),
            data_type: ColumnType::new(data_type),
            constraints: vec![],
        };
        ordered_columns(&[column], &[when]).remove(0).rounding
    }

    #[test]
    fn only_a_batch_is_rounded_and_only_to_a_declared_scale() {
        assert_eq!(rounding("DECIMAL(10, 2)", LATER_RUN).unwrap(), "10, 2");
        assert_eq!(rounding("decimal(10, 2)", FIRST_BUILD), None);
        assert_eq!(rounding("numeric", LATER_RUN), None);
        assert_eq!(rounding("numeric(10, 2)[]", LATER_RUN), None);
        assert_eq!(rounding("varchar(10)", LATER_RUN), None);
    }
}
