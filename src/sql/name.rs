//! The names of relations, and the digests that short names are made from.

use std::fmt;

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use super::Syntax;
use super::scan::{self, Kind};

/// How much of a digest goes into a work table's name.
const WORK_NAME_DIGITS: usize = 12;

/// Which parts of a relation's name are written in quotes.
/// <https://docs.getdbt.com/reference/project-configs/quoting>
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quoting {
    pub database: bool,
    pub schema: bool,
    pub identifier: bool,
}

impl Default for Quoting {
    fn default() -> Self {
        Self {
            database: true,
            schema: true,
            identifier: true,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelationKind {
    Table,
    View,
    MaterializedView,
}

impl RelationKind {
    /// As dbt spells it in `relation.type`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::View => "view",
            Self::MaterializedView => "materialized_view",
        }
    }

    /// As CREATE, ALTER and DROP spell it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::MaterializedView => "materialized view",
            Self::Table | Self::View => self.name(),
        }
    }
}

/// The name of a table or view. An empty part is left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Relation {
    pub database: String,
    pub schema: String,
    pub identifier: String,
    pub quoting: Quoting,
}

impl Relation {
    /// The relation with this name, given in its stored parts. The parts that it lacks are empty.
    pub fn named(name: &[String]) -> Self {
        let mut parts = name.iter().rev().cloned();
        Self {
            identifier: parts.next().unwrap_or_default(),
            schema: parts.next().unwrap_or_default(),
            database: parts.next().unwrap_or_default(),
            quoting: Quoting::default(),
        }
    }

    /// The relation that a query names, if the name has a schema.
    pub fn of_parts(name: &[String]) -> Option<Self> {
        (name.len() > 1).then(|| Self::named(name))
    }

    /// Reads what [`Self::render`] writes, with the quoting of each part. `None` if the text is not just a name.
    pub fn parse(text: &str, syntax: &Syntax) -> Option<Self> {
        let mut parts = vec![];
        let mut quoted = vec![];
        let tokens = scan::scan(text, syntax).ok()?;
        for part in tokens.split(|token| token.kind == Kind::Dot) {
            let [token] = part else {
                return None;
            };
            let is_quoted = token.kind != Kind::Word;
            quoted.push(is_quoted);
            parts.push(if is_quoted {
                token.name(syntax)?
            } else {
                token.text.to_owned()
            });
        }

        let quoting = Quoting {
            identifier: quoted.pop()?,
            schema: quoted.pop().unwrap_or(false),
            database: quoted.pop().unwrap_or(false),
        };
        let has_too_many_parts = !quoted.is_empty();
        if has_too_many_parts {
            return None;
        }
        Some(Self {
            quoting,
            ..Self::named(&parts)
        })
    }

    /// As a model's SQL spells it.
    pub fn render(&self, syntax: &Syntax) -> String {
        const QUOTES_AND_DOTS: usize = 8;
        let length = self.database.len() + self.schema.len() + self.identifier.len();
        let mut text = String::with_capacity(length + QUOTES_AND_DOTS);

        for (part, is_quoted) in [
            (&self.database, self.quoting.database),
            (&self.schema, self.quoting.schema),
            (&self.identifier, self.quoting.identifier),
        ] {
            if part.is_empty() {
                continue;
            }
            if !text.is_empty() {
                text.push('.');
            }
            if is_quoted {
                syntax.push_quoted(&mut text, part);
            } else {
                text.push_str(part);
            }
        }
        text
    }

    /// With each part as the engine stores it, and so safe to quote.
    pub fn stored(&self, syntax: &Syntax) -> Relation {
        Relation {
            database: stored_part(&self.database, self.quoting.database, syntax),
            schema: stored_part(&self.schema, self.quoting.schema, syntax),
            identifier: stored_part(&self.identifier, self.quoting.identifier, syntax),
            quoting: Quoting::default(),
        }
    }

    /// A schema and a name that are equal for two relations of one database exactly when they are
    /// the same relation.
    pub fn key(&self, syntax: &Syntax) -> (String, String) {
        let schema = stored_part(&self.schema, self.quoting.schema, syntax);
        let identifier = stored_part(&self.identifier, self.quoting.identifier, syntax);
        if syntax.folds_to_lower {
            (schema, identifier)
        } else {
            (schema.to_lowercase(), identifier.to_lowercase())
        }
    }

    /// Another relation of the same schema.
    pub fn sibling(&self, identifier: String) -> Relation {
        Relation {
            database: self.database.clone(),
            schema: self.schema.clone(),
            identifier,
            quoting: self.quoting,
        }
    }

    /// The name of a work table that belongs to this relation.
    ///
    /// It is short whatever the relation's name, because an engine may cut a long name without a
    /// word. Tables of these names are in users' databases, so the recipe must not change.
    pub fn work_name(&self, purpose: &str) -> String {
        let digest = digest(format!("{}.{}", self.schema, self.identifier));
        format!("delsert_{purpose}_{}", &digest[..WORK_NAME_DIGITS])
    }
}

/// For messages, which leave out the database and the quotes.
impl fmt::Display for Relation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.schema.as_str() {
            "" => formatter.write_str(&self.identifier),
            schema => write!(formatter, "{schema}.{}", self.identifier),
        }
    }
}

fn stored_part(part: &str, is_quoted: bool, syntax: &Syntax) -> String {
    // With quoting off, people put the quotes into the name itself.
    if !is_quoted
        && let Some(rest) = part.strip_prefix(syntax.quote)
        && let Some(inner) = rest.strip_suffix(syntax.quote)
    {
        return inner.to_owned();
    }
    syntax.stored(part, is_quoted)
}

/// MD5 in hexadecimal: for names and dbt's `local_md5`, not for secrets.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hexadecimal(&Md5::digest(bytes))
}

/// Two digits in lower case for each byte.
pub fn hexadecimal(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut text = String::with_capacity(2 * bytes.len());
    for &byte in bytes {
        text.push(DIGITS[usize::from(byte / 16)].into());
        text.push(DIGITS[usize::from(byte % 16)].into());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{postgres, syntax_of};

    fn with_bare_identifier(identifier: &str) -> Relation {
        Relation {
            database: String::new(),
            schema: "Shop".into(),
            identifier: identifier.into(),
            quoting: Quoting {
                identifier: false,
                ..Quoting::default()
            },
        }
    }

    #[test]
    fn only_the_chosen_parts_are_quoted() {
        let orders = with_bare_identifier("Orders");
        assert_eq!(orders.render(postgres()), "\"Shop\".Orders");
        assert_eq!(orders.to_string(), "Shop.Orders");
    }

    #[test]
    fn a_bare_part_folds_unless_it_brings_its_own_quotes() {
        let stored = |name: &str| with_bare_identifier(name).stored(postgres()).identifier;
        assert_eq!(stored("Orders"), "orders");
        assert_eq!(stored("\"Orders\""), "Orders");
    }

    #[test]
    fn a_key_ignores_case_where_the_engine_does() {
        let orders = with_bare_identifier("Orders");
        assert_eq!(orders.key(postgres()), ("Shop".into(), "orders".into()));
        assert_eq!(
            orders.key(syntax_of("duckdb")),
            ("shop".into(), "orders".into())
        );
    }

    #[test]
    fn a_digest_is_md5() {
        assert_eq!(digest("abc"), "900150983cd24fb0d6963f7d28e17f72");
    }
}
