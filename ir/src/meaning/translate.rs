//! Turns a module's functions into core code by running the meaning of each op once.
//!
//! Blocks and regions are translated from a worklist, when something first jumps to them. So unreachable
//! code is never looked at, definitions come before their uses, and nesting costs no host stack.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::Site;
use super::code::{Body, Opaque, Parameter, Program, Symbol, SymbolId, Terminator};
use super::control::{Exit, Labels};
use super::define::Definition;
use super::emitter::Emitter;
use super::symbols::Symbols;
use super::{Externals, FastMath, Linking, Meaning, Promises, Scalar, Shape, Shapes, Sort, Val};
use crate::definition::ModuleAttribute;
use crate::{Block, Module, Name, Op, OpKind, Resources, Type, Value};

/// A value with more scalars than this can live in memory, but not be an operand.
pub(super) const MOST_SCALARS: u64 = 1 << 16;

/// What a module's meaning depends on besides the module.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Environment {
    /// The number of bits in `index`. While this is 64, a module's data layout may state another.
    pub index_width: u32,
    /// The meanings of external symbols. A call of a function without one is an observable event.
    pub externals: Externals,
    /// Whether only `loc(...)` gives a trap a position. A trap without one has an empty file name.
    pub written_positions_only: bool,
}

impl Environment {
    /// A 64-bit `index`, these externals, and every position.
    pub fn new(externals: Externals) -> Environment {
        Environment { index_width: 64, externals, written_positions_only: false }
    }
}

impl Default for Environment {
    fn default() -> Environment {
        Environment::new(|_| None)
    }
}

/// Translates functions of one module, which must be valid.
pub struct Translator<'a> {
    pub(super) module: &'a Module,
    pub(super) environment: Environment,
    pub(super) shapes: Shapes<'a>,
    pub(super) symbols: RefCell<Symbols>,
    resources: OnceCell<Resources>,
}

impl<'a> Translator<'a> {
    /// A translator for `module`.
    pub fn new(module: &'a Module, mut environment: Environment) -> Translator<'a> {
        if let (64, Ok(Some(stated))) = (environment.index_width, module.stated_index_width()) {
            environment.index_width = stated;
        }
        let shapes = Shapes::new(module, environment.index_width);
        Translator {
            module,
            environment,
            shapes,
            symbols: RefCell::default(),
            resources: OnceCell::new(),
        }
    }

    pub(super) fn resource(&self, key: Name) -> Option<&[u8]> {
        self.resources.get_or_init(|| Resources::of(self.module)).get(key)
    }

    /// The code of the symbol that `op` defines and of all that it can reach, and its place in that code.
    pub fn translate(&mut self, op: Op) -> (Program, SymbolId) {
        let id = self.declare(op);
        self.reach(id);
        self.define_reached();
        (self.symbols.get_mut().take_program(), id)
    }

    /// The symbol that `op` defines, without its code.
    pub fn declaration(&mut self, op: Op) -> Symbol {
        let id = self.declare(op);
        self.symbols.get_mut().take_program().symbols.swap_remove(id.0 as usize)
    }

    /// Like [`translate`](Self::translate), for a function that returns the first contents of a global.
    pub fn translate_contents(&mut self, global: Op) -> (Program, SymbolId) {
        let reader = self.add_reader(global);
        self.define_reached();
        (self.symbols.get_mut().take_program(), reader)
    }

    /// The body that `build` starts and whose blocks and regions follow from it. `op` owns it.
    pub(super) fn body(
        &self,
        op: Op,
        returns: &[Parameter],
        build: impl FnOnce(&Core<'_>),
    ) -> Body {
        let code = RefCell::new(Emitter::new(op));
        let is_modelled = |attribute: ModuleAttribute| {
            let own_width = i64::from(self.environment.index_width);
            attribute.is_modelled && attribute.index_width.is_none_or(|bits| bits == own_width)
        };
        let mut around = self.module.ancestors(op).flat_map(|it| self.module.module_attributes(it));
        code.borrow_mut().has_opaque_layout = !around.all(|it| it.is_ok_and(is_modelled));
        {
            let core = Core::new(self, &code, op, returns);
            core.run(op, || build(&core));
            while let Some(block) = core.enter_next_block() {
                core.translate_block(block);
            }
        }
        code.into_inner().finish()
    }
}

/// What a [`Meaning`] writes to: the current op's operands and results, and the code being built.
///
/// It dereferences to the [`Module`], so an op's accessors take it as it is.
pub struct Core<'m> {
    pub(super) translator: &'m Translator<'m>,
    pub(super) code: &'m RefCell<Emitter>,
    pub(super) returns: &'m [Parameter],
    pub(super) values: RefCell<FxHashMap<Value, Val<'m>>>,
    pub(super) labels: RefCell<Labels<'m>>,
    /// Where leaving the current region goes.
    pub(super) exit: Cell<Exit>,
    pub(super) op: Cell<Op>,
    pub(super) operands: RefCell<Vec<Val<'m>>>,
    pub(super) result_shapes: RefCell<Vec<Shape>>,
    /// The scalars of all results.
    pub(super) results: RefCell<Vec<Scalar<'m>>>,
    pub(super) fast_math: Cell<FastMath>,
    pub(super) definition: RefCell<Option<Definition>>,
    pub(super) linking: RefCell<Option<Linking>>,
    /// What the current function runs on its results.
    pub(super) epilogue: Cell<Option<(Op, Meaning)>>,
    /// What the op says of the call that it makes.
    pub(super) site: Cell<Site>,
    /// What the op has that is not modelled.
    pub(super) opaque: RefCell<Vec<Opaque>>,
    pub(super) permissions: RefCell<Vec<&'static str>>,
    pub(super) is_inexact: Cell<bool>,
    pub(super) alias: Cell<Option<&'static str>>,
}

impl<'m> Core<'m> {
    pub(super) fn new(
        translator: &'m Translator<'m>,
        code: &'m RefCell<Emitter>,
        op: Op,
        returns: &'m [Parameter],
    ) -> Core<'m> {
        Core {
            translator,
            code,
            returns,
            values: RefCell::default(),
            labels: RefCell::default(),
            exit: Cell::new(Exit::Return),
            op: Cell::new(op),
            operands: RefCell::default(),
            result_shapes: RefCell::default(),
            results: RefCell::default(),
            fast_math: Cell::default(),
            definition: RefCell::default(),
            linking: RefCell::default(),
            epilogue: Cell::default(),
            site: Cell::default(),
            opaque: RefCell::default(),
            permissions: RefCell::default(),
            is_inexact: Cell::default(),
            alias: Cell::default(),
        }
    }

    /// The op whose meaning this is. For an external function it is the call, or else the declaration.
    pub fn op(&self) -> Op {
        self.op.get()
    }

    /// The op whose meaning this is, as the kind that the meaning belongs to.
    pub fn op_as<K: OpKind>(&self) -> K {
        K::assume(self.op())
    }

    /// The shape of `ty`. If it has none, the op has no meaning.
    pub fn shape(&self, ty: Type) -> Shape {
        self.translator.shapes.of(ty).unwrap_or_else(|| {
            self.require(false, &format!("its type '{}' has none", self.show_type(ty)));
            Sort::BOOL.into()
        })
    }

    /// The shape of a value of type `ty`.
    pub(super) fn value_shape(&self, ty: Type) -> Shape {
        self.small(self.shape(ty))
    }

    pub(super) fn small(&self, shape: Shape) -> Shape {
        let fits = shape.scalar_count() <= MOST_SCALARS;
        self.require(fits, "one of its values is too large");
        if fits { shape } else { Sort::BOOL.into() }
    }

    /// Leaves the op without a meaning, for this reason, unless `holds`.
    pub fn require(&self, holds: bool, otherwise: &str) {
        self.code.borrow_mut().check(holds, otherwise);
    }

    /// Ends the current block as code without a meaning. `why` is a whole message.
    pub fn unsupported(&self, why: impl Into<String>) {
        self.end(Terminator::Unsupported(why.into()));
    }

    pub(super) fn end(&self, terminator: Terminator) {
        let stops =
            matches!(terminator, Terminator::Trap(_) | Terminator::Abort | Terminator::Exit(_));
        let breaks_promise = stops && self.site.get().promises.contains(Promises::RETURNS);
        let broken = Terminator::Undefined("a call that promises to return ends the program");
        self.code.borrow_mut().terminate(if breaks_promise { broken } else { terminator });
    }

    pub(super) fn is_open(&self) -> bool {
        self.code.borrow().is_open()
    }

    /// Emits what `build` does on behalf of `op`, or a stop that names `op` if `build` goes wrong.
    pub(super) fn run(&self, op: Op, build: impl FnOnce()) {
        self.op.set(op);
        self.fast_math.take();
        self.site.take();
        self.is_inexact.take();
        self.alias.take();
        self.code.borrow_mut().begin_op(op);
        build();
        let fault = self.code.borrow_mut().take_fault();
        if let Some(fault) = fault {
            self.unsupported(format!(
                "'{}' has no meaning here: {fault}",
                self.name_of(op).escape_debug()
            ));
        }
    }

    /// Runs `meaning` on the current operands, and gives its results if it goes on.
    pub(super) fn apply(&self, meaning: Meaning) -> SmallVec<[Val<'m>; 2]> {
        self.results.borrow_mut().clear();
        meaning(self);
        if self.is_open() { self.take_results() } else { SmallVec::new() }
    }

    /// The results that are set, in the shapes that they must have.
    pub(super) fn take_results(&self) -> SmallVec<[Val<'m>; 2]> {
        let scalars = self.results.borrow();
        let mut rest = scalars.iter().copied();
        let mut next = |sort| rest.next().filter(|scalar| scalar.value.sort() == sort);
        let mut fits = true;
        let mut result = |shape| {
            Val::build(self.code, shape, |sort| {
                next(sort).unwrap_or_else(|| {
                    fits = false;
                    Scalar::fresh(self.code, sort)
                })
            })
        };
        let results = self.result_shapes.borrow().iter().map(&mut result).collect();
        self.require(fits && rest.next().is_none(), "its results do not fit their types");
        results
    }

    /// A data layout decides where fields lie, and how wide pointers and `index` are.
    fn note_layout(&self, op: Op) {
        let depends = |ty| {
            let mut has_pointer = false;
            self.value_shape(ty).for_each_sort(|sort| has_pointer |= sort == Sort::Pointer);
            has_pointer || self.element_type(ty) == Type::INDEX
        };
        let is_opaque = self.code.borrow().has_opaque_layout;
        if is_opaque && self.operand_types(op).chain(self.result_types(op)).any(depends) {
            self.code.borrow_mut().depends_on_layout();
        }
    }

    fn translate_block(&self, block: Block) {
        for op in self.ops(block).take_while(|_| self.is_open()) {
            self.translate_op(op);
        }
        if self.is_open() {
            self.unsupported("a block has no terminator");
        }
    }

    pub(super) fn translate_op(&self, op: Op) {
        let module = self.translator.module;
        self.run(op, || {
            let Some(meaning) = module.definition(op).meaning else {
                return self.unsupported(format!(
                    "'{}' has no meaning",
                    module.name_of(op).escape_debug()
                ));
            };
            refill(&self.operands, module.operands(op).iter().map(|&operand| self.value(operand)));
            refill(&self.result_shapes, module.result_types(op).map(|ty| self.value_shape(ty)));
            if !self.code.borrow().has_fault() {
                self.note_layout(op);
                let results = self.apply_to_op(meaning);
                self.values.borrow_mut().extend(module.results(op).iter().zip(results));
            }
        });
    }
}

fn refill<T>(list: &RefCell<Vec<T>>, items: impl Iterator<Item = T>) {
    let mut list = list.borrow_mut();
    list.clear();
    list.extend(items);
}

impl Deref for Core<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.translator.module
    }
}
