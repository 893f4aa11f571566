//! From a template to a checked query with its columns.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::Branch;
use super::doubt::{self, FOLLOWS_A_FAULT};
use super::grain::Grain;
use super::host::NodeHost;
use super::wrong_names::{self, WrongName};
use crate::diagnostic::{Diagnostic, Level, Location, Result};
use crate::ir::{Guarded, UserSql, has_placeholders};
use crate::jinja::{Host, Mode, Template};
use crate::live::Explored;
use crate::manifest::{Kind, NodeId};
use crate::resolve::{Doubt, NameFault, Problem, resolve};
use crate::sql::{CheckedQuery, Columns, Fault, ParsedQuery, RelationKind, Suspects};

/// A query, which may still lack the CTEs of its ephemeral models and windows.
#[derive(Debug, Clone)]
pub(super) struct Query {
    pub sql: UserSql,
    /// The nodes that it names through a CTE that it lacks.
    pub cte_inputs: Vec<NodeId>,
    pub columns: Option<Columns>,
    /// Why it may have other columns than these.
    pub doubt: Option<Doubt>,
    pub wrong_names: Vec<WrongName>,
    grain: Grain,
    /// See [`Branch::finer_filters`].
    finer_filters: Vec<(String, Diagnostic)>,
    suspects: Option<Arc<Suspects>>,
}

/// What the syntax tree of a query shows. It is empty for a query that is not parsed.
#[derive(Default)]
struct Analysis {
    has_tree: bool,
    columns: Option<Columns>,
    doubt: Option<Doubt>,
    faults: Vec<NameFault>,
    grain: Grain,
}

/// One render of a query, before and after its CTEs are put in.
struct Variant {
    query: Query,
    branch: Branch,
}

/// Who wrote a query. Those of delsert's own macros are not parsed, which saves time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    User,
    Delsert,
    /// One of our tests, given a name or an expression that has to be looked at.
    DelsertWithUsersNames,
}

impl NodeHost {
    /// Every form that a query takes, and what rendering it left for the script to do.
    pub fn explore_query(
        &self,
        render: impl Fn(Mode) -> Result<Query>,
    ) -> Result<Explored<Branch>> {
        let is_same = |a: &Variant, b: &Variant| a.branch.sql == b.branch.sql;
        let explored = self.explore(&self.node().place, is_same, |mode| {
            let mut query = render(mode)?;
            // The first build comes first, and tells later runs what columns `this` has.
            if self.state().own_columns.is_none() {
                self.state().own_columns.clone_from(&query.columns);
            }
            let branch = self.branch(&mut query, mode)?;
            Ok(Variant { query, branch })
        })?;

        let queries: Vec<_> = explored
            .results
            .iter()
            .map(|it| it.with(&it.item.query))
            .collect();
        self.state().doubt = doubt::of_branches(self.node(), &queries);
        for wrong in wrong_names::of_branches(&queries) {
            self.report_name(wrong);
        }

        // A new list, since `collect` would reuse the old one and keep the room of the far larger queries.
        let mut results = Vec::with_capacity(explored.results.len());
        for Guarded { when, item } in explored.results {
            results.push(Guarded {
                when,
                item: item.branch,
            });
        }
        Ok(Explored {
            effects: explored.effects,
            results,
        })
    }

    /// As [`Self::explore_query`], for a template that is one query.
    pub fn explore_template(self: &Arc<Self>, template: &Template) -> Result<Explored<Branch>> {
        let explored = self.explore_query(|mode| self.query_of(template, mode))?;
        self.report_finer_filters(&explored.results);
        Ok(explored)
    }

    /// Renders and checks a template that is one query.
    pub fn query_of(self: &Arc<Self>, template: &Template, mode: Mode) -> Result<Query> {
        self.state().cte_inputs.clear();
        let render = self.render(mode);
        let text = self.as_query(|| render.text(template))?;
        let locate = |span| self.as_query(|| self.session.replay(|| render.origin(template, span)));
        let mut query = self.checked(&text, Author::User, &locate)?;

        // The grain needs a tree of the whole query. The one above lacks the CTEs, or was never made.
        let needs_own_parse = !query.cte_inputs.is_empty() || self.node().spec.skips_sql_check;
        if needs_own_parse && self.key_columns().is_some() {
            let mut in_ctes = vec![];
            let ctes = self.ctes_for(&mem::take(&mut query.cte_inputs), mode, &mut in_ctes)?;
            query.grain = self.grain_with_ctes(&text, &ctes);
            query.sql = self.after_ctes(&query.sql, &ctes);
            query
                .wrong_names
                .extend(self.met_in_ctes(in_ctes, &query.sql));
        }
        for filter in &query.grain.finer_filters {
            let warning = self.finer_filter_warning(filter, &locate);
            query
                .finer_filters
                .push((filter.comparison.clone(), warning));
        }
        Ok(query)
    }

    /// Checks that a rendered text is one query, and finds its columns. `locate` finds a range of the
    /// text in the user's file.
    pub fn checked(
        &self,
        text: &str,
        author: Author,
        locate: &dyn Fn(Range<usize>) -> Location,
    ) -> Result<Query> {
        let syntax = self.syntax();
        let invalid = |fault: Fault| {
            let message = format!("in `{}`: {}", self.node().label(), fault.message);
            Diagnostic::error(message).at(locate(fault.span))
        };
        let query = CheckedQuery::new(text, syntax).map_err(invalid)?;

        let is_checked = !self.session.is_void() && !self.node().spec.skips_sql_check;
        let Analysis {
            has_tree,
            columns,
            mut doubt,
            faults,
            grain,
        } = match author {
            Author::User if is_checked => {
                self.report_invisible_character(&query, locate);
                self.analyse(&query.parse().map_err(invalid)?, locate)?
            }
            Author::DelsertWithUsersNames if is_checked => Analysis {
                faults: self.faults_in(&query),
                ..Analysis::default()
            },
            _ => Analysis::default(),
        };
        let is_understood = has_tree || author != Author::User;

        // The query is a slice of `text`, and the places of its faults count from its own start.
        let offset = query.text().as_ptr() as usize - text.as_ptr() as usize;
        let native = self
            .dialect()
            .with_native_casts(query.text())
            .map_err(|fault| {
                let span = fault.span.start + offset..fault.span.end + offset;
                invalid(Fault { span, ..fault })
            })?;
        let sql = UserSql::new(self.session.settled(native), syntax);

        let is_output = |fault: &NameFault| {
            let output = columns.as_ref().and_then(|it| it.find(&fault.name, syntax));
            fault.problem == Problem::MissingColumn && fault.doubt().is_none() && output.is_some()
        };
        if faults.iter().any(is_output) {
            doubt = Some(FOLLOWS_A_FAULT.into());
        }

        Ok(Query {
            wrong_names: self.wrong_names(&faults, &sql, locate),
            doubt,
            columns: columns.filter(|columns| !self.may_change_at_run_time(columns, &sql)),
            sql,
            cte_inputs: mem::take(&mut self.state().cte_inputs),
            grain,
            finer_filters: vec![],
            suspects: self.suspects_of(&query).filter(|_| is_understood),
        })
    }

    fn analyse(
        &self,
        parsed: &ParsedQuery,
        locate: &dyn Fn(Range<usize>) -> Location,
    ) -> Result<Analysis> {
        let stored = |name: &[String]| self.stored_named(name);
        let resolved = resolve(parsed, self.syntax(), &stored);
        self.trace_query(resolved.as_ref());
        if let ParsedQuery::Unknown(fault) = parsed {
            self.report_unparsed(&fault.message, locate(fault.span.clone()))?;
        }

        let Some(resolved) = resolved else {
            return Ok(Analysis::default());
        };
        Ok(Analysis {
            has_tree: true,
            columns: resolved.columns_in(self.node().builds().unwrap_or(RelationKind::View)),
            grain: self.grain_of(&resolved),
            faults: resolved.faults().cloned().collect(),
            doubt: resolved.doubt(),
        })
    }

    fn report_invisible_character(
        &self,
        query: &CheckedQuery,
        locate: &dyn Fn(Range<usize>) -> Location,
    ) {
        let Some(found) = query.invisible_character() else {
            return;
        };
        let message = format!("`{}` has {}", self.node().label(), found.message);
        let help = "most engines take it for part of a name; replace it with a plain space";
        self.report(
            Diagnostic::warning(message)
                .at(locate(found.span))
                .help(help),
        );
    }

    /// The rows that can make a data test fail. They are worked out only where a screen can use them.
    fn suspects_of(&self, query: &CheckedQuery) -> Option<Arc<Suspects>> {
        let may_be_screened = self.node().kind() == Kind::Test
            && self.dialect().screen_writer().is_some()
            && !has_placeholders(query.text());
        if !may_be_screened {
            return None;
        }
        query.suspects().map(Arc::new)
    }

    /// The engine may know syntax that the parser does not, so by default this is only a warning.
    fn report_unparsed(&self, cause: &str, place: Location) -> Result<()> {
        let label = self.node().label();
        let message =
            format!("delsert cannot parse `{label}`, so its SQL is written unchecked: {cause}");
        let warning = Diagnostic::warning(message)
            .at(place)
            .help("if the SQL is right, set `meta: {delsert: {check_sql: false}}`");

        if self.compiler.options.strict_sql {
            return Err(warning.with_level(Level::Error));
        }
        self.report(warning);
        Ok(())
    }

    /// The query as its script runs it.
    fn branch(&self, query: &mut Query, mode: Mode) -> Result<Branch> {
        let mut sql = query.sql.clone();
        if !query.cte_inputs.is_empty() {
            let mut in_ctes = vec![];
            sql = self.with_ctes(&sql, &query.cte_inputs, mode, &mut in_ctes)?;
            query.wrong_names.extend(self.met_in_ctes(in_ctes, &sql));
        }
        Ok(Branch {
            sql,
            columns: query.columns.clone(),
            doubt: query.doubt.clone(),
            is_grouped_by_key: query.grain.is_grouped_by_key,
            finer_filters: mem::take(&mut query.finer_filters),
            suspects: query.suspects.clone(),
        })
    }

    /// A fetched value outside quotes may be any SQL at all, columns included, unless it is a type.
    fn may_change_at_run_time(&self, columns: &Columns, sql: &UserSql) -> bool {
        let may_be_any = || sql.has_loose_value() && !self.session.fetches_only_types(sql.as_str());
        !sql.is_fixed() && (may_be_any() || columns.names().any(has_placeholders))
    }
}
