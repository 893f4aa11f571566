//! The list of a compile's nodes, from which `plan.awk` writes the rules of a run.

use std::io::{self, Write};

use super::round::{Turn, name_of_substitute};
use super::{goals, screens, shell_word};
use crate::dialect::{Holding, NodeInRun, Sequel};
use crate::emit::{Appends, SIGNATURE, on_one_line};
use crate::manifest::{Kind, Node, NodeId, Phase};
use crate::output::job::{Job, Run, RuntimeJob, share_a_phase};
use crate::select::Step;
use crate::sql::RelationKind;

const COLUMNS: &str =
    "goal\tname, a goal too\trole\twaits for\targuments of its recipe\tcommands to skip it";

/// More readers than this go into a list of their own, since a command's length has a limit.
const MOST_READERS_IN_RECIPE: usize = 1000;

/// The bytes that [`as_word`] escapes. It reads megabytes, and a table is the quickest test.
const IS_ESCAPED: [bool; 256] = {
    let mut table = [false; 256];
    table[b'\\' as usize] = true;
    table[b'\n' as usize] = true;
    table[b'\r' as usize] = true;
    table[b'\t' as usize] = true;
    table[b'\'' as usize] = true;
    table
};

pub fn write(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    writeln!(out, "# {SIGNATURE}.\n# {COLUMNS}")?;

    if let Some(runtime) = &run.runtime {
        let script = runtime.name_in_run();
        let goal = RuntimeJob::PATH;
        let arguments = format!("runtime {script} - runtime ''");
        writeln!(out, "{goal}\t\truntime\t\t{arguments}\t''")?;
    }

    let steps = &run.selection.steps;
    let goals = goals_of_steps(run);
    let mut jobs = run.jobs.iter().peekable();
    for (at, readers) in readers(run, &goals).iter().enumerate() {
        let awaited = awaited(run, &steps[at], &goals).join(" ");
        let mut keys = readers.join(" ");
        let Some(id) = steps[at].node else {
            write_barrier(out, &goals[at], &awaited, &keys)?;
            continue;
        };
        if readers.len() > MOST_READERS_IN_RECIPE {
            let list = format!("@readers.{at}");
            write_barrier(out, &list, "", &keys)?;
            keys = list;
        }

        let node = &run.manifest[id];
        let name = if goals::is_fit(&node.name) {
            node.name.as_str()
        } else {
            ""
        };
        write!(out, "{}\t{name}\t{}\t{awaited}\t", goals[at], role(node))?;

        let turn = run.staged.and_then(|it| it.turns.get(&id));
        let job = jobs.next_if(|job| job.id == id);
        write_arguments(out, run, id, job, turn)?;
        if !keys.is_empty() {
            write!(out, " {keys}")?;
        }
        out.write_all(b"\t")?;
        write_before_node(out, run, id, Holding::Skipped)?;

        // A hook at the end that is done has to run again if any node does, so it keeps its recipe.
        let may_run_again = job.is_some() && node.is_hook(Phase::RunEnd);
        let is_idle = match turn {
            Some(Turn::Done(_)) => !may_run_again,
            turn => matches!(turn, Some(Turn::Waits)),
        };
        writeln!(out, "{}", if is_idle { "\tidle" } else { "" })?;
    }
    screens::write(out, run, &goals)
}

fn goals_of_steps(run: &Run) -> Vec<String> {
    let nodes = run.order.iter().map(|&id| &run.manifest[id]);
    let labels: Vec<_> = nodes.map(|it| (it.kind(), it.label())).collect();
    let mut of_nodes = goals::of(&labels).into_iter();

    let mut goals = vec![];
    for (at, step) in run.selection.steps.iter().enumerate() {
        let of_node = step.node.and_then(|_| of_nodes.next());
        goals.push(of_node.unwrap_or_else(|| format!("@barrier.{at}")));
    }
    goals
}

/// A barrier has no recipe, so the column of the arguments holds the keys of its readers. A node
/// above it lists the barrier's goal in place of those keys.
fn write_barrier(out: &mut dyn Write, goal: &str, awaited: &str, keys: &str) -> io::Result<()> {
    writeln!(out, "{goal}\t\tbarrier\t{awaited}\t{keys}\t''\tidle")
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

fn awaited<'a>(run: &Run, step: &Step, goals: &'a [String]) -> Vec<&'a str> {
    let mut awaited = vec![];
    let starts_run = step
        .node
        .is_some_and(|id| run.manifest[id].is_hook(Phase::RunStart));
    if run.runtime.is_some() && starts_run {
        awaited.push(RuntimeJob::PATH);
    }
    for &parent in &step.waits_for {
        if share_a_phase(run.manifest, step, &run.selection.steps[parent]) {
            awaited.push(&goals[parent]);
        }
    }
    awaited
}

fn write_before_node(
    out: &mut dyn Write,
    run: &Run,
    id: NodeId,
    holding: Holding,
) -> io::Result<()> {
    out.write_all(&as_word(commands_before(run, id, holding).as_bytes()))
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
        is_test: node.kind().is_test(),
        progress: None,
        holding,
        sequel: Sequel::Alone,
    })
}

/// A word of the shell on one line, for printf's `%b`.
pub(super) fn as_word(commands: &[u8]) -> Vec<u8> {
    let mut word = Vec::with_capacity(2 * commands.len() + 2);
    word.push(b'\'');

    let mut rest = commands;
    while let Some(at) = rest.iter().position(|&byte| IS_ESCAPED[usize::from(byte)]) {
        word.extend_from_slice(&rest[..at]);
        match rest[at] {
            b'\\' => word.extend_from_slice(br"\\"),
            b'\n' => word.extend_from_slice(br"\n"),
            b'\r' => word.extend_from_slice(br"\r"),
            b'\t' => word.extend_from_slice(br"\t"),
            _ => word.extend_from_slice(br"'\''"),
        }
        rest = &rest[at + 1..];
    }

    word.extend_from_slice(rest);
    word.push(b'\'');
    word
}

/// They are those of `run` in `node.sh`, less the keys.
fn write_arguments(
    out: &mut dyn Write,
    run: &Run,
    id: NodeId,
    job: Option<&Job>,
    turn: Option<&Turn>,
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
    out.write_all(b" ")?;
    write_before_node(out, run, id, Holding::AnyFailure)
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

/// For each step, the keys of the nodes that have to run again once it has, and the goals of the
/// barriers that stand for more. The nodes that this compile left out count too.
fn readers<'a>(run: &'a Run, goals: &'a [String]) -> Vec<Vec<&'a str>> {
    let manifest = run.manifest;
    let steps = &run.selection.steps;
    let mut readers: Vec<Vec<&str>> = vec![];
    for step in steps {
        let children = step.node.map_or(&[][..], |id| manifest.graph.children(id));
        let mut keys = vec![];
        for &child in children {
            // A unit test comes before its model, and a hook at the start before all that it names.
            let node = &manifest[child];
            let runs_earlier = node.kind() == Kind::UnitTest || node.is_hook(Phase::RunStart);
            if node.has_script() && !runs_earlier {
                keys.push(run.key(child));
            }
        }
        readers.push(keys);
    }

    for (step, goal) in steps.iter().zip(goals) {
        let key = step.node.map_or(goal.as_str(), |id| run.key(id));
        for &parent in &step.waits_for {
            // A test holds back what is below it, but changes none of that.
            let is_test = steps[parent]
                .node
                .is_some_and(|id| manifest[id].kind().is_test());
            if !is_test {
                readers[parent].push(key);
            }
        }
    }

    for keys in &mut readers {
        keys.sort_unstable();
        keys.dedup();
    }
    readers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_become_one_word_on_one_line() {
        let word = as_word("\\set a 'é'\r\n\tb".as_bytes());
        assert_eq!(word, r"'\\set a '\''é'\''\r\n\tb'".as_bytes());
    }
}
