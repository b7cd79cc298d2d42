//! The values of the meanings against those that LLVM's generated code computes.

use std::fmt::Write;

use crate::instance::{Instance, Meant, values};
use crate::support;

/// Runs each input of `instance` whose meaning is a value through `lli`.
pub fn compare(instance: &Instance) {
    let (mut inputs, mut expected) = (Vec::<u8>::new(), Vec::<u8>::new());
    // Three bytes are too many to try one by one: `filetests/llvm/funnel-shifts.mlir` loops over them.
    let widest_in_full = if instance.operand_widths == [8; 3] { 4 } else { 8 };
    instance.for_each_input(
        |width| values(width, widest_in_full),
        |input| {
            if let Meant::Bits(bits) = instance.meant(input) {
                for (bits, &width) in input.iter().flatten().zip(&instance.operand_widths) {
                    inputs.extend(&bits.to_le_bytes()[..bytes(width)]);
                }
                expected.extend(&bits.to_le_bytes()[..bytes(instance.result_width)]);
            }
        },
    );
    let result_size = bytes(instance.result_width);
    let count = expected.len() / result_size;
    assert!(count > 0, "{} has no defined input", instance.description);

    let program = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&program, driver(instance, count)).unwrap();
    let output = support::run(support::command("lli-22").arg(program.path()), &inputs);
    assert!(
        output.status.success(),
        "{}: {}",
        instance.description,
        String::from_utf8_lossy(&output.stderr)
    );
    assert_eq!(output.stdout.len(), expected.len(), "{}", instance.description);

    let results = output.stdout.chunks(result_size).zip(expected.chunks(result_size));
    for (input, (native, meant)) in inputs.chunks(inputs.len() / count).zip(results) {
        assert_eq!(native, meant, "{}, on the bytes {input:?}", instance.description);
    }
}

fn bytes(width: u32) -> usize {
    width.div_ceil(8) as usize
}

/// A program that `count` times reads operands and writes what `@f` gives, low bytes first.
fn driver(instance: &Instance, count: usize) -> String {
    let (mut reads, mut arguments) = (String::new(), Vec::new());
    for (index, &width) in instance.operand_widths.iter().enumerate() {
        let size = bytes(width);
        writeln!(reads, "%raw{index} = call i256 @get(i256 {size})\n %x{index} = trunc i256 %raw{index} to i{width}").unwrap();
        arguments.push(format!("i{width} %x{index}"));
    }
    format!(
        "{function}
        declare i32 @getchar()
        declare i32 @putchar(i32)

        define i256 @get(i256 %size) {{
        entry:
          br label %loop
        loop:
          %done = phi i256 [0, %entry], [%next, %loop]
          %low = phi i256 [0, %entry], [%all, %loop]
          %char = call i32 @getchar()
          %byte = zext i32 %char to i256
          %place = shl i256 %done, 3
          %placed = shl i256 %byte, %place
          %all = or i256 %low, %placed
          %next = add i256 %done, 1
          %more = icmp ult i256 %next, %size
          br i1 %more, label %loop, label %end
        end:
          ret i256 %all
        }}

        define void @put(i256 %all, i32 %size) {{
        entry:
          br label %loop
        loop:
          %left = phi i32 [%size, %entry], [%next, %loop]
          %rest = phi i256 [%all, %entry], [%high, %loop]
          %char = trunc i256 %rest to i32
          call i32 @putchar(i32 %char)
          %high = lshr i256 %rest, 8
          %next = sub i32 %left, 1
          %more = icmp ne i32 %next, 0
          br i1 %more, label %loop, label %end
        end:
          ret void
        }}

        define i32 @main() {{
        entry:
          br label %loop
        loop:
          %done = phi i32 [0, %entry], [%next, %loop]
          {reads}
          %r = call i{width} @f({arguments})
          %wide = zext i{width} %r to i256
          call void @put(i256 %wide, i32 {size})
          %next = add i32 %done, 1
          %more = icmp ult i32 %next, {count}
          br i1 %more, label %loop, label %end
        end:
          ret i32 0
        }}",
        function = instance.llvm_ir,
        arguments = arguments.join(", "),
        width = instance.result_width,
        size = bytes(instance.result_width),
    )
}
