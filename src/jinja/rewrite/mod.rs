//! Turns dbt's Jinja into a template that has the same meaning in minijinja.
//!
//! dbt renders with Python's Jinja2, and projects rely on the Python underneath: they append to
//! lists, format with `%` and add days to dates. minijinja reads the same syntax, but its values
//! are immutable and its operators cannot be overloaded. It does let us add filters. So instead of
//! forking it, we edit the source so that each such operation goes through a filter of ours:
//!
//! ```text
//! {% set xs = [] %}      {% set xs = ([])|__own %}
//! {% do xs.append(1) %}  {% set __ = xs.append(1) %}
//! {{ '%s' % name }}      {{ '%s'|__modulo(name) }}
//! ```
//!
//! There are three passes. The first, in [`tags`], needs only tokens and always runs. The second, in
//! [`operators`], needs a syntax tree, and runs only if the first saw a token that calls for it or
//! the host is watching. The third, in [`symbolic`], serves only the hooks that read a run's results.
//! Every name that the passes add starts with `__`, so that it hides none of the user's.
//!
//! Each pass keeps its list of [`Edits`]. That is how an error in the rewritten text is traced
//! back to the line and column that the user wrote.

mod edits;
mod extent;
mod header;
mod loops;
mod nesting;
mod operators;
mod setting;
mod strings;
mod symbolic;
mod tags;
mod tokens;

use std::ops::Range;

use edits::Edits;
pub(super) use header::Signature;
pub(super) use setting::typed;
use tags::TagPass;
pub(super) use tokens::RefusedToken;
use tokens::Tokens;

use super::Outcome;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// One `macro`, `test` or `materialization` block, from its opening tag to its closing one.
    Macro,
    /// A model, a hook or a setting.
    Text,
}

/// Whether the rewritten template also shows the host each value that it uses.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Watching {
    Off,
    On,
    /// As `On`, with the pass in [`symbolic`].
    Symbolic,
}

/// Where a `{% call %}` block is in the source.
#[derive(Debug)]
pub(super) struct CallBlock {
    /// What its opening tag holds.
    pub call: Range<usize>,
    /// The start of the word `endcall`.
    pub end: usize,
}

#[derive(Debug)]
pub(super) struct Rewritten {
    pub text: String,
    /// It is empty unless the source is a macro.
    pub signature: Signature,
    pub call_blocks: Vec<CallBlock>,
    passes: Vec<Edits>,
}

impl Rewritten {
    pub fn new(source: &str, form: Form, watching: Watching) -> Outcome<Self> {
        let source = strings::with_plain_spaces(source);
        let tokens = Tokens::new(&source)?;
        let mut first = TagPass::run(&tokens, form)?;
        let mut text = first.edits.apply(&tokens.with_one_line_tags());
        let mut passes = vec![first.edits];

        // If the text does not parse, the second pass is left out. The syntax error comes up again
        // when the template is compiled, and there its place can be traced.
        let needs_tree = first.has_python_operators || watching != Watching::Off;
        if needs_tree && let Ok(mut edits) = operators::edits(&text, watching) {
            text = edits.apply(&text);
            passes.push(edits);

            if watching == Watching::Symbolic {
                let mut edits = symbolic::edits(&text)?;
                text = edits.apply(&text);
                passes.push(edits);
            }
        }

        Ok(Self {
            text,
            signature: first.signature,
            call_blocks: first.call_blocks,
            passes,
        })
    }

    /// Where a line of the rewritten text, counted from 1, starts in the source.
    pub fn original_of_line(&self, line: usize) -> usize {
        let earlier = self.text.split_inclusive('\n').take(line.saturating_sub(1));
        let start = earlier.map(str::len).sum();
        self.original(start..start).start
    }

    /// Where a range of the rewritten text was in the source.
    pub fn original(&self, mut range: Range<usize>) -> Range<usize> {
        for edits in self.passes.iter().rev() {
            range = edits.original(range.start)..edits.original(range.end);
        }
        range
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(source: &str, watching: Watching) -> Rewritten {
        Rewritten::new(source, Form::Text, watching).unwrap()
    }

    #[test]
    fn an_operator_becomes_a_filter() {
        let text = rewritten("{{ a+b*c }}", Watching::Off).text;
        assert!(text.ends_with("{{ a|__add(b|__multiply(c)) }}"), "{text}");
    }

    #[test]
    fn common_tags_need_no_syntax_tree() {
        let source = "{% for x in xs %}{% if x == 'a' %}{{ ref(x) }}{% endif %}{% endfor %}";
        assert_eq!(rewritten(source, Watching::Off).passes.len(), 1);
        assert_eq!(rewritten(source, Watching::On).passes.len(), 2);
    }

    #[test]
    fn a_place_is_traced_through_both_passes() {
        let source = "{% set a = 1 + 2 %}\n{{ a * wanted }}";
        let rewritten = rewritten(source, Watching::On);

        let start = rewritten.text.find("wanted").unwrap();
        let original = rewritten.original(start..start + "wanted".len());
        assert_eq!(&source[original], "wanted");
    }

    #[test]
    fn a_macro_tells_its_signature() {
        let source = "{% macro m(a, b=[1, 2]) %}{{ kwargs }}{{ a.caller }}{% endmacro %}";
        let rewritten = Rewritten::new(source, Form::Macro, Watching::Off).unwrap();
        let signature = rewritten.signature;

        assert_eq!(signature.names().collect::<Vec<_>>(), ["a", "b"]);
        assert_eq!(signature.parameters[0].default, None);
        let default = signature.parameters[1].default.clone().unwrap();
        assert_eq!(&source[default], "[1, 2]");
        assert!(signature.kwargs);
        assert!(!signature.varargs && !signature.caller);
    }
}
