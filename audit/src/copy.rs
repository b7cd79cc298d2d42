//! Builds and runs an instrumented `pebble-check` in `target/audit`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::hook::{REACHED, VARIABLE};
use crate::source::{self, checkout};

/// The path by which a site calls the hook.
pub const HOOK: &str = "pebble_dialects::hook::hook";
const HOOK_HOME: &str = "dialects/src/lib.rs";

/// A compile error: its file, byte offset and message.
pub type Rejection = (String, usize, String);

fn folder() -> PathBuf {
    checkout().join("target/audit")
}

pub fn checker() -> PathBuf {
    folder().join("target/release/pebble-check")
}

/// Builds a copy of the checkout in which each (path, text) of `edited` replaces that file.
pub fn build(edited: &[(&str, String)]) -> Result<Vec<Rejection>> {
    for path in source::files()? {
        let mut bytes = match edited.iter().find(|it| it.0 == path) {
            Some((_, text)) => text.clone().into_bytes(),
            None => fs::read(checkout().join(&path))?,
        };
        if path == HOOK_HOME {
            let hook = include_str!("hook.rs");
            bytes.extend(
                format!("extern crate self as pebble_dialects;\npub mod hook {{\n{hook}}}\n")
                    .bytes(),
            );
        }
        // Write only changed files, since Cargo rebuilds anything with a new timestamp.
        let copy = folder().join(&path);
        if fs::read(&copy).ok().as_ref() != Some(&bytes) {
            fs::create_dir_all(copy.parent().context("a file is in a folder")?)?;
            fs::write(copy, bytes)?;
        }
    }
    let built = Command::new(env!("CARGO"))
        .args(["build", "--release", "--bin=pebble-check", "--message-format=json"])
        .arg("--target-dir=target")
        // These crates contain the hooks, and would take long to optimize fully.
        .args(
            ["dialects", "lowering", "opt"]
                .map(|it| format!("--config=profile.release.package.pebble-{it}.opt-level=1")),
        )
        .envs([
            ("CARGO_PROFILE_RELEASE_LTO", "false"),
            ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16"),
        ])
        .current_dir(folder())
        .output()?;
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    let rejections: Vec<_> =
        messages.flatten().filter_map(|it| rejection(&it["message"])).collect();
    let log = String::from_utf8_lossy(&built.stderr);
    anyhow::ensure!(built.status.success() || !rejections.is_empty(), "{log}");
    Ok(rejections)
}

fn rejection(message: &Value) -> Option<Rejection> {
    (message["level"] == "error").then_some(())?;
    let span = message["spans"].as_array()?.iter().find(|it| it["is_primary"] == true)?;
    let (file, offset) = (span["file_name"].as_str()?, span["byte_start"].as_u64()?);
    Some((file.to_owned(), offset as usize, message["rendered"].as_str()?.to_owned()))
}

/// One run of `pebble-check patterns --quick`.
pub struct Run {
    /// `None` if the checker crashed or was killed.
    pub rows: Option<Vec<Value>>,
    pub has_passed: bool,
    pub reached: BTreeSet<usize>,
}

pub fn check(filter: &str, fault: Option<usize>) -> Result<Run> {
    // A fault can make a pattern build ops forever.
    let limits = fault.map(|_| ["--cpu=200", "--data=3000000000"]);
    let output = Command::new("prlimit")
        .args(limits.into_iter().flatten())
        .arg(checker())
        .args(["patterns", "--quick", "--json", "--filter", filter])
        .envs(fault.map(|site| (VARIABLE, site.to_string())))
        .output()
        .context("cannot run prlimit")?;
    let log = String::from_utf8_lossy(&output.stderr);
    let table = serde_json::from_slice::<Value>(&output.stdout).ok();
    Ok(Run {
        rows: table.and_then(|table| table["patterns"].as_array().cloned()),
        has_passed: output.status.success(),
        reached: log.lines().filter_map(|line| line.strip_prefix(REACHED)?.parse().ok()).collect(),
    })
}

/// Checks all patterns with no fault enabled, which must pass.
pub fn check_unchanged() -> Result<Run> {
    let run = check("", None)?;
    anyhow::ensure!(run.has_passed, "`pebble-check patterns --quick` fails as it is");
    Ok(run)
}
