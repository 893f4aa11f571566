//! What the runners share whose clients stop at the first error.

use crate::dialect::{Dialect, Holding, NodeInRun, RunRecord, Runner, Sequel};

/// A runner that tells its client nothing. An engine's own takes from it the fields that it has no
/// use for, which are mostly those for going on after an error.
pub const SILENT: Runner = Runner {
    open: |_| String::new(),
    list_nodes: None,
    needs_kept_verdict: false,
    before_node: |_| String::new(),
    around_script: ["", ""],
    around_statement: ["", ""],
    after_node: "",
    around_nodes: ["", ""],
    close_single: "",
    unreported: "",
    failed_in_gate: "",
    screening: None,
};

/// The message of a node from its start to its end.
const UNFINISHED: &str = "it failed or is still running; see the output of the run";

/// An engine's `record.sql`, with its `@days@` and `@unfinished@` filled in.
pub fn recording(template: &str, dialect: &dyn Dialect, record: &RunRecord) -> String {
    template
        .replace("@days@", &record.keep_days.to_string())
        .replace("@unfinished@", &dialect.literal(UNFINISHED))
}

/// The command with which the clients of DuckDB and SQLite show a line.
pub fn print_command(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!(".print \"{escaped}\"\n")
}

/// The command that shows the node's progress, or nothing if it has none.
pub fn progress(node: &NodeInRun, dialect: &dyn Dialect) -> String {
    let announce = dialect.facts().client.announce;
    node.progress.map(announce).unwrap_or_default()
}

/// What a session is told of a node as it starts.
pub struct NodeValues {
    /// The node's id, as a literal.
    pub id: String,
    /// Its name, as a literal.
    pub name: String,
    /// The id of the session's next node as a literal, or NULL.
    pub next: String,
    pub is_skipped: bool,
}

impl NodeValues {
    pub fn of(node: &NodeInRun, dialect: &dyn Dialect) -> Self {
        Self {
            id: dialect.literal(node.unique_id),
            name: dialect.literal(node.name),
            next: match node.sequel {
                Sequel::Next(id) => dialect.literal(id),
                Sequel::Alone | Sequel::End => "null".to_owned(),
            },
            is_skipped: matches!(node.holding, Holding::Skipped),
        }
    }
}

/// The node's progress, and its row of the record if no list of the session's nodes has made that.
pub fn introduction(node: &NodeInRun, dialect: &dyn Dialect) -> String {
    let mut text = progress(node, dialect);
    let runner = dialect.facts().client.runner.as_ref();
    if node.sequel == Sequel::Alone
        && let Some(list_nodes) = runner.and_then(|it| it.list_nodes)
    {
        text += &list_nodes(std::slice::from_ref(node), "error");
    }
    text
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
