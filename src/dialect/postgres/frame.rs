//! The DO statement around a block, which links it with its routines.

use super::block::{Block, indented};
use super::routines::{self, Name};
use super::session::{self, ISO_DATES};
use super::{lines, record, runtime};
use crate::dialect::script::dollar_tag;
use crate::dialect::{Part, Routine, Script};
use crate::ir::{Linking, Plan, RuntimeSchema};

/// Opens a standalone script. Checking routines as they are made would take a third of a small
/// model's time.
const UNCHECKED: &str = "declare checks constant text := current_setting('check_function_bodies'); begin\n\
                         set local check_function_bodies = off;\n";

/// What the routine `enter` does, as statements for a script that cannot call it.
static ISOLATION: Routine = Routine {
    name: "isolation",
    source: include_str!("routines/isolation.sql"),
    text: include_str!("routines/isolation.sql"),
};

/// Writes the block as one statement.
pub(super) fn write(mut block: Block, script: &mut Script) {
    let plan = block.plan;
    let builds = block.builds;
    let mut called = block.called();
    block.pass_on_id();
    if block.reads_run {
        script.parts.push(Part::ReadsRun);
    }

    let schema = match &plan.linking {
        Linking::Installed(schema) if !called.is_empty() => Some(schema),
        _ => None,
    };
    let enters = block.is_nested();
    let mut opening = String::new();
    if !enters {
        if let Some(schema) = schema {
            opening += &runtime::guard(schema, &plan.session);
        }
        opening += ISO_DATES;
    }
    let own = block.into_text(&opening);
    let own = lines::align(own, &plan.file);

    let tag = dollar_tag("delsert", |tag| own.contains(tag));
    script.push(&format!("do {} {tag}", name_comment(plan)));

    if let Some(schema) = schema {
        let mut text = Script::default();
        if enters {
            called.push(Name::Enter);
            after_entering(own, plan, schema, &mut text);
            if let Some(call) = record::after_build(plan) {
                called.push(Name::Done);
                text.parts.push(record::at_line_end(&call));
            }
            text.push("\n");
        } else {
            text.push("\n");
            text.append(own);
        }

        // A change to a routine shows in that routine's snapshot, and not in every node's.
        script.append(text.with_incidental(&format!("_{}", routines::version())));
        script
            .parts
            .extend(routines::reached(&called).map(Part::Calls));
    } else if called.is_empty() {
        script.push("\n");
        script.append(own);
    } else if own.parts.iter().any(|part| matches!(part, Part::Rows(_))) {
        routines_first(own, &called, script);
    } else {
        routines_last(own, &called, builds, script);
    }
    script.push(&format!("end {tag}"));
    script.end_statement();
}

/// The routine `enter` may commit. A block with a handler cannot, so it stands inside another.
/// <https://www.postgresql.org/docs/current/plpgsql-transactions.html>
fn after_entering(own: Script, plan: &Plan, schema: &RuntimeSchema, script: &mut Script) {
    script.push(" begin  -- runtime.sql explains this check\n");
    script.push(&runtime::guard(schema, &plan.session));

    // The profile's role is not in force yet, and the login may have no right to use the schema.
    if session::role(&plan.session).is_some() {
        script.push(&indented("  ", ISOLATION.text.trim()));
        script.push("\n");
        script.push(ISO_DATES);
    } else {
        let enter = runtime::installed_name(schema, Name::Enter.as_str());
        script.push(&format!("  call {enter}();\n"));
    }

    script.append(own);
    script.push("  end;");
}

/// A procedure's text is stored, so a block with a seed's rows stays out of one.
fn routines_first(own: Script, called: &[Name], script: &mut Script) {
    script.push(" begin\n");
    script
        .parts
        .extend(routines::reached(called).map(Part::Routine));
    script.parts.push(Part::Routine(&ISOLATION));

    script.push("\n");
    script.append(own);
    script.push("end;\n");
}

/// The block is a procedure, so that the reader meets it before the routines that it calls.
fn routines_last(own: Script, called: &[Name], builds: bool, script: &mut Script) {
    let main = routines::temporary_name("main");
    let tag = dollar_tag("main", |tag| own.contains(tag));

    script.push(&format!(" {UNCHECKED}"));
    script.push(&format!(
        "create or replace procedure {main}() language plpgsql as {tag}\n"
    ));
    script.append(own);
    script.push(&format!("end {tag};\n"));

    script
        .parts
        .extend(routines::reached(called).map(Part::Routine));
    if builds {
        script.parts.push(Part::Routine(&ISOLATION));
    }
    script.push("perform set_config('check_function_bodies', checks, true);\n");
    script.push(&format!("call {main}();\n"));
}

/// The server shows the start of a statement in `pg_stat_activity` and in its log, and psql strips
/// the `--` comments before it. No `*` may open or close a comment here.
pub(super) fn name_comment(plan: &Plan) -> String {
    let name = plan.name.replace(|c: char| c == '*' || c.is_control(), " ");
    format!("/* {name} */")
}
