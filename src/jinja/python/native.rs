//! How a YAML value gets a type other than text.
//!
//! There, dbt's `as_bool`, `as_number` and `as_native` make text of a value and mark it. The text is
//! read as a Python literal only if it is all that the template prints. So `a == 'b' | as_bool` is a
//! plain comparison. <https://docs.getdbt.com/reference/dbt-jinja-functions/as_native>

use std::sync::Arc;

use minijinja::machinery::{self, Token};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{Environment, State, Value};

use super::{has_leading_zero, printing};
use crate::jinja::{Outcome, fail};

/// What the render of one YAML value has done so far.
#[derive(Default)]
struct Seen {
    /// Each marked text, which is known by its address, and the kind that it must spell.
    marks: Vec<(Arc<str>, Option<ValueKind>)>,
    printed: Vec<Value>,
}

pub fn install(environment: &mut Environment) {
    let kinds = [
        ("__as_bool", Some(ValueKind::Bool)),
        ("__as_number", Some(ValueKind::Number)),
        ("__as_native", None),
    ];
    for (name, kind) in kinds {
        environment.add_filter(name, move |state: &mut State, value: &Value| {
            mark(state, value, kind)
        });
    }
    environment.add_filter("__as_text", printing::text);
    environment.add_filter("__printed", printed);
    environment.add_filter("__typed", typed);
    environment.add_filter("__unmarked", unmarked);
}

fn seen<'s>(state: &'s mut State) -> &'s mut Seen {
    state.get_or_insert_extension_with(Seen::default)
}

fn mark(state: &mut State, value: &Value, kind: Option<ValueKind>) -> Outcome {
    let text: Arc<str> = printing::text(value)?.into();
    seen(state).marks.push((text.clone(), kind));
    Ok(text.into())
}

fn printed(state: &mut State, value: Value) -> Value {
    seen(state).printed.push(value.clone());
    value
}

/// The value of a template whose whole output is `text`.
fn typed(state: &mut State, text: &str) -> Outcome {
    let printed = seen(state).printed.clone();
    match printed.as_slice() {
        [only] if printing::text(only)? == text => unmarked(state, only),
        _ => Ok(text.into()),
    }
}

/// The literal that a marked text spells. Any other value stays as it is.
fn unmarked(state: &mut State, value: &Value) -> Outcome {
    let marks = &seen(state).marks;
    let address = value.as_str().map(str::as_ptr);
    let Some((text, wanted)) = marks
        .iter()
        .find(|(text, _)| Some(text.as_ptr()) == address)
    else {
        return Ok(value.clone());
    };

    let converted = literal(text).unwrap_or_else(|| value.clone());
    match wanted {
        Some(ValueKind::Bool) if converted.kind() != ValueKind::Bool => Err(fail(format!(
            "`as_bool` takes `True` or `False`, not {text:?}"
        ))),
        Some(kind) if converted.kind() != *kind => Err(fail(format!("{text:?} is not a {kind}"))),
        _ => Ok(converted),
    }
}

/// The value that text spells as a Python literal.
fn literal(text: &str) -> Option<Value> {
    let text = text.trim();
    let text = text.strip_prefix('+').unwrap_or(text);
    if text.contains('.')
        && let Ok(number) = text.parse::<f64>()
    {
        return Some(number.into());
    }

    let source = format!("({text})");
    if text.is_empty() || !is_python_literal(&source) {
        return None;
    }
    let environment = Environment::empty();
    let expression = environment.compile_expression(&source).ok()?;
    expression.eval(()).ok()
}

/// Jinja reads more than Python's literals: `true`, `007` and sums, for example.
fn is_python_literal(source: &str) -> bool {
    let mut follows_operand = false;
    for token in machinery::tokenize(source, true, SyntaxConfig::default()) {
        let Ok((token, span)) = token else {
            return false;
        };
        let spelling = &source[span.start_offset as usize..span.end_offset as usize];

        match token {
            Token::Int(1..) if has_leading_zero(spelling) => return false,
            Token::Ident("True" | "False" | "None")
            | Token::Str(_)
            | Token::String(_)
            | Token::Int(_)
            | Token::Int128(_)
            | Token::Float(_)
            | Token::ParenClose
            | Token::BracketClose
            | Token::BraceClose => follows_operand = true,
            Token::Comma | Token::Colon => follows_operand = false,
            // After an operand, these would subtract, call or index.
            Token::Minus | Token::ParenOpen | Token::BracketOpen | Token::BraceOpen
                if !follows_operand => {}
            _ => return false,
        }
    }
    true
}
