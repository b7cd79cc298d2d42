//! `pebble-opt` as a library, for building a tool that also has your own dialects and passes.

mod expectations;
mod flags;
mod grouping;
mod listings;
mod overwriting;
mod session;
mod timing;
mod tracing;
mod validation;

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use flags::Flags;
use pebble_conversion::{PassSetup, Pipeline, Registry};
use pebble_ir::{Context, Diagnostic};
use session::Session;

use crate::cli;

/// Runs a tool like `pebble-opt` on this process's arguments. The tool is called `name`, and uses
/// `registry` instead of the default [`registry`](crate::registry).
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     let registry = pebble_opt::registry(); // .dialect(&MY_DIALECT).pass(MY_PASS)
///     pebble_opt::opt_main("my-opt", &registry)
/// }
/// ```
pub fn opt_main(name: &'static str, registry: &Registry) -> ExitCode {
    let flags = match Flags::read(name, registry, std::env::args_os()) {
        Ok(flags) => flags,
        Err(message) => {
            let _ = message.print();
            return ExitCode::from(u8::from(message.use_stderr()));
        }
    };
    let context = registry.context();
    let succeeded = run(&flags, registry, &context).unwrap_or_else(|error| {
        cli::report(&context, [&error]);
        false
    });
    // The process is about to exit, which frees a large input faster than dropping it would.
    std::mem::forget(context);
    ExitCode::from(u8::from(!succeeded))
}

/// Returns whether the run succeeded. Errors in the input have already been reported.
fn run(flags: &Flags, registry: &Registry, context: &Arc<Context>) -> Result<bool, Diagnostic> {
    if let Some(listing) = listings::requested(flags, registry, context) {
        return cli::print(&listing).map(|()| true);
    }
    if flags.mlir_disable_threading {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
        pool.build_global().map_err(|cause| cli::error(cause.to_string()))?;
    }
    for name in flags.mlir_print_ir_before.iter().chain(&flags.mlir_print_ir_after) {
        registry.find_pass(name)?;
    }
    // Cache the files that passes read: a pass may be built twice, but a pipe can be read only
    // once.
    let texts = RefCell::new(BTreeMap::<String, String>::new());
    let read_file = |path: &str| match texts.borrow_mut().entry(path.to_owned()) {
        Entry::Occupied(known) => Ok(known.get().clone()),
        Entry::Vacant(place) => match crate::pdll::read_rules(context, path.as_ref()) {
            Ok(input) => Ok(place.insert(input.text).clone()),
            Err(error) => Err(error.message),
        },
    };
    let mut setup = PassSetup::new(registry, context);
    setup.index_width = flags.index_bitwidth.unwrap_or(setup.index_width);
    setup.read_file = &read_file;
    let usual = pipeline(flags, &setup)?;
    overwriting::refuse(flags, texts.borrow().keys().map(Path::new))?;
    let for_width = |index_width| {
        let mut setup = setup;
        setup.index_width = index_width;
        pipeline(flags, &setup)
    };
    Session::new(flags, context, &usual, &for_width).run()
}

fn pipeline(flags: &Flags, setup: &PassSetup<'_>) -> Result<Pipeline, Diagnostic> {
    let mut pipeline = match &flags.pass_pipeline {
        Some(text) => Pipeline::parse(text, setup)?,
        None => Pipeline::default(),
    };
    for (name, options) in &flags.passes {
        pipeline.add_named(name, options, setup)?;
    }
    if let (Some(flag), Some(option)) = (flags.index_bitwidth, pipeline.index_width())
        && flag != option
    {
        return Err(cli::error(format!(
            "a pipeline has one width of 'index', but --index-bitwidth gives {flag} and a pass gives {option}"
        )));
    }
    Ok(pipeline)
}
