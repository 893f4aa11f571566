//! Scripts one after another, with the commands that make the client stop at the first error.

use std::io::{self, Write};

use super::job::Run;
use crate::dialect::{self, Dialect};
use crate::emit::{self, Emitted, Expiry, SIGNATURE, comment, on_one_line};
use crate::manifest::{Kind, Manifest};

/// Who is to read a stream of scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    /// The engine's own client, which is told to show progress and to stop at the first error.
    ForClient,
    /// Any other program. It gets nothing but SQL.
    Plain,
}

pub fn write_stream(
    out: &mut dyn Write,
    manifest: &Manifest,
    scripts: &[Emitted],
    stream: Stream,
) -> io::Result<()> {
    let runtime = emit::runtime(manifest, scripts);
    match stream {
        Stream::ForClient => {
            let client = &manifest.dialect.facts().client;
            write_run(out, manifest, scripts, runtime.as_deref(), |out, at| {
                scripts[at].write_to(out, Some(client))
            })
        }
        Stream::Plain => {
            if let Some(runtime) = runtime {
                writeln!(out, "{runtime}")?;
            }
            for script in scripts {
                script.write_to(out, None)?;
                writeln!(out)?;
            }
            Ok(())
        }
    }
}

/// Writes `run.sql`. It names the scripts' files if the client can read those, and otherwise holds
/// the scripts itself.
pub(super) fn write_run_file(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    let about = format!(
        "{SIGNATURE}. It runs every script of the last compile, and stops at the first error."
    );
    out.write_all(comment(&about).as_bytes())?;

    let Some(include) = run.client.include else {
        return write_stream(out, run.manifest, run.scripts, Stream::ForClient);
    };
    let [begin, commit] = run.client.transaction;
    let runtime = run.runtime.as_ref().map(|it| include(&it.path_in_run));

    write_run(
        out,
        run.manifest,
        run.scripts,
        runtime.as_deref(),
        |out, at| {
            let job = &run.jobs[at];
            let command = include(&job.path_in_run);
            if job.runs_bare {
                write!(out, "{begin}{command}{commit}")
            } else {
                write!(out, "{command}")
            }
        },
    )
}

/// What a failed compile prints, so that the pipe fails even without `pipefail`. The statement is
/// an error on every engine.
pub fn failure(dialect: Option<&dyn Dialect>, stream: Stream) -> String {
    let preamble = match (stream, dialect) {
        (Stream::Plain, _) => "",
        (Stream::ForClient, Some(dialect)) => dialect.facts().client.preamble,
        (Stream::ForClient, None) => dialect::ANY_CLIENT_PREAMBLE,
    };
    format!("{preamble}select delsert_could_not_compile_the_project;\n")
}

/// `write_script` gets the position of a script, and writes it or the command that runs it.
/// `runtime` is that script or command too.
fn write_run(
    out: &mut dyn Write,
    manifest: &Manifest,
    scripts: &[Emitted],
    runtime: Option<&str>,
    mut write_script: impl FnMut(&mut dyn Write, usize) -> io::Result<()>,
) -> io::Result<()> {
    let client = &manifest.dialect.facts().client;
    out.write_all(opening(manifest, scripts).as_bytes())?;
    begin_run(out, manifest.dialect, scripts)?;

    if let Some(runtime) = runtime {
        let [begin, commit] = client.transaction;
        write!(out, "\n{begin}{runtime}{commit}")?;
    }

    for (at, script) in scripts.iter().enumerate() {
        let node = &manifest[script.compiled.id];
        let kind = node.kind().name().replace('_', " ");
        let label = on_one_line(&node.label());
        let progress = format!("[{}/{}] {kind} {label}", at + 1, scripts.len());

        write!(out, "\n{}", (client.announce)(&progress))?;
        write_script(out, at)?;
    }

    let [_, closing] = client.session;
    out.write_all(closing.as_bytes())
}

/// Gives the scripts one start time and one id if they need those, and checks that the run does
/// not start too late for them.
fn begin_run(out: &mut dyn Write, dialect: &dyn Dialect, scripts: &[Emitted]) -> io::Result<()> {
    let client = &dialect.facts().client;
    let expiry = first_expiry(scripts);

    let is_needed = expiry.is_some() || scripts.iter().any(|it| it.script.reads_run());
    let session_can_keep_it = !client.begin_run.is_empty();
    if is_needed && session_can_keep_it {
        let commands = match settled_id(scripts) {
            Some(id) => client
                .begin_run
                .replace(client.new_id, &dialect.literal(id)),
            None => client.begin_run.to_owned(),
        };
        out.write_all(commands.as_bytes())?;
    }

    if let Some(expiry) = expiry {
        expiry.check.write_to(out, Some(client))?;
    }
    Ok(())
}

/// The client's settings, and what the session needs for these scripts.
pub(super) fn opening(manifest: &Manifest, scripts: &[Emitted]) -> String {
    let client = &manifest.dialect.facts().client;
    let [open_session, _] = client.session;

    let mut schemas = schemas_in_use(manifest, scripts).into_iter();
    let connect = manifest
        .dialect
        .connect(&manifest.profile.session, &mut schemas);
    [client.preamble, open_session, &connect].concat()
}

/// The schema of each relation that the scripts read or write, with repeats.
fn schemas_in_use<'a>(manifest: &'a Manifest, scripts: &[Emitted]) -> Vec<&'a str> {
    let mut schemas = vec![];
    for script in scripts {
        let own_id = script.compiled.id;
        for &id in manifest[own_id].parents.iter().chain([&own_id]) {
            let node = &manifest[id];
            if node.builds().is_some() || node.kind() == Kind::Source {
                schemas.push(node.relation.schema.as_str());
            }
        }
    }

    // A test that stores its failures writes a relation too, which only its script knows.
    for script in scripts.iter().filter(|script| script.builds) {
        schemas.push(&manifest[script.compiled.id].relation.schema);
    }
    schemas
}

/// The run's id, if a template made the compile settle it.
pub(super) fn settled_id(scripts: &[Emitted]) -> Option<&str> {
    scripts
        .iter()
        .find_map(|script| script.compiled.run_id.as_deref())
}

/// The scripts of one compile all expire at the same time, so the first stands for all.
pub(super) fn first_expiry(scripts: &[Emitted]) -> Option<&Expiry> {
    scripts.iter().find_map(|script| script.expiry.as_deref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_has_client_commands_only_for_a_client() {
        let statement = "select delsert_could_not_compile_the_project;\n";

        assert_eq!(failure(Some(dialect::DEFAULT), Stream::Plain), statement);
        assert_eq!(
            failure(None, Stream::ForClient),
            format!("\\set ON_ERROR_STOP on\n{statement}")
        );
    }
}
