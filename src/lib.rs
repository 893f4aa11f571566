//! delsert compiles an unchanged dbt project into SQL scripts. It never opens a database
//! connection.
//!
//! ```text
//! files -> Project -> Manifest -> Selection -> Compiled -> Plan -> Scripts -+-> directory
//!                                                                           +-> stream
//!                                                       snapshots -> diff <-+
//! ```
//!
//! [`compile()`] takes a project from its files to its [`Scripts`], as the [`Options`] ask. What
//! is wrong with the project comes back as [`Diagnostic`]s, each with its file and line.
//!
//! # Examples
//!
//! Compile a project, and write the run as one stream for the engine's client:
//!
//! ```
//! use delsert::{Options, Stream};
//!
//! let options = Options {
//!     target: Some("duckdb".into()),
//!     ..Options::for_project("fixtures/purchase_history")
//! };
//! let scripts = delsert::compile(options)?;
//!
//! let paths: Vec<&str> = scripts.iter().map(|script| script.path()).collect();
//! assert_eq!(paths, ["models/full_sample_purchase_history.sql"]);
//!
//! let mut sql = Vec::new();
//! scripts.write_stream(&mut sql, Stream::ForClient)?;
//! assert!(String::from_utf8(sql)?.contains("delete from"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A compile that fails gives all of its errors, and no script:
//!
//! ```
//! let options = delsert::Options {
//!     target: Some("staging".into()),
//!     ..delsert::Options::for_project("fixtures/purchase_history")
//! };
//! let failure = delsert::compile(options).unwrap_err();
//!
//! assert!(failure.diagnostics[0].message.contains("staging"));
//! ```

// docs/architecture.md gives the job of each module, and the order in which they may import.
mod catalog;
pub mod cli;
mod compile;
mod diagnostic;
mod dialect;
mod diff;
mod emit;
#[cfg(test)]
mod fuzz;
mod ir;
mod jinja;
mod limits;
mod lineage;
mod live;
mod machine;
mod manifest;
mod options;
mod output;
mod pipeline;
mod plan;
mod project;
mod resolve;
mod seed;
mod select;
mod settings;
mod sql;

pub use diagnostic::{Details, Diagnostic, Level, Location, SourceFile};
pub use dialect::names as dialects;
pub use options::{Clock, Criteria, Indirect, Inputs, Operation, Options, Sample, Show};
pub use output::{Changes, Stream};
pub use pipeline::{Failure, Script, Scripts};

use diagnostic::Diagnostics;
use pipeline::{Baseline, Run};

/// Compiles the selected nodes of a project. It reads the project's files, and writes none.
///
/// A `state:` selector compares with the snapshots in the project's `sql-snapshots` folder.
pub fn compile(options: Options) -> Result<Scripts, Failure> {
    let diagnostics = Diagnostics::default();

    let compiled = pipeline::with_large_stacks(|| {
        let manifest = pipeline::load(&options, &diagnostics)?;
        let run = Run::select(manifest, options, Baseline::default(), &diagnostics)?;
        run.compile(&diagnostics, pipeline::NO_PROGRESS)
    });

    match compiled.flatten() {
        Ok(scripts) if !diagnostics.any(Diagnostic::is_error) => Ok(Scripts {
            diagnostics: diagnostics.take(),
            ..scripts
        }),
        failed => {
            diagnostics.extend(failed.err());
            Err(Failure {
                diagnostics: diagnostics.take(),
            })
        }
    }
}
