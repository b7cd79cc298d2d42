//! Interfaces: typed tables of functions, through which general code works on operations without
//! knowing their names.

use std::any::Any;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use super::{Dialect, OpDef, TypeDef};
use crate::{Context, Module, Op, OpName, Type, TypeKind};

/// A table of functions that operations or types implement.
/// [`define_interface!`](crate::define_interface) turns any struct into an interface, and
/// [`interfaces`](crate::interfaces) has the ones that the general passes use.
pub trait Interface: Any + Sync {
    /// Returns the identity of this interface, which all its implementations share.
    fn id() -> &'static InterfaceId
    where
        Self: Sized;

    /// Like `id`, but callable on a trait object.
    fn own_id(&self) -> &'static InterfaceId;
}

/// The name and the number of an [`Interface`].
#[derive(Debug)]
pub struct InterfaceId {
    /// The name of the interface's struct.
    pub name: &'static str,
    index: OnceLock<usize>,
}

impl InterfaceId {
    /// Creates an identity, to be kept in a `static`.
    pub const fn new(name: &'static str) -> InterfaceId {
        InterfaceId { name, index: OnceLock::new() }
    }

    #[inline]
    fn index(&self) -> usize {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        *self.index.get_or_init(|| COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Makes each of these structs an [`Interface`].
///
/// ```
/// use pebble_ir::definition::Attachment;
/// use pebble_ir::{Context, Dialect, Module, Op, OpKind, builtin, define_interface};
///
/// struct Cost {
///     cycles: fn(&Module, Op) -> u32,
/// }
/// define_interface!(Cost);
///
/// // An operation of your own would list it: `.interfaces(&[&Cost { .. }])`.
/// static COSTS: Dialect = Dialect::new("costs")
///     .attachments(&[Attachment::ops(&[builtin::ModuleOp::DEFINITION], &Cost { cycles: |_, _| 3 })]);
///
/// let module = Module::new(Context::new([&COSTS]));
/// let cost = module.interface::<Cost>(module.root()).unwrap();
/// assert_eq!((cost.cycles)(&module, module.root()), 3);
/// ```
#[macro_export]
macro_rules! define_interface {
    ($($table:ident),+ $(,)?) => {$(
        impl $crate::definition::Interface for $table {
            #[inline]
            fn id() -> &'static $crate::definition::InterfaceId {
                static ID: $crate::definition::InterfaceId =
                    $crate::definition::InterfaceId::new(stringify!($table));
                &ID
            }

            fn own_id(&self) -> &'static $crate::definition::InterfaceId {
                <$table as $crate::definition::Interface>::id()
            }
        }
    )+};
}

/// A kind of type that belongs to no dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BuiltinType {
    /// An integer type, such as `i32`.
    Integer,
    /// `index`.
    Index,
    /// A float type, such as `f32`.
    Float,
    /// `none`.
    None,
    /// `(inputs) -> results`.
    Function,
    /// `vector<...>`.
    Vector,
    /// `tensor<...>`.
    Tensor,
    /// `memref<...>`.
    MemRef,
    /// `complex<...>`.
    Complex,
    /// `tuple<...>`.
    Tuple,
}

/// An interface implementation that a [`Dialect`] attaches to operations or types of any dialect.
///
/// It overrides an implementation from their definitions or from an earlier dialect's attachment.
#[derive(Clone, Copy)]
pub struct Attachment {
    subject: Subject,
    table: &'static dyn Interface,
}

#[derive(Clone, Copy)]
enum Subject {
    Ops(&'static [&'static OpDef]),
    OwnOps,
    Type(TypeFamily),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TypeFamily {
    Builtin(BuiltinType),
    Dialect(&'static TypeDef),
}

impl Attachment {
    /// Attaches `table` to each of `ops` that is registered.
    pub const fn ops(ops: &'static [&'static OpDef], table: &'static dyn Interface) -> Attachment {
        Attachment { subject: Subject::Ops(ops), table }
    }

    /// Attaches `table` to each of the dialect's own operations that has no other implementation.
    pub const fn own_ops(table: &'static dyn Interface) -> Attachment {
        Attachment { subject: Subject::OwnOps, table }
    }

    /// Attaches `table` to all instances of the type `definition`.
    pub const fn dialect_type(
        definition: &'static TypeDef,
        table: &'static dyn Interface,
    ) -> Attachment {
        Attachment { subject: Subject::Type(TypeFamily::Dialect(definition)), table }
    }

    /// Attaches `table` to all builtin types of one kind, such as tensors.
    pub const fn builtin_type(kind: BuiltinType, table: &'static dyn Interface) -> Attachment {
        Attachment { subject: Subject::Type(TypeFamily::Builtin(kind)), table }
    }
}

/// The implementations for one kind of operation or type, indexed by interface.
#[derive(Default)]
struct Row(Vec<Option<&'static dyn Interface>>);

impl Row {
    fn slot(&mut self, table: &'static dyn Interface) -> &mut Option<&'static dyn Interface> {
        let index = table.own_id().index();
        self.0.resize(self.0.len().max(index + 1), None);
        &mut self.0[index]
    }

    fn set(&mut self, table: &'static dyn Interface) {
        *self.slot(table) = Some(table);
    }

    #[inline]
    fn get<I: Interface>(&self) -> Option<&'static I> {
        let table: &'static dyn Any = (*self.0.get(I::id().index())?)?;
        table.downcast_ref()
    }
}

/// The interface implementations of all operations and types in a context.
#[derive(Default)]
pub(crate) struct Implementations {
    ops: Vec<Row>,
    types: FxHashMap<TypeFamily, Row>,
}

impl Implementations {
    pub(crate) fn of(context: &Context) -> Implementations {
        let mut all = Implementations::default();
        for definition in context.op_definitions() {
            let mut row = Row::default();
            definition.interfaces.iter().for_each(|&table| row.set(table));
            all.ops.push(row);
        }
        for &definition in context.dialects().iter().flat_map(|dialect| dialect.types) {
            let row = all.types.entry(TypeFamily::Dialect(definition)).or_default();
            definition.interfaces.iter().for_each(|&table| row.set(table));
        }
        for dialect in context.dialects() {
            dialect.attachments.iter().for_each(|&it| all.attach(context, dialect, it));
        }
        all
    }

    fn attach(&mut self, context: &Context, dialect: &Dialect, attachment: Attachment) {
        let Attachment { subject, table } = attachment;
        let index = |&op: &&'static OpDef| {
            let name = context.find_op_name(op.name)?;
            (context.op_definition(name) == op).then(|| name.index())
        };
        match subject {
            Subject::Ops(ops) => {
                ops.iter().filter_map(index).for_each(|op| self.ops[op].set(table))
            }
            Subject::OwnOps => dialect.ops.iter().filter_map(index).for_each(|op| {
                self.ops[op].slot(table).get_or_insert(table);
            }),
            Subject::Type(family) => self.types.entry(family).or_default().set(table),
        }
    }
}

impl Context {
    /// Returns the implementation of `I` for operations called `name`, if there is one.
    #[inline]
    pub fn op_interface<I: Interface>(&self, name: OpName) -> Option<&'static I> {
        self.implementations.ops.get(name.index())?.get()
    }

    /// Returns the sorted names of the interfaces that operations called `name` implement.
    pub fn interface_names(&self, name: OpName) -> Vec<&'static str> {
        let tables = self.implementations.ops.get(name.index()).into_iter().flat_map(|row| &row.0);
        let mut names: Vec<_> = tables.flatten().map(|table| table.own_id().name).collect();
        names.sort_unstable();
        names
    }

    /// Returns the implementation of `I` for `ty`, if there is one.
    pub fn type_interface<I: Interface>(&self, ty: Type) -> Option<&'static I> {
        let family = match self.type_kind(ty) {
            TypeKind::Dialect(definition, _) => TypeFamily::Dialect(definition),
            kind => TypeFamily::Builtin(BuiltinType::of(kind)?),
        };
        self.implementations.types.get(&family)?.get()
    }
}

impl Module {
    /// Returns the implementation of `I` for `op`, if there is one.
    #[inline]
    pub fn interface<I: Interface>(&self, op: Op) -> Option<&'static I> {
        self.op_interface(self.op_name(op))
    }
}

impl BuiltinType {
    fn of(kind: &TypeKind) -> Option<BuiltinType> {
        Some(match kind {
            TypeKind::Integer(..) => BuiltinType::Integer,
            TypeKind::Index => BuiltinType::Index,
            TypeKind::Float(_) => BuiltinType::Float,
            TypeKind::None => BuiltinType::None,
            TypeKind::Function(..) => BuiltinType::Function,
            TypeKind::Vector(..) => BuiltinType::Vector,
            TypeKind::Tensor { .. } => BuiltinType::Tensor,
            TypeKind::MemRef { .. } => BuiltinType::MemRef,
            TypeKind::Complex(_) => BuiltinType::Complex,
            TypeKind::Tuple(_) => BuiltinType::Tuple,
            TypeKind::Dialect(..) | TypeKind::Opaque(..) => return None,
        })
    }
}
