//! The scripts of a compile, with what the runners need to know of each.

use std::io::{self, Write};

use rayon::prelude::*;
use twox_hash::XxHash3_128;

use super::{SUPPORT, checksum, digest};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Part;
use crate::emit::Emitted;
use crate::jinja::Fields;
use crate::manifest::{Manifest, NodeId};
use crate::select::Selection;

pub(super) struct Run<'a> {
    pub manifest: &'a Manifest,
    pub scripts: &'a [Emitted],
    pub jobs: Vec<Job<'a>>,
    keys: Vec<String>,
}

pub(super) struct Job<'a> {
    pub id: NodeId,
    pub emitted: &'a Emitted,
    pub checksum: String,
    /// Changes with what the script does, and not with what else the compile selected.
    pub version: String,
    /// The file that `run.sql` and the Makefile read. Its name changes with its text, so they never find another
    /// compile's script under it.
    pub path_in_run: String,
    /// That file is the script itself, and the runner adds the client's transaction around it.
    pub runs_bare: bool,
    /// The positions of the jobs that must succeed first.
    pub waits_for: Vec<usize>,
}

impl Job<'_> {
    pub fn name_in_run(&self) -> &str {
        &self.path_in_run[SUPPORT.len() + 1..]
    }
}

/// The key of the node that a file of the support folder belongs to.
pub(super) fn key_of(path: &str) -> Option<&str> {
    let name = path.strip_prefix(SUPPORT)?.strip_prefix('/')?;
    name.split_once('-').map(|(key, _)| key)
}

impl<'a> Run<'a> {
    pub fn new(
        manifest: &'a Manifest,
        selection: &Selection,
        scripts: &'a [Emitted],
    ) -> Result<Self> {
        let mut run = Self {
            manifest,
            scripts,
            jobs: vec![],
            keys: keys(manifest),
        };
        let with_script: Vec<usize> = (0..selection.nodes.len())
            .filter(|&at| manifest[selection.nodes[at]].has_script())
            .collect();

        let job = |(emitted, &at): (&'a Emitted, &usize)| {
            let earlier = selection.waits_for[at]
                .iter()
                .filter_map(|earlier| with_script.binary_search(earlier).ok());
            run.job(emitted, earlier.collect())
                .map_err(|error| Diagnostic::fatal(error.to_string()))
        };
        run.jobs = scripts
            .par_iter()
            .zip(&with_script)
            .map(job)
            .collect::<Result<_>>()?;
        Ok(run)
    }

    /// Stands for a node in one place: it is another for another target, database or schema.
    pub fn key(&self, id: NodeId) -> &str {
        &self.keys[id.0]
    }

    fn job(&self, emitted: &'a Emitted, waits_for: Vec<usize>) -> io::Result<Job<'a>> {
        let id = emitted.compiled.id;
        let client = &self.manifest.dialect.facts().client;
        let runs_bare = emitted.runs_bare(client);

        let mut version = XxHash3_128::new();
        let own_checksum = checksum(|out| {
            out.write_all(emitted.heading.as_bytes())?;
            for part in &emitted.script.parts {
                match part {
                    Part::OfSelection(_) | Part::Routine(_) => part.write_to(out, None)?,
                    _ => part.write_to(&mut Tee(out, &mut version), None)?,
                }
            }
            Ok(())
        })?;
        let in_run = if runs_bare {
            own_checksum.clone()
        } else {
            checksum(|out| emitted.write_to(out, Some(client)))?
        };

        // The client names this file in its errors.
        let label = self.manifest[id].label();
        let label: String = label
            .chars()
            .take(60)
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
            .collect();
        Ok(Job {
            id,
            emitted,
            checksum: own_checksum,
            version: format!("{:016x}", version.finish_128() as u64),
            path_in_run: format!("{SUPPORT}/{}-{}-{label}.sql", self.key(id), &in_run[..16]),
            runs_bare,
            waits_for,
        })
    }
}

fn keys(manifest: &Manifest) -> Vec<String> {
    let profile = &manifest.profile;
    let field = |name: &str| {
        profile
            .target
            .field(name)
            .map(|value| value.to_string())
            .unwrap_or_default()
    };
    let place = [
        "name",
        "host",
        "server",
        "port",
        "path",
        "schemas_and_paths",
        "schema_directory",
    ]
    .map(field)
    .join("\0");
    let target = digest(&[&place, &profile.database, &profile.schema]);

    let key = |id: usize| {
        let node = &manifest.nodes[id];
        let unique_id = node.unique_id();
        let relation = &node.relation;
        digest(&[
            &target,
            &unique_id,
            &relation.database,
            &relation.schema,
            &relation.identifier,
        ])
    };
    (0..manifest.nodes.len()).into_par_iter().map(key).collect()
}

/// Hashes what passes through it.
struct Tee<'a>(&'a mut dyn Write, &'a mut XxHash3_128);

impl Write for Tee<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes)?;
        self.1.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
