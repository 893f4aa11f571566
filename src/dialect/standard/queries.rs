//! The SQL of each [`Select`].

use super::{Standard, filled};
use crate::ir::{ContractColumn, Select, Sql, Table, WorkTable};

impl Standard<'_> {
    pub fn select(&self, select: &Select) -> Sql {
        match select {
            Select::User(sql) => sql.into(),
            Select::AllRows(table) => format!("select * from {}", self.name(*table)).into(),
            Select::FirstRows(inner, count) => self
                .source(inner)
                .between("select * from ", &format!(" as all_rows limit {count}")),
            // The outer join lets each column be NULL.
            Select::Shape(inner) => self.source(inner).between(
                "select shape.* from (select 1 as one) as one left join ",
                " as shape on false limit 0",
            ),
            Select::InContractOrder(inner, columns) => {
                let items: Vec<String> = columns.iter().map(|it| self.contract_item(it)).collect();
                let head = format!("select {} from ", filled(items, ", "));
                self.source(inner).between(&head, " as model")
            }
            Select::Versions(inner, history) => self.versions(history, self.select(inner)),
            Select::MatchedVersions(history) => self.matched_versions(history),
            Select::GoneVersions(history) => self.gone_versions(history),
        }
    }

    /// The query as something to select from.
    pub fn source(&self, select: &Select) -> Sql {
        match select {
            Select::AllRows(table @ Table::Work(WorkTable::Model)) => self.name(*table).into(),
            _ => self.select(select).between("(\n", "\n)"),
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
