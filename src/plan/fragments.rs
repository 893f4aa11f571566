//! The pieces of SQL in a node's config, made fit for the engine.

use super::Planner;
use crate::compile::Branch;
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::ir::spec::{Fragment, Origin};
use crate::ir::{Guarded, UserSql};
use crate::sql::Columns;
use crate::sql::edit::KeyPart;

/// How many of a model's columns a message lists.
const COLUMNS_SHOWN: usize = 50;

impl Planner<'_> {
    pub(super) fn fragment(&self, fragment: &Fragment) -> Result<String> {
        self.with_native_casts(&fragment.value, fragment.origin)
    }

    pub(super) fn user_sql(&self, fragment: &Fragment) -> Result<UserSql> {
        Ok(UserSql::new(
            self.fragment(fragment)?,
            self.dialect.syntax(),
        ))
    }

    fn with_native_casts(&self, sql: &str, origin: Origin) -> Result<String> {
        self.dialect.with_native_casts(sql).map_err(|fault| {
            let why = format!("cannot be used: {}", fault.message);
            self.node.invalid(origin, why)
        })
    }

    /// The parts of a key or an index.
    pub(super) fn native_parts(&self, parts: &[KeyPart], origin: Origin) -> Result<Vec<KeyPart>> {
        let mut native = vec![];
        for part in parts {
            native.push(match part {
                KeyPart::Column(_) => part.clone(),
                KeyPart::Expression(sql) => {
                    KeyPart::Expression(self.with_native_casts(sql, origin)?)
                }
            });
        }
        Ok(native)
    }

    /// The `unique_key`, which each of these branches has to select.
    pub(super) fn key(&self, branches: &[Guarded<Branch>]) -> Result<Vec<KeyPart>> {
        let key = self.node.spec.key();
        let origin = self
            .node
            .spec
            .incremental()
            .map_or(Origin::UNIQUE_KEY, |model| model.key_origin);
        for part in key {
            let KeyPart::Column(name) = part else {
                continue;
            };
            for columns in branches.iter().filter_map(|it| it.item.columns.as_ref()) {
                self.require_column(columns, name, origin)?;
            }
        }
        self.native_parts(key, origin)
    }

    /// Fails unless the query selects a column that the config names.
    pub(super) fn require_column(
        &self,
        selected: &Columns,
        name: &str,
        origin: Origin,
    ) -> Result<()> {
        if selected.find(name, self.dialect.syntax()).is_some() {
            return Ok(());
        }
        let shown = listed(selected.names().take(COLUMNS_SHOWN));
        Err(self
            .unselected(origin, name)
            .help(format!("its columns are {shown}"))
            .suggest(name, selected.names()))
    }

    pub(super) fn unselected(&self, origin: Origin, column: &str) -> Diagnostic {
        let why = format!("names `{column}`, which the model does not select");
        self.node.invalid(origin, why)
    }
}
