//! Functions, globals and string literals: their code and their addresses.
//!
//! A symbol is declared when code first refers to it, by running its op's meaning only to get the
//! definition. Its body is translated later, and only if it is reachable.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::calls::POISON_ARGUMENT;
use super::code::{
    Body, Contents, Expr, Function, Global, Inst, Opaque, Parameter, Program, Symbol, SymbolId,
    SymbolKind,
};
use super::control::Exit;
use super::define::{Conditions, Definition, Initializer};
use super::emitter::{Emitter, PROLOGUE};
use super::opaque::slots;
use super::translate::Translator;
use super::{Core, Linking, Meaning, Shape, Sort, Term, origins};
use crate::{Name, Op, Region, SymbolTable, Traits};

/// How to build a symbol's code once it is reached.
enum Recipe {
    Function(Region),
    External(Meaning),
    Global(Shape, Initializer),
}

#[derive(Default)]
pub(super) struct Symbols {
    pub program: Program,
    tables: FxHashMap<Op, SymbolTable>,
    ids: FxHashMap<Op, SymbolId>,
    strings: FxHashMap<Vec<u8>, SymbolId>,
    /// Direct calls inline these meanings, which can then see constant and variadic arguments.
    pub externals: FxHashMap<SymbolId, Meaning>,
    pub conditions: FxHashMap<SymbolId, Conditions>,
    unreached: FxHashMap<SymbolId, (Op, Recipe)>,
    reached: Vec<(SymbolId, Op, Recipe)>,
}

impl Symbols {
    fn add(&mut self, symbol: Symbol) -> SymbolId {
        self.program.symbols.push(symbol);
        SymbolId(self.program.symbols.len() as u32 - 1)
    }

    /// Takes the program, and resets everything except the symbol tables.
    pub fn take_program(&mut self) -> Program {
        let tables = std::mem::take(&mut self.tables);
        std::mem::replace(self, Symbols { tables, ..Symbols::default() }).program
    }
}

impl Translator<'_> {
    fn external(&self, name: &str) -> Option<Meaning> {
        let mut all = self.module.externals.iter().rev().chain([&self.environment.externals]);
        all.find_map(|externals| externals(name))
    }

    pub(super) fn declare(&self, op: Op) -> SymbolId {
        if let Some(&id) = self.symbols.borrow().ids.get(&op) {
            return id;
        }
        let module = self.module;

        let (definition, linking, mut opaque) = self.definition(op);
        opaque.sort();
        let conditions = match definition {
            Ok(Definition::Function(.., conditions)) => conditions,
            _ => Conditions::default(),
        };
        let name = conditions.linked_as.or(module.symbol_name(op));
        let name = name.map_or_else(String::new, |name| module.text(name).into_owned());
        let (kind, recipe) = match definition {
            Ok(Definition::Function(mut function, body, _)) => {
                function.has_conditions |= !opaque.is_empty();
                let external = || self.external(&name).map(Recipe::External);
                let recipe = conditions.has_body.then_some(Recipe::Function(body));
                (SymbolKind::Function(function), recipe.or_else(external))
            }
            Ok(Definition::Global(mut global, shape, initializer)) => {
                // A global that the environment supplies, such as C's `stderr`, is not program
                // state.
                let is_external = matches!(initializer, Initializer::External);
                let is_supplied = is_external && self.external(&name).is_some();
                global.constant |= is_supplied;
                global.is_declared_only = is_external && !is_supplied;
                let is_computed = matches!(global.contents, Contents::Uninitialized);
                (
                    SymbolKind::Global(global),
                    is_computed.then_some(Recipe::Global(shape, initializer)),
                )
            }
            Err(why) => (SymbolKind::Unsupported(why), None),
        };
        let symbols = &mut *self.symbols.borrow_mut();
        let id = symbols.add(Symbol {
            name,
            kind,
            linking,
            opaque,
            surroundings: self.surroundings(op),
        });
        symbols.conditions.insert(id, conditions);
        symbols.ids.insert(op, id);
        if let Some(Recipe::External(meaning)) = recipe {
            symbols.externals.insert(id, meaning);
        }
        symbols.unreached.extend(recipe.map(|recipe| (id, (op, recipe))));
        id
    }

    fn definition(&self, op: Op) -> (Result<Definition, String>, Linking, Vec<Opaque>) {
        let no_meaning = || format!("'{}' has no meaning", self.module.name_of(op).escape_debug());
        let code = RefCell::new(Emitter::new(op));
        let core = Core::new(self, &code, op, &[]);
        if let Some(meaning) = self.module.definition(op).meaning {
            core.classifying(|| meaning(&core));
        }
        let fault = code.borrow_mut().take_fault();
        let definition = match fault {
            Some(fault) => Err(format!("{} here: {fault}", no_meaning())),
            None => core.definition.take().ok_or_else(no_meaning),
        };
        let linking = core.linking.take().unwrap_or_else(|| Linking::of(self.module, op));
        (definition, linking, core.opaque.take())
    }

    /// Returns the attributes of the ops that enclose `op`.
    pub(super) fn surroundings(&self, op: Op) -> Vec<Opaque> {
        let module = self.module;
        let dictionaries =
            module.ancestors(op).filter_map(|it| module.as_dictionary(module.attributes(it)));
        let opaque = |&(name, value)| Opaque {
            name: module.text(name).into_owned(),
            value: module.show_attr(value),
        };
        dictionaries.flatten().map(opaque).collect()
    }

    /// Adds a function that returns the initial value of the global `op`.
    pub(super) fn add_reader(&self, op: Op) -> SymbolId {
        let id = self.declare(op);
        let (Ok(Definition::Global(_, shape, _)), ..) = self.definition(op) else { return id };
        let mut symbol = self.symbols.borrow().program.symbol(id).clone();
        self.symbols.borrow_mut().program.symbols[id.0 as usize].linking.is_replaceable = false;
        if let SymbolKind::Global(global) =
            &mut self.symbols.borrow_mut().program.symbols[id.0 as usize].kind
        {
            global.constant = true;
        }
        let is_small = shape.scalar_count() <= super::translate::MOST_SCALARS;
        let results =
            Vec::from_iter(is_small.then(|| Parameter { shape: shape.clone(), noundef: false }));
        let body = self.body(op, &results, |m| {
            let start = m.symbol_pointer(id);
            m.inexact_if(m.bool(!is_small), "it has changed, and is too large to compare");
            m.leave(&Vec::from_iter(is_small.then(|| m.load(start, &shape))));
        });
        symbol.kind =
            SymbolKind::Function(Function { results, body: Some(body), ..Function::default() });
        self.symbols.borrow_mut().add(symbol)
    }

    pub(super) fn reach(&self, id: SymbolId) {
        let symbols = &mut *self.symbols.borrow_mut();
        symbols.reached.extend(symbols.unreached.remove(&id).map(|(op, recipe)| (id, op, recipe)));
    }

    pub(super) fn define_reached(&mut self) {
        while let Some((id, op, recipe)) = self.symbols.get_mut().reached.pop() {
            let Symbol { name, kind, opaque, .. } =
                self.symbols.get_mut().program.symbol(id).clone();
            let body = match (&kind, recipe) {
                (SymbolKind::Function(function), recipe) => {
                    Some(self.function_body((id, op), function, &opaque, &recipe))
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

    fn function_body(
        &self,
        (id, op): (SymbolId, Op),
        function: &Function,
        opaque: &[Opaque],
        recipe: &Recipe,
    ) -> Body {
        let shapes = |params: &[Parameter]| {
            params.iter().map(|param| param.shape.clone()).collect::<Vec<_>>()
        };
        let conditions = self.symbols.borrow().conditions[&id];
        let (mut start, mut passed) = Default::default();
        let mut code = self.code(op, &function.results, |m| {
            let args = m.add_params(PROLOGUE, shapes(&function.params));
            m.mark_function(opaque);
            m.epilogue.set(conditions.epilogue);
            let args = m.through(conditions.prologue, args);
            m.check_noundef(&function.params, &args, POISON_ARGUMENT);
            passed = slots(&args);
            start = m.code.borrow().position();
            m.passed.replace(args.clone());
            match *recipe {
                Recipe::Function(body) => {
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
        });
        let (span, program) = (code.span(start), &self.symbols.borrow().program);
        origins::enforce(&mut code, program, &span, (&function.contract, &passed));
        let mut body = code.finish();
        // An opaque attribute may make a promise that no event reveals, such as that no memory is
        // read. An attribute of an unknown dialect is exempt, since it cannot describe the known
        // ops.
        let is_foreign = |it: &Opaque| {
            it.name.split_once('.').is_some_and(|(prefix, _)| self.module.dialect(prefix).is_none())
        };
        if matches!(recipe, Recipe::Function(_))
            && !opaque.iter().all(is_foreign)
            && !is_plain(&body)
        {
            let always = super::code::Reg(body.sorts.len() as u32);
            body.sorts.push(Sort::BOOL);
            body.constants.push((always, crate::Int::from_bool(true)));
            let why = "a function that has changed has an attribute that is not modelled";
            body.blocks[0].insts.insert(0, (Inst::InexactIf(always, why), op));
        }
        body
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
            Initializer::External => Some(self.external(name)?),
            Initializer::Uninitialized => return None,
            _ => None,
        };
        Some(self.body(op, &[], |m| {
            let shape = m.small(shape);
            let contents = match (initializer, external) {
                (Initializer::Zero, _) => {
                    m.fill(m.symbol_pointer(id), m.int(8, 0), m.int(64, shape.size() as i64));
                    vec![m.zero(&shape)]
                }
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

/// Whether `body` only computes with integers, and has no loop.
fn is_plain(body: &Body) -> bool {
    let computes = |inst: &Inst| match inst {
        Inst::Compute(_, Expr::Binary(op, ..)) => !op.is_float(),
        Inst::Compute(_, Expr::Unary(_, a)) => !matches!(body.sort(*a), Sort::Float(_)),
        Inst::Compute(_, Expr::Fma(..)) => false,
        Inst::Compute(..) | Inst::Choose { .. } | Inst::UndefinedIf(..) | Inst::Mark(_) => true,
        _ => false,
    };
    body.blocks.iter().zip(0..).all(|(block, index)| {
        block.insts.iter().all(|(inst, _)| computes(inst))
            && block.end.0.edges().all(|edge| edge.target.0 > index)
    })
}

impl<'m> Core<'m> {
    /// Returns the op that defines `name` in the symbol table that encloses this op.
    pub fn symbol(&self, name: Name) -> Option<Op> {
        let table = self.enclosing(self.op(), Traits::SYMBOL_TABLE)?;
        let tables = &mut self.translator.symbols.borrow_mut().tables;
        tables.entry(table).or_insert_with(|| SymbolTable::new(self, table)).get(name)
    }

    /// Whether the [externals](super::Externals) give `name` a meaning.
    pub fn is_known_external(&self, name: &str) -> bool {
        self.translator.external(name).is_some()
    }

    pub(super) fn lookup(&self, symbol: Name) -> Option<SymbolId> {
        let op = self.symbol(symbol);
        if op.is_none() {
            self.require(false, &format!("@{} is not declared", self.text(symbol).escape_debug()));
        }
        Some(self.translator.declare(op?))
    }

    pub(super) fn symbol_pointer(&self, id: SymbolId) -> Term<'m> {
        self.translator.reach(id);
        let block = self.code.borrow_mut().symbol(id.block());
        Term::pointer(Term::new(self.code, block), self.int(64, 0))
    }

    /// The address of a function or global.
    pub fn address_of(&self, symbol: Name) -> Term<'m> {
        let Some(id) = self.lookup(symbol) else { return Term::zero(self.code, Sort::Pointer) };
        let doubt = self.translator.symbols.borrow().program.symbol(id).doubt();
        doubt.into_iter().for_each(|why| self.code.borrow_mut().inexact(why));
        self.symbol_pointer(id)
    }

    /// The address of constant memory that holds exactly `bytes`.
    pub fn string(&self, bytes: &[u8]) -> Term<'m> {
        let known = self.translator.symbols.borrow().strings.get(bytes).copied();
        self.symbol_pointer(known.unwrap_or_else(|| {
            let symbols = &mut *self.translator.symbols.borrow_mut();
            let contents = Contents::Bytes(bytes.to_vec());
            let global = Global {
                size: bytes.len() as u64,
                align: 1,
                constant: true,
                contents,
                is_declared_only: false,
            };
            let id = symbols.add(Symbol {
                name: String::new(),
                kind: SymbolKind::Global(global),
                linking: Linking::literal(),
                opaque: Vec::new(),
                surroundings: Vec::new(),
            });
            symbols.strings.insert(bytes.to_vec(), id);
            id
        }))
    }

    /// The address of constant memory that holds `bytes` and a zero.
    pub fn c_string(&self, bytes: &[u8]) -> Term<'m> {
        self.string(&[bytes, &[0]].concat())
    }

    /// Returns the bytes before the first zero at `pointer`, if it is a known address in a constant
    /// string.
    pub fn known_c_string(&self, pointer: Term<'m>) -> Option<Vec<u8>> {
        let (at, code) = (pointer.address(), self.code.borrow());
        let program = &self.translator.symbols.borrow().program;
        let symbol = program.symbol(program.symbol_at(code.known(at.block)?)?);
        let Some(Global { contents: Contents::Bytes(bytes), .. }) = symbol.fixed() else {
            return None;
        };
        let rest = bytes.get(usize::try_from(code.known(at.offset)?).ok()?..)?;
        Some(rest[..memchr::memchr(0, rest)?].to_vec())
    }
}

impl Symbol {
    /// Returns the global, if its contents are always those that the module specifies.
    pub fn fixed(&self) -> Option<&Global> {
        let SymbolKind::Global(global) = &self.kind else { return None };
        (global.constant && !global.is_declared_only && !self.linking.is_replaceable)
            .then_some(global)
    }

    /// Returns the reason, if any, why a check cannot rely on the memory at the symbol's address.
    pub(super) fn doubt(&self) -> Option<&'static str> {
        Some(match &self.kind {
            _ if self.linking.may_be_missing => "a weak symbol may be missing",
            SymbolKind::Function(_) => return None,
            SymbolKind::Unsupported(_) => "the address of a symbol without a meaning is taken",
            SymbolKind::Global(_) if self.opaque.is_empty() => return None,
            SymbolKind::Global(_) => "a global has an attribute that is not modelled",
        })
    }
}
