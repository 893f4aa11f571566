//! What the user sees: messages, progress and the closing line.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::Outcome;
use super::arguments::{MessageFormat, Messages};
use crate::diagnostic::{Diagnostic, Diagnostics, Level};
use crate::dialect::Dialect;

/// A quicker compile shows no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Console {
    pub diagnostics: Diagnostics,
    /// Once it is known.
    pub dialect: OnceLock<&'static dyn Dialect>,
    messages: Messages,
    started: Instant,
    bar: Option<OnceLock<ProgressBar>>,
}

impl Console {
    pub fn new(messages: Messages) -> Self {
        let shows_bar = !messages.quiet
            && messages.message_format == MessageFormat::Text
            && io::stderr().is_terminal();
        Self {
            diagnostics: Diagnostics::default(),
            dialect: OnceLock::new(),
            messages,
            started: Instant::now(),
            bar: shows_bar.then(OnceLock::new),
        }
    }

    pub fn progress(&self, done: usize, total: usize) {
        if let Some(bar) = self
            .bar
            .as_ref()
            .filter(|_| self.started.elapsed() > PATIENCE)
        {
            let style = || {
                ProgressStyle::with_template("Compiling [{bar:30}] {pos}/{len}")
                    .map_or(ProgressStyle::default_bar(), |style| {
                        style.progress_chars("=> ")
                    })
            };
            let bar = bar.get_or_init(|| ProgressBar::no_length().with_style(style()));
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }

    fn is_error(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.is_error() || self.messages.warn_error && diagnostic.level == Level::Warning
    }

    /// Stops the command if there is an error so far.
    pub fn checkpoint(&self) -> Outcome<()> {
        if self.diagnostics.any(|diagnostic| self.is_error(diagnostic)) {
            Err(None)
        } else {
            Ok(())
        }
    }

    /// Prints the messages so far, and returns them.
    pub fn flush(&self) -> Vec<Diagnostic> {
        self.bar
            .iter()
            .filter_map(OnceLock::get)
            .for_each(ProgressBar::finish_and_clear);
        let raised = |it: Diagnostic| {
            if !it.is_error() && self.is_error(&it) {
                it.with_level(Level::Error)
            } else {
                it
            }
        };
        let all: Vec<Diagnostic> = self.diagnostics.take().into_iter().map(raised).collect();
        all.iter().for_each(|diagnostic| self.show(diagnostic));
        all
    }

    fn show(&self, diagnostic: &Diagnostic) {
        if diagnostic.is_error() || !self.messages.quiet {
            let text = if self.messages.message_format == MessageFormat::Json {
                diagnostic.to_json().to_string()
            } else {
                diagnostic.to_text()
            };
            let _ = anstream::stderr().write_all((text + "\n").as_bytes());
        }
    }

    pub fn finish(&self, summary: &str) {
        self.flush();
        self.show(&Diagnostic::new(
            Level::Info,
            format!("{summary} in {:.2} s", self.started.elapsed().as_secs_f64()),
        ));
    }

    /// Prints the errors. Returns whether one is bad usage or I/O.
    pub fn fail(&self) -> bool {
        let all = self.flush();
        let errors = all
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
            .count();
        let nodes = all
            .iter()
            .flat_map(|diagnostic| &diagnostic.nodes)
            .collect::<rustc_hash::FxHashSet<_>>()
            .len();
        let among = if nodes > 1 {
            format!(" in {nodes} nodes")
        } else {
            String::new()
        };
        self.show(&Diagnostic::new(
            Level::Info,
            format!("Stopped by {}{among}", counted(errors, "error")),
        ));
        all.iter()
            .any(|diagnostic| diagnostic.level == Level::Fatal)
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Writes to standard output. A reader that has left is no error.
pub fn print(
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> crate::diagnostic::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 18, io::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Diagnostic::fatal(format!(
            "cannot write the output: {error}"
        ))),
        _ => Ok(()),
    }
}
