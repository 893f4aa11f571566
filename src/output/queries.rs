//! Bare queries: their files in the target directory, and the one that `show` prints.

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::folder::File;
use crate::compile::BareQuery;
use crate::emit::SIGNATURE;
use crate::manifest::{Manifest, Node};

/// It is hidden, so that a glob for scripts passes it by.
const FOLDER: &str = ".queries";

pub(super) fn path(node: &Node, is_incremental: bool) -> String {
    let stem = node.script_path.strip_suffix(".sql").unwrap_or_default();
    let ending = if is_incremental {
        "incremental.sql"
    } else {
        "sql"
    };
    [FOLDER, "/", stem, ".", ending].concat()
}

/// Where two queries have one path, the first gets it. That is no reason to stop a compile.
pub(super) fn files<'a>(manifest: &Manifest, queries: &'a [BareQuery]) -> Vec<File<'a>> {
    let mut taken = FxHashSet::with_capacity_and_hasher(queries.len(), FxBuildHasher);
    let mut files = Vec::with_capacity(queries.len());
    for query in queries {
        let path = path(&manifest[query.id], query.is_incremental);
        let file = File::new(&path, |out| {
            writeln!(out, "-- {SIGNATURE}.\n{}", query.sql.as_str())
        });
        if taken.insert(path) {
            files.push(file);
        }
    }
    files
}

/// The query for the engine's client, after whatever its session needs to run it.
pub fn query_in_session(manifest: &Manifest, query: &BareQuery) -> String {
    let dialect = manifest.dialect;
    let mut read = manifest.stored_inputs(query.id);
    if query.is_incremental {
        read.push(query.id);
    }
    let mut schemas = read
        .iter()
        .map(|&id| manifest[id].read_relation().schema.as_str());

    let mut text = dialect.connect(&manifest.profile.session, &mut schemas);
    for statement in &query.header {
        text += &format!("{statement};\n");
    }
    format!(
        "{text}{}\n{}",
        query.sql.as_str(),
        dialect.end_of_last_query()
    )
}
