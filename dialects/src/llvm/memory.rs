//! Allocating, reading and writing memory.

use pebble_ir::definition::{
    BoolAttr, Defaulted, DictionaryArrayAttr, Effects, I64Attr, INTEGER, Optional, Property,
    StringAttr, TypeAttr, TypeRule, UnitAttr,
};
use pebble_ir::interfaces::{Access, MemoryAccess};
use pebble_ir::meaning::{Core, Shape, Sort, Term, Val};
use pebble_ir::{Attr, Diagnostic, Module, Name, Op, Type, define_op};

use super::AtomicOrdering;
use super::attributes::{AccessGroups, AliasScopes, Dereferenceable, TbaaTags};
use super::syntax::{instructions, pointers};
use super::type_rules::{PTR, STORABLE};
use super::types::{self, is_ptr};
use super::{atomic, parameters, spaces, stack};

define_op! {
    /// Allocates uninitialized stack memory for `count` values of `elem_type`. It is freed when the
    /// function returns.
    ///
    /// ```mlir
    /// %p = llvm.alloca %count x f32 {alignment = 16} : (i64) -> !llvm.ptr
    /// ```
    pub struct Alloca = "llvm.alloca" {
        operands { count: one(INTEGER) }
        results { result: one(PTR) }
        attributes { elem_type("elem_type"): TypeAttr }
        options { alignment("alignment"): Optional<I64Attr>, inalloca("inalloca"): UnitAttr }
        .effects(Effects::Allocates)
        .verify(|m, op| match types::is_unstorable_target(m, Alloca(op).elem_type(m)) {
            true => Err(m.op_error(op, "cannot allocate this target extension type")),
            false => Ok(()),
        })
        .interfaces(&[&super::promotion::SLOT])
        .examples(super::promotion::EXAMPLES)
        .meaning(|m| {
            let alloca = m.op_as::<Alloca>();
            let (shape, count) = (m.shape(alloca.elem_type(m)), m.operand(0).defined().zext(64));
            let size = count.like(shape.size() as i64);
            let total = count.umul_overflows(size).select(count.like(-1), count * size);
            let pointer = m.allocate(total, alignment_of(&shape, alloca.alignment(m)));
            if stack::starts_dead(m, alloca.result(m)) {
                m.end_lifetime(pointer);
            }
            m.set_result(pointer);
        })
        .modelled(&["elem_type", "alignment"])
        .opaque(&["inalloca"])
        .hooks(instructions::parse_alloca, instructions::print_alloca)
    }
}

define_op! {
    /// Reads the value at `address`.
    ///
    /// ```mlir
    /// %0 = llvm.load %p : !llvm.ptr -> i32
    /// %1 = llvm.load volatile %p atomic acquire {alignment = 4} : !llvm.ptr -> i32
    /// ```
    pub struct Load = "llvm.load" {
        operands { address: one(PTR) }
        results { result: one(STORABLE) }
        options {
            alignment("alignment"): Optional<I64Attr>,
            is_volatile("volatile_"): UnitAttr,
            ordering("ordering"): Defaulted<AtomicOrdering>,
            syncscope("syncscope"): Optional<StringAttr>,
            nontemporal("nontemporal"): UnitAttr,
            invariant("invariant"): UnitAttr,
            invariant_group("invariantGroup"): UnitAttr,
            dereferenceable("dereferenceable"): Optional<Dereferenceable>,
            access_groups("access_groups"): Optional<AccessGroups>,
            alias_scopes("alias_scopes"): Optional<AliasScopes>,
            noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
            tbaa("tbaa"): Optional<TbaaTags>,
        }
        .hooks(pointers::parse_load, pointers::print_load)
        .verify(|m, op| {
            let load = Load(op);
            verify_dereferenceable(m, op, load.dereferenceable(m))?;
            let atomic = Atomic { ordering: load.ordering(m), scope: load.syncscope(m), alignment: load.alignment(m) };
            atomic.verify(m, op, m.type_of(load.result(m)), AtomicOrdering::Release)
        })
        .interfaces(&[&MemoryAccess::new(|m, op, _| if_plain(m, op, Access::Load))])
        .meaning(|m| {
            let (load, shape) = (m.op_as::<Load>(), m.result_shape());
            claim_aliasing(m);
            m.set_result(m.load(address(m, 0, &shape, load.alignment(m)), &shape));
        })
        .modelled(MODELLED_IN_ACCESS)
        .descriptive(&["nontemporal"])
        .opaque(OPAQUE_IN_ACCESS)
    }
}

define_op! {
    /// Writes `value` at `address`. The padding of an aggregate becomes uninitialized.
    pub struct Store = "llvm.store" {
        operands { value: one(STORABLE), address: one(PTR) }
        options {
            alignment("alignment"): Optional<I64Attr>,
            is_volatile("volatile_"): UnitAttr,
            ordering("ordering"): Defaulted<AtomicOrdering>,
            syncscope("syncscope"): Optional<StringAttr>,
            nontemporal("nontemporal"): UnitAttr,
            invariant_group("invariantGroup"): UnitAttr,
            access_groups("access_groups"): Optional<AccessGroups>,
            alias_scopes("alias_scopes"): Optional<AliasScopes>,
            noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
            tbaa("tbaa"): Optional<TbaaTags>,
        }
        .format(
            "(`volatile` $volatile_^)? $value `,` $address \
             (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? (`invariant_group` $invariantGroup^)? \
             attr-dict `:` type($value) `,` type($address)"
        )
        .verify(|m, op| {
            let store = Store(op);
            let atomic = Atomic { ordering: store.ordering(m), scope: store.syncscope(m), alignment: store.alignment(m) };
            atomic.verify(m, op, m.type_of(store.value(m)), AtomicOrdering::Acquire)
        })
        .interfaces(&[&MemoryAccess::new(|m, op, index| if_plain(m, op, (MemoryAccess::STORE.of)(m, op, index)))])
        .meaning(|m| {
            let (store, value) = (m.op_as::<Store>(), m.operand(0));
            claim_aliasing(m);
            let address = address(m, 1, value.shape(), store.alignment(m));
            if is_padded_aggregate(value.shape()) {
                m.forget(address, m.int(64, value.shape().size() as i64));
            }
            m.store(address, value);
        })
        .modelled(MODELLED_IN_ACCESS)
        .descriptive(&["nontemporal"])
        .opaque(OPAQUE_IN_ACCESS)
    }
}

/// All but `alignment` are promises about aliasing, which the checker treats as
/// [claims](Core::claim).
const MODELLED_IN_ACCESS: &[&str] = &[
    "alignment",
    "invariant",
    "invariantGroup",
    "access_groups",
    "alias_scopes",
    "noalias_scopes",
    "tbaa",
];
const OPAQUE_IN_ACCESS: &[&str] = &["volatile_", "ordering", "syncscope", "dereferenceable"];

/// Records the claim `name` for each pointer through which the current op accesses memory.
pub(super) fn claim(m: &Core<'_>, name: &str, value: Attr) {
    let operands = m.operands();
    // Skip the stored value, which may be a pointer but is not dereferenced.
    for operand in &operands[usize::from(m.is::<Store>(m.op()))..] {
        for pointer in operand.scalars().iter().filter(|it| it.value.sort() == Sort::Pointer) {
            m.claim(m.bool(true), (name, Some(value)), &[pointer.value]);
        }
    }
}

fn claim_aliasing(m: &Core<'_>) {
    for name in &MODELLED_IN_ACCESS[1..] {
        m.attr(m.op(), name).into_iter().for_each(|value| claim(m, name, value));
    }
}

/// Returns `access`, or `Access::Unknown` if the load or store `op` is volatile or atomic.
fn if_plain(m: &Module, op: Op, access: Access) -> Access {
    let is_atomic =
        AtomicOrdering::read(m, m.attr(op, "ordering")) != Some(AtomicOrdering::NotAtomic);
    if is_atomic || m.attr(op, "volatile_").is_some() { Access::Unknown } else { access }
}

fn is_padded_aggregate(shape: &Shape) -> bool {
    shape.element_sort().is_none() && shape.has_padding()
}

/// Returns the address at which a load or store accesses a value of `shape`. A poison or misaligned
/// address is undefined behavior.
pub(super) fn address<'m>(
    m: &Core<'m>,
    operand: usize,
    shape: &Shape,
    alignment: Option<i64>,
) -> Term<'m> {
    spaces::doubt_null(m, operand);
    let address = m.operand(operand).defined();
    m.undefined_if(!address.is_aligned(alignment_of(shape, alignment)), "an access is misaligned");
    if is_padded_aggregate(shape) {
        let end = address.offset_by(shape.size() as i64);
        m.undefined_if(!end.in_bounds(), "memory is accessed out of bounds");
    }
    address
}

fn alignment_of(shape: &Shape, stated: Option<i64>) -> u64 {
    stated.filter(|&bytes| bytes > 0).map_or(shape.align(), |bytes| bytes as u64)
}

/// The properties that describe an atomic access.
struct Atomic {
    ordering: AtomicOrdering,
    scope: Option<Name>,
    alignment: Option<i64>,
}

impl Atomic {
    fn verify(
        self,
        m: &Module,
        op: Op,
        ty: Type,
        barred: AtomicOrdering,
    ) -> Result<(), Diagnostic> {
        if self.ordering == AtomicOrdering::NotAtomic {
            return match self.scope {
                Some(_) => Err(m.op_error(op, "has a syncscope but is not atomic")),
                None => Ok(()),
            };
        }
        let problem = if !atomic::is_accessible(m, ty) {
            format!("cannot access '{}' atomically", m.show_type(ty))
        } else if self.ordering == barred || self.ordering == AtomicOrdering::AcqRel {
            let keyword = AtomicOrdering::DEFINITION.keyword(self.ordering.bits());
            format!("cannot have the ordering '{}'", keyword.unwrap_or_default())
        } else if self.alignment.is_none() {
            "needs an alignment to be atomic".into()
        } else {
            return Ok(());
        };
        Err(m.op_error(op, problem))
    }
}

pub(super) fn verify_dereferenceable(
    m: &Module,
    op: Op,
    attr: Option<Attr>,
) -> Result<(), Diagnostic> {
    if attr.is_some() && !is_ptr(m, m.type_of(m.result(op, 0))) {
        return Err(m.op_error(op, "needs a pointer result to be dereferenceable"));
    }
    Ok(())
}

macro_rules! block_operation {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal, $from:ident: $rule:ident $($rest:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { destination: one(PTR), $from: one($rule), length: one(INTEGER) }
                attributes { is_volatile("isVolatile"): BoolAttr }
                options {
                    arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
                    res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
                    access_groups("access_groups"): Optional<AccessGroups>,
                    alias_scopes("alias_scopes"): Optional<AliasScopes>,
                    noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
                    tbaa("tbaa"): Optional<TbaaTags>,
                }
                .interfaces(&[&MemoryAccess::new(|_, _, _| Access::Unknown)])
                .modelled(&[
                    "isVolatile", "arg_attrs", "access_groups", "alias_scopes", "noalias_scopes", "tbaa",
                ])
                // There is no result for these to apply to.
                .descriptive(&["res_attrs"])
                $($rest)*
            }
        }
    };
}

/// Calls `access` with the destination, the second operand and the length, unless the length is
/// zero.
fn access_block<'m>(m: &Core<'m>, access: impl FnOnce(Term<'m>, &Val<'m>, Term<'m>)) {
    if m.attr(m.op(), "isVolatile") == Some(Attr::TRUE) {
        m.opaque("isVolatile", None);
    }
    let (attributes, types) = (parameters::named(m, "arg_attrs"), m.operand_types(m.op()));
    parameters::survey(m, attributes, &types.collect::<Vec<_>>(), "argument");
    (0..2).for_each(|index| spaces::doubt_null(m, index));
    let operands = parameters::pass_all(m, attributes, m.operands());
    let length = operands[2].defined();
    let is_cut = m.bool(length.width() > 64) & length.zext(64).zext(length.width()).ne(length);
    m.inexact_if(is_cut, "a length does not fit in 64 bits");
    let length = length.zext(64);
    claim_aliasing(m);
    m.passing(&operands, &parameters::promised(m, attributes));
    m.keeping_promises(&operands, || {
        m.when(length.ne(0), || access(operands[0].defined(), &operands[1], length))
    });
}

const BYTE: TypeRule = TypeRule::fixed("i8", |_| Type::I8);

block_operation! {
    /// Copies `length` bytes. The two ranges must be the same or not overlap.
    Memcpy = "llvm.intr.memcpy", source: PTR
    .meaning(|m| access_block(m, |to, from, length| {
        let from = from.defined();
        m.undefined_if(to.overlaps_partly(from, length), "the ranges of a memcpy overlap");
        m.copy(to, from, length);
    }))
}

block_operation! {
    /// Copies `length` bytes between ranges that may overlap.
    Memmove = "llvm.intr.memmove", source: PTR
    .meaning(|m| access_block(m, |to, from, length| m.copy(to, from.defined(), length)))
}

block_operation! {
    /// Fills `length` bytes with `value`.
    Memset = "llvm.intr.memset", value: BYTE
    .meaning(|m| access_block(m, |to, byte, length| m.fill(to, byte.scalar(), length)))
}
