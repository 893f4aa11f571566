//! A probed decimal that a float would print differently, such as `10.50`. It keeps its digits until it is computed with.

use std::sync::Arc;

use minijinja::value::{Object, ObjectRepr};

use crate::jinja::{Value, python};

#[derive(Debug)]
pub(super) struct Decimal {
    digits: String,
    number: f64,
}

impl Decimal {
    pub fn parse(text: &str) -> Option<Value> {
        let number = text.parse::<f64>().ok()?;
        let prints_alike = python::text(&number.into()).is_ok_and(|printed| printed == text);
        Some(if prints_alike { number.into() } else { Value::from_object(Self { digits: text.into(), number }) })
    }

    /// The value as a plain number, if it is one of these.
    pub fn number(value: &Value) -> Option<Value> {
        value.downcast_object_ref::<Self>().map(|decimal| decimal.number.into())
    }
}

impl Object for Decimal {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.number != 0.0
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.digits)
    }
}
