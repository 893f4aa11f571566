//! Hooks and macros that write to a node's table, which makes its lineage unknown.

use super::Unknown;
use super::build::Builder;
use super::tables::has_lineage;
use crate::compile::{Compiled, Hook, run_by_macros};
use crate::ir::Statement;
use crate::manifest::NodeId;
use crate::sql::Syntax;
use crate::sql::scan::{self, Token, name_at};

/// The first words of statements that may change a table's values or rows.
const WRITING_STATEMENTS: &str = "insert update delete merge replace truncate copy load with";

/// The first words of statements whose work is in a routine or a string.
const OPAQUE_STATEMENTS: &str = "call do execute";

/// The words that the name of a changed table follows.
const BEFORE_TARGETS: &str = "insert update delete merge replace truncate copy into alter";

/// The words that may stand between those and the name.
const FILLERS: &str = "into from table only if exists or replace ignore low_priority quick";

/// The words that may stand between CREATE and what it makes.
const BEFORE_KINDS: &str = "or replace global local temp temporary unlogged materialized";

impl Builder<'_> {
    pub fn add_hooks(&mut self, node: &Compiled) {
        let spec = &self.manifest[node.id].spec;
        let is_rebuilt = spec.incremental().is_none() && spec.snapshot().is_none();

        let mut before = run_by_macros(&node.actions);
        before.extend(node.pre_hooks.iter().flat_map(Hook::statements));
        let after: Vec<_> = node.post_hooks.iter().flat_map(Hook::statements).collect();
        self.mark_staged(&[&before[..], &after].concat(), node.id);

        for statement in before {
            // What comes before a rebuild leaves nothing in the node's own table.
            let mut targets = self.targets_of(statement, node.id);
            targets.retain(|&target| target != node.id || !is_rebuilt);
            self.mark_written(&targets, statement, node.id);
        }

        for statement in after {
            let targets = self.targets_of(statement, node.id);
            self.mark_written(&targets, statement, node.id);
        }
    }

    /// A table outside the project that a node's statements fill may hold anything that they name,
    /// since one such table may feed the next.
    fn mark_staged(&mut self, statements: &[&Statement], writer: NodeId) {
        let written = statements
            .iter()
            .flat_map(|it| names_written(&it.sql.tokens(), self.graph.syntax));
        let staged: Vec<_> = written.filter_map(|it| self.outside_named(&it)).collect();
        if staged.is_empty() {
            return;
        }

        let mut may_read = vec![];
        for statement in statements {
            may_read.extend(self.nodes_mentioned(&statement.sql.tokens(), writer));
        }
        for table in staged {
            let unknown = self.graph.tables[table.0]
                .unknown
                .get_or_insert_with(|| Unknown {
                    reason: format!("{} writes to it", self.manifest[writer].label()),
                    may_read: vec![],
                });
            unknown.may_read.extend(&may_read);
        }
    }

    fn mark_written(&mut self, targets: &[NodeId], statement: &Statement, writer: NodeId) {
        for &target in targets {
            let reason = if target == writer {
                "a hook or macro writes to it".to_owned()
            } else {
                format!("{} writes to it", self.manifest[writer].label())
            };

            // One of its columns may be set from another, and ALTER may add some.
            let mut may_read = self.nodes_mentioned(&statement.sql.tokens(), writer);
            may_read.push(target.into());
            self.mark_unknown(target, reason, may_read);
            self.table_mut(target).is_open |= !statement.starts_with_any(WRITING_STATEMENTS);
        }
    }

    /// The nodes whose values or rows a statement may change.
    fn targets_of(&self, statement: &Statement, writer: NodeId) -> Vec<NodeId> {
        let tokens = statement.sql.tokens();
        if is_opaque(&tokens) {
            let node = &self.manifest[writer];
            let has_table = has_lineage(node);
            let names_own = statement.mentions(&node.relation.identifier.to_lowercase());
            return if has_table && names_own {
                vec![writer]
            } else {
                vec![]
            };
        }

        let names = names_written(&tokens, self.graph.syntax);
        names
            .iter()
            .filter_map(|name| self.node_named(name, writer))
            .collect()
    }
}

/// Whether a statement does its work in a routine or a string.
pub fn is_opaque(tokens: &[Token]) -> bool {
    scan::is_word_at(tokens, 0, OPAQUE_STATEMENTS)
}

/// The names of the tables that a statement makes or changes.
pub fn names_written(tokens: &[Token], syntax: &Syntax) -> Vec<Vec<String>> {
    if scan::is_word_at(tokens, 0, "create") {
        let kind_at = 1 + scan::count_leading(&tokens[1..], BEFORE_KINDS);
        if !scan::is_word_at(tokens, kind_at, "table view") {
            return vec![];
        }
        let start = kind_at + 1 + scan::count_leading(&tokens[kind_at + 1..], "if not exists");
        return vec![name_at(tokens, start, syntax)];
    }
    if !scan::is_word_at(tokens, 0, WRITING_STATEMENTS) && !alters_columns(tokens) {
        return vec![];
    }

    let mut targets = vec![];
    for (at, token) in tokens.iter().enumerate() {
        if token.is_any(BEFORE_TARGETS) {
            let start = at + 1 + scan::count_leading(&tokens[at + 1..], FILLERS);
            targets.push(name_at(tokens, start, syntax));
        }
    }
    targets
}

/// An ALTER that sets an owner, a key or an option leaves the columns as they are.
fn alters_columns(tokens: &[Token]) -> bool {
    const NO_COLUMNS: &str = "constraint primary foreign unique check index key default not";

    let changes_column = |at: usize| {
        tokens[at].is_any("add drop rename type modify change")
            && !scan::is_word_at(tokens, at + 1, NO_COLUMNS)
    };
    scan::is_word_at(tokens, 0, "alter") && (0..tokens.len()).any(changes_column)
}
