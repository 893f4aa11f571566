//! Rendering a template, evaluating an expression and calling a macro.

use std::ops::Range;
use std::sync::Arc;

use minijinja::{Environment, ErrorKind, OutputSpanKind};

use super::context::Context;
use super::engine::{CALL, Errors};
use super::macro_call::Returned;
use super::rewrite::Watching;
use super::{Macro, Map, Outcome, Template, Value, latest, trace};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::limits;

/// An engine bound to a host.
pub struct Render {
    context: Context,
}

impl Render {
    pub(super) fn new(context: Context) -> Self {
        Self { context }
    }

    /// Adds a name that hides macros and dbt's own names.
    pub fn given(mut self, name: &str, value: Value) -> Self {
        self.context.locals.push((name.to_owned(), value));
        self
    }

    /// This render's copy of `graph`, if it has looked at that.
    pub fn graph(&self) -> Option<Value> {
        self.context.changes.graph.get()?.clone()
    }

    pub fn text(&self, template: &Template) -> Result<String> {
        let text = if template.source().contains('{') {
            self.run(template, None)?.to_string()
        } else {
            template.source().to_owned()
        };

        if text.len() > limits::RENDERED_BYTES {
            let message = format!(
                "this renders to more than {} MiB",
                limits::RENDERED_BYTES >> 20
            );
            return Err(Diagnostic::error(message).at(template.place()));
        }
        Ok(text)
    }

    /// The value of an expression.
    pub fn evaluate(&self, expression: &str, place: &Location) -> Result<Value> {
        let source = format!("{{{{ return(({expression})) }}}}");
        self.run(&Template::detached(source, place.clone()), None)
    }

    /// The result of a macro, as if it were called at `place`.
    pub fn call(
        &self,
        called: &Arc<Macro>,
        positional: Vec<Value>,
        named: Map,
        place: &Location,
    ) -> Result<Value> {
        let render = Self::new(self.context.clone())
            .given("__callee", Value::from_dyn_object(called.clone()))
            .given("__positional", positional.into())
            .given("__named", Value::from_object(named));
        render.run(&Template::detached(CALL, place.clone()), Some(CALL))
    }

    /// Where in the template a range of its output came from. What a macro wrote comes from the
    /// call. This renders the template again, so it is only for reporting a fault.
    pub fn origin(&self, template: &Template, output: Range<usize>) -> Location {
        match self.source_of(template, output) {
            Some(source) => template.locate(source),
            None => template.place(),
        }
    }

    fn source_of(&self, template: &Template, output: Range<usize>) -> Option<Range<usize>> {
        let rewritten = template.rewritten(self.watching()).ok()?;
        let environment = self.environment(Errors::Brief);
        let compiled = environment
            .template_from_named_str("", &rewritten.text)
            .ok()?;
        let (_, spans) = compiled.render_with_spans(self.names()).ok()?;

        let position = spans.partition_point(|span| span.output_range().end <= output.start);
        let span = spans.get(position)?;
        let source = match span.kind() {
            // Text outside tags is copied as it is, so the place in it is known exactly.
            OutputSpanKind::Raw => {
                let start = span.source_range().start + (output.start - span.output_range().start);
                start..start + output.len()
            }
            _ => span.source_range(),
        };
        Some(rewritten.original(source))
    }

    /// The text of a template, or what it returns. `stored` is its name in the environment, if it
    /// is compiled there once for all renders.
    pub(super) fn run(&self, template: &Template, stored: Option<&str>) -> Result<Value> {
        let mut error = match self.attempt(template, stored, Errors::Brief) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };

        // Explaining prints the variables in use, which a watching host would count as a use.
        if error.kind() == ErrorKind::UndefinedError
            && self.watching() == Watching::Off
            && let Err(explained) = self.attempt(template, stored, Errors::Explained)
        {
            error = explained;
        }
        Err(trace::diagnose(
            &error,
            template,
            self.context.library(),
            self.watching(),
        ))
    }

    fn attempt(&self, template: &Template, stored: Option<&str>, errors: Errors) -> Outcome {
        let environment = self.environment(errors);
        let rendered = if let Some(name) = stored {
            environment.get_template(name)?.render(self.names())
        } else {
            let rewritten = template.rewritten(self.watching())?;
            latest::render(environment, &rewritten.text, self.names())
        };

        match rendered {
            Ok(text) => Ok(text.into()),
            Err(error) => Returned::value_of(&error).ok_or(error),
        }
    }

    fn environment(&self, errors: Errors) -> &Environment<'static> {
        self.context.engine.environment(self.context.mode, errors)
    }

    /// The object in which minijinja looks up the template's names.
    fn names(&self) -> Value {
        Value::from_object(self.context.clone())
    }

    fn watching(&self) -> Watching {
        self.context.mode.watching()
    }
}
