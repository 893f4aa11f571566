//! From a plan to its script.

use std::io::{self, Write};

use crate::compile::Compiled;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Client, Dialect, Part, Script, standard};
use crate::ir::{Guarded, NullKeys, Plan, Step, Unit};
use crate::manifest::{Kind, Manifest};
use crate::options::Clock;
use crate::sql::PLACEHOLDER;

/// Stands near the start of every file that we write. We replace or remove no file without it.
pub const SIGNATURE: &str = "Written by delsert";

#[derive(Debug)]
pub struct Emitted {
    pub compiled: Compiled,
    /// The comment that opens the script's file.
    pub heading: String,
    pub script: Script,
    /// It leaves a relation behind, as a test that stores its failures does too.
    pub builds: bool,
    pub appends: Appends,
    pub expiry: Option<Box<Expiry>>,
}

/// Whether running a script a second time adds its rows a second time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Appends {
    Nothing,
    OnSuccess,
    /// A hook follows the commit, so the rows may be there even though the script failed.
    BeforeItEnds,
}

/// What a run needs for a script that holds a time from the compile.
#[derive(Debug)]
pub struct Expiry {
    /// The last moment at which the run may start.
    pub limit: jiff::Timestamp,
    pub message: String,
    /// The check by itself, for the start of the run.
    pub check: Script,
    /// The script with no check, where a script cannot learn when its run began.
    unchecked: Option<Script>,
}

impl Emitted {
    /// With a client, it writes the form that is part of a run.
    pub fn write_to(&self, out: &mut dyn Write, client: Option<&Client>) -> io::Result<()> {
        let script = if client.is_some() {
            self.unchecked().unwrap_or(&self.script)
        } else {
            &self.script
        };
        out.write_all(self.heading.as_bytes())?;
        script.write_to(out, client)
    }

    /// Whether its form in a run is only the script itself, inside the client's transaction.
    pub fn runs_bare(&self, client: &Client) -> bool {
        let is_wrapped_once = client.transaction[0].is_empty() || self.script.is_one_transaction();
        let is_passed_the_run = self.script.reads_run() && !client.pass_run.is_empty();
        is_wrapped_once && !is_passed_the_run && self.unchecked().is_none()
    }

    fn unchecked(&self) -> Option<&Script> {
        self.expiry.as_ref()?.unchecked.as_ref()
    }
}

pub fn emit(
    compiled: Compiled,
    mut plan: Plan,
    manifest: &Manifest,
    clock: Clock,
) -> Result<Emitted> {
    let node = &manifest[compiled.id];
    let dialect = manifest.dialect;

    let mut script = script_of(&plan, dialect)?;
    if [PLACEHOLDER.0, PLACEHOLDER.1]
        .iter()
        .any(|mark| script.contains(mark.encode_utf8(&mut [0; 4])))
    {
        return Err(
            Diagnostic::error("a value that only the run knows is taken apart here")
                .help("paste it into the SQL whole, and let the database do that"),
        );
    }
    if let Some(misreads) = dialect.facts().client.misreads
        && let Some(letter) = script.first_beyond_ascii()?
    {
        check_encoding(&mut plan, dialect, &misreads(letter));
        script = script_of(&plan, dialect)?;
    }

    let mut heading = comment(&format!(
        "{SIGNATURE} from {}. Change that file, not this one.",
        node.place.file.path
    ));
    heading += &comment(&plan.summary);
    if compiled.reads_clock {
        heading += &comment(
            "It holds a time computed from the compile's clock. Unless --clock pinned that, it runs only within the hour.",
        );
    }

    let builds = plan
        .units
        .iter()
        .any(|unit| matches!(unit, Unit::Atomic { builds: true, .. }));
    let appends = if node.kind() == Kind::Model {
        appends(&plan, dialect)
    } else {
        Appends::Nothing
    };
    let expires = compiled.reads_clock && !clock.pinned;
    let expiry = if expires {
        Some(Box::new(expiry(plan, dialect, clock)?))
    } else {
        None
    };
    Ok(Emitted {
        compiled,
        heading,
        script,
        builds,
        appends,
        expiry,
    })
}

fn script_of(plan: &Plan, dialect: &dyn Dialect) -> Result<Script> {
    let mut script = Script::default();
    for (at, unit) in plan.units.iter().enumerate() {
        if at > 0 {
            script.push("\n");
        }
        match unit {
            Unit::Atomic { builds, steps } => {
                script.parts.push(Part::Begins);
                dialect.atomic(plan, *builds, steps, &mut script)?;
                script.parts.push(Part::Commits);
            }
            Unit::Bare(statement) => dialect.bare(plan, statement, &mut script),
        }
    }
    dialect.after_units(plan, &mut script);
    Ok(script)
}

fn check(query: &str) -> Guarded<Step> {
    Guarded::always(Step::Check {
        query: query.to_owned(),
        may_warn: false,
    })
}

/// A script that runs alone cannot set the client's encoding in time, so each of its units refuses a wrong one.
fn check_encoding(plan: &mut Plan, dialect: &dyn Dialect, is_misread: &str) {
    let message = format!(
        "{}: the script is UTF-8, so set the client's encoding to UTF8",
        plan.name
    );
    let query = format!(
        "{} where {is_misread}",
        standard::failure(dialect, &message)
    );

    if let Some(Unit::Bare(_)) = plan.units.first() {
        plan.units.insert(
            0,
            Unit::Atomic {
                builds: false,
                steps: vec![],
            },
        );
    }
    for unit in &mut plan.units {
        if let Unit::Atomic { steps, .. } = unit {
            steps.insert(0, check(&query));
        }
    }
}

fn adds_rows_again(step: &Step) -> bool {
    match step {
        Step::Append(_) => true,
        // A row whose key is NULL then replaces none.
        Step::Replace(load) | Step::Merge(load, _) => load.null_keys == NullKeys::Distinct,
        _ => false,
    }
}

fn appends(plan: &Plan, dialect: &dyn Dialect) -> Appends {
    let facts = dialect.facts();
    // A unit that the client wraps in a transaction cannot commit in its middle.
    let may_commit = facts.client.transaction[0].is_empty();
    let fails_after_commit = |step: &Guarded<Step>| match step.item {
        Step::Commit => may_commit,
        Step::Run(_) => !facts.has_transactions,
        _ => false,
    };

    for (at, unit) in plan.units.iter().enumerate() {
        let Unit::Atomic { steps, .. } = unit else {
            continue;
        };
        let Some(load) = steps.iter().position(|step| adds_rows_again(&step.item)) else {
            continue;
        };
        let is_followed = at + 1 < plan.units.len() || steps[load..].iter().any(fails_after_commit);
        return if is_followed {
            Appends::BeforeItEnds
        } else {
            Appends::OnSuccess
        };
    }
    Appends::Nothing
}

fn expiry(mut plan: Plan, dialect: &dyn Dialect, clock: Clock) -> Result<Expiry> {
    let query = standard::not_expired(dialect, &plan.name, clock.now);

    let mut unchecked = None;
    if dialect.facts().client.begin_run.is_empty() {
        for unit in &mut plan.units {
            if let Unit::Atomic { steps, .. } = unit {
                steps.retain(|step| !matches!(&step.item, Step::Check { query: other, .. } if *other == query));
            }
        }
        plan.units
            .retain(|unit| !matches!(unit, Unit::Atomic { steps, .. } if steps.is_empty()));
        unchecked = Some(script_of(&plan, dialect)?);
    }

    plan.run_hook = None;
    plan.units = vec![Unit::Atomic {
        builds: false,
        steps: vec![check(&query)],
    }];
    Ok(Expiry {
        limit: standard::expiry_of(clock.now),
        message: standard::expired(&plan.name),
        check: script_of(&plan, dialect)?,
        unchecked,
    })
}

/// One line, whatever the text holds.
pub fn comment(text: &str) -> String {
    format!("-- {}\n", on_one_line(text))
}

pub fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
