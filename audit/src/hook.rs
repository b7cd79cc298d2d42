//! The hook that each instrumented site calls in the copy of the checkout.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// The environment variable that selects the site whose fault is enabled.
pub const VARIABLE: &str = "PEBBLE_FAULT";
/// The prefix of the line written to standard error when a site first runs.
pub const REACHED: &str = "reached ";

/// Records that `site` ran, and returns whether its fault is enabled.
pub fn hook(site: u16) -> bool {
    static SEEN: [AtomicBool; 1 << 16] = [const { AtomicBool::new(false) }; 1 << 16];
    static PLANTED: LazyLock<Option<u16>> =
        LazyLock::new(|| std::env::var(VARIABLE).ok()?.parse().ok());
    let seen = &SEEN[usize::from(site)];
    if !seen.load(Ordering::Relaxed) {
        seen.store(true, Ordering::Relaxed);
        eprintln!("{REACHED}{site}");
    }
    *PLANTED == Some(site)
}
