//! Scripts one after another, with the commands that make the client stop at the first error.

use std::collections::HashSet;
use std::io::{self, Write};

use super::Compilation;
use super::dry_run::{self, check_dry_run};
use super::job::Run;
use super::listing::{Names, holders_of, list_nodes, nodes_in_run};
use super::screening::Screened;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{self, Client, Dialect, RunRecord};
use crate::emit::{self, Emitted, Expiry, SIGNATURE, Screen, comment};
use crate::ir::Linking;
use crate::manifest::{Kind, Manifest, NodeId};
use crate::options::Options;

/// Who is to read a stream of scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    /// The engine's own client, which is told to show progress and to stop at the first error.
    ForClient,
    /// Any other program. It gets nothing but SQL.
    Plain,
}

/// Refuses an option that this stream cannot honour.
pub fn check_stream(compilation: Compilation, stream: Stream) -> Result<()> {
    let dialect = compilation.manifest.dialect;
    if compilation.options.dry_run {
        check_dry_run(dialect, Some(stream))?;
    }
    if !compilation.options.keep_going {
        return Ok(());
    }

    let facts = dialect.facts();
    let reader = match stream {
        Stream::ForClient if facts.client.outlives_errors() => return Ok(()),
        Stream::ForClient => format!("a pipe on {}", facts.name),
        Stream::Plain => "--plain".to_owned(),
    };

    let error = Diagnostic::fatal(format!("{reader} cannot do --keep-going"));
    Err(error.help(format!(
        "leave out --stdout, and run `make -k -C target/{}`",
        facts.name
    )))
}

pub fn write_stream(
    out: &mut dyn Write,
    compilation: Compilation,
    stream: Stream,
) -> io::Result<()> {
    check_stream(compilation, stream).map_err(|error| io::Error::other(error.to_string()))?;

    match stream {
        Stream::ForClient => write_for_client(out, compilation),
        Stream::Plain => write_plain(out, compilation),
    }
}

fn write_for_client(out: &mut dyn Write, compilation: Compilation) -> io::Result<()> {
    let Compilation {
        manifest,
        selection,
        scripts,
        ..
    } = compilation;
    let client = &manifest.dialect.facts().client;
    let aids = Aids {
        runtime: emit::runtime(manifest, scripts),
        screens: &emit::screens(manifest, selection, scripts),
    };
    write_run(out, compilation, &aids, |out, at| {
        scripts[at].write_to(out, Some(client))
    })
}

fn write_plain(out: &mut dyn Write, compilation: Compilation) -> io::Result<()> {
    if let Some(runtime) = emit::runtime(compilation.manifest, compilation.scripts) {
        writeln!(out, "{runtime}")?;
    }
    for script in compilation.scripts {
        if script.is_settled() {
            write_settled(out, compilation.manifest, script)?;
        } else {
            script.write_to(out, None)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Writes `run.sql`. It names the scripts' files if the client can read those, and otherwise holds
/// the scripts itself.
pub(super) fn write_run_file(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    // Only make can keep going where the client cannot.
    let options = &Options {
        keep_going: run.options.keep_going && run.client.outlives_errors(),
        ..run.options.clone()
    };
    let compilation = Compilation {
        manifest: run.manifest,
        selection: run.selection,
        options,
        scripts: run.scripts,
    };

    let on_failure = if options.keep_going {
        "skips only what waits for a failure"
    } else {
        "stops at the first error"
    };
    let about = format!("{SIGNATURE}. It runs every script of the last compile, and {on_failure}.");
    out.write_all(comment(&about).as_bytes())?;

    let Some(include) = run.client.include else {
        return write_for_client(out, compilation);
    };
    let [begin, commit] = run.client.around_bare_script();
    let aids = Aids {
        runtime: run.runtime.as_ref().map(|it| include(&it.path_in_run)),
        screens: &run.screens,
    };

    write_run(out, compilation, &aids, |out, at| {
        let job = &run.jobs[at];
        let command = include(&job.path_in_run);
        if job.runs_bare {
            write!(out, "{begin}{command}{commit}")
        } else {
            write!(out, "{command}")
        }
    })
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

/// What a run sends besides its nodes.
struct Aids<'a> {
    /// The script, or the command that runs it.
    runtime: Option<String>,
    screens: &'a [Screen],
}

/// `write_script` gets the position of a script, and writes it or the command that runs it.
fn write_run(
    out: &mut dyn Write,
    compilation: Compilation,
    aids: &Aids,
    mut write_script: impl FnMut(&mut dyn Write, usize) -> io::Result<()>,
) -> io::Result<()> {
    let Compilation {
        manifest,
        selection,
        options,
        scripts,
    } = compilation;
    let client = &manifest.dialect.facts().client;
    let screened = client.screening().map(|it| Screened::new(it, aids.screens));
    let mut write_script = |out: &mut dyn Write, at: usize| {
        if scripts[at].is_settled() {
            return write_settled(out, manifest, &scripts[at]);
        }
        match &screened {
            Some(it) => it.write_node(out, scripts[at].compiled.id, |out| write_script(out, at)),
            None => write_script(out, at),
        }
    };

    out.write_all(opening(manifest, scripts, &[]).as_bytes())?;
    if options.dry_run {
        dry_run::open(out, manifest, scripts)?;
    }
    begin_run(out, manifest, scripts)?;

    if let Some(runtime) = &aids.runtime {
        let [begin, commit] = client.transaction;
        write!(out, "\n{begin}{runtime}{commit}")?;
    }

    let mut holders = vec![];
    if options.keep_going {
        holders = holders_of(manifest, selection);
    }
    let names: Vec<Names> = scripts
        .iter()
        .enumerate()
        .map(|(at, script)| Names::of(&manifest[script.compiled.id], at, scripts.len()))
        .collect();
    let nodes = nodes_in_run(&names, &holders);

    if let Some(runner) = &client.runner {
        let record = run_record(manifest, scripts);
        write!(out, "\n{}", (runner.open)(record.as_ref()))?;
        if record.is_some() {
            list_nodes(out, runner, &nodes)?;
        }
        out.write_all(runner.around_nodes[0].as_bytes())?;
    }

    for (at, node) in nodes.iter().enumerate() {
        let Some(runner) = &client.runner else {
            write!(out, "\n{}", (client.announce)(&names[at].progress))?;
            write_script(out, at)?;
            continue;
        };

        write!(out, "\n{}", (runner.before_node)(node))?;
        write_script(out, at)?;
        out.write_all(runner.after_node.as_bytes())?;
    }

    write_summary(out, client, options)?;
    let [_, closing] = client.session;
    out.write_all(closing.as_bytes())
}

/// Ends a dry run too.
fn write_summary(out: &mut dyn Write, client: &Client, options: &Options) -> io::Result<()> {
    let mut summary = String::new();
    if let Some(runner) = &client.runner {
        summary = format!("\n{}", runner.around_nodes[1]);
    }

    if !options.dry_run {
        out.write_all(summary.as_bytes())
    } else if client.outlives_errors() {
        // Its summary may fail, and says itself that nothing was kept.
        dry_run::roll_back(out, client)?;
        out.write_all(summary.as_bytes())
    } else {
        // The rollback takes along what the summary reads.
        out.write_all(summary.as_bytes())?;
        dry_run::roll_back(out, client)?;
        dry_run::say_nothing_was_kept(out, client)
    }
}

/// Stands in place of a test that its model's script has run.
fn write_settled(out: &mut dyn Write, manifest: &Manifest, test: &Emitted) -> io::Result<()> {
    let name = manifest[test.compiled.id].label();
    let about = format!("The test {name} ran before its model's commit.");
    out.write_all(comment(&about).as_bytes())
}

/// Where the client's runner records these scripts, if it does.
pub(super) fn run_record<'a>(
    manifest: &'a Manifest,
    scripts: &'a [Emitted],
) -> Option<RunRecord<'a>> {
    let Linking::Installed(schema) = &manifest.linking else {
        return None;
    };
    Some(RunRecord {
        schema,
        database: &manifest.profile.database,
        settled_id: settled_id(scripts),
        keep_days: schema.keep_runs_days?,
        session: &manifest.profile.session,
        is_expected: scripts.iter().any(|it| it.script.needs_runtime()),
    })
}

/// Gives the scripts one start time and one id if they need those, and checks that the run does
/// not start too late for them.
fn begin_run(out: &mut dyn Write, manifest: &Manifest, scripts: &[Emitted]) -> io::Result<()> {
    let dialect = manifest.dialect;
    let client = &dialect.facts().client;
    let expiry = first_expiry(scripts);

    let is_needed = client.runner.is_some()
        || expiry.is_some()
        || scripts.iter().any(|it| it.script.reads_run());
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

/// The client's settings, and what the session needs for these scripts. A hook among them may also
/// name the schemas of the nodes that are compiled `later`.
pub(super) fn opening(manifest: &Manifest, scripts: &[Emitted], later: &[NodeId]) -> String {
    let client = &manifest.dialect.facts().client;
    let [open_session, _] = client.session;

    let mut schemas = schemas_in_use(manifest, scripts, later).into_iter();
    let connect = manifest
        .dialect
        .connect(&manifest.profile.session, &mut schemas);
    let mut text = [client.preamble, open_session, &connect].concat();

    if scripts.iter().all(|it| it.only_reads) && run_record(manifest, scripts).is_none() {
        text += manifest.dialect.allow_work_tables();
    }

    // A hook that every model has gives its setting many times.
    let mut given = HashSet::new();
    for setting in scripts.iter().flat_map(|it| it.script.session_settings()) {
        if given.insert(setting) {
            text += setting;
        }
    }
    text
}

/// The schema of each relation that the scripts read or write, with repeats.
fn schemas_in_use<'a>(
    manifest: &'a Manifest,
    scripts: &[Emitted],
    later: &[NodeId],
) -> Vec<&'a str> {
    let mut schemas = vec![];
    let compiled = scripts.iter().map(|script| script.compiled.id);
    for own_id in compiled.chain(later.iter().copied()) {
        for &id in manifest[own_id].parents.iter().chain([&own_id]) {
            let node = &manifest[id];
            if node.builds().is_some() || node.kind() == Kind::Source {
                schemas.push(node.relation.schema.as_str());
            }
        }
    }

    for node in manifest.nodes.iter().filter(|node| node.is_deferred()) {
        schemas.push(&node.read_relation().schema);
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
