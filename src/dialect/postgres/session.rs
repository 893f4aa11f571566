//! The session that a script runs in: the settings that it starts with, and those that its hooks change.

use super::Postgres;
use super::values::array;
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::dialect::ProfileFields;
use crate::ir::{self, Setting, Step};

/// dbt's driver sets this on every connection, so a date that becomes text, as in a hashed key, is always in ISO form.
/// It leaves the order of day and month in what is read as the server has it.
/// <https://www.postgresql.org/docs/current/datatype-datetime.html#DATATYPE-DATETIME-OUTPUT>
const ISO_DATES: &str = "set local datestyle = 'ISO';";

/// The profile's `role` and `search_path`.
pub(super) fn of_profile(profile: &dyn ProfileFields) -> Result<Vec<Setting>> {
    let mut settings = vec![];
    for name in ["role", "search_path"] {
        let Some(given) = profile.text(name)?.filter(|text| !text.is_empty()) else {
            continue;
        };
        let value = if name == "role" {
            role_name(&given)
        } else {
            given
        };
        settings.push(Setting {
            name: name.into(),
            value,
        });
    }
    Ok(settings)
}

/// dbt writes the profile's text after SET ROLE, so it folds to lower case unless it is in quotes.
fn role_name(written: &str) -> String {
    let written = written.trim();
    for quote in ["\"", "'"] {
        if let Some(inner) = written
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote))
        {
            return inner.replace(&quote.repeat(2), quote);
        }
    }
    Postgres.syntax().stored(written, false)
}

/// What a block says to run under the profile's settings, and to leave the caller's session as it was.
pub(super) struct Frame {
    pub declarations: String,
    pub opening: String,
    pub closing: String,
}

impl Frame {
    /// Where hooks may have changed a setting for the whole session, it is put back for the whole session too.
    pub fn new(settings: &[Setting], has_hooks: bool) -> Self {
        let mut frame = Self {
            declarations: String::new(),
            opening: format!("  {ISO_DATES}\n"),
            closing: String::new(),
        };
        for Setting { name, value } in settings {
            frame.declarations +=
                &format!("  callers_{name} constant text := current_setting('{name}');\n");
            frame.opening += &format!(
                "  perform set_config('{name}', {}, true);\n",
                Postgres.literal(value)
            );
            frame.closing += &format!(
                "  perform set_config('{name}', callers_{name}, {});\n",
                !has_hooks
            );
        }
        frame
    }
}

/// A statement that cannot be in a transaction, and so cannot have local settings.
pub(super) fn around(settings: &[Setting], statement: &str) -> String {
    let mut statements = vec![];
    for Setting { name, value } in settings {
        let set = format!(
            "begin perform set_config('{name}', {}, false); end",
            Postgres.literal(value)
        );
        statements.push(format!("do $$ {set} $$"));
    }
    statements.push(statement.to_owned());
    for Setting { name, .. } in settings {
        statements.push(format!("reset {name}"));
    }
    statements.join(";\n")
}

/// The settings for the rest of a transaction that only reads.
pub(super) fn for_probe(settings: &[Setting]) -> String {
    format!(
        "do $$ begin\n{}end $$;\n",
        Frame::new(settings, false).opening
    )
}

/// If the steps run statements that may change the session: an array of the custom settings that they name.
pub(super) fn session_settings(steps: &[Step]) -> Option<String> {
    let (mut names, mut may_change) = (vec![], false);
    for statement in ir::leaves(steps).into_iter().filter_map(Step::statement) {
        let statement = statement.scanned();
        may_change |= !statement
            .starts_with_any("insert update delete grant revoke comment analyze alter drop")
            || statement.has("set_config");
        let configured = statement
            .tokens
            .windows(3)
            .filter(|three| three[0].is("set_config"))
            .map(|three| three[2].text.trim_matches('\''));
        names.extend(
            statement
                .setting()
                .into_iter()
                .chain(configured)
                .filter(|name| name.contains('.'))
                .map(String::from),
        );
    }
    may_change.then(|| array(names))
}
