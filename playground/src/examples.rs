//! The examples of `docs/lecture.md`, for the page's menu.

use serde::Serialize;

/// An example's title, and the initial contents of everything that the user can edit.
#[derive(Serialize)]
pub(crate) struct Example {
    title: &'static str,
    pass: &'static str,
    options: &'static str,
    /// Further passes, as flags.
    then: &'static str,
    ir: &'static str,
    rules: &'static str,
}

const PLAIN: Example =
    Example { title: "", pass: "convert", options: "", then: "", ir: "", rules: "" };

pub(crate) const ALL: &[Example] = &[
    Example {
        title: "1. Partial against full",
        options: "mode=partial patterns=arith-to-llvm legal=llvm illegal=arith",
        ir: include_str!("../../docs/lecture/modes.mlir"),
        ..PLAIN
    },
    Example {
        title: "2. Analysis",
        options: "mode=analysis patterns=arith-to-llvm legal=llvm,func illegal=llvm.sdiv",
        ir: include_str!("../../docs/lecture/analysis.mlir"),
        ..PLAIN
    },
    Example {
        title: "3. A dead end, rolled back",
        options: "mode=full patterns=arith-to-llvm legal=llvm,func,arith.constant illegal=llvm.shl",
        ir: include_str!("../../docs/lecture/rollback.mlir"),
        rules: include_str!("../../docs/lecture/rollback.rules"),
        ..PLAIN
    },
    Example {
        title: "4. Dynamic and recursive legality",
        options: "mode=partial patterns=arith-to-llvm legal=llvm dynamic=arith.addi:i32 recursive=scf.if",
        ir: include_str!("../../docs/lecture/legality.mlir"),
        ..PLAIN
    },
    Example {
        title: "5. A cast that remains",
        options: "mode=partial patterns=arith-to-llvm legal=llvm,func",
        ir: include_str!("../../docs/lecture/cast.mlir"),
        ..PLAIN
    },
    Example {
        title: "6. A plausible wrong rule",
        options: "mode=full legal=arith,func illegal=arith.addi",
        ir: include_str!("../../docs/lecture/wrong.mlir"),
        rules: include_str!("../../docs/lecture/wrong.rules"),
        ..PLAIN
    },
    Example {
        title: "7. Lowering PIR: a slice is split",
        pass: "convert-pebble-to-llvm",
        ir: include_str!("../../docs/lecture/slices.mlir"),
        ..PLAIN
    },
    Example {
        title: "8. Lowering PIR: a checked addition",
        pass: "convert-pebble-to-llvm",
        options: "illegal=llvm.intr.sadd.with.overflow",
        ir: include_str!("../../docs/lecture/overflow.mlir"),
        ..PLAIN
    },
    Example {
        title: "9. Loops over memrefs: partial, then full",
        options: "mode=partial patterns=affine-to-scf legal=scf,memref,arith illegal=affine",
        then: "--convert-pebble-to-llvm",
        ir: include_str!("../../docs/lecture/loops.mlir"),
        ..PLAIN
    },
];
