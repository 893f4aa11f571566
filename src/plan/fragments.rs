//! The pieces of SQL in a node's config, made fit for the engine.

use super::Planner;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::UserSql;
use crate::ir::spec::{Fragment, Origin};
use crate::sql::edit::KeyPart;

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

    /// The `unique_key`.
    pub(super) fn key(&self) -> Result<Vec<KeyPart>> {
        let spec = &self.node.spec;
        self.native_parts(spec.key(), spec.key_origin())
    }

    pub(super) fn unselected(&self, origin: Origin, column: &str) -> Diagnostic {
        let why = format!("names `{column}`, which the model does not select");
        self.node.invalid(origin, why)
    }
}
