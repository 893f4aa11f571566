//! Selectors as the command line and selectors.yml write them.

use std::sync::Arc;

use clap::ValueEnum;

use crate::diagnostic::{Diagnostic, Level, Result, SourceFile};
use crate::jinja::{Fields, Value};
use crate::options::{Criteria, Indirect};

#[derive(Debug)]
pub enum Selector {
    Everything,
    Term(Term),
    Union(Vec<Selector>),
    Intersection(Vec<Selector>),
    Without(Box<Selector>, Box<Selector>),
}

#[derive(Debug)]
pub struct Term {
    pub written: String,
    pub method: String,
    pub value: String,
    /// How many generations to add.
    pub parents: usize,
    pub children: usize,
    /// `@`
    pub children_with_parents: bool,
    pub indirect: Option<Indirect>,
}

impl Selector {
    pub fn of(criteria: &Criteria, file: Option<&(Arc<SourceFile>, Value)>) -> Result<Self> {
        let mut named = Named {
            all: file
                .map(|(_, yaml)| yaml.list("selectors"))
                .unwrap_or_default(),
            budget: 10_000,
        };
        let default = || {
            named
                .all
                .iter()
                .find(|entry| entry.field("default").is_some_and(|it| it.is_true()))?
                .text("name")
        };
        let unspecified = criteria.select.is_empty() && criteria.exclude.is_empty();
        let selected = match criteria
            .selector
            .clone()
            .or_else(|| default().filter(|_| unspecified))
        {
            Some(name) => named.get(&name).map_err(|error| {
                file.iter()
                    .fold(error, |error, (file, _)| error.at(file.start().find(&name)))
            })?,
            None if criteria.select.is_empty() => Self::Everything,
            None => Self::parse(&criteria.select.join(" "))?,
        };
        Ok(if criteria.exclude.is_empty() {
            selected
        } else {
            Self::Without(
                selected.into(),
                Self::parse(&criteria.exclude.join(" "))?.into(),
            )
        })
    }

    /// Spaces join terms into a union, and commas into an intersection.
    pub fn parse(text: &str) -> Result<Self> {
        let intersection = |text: &str| {
            Ok(Self::Intersection(
                text.split(',')
                    .map(|term| Term::parse(term).map(Self::Term))
                    .collect::<Result<_>>()?,
            ))
        };
        Ok(Self::Union(
            text.split_whitespace()
                .map(intersection)
                .collect::<Result<_>>()?,
        ))
    }

    pub fn uses_state(&self) -> bool {
        match self {
            Self::Everything => false,
            Self::Term(term) => term.method == "state",
            Self::Union(parts) | Self::Intersection(parts) => parts.iter().any(Self::uses_state),
            Self::Without(kept, excluded) => kept.uses_state() || excluded.uses_state(),
        }
    }
}

impl Term {
    fn parse(written: &str) -> Result<Self> {
        let invalid =
            |why: &str| Diagnostic::fatal(format!("`{written}` is not a selector: {why}"));
        let generations = |digits: &str| {
            digits
                .bytes()
                .all(|byte| byte.is_ascii_digit())
                .then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let rest = written.strip_prefix('@').unwrap_or(written);
        let (parents, rest) = rest
            .split_once('+')
            .and_then(|(digits, rest)| Some((generations(digits)?, rest)))
            .unwrap_or((0, rest));
        let (rest, children) = rest
            .rsplit_once('+')
            .and_then(|(rest, digits)| Some((rest, generations(digits)?)))
            .unwrap_or((rest, 0));
        let is_path = rest.contains(['/', '\\']);
        let is_file = [".sql", ".py", ".csv"]
            .iter()
            .any(|extension| rest.to_lowercase().ends_with(extension));
        let explicit = rest.split_once(':').filter(|(method, _)| {
            method
                .chars()
                .all(|c| c.is_alphanumeric() || c == '_' || c == '.')
        });
        let (method, value) = explicit.unwrap_or((
            if is_path {
                "path"
            } else if is_file {
                "file"
            } else {
                "fqn"
            },
            rest,
        ));
        if value.is_empty() {
            return Err(invalid("it names nothing"));
        } else if written.starts_with('@') && children > 0 {
            return Err(invalid("`@` already takes the children"));
        }
        Ok(Self {
            written: written.into(),
            method: method.into(),
            value: value.into(),
            parents,
            children,
            children_with_parents: written.starts_with('@'),
            indirect: None,
        })
    }
}

/// The entries of selectors.yml.
struct Named {
    all: Vec<Value>,
    /// How many more definitions may be expanded, since they can refer to each other.
    budget: usize,
}

impl Named {
    fn get(&mut self, name: &str) -> Result<Selector> {
        let entry = self
            .all
            .iter()
            .find(|entry| entry.text("name").as_deref() == Some(name))
            .cloned();
        let unknown = || {
            Diagnostic::fatal(format!("selectors.yml has no selector named `{name}`"))
                .suggest(name, self.all.iter().filter_map(|entry| entry.text("name")))
        };
        let definition = entry
            .ok_or_else(unknown)?
            .field("definition")
            .unwrap_or_default();
        self.definition(&definition)
            .map_err(|error| error.with_level(Level::Error))
    }

    fn several(&mut self, items: &[Value]) -> Result<Vec<Selector>> {
        items.iter().map(|item| self.definition(item)).collect()
    }

    fn without(&mut self, kept: Selector, excluded: &[Value]) -> Result<Selector> {
        Ok(if excluded.is_empty() {
            kept
        } else {
            Selector::Without(kept.into(), Selector::Union(self.several(excluded)?).into())
        })
    }

    fn definition(&mut self, definition: &Value) -> Result<Selector> {
        self.budget = self
            .budget
            .checked_sub(1)
            .ok_or_else(|| Diagnostic::error("the selectors refer to each other without end"))?;
        if let Some(text) = definition.as_str() {
            return Selector::parse(text);
        }
        for (key, combine) in [
            ("union", Selector::Union as fn(_) -> _),
            ("intersection", Selector::Intersection),
        ] {
            if let Some(items) = definition.field(key) {
                let (exclusions, parts): (Vec<_>, Vec<_>) = items
                    .items()
                    .into_iter()
                    .partition(|item| item.field("exclude").is_some() && item.entries().len() == 1);
                let kept = combine(self.several(&parts)?);
                return self.without(
                    kept,
                    &exclusions
                        .iter()
                        .chain([definition])
                        .flat_map(|item| item.list("exclude"))
                        .collect::<Vec<_>>(),
                );
            }
        }
        let (method, value) = match (
            definition.text("method").zip(definition.text("value")),
            &definition.entries()[..],
        ) {
            (Some(both), _) => both,
            (None, [(method, value)]) => (method.to_string(), value.to_string()),
            _ => {
                return Err(Diagnostic::error(format!(
                    "`{definition}` needs a `method` and a `value`"
                )));
            }
        };
        let asked = |key: &str| definition.field(key).is_some_and(|it| it.is_true());
        let generations = |key: &str| {
            if asked(key) {
                definition
                    .field(&format!("{key}_depth"))
                    .and_then(|n| n.as_usize())
                    .unwrap_or(usize::MAX)
            } else {
                0
            }
        };
        let indirect = definition
            .text("indirect_selection")
            .map(|mode| Indirect::from_str(&mode, true).map_err(Diagnostic::error))
            .transpose()?;
        let (parents, children, children_with_parents) = (
            generations("parents"),
            generations("children"),
            asked("childrens_parents"),
        );
        let kept = match method.as_str() {
            "selector" => self.get(&value)?,
            _ => Selector::Term(Term {
                written: format!("{method}:{value}"),
                method,
                value,
                parents,
                children,
                children_with_parents,
                indirect,
            }),
        };
        self.without(kept, &definition.list("exclude"))
    }
}
