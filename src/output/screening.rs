//! How a run uses its screens: it sends each one once, and leaves out the scripts of the tests that
//! this proves.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use crate::dialect::{Part, Screening};
use crate::emit::Screen;
use crate::manifest::NodeId;

/// The screens of a run, for a client that can send them.
pub(super) struct Screened<'a> {
    commands: &'a Screening,
    screens: &'a [Screen],
    /// For each of their tests, its screen's number and its position there, from 1.
    places: FxHashMap<NodeId, (usize, usize)>,
}

impl<'a> Screened<'a> {
    pub fn new(commands: &'a Screening, screens: &'a [Screen]) -> Self {
        let mut places = FxHashMap::default();
        for (number, screen) in screens.iter().enumerate() {
            for (at, &test) in screen.tests.iter().enumerate() {
                places.insert(test, (number, at + 1));
            }
        }
        Self {
            commands,
            screens,
            places,
        }
    }

    /// Writes a node's script, which the client is to pass over if it is a test that is proved.
    pub fn write_node(
        &self,
        out: &mut dyn Write,
        id: NodeId,
        write_script: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(&(number, position)) = self.places.get(&id) else {
            return write_script(out);
        };
        let commands = self.commands;
        let screen = &self.screens[number];

        if position == 1 {
            write_screen(out, commands, number, screen)?;
        }

        let if_proved = (commands.if_proved)(number, position);
        write!(out, "{if_proved}{}", commands.otherwise)?;
        write_script(out)?;
        out.write_all(commands.end_if.as_bytes())?;

        if position == screen.tests.len() {
            out.write_all((commands.forget)(number).as_bytes())?;
        }
        Ok(())
    }
}

/// The client's commands take the place of the script's own transaction and semicolon.
pub(super) fn write_screen(
    out: &mut dyn Write,
    commands: &Screening,
    number: usize,
    screen: &Screen,
) -> io::Result<()> {
    let [before, after] = (commands.around_statement)(number);
    out.write_all(before.as_bytes())?;
    for part in &screen.script.parts {
        if !matches!(part, Part::Ends { .. }) {
            part.write_to(out, None)?;
        }
    }
    out.write_all(after.as_bytes())
}
