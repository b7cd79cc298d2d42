//! What each site of the copy calls.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// Names the site whose fault is on.
pub const VARIABLE: &str = "PEBBLE_FAULT";
/// Starts the line on standard error that tells of a site's first run.
pub const REACHED: &str = "reached ";

/// Notes that `site` ran, and tells whether its fault is on.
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
