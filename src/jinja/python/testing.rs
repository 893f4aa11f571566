//! Evaluates expressions for the unit tests. The source is not rewritten, so an operator has to be
//! spelt as the filter that stands for it.

use minijinja::Environment;

use crate::jinja::Outcome;

fn evaluate(expression: &str) -> Outcome<String> {
    let mut environment = Environment::new();
    super::install(&mut environment);
    environment.render_str(&format!("{{{{ {expression} }}}}"), super::modules())
}

/// What an expression prints. The entries of `modules` are in scope.
#[track_caller]
pub fn printed(expression: &str) -> String {
    evaluate(expression).unwrap()
}

/// The message with which an expression fails.
#[track_caller]
pub fn refusal(expression: &str) -> String {
    let error = evaluate(expression).unwrap_err();
    error.detail().unwrap_or_default().to_owned()
}
