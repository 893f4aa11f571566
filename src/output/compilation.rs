//! What a compile hands over to be written.

use crate::emit::Emitted;
use crate::manifest::Manifest;
use crate::options::Options;
use crate::select::Selection;

/// The scripts of one compile, and what they were made from.
#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub manifest: &'a Manifest,
    pub selection: &'a Selection,
    pub options: &'a Options,
    /// Each after those that it has to wait for.
    pub scripts: &'a [Emitted],
}
