//! A PL/pgSQL block as it is written: its declarations, its lines and the routines that it calls.

use std::cell::RefCell;

use super::routines::{self, Name};
use super::session::{self, Scope};
use super::{Postgres, local_name, runtime};
use crate::dialect::script::dollar_tag;
use crate::dialect::standard::Standard;
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{Linking, Plan, Select};

/// The margin of the deepest line. Steps that nest deeper stay at it.
const MARGIN: &str = "                  ";

/// How a unit's new relation gets what others had given the old one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handover {
    /// No step comes between the swap and that, so one routine does the whole build.
    AtOnce,
    /// It waits in the variable `kept` for steps that leave the rows and columns alone.
    AfterGrants,
    /// It waits there for hooks or loads, which may change the rows or the columns.
    AfterChanges,
}

pub(super) struct Block<'a> {
    pub plan: &'a Plan,
    pub standard: Standard<'a>,
    /// The unit leaves a relation behind.
    pub builds: bool,
    pub body: Script,
    /// How many branches and loops are open.
    pub depth: usize,
    /// Each name with its value, which is a text.
    constants: Vec<(&'static str, String)>,
    /// Each name with its type.
    variables: Vec<(String, &'static str)>,
    /// The routines that the steps call.
    called: RefCell<Vec<Name>>,
    /// A query that the first build and later runs share, and that is written once.
    pub shared_query: Option<&'a Select>,
    pub handover: Handover,
    pub reads_run: bool,
    pub in_batches: bool,
    /// The routine of the last load drops the batch itself.
    pub has_dropped_batch: bool,
}

impl<'a> Block<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            standard: Standard {
                dialect: &Postgres,
                plan,
            },
            builds: false,
            body: Script::default(),
            depth: 0,
            constants: vec![],
            variables: vec![],
            called: RefCell::default(),
            shared_query: None,
            handover: Handover::AfterChanges,
            reads_run: false,
            in_batches: false,
            has_dropped_batch: false,
        }
    }

    /// The name of the relation that the script builds.
    pub fn target(&self) -> String {
        local_name(&self.plan.relation)
    }

    /// Whether the block stands inside another, which checks the runtime and calls `enter`.
    pub fn is_nested(&self) -> bool {
        self.builds && matches!(self.plan.linking, Linking::Installed(_))
    }

    /// The spaces before the next statement.
    pub fn margin(&self) -> &'static str {
        let levels = 1 + usize::from(self.is_nested()) + self.depth;
        &MARGIN[..MARGIN.len().min(2 * levels)]
    }

    /// Starts a line of our own SQL.
    pub fn start(&mut self, text: &str) {
        self.body.push(self.margin());
        self.more(text);
    }

    pub fn more(&mut self, text: &str) {
        self.body.push(text);
    }

    pub fn line(&mut self, text: &str) {
        self.start(text);
        self.body.push("\n");
    }

    pub fn declare(&mut self, name: &str, data_type: &'static str) {
        if !self.declares(name) {
            self.variables.push((name.into(), data_type));
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.variables.iter().any(|(known, _)| known == name)
    }

    pub fn declare_constant(&mut self, name: &'static str, value: &str) {
        if self.constants.iter().all(|(known, _)| *known != name) {
            self.constants.push((name, value.into()));
        }
    }

    pub fn declare_target(&mut self) {
        self.declare_constant("target", &Postgres.literal(&self.target()));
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

    /// The whole block but for its END. `opening` holds its first statements.
    pub fn into_text(self, opening: &str) -> Script {
        let settings = &self.plan.session;
        let outer = if self.is_nested() { "  " } else { "" };
        // A hook may have changed a setting for the whole session, and not just this transaction.
        let scope = if self.declares("session") {
            Scope::Session
        } else {
            Scope::Transaction
        };

        let mut text = Script::default();
        let declarations = self.declarations(outer);
        if !declarations.parts.is_empty() {
            text.push(&format!("{outer}declare\n"));
            text.append(declarations);
        }

        text.push(&format!("{outer}begin\n"));
        text.push(opening);
        text.push(&indented(outer, &session::apply(settings)));
        text.append(self.body);
        text.push(&indented(outer, &session::restore(settings, scope)));
        text.push(&indented(outer, &failure_handler(self.plan)));
        text
    }

    /// `outer` is the margin of the word DECLARE.
    fn declarations(&self, outer: &str) -> Script {
        let mut text = Script::default();
        if !self.plan.session.is_empty() {
            text.push(&indented(outer, &session::remember(&self.plan.session)));
        }
        for (name, value) in &self.constants {
            text.push(&format!("{outer}  {name} constant text := {value};\n"));
        }

        if let Some(query) = self.shared_query {
            let query = self.standard.select(query).to_string();
            let tag = dollar_tag("model", |tag| query.contains(tag));
            text.push(&format!("{outer}  model constant text := {tag}\n"));
            text.parts.push(Part::Query(query));
            text.push(&format!("\n{tag};\n"));
        }

        if self.builds && !self.plan.rebuilt_next.is_empty() {
            let declaration = rebuilt_next(self.plan, outer);
            text.parts.push(Part::OfSelection(declaration));
        }
        for (name, data_type) in &self.variables {
            text.push(&format!("{outer}  {name} {data_type};\n"));
        }
        text
    }
}

/// Statements of ours with a margin before each line, unless it begins inside a string.
pub(super) fn indented(margin: &str, statements: &str) -> String {
    let mut text = String::new();
    let mut is_in_string = false;
    for line in statements.split_inclusive('\n') {
        if !is_in_string {
            text += margin;
        }
        text += line;
        is_in_string ^= line.matches('\'').count() % 2 == 1;
    }
    text
}

/// Names the node's file. The error itself is raised again untouched, since a new one could not
/// have its position.
/// <https://www.postgresql.org/docs/current/plpgsql-errors-and-messages.html>
fn failure_handler(plan: &Plan) -> String {
    let path = plan.file.path.replace('%', "%%");
    let message = Postgres.literal(&format!("{path} failed"));
    format!("exception when others or query_canceled then\n  raise warning {message};\n  raise;\n")
}

/// The declaration of the relations that the same compile builds next.
fn rebuilt_next(plan: &Plan, outer: &str) -> String {
    let names: Vec<String> = plan
        .rebuilt_next
        .iter()
        .map(|relation| format!("\n{outer}    {}", Postgres.literal(&local_name(relation))))
        .collect();
    let names = names.join(",");
    format!("{outer}  rebuilt_next constant text[] := array[{names}];\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_stays_out_of_strings() {
        assert_eq!(
            indented("  ", "a 'x\ny''s';\nb;\n"),
            "  a 'x\ny''s';\n  b;\n"
        );
    }
}
