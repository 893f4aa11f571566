//! SQLite: one transaction, with no variables and no dynamic SQL.
//!
//! `steps` writes each step of a plan into a `transaction`, which commits only if all of them
//! succeeded. `build` makes tables and views, `carry_over` keeps a rebuild from harming what others
//! made, and `batch` and `load` load a stored table.

mod attach;
mod batch;
mod build;
mod carry_over;
mod casts;
mod client;
mod definition;
mod first_build;
mod freshness;
mod hooks;
mod load;
mod migration;
mod runner;
mod shapes;
mod steps;
mod subject;
mod transaction;
mod types;

use super::features::SQLITE_LACKS;
use super::templates::Templates;
use super::{Dialect, Facts, Placeholders, ProfileFields, Script, Sorting};
use crate::diagnostic::Result;
use crate::ir::migration::Alteration;
use crate::ir::{Plan, Setting, Sql, Step, WorkTable};
use crate::seed::CellType;
use crate::sql::{Quoting, Relation, Scoping, Statement, Syntax};

#[derive(Debug)]
pub struct Sqlite;

static TEMPLATES: Templates = Templates::new(concat!(
    include_str!("transaction.sql"),
    include_str!("build.sql"),
    include_str!("carry_over.sql"),
    include_str!("load.sql"),
));

static FACTS: Facts = Facts {
    name: "sqlite",
    aliases: &[],
    syntax: Syntax {
        grammar: "sqlite",
        scoping: Scoping {
            aliases_in_where: true,
            aliases_as_groups: true,
            aliases_in_expressions: true,
            aliases_in_order: true,
            sorts_by_implied_names: false,
            sorts_by_any_arm: true,
            quoted_names_may_be_strings: true,
            // From `json` on, these are the hidden columns of table functions.
            system_columns: "rowid oid _rowid_ json root start stop step",
            skips_false_conditions: true,
            skips_unused_windows: true,
            joins_see_all_tables: true,
            free_table_arguments: true,
            ctes_see_their_readers: true,
            implicit_recursion: true,
            skips_unused_ctes: true,
            renames_repeated_columns: true,
            ..Scoping::STANDARD
        },
        bracket_names: true,
        backtick_names: true,
        times_are_text: true,
        compares_numbers_as_text: true,
        has_scalar_extremes: true,
        shared_columns_first: false,
        shapes: shapes::SHAPES,
        ..Syntax::plain(&types::Types)
    },
    macros: include_str!("macros.sql"),
    adapter: &super::adapters::SQLITE,
    default_schema: Some("main"),
    creates_schemas: false,
    names_databases: false,
    reads_any_database: false,
    name_fits: |_| true,
    casts: Some(casts::form),
    placeholders: Placeholders::Nowhere,
    has_transactions: true,
    lacks: SQLITE_LACKS,
    coerces_literals: true,
    client: client::CLIENT,
};

impl Dialect for Sqlite {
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
            database: String::new(),
            schema: "temp".into(),
            identifier: format!("delsert_{table}"),
            quoting,
        }
    }

    fn abilities(&self) -> &'static super::Abilities {
        &migration::ABILITIES
    }

    fn migrate(&self, plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()> {
        migration::write(plan, alterations, script)
    }

    fn seed_type(&self, cells: CellType) -> &'static str {
        match cells {
            CellType::Integer | CellType::BigInteger | CellType::Boolean => "INTEGER",
            CellType::Float => "REAL",
            CellType::Decimal | CellType::Date | CellType::Timestamp | CellType::Text => "TEXT",
        }
    }

    fn listed_columns(&self, relation: &Relation) -> String {
        let name = self.literal(&relation.identifier);
        let schema = self.literal(&relation.schema);
        format!(
            "select name as col_name, type as col_type, cid as col_position\n    \
             from pragma_table_info({name}, {schema})"
        )
    }

    fn kind_of(&self, relation: &Relation) -> String {
        let schema = self.syntax().quoted(&relation.schema);
        let name = self.literal(&relation.identifier);
        format!(
            "(select type from {schema}.sqlite_master\n  \
             where name = {name} collate nocase and type in ('table', 'view'))"
        )
    }

    fn freshness(&self) -> Option<&'static super::standard::FreshnessWords> {
        Some(&freshness::WORDS)
    }

    fn is_past(&self, time: &str) -> Sql {
        format!("datetime('now') > '{time}'").into()
    }

    fn attached_file(&self, files: &[Setting], relation: &Relation) -> Option<String> {
        attach::path_of(&relation.schema, files).filter(|_| relation.schema != "main")
    }

    /// Times are texts of several forms, which do not sort among each other.
    fn event_time(&self, expression: &str) -> String {
        format!("julianday({expression}, 'auto')")
    }

    fn instant(&self, time: jiff::Timestamp) -> String {
        format!("julianday('{}')", super::standard::utc_text(time))
    }

    fn session(&self, profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
        Ok(attach::files_of(profile))
    }

    fn report_verdict(&self, plan: &Plan, script: &mut Script) -> Result<()> {
        steps::report_kept_verdict(plan, script)
    }

    fn connect(&self, files: &[Setting], schemas: &mut dyn Iterator<Item = &str>) -> String {
        attach::statements(files, schemas)
    }

    /// That pragma forbids temporary tables too.
    fn allow_work_tables(&self) -> &'static str {
        "-- This run writes only to temporary tables.\npragma query_only = off;\n"
    }

    fn stands_alone(&self, statement: &Statement) -> bool {
        if statement.starts_with_any("pragma") {
            // Inside a transaction these fail, or do nothing.
            let pragmas = [
                "journal_mode",
                "foreign_keys",
                "synchronous",
                "wal_checkpoint",
            ];
            return pragmas.iter().any(|pragma| statement.has(pragma));
        }
        statement.starts_with_any("vacuum attach detach")
    }

    /// A foreign key names a table of its own schema.
    fn referenced_table(&self, relation: &Relation) -> String {
        self.name_of(&Relation {
            schema: String::new(),
            ..relation.clone()
        })
    }

    /// In backticks, a name that is no column can never be taken for a string.
    fn column(&self, name: &str) -> String {
        format!("`{}`", name.replace('`', "``"))
    }

    /// The client drops a carriage return at the end of a line.
    fn literal(&self, text: &str) -> String {
        let escaped = text.replace('\'', "''").replace('\r', "' || char(13) || '");
        format!("'{escaped}'")
    }

    fn character(&self, c: char) -> String {
        format!("char({})", u32::from(c))
    }

    /// A query's columns have no types to compare.
    fn breaks_contract(&self, _: &str, _: &str) -> String {
        "false".into()
    }

    fn joined(&self, text: &str, separator: &str, _: Sorting) -> String {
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

/// The first comparison can use an index on the stored column, and the second is exact whatever
/// its collation. A `+` takes away the other side's affinity, which would make the stored `'007'`
/// equal 7.
/// <https://www.sqlite.org/datatype3.html#comparison_expressions>
fn key_comparison(stored: &str, operator: &str, brought: &str) -> String {
    format!("{stored} {operator} +{brought}\n    and {stored} {operator} +{brought} collate binary")
}
