//! Turns the Jinja of a YAML value into a template that returns the value with its type.

use std::ops::Range;

use minijinja::machinery::Token;

use super::edits::Edits;
use super::tokens::{Tokens, is_operator_word};
use crate::jinja::Outcome;

/// The filters that mark a value, so that its text is read back as a literal.
const MARKERS: [&str; 4] = ["as_bool", "as_number", "as_native", "as_text"];
/// Jinja2 never runs these filters ahead of the render.
const LATE_FILTERS: [&str; 5] = ["map", "select", "reject", "selectattr", "rejectattr"];

pub(in crate::jinja) fn typed(source: &str) -> Outcome<String> {
    let tokens = Tokens::new(source)?;
    let mut edits = Edits::default();
    let mut open = 0;
    for at in 0..tokens.len() {
        match tokens[at] {
            Token::Ident(name) if MARKERS.contains(&name) && follows_pipe(&tokens, at) => {
                edits.insert(tokens.start(at), "__");
            }
            Token::VariableStart => open = at,
            Token::VariableEnd if at > open + 1 => {
                // Jinja2 works out a constant beforehand, and keeps only its text.
                let folding = if is_constant(&tokens, open + 1..at) {
                    "|__as_text"
                } else {
                    ""
                };

                // A lone value is not printed, so that a placeholder or a relation stays what it is.
                let is_lone = open == 0 && at + 1 == tokens.len();
                if is_lone {
                    edits.insert(tokens.end(open), " return((");
                    edits.insert(tokens.start(at), format!("){folding}|__unmarked) "));
                    return Ok(edits.apply(source));
                }
                edits.insert(tokens.end(open), " (");
                edits.insert(tokens.start(at), format!("){folding}|__printed "));
            }
            _ => {}
        }
    }

    let body = edits.apply(source);
    let body = body.strip_suffix('\n').unwrap_or(&body);
    Ok(format!(
        "{{% set __text %}}{body}{{% endset %}}{{{{ return(__text|__typed) }}}}"
    ))
}

fn follows_pipe(tokens: &Tokens, at: usize) -> bool {
    matches!(tokens.before(at), Some(Token::Pipe))
}

/// Whether Jinja2 can work the expression out without a render: it reads no variable and calls nothing.
fn is_constant(tokens: &Tokens, mut expression: Range<usize>) -> bool {
    expression.all(|at| match (tokens.before(at), &tokens[at]) {
        (Some(Token::Pipe), Token::Ident(name)) => {
            !MARKERS.contains(name) && !LATE_FILTERS.contains(name)
        }
        (Some(Token::Dot), Token::Ident(_)) => {
            !matches!(tokens.get(at + 1), Some(Token::ParenOpen))
        }
        (Some(Token::Ident("is")), _) => true,
        (_, Token::Ident("true" | "false" | "none" | "True" | "False" | "None")) => true,
        (_, Token::Ident(word)) => {
            is_operator_word(word) || matches!(tokens.get(at + 1), Some(Token::Assign))
        }
        _ => true,
    })
}
