//! The screens in the list of nodes. `screen.sh` gives each to a client of its own.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::nodes::{as_word, commands_before};
use super::round::Turn;
use crate::dialect::{Holding, Runner, Screening};
use crate::emit::Screen;
use crate::output::job::Run;
use crate::output::screening::write_screen;

/// A screen's client prints this last, and then which tests it has proved and reported.
pub const PROVED: &str = "delsert proved";

/// Writes a line for each screen, with the goals of its tests and what its client reads.
pub fn write(out: &mut dyn Write, run: &Run, goals: &[String]) -> io::Result<()> {
    let (Some(runner), Some(commands)) = (&run.client.runner, run.client.screening()) else {
        return Ok(());
    };
    let nodes = run.selection.steps.iter().map(|step| step.node);
    let goals: FxHashMap<_, _> = nodes.zip(goals).collect();

    for (number, screen) in run.screens.iter().enumerate() {
        if !is_due(run, screen) {
            continue;
        }
        let goal_of = |&test| goals[&Some(test)].as_str();
        let tests: Vec<&str> = screen.tests.iter().map(goal_of).collect();
        write!(out, "@screen.{number}\t\tscreen\t{}\t", tests.join(" "))?;
        out.write_all(&as_word(&input(run, runner, commands, number)?))?;
        writeln!(out)?;
    }
    Ok(())
}

/// In a staged run, all its tests must run in this round.
fn is_due(run: &Run, screen: &Screen) -> bool {
    let Some(staged) = run.staged else {
        return true;
    };
    let mut turns = screen.tests.iter().map(|it| staged.turns.get(it));
    turns.all(|turn| matches!(turn, Some(Turn::Runs)))
}

/// Sends the screen in the node of its first test, and reports each test that it has proved.
fn input(run: &Run, runner: &Runner, commands: &Screening, number: usize) -> io::Result<Vec<u8>> {
    let screen = &run.screens[number];
    let report = [runner.after_node, commands.end_if].concat();

    let mut out = vec![];
    for (at, &test) in screen.tests.iter().enumerate() {
        let start = commands_before(run, test, Holding::AnyFailure);
        let if_proved = (commands.if_proved)(number, at + 1);
        if at == 0 {
            out.write_all(start.as_bytes())?;
            write_screen(&mut out, commands, number, screen)?;
            write!(out, "{}{report}{if_proved}{report}", commands.if_failed)?;
        } else {
            write!(out, "{if_proved}{start}{report}")?;
        }
    }

    out.write_all((commands.print_proved)(number, PROVED).as_bytes())?;
    Ok(out)
}
