//! Selectors, and how the command line writes them.

use std::sync::Arc;

use super::named::NamedSelectors;
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Result, SourceFile};
use crate::jinja::Value;
use crate::options::{Criteria, Indirect};

#[derive(Debug)]
pub enum Selector {
    Everything,
    Term(Term),
    /// A definition from selectors.yml, and its place there.
    Named(Box<Selector>, Option<Location>),
    Union(Vec<Selector>),
    Intersection(Vec<Selector>),
    /// The nodes of the first, without those of the second.
    Without(Box<Selector>, Box<Selector>),
}

/// One method with its value and its graph operators, as in `2+tag:nightly+`.
#[derive(Debug)]
pub struct Term {
    /// For messages.
    pub written: String,
    pub method: String,
    pub value: String,
    /// Only selectors.yml can give a number, and only a number matches one in a config.
    pub is_number: bool,
    /// How many generations of ancestors to add.
    pub parents: usize,
    /// How many generations of descendants to add.
    pub children: usize,
    /// `@`: all descendants, and all of their ancestors.
    pub children_with_parents: bool,
    /// Only selectors.yml can set this for one term.
    pub indirect: Option<Indirect>,
}

impl Selector {
    /// What the flags ask for. `file` is selectors.yml with its content.
    pub fn of(
        criteria: &Criteria,
        file: Option<&(Arc<SourceFile>, Value)>,
        diagnostics: &Diagnostics,
    ) -> Result<Self> {
        let mut named = NamedSelectors::new(file);
        let mut name = criteria.selector.clone();
        if name.is_none() && criteria.select.is_empty() && criteria.exclude.is_empty() {
            name = named.default_name()?;
        }

        if let Some(name) = name {
            let definition = named.get(&name, diagnostics)?;
            return Ok(Self::Named(definition.into(), named.place_of(&name)));
        }

        let selected = if criteria.select.is_empty() {
            Self::Everything
        } else {
            Self::parse(&criteria.select.join(" "))?
        };
        if criteria.exclude.is_empty() {
            return Ok(selected);
        }

        let excluded = Self::parse(&criteria.exclude.join(" "))?;
        Ok(Self::Without(selected.into(), excluded.into()))
    }

    /// Spaces join terms into a union, and commas into an intersection.
    pub fn parse(text: &str) -> Result<Self> {
        let mut union = vec![];
        for word in text.split_whitespace() {
            let mut intersection = vec![];
            for term in word.split(',') {
                intersection.push(Self::Term(Term::parse(term)?));
            }
            union.push(Self::Intersection(intersection));
        }
        Ok(Self::Union(union))
    }

    /// Whether it needs a baseline to compare with.
    pub fn uses_state(&self) -> bool {
        match self {
            Self::Everything => false,
            Self::Term(term) => term.method == "state",
            Self::Named(definition, _) => definition.uses_state(),
            Self::Union(parts) | Self::Intersection(parts) => parts.iter().any(Self::uses_state),
            Self::Without(kept, excluded) => kept.uses_state() || excluded.uses_state(),
        }
    }
}

impl Term {
    fn parse(written: &str) -> Result<Self> {
        let children_with_parents = written.starts_with('@');
        let mut rest = written.strip_prefix('@').unwrap_or(written);

        let mut parents = 0;
        if let Some((digits, after)) = rest.split_once('+')
            && let Some(count) = generations(digits)
        {
            parents = count;
            rest = after;
        }
        let mut children = 0;
        if let Some((before, digits)) = rest.rsplit_once('+')
            && let Some(count) = generations(digits)
        {
            children = count;
            rest = before;
        }

        let (method, value) = method_and_value(rest);
        let invalid = |why| Diagnostic::fatal(format!("`{written}` is not a selector: {why}"));
        if value.is_empty() {
            return Err(invalid("it names nothing"));
        }
        if children_with_parents && children > 0 {
            return Err(invalid("`@` already takes the children"));
        }

        Ok(Self {
            written: written.into(),
            method: method.into(),
            value: value.into(),
            is_number: false,
            parents,
            children,
            children_with_parents,
            indirect: None,
        })
    }
}

/// The number beside a `+`. Without one, there is no limit. `None` if this is not a number.
fn generations(digits: &str) -> Option<usize> {
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(digits.parse().unwrap_or(usize::MAX))
}

/// Where no method is written, the look of the value decides.
fn method_and_value(text: &str) -> (&str, &str) {
    if let Some((method, value)) = text.split_once(':')
        && method
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_' || c == '.')
    {
        return (method, value);
    }
    if text.contains(['/', '\\']) {
        return ("path", text);
    }

    let extension = text.rsplit_once('.').map(|(_, end)| end.to_lowercase());
    match extension.as_deref() {
        Some("sql" | "py" | "csv") => ("file", text),
        _ => ("fqn", text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plus_adds_generations_only_at_either_end() {
        let term = Term::parse("2+tag:a+b+").unwrap();
        assert_eq!(term.parents, 2);
        assert_eq!(term.children, usize::MAX);
        assert_eq!(term.value, "a+b");
    }

    #[test]
    fn a_method_that_is_not_written_follows_from_the_value() {
        assert_eq!(method_and_value("shop.orders").0, "fqn");
        assert_eq!(method_and_value("orders.SQL").0, "file");
        assert_eq!(method_and_value("models/a:b.sql").0, "path");
        assert_eq!(
            method_and_value("config.meta.owner:ann").0,
            "config.meta.owner"
        );
    }

    #[test]
    fn a_term_must_name_something_and_take_its_children_once() {
        for text in ["+", "tag:", "a,", "@a+"] {
            assert!(Selector::parse(text).is_err(), "{text}");
        }
    }
}
