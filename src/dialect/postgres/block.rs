//! The DO statement around a unit's steps: its variables, its branches and its routines.

use super::routines::Needed;
use super::session::Frame;
use super::{Postgres, local_name};
use crate::dialect::script::dollar_tag;
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{Condition, Guarded, Plan, Question, Step};

/// Opens a script. Checking routines as they are made would take a third of a small model's time.
const UNCHECKED: &str = "declare checks constant text := current_setting('check_function_bodies'); begin\nset local check_function_bodies = off;";

pub(super) struct Block<'a> {
    pub plan: &'a Plan,
    pub body: Script,
    pub depth: usize,
    /// Each name with its type, or its whole declaration.
    variables: Vec<(String, String)>,
    needed: Needed,
    /// A query that the first build and later runs share, and that is written once.
    pub shared_query: Option<&'a str>,
    pub reads_run: bool,
    pub in_batches: bool,
    /// Mark the table as one that its script may replace.
    pub marks_table: bool,
}

impl<'a> Block<'a> {
    fn new(plan: &'a Plan, shared_query: Option<&'a str>) -> Self {
        Self {
            plan,
            body: Script::default(),
            depth: 1,
            variables: vec![],
            needed: Needed::default(),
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
        self.needed.add_calls(text);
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

    pub fn declares(&self, name: &str) -> bool {
        self.variables.iter().any(|(known, _)| known == name)
    }

    /// Writes steps under their conditions. The first `known` conditions of each hold already.
    pub fn steps(&mut self, steps: &[Guarded<Step>], known: usize) {
        let mut groups = steps
            .chunk_by(|a, b| a.when.get(known) == b.when.get(known))
            .peekable();
        while let Some(group) = groups.next() {
            let Some(&condition) = group[0].when.get(known) else {
                self.unconditional(group);
                continue;
            };
            self.line(&format!("if {} then", test(condition)));
            self.indented(group, known + 1);
            if let Some(other) = groups.next_if(|next| {
                next[0].when.get(known)
                    == Some(&Condition {
                        holds: !condition.holds,
                        ..condition
                    })
            }) {
                self.line("else");
                self.indented(other, known + 1);
            }
            self.line("end if;");
        }
    }

    fn unconditional(&mut self, steps: &[Guarded<Step>]) {
        for together in steps.chunk_by(|a, b| super::hooks::are_watched_as_one(&a.item, &b.item)) {
            if let [only] = together {
                self.step(&only.item);
            } else {
                self.run_together(together);
            }
        }
    }

    pub fn indented(&mut self, steps: &[Guarded<Step>], known: usize) {
        self.depth += 1;
        self.steps(steps, known);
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

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Guarded<Step>], script: &mut Script) {
    let mut block = Block::new(plan, crate::ir::shared_query(steps));
    let (name, asks_stored) = (
        Postgres.literal(&local_name(&plan.relation)),
        crate::ir::asks_stored(steps),
    );
    if builds || asks_stored {
        block.declare("target", &format!("constant text := {name}"));
    }
    if builds {
        let call = format!(
            "pg_temp.delsert_begin(target, {})",
            Postgres.literal(&plan.relation.database)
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
        block.line(&format!("session := pg_temp.delsert_session({settings});"));
    }
    if builds && let Some(run) = &plan.run_end {
        block.line(&format!(
            "perform set_config('delsert.run_end', {}, true);",
            Postgres.literal(run)
        ));
    }
    match plan.run_hook {
        Some(hook) => block.run_hook(steps, hook),
        None => block.steps(steps, 0),
    }
    if hooks.is_some() {
        block.line("call pg_temp.delsert_reset_session(session);");
    }
    block.finish(builds, script);
}

impl Block<'_> {
    fn declarations(&self, frame: &Frame) -> Script {
        let mut text = Script::default();
        text.push(
            if self.variables.is_empty() && frame.declarations.is_empty() {
                ""
            } else {
                "declare\n"
            },
        );
        text.push(&frame.declarations);
        let (constants, plain): (Vec<_>, Vec<_>) = self
            .variables
            .iter()
            .partition(|(_, declaration)| declaration.starts_with("constant"));
        constants
            .iter()
            .for_each(|(name, declaration)| text.push(&format!("  {name} {declaration};\n")));
        if let Some(query) = self.shared_query {
            let tag = dollar_tag("model", |tag| query.contains(tag));
            text.fill(
                "  model constant text := {{tag}}\n{{query}}\n{{tag}};\n",
                &[("tag", &tag), ("query", query)],
            );
        }
        if !plain.is_empty() {
            text.push(&format!(
                "  {}\n",
                plain
                    .iter()
                    .map(|(name, data_type)| format!("{name} {data_type};"))
                    .collect::<Vec<_>>()
                    .join(" ")
            ));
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
        let routines: Vec<Part> = self.needed.routines().map(Part::Routine).collect();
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
