//! DuckDB: one transaction, with variables and `query()` in place of IF.

mod attach;
mod build;
mod clauses;
mod client;
mod columns;
mod effects;
mod external;
mod extras;
mod files;
mod freshness;
mod hooks;
mod keys;
mod load;
mod microbatch;
mod migration;
mod model;
mod probe;
mod queries;
mod runner;
mod seed;
mod session;
mod shapes;
mod steps;
mod text;
mod transaction;
mod types;
mod values;
mod views;

use super::features::DUCKDB_LACKS;
use super::templates::Templates;
use super::{Dialect, Facts, Microbatch, Placeholders, ProfileFields, Script, Sorting, standard};
use crate::diagnostic::Result;
use crate::ir::migration::Alteration;
use crate::ir::{ExternalFile, Plan, Setting, Sql, Step, WorkTable};
use crate::seed::CellType;
use crate::sql::{Quoting, Relation, Scoping, Statement, Syntax, scan};

#[derive(Debug)]
pub struct DuckDb;

static TEMPLATES: Templates = Templates::new(include_str!("statements.sql"));

static FACTS: Facts = Facts {
    name: "duckdb",
    aliases: &[],
    syntax: Syntax {
        grammar: "duckdb",
        scoping: Scoping {
            aliases_in_select: true,
            aliases_in_where: true,
            aliases_as_groups: true,
            aliases_in_expressions: true,
            aliases_in_order: true,
            sorts_by_any_arm: true,
            whole_rows: true,
            fields: true,
            // `json` and `root` are the hidden columns of `json_each`.
            system_columns: "rowid json root",
            implied_tables: "alias unnamed_subquery",
            bare_functions: "current_catalog current_date current_role current_schema current_time current_timestamp \
                current_user localtime localtimestamp session_user user",
            special_functions: "make_type",
            lambdas: true,
            skips_unused_windows: true,
            implicit_lateral: true,
            free_table_arguments: true,
            shared_columns_win: true,
            skips_unused_ctes: true,
            renames_repeated_columns: true,
            ..Scoping::STANDARD
        },
        dollar_quotes: true,
        escape_strings: true,
        continued_strings: true,
        nested_comments: true,
        return_ends_comment: true,
        trailing_commas: true,
        has_set_functions: true,
        changes_give_a_row: true,
        shared_columns_first: false,
        shapes: shapes::SHAPES,
        ..Syntax::plain(&types::Types)
    },
    macros: include_str!("macros.sql"),
    adapter: &super::adapters::DUCKDB,
    default_schema: Some("main"),
    creates_schemas: true,
    names_databases: true,
    reads_any_database: false,
    name_fits: |_| true,
    casts: None,
    placeholders: Placeholders::InQueries,
    has_transactions: true,
    lacks: DUCKDB_LACKS,
    coerces_literals: true,
    client: client::CLIENT,
};

impl DuckDb {
    /// Picks a relation's rows from `duckdb_tables()` and its like, where `column` holds its name.
    fn is_relation(&self, relation: &Relation, column: &str) -> String {
        self.has_name(relation, ["database_name", "schema_name", column])
    }

    /// A condition: the three columns hold the relation's database, schema and name.
    fn has_name(&self, relation: &Relation, columns: [&str; 3]) -> String {
        let [of_database, of_schema, of_name] = columns;
        let database = if relation.database.is_empty() {
            "lower(current_database())".to_owned()
        } else {
            self.literal(&relation.database.to_lowercase())
        };
        let schema = self.literal(&relation.schema.to_lowercase());
        let name = self.literal(&relation.identifier.to_lowercase());
        format!(
            "lower({of_database}) = {database}\n    \
             and lower({of_schema}) = {schema} and lower({of_name}) = {name}"
        )
    }
}

/// The names as strings in lower case, with commas between.
fn lowercase_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut literals = vec![];
    for name in names {
        literals.push(DuckDb.literal(&name.as_ref().to_lowercase()));
    }
    standard::filled(literals, ", ")
}

/// A file's database is named after the file. A path such as `:memory:` or `md:shop` is no file.
fn database_of_file(path: &str) -> Option<String> {
    let file = path.rsplit(['/', '\\']).next()?;
    let stem = file.split('.').find(|part| !part.is_empty())?;
    if stem.contains(':') {
        return None;
    }

    // DuckDB keeps these names for itself.
    if scan::is_listed(stem, "main temp system") {
        return Some(format!("{stem}_db"));
    }
    Some(stem.to_owned())
}

impl Dialect for DuckDb {
    fn any_columns(&self) -> Option<&'static standard::AnyColumns> {
        Some(&probe::ANY_COLUMNS)
    }

    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
        transaction::write(plan, builds, steps, script)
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

    fn guesses_seed_dates(&self) -> bool {
        true
    }

    fn abilities(&self) -> &'static super::Abilities {
        &migration::ABILITIES
    }

    fn migrate(&self, plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()> {
        migration::write(plan, alterations, script)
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
            "select column_name as col_name, data_type as col_type, column_index as col_position\n    \
             from duckdb_columns() where {}",
            self.is_relation(relation, "table_name")
        )
    }

    fn either(&self, condition: &str, query: &str, otherwise: &str) -> Option<String> {
        let [query, otherwise] = [query, otherwise].map(|it| self.literal(it));
        Some(format!(
            "set variable delsert_query = if({condition},\n{query},\n{otherwise});\n\
             select * from query(getvariable('delsert_query'));\n"
        ))
    }

    fn shown_types(&self, relation: &Relation) -> String {
        format!(
            "select col_name, col_type as dtype,\n  \
             if(col_type = 'VARCHAR', 'character varying(256)', col_type) as data_type\n  from ({})",
            self.listed_columns(relation)
        )
    }

    fn columns_of(&self, relation: &Relation) -> String {
        format!(
            "select name as col_name, type as col_type, cid as col_position\n    \
             from pragma_table_info({})",
            self.literal(&self.name_of(relation))
        )
    }

    fn kind_of(&self, relation: &Relation) -> String {
        let is_relation = self.has_name(relation, ["table_catalog", "table_schema", "table_name"]);
        format!(
            "(select if(table_type = 'VIEW', 'view', 'table')\n  \
             from information_schema.tables where {is_relation})"
        )
    }

    fn freshness(&self) -> Option<&'static super::standard::FreshnessWords> {
        Some(&freshness::WORDS)
    }

    fn is_past(&self, time: &str) -> Sql {
        let start = "left(getvariable('delsert_run')::varchar, 19)::timestamp";
        format!("coalesce(epoch({start}), epoch(now()))\n  > epoch(timestamp '{time}')").into()
    }

    fn database(&self, profile: &dyn ProfileFields) -> Result<Option<String>> {
        let named = profile.text("database")?;
        let path = profile.text("path")?;
        Ok(named.or_else(|| database_of_file(&path?)))
    }

    fn attached_file(&self, settings: &[Setting], relation: &Relation) -> Option<String> {
        attach::file_of(&relation.database, settings)
    }

    fn session(&self, profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
        session::of_profile(profile)
    }

    fn report_verdict(&self, plan: &Plan, script: &mut Script) -> Result<()> {
        steps::report_kept_verdict(plan, script)
    }

    fn connect(&self, settings: &[Setting], _: &mut dyn Iterator<Item = &str>) -> String {
        settings.iter().map(session::for_client).collect()
    }

    fn external_root(&self, profile: &dyn ProfileFields) -> Result<String> {
        session::external_root(profile)
    }

    fn view_on_file(&self, relation: &Relation, file: &ExternalFile) -> Result<Vec<String>> {
        external::view_on_file(relation, file)
    }

    fn equal(&self, stored: &str, brought: &str) -> String {
        let same_letters = keys::same_letters(stored, brought);
        format!("{stored} = {brought}\n    and {same_letters}")
    }

    fn same(&self, a: &str, b: &str) -> String {
        let same_letters = keys::same_letters(a, b);
        format!("{a} is not distinct from {b}\n    and {same_letters}")
    }

    fn exactly(&self, column: &str) -> String {
        format!("{column},\n    {}", keys::letters(column))
    }

    /// Neither `default_collation` nor `default_order` may have a say.
    fn joined(&self, text: &str, separator: &str, sorting: Sorting) -> String {
        let separator = self.literal(separator);
        if sorting == Sorting::ByBytes {
            format!("string_agg({text}, {separator} order by encode({text}) asc)")
        } else {
            format!("string_agg({text}, {separator})")
        }
    }

    fn failing(&self, message: &str) -> String {
        format!("error({message})")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_database_is_named_after_its_file() {
        for path in ["shop.duckdb", "data/shop.v2.db", r"C:\data\.shop"] {
            assert_eq!(database_of_file(path).as_deref(), Some("shop"), "{path}");
        }
        assert_eq!(database_of_file("Main.duckdb").as_deref(), Some("Main_db"));
        assert_eq!(database_of_file(":memory:"), None);
        assert_eq!(database_of_file("md:shop"), None);
    }

    #[test]
    fn a_carriage_return_is_escaped() {
        assert_eq!(DuckDb.literal(r"it's \n"), r"'it''s \n'");
        assert_eq!(DuckDb.literal("a\\\r"), r"e'a\\\r'");
    }
}
