//! Directives for the linker and the loader: comdats, constructors, linker options and module
//! flags.
//!
//! None of these is executable code. A check of two modules reports unknown if one of these
//! operations changes. The functions that they name are compared as if they were exported.

use pebble_ir::definition::{ArrayAttr, RegionShape, StringAttr};
use pebble_ir::{AttrKind, Diagnostic, Module, Name, Op, SymbolTables, Traits, define_op};

use super::attributes::{Integers, ModuleFlagList, Strings, Symbols};
use super::{ComdatKind, Filler, Func};

define_op! {
    /// Holds the selectors that globals and functions name with `comdat(@comdat::@selector)`.
    pub struct Comdat = "llvm.comdat" {
        attributes { sym_name("sym_name"): StringAttr }
        regions { body: one(RegionShape::OneBlock) }
        .traits(&[Traits::SYMBOL, Traits::SYMBOL_TABLE, Traits::NO_TERMINATOR])
        .format("symbol($sym_name) $body attr-dict")
        .verify_regions(|m, op| {
            match m.child_blocks(op).flat_map(|block| m.ops(block)).find(|&it| !m.is::<ComdatSelector>(it)) {
                Some(other) => Err(m.op_error(other, "is in an 'llvm.comdat', which holds only selectors")),
                None => Ok(()),
            }
        })
    }
}

define_op! {
    /// A group of symbols that the linker keeps or drops together, with the rule for choosing among
    /// groups of the same name.
    pub struct ComdatSelector = "llvm.comdat_selector" {
        attributes { sym_name("sym_name"): StringAttr, kind("comdat"): ComdatKind }
        .traits(&[Traits::SYMBOL])
        .format("symbol($sym_name) $comdat attr-dict")
        .opaque(&["comdat"])
    }
}

/// Checks that the `comdat` of a global or a function, if it has one, is a selector.
pub(super) fn verify_comdat(m: &Module, op: Op, tables: &SymbolTables) -> Result<(), Diagnostic> {
    let Some(comdat) = m.attr(op, "comdat") else { return Ok(()) };
    let AttrKind::SymbolRef(root, nested) = m.attr_kind(comdat) else { return Ok(()) };
    let is_selector = tables.lookup(m, op, *root).is_some_and(|outer| match **nested {
        [] => m.is::<ComdatSelector>(outer),
        // When a pass runs on one group of functions, a comdat from another group is a stand-in
        // without its selectors.
        [name] if m.is::<Comdat>(outer) => m.child_blocks(outer).next().is_none_or(|body| {
            m.first_op(body).is_none_or(|first| tables.lookup(m, first, name).is_some())
        }),
        _ => false,
    });
    if !is_selector {
        let comdat = m.show_attr(comdat);
        return Err(
            m.op_error(op, format!("names '{comdat}', which is not an 'llvm.comdat_selector'"))
        );
    }
    Ok(())
}

macro_rules! function_lists {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal, $list:literal;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            ///
            /// Each function has a priority and an entry in `data`. The entry is `#llvm.zero`, or a
            /// symbol: the function is dropped if that symbol is dropped.
            pub struct $op = $name {
                attributes {
                    functions($list): Symbols,
                    priorities("priorities"): Integers,
                    data("data"): ArrayAttr,
                }
                .format(concat!(
                    "`", $list, "` `=` $", $list, " `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"
                ))
                .verify(|m, op| verify_lists(m, op, $op(op).functions(m).len()))
                .verify_symbols(|m, op, tables| {
                    $op(op).entries(m).try_for_each(|(_, name, _)| verify_defined(m, op, tables, name))
                })
                .opaque(&[$list, "priorities", "data"])
            }
        }

        impl $op {
            /// The priority and name of each function, and the symbol that it depends on.
            pub fn entries(self, m: &Module) -> impl Iterator<Item = (u32, Name, Option<Name>)> {
                let rows = self.priorities(m).iter().zip(self.functions(m)).zip(self.data(m));
                rows.filter_map(|((&priority, &function), &data)| {
                    Some((m.as_int(priority)?.to_u64()? as u32, m.as_symbol(function)?, m.as_symbol(data)))
                })
            }
        }
    )*};
}

function_lists! {
    /// Functions that run before `main`, from the lowest priority to the highest.
    GlobalCtors = "llvm.mlir.global_ctors", "ctors";
    /// Functions that run after `main`, from the highest priority to the lowest.
    GlobalDtors = "llvm.mlir.global_dtors", "dtors";
}

fn verify_lists(m: &Module, op: Op, functions: usize) -> Result<(), Diagnostic> {
    let list = |name| m.attr(op, name).and_then(|all| m.as_array(all)).unwrap_or_default();
    if list("priorities").len() != functions || list("data").len() != functions {
        return Err(
            m.op_error(op, "needs one priority and one element of 'data' for each function")
        );
    }
    let is_data = |&it: &_| m.as_symbol(it).is_some() || Filler::of(m, it) == Some(Filler::Zero);
    if !list("data").iter().all(is_data) {
        return Err(m.op_error(op, "needs a symbol or #llvm.zero for each element of 'data'"));
    }
    Ok(())
}

fn verify_defined(m: &Module, op: Op, tables: &SymbolTables, name: Name) -> Result<(), Diagnostic> {
    let why = match tables.lookup(m, op, name).filter(|&it| m.is::<Func>(it)) {
        None => "is not an 'llvm.func'",
        Some(function) if m.child_blocks(function).next().is_none() => "has no body",
        Some(_) => return Ok(()),
    };
    Err(m.op_error(op, format!("names '@{}', which {why}", m.text(name))))
}

define_op! {
    /// Options for the linker of the object file.
    pub struct LinkerOptions = "llvm.linker_options" {
        attributes { options("options"): Strings }
        .format("$options attr-dict")
        .verify(verify_in_module)
        .opaque(&["options"])
    }
}

define_op! {
    /// Settings of the whole module, each with a rule for merging it with those of other modules.
    ///
    /// ```mlir
    /// llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>]
    /// ```
    pub struct ModuleFlags = "llvm.module_flags" {
        attributes { flags("flags"): ModuleFlagList }
        .format("$flags attr-dict")
        .verify(verify_in_module)
        .opaque(&["flags"])
    }
}

fn verify_in_module(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let is_module =
        |it| m.has_traits(it, Traits::SYMBOL_TABLE) && m.has_traits(it, Traits::ISOLATED);
    if !m.parent_op(op).is_none_or(is_module) {
        return Err(m.op_error(op, "must be directly in a module"));
    }
    Ok(())
}
