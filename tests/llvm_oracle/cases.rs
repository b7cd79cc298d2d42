//! Every integer operation of the dialect, with each of its flags and predicates.

/// One operation with one choice of flags.
///
/// In its texts, `$T` is the type under test, `$WIDE` one of twice the width and `$HALF` one of half.
#[derive(Clone)]
pub struct Case {
    /// The operation's name, without `llvm.`.
    pub op: &'static str,
    /// The types of `%a`, `%b` and so on.
    pub operands: &'static [&'static str],
    pub result: &'static str,
    /// MLIR that defines `%r`.
    pub body: String,
    /// For each flag, LLVM IR that defines `%broken` as the Language Reference's condition for poison.
    pub conditions: Vec<String>,
}

/// The operations that `opt` does not fold, so that only their values can be compared.
pub const UNFOLDED: [&str; 2] = ["intr.sshl.sat", "intr.ushl.sat"];

const ONE: &[&str] = &["$T"];
const TWO: &[&str] = &["$T", "$T"];

fn case(
    op: &'static str,
    operands: &'static [&'static str],
    result: &'static str,
    rest: &str,
) -> Case {
    Case { op, operands, result, body: format!("%r = llvm.{op} {rest}"), conditions: Vec::new() }
}

impl Case {
    fn poison_if(self, conditions: impl IntoIterator<Item = String>) -> Case {
        Case { conditions: conditions.into_iter().collect(), ..self }
    }
}

/// Each set of overflow flags, with the extensions that must preserve the result.
const OVERFLOW: [(&str, &[&str]); 4] =
    [("none", &[]), ("nsw", &["sext"]), ("nuw", &["zext"]), ("nsw, nuw", &["sext", "zext"])];

/// Whether `op` on the extended operands differs from its extended result.
fn wraps(op: &str, extend: &str) -> String {
    let extend_rhs = if op == "shl" { "zext" } else { extend };
    format!(
        "%x = {extend} $T %a to $WIDE\n %y = {extend_rhs} $T %b to $WIDE\n %exact = {op} $WIDE %x, %y
         %r = {op} $T %a, %b\n %extended = {extend} $T %r to $WIDE\n %broken = icmp ne $WIDE %exact, %extended"
    )
}

fn arithmetic(all: &mut Vec<Case>) {
    for op in ["add", "sub", "mul", "shl"] {
        for (flags, extensions) in OVERFLOW {
            let conditions = extensions.iter().map(|extend| wraps(op, extend));
            all.push(
                case(op, TWO, "$T", &format!("%a, %b overflow<{flags}> : $T"))
                    .poison_if(conditions),
            );
        }
    }
    for op in ["sdiv", "udiv", "srem", "urem", "lshr", "ashr", "and", "or", "xor"] {
        all.push(case(op, TWO, "$T", "%a, %b : $T"));
    }
    for (op, inverse) in [("sdiv", "mul"), ("udiv", "mul"), ("lshr", "shl"), ("ashr", "shl")] {
        let lost = format!(
            "%r = {op} $T %a, %b\n %back = {inverse} $T %r, %b\n %broken = icmp ne $T %back, %a"
        );
        all.push(case(op, TWO, "$T", "exact %a, %b : $T").poison_if([lost]));
    }
    let shared = "%both = and $T %a, %b\n %broken = icmp ne $T %both, 0";
    all.push(case("or", TWO, "$T", "disjoint %a, %b : $T").poison_if([shared.into()]));
    for predicate in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
        all.push(case("icmp", TWO, "i1", &format!("\"{predicate}\" %a, %b : $T")));
    }
    all.push(case("select", &["i1", "$T", "$T"], "$T", "%a, %b, %c : i1, $T"));
    all.push(case("freeze", ONE, "$T", "%a : $T"));
}

fn casts(all: &mut Vec<Case>) {
    all.push(case("sext", ONE, "$WIDE", "%a : $T to $WIDE"));
    all.push(case("zext", ONE, "$WIDE", "%a : $T to $WIDE"));
    let negative = "%broken = icmp slt $T %a, 0";
    all.push(case("zext", ONE, "$WIDE", "nneg %a : $T to $WIDE").poison_if([negative.into()]));
    for (flags, extensions) in OVERFLOW {
        let changes = |extend| {
            format!(
                "%r = trunc $T %a to $HALF\n %back = {extend} $HALF %r to $T\n %broken = icmp ne $T %back, %a"
            )
        };
        all.push(
            case("trunc", ONE, "$HALF", &format!("%a overflow<{flags}> : $T to $HALF"))
                .poison_if(extensions.iter().map(changes)),
        );
    }
}

fn intrinsics(all: &mut Vec<Case>) {
    for op in ["intr.smax", "intr.smin", "intr.umax", "intr.umin"] {
        all.push(case(op, TWO, "$T", "(%a, %b) : ($T, $T) -> $T"));
    }
    for op in ["intr.sadd.sat", "intr.ssub.sat", "intr.uadd.sat", "intr.usub.sat"] {
        all.push(case(op, TWO, "$T", "(%a, %b) : ($T, $T) -> $T"));
    }
    for op in UNFOLDED {
        all.push(case(op, TWO, "$T", "(%a, %b) : ($T, $T) -> $T"));
    }
    for op in ["intr.scmp", "intr.ucmp"] {
        all.push(case(op, TWO, "i8", "(%a, %b) : ($T, $T) -> i8"));
    }
    all.push(case("intr.bitreverse", ONE, "$T", "(%a) : ($T) -> $T"));
    // LLVM swaps only an even number of bytes.
    let swap = "%wide = llvm.sext %a : $T to i128
        %swapped = llvm.intr.bswap(%wide) : (i128) -> i128
        %half = llvm.mlir.constant(64 : i128) : i128
        %high = llvm.lshr %swapped, %half : i128
        %r = llvm.trunc %high : i128 to i64";
    all.push(Case { body: swap.into(), ..case("intr.bswap", ONE, "i64", "") });
    for op in ["intr.fshl", "intr.fshr"] {
        all.push(case(op, &["$T", "$T", "$T"], "$T", "(%a, %b, %c) : ($T, $T, $T) -> $T"));
    }
    all.push(case("intr.ctpop", ONE, "$T", "(%a) : ($T) -> $T"));
    for (op, flag) in [
        ("intr.abs", "is_int_min_poison"),
        ("intr.ctlz", "is_zero_poison"),
        ("intr.cttz", "is_zero_poison"),
    ] {
        for value in [false, true] {
            let body = format!("%r = \"llvm.{op}\"(%a) <{{{flag} = {value}}}> : ($T) -> $T");
            all.push(Case { body, ..case(op, ONE, "$T", "") });
        }
    }
    for op in [
        "intr.sadd.with.overflow",
        "intr.ssub.with.overflow",
        "intr.smul.with.overflow",
        "intr.uadd.with.overflow",
        "intr.usub.with.overflow",
        "intr.umul.with.overflow",
    ] {
        for (field, result) in ["$T", "i1"].into_iter().enumerate() {
            let body = format!(
                "%pair = \"llvm.{op}\"(%a, %b) : ($T, $T) -> !llvm.struct<($T, i1)>
                 %r = llvm.extractvalue %pair[{field}] : !llvm.struct<($T, i1)>"
            );
            all.push(Case { body, ..case(op, TWO, result, "") });
        }
    }
}

pub fn all() -> Vec<Case> {
    let mut all = Vec::new();
    arithmetic(&mut all);
    casts(&mut all);
    intrinsics(&mut all);
    all
}
