//! delsert compiles an unchanged dbt project into self-contained SQL scripts. It never opens a database connection.
//!
//! ```text
//! files -> Project -> Manifest -> Selection -> Compiled -> Plan -> Scripts -+-> directory
//!                                                                           +-> stream
//!                                                       snapshots -> diff <-+
//! ```

pub mod catalog;
pub mod cli;
pub mod compile;
pub mod diagnostic;
pub mod dialect;
pub mod diff;
pub mod emit;
pub mod ir;
pub mod jinja;
pub mod limits;
pub mod live;
pub mod manifest;
pub mod options;
pub mod output;
pub mod plan;
pub mod project;
pub mod seed;
pub mod select;
pub mod sql;
pub mod variables;

use std::sync::Arc;

use rayon::prelude::*;

use catalog::Catalog;
use compile::{Progress, Wanted};
use diagnostic::{Diagnostics, Result};
use emit::Emitted;
use manifest::Manifest;
use options::Options;
use project::Project;
use select::Selection;

/// Reads the project and finds its nodes.
pub fn load(options: &Options, diagnostics: &Diagnostics) -> Result<Arc<Manifest>> {
    let project = Project::load(options, diagnostics)?;
    Manifest::build(project, options, diagnostics).map(Arc::new)
}

/// The catalog that the options name, or the project's own if it has one.
pub fn read_catalog(manifest: &Manifest, options: &Options) -> Result<Arc<Catalog>> {
    let folders = [Some(&options.project_dir), options.working_dir.as_ref()]
        .into_iter()
        .flatten();
    let path = options.catalog.clone().or_else(|| {
        folders
            .map(|folder| folder.join(catalog::DEFAULT_FILE))
            .find(|path| path.is_file())
    });
    path.map_or(Ok(Catalog::default()), |path| {
        Catalog::read(&path, manifest.dialect.syntax(), &manifest.profile.schema)
    })
    .map(Arc::new)
}

/// The script of each selected node that compiles, in the selection's order, and what a probe could tell the compile.
pub fn scripts(
    manifest: &Arc<Manifest>,
    selection: &Selection,
    catalog: &Arc<Catalog>,
    options: &Options,
    diagnostics: &Diagnostics,
    progress: Progress,
) -> (Vec<Emitted>, Wanted) {
    let (compiled, wanted) =
        compile::compile(manifest, selection, catalog, options, diagnostics, progress);
    let selected = selection.by_node(manifest);
    let script = |compiled: compile::Compiled| {
        let node = &manifest[compiled.id];
        let plan = plan::plan(&compiled, manifest, &selected, options);
        plan.and_then(|plan| emit::emit(compiled, plan, manifest, options.clock))
            .map_err(|error| error.at(node.place.clone()).stops(node.label()))
    };
    (
        compiled
            .into_par_iter()
            .filter_map(|compiled| diagnostics.keep(script(compiled)))
            .collect(),
        wanted,
    )
}
