//! A screen: one statement that proves which of a relation's data tests pass.

use std::sync::Arc;

use super::{QueryComment, Setting, UserSql};
use crate::sql::Suspects;

#[derive(Debug)]
pub struct Screen<'a> {
    /// What the tests read, for messages.
    pub name: String,
    /// Never empty. Their suspects are rows of one relation.
    pub tests: Vec<&'a ScreenedTest>,
    /// The relation is not known to be a view.
    pub may_have_constraints: bool,
    pub session: &'a [Setting],
    pub query_comment: Option<&'a QueryComment>,
}

/// A test whose script does nothing but pass, if its query gives no rows.
#[derive(Debug)]
pub struct ScreenedTest {
    pub query: UserSql,
    pub suspects: Arc<Suspects>,
}
