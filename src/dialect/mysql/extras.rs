//! The `grants` and `persist_docs` configs on MySQL.

use super::MySql;
use super::steps::{Session, followed_by};
use crate::dialect::Dialect;
use crate::ir::{Comments, Grant};

impl Session<'_> {
    /// Takes back every privilege, on the table and on its columns.
    pub(super) fn revoke(&mut self) {
        let target = self.out.target();
        self.out
            .section("grantees", &[("privileges", &self.privileges())]);
        for (privilege, grantees) in [("grant option", "@grantors"), ("all", "@changes")] {
            let statement = followed_by(
                &format!("revoke {privilege} on {target} from "),
                &accounts(grantees),
            );
            self.execute(&[], &format!("{grantees} <> ''"), &statement);
        }
    }

    pub(super) fn grant(&mut self, grants: &[Grant]) {
        // A name without a host is a role of MariaDB, or else a user on any host.
        let part = |text: &str| MySql.literal(text.trim_matches(['\'', '`']));
        let account = |role: &String| match role.rsplit_once('@') {
            Some((user, host)) => format!("{}@{}", part(user), part(host)),
            None => part(role),
        };
        for Grant { privilege, roles } in grants.iter().filter(|grant| !grant.roles.is_empty()) {
            let roles: Vec<String> = roles.iter().map(account).collect();
            self.run(
                &[],
                &format!(
                    "grant {privilege} on {} to {}",
                    self.out.target(),
                    roles.join(", ")
                ),
            );
        }
    }

    pub(super) fn comment(&mut self, comments: &Comments) {
        let (table, name) = match self.waiting {
            Some(_) => ("@this".to_owned(), "@this_name".to_owned()),
            None => (
                self.target_text(),
                MySql.literal(&self.out.plan.relation.identifier),
            ),
        };

        let mut changes = vec![];
        if let Some(text) = &comments.relation {
            changes.push(MySql.literal(&format!("comment {}", MySql.literal(text))));
        }
        let mut cases = String::new();
        for (column, text) in &comments.columns {
            cases += &format!(
                "\n    when {} then {}",
                MySql.literal(&column.to_lowercase()),
                MySql.literal(text)
            );
        }
        if !cases.is_empty() {
            let values = [
                ("attributes", &*self.attributes(&name, "t.wanted")),
                ("cases", &cases),
                ("columns", &self.columns_named(&name)),
                ("is_generated", &self.out.text("is_generated", &[])),
            ];
            changes.push(self.out.text("comments", &values));
        }

        self.out.sql(&format!(
            "set @changes = concat_ws(',', {})",
            changes.join(", ")
        ));
        self.execute_ddl(
            &[],
            "@changes <> ''",
            &format!("concat('alter table ', {table}, ' ', @changes)"),
        );
    }
}

/// An expression for a list of grantees as REVOKE takes it. MariaDB lists a role with an empty host.
pub(super) fn accounts(grantees: &str) -> String {
    format!("replace({grantees}, '@''''', '')")
}
