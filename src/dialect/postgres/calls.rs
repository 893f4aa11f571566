//! Statements that call a routine, with their arguments laid out within the width of a line.

use super::block::Block;
use super::routines::Name;
use crate::dialect::Part;
use crate::sql::WIDEST_LINE;

/// What may have to follow an argument on its line.
const CLOSING: &str = ");";

impl Block<'_> {
    /// Calls a procedure.
    pub fn call(&mut self, procedure: Name, arguments: &[&str]) {
        self.start_call("call", procedure, arguments);
        self.end_call();
    }

    /// Keeps the result of a function in a variable.
    pub fn assign(&mut self, variable: &str, function: Name, arguments: &[&str]) {
        self.start_call(&format!("{variable} :="), function, arguments);
        self.end_call();
    }

    /// Writes `verb` and the call as far as these arguments go, so that more can follow.
    pub fn start_call(&mut self, verb: &str, routine: Name, arguments: &[&str]) {
        let head = format!("{verb} {}(", self.routine(routine));
        let text = laid_out(self.margin(), &head, arguments);
        self.more(&text);
    }

    /// Starts a line for one more argument.
    pub fn start_argument(&mut self, text: &str) {
        self.more(",\n");
        self.start(&format!("  {text}"));
    }

    /// Starts a line for the item at this position of an array.
    pub fn start_item(&mut self, at: usize, text: &str) {
        self.more(if at == 0 { "\n" } else { ",\n" });
        self.start(&format!("  {text}"));
    }

    /// Passes on [`Plan::rebuilt_next`](crate::ir::Plan::rebuilt_next), unless it is empty.
    pub fn pass_rebuilt_next(&mut self) {
        if !self.plan.rebuilt_next.is_empty() {
            let argument = format!(",\n{}  rebuilt_next => rebuilt_next", self.margin());
            self.body.parts.push(Part::OfSelection(argument));
        }
    }

    /// Passes on [`Plan::is_joined_next`](crate::ir::Plan::is_joined_next), if it holds.
    pub fn pass_joined_next(&mut self) {
        if self.plan.is_joined_next {
            let argument = format!(",\n{}  joined_next => true", self.margin());
            self.body.parts.push(Part::OfSelection(argument));
        }
    }

    pub fn end_call(&mut self) {
        self.more(CLOSING);
        self.more("\n");
    }
}

/// `head` and its arguments, with as many on each line as fit.
pub(super) fn laid_out(margin: &str, head: &str, arguments: &[&str]) -> String {
    let mut text = format!("{margin}{head}");
    let mut line_start = 0;

    for (at, argument) in arguments.iter().enumerate() {
        let width = text.len() - line_start + ", ".len() + argument.len() + CLOSING.len();
        if at > 0 && width > WIDEST_LINE {
            text += ",\n";
            line_start = text.len();
            text += margin;
            text += "  ";
        } else if at > 0 {
            text += ", ";
        }
        text += argument;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_that_does_not_fit_starts_a_line() {
        let long = "x".repeat(105);

        assert_eq!(laid_out("  ", "f(", &["a", "b"]), "  f(a, b");
        assert_eq!(
            laid_out("  ", "call swap(", &["target", &long, "b"]),
            format!("  call swap(target,\n    {long}, b")
        );
    }
}
