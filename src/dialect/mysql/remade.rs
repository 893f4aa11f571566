//! The traits that a post-hook gives the model's table, read from the hook's text.
//!
//! A table that dbt built has no record of them. Carrying them over would double them, or fail the hook.

use super::{MySql, hooks};
use crate::dialect::Dialect;
use crate::ir::UserSql;
use crate::sql::Relation;
use crate::sql::scan::{self, Kind, Token};

/// Each trait has the name that the `traits` statement gives it.
pub(super) fn traits_of(sql: &UserSql, relation: &Relation) -> Vec<String> {
    let tokens = sql.tokens();
    let Some(subject) = tokens
        .iter()
        .take(6)
        .position(|token| token.is_any("table trigger"))
    else {
        return vec![];
    };
    let mut rest = &tokens[subject + 1..];
    while rest
        .first()
        .is_some_and(|word| word.is_any("if not exists"))
    {
        rest = &rest[1..];
    }

    let (schema, name_at) = match rest {
        [schema, dot, ..] if dot.kind == Kind::Dot => (name(schema), 2),
        _ => (relation.schema.clone(), 0),
    };
    let Some(named) = rest.get(name_at).map(name) else {
        return vec![];
    };

    if tokens[0].is("create")
        && tokens[subject].is("trigger")
        && hooks::names_relation(sql, relation)
    {
        return vec![format!("the trigger {named}")];
    }
    if !tokens[0].is("alter") || schema != relation.schema || named != relation.identifier {
        return vec![];
    }

    let mut traits = vec![];
    for clause in split_at_commas(&rest[name_at + 1..]) {
        if clause
            .windows(2)
            .any(|words| words[0].is("partition") && words[1].is("by"))
        {
            traits.push("its partitions".to_owned());
        }
        traits.extend(key_of(clause));
        traits.extend(column_traits(clause));
    }
    traits
}

fn name(token: &Token) -> String {
    token.name(MySql.syntax()).unwrap_or_default()
}

fn split_at_commas<'a, 'b>(tokens: &'a [Token<'b>]) -> Vec<&'a [Token<'b>]> {
    let mut clauses = vec![];
    let mut start = 0;
    for (at, _) in scan::outermost(tokens).filter(|(_, token)| token.kind == Kind::Comma) {
        clauses.push(&tokens[start..at]);
        start = at + 1;
    }
    clauses.push(&tokens[start..]);
    clauses
}

/// The key or unnamed index that an ADD clause makes. Those with a name are known by it.
fn key_of(clause: &[Token]) -> Option<String> {
    let open = clause
        .iter()
        .position(|token| token.kind == Kind::Open)
        .filter(|_| clause[0].is("add"))?;
    let head = &clause[1..open];
    let has = |word: &str| head.iter().any(|token| token.is(word));

    let close = open
        + clause[open..]
            .iter()
            .position(|token| token.kind == Kind::Close)?;
    let mut columns = vec![];
    for part in split_at_commas(&clause[open + 1..close]) {
        let [column] = part else { return None };
        columns.push(name(column));
    }
    let quoted: Vec<String> = columns
        .iter()
        .map(|column| MySql.syntax().quoted(column))
        .collect();

    if has("primary") {
        return Some(format!("primary key ({})", quoted.join(",")));
    }
    if has("foreign") {
        return Some(format!("the foreign key on {}", columns.join(",")));
    }
    if head.is_empty()
        || !head
            .iter()
            .all(|word| word.is_any("unique fulltext index key"))
    {
        return None;
    }

    // The server names an index after its first column.
    let kind = match (has("unique"), has("fulltext")) {
        (true, _) => "unique",
        (_, true) => "FULLTEXT",
        _ => "index",
    };
    Some(format!("{kind} {} ({})", quoted[0], quoted.join(",")))
}

/// The primary key and the counter in a column's definition.
fn column_traits(clause: &[Token]) -> Vec<String> {
    let has = |word: &str| clause.iter().any(|token| token.is(word));
    let column = match clause {
        [verb, word, column, ..] if verb.is_any("add modify") && word.is("column") => column,
        [verb, column, ..] if verb.is_any("add modify") && !column.is_any("primary constraint") => {
            column
        }
        _ => return vec![],
    };

    let mut traits = vec![];
    if has("primary") {
        traits.push(format!(
            "primary key ({})",
            MySql.syntax().quoted(&name(column))
        ));
    }
    if has("auto_increment") {
        traits.push(format!("default {} auto_increment", name(column)));
    }
    traits
}
