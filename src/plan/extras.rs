//! What goes with a relation: its indexes, grants and comments.

use super::Planner;
use crate::diagnostic::Result;
use crate::ir::{Comments, Index, Step, names};
use crate::jinja::{Fields, Value};
use crate::manifest::config;
use crate::sql::RelationKind;
use crate::sql::edit::{self, KeyPart};

impl Planner<'_> {
    pub(super) fn indexes(&self) -> Result<Vec<Index>> {
        let invalid = |why: &str| config::invalid(self.node, "indexes", why);
        let index = |entry: &Value| {
            let part = |text: &String| match edit::key_parts(text, self.dialect.syntax()) {
                Ok(parts) if parts.iter().all(|part| matches!(part, KeyPart::Column(_))) => {
                    Ok(parts)
                }
                // It may end in an ordering or an operator class.
                _ => Ok(vec![KeyPart::Expression(self.fragment("indexes", text)?)]),
            };
            let columns = entry
                .texts("columns")
                .iter()
                .map(part)
                .collect::<Result<Vec<_>>>()?
                .concat();
            let (unique, method) = (
                entry.field("unique").is_some_and(|unique| unique.is_true()),
                entry.text("type").map(|method| method.to_lowercase()),
            );
            if columns.is_empty()
                || method.as_ref().is_some_and(|method| {
                    !method
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || c == '_')
                })
            {
                return Err(invalid(
                    "takes a list of `{columns: [...], unique: false, type: btree}`",
                ));
            }
            let name = names::configured_index(&self.relation, &columns, unique, method.as_deref());
            Ok(Index {
                name,
                columns,
                unique,
                method,
            })
        };
        let mut indexes = self
            .node
            .settings
            .list("indexes")
            .iter()
            .map(index)
            .collect::<Result<Vec<_>>>()?;
        let mut seen = rustc_hash::FxHashSet::default();
        indexes.retain(|index| seen.insert(index.name.clone()));
        Ok(indexes)
    }

    pub(super) fn grants_and_comments(&mut self) -> Result<()> {
        let mut grants = vec![];
        for (privilege, roles) in config::dict(self.node, "grants")? {
            if privilege.is_empty()
                || !privilege
                    .chars()
                    .all(|c| c.is_ascii_alphabetic() || c == ' ')
            {
                return Err(config::invalid(
                    self.node,
                    "grants",
                    format!("cannot have the privilege `{privilege}`"),
                ));
            }
            grants.push((
                privilege.to_lowercase(),
                roles.items().iter().map(Value::to_string).collect(),
            ));
        }
        if !grants.is_empty() {
            self.push(&[], Step::Grant(grants));
        }

        let comments = self.comments();
        if comments.relation.is_some() || !comments.columns.is_empty() {
            self.push(&[], Step::Comment(comments));
        }
        Ok(())
    }

    fn comments(&self) -> Comments {
        let kind = self.node.builds().unwrap_or(RelationKind::Table);
        let may_exist = |name: &str| match &self.compiled.columns {
            Some(columns) => columns
                .names()
                .any(|known| known.eq_ignore_ascii_case(name)),
            None => true,
        };

        let mut comments = Comments {
            kind,
            relation: None,
            columns: vec![],
        };
        for (column, text) in &self.compiled.descriptions {
            match column {
                Some(name) if may_exist(name) => {
                    comments.columns.push((name.clone(), text.clone()))
                }
                // A relation with no description keeps the comment that it has.
                None if !text.is_empty() => comments.relation = Some(text.clone()),
                _ => {}
            }
        }
        comments
    }
}
