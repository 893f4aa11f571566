//! The project's own statements, run so that the relation's record tells what they gave it from what others did.
//!
//! The routine `delsert_hook` finds that out by looking at the relation before and after. A statement's words only
//! choose how closely to look, except for hooks outside the transaction, which a rebuild cannot wait for.

use super::Postgres;
use super::block::{Block, write_own};
use super::routines::Name;
use super::values::array;
use crate::dialect::{Dialect, Script};
use crate::ir::{Plan, Sql, Statement, Step};
use crate::sql;

/// The first words of statements that give a relation nothing but rows.
const CHANGES_NO_TRAIT: &str =
    "insert update delete merge truncate with analyze set reset lock drop refresh notify";

impl Block<'_> {
    /// Runs statements that [are watched as one](are_watched_as_one), or a single one.
    pub fn run(&mut self, statements: &[&Statement]) {
        let mut sql = Sql::default();
        for (at, statement) in statements.iter().enumerate() {
            if at > 0 {
                sql = sql.then(";\n");
            }
            sql = sql.then(&statement.sql);
        }
        let scanned: Vec<sql::Statement> = statements.iter().map(|it| it.scanned()).collect();

        let dropped = dropped_names(&scanned);
        if !dropped.is_empty() && self.declares("kept") {
            self.line(&format!(
                "kept := {offer}(target, kept, {});",
                array(&dropped),
                offer = self.routine(Name::Offer)
            ));
        }

        let is_idle = |it: &sql::Statement| {
            it.starts_with_any(CHANGES_NO_TRAIT) || it.temporary_object().is_some()
        };
        if !self.plan.builds() || scanned.iter().all(is_idle) {
            return self.execute_sql(&sql);
        }

        let other = statements
            .first()
            .and_then(|first| receiver(first))
            .filter(|(_, name)| *name != self.plan.relation.identifier);
        let relation = match other {
            Some((schema, name)) => {
                let name = Postgres.literal(&format!(
                    "{}.{}",
                    Postgres.column(&schema),
                    Postgres.column(&name)
                ));
                format!(
                    "case when {made}(to_regclass({name})) is null then target else {name} end",
                    made = self.routine(Name::Made)
                )
            }
            None => "target".to_owned(),
        };
        let grants = statements.iter().any(|it| may_grant(it));
        self.watched_on(&relation, &sql, grants);
    }

    /// Runs `sql`, and records what it gives the relation.
    pub fn watched(&mut self, sql: &str, grants: bool) {
        self.watched_on("target", &sql.into(), grants);
    }

    fn watched_on(&mut self, relation: &str, sql: &Sql, grants: bool) {
        self.declare_constant("target", &Postgres.literal(&self.target()));
        self.start(&format!(
            "call {hook}({relation}, ",
            hook = self.routine(Name::Hook)
        ));
        self.text("sql", sql);
        self.more(if grants {
            ", grants => true);\n"
        } else {
            ");\n"
        });
    }

    pub fn carry_over(&mut self) {
        let mut arguments = String::from("target, kept");
        if !self.plan.indexes_of_hooks.is_empty() {
            arguments += &format!(", remade => {}", array(&self.plan.indexes_of_hooks));
        }

        let later = later_hooks(self.plan);
        let scanned: Vec<sql::Statement> = later.iter().map(|it| it.scanned()).collect();
        let names = made_names(&scanned);
        if !names.is_empty() {
            arguments += &format!(", later => {}", array(&names));
        }
        if later.iter().any(|it| it.mentions("security")) {
            arguments += ", secured_later => true";
        }
        self.line(&format!(
            "call {carry_over}({arguments});",
            carry_over = self.routine(Name::CarryOver)
        ));
    }
}

/// The schema and name of the relation that a statement gives a grant, an index, a constraint or a permissive policy.
/// It may be another model's. What narrows access is left to count as a stranger's there, so that no rebuild opens it.
fn receiver(hook: &Statement) -> Option<(String, String)> {
    let statement = hook.scanned();
    let makes_on =
        statement.has("index") || statement.has("policy") && !statement.has("restrictive");
    let adds = statement.has("add") && !statement.has("references") && !statement.has("security");
    let introducer =
        if statement.starts_with_any("grant") || statement.starts_with_any("create") && makes_on {
            "on"
        } else if statement.starts_with_any("alter") && adds {
            "table"
        } else {
            return None;
        };

    let mut tokens = statement
        .tokens
        .iter()
        .skip_while(|token| !token.is(introducer));
    let first = tokens.find(|token| !token.is_any("on table only if exists"))?;
    let mut parts = vec![first];
    loop {
        match tokens.next()?.text {
            "." => parts.push(tokens.next()?),
            // A list of relations may hold the model's own.
            "," => return None,
            _ => break,
        }
    }
    let [.., schema, name] = &parts[..] else {
        return None;
    };
    if !hook.sql.is_fixed_at(&(schema.start..name.end())) {
        return None;
    }
    Some((
        schema.name(Postgres.syntax())?,
        name.name(Postgres.syntax())?,
    ))
}

pub(super) fn may_grant(statement: &Statement) -> bool {
    statement.starts_with_any("grant do") && statement.mentions("grant")
}

/// Whether one look before and after both steps shows all that they gave. It would miss what is dropped and made again.
pub(super) fn are_watched_as_one(first: &Step, second: &Step) -> bool {
    let kind = |step: &Step| {
        let hook = step.statement()?;
        let statement = hook.scanned();
        if statement
            .tokens
            .iter()
            .any(|token| token.is_any("drop rename null disable reset"))
        {
            return None;
        }
        let verb = ["comment", "grant", "create", "alter"]
            .into_iter()
            .find(|word| statement.starts_with_any(word))?;
        Some((verb, receiver(hook)))
    };
    kind(first).is_some_and(|first| kind(second) == Some(first))
}

/// Writes a statement that no transaction can hold. An index that it leaves PostgreSQL to name is recorded afterwards.
pub(super) fn bare(plan: &Plan, statement: &Statement, script: &mut Script) {
    let tokens = statement.sql.tokens();
    let names_no_index = tokens
        .windows(2)
        .any(|two| two[0].is("concurrently") && two[1].is("on"));
    let statement = super::session::around(&plan.session, statement.text());
    if !plan.builds() || !names_no_index {
        return script.push(&format!("{statement};\n"));
    }

    let target = format!(
        "to_regclass({})",
        Postgres.literal(&super::local_name(&plan.relation))
    );
    write_own(plan, script, |block| {
        block.line("perform set_config('delsert.indexes', coalesce(array_agg(indexrelid), '{}')::text, false)");
        block.line(&format!("from pg_index where indrelid = {target};"));
    });
    script.push(&format!("{statement};\n"));
    write_own(plan, script, |block| {
        block.line(&format!(
            "call {claim_indexes}({target});",
            claim_indexes = block.routine(Name::ClaimIndexes)
        ))
    });
}

/// The statements that run after [`Step::CarryOver`].
fn later_hooks(plan: &Plan) -> Vec<&Statement> {
    let mut later = vec![];
    for step in plan.leaves() {
        match step {
            Step::CarryOver => later.clear(),
            Step::Run(statement) => later.push(statement),
            _ => {}
        }
    }
    later
}

/// The names after `IF EXISTS` in statements that only drop.
fn dropped_names(statements: &[sql::Statement]) -> Vec<String> {
    let mut names = vec![];
    for statement in statements {
        if !statement.starts_with_any("drop alter") || statement.has("add") {
            continue;
        }
        for (at, words) in statement.tokens.windows(3).enumerate() {
            if words[0].is_any("policy trigger rule index constraint")
                && words[1].is("if")
                && words[2].is("exists")
            {
                let name = match &statement.tokens[at + 3..] {
                    [_schema, dot, name, ..] if dot.text == "." => name,
                    [name, ..] => name,
                    [] => continue,
                };
                names.extend(name.name(Postgres.syntax()));
            }
        }
    }
    names
}

/// The names of the objects and columns that the statements make, and would fail to make twice.
fn made_names(statements: &[sql::Statement]) -> Vec<String> {
    let mut names = vec![];
    for statement in statements {
        let introducers = if statement.starts_with_any("create") {
            "policy trigger rule statistics"
        } else if statement.starts_with_any("alter") && statement.has("add") {
            "add column constraint"
        } else {
            continue;
        };
        for words in statement.tokens.windows(2) {
            if words[0].is_any(introducers)
                && !words[1].is_any("column constraint primary unique check foreign if")
            {
                names.extend(words[1].name(Postgres.syntax()));
            }
        }
    }
    names
}
