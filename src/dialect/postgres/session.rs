//! The session that a script runs in: the settings that it starts with, and those that its hooks change.

use super::Postgres;
use super::values::array;
use crate::dialect::Dialect;
use crate::sql;
use crate::step::{Guarded, Step};

/// If the steps run statements that may change the session: an array of the custom settings that they name.
pub(super) fn session_settings(steps: &[Guarded<Step>]) -> Option<String> {
    let (mut names, mut may_change) = (vec![], false);
    for sql in steps.iter().filter_map(|step| if let Step::Run(sql) = &step.item { Some(sql) } else { None }) {
        for statement in sql::statements(sql, Postgres.syntax()).unwrap_or_default() {
            may_change |= !statement.starts_with_any("insert update delete grant revoke comment analyze alter drop")
                || statement.has("set_config");
            let configured = statement
                .tokens
                .windows(3)
                .filter(|three| three[0].is("set_config"))
                .map(|three| three[2].text.trim_matches('\''));
            names.extend(
                statement.setting().into_iter().chain(configured).filter(|name| name.contains('.')).map(String::from),
            );
        }
    }
    may_change.then(|| array(names))
}
