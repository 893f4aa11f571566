//! Scripts one after another, with the commands that make the client stop at the first error.

use std::io::{self, Write};

use super::Job;
use crate::compile::Wanted;
use crate::dialect::{self, Dialect, standard};
use crate::emit::{Emitted, SIGNATURE, comment, on_one_line};
use crate::manifest::{Kind, Manifest};
use crate::sql::Relation;

/// The client's settings, and what the session needs for these scripts.
pub(super) fn opening(manifest: &Manifest, scripts: &[Emitted]) -> String {
    let nodes = scripts.iter().map(|script| &manifest[script.compiled.id]);
    let written = scripts.iter().filter(|script| script.builds).map(|script| &manifest[script.compiled.id]);
    let used = nodes.flat_map(|node| node.parents.iter().map(|&parent| &manifest[parent]).chain([node]));
    let mut schemas = used
        .filter(|node| node.builds().is_some() || node.kind() == Kind::Source)
        .chain(written)
        .map(|node| node.relation.schema.as_str());
    manifest.dialect.facts().client.preamble.to_owned() + &manifest.dialect.connect(&manifest.profile, &mut schemas)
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
    if scripts.iter().any(|emitted| emitted.script.reads_run()) {
        let settled = scripts.iter().find_map(|emitted| emitted.compiled.run_id.as_deref());
        let id = settled.map_or(client.new_id.to_owned(), |id| manifest.dialect.literal(id));
        out.write_all(client.begin_run.replace(client.new_id, &id).as_bytes())?;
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
    Ok(())
}

/// `plain` leaves out all that only the engine's own client understands.
pub fn write_stream(out: &mut dyn Write, manifest: &Manifest, scripts: &[Emitted], plain: bool) -> io::Result<()> {
    if plain {
        return scripts.iter().try_for_each(|emitted| emitted.write_to(out, "").and_then(|()| out.write_all(b"\n")));
    }
    write_run(out, manifest, scripts, |out, at| scripts[at].write_to(out, manifest.dialect.facts().client.pass_run))
}

pub(super) fn write_run_file(
    out: &mut dyn Write,
    manifest: &Manifest,
    scripts: &[Emitted],
    jobs: &[Job],
) -> io::Result<()> {
    out.write_all(
        comment(&format!("{SIGNATURE}. It runs every script of the last compile, and stops at the first error."))
            .as_bytes(),
    )?;
    match manifest.dialect.facts().client.include {
        Some(include) => {
            write_run(out, manifest, scripts, |out, at| out.write_all(include(&jobs[at].path_in_run).as_bytes()))
        }
        None => write_stream(out, manifest, scripts, false),
    }
}

/// What a failed compile prints, so that the pipeline fails even without `pipefail`. It fails on every engine.
pub fn failure(dialect: Option<&dyn Dialect>, plain: bool) -> String {
    let preamble = if plain { "" } else { dialect.unwrap_or(dialect::DEFAULT).facts().client.preamble };
    format!("{preamble}select delsert_could_not_compile_the_project;\n")
}

/// The script that prints a catalog of these sources and of all that the compile asked about.
pub fn probe(manifest: &Manifest, sources: impl Iterator<Item = Relation>, wanted: Wanted) -> String {
    let (dialect, syntax) = (manifest.dialect, manifest.dialect.syntax());
    let built = manifest.nodes.iter().filter(|node| wanted.all_built && node.enabled && node.builds().is_some());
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
    let (client, mut schemas) = (&dialect.facts().client, relations.iter().map(|relation| relation.schema.as_str()));
    let body = standard::probe(dialect, &relations, &wanted.queries.into_iter().collect::<Vec<_>>());
    [client.preamble, &dialect.connect(&manifest.profile, &mut schemas), client.probe[0], &body, client.probe[1]]
        .concat()
}
