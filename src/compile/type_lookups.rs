//! The types of columns, as templates ask the adapter for them.

use super::host::NodeHost;
use crate::catalog::UserType;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Assumption, TypeMember};
use crate::sql::{ColumnType, Relation};

impl NodeHost {
    /// The type as dbt's adapter would report it. The script checks that it still holds, if it can.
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
}

/// A type's name without its schema.
fn bare_name(data_type: &ColumnType) -> &str {
    let name = data_type.as_str();
    name.rsplit_once('.').map_or(name, |(_, bare)| bare)
}
