//! A template's error as a message at the user's line, with the chain of macro calls.

use minijinja::{Error, ErrorKind};

use super::{Library, Template};
use crate::diagnostic::{Diagnostic, Location};
use crate::limits;

/// The most calls that one message lists.
const CALLS_SHOWN: usize = 8;

/// The error and those that it wraps, outermost first.
fn chain(error: &Error) -> Vec<&Error> {
    std::iter::successors(Some(error), |error| {
        std::error::Error::source(*error)?.downcast_ref()
    })
    .collect()
}

/// What went wrong, without the place.
pub(super) fn cause(error: &Error, library: &Library) -> Diagnostic {
    let error = chain(error).pop().unwrap_or(error);
    if let Some(own) =
        std::error::Error::source(error).and_then(|source| source.downcast_ref::<Diagnostic>())
    {
        return own.clone();
    }
    match error
        .detail()
        .filter(|_| error.kind() == ErrorKind::UnknownFunction)
        .and_then(|detail| detail.split(' ').next())
    {
        Some(name) => Diagnostic::error(format!("there is no macro or function named `{name}`"))
            .suggest(name, library.names()),
        None => Diagnostic::error(message(error)),
    }
}

pub(super) fn diagnose(
    error: &Error,
    top: &Template,
    library: &Library,
    watched: bool,
) -> Diagnostic {
    // Innermost first. dbt's own macros are no place to send the user.
    let mut frames: Vec<(Option<&str>, Location)> = vec![];
    for error in chain(error)
        .iter()
        .rev()
        .filter(|error| error.name().is_some())
    {
        let called = error.name().and_then(|id| library.by_id(id));
        let place = locate(
            error,
            called.map_or(top, |called| &called.template),
            watched,
        );
        let repeated = frames
            .iter()
            .any(|(_, seen)| seen.file.path == place.file.path && seen.span == place.span);
        if !repeated && called.is_none_or(|called| !called.is_built_in()) {
            frames.push((called.map(|called| called.name.as_str()), place));
        }
    }
    let mut diagnostic = cause(error, library);
    if let (Some(_), Some((_, call))) = (&diagnostic.location, frames.last()) {
        return diagnostic.note("needed here", Some(call.clone()));
    }
    diagnostic = diagnostic.at(frames
        .first()
        .map_or_else(|| top.place(), |(_, place)| place.clone()));
    for (index, pair) in frames.windows(2).enumerate() {
        if index < CALLS_SHOWN || index + 2 == frames.len() {
            diagnostic = diagnostic.note(
                format!("in `{}`, called here", pair[0].0.unwrap_or("caller")),
                Some(pair[1].1.clone()),
            );
        }
    }
    diagnostic
}

pub(super) fn message(error: &Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => format!(
            "this template does more than {} steps of work",
            limits::JINJA_STEPS
        ),
        (ErrorKind::InvalidOperation, Some(detail)) => detail.to_owned(),
        (ErrorKind::SyntaxError, Some(detail)) if detail.contains("recursion") => {
            format!(
                "blocks and expressions nest more than {} deep",
                limits::JINJA_NESTING
            )
        }
        (ErrorKind::SyntaxError, Some(detail)) => format!("invalid Jinja: {detail}"),
        (kind, Some(detail)) => format!(
            "{kind}: {}",
            detail.split(" (from ").next().unwrap_or(detail)
        ),
        (kind, None) => kind.to_string(),
    }
}

fn locate(error: &Error, template: &Template, watched: bool) -> Location {
    match (error.range(), template.rewritten(watched)) {
        (Some(range), Ok(rewritten)) => {
            template.locate(rewritten.original(range.start)..rewritten.original(range.end))
        }
        _ => template.locate_line(error.line().unwrap_or(1)),
    }
}
