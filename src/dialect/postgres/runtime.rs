//! The routines installed in a schema: the script that puts them there, and the check with which
//! every other script makes sure of them.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::routines::{self, Name};
use super::{Postgres, client, session};
use crate::dialect::Dialect;
use crate::dialect::script::dollar_tag;
use crate::ir::{RuntimeSchema, Setting};
use crate::sql::{WIDEST_LINE, folded};

/// Stands around the body of each routine.
const BODY_TAG: &str = "$routine$";
/// Stands for the schema in a routine's source.
const HOME: &str = "@home@";

/// The name that a routine is installed under. It holds the version, so that one release never
/// replaces a routine which a run of another is about to call.
pub(super) fn installed_name(schema: &RuntimeSchema, routine: &str) -> String {
    let name = &schema.name;
    // No keyword has an underscore before `delsert`.
    let is_plain = name.ends_with("_delsert")
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name
            .chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');

    let version = routines::version();
    if is_plain {
        [name, ".", routine, "_", version].concat()
    } else {
        format!("{}.{routine}_{version}", Postgres.column(name))
    }
}

/// The text of `runtime.sql`, without its heading.
pub(super) fn installer(schema: &RuntimeSchema, database: &str, settings: &[Setting]) -> String {
    let role = match session::role(settings) {
        Some(role) => Postgres.literal(role),
        None => "null".to_owned(),
    };
    let names = format!("{}{}{database}{role}", schema.name, schema.target);
    let routines: Vec<String> = routines::ALL
        .par_iter()
        .map(|routine| laid_out(&installed(routine.source, schema)))
        .collect();
    let tag = dollar_tag("runtime", |tag| routines.iter().any(|it| it.contains(tag)));

    let values = [
        ("version", routines::version().to_owned()),
        ("schema", Postgres.literal(&schema.name)),
        ("target", Postgres.literal(&schema.target)),
        ("database", Postgres.literal(database)),
        ("role", role),
        ("count", routines.len().to_string()),
        ("encoding", encoding_check(&names)),
        ("records", schema.keep_runs_days.is_some().to_string()),
        ("make_runs", installed_name(schema, Name::MakeRuns.as_str())),
    ];

    // Every second piece is the name of a value. One pass leaves an `@` in a value alone.
    let template = include_str!("runtime.sql").replace("$runtime$", &tag);
    let mut pieces = vec![];
    for piece in template.split('@') {
        if piece == "routines" {
            pieces.extend(routines.iter().map(String::as_str));
        } else {
            let value = values.iter().find(|(name, _)| *name == piece);
            pieces.push(value.map_or(piece, |(_, value)| value));
        }
    }
    pieces.concat()
}

/// The statement that creates a routine in the schema.
fn installed(source: &str, schema: &RuntimeSchema) -> String {
    let linked = routines::link(source, |routine| installed_name(schema, routine));
    if source.contains(HOME) {
        linked.replace(HOME, &Postgres.column(&schema.name))
    } else {
        linked
    }
}

/// The routine, with a break in each line that its schema's name has made too wide.
fn laid_out(routine: &str) -> String {
    static BODY_TAGS: LazyLock<Finder> = LazyLock::new(|| Finder::new(BODY_TAG));

    let mut pieces = vec![];
    for (at, piece) in routines::split(routine, &BODY_TAGS).enumerate() {
        let is_body = at % 2 == 1;
        let taken = if is_body {
            0
        } else {
            " ".len() + BODY_TAG.len()
        };
        pieces.push(folded(piece, Postgres.syntax(), WIDEST_LINE - taken));
    }
    pieces.join(BODY_TAG)
}

/// Under a wrong client encoding, the schema would be made with a garbled name.
fn encoding_check(names: &str) -> String {
    let Some(letter) = names.chars().find(|c| !c.is_ascii()) else {
        return String::new();
    };
    format!(
        "  if {} then\n    \
           raise exception 'runtime.sql is in UTF-8, and the client is not: set PGCLIENTENCODING=UTF8';\n  \
         end if;\n",
        client::misreads(letter)
    )
}

/// Fails unless this version is installed, in a schema whose owner is trusted. It cannot be a
/// routine, since calling one would already run that owner's code. runtime.sql explains the rule.
pub(super) fn guard(schema: &RuntimeSchema, settings: &[Setting]) -> String {
    format!(
        "  perform{};\n  if not found then raise 'run runtime.sql: \
         its routines are absent, of another version or not trusted'; end if;\n",
        trusted_routines(schema, settings)
    )
}

/// A query after its SELECT, which has a row if the [guard] passes. Each script plans it anew, so it avoids joins
/// and the view pg_roles: only a superuser has the rights of the role 0, which does not exist.
pub(super) fn trusted_routines(schema: &RuntimeSchema, settings: &[Setting]) -> String {
    let mut lines = vec![format!(
        " from pg_database, pg_namespace n where datname = current_database() and nspname = {}",
        Postgres.literal(&schema.name)
    )];

    let mut conditions = vec![
        format!(
            "and n.oid = any (array(select pronamespace from pg_proc where proname = '{}_{}'))",
            Name::Enter.as_str(),
            routines::version()
        ),
        "and (nspowner in (datdba,".to_owned(),
        format!(
            "(select nspowner from pg_namespace where nspname = {}))",
            Postgres.literal(&schema.target)
        ),
        "or pg_has_role(nspowner, 0::oid, 'usage')".to_owned(),
    ];
    let is_member = "or pg_has_role(nspowner, 'member')";
    let is_no_superuser = "current_setting('is_superuser') = 'off'";
    match session::role(settings) {
        None => conditions.push(format!("{is_member} and {is_no_superuser})")),
        Some(role) => {
            let role = Postgres.literal(role);
            conditions.push(format!("{is_member} and ({is_no_superuser}"));
            conditions.push(format!("or pg_get_userbyid(nspowner) = {role}))"));
        }
    }

    for condition in conditions {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + condition.len() + ";".len() <= WIDEST_LINE => {
                *line += &format!(" {condition}");
            }
            _ => lines.push(format!("    {condition}")),
        }
    }

    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn schema(name: &str) -> RuntimeSchema {
        RuntimeSchema {
            name: name.into(),
            target: "@role@ $runtime$".into(),
            keep_runs_days: Some(1),
        }
    }

    #[test]
    fn a_schema_is_quoted_unless_it_is_surely_plain() {
        let name_in = |name: &str| installed_name(&schema(name), "swap");

        assert!(name_in("shop_delsert").starts_with("shop_delsert.swap_"));
        assert!(name_in("Shop_delsert").starts_with("\"Shop_delsert\".swap_"));
        assert!(name_in("user").starts_with("\"user\".swap_"));
    }

    #[test]
    fn the_installer_has_every_value_and_takes_none_for_a_marker() {
        let text = installer(&schema("shop_delsert"), "shop", &[]);

        assert_eq!(text.matches("$runtime$").count(), 2);
        assert_eq!(text.matches("@role@").count(), 1);
        for marker in ["@version@", "@routines@", "@runtime@", "@count@"] {
            assert!(!text.contains(marker), "{marker}");
        }
    }
}
