//! The statements of hooks and macros.

use super::DuckDb;
use super::transaction::Transaction;
use super::values::test;
use crate::diagnostic::Result;
use crate::dialect::Dialect;
use crate::dialect::flat::{self, all_of};
use crate::ir::{Condition, Statement, Step};
use crate::sql;
use crate::sql::scan::{Kind, Token, is_listed};

impl Transaction<'_> {
    /// Runs any statement, with [`Self::execute`] if it can.
    pub fn run(&mut self, when: &[Condition], statement: &Statement) -> Result<()> {
        let condition = all_of(when, test);
        let guarded = self.out.conditional(statement, condition.as_deref())?;

        if can_prepare(statement) {
            self.execute(guarded.text());
        } else {
            self.out.sql(guarded.text());
        }
        self.mark_index(statement);
        Ok(())
    }

    /// Marks the index that a hook has just made on another table, whose own record cannot know of
    /// it.
    fn mark_index(&mut self, statement: &Statement) {
        let Some(NewIndex { name, table }) = NewIndex::of(&statement.sql.tokens()) else {
            return;
        };
        if !table.eq_ignore_ascii_case(&self.out.plan.relation.identifier) {
            self.out
                .sql(&format!("comment on index {name} is 'delsert'"));
        }
    }

    /// Undoes the settings and drops the temporary objects that the hooks leave in the session.
    pub fn clean_up_after_hooks(&mut self, steps: &[Step]) {
        let steps = flat::flatten(steps);
        for statement in self.out.session_cleanup(&steps, "drop", reset) {
            self.out.sql(&statement);
        }
    }
}

/// PREPARE takes queries and changes of rows, but neither a MERGE nor a PIVOT that finds its
/// columns in the data.
fn can_prepare(statement: &Statement) -> bool {
    let is_merge = |pair: &[Token]| pair[0].is("merge") && pair[1].is("into");
    let scanned = statement.scanned();
    let changes_rows = scanned.starts_with_any("insert update delete with")
        && !scanned.tokens.windows(2).any(is_merge);

    (changes_rows || statement.only_reads) && !statement.sql.findings().has_open_pivot
}

/// The statement that undoes a hook's SET or USE, if it is one of those.
/// <https://duckdb.org/docs/stable/sql/statements/use>
fn reset(statement: &sql::Statement) -> Vec<String> {
    let name = match statement.setting() {
        None if statement.starts_with_any("use") => "search_path",
        None => return vec![],
        Some(word) if is_listed(word, "variable global") => return vec![],
        Some(word) if is_listed(word, "time") => "timezone",
        Some(name) => name,
    };
    vec![format!("reset {name}")]
}

/// What a CREATE INDEX makes.
#[derive(Debug, PartialEq)]
struct NewIndex {
    /// As SQL, with the qualifiers of its table, since an index is in its table's schema.
    name: String,
    /// The table's stored name.
    table: String,
}

impl NewIndex {
    fn of(tokens: &[Token]) -> Option<Self> {
        let is_index = tokens.iter().take(3).any(|token| token.is("index"));
        if !is_index || !tokens[0].is("create") {
            return None;
        }
        let on = tokens.iter().position(|token| token.is("on"))?;

        let mut name = String::new();
        let mut rest = &tokens[on + 1..];
        while let [qualifier, dot, after @ ..] = rest
            && dot.kind == Kind::Dot
        {
            name.push_str(qualifier.text);
            name.push('.');
            rest = after;
        }
        name.push_str(tokens[on - 1].text);

        let table = rest.first()?.name(DuckDb.syntax())?;
        Some(Self { name, table })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::scan::scan;

    fn index_of(sql: &str) -> Option<NewIndex> {
        NewIndex::of(&scan(sql, DuckDb.syntax()).unwrap())
    }

    #[test]
    fn an_index_is_named_in_the_schema_of_its_table() {
        let index = index_of(r#"create unique index by_id on db."Mart"."Orders" (id)"#).unwrap();
        assert_eq!(index.name, r#"db."Mart".by_id"#);
        assert_eq!(index.table, "Orders");
    }

    #[test]
    fn other_statements_make_no_index() {
        assert_eq!(index_of("comment on index by_id is 'x'"), None);
        assert_eq!(index_of("create index by_id on"), None);
    }

    #[test]
    fn a_setting_is_reset_by_its_own_name() {
        let undoing = |text| reset(&sql::statements(text, DuckDb.syntax()).unwrap()[0]);
        assert_eq!(undoing("set threads = 1"), ["reset threads"]);
        assert_eq!(undoing("set TIME zone 'UTC'"), ["reset timezone"]);
        assert_eq!(undoing("use db.side"), ["reset search_path"]);
        assert!(undoing("set variable a = 1").is_empty());
    }
}
