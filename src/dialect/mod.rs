//! What each engine can do, and its SQL for the steps. Nothing outside this module knows which
//! engine it compiles for.

mod adapters;
mod client;
mod duckdb;
mod features;
mod flat;
mod migration;
mod mysql;
mod postgres;
mod profile;
mod rows;
mod script;
mod seed_checksum;
mod sqlite;
pub mod standard;
mod templates;
mod trino;

use std::fmt::Debug;

use jiff::Timestamp;

pub use adapters::{AdapterNames, Substitutes, TargetDefault, TargetField};
pub use client::{
    Barrier, Client, DryRun, Holding, NodeInRun, RunRecord, Runner, Screening, Sequel,
};
pub use features::Feature;
pub use migration::Abilities;
pub use profile::{ProfileEntry, ProfileFields};
pub use rows::Inserts;
pub use script::{Part, Routine, Script};

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::migration::Alteration;
use crate::ir::{self, ExternalFile, Plan, RuntimeSchema, Setting, Sql, Step, WorkTable};
use crate::seed::CellType;
use crate::sql::casts::{self, CastForm};
use crate::sql::edit::KeyPart;
use crate::sql::{Fault, Relation, Statement, Syntax};

static ALL: [&dyn Dialect; 5] = [
    &postgres::Postgres,
    &duckdb::DuckDb,
    &sqlite::Sqlite,
    &mysql::MySql,
    &trino::Trino,
];

/// For a project with no profile.
pub static DEFAULT: &dyn Dialect = &postgres::Postgres;

/// For a stream that has to fail before its engine is known. Only psql needs telling to fail with a
/// statement. Its other commands must stay out, since other clients give them meanings of their
/// own: to mysql, `\encoding` opens an editor.
pub const ANY_CLIENT_PREAMBLE: &str = "\\set ON_ERROR_STOP on\n";

pub fn named(name: &str) -> Option<&'static dyn Dialect> {
    let is_name = |known: &&str| known.eq_ignore_ascii_case(name);
    ALL.into_iter().find(|dialect| {
        let facts = dialect.facts();
        is_name(&facts.name) || facts.aliases.iter().any(is_name)
    })
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().map(|dialect| dialect.facts().name)
}

#[derive(Debug)]
pub struct Facts {
    /// The profile's `type`.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub syntax: Syntax,
    /// Its versions of dbt's cross-database macros.
    pub macros: &'static str,
    pub adapter: &'static AdapterNames,
    pub default_schema: Option<&'static str>,
    pub creates_schemas: bool,
    /// A relation's name starts with its database.
    pub names_databases: bool,
    /// A session reads each database of its server, with no need to attach it.
    pub reads_any_database: bool,
    pub name_fits: fn(&str) -> bool,
    /// How to write `x::type`, if the engine has no `::`.
    pub casts: Option<CastForm>,
    pub placeholders: Placeholders,
    pub has_transactions: bool,
    pub lacks: &'static [Feature],
    /// A quoted value can be inserted into a column of any type.
    pub coerces_literals: bool,
    pub client: Client,
}

/// Where a script can put a value that it has fetched into a statement's text.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Placeholders {
    Nowhere,
    /// In a query that it runs at once, so not in a view or a hook.
    InQueries,
    Everywhere,
}

/// What loading a microbatch means, which follows dbt's adapter.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Microbatch {
    MergesByKey,
    ReplacesWindow,
}

pub type ScreenWriter = fn(&ir::Screen) -> Result<Script>;

/// The order of texts that are joined into one.
#[derive(Clone, Copy, PartialEq)]
pub enum Sorting {
    AsGiven,
    ByBytes,
}

/// An engine. It overrides a method that has a body only where it differs from that.
pub trait Dialect: Debug + Send + Sync {
    // What every dialect has to say.

    fn facts(&self) -> &'static Facts;

    /// Writes steps that apply whole or not at all. `builds` says that they leave a relation behind.
    fn atomic(&self, plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) -> Result<()>;

    /// What a migration can do.
    fn abilities(&self) -> &'static Abilities;

    /// Writes a migration for the engine's client. The plan has its name and its session.
    fn migrate(&self, plan: &Plan, alterations: &[Alteration], script: &mut Script) -> Result<()>;

    /// A table that lives only while the script of `owner` runs.
    fn work_table(&self, owner: &Relation, table: WorkTable) -> Relation;

    fn seed_type(&self, cells: CellType) -> &'static str;

    /// A query for `col_name`, `col_type` and `col_position`, with no rows if there is no such
    /// relation.
    fn listed_columns(&self, relation: &Relation) -> String;

    /// An expression for `table`, `view`, `materialized_view` or NULL.
    fn kind_of(&self, relation: &Relation) -> String;

    /// Whether the run began after a UTC time. Where a script cannot learn that, the present stands
    /// for it.
    fn is_past(&self, time: &str) -> Sql;

    // What the engine and dbt's adapter for it can do.

    /// Whether dbt's adapter loads a seed with a reader that finds out the form of its dates.
    fn guesses_seed_dates(&self) -> bool {
        false
    }

    /// `None` if a probe can ask only a query whose columns the compiler can count.
    fn any_columns(&self) -> Option<&'static standard::AnyColumns> {
        None
    }

    /// An expression for the name of a value's type.
    fn type_of(&self, value: &str) -> String {
        format!("typeof({value})")
    }

    /// `None` where a script cannot check the freshness of sources.
    fn freshness(&self) -> Option<&'static standard::FreshnessWords> {
        None
    }

    fn syntax(&self) -> &'static Syntax {
        &self.facts().syntax
    }

    fn has(&self, feature: Feature) -> bool {
        !self.facts().lacks.contains(&feature)
    }

    fn microbatch(&self) -> Microbatch {
        Microbatch::MergesByKey
    }

    // The profile.

    /// The database that a profile names.
    fn database(&self, profile: &dyn ProfileFields) -> Result<Option<String>> {
        profile.text("database")
    }

    /// The settings of a session that a profile asks for.
    fn session(&self, _profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
        Ok(vec![])
    }

    /// The file that these settings attach for a relation. It is empty if the client attaches it.
    fn attached_file(&self, _settings: &[Setting], _: &Relation) -> Option<String> {
        None
    }

    // Times.

    /// An input's `event_time`, in a form that compares with an [`instant`](Self::instant).
    fn event_time(&self, expression: &str) -> String {
        expression.to_owned()
    }

    /// A time that a date or a timestamp can be compared with.
    fn instant(&self, time: Timestamp) -> String {
        format!("'{}+00:00'", standard::utc_text(time))
    }

    // What stands around the units of a script, and around a run.

    /// Writes a unit that cannot be part of a transaction.
    fn bare(&self, plan: &Plan, statement: &ir::Statement, script: &mut Script) {
        script.push_commented(plan, statement.text());
        script.push(";\n");
    }

    /// What goes before and after the statement of a template of ours, so that the server sees the
    /// comment.
    fn around_template(&self, _template: &str, comment: &ir::QueryComment) -> [String; 2] {
        comment.around()
    }

    /// The statement that installs the routines which linked scripts call. `database` is the one
    /// that they are for, or empty.
    fn runtime(&self, _: &RuntimeSchema, _database: &str, _: &[Setting]) -> Option<String> {
        None
    }

    /// Writes what has to follow a plan's last unit.
    fn after_units(&self, _plan: &Plan, _script: &mut Script) {}

    /// Raises the failure, or gives the warning, of a data test that has kept its verdict.
    fn report_verdict(&self, _plan: &Plan, _script: &mut Script) -> Result<()> {
        Ok(())
    }

    /// What writes a screen, if the engine has them.
    fn screen_writer(&self) -> Option<ScreenWriter> {
        None
    }

    /// What puts a probe under these settings, once its transaction has begun.
    fn probe_session(&self, _settings: &[Setting]) -> String {
        String::new()
    }

    /// What a session needs before any script runs.
    fn connect(&self, _settings: &[Setting], _schemas: &mut dyn Iterator<Item = &str>) -> String {
        String::new()
    }

    /// What has to follow a query for the client to send it, when its input ends there.
    fn end_of_last_query(&self) -> &'static str {
        ""
    }

    /// What lets a run that only reads keep its figures, in a session that was told not to write.
    fn allow_work_tables(&self) -> &'static str {
        ""
    }

    // Models that are files.

    /// The folder that a profile names for the files of external models.
    fn external_root(&self, _profile: &dyn ProfileFields) -> Result<String> {
        Ok(String::new())
    }

    /// The statements that make an external model's view, on a file that an earlier run wrote.
    fn view_on_file(&self, relation: &Relation, _: &ExternalFile) -> Result<Vec<String>> {
        Err(self.lacks(&relation.identifier, "a file"))
    }

    // The project's own SQL.

    /// Whether an on-run-end hook can read the record of its run, and print what it logs.
    fn reads_results(&self) -> bool {
        false
    }

    /// The role of a statement that this engine's scripts have to treat specially.
    fn special_role(&self, _statement: &Statement) -> Option<ir::Role> {
        None
    }

    /// Whether the statement cannot be part of a transaction.
    fn stands_alone(&self, _statement: &Statement) -> bool {
        false
    }

    /// The error for a node that uses something which this engine's scripts cannot do.
    fn lacks(&self, node: &str, feature: &str) -> Diagnostic {
        Diagnostic::error(format!(
            "`{node}` uses {feature}, which delsert does not have on {}",
            self.facts().name
        ))
    }

    /// The SQL with each `x::type` in the engine's own form.
    fn with_native_casts(&self, sql: &str) -> std::result::Result<String, Fault> {
        match self.facts().casts {
            Some(form) => casts::rewrite(sql, self.syntax(), form),
            None => Ok(sql.to_owned()),
        }
    }

    // Names and literals.

    fn name_of(&self, relation: &Relation) -> String {
        if self.facts().names_databases {
            relation.render(self.syntax())
        } else {
            self.name_in_database(relation)
        }
    }

    /// The name without its database.
    fn name_in_database(&self, relation: &Relation) -> String {
        let local = Relation {
            database: String::new(),
            ..relation.clone()
        };
        local.render(self.syntax())
    }

    /// A name that can only be that of a temporary object.
    fn temporary_name(&self, name: &str) -> String {
        if name.contains('.') {
            name.to_owned()
        } else {
            format!("temp.{name}")
        }
    }

    /// A table as a foreign key names it.
    fn referenced_table(&self, relation: &Relation) -> String {
        self.name_of(relation)
    }

    fn column(&self, name: &str) -> String {
        self.syntax().quoted(name)
    }

    fn key_part(&self, part: &KeyPart) -> String {
        match part {
            KeyPart::Column(name) => self.column(name),
            KeyPart::Expression(sql) => format!("({sql})"),
        }
    }

    fn literal(&self, text: &str) -> String {
        format!("'{}'", text.replace('\'', "''"))
    }

    /// An expression for a text of one character, which no setting of the session reads otherwise.
    fn character(&self, c: char) -> String {
        if c.is_ascii_graphic() && c != '\\' {
            self.literal(&c.to_string())
        } else {
            format!("chr({})", u32::from(c))
        }
    }

    // The types of stored columns.

    /// Whether a model's column type is not its contract's. As in dbt, sizes do not count.
    fn breaks_contract(&self, selected: &str, declared: &str) -> String {
        format!("split_part({selected}, '(', 1) <> split_part({declared}, '(', 1)")
    }

    /// A query for the user-defined types of a relation's columns: `type_name`, and a domain's
    /// `base_type`. `None` where templates see such types by their own names.
    fn user_types(&self, _relation: &Relation) -> Option<String> {
        None
    }

    /// A query for `col_name`, and for the `dtype` and `data_type` that a template sees.
    fn shown_types(&self, relation: &Relation) -> String {
        let varying = self.concat(&["'character varying'", "substr(col_type, 5)"]);
        format!(
            "select col_name, col_type as dtype,\n  \
             case when col_type like 'char(%' then {varying} else col_type end as data_type\n  \
             from ({}) as listed",
            self.listed_columns(relation)
        )
    }

    /// As [`Dialect::listed_columns`], for a relation that exists.
    fn columns_of(&self, relation: &Relation) -> String {
        self.listed_columns(relation)
    }

    // The pieces of which `standard` makes its statements.

    fn as_text(&self, value: &str) -> String {
        format!("cast({value} as text)")
    }

    /// NULL if any part is.
    fn concat(&self, parts: &[&str]) -> String {
        parts.join(" || ")
    }

    /// Joins the texts of a group.
    fn joined(&self, text: &str, separator: &str, sorting: Sorting) -> String {
        let separator = self.literal(separator);
        if sorting == Sorting::ByBytes {
            format!("string_agg({text}, {separator} order by {text} collate \"C\")")
        } else {
            format!("string_agg({text}, {separator})")
        }
    }

    /// Two parts of a key are equal, and neither is NULL. `stored` is the table's.
    fn equal(&self, stored: &str, brought: &str) -> String {
        format!("{stored} = {brought}")
    }

    /// Equal or both NULL, for keys that hold a NULL, in a form that a join can hash or index.
    fn same(&self, a: &str, b: &str) -> String {
        format!("{a} is not distinct from {b}")
    }

    /// A subquery in a form that a join looks rows up in, instead of scanning it for each row.
    fn for_lookup(&self, query: &str) -> String {
        query.to_owned()
    }

    /// What to group by so that only values which are the same to the letter fall together.
    fn exactly(&self, column: &str) -> String {
        column.to_owned()
    }

    /// A text in a form that equals only a literal with the same letters.
    fn to_the_letter(&self, text: &str) -> String {
        text.to_owned()
    }

    /// A query of one column, with a row for each of the values. There has to be one.
    fn row_for_each(&self, values: &[String]) -> String {
        let rows = values.iter().map(|value| format!("({value})"));
        format!("values {}", standard::filled(rows, ", "))
    }

    /// The opposite of [`Dialect::same`], exact to the letter.
    fn differs(&self, a: &str, b: &str) -> String {
        format!("{a} is distinct from {b}")
    }

    /// `table` goes by `alias`. Each assignment is a quoted column and its value.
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
            .map(|(column, value)| format!("{column} = {value}"))
            .collect();
        format!(
            "update {table} as {alias}\nset {}\nfrom {source}\nwhere {condition}",
            standard::filled(assignments, ", ")
        )
    }

    /// The select list of a check that fails with this message.
    fn failing(&self, message: &str) -> String {
        standard::failed_with(message)
    }

    /// Runs one of two queries, and does not even prepare the other. For an engine on which a probe
    /// cannot catch an error.
    fn either(&self, _condition: &str, _query: &str, _otherwise: &str) -> Option<String> {
        None
    }

    /// A statement that prints one text. `on_error` makes another from an error's message, where
    /// the engine allows.
    fn print(&self, text: &str, _on_error: Option<&dyn Fn(&str) -> String>) -> String {
        format!("select {text} as {};\n", self.syntax().quoted(" "))
    }
}
