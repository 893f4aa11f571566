//! What a hook's statement does on MySQL, as far as that decides when and how it can run.

use super::references::names_relation;
use super::{MySql, variables};
use crate::dialect::Dialect;
use crate::ir::Statement;
use crate::sql::Relation;
use crate::sql::scan::{self, Kind, Token, is_word_at};

/// Where a statement can stand, given that most DDL commits the open transaction.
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
    /// Stores the relation's name, or may reach the relation without showing it, so the swap has to
    /// come first.
    NeedsName,
}

pub(super) fn timing(hook: &Statement) -> Timing {
    let statement = hook.scanned();
    let tokens = &statement.tokens;

    if statement.starts_with_any("grant revoke") {
        return Timing::Privilege;
    }
    if statement.has("information_schema") {
        return Timing::NeedsName;
    }
    if variables::sets_autocommit(&statement) {
        return Timing::Commits;
    }
    if hook.only_reads
        || statement.starts_with_any("insert update delete replace with select set do")
        || is_word_at(tokens, 1, "temporary")
    {
        return Timing::Transactional;
    }
    if statement.starts_with_any("analyze optimize") || adds_index_or_comment(tokens) {
        return Timing::Postponable;
    }

    let is_on_table = statement.starts_with_any("truncate")
        || statement.starts_with_any("create alter drop") && has_in_head(tokens, "table index");
    let renames = statement.has("rename") && !statement.has("column");
    if is_on_table && !renames && !names_foreign_key(tokens) {
        Timing::Commits
    } else {
        Timing::NeedsName
    }
}

/// Whether one of `words` is among those that say what DDL works on, as in `create unique index`.
fn has_in_head(tokens: &[Token], words: &str) -> bool {
    tokens.iter().take(4).any(|token| token.is_any(words))
}

/// A foreign key's name is unique in its schema, and the stored table has it until the swap.
fn names_foreign_key(tokens: &[Token]) -> bool {
    tokens
        .windows(3)
        .any(|words| words[0].is("constraint") && words[2].is("foreign"))
}

/// Whether the statement only adds a plain index or a table's comment.
fn adds_index_or_comment(tokens: &[Token]) -> bool {
    let words: Vec<&Token> = scan::outermost(tokens).map(|(_, token)| token).collect();
    if is_word_at(tokens, 0, "create") {
        return words.get(1).is_some_and(|it| it.is_any("index fulltext"));
    }

    let has_several_clauses = words.iter().any(|word| word.kind == Kind::Comma);
    if !is_word_at(tokens, 0, "alter") || has_several_clauses {
        return false;
    }

    // The clause follows `alter table` and a name of one part or two.
    let has_schema = words.get(3).is_some_and(|word| word.kind == Kind::Dot);
    let clause_start = if has_schema { 5 } else { 3 };
    let Some([first, second, ..]) = words.get(clause_start..) else {
        return false;
    };
    first.is("comment") || first.is("add") && second.is_any("index key fulltext")
}

/// The name of the routine that a CALL runs, without its schema.
pub(super) fn called_routine(hook: &Statement) -> Option<String> {
    let name = match &hook.sql.tokens()[..] {
        [verb, ..] if !verb.is("call") => return None,
        [_, _schema, dot, rest @ ..] if dot.kind == Kind::Dot => *rest.first()?,
        [_, name, ..] => *name,
        _ => return None,
    };
    name.name(MySql.syntax())
}

/// Whether readers would queue behind the statement while it waits for its lock.
pub(super) fn locks_readers(hook: &Statement) -> bool {
    let tokens = hook.sql.tokens();
    let alters_table = is_word_at(&tokens, 0, "alter") && is_word_at(&tokens, 1, "table");
    let is_on_index = is_word_at(&tokens, 0, "create drop") && has_in_head(&tokens, "index");
    alters_table || is_on_index
}

/// Whether `row_count()` is -1 after the statement even if it succeeds, as it is after a failure.
/// That holds for whatever gives rows, and on MySQL for DROP SCHEMA.
/// <https://dev.mysql.com/doc/refman/8.4/en/information-functions.html#function_row-count>
pub(super) fn has_no_row_count(hook: &Statement) -> bool {
    const GIVING_ROWS: &str = "analyze cache check checksum desc describe explain load optimize repair \
                               select show table values with";
    let statement = hook.scanned();
    let tokens = &statement.tokens;
    let drops_schema = is_word_at(tokens, 0, "drop") && is_word_at(tokens, 1, "schema database");

    statement.starts_with_any(GIVING_ROWS)
        || tokens[0].kind == Kind::Open
        || statement.has("returning")
        || drops_schema
}

/// Whether the statement is an UPDATE or a DELETE that names the relation.
pub(super) fn changes_rows_of(hook: &Statement, relation: &Relation) -> bool {
    let tokens = hook.sql.tokens();

    // A WITH clause may come before the verb. Its queries are in brackets.
    let mut words = scan::outermost(&tokens).map(|(_, token)| token);
    let verb = words.find(|word| word.is_any("select update delete"));
    let changes_rows =
        hook.starts_with_any("update delete with") && verb.is_some_and(|verb| !verb.is("select"));

    changes_rows && names_relation(&hook.sql, relation)
}

/// Whether the statement is an ALTER that names the relation.
pub(super) fn alters(hook: &Statement, relation: &Relation) -> bool {
    hook.starts_with_any("alter") && names_relation(&hook.sql, relation)
}

/// Whether the statement may give the view another query or name.
pub(super) fn may_redefine(hook: &Statement, view: &Relation) -> bool {
    if !hook.starts_with_any("create alter") {
        return timing(hook) == Timing::NeedsName && !hook.starts_with_any("flush");
    }

    // What is made is named ahead of its query.
    let tokens = hook.sql.tokens();
    let head = tokens.iter().take_while(|token| !token.is("as"));
    let mut names = head.filter_map(|token| token.name(MySql.syntax()));
    names.any(|name| name.eq_ignore_ascii_case(&view.identifier))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{hook, orders};
    use super::*;

    #[test]
    fn a_statement_runs_as_late_as_it_commits() {
        let cases = [
            ("update t set a = 1", Timing::Transactional),
            ("create temporary table t (a int)", Timing::Transactional),
            ("create index i on t (a, b)", Timing::Postponable),
            ("alter table s.t add index (a, b)", Timing::Postponable),
            ("create unique index i on t (a)", Timing::Commits),
            ("alter table t add index (a), drop b", Timing::Commits),
            ("alter table t rename column a to b", Timing::Commits),
            ("grant select on t to reader", Timing::Privilege),
            ("alter table t rename to u", Timing::NeedsName),
            (
                "alter table t add constraint c foreign key (a) references u (a)",
                Timing::NeedsName,
            ),
            ("select 1 from information_schema.tables", Timing::NeedsName),
            ("call mask()", Timing::NeedsName),
        ];
        for (text, expected) in cases {
            assert_eq!(timing(&hook(text)), expected, "{text}");
        }
    }

    #[test]
    fn a_change_of_rows_may_follow_a_with_clause() {
        let changes = |text| changes_rows_of(&hook(text), &orders());
        assert!(changes("with a as (select 1) update orders set b = 1"));
        assert!(!changes(
            "with a as (select 1) select * from orders for update"
        ));
    }

    #[test]
    fn a_routine_is_named_without_its_schema() {
        assert_eq!(called_routine(&hook("call s.`mask`(1)")).unwrap(), "mask");
        assert_eq!(called_routine(&hook("call mask")).unwrap(), "mask");
        assert_eq!(called_routine(&hook("select mask(1)")), None);
    }

    #[test]
    fn a_view_that_only_reads_the_model_does_not_redefine_it() {
        let reads = hook("create view v as select * from orders");
        assert!(!may_redefine(&reads, &orders()));
        assert!(may_redefine(
            &hook("alter view orders as select 1"),
            &orders()
        ));
    }
}
