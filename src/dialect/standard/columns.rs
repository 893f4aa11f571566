//! Checks that compare the columns of two tables.

use super::{filled, names_found};
use crate::dialect::Dialect;
use crate::ir::{LetterCase, PastedType, TypeMember};
use crate::sql::Relation;

/// The column `a` has no namesake `b`.
const IS_UNPAIRED: &str = "b.col_name is null";

/// A column's name, in the form in which two are compared.
pub(super) fn comparable(dialect: &dyn Dialect, table: &str) -> String {
    if dialect.syntax().folds_to_lower {
        format!("{table}.col_name")
    } else {
        format!("lower({table}.col_name)")
    }
}

/// A name that the compile knows, in the same form. Engines differ in the letters beyond ASCII that
/// `lower` changes, so such a name goes through the engine's own.
pub(super) fn comparable_literal(dialect: &dyn Dialect, name: &str) -> String {
    let syntax = dialect.syntax();
    let literal = dialect.literal(&syntax.comparable(name));
    if syntax.folds_to_lower || name.is_ascii() {
        literal
    } else {
        format!("lower({literal})")
    }
}

/// A query with one row, which has each of these types of a relation's columns.
pub fn pasted_types(dialect: &dyn Dialect, relation: &Relation, types: &[PastedType]) -> String {
    let mut cells = vec![];
    for pasted in types {
        let member = match pasted.member {
            TypeMember::Dtype => "dtype",
            TypeMember::DataType => "data_type",
        };
        let spelt = match pasted.case {
            None => member.to_owned(),
            Some(LetterCase::Upper) => format!("upper({member})"),
            Some(LetterCase::Lower) => format!("lower({member})"),
        };
        let name = comparable_literal(dialect, &pasted.column);
        let column = comparable(dialect, "a");
        cells.push(format!("max(case {column} when {name} then {spelt} end)"));
    }

    let shown = dialect.shown_types(&relation.stored(dialect.syntax()));
    format!("select {}\nfrom ({shown}) as a", cells.join(",\n  "))
}

/// The name of the column `a`, followed by what is wrong with it.
fn described(dialect: &dyn Dialect, fault: &str) -> String {
    dialect.concat(&["a.col_name", &dialect.literal(fault)])
}

/// The columns of `a` whose namesake in `b` passes `test`, each shown as `shown`.
fn compared(dialect: &dyn Dialect, a: &Relation, b: &Relation, shown: &str, test: &str) -> String {
    format!(
        "  select {shown} as name
  from ({}) as a
  left join ({}) as b
    on {} = {} where {test}",
        dialect.columns_of(a),
        dialect.columns_of(b),
        comparable(dialect, "a"),
        comparable(dialect, "b"),
    )
}

fn new_columns(dialect: &dyn Dialect, table: &Relation, batch: &Relation) -> String {
    let shown = described(dialect, " is new");
    compared(dialect, batch, table, &shown, IS_UNPAIRED)
}

fn union(queries: &[String]) -> String {
    queries.join("\n  union all\n")
}

/// Fails if a seed has a column that its table lacks, or the table keeps one of `fractions` as
/// text.
pub(super) fn seed_fits(
    dialect: &dyn Dialect,
    table: &Relation,
    batch: &Relation,
    fractions: &[String],
) -> String {
    let mut queries = vec![new_columns(dialect, table, batch)];

    if !fractions.is_empty() {
        let names: Vec<String> = fractions
            .iter()
            .map(|name| comparable_literal(dialect, name))
            .collect();
        let is_text = "(lower(b.col_type) like '%char%'\n    or lower(b.col_type) like '%text%')";
        let test = format!(
            "{is_text}\n    and {} in ({})",
            comparable(dialect, "a"),
            filled(names, ", ")
        );
        let shown = described(dialect, " is stored as text, which column_types has to say");
        queries.push(compared(dialect, batch, table, &shown, &test));
    }

    let start = format!("{table} does not fit its seed: ");
    let advice = "; full_refresh is false, so the table keeps its columns";
    names_found(dialect, [&start, advice], &union(&queries))
}

pub(super) fn contract_holds(
    dialect: &dyn Dialect,
    node: &str,
    shape: &Relation,
    contract: &Relation,
) -> String {
    let is_retyped = dialect.breaks_contract("a.col_type", "b.col_type");
    let is_wrong = format!("{IS_UNPAIRED}\n    or {is_retyped}");
    let wrong = dialect.concat(&[
        "a.col_name",
        "' is '",
        "a.col_type",
        "', not '",
        "coalesce(b.col_type, 'in the contract')",
    ]);
    let missing = described(dialect, " is not selected");

    let query = union(&[
        compared(dialect, shape, contract, &wrong, &is_wrong),
        compared(dialect, contract, shape, &missing, IS_UNPAIRED),
    ]);
    let start = format!("{node} breaks its contract: ");
    names_found(dialect, [&start, ""], &query)
}

/// Fails unless the batch has each column that the config of a merge names.
pub fn merged_columns_exist(
    dialect: &dyn Dialect,
    [table, batch]: [&Relation; 2],
    names: &[String],
) -> String {
    let listed: Vec<String> = names
        .iter()
        .map(|name| format!("select {} as name", comparable_literal(dialect, name)))
        .collect();
    let query = format!(
        "  select name from ({}) as listed
  where name not in (select lower(col_name)
  from ({}) as batch)",
        filled(listed, " union all "),
        dialect.columns_of(batch)
    );

    let start = format!("{table}: the merge config names ");
    names_found(dialect, [&start, ", which is not a column to load"], &query)
}
