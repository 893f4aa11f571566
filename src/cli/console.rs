//! What the user sees: messages, progress and the closing line.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::{MessageFormat, Messages};
use super::{Outcome, Stop, summary};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result};
use crate::dialect::Dialect;

/// A compile that is quicker than this shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_secs(1);
const OUTPUT_BUFFER_BYTES: usize = 256 << 10;

pub(super) struct Console {
    /// The messages that have not been printed yet.
    pub diagnostics: Diagnostics,
    /// Set once the project is loaded, so that a failure can be written for the right client.
    pub dialect: OnceLock<&'static dyn Dialect>,
    pub messages: Messages,
    started: Instant,
    shows_progress: bool,
    bar: OnceLock<ProgressBar>,
}

impl Console {
    pub fn new(messages: Messages) -> Self {
        let shows_progress = !messages.quiet
            && messages.message_format == MessageFormat::Text
            && io::stderr().is_terminal();

        Self {
            diagnostics: Diagnostics::default(),
            dialect: OnceLock::new(),
            messages,
            started: Instant::now(),
            shows_progress,
            bar: OnceLock::new(),
        }
    }

    /// What a compile calls to say how many of its nodes are done.
    pub fn progress(&self) -> impl Fn(usize, usize) + Sync {
        |done, total| self.show_progress(done, total)
    }

    fn show_progress(&self, done: usize, total: usize) {
        if self.shows_progress && self.started.elapsed() > PROGRESS_DELAY {
            let bar = self.bar.get_or_init(progress_bar);
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }

    pub fn stop_on_errors(&self) -> Outcome<()> {
        if self
            .diagnostics
            .any(|it| it.is_error() || self.is_raised(it))
        {
            return Err(Stop::EarlierErrors);
        }
        Ok(())
    }

    /// Prints the messages so far, and returns them.
    pub fn flush(&self) -> Vec<Diagnostic> {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }

        let mut flushed = vec![];
        for mut diagnostic in self.diagnostics.take() {
            if self.is_raised(&diagnostic) {
                diagnostic = diagnostic.with_level(Level::Error);
            }
            self.show(&diagnostic);
            flushed.push(diagnostic);
        }
        flushed
    }

    /// Prints the messages, and the closing line of a command that succeeded.
    pub fn finish(&self, summary: &str) {
        self.flush();
        let seconds = self.started.elapsed().as_secs_f64();
        self.show(&Diagnostic::new(
            Level::Info,
            format!("{summary} in {seconds:.2} s"),
        ));
    }

    /// Prints the messages, and the closing line of a command that failed. Returns the messages.
    pub fn fail(&self) -> Vec<Diagnostic> {
        let flushed = self.flush();
        let errors = summary::errors(&flushed);
        self.show(&Diagnostic::new(
            Level::Info,
            format!("Stopped by {errors}"),
        ));
        flushed
    }

    /// Whether `--warn-error` makes an error of it. Unlike the project's flag, it also raises the
    /// warnings that dbt does not give.
    fn is_raised(&self, diagnostic: &Diagnostic) -> bool {
        self.messages.warn_error && diagnostic.level == Level::Warning
    }

    fn show(&self, diagnostic: &Diagnostic) {
        if self.messages.quiet && !diagnostic.is_error() {
            return;
        }

        let text = match self.messages.message_format {
            MessageFormat::Text => diagnostic.to_text(),
            MessageFormat::Json => diagnostic.to_json().to_string(),
        };
        // If standard error is closed, there is nowhere left to say so.
        let _ = anstream::stderr().write_all((text + "\n").as_bytes());
    }
}

fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("Compiling [{bar:30}] {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style.progress_chars("=> "))
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub(super) fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout().lock());
    match content(&mut out).and_then(|()| out.flush()) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(error) => Err(Diagnostic::fatal(format!(
            "cannot write the output: {error}"
        ))),
    }
}

pub(super) fn print_text(text: &str) -> Result<()> {
    print(|out| out.write_all(text.as_bytes()))
}
