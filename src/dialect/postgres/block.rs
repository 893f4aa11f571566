//! The DO statement around a unit's steps: its variables, its branches and its routines.

use crate::ir::{self, Condition, Plan, Question, Select, Step};
use std::cell::RefCell;

use super::routines::{self, Name};
use super::session::Frame;
use super::{Postgres, local_name};
use crate::dialect::script::dollar_tag;
use crate::dialect::standard::Standard;
use crate::dialect::{Dialect, Part, Script};

/// Opens a script. Checking routines as they are made would take a third of a small model's time.
const UNCHECKED: &str = "declare checks constant text := current_setting('check_function_bodies'); begin\nset local check_function_bodies = off;";

pub(super) struct Block<'a> {
    pub plan: &'a Plan,
    pub standard: Standard<'a>,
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
        self.body.push(&"                "[..2 * self.depth.min(8)]);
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

    /// The name to call a routine by. The block then brings that routine along.
    pub fn routine(&self, name: Name) -> String {
        self.called.borrow_mut().push(name);
        routines::temporary_name(name.as_str())
    }

    /// A call of a routine, as an expression or as what follows `call`.
    pub fn call(&self, name: Name, arguments: &str) -> String {
        format!("{}({arguments})", self.routine(name))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.variables.iter().any(|(known, _)| known == name)
    }

    pub fn steps(&mut self, steps: &[Step]) {
        for together in steps.chunk_by(super::hooks::are_watched_as_one) {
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

pub(super) fn test(condition: Condition) -> String {
    match (condition.question, condition.holds) {
        (Question::Stored, true) => "stored".into(),
        (Question::Stored, false) => "not stored".into(),
        (Question::NoRows { fetch }, holds) => {
            format!("fetched_{fetch} is {}null", if holds { "" } else { "not " })
        }
        (Question::Reading { fetch, reading }, holds) => {
            format!(
                "fetched_{fetch}[{}] is {}distinct from 'true'",
                reading + 1,
                if holds { "not " } else { "" }
            )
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
    block.finish(false, script);
    script.parts.push(Part::Commits);
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Step], script: &mut Script) {
    let mut block = Block::new(plan, ir::shared_query(steps));
    let (name, asks_stored) = (
        Postgres.literal(&local_name(&plan.relation)),
        ir::asks_stored(steps),
    );
    if builds || asks_stored {
        block.declare_constant("target", &name);
    }
    if builds {
        let call = block.call(
            Name::Begin,
            &format!("target, {}", Postgres.literal(&plan.relation.database)),
        );
        block.line(&if asks_stored {
            format!("stored := {call};")
        } else {
            format!("perform {call};")
        });
    } else if asks_stored {
        block
            .line("stored := exists (select from pg_class where oid = to_regclass(target) and relkind in ('r', 'p'));");
    }
    if asks_stored {
        block.declare("stored", "boolean");
    }
    let hooks = super::session::session_settings(steps);
    if let Some(settings) = &hooks {
        block.declare("session", "jsonb");
        block.line(&format!(
            "session := {session}({settings});",
            session = block.routine(Name::Session)
        ));
    }
    if builds && let Some(run) = &plan.run_end {
        block.line(&format!(
            "perform set_config('delsert.run_end', {}, true);",
            Postgres.literal(run)
        ));
    }
    match plan.run_hook {
        Some(hook) => block.run_hook(steps, hook),
        None => block.steps(steps),
    }
    if hooks.is_some() {
        block.line(&format!(
            "call {reset_session}(session);",
            reset_session = block.routine(Name::ResetSession)
        ));
    }
    block.finish(builds, script);
}

impl Block<'_> {
    fn declarations(&self, frame: &Frame) -> Script {
        let mut text = Script::default();
        text.push(
            if self.constants.is_empty()
                && self.variables.is_empty()
                && frame.declarations.is_empty()
            {
                ""
            } else {
                "declare\n"
            },
        );
        text.push(&frame.declarations);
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
        if !self.variables.is_empty() {
            let variables: Vec<String> = self
                .variables
                .iter()
                .map(|(name, data_type)| format!("{name} {data_type};"))
                .collect();
            text.push(&format!("  {}\n", variables.join(" ")));
        }
        text
    }

    fn finish(self, builds: bool, script: &mut Script) {
        static ISOLATION: crate::dialect::Routine = crate::dialect::Routine {
            name: "isolation",
            text: include_str!("routines/isolation.sql"),
        };
        let frame = Frame::new(&self.plan.session, self.declares("session"));
        let mut own = self.declarations(&frame);
        own.push("begin\n");
        own.push(&frame.opening);
        own.append(self.body);
        own.push(&frame.closing);
        let mut rebuilt = Script::default();
        let names: Vec<String> = self
            .plan
            .rebuilt_next
            .iter()
            .filter(|_| builds)
            .map(|relation| Postgres.literal(&local_name(relation)))
            .collect();
        rebuilt.parts.push(Part::OfSelection(if names.is_empty() {
            String::new()
        } else {
            format!("rebuilt_next => array[{}]", names.join(", "))
        }));
        let [outer, inner] = ["delsert", "main"]
            .map(|word| dollar_tag(word, |tag| own.contains(tag) || rebuilt.contains(tag)));

        script
            .parts
            .extend(self.reads_run.then_some(Part::ReadsRun));
        let routines: Vec<Part> = routines::temporary(&self.called.borrow())
            .map(Part::Routine)
            .collect();
        let has_rows = own.parts.iter().any(|part| matches!(part, Part::Rows(_)));
        if routines.is_empty() {
            script.push(&format!("do {outer}\n"));
            script.append(own);
            script.push(&format!("end {outer};\n"));
        } else if has_rows {
            // A procedure's text is stored, so rows stay out of one.
            script.push(&format!("do {outer} begin\n"));
            script
                .parts
                .extend(routines.into_iter().chain([Part::Routine(&ISOLATION)]));
            script.push("\ndeclare rebuilt_next constant text[] := ");
            script.parts.push(Part::OfSelection(format!(
                "array[{}]::text[]",
                names.join(", ")
            )));
            script.push(";\n");
            script.append(own);
            script.push(&format!("end;\nend {outer};\n"));
        } else {
            script.push(&format!("do {outer} {UNCHECKED}\ncreate or replace procedure pg_temp.delsert_main(rebuilt_next text[] = '{{}}') language plpgsql as {inner}\n"));
            script.append(own);
            script.push(&format!("end {inner};\n"));
            script.parts.extend(
                routines
                    .into_iter()
                    .chain(builds.then_some(Part::Routine(&ISOLATION))),
            );
            script.push("perform set_config('check_function_bodies', checks, true);\ncall pg_temp.delsert_main(");
            script.append(rebuilt);
            script.push(&format!(");\nend {outer};\n"));
        }
    }
}
