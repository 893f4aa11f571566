//! The CTEs that are put before a query: one for each ephemeral model that it reads, and one for
//! each input that is cut to a microbatch's window, or by `--empty` or `--sample`.

use rustc_hash::FxHashSet;

use super::host::NodeHost;
use super::query::Query;
use super::wrong_names::WrongName;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::standard;
use crate::ir::UserSql;
use crate::jinja::Mode;
use crate::limits;
use crate::manifest::NodeId;
use crate::sql::scan::Scanner;
use crate::sql::{digest, edit};

/// The longest name that every engine keeps whole.
const NAME_BYTES: usize = 63;
const DIGEST_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cte {
    Ephemeral,
    Window,
    Cut,
}

impl NodeHost {
    pub fn cte_name(&self, id: NodeId, cte: Cte) -> String {
        let manifest = &self.compiler.manifest;
        let node = &manifest[id];
        let mut name = match cte {
            Cte::Ephemeral => format!("__dbt__cte__{}", node.relation.identifier),
            Cte::Cut => format!("__dbt__cut__{}", node.relation.identifier),
            Cte::Window => format!("__dbt__window__{}", node.relation.identifier),
        };

        // Two packages or sources may each have this name, and engines cut long ones short.
        let may_be_shared =
            cte != Cte::Ephemeral || *node.package != *manifest.engine.globals().library.root();
        if may_be_shared || name.len() > NAME_BYTES {
            name = with_digest(&name, &node.unique_id());
        }

        let is_plain = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_plain {
            name
        } else {
            self.syntax().quoted(&name)
        }
    }

    /// The input, of those that the render has named so far, whose CTE has a name that matches.
    pub fn input_with_cte(&self, matches: impl Fn(&str) -> bool) -> Option<NodeId> {
        self.state().cte_inputs.iter().copied().find(|&id| {
            let kinds = [Cte::Ephemeral, Cte::Window, Cte::Cut];
            kinds
                .into_iter()
                .any(|cte| matches(&self.cte_name(id, cte)))
        })
    }

    /// The input whose CTE has this stored name.
    pub fn input_of_cte(&self, name: &str) -> Option<NodeId> {
        self.input_with_cte(|cte| cte.trim_matches(['"', '`']).eq_ignore_ascii_case(name))
    }

    /// Whether `sql` names the CTE of an ephemeral model or of a window, outside its comments and strings.
    pub fn names_cte(&self, sql: &str) -> bool {
        let is_named = |id: NodeId, cte: Cte| {
            let name = self.cte_name(id, cte);
            let mut tokens = Scanner::new(sql, self.syntax()).flatten();
            sql.contains(&name) && tokens.any(|token| token.text == name)
        };
        self.state().cte_inputs.iter().any(|&id| {
            let is_ephemeral = self.compiler.manifest[id].is_ephemeral();
            is_named(id, Cte::Ephemeral)
                || is_named(id, Cte::Window)
                || is_ephemeral && is_named(id, Cte::Cut)
        })
    }

    /// The whole query, with a CTE for each input that needs one. Their wrong names go to `wrong`.
    pub fn with_ctes(
        &self,
        sql: &UserSql,
        inputs: &[NodeId],
        mode: Mode,
        wrong: &mut Vec<WrongName>,
    ) -> Result<UserSql> {
        Ok(self.after_ctes(sql, &self.ctes_for(inputs, mode, wrong)?))
    }

    pub fn after_ctes(&self, sql: &UserSql, ctes: &[(String, String)]) -> UserSql {
        let whole = edit::with_ctes(sql.as_str(), ctes, self.syntax());
        UserSql::new(whole, self.syntax())
    }

    /// The name and the SQL of each CTE that the inputs need.
    pub fn ctes_for(
        &self,
        inputs: &[NodeId],
        mode: Mode,
        wrong: &mut Vec<WrongName>,
    ) -> Result<Vec<(String, String)>> {
        let mut ctes = self.ephemeral_and_cut_ctes(inputs, mode, wrong)?;
        ctes.extend(self.window_ctes(inputs, wrong)?);
        Ok(ctes)
    }

    /// The name and the SQL of each ephemeral model and cut input that is read, after those that it
    /// reads itself.
    fn ephemeral_and_cut_ctes(
        &self,
        inputs: &[NodeId],
        mode: Mode,
        wrong: &mut Vec<WrongName>,
    ) -> Result<Vec<(String, String)>> {
        let manifest = &self.compiler.manifest;
        let mut pending: Vec<_> = inputs.iter().map(|&id| (self.id, id)).collect();

        let mut models = vec![];
        let mut seen = FxHashSet::default();
        let mut cut = FxHashSet::default();
        let mut size = 0;
        while let Some((reader, id)) = pending.pop() {
            if self.cuts(reader, id) && cut.insert(id) {
                models.push((id, Cte::Cut, self.cut_cte(id, wrong)?));
            }
            if !manifest[id].is_ephemeral() || !seen.insert(id) {
                continue;
            }
            let query = self.ephemeral_query(id, mode)?;
            pending.extend(query.cte_inputs.iter().map(|&input| (id, input)));
            wrong.extend_from_slice(&query.wrong_names);
            let name = self.cte_name(id, Cte::Ephemeral);
            models.push((id, Cte::Ephemeral, (name, query.sql.as_str().to_owned())));

            size += query.sql.as_str().len();
            if size > limits::RENDERED_BYTES {
                let mebibytes = limits::RENDERED_BYTES >> 20;
                let message =
                    format!("with its ephemeral models, this is more than {mebibytes} MiB of SQL");
                return Err(Diagnostic::error(message).at(self.node().place.clone()));
            }
        }

        models.sort_by_key(|(id, cte, _)| (manifest.graph.depth(*id), *id, *cte == Cte::Cut));
        Ok(models.into_iter().map(|(_, _, named)| named).collect())
    }

    /// What a CTE selects from to read the whole of an input.
    pub fn all_rows(&self, id: NodeId) -> String {
        let input = &self.compiler.manifest[id];
        if input.is_ephemeral() {
            self.cte_name(id, Cte::Ephemeral)
        } else if let Some(location) = &input.spec.external_location {
            location.clone()
        } else {
            self.dialect()
                .name_of(&input.read_relation().stored(self.syntax()))
        }
    }

    fn ephemeral_query(&self, id: NodeId, mode: Mode) -> Result<Query> {
        let model = &self.compiler.manifest[id];
        let too_early = || {
            let message = format!(
                "the ephemeral model `{}` is not compiled before this",
                model.label()
            );
            Diagnostic::error(message).at(self.node().place.clone())
        };

        let finished = self.compiler.finished(id).ok_or_else(too_early)?;
        let stage = self.compiler.stage.get();
        let is_asking = stage.is_some_and(|it| it.is_asking(id));
        if let Some(error) = finished.error.as_ref().filter(|_| !is_asking) {
            return Err(error.clone());
        }
        if let Some(query) = finished.inlined.as_ref().filter(|_| !is_asking) {
            return Ok(Query::clone(query));
        }

        // What it asks of the database belongs to the script that reads it.
        let template = model.template().ok_or_else(too_early)?;
        NodeHost::new(&self.compiler, id, &self.session, None).query_of(template, mode)
    }

    /// The name and the SQL of each input's rows in the current batch.
    fn window_ctes(
        &self,
        inputs: &[NodeId],
        wrong: &mut Vec<WrongName>,
    ) -> Result<Vec<(String, String)>> {
        let mut ctes = vec![];
        let mut seen = FxHashSet::default();
        for &id in inputs {
            if !self.is_windowed(id) || !seen.insert(id) {
                continue;
            }
            let input = &self.compiler.manifest[id];
            let Some(event_time) = input.spec.event_time.clone().transpose()? else {
                continue;
            };

            wrong.extend(self.wrong_in_event_time(id, &event_time));

            let all_rows = if self.cuts(self.id, id) {
                self.cte_name(id, Cte::Cut)
            } else {
                self.all_rows(id)
            };
            let sql = standard::rows_in_batch(&all_rows, &event_time.value);
            ctes.push((self.cte_name(id, Cte::Window), sql));
        }
        Ok(ctes)
    }
}

/// Makes a name unique to a node, and short enough.
fn with_digest(name: &str, unique_id: &str) -> String {
    let kept = name.floor_char_boundary(NAME_BYTES - DIGEST_BYTES - 1);
    format!("{}_{}", &name[..kept], &digest(unique_id)[..DIGEST_BYTES])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_are_cut_between_characters_and_stay_distinct() {
        let name = format!("a{}", "é".repeat(40));
        assert!(with_digest(&name, "model.a.x").len() <= NAME_BYTES);
        assert_ne!(
            with_digest(&name, "model.a.x"),
            with_digest(&name, "model.b.x")
        );
    }
}
