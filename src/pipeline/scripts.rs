//! What a compile gives: its scripts, or the reasons why there are none.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use super::Run;
use crate::compile::{BareQuery, WrongName};
use crate::diagnostic::Diagnostic;
use crate::emit::{self, Emitted};
use crate::manifest::Node;
use crate::output::{self, Changes, Compilation, Stream};

/// The scripts of one compile, in an order in which they can run.
pub struct Scripts {
    pub(crate) run: Run,
    pub(crate) emitted: Vec<Emitted>,
    pub(crate) queries: Vec<BareQuery>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Only a review has them: the names that would stop any other compile.
    pub(crate) wrong_names: Vec<WrongName>,
}

impl Scripts {
    /// The name of the dialect that they are written in.
    pub fn dialect(&self) -> &'static str {
        self.run.manifest.dialect.facts().name
    }

    /// The compile's warnings, and what its templates printed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// `runtime.sql`, which has to run before the scripts. `None` if they need no runtime.
    pub fn runtime(&self) -> Option<String> {
        emit::runtime(&self.run.manifest, &self.emitted)
    }

    /// Each script, after those that it has to wait for.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Script<'_>> {
        self.emitted.iter().map(|emitted| Script {
            node: &self.run.manifest[emitted.compiled.id],
            emitted,
        })
    }

    /// Writes the whole run, as `delsert compile --stdout` does.
    pub fn write_stream(&self, out: &mut dyn Write, stream: Stream) -> io::Result<()> {
        output::write_stream(out, self.compilation(), stream)
    }

    /// Brings a folder up to date, as `delsert compile` does with `target/<dialect>`. It gets a
    /// file for each script, and `run.sql`, `Makefile` and `manifest.json` to run them by.
    pub fn write_directory(&self, dir: &Path) -> Result<Changes, Diagnostic> {
        output::write_directory(dir, self.compilation(), &self.queries, None)
    }

    pub(crate) fn compilation(&self) -> Compilation<'_> {
        Compilation {
            manifest: &self.run.manifest,
            selection: &self.run.selection,
            options: &self.run.options,
            scripts: &self.emitted,
        }
    }
}

impl fmt::Debug for Scripts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The script of one model, seed, snapshot, test or hook.
#[derive(Clone, Copy)]
pub struct Script<'a> {
    pub(crate) node: &'a Node,
    emitted: &'a Emitted,
}

impl<'a> Script<'a> {
    /// dbt's id of the node, such as `model.shop.orders`.
    pub fn unique_id(&self) -> String {
        self.node.unique_id()
    }

    /// Its place in the target directory, such as `models/orders.sql`.
    pub fn path(&self) -> &'a str {
        self.node.script_path.as_str()
    }

    /// Writes the SQL, which any runner can send once [the runtime](Scripts::runtime) is there. A
    /// seed's rows are read only now.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.emitted.write_to(out, None)
    }
}

impl fmt::Debug for Script<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Script").field(&self.path()).finish()
    }
}

/// Why a project did not compile. It displays as one line for each error.
#[derive(Debug)]
pub struct Failure {
    /// All that the compile had to say, with the errors last.
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let errors = self.diagnostics.iter().filter(|it| it.is_error());

        for (at, error) in errors.enumerate() {
            if at > 0 {
                writeln!(f)?;
            }
            if let Some(location) = &error.location {
                let (line, column) = location.line_and_column();
                write!(f, "{}:{line}:{column}: ", location.file.path)?;
            }
            write!(f, "{error}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}
