//! What must hold of any text that is read as LLVM IR. The seeded mutation test shares this file.

use pebble_ir::text::{self, PrintOptions};
use pebble_lowering::{export, import};

/// Takes `source` as far as it goes, and says whether it is read.
pub fn exercise(source: &str) -> bool {
    let context = pebble_lowering::registry().context();
    let module = match import::from_llvm_ir(&context, "in.ll", source) {
        Ok(module) => module,
        Err(error) => {
            assert!(error.render(&context).starts_with("in.ll:"), "the error has no place");
            return false;
        }
    };
    let printed = text::print_with(&module, &PrintOptions::new().debug_info(true));
    match text::parse(&context, &*printed) {
        Ok(read) => assert_eq!(read.to_string(), module.to_string()),
        Err(error) => panic!("{}\n{printed}", error.render(&context)),
    }
    // The exporter checks more of LLVM's rules than the reader, so it may refuse.
    if let Ok(exported) = export::to_llvm_ir(&module)
        && let Err(error) = import::from_llvm_ir(&context, "out.ll", &*exported)
    {
        panic!("{}\n{exported}", error.render(&context));
    }
    true
}
