//! The statements of hooks and macros that may give a relation other columns than its query has.
//!
//! Their tokens are only ever a reason for doubt, so a statement that is misjudged turns an error
//! into a warning at worst.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::host::NodeHost;
use super::{Compiled, Compiler, Hook, hooks};
use crate::ir::{Guarded, has_placeholders};
use crate::live::{Effect, Session};
use crate::manifest::{Graph, Kind, Manifest, NodeId};
use crate::sql::scan::{self, Token};
use crate::sql::{self, Statement, Syntax};

/// Words that a bracket may follow without that being a call of the user's own code.
const NO_ROUTINES: &str = "\
    select from join on using where and or not in exists as values over cast coalesce count sum min max";

/// What one statement may do to columns. Names are in lower case.
#[derive(Debug, PartialEq)]
enum Impact {
    Nothing,
    /// It may add, drop or rename a column with one of these names.
    Columns(Vec<String>),
    /// It may put anything in the place of a relation with one of these names.
    Relations(Vec<String>),
    /// It runs code that we cannot see, which may have been given one of these names.
    Unseen(Vec<String>),
}

/// What the whole project's statements may do, each with the first node whose statement may.
pub(super) struct Alterations<'a> {
    manifest: &'a Manifest,
    columns: FxHashMap<String, NodeId>,
    relations: FxHashMap<String, NodeId>,
    run_unseen_code: FxHashSet<NodeId>,
    /// By node: one whose statement may have done anything to a relation that it reads.
    blamed: Vec<Option<NodeId>>,
}

impl<'a> Alterations<'a> {
    pub fn of_project(compiler: &'a Arc<Compiler>, by_node: &[Option<Box<Compiled>>]) -> Self {
        let manifest = &*compiler.manifest;
        let mut found = Self {
            manifest,
            columns: FxHashMap::default(),
            relations: FxHashMap::default(),
            run_unseen_code: FxHashSet::default(),
            blamed: vec![None; by_node.len()],
        };

        for id in manifest.ids().filter(|&id| manifest[id].enabled) {
            let of_hooks = match &by_node[id.0] {
                Some(node) => Some(texts(node.hooks())),
                None => hook_texts(compiler, id),
            };
            let Some(of_hooks) = of_hooks else {
                found.add(id, Impact::Unseen(vec![]));
                continue;
            };

            let of_body = compiler.finished(id).into_iter().flat_map(|it| &it.runs);
            for text in of_hooks.iter().chain(of_body) {
                for impact in impacts(text, manifest.dialect.syntax()) {
                    found.add(id, impact);
                }
            }
        }
        found.spread_blame();
        found
    }

    /// Why a name that is wrong by the files may be right when `reader` runs.
    pub fn may_explain(&self, name: &str, reader: NodeId) -> Option<String> {
        if let Some(&owner) = self.columns.get(&name.to_lowercase()) {
            let label = self.manifest[owner].label();
            return Some(format!(
                "a statement of `{label}` may alter a column of that name"
            ));
        }
        let label = self.manifest[self.blamed[reader.0]?].label();
        Some(format!(
            "a statement of `{label}` may alter what this reads"
        ))
    }

    fn add(&mut self, owner: NodeId, impact: Impact) {
        let (by_name, names) = match impact {
            Impact::Nothing => return,
            Impact::Columns(names) => (&mut self.columns, names),
            Impact::Relations(names) => (&mut self.relations, names),
            Impact::Unseen(names) => {
                self.run_unseen_code.insert(owner);
                (&mut self.relations, names)
            }
        };
        for name in names {
            by_name.entry(name).or_insert(owner);
        }
    }

    /// Unseen code counts for its own node and those downstream. A project hook's counts for all.
    fn spread_blame(&mut self) {
        let manifest = self.manifest;
        for id in manifest.ids() {
            let node = &manifest[id];
            let runs_unseen = self.run_unseen_code.contains(&id);
            if runs_unseen && node.kind() == Kind::Operation {
                self.blamed.fill(Some(id));
                return;
            }

            let replacer = self.relations.get(&node.relation.identifier.to_lowercase());
            let Some(owner) = runs_unseen.then_some(id).or(replacer.copied()) else {
                continue;
            };
            let unblamed = |id: NodeId| match self.blamed[id.0] {
                Some(_) => &[][..],
                None => manifest.graph.children(id),
            };
            for reader in Graph::reach([id], usize::MAX, unblamed) {
                self.blamed[reader.0].get_or_insert(owner);
            }
            if runs_unseen {
                self.blamed[id.0].get_or_insert(owner);
            }
        }
    }
}

/// The statements that rendering a body left for its script to run.
pub(super) fn runs(effects: &[Guarded<Effect>]) -> Vec<String> {
    let text = |effect: &Guarded<Effect>| match &effect.item {
        Effect::Run(text) => Some(text.clone()),
        _ => None,
    };
    effects.iter().filter_map(text).collect()
}

/// Whether a node's own statements may give any relation other columns than its query has.
pub(super) fn may_alter(node: &Compiled, runs: &[String], syntax: &'static Syntax) -> bool {
    let of_hooks = texts(node.hooks());
    let mut all = of_hooks
        .iter()
        .chain(runs)
        .flat_map(|it| impacts(it, syntax));
    all.any(|impact| impact != Impact::Nothing)
}

/// Whether a statement may change the columns of a relation with this name.
pub(super) fn may_alter_relation(statement: &Statement, identifier: &str, syntax: &Syntax) -> bool {
    let name = identifier.to_lowercase();
    if statement.starts_with_any("drop") {
        return statement.has("cascade") || names(&statement.tokens, syntax).contains(&name);
    }

    // These can take a relation away without naming it.
    let alters_schema =
        statement.starts_with_any("alter") && scan::is_word_at(&statement.tokens, 1, "schema");
    if alters_schema || statement.starts_with_any("discard") {
        return true;
    }

    match impact(statement, syntax) {
        Impact::Nothing => false,
        Impact::Columns(names) | Impact::Relations(names) => names.contains(&name),
        Impact::Unseen(_) => true,
    }
}

/// Whether a node's own hooks may add each of these columns.
pub(super) fn hooks_may_add(compiler: &Arc<Compiler>, id: NodeId, columns: &[&str]) -> bool {
    let mut named = vec![];
    for text in hook_texts(compiler, id).unwrap_or_default() {
        for impact in impacts(&text, compiler.manifest.dialect.syntax()) {
            if let Impact::Columns(names) = impact {
                named.extend(names);
            }
        }
    }
    columns.iter().all(|it| named.contains(&it.to_lowercase()))
}

/// Renders the hooks of a node that has not been compiled. `None` if that fails.
fn hook_texts(compiler: &Arc<Compiler>, id: NodeId) -> Option<Vec<String>> {
    let node = &compiler.manifest[id];
    if node.spec.hooks.is_empty() && node.kind() != Kind::Operation {
        return Some(vec![]);
    }

    let syntax = compiler.manifest.dialect.syntax();
    let session = Session::new(syntax, compiler.catalog.clone(), compiler.options.clock);
    session.allow_placeholders(true);
    let host = NodeHost::new(compiler, id, &session, None);
    host.state().own_columns = host.inferred_columns(id);

    let before = hooks::before_build(&host).ok()?;
    host.state().after_build = true;
    let after = hooks::render_all(&host, &node.spec.hooks.post).ok()?;
    Some(texts(before.iter().chain(&after)))
}

fn texts<'h>(hooks: impl Iterator<Item = &'h Hook>) -> Vec<String> {
    let statements = hooks.flat_map(Hook::statements);
    statements.map(|it| it.text().to_owned()).collect()
}

fn impacts(text: &str, syntax: &Syntax) -> Vec<Impact> {
    let statements = sql::statements(text, syntax).unwrap_or_default();
    statements.iter().map(|it| impact(it, syntax)).collect()
}

fn impact(statement: &Statement, syntax: &Syntax) -> Impact {
    let tokens = &statement.tokens[..];
    let is_definition = statement.starts_with_any("alter create rename");
    let is_fetched = has_placeholders(tokens[0].text);
    if is_fetched || runs_unseen_code(statement) {
        return Impact::Unseen(words(statement.text));
    }
    if !is_definition {
        let mut relations = given_to_calls(statement.text);
        if statement.starts_with_any("select with") {
            relations.extend(made_by_select_into(tokens, syntax));
        }
        if relations.is_empty() {
            return Impact::Nothing;
        }
        return Impact::Relations(relations);
    }

    if statement.starts_with_any("create") {
        let ends_head = |token: &Token| token.is("as") || token.kind == scan::Kind::Open;
        let head = tokens.split(ends_head).next().unwrap_or_default();
        return match head
            .iter()
            .find(|it| it.is_any("table view function macro index"))
        {
            Some(kind) if kind.is_any("table view") => Impact::Relations(names(head, syntax)),
            // `row.f` can be a call of `f(row)`.
            Some(kind) if kind.is_any("function macro") => Impact::Columns(names(head, syntax)),
            _ => Impact::Nothing,
        };
    }

    let renames_relation = statement.starts_with_any("rename")
        || tokens
            .windows(2)
            .any(|two| two[0].is("rename") && two[1].is_any("to as"))
        || statement.has("schema");
    if renames_relation || has_placeholders(statement.text) {
        return Impact::Relations(names(tokens, syntax));
    }
    if (0..tokens.len()).any(|at| alters_column(tokens, at)) {
        return Impact::Columns(names(tokens, syntax));
    }
    Impact::Nothing
}

fn alters_column(tokens: &[Token], at: usize) -> bool {
    const NO_COLUMNS: &str = "constraint primary unique foreign check";
    tokens[at].is_any("add drop rename change") && !scan::is_word_at(tokens, at + 1, NO_COLUMNS)
}

fn runs_unseen_code(statement: &Statement) -> bool {
    if statement.starts_with_any("do begin") {
        let is_suspect = |word: &String| scan::is_listed(word, "alter create call perform execute");
        return words(statement.text).iter().any(is_suspect);
    }
    // A query whose rows go nowhere is run for what its functions do.
    let tokens = &statement.tokens;
    let opens_call = |two: &[Token]| {
        matches!(two[0].kind, scan::Kind::Word | scan::Kind::QuotedName)
            && !two[0].is_any(NO_ROUTINES)
            && two[1].kind == scan::Kind::Open
    };
    let is_call = statement.starts_with_any("select with values")
        && !tokens
            .iter()
            .any(|it| it.is_any("insert update delete merge"))
        && tokens.windows(2).any(opens_call);
    is_call || statement.starts_with_any("call execute exec import")
}

/// The words of each string that is a call's first argument, as in `widen('s.t')`. It reads the
/// text, so as to see inside the body of a `DO`.
fn given_to_calls(text: &str) -> Vec<String> {
    let mut given = vec![];
    for (at, _) in text.match_indices('(') {
        let before = text[..at].trim_end();
        let callee = before.rsplit(|c| !is_in_word(c)).next().unwrap_or_default();
        if !callee.is_empty()
            && !scan::is_listed(callee, NO_ROUTINES)
            && let Some(string) = text[at + 1..].trim_start().strip_prefix('\'')
        {
            given.extend(words(string.split('\'').next().unwrap_or_default()));
        }
    }
    given
}

fn made_by_select_into(tokens: &[Token], syntax: &Syntax) -> Vec<String> {
    let head = tokens
        .split(|it| it.is("insert"))
        .next()
        .unwrap_or_default();
    let after = head.split(|it| it.is("into")).nth(1).unwrap_or_default();
    names(
        after.split(|it| it.is("from")).next().unwrap_or_default(),
        syntax,
    )
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn names(tokens: &[Token], syntax: &Syntax) -> Vec<String> {
    let names = tokens.iter().filter_map(|token| token.name(syntax));
    names.map(|name| name.to_lowercase()).collect()
}

/// The words of a text in lower case, even those inside its strings.
fn words(text: &str) -> Vec<String> {
    let pieces = text.split(|c| !is_in_word(c));
    let words = pieces.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::DEFAULT;

    #[test]
    fn a_statement_reaches_no_further_than_its_words_allow() {
        for (sql, expected) in [
            ("grant select on t to x", "nothing"),
            ("create index on t (x)", "nothing"),
            ("alter table t add primary key (x)", "nothing"),
            ("insert into t select f(x)", "nothing"),
            ("do $$ begin grant all on t to x; end $$", "nothing"),
            ("alter table t add \"X\" int", "columns"),
            ("alter table t rename column y to x", "columns"),
            ("alter table y rename to x", "relations"),
            ("create or replace view s.x as select 1", "relations"),
            ("create table t as select * from x", "others"),
            ("insert into log values ('x', now())", "nothing"),
            ("select count(*) from x", "nothing"),
            ("insert into log select widen('s.x')", "relations"),
            (
                "do $$ declare n int; begin n := widen('x'); end $$",
                "relations",
            ),
            ("select *, 1 as y into s.x from t", "relations"),
            ("select * from widen('x')", "unseen"),
            (
                "with t as (select 'x' as n) select widen(n) from t",
                "unseen",
            ),
            ("values (widen('x'))", "unseen"),
            ("call widen('s.x')", "unseen"),
            ("select widen('x')", "unseen"),
            ("do $$ begin alter table t add x int; end $$", "unseen"),
        ] {
            let has_x = |names: &[String]| names.iter().any(|name| name == "x");
            let found = match &impacts(sql, DEFAULT.syntax())[0] {
                Impact::Nothing => "nothing",
                Impact::Columns(names) if has_x(names) => "columns",
                Impact::Relations(names) if has_x(names) => "relations",
                Impact::Unseen(names) if has_x(names) => "unseen",
                _ => "others",
            };
            assert_eq!(found, expected, "{sql}");
        }
    }
}
