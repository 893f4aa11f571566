//! The DO statement around a block, which links it with its routines.

use super::block::Block;
use super::routines::{self, Name};
use super::session::ISO_DATES;
use super::{Postgres, lines, local_name, runtime};
use crate::dialect::script::dollar_tag;
use crate::dialect::{Dialect, Part, Routine, Script};
use crate::ir::{Linking, Plan, RuntimeSchema};

/// Opens a standalone script. Checking routines as they are made would take a third of a small
/// model's time.
const UNCHECKED: &str = "declare checks constant text := current_setting('check_function_bodies'); begin\n\
                         set local check_function_bodies = off;\n";

/// What the routine `enter` does for a linked script. These are statements and no routine.
static ISOLATION: Routine = Routine {
    name: "isolation",
    source: include_str!("routines/isolation.sql"),
    text: include_str!("routines/isolation.sql"),
};

/// The variable that holds [`Plan::rebuilt_next`].
const REBUILT_NEXT: &str = "rebuilt_next";

/// Writes the block as one statement.
pub(super) fn write(block: Block, script: &mut Script) {
    let plan = block.plan;
    let builds = block.builds;
    let mut called = block.called();
    if block.reads_run {
        script.parts.push(Part::ReadsRun);
    }

    let schema = match &plan.linking {
        Linking::Installed(schema) if !called.is_empty() => Some(schema),
        _ => None,
    };
    let enters = builds && schema.is_some();
    let opening = if enters { "" } else { ISO_DATES };
    let own = block.into_text(opening, &failure_handler(plan));
    let own = lines::align(own, &plan.file);

    let tag = dollar_tag("delsert", |tag| own.contains(tag));
    script.push(&format!("do {} {tag}", name_comment(plan)));

    if let Some(schema) = schema {
        if enters {
            called.push(Name::Enter);
        }
        linked(own, plan, schema, enters, script);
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
    script.push(&format!("end {tag};\n"));
}

/// The block, after a check of the installed routines. A block with a handler cannot commit, so
/// `enter` is called outside it.
fn linked(own: Script, plan: &Plan, schema: &RuntimeSchema, enters: bool, script: &mut Script) {
    let mut text = Script::default();
    text.push(" begin\n");
    text.push(&runtime::guard(schema, &plan.session));
    if enters {
        let enter = runtime::installed_name(schema, Name::Enter.as_str());
        text.push(&format!("  call {enter}();\n"));
    }
    text.append(own);
    text.push("end; ");

    // A change to a routine shows in that routine's snapshot, and not in every node's.
    let version = format!("_{}", routines::version());
    script.append(text.with_incidental(&version));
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

/// Names the node's file. The error itself is raised again untouched, since a new one could not
/// have its position.
/// <https://www.postgresql.org/docs/current/plpgsql-errors-and-messages.html>
fn failure_handler(plan: &Plan) -> String {
    const CATCH: &str = "exception when others or query_canceled then";
    const LONGEST_ON_ONE_LINE: usize = 50;

    let path = plan.file.path.replace('%', "%%");
    let message = Postgres.literal(&format!("{path} failed"));
    let gap = if message.len() > LONGEST_ON_ONE_LINE {
        "\n  "
    } else {
        " "
    };
    format!("{CATCH}{gap}raise warning {message}; raise;\n")
}

/// The declaration of the relations that the same compile builds next, to follow other variables
/// on their line.
pub(super) fn rebuilt_next(plan: &Plan) -> Part {
    let names: Vec<String> = plan
        .rebuilt_next
        .iter()
        .map(|relation| Postgres.literal(&local_name(relation)))
        .collect();

    Part::OfSelection(if names.is_empty() {
        format!(" {REBUILT_NEXT} text[] := '{{}}';")
    } else {
        format!(
            "\n  {REBUILT_NEXT} text[] := array[\n    {}];",
            names.join(",\n    ")
        )
    })
}

/// The server shows the start of a statement in `pg_stat_activity` and in its log, and psql strips
/// the `--` comments before it. No `*` may open or close a comment here.
pub(super) fn name_comment(plan: &Plan) -> String {
    let name = plan.name.replace(|c: char| c == '*' || c.is_control(), " ");
    format!("/* {name} */")
}
