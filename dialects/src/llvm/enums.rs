//! The dialect's enumerations and flags.

use pebble_ir::definition::EnumStorage::{Attribute, Integer};
use pebble_ir::{Type, define_enum, define_flags};

define_flags! {
    /// Flags that make signed (`nsw`) or unsigned (`nuw`) overflow give poison.
    pub struct OverflowFlags: Integer(Type::I32), ", " => {
        NONE = 0 "none", NSW = 1 "nsw", NUW = 2 "nuw",
    }
}

define_flags! {
    /// What a float operation may assume or ignore.
    pub struct FastMathFlags: Attribute("llvm.fastmath"), ", " => {
        NONE = 0 "none", NNAN = 1 "nnan", NINF = 2 "ninf", NSZ = 4 "nsz", ARCP = 8 "arcp",
        CONTRACT = 16 "contract", AFN = 32 "afn", REASSOC = 64 "reassoc", FAST = 127 "fast",
    }
}

define_flags! {
    /// Flags that make an out-of-bounds or wrapping address computation give poison.
    /// `inbounds_flag` is valid only as part of `inbounds`.
    pub struct GepFlags: Integer(Type::I32), "|" => {
        NONE = 0 "none", INBOUNDS_FLAG = 1 "inbounds_flag", NUSW = 2 "nusw", NUW = 4 "nuw",
        INBOUNDS = 3 "inbounds",
    }
}

define_enum! {
    /// How integers or pointers are compared.
    pub enum ICmpPredicate: Integer(Type::I64) => {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt", Sge = 5 "sge",
        Ult = 6 "ult", Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }
}

define_enum! {
    /// How floats are compared. With a NaN, `o` predicates are false and `u` predicates true.
    pub enum FCmpPredicate: Integer(Type::I64) => {
        False = 0 "_false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt",
        Ole = 5 "ole", One = 6 "one", Ord = 7 "ord", Ueq = 8 "ueq", Ugt = 9 "ugt", Uge = 10 "uge",
        Ult = 11 "ult", Ule = 12 "ule", Une = 13 "une", Uno = 14 "uno", True = 15 "_true",
    }
}

define_enum! {
    /// How an access is ordered with those of other threads.
    pub enum AtomicOrdering: Integer(Type::I64) => {
        NotAtomic = 0 "not_atomic", Unordered = 1 "unordered", Monotonic = 2 "monotonic",
        Acquire = 4 "acquire", Release = 5 "release", AcqRel = 6 "acq_rel", SeqCst = 7 "seq_cst",
    }
}

define_enum! {
    /// How the linker treats a symbol.
    pub enum Linkage: Attribute("llvm.linkage") => {
        External = 0 "external", AvailableExternally = 1 "available_externally",
        Linkonce = 2 "linkonce", LinkonceOdr = 3 "linkonce_odr", Weak = 4 "weak",
        WeakOdr = 5 "weak_odr", Appending = 6 "appending", Internal = 7 "internal",
        Private = 8 "private", ExternWeak = 9 "extern_weak", Common = 10 "common",
    }
}

define_enum! {
    /// Whether other shared objects see or can override a symbol.
    pub enum Visibility: Integer(Type::I64) => {
        Default = 0 "default", Hidden = 1 "hidden", Protected = 2 "protected",
    }
}

define_enum! {
    /// Marks a symbol's address as insignificant, either within the module or everywhere.
    pub enum UnnamedAddr: Integer(Type::I64) => {
        None = 0 "none", Local = 1 "local_unnamed_addr", Global = 2 "unnamed_addr",
    }
}

define_enum! {
    /// Whether a call may, must or must not reuse the caller's frame.
    pub enum TailCallKind: Attribute("llvm.tailcallkind") => {
        None = 0 "none", Tail = 1 "tail", MustTail = 2 "musttail", NoTail = 3 "notail",
    }
}

define_enum! {
    /// A calling convention.
    pub enum CallingConvention: Attribute("llvm.cconv") => {
        C = 0 "ccc", Fast = 8 "fastcc", Cold = 9 "coldcc", Ghc = 10 "cc_10", Hipe = 11 "cc_11",
        Anyreg = 13 "anyregcc", PreserveMost = 14 "preserve_mostcc",
        PreserveAll = 15 "preserve_allcc", Swift = 16 "swiftcc", CxxFastTls = 17 "cxx_fast_tlscc",
        Tail = 18 "tailcc", CfguardCheck = 19 "cfguard_checkcc", Swifttail = 20 "swifttailcc",
        X86Stdcall = 64 "x86_stdcallcc", X86Fastcall = 65 "x86_fastcallcc",
        ArmApcs = 66 "arm_apcscc", ArmAapcs = 67 "arm_aapcscc", ArmAapcsVfp = 68 "arm_aapcs_vfpcc",
        Msp430Intr = 69 "msp430_intrcc", X86Thiscall = 70 "x86_thiscallcc",
        PtxKernel = 71 "ptx_kernelcc", PtxDevice = 72 "ptx_devicecc", SpirFunc = 75 "spir_funccc",
        SpirKernel = 76 "spir_kernelcc", IntelOclBi = 77 "intel_ocl_bicc",
        X8664Sysv = 78 "x86_64_sysvcc", Win64 = 79 "win64cc", X86Vectorcall = 80 "x86_vectorcallcc",
        Hhvm = 81 "hhvmcc", HhvmC = 82 "hhvm_ccc", X86Intr = 83 "x86_intrcc",
        AvrIntr = 84 "avr_intrcc", AvrBuiltin = 86 "avr_builtincc", AmdgpuVs = 87 "amdgpu_vscc",
        AmdgpuGs = 88 "amdgpu_gscc", AmdgpuCs = 90 "amdgpu_cscc",
        AmdgpuKernel = 91 "amdgpu_kernelcc", X86Regcall = 92 "x86_regcallcc",
        AmdgpuHs = 93 "amdgpu_hscc", Msp430Builtin = 94 "msp430_builtincc",
        AmdgpuLs = 95 "amdgpu_lscc", AmdgpuEs = 96 "amdgpu_escc",
        Aarch64Vectorcall = 97 "aarch64_vectorcallcc",
        Aarch64SveVectorcall = 98 "aarch64_sve_vectorcallcc",
        WasmEmscriptenInvoke = 99 "wasm_emscripten_invokecc", AmdgpuGfx = 100 "amdgpu_gfxcc",
        M68kIntr = 101 "m68k_intrcc",
    }
}

define_enum! {
    /// How an `llvm.atomicrmw` combines the value in memory with its operand.
    pub enum AtomicBinOp: Integer(Type::I64) => {
        Xchg = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "_and", Nand = 4 "nand", Or = 5 "_or",
        Xor = 6 "_xor", Max = 7 "max", Min = 8 "min", UMax = 9 "umax", UMin = 10 "umin",
        FAdd = 11 "fadd", FSub = 12 "fsub", FMax = 13 "fmax", FMin = 14 "fmin",
        UIncWrap = 15 "uinc_wrap", UDecWrap = 16 "udec_wrap", USubCond = 17 "usub_cond",
        USubSat = 18 "usub_sat", FMaximum = 19 "fmaximum", FMinimum = 20 "fminimum",
    }
}

define_enum! {
    /// The syntax of x86 inline assembly.
    pub enum AsmDialect: Integer(Type::I64) => { Att = 0 "att", Intel = 1 "intel" }
}

define_enum! {
    /// Which of several comdats with one name the linker keeps, and what it requires of them.
    pub enum ComdatKind: Integer(Type::I64) => {
        Any = 0 "any", ExactMatch = 1 "exactmatch", Largest = 2 "largest",
        NoDeduplicate = 3 "nodeduplicate", SameSize = 4 "samesize",
    }
}
