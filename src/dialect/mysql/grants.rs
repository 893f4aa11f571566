//! Privileges on MySQL. They go by a table's name, so they outlive a rebuild unless taken back.
//! <https://dev.mysql.com/doc/refman/8.4/en/grant.html>

use super::MySql;
use super::session::Session;
use super::text::followed_by;
use crate::dialect::{Dialect, standard};
use crate::ir::{Grant, Step};

impl Session<'_> {
    /// A subquery for the privileges on the model's relation and on its columns.
    pub(super) fn privileges(&self) -> String {
        let is_target = self.is_target();
        self.out.text("privileges", &[("is_target", &is_target)])
    }

    /// Takes back every privilege.
    pub(super) fn revoke(&mut self) {
        let target = self.out.target();
        let privileges = self.privileges();
        self.out.section("grantees", &[("privileges", &privileges)]);

        let grant_option = format!("revoke grant option on {target} from ");
        self.revoke_from(&grant_option, "@grantors");
        self.revoke_from(&format!("revoke all on {target} from "), "@grantees");
    }

    /// Runs a REVOKE that starts with `head`, if the variable that ends it names anyone.
    fn revoke_from(&mut self, head: &str, grantees: &str) {
        // MariaDB lists a role with an empty host, which REVOKE does not take.
        let accounts = format!("replace({grantees}, '@''''', '')");
        let has_any = format!("{grantees} <> ''");
        self.execute_if(&[], &has_any, &followed_by(head, &accounts));
    }

    pub(super) fn grant(&mut self, grants: &[Grant]) {
        let target = self.out.target();
        for Grant { privilege, roles } in grants {
            if roles.is_empty() {
                continue;
            }
            let accounts: Vec<String> = roles.iter().map(|role| account(role)).collect();
            let accounts = standard::filled(accounts, ", ");
            self.explain("Give a privilege of the config.");
            self.run(&[], &format!("grant {privilege} on {target} to {accounts}"));
        }
    }

    /// With the config, every privilege is taken back anyway.
    fn has_grants_config(&self) -> bool {
        self.steps.iter().any(|it| matches!(it.item, Step::Revoke))
    }

    /// Notes the privileges that the project gave on the stored relation, by its record in `@made`.
    pub(super) fn find_stale_grants(&mut self) {
        if self.has_grants_config() {
            return;
        }

        let values = [
            ("privileges", &*self.privileges()),
            ("target_text", &self.target_text()),
        ];
        self.out.section("stale_grants", &values);
    }

    /// Takes back what [`Session::find_stale_grants`] noted.
    pub(super) fn revoke_stale_grants(&mut self) {
        if self.has_grants_config() {
            return;
        }
        let target = self.out.target();
        self.explain("Take back what the project granted on the old relation.");
        self.revoke_from(&format!("revoke all on {target} from "), "@stale");
        self.revoke_from("revoke ", "@partly_stale");
    }
}

/// A grantee as GRANT takes it. A name without a host is a role of MariaDB, or else a user on any
/// host.
fn account(grantee: &str) -> String {
    let part = |text: &str| MySql.literal(text.trim_matches(['\'', '`']));
    match grantee.rsplit_once('@') {
        Some((user, host)) => format!("{}@{}", part(user), part(host)),
        None => part(grantee),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_and_its_host_are_quoted_apart() {
        assert_eq!(account("reader"), "'reader'");
        assert_eq!(account("`reader`@'%'"), "'reader'@'%'");
        assert_eq!(account("a@b.org@localhost"), "'a@b.org'@'localhost'");
    }
}
