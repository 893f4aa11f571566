//! DuckDB: one transaction, with variables and `query()` in place of IF.

mod build;
mod client;
mod extras;
mod load;
mod session;
mod steps;
mod text;
mod values;

use super::templates::Templates;
use super::{Dialect, Facts, Microbatch, Placeholders, Script};
use crate::diagnostic::Result;
use crate::dialect::ProfileFields;
use crate::ir::{Plan, Setting, Sql, Step, WorkTable};
use crate::seed::CellType;
use crate::sql::{Quoting, Relation, Statement, Syntax};

#[derive(Debug)]
pub struct DuckDb;

static TEMPLATES: Templates = Templates(include_str!("statements.sql"));

static FACTS: Facts = Facts {
    name: "duckdb",
    aliases: &[],
    syntax: Syntax {
        grammar: "duckdb",
        quote: '"',
        folds_to_lower: false,
        dollar_quotes: true,
        escape_strings: true,
        continued_strings: true,
        backslash_escapes: false,
        double_quoted_strings: false,
        bracket_names: false,
        backtick_names: false,
        nested_comments: true,
        hash_comments: false,
        dash_comments_need_space: false,
        return_ends_comment: true,
        executable_comments: false,
        trailing_commas: true,
        shared_columns_first: false,
        expanding_functions: true,
        derived_column_names: false,
        canonical_type_names: false,
        typed_expressions: false,
    },
    macros: include_str!("macros.sql"),
    default_schema: Some("main"),
    creates_schemas: true,
    names_databases: true,
    name_fits: |_| true,
    casts: None,
    placeholders: Placeholders::InQueries,
    has_transactions: true,
    lacks: super::features::DUCKDB_LACKS,
    coerces_literals: true,
    client: client::CLIENT,
};

impl DuckDb {
    /// Picks a relation's rows from `duckdb_tables()` and its like, where `column` holds its name.
    fn is_relation(&self, relation: &Relation, column: &str) -> String {
        let database = if relation.database.is_empty() {
            "lower(current_database())".to_owned()
        } else {
            self.literal(&relation.database.to_lowercase())
        };
        let [schema, name] =
            [&relation.schema, &relation.identifier].map(|part| self.literal(&part.to_lowercase()));
        format!(
            "lower(database_name) = {database}\n    and lower(schema_name) = {schema} and lower({column}) = {name}"
        )
    }
}

impl Dialect for DuckDb {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
        steps::write(plan, builds, steps, script)
    }

    fn work_table(&self, _: &Relation, table: WorkTable) -> Relation {
        let quoting = Quoting {
            database: false,
            schema: false,
            identifier: false,
        };
        Relation {
            database: "temp".into(),
            schema: "main".into(),
            identifier: format!("delsert_{table}"),
            quoting,
        }
    }

    fn microbatch(&self) -> Microbatch {
        Microbatch::ReplacesWindow
    }

    fn seed_type(&self, cells: CellType) -> &'static str {
        match cells {
            CellType::Integer => "INTEGER",
            CellType::BigInteger => "BIGINT",
            CellType::Float => "DOUBLE",
            CellType::Date => "DATE",
            CellType::Timestamp => "TIMESTAMP",
            CellType::Boolean => "BOOLEAN",
            // No number type is sure to keep all the digits of a decimal.
            CellType::Decimal | CellType::Text => "VARCHAR",
        }
    }

    fn listed_columns(&self, relation: &Relation) -> String {
        format!(
            "select column_name as col_name, data_type as col_type, column_index as col_position \
             from duckdb_columns() where {}",
            self.is_relation(relation, "table_name")
        )
    }

    fn columns_of(&self, relation: &Relation) -> String {
        format!(
            "select name as col_name, type as col_type, cid as col_position from pragma_table_info({})",
            self.literal(&self.name_of(relation))
        )
    }

    fn kind_of(&self, relation: &Relation) -> String {
        let [table, view] =
            ["table_name", "view_name"].map(|column| self.is_relation(relation, column));
        format!(
            "(select 'table' from duckdb_tables() where {table}\n  \
             union all select 'view' from duckdb_views() where {view})"
        )
    }

    fn is_past(&self, time: &str) -> Sql {
        let start = "left(getvariable('delsert_run')::varchar, 19)::timestamp";
        format!("coalesce(epoch({start}), epoch(now())) > epoch(timestamp '{time}')").into()
    }

    /// A file's database is named after the file.
    fn database(&self, profile: &dyn ProfileFields) -> Result<Option<String>> {
        let of_file = |path: String| {
            Some(
                path.rsplit(['/', '\\'])
                    .next()?
                    .split('.')
                    .find(|part| !part.is_empty())?
                    .to_owned(),
            )
            .filter(|name| !name.contains(':'))
        };
        Ok(profile
            .text("database")?
            .or(profile.text("path")?.and_then(of_file)))
    }

    fn session(&self, profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
        session::of_profile(profile)
    }

    fn connect(&self, settings: &[Setting], _: &mut dyn Iterator<Item = &str>) -> String {
        settings
            .iter()
            .map(|setting| session::statement(setting) + ";\n")
            .collect()
    }

    fn equal(&self, stored: &str, brought: &str) -> String {
        format!(
            "{stored} = {brought} and {}",
            load::same_letters(stored, brought)
        )
    }

    fn same(&self, a: &str, b: &str) -> String {
        format!(
            "{a} is not distinct from {b} and {}",
            load::same_letters(a, b)
        )
    }

    fn exactly(&self, column: &str) -> String {
        format!("{column}, {}", load::letters(column))
    }

    /// The client drops a carriage return at the end of a line.
    fn literal(&self, text: &str) -> String {
        let quoted = text.replace('\'', "''");
        if text.contains('\r') {
            format!("e'{}'", quoted.replace('\\', "\\\\").replace('\r', "\\r"))
        } else {
            format!("'{quoted}'")
        }
    }

    fn stands_alone(&self, statement: &Statement) -> bool {
        statement.starts_with_any("checkpoint force attach detach")
    }

    /// A foreign key cannot name a database.
    fn referenced_table(&self, relation: &Relation) -> String {
        self.name_in_database(relation)
    }
}
