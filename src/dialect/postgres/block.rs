//! The PL/pgSQL block of a unit's steps: its variables, its branches and the routines that it calls.

use std::cell::RefCell;

use super::routines::{self, Name};
use super::session::{self, Scope};
use super::{Postgres, frame, hooks, local_name, runtime};
use crate::dialect::script::dollar_tag;
use crate::dialect::standard::Standard;
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{self, Condition, Linking, Plan, Question, Select, Step};

/// The margin of the deepest line. Steps that nest deeper stay at it.
const MARGIN: &str = "                ";

/// The variables share lines of at most this length, which leaves room for `rebuilt_next`.
const VARIABLES_WIDTH: usize = 90;

pub(super) struct Block<'a> {
    pub plan: &'a Plan,
    pub standard: Standard<'a>,
    /// The unit leaves a relation behind.
    pub builds: bool,
    pub body: Script,
    pub depth: usize,
    /// Each name with its value, which is a text.
    constants: Vec<(&'static str, String)>,
    /// Each name with its type.
    variables: Vec<(String, String)>,
    /// The routines that the steps call.
    called: RefCell<Vec<Name>>,
    /// A query that the first build and later runs share, and that is written once.
    pub shared_query: Option<&'a Select>,
    pub reads_run: bool,
    pub in_batches: bool,
    /// Mark the table as one that its script may replace.
    pub marks_table: bool,
}

impl<'a> Block<'a> {
    fn new(plan: &'a Plan, shared_query: Option<&'a Select>) -> Self {
        Self {
            plan,
            standard: Standard {
                dialect: &Postgres,
                plan,
            },
            builds: false,
            constants: vec![],
            body: Script::default(),
            depth: 1,
            variables: vec![],
            called: RefCell::default(),
            shared_query,
            reads_run: false,
            in_batches: false,
            marks_table: false,
        }
    }

    /// Starts a line of our own SQL.
    pub fn start(&mut self, text: &str) {
        self.body.push(&MARGIN[..MARGIN.len().min(2 * self.depth)]);
        self.more(text);
    }

    pub fn more(&mut self, text: &str) {
        self.body.push(text);
    }

    pub fn line(&mut self, text: &str) {
        self.start(text);
        self.body.push("\n");
    }

    pub fn declare(&mut self, name: &str, declaration: &str) {
        if self.variables.iter().all(|(known, _)| known != name) {
            self.variables.push((name.into(), declaration.into()));
        }
    }

    pub fn declare_constant(&mut self, name: &'static str, value: &str) {
        if self.constants.iter().all(|(known, _)| *known != name) {
            self.constants.push((name, value.into()));
        }
    }

    /// The name to call a routine by. The script is then linked with that routine.
    pub fn routine(&self, name: Name) -> String {
        self.called.borrow_mut().push(name);
        match &self.plan.linking {
            Linking::Standalone => routines::temporary_name(name.as_str()),
            Linking::Installed(schema) => runtime::installed_name(schema, name.as_str()),
        }
    }

    pub fn called(&self) -> Vec<Name> {
        self.called.borrow().clone()
    }

    /// A call of a routine, as an expression or as what follows `call`.
    pub fn call(&self, name: Name, arguments: &str) -> String {
        format!("{}({arguments})", self.routine(name))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.variables.iter().any(|(known, _)| known == name)
    }

    pub fn steps(&mut self, steps: &[Step]) {
        for together in steps.chunk_by(hooks::are_watched_as_one) {
            if let [only] = together {
                self.step(only);
            } else {
                let statements: Vec<_> = together.iter().filter_map(Step::statement).collect();
                self.run(&statements);
            }
        }
    }

    pub fn branch(&mut self, condition: Condition, then: &[Step], otherwise: &[Step]) {
        self.line(&format!("if {} then", test(condition)));
        self.indented(then);
        if !otherwise.is_empty() {
            self.line("else");
            self.indented(otherwise);
        }
        self.line("end if;");
    }

    pub fn indented(&mut self, steps: &[Step]) {
        self.depth += 1;
        self.steps(steps);
        self.depth -= 1;
    }
}

/// The expression that tells whether a condition holds.
pub(super) fn test(condition: Condition) -> String {
    let not_if_fails = if condition.holds { "" } else { "not " };
    let not_if_holds = if condition.holds { "not " } else { "" };

    match condition.question {
        Question::Stored => format!("{not_if_fails}stored"),
        Question::NoRows { fetch } => format!("fetched_{fetch} is {not_if_fails}null"),
        Question::Reading { fetch, reading } => {
            let position = reading + 1;
            format!("fetched_{fetch}[{position}] is {not_if_holds}distinct from 'true'")
        }
    }
}

/// Writes a unit that the plan does not have, and that only sees to records.
pub(super) fn write_own<'a>(
    plan: &'a Plan,
    script: &mut Script,
    body: impl FnOnce(&mut Block<'a>),
) {
    let mut block = Block::new(plan, None);
    body(&mut block);

    script.parts.push(Part::Begins);
    frame::write(block, script);
    script.parts.push(Part::Commits);
}

/// Writes an atomic unit of the plan.
pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) {
    let mut block = Block::new(plan, ir::shared_query(steps));
    block.builds = builds;
    block.find_target(steps);

    let custom_settings = session::session_settings(steps);
    if let Some(names) = &custom_settings {
        block.declare("session", "jsonb");
        let call = block.call(Name::Session, names);
        block.line(&format!("session := {call};"));
    }
    if builds && let Some(run) = &plan.run_end {
        let run = Postgres.literal(run);
        block.line(&format!(
            "perform set_config('delsert.run_end', {run}, true);"
        ));
    }

    match plan.run_hook {
        Some(hook) => block.run_hook(steps, hook),
        None => block.steps(steps),
    }

    if custom_settings.is_some() {
        let call = block.call(Name::ResetSession, "session");
        block.line(&format!("call {call};"));
    }
    frame::write(block, script);
}

impl Block<'_> {
    /// Takes the relation's lock if the unit builds, and finds out whether its table exists if a
    /// step asks.
    fn find_target(&mut self, steps: &[Step]) {
        let asks_stored = ir::asks_stored(steps);
        if !self.builds && !asks_stored {
            return;
        }

        let relation = &self.plan.relation;
        self.declare_constant("target", &Postgres.literal(&local_name(relation)));
        let exists = if self.builds {
            let database = Postgres.literal(&relation.database);
            self.call(Name::Begin, &format!("target, {database}"))
        } else {
            "exists (select from pg_class where oid = to_regclass(target) and relkind in ('r', 'p'))"
                .to_owned()
        };

        if asks_stored {
            self.declare("stored", "boolean");
            self.line(&format!("stored := {exists};"));
        } else {
            self.line(&format!("perform {exists};"));
        }
    }

    /// The whole block but for its END. `opening` is its first statement.
    pub fn into_text(self, opening: &str, handler: &str) -> Script {
        let settings = &self.plan.session;
        // A hook may have changed a setting for the whole session, and not just this transaction.
        let scope = if self.declares("session") {
            Scope::Session
        } else {
            Scope::Transaction
        };

        let mut text = Script::default();
        let declarations = self.declarations();
        if !declarations.parts.is_empty() {
            text.push("declare\n");
            text.append(declarations);
        }

        text.push("begin\n");
        text.push(opening);
        text.push(&session::apply(settings));
        text.append(self.body);
        text.push(&session::restore(settings, scope));
        text.push(handler);
        text
    }

    fn declarations(&self) -> Script {
        let mut text = Script::default();
        if !self.plan.session.is_empty() {
            text.push(&session::remember(&self.plan.session));
        }
        for (name, value) in &self.constants {
            text.push(&format!("  {name} constant text := {value};\n"));
        }

        if let Some(query) = self.shared_query {
            let query = self.standard.select(query).to_string();
            let tag = dollar_tag("model", |tag| query.contains(tag));
            text.push(&format!("  model constant text := {tag}\n"));
            text.parts.push(Part::Query(query));
            text.push(&format!("\n{tag};\n"));
        }

        if self.builds || !self.variables.is_empty() {
            text.push(&self.variable_lines());
            if self.builds {
                text.parts.push(frame::rebuilt_next(self.plan));
            }
            text.push("\n");
        }
        text
    }

    /// Without the last line's end.
    fn variable_lines(&self) -> String {
        let mut lines = String::from(" ");
        let mut line_start = 0;

        for (name, data_type) in &self.variables {
            let declaration = format!(" {name} {data_type};");
            if lines.len() - line_start + declaration.len() > VARIABLES_WIDTH {
                line_start = lines.len() + 1;
                lines += "\n ";
            }
            lines += &declaration;
        }
        lines
    }
}
