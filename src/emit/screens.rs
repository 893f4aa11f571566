//! Screens: statements that prove cheaply which of a relation's data tests pass.

use super::Emitted;
use crate::dialect::Script;
use crate::manifest::{Manifest, NodeId};
use crate::select::Selection;

/// A run sends it before its tests, and then need not send those that it has proved to pass.
#[derive(Debug)]
pub struct Screen {
    /// In the order of the run. They all wait for the same scripts.
    pub tests: Vec<NodeId>,
    /// One unit of one statement, which only reads.
    pub script: Script,
}

/// The screens of a run, in the order of their first tests. No test is in two.
pub fn screens(_: &Manifest, _: &Selection, _: &[Emitted]) -> Vec<Screen> {
    vec![]
}
