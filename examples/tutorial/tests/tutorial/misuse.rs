//! Checks that each mistake listed on the page produces the message shown there.

use pebble_opt::prelude::*;
use pixel_opt::Blend;

use crate::page::{assert_shown, panic_message};

fn glow() -> (Module, Blend) {
    let options = text::ParseOptions::new().file_name("glow.mlir");
    let text = include_str!("../../glow.mlir");
    let module = text::parse_with(&pixel_opt::registry().context(), text, &options).unwrap();
    let blend = module.walk(module.root()).find_map(|op| module.cast(op)).unwrap();
    (module, blend)
}

#[test]
fn a_stale_handle() {
    assert_shown(&panic_message(|| {
        let (mut module, blend) = glow();
        pixel_opt::conversion().run(&mut module).unwrap();
        blend.first(&module);
    }));
}

#[test]
fn a_wrong_operand_type() {
    let (mut module, blend) = glow();
    let b = &mut Builder::before(&mut module, blend);
    let byte = arith::int_constant(b, Type::I8, 1);
    b.create(Blend::new(byte, byte));
    assert_shown(&pebble_opt::ir::verify(&module).unwrap_err().render(&module));
}

#[test]
fn an_op_left_unlowered() {
    let (mut module, _) = glow();
    let mut conversion = pixel_opt::conversion();
    conversion.patterns.retain(|pattern| pattern.root() != Blend::NAME);
    let failure = conversion.run(&mut module).unwrap_err();
    assert_shown(&failure.diagnostics(&module)[0].render(&module));
}

#[test]
fn exporting_before_lowering() {
    let (module, _) = glow();
    assert_shown(&pebble_opt::lowering::export::to_llvm_ir(&module).unwrap_err().render(&module));
}

#[test]
fn a_dialect_that_is_not_registered() {
    assert_shown(&panic_message(|| {
        let mut module = Module::new(pebble_opt::registry().context());
        let block = module.create_block(&[Type::I8]);
        let byte = module.arguments(block)[0];
        Builder::at_end(&mut module, block).create(Blend::new(byte, byte));
    }));
}
