//! What a migration can do on an engine, and the SQL of it that engines share.

use super::Dialect;
use crate::ir::ConstraintRule;
use crate::ir::migration::{Action, Fact, Mark};
use crate::sql::{ColumnType, Columns, Relation};

/// The characters, besides the space, that separate the words of a view's text.
const PUNCTUATION: [char; 7] = ['.', ',', '(', ')', ';', '\n', '\t'];

pub(super) const WHOLE: &str = "It applies whole or not at all, and may run twice.";
pub(super) const STEPWISE: &str =
    "Each step commits by itself. If one fails, mend the cause and run the script again.";

#[derive(Debug)]
pub struct Abilities {
    /// What a failure leaves behind, for the script's heading.
    pub on_failure: &'static str,
    pub renames_views: bool,
    /// A table can go to another schema.
    pub moves_tables: bool,
    pub moves_views: bool,
    /// A step can depend on any fact, and not just on whether its object exists.
    pub has_conditions: bool,
    /// A view goes on reading a table that is renamed.
    pub views_follow_tables: bool,
    /// The index on a `unique_key` has a [name](crate::ir::names::key_index) that no run replaces.
    pub names_key_index: bool,
    pub sets_not_null: bool,
    pub adds: fn(&ConstraintRule) -> bool,
    /// A query for the `view_schema`, `view_name` and `view_text` of the views that may read a
    /// relation. `None` where the engine itself keeps a view from breaking.
    pub views: Option<fn(&Relation) -> String>,
}

/// A condition: all the facts hold.
pub(super) fn condition(dialect: &dyn Dialect, facts: &[Fact]) -> String {
    if facts.is_empty() {
        return "true".to_owned();
    }
    let tests: Vec<String> = facts.iter().map(|fact| test(dialect, fact)).collect();
    tests.join("\n  and ")
}

fn test(dialect: &dyn Dialect, fact: &Fact) -> String {
    match fact {
        Fact::Exists(relation) => format!("{} is not null", dialect.kind_of(relation)),
        Fact::Missing(relation) => format!("{} is null", dialect.kind_of(relation)),
        Fact::OtherKind(stored) => {
            let found = dialect.kind_of(&stored.relation);
            format!("coalesce({found} <> '{}', false)", stored.kind.name())
        }
        Fact::HasColumn(table, name) => has_column(dialect, table, name),
        Fact::LacksColumn(table, name) => format!("not {}", has_column(dialect, table, name)),
        Fact::Precedes(table, first, second) => {
            let first = position(dialect, table, first);
            format!(
                "coalesce({first}\n  < {}, false)",
                position(dialect, table, second)
            )
        }
        Fact::Unmarked(mark) => format!(
            "not exists (select 1 from {}\n    where subject = '{}' and origin = '{}')",
            dialect.name_of(&mark.table),
            mark.subject,
            mark.origin
        ),
        Fact::Read {
            relation,
            column,
            except,
        } => is_read(dialect, relation, column.as_deref(), except),
    }
}

fn has_column(dialect: &dyn Dialect, table: &Relation, name: &str) -> String {
    format!("exists {}", position(dialect, table, name))
}

/// A subquery for a column's position.
fn position(dialect: &dyn Dialect, table: &Relation, name: &str) -> String {
    let name = dialect.literal(name);
    let is_named = if dialect.syntax().folds_to_lower {
        format!("col_name = {name}")
    } else {
        format!("lower(col_name) = lower({name})")
    };
    let listed = dialect.listed_columns(table);
    format!("(select col_position from ({listed}) as listed\n    where {is_named})")
}

/// It goes by the words of each view's text, so it may take a view for a reader that is none.
fn is_read(
    dialect: &dyn Dialect,
    relation: &Relation,
    column: Option<&str>,
    except: &[Relation],
) -> String {
    let Some(views) = dialect.abilities().views else {
        return "false".to_owned();
    };

    let quote = dialect.syntax().quote;
    let mut text = format!("replace(lower(view_text), '{quote}', '')");
    for mark in PUNCTUATION {
        text = format!("replace({text}, {}, ' ')", dialect.character(mark));
    }
    let text = dialect.concat(&[&text, "' '"]);

    let has = |words: &str| {
        let words = words
            .to_lowercase()
            .replace(quote, "")
            .replace(PUNCTUATION, " ");
        format!("replace(words, {}, '') <> words", dialect.literal(&words))
    };
    let lower = |name: &str| dialect.literal(&name.to_lowercase());

    let name = &relation.identifier;
    let mut tests = vec![format!(
        "({}\n      or lower(view_schema) = {} and ({} or {}))",
        has(&format!(" {} {name} ", relation.schema)),
        lower(&relation.schema),
        has(&format!("from {name} ")),
        has(&format!("join {name} "))
    )];
    tests.extend(column.map(has));
    for view in except {
        let schema = lower(&view.schema);
        let name = lower(&view.identifier);
        tests.push(format!(
            "not (lower(view_schema) = {schema} and lower(view_name) = {name})"
        ));
    }

    format!(
        "exists (select 1 from (select view_schema, view_name,\n      {text} as words\n    \
         from ({}) as texts) as readers\n    where {})",
        views(relation),
        tests.join("\n      and ")
    )
}

pub(super) fn make_marks(dialect: &dyn Dialect, mark: &Mark) -> String {
    let table = dialect.name_of(&mark.table);
    format!("create table if not exists {table} (subject char(32) primary key, origin char(32))")
}

pub(super) fn write_mark(dialect: &dyn Dialect, mark: &Mark) -> [String; 2] {
    let table = dialect.name_of(&mark.table);
    [
        format!("delete from {table} where subject = '{}'", mark.subject),
        format!(
            "insert into {table} values ('{}', '{}')",
            mark.subject, mark.origin
        ),
    ]
}

pub(super) fn rename_column(dialect: &dyn Dialect, old: &str, new: &str) -> String {
    format!(
        "rename column {} to {}",
        dialect.column(old),
        dialect.column(new)
    )
}

pub(super) fn add_column(dialect: &dyn Dialect, name: &str, data_type: &ColumnType) -> String {
    format!("add column {} {data_type}", dialect.column(name))
}

/// The columns of a table that stands in for a real one.
pub(super) fn stand_in<'a>(
    dialect: &dyn Dialect,
    names: impl IntoIterator<Item = &'a str>,
) -> String {
    let mut columns = vec!["delsert_decoy integer".to_owned()];
    for name in names {
        columns.push(format!("{} integer", dialect.column(name)));
    }
    columns.join(", ")
}

/// Each column with its type, for a table that can take an index of the real one.
pub(super) fn typed(dialect: &dyn Dialect, columns: &Columns) -> Vec<(String, String)> {
    let mut typed = vec![("delsert_decoy".to_owned(), "integer".to_owned())];
    for column in columns.iter() {
        let data_type = column.data_type.as_ref().map(ToString::to_string);
        typed.push((
            dialect.column(&column.name),
            data_type.unwrap_or("text".into()),
        ));
    }
    typed
}

/// Whether the action gives the project's indexes other names, or takes a column from them.
pub(super) fn outdates_indexes(action: &Action) -> bool {
    matches!(
        action,
        Action::RenameRelations(_) | Action::RenameColumns(..) | Action::DropColumn(..)
    )
}
