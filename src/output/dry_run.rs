//! `--dry-run`: one transaction around a whole stream, which is rolled back.

use std::io::{self, Write};

use super::Stream;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Client, Dialect};
use crate::emit::{Emitted, on_one_line};
use crate::manifest::Manifest;

const PURPOSE: &str = "Dry run: all of this is one transaction, which is rolled back at the end.";
const NOT_UNDONE: &str =
    "No rollback undoes a sequence's next value, or what a function does outside the database.";
const NOTHING_KEPT: &str = "This was a dry run, and nothing was kept";

/// Refuses a dry run that could keep something. `stream` is `None` for a target directory.
pub fn check_dry_run(dialect: &dyn Dialect, stream: Option<Stream>) -> Result<()> {
    let facts = dialect.facts();
    if facts.client.dry_run.is_none() {
        let message = format!("{} cannot do --dry-run, since it commits DDL", facts.name);
        return Err(Diagnostic::fatal(message).help("build into another `--schema` instead"));
    }

    let (message, help) = match stream {
        Some(Stream::ForClient) => return Ok(()),
        Some(Stream::Plain) => (
            "--plain cannot do --dry-run, since its runner may commit any statement",
            "leave out --plain, and pipe into the engine's own client",
        ),
        None => (
            "--dry-run needs --stdout, since the scripts of a target directory each commit",
            "add --stdout, and pipe into the engine's own client",
        ),
    };
    Err(Diagnostic::fatal(message).help(help))
}

/// Says what will happen, and opens the transaction.
pub(super) fn open(
    out: &mut dyn Write,
    manifest: &Manifest,
    scripts: &[Emitted],
) -> io::Result<()> {
    let client = &manifest.dialect.facts().client;
    let Some(dry_run) = &client.dry_run else {
        return Err(io::Error::other("this engine cannot do --dry-run"));
    };

    let mut lines = vec![
        PURPOSE.to_owned(),
        dry_run.locks.to_owned(),
        NOT_UNDONE.to_owned(),
    ];
    for script in scripts {
        let node = manifest[script.compiled.id].label();
        for statement in &script.left_out {
            lines.push(format!("Left out of {node}: {statement}"));
        }
    }

    for line in lines {
        out.write_all((client.announce)(&on_one_line(&line)).as_bytes())?;
    }
    out.write_all(dry_run.open.as_bytes())
}

pub(super) fn roll_back(out: &mut dyn Write, client: &Client) -> io::Result<()> {
    let commands = client.dry_run.as_ref().map_or("", |it| it.roll_back);
    out.write_all(commands.as_bytes())
}

/// The last line, where no runner's summary has it.
pub(super) fn say_nothing_was_kept(out: &mut dyn Write, client: &Client) -> io::Result<()> {
    out.write_all((client.announce)(NOTHING_KEPT).as_bytes())
}
