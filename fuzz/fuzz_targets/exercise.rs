//! What must hold of any text. The seeded mutation test shares this file.

use pebble_ir::text::{self, ParseOptions, PrintOptions};
use pebble_ir::{Module, verify};

const OPEN: ParseOptions<'static> = ParseOptions::new().allow_unregistered(true);

/// Takes `source` as far as it goes, and says whether it is a valid module.
pub fn exercise(source: &str) -> bool {
    let registry = pebble_lowering::registry();
    let context = registry.context();
    let mut module = match text::parse_with(&context, source, &OPEN.verify(false)) {
        Ok(module) => module,
        Err(error) => {
            assert!(error.render(&context).contains("error: "));
            return false;
        }
    };
    let before = module.to_string();
    if let Err(error) = verify(&module) {
        assert!(error.render(&context).contains("error: "));
        return false;
    }
    assert_reads_back(&module, &PrintOptions::new());
    assert_reads_back(&module, &PrintOptions::new().generic(true).debug_info(true));

    let mut simplified = module.clone();
    let outcome = registry.run(&mut simplified, "canonicalize,cse");
    assert!(outcome.is_ok(), "simplifying failed: {outcome:?}");
    assert_valid(&simplified);

    match pebble_lowering::lower(&mut module) {
        Ok(()) => {
            assert_valid(&module);
            // It may refuse what LLVM IR cannot say, but must not panic.
            _ = pebble_lowering::export::to_llvm_ir(&module);
        }
        Err(_) => assert_eq!(module.to_string(), before, "a failed conversion left a trace"),
    }
    true
}

fn assert_valid(module: &Module) {
    if let Err(error) = verify(module) {
        panic!("{}\n{module}", error.render(module));
    }
}

fn assert_reads_back(module: &Module, options: &PrintOptions) {
    let printed = text::print_with(module, options);
    match text::parse_with(module.context(), &printed, &OPEN) {
        Ok(read) => assert_eq!(text::print_with(&read, options), printed),
        Err(error) => panic!("{}\n{printed}", error.render(module)),
    }
}
