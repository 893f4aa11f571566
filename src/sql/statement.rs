//! The statements of a hook: where each ends, and what its first words say.

use super::check::check_brackets;
use super::scan::{self, Kind, Token};
use super::{CheckedQuery, Fault, Syntax};

/// One statement of a hook, without its semicolon.
#[derive(Debug)]
pub struct Statement<'a> {
    pub text: &'a str,
    /// Never empty. Their offsets count from the start of the hook, not of this statement.
    pub tokens: Vec<Token<'a>>,
    pub(super) syntax: &'a Syntax,
}

/// A table or a view that a statement makes.
#[derive(Debug, PartialEq)]
pub struct Creation<'a> {
    /// The parts of its name, as the engine stores them.
    pub name: Vec<String>,
    /// The query that gives its columns, if nothing but `AS` stands between the name and that.
    pub query: Option<&'a str>,
}

/// The statements of `sql`. The body of a routine or trigger stays whole.
pub fn statements<'a>(sql: &'a str, syntax: &'a Syntax) -> Result<Vec<Statement<'a>>, Fault> {
    let tokens = scan::scan(sql, syntax)?;
    check_brackets(&tokens)?;

    let mut found = vec![];
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let length = first_statement_length(rest);
        if length > 0 {
            found.push(Statement {
                text: scan::text_of(sql, &rest[..length]),
                tokens: rest[..length].to_vec(),
                syntax,
            });
        }
        rest = rest.get(length + 1..).unwrap_or_default();
    }
    Ok(found)
}

/// How many tokens stand before the semicolon that ends the first statement.
///
/// A routine's body has semicolons of its own, between BEGIN and END. CASE ends with END too, so
/// it counts as a block. The other blocks say their name after END, and are passed over.
/// <https://dev.mysql.com/doc/refman/8.4/en/sql-compound-statements.html>
fn first_statement_length(tokens: &[Token]) -> usize {
    let is_create = scan::is_word_at(tokens, 0, "create");
    let mut is_routine = false;
    let mut open_blocks = 0usize;

    for (at, token) in scan::outermost(tokens) {
        if token.kind == Kind::Semicolon && open_blocks == 0 {
            return at;
        }

        if !is_routine {
            is_routine = is_create && token.is_any("function procedure trigger");
        } else if token.is_any("begin case") && !tokens[at - 1].is("end") {
            open_blocks += 1;
        } else if token.is("end") && !scan::is_word_at(tokens, at + 1, "if loop while repeat") {
            open_blocks = open_blocks.saturating_sub(1);
        }
    }
    tokens.len()
}

impl Statement<'_> {
    /// Whether the first word is one of `words`, which spaces separate.
    pub fn starts_with_any(&self, words: &str) -> bool {
        scan::is_word_at(&self.tokens, 0, words)
    }

    /// Whether a word stands anywhere in the statement, outside its comments and quotes.
    pub fn has(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    /// The name in `SET name ...`, as written.
    pub fn setting(&self) -> Option<&str> {
        if !self.starts_with_any("set") {
            return None;
        }

        let has_scope = scan::is_word_at(&self.tokens, 1, "session local");
        let name_at = if has_scope { 2 } else { 1 };
        if self.tokens.get(name_at)?.kind != Kind::Word {
            return None;
        }
        Some(self.dotted_name(name_at))
    }

    /// The kind and the name in `CREATE TEMPORARY TABLE name ...`, as written.
    pub fn temporary_object(&self) -> Option<(&str, &str)> {
        if !self.starts_with_any("create") {
            return None;
        }

        // The longest start is CREATE OR REPLACE TEMPORARY.
        let mut first_words = self.tokens.iter().take(4);
        let kind_at = 1 + first_words.position(|token| token.is_any("temp temporary"))?;

        let (kind, rest) = self.tokens.get(kind_at..)?.split_first()?;
        let name_at = kind_at + 1 + scan::count_leading(rest, "if not exists");
        Some((kind.text, self.dotted_name(name_at)))
    }

    /// What a `CREATE TABLE` or a `CREATE VIEW` makes. With `IF NOT EXISTS` it may make nothing.
    pub fn creation(&self) -> Option<Creation<'_>> {
        if !self.starts_with_any("create") {
            return None;
        }
        let modifiers = "or replace temp temporary unlogged materialized";
        let kind_at = 1 + scan::count_leading(&self.tokens[1..], modifiers);
        if !scan::is_word_at(&self.tokens, kind_at, "table view")
            || scan::is_word_at(&self.tokens, kind_at + 1, "if")
        {
            return None;
        }

        let mut name = vec![];
        let mut at = kind_at + 1;
        loop {
            name.push(self.tokens.get(at)?.name(self.syntax)?);
            if self.tokens.get(at + 1)?.kind != Kind::Dot {
                break;
            }
            at += 2;
        }

        let next = &self.tokens[at + 1];
        let end = match &self.tokens[at + 2..] {
            [.., last, with, no, data] if with.is("with") && no.is("no") && data.is("data") => last,
            [.., last, with, data] if with.is("with") && data.is("data") => last,
            [.., last] => last,
            [] => next,
        };
        let rest = &self.text[self.offset_in_text(next.end())..self.offset_in_text(end.end())];
        let query = next.is("as").then_some(rest);
        Some(Creation { name, query })
    }

    /// Whether its result is certain to have no columns and no rows.
    pub fn has_no_result(&self) -> bool {
        const VERBS: &str = "alter begin comment commit create delete drop grant insert merge revoke \
                             truncate update";
        self.starts_with_any(VERBS) && !self.has("returning") && !self.syntax.changes_give_a_row
    }

    /// Whether it is a `COPY ... TO` or an `EXPORT`, or changes a persistent secret. No rollback
    /// undoes those.
    pub fn writes_file(&self) -> bool {
        let mut pairs = self.tokens.windows(2);
        let names_secret = pairs.any(|two| two[0].is("persistent") && two[1].is("secret"));

        self.starts_with_any("create drop") && names_secret
            || self.starts_with_any("export")
            || (0..self.tokens.len()).any(|at| self.starts_copy_to(at))
    }

    /// Whether a `COPY ... TO` starts at this index. It may stand inside an EXPLAIN ANALYZE, a
    /// PREPARE or a WITH clause, and runs there too.
    fn starts_copy_to(&self, at: usize) -> bool {
        let (earlier, rest) = self.tokens.split_at(at);
        if !rest[0].is("copy") {
            return false;
        }

        // Anywhere else the word is a name.
        let is_verb = match earlier {
            [] => true,
            [.., word, open] if open.kind == Kind::Open => word.is_any("as materialized"),
            [first, ..] => {
                let is_other_verb =
                    |it: &Token| it.is_any("select from insert update delete create");
                first.is_any("explain prepare") && !earlier.iter().any(is_other_verb)
            }
        };
        is_verb && scan::outermost(rest).any(|(_, token)| token.is("to"))
    }

    /// Whether its syntax tree shows that it only returns rows.
    pub fn only_reads(&self) -> bool {
        let Ok(query) = CheckedQuery::new(self.text, self.syntax) else {
            return false;
        };
        query.form().is_some_and(|form| form.only_reads)
    }

    /// Turns a token's offset into an offset in [`Self::text`].
    pub(super) fn offset_in_text(&self, offset: usize) -> usize {
        offset - self.tokens[0].start
    }

    /// The text of a name such as `a.b.c` that starts at this index. It is empty past the end.
    fn dotted_name(&self, start: usize) -> &str {
        let Some(first) = self.tokens.get(start) else {
            return "";
        };

        let mut last = first;
        for pair in self.tokens[start + 1..].chunks(2) {
            if pair[0].kind != Kind::Dot {
                break;
            }
            last = &pair[pair.len() - 1];
        }
        &self.text[self.offset_in_text(first.start)..self.offset_in_text(last.end())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::{postgres, syntax_of};

    fn texts<'a>(engine: &str, sql: &'a str) -> Vec<&'a str> {
        let found = statements(sql, syntax_of(engine)).unwrap();
        found.iter().map(|statement| statement.text).collect()
    }

    /// Earlier statements move the offsets, so the one under test comes second.
    fn last(sql: &str) -> Statement<'_> {
        statements(sql, postgres()).unwrap().pop().unwrap()
    }

    #[test]
    fn a_routine_body_stays_one_statement() {
        let function = "create function f() returns int \
                        begin atomic select case when true then 1 end; select 2; end";
        let sql = format!("{function}; select ';'; ;");
        assert_eq!(texts("postgres", &sql), [function, "select ';'"]);

        let procedure = "create procedure p() \
                         begin if a then do 1; end if; case b when 1 then do 2; end case; end";
        let sql = format!("{procedure}; call p()");
        assert_eq!(texts("mysql", &sql), [procedure, "call p()"]);
    }

    #[test]
    fn begin_outside_a_routine_opens_no_block() {
        assert_eq!(texts("postgres", "begin; end"), ["begin", "end"]);
    }

    #[test]
    fn a_setting_is_named_as_written() {
        assert_eq!(last("a; SET LOCAL my.Flag = 1").setting(), Some("my.Flag"));
        assert_eq!(last("a; set work_mem to 1").setting(), Some("work_mem"));
        assert_eq!(last("a; set").setting(), None);
        assert_eq!(last("a; update t set b = 1").setting(), None);
    }

    #[test]
    fn a_creation_has_a_name_and_may_have_a_query() {
        let view = last("a; create or replace view S.\"V\" as select 1");
        let made = view.creation().unwrap();
        assert_eq!(made.name, ["s", "V"]);
        assert_eq!(made.query, Some(" select 1"));

        for ending in ["with data", "WITH NO DATA"] {
            let sql = format!("a; create table t as select 1 {ending}");
            assert_eq!(last(&sql).creation().unwrap().query, Some(" select 1"));
        }

        let renamed = last("a; create temp table t (x) as select 1 as y");
        assert_eq!(renamed.creation().unwrap().query, None);
        for sql in [
            "create table if not exists t as select 1",
            "create index i on t (a)",
            "create table t.",
            "create",
        ] {
            assert_eq!(last(sql).creation(), None, "{sql}");
        }
    }

    #[test]
    fn a_temporary_object_has_a_kind_and_a_name() {
        let table = last("a; create temp table if not exists pg_temp.\"T\" (a int)");
        assert_eq!(table.temporary_object(), Some(("table", "pg_temp.\"T\"")));

        let view = last("a; create or replace temporary view v as select 1");
        assert_eq!(view.temporary_object(), Some(("view", "v")));

        assert_eq!(last("a; create table t (a int)").temporary_object(), None);
        assert_eq!(last("a; create temp").temporary_object(), None);
    }

    #[test]
    fn only_a_copy_to_somewhere_writes_a_file() {
        assert!(last("copy (select 1) to 'a.csv'").writes_file());
        assert!(last("explain (analyze) copy t to 'a.csv'").writes_file());
        assert!(last("prepare p as copy t to 'a.csv'").writes_file());
        assert!(last("with a as (copy t to 'a.csv') from a").writes_file());
        assert!(!last("alter table t rename copy to original").writes_file());
        assert!(!last("explain select copy similar to 'a' from t").writes_file());
        assert!(last("create persistent secret s (type s3)").writes_file());
        assert!(!last("copy t from 'a.csv' where (a similar to 'b')").writes_file());
        assert!(!last("grant select on t to a").writes_file());
    }

    #[test]
    fn only_the_tree_shows_that_a_statement_only_reads() {
        assert!(last("select t.update, 'insert into' from t /* delete */").only_reads());

        for (engine, sql) in [
            ("postgres", "(select a into copy from t)"),
            ("postgres", "with x as (select 1) delete from t"),
            ("postgres", "select * from (select a from t for update) x"),
            ("postgres", "select a from t some words"),
            ("mysql", "select a /*!50000 into @a */ from t"),
        ] {
            let found = statements(sql, syntax_of(engine)).unwrap();
            assert!(!found[0].only_reads(), "{sql}");
        }
    }
}
