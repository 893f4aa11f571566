//! A SQL function to make.

use super::UserSql;
use super::spec::Function;

#[derive(Debug)]
pub struct FunctionDefinition {
    pub signature: Function,
    /// One statement or expression, or on some engines several statements.
    pub body: Vec<UserSql>,
    pub description: Option<String>,
}
