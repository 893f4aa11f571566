//! What statements that share a session may change, where one prepares the way for another: by the
//! search path, or by a view. As in [`super::writes`], the answer is only a reason to refuse.

use rustc_hash::FxHashMap;

use super::embedded::{each_statement, tokens_of, unquoted, with_embedded};
use super::scan::{self, Kind, Token};
use super::writes::{self, CHANGING_VERBS, whole_schema};
use super::{Relation, Syntax};

/// The verbs of statements that a view passes on to its table.
const ROW_VERBS: &str = "insert update delete merge replace";

#[derive(Debug, Default)]
pub struct Changes {
    /// All that may be changed in any way. A whole schema has no identifier.
    pub relations: Vec<Relation>,
    /// Those whose rows may be changed, and which may be views on others. Some have no schema.
    pub with_changed_rows: Vec<Relation>,
}

pub fn changes(statements: &[&str], syntax: &Syntax) -> Changes {
    let mut session = Session::default();
    for sql in statements {
        session
            .changes
            .relations
            .extend(writes::targets(sql, syntax));
        for text in with_embedded(sql, syntax) {
            for statement in each_statement(&tokens_of(&text, syntax)) {
                session.read(statement, syntax);
            }
        }
    }

    session.follow_views();
    if session.has_bare_target {
        session.changes.relations.extend(session.searched_schemas);
    }
    session.changes
}

/// Whether a statement says in which schemas to look for names. A query can, by `set_config`.
pub fn sets_search_path(tokens: &[Token]) -> bool {
    let sets_it = |at: usize| {
        let name_at = at + 1 + usize::from(scan::is_word_at(tokens, at + 1, "session local"));
        tokens[at].is("set") && scan::is_word_at(tokens, name_at, "search_path schema")
    };
    let configures_it = |call: &[Token]| {
        call[0].is("set_config") && unquoted(call[2].text).eq_ignore_ascii_case("search_path")
    };
    scan::is_word_at(tokens, 0, "use")
        || (0..tokens.len()).any(sets_it)
        || tokens.windows(3).any(configures_it)
}

/// What the statements so far have done. Their order is not taken into account.
#[derive(Default)]
struct Session {
    changes: Changes,
    searched_schemas: Vec<Relation>,
    /// A relation that is named without its schema may be changed.
    has_bare_target: bool,
    /// The views that are made, by their own names in lower case.
    views: FxHashMap<String, Vec<View>>,
}

struct View {
    /// Empty if the statement names none.
    schema: String,
    /// All that its query may name.
    behind: Vec<Relation>,
}

impl View {
    fn may_be_in(&self, schema: &str) -> bool {
        self.schema.is_empty() || schema.is_empty() || self.schema.eq_ignore_ascii_case(schema)
    }
}

impl Session {
    fn read(&mut self, statement: &[Token], syntax: &Syntax) {
        if sets_search_path(statement) {
            self.searched_schemas
                .extend(possible_schemas(statement, syntax));
        }

        let named = names_after_verbs(statement, syntax);
        // A temporary object has a schema of its own, whatever the search path.
        if !makes_temporary(statement) {
            let others = other_targets(statement, syntax);
            self.has_bare_target |= named.iter().chain(&others).any(|it| it.schema.is_empty());
        }

        if makes_view(statement)
            && let Some(view) = named.first()
        {
            let names = scan::names(statement, syntax);
            let made = View {
                schema: view.schema.clone(),
                behind: names
                    .iter()
                    .map(|(_, name)| Relation::named(name))
                    .collect(),
            };
            let name = view.identifier.to_lowercase();
            self.views.entry(name).or_default().push(made);
        }
        if writes::has_verb(statement, ROW_VERBS) {
            let changed = &mut self.changes.with_changed_rows;
            changed.extend(named);
            changed.extend(writes::targets_of_statement(statement, syntax));
        }
    }

    /// Adds what lies behind each view that the session both makes and writes to.
    fn follow_views(&mut self) {
        let mut waiting = self.changes.with_changed_rows.clone();
        while let Some(relation) = waiting.pop() {
            let Some(namesakes) = self.views.get_mut(&relation.identifier.to_lowercase()) else {
                continue;
            };
            let written = namesakes.extract_if(.., |view| view.may_be_in(&relation.schema));
            let behind: Vec<Relation> = written.flat_map(|view| view.behind).collect();

            self.has_bare_target |= behind.iter().any(|it| it.schema.is_empty());
            self.changes.relations.extend_from_slice(&behind);
            self.changes.with_changed_rows.extend_from_slice(&behind);
            waiting.extend(behind);
        }
        // Without its schema, a name says nothing about whose relation it is.
        self.changes.relations.retain(|it| !it.schema.is_empty());
    }
}

fn makes_temporary(statement: &[Token]) -> bool {
    let kind_at = scan::count_leading(statement, "begin create or replace");
    kind_at > 0
        && scan::is_word_at(statement, kind_at, "temp temporary")
        && !writes::has_verb(statement, ROW_VERBS)
}

fn makes_view(statement: &[Token]) -> bool {
    let head = statement.split(|it| it.is("as")).next().unwrap_or_default();
    writes::has_verb(head, "create alter") && head.iter().any(|it| it.is("view"))
}

/// The relation that each verb of a statement is followed by, with or without its schema.
fn names_after_verbs(statement: &[Token], syntax: &Syntax) -> Vec<Relation> {
    const BEFORE_NAME: &str = "into from table view materialized function procedure temp temporary \
                               only if not exists or replace ignore";
    const NO_RELATIONS: &str = "set column constraint index unique";

    let mut found = vec![];
    for (at, token) in statement.iter().enumerate() {
        if !token.is_any(CHANGING_VERBS) && !token.is("into") {
            continue;
        }
        let start = at + 1 + scan::count_leading(&statement[at + 1..], BEFORE_NAME);
        let name = scan::name_at(statement, start, syntax);
        if !name.is_empty() && !scan::is_word_at(statement, start, NO_RELATIONS) {
            found.push(Relation::named(&name));
        }
    }
    found
}

/// The changed relations that may stand further from their verb: those of a list, and those after ON.
fn other_targets(statement: &[Token], syntax: &Syntax) -> Vec<Relation> {
    const BEFORE_NAME: &str = "table view materialized index concurrently only if exists";
    const NO_RELATIONS: &str = "all schema database";

    let Some(mut at) = start_of_other_targets(statement) else {
        return vec![];
    };
    let mut found = vec![];
    loop {
        at += scan::count_leading(&statement[at..], BEFORE_NAME);
        let name = scan::name_at(statement, at, syntax);
        if name.is_empty() || scan::is_word_at(statement, at, NO_RELATIONS) {
            return found;
        }
        found.push(Relation::named(&name));

        let end = at + 2 * name.len() - 1;
        if statement.get(end).is_none_or(|it| it.kind != Kind::Comma) {
            return found;
        }
        at = end + 1;
    }
}

fn start_of_other_targets(statement: &[Token]) -> Option<usize> {
    if let Some(on) = statement.iter().position(|it| it.is("on")) {
        let head = &statement[..on];
        let is_about_part_of_table = writes::has_verb(head, "create alter drop")
            && head.iter().any(|it| it.is_any("index trigger policy"));
        if is_about_part_of_table || writes::has_verb(head, "grant revoke comment") {
            return Some(on + 1);
        }
    }

    let is_verb = |&at: &usize| writes::is_verb_at(statement, at, "truncate drop copy refresh");
    (0..statement.len()).find(is_verb).map(|verb| verb + 1)
}

/// Every name, taken for a schema. A string may hold a list of them.
fn possible_schemas(statement: &[Token], syntax: &Syntax) -> Vec<Relation> {
    let mut names = vec![];
    for token in statement {
        if token.kind == Kind::String {
            let list = unquoted(token.text);
            names.extend(
                tokens_of(&list, syntax)
                    .iter()
                    .filter_map(|it| it.name(syntax)),
            );
        }
        names.extend(token.name(syntax));
    }
    names.iter().map(|name| whole_schema(name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::postgres;

    fn changes_prod(statements: &[&str]) -> bool {
        let changed = changes(statements, postgres()).relations;
        changed.iter().any(|it| it.schema == "prod")
    }

    #[test]
    fn the_search_path_counts_once_a_bare_name_is_changed() {
        for path in [
            "set local search_path to 'public', 'prod'",
            "select set_config('search_path', 'public, prod', false)",
            "do $$ begin perform pg_catalog.set_config('search_path', 'prod', true); end $$",
            "do $$ begin set search_path = prod; end $$",
            "use prod",
        ] {
            assert!(changes_prod(&[path, "delete from t"]), "{path}");
            assert!(
                !changes_prod(&[path, "insert into dev.t select * from t"]),
                "{path}"
            );
            assert!(
                !changes_prod(&[path, "create temp table t as select 1"]),
                "{path}"
            );
        }
        assert!(!changes_prod(&[
            "select set_config('my.target', 'prod', false)",
            "delete from t"
        ]));
    }

    #[test]
    fn a_bare_name_counts_wherever_the_statement_has_its_target() {
        let path = "set search_path = prod";
        for template in [
            "truncate dev.a, NAME",
            "drop table if exists dev.a, dev.b, NAME",
            "drop index NAME",
            "create unique index i on NAME (a)",
            "grant select on table dev.a, NAME to public",
            "comment on table NAME is 'a'",
            "copy NAME from '/data/t.csv'",
            "refresh materialized view concurrently NAME",
        ] {
            assert!(
                changes_prod(&[path, &template.replace("NAME", "t")]),
                "{template}"
            );
            assert!(
                !changes_prod(&[path, &template.replace("NAME", "dev.t")]),
                "{template}"
            );
        }
        assert!(!changes_prod(&[
            path,
            "grant usage on schema dev to public"
        ]));
    }

    #[test]
    fn a_view_is_not_taken_for_its_namesake_in_another_schema() {
        let view = "create view reports.t as select * from prod.t";
        assert!(!changes_prod(&[view, "delete from dev.t"]));
        assert!(changes_prod(&[view, "delete from reports.t"]));
        assert!(changes_prod(&[view, "explain analyze delete from t"]));
    }

    #[test]
    fn a_view_that_the_session_makes_passes_on_a_change_of_rows() {
        let view = "create or replace temp view v as select * from prod.t";
        assert!(changes_prod(&[view, "delete from v"]));
        assert!(changes_prod(&[
            view,
            "do $$ begin update pg_temp.v set a = 1; end $$"
        ]));
        assert!(changes_prod(&[
            view,
            "create view dev.w as table v",
            "insert into dev.w values (1)"
        ]));

        assert!(!changes_prod(&[view, "insert into dev.t select * from v"]));
        assert!(!changes_prod(&[
            view,
            "grant insert on v to public",
            "drop view v"
        ]));
    }
}
