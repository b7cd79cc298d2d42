//! What is refused, and where the error points.

use libtest_mimic::{Failed, Trial};

use crate::read;

/// Each text has `~` where its error points.
const FILES: &[(&str, &str)] = &[
    ("@g = global i8 0\n~@g = global i8 1", "'@g' is defined twice"),
    ("@g = global ~%t zeroinitializer", "'%t' is not defined"),
    ("%t = type { ~%t }", "'%t' contains itself"),
    ("@g = global float ~0.1", "expected a value of type 'f32'"),
    ("@g = global [2 x i8] ~[i8 1]", "this has 1 members"),
    ("@g = global [2 x i8] c~\"abc\"", "is used as '!llvm.array<2 x i8>'"),
    ("@g = global ptr ~@missing", "names '@missing'"),
    ("@g = global i8 0, align ~3", "a power of 2"),
    ("@g = global ptr ~blockaddress(@f, %b)", "does not read 'blockaddress'"),
    ("@g = ~ifunc void (), ptr @f", "does not read 'ifunc'"),
    ("@g = global i70000 ~1", "at most 65536 bits"),
    ("@g = global ~i9999999999 1", "expected a type"),
    ("@g = constant [1 x i8] c~\"a", "this string has no end"),
    ("declare void @f() ~#0", "'#0' is not defined"),
    ("attributes #0 = { ~novel }", "expected an attribute, but found 'novel'"),
    ("target datalayout = ~\"e-i64:24\"", "'i64:24' is not a valid part"),
    ("!named = !{!0}\n!0 = !{!1}\n!1 = !{~!0}", "a cycle of metadata"),
    ("define void @f() ~{ ret void", "this '{' has no '}'"),
];

/// The same for the bodies of `define i8 @f(i8 %x)`.
const BODIES: &[(&str, &str)] = &[
    ("ret i8 ~%y", "'%y' is not defined"),
    ("%y = add i16 ~%x, 1\n ret i8 0", "has the type 'i8', but is used as 'i16'"),
    ("~%x = add i8 1, 1\n ret i8 0", "'%x' is defined twice"),
    ("%5 = add i8 1, 1\n ~%2 = add i8 1, 1\n ret i8 0", "numbered 6 or higher"),
    ("%y = ~add i8 %z, 1\n %z = add i8 1, 1\n ret i8 0", "dominate"),
    ("%y = add ~exact i8 %x, 1\n ret i8 0", "expected a type"),
    ("br label ~%nowhere", "there is no block '%nowhere'"),
    ("br label ~%b\n b: %y = phi i8 [ 1, %b ]\n br label %b", "has no value for"),
    ("br label %b\n b: %y = phi i8 [ 1, %0 ], [ ~2, %b ]\n ret i8 %y", "no matching edge"),
    ("~invoke void @f() to label %0 unwind label %0", "does not read 'invoke'"),
    ("%y = shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> ~<i32 2>\n ret i8 0", "a mask"),
    ("%y = add i8 %x, 1 ~", "expected an instruction, but found '}'"),
];

pub fn trials() -> Vec<Trial> {
    vec![Trial::test("errors", errors), Trial::test("limits", limits)]
}

fn errors() -> Result<(), Failed> {
    let bodies = BODIES.iter().map(|it| (format!("define i8 @f(i8 %x) {{\n {}}}", it.0), it.1));
    for (text, message) in FILES.iter().map(|it| (it.0.to_owned(), it.1)).chain(bodies) {
        let before = &text[..text.find('~').ok_or("there is no mark")?];
        let (line, column) = (
            before.split('\n').count(),
            before.len() - before.rfind('\n').map_or(0, |it| it + 1) + 1,
        );
        let error =
            read(&text.replace('~', "")).err().ok_or_else(|| format!("{text}\nis accepted"))?;
        assert!(
            error.starts_with(&format!("in.ll:{line}:{column}: error: "))
                && error.contains(message),
            "{text}\n{error}"
        );
    }
    Ok(())
}

fn limits() -> Result<(), Failed> {
    const MANY: usize = 5000;
    let lines = |count, line: &dyn Fn(usize) -> String| {
        String::from_iter((0..count).map(|it| line(it) + "\n"))
    };
    let (deep, large) = ("nests over 80 deep", "too large when expanded");
    let cases = [
        (format!("@g = external global {}", "[1 x ".repeat(MANY)), deep),
        (format!("@g = external global {}", "i8 (".repeat(MANY)), deep),
        (format!("@g = global i8 {}", "add (i8 ".repeat(MANY)), deep),
        (format!("!n = !{{{}", "!{".repeat(MANY)), deep),
        (lines(MANY, &|it| format!("%{it} = type {{ %{} }}", it + 1)), deep),
        (lines(MANY, &|it| format!("%{} = type {{ %{it} }}", it + 1)) + "%0 = type {}", deep),
        (lines(MANY, &|it| format!("!{it} = !{{!{}}}", it + 1)) + "!n = !{!0}", deep),
        (
            lines(60, &|it| format!("%{0} = type {{ %{it}, %{it} }}", it + 1)) + "%0 = type {}",
            large,
        ),
        (
            lines(60, &|it| format!("!{0} = !{{!{it}, !{it}}}", it + 1)) + "!0 = !{} !n = !{!60}",
            large,
        ),
        ("@g = global <4000000000 x ptr> splat (ptr @g)".to_owned(), large),
        (
            "@g = global [1 x <4000000000 x i8>] [<4000000000 x i8> splat (i8 1)] !".to_owned(),
            "expected a definition",
        ),
    ];
    for (text, message) in cases {
        let error = read(&text).err().ok_or_else(|| format!("{text:.80} is accepted"))?;
        assert!(error.contains(message), "{text:.80}\n{error:.300}");
    }
    // The deepest that is accepted can be printed, read back and exported.
    let deepest = format!("@g = global {}i8{} zeroinitializer", "{ ".repeat(79), " }".repeat(79));
    let module = read(&deepest)?;
    pebble_ir::text::parse(module.context(), module.to_string()).map_err(|it| it.message)?;
    pebble_lowering::export::to_llvm_ir(&module).map_err(|it| it.message)?;
    Ok(())
}
