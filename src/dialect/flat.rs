//! Shared by engines with no IF.
