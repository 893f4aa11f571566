//! MySQL and MariaDB.
//!
//! DDL commits, so a script does all of it first and then changes rows in one transaction. Each
//! statement runs only if those before it succeeded. Start reading at [`frame`] and [`session`].

mod build;
mod casts;
mod catalog;
mod check_names;
mod checks;
mod client;
mod columns;
mod comments;
mod dependents;
mod finish;
mod frame;
mod freshness;
mod grants;
mod hooks;
mod keys;
mod load;
mod migration;
mod profile;
mod queries;
mod references;
mod remade;
mod routines;
mod runner;
mod schedule;
mod session;
mod shapes;
mod steps;
#[cfg(test)]
mod testing;
mod text;
mod traits;
mod types;
mod unit_test;
mod values;
mod variables;
mod views;

use super::templates::Templates;
use super::{Dialect, Facts, Placeholders, ProfileFields, Script, Sorting, features};
use crate::diagnostic::Result;
use crate::ir::migration::Alteration;
use crate::ir::{Plan, QueryComment, Setting, Sql, Step, WorkTable};
use crate::seed::CellType;
use crate::sql::{Relation, Scoping, Syntax};

#[derive(Debug)]
pub struct MySql;

/// Each section is one or more statements, or a part of one. A file's first line says what it
/// holds, and gets a section with no name.
///
/// What only MySQL may read stands in a comment such as `/*!80016 ... */`, which MariaDB passes over.
/// MariaDB's own `/*M! ... */` is no use here: before 8.1, MySQL's client strips it on the way.
/// <https://mariadb.com/kb/en/comment-syntax/>
const TEMPLATE_TEXT: &str = concat!(
    include_str!("templates/frame.sql"),
    "\n--- \n",
    include_str!("templates/columns.sql"),
    "\n--- \n",
    include_str!("templates/load.sql"),
    "\n--- \n",
    include_str!("templates/rebuild.sql"),
    "\n--- \n",
    include_str!("templates/hooks.sql"),
);

static TEMPLATES: Templates = Templates::new(TEMPLATE_TEXT);

static FACTS: Facts = Facts {
    name: "mysql",
    aliases: &["mariadb", "mysql5"],
    syntax: Syntax {
        grammar: "mysql",
        scoping: Scoping {
            aliases_as_groups: true,
            aliases_in_expressions: true,
            aliases_in_order: true,
            aliases_in_nested_parts: true,
            aliases_settle_ambiguity: true,
            folds_unicode: true,
            table_case_may_matter: true,
            system_columns: "_rowid my_row_id",
            bare_functions: "current_role current_user utc_date utc_time utc_timestamp",
            keyword_functions: "get_format lastval nextval setval timestampadd timestampdiff",
            outer_side_leads: true,
            skips_unused_ctes: true,
            ..Scoping::STANDARD
        },
        quote: '`',
        backslash_escapes: true,
        double_quoted_strings: true,
        backtick_names: true,
        hash_comments: true,
        dash_comments_need_space: true,
        executable_comments: true,
        pipes_may_be_or: true,
        shapes: shapes::SHAPES,
        ..Syntax::plain(&types::Types)
    },
    macros: include_str!("macros.sql"),
    adapter: &super::adapters::MYSQL,
    default_schema: None,
    creates_schemas: true,
    names_databases: false,
    reads_any_database: false,
    // https://dev.mysql.com/doc/refman/8.4/en/identifier-length.html
    name_fits: |name| name.chars().count() <= 64 && !name.ends_with(' '),
    casts: Some(casts::form),
    placeholders: Placeholders::Everywhere,
    has_transactions: true,
    lacks: features::MYSQL_LACKS,
    coerces_literals: true,
    client: client::CLIENT,
};

/// Most collations take `a` for `A`, and one emoji for another. So two texts of one character set
/// are the same only if their bytes are. This goes beside a plain comparison, which is the one that
/// can use an index.
fn same_bytes(a: &str, b: &str) -> String {
    format!("(charset({a}) = 'binary'\n      or cast({a} as binary) <=> cast({b} as binary))")
}

/// An expression for a number that all types of one family share.
fn type_family(name: &str) -> String {
    format!(
        "case
      when {name} regexp 'char|text|enum' then 1 when {name} regexp 'int|decimal.*,0[)]' then 2
      when {name} regexp 'decimal|double|float' then 3 when {name} regexp 'time' then 4
      when {name} = 'date' then 5 else 0 end"
    )
}

impl Dialect for MySql {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()> {
        frame::write(plan, builds, steps, script)
    }

    /// A client may strip comments, so this one goes into the text that is about to be prepared.
    fn around_template(&self, template: &str, comment: &QueryComment) -> [String; 2] {
        if !template.contains("prepare step from @sql") {
            return Default::default();
        }

        let [before, after] = comment.around().map(|text| self.literal(&text));
        let tagging = format!("set @sql = concat({before}, @sql, {after});\n");
        [tagging, String::new()]
    }

    /// A real table, since `information_schema` does not list temporary ones.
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
        catalog::columns_where(&catalog::is_relation(relation))
    }

    fn kind_of(&self, relation: &Relation) -> String {
        catalog::kind_where(&catalog::is_relation(relation))
    }

    fn either(&self, condition: &str, query: &str, otherwise: &str) -> Option<String> {
        let [query, otherwise] = [query, otherwise].map(|it| self.literal(it));
        Some(format!(
            "set @delsert_query = if({condition},\n{query},\n{otherwise});\n\
             prepare delsert_query from @delsert_query;\nexecute delsert_query;\n"
        ))
    }

    fn type_of(&self, value: &str) -> String {
        format!("cast(json_type(json_extract(json_array({value}), '$[0]')) as char)")
    }

    fn freshness(&self) -> Option<&'static super::standard::FreshnessWords> {
        Some(&freshness::WORDS)
    }

    fn is_past(&self, time: &str) -> Sql {
        format!("coalesce(cast(left(@delsert_run, 19) as datetime), utc_timestamp()) > '{time}'")
            .into()
    }

    fn database(&self, _profile: &dyn ProfileFields) -> Result<Option<String>> {
        Ok(None)
    }

    /// MariaDB takes no offset.
    fn instant(&self, time: jiff::Timestamp) -> String {
        format!("timestamp '{}'", super::standard::utc_text(time))
    }

    fn session(&self, profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
        profile::settings(profile)
    }

    fn temporary_name(&self, name: &str) -> String {
        name.to_owned()
    }

    /// Clients drop a carriage return, and on Windows take Ctrl-Z for the end of the file.
    /// <https://dev.mysql.com/doc/refman/8.4/en/string-literals.html>
    fn literal(&self, text: &str) -> String {
        let escaped = text
            .replace('\\', "\\\\")
            .replace('\'', "''")
            .replace('\r', "\\r")
            .replace('\x1a', "\\Z");
        format!("'{escaped}'")
    }

    fn character(&self, c: char) -> String {
        self.literal(&c.to_string())
    }

    /// A query sizes its own columns, so only the family of a type can be compared.
    fn breaks_contract(&self, selected: &str, declared: &str) -> String {
        format!("{} <> {}", type_family(selected), type_family(declared))
    }

    /// A LIMIT keeps the subquery apart, and the server then indexes it.
    fn for_lookup(&self, query: &str) -> String {
        format!("{query}\n  limit {}", u64::MAX)
    }

    fn exactly(&self, column: &str) -> String {
        format!("{column},\n      cast({column} as binary)")
    }

    fn to_the_letter(&self, text: &str) -> String {
        format!("cast(convert({text} using utf8mb4) as binary)")
    }

    /// MySQL and MariaDB spell VALUES differently.
    fn row_for_each(&self, values: &[String]) -> String {
        let rows = values.iter().map(|value| format!("select {value}"));
        super::standard::filled(rows, " union all ")
    }

    fn as_text(&self, value: &str) -> String {
        format!("cast({value} as char)")
    }

    fn concat(&self, parts: &[&str]) -> String {
        let mut text = String::from("concat(");
        for (at, part) in parts.iter().enumerate() {
            // A part may end in a line break, which has to follow its comma.
            let (argument, line_break) = part.split_at(part.trim_end().len());
            text.push_str(argument);
            if at + 1 < parts.len() {
                text.push_str(&format!(",{line_break} "));
            }
        }
        text + ")"
    }

    fn joined(&self, text: &str, separator: &str, sorting: Sorting) -> String {
        let separator = self.literal(separator);
        if sorting == Sorting::ByBytes {
            format!("group_concat({text} order by cast({text} as binary) separator {separator})")
        } else {
            format!("group_concat({text} separator {separator})")
        }
    }

    fn equal(&self, stored: &str, brought: &str) -> String {
        format!(
            "{stored} = {brought}\n    and {}",
            same_bytes(stored, brought)
        )
    }

    fn same(&self, a: &str, b: &str) -> String {
        format!("{a} <=> {b}\n    and {}", same_bytes(a, b))
    }

    /// The two may be of different character sets, so each is converted before its bytes count.
    fn differs(&self, a: &str, b: &str) -> String {
        format!(
            "not ({a} <=> {b} and (charset({a}) = 'binary'
      or cast(convert({a} using utf8mb4) as binary)
        <=> cast(convert({b} using utf8mb4) as binary)))"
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
            "update {table} as {alias}\njoin {source}\n  on {condition}\nset {}",
            assignments.join(", ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_escapes_what_a_client_would_change() {
        assert_eq!(MySql.literal("it's \\ \r\x1a"), r"'it''s \\ \r\Z'");
    }

    #[test]
    fn no_template_needs_a_comment_that_a_client_may_strip() {
        assert!(!TEMPLATE_TEXT.contains("/*M!"));
    }

    #[test]
    fn a_name_is_measured_in_characters() {
        assert!((FACTS.name_fits)(&"é".repeat(64)));
        assert!(!(FACTS.name_fits)(&"e".repeat(65)));
        assert!(!(FACTS.name_fits)("orders "));
    }
}
