//! The session that a script runs in: the settings that it starts with, and those that its hooks
//! change.

use super::Postgres;
use super::values::array;
use crate::diagnostic::Result;
use crate::dialect::{Dialect, ProfileFields};
use crate::ir::{self, Setting, Step};

/// dbt's driver sets this on every connection, so a date that becomes text, as in a hashed key, is
/// always in ISO form. It leaves the order of day and month in what is read as the server has it.
/// <https://www.postgresql.org/docs/current/datatype-datetime.html#DATATYPE-DATETIME-OUTPUT>
pub(super) const ISO_DATES: &str = "  set local datestyle = 'ISO';\n";

/// The first words of statements that leave the session alone, unless they call `set_config`.
const KEEPS_SESSION: &str = "insert update delete grant revoke comment analyze alter drop";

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

/// The profile's `role`, as stored.
pub(super) fn role(settings: &[Setting]) -> Option<&str> {
    let setting = settings.iter().find(|setting| setting.name == "role")?;
    Some(&setting.value)
}

/// How long a setting lasts.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    Transaction,
    Session,
}

fn set_config(name: &str, value: &str, scope: Scope) -> String {
    let is_local = matches!(scope, Scope::Transaction);
    format!("perform set_config('{name}', {value}, {is_local});")
}

/// Declares constants that hold what the caller had for each of these settings.
pub(super) fn remember(settings: &[Setting]) -> String {
    let mut lines = String::new();
    for setting in settings {
        let constant = kept_as(setting);
        let name = &setting.name;
        lines += &format!("  {constant} constant text := current_setting('{name}');\n");
    }
    lines
}

pub(super) fn kept_as(setting: &Setting) -> String {
    format!("callers_{}", setting.name)
}

/// [`ISO_DATES`], for a block that outlasts its transaction.
pub(super) fn iso_dates() -> Setting {
    Setting {
        name: "datestyle".into(),
        value: "ISO".into(),
    }
}

/// Puts the settings in force.
pub(super) fn apply(settings: &[Setting], scope: Scope) -> String {
    let mut lines = String::new();
    for Setting { name, value } in settings {
        let statement = set_config(name, &Postgres.literal(value), scope);
        lines += &format!("  {statement}\n");
    }
    lines
}

/// Gives the caller back what [`remember`] has kept.
pub(super) fn restore(settings: &[Setting], scope: Scope) -> String {
    let mut lines = String::new();
    for setting in settings {
        let statement = set_config(&setting.name, &kept_as(setting), scope);
        lines += &format!("  {statement}\n");
    }
    lines
}

/// A statement that cannot be in a transaction, and so cannot have local settings.
pub(super) fn around(settings: &[Setting], statement: &str) -> Vec<String> {
    let mut statements = vec![];
    for Setting { name, value } in settings {
        let set = set_config(name, &Postgres.literal(value), Scope::Session);
        statements.push(format!("do $$ begin {set} end $$"));
    }
    statements.push(statement.to_owned());
    for Setting { name, .. } in settings {
        statements.push(format!("reset {name}"));
    }
    statements
}

/// The settings for the rest of a transaction that only reads.
pub(super) fn for_probe(settings: &[Setting]) -> String {
    format!(
        "do $$ begin\n{ISO_DATES}{}end $$;\n",
        apply(settings, Scope::Transaction)
    )
}

/// An array of the custom settings that the steps name, which the server lists nowhere. `None` if
/// no statement of theirs can change the session.
pub(super) fn session_settings(steps: &[Step]) -> Option<String> {
    let mut names = vec![];
    let mut may_change = false;

    for statement in ir::leaves(steps).into_iter().filter_map(Step::statement) {
        let statement = statement.scanned();
        may_change |= !statement.starts_with_any(KEEPS_SESSION) || statement.has("set_config");

        names.extend(statement.setting().map(String::from));
        for tokens in statement.tokens.windows(3) {
            if let [function, _bracket, name] = tokens
                && function.is("set_config")
            {
                names.push(name.text.trim_matches('\'').to_owned());
            }
        }
    }

    names.retain(|name| name.contains('.'));
    may_change.then_some(array(names))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_folds_unless_it_is_quoted() {
        assert_eq!(role_name(" Loader "), "loader");
        assert_eq!(role_name(r#""Night ""Load""""#), r#"Night "Load""#);
    }
}
