//! The script of `delsert source freshness`, which only reads.

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::standard;
use crate::ir::Freshness;
use crate::manifest::{Kind, Manifest};
use crate::select::Selection;

/// A script that prints a line for each of the sources, and then fails if any is too old.
pub fn freshness(
    manifest: &Manifest,
    selection: &Selection,
    sources: &[Freshness],
) -> Result<String> {
    let dialect = manifest.dialect;
    let Some(words) = dialect.freshness() else {
        let name = dialect.facts().name;
        let error = Diagnostic::error(format!(
            "delsert does not have `source freshness` on {name}"
        ));
        return Err(error.help("use dbt for it"));
    };

    let session = &manifest.profile.session;
    let nodes = selection.nodes.iter().map(|&id| &manifest[id]);
    let mut schemas = nodes
        .filter(|node| node.kind() == Kind::Source)
        .map(|node| node.relation.schema.as_str());
    let mut script = [
        dialect.facts().client.preamble,
        &dialect.connect(session, &mut schemas),
        words.begin,
        &dialect.probe_session(session),
    ]
    .concat();

    for source in sources {
        script += "\n";
        script += &standard::report_freshness(dialect, words, source);
    }
    Ok(script + "\n" + &(words.end)())
}
