//! A program may define any function that LLVM knows from the C library.

use crate::support::output_of;

/// Linking renames each one, so that LLVM cannot take it for the library's.
pub fn all_are_renamed() {
    let listing = output_of("llvm-tli-checker-22", &["--dump-tli", "--triple=x86_64-linux"], "");
    let names: Vec<_> =
        listing.lines().skip(1).filter_map(|line| line.split('\'').nth(1)).collect();
    assert!(names.contains(&"sqrt"), "{listing}");
    let define = |name: &&str| format!("llvm.func @\"{name}\"() {{ llvm.return }}\n");
    let program: String = names.iter().chain(&["main"]).map(define).collect();
    let linked = output_of("pebble-opt", &["--link-pebble-runtime"], program).replace('"', "");
    let kept: Vec<_> =
        names.iter().filter(|name| !linked.contains(&format!("@{name}.1("))).collect();
    assert!(kept.is_empty(), "{kept:?}");
}
