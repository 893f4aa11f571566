//! Each command, from its flags to its exit status.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap_complete::Shell;

use super::arguments::{Arguments, Command, CompileFlags, Listing, SourceCommand};
use super::console::{Console, print, print_text};
use super::flags::{ProjectFlags, RunFlags};
use super::summary::{self, counted};
use super::{Exit, Outcome, freshness, listing, operation, review, show, staged};
use crate::compile::WrongName;
use crate::lineage::{self, Walk};
use crate::options::Options;
use crate::output::{self, Stream};
use crate::pipeline::{self, Baseline, Run, Scripts};

pub(super) fn execute(command: &Command, console: &Console) -> Outcome {
    match command {
        Command::Compile(flags) => compile_command(flags, console),
        Command::Show(flags) => show::run(flags, console),
        Command::Snapshot(flags) => review::snapshot(flags, console),
        Command::Diff {
            format,
            fail_on,
            flags,
        } => review::diff(flags, *format, *fail_on, console),
        Command::Migrate(flags) => review::migrate(flags, console),
        Command::RunOperation(flags) => operation::run(flags, console),
        Command::Ls { format, flags } => ls(flags, *format, console),
        Command::Lineage {
            request,
            format,
            flags,
        } => lineage(flags, request, *format, console),
        Command::Probe(flags) => probe(flags.baseline(), flags.options(), console),
        Command::Source(SourceCommand::Freshness(flags)) => freshness::freshness(flags, console),
        Command::Completions { shell } => completions(*shell),
    }
}

fn compile_command(flags: &CompileFlags, console: &Console) -> Outcome {
    let stream = flags.stream();
    let target_path = flags.target_path.as_deref();
    let options = Options {
        keep_going: flags.keep_going,
        dry_run: flags.dry_run,
        writes_queries: stream.is_none() && !flags.stages.staged,
        plain: stream == Some(Stream::Plain),
        ..flags.run.options()
    };

    if flags.stages.staged {
        return staged::compile(
            &flags.stages,
            flags.run.baseline(),
            options,
            target_path,
            console,
        );
    }
    match stream {
        Some(stream) => compile_to_stream(&flags.run, options, stream, console),
        None => compile_to_directory(&flags.run, options, target_path, console),
    }
}

/// Loads the project and selects its nodes.
pub(super) fn select(baseline: Baseline, mut options: Options, console: &Console) -> Outcome<Run> {
    options.warn_error = console.messages.warn_error;
    options
        .warn_error_options
        .clone_from(&console.messages.warn_error_options);

    let manifest = pipeline::load(&options, &console.diagnostics)?;
    console.dialect.get_or_init(|| manifest.dialect);

    Ok(Run::select(
        manifest,
        options,
        baseline,
        &console.diagnostics,
    )?)
}

/// Compiles the selected nodes, and stops if any of them fails.
pub(super) fn compile(
    flags: &RunFlags,
    options: Options,
    console: &Console,
) -> Outcome<ManuallyDrop<Scripts>> {
    let run = select(flags.baseline(), options, console)?;
    let scripts = run.compile(&console.diagnostics, &console.progress())?;

    // Freeing a large project just before the exit would take a tenth of the run.
    let scripts = ManuallyDrop::new(scripts);
    let wrong_names = scripts.wrong_names.iter().cloned();
    console
        .diagnostics
        .extend(wrong_names.map(WrongName::in_review));
    if !scripts.run.options.for_review {
        staged::recommend("compile", scripts.dialect(), console);
    }
    console.stop_on_errors()?;
    Ok(scripts)
}

fn compile_to_directory(
    flags: &RunFlags,
    options: Options,
    target_path: Option<&Path>,
    console: &Console,
) -> Outcome {
    let scripts = compile(flags, options, console)?;
    let dir = target_dir(&scripts.run, target_path);
    let changes = scripts.write_directory(&dir)?;

    let nodes = summary::nodes(&scripts);
    let files = summary::files(&dir, &changes);
    console.finish(&format!("Compiled {nodes} to {files}"));
    Ok(Exit::Done)
}

pub(super) fn target_dir(run: &Run, target_path: Option<&Path>) -> PathBuf {
    let project_target_path = run.manifest.target_path.as_deref().unwrap_or("target");
    let target_path = target_path.unwrap_or(Path::new(project_target_path));
    let dialect = run.manifest.dialect.facts().name;
    run.options.project_dir.join(target_path).join(dialect)
}

fn compile_to_stream(
    flags: &RunFlags,
    options: Options,
    stream: Stream,
    console: &Console,
) -> Outcome {
    let scripts = compile(flags, options, console)?;
    output::check_stream(scripts.compilation(), stream)?;

    // The summary comes first, since the client may take hours to read the stream to its end.
    let nodes = summary::nodes(&scripts);
    console.finish(&format!("Compiled {nodes} for {}", scripts.dialect()));

    print(|out| scripts.write_stream(out, stream))?;
    Ok(Exit::Done)
}

fn ls(flags: &RunFlags, format: Listing, console: &Console) -> Outcome {
    let run = ManuallyDrop::new(select(flags.baseline(), flags.options(), console)?);

    for &id in &run.selection.nodes {
        console.diagnostics.extend(run.manifest[id].errors.clone());
    }
    console.stop_on_errors()?;
    console.flush();

    print(|out| listing::write(out, &run.manifest, &run.selection, format))?;
    Ok(Exit::Done)
}

fn lineage(
    flags: &ProjectFlags,
    request: &str,
    format: lineage::Format,
    console: &Console,
) -> Outcome {
    let run = select(Baseline::default(), flags.options(), console)?;
    let manifest = ManuallyDrop::new(run.manifest.clone());
    let graph = ManuallyDrop::new(run.lineage(&console.progress())?);

    let walk = Walk::new(&graph, &manifest, request)?;
    console.stop_on_errors()?;
    console.flush();

    print(|out| walk.write(out, format))?;
    Ok(Exit::Done)
}

pub(super) fn probe(baseline: Baseline, options: Options, console: &Console) -> Outcome {
    let mut run = ManuallyDrop::new(select(baseline, options, console)?);
    let wanted = run.questions(&console.progress())?;
    console.stop_on_errors()?;

    let questions = counted(wanted.queries.len(), "question");
    let dialect = run.manifest.dialect.facts().name;
    console.finish(&format!("Wrote a probe with {questions} for {dialect}"));

    print_text(&output::probe(&run.manifest, &run.selection, wanted))?;
    Ok(Exit::Done)
}

fn completions(shell: Shell) -> Outcome {
    // clap panics if it cannot write, as when the reader has left, so it writes to memory.
    let mut script = vec![];
    clap_complete::generate(shell, &mut Arguments::command(), "delsert", &mut script);

    print(|out| out.write_all(&script))?;
    Ok(Exit::Done)
}
