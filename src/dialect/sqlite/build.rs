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

/// What follows the name in a CREATE TABLE.
struct Creation {
    /// The declared columns, or else AS.
    clause: String,
    /// The user's query, which is empty if the columns are declared.
    query: String,
}

impl Steps<'_> {
    /// With a condition, this is the first build of a table that later runs load.
    pub fn build(&mut self, condition: Option<&str>, build: &Build) -> Result<()> {
        if let (RelationKind::View, Content::Query(query)) = (build.kind, &build.content) {
            return self.build_view(query);
        }

        if let Content::Query(query) = &build.content
            && self.builds_by_load
        {
            self.create_like_batch(query)?;
        } else if condition.is_some() {
            self.build_if_missing(condition, build)?;
        } else {
            self.rebuild(build)?;
        }

        if !build.indexes.is_empty() {
            self.transaction.explain("Make the model's indexes.");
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

    /// There is no conditional DROP, and the wrong kind of DROP is an error.
    fn refuse_other_kind(&mut self, other: RelationKind) {
        self.transaction
            .counted("refuse_kind", &[("kind", other.name())]);
    }

    /// Stages the batch, and makes an empty table with its columns if there is none.
    fn create_like_batch(&mut self, query: &Query) -> Result<()> {
        self.transaction
            .explain("Select the batch, and make the table if it is missing.");
        self.refuse_other_kind(RelationKind::View);

        let transaction = &mut self.transaction;
        transaction.stage(WorkTable::Batch, &transaction.out.only(query)?);
        transaction.out.section("create_like_batch", &[]);
        Ok(())
    }

    fn create_if_missing(&mut self, build: &Build, has_rows: Option<&str>) -> Result<()> {
        self.transaction.explain("Make the table if it is missing.");
        self.refuse_other_kind(RelationKind::View);

        let Creation { clause, query } = self.creation(build, has_rows)?;
        let head = format!(
            "create table if not exists {} {clause}",
            self.transaction.out.target()
        );
        self.transaction.run_without_evidence(&head, &query);
        Ok(())
    }

    /// The table is empty if it has a definition. Otherwise it gets its query's rows, if the
    /// condition `has_rows` holds.
    fn creation(&self, build: &Build, has_rows: Option<&str>) -> Result<Creation> {
        let out = &self.transaction.out;
        match (&build.definition, &build.content) {
            (Some(definition), _) => Ok(Creation {
                clause: definition::signed(definition),
                query: String::new(),
            }),
            (None, Content::Query(query)) => Ok(Creation {
                clause: "as\n".to_owned(),
                query: limited(&out.only(query)?, has_rows),
            }),
            (None, Content::Rows(_)) => Err(out.lacks("a seed without columns")),
        }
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
            self.transaction
                .explain("On a first build, give the table its rows.");
            let first_rows = self.transaction.out.work(WorkTable::First);
            self.stage_first_rows(condition, query, build)?;
            self.insert(&first_rows, None);
            self.transaction.drop_table(&first_rows);
        }

        let out = &mut self.transaction.out;
        let rows = format!(
            "(select 1 from {} limit iif({}, -1, 0))",
            out.target(),
            condition.unwrap_or("true")
        );
        out.count_inserted(&rows);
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
                .counted("changed_text", &[("values", &values)]);
        }
    }

    /// Builds the table under a work name, since its query may read the stored one, and then swaps.
    fn rebuild(&mut self, build: &Build) -> Result<()> {
        let relation = &self.transaction.out.plan.relation;
        let fresh_name = relation.work_name("new");
        let fresh = Sqlite.name_of(&relation.sibling(fresh_name.clone()));

        self.transaction
            .explain("Build the table under a work name.");
        self.refuse_other_kind(RelationKind::View);
        let Creation { clause, query } = self.creation(build, None)?;
        let head = format!("create table {fresh} {clause}");

        let transaction = &mut self.transaction;
        transaction.stay_open();
        transaction
            .out
            .section("create", &[("head", &head), ("query", &query)]);
        transaction.require_table(&fresh);
        self.fill_declared(&fresh, build)?;
        self.transaction.out.count_inserted(&fresh);

        self.note_what_others_made(RelationKind::Table);
        self.swap(&fresh, &fresh_name);
        Ok(())
    }

    /// Puts the new table in the stored one's place. `name` is `fresh` without its schema.
    fn swap(&mut self, fresh: &str, name: &str) {
        let transaction = &mut self.transaction;
        transaction.explain("Swap the tables, unless a foreign key would act on the drop.");

        // DROP TABLE first deletes the rows, and foreign keys act on that.
        // https://www.sqlite.org/foreignkeys.html#fk_schemacommands
        let references = transaction.out.text("enforced_references", &[]);
        transaction.counted("drop_cascades", &[("references", &references)]);

        // The rename fails unless the drop succeeded, so it is the evidence for both.
        transaction.stay_open();
        transaction.counted("swap", &[("fresh", fresh), ("name", name)]);
    }

    /// Gives a new table its rows, unless its CREATE TABLE did.
    fn fill_declared(&mut self, table: &str, build: &Build) -> Result<()> {
        match &build.content {
            Content::Rows(rows) => self.transaction.fill(table, rows),
            Content::Query(query) if build.definition.is_some() => {
                self.transaction.explain("Give it the model's rows.");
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
        self.note_what_others_made(RelationKind::View);
        self.transaction.explain("Replace the view.");
        self.refuse_other_kind(RelationKind::Table);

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
    selects.join("\n    union all ")
}
