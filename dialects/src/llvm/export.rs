//! How the operations that map directly to one instruction are exported to LLVM IR.

use pebble_ir::definition::Attachment;
use pebble_ir::{OpKind, define_interface};

use super::*;

/// The kind of instruction that an operation becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// `add i8 %a, %b`.
    Binary,
    /// `sext i8 %a to i16`.
    Cast,
    /// `select i1 %c, i8 %a, i8 %b`: each operand with its type.
    Listed,
    /// A call of an intrinsic, whose name is suffixed with the types of the operands at these
    /// indices.
    Intrinsic(&'static [usize]),
}

/// The interface of an operation that is exported as one instruction of LLVM IR. An operation of
/// any dialect may implement it.
///
/// `overflowFlags` and `fastmathFlags` are written as in the `llvm` dialect. Any other property
/// that is set must be listed here or be descriptive, or the export fails.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Export {
    /// The kind of instruction.
    pub form: Form,
    /// The name of the instruction, or of the intrinsic without `llvm.`. It defaults to the
    /// operation's name without its dialect and any `intr.`.
    pub name: Option<&'static str>,
    /// Each unit property, with the keyword that it becomes.
    pub flags: &'static [(&'static str, &'static str)],
    /// The integer property that becomes an intrinsic's last argument.
    pub immediate: Option<&'static str>,
    /// The properties that the export may drop, since they are only promises to the optimizer.
    pub promises: &'static [&'static str],
    /// Whether the instruction also exists as a constant expression, which a global's initializer
    /// may use.
    pub is_constant: bool,
    /// Whether an intrinsic's name is suffixed with the result type, before the operand types.
    pub names_result: bool,
}
define_interface!(Export);

impl Export {
    /// Describes an instruction of the given form that is named after its operation and has no
    /// flags.
    pub const fn new(form: Form) -> Export {
        Export {
            form,
            name: None,
            flags: &[],
            immediate: None,
            promises: &[],
            is_constant: false,
            names_result: false,
        }
    }

    /// Names the instruction or intrinsic.
    #[must_use]
    pub const fn named(self, name: &'static str) -> Export {
        Export { name: Some(name), ..self }
    }

    /// Lists the unit properties that become keywords.
    #[must_use]
    pub const fn flags(self, flags: &'static [(&'static str, &'static str)]) -> Export {
        Export { flags, ..self }
    }

    /// Names the integer or boolean property that becomes the intrinsic's last argument.
    #[must_use]
    pub const fn immediate(self, property: &'static str) -> Export {
        Export { immediate: Some(property), ..self }
    }

    /// Lists the properties that the export may drop.
    #[must_use]
    pub const fn promises(self, promises: &'static [&'static str]) -> Export {
        Export { promises, ..self }
    }

    /// Puts the type of the result in the intrinsic's name.
    #[must_use]
    pub const fn naming_result(self) -> Export {
        Export { names_result: true, ..self }
    }

    const fn constant(self) -> Export {
        Export { is_constant: true, ..self }
    }
}

const BINARY: Export = Export::new(Form::Binary);
const CAST: Export = Export::new(Form::Cast);
const INTRINSIC: Export = Export::new(Form::Intrinsic(&[0]));
const FIXED: Export = Export::new(Form::Intrinsic(&[]));

const fn block_operation(overloaded: &'static [usize]) -> Export {
    let promises = &["res_attrs", "access_groups", "alias_scopes", "noalias_scopes", "tbaa"];
    Export::new(Form::Intrinsic(overloaded)).immediate("isVolatile").promises(promises)
}

macro_rules! attachments {
    ($($($op:ident)+ => $export:expr;)*) => {
        &[Attachment::own_ops(&inlining::INLINABLE), $(Attachment::ops(&[$($op::DEFINITION),+], &$export)),*]
    };
}

/// Calls, branches, comparisons and the operations on memory and aggregates are not listed. Each
/// has its own syntax, which the exporter handles specially.
pub(super) static ATTACHMENTS: &[Attachment] = attachments! {
    Add Sub XOr => BINARY.constant();
    Mul Shl SRem URem And FAdd FSub FMul FDiv FRem => BINARY;
    SDiv UDiv LShr AShr => BINARY.flags(&[("isExact", "exact")]);
    Or => BINARY.flags(&[("isDisjoint", "disjoint")]);
    Trunc Bitcast AddrSpaceCast PtrToInt IntToPtr => CAST.constant().promises(&["dereferenceable"]);
    SExt FPExt FPTrunc SIToFP FPToSI FPToUI => CAST;
    ZExt UIToFP => CAST.flags(&[("nonNeg", "nneg")]);
    FNeg Freeze Select ExtractElement InsertElement Unreachable => Export::new(Form::Listed);
    SAddWithOverflow SSubWithOverflow SMulWithOverflow UAddWithOverflow USubWithOverflow UMulWithOverflow
        SMax SMin UMax UMin CtPop Fshl Fshr Maximum Minimum MaxNum MinNum FAbs => INTRINSIC;
    Abs => INTRINSIC.immediate("is_int_min_poison");
    CountLeadingZeros CountTrailingZeros => INTRINSIC.immediate("is_zero_poison");
    Memcpy Memmove => block_operation(&[0, 1, 2]);
    Memset => block_operation(&[0, 2]);
    BitReverse ByteSwap SAddSat SSubSat UAddSat USubSat SShlSat UShlSat Expect IsConstant
        ThreadLocalAddress StackRestore LifetimeStart LifetimeEnd => INTRINSIC;
    SCmp UCmp => INTRINSIC.naming_result();
    PtrMask => Export::new(Form::Intrinsic(&[0, 1]));
    VaStart => INTRINSIC.named("va_start");
    VaEnd => INTRINSIC.named("va_end");
    VaCopy => INTRINSIC.named("va_copy");
    StackSave => FIXED.naming_result();
    Trap DebugTrap => FIXED;
    UbsanTrap => FIXED.immediate("failureKind");
};
