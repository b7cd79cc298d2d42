//! The printer's ways in: threads, streams, single operations, spans and invalid modules.

use std::io;

use pebble_opt::ir::text::{self, PrintOptions};

use crate::{GENERIC, read};

const SMALL: &str = "func.func @f(%a: i8) -> i8 {
  %one = arith.constant 1 : i8
  %sum = arith.addi %a, %one : i8
  return %sum : i8
}";

/// Many functions, one function of many blocks, and one of a single long block.
fn large_sources() -> [String; 3] {
    let repeat = |count, piece: &dyn Fn(usize) -> String| (0..count).map(piece).collect::<String>();
    let block = |n| format!("^b{n}: %c{n} = arith.constant 1 : i8 cf.br ^b{}\n", n + 1);
    let constant = |n| format!("%c{n} = arith.constant {} : i8\n", n % 3);
    [
        "%top = arith.constant 1 : i8".to_owned()
            + &repeat(6000, &|n| {
                SMALL.replace("@f", &format!(" @f{n}")).replace("func.func", " func.func")
            }),
        format!("func.func @f() {{ {} ^b11000: return }}", repeat(11_000, &block)),
        format!("func.func @f() {{ {} return }}", repeat(21_000, &constant)),
    ]
}

#[test]
fn threads_and_streams_give_the_same_bytes() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for source in large_sources() {
        let module = read(&source);
        for options in [PrintOptions::new().verified(true), GENERIC.debug_info(true)] {
            let alone = text::print_with(&module, &options.threads(false));
            let mut streamed = Vec::new();
            pool.install(|| text::write(&mut streamed, &module, &options)).unwrap();
            assert!(streamed == alone.as_bytes());
        }
    }
}

#[test]
fn a_failed_write_is_reported() {
    let mut room = [0; 10];
    let error = text::write(&mut &mut room[..], &read(SMALL), &PrintOptions::new()).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::WriteZero);
}

#[test]
fn one_operation_has_the_names_of_the_whole() {
    let module = read(SMALL);
    let ops: Vec<_> = module.walk(module.root()).collect();
    let options = PrintOptions::new().skip_regions(true);
    assert_eq!(text::print_op(&module, ops[1], &options), "func.func @f(%arg0: i8) -> i8 {...}");
    assert_eq!(text::print_op(&module, ops[3], &options), "%0 = arith.addi %arg0, %c1_i8 : i8");
    let named =
        text::print_op_with_names(&module, ops[4], &options, &|_| "%x".into(), &|_| "^x".into());
    assert_eq!(named, "func.return %x : i8");
}

#[test]
fn spans_say_which_text_is_whose() {
    let module = read(SMALL);
    let (text, spans) = text::print_with_spans(&module, &PrintOptions::new());
    assert!(spans.iter().map(|span| span.0).eq(module.walk(module.root())));
    assert_eq!(&text[spans[0].1.clone()], text.trim_end());
    assert_eq!(&text[spans[2].1.clone()], "%c1_i8 = arith.constant 1 : i8");
}

#[test]
fn a_broken_operation_is_printed_in_generic_form() {
    let mut module = read(SMALL);
    let ops: Vec<_> = module.walk(module.root()).collect();
    module.set_property(ops[2], 0, None);
    module.set_operands(ops[3], &[]);
    let text = module.to_string();
    assert!(text.contains("%0 = \"arith.constant\"() : () -> i8"), "{text}");
    assert!(text.contains("%1 = \"arith.addi\"() <"), "{text}");
    assert!(text.contains("return %1 : i8"), "{text}");
}
