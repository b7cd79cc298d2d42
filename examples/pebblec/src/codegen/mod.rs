//! Builds PIR from a checked syntax tree.
//!
//! An array or a struct is always handled through a ref. To pass one, the caller passes a ref to a
//! copy. To return one, the function writes it through a ref that is its last argument.

mod expressions;
mod flow;
mod statements;

use std::collections::HashMap;

use pebble_opt::dialects::{func, pebble};
use pebble_opt::ir::{self, Builder, Module, Region, Source, Value};

use crate::ast::*;
use crate::scopes::Scopes;
use crate::source::Offset;
use flow::Label;

/// Adds the functions of `program` to `module`, with locations in `source`.
pub fn generate(program: &Program, source: &Source, module: &mut Module) {
    let mut structs = Structs::new();
    for Struct { name, fields } in &program.structs {
        let types: Vec<_> =
            fields.iter().map(|field| stored_type(module, &structs, &field.1.ty)).collect();
        let fields = fields.iter().map(|field| field.0.text).zip(0..).collect();
        structs.insert(name.text, StructLayout { ty: pebble::struct_type(module, &types), fields });
    }
    for function in &program.functions {
        Generator::function(module, source, &structs, function);
    }
}

type Structs<'s> = HashMap<&'s str, StructLayout<'s>>;

struct StructLayout<'s> {
    ty: ir::Type,
    fields: HashMap<&'s str, usize>,
}

/// Where a variable's value is kept.
#[derive(Clone, Copy)]
enum Variable {
    /// The value of an immutable variable, or the ref to an aggregate.
    Fixed(Value),
    /// In the local behind this ref.
    InMemory(Value),
    /// At this index of [`Generator::carried`].
    Carried(usize),
}

/// Generates one function.
struct Generator<'a, 's> {
    b: Builder<'a>,
    source: &'a Source,
    structs: &'a Structs<'s>,
    body: Region,
    variables: Scopes<'s, Variable>,
    /// The current value of each `var` string or slice in scope. PIR cannot store these in memory,
    /// so they are passed between blocks as block arguments.
    carried: Vec<Value>,
    /// Where `continue` and `break` go in each enclosing loop.
    loops: Vec<(Label, Label)>,
    /// Where to write a result that is an aggregate.
    result_slot: Option<Value>,
    is_main: bool,
    is_reachable: bool,
}

impl<'a, 's> Generator<'a, 's> {
    fn function(
        module: &'a mut Module,
        source: &'a Source,
        structs: &'a Structs<'s>,
        function: &Function<'s>,
    ) {
        let Function { name, parameters, result, body } = function;
        let passed = |ty| passed_type(module, structs, ty);
        let mut inputs: Vec<_> =
            parameters.iter().map(|parameter| passed(&parameter.1.ty)).collect();
        inputs.extend(result.ty.is_aggregate().then(|| passed(&result.ty)));
        let results = result_type(module, structs, name.text, &result.ty);

        let top = module.body();
        let mut b = Builder::at_end(module, top);
        b.use_location(source.location(name.at));
        let (op, entry) =
            func::Func::define(&mut b, &symbol(name.text), &inputs, results.as_slice());
        b.go_to_end(entry);
        let mut variables = Scopes::new();
        for ((name, _), &argument) in parameters.iter().zip(b.arguments(entry)) {
            variables.declare(name.text, Variable::Fixed(argument));
        }
        let mut generator = Generator {
            source,
            structs,
            body: op.body(&b),
            variables,
            carried: Vec::new(),
            loops: Vec::new(),
            result_slot: b.arguments(entry).get(parameters.len()).copied(),
            is_main: name.text == "main",
            is_reachable: true,
            b,
        };
        generator.block(body);
        if generator.is_reachable {
            generator.leave_function(None);
        }
    }

    /// Returns the builder, set to give new operations this source position, which traps report.
    fn at(&mut self, offset: Offset) -> &mut Builder<'a> {
        self.b.use_location(self.source.location(offset));
        &mut self.b
    }

    fn int(&mut self, value: i64) -> Value {
        pebble::constant(&mut self.b, ir::Type::I64, value)
    }

    /// Creates a zero-initialized local, and returns a ref to it.
    fn local(&mut self, ty: &Type) -> Value {
        let ty = stored_type(&self.b, self.structs, ty);
        pebble::local(&mut self.b, ty)
    }

    /// Writes `value` through the ref `place`.
    fn write(&mut self, ty: &Type, value: Value, place: Value) {
        self.b.create(match ty.is_aggregate() {
            true => pebble::CopyValue::new(value, place),
            false => pebble::Store::new(value, place),
        });
    }

    /// Reads through the ref `place`. An aggregate is copied, so later writes do not affect the
    /// result.
    fn read(&mut self, ty: &Type, place: Value) -> Value {
        if !ty.is_aggregate() {
            return self.b.value(pebble::Load::new(place));
        }
        let copy = self.local(ty);
        self.write(ty, place, copy);
        copy
    }
}

/// Returns a function's symbol name. The prefix avoids clashes with the functions of libc.
fn symbol(function: &str) -> String {
    if function == "main" { "pebble_main".into() } else { format!("pbl.{function}") }
}

fn result_type(module: &Module, structs: &Structs, function: &str, ty: &Type) -> Option<ir::Type> {
    match ty {
        _ if function == "main" => Some(ir::Type::I64),
        Type::Nothing | Type::Array(..) | Type::Struct(_) => None,
        _ => Some(stored_type(module, structs, ty)),
    }
}

fn passed_type(module: &Module, structs: &Structs, ty: &Type) -> ir::Type {
    let stored = stored_type(module, structs, ty);
    if ty.is_aggregate() { pebble::ref_type(module, stored) } else { stored }
}

fn stored_type(module: &Module, structs: &Structs, ty: &Type) -> ir::Type {
    let of = |part| stored_type(module, structs, part);
    match ty {
        Type::Nothing => ir::Type::NONE,
        Type::Int => ir::Type::I64,
        Type::Bool => ir::Type::I1,
        Type::Float => ir::Type::F64,
        Type::Str => pebble::str_type(module),
        Type::Array(element, length) => pebble::array_type(module, *length, of(element)),
        Type::Slice(element) => pebble::slice_type(module, of(element)),
        Type::Struct(name) => structs[name].ty,
    }
}
