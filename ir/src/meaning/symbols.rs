//! Functions, globals and string literals: their definitions, their addresses and calls.
//!
//! A symbol is declared when code first names it, by running its op's meaning for the definition alone.
//! Its body is translated later, and only if it is reached.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::code::{
    Body, Call, Contents, Function, Global, Inst, Parameter, Program, Symbol, SymbolId, SymbolKind,
};
use super::control::Exit;
use super::emitter::{Emitter, PROLOGUE};
use super::translate::Translator;
use super::{Core, Meaning, Scalar, Shape, Term, Val};
use crate::{Attr, AttrKind, Name, Op, Region, SymbolTable, Traits, Type};

const POISON_ARGUMENT: &str = "poison is passed as a noundef argument";

/// A function, for [`Core::define_function`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct FunctionDefinition<'a> {
    /// The body; empty for a declaration.
    pub body: Region,
    /// The types of the parameters.
    pub params: &'a [Type],
    /// The types of the results.
    pub results: &'a [Type],
    /// For each parameter, whether poison there is undefined behavior. It may be short.
    pub noundef_params: &'a [bool],
    /// The same for each result.
    pub noundef_results: &'a [bool],
    /// Whether further arguments are allowed.
    pub variadic: bool,
    /// Runs before the body. Its operands are the arguments, and the body sees its results in their place.
    pub prologue: Option<Meaning>,
}

impl<'a> FunctionDefinition<'a> {
    /// A function that is not variadic and allows poison everywhere.
    pub fn new(body: Region, params: &'a [Type], results: &'a [Type]) -> FunctionDefinition<'a> {
        FunctionDefinition {
            body,
            params,
            results,
            noundef_params: &[],
            noundef_results: &[],
            variadic: false,
            prologue: None,
        }
    }
}

/// A global, for [`Core::define_global`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct GlobalDefinition {
    /// The type of its contents.
    pub ty: Type,
    /// Its first contents.
    pub initializer: Initializer,
    /// Whether writing to it is undefined behavior.
    pub constant: bool,
    /// Its alignment in bytes, if not that of its type.
    pub align: Option<u64>,
}

impl GlobalDefinition {
    /// A mutable global at its type's alignment.
    pub fn new(ty: Type, initializer: Initializer) -> GlobalDefinition {
        GlobalDefinition { ty, initializer, constant: false, align: None }
    }
}

/// The first contents of a global.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Initializer {
    /// Zero bytes.
    Zero,
    /// An attribute that [`Core::constant`] understands.
    Constant(Attr),
    /// The value that this region is [left](Core::leave) with.
    Region(Region),
    /// Whatever the [externals](super::Externals) give for its name; uninitialized if they give nothing.
    External,
}

/// What the meaning of a symbol's op said.
pub(super) enum Definition {
    Function(Function, Region, Option<Meaning>),
    Global(Global, Shape, Initializer),
}

/// How to make a symbol's code once it is reached.
enum Recipe {
    Function(Region, Option<Meaning>),
    External(Meaning),
    Global(Shape, Initializer),
}

#[derive(Default)]
pub(super) struct Symbols {
    program: Program,
    tables: FxHashMap<Op, SymbolTable>,
    ids: FxHashMap<Op, SymbolId>,
    strings: FxHashMap<Vec<u8>, SymbolId>,
    /// Direct calls of these run the meaning in place, where it can see constant and variadic arguments.
    externals: FxHashMap<SymbolId, Meaning>,
    unreached: FxHashMap<SymbolId, (Op, Recipe)>,
    reached: Vec<(SymbolId, Op, Recipe)>,
}

impl Symbols {
    fn add(&mut self, name: String, kind: SymbolKind) -> SymbolId {
        self.program.symbols.push(Symbol { name, kind });
        SymbolId(self.program.symbols.len() as u32 - 1)
    }

    /// Starts afresh, but for the symbol tables.
    pub fn take_program(&mut self) -> Program {
        let tables = std::mem::take(&mut self.tables);
        std::mem::replace(self, Symbols { tables, ..Symbols::default() }).program
    }
}

impl Translator<'_> {
    pub(super) fn declare(&self, op: Op) -> SymbolId {
        if let Some(&id) = self.symbols.borrow().ids.get(&op) {
            return id;
        }
        let module = self.module;
        let name =
            module.symbol_name(op).map_or_else(String::new, |name| module.text(name).into_owned());
        let (kind, recipe) = match self.definition(op) {
            Ok(Definition::Function(function, body, prologue))
                if module.first_block(body).is_some() =>
            {
                (SymbolKind::Function(function), Some(Recipe::Function(body, prologue)))
            }
            Ok(Definition::Function(function, ..)) => (
                SymbolKind::Function(function),
                (self.environment.externals)(&name).map(Recipe::External),
            ),
            Ok(Definition::Global(mut global, shape, initializer)) => {
                // What the environment supplies, such as C's `stderr`, is no state of the program.
                global.constant |= matches!(initializer, Initializer::External)
                    && (self.environment.externals)(&name).is_some();
                let is_computed = matches!(global.contents, Contents::Uninitialized);
                (
                    SymbolKind::Global(global),
                    is_computed.then_some(Recipe::Global(shape, initializer)),
                )
            }
            Err(why) => (SymbolKind::Unsupported(why), None),
        };
        let symbols = &mut *self.symbols.borrow_mut();
        let id = symbols.add(name, kind);
        symbols.ids.insert(op, id);
        if let Some(Recipe::External(meaning)) = recipe {
            symbols.externals.insert(id, meaning);
        }
        symbols.unreached.extend(recipe.map(|recipe| (id, (op, recipe))));
        id
    }

    fn definition(&self, op: Op) -> Result<Definition, String> {
        let no_meaning = || format!("'{}' has no meaning", self.module.name_of(op).escape_debug());
        let meaning = self.module.definition(op).meaning.ok_or_else(no_meaning)?;
        let code = RefCell::new(Emitter::new(op));
        let core = Core::new(self, &code, op, &[]);
        meaning(&core);
        let fault = code.borrow_mut().take_fault();
        match fault {
            Some(fault) => Err(format!("{} here: {fault}", no_meaning())),
            None => core.definition.take().ok_or_else(no_meaning),
        }
    }

    pub(super) fn reach(&self, id: SymbolId) {
        let symbols = &mut *self.symbols.borrow_mut();
        symbols.reached.extend(symbols.unreached.remove(&id).map(|(op, recipe)| (id, op, recipe)));
    }

    pub(super) fn define_reached(&mut self) {
        while let Some((id, op, recipe)) = self.symbols.get_mut().reached.pop() {
            let Symbol { name, kind } = self.symbols.get_mut().program.symbol(id).clone();
            let body = match (&kind, recipe) {
                (SymbolKind::Function(function), recipe) => {
                    Some(self.function_body(op, function, &recipe))
                }
                (_, Recipe::Global(shape, initializer)) => {
                    self.initializer(id, op, &name, shape, initializer)
                }
                _ => None,
            };
            match (&mut self.symbols.get_mut().program.symbols[id.0 as usize].kind, body) {
                (SymbolKind::Function(function), body) => function.body = body,
                (SymbolKind::Global(global), Some(body)) => {
                    global.contents = Contents::Computed(body)
                }
                _ => {}
            }
        }
    }

    fn function_body(&self, op: Op, function: &Function, recipe: &Recipe) -> Body {
        let shapes = |params: &[Parameter]| {
            params.iter().map(|param| param.shape.clone()).collect::<Vec<_>>()
        };
        self.body(op, &function.results, |m| {
            let mut args = m.add_params(PROLOGUE, shapes(&function.params));
            if let Recipe::Function(_, Some(prologue)) = *recipe {
                m.operands.replace(args);
                m.result_shapes.replace(shapes(&function.params));
                args = m.apply(prologue).into_vec();
            }
            m.check_noundef(&function.params, &args, POISON_ARGUMENT);
            match *recipe {
                Recipe::Function(body, _) => {
                    m.entry(body, Exit::Return).into_iter().for_each(|to| m.jump(to.with(&args)))
                }
                Recipe::External(meaning) => {
                    m.operands.replace(args);
                    m.result_shapes.replace(shapes(&function.results));
                    let results = m.apply(meaning);
                    if m.is_open() {
                        m.leave(&results);
                    }
                }
                Recipe::Global(..) => {}
            }
        })
    }

    fn initializer(
        &self,
        id: SymbolId,
        op: Op,
        name: &str,
        shape: Shape,
        initializer: Initializer,
    ) -> Option<Body> {
        let external = match initializer {
            Initializer::External => Some((self.environment.externals)(name)?),
            _ => None,
        };
        Some(self.body(op, &[], |m| {
            let shape = m.small(shape);
            let contents = match (initializer, external) {
                (Initializer::Constant(attr), _) => vec![m.constant(attr, &shape)],
                (Initializer::Region(region), _) => {
                    let done = m.label([shape]);
                    m.jump(m.entry(region, Exit::To(done)).unwrap_or(done).with(&[]));
                    m.resume(done)
                }
                (_, meaning) => {
                    m.result_shapes.replace(vec![shape]);
                    meaning.map_or_else(Vec::new, |meaning| m.apply(meaning).into_vec())
                }
            };
            contents.into_iter().for_each(|value| m.store(m.symbol_pointer(id), value));
            m.leave(&[]);
        }))
    }
}

impl<'m> Core<'m> {
    /// Says that the op defines or declares a function. Its terminators [`leave`](Self::leave) to return.
    pub fn define_function(&self, definition: FunctionDefinition<'_>) {
        let parameters = |types: &[Type], noundef: &[bool]| {
            let flags = noundef.iter().copied().chain(std::iter::repeat(false));
            types
                .iter()
                .zip(flags)
                .map(|(&ty, noundef)| Parameter { shape: self.value_shape(ty), noundef })
                .collect()
        };
        let function = Function {
            params: parameters(definition.params, definition.noundef_params),
            results: parameters(definition.results, definition.noundef_results),
            variadic: definition.variadic,
            body: None,
        };
        self.definition.replace(Some(Definition::Function(
            function,
            definition.body,
            definition.prologue,
        )));
    }

    /// Says that the op defines or declares a global.
    pub fn define_global(&self, definition: GlobalDefinition) {
        let shape = self.shape(definition.ty);
        let contents = match definition.initializer {
            Initializer::Zero => Contents::Bytes(Vec::new()),
            Initializer::Constant(attr) => match self.attr_kind(attr) {
                AttrKind::String(text, _) => Contents::Bytes(self.bytes(*text).to_vec()),
                _ if self.is_all_zero(attr) => Contents::Bytes(Vec::new()),
                _ => Contents::Uninitialized,
            },
            _ => Contents::Uninitialized,
        };
        let align = definition.align.unwrap_or(shape.align()).max(1);
        let global = Global { size: shape.size(), align, constant: definition.constant, contents };
        self.definition.replace(Some(Definition::Global(global, shape, definition.initializer)));
    }

    fn is_all_zero(&self, attr: Attr) -> bool {
        match self.attr_kind(self.splat_element(attr)) {
            AttrKind::Integer(_, value) => value.is_zero(),
            AttrKind::Float(_, bits) => *bits == 0,
            _ => false,
        }
    }

    fn lookup(&self, symbol: Name) -> Option<SymbolId> {
        let op = self.enclosing(self.op(), Traits::SYMBOL_TABLE).and_then(|table| {
            let tables = &mut self.translator.symbols.borrow_mut().tables;
            tables.entry(table).or_insert_with(|| SymbolTable::new(self, table)).get(symbol)
        });
        if op.is_none() {
            self.require(false, &format!("@{} is not declared", self.text(symbol).escape_debug()));
        }
        Some(self.translator.declare(op?))
    }

    fn symbol_pointer(&self, id: SymbolId) -> Term<'m> {
        self.translator.reach(id);
        Term::pointer(self.int(64, id.block() as i64), self.int(64, 0))
    }

    /// The address of a function or global.
    pub fn address_of(&self, symbol: Name) -> Term<'m> {
        self.lookup(symbol).map_or_else(
            || Term::zero(self.code, super::Sort::Pointer),
            |id| self.symbol_pointer(id),
        )
    }

    /// The address of constant memory that holds exactly `bytes`.
    pub fn string(&self, bytes: &[u8]) -> Term<'m> {
        let known = self.translator.symbols.borrow().strings.get(bytes).copied();
        self.symbol_pointer(known.unwrap_or_else(|| {
            let symbols = &mut *self.translator.symbols.borrow_mut();
            let contents = Contents::Bytes(bytes.to_vec());
            let global = Global { size: bytes.len() as u64, align: 1, constant: true, contents };
            let id = symbols.add(String::new(), SymbolKind::Global(global));
            symbols.strings.insert(bytes.to_vec(), id);
            id
        }))
    }

    /// The address of constant memory that holds `bytes` and a zero.
    pub fn c_string(&self, bytes: &[u8]) -> Term<'m> {
        self.string(&[bytes, &[0]].concat())
    }

    /// The bytes before the first zero at `pointer`, if it is a fixed address in a constant string.
    pub fn known_c_string(&self, pointer: Term<'m>) -> Option<Vec<u8>> {
        let (at, code) = (pointer.address(), self.code.borrow());
        let program = &self.translator.symbols.borrow().program;
        let SymbolKind::Global(Global { constant: true, contents: Contents::Bytes(bytes), .. }) =
            &program.symbol(program.symbol_at(code.known(at.block)?)?).kind
        else {
            return None;
        };
        let rest = bytes.get(usize::try_from(code.known(at.offset)?).ok()?..)?;
        Some(rest[..memchr::memchr(0, rest)?].to_vec())
    }

    /// Calls a function by name, and sets the op's results to the call's.
    pub fn call(&self, callee: Name, args: &[Val<'m>]) {
        let Some(id) = self.lookup(callee) else { return };
        let external = self.translator.symbols.borrow().externals.get(&id).copied();
        match external {
            Some(meaning) => {
                self.operands.replace(args.to_vec());
                meaning(self);
            }
            None => self.call_indirect(self.symbol_pointer(id), args),
        }
    }

    /// Calls the function at an address, and sets the op's results to the call's.
    pub fn call_indirect(&self, callee: Term<'m>, args: &[Val<'m>]) {
        let mut results = Vec::new();
        for shape in self.result_shapes.borrow().iter() {
            shape.for_each_sort(|sort| results.push(Scalar::fresh(self.code, sort)));
        }
        let (values, args) =
            (args, args.iter().flat_map(Val::scalars).copied().collect::<Vec<_>>());
        let sorts = |scalars: &[Scalar<'m>]| {
            scalars.iter().map(|scalar| scalar.value.sort()).collect::<Vec<_>>()
        };
        let slots = |scalars: &[Scalar<'m>]| scalars.iter().map(|scalar| scalar.slot()).collect();
        let (callee, program) = (callee.address(), &self.translator.symbols.borrow().program);
        let block = self.code.borrow().known(callee.block);
        let function = block.and_then(|block| program.function(program.symbol_at(block)?));
        let checked =
            function.is_some_and(|function| function.accepts(&sorts(&args), &sorts(&results)));
        // An unknown function has no body to check this.
        self.check_noundef(
            function.map_or(&[], |function| &function.params),
            values,
            POISON_ARGUMENT,
        );
        let call = Call { callee, args: slots(&args), results: slots(&results), checked };
        self.code.borrow_mut().push(Inst::Call(Box::new(call)));
        self.results.replace(results);
    }
}
