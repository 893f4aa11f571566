//! The list of a compile's nodes, from which `plan.awk` writes the rules of a run.

use std::io::{self, Write};

use super::round::{Turn, name_of_substitute};
use super::{goals, screens, shell_word};
use crate::dialect::{Holding, NodeInRun, Sequel};
use crate::emit::{Appends, SIGNATURE, on_one_line};
use crate::manifest::{Kind, Node, NodeId, Phase};
use crate::output::job::{Job, Run, RuntimeJob, share_a_phase};
use crate::sql::RelationKind;

const COLUMNS: &str =
    "goal\tname, a goal too\trole\twaits for\targuments of its recipe\tcommands to skip it";

pub fn write(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    writeln!(out, "# {SIGNATURE}.\n# {COLUMNS}")?;

    if let Some(runtime) = &run.runtime {
        let script = runtime.name_in_run();
        let goal = RuntimeJob::PATH;
        let arguments = format!("runtime {script} - runtime ''");
        writeln!(out, "{goal}\t\truntime\t\t{arguments}\t''")?;
    }

    let nodes: Vec<&Node> = run.order.iter().map(|&id| &run.manifest[id]).collect();
    let labels: Vec<_> = nodes.iter().map(|it| (it.kind(), it.label())).collect();
    let goals = goals::of(&labels);

    let mut jobs = run.jobs.iter().peekable();
    for (at, readers) in readers(run).iter().enumerate() {
        let id = run.order[at];
        let node = nodes[at];
        let name = if goals::is_fit(&node.name) {
            node.name.as_str()
        } else {
            ""
        };
        let awaited = awaited(run, at, &goals).join(" ");
        write!(out, "{}\t{name}\t{}\t{awaited}\t", goals[at], role(node))?;

        let turn = run.staged.and_then(|it| it.turns.get(&id));
        let job = jobs.next_if(|job| job.id == id);
        write_arguments(out, run, id, job, turn, readers)?;
        write!(out, "\t{}", before_node(run, id, Holding::Skipped))?;

        // A node that starts takes back that a hook at the end is done.
        let may_run_again = job.is_some() && node.is_hook(Phase::RunEnd);
        let is_idle = match turn {
            Some(Turn::Done(_)) => !may_run_again,
            turn => matches!(turn, Some(Turn::Waits)),
        };
        writeln!(out, "{}", if is_idle { "\tidle" } else { "" })?;
    }
    screens::write(out, run, &goals)
}

fn role(node: &Node) -> &'static str {
    if node.is_hook(Phase::RunStart) {
        "start"
    } else if node.is_hook(Phase::RunEnd) {
        "end"
    } else if node.kind() == Kind::Test {
        "test"
    } else {
        "node"
    }
}

fn awaited<'a>(run: &Run, at: usize, goals: &'a [String]) -> Vec<&'a str> {
    let id = run.order[at];
    let mut awaited = vec![];
    if run.runtime.is_some() && run.manifest[id].is_hook(Phase::RunStart) {
        awaited.push(RuntimeJob::PATH);
    }
    for &parent in &run.waits_for[at] {
        if share_a_phase(run.manifest, id, run.order[parent]) {
            awaited.push(&goals[parent]);
        }
    }
    awaited
}

fn before_node(run: &Run, id: NodeId, holding: Holding) -> String {
    as_word(&commands_before(run, id, holding))
}

/// What the client is told before the node.
pub(super) fn commands_before(run: &Run, id: NodeId, holding: Holding) -> String {
    let Some(runner) = &run.client.runner else {
        return String::new();
    };
    let node = &run.manifest[id];
    (runner.before_node)(&NodeInRun {
        unique_id: &node.unique_id(),
        name: &on_one_line(&node.label()),
        progress: None,
        holding,
        sequel: Sequel::Alone,
    })
}

/// A word of the shell on one line, for printf's `%b`.
pub(super) fn as_word(commands: &str) -> String {
    let escaped = commands
        .replace('\\', r"\\")
        .replace('\n', r"\n")
        .replace('\r', r"\r")
        .replace('\t', r"\t");
    shell_word(&escaped)
}

/// They are those of `run` in `node.sh`.
fn write_arguments(
    out: &mut dyn Write,
    run: &Run,
    id: NodeId,
    job: Option<&Job>,
    turn: Option<&Turn>,
    readers: &[NodeId],
) -> io::Result<()> {
    let name = shell_word(&on_one_line(&run.manifest[id].label()));
    let version = match turn {
        Some(Turn::Done(version)) => version,
        Some(Turn::Asks(probe)) => &probe.version,
        _ => job.map_or("-", |it| &it.version),
    };
    if let Some(job) = job {
        let script = job.name_in_run();
        write!(out, "{name} {script} {version} {}", traits(run, job))?;
    } else {
        let script = name_of_substitute(run, id);
        let asks = matches!(turn, Some(Turn::Asks(_)));
        let task = if asks { "asks" } else { "fails" };
        write!(out, "{name} {script} {version} {task}")?;
    }
    write!(out, " {}", before_node(run, id, Holding::AnyFailure))?;
    for &reader in readers {
        write!(out, " {}", run.key(reader))?;
    }
    Ok(())
}

/// What the shell script has to know of a job, with commas between.
fn traits(run: &Run, job: &Job) -> String {
    let mut traits = vec![if job.runs_bare { "bare" } else { "whole" }];
    if run.manifest[job.id].builds() == Some(RelationKind::Table) {
        traits.push("table");
    }
    if run.manifest[job.id].kind().is_test() {
        traits.push("test");
    }
    let gate = job
        .emitted
        .gated
        .map(|it| format!("gate={}", run.key(it.model)));
    traits.extend(gate.as_deref());
    if job.emitted.is_settled() {
        traits.push("settled");
    }
    match job.emitted.appends {
        Appends::Nothing => {}
        Appends::OnSuccess => traits.push("appends"),
        Appends::BeforeItEnds => traits.extend(["appends", "commits-early"]),
    }
    traits.join(",")
}

/// For each job, the nodes that have to run again once it has. Those that this compile left out
/// count too.
fn readers(run: &Run) -> Vec<Vec<NodeId>> {
    let manifest = run.manifest;
    let mut readers: Vec<Vec<NodeId>> = vec![];
    for &id in &run.order {
        // A unit test comes before its model, and does not read that.
        let mut children = manifest.graph.children(id).to_vec();
        children.retain(|&id| manifest[id].kind() != Kind::UnitTest);
        readers.push(children);
    }

    for (&id, awaited) in run.order.iter().zip(&run.waits_for) {
        for &parent in awaited {
            // A test holds back what is below it, but changes none of that.
            if !manifest[run.order[parent]].kind().is_test() {
                readers[parent].push(id);
            }
        }
    }

    for nodes in &mut readers {
        nodes.retain(|&id| manifest[id].has_script());
        nodes.sort_unstable();
        nodes.dedup();
    }
    readers
}
