//! Python's two kinds of format string. We find and check the value of each field, and minijinja
//! lays it out where it does so as Python does.

mod braces;
mod percent;
mod specification;

pub use braces::format;
pub use percent::percent;

use minijinja::{Error, Value};

use crate::ir::has_placeholders;
use crate::jinja::{Outcome, fail};

/// If the script is to format a value, the host answers [`Use::Format`](crate::jinja::Use::Format)
/// with a placeholder for the finished text.
fn formatted_by_script<'a>(given: &Value, answer: &'a Value) -> Option<&'a str> {
    if given.as_str().is_some() {
        return None;
    }
    answer.as_str().filter(|text| has_placeholders(text))
}

fn no_alternate_form() -> Error {
    fail("delsert has the format `#` only for whole numbers")
}

/// The formatter would fill all of memory to reach a width.
fn refuse_huge_width(specification: &str) -> Outcome<()> {
    const MOST_DIGITS: usize = 4;
    for number in specification.split(|c: char| !c.is_ascii_digit()) {
        if number.trim_start_matches('0').len() > MOST_DIGITS {
            return Err(fail("this format's width or precision is above 9999"));
        }
    }
    Ok(())
}
