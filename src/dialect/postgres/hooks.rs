//! The project's own statements, run so that the relation's record tells what they gave it from what others did.
//!
//! The routine `delsert_hook` finds that out by looking at the relation before and after. A statement's words only
//! choose how closely to look, except for hooks outside the transaction, which a rebuild cannot wait for.

use super::Postgres;
use super::block::Block;
use super::values::array;
use crate::dialect::Dialect;
use crate::sql::{self, Statement};
use crate::step::{Plan, Step, Unit};

/// The first words of statements that give a relation nothing but rows.
const CHANGES_NO_TRAIT: &str = "insert update delete merge truncate with analyze set reset lock drop refresh notify";

impl Block<'_> {
    pub fn run(&mut self, sql: &str) {
        let statements = sql::statements(sql, Postgres.syntax()).unwrap_or_default();

        let dropped = dropped_names(&statements);
        if !dropped.is_empty() && self.declares("kept") {
            self.line(&format!("kept := pg_temp.delsert_offer(target, kept, {});", array(&dropped)));
        }

        let is_idle = |it: &Statement| it.starts_with_any(CHANGES_NO_TRAIT) || it.temporary_object().is_some();
        let builds = self.plan.units.iter().any(|unit| matches!(unit, Unit::Atomic { builds: true, .. }));
        if !builds || statements.iter().all(is_idle) {
            return self.execute(sql);
        }

        let may_grant = statements.iter().any(|it| it.starts_with_any("grant do"));
        self.watched(sql, may_grant && sql.to_lowercase().contains("grant"));
    }

    /// Runs `sql`, and records what it gives the relation.
    pub fn watched(&mut self, sql: &str, grants: bool) {
        self.declare("target", &format!("constant text := {}", Postgres.literal(&self.target())));
        self.start("call pg_temp.delsert_hook(target, ");
        self.text("sql", ["", sql, ""]);
        self.more(if grants { ", grants => true);\n" } else { ");\n" });
    }

    pub fn carry_over(&mut self) {
        let mut arguments = String::from("target, kept");
        if !self.plan.indexes_of_hooks.is_empty() {
            arguments += &format!(", remade => {}", array(&self.plan.indexes_of_hooks));
        }

        let later = later_hooks(self.plan);
        let mut names = vec![];
        for sql in &later {
            names.extend(made_names(&sql::statements(sql, Postgres.syntax()).unwrap_or_default()));
        }
        if !names.is_empty() {
            arguments += &format!(", later => {}", array(&names));
        }
        if later.iter().any(|sql| sql.to_lowercase().contains("security")) {
            arguments += ", secured_later => true";
        }
        self.line(&format!("call pg_temp.delsert_carry_over({arguments});"));
    }
}

/// The statements that run after [`Step::CarryOver`].
fn later_hooks(plan: &Plan) -> Vec<&str> {
    let mut later = vec![];
    for unit in &plan.units {
        let Unit::Atomic { steps, .. } = unit else { continue };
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
            if words[0].is_any("policy trigger rule index constraint") && words[1].is("if") && words[2].is("exists") {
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
            if words[0].is_any(introducers) && !words[1].is_any("column constraint primary unique check foreign if") {
                names.extend(words[1].name(Postgres.syntax()));
            }
        }
    }
    names
}
