//! Adds the runtime's code to a module.

use pebble_dialects::llvm::{self, Call, Func, Trap, Zero};
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{
    Block, Builder, Diagnostic, InsertPoint, Module, Op, OpParts, SymbolTable, Type, ValueMap,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::c_library::{is_declaration, namesakes};
use super::rename::rename;

const SOURCE: &str = include_str!("runtime.mlir");
/// The functions of MLIR's runner. They may use the symbols of [`SOURCE`].
const RUNNER: &[&str] = &[include_str!("printing.mlir"), include_str!("memrefs.mlir")];
const ENTRY: &str = "pebble_main";

/// Adds the runtime and `main` to a module that has been lowered to the `llvm` dialect, so that it needs
/// only the C library.
///
/// It also defines the printing functions of MLIR's runner that the module declares.
///
/// If the module defines a runtime function itself, that definition is kept. Its `main` is kept too
/// if it has no `pebble_main`. A definition whose name is special to LLVM or the C library is
/// renamed.
///
/// # Errors
/// If the module has no entry point, or declares a runtime function with the wrong type. The module
/// is then unchanged.
pub fn link(module: &mut Module) -> Result<(), Diagnostic> {
    let symbols = SymbolTable::new(module, module.root());
    let runtime = runtime_for(module, &symbols)?;
    let has_entry = symbols.get(module.name(ENTRY)).is_some();
    if !has_entry
        && symbols.get(module.name("main")).is_none_or(|main| is_declaration(module, main))
    {
        let error = Diagnostic::error(
            module.location(module.root()),
            "there is no '@pebble_main' for the runtime to call",
        );
        return Err(error.note("a program starts at 'func.func @pebble_main() -> i64'"));
    }
    let (mut imports, mut replaced) = (Vec::new(), Vec::new());
    let mut displaced = namesakes(module);
    for ours in runtime.ops(runtime.body()) {
        let name = runtime.symbol_name(ours).expect("the runtime holds only symbols");
        if !has_entry && matches!(&*module.text(name), ENTRY | "main") {
            continue;
        }
        match symbols.get(name) {
            None => {}
            Some(theirs)
                if is_declaration(module, theirs) || module.bytes(name).starts_with(b"pebble_") =>
            {
                check_type(module, theirs, &runtime, ours)?;
                if !is_declaration(module, theirs) || is_declaration(&runtime, ours) {
                    continue;
                }
                replaced.push(theirs);
            }
            Some(theirs) if displaced.contains(&theirs) => {}
            Some(theirs) => displaced.push(theirs),
        }
        imports.push(ours);
    }
    rename(module, &displaced);
    flush_before_aborting(module);
    replaced.into_iter().for_each(|op| module.erase_op(op));
    for op in imports {
        import(module, &runtime, op, InsertPoint::End(module.body()), &mut Copies::default());
    }
    Ok(())
}

/// Parses the runtime, keeping only those functions of MLIR's runner that `module` declares and
/// their dependencies.
fn runtime_for(module: &Module, symbols: &SymbolTable) -> Result<Module, Diagnostic> {
    let options = ParseOptions::new().file_name("<runtime>");
    let mut runtime =
        text::parse_with(module.context(), [&[SOURCE], RUNNER].concat().concat(), &options)?;
    let all: Vec<Op> = runtime.ops(runtime.body()).collect();
    let is_always_there = |&op: &Op| {
        runtime.source_offset(runtime.location(op)).is_some_and(|(_, at)| at < SOURCE.len())
    };
    let is_declared = |&op: &Op| {
        let theirs = runtime.symbol_name(op).and_then(|name| symbols.get(name));
        theirs.is_some_and(|theirs| {
            is_declaration(module, theirs)
                && !is_declaration(&runtime, op)
                && module.attr(theirs, "function_type") == runtime.attr(op, "function_type")
        })
    };
    let ours = SymbolTable::new(&runtime, runtime.root());
    let mut pending: Vec<Op> =
        all.iter().copied().filter(|op| is_always_there(op) || is_declared(op)).collect();
    let mut needed = FxHashSet::default();
    while let Some(op) = pending.pop() {
        if needed.insert(op) {
            let properties = runtime.walk(op).flat_map(|it| runtime.stored_properties(it));
            pending.extend(properties.filter_map(|&it| ours.get(runtime.as_symbol(it?)?)));
        }
    }
    all.into_iter().filter(|op| !needed.contains(op)).for_each(|op| runtime.erase_op(op));
    Ok(runtime)
}

fn check_type(module: &Module, theirs: Op, runtime: &Module, ours: Op) -> Result<(), Diagnostic> {
    if !module.is::<Func>(theirs) {
        let error = module.op_error(theirs, "must be an 'llvm.func' to be linked with the runtime");
        return Err(error.note("lower the module first, with --convert-pebble-to-llvm"));
    }
    match runtime.attr(ours, "function_type") {
        needed if needed == module.attr(theirs, "function_type") => Ok(()),
        Some(needed) => {
            let needed = module.show_attr(needed);
            Err(module.op_error(
                theirs,
                format!("must have the type '{needed}' to be linked with the runtime"),
            ))
        }
        None => Err(module.op_error(theirs, "has a name that is reserved for the runtime")),
    }
}

/// Inserts an `fflush` before each `abort` and trap instruction. Neither flushes standard output,
/// so buffered output would be lost.
fn flush_before_aborting(module: &mut Module) {
    let (abort, fflush) = (module.name("abort"), module.name("fflush"));
    let aborts = |&op: &Op| {
        module.is::<Trap>(op)
            || module.cast::<Call>(op).is_some_and(|call| call.callee(module) == Some(abort))
    };
    for op in module.walk(module.root()).filter(aborts).collect::<Vec<_>>() {
        let b = &mut Builder::before(module, op);
        let all_streams = b.value(Zero::new().result(llvm::ptr_type(b)));
        llvm::call(b, fflush, &[all_streams], Some(Type::I32));
    }
}

#[derive(Default)]
struct Copies {
    values: ValueMap,
    blocks: FxHashMap<Block, Block>,
}

/// Copies `op` from the module `from`, which must have the same context, and in whose text each
/// value must be defined before its uses.
fn import(module: &mut Module, from: &Module, op: Op, point: InsertPoint, copies: &mut Copies) {
    let regions: Vec<_> = from.regions(op).iter().map(|_| module.create_region()).collect();
    for (&original, &region) in from.regions(op).iter().zip(&regions) {
        for block in from.blocks(original) {
            let copy = module.append_block(region, &from.argument_types(block).collect::<Vec<_>>());
            copies.blocks.insert(block, copy);
            copies.values.extend(from.arguments(block).iter().zip(module.arguments(copy)));
        }
    }
    for block in from.child_blocks(op) {
        let end = InsertPoint::End(copies.blocks[&block]);
        from.ops(block).for_each(|nested| import(module, from, nested, end, copies));
    }
    let parts = OpParts {
        operands: &from.operands(op).iter().map(|value| copies.values[value]).collect::<Vec<_>>(),
        result_types: &from.result_types(op).collect::<Vec<_>>(),
        properties: from.stored_properties(op),
        attributes: from.attributes(op),
        successors: &from
            .successors(op)
            .iter()
            .map(|block| copies.blocks[block])
            .collect::<Vec<_>>(),
        regions: &regions,
        ..OpParts::new(from.op_name(op), from.location(op))
    };
    let copy = module.create_op(&parts, Some(point));
    copies.values.extend(from.results(op).iter().zip(module.results(copy).iter()));
}
