//! Calls, with their conventions and operand bundles.

use pebble_dialects::llvm::{
    self, Alloca, Bundles, Call, CallingConvention, Func, FuncType, Gep, Return, TailCallKind,
};
use pebble_ir::{Attr, Module, Op, Type, Value};

use super::parameters::{find, may_be_preallocated};
use super::writer::{Piece, Quoted, Typed, Writer, emit};

/// The attributes that decide how an argument is passed.
const PASSING: [&str; 8] =
    ["align", "alignstack", "byref", "byval", "inalloca", "inreg", "preallocated", "sret"];

/// The tags of operand bundles that may occur at most once on a call.
const SINGLE_BUNDLES: [&str; 3] = ["deopt", "gc-live", "gc-transition"];

/// The tags of bundles that belong to features which Pebble does not export.
const FOREIGN_BUNDLES: [&str; 7] = [
    "cfguardtarget",
    "clang.arc.attachedcall",
    "convergencectrl",
    "funclet",
    "kcfi",
    "preallocated",
    "ptrauth",
];

impl Piece for CallingConvention {
    fn write(self, w: &mut Writer<'_>) {
        match self {
            CallingConvention::C => {}
            CallingConvention::Fast => emit!(w, " fastcc"),
            CallingConvention::Cold => emit!(w, " coldcc"),
            _ => emit!(w, " cc ", self.bits()),
        }
    }
}

impl Writer<'_> {
    pub fn call(&mut self, call: Call) {
        let m = self.m;
        let (tail, result) = (call.tail_call_kind(m), m.result_types(call).next());
        if tail != TailCallKind::None {
            emit!(self, TailCallKind::DEFINITION.keyword(tail.bits()), " ");
        }
        self.mnemonic("call", &[]);
        emit!(self, call.convention(m));
        if is_entry_point(call.convention(m)) {
            self.fail("has a calling convention that only a GPU's driver may call");
        }
        self.result_attributes(call.res_attrs(m), result);
        if call.callee(m).is_none() {
            let space = llvm::address_space(m, m.type_of(m.operand(call, 0)));
            let space = space.filter(|&space| space != self.code_space);
            emit!(self, space.map(|space| ((" addrspace(", space), ")")));
        }
        emit!(self, " ");
        match call.var_callee_type(m) {
            Some(ty) => emit!(self, ty),
            None => self.result_type(result),
        }
        match call.callee(m) {
            Some(callee) => {
                if m.bytes(callee).starts_with(b"llvm.") {
                    self.check_intrinsic_call(call, callee);
                }
                emit!(self, " @", callee)
            }
            None => emit!(self, " ", m.operand(call, 0)),
        }
        emit!(self, "(");
        let fixed = call.var_callee_type(m).map_or(usize::MAX, |ty| ty.inputs.len());
        self.arguments(call.arguments(m), call.arg_attrs(m), fixed);
        if tail == TailCallKind::MustTail {
            self.must_tail(call);
        }
        emit!(self, ")");
        self.function_flags();
        self.kept_attributes();
        if call.no_inline(m) && call.always_inline(m) {
            self.fail("cannot be both 'no_inline' and 'always_inline'");
        }
        self.check_special_arguments(call);
        self.call_bundles(call.bundles(m));
    }

    /// Writes the arguments of the current operation. The first `fixed` are not variadic.
    pub fn arguments(&mut self, arguments: &[Value], attributes: Option<&[Attr]>, fixed: usize) {
        let m = self.m;
        self.list(arguments.iter().enumerate(), |w, (index, &argument)| {
            emit!(w, m.type_of(argument));
            w.parameter_attributes(attributes, index, m.type_of(argument));
            emit!(w, " ", argument);
        });
        if let Some(all) = attributes {
            let types: Vec<_> = arguments.iter().map(|&argument| m.type_of(argument)).collect();
            self.check_roles(all, &types, fixed, m.result_types(self.op).next());
        }
    }

    /// Checks `inalloca` and `preallocated` arguments, which need memory reserved for the call.
    fn check_special_arguments(&mut self, call: Call) {
        let m = self.m;
        let declared =
            call.callee(m).and_then(|name| m.cast::<Func>(self.symbols.get(name)?)?.arg_attrs(m));
        if declared.or(call.arg_attrs(m)).is_none() {
            return;
        }
        for (index, &argument) in call.arguments(m).iter().enumerate() {
            let has = |key| {
                [declared, call.arg_attrs(m)].iter().any(|&all| find(m, all, index, key).is_some())
            };
            let bases =
                std::iter::successors(Some(argument), |&it| Some(m.defined_by::<Gep>(it)?.base(m)));
            let local = || bases.last().and_then(|base| m.defined_by::<Alloca>(base));
            if has("preallocated") && !may_be_preallocated(m, call.op()) {
                self.refuse("'llvm.preallocated'");
            } else if has("inalloca") && local().is_some_and(|local| !local.inalloca(m)) {
                self.fail("needs an 'llvm.alloca inalloca' for its 'llvm.inalloca' argument");
            }
        }
    }

    /// Checks that `call` can reuse the stack frame of its caller, and writes `...` if the caller
    /// is variadic.
    fn must_tail(&mut self, call: Call) {
        let m = self.m;
        let Some(caller) = m.parent_op(call).and_then(|op| m.cast::<Func>(op)) else { return };
        let (own, convention) = (caller.function_type(m), call.convention(m));
        let given: Vec<Type> = call.arguments(m).iter().map(|&it| m.type_of(it)).collect();
        let called = call.var_callee_type(m).unwrap_or(FuncType {
            inputs: &given,
            result: m.result_types(call).next(),
            variadic: false,
        });
        let mut later = std::iter::successors(m.next_op(call), |&op| m.next_op(op));
        let exit = later.find(|&op| m.definition(op).constant.is_none());
        let returns_result = |exit: Op| {
            m.is::<Return>(exit) && m.operands(exit).iter().copied().eq(m.results(call).iter())
        };
        let passing = |all, keys: &[&str]| -> Vec<_> {
            let places = 0..own.inputs.len().max(given.len());
            places
                .flat_map(|at| keys.iter().map(move |key| passing_attribute(m, all, at, key)))
                .collect()
        };
        let both = [caller.arg_attrs(m), call.arg_attrs(m)];
        let fits = match convention {
            CallingConvention::Tail | CallingConvention::Swifttail => {
                let barred = ["byref", "inalloca", "inreg", "preallocated"];
                let has_barred = |&all| passing(all, &barred).iter().any(Option::is_some);
                !own.variadic && !called.variadic && !both.iter().any(has_barred)
            }
            _ => own == called && passing(both[0], &PASSING) == passing(both[1], &PASSING),
        };
        if !exit.is_some_and(returns_result) {
            self.fail("is 'musttail', so the next operation must return its result");
        } else if !fits || convention != caller.convention(m) {
            self.fail("is 'musttail', so its signature, calling convention and argument attributes must be compatible with its caller's");
        }
        self.ellipsis(FuncType { inputs: &given, ..own });
    }

    pub fn call_bundles(&mut self, bundles: Bundles<'_>) {
        let m = self.m;
        if bundles.is_empty() {
            return;
        }
        let is =
            |tag, name: &str| m.as_string(tag).is_some_and(|it| m.bytes(it) == name.as_bytes());
        let count = |name| bundles.iter().filter(|bundle| is(bundle.0, name)).count();
        if let Some(name) = FOREIGN_BUNDLES.into_iter().find(|name| count(*name) > 0) {
            self.refuse(format_args!("a \"{name}\" bundle"));
        } else if let Some(name) = SINGLE_BUNDLES.into_iter().find(|name| count(*name) > 1) {
            self.fail(format_args!("may have only one \"{name}\" bundle"));
        }
        self.bundles(bundles);
    }

    pub fn bundles(&mut self, bundles: Bundles<'_>) {
        let m = self.m;
        emit!(self, " [ ");
        self.list(bundles.iter(), |w, (tag, operands)| {
            emit!(w, m.as_string(tag).map(|tag| Quoted(m.bytes(tag))), "(");
            w.list(operands, |w, &operand| emit!(w, Typed(operand)));
            emit!(w, ")");
        });
        emit!(self, " ]");
    }

    /// Checks what the calling convention of `func` asks of its signature.
    pub fn check_convention(&mut self, func: Func) {
        use CallingConvention::*;
        let m = self.m;
        let (ty, convention) = (func.function_type(m), func.convention(m));
        let has = |key: &str, at| find(m, func.arg_attrs(m), at, key).is_some();
        let any_has = |key| (0..ty.inputs.len()).any(|at| has(key, at));
        let is_on_stack = |at| {
            ["byval", "inalloca", "preallocated"].iter().any(|key| has(key, at))
                || has("byref", at) && matches!(llvm::address_space(m, ty.inputs[at]), Some(0 | 5))
        };
        let is_kernel = matches!(convention, AmdgpuKernel | SpirKernel);
        let is_shader = matches!(convention, AmdgpuVs | AmdgpuGs | AmdgpuCs | AmdgpuHs);
        let is_fixed = matches!(convention, Fast | Cold | IntelOclBi | PtxKernel | PtxDevice);
        let barred = match convention {
            _ if ty.variadic && (is_kernel || is_shader || is_fixed) => "'...'",
            _ if is_kernel && ty.result.is_some() => "a result",
            _ if (is_kernel || is_shader) && any_has("sret") => "'llvm.sret'",
            _ if (is_shader || convention == AmdgpuKernel)
                && (0..ty.inputs.len()).any(is_on_stack) =>
            {
                "an argument on the stack"
            }
            X86Intr if !ty.inputs.is_empty() && !has("byval", 0) => {
                "a first parameter without 'llvm.byval'"
            }
            _ => return,
        };
        self.fail(format_args!("has {barred}, which its calling convention does not allow"));
    }
}

/// Returns the attribute `key` of argument `index`. Ignores `align` unless the argument is `byval`
/// or `byref`, since only then does it affect how the argument is passed.
fn passing_attribute(m: &Module, all: Option<&[Attr]>, index: usize, key: &str) -> Option<Attr> {
    let is_memory = || find(m, all, index, "byval").or(find(m, all, index, "byref")).is_some();
    find(m, all, index, key).filter(|_| key != "align" || is_memory())
}

fn is_entry_point(convention: CallingConvention) -> bool {
    use CallingConvention::*;
    matches!(
        convention,
        AmdgpuVs | AmdgpuGs | AmdgpuCs | AmdgpuHs | AmdgpuLs | AmdgpuEs | AmdgpuKernel | SpirKernel
    )
}
