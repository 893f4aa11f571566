//! Rewrites the opening tag of a macro, and learns its signature.
//!
//! minijinja computes defaults from right to left, so in `f(a, b=a)` it would not see `a`. It also
//! takes a default for an undefined argument, and has no `varargs` or `kwargs`. So every parameter
//! becomes a plain one that Rust binds, and the defaults move into the body:
//!
//! ```text
//! {% macro f(a, b=a) %}
//! {% macro macro__(a,b) %}{% if b is __absent %}{% set b = (a)|__own %}{% endif %}
//! ```

use std::ops::Range;

use minijinja::machinery::Token;

use super::edits::Edits;
use super::tokens::{Tokens, is_assign, is_comma};

/// The name that every macro has in its own template. Its real name is then left to the context,
/// so that a recursive call too has its arguments bound by Rust.
const MACRO: &str = "macro__";
/// The position of the first parameter, after `{%`, the keyword, the name and `(`.
const FIRST_PARAMETER: usize = 4;

#[derive(Debug)]
pub(in crate::jinja) struct Parameter {
    pub name: String,
    /// The place of its default in the macro's source.
    pub default: Option<Range<usize>>,
}

/// As in Jinja2, a macro takes `varargs`, `kwargs` or `caller` if its body mentions that name.
#[derive(Debug, Default)]
pub(in crate::jinja) struct Signature {
    pub parameters: Vec<Parameter>,
    pub varargs: bool,
    pub kwargs: bool,
    pub caller: bool,
}

impl Signature {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
    }
}

impl Parameter {
    /// Its name in the rewritten macro. minijinja reserves `self`.
    fn variable(&self) -> &str {
        if self.name == "self" {
            "__self"
        } else {
            &self.name
        }
    }
}

/// Rewrites the template's first tag, which ends with the token at `close`.
pub(super) fn rewrite(tokens: &Tokens, close: usize, edits: &mut Edits) -> Signature {
    let signature = signature(tokens, close);

    let mut variables: Vec<&str> = signature
        .parameters
        .iter()
        .map(Parameter::variable)
        .collect();
    if signature.varargs {
        variables.push("varargs");
    }
    if signature.kwargs {
        variables.push("kwargs");
    }

    // Each default stays where it is, so that an error in it points there. What lies between the
    // defaults is replaced.
    let mut pending = format!("macro {MACRO}({})", variables.join(","));
    let mut from = tokens.start(1);
    for parameter in &signature.parameters {
        let Some(default) = &parameter.default else {
            continue;
        };
        let name = parameter.variable();
        let opening = format!("{pending} %}}{{% if {name} is __absent %}}{{% set {name} = (");
        edits.replace(from..default.start, opening);
        pending = ")|__own %}{% endif".into();
        from = default.end;
    }
    edits.replace(from..tokens.end(close - 1), pending + " ");
    signature
}

fn parameters(tokens: &Tokens, close: usize) -> Vec<Parameter> {
    let list = FIRST_PARAMETER.min(close)..close;
    let list_end = tokens.find(list, |token| matches!(token, Token::ParenClose));

    let mut parameters = vec![];
    let mut at = FIRST_PARAMETER;
    while at < list_end {
        let comma = tokens.find(at..list_end, is_comma);
        let value = tokens.find(at..comma, is_assign) + 1;
        let default = if value < comma {
            Some(tokens.start(value)..tokens.end(comma - 1))
        } else {
            None
        };
        let name = tokens.text(at).to_owned();
        parameters.push(Parameter { name, default });
        at = comma + 1;
    }
    parameters
}

fn signature(tokens: &Tokens, close: usize) -> Signature {
    let parameters = parameters(tokens, close);
    let takes = |name: &str| {
        let is_declared = parameters.iter().any(|parameter| parameter.name == name);
        !is_declared && tokens.names(close..tokens.len()).any(|used| used == name)
    };
    Signature {
        varargs: takes("varargs"),
        kwargs: takes("kwargs"),
        caller: takes("caller"),
        parameters,
    }
}
