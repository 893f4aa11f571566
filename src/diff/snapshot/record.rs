//! Making the snapshot of a script.

use std::borrow::Cow;
use std::io;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Columns, Digests, GENERATOR, Header, Snapshot, gather};
use crate::compile::{Body, Compiled};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Inserts, Part, Routine};
use crate::emit::Emitted;
use crate::ir::spec::Spec;
use crate::manifest::Manifest;
use crate::output::checksum::Checksum;
use crate::sql::{Syntax, digest, edit};

const DIGEST_DIGITS: usize = 8;
/// Stands for a carriage return, which could not be told from the line ending of a checkout.
pub(super) const CARRIAGE_RETURN: &str = "␍";

/// All that a review keeps of a script.
pub struct Record {
    pub(super) snapshot: Snapshot,
    /// Those that it calls.
    pub(super) routines: Vec<&'static Routine>,
}

impl Record {
    pub fn of(emitted: &Emitted, manifest: &Manifest) -> Result<Self> {
        let mut routines = vec![];
        for part in &emitted.script.parts {
            match part {
                Part::Routine(routine) => routines.push(*routine),
                Part::Calls(called) => routines.extend(called),
                _ => {}
            }
        }
        let snapshot = Snapshot::of_script(emitted, manifest)?;
        Ok(Self { snapshot, routines })
    }
}

impl Snapshot {
    fn of_script(emitted: &Emitted, manifest: &Manifest) -> Result<Self> {
        let mut snapshot = Self {
            path: manifest[emitted.compiled.id].script_path.clone(),
            header: header(emitted, manifest),
            inputs: emitted.inputs.clone(),
            ..Self::default()
        };
        snapshot.record_script(emitted, manifest)?;
        snapshot.header.facts = Some(gather::facts(&snapshot, &emitted.compiled, manifest)?);
        Ok(snapshot)
    }

    /// A routine has a snapshot of its own, so that a change to it shows once and not in each node.
    pub(super) fn of_routine(routine: &Routine) -> Self {
        Self {
            path: format!("_routines/{}.sql", routine.name),
            header: Header {
                node: format!("routine.delsert.{}", routine.name),
                generator: GENERATOR,
                ..Header::default()
            },
            body: routine.source.trim_start().to_owned(),
            ..Self::default()
        }
    }

    fn record_script(&mut self, emitted: &Emitted, manifest: &Manifest) -> Result<()> {
        // A string that grew piece by piece would keep up to twice the memory.
        let mut pieces: Vec<Cow<str>> = vec![];
        let mut routines = vec![];

        for part in &emitted.script.parts {
            if !matches!(part, Part::Routine(_)) {
                list_routines(&mut pieces, &mut routines);
            }
            match part {
                Part::Text(text) | Part::Query(text) | Part::OpensSession(text) => {
                    pieces.push(text.into());
                }
                Part::Fixed(text) => pieces.push(Cow::Borrowed(text)),
                Part::Incidental { recorded, .. } | Part::Ends { recorded } => {
                    pieces.push(Cow::Borrowed(recorded));
                }
                Part::Routine(routine) => routines.push(routine.name),
                Part::Rows(inserts) => {
                    let statements =
                        seed_rows(inserts, &emitted.compiled, manifest).map_err(|error| {
                            Diagnostic::io("read", &inserts.rows.csv.on_disk, error)
                        })?;
                    self.rows.extend(lists_of_rows(&statements, inserts));
                    pieces.push(statements.into());
                }
                Part::OfSelection(_)
                | Part::Calls(_)
                | Part::ReadsRun
                | Part::InRun(_)
                | Part::Begins
                | Part::Commits => {}
            }
        }
        list_routines(&mut pieces, &mut routines);

        let mut body = pieces.concat();
        if body.contains('\r') {
            body = body.replace('\r', CARRIAGE_RETURN);
        }
        self.body = body;
        Ok(())
    }
}

/// What is left of the statements without the text that stands around the rows.
fn lists_of_rows(statements: &str, inserts: &Inserts) -> Vec<String> {
    statements
        .split(&inserts.head)
        .filter(|rest| !rest.is_empty())
        .map(|rest| rest.strip_suffix(&inserts.tail).unwrap_or(rest).to_owned())
        .collect()
}

/// Writes one line for the routines that stood together in the script, and forgets them.
fn list_routines(pieces: &mut Vec<Cow<str>>, routines: &mut Vec<&str>) {
    if !routines.is_empty() {
        pieces.push(format!("-- routines: {}\n", routines.join(", ")).into());
        routines.clear();
    }
}

fn seed_rows(inserts: &Inserts, compiled: &Compiled, manifest: &Manifest) -> io::Result<String> {
    if inserts.rows.are_many() {
        let relation = manifest[compiled.id]
            .relation
            .stored(manifest.dialect.syntax());
        let columns = compiled.columns.as_deref().unwrap_or_default();
        let covered = inserts.for_checksum(&relation, columns);
        let checksum = Checksum::of(|out| covered.write_to(out))?;
        return Ok(format!(
            "-- {} rows, xxh128:{checksum}\n",
            inserts.rows.count
        ));
    }

    let mut rows = vec![];
    inserts.write_to(&mut rows)?;
    Ok(String::from_utf8_lossy(&rows).into_owned())
}

fn header(emitted: &Emitted, manifest: &Manifest) -> Header {
    let node = &manifest[emitted.compiled.id];
    let syntax = manifest.dialect.syntax();

    let mut parents: Vec<String> = node
        .parents
        .iter()
        .map(|&id| manifest[id].unique_id())
        .collect();
    parents.sort();
    parents.dedup();

    let mut header = Header {
        node: node.unique_id(),
        target: manifest.profile.target_name.clone(),
        parents,
        reads_clock: emitted.compiled.reads_clock,
        digests: digests(emitted, syntax),
        generator: GENERATOR,
        ..Header::default()
    };
    if node.builds().is_some() {
        header.relation = Some(node.relation.stored(syntax).to_string());
        header.columns = columns(&emitted.compiled);
        record_config(&mut header, &node.spec);
    }
    header
}

/// Records the settings that decide what a run does with the stored rows.
fn record_config(header: &mut Header, spec: &Spec) {
    let mut materialization = spec.materialization_name.clone();
    if let Some(snapshot) = spec.snapshot() {
        materialization += &format!(" ({})", snapshot.strategy_name);
    }
    header.materialization = Some(materialization);

    for part in spec.key() {
        header.key.push(part.as_written().to_owned());
    }

    if let Some(model) = spec.incremental() {
        let strategy = model
            .strategy_name
            .as_deref()
            .unwrap_or(model.strategy.name());
        header.strategy = Some(strategy.to_owned());
        if model.sets_on_schema_change {
            header.on_schema_change = Some(model.on_schema_change.name().to_owned());
        }
    }
}

/// The columns of every branch, since one that only later runs select counts too. They are unknown
/// if those of any branch are.
fn columns(compiled: &Compiled) -> Option<Columns> {
    let mut branches = vec![&compiled.columns];
    if let Body::Query(query) = &compiled.body {
        branches.extend(query.iter().skip(1).map(|branch| &branch.item.columns));
    }

    let mut columns = Columns::with_capacity(compiled.columns.as_deref()?.len());
    for branch in branches {
        for column in branch.as_ref()?.iter() {
            let data_type = column.data_type.as_ref().map(ToString::to_string);
            columns.insert(column.name.to_string(), data_type.into());
        }
    }
    Some(columns)
}

fn digests(emitted: &Emitted, syntax: &Syntax) -> Option<Digests> {
    let (Body::Query(branches) | Body::Snapshot(branches, ..)) = &emitted.compiled.body else {
        return None;
    };
    let distinct_queries: IndexSet<String, FxBuildHasher> = branches
        .iter()
        .map(|branch| edit::essence(branch.item.sql.as_str(), syntax))
        .collect();
    let logic: String = distinct_queries.into_iter().collect();

    let mut frame = String::new();
    for part in &emitted.script.parts {
        match part {
            Part::Text(text) => frame += text,
            Part::Ends { recorded } => frame += recorded,
            _ => {}
        }
    }

    Some(Digests {
        logic: short_digest(&logic),
        frame: short_digest(&frame),
    })
}

pub(super) fn short_digest(text: &str) -> String {
    digest(text)[..DIGEST_DIGITS].to_owned()
}
