//! The list of a compile's nodes, from which `plan.awk` writes the rules of a run.

use std::io::{self, Write};

use super::{goals, shell_word};
use crate::dialect::{Holding, NodeInRun, Sequel};
use crate::emit::{Appends, SIGNATURE, on_one_line};
use crate::manifest::{Kind, Node, NodeId, Phase};
use crate::output::job::{Job, Run, RuntimeJob};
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

    let nodes: Vec<&Node> = run.jobs.iter().map(|job| &run.manifest[job.id]).collect();
    let labels: Vec<_> = nodes.iter().map(|it| (it.kind(), it.label())).collect();
    let goals = goals::of(&labels);

    for (at, readers) in readers(run).iter().enumerate() {
        let job = &run.jobs[at];
        let node = nodes[at];
        let name = if goals::is_fit(&node.name) {
            node.name.as_str()
        } else {
            ""
        };
        let awaited = awaited(run, job, &goals).join(" ");
        write!(out, "{}\t{name}\t{}\t{awaited}\t", goals[at], role(node))?;
        write_arguments(out, run, job, readers)?;
        writeln!(out, "\t{}", before_node(run, job, Holding::Skipped))?;
    }
    Ok(())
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

/// The hooks at the run's start, the nodes and the hooks at its end each have a make of their own,
/// in which they wait only for each other.
fn awaited<'a>(run: &Run, job: &Job, goals: &'a [String]) -> Vec<&'a str> {
    let phase = |job: &Job| {
        let mut phases = [Phase::RunStart, Phase::RunEnd].into_iter();
        phases.position(|phase| run.manifest[job.id].is_hook(phase))
    };

    let mut awaited = vec![];
    if run.runtime.is_some() && run.manifest[job.id].is_hook(Phase::RunStart) {
        awaited.push(RuntimeJob::PATH);
    }
    for &parent in &job.waits_for {
        if phase(&run.jobs[parent]) == phase(job) {
            awaited.push(&goals[parent]);
        }
    }
    awaited
}

/// What the client is told before the node, as a word of the shell on one line, for printf's `%b`.
fn before_node(run: &Run, job: &Job, holding: Holding) -> String {
    let Some(runner) = &run.client.runner else {
        return shell_word("");
    };
    let node = &run.manifest[job.id];
    let commands = (runner.before_node)(&NodeInRun {
        unique_id: &node.unique_id(),
        name: &on_one_line(&node.label()),
        progress: None,
        holding,
        sequel: Sequel::Alone,
    });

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
    job: &Job,
    readers: &[NodeId],
) -> io::Result<()> {
    let name = shell_word(&on_one_line(&run.manifest[job.id].label()));
    let script = job.name_in_run();
    write!(out, "{name} {script} {} {}", job.version, traits(run, job))?;
    write!(out, " {}", before_node(run, job, Holding::AnyFailure))?;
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
    for job in &run.jobs {
        // A unit test comes before its model, and does not read that.
        let mut children = manifest.graph.children(job.id).to_vec();
        children.retain(|&id| manifest[id].kind() != Kind::UnitTest);
        readers.push(children);
    }

    for job in &run.jobs {
        for &parent in &job.waits_for {
            // A test holds back what is below it, but changes none of that.
            if !manifest[run.jobs[parent].id].kind().is_test() {
                readers[parent].push(job.id);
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
