//! Rendering: one set of compiled macros for all threads.

use std::sync::{Arc, OnceLock};

use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Environment, ErrorKind, OutputSpanKind, UndefinedBehavior, Value};
use rustc_hash::FxHashMap;

use super::context::Context;
use super::macro_call::Returned;
use super::rewrite::{Form, Rewritten};
use super::{Fields, Host, Library, Macro, Map, Template, macro_call, python, trace};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::limits;
use crate::sql::{Quoting, Syntax};

/// The template through which Rust calls a macro.
const CALL: &str = "{{ return(__callee(*__positional, **__named)) }}";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// A YAML value: no macros, and `as_bool` and its kin convert.
    Setting,
    /// dbt's parse pass: `execute` is false, and undefined values chain.
    Discover,
    Execute,
    /// As `Execute`, and the host sees each use of a value.
    Watch,
}

/// Variables, in order of precedence.
#[derive(Debug, Default, Clone)]
pub struct Vars {
    pub command_line: Value,
    /// The `vars` of the root project.
    pub root: Value,
    /// The `vars` of each package.
    pub packages: FxHashMap<String, Value>,
}

impl Vars {
    fn layers(&self, package: &str) -> impl Iterator<Item = Value> {
        let projects = [Some(&self.root), self.packages.get(package)]
            .into_iter()
            .flatten();
        [self.command_line.clone()].into_iter().chain(
            projects.flat_map(|vars| [vars.field(package).unwrap_or_default(), vars.clone()]),
        )
    }

    pub(super) fn get(&self, package: &str, name: &str) -> Option<Value> {
        self.layers(package)
            .filter(|layer| layer.kind() == ValueKind::Map)
            .find_map(|layer| layer.as_object()?.get_value_by_str(name))
    }

    pub(super) fn names(&self, package: &str) -> impl Iterator<Item = String> {
        self.layers(package)
            .flat_map(|layer| layer.entries())
            .map(|(name, _)| name.to_string())
    }
}

/// What every template of a run sees.
#[derive(Debug, Default)]
pub struct Globals {
    pub library: Arc<Library>,
    pub vars: Vars,
    pub target: Value,
    pub flags: Value,
    /// Absent while the profile is being read.
    pub syntax: Option<&'static Syntax>,
    pub quoting: Quoting,
    /// Whether a relation's name starts with its database.
    pub names_databases: bool,
}

#[derive(Debug, Clone)]
pub struct Engine(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    globals: Globals,
    /// For each mode, without and with the bookkeeping that names an undefined value.
    environments: [[OnceLock<Environment<'static>>; 2]; 4],
}

impl Engine {
    pub fn new(globals: Globals) -> Self {
        Self(Arc::new(Shared {
            globals,
            environments: Default::default(),
        }))
    }

    pub fn globals(&self) -> &Globals {
        &self.0.globals
    }

    /// Templates of `package` that `host` answers.
    pub fn with(&self, host: Arc<dyn Host>, package: &str, mode: Mode) -> Render {
        Render {
            context: Context::new(self.clone(), host, package, mode),
        }
    }

    fn environment(&self, mode: Mode, explains: bool) -> &Environment<'static> {
        self.0.environments[mode as usize][usize::from(explains)].get_or_init(|| {
            let mut environment = Environment::new();
            environment.set_auto_escape_callback(|_| AutoEscape::None);
            environment.set_auto_reload(false);
            environment.set_debug(explains);
            environment.set_fuel(Some(limits::JINJA_STEPS));
            environment.set_recursion_limit(40 * limits::MACRO_DEPTH);
            if mode == Mode::Discover {
                environment.set_undefined_behavior(UndefinedBehavior::Chainable);
            }
            let library = self.globals().library.clone();
            environment.set_loader(move |id| match library.by_id(id) {
                Some(found) => Ok(Some(
                    found.template.rewritten(mode == Mode::Watch)?.text.clone(),
                )),
                None if id == CALL => Ok(Some(Rewritten::new(CALL, Form::Text, false)?.text)),
                None => Ok(None),
            });
            python::install(&mut environment);
            macro_call::install(&mut environment);
            super::context::install(&mut environment);
            environment
        })
    }
}

/// An engine bound to a host.
pub struct Render {
    context: Context,
}

impl Render {
    /// Adds a name that hides macros and dbt's own names.
    pub fn given(mut self, name: &str, value: Value) -> Self {
        self.context.locals.push((name.to_owned(), value));
        self
    }

    pub fn text(&self, template: &Template) -> Result<String> {
        let text = if template.source().contains('{') {
            self.run(template)?.to_string()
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
        self.run(&Template::detached(
            format!("{{{{ return(({expression})) }}}}"),
            place.clone(),
        ))
    }

    pub fn call(
        &self,
        called: &Arc<Macro>,
        positional: Vec<Value>,
        named: Map,
        place: &Location,
    ) -> Result<Value> {
        let render = Render {
            context: self.context.clone(),
        }
        .given("__callee", Value::from_dyn_object(called.clone()))
        .given("__positional", positional.into())
        .given("__named", Value::from_object(named));
        render.run_with(&Template::detached(CALL, place.clone()), Some(CALL))
    }

    /// Renders the strings of a YAML value, except under the keys in `kept`. A single `{{ }}` keeps its value's type.
    pub fn settings(&self, value: &Value, place: &Location, kept: &[&str]) -> Result<Value> {
        match value.kind() {
            _ if !holds_jinja(value) => Ok(value.clone()),
            ValueKind::Map => {
                let entry = |(key, value): (Value, Value)| {
                    let name = key.as_str().unwrap_or_default().trim_start_matches('+');
                    let unchanged = kept.contains(&name) || !holds_jinja(&value);
                    Ok((
                        key.clone(),
                        if unchanged {
                            value
                        } else {
                            self.settings(&value, &place.find(name), kept)?
                        },
                    ))
                };
                Ok(Value::from_object(
                    value
                        .entries()
                        .into_iter()
                        .map(entry)
                        .collect::<Result<Map>>()?,
                ))
            }
            ValueKind::Seq => Ok(value
                .items()
                .iter()
                .map(|item| self.settings(item, place, kept))
                .collect::<Result<Vec<_>>>()?
                .into()),
            _ => {
                let source = value.as_str().unwrap_or_default();
                let inner = source
                    .strip_suffix('\n')
                    .unwrap_or(source)
                    .strip_prefix("{{")
                    .and_then(|rest| rest.strip_suffix("}}"));
                match inner.filter(|inner| !inner.contains("{{") && !inner.contains("{%")) {
                    Some(inner) => self.evaluate(
                        inner
                            .strip_prefix('-')
                            .unwrap_or(inner)
                            .trim_end_matches('-'),
                        place,
                    ),
                    None => {
                        // Blocks around one expression leave it its type too.
                        let text = self.text(&Template::detached(source, place.clone()))?;
                        let is_typed = ["as_bool", "as_number", "as_native"]
                            .iter()
                            .any(|filter| source.contains(filter))
                            || matches!(&*text, "True" | "False") && !source.contains(&text);
                        Ok(python::literal(&text)
                            .filter(|_| is_typed)
                            .unwrap_or(text.into()))
                    }
                }
            }
        }
    }

    /// Where in the template a range of its output came from. What a macro wrote comes from the call.
    pub fn origin(&self, template: &Template, output: std::ops::Range<usize>) -> Location {
        let traced = || {
            let rewritten = template.rewritten(self.watched()).ok()?;
            let environment = self.context.engine.environment(self.context.mode, false);
            let compiled = environment
                .template_from_named_str("", &rewritten.text)
                .ok()?;
            let (_, spans) = compiled
                .render_with_spans(Value::from_object(self.context.clone()))
                .ok()?;
            let span =
                spans.get(spans.partition_point(|span| span.output_range().end <= output.start))?;
            let source = match span.kind() {
                OutputSpanKind::Raw => {
                    let start =
                        span.source_range().start + (output.start - span.output_range().start);
                    start..start + output.len()
                }
                _ => span.source_range(),
            };
            Some(template.locate(rewritten.original(source.start)..rewritten.original(source.end)))
        };
        traced().unwrap_or_else(|| template.place())
    }

    fn watched(&self) -> bool {
        self.context.mode == Mode::Watch
    }

    /// The text of a template, or what it returns.
    fn run(&self, template: &Template) -> Result<Value> {
        self.run_with(template, None)
    }

    /// `stored` names the template in the environment, if it is compiled there once for all.
    fn run_with(&self, template: &Template, stored: Option<&str>) -> Result<Value> {
        let engine = &self.context.engine;
        let attempt = |explains| {
            let environment = engine.environment(self.context.mode, explains);
            let compiled = match stored {
                Some(name) => environment.get_template(name)?,
                None => environment
                    .template_from_named_str("", &template.rewritten(self.watched())?.text)?,
            };
            let rendered = compiled.render(Value::from_object(self.context.clone()));
            rendered
                .map(Value::from)
                .or_else(|error| Returned::value_of(&error).ok_or(error))
        };
        attempt(false).map_err(|error| {
            // Explaining prints the variables in use, which would count as inspecting them.
            let unexplained = error.kind() == ErrorKind::UndefinedError && !self.watched();
            let explained = if unexplained {
                attempt(true).err()
            } else {
                None
            };
            trace::diagnose(
                &explained.unwrap_or(error),
                template,
                &engine.globals().library,
                self.watched(),
            )
        })
    }
}

fn holds_jinja(value: &Value) -> bool {
    match value.kind() {
        ValueKind::String => value
            .as_str()
            .is_some_and(|text| text.contains("{{") || text.contains("{%") || text.contains("{#")),
        ValueKind::Map => value
            .downcast_object_ref::<Map>()
            .is_some_and(|map| map.values().any(holds_jinja)),
        ValueKind::Seq => value
            .downcast_object_ref::<Vec<Value>>()
            .is_some_and(|items| items.iter().any(holds_jinja)),
        _ => false,
    }
}
