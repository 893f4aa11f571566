//! From the text that hooks and macros rendered to typed statements. Each is scanned here, once.

use std::sync::Arc;

use crate::dialect::Dialect;
use crate::ir::{
    Assumption, Check, Fetch, ForeignTable, Guarded, Results, Role, Sql, Statement, UserSql,
};
use crate::live::Effect;
use crate::sql::{self, Fault, Relation, Syntax};

/// What rendering a template left for the script to do.
#[derive(Debug)]
pub enum Action {
    /// The statements of one `run_query` whose result is not used.
    Run(Vec<Statement>),
    Fetch(Fetch),
    Check(Check),
    Results(Arc<Results>),
    Say {
        line: Sql,
        fails: bool,
    },
}

impl Action {
    /// Whether it does nothing but print.
    pub fn is_line(&self) -> bool {
        matches!(self, Self::Say { fails: false, .. })
    }
}

pub(super) fn actions(
    effects: Vec<Guarded<Effect>>,
    dialect: &dyn Dialect,
) -> Result<Vec<Guarded<Action>>, Fault> {
    let mut actions: Vec<Guarded<Action>> = vec![];
    for Guarded { when, item } in effects {
        let item = match item {
            Effect::Run(text) => Action::Run(statements(&text, dialect)?),
            Effect::Fetch(fetch) => Action::Fetch(Fetch {
                number: fetch.number,
                sql: UserSql::new(fetch.sql, dialect.syntax()),
                width: fetch.width,
                readings: fetch.readings,
            }),
            Effect::Say(line, true) if !dialect.reads_results() => {
                Action::Check(Check::Failure(line))
            }
            Effect::Say(line, fails) => Action::Say {
                line: Sql::of_line(&line),
                fails,
            },
            Effect::Fail(message) => Action::Check(Check::Failure(message)),
            Effect::Assume(assumption) => {
                if let Some(last) = actions.last_mut()
                    && last.when == when
                    && join_types(&mut last.item, &assumption)
                {
                    continue;
                }
                Action::Check(Check::Assumption(assumption))
            }
        };
        actions.push(Guarded { when, item });
    }
    Ok(actions)
}

/// The types that are read from one relation in a row make one check. Says whether these did.
fn join_types(earlier: &mut Action, next: &Assumption) -> bool {
    let Action::Check(Check::Assumption(Assumption::ColumnTypes(relation, types))) = earlier else {
        return false;
    };
    let Assumption::ColumnTypes(other, more) = next else {
        return false;
    };
    if relation != other {
        return false;
    }

    for column in more {
        if !types.contains(column) {
            types.push(column.clone());
        }
    }
    true
}

pub(super) fn statements(text: &str, dialect: &dyn Dialect) -> Result<Vec<Statement>, Fault> {
    let syntax = dialect.syntax();
    let typed = |statement: &sql::Statement| Statement {
        sql: UserSql::of_statement(statement, syntax),
        role: role(statement, dialect),
        only_reads: statement.only_reads(),
        index_names: index_names(statement, syntax),
    };
    Ok(sql::statements(text, syntax)?.iter().map(typed).collect())
}

fn role(statement: &sql::Statement, dialect: &dyn Dialect) -> Role {
    if let Some(role) = dialect.special_role(statement) {
        return role;
    }

    // A longer statement that starts with `begin` is a block of code.
    let is_bare_mark = statement.starts_with_any("begin commit end") && statement.tokens.len() <= 2;
    let starts_transaction = statement.starts_with_any("start") && statement.has("transaction");

    if statement.starts_with_any("rollback abort savepoint release") {
        Role::BreaksTransaction
    } else if is_bare_mark || starts_transaction {
        Role::MarksTransaction
    } else if dialect.stands_alone(statement) {
        Role::StandsAlone
    } else if statement.setting().is_some() || statement.temporary_object().is_some() {
        Role::PreparesSession
    } else {
        Role::Ordinary
    }
}

/// The names of the indexes and constraints that a statement makes.
fn index_names(statement: &sql::Statement, syntax: &Syntax) -> Vec<String> {
    if !statement.starts_with_any("create") && !statement.has("add") {
        return vec![];
    }

    let words: Vec<_> = statement
        .tokens
        .iter()
        .filter(|token| !token.is_any("concurrently if not exists"))
        .collect();
    words
        .windows(2)
        .filter(|two| two[0].is_any("index key unique constraint"))
        .filter(|two| !two[1].is_any("index key on"))
        .filter_map(|two| two[1].name(syntax))
        .collect()
}

/// The table that the rendered `to` of a foreign key names.
pub(super) fn foreign_table(text: String, syntax: &Syntax) -> ForeignTable {
    match Relation::parse(&text, syntax) {
        Some(relation) => ForeignTable::Relation(relation),
        None => ForeignTable::Written(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::DEFAULT;

    #[test]
    fn each_statement_knows_its_role_and_its_indexes() {
        let text = "begin; set x = 1; vacuum t; rollback; create index if not exists I on t (a)";
        let found = statements(text, DEFAULT).unwrap();

        let roles: Vec<Role> = found.iter().map(|it| it.role).collect();
        let expected = [
            Role::MarksTransaction,
            Role::PreparesSession,
            Role::StandsAlone,
            Role::BreaksTransaction,
            Role::Ordinary,
        ];
        assert_eq!(roles, expected);
        assert_eq!(found[4].index_names, ["i"]);
        assert_eq!(found[1].scanned().setting(), Some("x"));
    }

    #[test]
    fn a_foreign_table_keeps_the_quoting_of_each_part() {
        let syntax = DEFAULT.syntax();
        let relation = Relation::parse(r#"db."a.b".T"#, syntax).unwrap();
        assert_eq!(relation.schema, "a.b");
        assert_eq!(relation.render(syntax), r#"db."a.b".T"#);
        assert!(Relation::parse("t (id)", syntax).is_none());
    }
}
