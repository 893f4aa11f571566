//! The traits that a post-hook gives the model's table, read from the hook's tokens.
//!
//! A table that dbt built has no record of them. Carrying them over would double them, or fail the
//! hook.

use super::MySql;
use super::references::names_relation;
use crate::dialect::Dialect;
use crate::ir::UserSql;
use crate::sql::Relation;
use crate::sql::scan::{self, Kind, Token};

/// The table or trigger that a statement works on.
struct Subject<'a, 'b> {
    is_trigger: bool,
    schema: Option<String>,
    name: String,
    /// The tokens after its name.
    rest: &'a [Token<'b>],
}

/// Each trait has the name that the template `traits` gives it.
pub(super) fn traits_of(sql: &UserSql, relation: &Relation) -> Vec<String> {
    let tokens = sql.tokens();
    let Some(subject) = subject_of(&tokens) else {
        return vec![];
    };
    let verb = &tokens[0];

    if verb.is("create") && subject.is_trigger && names_relation(sql, relation) {
        return vec![format!("the trigger {}", subject.name)];
    }

    let is_in_schema = subject.schema.is_none_or(|it| it == relation.schema);
    if !verb.is("alter") || !is_in_schema || subject.name != relation.identifier {
        return vec![];
    }

    let mut traits = vec![];
    for clause in scan::split(subject.rest, Kind::Comma) {
        let mut pairs = clause.windows(2);
        if pairs.any(|words| words[0].is("partition") && words[1].is("by")) {
            traits.push("its partitions".to_owned());
        }
        if let Some(key) = key_of(clause) {
            traits.push(key);
        }
        traits.extend(column_traits(clause));
    }
    traits
}

fn subject_of<'a, 'b>(tokens: &'a [Token<'b>]) -> Option<Subject<'a, 'b>> {
    // A few words can come first, as in `create or replace trigger`.
    let mut head = tokens.iter().take(6);
    let keyword = head.position(|token| token.is_any("table trigger"))?;

    let mut rest = &tokens[keyword + 1..];
    while let [word, after @ ..] = rest
        && word.is_any("if not exists")
    {
        rest = after;
    }

    let mut schema = None;
    if let [first, dot, after @ ..] = rest
        && dot.kind == Kind::Dot
    {
        schema = Some(name(first));
        rest = after;
    }

    let (named, rest) = rest.split_first()?;
    Some(Subject {
        is_trigger: tokens[keyword].is("trigger"),
        schema,
        name: name(named),
        rest,
    })
}

fn name(token: &Token) -> String {
    token.name(MySql.syntax()).unwrap_or_default()
}

fn has(tokens: &[Token], word: &str) -> bool {
    tokens.iter().any(|token| token.is(word))
}

/// The key or unnamed index that an ADD clause makes. Those with a name are known by it.
fn key_of(clause: &[Token]) -> Option<String> {
    let (verb, added) = clause.split_first()?;
    if !verb.is("add") {
        return None;
    }

    let open = added.iter().position(|token| token.kind == Kind::Open)?;
    let head = &added[..open];
    let columns = plain_columns(&added[open + 1..])?;
    let quoted: Vec<String> = columns.iter().map(|it| MySql.column(it)).collect();

    if has(head, "primary") {
        return Some(format!("primary key ({})", quoted.join(",")));
    }
    if has(head, "foreign") {
        return Some(format!("the foreign key on {}", columns.join(",")));
    }

    let is_keyword = |word: &Token| word.is_any("unique fulltext index key");
    if head.is_empty() || !head.iter().all(is_keyword) {
        return None;
    }
    let kind = if has(head, "unique") {
        "unique"
    } else if has(head, "fulltext") {
        "FULLTEXT"
    } else {
        "index"
    };

    // The server names an index after its first column.
    Some(format!("{kind} {} ({})", quoted.first()?, quoted.join(",")))
}

/// The names up to the closing parenthesis, unless one has a length or an order.
fn plain_columns(tokens: &[Token]) -> Option<Vec<String>> {
    let close = tokens.iter().position(|token| token.kind == Kind::Close)?;
    let mut columns = vec![];
    for part in scan::split(&tokens[..close], Kind::Comma) {
        let [column] = part else { return None };
        columns.push(name(column));
    }
    Some(columns)
}

/// The primary key and the counter in a column's definition.
fn column_traits(clause: &[Token]) -> Vec<String> {
    let column = match clause {
        [verb, ..] if !verb.is_any("add modify") => return vec![],
        [_, word, column, ..] if word.is("column") => name(column),
        [_, column, ..] if !column.is_any("primary constraint") => name(column),
        _ => return vec![],
    };

    let mut traits = vec![];
    if has(clause, "primary") {
        traits.push(format!("primary key ({})", MySql.column(&column)));
    }
    if has(clause, "auto_increment") {
        traits.push(format!("default {column} auto_increment"));
    }
    traits
}

#[cfg(test)]
mod tests {
    use super::super::testing::{orders, user_sql};
    use super::*;

    fn traits(hook: &str) -> Vec<String> {
        traits_of(&user_sql(hook), &orders())
    }

    #[test]
    fn each_clause_gives_its_traits() {
        assert_eq!(
            traits("alter table shop.orders add primary key (a, b), add unique (c)"),
            ["primary key (`a`,`b`)", "unique `c` (`c`)"]
        );
        assert_eq!(
            traits("alter table orders add column id int auto_increment primary key"),
            ["primary key (`id`)", "default id auto_increment"]
        );
        assert_eq!(
            traits("create trigger t before insert on shop.orders for each row set @a = 1"),
            ["the trigger t"]
        );
    }

    #[test]
    fn named_indexes_and_other_tables_give_none() {
        assert!(traits("alter table orders add index by_day (day)").is_empty());
        assert!(traits("alter table archive.orders add primary key (a)").is_empty());
        assert!(traits("alter table").is_empty());
    }
}
