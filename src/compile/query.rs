//! From a template to a checked query with its columns, and with its ephemeral models inlined.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::host::NodeHost;
use super::{Branch, Compiler};
use crate::diagnostic::{Diagnostic, Level, Location, Result, locked};
use crate::ir::{UserSql, has_placeholders};
use crate::jinja::{Mode, Template};
use crate::limits;
use crate::manifest::NodeId;
use crate::sql::edit::KeyPart;
use crate::sql::{CheckedQuery, Columns, Fault, ParsedQuery, edit};

/// A query without the CTEs that it names.
#[derive(Debug, Clone)]
pub(super) struct Inlined {
    pub sql: UserSql,
    pub needs: Vec<NodeId>,
    pub columns: Option<Columns>,
    /// See [`Branch::is_grouped_by_key`]. `None` if the query was not parsed.
    is_grouped_by_key: Option<bool>,
}

pub(super) fn cte_name(compiler: &Compiler, id: NodeId, windowed: bool) -> String {
    let node = &compiler.manifest[id];
    let mut name = format!(
        "__dbt__{}__{}",
        if windowed { "window" } else { "cte" },
        node.relation.identifier
    );
    // Two packages or sources may each have this name, and engines cut long ones short.
    let shares_name =
        windowed || *node.package != *compiler.manifest.engine.globals().library.root();
    if shares_name || name.len() > 63 {
        name = format!(
            "{}_{}",
            &name[..name.floor_char_boundary(54)],
            &crate::sql::digest(node.unique_id())[..8]
        );
    }
    let is_plain = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain {
        name
    } else {
        compiler.manifest.dialect.syntax().quoted(&name)
    }
}

impl NodeHost {
    /// Renders and checks a template that is one query.
    pub fn query_of(self: &Arc<Self>, template: &Template, mode: Mode) -> Result<Inlined> {
        locked(&self.state).inlined.clear();
        let render = self.render(mode);
        let text = render.text(template)?;
        self.checked(&text, true, &|span| {
            self.session.replay(|| render.origin(template, span))
        })
    }

    /// `origin` places a range of the text in the user's file.
    pub fn checked(
        &self,
        text: &str,
        parses: bool,
        origin: &dyn Fn(std::ops::Range<usize>) -> Location,
    ) -> Result<Inlined> {
        let dialect = self.compiler.manifest.dialect;
        let error = |fault: Fault| {
            Diagnostic::error(format!("in `{}`: {}", self.node().label(), fault.message))
                .at(origin(fault.span))
        };
        let query = CheckedQuery::new(text, dialect.syntax()).map_err(error)?;
        let mut columns = None;
        let mut is_grouped_by_key = None;
        if parses && !self.session.is_void() && !self.node().spec.skips_sql_check {
            let parsed = query.parse().map_err(error)?;
            columns = parsed.columns(dialect.syntax(), &|name| self.columns_named(name));
            is_grouped_by_key = Some(
                self.key_columns()
                    .is_some_and(|key| parsed.is_grouped_by(&key, dialect.syntax())),
            );
            if let ParsedQuery::Unknown(fault) = parsed {
                let message = format!(
                    "delsert cannot parse `{}`, so its SQL is written unchecked: {}",
                    self.node().label(),
                    fault.message
                );
                let warning = Diagnostic::warning(message)
                    .at(origin(fault.span))
                    .help("if the SQL is right, set `meta: {delsert: {check_sql: false}}`");
                if self.compiler.options.strict_sql {
                    return Err(warning.with_level(Level::Error));
                }
                crate::jinja::Host::report(self, warning);
            }
        }
        let offset = query.text().as_ptr() as usize - text.as_ptr() as usize;
        let moved = |fault: Fault| {
            error(Fault {
                span: fault.span.start + offset..fault.span.end + offset,
                ..fault
            })
        };
        let sql = self
            .session
            .settled(dialect.with_native_casts(query.text()).map_err(moved)?);
        let sql = UserSql::new(sql, dialect.syntax());

        // A fetched value outside quotes may be any SQL at all, columns included.
        let columns = columns.filter(|columns| {
            sql.is_fixed() || !sql.has_loose_value() && !columns.names().any(has_placeholders)
        });
        Ok(Inlined {
            sql,
            needs: std::mem::take(&mut locked(&self.state).inlined),
            columns,
            is_grouped_by_key,
        })
    }

    /// The names of an incremental model's key, if it is made of columns.
    fn key_columns(&self) -> Option<Vec<String>> {
        let mut names = vec![];
        for part in &self.node().spec.incremental()?.key {
            let KeyPart::Column(name) = part else {
                return None;
            };
            names.push(name.clone());
        }
        Some(names).filter(|names| !names.is_empty())
    }

    /// The query as its script runs it.
    pub fn branch(&self, query: Inlined, mode: Mode) -> Result<Branch> {
        let syntax = self.compiler.manifest.dialect.syntax();
        let mut sql = query.sql.clone();
        let mut is_grouped_by_key = query.is_grouped_by_key;
        if !query.needs.is_empty() {
            // The grouping may be in an ephemeral model, which the query's own tree lacks.
            sql = UserSql::new(self.with_inputs(&query, mode)?, syntax);
            is_grouped_by_key = None;
        }
        Ok(Branch {
            is_grouped_by_key: is_grouped_by_key.unwrap_or_else(|| self.is_grouped_by_key(&sql)),
            sql,
            columns: query.columns,
        })
    }

    fn is_grouped_by_key(&self, sql: &UserSql) -> bool {
        let syntax = self.compiler.manifest.dialect.syntax();
        let Some(key) = self.key_columns() else {
            return false;
        };
        match CheckedQuery::new(sql.as_str(), syntax) {
            Ok(query) if query.has_word("group") => query
                .parse()
                .is_ok_and(|tree| tree.is_grouped_by(&key, syntax)),
            _ => false,
        }
    }

    /// The whole query, with a CTE for each input that needs one.
    fn with_inputs(&self, query: &Inlined, mode: Mode) -> Result<String> {
        let (compiler, dialect) = (&self.compiler, self.compiler.manifest.dialect);
        let (mut inlined, mut seen, mut size) = (vec![], FxHashSet::default(), 0);
        let mut pending: Vec<NodeId> = query
            .needs
            .iter()
            .copied()
            .filter(|&id| compiler.manifest[id].is_ephemeral())
            .collect();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                let body = self.ephemeral(id, mode)?;
                pending.extend(&body.needs);
                size += body.sql.as_str().len();
                inlined.push((id, body.sql.as_str().to_owned()));
            }
            if size > limits::RENDERED_BYTES {
                let message = format!(
                    "with its ephemeral models, this is more than {} MiB of SQL",
                    limits::RENDERED_BYTES >> 20
                );
                return Err(Diagnostic::error(message).at(self.node().place.clone()));
            }
        }
        inlined.sort_by_key(|(id, _)| (compiler.manifest.graph.depth(*id), *id));
        let mut ctes: Vec<(String, String)> = inlined
            .into_iter()
            .map(|(id, sql)| (cte_name(compiler, id, false), sql))
            .collect();
        seen.clear();
        for &id in query
            .needs
            .iter()
            .filter(|&&id| self.is_windowed(id) && seen.insert(id))
        {
            let input = &compiler.manifest[id];
            let whole = if input.is_ephemeral() {
                cte_name(compiler, id, false)
            } else {
                dialect.name_of(&input.relation.stored(dialect.syntax()))
            };
            let Some(column) = input.spec.event_time.clone().transpose()? else {
                continue;
            };
            ctes.push((
                cte_name(compiler, id, true),
                crate::dialect::standard::rows_in_batch(&whole, &column.value),
            ));
        }
        Ok(edit::with_ctes(query.sql.as_str(), &ctes, dialect.syntax()))
    }

    fn ephemeral(&self, id: NodeId, mode: Mode) -> Result<Inlined> {
        let (finished, node) = (
            self.compiler.finished[id.0].get(),
            &self.compiler.manifest[id],
        );
        match (
            finished.and_then(|it| it.error.clone()),
            finished.and_then(|it| it.inlined.clone()),
            node.template(),
        ) {
            (Some(error), ..) => Err(error),
            (_, Some(inlined), _) => Ok(inlined),
            // What it asks of the database belongs to the script that reads it.
            (_, _, Some(template)) if finished.is_some() => {
                NodeHost::new(&self.compiler, id, &self.session, None).query_of(template, mode)
            }
            _ => Err(Diagnostic::error(format!(
                "the ephemeral model `{}` is not compiled before this",
                node.label()
            ))
            .at(self.node().place.clone())),
        }
    }
}
