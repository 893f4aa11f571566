//! Making a table, a view or an index.

use super::steps::{Steps, limited};
use super::{Sqlite, definition};
use crate::diagnostic::Result;
use crate::dialect::{Dialect, standard};
use crate::ir::{Build, Content, Definition, Query, WorkTable};
use crate::sql::RelationKind;
use crate::sql::edit::KeyPart;

/// The most SELECTs that one compound may have.
/// <https://www.sqlite.org/limits.html#max_compound_select>
const COMPOUND_TERMS: usize = 500;

impl Steps<'_> {
    /// With a condition, this is the first build of a table that later runs load.
    pub fn build(&mut self, condition: Option<&str>, build: &Build) -> Result<()> {
        if let (RelationKind::View, Content::Query(query)) = (build.kind, &build.content) {
            return self.build_view(query);
        }

        if condition.is_some() {
            self.build_if_missing(condition, build)?;
        } else {
            self.rebuild(build)?;
        }

        for index in &build.indexes {
            let kind = if index.unique {
                "unique index"
            } else {
                "index"
            };
            self.index(kind, &index.name, &index.columns);
        }
        Ok(())
    }

    /// Makes the table with no rows if it is missing, for a hook that names it before its build.
    pub fn make_empty(&mut self, build: &Build) -> Result<()> {
        self.made_early = true;
        self.create_if_missing(build, Some("false"))
    }

    /// Fails if the relation was of this kind when the script began.
    pub fn refuse_kind(&mut self, kind: RelationKind, message: &str) {
        let message = Sqlite.literal(message);
        let query = format!("select {message} as message where kind = '{}'", kind.name());
        self.transaction.check(None, &query);
    }

    /// There is no conditional DROP, and the wrong kind of DROP is an error.
    fn refuse_other_kind(&mut self, other: RelationKind) {
        let relation = &self.transaction.out.plan.relation;
        let message = format!(
            "{relation} is a {}, which a SQLite script cannot replace by the other kind; drop it first",
            other.name()
        );
        self.refuse_kind(other, &message);
    }

    fn create_if_missing(&mut self, build: &Build, has_rows: Option<&str>) -> Result<()> {
        self.refuse_other_kind(RelationKind::View);
        let target = self.transaction.out.target();
        self.create(
            &format!("create table if not exists {target}"),
            build,
            has_rows,
        )
    }

    /// Completes the CREATE TABLE that starts with `head`. The table is empty if it has a
    /// definition. Otherwise it gets its query's rows, if the condition `has_rows` holds.
    fn create(&mut self, head: &str, build: &Build, has_rows: Option<&str>) -> Result<()> {
        let transaction = &mut self.transaction;
        match (&build.definition, &build.content) {
            (Some(definition), _) => {
                let elements = definition::signed(definition);
                transaction.run_without_evidence(&format!("{head} {elements}"), "");
            }
            (None, Content::Query(query)) => {
                let query = limited(&transaction.out.only(query)?, has_rows);
                transaction.run_without_evidence(&format!("{head} as\n"), &query);
            }
            (None, Content::Rows(_)) => {
                return Err(transaction.out.lacks("a seed without columns"));
            }
        }
        Ok(())
    }

    /// The load that follows reads the table, and so is the evidence that it exists.
    fn build_if_missing(&mut self, condition: Option<&str>, build: &Build) -> Result<()> {
        let Content::Query(query) = &build.content else {
            let out = &self.transaction.out;
            return Err(out.lacks("a seed that is loaded only once"));
        };
        if !self.made_early {
            self.create_if_missing(build, None)?;
        }

        // The insert is bound on later runs too, when the query may have other columns than the
        // table. So it goes by the columns' names.
        let is_still_empty = self.made_early || build.definition.is_some();
        if is_still_empty {
            let first_rows = self.transaction.out.work(WorkTable::First);
            self.stage_first_rows(condition, query, build)?;
            self.insert(&first_rows, None);
            self.transaction.drop_table(&first_rows);
        }
        Ok(())
    }

    fn stage_first_rows(
        &mut self,
        condition: Option<&str>,
        query: &Query,
        build: &Build,
    ) -> Result<()> {
        let query = limited(&self.transaction.out.only(query)?, condition);
        self.transaction.stage(WorkTable::First, &query);
        if let Some(definition) = &build.definition {
            self.refuse_changed_text(definition);
        }
        Ok(())
    }

    /// Fails if a contract's type would turn text such as `'007'` into another number. Text that
    /// spells its number exactly, as a seed's `'1.50'` does, may become that number.
    fn refuse_changed_text(&mut self, definition: &Definition) {
        for names in definition::numeric_columns(definition).chunks(COMPOUND_TERMS) {
            let values = first_values(names);
            self.transaction
                .check_section("changed_text", &[("values", &values)]);
        }
    }

    /// Builds the table under a work name, since its query may read the stored one, and then swaps.
    fn rebuild(&mut self, build: &Build) -> Result<()> {
        let relation = &self.transaction.out.plan.relation;
        let fresh_name = relation.work_name("new");
        let fresh = Sqlite.name_of(&relation.sibling(fresh_name.clone()));

        self.refuse_other_kind(RelationKind::View);
        self.create(&format!("create table {fresh}"), build, None)?;
        self.transaction.require_table(&fresh);
        self.fill_declared(&fresh, build)?;

        self.refuse_drop_that_cascades();
        self.note_what_others_made(RelationKind::Table);

        // The rename fails unless the drop succeeded, so it is the evidence for both.
        let transaction = &mut self.transaction;
        let schema = Sqlite.syntax().quoted(&relation.schema);
        transaction.run(&format!(
            "drop table if exists {}",
            transaction.out.target()
        ));
        transaction.out.section("rename", &[("fresh", &fresh)]);
        transaction.require(&format!(
            "'{fresh_name}' not in (select name from {schema}.sqlite_master)"
        ));
        Ok(())
    }

    /// Gives a new table its rows, unless its CREATE TABLE did.
    fn fill_declared(&mut self, table: &str, build: &Build) -> Result<()> {
        match &build.content {
            Content::Rows(rows) => self.transaction.fill(table, rows),
            Content::Query(query) if build.definition.is_some() => {
                self.stage_first_rows(None, query, build)?;

                let transaction = &mut self.transaction;
                let insert = format!("insert or abort into {table} select * from delsert_first");
                transaction.change_watched("insert", table, &insert);
                transaction.drop_table(&transaction.out.work(WorkTable::First));
            }
            Content::Query(_) => {}
        }
        Ok(())
    }

    /// DROP TABLE first deletes the rows, and foreign keys act on that.
    /// <https://www.sqlite.org/foreignkeys.html#fk_schemacommands>
    fn refuse_drop_that_cascades(&mut self) {
        let out = &self.transaction.out;
        let relation = &out.plan.relation;
        let children = out.text("cascading_tables", &[("actions", "<> 'NO ACTION'")]);
        self.transaction.refuse_names(
            &children,
            &format!("dropping {relation} would change the rows of "),
            "; turn foreign_keys off for this run",
        );
    }

    fn build_view(&mut self, query: &Query) -> Result<()> {
        let out = &self.transaction.out;
        let relation = &out.plan.relation;
        let target = out.target();
        let text = out.only(query)?;

        // A view in an attached file may read only that file.
        if !relation.schema.eq_ignore_ascii_case("main") && self.names_main_schema(query) {
            let error = out.lacks("a view that reads another schema");
            return Err(error.help("make it a table, or leave its `schema` unset"));
        }
        self.refuse_other_kind(RelationKind::Table);
        self.note_what_others_made(RelationKind::View);

        let transaction = &mut self.transaction;
        transaction.run(&format!("drop view if exists {target}"));
        transaction.require(&format!("{} is null", Sqlite.kind_of(relation)));

        transaction.stay_open();
        transaction.out.section("create_view", &[("query", &text)]);
        // A view's query is not checked until it is read.
        transaction.require_table(&target);
        Ok(())
    }

    fn names_main_schema(&self, query: &Query) -> bool {
        query.iter().any(|branch| {
            let select = self.transaction.out.standard.select(&branch.item);
            select
                .theirs()
                .any(|sql| sql.findings().names_schema("main"))
        })
    }

    /// Makes an `index` or a `unique index` on the table, if it is missing.
    pub fn index(&mut self, kind: &str, name: &str, columns: &[KeyPart]) {
        let columns = standard::index_columns(&Sqlite, columns);
        let values = [("kind", kind), ("name", name), ("columns", &columns)];
        self.transaction.stay_open();
        self.transaction.counted("index", &values);
    }
}

/// A query for every `value` that these columns have in the first rows, with its column's `name`.
/// The `+` takes away the column's affinity.
fn first_values(names: &[&str]) -> String {
    let mut selects = vec![];
    for name in names {
        let label = Sqlite.literal(name);
        let column = Sqlite.column(name);
        selects.push(if selects.is_empty() {
            format!("select {label} as name, +{column} as value from delsert_first")
        } else {
            format!("select {label}, +{column} from delsert_first")
        });
    }
    selects.join("\n  union all ")
}
