//! From a plan to its script.

mod appends;
mod comments;
mod inputs;
mod mermaid;
mod screens;

use std::io::{self, Write};

use jiff::Timestamp;

pub use appends::Appends;
pub use comments::{SIGNATURE, comment, on_one_line};
pub use mermaid::escape_for_mermaid;
pub use screens::{Screen, screens};

use crate::compile::Compiled;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Client, Dialect, Part, Script, standard};
use crate::ir::{self, Check, Linking, Plan, ScreenedTest, Step, Unit};
use crate::manifest::{Kind, Manifest, Node};
use crate::options::Options;
use crate::plan::{Gated, screened};
use crate::sql::PLACEHOLDER;

#[derive(Debug)]
pub struct Emitted {
    pub compiled: Compiled,
    /// The comment that opens the script's file.
    pub heading: String,
    pub script: Script,
    /// The script as a run has it, if that takes other steps.
    in_run: Option<Script>,
    /// It leaves a relation behind, as a test that stores its failures does too.
    pub builds: bool,
    /// It writes to nothing but its own work tables.
    pub only_reads: bool,
    pub appends: Appends,
    /// The start of each statement that a dry run leaves out.
    pub left_out: Vec<String>,
    /// What the project has put into the script besides its query. Only a review has them.
    pub inputs: Vec<String>,
    pub expiry: Option<Box<Expiry>>,
    /// For a data test that its model's script runs before it commits.
    pub gated: Option<Gated>,
    /// For a data test that a screen can answer for.
    screened: Option<ScreenedTest>,
}

/// What a run needs for a script that holds a time from the compile.
#[derive(Debug)]
pub struct Expiry {
    /// The last moment at which the run may start.
    pub limit: Timestamp,
    pub message: String,
    /// The check by itself, for the start of the run.
    pub check: Script,
}

impl Emitted {
    /// With a client, it writes the form that is part of a run.
    pub fn write_to(&self, out: &mut dyn Write, client: Option<&Client>) -> io::Result<()> {
        let script = match (client, &self.in_run) {
            (Some(_), Some(in_run)) => in_run,
            _ => &self.script,
        };
        out.write_all(self.heading.as_bytes())?;

        let runner = client.and_then(|client| client.runner.as_ref());
        let [before, after] = runner.map_or(["", ""], |runner| runner.around_script);
        out.write_all(before.as_bytes())?;
        script.write_to(out, client)?;
        out.write_all(after.as_bytes())
    }

    /// Whether it is a test that a run need not send, since its model's script has just passed it.
    pub fn is_settled(&self) -> bool {
        self.gated.is_some_and(|it| it.is_settled)
    }

    /// Whether its form in a run is only the script itself, inside the client's transaction.
    pub fn runs_bare(&self, client: &Client) -> bool {
        let is_wrapped_once = !client.wraps_units() || self.script.is_one_transaction();
        let is_passed_the_run = self.script.reads_run() && !client.pass_run.is_empty();
        is_wrapped_once
            && !self.script.has_several_statements()
            && !is_passed_the_run
            && self.in_run.is_none()
            && !self.script.differs_in_run()
    }
}

pub fn emit(
    compiled: Compiled,
    mut plan: Plan,
    manifest: &Manifest,
    options: &Options,
) -> Result<Emitted> {
    let node = &manifest[compiled.id];
    let dialect = manifest.dialect;
    let clock = options.clock;

    plan.report.is_recorded = manifest.linking.records_runs();
    let screened = screened(&compiled, &plan);
    let mut script = script_of(&plan, dialect)?;
    refuse_broken_placeholders(&script)?;
    if dialect.facts().client.misreads.is_some()
        && let Some(letter) = script.first_beyond_ascii()?
    {
        check_encoding(&mut plan, letter);
        script = script_of(&plan, dialect)?;
    }

    let appends = if node.kind() == Kind::Model {
        appends::of(&plan, dialect)
    } else {
        Appends::Nothing
    };
    let mut emitted = Emitted {
        heading: comments::heading(node, &plan, &compiled),
        builds: plan.builds(),
        only_reads: plan.only_reads(),
        compiled,
        script,
        in_run: None,
        appends,
        left_out: std::mem::take(&mut plan.left_out),
        inputs: vec![],
        expiry: None,
        gated: None,
        screened,
    };
    if options.for_review {
        emitted.inputs = inputs::of(&plan);

        // A test has a snapshot of its own, so its model's shows only that it waits for tests.
        if let Some(is_on) = node.spec.tests_before_commit {
            emitted
                .script
                .push(&comment(&format!("test_before_commit: {is_on}")));
        }
    }

    let expires = emitted.compiled.reads_clock && !clock.pinned;
    emitted.in_run = form_in_run(&mut plan, node, dialect, expires)?;
    if expires {
        emitted.expiry = Some(Box::new(expiry(plan, dialect, clock.now)?));
    }

    emitted.script.compact();
    if let Some(in_run) = &mut emitted.in_run {
        in_run.compact();
    }
    Ok(emitted)
}

/// `runtime.sql`, if any of these scripts calls its routines.
pub fn runtime(manifest: &Manifest, scripts: &[Emitted]) -> Option<String> {
    let mut linked = scripts.iter().filter(|it| it.script.needs_runtime());
    let first = linked.clone().next()?;

    // It must refuse the wrong database as the first script that builds would.
    let node = &manifest[linked.find(|it| it.builds).unwrap_or(first).compiled.id];
    runtime_for(manifest, node)
}

/// `runtime.sql` for the database of this node, if the project has a runtime.
pub fn runtime_for(manifest: &Manifest, node: &Node) -> Option<String> {
    let Linking::Installed(schema) = &manifest.linking else {
        return None;
    };
    let database = node.relation.stored(manifest.dialect.syntax()).database;

    let session = &manifest.profile.session;
    let installer = manifest.dialect.runtime(schema, &database, session)?;
    Some(comment(&format!("{SIGNATURE}. Run it before the other scripts.")) + &installer)
}

/// A template can cut a placeholder's marker in two, or put one where no script can fill it.
fn refuse_broken_placeholders(script: &Script) -> Result<()> {
    let has = |mark: char| script.contains(mark.encode_utf8(&mut [0; 4]));
    if has(PLACEHOLDER.0) || has(PLACEHOLDER.1) {
        return Err(
            Diagnostic::error("a value that only the run knows is taken apart here")
                .help("paste it into the SQL whole, and let the database do that"),
        );
    }
    Ok(())
}

fn script_of(plan: &Plan, dialect: &dyn Dialect) -> Result<Script> {
    let mut script = Script::default();
    for (at, unit) in plan.units.iter().enumerate() {
        if at > 0 {
            script.push("\n");
        }
        match unit {
            Unit::Atomic { builds, steps } if ir::may_commit(steps) => {
                dialect.atomic(plan, *builds, steps, &mut script)?;
            }
            Unit::Atomic { builds, steps } => {
                script.parts.push(Part::Begins);
                dialect.atomic(plan, *builds, steps, &mut script)?;
                script.parts.push(Part::Commits);
            }
            Unit::Bare(statement) => dialect.bare(plan, statement, &mut script),
        }
    }
    dialect.after_units(plan, &mut script);
    if plan.report.keeps_verdict {
        dialect.report_verdict(plan, &mut script)?;
    }
    Ok(script)
}

/// A script that runs alone cannot set the client's encoding in time, so each of its units refuses
/// a wrong one.
fn check_encoding(plan: &mut Plan, letter: char) {
    if let Some(Unit::Bare(_)) = plan.units.first() {
        let only_checks = Unit::Atomic {
            builds: false,
            steps: vec![],
        };
        plan.units.insert(0, only_checks);
    }
    for unit in &mut plan.units {
        if let Unit::Atomic { steps, .. } = unit {
            steps.insert(0, Step::Check(Check::Encoding(letter)));
        }
    }
}

/// The script for a run, where it differs: a data test keeps its verdict for the report, and a
/// script that cannot learn when its run began leaves the check of its expiry to the run.
fn form_in_run(
    plan: &mut Plan,
    node: &Node,
    dialect: &dyn Dialect,
    expires: bool,
) -> Result<Option<Script>> {
    let client = &dialect.facts().client;
    let is_unchecked = expires && client.begin_run.is_empty();
    if is_unchecked {
        remove_expiry_check(plan);
    }

    let may_warn = |step: &Step| matches!(step, Step::Check(check) if check.may_warn());
    let runner = client.runner.as_ref();
    plan.report.keeps_verdict = node.kind() == Kind::Test
        && runner.is_some_and(|it| it.needs_kept_verdict)
        && (plan.report.is_recorded || plan.leaves().any(may_warn));

    if is_unchecked || plan.report.keeps_verdict {
        return script_of(plan, dialect).map(Some);
    }
    Ok(None)
}

fn expiry(mut plan: Plan, dialect: &dyn Dialect, compiled_at: Timestamp) -> Result<Expiry> {
    // This check comes before the run's report begins.
    plan.report = ir::Report::default();
    plan.run_hook = None;
    plan.units = vec![Unit::Atomic {
        builds: false,
        steps: vec![Step::Check(Check::NotExpired(compiled_at))],
    }];
    Ok(Expiry {
        limit: standard::expiry_of(compiled_at),
        message: standard::expired(&plan.name),
        check: script_of(&plan, dialect)?,
    })
}

fn remove_expiry_check(plan: &mut Plan) {
    for unit in &mut plan.units {
        if let Unit::Atomic { steps, .. } = unit {
            steps.retain(|step| !matches!(step, Step::Check(Check::NotExpired(_))));
        }
    }
    plan.units
        .retain(|unit| !matches!(unit, Unit::Atomic { steps, .. } if steps.is_empty()));
}
