//! The nodes of a stream, as its client is told of them.

use std::io::{self, Write};

use crate::dialect::{Holding, NodeInRun, Runner, Sequel};
use crate::emit::on_one_line;
use crate::manifest::Node;

/// What a run calls a node.
pub(super) struct Names {
    unique_id: String,
    label: String,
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
        }
    }
}

/// `holders` is empty in a run that stops at its first failure.
pub(super) fn nodes_in_run<'a>(
    names: &'a [Names],
    holders: &'a [Vec<usize>],
) -> Vec<NodeInRun<'a>> {
    let mut nodes = vec![];
    for (at, own) in names.iter().enumerate() {
        let holding = match holders.get(at) {
            Some(parents) => Holding::FailureOf {
                own: at + 1,
                parents,
            },
            None => Holding::AnyFailure,
        };
        nodes.push(NodeInRun {
            unique_id: &own.unique_id,
            name: &own.label,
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
