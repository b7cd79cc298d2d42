//! The `llvm` dialect: LLVM IR with block arguments in place of phis, and constants as operations.
//!
//! Meanings follow LLVM's Language Reference. Unless an operation says otherwise, it works lane by
//! lane on vectors, and a poison operand gives a poison result.

mod aggregate;
mod alias;
pub mod annotations;
mod assembly;
mod atomic;
mod attributes;
mod bits;
mod branch;
mod build;
mod bundle;
mod call;
mod canonicalize;
mod cast;
mod constant;
mod enums;
mod export;
mod flags;
mod float;
mod fold;
mod func;
mod gep;
mod global;
mod hints;
pub(crate) mod inlining;
mod integer;
mod intrinsic;
mod library;
mod linking;
mod mathematics;
mod memory;
mod metadata;
pub(crate) mod parameters;
mod promises;
mod promotion;
mod reduction;
mod spaces;
mod stack;
pub(crate) mod symbol_attributes;
mod syntax;
mod type_rules;
mod types;
mod vector;

pub use aggregate::*;
pub use alias::Alias;
pub use assembly::*;
pub use atomic::{AtomicRmw, CmpXchg, Fence};
pub use attributes::{Filler, constant_range, opaque_body, opaque_field};
pub use bits::*;
pub use branch::*;
pub use build::*;
pub use bundle::Bundles;
pub use call::*;
pub use canonicalize::canonicalizations;
pub use cast::*;
pub use constant::*;
pub use enums::*;
pub use export::{Export, Form};
pub use float::*;
pub use func::*;
pub use gep::*;
pub use global::*;
pub use hints::*;
pub use integer::*;
pub use intrinsic::*;
pub use linking::*;
pub use memory::*;
pub use metadata::{FLAG_BEHAVIORS, metadata_field};
use pebble_ir::{Dialect, OpDef, OpKind};
pub use spaces::AddrSpaceCast;
pub use stack::*;
pub use symbol_attributes::no_memory_effects;
pub use types::*;
pub use vector::*;
pub use {mathematics::*, reduction::*};

/// Concatenates the definitions of the named operations and those in each table.
macro_rules! definitions {
    ($($op:ident)*; $($table:path),*) => {
        &const {
            const PARTS: &[&[&OpDef]] = &[&[$($op::DEFINITION),*], $($table),*];
            let mut all = [PARTS[0][0]; PARTS[0].len() $(+ $table.len())*];
            let (mut part, mut start) = (0, 0);
            while part < PARTS.len() {
                all.split_at_mut(start).1.split_at_mut(PARTS[part].len()).0.copy_from_slice(PARTS[part]);
                start += PARTS[part].len();
                part += 1;
            }
            all
        }
    };
}

/// The `llvm` dialect.
pub static DIALECT: Dialect = Dialect::new("llvm")
    .function_scoped()
    .local_symbol_checks()
    .cacheable_syntax()
    .doc("LLVM IR, with block arguments in place of phis, and constants as operations.")
    .ops(definitions![
        Func Global Call Return Br CondBr Switch Unreachable
        Constant Poison Undef Zero AddressOf
        Add Sub Mul SDiv UDiv SRem URem And Or XOr Shl LShr AShr ICmp Select Freeze
        FAdd FSub FMul FDiv FRem FNeg FCmp Maximum Minimum MaxNum MinNum FAbs
        SExt ZExt Trunc Bitcast PtrToInt IntToPtr FPExt FPTrunc SIToFP UIToFP FPToSI FPToUI
        Alloca Load Store Gep Memcpy Memmove Memset
        ExtractValue InsertValue ExtractElement InsertElement ShuffleVector
        SAddWithOverflow SSubWithOverflow SMulWithOverflow
        UAddWithOverflow USubWithOverflow UMulWithOverflow
        SMax SMin UMax UMin Abs CtPop CountLeadingZeros CountTrailingZeros Fshl Fshr Assume Trap
        BitReverse ByteSwap SAddSat SSubSat UAddSat USubSat SShlSat UShlSat SCmp UCmp
        AddrSpaceCast PtrMask AtomicRmw CmpXchg Fence InlineAsm CallIntrinsic
        StackSave StackRestore LifetimeStart LifetimeEnd VaStart VaEnd VaCopy VaArg
        Expect IsConstant ThreadLocalAddress NoAliasScopeDecl
        DbgDeclare DbgValue DbgLabel DebugTrap UbsanTrap
        Alias Comdat ComdatSelector GlobalCtors GlobalDtors LinkerOptions ModuleFlags;
        mathematics::OPS, reduction::OPS
    ])
    .types(&types::ALL)
    .attributes(metadata::ALL)
    .opaque_attributes(true)
    .enums(&[
        FastMathFlags::DEFINITION,
        Linkage::DEFINITION,
        CallingConvention::DEFINITION,
        TailCallKind::DEFINITION,
    ])
    .constant(constant::materialize)
    .annotations(annotations::PREFIX, annotations::meaning)
    .module_attribute(annotations::module_attribute)
    .attachments(export::ATTACHMENTS);
