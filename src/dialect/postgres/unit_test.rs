//! The steps of a unit test that depend on the names and types of its columns, which only the
//! server knows.

use serde_json::Value as Json;

use super::Postgres;
use super::block::Block;
use super::routines::Name;
use super::values::array;
use crate::dialect::Dialect;
use crate::ir::{Literal, WorkTable};

impl Block<'_> {
    pub fn insert_row(&mut self, table: WorkTable, cells: &[(String, Literal)]) {
        if cells.is_empty() {
            self.execute(&self.standard.insert_row(table, cells));
            return;
        }

        let table = format!("'pg_temp.delsert_{table}'");
        let row = Postgres.literal(&as_json(cells));
        self.call(Name::InsertRow, &[&table, &row]);
    }

    pub fn make_comparable(&mut self, columns: &[String]) {
        if !columns.is_empty() {
            self.call(Name::MakeComparable, &[&array(columns)]);
        }
    }
}

fn as_json(cells: &[(String, Literal)]) -> String {
    let mut members = vec![];
    for (name, cell) in cells {
        let value = match cell {
            Literal::Null => "null".to_owned(),
            // JSON has no NaN and no infinity, so those go as text.
            Literal::Bare(text) if serde_json::from_str::<Json>(text).is_ok() => text.clone(),
            Literal::Bare(text) | Literal::Text(text) => Json::from(text.as_str()).to_string(),
        };
        members.push(format!("{}: {value}", Json::from(name.as_str())));
    }
    format!("{{{}}}", members.join(", "))
}
