//! The `persist_docs` config on MySQL, where a comment is part of a table's definition.

use super::MySql;
use super::session::Session;
use crate::dialect::Dialect;
use crate::ir::Comments;

impl Session<'_> {
    /// Comments on the waiting build if there is one, and else on the stored table.
    pub(super) fn comment(&mut self, comments: &Comments) {
        let (table, name) = match self.waiting {
            Some(_) => ("@this".to_owned(), "@this_name".to_owned()),
            None => (self.target_text(), self.identifier_text()),
        };

        let mut changes = vec![];
        if let Some(text) = &comments.relation {
            changes.push(MySql.literal(&format!("comment {}", MySql.literal(text))));
        }
        if !comments.columns.is_empty() {
            changes.push(self.column_comments(&name, comments));
        }

        let changes = match &changes[..] {
            [only] => only.clone(),
            [] => return,
            _ => format!("concat_ws(',', {})", changes.join(",\n  ")),
        };
        self.explain("Store the descriptions as comments.");
        self.out.sql(&format!("set @changes = {changes}"));
        let alter = format!("concat('alter table ', {table}, ' ', @changes)");
        self.execute_ddl_if(&[], "@changes <> ''", &alter);
    }

    /// An expression for a MODIFY of each column whose comment differs. `table` gives the name.
    fn column_comments(&self, table: &str, comments: &Comments) -> String {
        let mut cases = vec![];
        for (column, text) in &comments.columns {
            let column = MySql.literal(&column.to_lowercase());
            cases.push(format!("\n    when {column} then {}", MySql.literal(text)));
        }

        let default = self.out.text("default", &[]);
        let values = [
            ("attributes", &*self.attributes(table, &default, "wanted")),
            ("cases", &cases.concat()),
            ("columns", &self.columns_named(table)),
            ("is_generated", &self.out.text("is_generated", &[])),
        ];
        self.out.text("comments", &values)
    }
}
