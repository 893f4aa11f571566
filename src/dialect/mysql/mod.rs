//! MySQL and MariaDB. DDL commits, so it all comes first; each statement runs only if those before it succeeded.

mod build;
mod casts;
mod client;
mod load;
mod steps;
mod values;

use super::script::Wording;
use super::{Dialect, Facts, Holes, Script};
use crate::diagnostic::Result;
use crate::project::seed::CellType;
use crate::sql::{Relation, Syntax};
use crate::step::{Guarded, Plan, Step};

#[derive(Debug)]
pub struct MySql;

static WORDING: Wording = Wording(include_str!("statements.sql"));

static FACTS: Facts = Facts {
    name: "mysql",
    aliases: &["mariadb", "mysql5"],
    syntax: Syntax {
        grammar: "mysql",
        quote: '`',
        folds_to_lower: false,
        dollar_quotes: false,
        backslash_strings: true,
        bracket_names: false,
        trailing_commas: false,
        shared_columns_first: true,
        known_expressions: false,
    },
    macros: include_str!("macros.sql"),
    default_schema: None,
    creates_schemas: true,
    names_databases: false,
    // https://dev.mysql.com/doc/refman/8.4/en/identifier-length.html
    name_fits: |name| name.chars().count() <= 64 && !name.ends_with(' '),
    casts: Some(casts::form),
    holes: Holes::Everywhere,
    has_transactions: true,
    alters_columns: true,
    materialized_views: false,
    microbatch: None,
    coerces_literals: true,
    client: client::CLIENT,
};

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

    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Guarded<Step>], script: &mut Script) -> Result<()> {
        steps::write(plan, builds, steps, script)
    }

    /// A real table, since information_schema does not list temporary ones.
    fn work_table(&self, owner: &Relation, purpose: &str) -> Relation {
        owner.sibling(owner.work_name(purpose))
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
        let selected = "cast(column_name as char) as col_name, cast(column_type as char) as col_type, ordinal_position as col_position";
        format!("select {selected} from information_schema.columns where {}", self.is_relation(relation))
    }

    fn kind_of(&self, relation: &Relation) -> String {
        format!(
            "(select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables where {})",
            self.is_relation(relation)
        )
    }

    fn type_of(&self, value: &str) -> String {
        format!("cast(json_type(json_extract(json_array({value}), '$[0]')) as char)")
    }

    fn is_past(&self, time: &str) -> String {
        format!("coalesce(cast(left(@delsert_run, 19) as datetime), utc_timestamp()) > '{time}'")
    }

    fn database(&self, _: &dyn Fn(&str) -> Result<Option<String>>) -> Result<Option<String>> {
        Ok(None)
    }

    fn temporary_name(&self, name: &str) -> String {
        name.to_owned()
    }

    fn literal(&self, text: &str) -> String {
        format!("'{}'", text.replace('\\', "\\\\").replace('\'', "''").replace('\r', "\\r").replace('\x1a', "\\Z"))
    }

    fn character(&self, c: char) -> String {
        self.literal(&c.to_string())
    }

    /// A query sizes its own columns, so only the family of a type can be compared.
    fn breaks_contract(&self, selected: &str, declared: &str) -> String {
        let family = |name: &str| {
            format!(
                "case when {name} regexp 'char|text|enum' then 1 when {name} regexp 'int|decimal.*,0[)]' then 2 \
                 when {name} regexp 'decimal|double|float' then 3 when {name} regexp 'time' then 4 when {name} = 'date' then 5 else 0 end"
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
            if sorted { format!(" order by cast({text} as binary)") } else { String::new() },
            self.literal(separator)
        )
    }

    fn same(&self, a: &str, b: &str) -> String {
        format!("{a} <=> {b}")
    }

    /// Most collations take `a` for `A`.
    fn differs(&self, a: &str, b: &str) -> String {
        format!(
            "not ({a} <=> {b} and (charset({a}) = 'binary' or cast(convert({a} using utf8mb4) as binary) <=> cast(convert({b} using utf8mb4) as binary)))"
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
        let assignments: Vec<String> =
            assignments.iter().map(|(column, value)| format!("{alias}.{column} = {value}")).collect();
        format!("update {table} as {alias}\njoin {source} on {condition}\nset {}", assignments.join(", "))
    }
}
