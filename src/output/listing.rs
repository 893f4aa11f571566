//! The nodes of a stream, as its client is told of them.

use std::io::{self, Write};

use super::job::is_held_back_by;
use crate::dialect::{Barrier, Holding, NodeInRun, Runner, Sequel};
use crate::emit::on_one_line;
use crate::manifest::{Manifest, Node};
use crate::select::Selection;

/// What a run calls a node.
pub(super) struct Names {
    unique_id: String,
    label: String,
    is_test: bool,
    pub progress: String,
}

impl Names {
    pub fn of(node: &Node, at: usize, count: usize) -> Self {
        let kind = node.kind().name().replace('_', " ");
        let label = on_one_line(&node.label());
        Self {
            unique_id: node.unique_id(),
            progress: format!("[{}/{count}] {kind} {label}", at + 1),
            label,
            is_test: node.kind().is_test(),
        }
    }
}

/// What skips a script in a run that keeps going.
pub(super) struct Holders {
    /// The numbers of the scripts and barriers whose failure does.
    parents: Vec<usize>,
    /// Those that stand between the script before it and this one.
    barriers: Vec<Barrier>,
}

/// One for each script. The scripts' numbers count from 1, as the progress does, and the barriers'
/// are higher than those.
pub(super) fn holders_of(manifest: &Manifest, selection: &Selection) -> Vec<Holders> {
    let steps = &selection.steps;
    let mut holders = vec![];
    let mut numbers = vec![];
    let mut barriers = vec![];
    for (at, step) in steps.iter().enumerate() {
        let mut parents = vec![];
        for &awaited in &step.waits_for {
            let holds_back = match (step.node, steps[awaited].node) {
                (Some(node), Some(awaited)) => is_held_back_by(manifest, node, awaited),
                _ => true,
            };
            if holds_back {
                parents.push(numbers[awaited]);
            }
        }

        if step.node.is_some() {
            let barriers = std::mem::take(&mut barriers);
            holders.push(Holders { parents, barriers });
            numbers.push(holders.len());
        } else {
            let own = steps.len() + at;
            barriers.push(Barrier { own, parents });
            numbers.push(own);
        }
    }
    holders
}

/// `holders` is empty in a run that stops at its first failure.
pub(super) fn nodes_in_run<'a>(names: &'a [Names], holders: &'a [Holders]) -> Vec<NodeInRun<'a>> {
    let mut nodes = Vec::with_capacity(names.len());
    for (at, own) in names.iter().enumerate() {
        let holding = match holders.get(at) {
            Some(Holders { parents, barriers }) => Holding::FailureOf {
                own: at + 1,
                parents,
                barriers,
            },
            None => Holding::AnyFailure,
        };
        nodes.push(NodeInRun {
            unique_id: &own.unique_id,
            name: &own.label,
            is_test: own.is_test,
            progress: Some(&own.progress),
            holding,
            sequel: names
                .get(at + 1)
                .map_or(Sequel::End, |next| Sequel::Next(&next.unique_id)),
        });
    }
    nodes
}

/// Records what would be true if the first node failed. Each node that ends corrects that.
pub(super) fn list_nodes(
    out: &mut dyn Write,
    runner: &Runner,
    nodes: &[NodeInRun],
) -> io::Result<()> {
    const IN_ONE_STATEMENT: usize = 1000;
    let (Some(list), Some((first, others))) = (runner.list_nodes, nodes.split_at_checked(1)) else {
        return Ok(());
    };

    out.write_all(list(first, "error").as_bytes())?;
    for some in others.chunks(IN_ONE_STATEMENT) {
        out.write_all(list(some, "skipped").as_bytes())?;
    }
    Ok(())
}
