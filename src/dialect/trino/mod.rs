//! Trino with Iceberg tables. There are no transactions, so each change to a table is one
//! statement.

mod client;
mod function;
mod load;
mod migration;
mod properties;
mod session;
mod shapes;
mod steps;
mod types;

use super::features::TRINO_LACKS;
use super::templates::Templates;
use super::{Dialect, Facts, Placeholders, ProfileFields, Script, Sorting};
use crate::diagnostic::Result;
use crate::ir::migration::Alteration;
use crate::ir::{Plan, Setting, Sql, Step, WorkTable};
use crate::seed::CellType;
use crate::sql::{Relation, Scoping, Syntax};

#[derive(Debug)]
pub struct Trino;

static TEMPLATES: Templates = Templates::new(include_str!("statements.sql"));

static FACTS: Facts = Facts {
    name: "trino",
    aliases: &[],
    syntax: Syntax {
        scoping: Scoping {
            aliases_in_order: true,
            aliases_settle_ambiguity: true,
            folds_unicode: true,
            fields: true,
            hidden_column_prefix: Some('$'),
            bare_functions: "current_catalog current_path current_schema current_user",
            special_functions: "normalize",
            lambdas: true,
            sides_lose_shared_columns: true,
            ..Scoping::STANDARD
        },
        return_ends_comment: true,
        changes_give_a_row: true,
        shapes: shapes::SHAPES,
        ..Syntax::plain(&types::Types)
    },
    macros: include_str!("macros.sql"),
    adapter: &super::adapters::TRINO,
    default_schema: None,
    creates_schemas: true,
    names_databases: true,
    reads_any_database: true,
    name_fits: |name| name.chars().count() <= 128,
    casts: Some(cast),
    placeholders: Placeholders::Nowhere,
    has_transactions: false,
    lacks: TRINO_LACKS,
    coerces_literals: false,
    client: client::CLIENT,
};

/// Trino's CAST fails on a value that it cannot take, so only the names of types differ.
fn cast(value: &str, data_type: &str, size: &str) -> Option<String> {
    if data_type == "date" {
        return Some(format!("cast(cast({value} as timestamp(6)) as date)"));
    }
    Some(format!(
        "cast({value} as {})",
        cast_target(data_type, size)?
    ))
}

fn cast_target(data_type: &str, size: &str) -> Option<String> {
    let name = match (data_type, size) {
        ("text" | "character varying", _) => "varchar",
        ("double precision", _) => "double",
        ("timestamp without time zone", "") => "timestamp(6)",
        ("timestamp without time zone", _) => "timestamp",
        ("timestamp with time zone", "") => "timestamp(6) with time zone",
        // A bare DECIMAL has no fraction here.
        ("numeric", "") => return None,
        ("numeric", _) => "decimal",
        ("smallint" | "integer" | "bigint" | "real" | "boolean" | "uuid" | "date", _) => data_type,
        _ => return None,
    };

    if size.is_empty() {
        Some(name.to_owned())
    } else {
        Some(format!("{name}({size})"))
    }
}

impl Trino {
    /// A name as a string, in the lower case in which Trino keeps all names.
    fn stored_name(&self, name: &str) -> String {
        self.literal(&name.to_lowercase())
    }

    /// The FROM and WHERE clauses for the rows about a relation in a table of `information_schema`.
    fn listing(&self, table: &str, relation: &Relation) -> String {
        let mut source = format!("information_schema.{table}");
        if !relation.database.is_empty() {
            source = format!("{}.{source}", self.syntax().quoted(&relation.database));
        }

        let schema = self.stored_name(&relation.schema);
        let name = self.stored_name(&relation.identifier);
        format!("from {source}\n    where table_schema = {schema} and table_name = {name}")
    }
}

impl Dialect for Trino {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
        steps::write(plan, builds, steps, script)
    }

    fn work_table(&self, owner: &Relation, table: WorkTable) -> Relation {
        owner.sibling(owner.work_name(&table.to_string()))
    }

    fn abilities(&self) -> &'static super::Abilities {
        &migration::ABILITIES
    }

    fn migrate(&self, plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()> {
        migration::write(plan, alterations, script)
    }

    fn seed_type(&self, cells: CellType) -> &'static str {
        match cells {
            CellType::Integer => "integer",
            CellType::BigInteger => "bigint",
            CellType::Float => "double",
            CellType::Date => "date",
            CellType::Timestamp => "timestamp(6)",
            CellType::Boolean => "boolean",
            CellType::Decimal | CellType::Text => "varchar",
        }
    }

    fn listed_columns(&self, relation: &Relation) -> String {
        format!(
            "select column_name as col_name, data_type as col_type, \
             ordinal_position as col_position\n    {}",
            self.listing("columns", relation)
        )
    }

    fn kind_of(&self, relation: &Relation) -> String {
        format!(
            "(select if(table_type = 'VIEW', 'view', 'table') {})",
            self.listing("tables", relation)
        )
    }

    fn is_past(&self, time: &str) -> Sql {
        format!("current_timestamp > timestamp '{time} UTC'").into()
    }

    fn database(&self, profile: &dyn ProfileFields) -> Result<Option<String>> {
        match profile.text("database")? {
            Some(name) => Ok(Some(name)),
            None => profile.text("catalog"),
        }
    }

    fn instant(&self, time: jiff::Timestamp) -> String {
        format!("timestamp '{} UTC'", super::standard::utc_text(time))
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

    fn end_of_last_query(&self) -> &'static str {
        ";\n"
    }

    fn as_text(&self, value: &str) -> String {
        format!("cast({value} as varchar)")
    }

    /// The script raises the message itself, since a check may apply only to one kind of run.
    fn failing(&self, message: &str) -> String {
        format!("{message} as message")
    }

    fn joined(&self, text: &str, separator: &str, sorting: Sorting) -> String {
        let separator = self.literal(separator);
        if sorting == Sorting::ByBytes {
            format!("array_join(array_agg({text} order by {text}), {separator})")
        } else {
            format!("array_join(array_agg({text}), {separator})")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cast_keeps_its_size() {
        let decimal = cast("x", "numeric", "10, 2");
        assert_eq!(decimal.as_deref(), Some("cast(x as decimal(10, 2))"));
    }

    #[test]
    fn a_cast_that_would_lose_digits_is_refused() {
        assert_eq!(cast("x", "numeric", ""), None);
    }
}
