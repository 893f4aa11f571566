//! MySQL and MariaDB. DDL commits, so it all comes first; each statement runs only if those before it succeeded.

mod build;
mod casts;
mod client;
mod columns;
mod extras;
mod finish;
mod hooks;
mod load;
mod remade;
mod routines;
mod steps;
mod traits;
mod values;
mod views;

use super::templates::Templates;
use super::{Dialect, Facts, Placeholders, Script};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::ProfileFields;
use crate::ir::{Plan, Setting, Sql, Step, WorkTable};
use crate::seed::CellType;
use crate::sql::{Relation, Syntax};

#[derive(Debug)]
pub struct MySql;

static TEMPLATES: Templates = Templates(include_str!("statements.sql"));

static FACTS: Facts = Facts {
    name: "mysql",
    aliases: &["mariadb", "mysql5"],
    syntax: Syntax {
        grammar: "mysql",
        quote: '`',
        folds_to_lower: false,
        dollar_quotes: false,
        escape_strings: false,
        continued_strings: false,
        backslash_escapes: true,
        double_quoted_strings: true,
        bracket_names: false,
        backtick_names: true,
        nested_comments: false,
        hash_comments: true,
        dash_comments_need_space: true,
        return_ends_comment: false,
        executable_comments: true,
        trailing_commas: false,
        shared_columns_first: true,
        expanding_functions: true,
        derived_column_names: false,
        canonical_type_names: false,
        typed_expressions: false,
    },
    macros: include_str!("macros.sql"),
    default_schema: None,
    creates_schemas: true,
    names_databases: false,
    // https://dev.mysql.com/doc/refman/8.4/en/identifier-length.html
    name_fits: |name| name.chars().count() <= 64 && !name.ends_with(' '),
    casts: Some(casts::form),
    placeholders: Placeholders::Everywhere,
    has_transactions: true,
    lacks: super::features::MYSQL_LACKS,
    coerces_literals: true,
    client: client::CLIENT,
};

/// Leaves out the primary key that a server can add by itself, which no model selects.
/// <https://dev.mysql.com/doc/refman/8.4/en/create-table-gipks.html>
const NO_HIDDEN_KEY: &str = " and extra not like 'auto%invisible'";

/// Most collations take `a` for `A` and one emoji for another. So two texts of one character set are the same only if
/// their bytes are. This goes beside a plain comparison, which is the one that can use an index.
fn same_bytes(a: &str, b: &str) -> String {
    format!("(charset({a}) = 'binary' or cast({a} as binary) <=> cast({b} as binary))")
}

/// As [`Dialect::listed_columns`], for the relation that a condition on information_schema picks.
fn columns_where(is_relation: &str) -> String {
    // The catalog's own collation takes `cote` for `côté`.
    format!(
        "select convert(column_name using utf8mb4) collate utf8mb4_bin as col_name,\n    \
         cast(column_type as char) as col_type, ordinal_position as col_position\n    \
         from information_schema.columns where {is_relation}{NO_HIDDEN_KEY}"
    )
}

/// The same for [`Dialect::kind_of`].
fn kind_where(is_relation: &str) -> String {
    format!(
        "(select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where {is_relation})"
    )
}

impl MySql {
    /// Picks a relation's rows from a table of information_schema.
    fn is_relation(&self, relation: &Relation) -> String {
        format!(
            "table_schema = {} and table_name = {}",
            self.literal(&relation.schema),
            self.literal(&relation.identifier)
        )
    }
}

impl Dialect for MySql {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
        steps::write(plan, builds, steps, script)
    }

    /// A real table, since information_schema does not list temporary ones.
    fn work_table(&self, owner: &Relation, table: WorkTable) -> Relation {
        owner.sibling(owner.work_name(&table.to_string()))
    }

    fn seed_type(&self, cells: CellType) -> &'static str {
        match cells {
            CellType::Integer => "int",
            CellType::BigInteger => "bigint",
            CellType::Float => "double",
            CellType::Date => "date",
            CellType::Timestamp => "datetime(6)",
            CellType::Boolean => "boolean",
            // No number type is sure to keep all the digits of a decimal.
            CellType::Decimal | CellType::Text => "longtext",
        }
    }

    fn listed_columns(&self, relation: &Relation) -> String {
        columns_where(&self.is_relation(relation))
    }

    fn kind_of(&self, relation: &Relation) -> String {
        kind_where(&self.is_relation(relation))
    }

    fn type_of(&self, value: &str) -> String {
        format!("cast(json_type(json_extract(json_array({value}), '$[0]')) as char)")
    }

    fn is_past(&self, time: &str) -> Sql {
        format!("coalesce(cast(left(@delsert_run, 19) as datetime), utc_timestamp()) > '{time}'")
            .into()
    }

    fn database(&self, _profile: &dyn ProfileFields) -> Result<Option<String>> {
        Ok(None)
    }

    fn session(&self, profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
        let text =
            |name: &str| Ok::<_, Diagnostic>(profile.text(name)?.map(|value| value.to_lowercase()));
        let refused = |name: &str, value: &str| {
            Diagnostic::error(format!(
                "the profile's `{name}` is `{value}`, but scripts for mysql run in utf8mb4"
            ))
            .help(format!(
                "take `{name}` out of the profile, or choose one of utf8mb4"
            ))
        };

        // dbt's driver reads `utf8` as `utf8mb4`.
        if let Some(charset) =
            text("charset")?.filter(|name| !["", "utf8", "utf8mb4"].contains(&name.as_str()))
        {
            return Err(refused("charset", &charset));
        }

        let Some(collation) = text("collation")?.filter(|name| !name.is_empty()) else {
            return Ok(vec![]);
        };
        let is_word = collation
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_word || !collation.starts_with("utf8mb4_") {
            return Err(refused("collation", &collation));
        }
        Ok(vec![Setting {
            name: "collation".into(),
            value: collation,
        }])
    }

    fn temporary_name(&self, name: &str) -> String {
        name.to_owned()
    }

    fn literal(&self, text: &str) -> String {
        format!(
            "'{}'",
            text.replace('\\', "\\\\")
                .replace('\'', "''")
                .replace('\r', "\\r")
                .replace('\x1a', "\\Z")
        )
    }

    fn character(&self, c: char) -> String {
        self.literal(&c.to_string())
    }

    /// A query sizes its own columns, so only the family of a type can be compared.
    fn breaks_contract(&self, selected: &str, declared: &str) -> String {
        let family = |name: &str| {
            format!(
                "case when {name} regexp 'char|text|enum' then 1 when {name} regexp 'int|decimal.*,0[)]' then 2 \
                 when {name} regexp 'decimal|double|float' then 3 \
                 when {name} regexp 'time' then 4 when {name} = 'date' then 5 else 0 end"
            )
        };
        format!("{} <> {}", family(selected), family(declared))
    }

    /// A LIMIT keeps the subquery apart, and the server then indexes it.
    fn for_lookup(&self, query: &str) -> String {
        format!("{query} limit {}", u64::MAX)
    }

    fn exactly(&self, column: &str) -> String {
        format!("{column}, cast({column} as binary)")
    }

    fn as_text(&self, value: &str) -> String {
        format!("cast({value} as char)")
    }

    fn concat(&self, parts: &[&str]) -> String {
        format!("concat({})", parts.join(", "))
    }

    fn joined(&self, text: &str, separator: &str, sorted: bool) -> String {
        format!(
            "group_concat({text}{} separator {})",
            if sorted {
                format!(" order by cast({text} as binary)")
            } else {
                String::new()
            },
            self.literal(separator)
        )
    }

    fn equal(&self, stored: &str, brought: &str) -> String {
        format!("{stored} = {brought} and {}", same_bytes(stored, brought))
    }

    fn same(&self, a: &str, b: &str) -> String {
        format!("{a} <=> {b} and {}", same_bytes(a, b))
    }

    /// Most collations take `a` for `A`.
    fn differs(&self, a: &str, b: &str) -> String {
        format!(
            "not ({a} <=> {b} and (charset({a}) = 'binary' \
             or cast(convert({a} using utf8mb4) as binary) <=> cast(convert({b} using utf8mb4) as binary)))"
        )
    }

    fn update_from(
        &self,
        table: &str,
        alias: &str,
        assignments: &[(String, String)],
        source: &str,
        condition: &str,
    ) -> String {
        let assignments: Vec<String> = assignments
            .iter()
            .map(|(column, value)| format!("{alias}.{column} = {value}"))
            .collect();
        format!(
            "update {table} as {alias}\njoin {source} on {condition}\nset {}",
            assignments.join(", ")
        )
    }
}
