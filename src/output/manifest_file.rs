//! `manifest.json`, from which an orchestrator can make a task of each script. docs/runners.md
//! describes the format.

use std::io::{self, Write};

use serde::Serialize;

use super::checksum::Checksum;
use super::job::{Run, RuntimeJob};
use crate::dialect::{Client, Part};
use crate::emit::{Emitted, SIGNATURE, comment};

const FORMAT: u32 = 1;
const RUNTIME_ID: &str = "runtime.delsert.runtime";
pub(super) const BARRIER_PATH: &str = "barrier.sql";

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    name: String,
    resource_type: &'a str,
    script: &'a str,
    relation: Option<String>,
    parents: Vec<&'a str>,
    checksum: String,
    one_unit: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    passed_by: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    units: Vec<Unit>,
}

/// What a driver has to send by itself.
#[derive(Serialize)]
struct Unit {
    /// The offset of the byte after it.
    end: usize,
    transaction: bool,
}

/// Counts what is written to it.
#[derive(Default)]
struct Length(usize);

impl Write for Length {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Empty for a script that is one unit, or that begins and commits its own transactions.
fn units(emitted: &Emitted, client: &Client) -> io::Result<Vec<Unit>> {
    let mut units = vec![];
    if emitted.script.is_one_transaction() || !client.wraps_units() {
        return Ok(units);
    }

    let mut length = Length(emitted.heading.len());
    let mut transaction = false;
    for part in &emitted.script.parts {
        part.write_to(&mut length, None)?;
        let end = length.0;
        match part {
            Part::Begins => transaction = true,
            Part::Commits => {
                units.push(Unit { end, transaction });
                transaction = false;
            }
            Part::Ends { .. } if !transaction => units.push(Unit { end, transaction }),
            _ => {}
        }
    }
    Ok(units)
}

/// Writes one node to a line, in an order in which they can run.
pub(super) fn write(out: &mut dyn Write, run: &Run) -> io::Result<()> {
    let Run { manifest, jobs, .. } = run;
    let dialect = manifest.dialect;
    let steps = &run.selection.steps;
    let mut barrier_count = 0;
    let mut ids = vec![];
    for step in steps {
        if let Some(id) = step.node {
            ids.push(manifest[id].unique_id());
        } else {
            barrier_count += 1;
            ids.push(format!("barrier.delsert.{barrier_count}"));
        }
    }

    write!(
        out,
        r#"{{"about": "{SIGNATURE}", "delsert_manifest": {FORMAT}, "dialect": "{}", "nodes": ["#,
        dialect.facts().name
    )?;

    let mut separator = "\n";
    let mut write_entry = |entry: &Entry| -> io::Result<()> {
        out.write_all(separator.as_bytes())?;
        separator = ",\n";
        Ok(serde_json::to_writer(&mut *out, entry)?)
    };

    let mut common_parents = vec![];
    if let Some(runtime) = &run.runtime {
        let checksum = &runtime.checksum;
        write_entry(&own_entry(
            RUNTIME_ID,
            "runtime",
            RuntimeJob::PATH,
            checksum,
            vec![],
        ))?;
        common_parents.push(RUNTIME_ID);
    }

    let mut jobs = jobs.iter();
    for (step, id) in steps.iter().zip(&ids) {
        let mut parents = common_parents.clone();
        parents.extend(step.waits_for.iter().map(|&parent| &*ids[parent]));
        let Some(job) = step.node.and_then(|_| jobs.next()) else {
            let checksum = Checksum::of(write_barrier)?;
            write_entry(&own_entry(id, "barrier", BARRIER_PATH, &checksum, parents))?;
            continue;
        };

        let node = &manifest[job.id];
        let relation = node
            .builds()
            .map(|_| node.relation.stored(dialect.syntax()));
        let settled = job.emitted.gated.filter(|it| it.is_settled);
        write_entry(&Entry {
            id,
            name: node.label(),
            resource_type: node.kind().name(),
            script: &node.script_path,
            relation: relation.map(|relation| dialect.name_of(&relation)),
            parents,
            checksum: format!("xxh128:{}", job.checksum),
            one_unit: job.emitted.script.is_one_transaction(),
            passed_by: settled.map(|it| manifest[it.model].unique_id()),
            units: units(job.emitted, run.client)?,
        })?;
    }

    out.write_all(b"\n]}\n")
}

/// The script of every barrier. It has a statement, since some drivers refuse a text without one.
pub(super) fn write_barrier(out: &mut dyn Write) -> io::Result<()> {
    let about = format!(
        "{SIGNATURE}. It does nothing: a barrier in manifest.json only orders other scripts."
    );
    writeln!(out, "{}select 1;", comment(&about))
}

/// The entry of a script that is none of the project's nodes.
fn own_entry<'a>(
    id: &'a str,
    kind: &'a str,
    script: &'a str,
    checksum: &str,
    parents: Vec<&'a str>,
) -> Entry<'a> {
    Entry {
        id,
        name: kind.into(),
        resource_type: kind,
        script,
        relation: None,
        parents,
        checksum: format!("xxh128:{checksum}"),
        one_unit: true,
        passed_by: None,
        units: vec![],
    }
}
