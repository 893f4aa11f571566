//! From a plan to its script.

use crate::compile::Compiled;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Script;
use crate::manifest::Manifest;
use crate::sql::HOLE;
use crate::step::{Plan, Unit};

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
}

impl Emitted {
    pub fn write_to(&self, out: &mut dyn std::io::Write, pass_run: &str) -> std::io::Result<()> {
        out.write_all(self.heading.as_bytes())?;
        self.script.write_to(out, pass_run)
    }
}

pub fn emit(compiled: Compiled, plan: &Plan, manifest: &Manifest) -> Result<Emitted> {
    let (node, mut script) = (&manifest[compiled.id], Script::default());
    for (at, unit) in plan.units.iter().enumerate() {
        script.push(if at == 0 { "" } else { "\n" });
        match unit {
            Unit::Atomic { builds, steps } => manifest.dialect.atomic(plan, *builds, steps, &mut script)?,
            Unit::Bare(statement) => script.push(&format!("{statement};\n")),
        }
    }
    if [HOLE.0, HOLE.1].iter().any(|mark| script.contains(mark.encode_utf8(&mut [0; 4]))) {
        return Err(Diagnostic::error("a value that only the run knows is taken apart here")
            .help("paste it into the SQL whole, and let the database do that"));
    }
    let mut heading = comment(&format!("{SIGNATURE} from {}. Change that file, not this one.", node.place.file.path))
        + &comment(&plan.summary);
    if compiled.reads_clock {
        heading += &comment(
            "It holds a time computed from the compile's clock. Unless --clock pinned that, it runs only within the hour.",
        );
    }
    let builds = plan.units.iter().any(|unit| matches!(unit, Unit::Atomic { builds: true, .. }));
    Ok(Emitted { compiled, heading, script, builds })
}

/// One line, whatever the text holds.
pub fn comment(text: &str) -> String {
    format!("-- {}\n", on_one_line(text))
}

pub fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
