//! The DO statement around a block, which links it with its routines.

use super::block::{Block, indented};
use super::routines::{self, Name};
use super::session::{self, ISO_DATES};
use super::{lines, pieces, record, runtime};
use crate::dialect::script::dollar_tag;
use crate::dialect::{Part, Routine, Script};
use crate::ir::{Linking, Plan, QueryComment, RuntimeSchema};

/// Opens a standalone script. Checking routines as they are made would take a third of a small
/// model's time.
const UNCHECKED: &str = "declare checks constant text := current_setting('check_function_bodies'); begin\n\
                         set local check_function_bodies = off;\n";

/// What the routine `enter` does, as statements for a script that cannot call it.
static ISOLATION: Routine = Routine::new(
    "isolation",
    include_str!("routines/isolation.sql"),
    str::to_owned,
);

/// Default privileges may keep new routines from the role that the script takes.
const FOR_ANY_ROLE: &str = "grant execute on all routines in schema pg_temp to public;\n";

/// What stands around the blocks of a unit.
struct Frame<'a> {
    plan: &'a Plan,
    builds: bool,
    called: Vec<Name>,
    /// Where the routines are, if the unit calls any that are installed.
    schema: Option<&'a RuntimeSchema>,
    /// Each block stands inside another.
    is_nested: bool,
    /// No hook has chosen the isolation level.
    isolates: bool,
    changes_role: bool,
}

/// Writes the block as one statement, or as [several](pieces).
pub(super) fn write(mut block: Block, script: &mut Script) {
    let plan = block.plan;
    block.pass_on_id();
    let mut frame = Frame::of(&block);
    let mut done = record::after_build(plan).filter(|_| frame.is_nested);
    if done.is_some() {
        frame.called.push(Name::Done);
    }
    before_blocks(&block, script);

    let pieces = block.into_pieces(&frame.opening());
    let comment = plan.query_comment.as_ref();
    let last = pieces.len() - 1;
    for (at, piece) in pieces.into_iter().enumerate() {
        let own = lines::align(piece.body, &plan.file);
        let tag = dollar_tag("delsert", |tag| own.contains(tag));

        start_statement(&plan.name, comment, &tag, script);
        frame.link(own, at == 0, done.take_if(|_| at == last), script);
        end_statement(comment, &tag, script);

        if let Some(savepoint) = piece.savepoint {
            script.push_commented(plan, &savepoint);
            script.end_statement();
        }
    }
}

/// The statements that prepare the unit's transaction.
fn before_blocks(block: &Block, script: &mut Script) {
    for modes in &block.early_modes {
        script.push(&format!("set transaction {modes}"));
        script.end_statement();
    }
    if block.needs_transaction() {
        script.push(pieces::OPENING);
        script.end_statement();
    }
    if block.reads_run {
        script.parts.push(Part::ReadsRun);
    }
}

/// Opens a DO statement with the node's name. The server shows the start of a statement in
/// `pg_stat_activity` and in its log, but psql strips the `--` comments before it.
pub(super) fn start_statement(
    name: &str,
    comment: Option<&QueryComment>,
    tag: &str,
    script: &mut Script,
) {
    // No `*` in the name may open or close a comment.
    let name = name.replace(|c: char| c == '*' || c.is_control(), " ");
    script.push(&format!("do /* {name} */ "));
    if let Some(comment) = comment.filter(|it| !it.append) {
        script.push_incidental(format!("{} ", comment.sql));
    }
    script.push(tag);
}

pub(super) fn end_statement(comment: Option<&QueryComment>, tag: &str, script: &mut Script) {
    script.push(&format!("end {tag}"));
    if let Some(comment) = comment.filter(|it| it.append) {
        script.push_incidental(format!(" {}", comment.sql));
    }
    script.end_statement();
}

impl<'a> Frame<'a> {
    fn of(block: &Block<'a>) -> Self {
        let mut called = block.called();
        let schema = match &block.plan.linking {
            Linking::Installed(schema) if !called.is_empty() => Some(&**schema),
            _ => None,
        };
        if block.is_nested() {
            called.push(Name::Enter);
        }

        Self {
            plan: block.plan,
            builds: block.builds,
            called,
            schema,
            is_nested: block.is_nested(),
            isolates: block.early_modes.is_empty(),
            changes_role: block.changes_role,
        }
    }

    /// The first statements of the first block.
    fn opening(&self) -> String {
        match self.schema {
            _ if self.is_nested => String::new(),
            Some(schema) => runtime::guard(schema, &self.plan.session) + ISO_DATES,
            None => ISO_DATES.to_owned(),
        }
    }

    /// Writes the body of a DO statement. The first has made or checked the routines for the others.
    /// `done` is the call that records the node's success.
    fn link(&self, own: Script, is_first: bool, done: Option<String>, script: &mut Script) {
        if let Some(schema) = self.schema {
            let text = self.with_installed_routines(schema, own, is_first, done);

            // A change to a routine shows in that routine's snapshot, and not in every node's.
            script.append(text.with_incidental(&format!("_{}", routines::version())));
            let reached = routines::reached(&self.called).collect();
            script.parts.push(Part::Calls(reached));
        } else if self.called.is_empty() || !is_first {
            script.push("\n");
            script.append(own);
        } else if own.parts.iter().any(|part| matches!(part, Part::Rows(_))) {
            self.routines_first(own, script);
        } else {
            self.routines_last(own, script);
        }
    }

    fn with_installed_routines(
        &self,
        schema: &RuntimeSchema,
        own: Script,
        is_first: bool,
        done: Option<String>,
    ) -> Script {
        let mut text = Script::default();
        if !self.is_nested {
            text.push("\n");
            text.append(own);
            return text;
        }

        if is_first {
            self.enter(schema, &mut text);
        } else {
            text.push(" begin\n");
        }
        text.append(own);
        text.push("  end;\n");
        if let Some(call) = done {
            text.parts.push(record::unrecorded(format!("  {call}\n")));
        }
        text
    }

    /// The routine `enter` may commit. A block with a handler cannot, so it stands inside another.
    /// <https://www.postgresql.org/docs/current/plpgsql-transactions.html>
    fn enter(&self, schema: &RuntimeSchema, script: &mut Script) {
        script.push(" begin  -- see runtime.sql\n");
        script.push(&runtime::guard(schema, &self.plan.session));

        if !self.isolates {
            script.push(ISO_DATES);
        } else if session::role(&self.plan.session).is_some() {
            // The profile's role is not in force yet, and the login may have no right to use the schema.
            script.push(&indented("  ", ISOLATION.text().trim()));
            script.push("\n");
            script.push(ISO_DATES);
        } else {
            let enter = runtime::installed_name(schema, Name::Enter.as_str());
            script.push(&format!("  call {enter}();\n"));
        }
    }

    /// A procedure's text is stored, so a block with a seed's rows stays out of one.
    fn routines_first(&self, own: Script, script: &mut Script) {
        script.push(" begin\n");
        self.make_routines(script);

        script.push("\n");
        script.append(own);
        script.push("end;\n");
    }

    /// The block is a procedure, so that the reader meets it before the routines that it calls.
    fn routines_last(&self, own: Script, script: &mut Script) {
        let main = routines::temporary_name("main");
        let tag = dollar_tag("main", |tag| own.contains(tag));

        script.push(&format!(" {UNCHECKED}"));
        script.push(&format!(
            "create or replace procedure {main}() language plpgsql as {tag}\n"
        ));
        script.append(own);
        script.push(&format!("end {tag};\n"));

        self.make_routines(script);
        script.push("perform set_config('check_function_bodies', checks, true);\n");
        script.push(&format!("call {main}();\n"));
    }

    /// Makes the temporary routines of a standalone script, and readies the transaction for them.
    fn make_routines(&self, script: &mut Script) {
        script
            .parts
            .extend(routines::reached(&self.called).map(Part::Routine));
        if self.builds && self.isolates {
            script.parts.push(Part::Routine(&ISOLATION));
        }
        if self.changes_role {
            script.push_incidental(FOR_ANY_ROLE.to_owned());
        }
    }
}
