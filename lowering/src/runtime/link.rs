//! Adds the runtime's code to a module.

use pebble_dialects::llvm::{self, Call, Func, Trap, Zero};
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{
    Block, Builder, Diagnostic, InsertPoint, Module, Name, Op, OpParts, SymbolTable, Type, ValueMap,
};
use rustc_hash::FxHashMap;

const SOURCE: &str = include_str!("runtime.mlir");
const ENTRY: &str = "pebble_main";

/// Functions that LLVM or the C library may call behind the program's back.
const IMPLICITLY_CALLED: &[&str] = &[
    "bcmp", "calloc", "fmax", "fmaxf", "fmin", "fminf", "fmod", "fmodf", "free", "malloc",
    "memcmp", "memcpy", "memmove", "memset", "puts", "realloc", "strlen",
];

/// Adds the runtime and `main` to a module that has been lowered to the `llvm` dialect, so that it needs
/// only the C library.
///
/// A function of the runtime that the module defines itself is kept, and so is its `main` if it has no
/// `pebble_main`. A definition that would take the place of one of the C library's is renamed.
///
/// # Errors
/// If the module has no entry point, or declares one of these functions with another type. It is then
/// unchanged.
pub fn link(module: &mut Module) -> Result<(), Diagnostic> {
    let runtime =
        text::parse_with(module.context(), SOURCE, &ParseOptions::new().file_name("<runtime>"))?;
    let symbols = SymbolTable::new(module, module.root());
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
    let defined =
        |name: &&str| symbols.get(module.name(name)).filter(|&op| !is_declaration(module, op));
    let mut displaced: Vec<Op> = IMPLICITLY_CALLED.iter().filter_map(defined).collect();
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
            Some(theirs) => displaced.push(theirs),
        }
        imports.push(ours);
    }
    rename(module, &symbols, &displaced);
    if symbols.get(module.name("abort")).is_none_or(|abort| is_declaration(module, abort)) {
        flush_before_aborting(module);
    }
    replaced.into_iter().for_each(|op| module.erase_op(op));
    for op in imports {
        import(module, &runtime, op, InsertPoint::End(module.body()), &mut Copies::default());
    }
    Ok(())
}

fn is_declaration(module: &Module, op: Op) -> bool {
    module.attr(op, "function_type").is_some() && module.child_blocks(op).next().is_none()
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
        None => Err(module.op_error(theirs, "has a name that the runtime keeps for itself")),
    }
}

/// Gives each of `definitions` a name that is free, and updates their uses.
fn rename(module: &mut Module, symbols: &SymbolTable, definitions: &[Op]) {
    let mut renamed = FxHashMap::<Name, Name>::default();
    for &op in definitions {
        let old = module.symbol_name(op).expect("it is in the symbol table");
        let mut candidates =
            (1..).map(|number| module.name(format!("{}.{number}", module.text(old))));
        let new =
            candidates.find(|&name| symbols.get(name).is_none()).expect("names do not run out");
        module.set_attr(op, "sym_name", Some(module.string_attr(module.bytes(new))));
        renamed.insert(old, new);
    }
    if renamed.is_empty() {
        return;
    }
    for op in module.walk(module.root()).collect::<Vec<_>>() {
        for property in ["callee", "global_name", "personality"] {
            let used = module.attr(op, property).and_then(|used| module.as_symbol(used));
            if let Some(&new) = used.and_then(|used| renamed.get(&used)) {
                module.set_attr(op, property, Some(module.symbol_attr(new)));
            }
        }
    }
}

/// Neither `abort` nor a trap instruction flushes standard output, so what was printed would be lost.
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

/// Copies `op` from a module with the same context, in whose text each value is defined before its uses.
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
