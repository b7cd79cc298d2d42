//! A dialect that shares no operation with Pebble's. It has an interface of its own, and implements theirs.

use pebble_opt::ir::definition::{
    ANY_TYPE, Attachment, BuiltinType, DictionaryArrayAttr, I1, I64Attr, Optional, RegionShape,
    StringAttr, SymbolAttr, TypeAttr,
};
use pebble_opt::ir::interfaces::{
    Branch, Call, Callable, Extension, Inlinable, Loop, MemoryAccess, RegionFlow, Slot,
    Speculatable, Target, ValueShape,
};
use pebble_opt::ir::meaning::{Shape, Shapes};
use pebble_opt::ir::text::OpSyntax;
use pebble_opt::ir::{Dimension, define_interface};
use pebble_opt::prelude::*;

/// What an operation costs.
pub struct Cost(pub fn(&Module, Op) -> u64);
define_interface!(Cost);

define_op! {
    /// A function. It has no check of its own.
    pub struct Def = "toy.def" {
        attributes { sym_name("sym_name"): StringAttr, function_type("function_type"): TypeAttr }
        options {
            sym_visibility("sym_visibility"): Optional<StringAttr>,
            arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
            res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
        }
        regions { body: one(RegionShape::Any) }
        .traits(&[Traits::FUNCTION, Traits::SYMBOL, Traits::ISOLATED])
        .syntax(OpSyntax::FUNCTION)
        .interfaces(&[&Callable::new().jump(|b, block, values| Some(b.create(Goto::new(values, block))))])
    }
}

define_op! {
    /// Returns.
    pub struct Give = "toy.give" {
        operands { values: many(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR, Traits::RETURN_LIKE])
        .effects(Effects::None)
        .format("attr-dict ($values^ `:` type($values))?")
    }
}

define_op! {
    /// Calls a function, whose types may differ from its own.
    pub struct Run = "toy.run" {
        operands { arguments: many(ANY_TYPE) }
        results { results: many(ANY_TYPE) }
        attributes { callee("callee"): SymbolAttr }
        .format("$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $results)")
        .interfaces(&[&Call::new(|m, op| Some(Run(op).callee(m))).cast(|b, value, ty| Some(b.value(As::new(value).result(ty))))])
    }
}

define_op! {
    /// The same value in another type.
    pub struct As = "toy.as" {
        operands { input: one(ANY_TYPE) }
        results { result: one(ANY_TYPE) }
        .effects(Effects::None)
        .format("$input attr-dict `:` type($input) `to` type($result)")
    }
}

define_op! {
    /// Branches.
    pub struct Goto = "toy.goto" {
        operands { values: many(ANY_TYPE) }
        successors { to: one }
        .traits(&[Traits::TERMINATOR])
        .format("$to (`(` $values^ `:` type($values) `)`)? attr-dict")
        .successor_operands(|m, op, _| 0..m.operands(op).len())
        .interfaces(&[&Branch::ANY])
    }
}

define_op! {
    /// Branches one of two ways. It does not say what it passes, so its successors get no new argument.
    pub struct Fork = "toy.fork" {
        operands { condition: one(I1) }
        successors { yes: one, no: one }
        .traits(&[Traits::TERMINATOR])
        .format("$condition `,` $yes `,` $no attr-dict")
    }
}

define_op! {
    /// Runs its body some number of times, with values that it carries.
    pub struct Repeat = "toy.repeat" {
        operands { inits: many(ANY_TYPE) }
        results { results: many(ANY_TYPE) }
        attributes { times("times"): I64Attr }
        regions { body: one(RegionShape::OneBlock) }
        .effects(Effects::OfRegions)
        .interfaces(&[&Loop::ALL_REGIONS, &Cost(|m, op| Repeat(op).times(m) as u64), &REPEAT_FLOW])
    }
}

const REPEAT_FLOW: RegionFlow = RegionFlow::new(|m, _, from, _| {
    [Target::Region(0), Target::Results]
        .into_iter()
        .map(|it| (it, 0..m.operands(from).len()))
        .collect()
})
.extension(Extension::Carried);

define_op! {
    /// A variable.
    pub struct Cell = "toy.cell" {
        results { result: one(ANY_TYPE) }
        .format("attr-dict `:` type($result)")
        .interfaces(&[&Slot::new(|b, ty| Some(b.value(Fresh::new().result(ty))))])
    }
}

define_op! {
    /// What a variable starts as.
    pub struct Fresh = "toy.fresh" {
        results { result: one(ANY_TYPE) }
        .effects(Effects::None)
        .format("attr-dict `:` type($result)")
    }
}

define_op! {
    /// Reads a variable.
    pub struct Get = "toy.get" {
        operands { cell: one(same_as("result")) }
        results { result: one(ANY_TYPE) }
        .format("$cell attr-dict `:` type($result)")
        .interfaces(&[&MemoryAccess::LOAD])
    }
}

define_op! {
    /// Writes a variable.
    pub struct Put = "toy.put" {
        operands { value: one(ANY_TYPE), cell: one(same_as("value")) }
        .format("$value `,` $cell attr-dict `:` type($value)")
        .interfaces(&[&MemoryAccess::STORE])
    }
}

define_op! {
    /// Has no meaning, and so must say that it is safe anywhere.
    pub struct Mix = "toy.mix" {
        operands { left: one(ANY_TYPE), right: one(same_as("left")) }
        results { result: one(same_as("left")) }
        .effects(Effects::None)
        .format("$left `,` $right attr-dict `:` type($left)")
        .interfaces(&[&Speculatable::ALWAYS, &Cost(|_, _| 2)])
    }
}

define_op! {
    /// A square root, which is exported as an intrinsic.
    pub struct Root = "toy.root" {
        operands { input: one(ANY_TYPE) }
        results { result: one(same_as("input")) }
        options { rounding("rounding"): Optional<I64Attr> }
        .format("$input attr-dict `:` type($input)")
        .interfaces(&[&llvm::Export::new(llvm::Form::Intrinsic(&[0])).named("sqrt")])
    }
}

fn tensor_shape(shapes: &Shapes<'_>, ty: Type) -> Option<Shape> {
    let &[Dimension::Fixed(length)] = shapes.shape(ty)? else { return None };
    Some(Shape::vector(
        shapes.of(shapes.element_type(ty))?.element_sort()?,
        length.try_into().ok()?,
    ))
}

pub static TOY: Dialect = Dialect::new("toy")
    .ops(&[
        Def::DEFINITION,
        Give::DEFINITION,
        Run::DEFINITION,
        As::DEFINITION,
        Goto::DEFINITION,
        Fork::DEFINITION,
        Repeat::DEFINITION,
        Cell::DEFINITION,
        Fresh::DEFINITION,
        Get::DEFINITION,
        Put::DEFINITION,
        Mix::DEFINITION,
        Root::DEFINITION,
    ])
    .attachments(&[
        Attachment::own_ops(&Inlinable::ALWAYS),
        Attachment::ops(&[arith::MulI::DEFINITION], &Cost(|_, _| 3)),
        Attachment::builtin_type(BuiltinType::Tensor, &ValueShape::new(tensor_shape)),
    ]);
