//! Identifiers and relations.

use md5::{Digest, Md5};

use super::Syntax;

impl Syntax {
    pub fn quoted(&self, name: &str) -> String {
        let mut text = String::with_capacity(name.len() + 2);
        self.push_quoted(&mut text, name);
        text
    }

    fn push_quoted(&self, text: &mut String, name: &str) {
        text.push(self.quote);
        for piece in name.split_inclusive(self.quote) {
            text.push_str(piece);
            text.extend(piece.ends_with(self.quote).then_some(self.quote));
        }
        text.push(self.quote);
    }

    /// The name that the engine stores for an identifier.
    pub fn stored(&self, name: &str, quoted: bool) -> String {
        if self.folds_to_lower && !quoted {
            name.to_ascii_lowercase()
        } else {
            name.to_owned()
        }
    }

    /// Equal for two stored names just when they name one thing.
    pub fn comparable<'a>(&self, name: &'a str) -> std::borrow::Cow<'a, str> {
        if self.folds_to_lower {
            name.into()
        } else {
            name.to_lowercase().into()
        }
    }

    pub fn same_name(&self, a: &str, b: &str) -> bool {
        self.comparable(a) == self.comparable(b)
    }
}

/// Which parts of a relation's name are written in quotes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelationKind {
    Table,
    View,
    MaterializedView,
}

impl RelationKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::View => "view",
            Self::MaterializedView => "materialized_view",
        }
    }
}

/// The name of a table or view. An empty part is left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Relation {
    pub database: String,
    pub schema: String,
    pub identifier: String,
    pub quoting: Quoting,
}

impl Relation {
    /// As a model's SQL spells it.
    pub fn render(&self, syntax: &Syntax) -> String {
        let Quoting {
            database,
            schema,
            identifier,
        } = self.quoting;
        let mut text = String::with_capacity(
            self.database.len() + self.schema.len() + self.identifier.len() + 8,
        );
        for (part, quoted) in [
            (&self.database, database),
            (&self.schema, schema),
            (&self.identifier, identifier),
        ] {
            if !part.is_empty() {
                text.extend((!text.is_empty()).then_some('.'));
                if quoted {
                    syntax.push_quoted(&mut text, part)
                } else {
                    text.push_str(part)
                }
            }
        }
        text
    }

    /// With each part as the engine stores it, and so safe to quote.
    pub fn stored(&self, syntax: &Syntax) -> Relation {
        let part = |name: &str, quoted: bool| {
            // With quoting off, people put the quotes into the name.
            match name
                .strip_prefix(syntax.quote)
                .and_then(|rest| rest.strip_suffix(syntax.quote))
            {
                Some(inner) if !quoted => inner.to_owned(),
                _ => syntax.stored(name, quoted),
            }
        };
        Relation {
            database: part(&self.database, self.quoting.database),
            schema: part(&self.schema, self.quoting.schema),
            identifier: part(&self.identifier, self.quoting.identifier),
            quoting: Quoting::default(),
        }
    }

    /// Equal for two relations of one database just when they are the same relation.
    pub fn key(&self, syntax: &Syntax) -> (String, String) {
        let Relation {
            schema, identifier, ..
        } = self.stored(syntax);
        if syntax.folds_to_lower {
            (schema, identifier)
        } else {
            (schema.to_lowercase(), identifier.to_lowercase())
        }
    }

    /// Another relation of the same schema.
    pub fn sibling(&self, identifier: String) -> Relation {
        Relation {
            identifier,
            database: self.database.clone(),
            schema: self.schema.clone(),
            quoting: self.quoting,
        }
    }

    /// The name of a work table that belongs to this relation. It is short whatever the relation's name.
    pub fn work_name(&self, purpose: &str) -> String {
        format!(
            "delsert_{purpose}_{}",
            &digest(format!("{}.{}", self.schema, self.identifier))[..12]
        )
    }
}

/// For messages.
impl std::fmt::Display for Relation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.schema.as_str() {
            "" => f.write_str(&self.identifier),
            schema => write!(f, "{schema}.{}", self.identifier),
        }
    }
}

/// MD5 in hexadecimal: for names and dbt's `local_md5`, not for secrets.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hexadecimal(&Md5::digest(bytes))
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)]))
        .collect()
}
