//! The text of a large seed that its snapshot holds a checksum of.
//!
//! Users have committed those checksums, so this text stays as release 0.1.0 wrote it, however a
//! dialect words its inserts now.

use super::rows::{Inserts, RowForm};
use crate::sql::{Column, Relation};

impl Inserts {
    /// The same rows, in the statements that a checksum covers. `relation` has its name as stored.
    pub fn for_checksum(&self, relation: &Relation, columns: &[Column]) -> Self {
        let dialect = self.dialect;
        let work_table = relation.sibling(relation.work_name("new"));
        let new = dialect.name_of(&work_table);

        let (head, tail) = match dialect.facts().name {
            "postgres" => {
                let new = dialect.name_in_database(&work_table);
                let insert = dialect.literal(&format!("insert into {new} values"));
                (
                    format!("  execute {insert} || $rows$\n"),
                    "\n$rows$;\n".into(),
                )
            }
            "duckdb" => {
                let target = dialect.name_of(relation);
                (format!("; insert into {target} values\n"), "\n".into())
            }
            "mysql" => (
                format!("insert into {new} values\n"),
                ";\nset @ok = @ok and row_count() >= 0;\n".into(),
            ),
            "trino" => with_casts(&new, columns),
            _ => (format!("; insert into {new} values\n"), "\n".into()),
        };

        Self {
            rows: self.rows.clone(),
            form: RowForm::Values,
            dialect,
            head,
            tail,
        }
    }
}

fn with_casts(table: &str, columns: &[Column]) -> (String, String) {
    let mut names = vec![];
    let mut casts = vec![];
    for (at, column) in columns.iter().enumerate() {
        let data_type = column.data_type.as_ref().map(ToString::to_string);
        names.push(format!("c{at}"));
        casts.push(format!("cast(c{at} as {})", data_type.unwrap_or_default()));
    }

    let head = format!(
        "insert into {table} select {} from (values\n",
        casts.join(", ")
    );
    (head, format!("\n) as seed ({});\n", names.join(", ")))
}
