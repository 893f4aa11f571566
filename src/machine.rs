//! How a compile uses the machine's cores and memory.

use std::sync::atomic::{AtomicBool, Ordering};

/// The most items that one thread takes from a parallel loop at a time. Left to itself, rayon hands
/// out a quarter of a list, and the thread that gets the costly quarter finishes alone.
pub const ITEMS_PER_TASK: usize = 8;

/// With fewer files than this, a project leaves much of each huge page unused.
const FILES_FOR_HUGE_PAGES: usize = 400;

static HOLDS_BACK_HUGE_PAGES: AtomicBool = AtomicBool::new(false);

/// The allocator asks for huge pages, each of which is cleared and counted whole. This keeps the
/// process on small ones until [`expect_files`] finds the project large.
pub fn start_with_small_pages() {
    HOLDS_BACK_HUGE_PAGES.store(switch_huge_pages(false), Ordering::Relaxed);
}

pub fn expect_files(count: usize) {
    if count >= FILES_FOR_HUGE_PAGES && HOLDS_BACK_HUGE_PAGES.swap(false, Ordering::Relaxed) {
        switch_huge_pages(true);
    }
}

/// Whether that changed anything.
/// <https://man7.org/linux/man-pages/man2/PR_SET_THP_DISABLE.2const.html>
#[cfg(target_os = "linux")]
fn switch_huge_pages(on: bool) -> bool {
    use rustix::thread::{disable_transparent_huge_pages, transparent_huge_pages_are_disabled};
    transparent_huge_pages_are_disabled() == Ok(on) && disable_transparent_huge_pages(!on).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn switch_huge_pages(_on: bool) -> bool {
    false
}
