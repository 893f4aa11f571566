//! The project's own statements, run so that the relation's record tells what they gave it from what others did.
//!
//! The routine `delsert_hook` finds that out by looking at the relation before and after. A statement's words only
//! choose how closely to look, except for hooks outside the transaction, which a rebuild cannot wait for.

use super::Postgres;
use super::block::{Block, write_own};
use super::values::array;
use crate::dialect::{Dialect, Script};
use crate::ir::{Guarded, Plan, Step, Unit, has_placeholders};
use crate::sql::{self, Statement};

/// The first words of statements that give a relation nothing but rows.
const CHANGES_NO_TRAIT: &str =
    "insert update delete merge truncate with analyze set reset lock drop refresh notify";

impl Block<'_> {
    pub fn run(&mut self, sql: &str) {
        let statements = sql::statements(sql, Postgres.syntax()).unwrap_or_default();

        let dropped = dropped_names(&statements);
        if !dropped.is_empty() && self.declares("kept") {
            self.line(&format!(
                "kept := pg_temp.delsert_offer(target, kept, {});",
                array(&dropped)
            ));
        }

        let is_idle = |it: &Statement| {
            it.starts_with_any(CHANGES_NO_TRAIT) || it.temporary_object().is_some()
        };
        if !builds(self.plan) || statements.iter().all(is_idle) {
            return self.execute(sql);
        }

        let own = Postgres.column(&self.plan.relation.identifier);
        let other = statements
            .first()
            .and_then(receiver)
            .filter(|name| !name.ends_with(&format!(".{own}")));
        let relation = match other {
            Some(name) => {
                let name = Postgres.literal(&name);
                format!(
                    "case when pg_temp.delsert_made(to_regclass({name})) is null then target else {name} end"
                )
            }
            None => "target".to_owned(),
        };
        self.watched_on(&relation, sql, may_grant(sql));
    }

    pub fn run_together(&mut self, steps: &[Guarded<Step>]) {
        let mut statements = vec![];
        for step in steps {
            if let Step::Run(sql) = &step.item {
                statements.push(sql.as_str());
            }
        }
        self.run(&statements.join(";\n"));
    }

    /// Runs `sql`, and records what it gives the relation.
    pub fn watched(&mut self, sql: &str, grants: bool) {
        self.watched_on("target", sql, grants);
    }

    fn watched_on(&mut self, relation: &str, sql: &str, grants: bool) {
        self.declare(
            "target",
            &format!("constant text := {}", Postgres.literal(&self.target())),
        );
        self.start(&format!("call pg_temp.delsert_hook({relation}, "));
        self.text("sql", ["", sql, ""]);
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
        let mut names = vec![];
        for sql in &later {
            names.extend(made_names(
                &sql::statements(sql, Postgres.syntax()).unwrap_or_default(),
            ));
        }
        if !names.is_empty() {
            arguments += &format!(", later => {}", array(&names));
        }
        if later
            .iter()
            .any(|sql| sql.to_lowercase().contains("security"))
        {
            arguments += ", secured_later => true";
        }
        self.line(&format!("call pg_temp.delsert_carry_over({arguments});"));
    }
}

fn builds(plan: &Plan) -> bool {
    plan.units
        .iter()
        .any(|unit| matches!(unit, Unit::Atomic { builds: true, .. }))
}

/// The schema and name of the relation that a statement gives a grant, an index, a constraint or a permissive policy.
/// It may be another model's. What narrows access is left to count as a stranger's there, so that no rebuild opens it.
fn receiver(statement: &Statement) -> Option<String> {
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
    let mut parts = vec![first.name(Postgres.syntax())?];
    loop {
        match tokens.next()?.text {
            "." => parts.push(tokens.next()?.name(Postgres.syntax())?),
            // A list of relations may hold the model's own.
            "," => return None,
            _ => break,
        }
    }
    let [.., schema, name] = &parts[..] else {
        return None;
    };
    let qualified = format!("{}.{}", Postgres.column(schema), Postgres.column(name));
    if has_placeholders(&qualified) {
        None
    } else {
        Some(qualified)
    }
}

pub(super) fn may_grant(sql: &str) -> bool {
    let statements = sql::statements(sql, Postgres.syntax()).unwrap_or_default();
    statements.iter().any(|it| it.starts_with_any("grant do"))
        && sql.to_lowercase().contains("grant")
}

/// Whether one look before and after both steps shows all that they gave. It would miss what is dropped and made again.
pub(super) fn are_watched_as_one(first: &Step, second: &Step) -> bool {
    let kind = |step: &Step| {
        let Step::Run(sql) = step else { return None };
        let statements = sql::statements(sql, Postgres.syntax()).ok()?;
        let [statement] = &statements[..] else {
            return None;
        };
        let ends_in_comment = sql.lines().last()?.contains("--");
        if ends_in_comment
            || statement
                .tokens
                .iter()
                .any(|token| token.is_any("drop rename null disable reset"))
        {
            return None;
        }
        let verb = ["comment", "grant", "create", "alter"]
            .into_iter()
            .find(|word| statement.starts_with_any(word))?;
        Some((verb, receiver(statement)))
    };
    kind(first).is_some_and(|first| kind(second) == Some(first))
}

/// Writes a statement that no transaction can hold. An index that it leaves PostgreSQL to name is recorded afterwards.
pub(super) fn bare(plan: &Plan, statement: &str, script: &mut Script) {
    let statements = sql::statements(statement, Postgres.syntax()).unwrap_or_default();
    let names_no_index = |it: &Statement| {
        it.tokens
            .windows(2)
            .any(|two| two[0].is("concurrently") && two[1].is("on"))
    };
    if !builds(plan) || !statements.iter().any(names_no_index) {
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
        block.line(&format!("call pg_temp.delsert_claim_indexes({target});"))
    });
}

/// The statements that run after [`Step::CarryOver`].
fn later_hooks(plan: &Plan) -> Vec<&str> {
    let mut later = vec![];
    for unit in &plan.units {
        let Unit::Atomic { steps, .. } = unit else {
            continue;
        };
        for step in steps {
            match &step.item {
                Step::CarryOver => later.clear(),
                Step::Run(sql) => later.push(sql.as_str()),
                _ => {}
            }
        }
    }
    later
}

/// The names after `IF EXISTS` in statements that only drop.
fn dropped_names(statements: &[Statement]) -> Vec<String> {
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
fn made_names(statements: &[Statement]) -> Vec<String> {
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
