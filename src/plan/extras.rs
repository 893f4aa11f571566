//! What goes with a relation: its indexes, grants and comments.

use super::Planner;
use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::ir::spec::Origin;
use crate::ir::{Comments, Index, Step, names};
use crate::sql::RelationKind;

impl Planner<'_> {
    pub(super) fn indexes(&self) -> Result<Vec<Index>> {
        let mut indexes: Vec<Index> = vec![];
        for index in &self.node.spec.indexes {
            let columns = self.native_parts(&index.columns, Origin::INDEXES)?;
            let method = index.method.clone();
            let name =
                names::configured_index(&self.relation, &columns, index.unique, method.as_deref());
            if indexes.iter().all(|earlier| earlier.name != name) {
                indexes.push(Index {
                    name,
                    columns,
                    unique: index.unique,
                    method,
                });
            }
        }
        Ok(indexes)
    }

    pub(super) fn grants_and_comments(&mut self) -> Result<()> {
        let grants = &self.node.spec.grants;
        if !grants.is_empty() {
            self.steps.push(Step::Grant(grants.clone()));
        }

        let comments = self.comments();
        if comments.relation.is_some() || !comments.columns.is_empty() {
            self.node.require(Feature::PersistDocs, self.dialect)?;
            if comments.kind == RelationKind::View {
                self.node
                    .require(Feature::PersistDocsOnViews, self.dialect)?;
            }
            self.steps.push(Step::Comment(comments));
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
                    comments.columns.push((name.clone(), text.clone()));
                }
                // A relation with no description keeps the comment that it has.
                None if !text.is_empty() => comments.relation = Some(text.clone()),
                _ => {}
            }
        }
        comments
    }
}
