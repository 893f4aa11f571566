//! The routines installed in a schema: the script that puts them there, and the check with which
//! every other script makes sure of them.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::routines::{self, Name};
use super::values::literal_or_null;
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
    let role = literal_or_null(session::role(settings));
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

/// A query after its SELECT, which has a row if the [guard] passes.
///
/// It asks for the owner's rights (`usage`) and not for membership. From version 16 on, whoever
/// creates a role is a member of it, so an administrator would trust nearly everyone.
/// <https://www.postgresql.org/docs/current/role-attributes.html#ROLE-CREATION>
pub(super) fn trusted_routines(schema: &RuntimeSchema, settings: &[Setting]) -> String {
    let home = Postgres.literal(&schema.name);
    let target = Postgres.literal(&schema.target);
    let enter = format!("{}_{}", Name::Enter.as_str(), routines::version());

    let mut query = format!(
        " from pg_database, pg_namespace n join pg_roles r on r.oid = nspowner where datname = current_database()
    and nspname = {home} and n.oid in (select pronamespace from pg_proc where proname = '{enter}')
    and (rolsuper or nspowner in (datdba, (select nspowner from pg_namespace where nspname = {target}))
      or pg_has_role(nspowner, 'usage') and current_setting('is_superuser') = 'off'"
    );
    if let Some(role) = session::role(settings) {
        let role = Postgres.literal(role);
        query += &format!("\n      or pg_has_role(nspowner, 'member') and rolname = {role}");
    }
    query += ")";
    folded(&query, Postgres.syntax(), WIDEST_LINE - ";".len())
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
