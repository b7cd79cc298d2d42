//! What the dialect has no place for still counts in a check.

use libtest_mimic::{Failed, Trial};

use crate::support;

const VALID: i32 = 0;
const INVALID: i32 = 1;
const UNKNOWN: i32 = 3;

const LOAD: &str = "%p = alloca i8\n store i8 %x, ptr %p\n %r = load i8, ptr %p";
const LOAD_NULL: &str = "%p = alloca ptr\n store ptr null, ptr %p\n %q = load ptr, ptr %p";
const IS_NULL: &str = "\n %c = icmp eq ptr %q, null\n %r = zext i1 %c to i8";
const TO_BITS: &str = "\n %c = fcmp uno float %f, 0.0\n %r = zext i1 %c to i8";
const FIELD: &str =
    "%p = alloca [16 x i8], align 8\n %q = getelementptr i8, ptr %p, i64 8\n store i8 %x, ptr %q\n";

/// A name, a body with `$` where the two sides differ, what the plain and the marked side have there,
/// and the verdicts on adding and on dropping the mark.
fn cases() -> Vec<(&'static str, String, [&'static str; 2], [i32; 2])> {
    let compare = "%c = icmp $ i8 %x, 5\n %r = zext i1 %c to i8";
    let extend = format!(
        "%h = sitofp i8 %x to half\n %n = fdiv half %h, %h\n %f = fpext $ half %n to float{TO_BITS}"
    );
    let phi = format!("br label %b\n b:\n %f = phi $ float [ 0x7FF8000000000000, %0 ]{TO_BITS}");
    let count = "%r = call $ i8 @llvm.ctpop.i8(i8 %x)";
    let call = "call void @g() $\n %r = add i8 %x, 0";
    vec![
        ("samesign", compare.into(), ["ult", "samesign ult"], [INVALID, VALID]),
        (
            "samesign makes predicates alike",
            compare.into(),
            ["ult", "samesign slt"],
            [INVALID, VALID],
        ),
        ("flags on a cast", extend, ["", "nnan"], [INVALID, VALID]),
        ("flags on a phi", phi, ["", "nnan"], [INVALID, VALID]),
        (
            "a range",
            format!("{LOAD} $"),
            ["", ", !range !{i8 0, i8 2, i8 4, i8 0}"],
            [INVALID, VALID],
        ),
        (
            "ranges that hold all that is loaded",
            format!("%y = and i8 %x, 5\n {} $", LOAD.replace("%x", "%y")),
            ["", ", !range !{i8 0, i8 2, i8 4, i8 6}"],
            [VALID, VALID],
        ),
        (
            "a range of another type",
            format!("{LOAD} $"),
            ["", ", !range !{i4 0, i4 2}"],
            [UNKNOWN, UNKNOWN],
        ),
        ("noundef", format!("{LOAD} $"), ["", ", !noundef !{}"], [INVALID, VALID]),
        ("nonnull", format!("{LOAD_NULL} ${IS_NULL}"), ["", ", !nonnull !{}"], [INVALID, VALID]),
        ("unknown metadata", format!("{LOAD} $"), ["", ", !new !{}"], [UNKNOWN, UNKNOWN]),
        ("the range of an intrinsic", count.into(), ["", "range(i8 0, 8)"], [INVALID, VALID]),
        ("its whole range", count.into(), ["", "range(i8 0, 9)"], [VALID, VALID]),
        (
            "noundef on an intrinsic",
            "%r = call i8 @llvm.ctpop.i8(i8 $ %x)".into(),
            ["", "noundef"],
            [INVALID, VALID],
        ),
        ("noreturn", call.into(), ["", "noreturn"], [INVALID, VALID]),
        ("a hint on a call", call.into(), ["", "cold"], [VALID, VALID]),
        ("a promise of a call", call.into(), ["", "nofree"], [INVALID, VALID]),
        ("another attribute of a call", call.into(), ["", "returns_twice"], [UNKNOWN, UNKNOWN]),
    ]
}

pub fn trials() -> Vec<Trial> {
    let each = cases().into_iter().map(|(name, body, marks, verdicts)| {
        Trial::test(format!("verdict on {name}"), move || {
            let [plain, marked] = marks.map(|mark| body.replace('$', mark));
            check("", &plain, &marked, verdicts[0])?;
            check("", &marked, &plain, verdicts[1])
        })
    });
    each.chain([Trial::test("verdict on a layout", layouts)]).collect()
}

/// Without a layout, LLVM has an `i64` follow an `i32` at once.
fn layouts() -> Result<(), Failed> {
    let source = format!(
        "{FIELD} %f = getelementptr {{ i32, i64 }}, ptr %p, i32 0, i32 1\n %r = load i8, ptr %f"
    );
    let target = "%r = add i8 %x, 0";
    check("target datalayout = \"e-i64:64\"", &source, target, VALID)?;
    check("target datalayout = \"E-i64:64\"", &source, target, UNKNOWN)?;
    check("target triple = \"i386-linux\"", &source, target, UNKNOWN)?;
    check("", &source, target, UNKNOWN)
}

fn check(header: &str, source: &str, target: &str, expected: i32) -> Result<(), Failed> {
    let function = |name, body| format!("define i8 @{name}(i8 %x) {{\n {body}\n ret i8 %r\n}}\n");
    let text = format!(
        "{header}\ndeclare void @g()\n{}{}",
        function("src", source),
        function("tgt", target)
    );
    let file = tempfile::Builder::new().suffix(".ll").tempfile()?;
    std::fs::write(&file, &text)?;
    let output = support::run(support::command("pebble-check").arg("pair").arg(file.path()), "");
    let said = String::from_utf8([output.stdout, output.stderr].concat())?;
    assert_eq!(output.status.code(), Some(expected), "{text}\n{said}");
    Ok(())
}
