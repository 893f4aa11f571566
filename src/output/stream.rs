//! Scripts one after another, with the commands that make the client stop at the first error.

use std::io::{self, Write};

use super::job::Run;
use crate::compile::Wanted;
use crate::dialect::{self, Dialect, standard};
use crate::emit::{Emitted, Expiry, SIGNATURE, comment, on_one_line};
use crate::manifest::{Kind, Manifest};
use crate::sql::Relation;

/// The client's settings, and what the session needs for these scripts.
pub(super) fn opening(manifest: &Manifest, scripts: &[Emitted]) -> String {
    let nodes = scripts.iter().map(|script| &manifest[script.compiled.id]);
    let written = scripts
        .iter()
        .filter(|script| script.builds)
        .map(|script| &manifest[script.compiled.id]);
    let used = nodes.flat_map(|node| {
        node.parents
            .iter()
            .map(|&parent| &manifest[parent])
            .chain([node])
    });
    let mut schemas = used
        .filter(|node| node.builds().is_some() || node.kind() == Kind::Source)
        .chain(written)
        .map(|node| node.relation.schema.as_str());

    let client = &manifest.dialect.facts().client;
    [
        client.preamble,
        client.session[0],
        &manifest
            .dialect
            .connect(&manifest.profile.session, &mut schemas),
    ]
    .concat()
}

/// The run's id, if a template made the compile settle it.
pub(super) fn settled_id(scripts: &[Emitted]) -> Option<&str> {
    scripts
        .iter()
        .find_map(|emitted| emitted.compiled.run_id.as_deref())
}

/// The scripts of one compile all expire at the same time.
pub(super) fn first_expiry(scripts: &[Emitted]) -> Option<&Expiry> {
    scripts.iter().find_map(|emitted| emitted.expiry.as_deref())
}

/// `each` writes one script, or the command that runs it.
fn write_run(
    out: &mut dyn Write,
    manifest: &Manifest,
    scripts: &[Emitted],
    mut each: impl FnMut(&mut dyn Write, usize) -> io::Result<()>,
) -> io::Result<()> {
    let client = &manifest.dialect.facts().client;
    out.write_all(opening(manifest, scripts).as_bytes())?;

    let expiry = first_expiry(scripts);
    if expiry.is_some() || scripts.iter().any(|emitted| emitted.script.reads_run()) {
        let id =
            settled_id(scripts).map_or(client.new_id.to_owned(), |id| manifest.dialect.literal(id));
        // Where a session keeps no id, there is no place for one.
        if !client.begin_run.is_empty() {
            out.write_all(client.begin_run.replace(client.new_id, &id).as_bytes())?;
        }
    }
    if let Some(expiry) = expiry {
        expiry.check.write_to(out, Some(client))?;
    }

    for (at, emitted) in scripts.iter().enumerate() {
        let node = &manifest[emitted.compiled.id];
        let progress = format!(
            "[{}/{}] {} {}",
            at + 1,
            scripts.len(),
            node.kind().name().replace('_', " "),
            on_one_line(&node.label())
        );
        write!(out, "\n{}", (client.announce)(&progress))?;
        each(out, at)?;
    }
    out.write_all(client.session[1].as_bytes())
}

/// `plain` leaves out all that only the engine's own client understands.
pub fn write_stream(
    out: &mut dyn Write,
    manifest: &Manifest,
    scripts: &[Emitted],
    plain: bool,
) -> io::Result<()> {
    if plain {
        return scripts.iter().try_for_each(|emitted| {
            emitted
                .write_to(out, None)
                .and_then(|()| out.write_all(b"\n"))
        });
    }
    write_run(out, manifest, scripts, |out, at| {
        scripts[at].write_to(out, Some(&manifest.dialect.facts().client))
    })
}

pub(super) fn write_run_file(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    let about = format!(
        "{SIGNATURE}. It runs every script of the last compile, and stops at the first error."
    );
    out.write_all(comment(&about).as_bytes())?;

    let client = &run.manifest.dialect.facts().client;
    let Some(include) = client.include else {
        return write_stream(out, run.manifest, run.scripts, false);
    };
    write_run(out, run.manifest, run.scripts, |out, at| {
        let job = &run.jobs[at];
        let [before, after] = if job.runs_bare {
            client.transaction
        } else {
            ["", ""]
        };
        write!(out, "{before}{}{after}", include(&job.path_in_run))
    })
}

/// What a failed compile prints, so that the pipeline fails even without `pipefail`. It fails on every engine.
pub fn failure(dialect: Option<&dyn Dialect>, plain: bool) -> String {
    let preamble = match dialect {
        _ if plain => "",
        Some(dialect) => dialect.facts().client.preamble,
        None => dialect::ANY_CLIENT_PREAMBLE,
    };
    format!("{preamble}select delsert_could_not_compile_the_project;\n")
}

/// The script that prints a catalog of these sources and of all that the compile asked about.
pub fn probe(
    manifest: &Manifest,
    sources: impl Iterator<Item = Relation>,
    wanted: Wanted,
) -> String {
    let (dialect, syntax) = (manifest.dialect, manifest.dialect.syntax());
    let built = manifest
        .nodes
        .iter()
        .filter(|node| wanted.all_built && node.enabled && node.builds().is_some());
    let mut relations: Vec<Relation> = sources
        .chain(built.map(|node| node.relation.clone()))
        .chain(wanted.relations)
        .map(|relation| relation.stored(syntax))
        .collect();
    relations
        .iter_mut()
        .filter(|relation| relation.schema.is_empty())
        .for_each(|relation| relation.schema = manifest.profile.schema.clone());
    relations.retain(|relation| !relation.identifier.is_empty());
    relations.sort_by_cached_key(|relation| relation.key(syntax));
    relations.dedup_by_key(|relation| relation.key(syntax));
    let (client, mut schemas) = (
        &dialect.facts().client,
        relations.iter().map(|relation| relation.schema.as_str()),
    );
    let queries: Vec<_> = wanted.queries.into_iter().collect();
    let body = dialect.probe_session(&manifest.profile.session)
        + &standard::probe(dialect, &relations, &queries);
    [
        client.preamble,
        &dialect.connect(&manifest.profile.session, &mut schemas),
        client.probe[0],
        &body,
        client.probe[1],
    ]
    .concat()
}
