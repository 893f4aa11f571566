//! The SQL of each [`Select`].

use super::{Standard, filled};
use crate::ir::{ContractColumn, Select, Sql};

impl Standard<'_> {
    pub fn select(&self, select: &Select) -> Sql {
        match select {
            Select::User(sql) => sql.into(),
            Select::AllRows(table) => format!("select * from {}", self.name(*table)).into(),
            Select::FirstRows(inner, count) => self.select(inner).between(
                "select * from (\n",
                &format!("\n) as all_rows limit {count}"),
            ),
            // The outer join lets each column be NULL.
            Select::Shape(inner) => self.select(inner).between(
                "select shape.* from (select 1 as one) as one left join (\n",
                "\n) as shape on false limit 0",
            ),
            Select::InContractOrder(inner, columns) => {
                let items: Vec<String> = columns.iter().map(|it| self.contract_item(it)).collect();
                let head = format!("select {} from (\n", filled(items, ", "));
                self.select(inner).between(&head, "\n) as model")
            }
            Select::Versions(inner, history) => self.versions(history, self.select(inner)),
            Select::MatchedVersions(history) => self.matched_versions(history),
            Select::GoneVersions(history) => self.gone_versions(history),
        }
    }

    fn contract_item(&self, column: &ContractColumn) -> String {
        let name = self.dialect.column(&column.name);
        match &column.rounding {
            Some(size) => format!("cast({name} as decimal({size})) as {name}"),
            None => name,
        }
    }
}
