//! The phrases of a command's closing line.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::manifest::Kind;
use crate::output::Changes;
use crate::pipeline::Scripts;

const NOUNS: [(Kind, &str); 7] = [
    (Kind::Model, "model"),
    (Kind::Seed, "seed"),
    (Kind::Snapshot, "snapshot"),
    (Kind::Function, "function"),
    (Kind::Test, "test"),
    (Kind::UnitTest, "unit test"),
    (Kind::Operation, "hook"),
];

/// Such as `1 seed` or `8 tests`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// Such as `3 models, 1 seed, 8 tests`.
pub(super) fn nodes(scripts: &Scripts) -> String {
    let mut counts = vec![];
    for (kind, noun) in NOUNS {
        let count = scripts.iter().filter(|it| it.node.kind() == kind).count();
        if count > 0 {
            counts.push(counted(count, noun));
        }
    }

    if counts.is_empty() {
        return "nothing".into();
    }
    counts.join(", ")
}

/// Such as `target/postgres (2 files written, 9 unchanged)`.
pub(super) fn files(dir: &Path, changes: &Changes) -> String {
    let written = counted(changes.written, "file");
    let mut counts = format!("{written} written, {} unchanged", changes.unchanged);
    if changes.removed > 0 {
        counts += &format!(", {} removed", changes.removed);
    }

    let dir = dir.strip_prefix(".").unwrap_or(dir);
    format!("{} ({counts})", dir.display())
}

/// Such as `2 errors in 5 nodes`.
pub(super) fn errors(diagnostics: &[Diagnostic]) -> String {
    let count = diagnostics.iter().filter(|it| it.is_error()).count();
    let nodes: FxHashSet<&String> = diagnostics.iter().flat_map(|it| &it.nodes).collect();

    let mut phrase = counted(count, "error");
    if nodes.len() > 1 {
        phrase += &format!(" in {} nodes", nodes.len());
    }
    phrase
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removed_files_are_told_only_if_there_are_any() {
        let dir = Path::new("./target");
        let mut changes = Changes {
            written: 1,
            unchanged: 0,
            removed: 0,
        };
        assert_eq!(files(dir, &changes), "target (1 file written, 0 unchanged)");

        changes.written = 0;
        changes.removed = 2;
        assert_eq!(
            files(dir, &changes),
            "target (0 files written, 0 unchanged, 2 removed)"
        );
    }

    #[test]
    fn each_stopped_node_counts_once_and_warnings_do_not_count() {
        let error_in = |node: &str| Diagnostic::error("wrong").stops(node.into());

        assert_eq!(
            errors(&[Diagnostic::warning("odd"), error_in("a")]),
            "1 error"
        );
        assert_eq!(
            errors(&[error_in("a"), error_in("a"), error_in("b")]),
            "3 errors in 2 nodes"
        );
    }
}
