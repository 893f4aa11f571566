//! PostgreSQL: each unit is one DO statement, so it applies whole or not at all under any client.
//! [`pieces`] has the exception.

mod block;
mod build;
mod calls;
mod client;
pub(super) mod column_types;
mod frame;
mod freshness;
mod function;
mod hook_words;
mod hooks;
mod lines;
mod load;
mod microbatch;
mod migration;
mod pieces;
mod probe;
mod record;
mod results;
mod roles;
mod routines;
mod run_hooks;
mod runner;
mod runtime;
mod screen;
mod seed;
mod session;
mod shapes;
mod steps;
mod types;
mod unit;
mod unit_test;
mod values;

use super::script::dollar_tag;
use super::{Dialect, Facts, Placeholders, ProfileFields, Script};
use crate::diagnostic::Result;
use crate::ir::migration::Alteration;
use crate::ir::{
    self, Enclosure, Piece, Placeholder, Plan, RuntimeSchema, Setting, Sql, Step, WorkTable,
};
use crate::seed::CellType;
use crate::sql::{Quoting, Relation, Scoping, Statement, Syntax};

#[derive(Debug)]
pub struct Postgres;

static FACTS: Facts = Facts {
    name: "postgres",
    aliases: &["postgresql"],
    syntax: Syntax {
        grammar: "postgresql",
        scoping: Scoping {
            aliases_as_groups: true,
            whole_rows: true,
            system_columns: "ctid xmin xmax cmin cmax tableoid",
            bare_functions: "current_role current_schema current_user session_user system_user user",
            special_functions: "normalize xmlelement xmlparse xmlpi xmlroot xmlserialize",
            row_functions: "any_value array_agg concat count hash_record hstore json_agg json_agg_strict \
                json_build_array jsonb_agg jsonb_agg_strict jsonb_build_array num_nonnulls num_nulls \
                pg_column_compression pg_column_size pg_typeof quote_literal quote_nullable record_out record_send \
                row_to_json to_json to_jsonb",
            ..Scoping::STANDARD
        },
        folds_to_lower: true,
        dollar_quotes: true,
        escape_strings: true,
        continued_strings: true,
        nested_comments: true,
        return_ends_comment: true,
        has_set_functions: true,
        shapes: shapes::SHAPES,
        ..Syntax::plain(&types::Types)
    },
    macros: include_str!("macros.sql"),
    adapter: &super::adapters::POSTGRES,
    default_schema: Some("public"),
    creates_schemas: true,
    names_databases: true,
    reads_any_database: false,
    // https://www.postgresql.org/docs/current/limits.html
    name_fits: |name| name.len() <= 63,
    casts: None,
    placeholders: Placeholders::Everywhere,
    has_transactions: true,
    lacks: super::features::POSTGRES_LACKS,
    coerces_literals: true,
    client: client::CLIENT,
};

/// SQL as a string that psql and the server take letter for letter.
fn dollar_quoted(word: &str, sql: &str) -> String {
    let tag = dollar_tag(word, |tag| sql.contains(tag));
    [&tag, sql, &tag].concat()
}

/// Routines take a relation without its database, which the script checks once.
fn local_name(relation: &Relation) -> String {
    Postgres.name_in_database(relation)
}

/// The key of the advisory lock that the routine `open` takes, from an expression for a relation's name.
fn lock_key(name: &str) -> String {
    format!("hashtextextended('delsert ' || {name}, 0)")
}

impl Dialect for Postgres {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
        unit::write(plan, builds, steps, script);
        Ok(())
    }

    fn bare(&self, plan: &Plan, statement: &ir::Statement, script: &mut Script) {
        hooks::bare(plan, statement, script);
    }

    fn runtime(
        &self,
        schema: &RuntimeSchema,
        database: &str,
        session: &[Setting],
    ) -> Option<String> {
        Some(runtime::installer(schema, database, session))
    }

    fn after_units(&self, plan: &Plan, script: &mut Script) {
        if run_hooks::must_take_back(plan) {
            unit::write_own(plan, script, block::Block::take_back);
        }
        record::after_hooks(plan, script);
    }

    fn work_table(&self, _: &Relation, table: WorkTable) -> Relation {
        let quoting = Quoting {
            database: false,
            schema: false,
            identifier: false,
        };
        Relation {
            database: String::new(),
            schema: "pg_temp".into(),
            identifier: format!("delsert_{table}"),
            quoting,
        }
    }

    fn abilities(&self) -> &'static super::Abilities {
        &migration::ABILITIES
    }

    fn migrate(&self, plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()> {
        migration::write(plan, alterations, script);
        Ok(())
    }

    fn seed_type(&self, cells: CellType) -> &'static str {
        match cells {
            CellType::Integer => "integer",
            CellType::BigInteger => "bigint",
            CellType::Decimal => "numeric",
            CellType::Float => "double precision",
            CellType::Date => "date",
            CellType::Timestamp => "timestamp without time zone",
            CellType::Boolean => "boolean",
            CellType::Text => "text",
        }
    }

    fn listed_columns(&self, relation: &Relation) -> String {
        format!(
            "select attname::text as col_name, format_type(atttypid, atttypmod) as col_type, \
             attnum as col_position from pg_attribute \
             where attrelid = to_regclass({}) and attnum > 0 and not attisdropped",
            self.literal(&local_name(relation))
        )
    }

    fn shown_types(&self, relation: &Relation) -> String {
        column_types::shown_in(&self.literal(&local_name(relation)))
    }

    fn user_types(&self, relation: &Relation) -> Option<String> {
        Some(column_types::of_users(&self.literal(&local_name(relation))))
    }

    fn kind_of(&self, relation: &Relation) -> String {
        format!(
            "(select case relkind when 'v' then 'view' when 'm' then 'materialized_view' else 'table' end \
             from pg_class where oid = to_regclass({}))",
            self.literal(&local_name(relation))
        )
    }

    fn any_columns(&self) -> Option<&'static super::standard::AnyColumns> {
        Some(&probe::ANY_COLUMNS)
    }

    /// A client gets a domain's value as one of its base type, which is also what `coalesce` gives.
    fn type_of(&self, value: &str) -> String {
        format!("pg_typeof(coalesce({value}, null))::text")
    }

    fn freshness(&self) -> Option<&'static super::standard::FreshnessWords> {
        Some(&freshness::WORDS)
    }

    fn is_past(&self, time: &str) -> Sql {
        let start = Placeholder::RunStart("%Y-%m-%d %H:%M:%S".into());
        Sql::from(Piece::Value(start, Enclosure::STRING))
            .between("'", &format!("'::timestamp > '{time}'"))
    }

    fn database(&self, profile: &dyn ProfileFields) -> Result<Option<String>> {
        match profile.text("dbname")? {
            Some(name) => Ok(Some(name)),
            None => profile.text("database"),
        }
    }

    fn session(&self, profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
        session::of_profile(profile)
    }

    fn screen_writer(&self) -> Option<super::ScreenWriter> {
        Some(screen::write)
    }

    fn probe_session(&self, settings: &[Setting]) -> String {
        session::for_probe(settings)
    }

    fn reads_results(&self) -> bool {
        true
    }

    fn special_role(&self, statement: &Statement) -> Option<ir::Role> {
        roles::of(statement)
    }

    /// The page of each in <https://www.postgresql.org/docs/current/sql-commands.html> says that it
    /// cannot be executed inside a transaction block.
    fn stands_alone(&self, statement: &Statement) -> bool {
        let begins = |verbs: &str, objects: &str| {
            let second = statement.tokens.get(1);
            statement.starts_with_any(verbs) && second.is_some_and(|word| word.is_any(objects))
        };
        let is_concurrent =
            statement.starts_with_any("create drop reindex alter") && statement.has("concurrently");
        let clusters_all = statement
            .tokens
            .iter()
            .all(|word| word.is_any("cluster verbose"));
        let moves_database = begins("alter", "database") && statement.has("tablespace");

        statement.starts_with_any("vacuum")
            || clusters_all
            || moves_database
            || is_concurrent
            || begins("create drop alter reindex", "system tablespace")
            || begins("create drop reindex", "database")
            || begins("reindex", "schema")
    }

    /// With no `$` in it, so that it cannot close a dollar quote around it. It means the same
    /// whatever `standard_conforming_strings` is.
    fn literal(&self, text: &str) -> String {
        let quoted = text.replace('\'', "''");
        if text.contains(['\\', '$']) {
            format!("E'{}'", quoted.replace('\\', "\\\\").replace('$', "\\044"))
        } else {
            ["'", &quoted, "'"].concat()
        }
    }

    /// `is not distinct from` would make the join a nested loop. The count tells NULL from JSON's
    /// own null.
    fn same(&self, a: &str, b: &str) -> String {
        format!("jsonb_build_array({a}, num_nulls({a})) = jsonb_build_array({b}, num_nulls({b}))")
    }

    fn breaks_contract(&self, selected: &str, declared: &str) -> String {
        let family = |name| format!("replace({name}::regtype::text, 'character varying', 'text')");
        format!("{} <> {}", family(selected), family(declared))
    }

    fn print(&self, text: &str, on_error: Option<&dyn Fn(&str) -> String>) -> String {
        let Some(on_error) = on_error else {
            return format!("select {text};\n");
        };

        let query = dollar_quoted("sql", &format!("select {text}"));
        probe::print_answer(&format!("execute {query} into answer;"), on_error)
    }
}
