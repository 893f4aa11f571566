//! What `range` gives: <https://docs.python.org/3/library/stdtypes.html#ranges>.

use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr};

use crate::jinja::python::numbers::integer;

#[derive(Debug, Clone, Copy)]
pub struct Range {
    pub start: i128,
    pub stop: i128,
    /// It is not zero.
    pub step: i128,
}

impl Range {
    pub fn length(self) -> usize {
        let distance = (self.stop - self.start) * self.step.signum();
        (distance.max(0) as u128).div_ceil(self.step.unsigned_abs()) as usize
    }

    pub fn at(self, index: i128) -> i128 {
        self.start + index * self.step
    }
}

impl Object for Range {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let number = match key.as_str() {
            Some("start") => self.start,
            Some("stop") => self.stop,
            Some("step") => self.step,
            _ => self.at(key.as_usize().filter(|&index| index < self.length())? as i128),
        };
        Some(integer(number))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.length())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { start, stop, step } = **self;
        match step {
            1 => write!(f, "range({start}, {stop})"),
            _ => write!(f, "range({start}, {stop}, {step})"),
        }
    }
}
