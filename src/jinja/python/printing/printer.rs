//! Walks a value and writes it in Python's notation or as JSON.

use std::fmt::Write;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::{KeyOrder, are_ordered, key_order};
use super::{Notation, literals};
use crate::jinja::context::prints_itself;
use crate::jinja::python::containers::NamedTuple;
use crate::jinja::python::cycler::Cycler;
use crate::jinja::python::datetime;
use crate::jinja::python::predicates::is_callable;
use crate::jinja::python::types::{Type, is};
use crate::jinja::{Fields, Outcome, fail, readable};
use crate::limits;

/// A wider indent is cut to this, so that one margin cannot fill the memory.
const WIDEST_INDENT: usize = 64;

#[derive(Clone, Copy)]
pub struct Style {
    pub(super) notation: Notation,
    pub key_order: KeyOrder,
    /// With an indent, each item has a line of its own.
    pub indent: Option<usize>,
    /// Whether a value that JSON lacks is an error.
    pub is_strict: bool,
}

impl Style {
    pub const PYTHON: Self = Self {
        notation: Notation::Python,
        key_order: KeyOrder::AsInserted,
        indent: None,
        is_strict: false,
    };
    pub const JSON: Self = Self {
        notation: Notation::Json,
        ..Self::PYTHON
    };

    pub fn print(self, value: &Value) -> Outcome<String> {
        let mut printer = Printer {
            style: self,
            text: String::new(),
        };
        printer.value(value, 0)?;
        Ok(printer.text)
    }
}

struct Printer {
    style: Style,
    text: String,
}

impl Printer {
    fn value(&mut self, value: &Value, depth: usize) -> Outcome<()> {
        if depth > 2 * limits::VALUE_DEPTH || self.text.len() > limits::RENDERED_BYTES {
            return Err(fail("this value is too large to print"));
        }
        if value.kind() == ValueKind::Invalid {
            readable(value.clone())?;
        }
        let notation = self.style.notation;
        match Type::of(value) {
            Type::Float => {
                literals::float(&mut self.text, f64::try_from(value.clone())?, notation)?;
            }
            Type::Str if value.is_safe() && notation == Notation::Python => {
                self.text.push_str("Markup(");
                self.string(value.as_str().unwrap_or_default())?;
                self.text.push(')');
            }
            Type::Str => self.string(value.as_str().unwrap_or_default())?,
            other => match notation {
                Notation::Python => self.python(value, other, depth)?,
                Notation::Json => self.json(value, other, depth)?,
            },
        }
        Ok(())
    }

    fn python(&mut self, value: &Value, value_type: Type, depth: usize) -> Outcome<()> {
        match value_type {
            Type::Undefined => self.text.push_str("Undefined"),
            Type::Decimal => write!(self.text, "Decimal('{value}')")?,
            _ if value_type.is_temporal() => self.text.push_str(&datetime::repr(value)),

            // dbt prints its address, which is harmless in a log and no SQL at all.
            Type::Generator => self.text.push_str("<generator object>"),
            Type::List | Type::Sequence => self.items("[", value, "]", depth)?,
            // This is the result of `isocalendar`. The pairs of `groupby` print as plain tuples.
            Type::Tuple if is::<NamedTuple>(value) && value.len() == Some(3) => {
                let [year, week, weekday] =
                    [0, 1, 2].map(|index| value.get_item_by_index(index).unwrap_or_default());
                write!(
                    self.text,
                    "datetime.IsoCalendarDate(year={year}, week={week}, weekday={weekday})"
                )?;
            }
            Type::Tuple if value.len() == Some(1) => self.items("(", value, ",)", depth)?,
            Type::Tuple => self.items("(", value, ")", depth)?,
            Type::Set if value.is_true() => self.items("{", value, "}", depth)?,
            Type::Set => self.text.push_str("set()"),
            _ if value_type.is_view() => {
                self.items(&format!("{value_type}(["), value, "])", depth)?;
            }
            Type::Namespace => {
                self.text.push_str("<Namespace ");
                self.entries(value, depth)?;
                self.text.push('>');
            }
            Type::Dict | Type::Mapping if !prints_itself(value) => {
                self.entries(value, depth)?;
            }

            _ => {
                if value.kind() == ValueKind::Plain && depth > 0 {
                    inspect_type(value);
                }
                write!(self.text, "{value}")?;
            }
        }
        Ok(())
    }

    fn json(&mut self, value: &Value, value_type: Type, depth: usize) -> Outcome<()> {
        if self.style.is_strict
            && (json_lacks(value_type) || is_callable(value) || is::<Cycler>(value))
        {
            return Err(fail(format!("JSON has no {value_type} value")));
        }
        match value.kind() {
            ValueKind::None | ValueKind::Undefined => self.text.push_str("null"),
            ValueKind::Bool => write!(self.text, "{}", value.is_true())?,
            ValueKind::Map => self.entries(value, depth)?,
            ValueKind::Seq | ValueKind::Iterable => self.items("[", value, "]", depth)?,
            ValueKind::Plain => {
                inspect_type(value);
                self.string(&value.to_string())?;
            }
            _ => write!(self.text, "{value}")?,
        }
        Ok(())
    }

    fn string(&mut self, text: &str) -> Outcome<()> {
        Ok(literals::string(&mut self.text, text, self.style.notation)?)
    }

    fn items(&mut self, open: &str, sequence: &Value, close: &str, depth: usize) -> Outcome<()> {
        self.text.push_str(open);
        let mut count = 0;
        for item in sequence.try_iter()? {
            self.start_item(count, depth + 1);
            self.value(&item, depth + 1)?;
            count += 1;
        }

        if count > 0 {
            self.break_line(depth);
        }
        self.text.push_str(close);
        Ok(())
    }

    fn entries(&mut self, mapping: &Value, depth: usize) -> Outcome<()> {
        let mut entries = mapping.entries();
        if self.style.key_order == KeyOrder::Sorted {
            if self.style.is_strict && !are_ordered(&entries) {
                return Err(fail("cannot sort keys of different types"));
            }
            entries.sort_by(|(a, _), (b, _)| key_order(a, b));
        }

        self.text.push('{');
        for (index, (key, item)) in entries.iter().enumerate() {
            self.start_item(index, depth + 1);
            self.key(key, depth + 1)?;
            self.text.push_str(": ");
            self.value(item, depth + 1)?;
        }

        if !entries.is_empty() {
            self.break_line(depth);
        }
        self.text.push('}');
        Ok(())
    }

    /// The keys of JSON are all strings, so `1` becomes `"1"`.
    fn key(&mut self, key: &Value, depth: usize) -> Outcome<()> {
        if self.style.notation == Notation::Json && key.as_str().is_none() {
            if self.style.is_strict && (key.as_object().is_some() || key.is_undefined()) {
                return Err(fail(format!("JSON has no {} key", Type::of(key))));
            }
            return self.string(&Style::JSON.print(key)?);
        }
        self.value(key, depth)
    }

    fn start_item(&mut self, index: usize, depth: usize) {
        if index > 0 {
            let separator = if self.style.indent.is_some() {
                ","
            } else {
                ", "
            };
            self.text.push_str(separator);
        }
        self.break_line(depth);
    }

    /// Does nothing if the style has no indent.
    fn break_line(&mut self, depth: usize) {
        if let Some(indent) = self.style.indent {
            self.text.push('\n');
            self.text
                .push_str(&" ".repeat(indent.min(WIDEST_INDENT) * depth));
        }
    }
}

fn json_lacks(value_type: Type) -> bool {
    matches!(
        value_type,
        Type::Undefined
            | Type::Decimal
            | Type::Set
            | Type::Generator
            | Type::Range
            | Type::Namespace
    ) || value_type.is_temporal()
        || value_type.is_view()
}

/// Whether an object gets quotes depends on its type, which a placeholder does not know yet.
/// Asking it for an attribute tells it that its value is needed.
fn inspect_type(object: &Value) {
    drop(object.get_attr("__class__"));
}
