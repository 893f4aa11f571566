//! Queries on MySQL's `information_schema`.
//! <https://dev.mysql.com/doc/refman/8.4/en/information-schema.html>

use super::MySql;
use crate::dialect::Dialect;
use crate::sql::Relation;

/// Leaves out the primary key that a server can add by itself, which no model selects.
/// <https://dev.mysql.com/doc/refman/8.4/en/create-table-gipks.html>
pub(super) const IS_SELECTABLE: &str = "extra not like 'auto%invisible'";

/// Picks a relation's rows from a table of the catalog.
pub(super) fn is_relation(relation: &Relation) -> String {
    is_named(&relation.schema, &MySql.literal(&relation.identifier))
}

/// The same for the relation of a schema whose name the expression `name` gives.
pub(super) fn is_named(schema: &str, name: &str) -> String {
    let schema = MySql.literal(schema);
    format!("table_schema = {schema} and table_name = {name}")
}

/// An expression for a text that holds names of tables or schemas, as the server stores those. It
/// may be set to store them in lower case, and then its views and foreign keys have them so.
/// <https://dev.mysql.com/doc/refman/8.4/en/identifier-case-sensitivity.html>
pub(super) fn as_stored(names: &str) -> String {
    let text = MySql.literal(names);
    if !has_capitals(names) {
        return text;
    }
    format!("if(@@lower_case_table_names = 1, lower({text}),\n      {text})")
}

pub(super) fn has_capitals(names: &str) -> bool {
    names.chars().any(char::is_uppercase)
}

/// A condition on a foreign key's row of the catalog: it refers to a table of the relation's name.
/// MariaDB's catalog ignores letter case even where the server tells `Orders` from `orders`.
pub(super) fn refers_to(relation: &Relation) -> String {
    let name = MySql.literal(&relation.identifier);
    let is_exact = format!("referenced_table_name = cast({name} as binary)");
    if !has_capitals(&relation.identifier) {
        return is_exact;
    }
    format!("if(@@lower_case_table_names, referenced_table_name = {name},\n      {is_exact})")
}

/// As [`Dialect::listed_columns`], for the relation that a condition picks.
pub(super) fn columns_where(is_relation: &str) -> String {
    // The catalog's own collation takes `cote` for `côté`. DISTINCT keeps the query apart from an
    // outer join, for which MariaDB would open every table.
    format!(
        "select distinct convert(column_name using utf8mb4) collate utf8mb4_bin as col_name,\n    \
         cast(column_type as char) as col_type, ordinal_position as col_position\n    \
         from information_schema.columns\n    where {is_relation}\n      and {IS_SELECTABLE}"
    )
}

/// As [`Dialect::kind_of`], for the relation that a condition picks.
pub(super) fn kind_where(is_relation: &str) -> String {
    format!(
        "(select if(table_type = 'VIEW', 'view', 'table') from information_schema.tables\n  where {is_relation})"
    )
}
