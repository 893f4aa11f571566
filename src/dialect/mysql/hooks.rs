//! When a post-hook's statement can run on MySQL, and how it is aimed at a build that is not yet swapped in.
//!
//! A swap commits, and a client stops at the first error, so no script can swap back. The hooks therefore run first.

use super::MySql;
use super::steps::slot;
use crate::dialect::Dialect;
use crate::ir::{self, Edit, UserSql};
use crate::sql::scan::{self, Kind, Token};
use crate::sql::{Relation, Statement};

/// <https://dev.mysql.com/doc/refman/8.4/en/implicit-commit.html>
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Timing {
    /// Stays in the transaction.
    Transactional,
    /// Commits, and no change of rows depends on it, so it can follow them.
    Postponable,
    /// Commits, and has to keep its place.
    Commits,
    /// Goes by the relation's name, so it follows the swap. No other statement depends on it.
    Privilege,
    /// Stores the relation's name, or may reach the relation without showing it, so the swap has to come first.
    NeedsName,
}

pub(super) fn timing(hook: &ir::Statement) -> Timing {
    let statement = &hook.scanned();
    let second_is = |words: &str| {
        statement
            .tokens
            .get(1)
            .is_some_and(|token| token.is_any(words))
    };
    let is_on_table = statement
        .tokens
        .iter()
        .take(4)
        .any(|token| token.is_any("table index"));

    if statement.starts_with_any("grant revoke") {
        Timing::Privilege
    } else if statement.has("information_schema") {
        Timing::NeedsName
    } else if hook.only_reads
        || statement.starts_with_any("insert update delete replace with select set do")
        || second_is("temporary")
    {
        Timing::Transactional
    } else if statement.starts_with_any("analyze optimize") || adds_index_or_comment(statement) {
        Timing::Postponable
    } else if statement.starts_with_any("truncate")
        || statement.starts_with_any("create alter drop") && is_on_table
    {
        let renames = statement.has("rename") && !statement.has("column");
        // A foreign key's name is unique in its schema, and the stored table has it until the swap.
        if renames || names_constraint(&statement.tokens, "foreign") {
            Timing::NeedsName
        } else {
            Timing::Commits
        }
    } else {
        Timing::NeedsName
    }
}

/// Whether the statement only adds a plain index or a table's comment.
fn adds_index_or_comment(statement: &Statement) -> bool {
    let words: Vec<&Token> = scan::outermost(&statement.tokens)
        .map(|(_, token)| token)
        .collect();
    if statement.starts_with_any("create") {
        return words
            .get(1)
            .is_some_and(|word| word.is_any("index fulltext"));
    }
    if !statement.starts_with_any("alter") || words.iter().any(|word| word.kind == Kind::Comma) {
        return false;
    }

    // `alter table`, and then a name of one part or two.
    let name_length = if words.get(3).is_some_and(|word| word.kind == Kind::Dot) {
        3
    } else {
        1
    };
    match words.get(2 + name_length..) {
        Some([first, second, ..]) => {
            first.is("comment") || first.is("add") && second.is_any("index key fulltext")
        }
        _ => false,
    }
}

/// Whether the statement names a constraint of this kind: `foreign` or `check`.
fn names_constraint(tokens: &[Token], kind: &str) -> bool {
    tokens
        .windows(3)
        .any(|words| words[0].is("constraint") && words[2].is(kind))
}

/// The name of the routine that a CALL runs, without its schema.
pub(super) fn called_routine(statement: &ir::Statement) -> Option<String> {
    let call = statement.scanned();
    if !call.starts_with_any("call") {
        return None;
    }
    let has_schema = call
        .tokens
        .get(2)
        .is_some_and(|token| token.kind == Kind::Dot);
    call.tokens
        .get(if has_schema { 3 } else { 1 })?
        .name(MySql.syntax())
}

/// Leaves the names of checks to MariaDB. On MySQL they are unique in a schema, and the stored table has them.
pub(super) fn hide_check_names(tokens: &[Token]) -> Vec<Edit> {
    let named = tokens
        .windows(3)
        .filter(|words| names_constraint(words, "check"));
    named
        .map(|words| Edit {
            span: words[1].span(),
            text: format!("/*M! {} */", words[1].text),
        })
        .collect()
}

/// As [`hide_check_names`], for a table's definition, in which the user's own SQL may name checks.
pub(super) fn elements_without_check_names(elements: &str) -> String {
    let tokens = scan::scan(elements, MySql.syntax()).unwrap_or_default();
    let mut written = elements.to_owned();
    for edit in hide_check_names(&tokens).into_iter().rev() {
        written.replace_range(edit.span, &edit.text);
    }
    written
}

/// Whether readers would queue behind the statement while it waits for its lock.
pub(super) fn locks_readers(statement: &Statement) -> bool {
    let is_index = statement
        .tokens
        .iter()
        .take(4)
        .any(|token| token.is("index"));
    let is_alter = statement.starts_with_any("alter")
        && statement.tokens.get(1).is_some_and(|it| it.is("table"));
    is_alter || statement.starts_with_any("create drop") && is_index
}

/// Whether the statement is an UPDATE or a DELETE that names the relation.
pub(super) fn changes_rows_of(statement: &ir::Statement, relation: &Relation) -> bool {
    does_to(statement, "update delete", relation)
}

/// Whether the statement may give the view another query or name.
pub(super) fn may_redefine(statement: &ir::Statement, view: &Relation) -> bool {
    let tokens = statement.sql.tokens();
    if !tokens
        .first()
        .is_some_and(|first| first.is_any("create alter"))
    {
        return timing(statement) == Timing::NeedsName
            && !tokens.first().is_some_and(|first| first.is("flush"));
    }

    // What is made is named ahead of its query.
    let mut head = tokens.iter().take_while(|token| !token.is("as"));
    head.any(|token| {
        token
            .name(MySql.syntax())
            .is_some_and(|name| name.eq_ignore_ascii_case(&view.identifier))
    })
}

/// Whether the statement is an ALTER that names the relation.
pub(super) fn alters(statement: &ir::Statement, relation: &Relation) -> bool {
    does_to(statement, "alter", relation)
}

fn does_to(statement: &ir::Statement, verbs: &str, relation: &Relation) -> bool {
    statement.starts_with_any(verbs) && names_relation(&statement.sql, relation)
}

pub(super) fn names_relation(sql: &UserSql, relation: &Relation) -> bool {
    !mark_references(sql, relation).is_empty()
}

/// The names that stand where a table's name can.
pub(super) fn table_names(sql: &UserSql) -> Vec<String> {
    let tokens = sql.tokens();
    let mut names = vec![];
    for at in 0..tokens.len() {
        let is_second_part =
            at >= 2 && tokens[at - 1].kind == Kind::Dot && is_table_position(&tokens, at - 2);
        let is_table = is_second_part || is_table_position(&tokens, at);
        if is_table && sql.is_fixed_at(&tokens[at].span()) {
            names.extend(tokens[at].name(MySql.syntax()));
        }
    }
    names
}

const QUALIFIED: &str = "@this";
const BARE: &str = "bare";
const IN_CATALOG: &str = "@this_name";

pub(super) fn has_marks(sql: &str) -> bool {
    sql.contains('\0')
}

/// The edits that put a mark in place of each reference to the relation.
pub(super) fn mark_references(sql: &UserSql, relation: &Relation) -> Vec<Edit> {
    let tokens = sql.tokens();
    let is_named =
        |at: usize, name: &str| tokens[at].name(MySql.syntax()).is_some_and(|it| it == name);
    let is_dot = |at: usize| tokens.get(at).is_some_and(|token| token.kind == Kind::Dot);

    let mut references = vec![];
    let mut qualifiers = vec![];
    let mut has_namesake = false;
    for at in (0..tokens.len()).filter(|&at| is_named(at, &relation.identifier)) {
        if at >= 2 && is_dot(at - 1) {
            if is_named(at - 2, &relation.schema) {
                references.push((tokens[at - 2].start..tokens[at].end(), QUALIFIED));
            } else {
                has_namesake |= is_table_position(&tokens, at - 2);
            }
        } else if is_dot(at + 1) {
            // A schema can have the name of its table.
            if !is_table_position(&tokens, at) {
                qualifiers.push(tokens[at].span());
            }
        } else if is_table_position(&tokens, at) {
            references.push((tokens[at].span(), BARE));
        } else {
            let Some(before) = at.checked_sub(1).map(|at| &tokens[at]) else {
                continue;
            };
            let follows_table = references
                .last()
                .is_some_and(|(span, _)| span.end == before.end());
            has_namesake |= before.is("as") || follows_table;
        }
    }

    // In `orders.id`, the first name is the relation's unless an alias or another schema's table has it.
    if let Some(&(_, mark)) = references.first().filter(|_| !has_namesake) {
        qualifiers.retain(|span| {
            references
                .iter()
                .all(|(taken, _)| taken.start != span.start)
        });
        references.extend(qualifiers.into_iter().map(|span| (span, mark)));
    }
    references
        .into_iter()
        .map(|(span, mark)| Edit {
            span,
            text: slot(mark),
        })
        .collect()
}

/// The name of the waiting build, as a mark.
pub(super) fn waiting_build() -> String {
    slot(QUALIFIED)
}

/// Picks the waiting build's rows from a table of information_schema, by a mark.
pub(super) fn is_waiting_build(relation: &Relation) -> String {
    let schema = MySql.literal(&relation.schema);
    format!(
        "table_schema = {schema} and table_name = {}",
        slot(IN_CATALOG)
    )
}

/// Turns a string with marks into the arguments of a concatenation.
pub(super) fn fill_references(literal: &str, relation: &Relation) -> String {
    if !has_marks(literal) {
        return literal.to_owned();
    }
    // A name without a schema means the relation only where its schema is the current one.
    let name = MySql.literal(&MySql.syntax().quoted(&relation.identifier));
    let bare = format!(
        "if(database() <=> {}, @this, {name})",
        MySql.literal(&relation.schema)
    );

    let mut filled = literal.to_owned();
    for (mark, value) in [
        (QUALIFIED, "@this"),
        (BARE, &bare),
        (IN_CATALOG, "quote(@this_name)"),
    ] {
        filled = filled.replace(&slot(mark), &format!("', {value}, '"));
    }
    filled
}

fn is_table_position(tokens: &[Token], at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|at| &tokens[at]) else {
        return false;
    };
    if before.is("on") {
        return tokens[0].is_any("create drop");
    }
    if before.is("update") {
        // Not `on duplicate key update`.
        return at < 2 || !tokens[at - 2].is("key");
    }
    if before.kind != Kind::Comma {
        return before
            .is_any("from join straight_join into table references ignore low_priority truncate")
            || at == 1 && before.is_any("insert replace delete");
    }

    // After a comma, the clause that it is in decides.
    let mut depth = 0;
    for token in tokens[..at].iter().rev() {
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
