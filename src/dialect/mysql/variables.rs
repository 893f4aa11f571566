//! The system variables that a hook sets for its session on MySQL.
//! <https://dev.mysql.com/doc/refman/8.4/en/set-variable.html>

use crate::sql::Statement;
use crate::sql::scan::{self, Kind, Token};

const SESSION_SCOPES: &str = "session local";
const SERVER_SCOPES: &str = "global persist persist_only";

/// The statements that give each of them its default again.
pub(super) fn resets(statement: &Statement) -> Vec<String> {
    let names = set_by(statement).into_iter();
    names.map(|name| format!("set {name} = default")).collect()
}

/// Turning it on commits, and would have each later statement commit by itself.
pub(super) fn sets_autocommit(statement: &Statement) -> bool {
    let mut names = set_by(statement).into_iter();
    names.any(|name| name.eq_ignore_ascii_case("autocommit"))
}

fn set_by<'a>(statement: &Statement<'a>) -> Vec<&'a str> {
    // MariaDB's SET STATEMENT lasts for one statement, and SET PASSWORD names no variable.
    let is_other_form = scan::is_word_at(&statement.tokens, 1, "statement password");
    if !statement.starts_with_any("set") || is_other_form {
        return vec![];
    }

    let mut names = vec![];
    // A scope holds for the assignments after it too, until the next one.
    let mut is_for_session = true;
    for mut assignment in scan::split(&statement.tokens[1..], Kind::Comma) {
        if let [scope, rest @ ..] = assignment
            && (scope.is_any(SESSION_SCOPES) || scope.is_any(SERVER_SCOPES))
        {
            is_for_session = scope.is_any(SESSION_SCOPES);
            assignment = rest;
        }

        let (name, rest) = match assignment {
            [at, scope, dot, name, rest @ ..] if at.text == "@@" && dot.kind == Kind::Dot => {
                if !scope.is_any(SESSION_SCOPES) {
                    continue;
                }
                (name, rest)
            }
            [at, name, rest @ ..] if at.text == "@@" => (name, rest),
            [name, rest @ ..] if is_for_session => (name, rest),
            _ => continue,
        };
        if name.is_name() && rest.first().is_some_and(assigns) {
            names.push(name.text);
        }
    }
    names
}

/// The scanner takes the `=-` of `a=-1` for one operator.
fn assigns(token: &Token) -> bool {
    token.text.starts_with('=') || token.text == ":="
}

#[cfg(test)]
mod tests {
    use super::super::testing::hook;
    use super::*;

    #[test]
    fn only_variables_of_the_session_are_found() {
        let cases: [(&str, &[&str]); 9] = [
            ("set a=-1, session b := f(1, 2)", &["a", "b"]),
            ("set @@a = 1, @@session.b = 2, @@global.c = 3", &["a", "b"]),
            ("set global a = 1, b = 2, local c = 3", &["c"]),
            ("set @mine = 1, a = 2", &["a"]),
            ("set statement a = 1, b = 2 for select 1", &[]),
            ("set charset utf8mb4", &[]),
            ("set default role none", &[]),
            ("set session transaction read write", &[]),
            ("update t set a = 1", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(set_by(&hook(text).scanned()), expected, "{text}");
        }
    }
}
