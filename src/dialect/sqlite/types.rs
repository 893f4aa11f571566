//! SQLite's rules for types.

use crate::sql::Typing;

#[derive(Debug)]
pub(super) struct Types;

impl Typing for Types {}
