//! SQLite: one transaction, with no variables and no dynamic SQL.

mod build;
mod casts;
mod client;
mod hooks;
mod load;
mod steps;
mod transaction;

use super::script::Wording;
use super::{Dialect, Facts, Holes, Script};
use crate::diagnostic::Result;
use crate::jinja::Fields;
use crate::project::Profile;
use crate::project::seed::CellType;
use crate::sql::{Quoting, Relation, Statement, Syntax};
use crate::step::{Guarded, Plan, Step};

#[derive(Debug)]
pub struct Sqlite;

static WORDING: Wording = Wording(include_str!("statements.sql"));

static FACTS: Facts = Facts {
    name: "sqlite",
    aliases: &[],
    syntax: Syntax {
        grammar: "sqlite",
        quote: '"',
        folds_to_lower: false,
        dollar_quotes: false,
        backslash_strings: false,
        bracket_names: true,
        trailing_commas: false,
        shared_columns_first: false,
        known_expressions: false,
    },
    macros: include_str!("macros.sql"),
    default_schema: Some("main"),
    creates_schemas: false,
    names_databases: false,
    name_fits: |_| true,
    casts: Some(casts::form),
    holes: Holes::Nowhere,
    has_transactions: true,
    alters_columns: false,
    materialized_views: false,
    microbatch: None,
    coerces_literals: true,
    client: client::CLIENT,
};

impl Dialect for Sqlite {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Guarded<Step>], script: &mut Script) -> Result<()> {
        steps::write(plan, builds, steps, script)
    }

    fn work_table(&self, _: &Relation, purpose: &str) -> Relation {
        let quoting = Quoting { database: false, schema: false, identifier: false };
        Relation { database: String::new(), schema: "temp".into(), identifier: format!("delsert_{purpose}"), quoting }
    }

    fn seed_type(&self, cells: CellType) -> &'static str {
        match cells {
            CellType::Integer | CellType::BigInteger | CellType::Boolean => "INTEGER",
            CellType::Float => "REAL",
            CellType::Decimal | CellType::Date | CellType::Timestamp | CellType::Text => "TEXT",
        }
    }

    fn listed_columns(&self, relation: &Relation) -> String {
        let [name, schema] = [&relation.identifier, &relation.schema].map(|part| self.literal(part));
        format!(
            "select name as col_name, type as col_type, cid as col_position from pragma_table_info({name}, {schema})"
        )
    }

    fn kind_of(&self, relation: &Relation) -> String {
        let (schema, name) = (self.syntax().quoted(&relation.schema), self.literal(&relation.identifier));
        format!(
            "(select type from {schema}.sqlite_master where name = {name} collate nocase and type in ('table', 'view'))"
        )
    }

    fn is_past(&self, time: &str) -> String {
        format!("datetime('now') > '{time}'")
    }

    /// A schema is a file. The profile says where, as dbt-sqlite has it.
    fn connect(&self, profile: &Profile, schemas: &mut dyn Iterator<Item = &str>) -> String {
        let attach = |schema: &str| {
            let listed = profile.target.field("schemas_and_paths").and_then(|paths| paths.text(schema));
            let path = listed
                .or_else(|| Some(format!("{}/{schema}.db", profile.target.field("schema_directory")?.as_str()?)))?;
            Some(format!("attach {} as {};\n", self.literal(&path), self.syntax().quoted(schema)))
        };
        schemas
            .filter(|schema| !matches!(*schema, "main" | "temp"))
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .filter_map(attach)
            .collect()
    }

    fn stands_alone(&self, statement: &Statement) -> bool {
        statement.starts_with_any("vacuum attach detach")
            || statement.starts_with_any("pragma")
                && ["journal_mode", "foreign_keys", "wal_checkpoint"].iter().any(|it| statement.has(it))
    }

    fn referenced_table<'a>(&self, name: &'a str) -> &'a str {
        name.rfind("\".\"").map_or(name, |at| &name[at + 2..])
    }

    /// In backticks, a name that is no column can never be taken for a string.
    fn column(&self, name: &str) -> String {
        format!("`{}`", name.replace('`', "``"))
    }

    /// The client drops a carriage return at the end of a line.
    fn literal(&self, text: &str) -> String {
        format!("'{}'", text.replace('\'', "''").replace('\r', "' || char(13) || '"))
    }

    fn character(&self, c: char) -> String {
        format!("char({})", u32::from(c))
    }

    /// A query's columns have no types to compare.
    fn breaks_contract(&self, _: &str, _: &str) -> String {
        "false".into()
    }

    fn joined(&self, text: &str, separator: &str, _: bool) -> String {
        format!("group_concat({text}, {})", self.literal(separator))
    }

    fn equal(&self, stored: &str, brought: &str) -> String {
        key_comparison(stored, "=", brought)
    }

    fn same(&self, stored: &str, brought: &str) -> String {
        key_comparison(stored, "is", brought)
    }

    fn exactly(&self, column: &str) -> String {
        format!("{column} collate binary")
    }

    fn differs(&self, a: &str, b: &str) -> String {
        format!("{a} is not +{b} collate binary")
    }
}

/// The first comparison can use an index on the stored column, and the second is exact whatever its collation.
/// A `+` takes away the other side's affinity, which would make the stored `'007'` equal 7.
/// <https://www.sqlite.org/datatype3.html#comparison_expressions>
fn key_comparison(stored: &str, operator: &str, brought: &str) -> String {
    format!("{stored} {operator} +{brought} and {stored} {operator} +{brought} collate binary")
}
