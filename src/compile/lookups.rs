//! What templates ask of the adapter: a relation's columns, their types, and whether it exists.
//!
//! The answers come from the project or the catalog. The database may have changed by the time the
//! script runs, so each answer is recorded as an assumption, which the script checks.

use std::cell::RefCell;
use std::mem;

use super::host::NodeHost;
use crate::catalog::UserType;
use crate::diagnostic::{Diagnostic, Location, Result, locked};
use crate::dialect::Placeholders;
use crate::ir::{Assumption, Question, TypeMember};
use crate::jinja::{Mode, Outcome};
use crate::live::{Effect, Explored};
use crate::sql::{Column, ColumnType, Relation, RelationKind, is_volatile, scan};

impl NodeHost {
    /// Renders each branch of a template. If all have the same result, they become one.
    pub fn explore<T>(
        &self,
        place: &Location,
        is_same: impl Fn(&T, &T) -> bool,
        mut render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Explored<T>> {
        let relation = &self.node().relation;
        loop {
            if let Some(explored) = self.explore_once(place, &is_same, &mut render)? {
                return Ok(explored);
            }

            self.compiler.want(relation);
            if !self.is_listed_elsewhere(relation) {
                return Err(self.unknown_existence(relation));
            }
            // Nothing is guessed after this, so the next turn is the last.
            self.state().assumes_first_build = true;
        }
    }

    /// `None` if the result depends on whether the node's relation exists, which the script cannot tell.
    fn explore_once<T>(
        &self,
        place: &Location,
        is_same: impl Fn(&T, &T) -> bool,
        render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Option<Explored<T>>> {
        let explored = self.explore_possible(place, render);
        self.print_messages();
        let mut explored = explored?;

        // A review is of what a script does, and not of what it says.
        if self.compiler.options.for_review {
            explored.effects.retain(|effect| !effect.item.is_line());
        }
        if self.is_staged() {
            // The probe has only just run, and a second asking would always differ from it.
            explored
                .effects
                .retain(|it| !self.rechecks_volatile_query(&it.item));
            explored
                .effects
                .retain(|it| !self.races_with_another_node(&it.item));
        }
        if let [first, others @ ..] = &mut explored.results[..]
            && others.iter().all(|other| is_same(&other.item, &first.item))
        {
            first.when.clear();
            explored.results.truncate(1);
        }

        let guessed_existence = mem::take(&mut self.state().guessed_existence);
        let has_guarded_effects = explored
            .effects
            .iter()
            .any(|effect| !effect.when.is_empty() && !effect.item.is_line());
        if guessed_existence && (explored.results.len() > 1 || has_guarded_effects) {
            return Ok(None);
        }
        if guessed_existence {
            self.leave_out_guessed_lines(&mut explored.effects);
        }
        Ok(Some(explored))
    }

    fn rechecks_volatile_query(&self, effect: &Effect) -> bool {
        matches!(effect, Effect::Assume(Assumption::Answer(query, ..))
            if is_volatile(&query.sql, self.syntax()))
    }

    /// Whether it takes a relation to be absent that this run builds, in no set order with this node.
    /// That may happen between the probe and the script. As in dbt, either answer is right.
    fn races_with_another_node(&self, effect: &Effect) -> bool {
        let Effect::Assume(Assumption::Kind(relation, None)) = effect else {
            return false;
        };
        let builder = self.compiler.manifest.builder(relation);
        builder.is_some_and(|id| id != self.id && self.compiler.selected[id.0])
            && self.upstream_builder(relation).is_none()
    }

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

        self.lack_if_doubtful(relation, builder);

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
        let tokens = scan::scan(sql, self.syntax()).unwrap_or_default();
        let is_star = |two: &[scan::Token]| {
            two[1].text == "*"
                && (two[0].is_any("select distinct") || matches!(two[0].text, "," | "."))
        };
        if !tokens.windows(2).any(is_star) {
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

    pub fn look_up_type(&self, relation: &Relation, column: &str) -> Result<String> {
        let syntax = self.syntax();
        let [known, listed] = self.types_of(relation, column);
        if known.is_none() {
            self.compiler.want(relation);
        }
        let Some(data_type) = known.or(listed.clone()) else {
            return Err(self.unknown(relation, &format!("the type of {relation}.{column} is")));
        };

        // The script compares names of types, so ours has to be spelled as the engine spells it.
        let was_probed = self.session.catalog().is_probed && listed.as_ref() == Some(&data_type);
        let is_comparable = syntax.typing.matches_catalog() || was_probed;
        if is_comparable && !self.is_ephemeral(relation) && !self.is_made_by_this_script(relation) {
            let types = vec![(column.into(), data_type.to_string())];
            self.session
                .assume(Assumption::ColumnTypes(relation.clone(), types));
        }

        if let Some(shown) = self.shown_type(&data_type) {
            return Ok(shown.to_string());
        }

        // A query and the catalog may differ in whether they give the type's schema.
        self.compiler.want(relation);
        let Some(listed) = listed.filter(|it| bare_name(it) == bare_name(&data_type)) else {
            return Err(self.unknown_domain(relation, column, &data_type));
        };
        match self.shown_type(&listed) {
            Some(shown) => Ok(shown.to_string()),
            None if self.session.catalog().is_probed => Ok(listed.to_string()),
            None => Err(self.unknown_domain(relation, column, &data_type)),
        }
    }

    /// A marker for a type that is not known, if the script can fetch it.
    pub fn fetch_type(
        &self,
        relation: &Relation,
        column: &str,
        member: TypeMember,
    ) -> Option<String> {
        let [known, listed] = self.types_of(relation, column);
        let was_probed = listed.is_some() && self.session.catalog().is_probed;
        let stored = known.or(listed);
        if was_probed || stored.is_some_and(|it| self.shown_type(&it).is_some()) {
            return None;
        }

        // The script finds a type by the schema, which a temporary table's name lacks.
        if relation.schema.is_empty() && self.scratch(relation).is_some() {
            return None;
        }

        // While a script builds its relation, that may go by another name.
        let is_being_built = self.is_own(relation) && self.state().after_build;
        if is_being_built || self.is_ephemeral(relation) {
            return None;
        }
        self.session
            .fetched_type(self.dialect(), relation, column, member)
    }

    /// A column's type as it will be when the SQL runs, and as the catalog lists it.
    fn types_of(&self, relation: &Relation, column: &str) -> [Option<ColumnType>; 2] {
        let both = [self.columns_of(relation), self.listed_columns(relation)];
        both.map(|columns| columns?.find(column, self.syntax())?.data_type.clone())
    }

    /// A stored type as dbt's adapter reports it. `None` if it may be a domain, over any type.
    fn shown_type(&self, stored: &ColumnType) -> Option<ColumnType> {
        let adapter = &self.dialect().facts().adapter;
        if let Some(shown) = (adapter.shown_type)(stored) {
            return Some(shown);
        }

        // Only one level of domains is seen through.
        let base = match self.session.catalog().user_type(stored)? {
            UserType::DomainOver(base) => (adapter.shown_type)(base),
            UserType::Other => None,
        };
        Some(base.unwrap_or_else(|| adapter.user_type.into()))
    }

    fn unknown_domain(&self, relation: &Relation, column: &str, stored: &ColumnType) -> Diagnostic {
        self.unknown(
            relation,
            &format!("the definition of `{stored}`, the type of {relation}.{column}, is"),
        )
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

        let kind = match builder {
            Some(id) if manifest[id].is_ephemeral() => return Ok(None),
            Some(id) => manifest[id].builds(),
            None => {
                self.compiler.want(relation);
                match self.listed(relation) {
                    Some(listed) => listed.kind,
                    None => match self.exists_in_this_target(relation) {
                        Some(true) => manifest
                            .builder(relation)
                            .and_then(|id| manifest[id].builds()),
                        Some(false) => return Ok(None),
                        None => return Err(self.unknown_existence(relation)),
                    },
                }
            }
        };
        self.session
            .assume(Assumption::Kind(relation.clone(), kind));
        Ok(kind)
    }

    /// Existence is a fact of one target. Where the catalog has only another's, the script looks
    /// for itself if it can.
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

    fn is_ephemeral(&self, relation: &Relation) -> bool {
        self.upstream_builder(relation)
            .is_some_and(|id| self.compiler.manifest[id].is_ephemeral())
    }

    /// Nothing about such a relation can be checked before the script starts its work.
    fn is_made_by_this_script(&self, relation: &Relation) -> bool {
        if !self.is_own(relation) || !self.state().after_build {
            return false;
        }
        !self.may_run_incrementally() || !self.session.decide(Question::Stored)
    }

    fn unknown_existence(&self, relation: &Relation) -> Diagnostic {
        self.unknown(relation, &format!("whether {relation} exists is"))
    }

    /// The error for a look-up that has no answer. `what` is the start of its sentence.
    fn unknown(&self, relation: &Relation, what: &str) -> Diagnostic {
        const HELP: &str = "run `delsert probe | CLIENT > delsert-catalog.json`, \
                            or pass a schema dump with --catalog FILE";

        self.lack(relation);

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

/// A type's name without its schema.
fn bare_name(data_type: &ColumnType) -> &str {
    let name = data_type.as_str();
    name.rsplit_once('.').map_or(name, |(_, bare)| bare)
}
