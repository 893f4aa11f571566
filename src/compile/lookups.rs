//! What templates ask of the adapter: a relation's columns, a query's result, and whether a relation exists.
//!
//! The answers come from the project or the catalog. The database may have changed by the time the
//! script runs, so each answer is recorded as an assumption, which the script checks.

use std::cell::RefCell;

use super::host::NodeHost;
use crate::diagnostic::{Diagnostic, Result, locked};
use crate::dialect::Placeholders;
use crate::ir::{Assumption, Question};
use crate::jinja::Outcome;
use crate::resolve::{Stored, resolve};
use crate::sql::{CheckedQuery, Column, Relation, RelationKind, Syntax};

impl NodeHost {
    pub fn look_up_columns(&self, relation: &Relation) -> Result<Vec<Column>> {
        let scratch = self.scratch(relation);
        if let Some(columns) = scratch.as_ref().and_then(|it| self.scratch_columns(it)) {
            return Ok(columns.to_vec());
        }

        // Even where the columns are inferred, the engine's own answer is better.
        let builder = self.upstream_builder(relation);
        if builder.is_none_or(|id| !self.compiler.manifest[id].is_ephemeral()) {
            self.compiler.want(relation);
        }

        self.ask_probe_if_doubtful(relation, builder);

        // As in dbt, a relation that does not exist has no columns.
        let is_new = self.is_made_by_this_script(relation);
        if !is_new
            && self.is_own(relation)
            && self.may_run_incrementally()
            && !self.session.decide(Question::Stored)
        {
            return Ok(vec![]);
        }
        if self.is_own(relation)
            && self.is_listed_elsewhere(relation)
            && self.look_up_kind(relation)?.is_none()
        {
            return Ok(vec![]);
        }
        let Some(columns) = self.columns_of(relation) else {
            let elsewhere = self.session.catalog().counterpart(relation, self.syntax());
            let listed = self.listed(relation).or(elsewhere.cloned());
            let is_absent = listed.is_some_and(|listed| listed.kind.is_none());
            // A later run has the table, and no script would check that the catalog is out of date.
            let shows_later_run = self.is_own(relation)
                && self
                    .compiler
                    .shown(self.id)
                    .is_some_and(|show| show.incremental);
            let will_exist = builder.is_some() || is_new || scratch.is_some();
            if !is_absent || will_exist || shows_later_run {
                return Err(self.unknown(relation, &format!("the columns of {relation} are")));
            }
            self.session
                .assume(Assumption::Kind(relation.clone(), None));
            return Ok(vec![]);
        };

        if !is_new && !self.is_ephemeral(relation) {
            let names = columns.names().map(String::from).collect();
            self.session
                .assume(Assumption::Columns(relation.clone(), names));
        }
        Ok(columns.to_vec())
    }

    /// The result of a query. A star in it takes the columns that we know its relations to have.
    pub fn look_up_result(&self, sql: &str) -> Outcome {
        let read = RefCell::new(vec![]);
        let result = self.session.query(sql, &|name| {
            read.borrow_mut().extend(Relation::of_parts(name));
            self.columns_named(name)
        })?;
        let starred = self.starred(sql, read.into_inner());
        self.session.note_starred(&result, starred);
        Ok(result)
    }

    /// The columns from which a query's stars may take names. `read` is what the query reads.
    pub fn starred(&self, sql: &str, read: Vec<Relation>) -> Vec<Assumption> {
        if read.is_empty() || lists_its_columns(sql, self.syntax()) {
            return vec![];
        }

        let mut starred = vec![];
        for relation in read {
            if self.is_own(&relation) || self.is_made_by_this_script(&relation) {
                continue;
            }
            self.compiler.want(&relation);
            if let Some(columns) = self.columns_of(&relation) {
                let names = columns.names().map(String::from).collect();
                starred.push(Assumption::Columns(relation, names));
            }
        }
        starred.dedup();
        starred
    }

    /// `None` for a relation that does not exist.
    pub fn look_up_kind(&self, relation: &Relation) -> Result<Option<RelationKind>> {
        if !self.is_own(relation) {
            return self.assumed_kind(relation);
        }
        let built = self.node().builds();
        if self.is_rebuilt() || self.mocks.is_some() {
            return Ok(built);
        }

        let can_branch = self.dialect().facts().placeholders != Placeholders::Nowhere;
        if self.may_run_incrementally() || (built == Some(RelationKind::Table) && can_branch) {
            let is_stored = self.session.decide(Question::Stored);
            return Ok(is_stored.then_some(RelationKind::Table));
        }
        if self.listed(relation).is_some() {
            return self.assumed_kind(relation);
        }
        if let Some(exists) = self.exists_in_this_target(relation) {
            return Ok(built.filter(|_| exists));
        }
        if self.state().assumes_first_build {
            self.session
                .assume(Assumption::Kind(relation.clone(), None));
            return Ok(None);
        }

        // The script cannot tell, but often the answer makes no difference. Both answers are tried,
        // and `explore` fails if they lead to different SQL.
        self.state().guessed_existence = true;
        let is_stored = self.session.decide(Question::Stored);
        Ok(if is_stored { built } else { None })
    }

    fn assumed_kind(&self, relation: &Relation) -> Result<Option<RelationKind>> {
        let manifest = &self.compiler.manifest;
        let mut builder = self.upstream_builder(relation);
        if builder.is_none() && self.ends_run() {
            builder = manifest.builder(relation);
        }

        if builder.is_none() {
            self.compiler.want(relation);
        }

        let kind = if let Some(id) = builder {
            if manifest[id].is_ephemeral() {
                return Ok(None);
            }
            manifest[id].builds()
        } else if let Some(listed) = self.listed(relation) {
            listed.kind
        } else {
            match self.exists_in_this_target(relation) {
                Some(true) => manifest
                    .builder(relation)
                    .and_then(|id| manifest[id].builds()),
                Some(false) => return Ok(None),
                None => return Err(self.unknown_existence(relation)),
            }
        };
        self.session
            .assume(Assumption::Kind(relation.clone(), kind));
        Ok(kind)
    }

    /// That another target has a relation says nothing about this one. So where the catalog is another
    /// target's, the script looks for itself. `None` if it cannot.
    fn exists_in_this_target(&self, relation: &Relation) -> Option<bool> {
        if !self.is_listed_elsewhere(relation) {
            return None;
        }
        self.compiler.want(relation);

        let kind = self.dialect().kind_of(&relation.stored(self.syntax()));
        let sql =
            format!("select kind from (select {kind} as kind) as listed where kind is not null");
        self.session.gives_a_row(&sql)
    }

    pub fn is_ephemeral(&self, relation: &Relation) -> bool {
        self.upstream_builder(relation)
            .is_some_and(|id| self.compiler.manifest[id].is_ephemeral())
    }

    /// Whether it is the node's own relation, just built. Nothing about that can be checked before the
    /// script starts its work.
    pub fn is_made_by_this_script(&self, relation: &Relation) -> bool {
        if !self.is_own(relation) || !self.state().after_build {
            return false;
        }
        !self.may_run_incrementally() || !self.session.decide(Question::Stored)
    }

    pub fn unknown_existence(&self, relation: &Relation) -> Diagnostic {
        self.unknown(relation, &format!("whether {relation} exists is"))
    }

    /// The error for a look-up that has no answer. `what` is the start of its sentence.
    pub fn unknown(&self, relation: &Relation, what: &str) -> Diagnostic {
        const HELP: &str = "run `delsert probe | CLIENT > delsert-catalog.json`, \
                            or pass a schema dump with --catalog FILE";

        self.ask_probe_about(relation);

        // If the node that builds it failed, that is the cause.
        let builder = self.upstream_builder(relation);
        if let Some(error) = builder.and_then(|id| self.compiler.finished(id)?.error.clone()) {
            return error;
        }

        self.session.miss_answer();
        let error =
            Diagnostic::error(format!("{what} not known without a database")).needing_probe();
        if self.scratch(relation).is_some() {
            let note = "the template makes it, with a statement that a probe never runs";
            return error.note(note, None).help(
                "make it a model. If only the names of its columns are needed, \
                 make it from a query that lists them",
            );
        }
        if self.compiler.manifest.builder(relation).is_none() {
            return error.help(HELP);
        }
        // A macro that asks about one unrelated model is likely to walk them all.
        if builder.is_none() && !self.is_own(relation) {
            locked(&self.compiler.wanted).all_built = true;
        }
        error.help(format!("once {relation} is built, {HELP}"))
    }
}

/// Whether a query's text alone shows its columns. A star does not, and has many spellings, such as
/// `TABLE t` and DuckDB's `FROM t`.
fn lists_its_columns(sql: &str, syntax: &Syntax) -> bool {
    let Ok(query) = CheckedQuery::new(sql, syntax) else {
        return false;
    };
    let Ok(parsed) = query.parse() else {
        return false;
    };
    resolve(&parsed, syntax, &|_| Stored::default()).is_some_and(|it| it.labels().is_some())
}
