//! The selectors that selectors.yml defines.
//!
//! <https://docs.getdbt.com/reference/node-selection/yaml-selectors>

use std::mem;
use std::sync::Arc;

use clap::ValueEnum;

use super::grammar::{Selector, Term};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Location, Result, SourceFile};
use crate::jinja::{Fields, Value};
use crate::limits::SELECTOR_TERMS;
use crate::options::Indirect;

/// The keys that change what a method selects.
const BESIDE_A_METHOD: [&str; 5] = [
    "exclude",
    "parents",
    "children",
    "childrens_parents",
    "indirect_selection",
];

pub(super) struct NamedSelectors {
    file: Option<Arc<SourceFile>>,
    entries: Vec<Value>,
    /// How many definitions have been expanded.
    expanded: usize,
    /// Of the selector that is being expanded, the parts that dbt passes over.
    warnings: Vec<Diagnostic>,
}

impl NamedSelectors {
    pub fn new(file: Option<&(Arc<SourceFile>, Value)>) -> Self {
        Self {
            file: file.map(|(source, _)| source.clone()),
            entries: file
                .map(|(_, yaml)| yaml.list("selectors"))
                .unwrap_or_default(),
            expanded: 0,
            warnings: vec![],
        }
    }

    /// The selector for a run that asks for nothing.
    pub fn default_name(&self) -> Result<Option<String>> {
        let defaults = self.entries.iter().filter(|entry| entry.is_on("default"));
        let mut names: Vec<String> = defaults.filter_map(|entry| entry.text("name")).collect();
        if let [first, second, ..] = &names[..] {
            let error = Diagnostic::error(format!(
                "`{first}` and `{second}` are both the default selector"
            ));
            return Err(self.placed(error, second));
        }
        Ok(names.pop())
    }

    /// The selector with this name. Its messages point at the name in the file.
    pub fn get(&mut self, name: &str, diagnostics: &Diagnostics) -> Result<Selector> {
        let expanded = self.expand(name);
        for warning in mem::take(&mut self.warnings) {
            diagnostics.push(self.placed(warning, name));
        }
        expanded.map_err(|error| self.placed(error, name))
    }

    fn placed(&self, message: Diagnostic, name: &str) -> Diagnostic {
        match self.place_of(name) {
            Some(place) => message.at(place),
            None => message,
        }
    }

    /// The entry with this name, or else the file. `None` if there is no file.
    pub fn place_of(&self, name: &str) -> Option<Location> {
        let start = self.file.as_ref()?.start();
        let is_named = |entry: &Value| entry.text("name").as_deref() == Some(name);
        match self.entries.iter().position(is_named) {
            Some(number) => Some(start.key("selectors").item(number)),
            None => Some(start),
        }
    }

    fn expand(&mut self, name: &str) -> Result<Selector> {
        let is_named = |entry: &&Value| entry.text("name").as_deref() == Some(name);
        let Some(entry) = self.entries.iter().find(is_named) else {
            let names = self.entries.iter().filter_map(|entry| entry.text("name"));
            let error = Diagnostic::fatal(format!("selectors.yml has no selector named `{name}`"));
            return Err(error.suggest(name, names));
        };

        // What would be bad usage on the command line is here a mistake in the project.
        let definition = entry.field("definition").unwrap_or_default();
        self.definition(&definition)
            .map_err(|error| error.with_level(Level::Error))
    }

    fn definition(&mut self, definition: &Value) -> Result<Selector> {
        self.expanded += 1;
        if self.expanded > SELECTOR_TERMS {
            return Err(Diagnostic::error(format!(
                "the selectors refer to each other without end, \
                 or this one has more than {SELECTOR_TERMS} terms"
            )));
        }
        if let Some(text) = definition.as_str() {
            return Selector::parse(text);
        }

        let mut exclusions = vec![];
        let kept = if let Some(items) = definition.field("union") {
            Selector::Union(self.operands(&items, &mut exclusions)?)
        } else if let Some(items) = definition.field("intersection") {
            Selector::Intersection(self.operands(&items, &mut exclusions)?)
        } else {
            match term(definition)? {
                term if term.method == "selector" => return self.reference(&term, definition),
                term => Selector::Term(term),
            }
        };

        exclusions.extend(definition.list("exclude"));
        self.without(kept, &exclusions)
    }

    /// dbt reads no other key beside the method `selector`.
    fn reference(&mut self, term: &Term, definition: &Value) -> Result<Selector> {
        for key in BESIDE_A_METHOD {
            if definition.is_on(key) {
                let message = format!("as in dbt, `{key}` has no effect beside `{}`", term.written);
                self.warnings.push(Diagnostic::warning(message));
            }
        }
        self.expand(&term.value)
    }

    /// The operands of a union or an intersection. As in dbt, an item that has an `exclude` is
    /// not one, whatever else it has. Its `exclude` applies to the whole.
    fn operands(&mut self, items: &Value, exclusions: &mut Vec<Value>) -> Result<Vec<Selector>> {
        let mut operands = vec![];
        for item in items.items() {
            if item.field("exclude").is_some() {
                exclusions.extend(item.list("exclude"));
                if item.entries().len() > 1 {
                    let message = format!("as in dbt, only the `exclude` of `{item}` is read");
                    let help = "give `exclude` an item of its own";
                    self.warnings.push(Diagnostic::warning(message).help(help));
                }
            } else {
                operands.push(self.definition(&item)?);
            }
        }
        Ok(operands)
    }

    fn without(&mut self, kept: Selector, exclusions: &[Value]) -> Result<Selector> {
        if exclusions.is_empty() {
            return Ok(kept);
        }
        let mut excluded = vec![];
        for definition in exclusions {
            excluded.push(self.definition(definition)?);
        }
        Ok(Selector::Without(
            kept.into(),
            Selector::Union(excluded).into(),
        ))
    }
}

fn term(definition: &Value) -> Result<Term> {
    let (method, value) = method_and_value(definition)?;
    let indirect = match definition.text("indirect_selection") {
        Some(mode) => Some(Indirect::from_str(&mode, true).map_err(Diagnostic::error)?),
        None => None,
    };

    Ok(Term {
        written: format!("{method}:{value}"),
        method,
        value: value.to_string(),
        is_number: value.is_number(),
        parents: generations(definition, "parents")?,
        children: generations(definition, "children")?,
        children_with_parents: definition.is_on("childrens_parents"),
        indirect,
    })
}

/// Reads `{method: tag, value: nightly}`, or its short form `{tag: nightly}`.
fn method_and_value(definition: &Value) -> Result<(String, Value)> {
    if let Some(method) = definition.text("method")
        && let Some(value) = definition.field("value")
    {
        return Ok((method, value));
    }
    if let [(method, value)] = &definition.entries()[..] {
        return Ok((method.to_string(), value.clone()));
    }
    let message = format!("`{definition}` needs a `method` and a `value`");
    Err(Diagnostic::error(message))
}

/// `direction` is `parents` or `children`.
fn generations(definition: &Value, direction: &str) -> Result<usize> {
    let key = format!("{direction}_depth");
    if !definition.is_on(direction) {
        return Ok(0);
    }
    // To dbt, the number 0 is no depth at all.
    if !definition.is_on(&key) {
        return Ok(usize::MAX);
    }

    let depth = definition.text(&key).unwrap_or_default();
    let not_a_number =
        |_| Diagnostic::error(format!("`{key}` must be a whole number, not `{depth}`"));
    depth.parse().map_err(not_a_number)
}
