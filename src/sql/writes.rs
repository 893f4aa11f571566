//! The relations that a statement may change. Tokens decide, so the answer is only a reason to refuse.

use super::embedded::{UNKNOWN, each_statement, tokens_of, unquoted, with_embedded};
use super::scan::{self, Kind, Token};
use super::{Relation, Syntax};

/// The verbs that the name of a changed relation follows.
pub(super) const CHANGING_VERBS: &str = "insert update delete merge truncate drop alter create";

/// The verbs of statements that change something about a relation other than its rows and columns.
const OTHER_VERBS: &str = "grant revoke comment refresh copy replace rename set";

/// Where a token stands within its brackets.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The names here are those of inputs and columns.
    only_reads: bool,
    /// The table to change has been named, so FROM and USING bring in others.
    has_target: bool,
}

/// Each name with a schema that the statement, or the code in its strings, does not plainly just read.
/// A whole schema has no identifier.
pub fn targets(sql: &str, syntax: &Syntax) -> Vec<Relation> {
    let texts = with_embedded(sql, syntax);
    let mut found = vec![];
    let mut has_unknown_schema = false;
    for text in &texts {
        for statement in each_statement(&tokens_of(text, syntax)) {
            let has_verb = statement
                .iter()
                .any(|it| it.is_any(CHANGING_VERBS) || it.is_any(OTHER_VERBS));
            for mut target in targets_of_statement(statement, syntax) {
                if target.schema.contains(UNKNOWN) {
                    has_unknown_schema |= has_verb;
                    continue;
                }
                if target.identifier.contains(UNKNOWN) {
                    target.identifier.clear();
                }
                found.push(target);
            }
        }
    }

    // A name that is put together may take its schema from any of the strings.
    if has_unknown_schema {
        for text in &texts {
            let tokens = tokens_of(text, syntax);
            let strings = tokens.iter().filter(|it| it.kind == Kind::String);
            found.extend(strings.map(|it| whole_schema(&unquoted(it.text))));
        }
    }
    found
}

pub(super) fn targets_of_statement(tokens: &[Token], syntax: &Syntax) -> Vec<Relation> {
    let mut found = vec![];
    let mut outer = vec![];
    let mut place = Place::default();
    let mut lists_privileges = false;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let follows = |words| at > 0 && tokens[at - 1].is_any(words);
        let mut parts = scan::name_at(tokens, at, syntax);
        let tokens_of_name = (2 * parts.len()).saturating_sub(1);
        let follows_set_schema = follows("schema") && at > 1 && tokens[at - 2].is("set");
        let may_change = !place.only_reads || follows_set_schema;

        match token.kind {
            Kind::Open => outer.push(place),
            Kind::Close => place = outer.pop().unwrap_or_default(),
            _ if place.only_reads && parts.len() > 1 || follows("like") => {}
            _ if may_change && !parts.is_empty() && names_schema(tokens, at) => {
                parts.push(String::new());
                found.push(Relation::named(&parts));
            }
            _ if parts.len() > 1 && copies_type(tokens, at + tokens_of_name) => {}
            _ if parts.len() > 1 => {
                // The name may end with a column's, so `a.b.c` may be the relation `a.b` too.
                for length in 2..=parts.len().min(3) {
                    found.push(Relation::named(&parts[..length]));
                }
                place.has_target = true;
            }
            _ if may_change && token.text.contains(UNKNOWN) => found.push(whole_schema(UNKNOWN)),
            // In FOR UPDATE, ON DUPLICATE KEY UPDATE and DO UPDATE, the verb starts no statement.
            _ if follows("for key do") && token.is_any(CHANGING_VERBS) => {}
            // SELECT is a privilege here, and starts no query.
            _ if is_verb_at(tokens, at, "grant revoke") => lists_privileges = true,
            _ if lists_privileges && token.is("on") => place = Place::default(),
            _ => place = place.after(token),
        }
        at += tokens_of_name.max(1);
    }
    found
}

impl Place {
    fn after(self, token: &Token) -> Self {
        let starts_inputs = token.is_any("select where values")
            || token.is_any("from using set") && self.has_target;
        if starts_inputs {
            Self {
                only_reads: true,
                ..self
            }
        } else if token.is("perform") || token.is("into") && self.only_reads {
            // These are queries, so their FROM brings in inputs even if no table was named.
            Self {
                only_reads: false,
                has_target: true,
            }
        } else if token.is_any(CHANGING_VERBS) || token.is("into") {
            Self::default()
        } else {
            self
        }
    }
}

/// Whether `%TYPE` or `%ROWTYPE` stands at the index `at`.
/// <https://www.postgresql.org/docs/current/plpgsql-declarations.html#PLPGSQL-DECLARATION-TYPE>
fn copies_type(tokens: &[Token], at: usize) -> bool {
    tokens.get(at).is_some_and(|it| it.text == "%")
        && scan::is_word_at(tokens, at + 1, "type rowtype")
}

/// Whether the name at the index `at` follows the word SCHEMA or DATABASE.
fn names_schema(tokens: &[Token], at: usize) -> bool {
    const FILLERS: &str = "if not exists";
    if tokens[at].is_any(FILLERS) {
        return false;
    }
    let previous = tokens[..at].iter().rfind(|it| !it.is_any(FILLERS));
    previous.is_some_and(|it| it.is_any("schema database"))
}

pub(super) fn whole_schema(name: &str) -> Relation {
    Relation {
        schema: name.to_owned(),
        ..Relation::default()
    }
}

/// Whether the statement, or the code in its strings, removes rows.
pub fn deletes(sql: &str, syntax: &Syntax) -> bool {
    let texts = with_embedded(sql, syntax);
    texts
        .iter()
        .any(|text| has_verb(&tokens_of(text, syntax), "delete truncate"))
}

/// Whether one of `verbs` starts a statement, which may stand in a block or in a WITH clause. The
/// same word as a privilege, a function or a column does not count.
pub(super) fn has_verb(tokens: &[Token], verbs: &str) -> bool {
    (0..tokens.len()).any(|at| is_verb_at(tokens, at, verbs))
}

/// As [`has_verb`], for the token at the index `at`.
pub(super) fn is_verb_at(tokens: &[Token], at: usize, verbs: &str) -> bool {
    let may_precede_statement = |previous: &Token| {
        matches!(previous.kind, Kind::Semicolon | Kind::Open | Kind::Close)
            || previous.is_any("begin then else loop analyze analyse verbose")
    };
    tokens[at].is_any(verbs)
        && tokens[..at].last().is_none_or(may_precede_statement)
        && !scan::is_called(tokens, at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::postgres;

    fn changes_prod(sql: &str) -> bool {
        targets(sql, postgres())
            .iter()
            .any(|it| it.schema == "prod")
    }

    #[test]
    fn a_name_is_a_target_unless_it_is_plainly_read() {
        for sql in [
            "insert into db.prod.t select 1",
            "delete from \"prod\".t where a",
            "with gone as (delete from prod.t returning a) select * from gone",
            "with a as (select 1) update prod.t set b = 1",
            "update dev.t join prod.t on true set b = 1",
            "select 1 into prod.t",
            "truncate dev.t, prod.t",
            "create index on prod.t (a)",
            "comment on column prod.t.a is 'b'",
            "drop schema if exists prod cascade",
            "do $x$ begin perform 1; delete from prod.t; end $x$",
            "call purge('prod.t')",
            "do $$ begin execute 'truncate prod.t'; end $$",
            "alter table dev.t set schema prod",
            "grant select on prod.t to public",
            "grant select on all tables in schema prod to public",
            "revoke insert, select (a) on prod.t from reader",
            "select a into prod.t from dev.t",
            "do $$ begin perform prod.purge(); end $$",
            "do $$ begin execute format('truncate %I.%I', 'prod', 't'); end $$",
            "do $$ begin execute format('drop table prod.%1$I', name); end $$",
            "do $$ declare s text := 'prod'; begin execute 'truncate ' || s || '.t'; end $$",
            "do $$ begin execute 'truncate \"prod\".\"' || name || '\"'; end $$",
            "do $$ begin execute 'delete from prod.t where a = ''' || a || ''''; end $$",
            "create function dev.f() returns void language sql as 'delete from prod.t'",
            "set @statement = concat('truncate ', 'prod', '.t')",
        ] {
            assert!(changes_prod(sql), "{sql}");
        }
        for sql in [
            "insert into dev.t select * from dev.u, prod.t join prod.u using (a)",
            "insert into dev.t values ('prod.t', (select 1 from prod.t))",
            "delete from dev.t using prod.t where a",
            "delete from t where a in (select a from prod.t)",
            "update dev.t set a = prod.t.a from prod.t",
            "merge into dev.t using prod.t on a when matched then delete",
            "create table dev.t (like prod.t)",
            "grant select on dev.t to public",
            "do $$ declare n int; begin select count(*) into n from prod.t; end $$",
            "do $$ declare r prod.t%rowtype; begin perform 1 from prod.t; end $$",
            "do $$ begin execute format('insert into dev.t select * from %I.t', 'prod'); end $$",
            "do $$ begin if 'dev' <> 'prod' then execute format('truncate dev.%I', t); end if; end $$",
            "create function dev.f() returns int language sql as 'select a from prod.t'",
            "do $$ begin execute 'insert into dev.t select * from prod.t'; end $$",
        ] {
            assert!(!changes_prod(sql), "{sql}");
        }
    }
}
