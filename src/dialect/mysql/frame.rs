//! A MySQL script as a whole: what sets up the session, the steps, and what cleans up after them.

use indexmap::IndexSet;

use super::build::first_write;
use super::schedule::finishing_steps;
use super::session::{Leftover, Needs, Session, choose_step};
use super::{MySql, TEMPLATES, catalog, queries, text, variables};
use crate::diagnostic::Result;
use crate::dialect::flat::{Layout, Writer, flatten};
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{self, Plan, Step, WorkTable};

/// Writes steps that apply whole or not at all.
pub(super) fn write(plan: &Plan, builds: bool, tree: &[Step], script: &mut Script) -> Result<()> {
    // The steps are written first, since they decide what has to stand around them.
    let steps = flatten(tree);
    let mut body = Script::default();
    let mut session = Session::new(plan, &steps, &mut body);
    write_steps(&mut session)?;
    let shared_queries = session.shared_queries;
    let needs = session.needs;

    let drops = drop_statements(&left_by_this_run(&needs));
    let locks = builds || !drops.is_empty();
    let lock = MySql.literal(&plan.relation.work_name("lock"));
    let mut out = Writer::new(&MySql, &TEMPLATES, Layout::Trailing, plan, script);

    begin(&mut out, &needs);
    queries::set_shared(&mut out, &shared_queries);
    if locks {
        out.section("lock", &[("lock", &lock)]);
        make_schema(&mut out, &plan.relation.schema);
    }
    for statement in drop_statements(&left_by_earlier_runs(&needs)) {
        out.sql(&statement);
    }
    if builds || needs.locks_readers || ir::asks_stored(tree) {
        out.section(
            "inspect",
            &[("is_target", &catalog::is_relation(&plan.relation))],
        );
    }

    // A test is one query, and has nothing to commit.
    let only_reads = |step: &Step| matches!(step, Step::Check(_) | Step::ShowFailures(..));
    let writes = !steps.iter().all(|it| only_reads(it.item));
    if steps.iter().any(|it| it.item.stages(WorkTable::Batch)) {
        let batch = MySql.literal(&out.work(WorkTable::Batch));
        out.sql(&format!("set autocommit = 0, @batch = {batch}"));
    } else if writes {
        out.sql("set autocommit = 0");
    }
    out.script.append(body);
    if writes {
        out.section("end", &[]);
    } else {
        out.script.push("\n");
    }

    if builds {
        for statement in out.session_cleanup(&steps, "drop temporary", variables::resets) {
            out.sql(&statement);
        }
    }
    for statement in &drops {
        out.sql(statement);
    }
    if locks {
        out.sql(&format!("do release_lock({lock})"));
    }
    note_failure(&mut out);
    raise(&mut out);
    out.finish()
}

fn write_steps(session: &mut Session) -> Result<()> {
    let finishing = finishing_steps(session.steps);
    let first_write = first_write(session.steps);

    for at in 0..finishing.start {
        if first_write == Some(at) {
            session.prepare_from(at);
        }
        session.step(at)?;
    }
    session.finish(finishing.clone())?;
    session.later_steps(finishing.end)?;
    session.out.finish()
}

/// Sets up the session, and the variables that the steps read.
fn begin(out: &mut Writer, needs: &Needs) {
    if needs.reads_run {
        out.script.parts.push(Part::ReadsRun);
    }

    // A collation is the only setting that a profile can ask for.
    let collate = match out.plan.session.first() {
        Some(collation) => format!(" collate {}", collation.value),
        None => String::new(),
    };
    out.section("begin", &[("collate", &collate)]);

    if needs.locks_readers {
        out.section("patience", &[]);
    }
    if needs.asks_rebuilt {
        list_rebuilt_relations(out);
    }
    if needs.reads_run {
        out.section("own_run", &[]);
    }
}

/// Tells a run of a failure while it can: the client stops at the next statement, or under `--force`
/// goes on to a unit that starts afresh.
fn note_failure(out: &mut Writer) {
    let plan = out.plan;
    if plan.report.is_recorded || plan.units.len() > 1 {
        out.in_run("note_failure", &[]);
    }
    if plan.report.is_recorded {
        out.in_run("record_failure", &[]);
    }
}

/// Fails if a step did. Where the server gave the cause, that has been shown already.
pub(super) fn raise(out: &mut Writer) {
    let unknown = MySql.literal(&format!("{} failed; see the first error", out.plan.name));
    let message = text::listing(
        "set sql_mode = if(@ok, @@sql_mode, replace(ifnull(",
        &["@problem", &format!("{unknown}), ',', ';'))")],
    );
    out.script
        .push("-- SIGNAL needs a routine, so fail with a bad sql_mode.\n");
    out.own_sql(&message);
}

/// Sets `@rebuilt_next` to the relations that this run builds later, each between spaces.
fn list_rebuilt_relations(out: &mut Writer) {
    let mut names = vec![];
    for relation in &out.plan.rebuilt_next {
        names.push(format!(" {}.{} ", relation.schema, relation.identifier));
    }
    let names = names.concat();
    let escaped = names.replace('\\', "\\\\").replace('\'', "''");

    out.script.push("set @rebuilt_next = '");
    out.script.parts.push(Part::OfSelection(escaped));
    out.script.push("';\n");

    // They are compared with the catalog's names, which a server may store in lower case.
    if catalog::has_capitals(&names) {
        let fold = "set @rebuilt_next = if(@@lower_case_table_names = 1, lower(@rebuilt_next), @rebuilt_next);\n";
        out.script.parts.push(Part::OfSelection(fold.to_owned()));
    }
}

/// It asks first, since even `if not exists` needs the right to make schemas.
pub(super) fn make_schema(out: &mut Writer, schema: &str) {
    let is_missing = format!(
        "@ok and not exists (select 1 from information_schema.schemata\n  where schema_name = {})",
        MySql.literal(schema)
    );
    let quoted = MySql.syntax().quoted(schema);
    let create = MySql.literal(&format!("create schema if not exists {quoted}"));
    choose_step(out, &is_missing, &create);
    out.section("step", &[]);
}

/// The table of pairs holds no rows of the model and goes with the session, so it is dropped only
/// to make way for the next.
fn left_by_earlier_runs(needs: &Needs) -> IndexSet<(Leftover, String)> {
    let mut leftovers = needs.leftovers.clone();
    leftovers.extend(needs.pairs.clone().map(|name| (Leftover::Replaced, name)));
    leftovers
}

/// At the end no CREATE is to come, so every table needs its DROP.
fn left_by_this_run(needs: &Needs) -> IndexSet<(Leftover, String)> {
    let mut leftovers = IndexSet::new();
    for (kind, name) in &needs.leftovers {
        let kind = match kind {
            Leftover::Replaced => Leftover::Table,
            other => *other,
        };
        leftovers.insert((kind, name.clone()));
    }
    leftovers
}

/// One DROP for each kind of work table. Temporary ones go first, as they can hide the others.
fn drop_statements(leftovers: &IndexSet<(Leftover, String)>) -> Vec<String> {
    let kinds = [
        (Leftover::Temporary, "temporary table"),
        // MariaDB syncs its DDL log several times even to drop a table that is not there.
        (Leftover::Replaced, "/*M! temporary */ table"),
        (Leftover::Table, "table"),
        (Leftover::View, "view"),
    ];

    let mut statements = vec![];
    for (kind, words) in kinds {
        let names: Vec<&str> = leftovers
            .iter()
            .filter(|(own_kind, _)| *own_kind == kind)
            .map(|(_, name)| name.as_str())
            .collect();
        if !names.is_empty() {
            statements.push(text::listing(&format!("drop {words} if exists "), &names));
        }
    }
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_tables_are_dropped_by_kind() {
        let leftovers = IndexSet::from([
            (Leftover::Table, "a".to_owned()),
            (Leftover::Temporary, "b".to_owned()),
            (Leftover::Table, "c".to_owned()),
        ]);
        assert_eq!(
            drop_statements(&leftovers),
            [
                "drop temporary table if exists b",
                "drop table if exists a, c"
            ]
        );
    }
}
