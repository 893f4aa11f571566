//! Python's two kinds of format string. We find and check the value of each field, and minijinja
//! lays it out where it does so as Python does.

mod braces;
mod percent;
mod specification;

pub use braces::format;
pub use percent::percent;

use crate::jinja::{Outcome, fail};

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
