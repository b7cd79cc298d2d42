//! The examples of `docs/lecture.md`, for the page's menu.

use serde::Serialize;

use crate::Setup;

#[derive(Serialize)]
pub(crate) struct Example {
    title: &'static str,
    setup: Setup,
}

pub(crate) fn all() -> Vec<Example> {
    let example = |title, options: &str, ir: &str, rules: &str| Example {
        title,
        setup: Setup {
            pass: "convert".into(),
            options: options.into(),
            ir: ir.into(),
            rules: rules.into(),
        },
    };
    vec![
        example(
            "1. Partial against full",
            "mode=partial patterns=arith-to-llvm legal=llvm illegal=arith",
            include_str!("../../docs/lecture/modes.mlir"),
            "",
        ),
        example(
            "2. Analysis",
            "mode=analysis patterns=arith-to-llvm legal=llvm,func illegal=llvm.sdiv",
            include_str!("../../docs/lecture/analysis.mlir"),
            "",
        ),
        example(
            "3. A dead end, rolled back",
            "mode=full patterns=arith-to-llvm legal=llvm,func,arith.constant illegal=llvm.shl",
            include_str!("../../docs/lecture/rollback.mlir"),
            include_str!("../../docs/lecture/rollback.rules"),
        ),
        example(
            "4. Dynamic and recursive legality",
            "mode=partial patterns=arith-to-llvm legal=llvm dynamic=arith.addi:i32 recursive=scf.if",
            include_str!("../../docs/lecture/legality.mlir"),
            "",
        ),
        example(
            "5. A cast that remains",
            "mode=partial patterns=arith-to-llvm legal=llvm,func",
            include_str!("../../docs/lecture/cast.mlir"),
            "",
        ),
        example(
            "6. A plausible wrong rule",
            "mode=full legal=arith,func illegal=arith.addi",
            include_str!("../../docs/lecture/wrong.mlir"),
            include_str!("../../docs/lecture/wrong.rules"),
        ),
    ]
}
