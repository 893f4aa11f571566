//! Which nodes downstream still name a column that their parent has lost.
//!
//! This reads tokens, and does not resolve names. It may report a column of the same name from
//! another table, which is the safe mistake for a warning.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::{Body, Compiled};
use crate::emit::Emitted;
use crate::manifest::{Manifest, NodeId};
use crate::sql::Syntax;
use crate::sql::scan::{Kind, Scanner, Token};

/// The project as it is after the change.
pub struct Project<'a> {
    pub manifest: &'a Manifest,
    compiled: FxHashMap<NodeId, &'a Compiled>,
}

/// What a query does with a column of its parent. Each outweighs those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Ignores,
    /// It selects `*`, so its own children may name the column.
    PassesOn,
    Names,
}

impl<'a> Project<'a> {
    pub fn new(manifest: &'a Manifest, scripts: &'a [Emitted]) -> Self {
        let compiled = scripts
            .iter()
            .map(|it| (it.compiled.id, &it.compiled))
            .collect();
        Self { manifest, compiled }
    }

    /// The labels of the nodes that name a column of `from`, in alphabetical order.
    pub fn readers(&self, from: NodeId, column: &str) -> Vec<String> {
        let mut readers = vec![];
        let mut seen = FxHashSet::default();
        let mut pending = vec![from];

        while let Some(parent) = pending.pop() {
            for &child in self.manifest.graph.children(parent) {
                if !seen.insert(child) {
                    continue;
                }
                match self.use_by(child, column) {
                    Use::Ignores => {}
                    Use::PassesOn => pending.push(child),
                    Use::Names => readers.push(self.manifest[child].label()),
                }
            }
        }

        readers.sort();
        readers
    }

    fn use_by(&self, id: NodeId, column: &str) -> Use {
        let syntax = self.manifest.dialect.syntax();
        let body = self.compiled.get(&id).map(|compiled| &compiled.body);

        if let Some(Body::Query(branches) | Body::Snapshot(branches, ..)) = body {
            let uses = branches
                .iter()
                .map(|it| use_in(it.item.sql.as_str(), column, syntax));
            return uses.max().unwrap_or(Use::Ignores);
        }

        // An unselected or ephemeral node has not been rendered, so it is judged by its template.
        match self.manifest[id].template() {
            Some(template) => use_in(template.source(), column, syntax),
            None => Use::Ignores,
        }
    }
}

fn use_in(sql: &str, column: &str, syntax: &Syntax) -> Use {
    let tokens: Vec<Token> = Scanner::new(sql, syntax).flatten().collect();
    let mut found = Use::Ignores;

    for (at, token) in tokens.iter().enumerate().skip(1) {
        let before = &tokens[at - 1];
        let after = tokens.get(at + 1);

        // An alias, a table, a qualifier or a function may have the column's name.
        let is_something_else = before.is_any("as join")
            || after.is_some_and(|next| next.kind == Kind::Dot || next.text == "(");
        let has_the_name = token
            .name(syntax)
            .is_some_and(|it| syntax.same_name(&it, column));
        if has_the_name && !is_something_else {
            return Use::Names;
        }

        // Anywhere else a star multiplies, or counts rows.
        let may_start_columns =
            matches!(before.kind, Kind::Dot | Kind::Comma) || before.is_any("select distinct");
        if token.text == "*" && may_start_columns {
            found = Use::PassesOn;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect;

    #[test]
    fn a_column_is_told_from_other_things_of_its_name() {
        for (sql, expected) in [
            ("select o.TAX from o", Use::Names),
            ("select * from o where tax > 0", Use::Names),
            ("select id, o.* from o", Use::PassesOn),
            ("select count(*), a * b from o", Use::Ignores),
            (
                "select tax(1), 2 as tax, tax.id from o join tax",
                Use::Ignores,
            ),
            ("select 'tax' from o -- tax", Use::Ignores),
        ] {
            assert_eq!(
                use_in(sql, "tax", dialect::DEFAULT.syntax()),
                expected,
                "{sql}"
            );
        }
    }
}
