//! A migration as a script for the engine's client.

use std::io::{self, Write};

use super::dry_run;
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::dialect::Script;
use crate::emit::{SIGNATURE, comment, on_one_line};
use crate::ir::migration::{Fact, Migration};
use crate::ir::{Linking, Plan, Report};
use crate::manifest::Manifest;
use crate::sql::Relation;

const NAME: &str = "the migration";

pub struct MigrationScript<'a> {
    manifest: &'a Manifest,
    heading: String,
    /// The schemas that it names, with repeats.
    schemas: Vec<String>,
    /// `None` if there is nothing to do.
    script: Option<Script>,
    is_dry_run: bool,
}

impl<'a> MigrationScript<'a> {
    pub fn new(mut migration: Migration, manifest: &'a Manifest, is_dry_run: bool) -> Result<Self> {
        // Unless the client wraps it, a migration commits by itself.
        let facts = manifest.dialect.facts();
        if is_dry_run && !facts.client.wraps_units() {
            let message = format!("a migration on {} cannot do --dry-run", facts.name);
            return Err(Diagnostic::fatal(message).help("its script lists the steps at its top"));
        }

        let mut schemas = vec![];
        for alteration in &mut migration.alterations {
            alteration.summary = on_one_line(&alteration.summary);
            for fact in &alteration.when {
                if let Fact::Exists(relation) | Fact::HasColumn(relation, _) = fact {
                    schemas.push(relation.schema.clone());
                }
            }
        }

        let mut script = None;
        if !migration.alterations.is_empty() {
            let mut written = Script::default();
            manifest
                .dialect
                .migrate(&plan(manifest), &migration.alterations, &mut written)?;
            script = Some(written);
        }
        Ok(Self {
            manifest,
            heading: heading(&migration, manifest),
            schemas,
            script,
            is_dry_run,
        })
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let dialect = self.manifest.dialect;
        let client = &dialect.facts().client;
        write!(out, "{}{}", self.heading, client.preamble)?;
        let Some(script) = &self.script else {
            return Ok(());
        };

        let [opening, closing] = client.session;
        let mut schemas = self.schemas.iter().map(String::as_str);
        let connect = dialect.connect(&self.manifest.profile.session, &mut schemas);
        writeln!(out, "{opening}{connect}")?;
        if self.is_dry_run {
            dry_run::open(out, self.manifest, &[])?;
        }
        script.write_to(out, Some(client))?;
        if self.is_dry_run {
            dry_run::roll_back(out, client)?;
            dry_run::say_nothing_was_kept(out, client)?;
        }
        out.write_all(closing.as_bytes())
    }
}

/// What the dialects' writers need to know. It builds no relation.
fn plan(manifest: &Manifest) -> Plan {
    Plan {
        name: NAME.to_owned(),
        unique_id: String::new(),
        settled_id: None,
        file: SourceFile::new(NAME, ""),
        linking: Linking::Standalone,
        summary: String::new(),
        report: Report::default(),
        relation: Relation::default(),
        units: vec![],
        is_dry_run: false,
        left_out: vec![],
        rebuilt_next: vec![],
        is_joined_next: false,
        indexes_of_hooks: vec![],
        session: manifest.profile.session.clone(),
        run_end: None,
        run_hook: None,
        query_comment: None,
    }
}

fn heading(migration: &Migration, manifest: &Manifest) -> String {
    let mut heading = comment(&format!(
        "{SIGNATURE} migrate. Run it before the next build."
    ));
    heading += &comment(if migration.alterations.is_empty() {
        "There is nothing to do."
    } else {
        manifest.dialect.abilities().on_failure
    });

    for alteration in &migration.alterations {
        heading += &comment(&format!("  {}", alteration.summary));
    }
    if migration.alterations.iter().any(|it| it.mark.is_some()) {
        heading += &comment(
            "A name is reused, so its first run is only right before any build of the new project.",
        );
    }
    if !migration.left.is_empty() {
        heading += &comment("Left as it is:");
    }
    for left in &migration.left {
        heading += &comment(&format!("  {left}."));
    }
    heading + "\n"
}
