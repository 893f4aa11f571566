//! Values for the unit tests of this dialect.

use super::MySql;
use crate::dialect::Dialect;
use crate::ir::{Role, Statement, UserSql};
use crate::sql::{Quoting, Relation};

/// The relation `shop.orders`.
pub(super) fn orders() -> Relation {
    Relation {
        database: String::new(),
        schema: "shop".into(),
        identifier: "orders".into(),
        quoting: Quoting::default(),
    }
}

pub(super) fn user_sql(text: &str) -> UserSql {
    UserSql::new(text.to_owned(), MySql.syntax())
}

pub(super) fn hook(text: &str) -> Statement {
    Statement {
        sql: user_sql(text),
        role: Role::Ordinary,
        only_reads: false,
        index_names: vec![],
    }
}
