//! The pieces of SQL in a node's config, made fit for the engine.

use super::Planner;
use crate::compile::Branch;
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::ir::spec::{Fragment, Origin};
use crate::ir::{Guarded, UserSql};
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
        for part in key {
            let KeyPart::Column(name) = part else {
                continue;
            };
            for columns in branches.iter().filter_map(|it| it.item.columns.as_ref()) {
                if columns.find(name, self.dialect.syntax()).is_none() {
                    let shown = listed(columns.names().take(COLUMNS_SHOWN));
                    return Err(self
                        .unselected(Origin::UNIQUE_KEY, name)
                        .help(format!("its columns are {shown}"))
                        .suggest(name, columns.names()));
                }
            }
        }
        self.native_parts(key, Origin::UNIQUE_KEY)
    }

    pub(super) fn unselected(&self, origin: Origin, column: &str) -> Diagnostic {
        let why = format!("names `{column}`, which the model does not select");
        self.node.invalid(origin, why)
    }
}
