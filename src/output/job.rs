//! The scripts of a compile, with what the runners need to know of each.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Compilation;
use super::checksum::{Checksum, Tee, digest};
use super::make::round::Staged;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Client, Part};
use crate::emit::{self, Emitted, Screen};
use crate::jinja::Fields;
use crate::manifest::{Manifest, Node, NodeId, Phase};
use crate::options::Options;
use crate::select::{Selection, Step};

/// The folder that holds the files which `run.sql` and the Makefile read.
pub(super) const SUPPORT: &str = ".stream";

/// The fields of a profile's target that say which server or file it is.
const TARGET_FIELDS: [&str; 7] = [
    "name",
    "host",
    "server",
    "port",
    "path",
    "schemas_and_paths",
    "schema_directory",
];

/// A compilation as the files of a target directory run it.
pub(super) struct Run<'a> {
    pub manifest: &'a Manifest,
    pub selection: &'a Selection,
    pub options: &'a Options,
    pub client: &'a Client,
    pub scripts: &'a [Emitted],
    /// One for each script, in the same order.
    pub jobs: Vec<Job<'a>>,
    /// The selected nodes that have a script. Only in a staged run may some have no job yet.
    pub order: Vec<NodeId>,
    pub screens: Vec<Screen>,
    pub staged: Option<Staged<'a>>,
    /// It comes before them all, if any of them needs it.
    pub runtime: Option<RuntimeJob>,
    /// One for each node of the manifest, whether it is selected or not.
    keys: Vec<String>,
    /// The runtime's [key](Self::key), which is that of the target itself.
    pub runtime_key: String,
}

pub(super) struct Job<'a> {
    pub id: NodeId,
    pub emitted: &'a Emitted,
    /// The checksum of the script's own file.
    pub checksum: String,
    /// Changes with what the script does, and not with what else the compile selected.
    pub version: String,
    /// The file that `run.sql` and the Makefile read: `.stream/KEY-CHECKSUM-LABEL.sql`. Its name
    /// changes with its text, so they never find another compile's script under it.
    pub path_in_run: String,
    /// That file is the script itself, and the runner adds the client's transaction around it.
    pub runs_bare: bool,
}

/// `runtime.sql`, which is a script but no node.
pub(super) struct RuntimeJob {
    pub text: String,
    pub checksum: String,
    /// Of the same form as [a node's](Job::path_in_run).
    pub path_in_run: String,
}

impl RuntimeJob {
    pub const PATH: &str = "runtime.sql";

    fn new(text: String, key: &str) -> io::Result<Self> {
        let checksum = Checksum::of(|out| out.write_all(text.as_bytes()))?;
        Ok(Self {
            path_in_run: format!("{SUPPORT}/{key}-{checksum:.16}-runtime.sql"),
            text,
            checksum,
        })
    }

    pub fn name_in_run(&self) -> &str {
        name_in_support(&self.path_in_run)
    }
}

impl Job<'_> {
    /// The name of its file in the support folder.
    pub fn name_in_run(&self) -> &str {
        name_in_support(&self.path_in_run)
    }
}

impl<'a> Run<'a> {
    pub fn new(compilation: Compilation<'a>, staged: Option<Staged<'a>>) -> Result<Self> {
        let Compilation {
            manifest,
            selection,
            options,
            scripts,
        } = compilation;
        let mut order = selection.nodes.clone();
        order.retain(|&id| manifest[id].has_script());

        let target = target_key(manifest);
        let mut runtime = emit::runtime(manifest, scripts);
        if runtime.is_none() && scripts.len() < order.len() {
            // It is installed at the start, so it cannot wait for the scripts of a later round.
            let mut nodes = order.iter().map(|&id| &manifest[id]);
            let linked = nodes.find(|node| !node.kind().is_test());
            runtime = linked.and_then(|node| emit::runtime_for(manifest, node));
        }
        let runtime = runtime.map(|text| RuntimeJob::new(text, &target));

        let mut run = Self {
            manifest,
            selection,
            options,
            client: &manifest.dialect.facts().client,
            scripts,
            jobs: vec![],
            order,
            screens: emit::screens(manifest, selection, scripts),
            staged,
            runtime: runtime.transpose().map_err(failed)?,
            keys: manifest
                .nodes
                .par_iter()
                .map(|node| key(&target, node))
                .collect(),
            runtime_key: target,
        };

        run.jobs = scripts
            .par_iter()
            .map(|emitted| run.job(emitted))
            .collect::<io::Result<_>>()
            .map_err(failed)?;
        Ok(run)
    }

    /// Identifies a node in one place. It changes with the target, the database and the schema.
    pub fn key(&self, id: NodeId) -> &str {
        &self.keys[id.0]
    }

    fn job(&self, emitted: &'a Emitted) -> io::Result<Job<'a>> {
        let (checksum, version) = checksum_and_version(emitted)?;

        let runs_bare = emitted.runs_bare(self.client);
        let checksum_in_run = if runs_bare {
            checksum.clone()
        } else {
            Checksum::of(|out| emitted.write_to(out, Some(self.client)))?
        };

        // The label is there for the user, since the client names this file in its errors.
        let id = emitted.compiled.id;
        let label = fit_for_file_name(&self.manifest[id].label());
        let path_in_run = format!(
            "{SUPPORT}/{}-{checksum_in_run:.16}-{label}.sql",
            self.key(id)
        );

        Ok(Job {
            id,
            emitted,
            checksum,
            version,
            path_in_run,
            runs_bare,
        })
    }
}

fn failed(error: io::Error) -> Diagnostic {
    Diagnostic::fatal(error.to_string())
}

fn checksum_and_version(emitted: &Emitted) -> io::Result<(String, String)> {
    let mut whole = Checksum::default();
    let mut version = Checksum::default();
    whole.write_all(emitted.heading.as_bytes())?;
    for part in &emitted.script.parts {
        match part {
            Part::OfSelection(_) | Part::Routine(_) | Part::Incidental { .. } => {
                part.write_to(&mut whole, None)?;
            }
            _ => part.write_to(&mut Tee(&mut whole, &mut version), None)?,
        }
    }
    Ok((whole.long(), version.short()))
}

/// See [`Job::version`].
pub fn version_of(emitted: &Emitted) -> Result<String> {
    let (_, version) = checksum_and_version(emitted).map_err(failed)?;
    Ok(version)
}

/// The hooks at the run's start, the nodes and the hooks at its end each have a make of their own,
/// in which they wait only for each other.
pub fn share_a_phase(manifest: &Manifest, one: &Step, other: &Step) -> bool {
    let is_hook = |step: &Step, phase| step.node.is_some_and(|id| manifest[id].is_hook(phase));
    let phases = [Phase::RunStart, Phase::RunEnd];
    phases
        .iter()
        .all(|&phase| is_hook(one, phase) == is_hook(other, phase))
}

fn name_in_support(path: &str) -> &str {
    &path[SUPPORT.len() + 1..]
}

/// The key of the node that a file of the support folder belongs to.
pub(super) fn key_of(path: &str) -> Option<&str> {
    let name = path.strip_prefix(SUPPORT)?.strip_prefix('/')?;
    let (key, _) = name.split_once('-')?;
    Some(key)
}

fn fit_for_file_name(label: &str) -> String {
    const LONGEST: usize = 60;
    label
        .chars()
        .take(LONGEST)
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
        .collect()
}

/// Whether a run that keeps going skips `node` when `awaited`, which it waits for, has not
/// succeeded.
/// <https://docs.getdbt.com/reference/global-configs/behavior-changes#failures-in-on-run-start-hooks>
pub(super) fn is_held_back_by(manifest: &Manifest, node: NodeId, awaited: NodeId) -> bool {
    let node = &manifest[node];
    let awaited = &manifest[awaited];

    if node.is_hook(Phase::RunEnd) {
        awaited.is_hook(Phase::RunEnd)
    } else if awaited.is_hook(Phase::RunStart) {
        node.is_hook(Phase::RunStart) || manifest.flags.skips_nodes_after_failed_hook
    } else {
        true
    }
}

pub fn target_key(manifest: &Manifest) -> String {
    let profile = &manifest.profile;
    let fields = TARGET_FIELDS.map(|name| match profile.target.field(name) {
        Some(value) => value.to_string(),
        None => String::new(),
    });
    digest(&[&fields.join("\0"), &profile.database, &profile.schema])
}

pub(super) fn key(target: &str, node: &Node) -> String {
    let relation = &node.relation;
    digest(&[
        target,
        &node.unique_id(),
        &relation.database,
        &relation.schema,
        &relation.identifier,
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_of_the_support_folder_have_a_key() {
        assert_eq!(key_of(".stream/12ab-34cd-orders.sql"), Some("12ab"));
        assert_eq!(key_of(".streams/12ab-34cd-orders.sql"), None);
        assert_eq!(key_of("models/old-orders.sql"), None);
    }

    #[test]
    fn a_label_becomes_a_short_plain_file_name() {
        assert_eq!(fit_for_file_name("../café $x.v2"), "___caf___x_v2");
        assert_eq!(fit_for_file_name(&"a".repeat(300)).len(), 60);
    }
}
