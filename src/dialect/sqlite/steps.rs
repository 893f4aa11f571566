//! Each step for SQLite.

use super::{Sqlite, WORDING};
use crate::diagnostic::Result;
use crate::dialect::flat::{self, Layout, Writer, all_of};
use crate::dialect::{Dialect, Part, Script, standard};
use crate::sql::RelationKind;
use crate::sql::edit::KeyPart;
use crate::sql::scan::Scanner;
use crate::step::{self, BATCH, Build, Condition, Content, Guarded, Load, NullKeys, Plan, SchemaChange, Step, Updated};

/// A column of this affinity would turn `'007'` into 7.
const TEXT_INTO_NUMBER: &str = "b.col_type = 'TEXT' and a.col_type <> '' and a.col_type not like '%char%' and a.col_type not like '%text%' \
                                and a.col_type not like '%lob%' and a.col_type not like '%date%' and a.col_type not like '%time%'";

struct Transaction<'a> {
    out: Writer<'a>,
    /// The table has been made, empty, if it was missing.
    made_early: bool,
    swapped: bool,
    policy: SchemaChange,
}

fn test(condition: Condition) -> String {
    format!("(select kind {} 'table' from temp.delsert_state)", if condition.holds { "=" } else { "<>" })
}

pub(super) fn write(plan: &Plan, builds: bool, steps: &[Guarded<Step>], script: &mut Script) -> Result<()> {
    let mut body = Script::default();
    let mut transaction = Transaction {
        out: Writer::new(&Sqlite, &WORDING, Layout::Leading, plan, &mut body),
        made_early: false,
        swapped: false,
        policy: SchemaChange::Ignore,
    };
    transaction.out.section("begin", &[]);
    let inspects = builds || step::asks_stored(steps);
    if inspects {
        transaction.out.section("inspect", &[("kind", &Sqlite.kind_of(&plan.relation))]);
    }
    let early = flat::early_build(steps);
    for (at, Guarded { when, item }) in steps.iter().enumerate() {
        if let Some((_, build)) = early.filter(|(first_use, _)| *first_use == at) {
            transaction.make_empty(build)?;
        }
        transaction.step(when, item)?;
    }
    let mut out = transaction.out;
    let cleanup = if builds { out.session_cleanup(steps, "drop", |_| None) } else { vec![] };
    cleanup
        .iter()
        .map(String::as_str)
        .chain(inspects.then_some("drop table temp.delsert_state"))
        .for_each(|statement| out.sql(statement));
    out.commit();
    for part in &mut body.parts {
        if let Part::Text(text) | Part::Query(text) = part {
            defuse_terminators(text);
        }
    }
    script.append(body);
    Ok(())
}

/// The client takes a line that is only `/` or `go` for a semicolon.
fn defuse_terminators(sql: &mut String) {
    let is_suspect = |line: &str| {
        line.trim_start().starts_with('/')
            || line.trim_start().get(..2).is_some_and(|word| word.eq_ignore_ascii_case("go"))
    };
    if sql.lines().any(is_suspect) {
        let starts_line = |at: usize| sql[..at].trim_end_matches([' ', '\t']).ends_with('\n');
        let places: Vec<usize> = Scanner::new(sql, Sqlite.syntax())
            .flatten()
            .filter(|it| (it.text == "/" || it.is("go")) && starts_line(it.start))
            .map(|it| it.start)
            .collect();
        let ends = places.iter().copied().chain([sql.len()]);
        *sql = [0]
            .into_iter()
            .chain(places.iter().copied())
            .zip(ends)
            .map(|(start, end)| &sql[start..end])
            .collect::<Vec<_>>()
            .join("/**/ ");
    }
}

impl Transaction<'_> {
    fn check(&mut self, condition: Option<&str>, query: &str, may_warn: bool) {
        self.out.section(
            if may_warn { "report" } else { "check" },
            &[("query", &format!("\n{query}\n")), ("when", condition.unwrap_or("true"))],
        );
    }

    fn step(&mut self, when: &[Condition], step: &Step) -> Result<()> {
        let condition = all_of(when, test);
        let condition = condition.as_deref();
        match step {
            Step::Run(sql) => self.out.sql(&self.out.conditional(sql, condition)?),
            Step::Check { query, may_warn } => self.check(condition, query, *may_warn),
            Step::Protect(message) => {
                self.check(Some(&test(step::LATER_RUN)), &standard::failure(&Sqlite, message), false)
            }
            Step::Build(build) => self.build(condition, build)?,
            Step::Stage { table, query } => {
                let query = limited(self.out.only(query)?, condition);
                self.out.statement(
                    "create temp table delsert_{{name}} as\n{{query}}",
                    &[("name", table), ("query", &query)],
                );
            }
            Step::Declare { table, columns } => self.out.sql(&format!(
                "create temp table delsert_{table} ({})",
                standard::table_elements(&Sqlite, columns, &[])
            )),
            Step::Reconcile(policy) => {
                self.policy = *policy;
                let tables = [&self.out.plan.relation, &self.out.work_table(BATCH)];
                standard::column_changes(&Sqlite, tables, *policy, false, Some(TEXT_INTO_NUMBER))
                    .iter()
                    .for_each(|query| self.check(condition, query, false));
                self.out.section("fit", &[]);
                self.check(condition, &self.out.text("unfit", &[]), false);
                self.out.sql("drop table temp.delsert_fit");
            }
            Step::Replace(load) => self.replace(condition, load, None),
            Step::Merge(load, updated) => self.merge(condition, load, updated)?,
            Step::ReplaceAll => {
                self.out.sql(&format!("delete from {} where {}", self.out.target(), condition.unwrap_or("true")));
                self.out.section("insert", &[("source", &self.out.work(BATCH))]);
            }
            Step::Fill { table, rows } => {
                self.out.rows(rows, &format!("insert into {} values", self.out.work(table)), "")
            }
            Step::Append(_) => self.out.section("insert", &[("source", &self.out.work(BATCH))]),
            Step::Drop(table) => self.out.sql(&format!("drop table {}", self.out.work(table))),
            Step::CarryOver if self.swapped => {
                let message = [
                    &*format!("rebuilding {} would lose the index or trigger ", self.out.plan.relation),
                    "; make it in a post-hook, or drop it",
                ];
                self.check(None, &standard::names_found(&Sqlite, message, &self.out.text("lost", &[])), false);
                self.out.sql("drop table temp.delsert_kept");
            }
            Step::CarryOver => {}
            Step::Commit => ["commit", "begin immediate"].into_iter().for_each(|statement| self.out.sql(statement)),
            Step::Revoke | Step::Grant(_) => return Err(self.out.lacks("`grants`")),
            Step::Comment(_) => return Err(self.out.lacks("`persist_docs`")),
            Step::Fetch(_) | Step::ReplaceWindow(_) | Step::Batches(..) => {
                return Err(self.out.lacks("a step that needs dynamic SQL"));
            }
        }
        Ok(())
    }

    /// There is no conditional DROP, and the wrong kind of DROP is an error.
    fn refuse_other_kind(&mut self, other: &str) {
        let message = format!(
            "{} is a {other}, which a SQLite script cannot replace by the other kind; drop it first",
            self.out.plan.relation
        );
        self.check(
            Some(&format!("(select kind = '{other}' from temp.delsert_state)")),
            &standard::failure(&Sqlite, &message),
            false,
        );
    }

    fn make_empty(&mut self, build: &Build) -> Result<()> {
        self.refuse_other_kind("view");
        self.made_early = true;
        self.create(&format!("if not exists {}", self.out.target()), build, Some("false"))
    }

    /// Makes a table: empty if it has a definition, and otherwise with its query's rows.
    fn create(&mut self, name: &str, build: &Build, condition: Option<&str>) -> Result<()> {
        match (&build.definition, &build.content) {
            (Some(it), _) => self.out.sql(&format!(
                "create table {name} ({})",
                standard::table_elements(&Sqlite, &it.columns, &it.constraints)
            )),
            (None, Content::Query(query)) => self.out.statement(
                "create table {{name}} as\n{{query}}",
                &[("name", name), ("query", &limited(self.out.only(query)?, condition))],
            ),
            (None, Content::Rows(_)) => return Err(self.out.lacks("a seed without columns")),
        }
        Ok(())
    }

    fn build(&mut self, condition: Option<&str>, build: &Build) -> Result<()> {
        let relation = &self.out.plan.relation;
        if let (RelationKind::View, Content::Query(query)) = (build.kind, &build.content) {
            if !relation.schema.eq_ignore_ascii_case("main") && self.out.only(query)?.contains("\"main\".") {
                return Err(self
                    .out
                    .lacks("a view that reads another schema")
                    .help("make it a table, or leave its `schema` unset"));
            }
            self.refuse_other_kind("table");
            self.out.section("view", &[("query", self.out.only(query)?)]);
            return Ok(());
        }
        let name = if condition.is_some() {
            self.out.target()
        } else {
            Sqlite.name_of(&relation.sibling(relation.work_name("new")))
        };
        if !self.made_early {
            self.refuse_other_kind("view");
            self.create(&format!("{}{name}", if condition.is_some() { "if not exists " } else { "" }), build, None)?;
        }
        match &build.content {
            Content::Rows(rows) => self.out.rows(rows, &format!("insert into {name} values"), ""),
            // This is bound on later runs too, when the query may have other columns than the table.
            Content::Query(query) if self.made_early || build.definition.is_some() && condition.is_some() => {
                self.out.statement(
                    "create temp table delsert_first as\n{{query}}",
                    &[("query", &limited(self.out.only(query)?, condition))],
                );
                self.out.section("insert", &[("source", "temp.delsert_first")]);
                self.out.sql("drop table temp.delsert_first");
            }
            Content::Query(query) if build.definition.is_some() => {
                self.out.statement(
                    "insert into {{name}}\n{{query}}",
                    &[("name", &name), ("query", &limited(self.out.only(query)?, condition))],
                );
            }
            Content::Query(_) => {}
        }
        self.swapped = condition.is_none();
        if self.swapped {
            let message =
                [&*format!("dropping {relation} would change the rows of "), "; turn foreign_keys off for this run"];
            self.check(None, &standard::names_found(&Sqlite, message, &self.out.text("cascades", &[])), false);
            self.out.section("swap", &[("fresh", &name)]);
        }
        build.indexes.iter().for_each(|index| self.index(&index.name, index.unique, &index.columns));
        Ok(())
    }

    fn index(&mut self, name: &str, unique: bool, columns: &[KeyPart]) {
        let values = [
            ("unique", if unique { "unique " } else { "" }),
            ("name", name),
            ("columns", &standard::index_columns(&Sqlite, columns)),
        ];
        self.out.statement(
            "create {{unique}}index if not exists {{schema}}.{{name}} on {{identifier}} ({{columns}})",
            &values,
        );
    }

    /// Checks the load, and indexes its key so that a small batch does not scan the table.
    fn prepare(&mut self, condition: Option<&str>, load: &Load, updated: Option<&Updated>) {
        if load.indexes_key && load.key.iter().all(|part| matches!(part, KeyPart::Column(_))) {
            self.index(&step::names::key_index(&self.out.plan.relation, &load.key), false, &load.key);
        }
        self.out.load_checks(load, updated).iter().for_each(|query| self.check(condition, query, false));
    }

    fn replace(&mut self, condition: Option<&str>, load: &Load, updated: Option<&Updated>) {
        self.prepare(condition, load, updated);
        let (parts, keys, names) = self.out.key(load);
        let narrowed = load.predicate.as_ref().map_or(String::new(), |predicate| format!(" and {predicate}"));
        self.out.section("delete", &[("keys", &keys), ("parts", &parts.join(", ")), ("narrowed", &narrowed)]);
        if load.null_keys != NullKeys::Distinct {
            let [has_null, key_has_null] = [&parts, &names].map(|list| list.join(" is null or ") + " is null");
            let matching =
                names.iter().zip(&parts).map(|(name, part)| Sqlite.same(name, part)).collect::<Vec<_>>().join(" and ");
            let values = [
                ("names", &*names.join(", ")),
                ("has_null", &has_null),
                ("key_has_null", &key_has_null),
                ("matching", &matching),
                ("narrowed", &narrowed),
            ];
            self.out.section("delete_nulls", &values);
        }
        self.out.section("insert", &[("source", &self.out.work(BATCH))]);
        self.out.sql("drop table temp.delsert_keys");
    }

    fn merge(&mut self, condition: Option<&str>, load: &Load, updated: &Updated) -> Result<()> {
        let columns: Vec<&str> = match (updated, &load.columns) {
            (Updated::Only(names), _) => names.iter().map(String::as_str).collect(),
            (Updated::AllBut(spared), Some(known)) => {
                known.names().filter(|name| !spared.iter().any(|spared| spared.eq_ignore_ascii_case(name))).collect()
            }
            // Updating every column is replacing the row.
            (Updated::AllBut(spared), None)
                if spared.is_empty() && load.predicate.is_none() && self.policy != SchemaChange::AppendNewColumns =>
            {
                self.replace(condition, load, Some(updated));
                return Ok(());
            }
            _ => {
                return Err(self
                    .out
                    .lacks("a merge of unknown columns")
                    .help("list `merge_update_columns`, or describe its inputs with --catalog"));
            }
        };
        self.prepare(condition, load, Some(updated));
        let matching = self.out.merge_condition(load);
        self.out.section("new_rows", &[("matching", &matching)]);
        let assignments: Vec<_> = columns
            .iter()
            .map(|name| Sqlite.column(name))
            .map(|column| (column.clone(), format!("DBT_INTERNAL_SOURCE.{column}")))
            .collect();
        let source = format!("{} as DBT_INTERNAL_SOURCE", self.out.work(BATCH));
        self.out.sql(&Sqlite.update_from(&self.out.target(), "DBT_INTERNAL_DEST", &assignments, &source, &matching));
        self.out.section("insert", &[("source", "temp.delsert_new")]);
        self.out.sql("drop table temp.delsert_new");
        Ok(())
    }
}

/// The query, which is not even evaluated unless the condition holds.
fn limited(query: &str, condition: Option<&str>) -> String {
    condition.map_or(query.to_owned(), |condition| format!("select * from (\n{query}\n) limit iif({condition}, -1, 0)"))
}
