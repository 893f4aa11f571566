//! The user's statements on an engine with no IF.

use super::{FlatStep, Writer};
use crate::diagnostic::Result;
use crate::ir::{Sql, Statement, UserSql};
use crate::sql::{self, edit};

impl Writer<'_> {
    /// The text of a statement, on an engine that cannot fill placeholders in one.
    pub fn fixed(&self, statement: &Sql) -> Result<String> {
        statement
            .fixed()
            .ok_or_else(|| self.lacks("a statement that holds a value which only the run knows"))
    }

    /// The statement, made to do nothing unless `condition` holds.
    pub fn conditional(&self, statement: &Statement, condition: Option<&str>) -> Result<Statement> {
        self.fixed(&Sql::from(&statement.sql))?;
        let Some(condition) = condition else {
            return Ok(statement.clone());
        };

        let Some(text) = under_condition(statement, condition) else {
            let verb = statement.scanned().tokens[0].text;
            let help = "only INSERT, UPDATE, DELETE, SELECT and CREATE INDEX can depend on the run here; \
                        make the statement safe to run every time";
            let error = self.lacks(&format!("a conditional `{verb}` statement"));
            return Err(error.help(help));
        };
        Ok(Statement {
            sql: UserSql::new(text, self.dialect.syntax()),
            ..statement.clone()
        })
    }

    /// Statements that undo what the steps' hooks leave in the session, last first. `drop` opens
    /// the statement for a temporary object, and `reset` writes those for what a statement sets.
    pub fn session_cleanup(
        &self,
        steps: &[FlatStep],
        drop: &str,
        reset: impl Fn(&sql::Statement) -> Vec<String>,
    ) -> Vec<String> {
        let mut cleanup = vec![];
        for statement in steps.iter().rev().filter_map(|step| step.item.statement()) {
            let statement = statement.scanned();
            if let Some((kind, name)) = statement.temporary_object() {
                let name = self.dialect.temporary_name(name);
                cleanup.push(format!("{drop} {} if exists {name}", kind.to_lowercase()));
            } else {
                cleanup.extend(reset(&statement));
            }
        }
        cleanup
    }
}

fn under_condition(statement: &Statement, condition: &str) -> Option<String> {
    let text = statement.text();
    if statement.only_reads {
        return Some(format!(
            "select * from (\n{text}\n) as hook where {condition}"
        ));
    }

    let scanned = statement.scanned();
    let index = scanned.tokens.iter().take(3).find(|word| word.is("index"));
    let Some(index) = index.filter(|_| scanned.starts_with_any("create")) else {
        return edit::conditional(&scanned, condition);
    };

    // Making an index once and making it if it is missing come to the same.
    if scanned.has("exists") {
        return Some(text.to_owned());
    }
    let (head, rest) = text.split_at(index.end());
    Some(format!("{head} if not exists{rest}"))
}
