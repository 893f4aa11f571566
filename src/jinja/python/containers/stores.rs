//! Whether a template has stored anything in a lazy copy, at any depth.
//!
//! Until it has, the copy holds only what all renders share. So a search for the render's own values
//! can pass over it, however much of it has been read.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Debug)]
pub(super) struct Stores {
    has_any: AtomicBool,
    /// Those of the copy that this one is an item of.
    outer: Option<Arc<Self>>,
}

impl Stores {
    pub fn within(outer: Option<&Arc<Self>>) -> Arc<Self> {
        Arc::new(Self {
            has_any: AtomicBool::new(false),
            outer: outer.cloned(),
        })
    }

    pub fn note(&self) {
        if !self.has_any.swap(true, Relaxed)
            && let Some(outer) = &self.outer
        {
            outer.note();
        }
    }

    pub fn has_any(&self) -> bool {
        self.has_any.load(Relaxed)
    }
}
