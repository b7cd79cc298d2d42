//! Runs a module's constructors and destructors around its entry function, as a loader does.

use pebble_dialects::func;
use pebble_dialects::llvm::{self, GlobalCtors, GlobalDtors};
use pebble_ir::{Builder, Module, Name, Op, SymbolTable, Value};

/// Returns a copy of `module` with a new function that calls the constructors, `entry` and the
/// destructors, and that function's name. Returns `None` if there are no constructors or
/// destructors.
pub(super) fn surround(module: &Module, entry: Op) -> Option<(Module, String)> {
    let before = in_order(module, |op| Some(module.cast::<GlobalCtors>(op)?.entries(module)));
    let after = in_order(module, |op| Some(module.cast::<GlobalDtors>(op)?.entries(module)));
    if before.is_empty() && after.is_empty() {
        return None;
    }
    let (callee, symbols) = (module.symbol_name(entry)?, SymbolTable::new(module, module.root()));
    let mut names = (1..).map(|number| format!("{}.{number}", module.text(callee)));
    let name = names.find(|name| symbols.get(module.name(name)).is_none())?;
    let inputs: Vec<_> = module.argument_types(module.child_blocks(entry).next()?).collect();
    let (own, ty) = (module.name(&name), module.as_type(module.attr(entry, "function_type")?)?);
    let lowered = module.cast::<llvm::Func>(entry);

    let mut copy = module.clone();
    let mut b = Builder::at_end(&mut copy, module.body());
    b.use_location(module.location(entry));
    let function = b.create(if lowered.is_some() {
        llvm::Func::new(own, ty)
    } else {
        func::Func::new(own, ty)
    });
    let block = b.append_block(b.region(function, 0), &inputs);
    let arguments = b.arguments(block).to_vec();
    let call = match lowered {
        Some(lowered) => llvm::Call::new(&arguments, &[], callee)
            .with("CConv", lowered.convention(module))
            .results(lowered.function_type(module).result.as_slice()),
        None => func::Call::new(&arguments, callee).results(module.signature_of(entry)?.1),
    };
    b.go_to_end(block);
    before.into_iter().for_each(|name| _ = llvm::call(&mut b, name, &[], None));
    let call = b.create(call);
    after.into_iter().rev().for_each(|name| _ = llvm::call(&mut b, name, &[], None));
    let results: Vec<Value> = b.results(call).iter().collect();
    b.create(match lowered {
        Some(_) => llvm::Return::new(results.first().copied()),
        None => func::Return::new(&results),
    });
    Some((copy, name))
}

/// Returns the functions that `list` finds in the module's top-level ops, by increasing priority.
fn in_order<Entries: Iterator<Item = (u32, Name, Option<Name>)>>(
    module: &Module,
    list: impl Fn(Op) -> Option<Entries>,
) -> Vec<Name> {
    let mut entries: Vec<_> = module.ops(module.body()).filter_map(list).flatten().collect();
    entries.sort_by_key(|entry| entry.0);
    entries.into_iter().map(|entry| entry.1).collect()
}
