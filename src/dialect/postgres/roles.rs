//! The statements of hooks that mean something else, or nothing, when EXECUTE runs them in the
//! middle of a block.

use crate::ir::{Role, Timeout};
use crate::sql::Statement;
use crate::sql::scan::{self, Token};

const TIMEOUT: &str = "statement_timeout";

pub(super) fn of(statement: &Statement) -> Option<Role> {
    if let Some(timeout) = timeout(statement) {
        return Some(Role::SetsTimeout(timeout));
    }

    let goes_back = statement.starts_with_any("rollback") && statement.has("to");
    if goes_back || statement.starts_with_any("savepoint release") {
        return Some(Role::Savepoint);
    }
    if may_commit(statement) {
        return Some(Role::MayCommit);
    }
    if early_modes(statement).is_some() {
        return Some(Role::Ordinary);
    }
    if statement.starts_with_any("begin") {
        return Some(Role::MarksTransaction);
    }

    let is_temporary = |target: &Token| target.is_any("temp temporary");
    into_target(statement)
        .is_some_and(is_temporary)
        .then_some(Role::PreparesSession)
}

fn timeout(statement: &Statement) -> Option<Timeout> {
    let tokens = &statement.tokens;
    if statement.starts_with_any("set reset") {
        let name = tokens[1..].iter().find(|it| !it.is_any("session local"))?;
        if !is_named(name, TIMEOUT) && !name.is("all") {
            return None;
        }
        return Some(if statement.starts_with_any("reset") {
            Timeout::Reset
        } else if statement.has("local") {
            Timeout::Local
        } else {
            Timeout::Lasting
        });
    }

    if statement.starts_with_any("do") {
        return mentions(statement, TIMEOUT).then_some(Timeout::Local);
    }
    let calls_set_config = |call: &[Token]| call[0].is("set_config") && is_named(&call[2], TIMEOUT);
    let at = tokens.windows(3).position(calls_set_config)?;

    let starts_select =
        statement.starts_with_any("select") && at <= ["select", "pg_catalog", "."].len();
    Some(match &tokens[at..] {
        [_call, _, _name, _, _value, _, is_local, _] if starts_select && is_local.is("false") => {
            Timeout::Lasting
        }
        _ => Timeout::Local,
    })
}

/// Whether the token is this name, bare or in any quotes.
fn is_named(token: &Token, name: &str) -> bool {
    token
        .text
        .trim_matches(['\'', '"'])
        .eq_ignore_ascii_case(name)
}

/// Whether one of `words` is in the statement, the body of a block included.
fn mentions(statement: &Statement, words: &str) -> bool {
    let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
    let mut all = statement
        .tokens
        .iter()
        .flat_map(|it| it.text.split(is_apart));
    all.any(|word| scan::is_listed(word, words))
}

fn may_commit(statement: &Statement) -> bool {
    statement.starts_with_any("call")
        || statement.starts_with_any("do") && mentions(statement, "commit rollback call")
}

/// The modes in `SET TRANSACTION` or `BEGIN`, if the server takes them only before the first query.
pub(super) fn early_modes(statement: &Statement) -> Option<String> {
    const OPENING: &str = "set local session begin start transaction work";

    let (opening, modes) = statement
        .tokens
        .split_at(scan::count_leading(&statement.tokens, OPENING));
    let is_of_transaction = opening.iter().any(|it| it.is_any("transaction begin"));
    let is_early = |mode: &Token| mode.is_any("serializable repeatable deferrable snapshot");
    if !is_of_transaction || !modes.iter().any(is_early) {
        return None;
    }

    let words: Vec<&str> = modes.iter().map(|it| it.text).collect();
    Some(words.join(" "))
}

/// The word after the INTO of a `SELECT ... INTO`.
pub(super) fn into_target<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Token<'a>> {
    if !statement.starts_with_any("select with") && statement.tokens.first()?.text != "(" {
        return None;
    }
    let mut runs = statement.tokens.windows(3);
    let words = runs.find(|words| words[1].is("into") && !words[0].is_any("insert merge"))?;
    Some(&words[2])
}

/// The name of the procedure in a CALL, without its schema.
pub(super) fn called<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Token<'a>> {
    let bracket = statement.tokens.iter().position(|it| it.text == "(")?;
    statement.tokens[..bracket].last()
}

pub(super) fn sets_temp_buffers(statement: &Statement) -> bool {
    let is_setting = statement.starts_with_any("set")
        || statement.starts_with_any("select") && statement.has("set_config");
    is_setting && mentions(statement, "temp_buffers")
}

pub(super) fn may_change_role(statement: &Statement) -> bool {
    statement.starts_with_any("call")
        || statement.starts_with_any("set select do") && mentions(statement, "role authorization")
}

#[cfg(test)]
mod tests {
    use super::super::Postgres;
    use super::*;
    use crate::dialect::Dialect;

    fn role(sql: &str) -> Option<Role> {
        of(&crate::sql::statements(sql, Postgres.syntax()).unwrap()[0])
    }

    #[test]
    fn every_way_to_set_the_timeout_is_known() {
        let cases = [
            ("SET session Statement_Timeout to 5", Timeout::Lasting),
            ("set local \"statement_timeout\" = 5", Timeout::Local),
            ("reset all", Timeout::Reset),
            (
                "select pg_catalog.set_config('statement_timeout', '5', false)",
                Timeout::Lasting,
            ),
            (
                "select set_config('statement_timeout', wait, false) from limits",
                Timeout::Local,
            ),
            (
                "do $$ begin set statement_timeout = 5; end $$",
                Timeout::Local,
            ),
        ];
        for (sql, timeout) in cases {
            assert_eq!(role(sql), Some(Role::SetsTimeout(timeout)), "{sql}");
        }
        assert_eq!(role("alter role a set statement_timeout = 5"), None);
        assert_eq!(role("select current_setting('statement_timeout')"), None);
    }

    #[test]
    fn a_block_commits_only_by_a_whole_word() {
        assert_eq!(role("do $$ begin COMMIT; end $$"), Some(Role::MayCommit));
        assert_eq!(role("do $$ begin delete from calls; end $$"), None);
    }
}
