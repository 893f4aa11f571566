//! How a query's grouping fits an incremental model's key, and the warning of a filter that splits
//! a group.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Branch;
use super::host::NodeHost;
use crate::diagnostic::{Diagnostic, Location};
use crate::ir::spec::LoadMethod;
use crate::ir::{Guarded, LATER_RUN, Updated, has_placeholders};
use crate::jinja::Host;
use crate::manifest::{NodeId, Resource};
use crate::resolve::{FinerFilter, Origin, Period, Resolved, Stored, Tables, resolve};
use crate::seed::CellType;
use crate::sql::CheckedQuery;
use crate::sql::Relation;
use crate::sql::edit::{self, KeyPart};

/// How many columns upstream are searched for a truncation, before the answer is in doubt.
const MOST_COLUMNS: usize = 100;

#[derive(Debug, Clone, Default)]
pub(super) struct Grain {
    /// See [`Branch::is_grouped_by_key`].
    pub is_grouped_by_key: bool,
    pub finer_filters: Vec<FinerFilter>,
}

impl NodeHost {
    pub fn grain_of(&self, query: &Resolved) -> Grain {
        let Some(key) = self.key_columns() else {
            return Grain::default();
        };

        let mut finer_filters = vec![];
        if self.replaces_rows_by_key() && !self.node().spec.skips_sql_check {
            finer_filters = query.finer_filters(&key, self);
        }
        Grain {
            is_grouped_by_key: query.is_grouped_by(&key),
            finer_filters,
        }
    }

    /// The grain of a rendered text with its ephemeral models, where the grouping or the truncation
    /// may be.
    pub fn grain_with_ctes(&self, text: &str, ctes: &[(String, String)]) -> Grain {
        let syntax = self.syntax();
        let whole = edit::with_ctes(text, ctes, syntax);
        let parsed = match CheckedQuery::new(&whole, syntax) {
            Ok(query) if query.has_word("group") => query.parse().ok(),
            _ => None,
        };

        let stored = |name: &[String]| self.stored_named(name);
        let resolved = parsed.as_ref().and_then(|it| resolve(it, syntax, &stored));
        let mut grain = resolved.map(|it| self.grain_of(&it)).unwrap_or_default();

        // The CTEs were put in front, so they moved the model's own filters by their length. A filter
        // inside them applies to every build, and is left out.
        let added = whole.len() - text.len();
        grain
            .finer_filters
            .retain(|filter| filter.span.start >= added);
        for filter in &mut grain.finer_filters {
            filter.span = filter.span.start - added..filter.span.end - added;
        }
        grain
    }

    pub fn finer_filter_warning(
        &self,
        filter: &FinerFilter,
        locate: &dyn Fn(Range<usize>) -> Location,
    ) -> Diagnostic {
        let period = filter.period.name();
        let message = format!(
            "`{}` has a row for each {period}, but a later run's filter keeps only a part of one {period}",
            self.node().label()
        );
        let outcome = format!(
            "the totals of that part will replace those of the whole {period}, with no error"
        );
        let fix = if filter.is_lower {
            format!(
                "keep whole {period}s: compare with `>=`, and truncate the bound to the start of its {period}"
            )
        } else {
            format!(
                "keep whole {period}s: compare with `<`, and end at the start of the next {period}"
            )
        };
        Diagnostic::warning(message)
            .at(locate(filter.span.clone()))
            .note(outcome, None)
            .help(fix)
    }

    /// Warns of the filters that only a later run has. One that the first build has too just says which
    /// rows the model is about.
    pub fn report_finer_filters(&self, branches: &[Guarded<Branch>]) {
        let is_later = |branch: &&Guarded<Branch>| branch.when.contains(&LATER_RUN);
        let is_in_first_build = |comparison: &String| {
            let first_builds = branches.iter().filter(|branch| !is_later(branch));
            let mut filters = first_builds.flat_map(|branch| &branch.item.finer_filters);
            filters.any(|(other, _)| other == comparison)
        };

        // A value that a run writes outside quotes may be any SQL at all.
        let is_known = |branch: &&Guarded<Branch>| {
            branch.item.sql.is_fixed() || !branch.item.sql.has_loose_value()
        };
        for branch in branches.iter().filter(is_later).filter(is_known) {
            for (comparison, warning) in &branch.item.finer_filters {
                if !has_placeholders(comparison) && !is_in_first_build(comparison) {
                    self.report(warning.clone());
                }
            }
        }
    }

    /// The names of an incremental model's key, if it is made of columns.
    pub fn key_columns(&self) -> Option<Vec<String>> {
        let mut names = vec![];
        for part in &self.node().spec.incremental()?.key {
            let KeyPart::Column(name) = part else {
                return None;
            };
            names.push(name.clone());
        }
        Some(names).filter(|names| !names.is_empty())
    }

    /// Whether a later run overwrites the totals of each key in its batch. Predicates, a merge's own
    /// clauses and a list of columns to update may all spare them.
    fn replaces_rows_by_key(&self) -> bool {
        let Some(model) = self.node().spec.incremental() else {
            return false;
        };
        let overwrites = match &model.load {
            LoadMethod::DeleteInsert => true,
            LoadMethod::Merge(columns) => {
                model.clauses.is_empty() && matches!(columns.value, Updated::AllBut(_))
            }
            LoadMethod::Append | LoadMethod::ReplaceWindow(_) => false,
        };
        overwrites && model.predicates.is_empty() && self.may_run_incrementally()
    }

    fn builder_of(&self, name: &[String]) -> Option<NodeId> {
        self.compiler.manifest.builder(&Relation::of_parts(name)?)
    }

    /// What a column of a model upstream is made from.
    fn origins_of(&self, name: &[String], column: &str) -> Option<Vec<Origin>> {
        let builder = self.upstream_builder(&Relation::of_parts(name)?)?;
        let sql = self.compiler.finished(builder)?.sql.as_ref()?;
        let query = CheckedQuery::new(sql.as_str(), self.syntax()).ok()?;
        let parsed = query.parse().ok()?;

        let stored = |name: &[String]| -> Stored {
            let columns =
                Relation::of_parts(name).and_then(|it| match self.upstream_builder(&it) {
                    Some(builder) => self.inferred_columns(builder),
                    None => self.listed_columns(&it),
                });
            columns.into()
        };
        let resolved = resolve(&parsed, self.syntax(), &stored)?;
        Some(resolved.origins(column, self))
    }

    /// The node that builds a relation, or the source that this node reads it as.
    fn declarer_of(&self, name: &[String]) -> Option<NodeId> {
        let relation = Relation::of_parts(name)?;
        let manifest = &self.compiler.manifest;
        let is_it = |id: &NodeId| {
            let other = manifest[*id].read_relation();
            other.schema.eq_ignore_ascii_case(&relation.schema)
                && other.identifier.eq_ignore_ascii_case(&relation.identifier)
        };
        let mut parents = self.node().parents.iter().copied();
        manifest.builder(&relation).or_else(|| parents.find(is_it))
    }
}

impl Tables for NodeHost {
    fn is_target(&self, name: &[String]) -> bool {
        self.builder_of(name) == Some(self.id)
    }

    fn truncation(&self, name: &[String], column: &str) -> Period {
        let mut coarsest = Period::Instant;
        let mut seen = FxHashSet::default();
        let mut waiting = vec![(name.to_vec(), column.to_owned())];
        while let Some((name, column)) = waiting.pop() {
            if seen.len() > MOST_COLUMNS {
                return Period::Year;
            }
            for origin in self.origins_of(&name, &column).unwrap_or_default() {
                coarsest = coarsest.max(origin.period);
                let next = (origin.relation, origin.column);
                if seen.insert(next.clone()) {
                    waiting.push(next);
                }
            }
        }
        coarsest
    }

    fn is_unique(&self, name: &[String], column: &str) -> bool {
        let Some(id) = self.declarer_of(name) else {
            return false;
        };
        let manifest = &self.compiler.manifest;
        let is_column = |other: &str| other.eq_ignore_ascii_case(column);
        let tests_it = |child: &NodeId| match &manifest[*child].resource {
            Resource::GenericTest(test) if test.test == "unique" => test
                .argument("column_name")
                .and_then(|it| it.as_str())
                .is_some_and(is_column),
            _ => false,
        };

        let key = manifest[id].spec.incremental().map(|it| &it.key[..]);
        matches!(key, Some([KeyPart::Column(only)]) if is_column(only))
            || manifest.graph.children(id).iter().any(tests_it)
    }

    fn holds_times(&self, name: &[String], column: &str) -> bool {
        let finished = self
            .builder_of(name)
            .and_then(|id| self.compiler.finished(id));
        let Some(survey) = finished.and_then(|it| it.survey.as_ref()) else {
            return false;
        };
        let mut columns = survey.columns.iter();
        columns.any(|(header, cells)| {
            *cells == CellType::Timestamp && self.syntax().same_name(header, column)
        })
    }
}
