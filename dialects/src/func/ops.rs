//! The operations of `func`, with their verifiers.

use pebble_ir::definition::{
    ANY_TYPE, AttrForm, DictionaryArrayAttr, Effects, Optional, RegionShape, StringAttr,
    SymbolAttr, TypeRule, UnitAttr,
};
use pebble_ir::interfaces::{self, Callable};
use pebble_ir::meaning::{Core, FunctionDefinition, Promises, Val};
use pebble_ir::{
    Attr, Block, Builder, Diagnostic, Module, Name, Op, OpKind, SymbolTables, Traits, Type,
    define_op, define_property,
};

use super::syntax;
use crate::cf;
use crate::llvm::parameters::around_call;
use crate::llvm::{inlining, parameters, symbol_attributes};

const FUNCTION: TypeRule =
    TypeRule::new("a function type", |cx, ty| cx.function_signature(ty).is_some());

define_property! {
    /// A function type.
    pub struct FunctionTypeAttr("a function type", AttrForm::Type) -> Type
        = |cx, attr| cx.as_type(attr).filter(|&ty| cx.function_signature(ty).is_some());
}

define_op! {
    /// A function. Without a body it is a declaration, which must be `private` or `nested`.
    ///
    /// ```mlir
    /// func.func private @abort()
    /// func.func @first(%a: i32, %b: i32) -> i32 {
    ///   return %a : i32
    /// }
    /// ```
    pub struct Func = "func.func" {
        attributes {
            sym_name("sym_name"): StringAttr,
            function_type("function_type"): FunctionTypeAttr,
        }
        options {
            sym_visibility("sym_visibility"): Optional<StringAttr>,
            arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
            res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
            no_inline("no_inline"): UnitAttr,
        }
        regions { body: one(RegionShape::Any) }
        .traits(&[Traits::FUNCTION, Traits::SYMBOL, Traits::ISOLATED])
        .default_dialect("func")
        .syntax(pebble_ir::text::OpSyntax::FUNCTION)
        .verify(verify_func)
        .interfaces(&[&CALLABLE, &super::vocabulary::VOCABULARY])
        .meaning(define)
        .modelled(symbol_attributes::MODELLED)
        .descriptive(symbol_attributes::DESCRIPTIVE)
    }
}

const CALLABLE: Callable =
    Callable::new().may_inline(inlining::allows).jump(|builder, block, values| {
        builder.find_op_name(cf::Br::NAME)?;
        Some(builder.create(cf::Br::new(values, block)))
    });

/// The meaning of `func.func`. It takes into account the attributes that control the lowering to
/// `llvm`, and those that the lowering copies to the `llvm.func`.
fn define(m: &Core<'_>) {
    let function = m.op_as::<Func>();
    let (inputs, results) = function.signature(m);
    let mut definition = FunctionDefinition::new(function.body(m), inputs, results);
    definition.variadic = m.attr(function, "func.varargs") == Some(Attr::TRUE);
    if m.attr(function, "llvm.readnone").is_some() {
        definition.promises = Promises::NO_READ | Promises::NO_WRITE;
    }
    let linkage = m.attr(function, "llvm.linkage").or(m.attr(function, "linkage"));
    symbol_attributes::define_function(m, definition, linkage);
}

impl Func {
    /// Builds a public function, and returns it with its empty entry block.
    ///
    /// ```
    /// use pebble_dialects::{all, func};
    /// use pebble_ir::{Builder, Context, Module, Type};
    ///
    /// let mut module = Module::new(Context::new(all()));
    /// let body = module.body();
    /// let mut builder = Builder::at_end(&mut module, body);
    /// let (_, entry) = func::Func::define(&mut builder, "same", &[Type::I8], &[Type::I8]);
    /// builder.go_to_end(entry);
    /// let argument = builder.arguments(entry)[0];
    /// builder.create(func::Return::new(&[argument]));
    /// assert!(pebble_ir::verify(&module).is_ok());
    /// ```
    pub fn define(
        builder: &mut Builder<'_>,
        name: &str,
        inputs: &[Type],
        results: &[Type],
    ) -> (Func, Block) {
        let state = Func::new(builder.name(name), builder.function_type(inputs, results));
        let function = Func::assume(builder.create(state));
        let (body, location) = (function.body(builder), builder.current_location());
        let entry = builder.append_block(body, &[]);
        for &ty in inputs {
            builder.add_argument(entry, ty, location);
        }
        (function, entry)
    }

    /// Builds the declaration of a function that is defined elsewhere.
    pub fn declare(
        builder: &mut Builder<'_>,
        name: &str,
        inputs: &[Type],
        results: &[Type],
    ) -> Func {
        let state = Func::new(builder.name(name), builder.function_type(inputs, results));
        let private = builder.name("private");
        Func::assume(builder.create(state.with("sym_visibility", private)))
    }

    /// The argument types and the result types.
    pub fn signature(self, module: &Module) -> (&[Type], &[Type]) {
        module.function_signature(self.function_type(module)).unwrap_or_default()
    }

    /// The entry block, or `None` for a declaration.
    pub fn entry(self, module: &Module) -> Option<Block> {
        module.first_block(self.body(module))
    }
}

fn verify_func(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let function = Func::assume(op);
    let is_public = function.sym_visibility(module).is_none_or(|it| module.bytes(it) == b"public");
    if is_public && function.entry(module).is_none() {
        let error = module.op_error(op, "symbol declaration cannot have public visibility");
        return Err(error.note("give it a body, or write `func.func private`"));
    }
    let (inputs, results) = function.signature(module);
    verify_attributes(module, op, "argument", function.arg_attrs(module), inputs.len())?;
    verify_attributes(module, op, "result", function.res_attrs(module), results.len())?;
    parameters::verify(module, op, function.arg_attrs(module), inputs, false)?;
    parameters::verify(module, op, function.res_attrs(module), results, true)
}

/// Checks the attributes of a function's arguments or results.
fn verify_attributes(
    module: &Module,
    op: Op,
    noun: &str,
    dictionaries: Option<&[Attr]>,
    expected: usize,
) -> Result<(), Diagnostic> {
    let Some(dictionaries) = dictionaries else { return Ok(()) };
    if dictionaries.len() != expected {
        let message = format!(
            "expects {noun} attribute array to have the same number of elements as the number of \
             function {noun}s, got {}, but expected {expected}",
            dictionaries.len()
        );
        return Err(module.op_error(op, message));
    }
    let mut entries = dictionaries.iter().filter_map(|&it| module.as_dictionary(it)).flatten();
    if entries.any(|&(key, _)| !module.bytes(key).contains(&b'.')) {
        return Err(module.op_error(op, format!("{noun}s may only have dialect attributes")));
    }
    Ok(())
}

define_op! {
    /// Returns from the function, with the operands as its results. A returned unranked memref must
    /// not be poison.
    ///
    /// ```mlir
    /// return %sum, %carry : i32, i1
    /// ```
    pub struct Return = "func.return" {
        operands { operands: many(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR, Traits::RETURN_LIKE])
        .effects(Effects::None)
        .parents(&["func.func"])
        .format("attr-dict ($operands^ `:` type($operands))?")
        .meaning(|m| {
            let results = m.operands().into_iter().zip(m.operand_types(m.op()));
            m.leave(&results.map(|(value, ty)| outliving(m, value, ty)).collect::<Vec<_>>());
        })
    }
}

/// Prepares `value` for being returned. An unranked memref gets a copy of its descriptor, as it
/// does when lowered.
fn outliving<'m>(m: &Core<'m>, value: Val<'m>, ty: Type) -> Val<'m> {
    if !crate::memref::is_unranked(m, ty) {
        return value;
    }
    let (rank, descriptor) = (value.at(0).defined().zext(64), value.at(1).defined());
    // Two pointers, an offset, and a size and a stride for each dimension.
    let size = (rank * 2 + 1) * m.shape(Type::INDEX).size() as i64 + 16;
    value.insert([1], &m.copy_constant(descriptor, size, 16).into())
}

define_op! {
    /// Calls a function of the same module by name.
    ///
    /// ```mlir
    /// %sum = func.call @add(%a, %b) : (i32, i32) -> i32
    /// ```
    pub struct Call = "func.call" {
        operands { operands: many(ANY_TYPE) }
        results { results: many(ANY_TYPE) }
        attributes { callee("callee"): SymbolAttr }
        options {
            arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
            res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
            no_inline("no_inline"): UnitAttr,
        }
        .format("$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)")
        .verify_symbols(|module, op, symbols| {
            let callee = find_function(module, op, symbols, Call::assume(op).callee(module))?;
            verify_call(module, op, module.operand_types(op), callee.signature(module))
        })
        .interfaces(&[&interfaces::Call::new(|module, op| Some(Call(op).callee(module))).may_inline(inlining::allows_call)])
        .meaning(|m| {
            let call = m.op_as::<Call>();
            let callee = call.callee(m);
            around_call(m, Some(callee), call.operands(m), |arguments| m.call(callee, arguments));
        })
        .modelled(&["callee", "arg_attrs", "res_attrs"])
        .descriptive(&["no_inline"])
    }
}

define_op! {
    /// Calls a value of function type, such as the result of `func.constant`.
    ///
    /// ```mlir
    /// %sum = func.call_indirect %add(%a, %b) : (i32, i32) -> i32
    /// ```
    pub struct CallIndirect = "func.call_indirect" {
        operands { callee: one(FUNCTION), callee_operands: many(ANY_TYPE) }
        results { results: many(ANY_TYPE) }
        options {
            arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
            res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
        }
        .hooks(syntax::parse_call_indirect, syntax::print_call_indirect)
        .verify(|module, op| {
            let callee = module.type_of(CallIndirect::assume(op).callee(module));
            let signature = module.function_signature(callee).unwrap_or_default();
            verify_call(module, op, module.operand_types(op).skip(1), signature)
        })
        .meaning(|m| {
            let call = m.op_as::<CallIndirect>();
            // A declaration states that its memrefs are not modelled, but this callee may have none.
            let mut types = m.operand_types(m.op()).chain(m.result_types(m.op()));
            if m.defined_by::<Constant>(call.callee(m)).is_none() && types.any(|ty| crate::memref::is_memref(m, ty)) {
                m.inexact_if(m.bool(true), "a function that is called through a pointer takes or returns a memref");
            }
            let arguments = call.callee_operands(m);
            around_call(m, None, arguments, |all| m.call_indirect(m.operand(0).defined(), all));
        })
        .modelled(&["arg_attrs", "res_attrs"])
    }
}

fn verify_call(
    module: &Module,
    op: Op,
    arguments: impl ExactSizeIterator<Item = Type>,
    (inputs, results): (&[Type], &[Type]),
) -> Result<(), Diagnostic> {
    let message = if arguments.len() != inputs.len() {
        "incorrect number of operands for callee".to_owned()
    } else if let Some((index, given, expected)) = first_mismatch(module, arguments, inputs) {
        format!(
            "operand type mismatch: expected operand type '{expected}', but provided '{given}' \
             for operand number {index}"
        )
    } else if module.results(op).len() != results.len() {
        "incorrect number of results for callee".to_owned()
    } else if let Some((index, given, expected)) =
        first_mismatch(module, module.result_types(op), results)
    {
        format!(
            "result type mismatch at index {index}: the callee gives '{expected}', not '{given}'"
        )
    } else {
        return Ok(());
    };
    Err(module.op_error(op, message))
}

define_op! {
    /// Returns a reference to a function as a value, for `func.call_indirect`.
    ///
    /// ```mlir
    /// %add = func.constant @add : (i32, i32) -> i32
    /// ```
    pub struct Constant = "func.constant" {
        results { result: one(ANY_TYPE) }
        attributes { value("value"): SymbolAttr }
        .effects(Effects::None)
        .format("attr-dict $value `:` type($result)")
        .result_name(|_, _, _, name| name.push('f'))
        .constant(|module, op| module.symbol_attr(Constant::assume(op).value(module)))
        .verify_symbols(|module, op, symbols| {
            let constant = Constant::assume(op);
            let function = find_function(module, op, symbols, constant.value(module))?;
            if function.function_type(module) != module.type_of(constant.result(module)) {
                return Err(module.op_error(op, "reference to function with mismatched type"));
            }
            Ok(())
        })
        .meaning(|m| m.set_result(m.address_of(m.op_as::<Constant>().value(m))))
        .modelled(&["value"])
    }
}

fn find_function(
    module: &Module,
    user: Op,
    symbols: &SymbolTables,
    name: Name,
) -> Result<Func, Diagnostic> {
    symbols.lookup(module, user, name).and_then(|it| module.cast(it)).ok_or_else(|| {
        let name = module.text(name);
        module.op_error(user, format!("'{name}' does not reference a valid function"))
    })
}

/// Returns the first index at which two lists of types differ, and the text of both types.
fn first_mismatch(
    module: &Module,
    given: impl Iterator<Item = Type>,
    expected: &[Type],
) -> Option<(usize, String, String)> {
    let (index, (given, &expected)) =
        given.zip(expected).enumerate().find(|(_, (a, b))| a != *b)?;
    Some((index, module.show_type(given), module.show_type(expected)))
}
