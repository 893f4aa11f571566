//! What the runners share whose clients stop at the first error.

use crate::dialect::{Dialect, Holding, NodeInRun, RunRecord, Sequel};

/// The message of a node from its start to its end.
const UNFINISHED: &str = "it failed or is still running; see the output of the run";

/// An engine's `record.sql`, with its `@days@` and `@unfinished@` filled in.
pub fn recording(template: &str, dialect: &dyn Dialect, record: &RunRecord) -> String {
    template
        .replace("@days@", &record.keep_days.to_string())
        .replace("@unfinished@", &dialect.literal(UNFINISHED))
}

/// What a session is told of a node as it starts.
pub struct Starting {
    /// The command that shows the progress, if any.
    pub progress: String,
    /// These three are literals.
    pub id: String,
    pub name: String,
    pub next: String,
    pub is_skipped: bool,
    pub is_alone: bool,
}

impl Starting {
    pub fn of(node: &NodeInRun, dialect: &dyn Dialect) -> Self {
        let announce = dialect.facts().client.announce;
        Self {
            progress: node.progress.map(announce).unwrap_or_default(),
            id: dialect.literal(node.unique_id),
            name: dialect.literal(node.name),
            next: match node.sequel {
                Sequel::Next(id) => dialect.literal(id),
                Sequel::Alone | Sequel::End => "null".to_owned(),
            },
            is_skipped: matches!(node.holding, Holding::Skipped),
            is_alone: node.sequel == Sequel::Alone,
        }
    }
}

/// A line for each node, with its id, its name and the status inside the two `brackets`.
pub fn entries(
    nodes: &[NodeInRun],
    status: &str,
    dialect: &dyn Dialect,
    brackets: [&str; 2],
) -> String {
    let [open, close] = brackets;
    let mut lines = vec![];
    for node in nodes {
        let id = dialect.literal(node.unique_id);
        let name = dialect.literal(node.name);
        lines.push(format!("\n  {open}{id}, {name}, '{status}'{close}"));
    }
    lines.join(",")
}
