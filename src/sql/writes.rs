//! The relations that a statement may change. Tokens decide, so the answer is only a reason to refuse.

use super::scan::{self, Kind, Token};
use super::{Quoting, Relation, Syntax};

/// Where a token stands within its brackets.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The names here are those of inputs and columns.
    only_reads: bool,
    /// The table to change has been named, so FROM and USING bring in others.
    has_target: bool,
}

/// Each name with a schema that the statement does not plainly just read. A whole schema has no
/// identifier.
pub fn targets(sql: &str, syntax: &Syntax) -> Vec<Relation> {
    let tokens = scan::scan(sql, syntax).unwrap_or_default();
    let runs_text = runs_text(&tokens);

    let mut found = vec![];
    let mut outer = vec![];
    let mut place = Place::default();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let follows = |words| at > 0 && tokens[at - 1].is_any(words);
        let parts = dotted_name(&tokens[at..], syntax);
        let moves_there = follows("schema") && at > 1 && tokens[at - 2].is("set");
        let may_change = !place.only_reads || moves_there;
        match token.kind {
            Kind::Open => outer.push(place),
            Kind::Close => place = outer.pop().unwrap_or_default(),
            Kind::Semicolon => place = Place::default(),
            Kind::String if runs_text => found.extend(targets(&unquoted(token.text), syntax)),
            _ if place.only_reads && parts.len() > 1 || follows("like") => {}
            _ if may_change && names_schema(&tokens, at) && !parts.is_empty() => {
                found.push(relation(&[&parts[..], &[String::new()]].concat()));
            }
            _ if parts.len() > 1 => {
                // The name may end with a column's.
                found.extend((2..=parts.len().min(3)).map(|length| relation(&parts[..length])));
                place.has_target = true;
            }
            _ => place = place.after(token, follows("for key do")),
        }
        at += (2 * parts.len()).saturating_sub(1).max(1);
    }
    found
}

/// Whether the statement's strings may be code, as in DO or in a block with EXECUTE.
fn runs_text(tokens: &[Token]) -> bool {
    scan::is_word_at(tokens, 0, "do call prepare") || tokens.iter().any(|it| it.is("execute"))
}

/// Whether the statement, or the code in its strings, removes rows.
pub fn deletes(sql: &str, syntax: &Syntax) -> bool {
    let tokens = scan::scan(sql, syntax).unwrap_or_default();
    let runs_text = runs_text(&tokens);
    tokens.iter().enumerate().any(|(at, token)| {
        if token.kind == Kind::String {
            return runs_text && deletes(&unquoted(token.text), syntax);
        }
        let starts_statement = at == 0
            || matches!(
                tokens[at - 1].kind,
                Kind::Semicolon | Kind::Open | Kind::Close
            )
            || tokens[at - 1].is_any("begin then else loop");
        let is_call = tokens.get(at + 1).is_some_and(|it| it.kind == Kind::Open);
        token.is_any("delete truncate") && starts_statement && !is_call
    })
}

/// The schemas in which the statement has the session look for names, as in USE or SET search_path.
pub fn searched_schemas(sql: &str, syntax: &Syntax) -> Vec<Relation> {
    let tokens = scan::scan(sql, syntax).unwrap_or_default();
    let names_path = tokens.iter().any(|it| it.is_any("search_path schema"));
    let sets_path = scan::is_word_at(&tokens, 0, "set") && names_path;
    if !sets_path && !scan::is_word_at(&tokens, 0, "use") {
        return vec![];
    }

    let mut names = vec![];
    for token in &tokens {
        if token.kind == Kind::String {
            let list = unquoted(token.text);
            let listed = scan::scan(&list, syntax).unwrap_or_default();
            names.extend(listed.iter().filter_map(|it| it.name(syntax)));
        }
        names.extend(token.name(syntax));
    }
    let whole_schema = |name| relation(&[name, String::new()]);
    names.into_iter().map(whole_schema).collect()
}

/// Whether the statement may change a relation that it names without a schema.
pub fn has_bare_target(sql: &str, syntax: &Syntax) -> bool {
    const BEFORE_NAME: &str = "into from table view materialized only if not exists or replace";

    let tokens = scan::scan(sql, syntax).unwrap_or_default();
    let runs_text = runs_text(&tokens);
    tokens.iter().enumerate().any(|(at, token)| {
        if token.kind == Kind::String {
            return runs_text && has_bare_target(&unquoted(token.text), syntax);
        }
        if !token.is_any("insert update delete merge truncate drop alter create") {
            return false;
        }
        let rest = &tokens[at + 1..];
        let name = &rest[scan::count_leading(rest, BEFORE_NAME)..];
        let is_clause =
            scan::is_word_at(name, 0, "set column constraint index unique temp temporary");
        !is_clause && dotted_name(name, syntax).len() == 1
    })
}

impl Place {
    /// `is_clause` says that a verb here starts no statement, as in FOR UPDATE.
    fn after(self, token: &Token, is_clause: bool) -> Self {
        let reads = token.is_any("select where values")
            || token.is_any("from using set") && self.has_target;
        if reads {
            Self {
                only_reads: true,
                ..self
            }
        } else if token.is_any("insert into update delete merge truncate drop alter create")
            && !is_clause
        {
            Self::default()
        } else {
            self
        }
    }
}

fn names_schema(tokens: &[Token], at: usize) -> bool {
    let mut before = tokens[..at]
        .iter()
        .rev()
        .skip_while(|it| it.is_any("if not exists"));
    !tokens[at].is_any("if not exists")
        && before.next().is_some_and(|it| it.is_any("schema database"))
}

/// The stored parts of the name that the tokens start with.
fn dotted_name(tokens: &[Token], syntax: &Syntax) -> Vec<String> {
    let mut parts = vec![];
    for pair in tokens.chunks(2) {
        let Some(part) = pair[0].name(syntax) else {
            break;
        };
        parts.push(part);
        if pair.get(1).is_none_or(|next| next.kind != Kind::Dot) {
            break;
        }
    }
    parts
}

fn relation(parts: &[String]) -> Relation {
    let mut parts = parts.iter().rev().cloned();
    Relation {
        identifier: parts.next().unwrap_or_default(),
        schema: parts.next().unwrap_or_default(),
        database: parts.next().unwrap_or_default(),
        quoting: Quoting::default(),
    }
}

/// The code inside a string, which is always shorter than the string.
fn unquoted(string: &str) -> String {
    if let Some((tag, rest)) = string.strip_prefix('$').and_then(|it| it.split_once('$')) {
        return rest
            .strip_suffix(&format!("${tag}$"))
            .unwrap_or(rest)
            .to_owned();
    }
    let inner = string.split_once('\'').map_or("", |(_, rest)| rest);
    inner.strip_suffix('\'').unwrap_or(inner).replace("''", "'")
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
            "do $$ begin execute 'insert into dev.t select * from prod.t'; end $$",
        ] {
            assert!(!changes_prod(sql), "{sql}");
        }
    }
}
