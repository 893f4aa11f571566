//! A PL/pgSQL block as it is written: its declarations, its lines and the routines that it calls.

use std::cell::RefCell;
use std::mem;

use super::pieces::{self, Piece};
use super::results::Expressions;
use super::routines::{self, Name};
use super::session::{self, Scope};
use super::{Postgres, local_name, runtime};
use crate::dialect::script::dollar_tag;
use crate::dialect::standard::Standard;
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{Linking, Plan, Select, Setting};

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
    /// It reads the run's start time or id.
    pub reads_run: bool,
    /// The terms of a hook that reads `results`.
    pub terms: Expressions,
    /// The steps being written are inside the loop over a microbatch window.
    pub in_batches: bool,
    /// The routine of the last load drops the batch itself.
    pub has_dropped_batch: bool,
    /// The blocks of the same unit that come before `body`.
    pub ended: Vec<Piece>,
    /// How many of those come before the one that reads `shared_query`.
    pub piece_of_query: usize,
    /// What SET TRANSACTION says before the unit's first query.
    pub early_modes: Vec<String>,
    /// No transaction stands around the unit, since a hook may commit.
    pub may_commit: bool,
    /// The profile or a hook may switch to another role.
    pub changes_role: bool,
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
            terms: Expressions::default(),
            in_batches: false,
            has_dropped_batch: false,
            ended: vec![],
            piece_of_query: 0,
            early_modes: vec![],
            may_commit: false,
            changes_role: session::role(&plan.session).is_some(),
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

    /// Goes on with the line that is under way.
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

    /// Each block of the unit, but for its END. `opening` holds the first statements of the first.
    pub fn into_pieces(mut self, opening: &str) -> Vec<Piece> {
        // Empty pieces stay behind, since each block's text depends on how many there are.
        let mut pieces: Vec<Piece> = self.ended.iter_mut().map(mem::take).collect();
        pieces.push(Piece {
            body: mem::take(&mut self.body),
            savepoint: None,
        });

        for (at, piece) in pieces.iter_mut().enumerate() {
            piece.body = self.around(mem::take(&mut piece.body), at, opening);
        }
        pieces
    }

    /// The body with its declarations, settings and handler. `at` is its position in the unit.
    fn around(&self, body: Script, at: usize, opening: &str) -> Script {
        let settings = self.settings();
        let outer = if self.is_nested() { "  " } else { "" };

        let mut text = self.declare_section(outer, at);
        text.push(&format!("{outer}begin\n"));
        if self.needs_transaction() {
            text.push(&indented(outer, pieces::IN_TRANSACTION));
        }
        if at == 0 {
            let scope = if self.may_commit {
                Scope::Session
            } else {
                Scope::Transaction
            };
            text.push(opening);
            text.push(&indented(outer, &session::apply(&settings, scope)));
        }
        text.append(body);

        if at < self.ended.len() {
            text.push(&indented(outer, &pieces::hand_on(&self.handed())));
        } else {
            // A hook may have changed a setting for the whole session, and not just this transaction.
            let scope = if self.declares("session") {
                Scope::Session
            } else {
                Scope::Transaction
            };
            text.push(&indented(outer, &session::restore(&settings, scope)));
        }

        // A block with a handler cannot commit.
        if !self.may_commit {
            text.push(&indented(outer, &failure_handler(self.plan)));
        }
        text
    }

    /// What has to be in force while the block runs.
    fn settings(&self) -> Vec<Setting> {
        let mut settings = self.plan.session.clone();
        if self.may_commit {
            settings.push(session::iso_dates());
        }
        settings
    }

    /// The name and the type of all that one block hands to the next.
    fn handed(&self) -> Vec<(String, &'static str)> {
        let mut handed = self.variables.clone();
        for setting in self.settings() {
            handed.push((session::kept_as(&setting), "text"));
        }
        if self.reads_run {
            handed.push(("run".into(), "text"));
        }
        handed
    }

    /// `outer` is the margin of the word DECLARE, and `at` the block's position in the unit.
    fn declare_section(&self, outer: &str, at: usize) -> Script {
        let declarations = self.declarations(outer, at);

        let mut text = Script::default();
        match &declarations.parts[..] {
            [] => {}
            // A lone declaration shares the line. Whether it is alone depends on the selection, so
            // snapshots have it on its own line.
            [Part::Text(only)] if self.is_nested() && only.lines().count() == 1 => {
                text.push("  declare");
                text.parts.push(Part::Incidental {
                    written: " ".into(),
                    recorded: "\n    ",
                });
                text.push(only.trim_start());
            }
            _ => {
                text.push(&format!("{outer}declare\n"));
                text.append(declarations);
            }
        }
        text
    }

    fn declarations(&self, outer: &str, at: usize) -> Script {
        let mut text = Script::default();
        if self.needs_transaction() {
            text.push(&format!("{outer}  {}", pieces::HANDED));
        }
        let settings = self.settings();
        if at == 0 && !settings.is_empty() {
            text.push(&indented(outer, &session::remember(&settings)));
        }
        for (name, value) in &self.constants {
            if at == 0 || *name != "run" {
                text.push(&format!("{outer}  {name} constant text := {value};\n"));
            }
        }

        if let Some(query) = self.shared_query.filter(|_| at == self.piece_of_query) {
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
        if at == 0 {
            for (name, data_type) in &self.variables {
                text.push(&format!("{outer}  {name} {data_type};\n"));
            }
        } else {
            text.push(&indented(outer, &pieces::take_over(&self.handed())));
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
