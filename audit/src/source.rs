//! Finds the source files that contain patterns and folds, and positions within them.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Macro, Signature, Token};

/// Paths of helper code that only patterns and folds call, but that a text search would not find.
const HELPERS: [&str; 5] = ["/fold/", "/simplify/", "/canonicalize/", "/number.rs", "/range.rs"];

pub struct Source {
    /// The path, relative to the checkout's root.
    path: String,
    pub text: String,
    pub syntax: syn::File,
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in the workspace")
}

/// The files that git has or would add.
pub fn files() -> Result<Vec<String>> {
    let mut git = Command::new("git");
    git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    let listed = git.current_dir(checkout()).output().context("cannot run git")?;
    ensure!(listed.status.success(), "{}", String::from_utf8_lossy(&listed.stderr));
    let listed = String::from_utf8(listed.stdout)?;
    let paths = listed.split_terminator('\0').filter(|path| checkout().join(path).is_file());
    Ok(paths.map(str::to_owned).collect())
}

/// Returns each file of the dialects and their lowerings that may contain a pattern or fold.
pub fn rewriting() -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for path in files()? {
        if path.ends_with(".rs")
            && ["dialects/src/", "lowering/src/"].iter().any(|it| path.starts_with(it))
        {
            let text = std::fs::read_to_string(checkout().join(&path))?;
            if ["Folder<", "Rewriter<", "Pattern::"].iter().any(|it| text.contains(it))
                || HELPERS.iter().any(|it| path.contains(it))
            {
                sources.push(Source::new(path, text)?);
            }
        }
    }
    Ok(sources)
}

impl Source {
    pub fn new(path: String, text: String) -> Result<Source> {
        let syntax = syn::parse_file(&text).with_context(|| format!("cannot parse {path}"))?;
        Ok(Source { path, text, syntax })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// Returns the number and text of the line that contains the byte `offset`.
    pub fn line(&self, offset: usize) -> (usize, &str) {
        let index = self.text[..offset].matches('\n').count();
        (index + 1, self.text.lines().nth(index).unwrap_or_default().trim())
    }
}

pub fn range(node: &impl Spanned) -> Range<usize> {
    node.span().byte_range()
}

/// The items of a `vec![]`, which is how most patterns are listed.
pub fn items(call: &Macro) -> Punctuated<Expr, Token![,]> {
    let is_list = call.path.is_ident("vec") || call.path.is_ident("smallvec");
    call.parse_body_with(Punctuated::parse_terminated).ok().filter(|_| is_list).unwrap_or_default()
}

/// Whether hooks can be inserted into a function. A `const fn` cannot call one.
pub fn takes_hooks(signature: &Signature) -> bool {
    signature.constness.is_none()
}
