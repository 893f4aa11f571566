//! Aiming a post-hook at a build that is not yet swapped in.
//!
//! A swap commits, and a client stops at the first error, so no script can swap back. The hooks
//! therefore run first, with `@this` wherever they name the model's relation.

use std::ops::Range;

use super::text::slot;
use super::{MySql, catalog};
use crate::dialect::Dialect;
use crate::ir::{Edit, UserSql};
use crate::sql::Relation;
use crate::sql::scan::{Kind, Token};

/// A place where SQL names the relation.
#[derive(Clone)]
struct Reference {
    span: Range<usize>,
    has_schema: bool,
    /// It has other capitals than the relation, so only a server that ignores case takes it for that.
    differs_in_case: bool,
}

/// The name of the waiting build, as a slot.
pub(super) fn waiting_build() -> String {
    slot("@this")
}

/// Picks the waiting build's rows from a table of `information_schema`, by a slot.
pub(super) fn is_waiting_build(relation: &Relation) -> String {
    catalog::is_named(&relation.schema, &slot("quote(@this_name)"))
}

/// The edits that put the waiting build in place of each reference to the relation.
pub(super) fn redirect(sql: &UserSql, relation: &Relation) -> Vec<Edit> {
    let mut edits = vec![];
    for reference in references(&sql.tokens(), relation) {
        let written = &sql.as_str()[reference.span.clone()];
        edits.push(Edit {
            text: replacement(&reference, written, relation),
            span: reference.span,
        });
    }
    edits
}

/// A slot for the waiting build, or for the name as it is `written` if the run finds that it means
/// another table.
fn replacement(reference: &Reference, written: &str, relation: &Relation) -> String {
    let mut tests = vec![];
    if !reference.has_schema {
        tests.push(format!(
            "database() <=> {}",
            catalog::as_stored(&relation.schema)
        ));
    }
    if reference.differs_in_case {
        tests.push("@@lower_case_table_names".to_owned());
    }
    if tests.is_empty() {
        return waiting_build();
    }

    let written = MySql.literal(written);
    slot(&format!("if({}, @this, {written})", tests.join(" and ")))
}

pub(super) fn names_relation(sql: &UserSql, relation: &Relation) -> bool {
    !references(&sql.tokens(), relation).is_empty()
}

fn references(tokens: &[Token], relation: &Relation) -> Vec<Reference> {
    let mut found: Vec<Reference> = vec![];
    // The first names of `orders.id` and the like.
    let mut qualifiers = vec![];
    // An alias, or a table of another schema, has the relation's name.
    let mut has_namesake = false;

    for (at, token) in tokens.iter().enumerate() {
        if !is_named(token, &relation.identifier) {
            continue;
        }
        let differs_in_case = !is_spelt(token, &relation.identifier);

        if at >= 2 && is_dot(tokens, at - 1) {
            let schema = &tokens[at - 2];
            if is_named(schema, &relation.schema) {
                found.push(Reference {
                    span: schema.start..token.end(),
                    has_schema: true,
                    differs_in_case: differs_in_case || !is_spelt(schema, &relation.schema),
                });
            } else {
                has_namesake |= is_table_position(tokens, at - 2);
            }
        } else if is_dot(tokens, at + 1) {
            // In a table's position it is a schema that has the name of its table.
            if !is_table_position(tokens, at) {
                qualifiers.push((token.span(), differs_in_case));
            }
        } else if is_table_position(tokens, at) {
            found.push(Reference {
                span: token.span(),
                has_schema: false,
                differs_in_case,
            });
        } else if let Some(before) = tokens[..at].last() {
            let follows_table = found.last().is_some_and(|it| it.span.end == before.end());
            has_namesake |= before.is("as") || follows_table;
        }
    }

    if !has_namesake {
        add_qualifiers(&mut found, qualifiers);
    }
    found
}

/// A qualifier is redirected in the same way as the first reference, which brings it into scope.
/// Each comes with whether its own letter case differs from the relation's.
fn add_qualifiers(found: &mut Vec<Reference>, qualifiers: Vec<(Range<usize>, bool)>) {
    let Some(first) = found.first().cloned() else {
        return;
    };
    for (span, differs_in_case) in qualifiers {
        if found.iter().all(|taken| taken.span.start != span.start) {
            found.push(Reference {
                span,
                has_schema: first.has_schema,
                differs_in_case: differs_in_case || first.differs_in_case,
            });
        }
    }
}

/// The names that stand where a table's name can.
pub(super) fn table_names(sql: &UserSql) -> Vec<String> {
    let tokens = sql.tokens();
    let mut names = vec![];
    for (at, token) in tokens.iter().enumerate() {
        let follows_schema =
            at >= 2 && is_dot(&tokens, at - 1) && is_table_position(&tokens, at - 2);
        let is_table = follows_schema || is_table_position(&tokens, at);
        if is_table
            && sql.is_fixed_at(&token.span())
            && let Some(name) = token.name(MySql.syntax())
        {
            names.push(name);
        }
    }
    names
}

/// Whether the token is this name, in any letter case.
fn is_named(token: &Token, name: &str) -> bool {
    let own = token.name(MySql.syntax());
    own.is_some_and(|it| it.to_lowercase() == name.to_lowercase())
}

/// Whether the token is this name, letter for letter.
fn is_spelt(token: &Token, name: &str) -> bool {
    token.name(MySql.syntax()).is_some_and(|it| it == name)
}

fn is_dot(tokens: &[Token], at: usize) -> bool {
    tokens.get(at).is_some_and(|token| token.kind == Kind::Dot)
}

/// Whether the words ahead of this position call for the name of a table.
fn is_table_position(tokens: &[Token], at: usize) -> bool {
    let earlier = &tokens[..at];
    let Some(before) = earlier.last() else {
        return false;
    };

    if before.kind == Kind::Comma {
        is_in_list_of_tables(earlier)
    } else if before.is("on") {
        // As in `create index i on t`. In a query, a condition follows.
        tokens[0].is_any("create drop")
    } else if before.is("update") {
        // Not `on duplicate key update`.
        at < 2 || !tokens[at - 2].is("key")
    } else {
        before.is_any("from join straight_join into table references ignore low_priority truncate")
            || at == 1 && before.is_any("insert replace delete")
    }
}

/// Whether the clause that is open at the end of these tokens lists tables.
fn is_in_list_of_tables(tokens: &[Token]) -> bool {
    let mut depth = 0;
    for token in tokens.iter().rev() {
        match token.kind {
            Kind::Close => depth += 1,
            Kind::Open if depth == 0 => return false,
            Kind::Open => depth -= 1,
            _ if depth == 0 && token.is_any("select set by values add key") => return false,
            _ if depth == 0 && token.is_any("from update") => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::super::testing::{orders, user_sql};
    use super::*;

    fn referring(text: &str) -> Vec<&str> {
        let edits = redirect(&user_sql(text), &orders());
        edits.into_iter().map(|edit| &text[edit.span]).collect()
    }

    #[test]
    fn a_table_and_its_qualifiers_are_redirected() {
        assert_eq!(
            referring("update `shop`.`orders` set a = orders.b"),
            ["`shop`.`orders`", "orders"]
        );
        assert_eq!(referring("select 1 from items, orders"), ["orders"]);
    }

    #[test]
    fn a_namesake_is_left_alone() {
        assert!(referring("select a, orders from items").is_empty());
        assert!(referring("delete from archive.orders").is_empty());
        assert_eq!(
            referring("select orders.a from shop.orders as orders"),
            ["shop.orders"]
        );
    }

    #[test]
    fn tables_are_told_from_columns() {
        let sql = user_sql("select a, b from shop.items join users on c = d");
        assert_eq!(table_names(&sql), ["shop", "items", "users"]);
    }
}
