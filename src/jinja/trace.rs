//! A template's error as a message at the user's line, with the chain of macro calls.

use std::error::Error as _;

use minijinja::{Error, ErrorKind};

use super::engine::IMPORTER_NAME;
use super::python::FILTER_NAMES;
use super::rewrite::Watching;
use super::{Library, Template};
use crate::diagnostic::{Diagnostic, Location};
use crate::limits::{JINJA_NESTING, JINJA_STEPS};

/// The most calls that one message lists.
const CALLS_SHOWN: usize = 8;

/// A place in a template that was running when the error arose.
struct Frame<'a> {
    /// The macro that holds the place. It is `None` in the template that was rendered.
    macro_name: Option<&'a str>,
    place: Location,
}

/// Describes an error that arose while `top` was rendered.
pub(super) fn diagnose(
    error: &Error,
    top: &Template,
    library: &Library,
    watching: Watching,
) -> Diagnostic {
    let frames = frames(error, top, library, watching);
    let mut diagnostic = cause(error, library);

    // A cause with a place of its own, such as a field of the profile, keeps that place.
    if diagnostic.location.is_some()
        && let Some(outermost) = frames.last()
    {
        return diagnostic.note("needed here", Some(outermost.place.clone()));
    }

    diagnostic = diagnostic.at(match frames.first() {
        Some(innermost) => innermost.place.clone(),
        None => top.place(),
    });
    for (depth, (callee, caller)) in frames.iter().zip(frames.iter().skip(1)).enumerate() {
        let is_outermost = depth + 2 == frames.len();
        if depth < CALLS_SHOWN || is_outermost {
            let note = format!(
                "in `{}`, called here",
                callee.macro_name.unwrap_or("caller")
            );
            diagnostic = diagnostic.note(note, Some(caller.place.clone()));
        }
    }
    diagnostic
}

/// The places that led to the error, innermost first. A recursion shows each place once, and
/// dbt's own macros are left out, since the user cannot change them.
fn frames<'a>(
    error: &Error,
    top: &Template,
    library: &'a Library,
    watching: Watching,
) -> Vec<Frame<'a>> {
    let mut frames: Vec<Frame> = vec![];
    for error in chain(error).into_iter().rev() {
        let Some(id) = error.name().filter(|name| *name != IMPORTER_NAME) else {
            continue;
        };
        let called = library.by_id(id);
        if called.is_some_and(|called| called.is_built_in()) {
            continue;
        }

        let template = called.map_or(top, |called| &called.template);
        let place = locate(error, template, watching);
        let is_repeated = frames
            .iter()
            .any(|seen| seen.place.file.path == place.file.path && seen.place.span == place.span);
        if !is_repeated {
            let macro_name = called.map(|called| called.name.as_str());
            frames.push(Frame { macro_name, place });
        }
    }
    frames
}

/// The error and those that it wraps, outermost first.
fn chain(mut error: &Error) -> Vec<&Error> {
    let mut chain = vec![error];
    while let Some(inner) = error.source().and_then(|source| source.downcast_ref()) {
        chain.push(inner);
        error = inner;
    }
    chain
}

fn locate(error: &Error, template: &Template, watching: Watching) -> Location {
    let line = error.line().unwrap_or(1);
    let Ok(rewritten) = template.rewritten(watching) else {
        return template.locate_line(line);
    };
    if let Some(range) = error.range() {
        return template.locate(rewritten.original(range));
    }

    let start = rewritten.original_of_line(line);
    let before = template.source().bytes().take(start);
    let line = template.locate_line(1 + before.filter(|&byte| byte == b'\n').count());

    // The failure of a `call` block comes with only the line of its `endcall`.
    for block in &rewritten.call_blocks {
        let end = template.locate(block.end..block.end);
        if line.span.contains(&end.span.start) {
            return template.locate(block.call.clone());
        }
    }
    line
}

/// What went wrong, without the place.
pub(super) fn cause(error: &Error, library: &Library) -> Diagnostic {
    let error = chain(error).pop().unwrap_or(error);
    if let Some(source) = error.source()
        && let Some(carried) = source.downcast_ref::<Diagnostic>()
    {
        return carried.clone();
    }

    let Some(name) = unknown_name(error) else {
        return Diagnostic::error(message(error));
    };
    let missing = |what: &str| Diagnostic::error(format!("there is no {what} named `{name}`"));
    match error.kind() {
        ErrorKind::UnknownFunction => missing("macro or function").suggest(name, library.names()),
        ErrorKind::UnknownFilter => missing("filter").suggest(name, FILTER_NAMES.split(' ')),
        ErrorKind::UnknownTest => missing("Jinja test"),
        _ => Diagnostic::error(message(error)),
    }
}

/// The name in a text of minijinja's such as "filter uper is unknown".
fn unknown_name(error: &Error) -> Option<&str> {
    let subject = error.detail()?.strip_suffix(" is unknown")?;
    subject.rsplit(' ').next()
}

/// minijinja's error in our words.
pub(super) fn message(error: &Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => {
            format!("this template does more than {JINJA_STEPS} steps of work")
        }
        (ErrorKind::InvalidOperation, Some(detail)) => detail.to_owned(),
        (ErrorKind::SyntaxError, Some(detail)) if detail.contains("recursion") => {
            format!(
                "blocks and expressions nest more than {JINJA_NESTING} deep, \
                 where a bracket counts twice"
            )
        }
        (ErrorKind::SyntaxError, Some(detail)) => format!("invalid Jinja: {detail}"),
        (kind, Some(detail)) => {
            let summary = detail.split(" (from ").next().unwrap_or(detail);
            format!("{kind}: {summary}")
        }
        (kind, None) => kind.to_string(),
    }
}
