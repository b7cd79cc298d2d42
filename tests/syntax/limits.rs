//! Input at a limit works, on a thread's usual stack. Input past it gets a short error.

use pebble_opt::ir::text::{self, PrintOptions, limits};

use crate::{GENERIC, OPEN, holding, read, refusal};

#[track_caller]
fn refused(source: &str) {
    let found = refusal(source, &OPEN);
    assert!(found.contains("past the limit of") && found.len() < 200, "{found}");
}

#[track_caller]
fn accepted(source: &str) {
    let module = read(source);
    for options in [PrintOptions::new().debug_info(true), GENERIC] {
        assert_eq!(read(&text::print_with(&module, &options)).to_string(), module.to_string());
    }
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), core.to_owned(), close.repeat(depth)].concat()
}

#[test]
fn regions() {
    let forms = [("module {", "}"), ("\"t.op\"() ({", "}) : () -> ()"), ("scf.if %c {", "}")];
    for (open, close) in forms {
        let condition = "%c = arith.constant true\n".repeat(usize::from(open.contains("%c")));
        accepted(&(condition + &nest(open, "", close, limits::REGION_DEPTH - 1)));
        refused(&nest(open, "", close, limits::REGION_DEPTH + 1));
        refused(&open.repeat(100_000));
    }
}

#[test]
fn types_attributes_and_locations() {
    let forms = [
        ("", "[", "", "]", ""),
        ("", "{a = ", "1", "}", ""),
        ("", "tuple<", "i8", ">", ""),
        ("", "() -> (", "i8", ")", ""),
        ("", "memref<", "i8", ">", ""),
        ("", "!llvm.array<1 x ", "i8", ">", ""),
        ("!llvm.", "struct<(", "i8", ")>", ""),
        ("", "!pebble.array<1 x ", "i8", ">", ""),
        ("loc(", "\"name\"(", "unknown", ")", ")"),
        ("loc(", "callsite(unknown at ", "unknown", ")", ")"),
        ("affine_map<() -> (", "(", "1", ")", ")>"),
    ];
    for (before, open, core, close, after) in forms {
        let nested = |depth| holding(&[before, &nest(open, core, close, depth), after].concat());
        accepted(&nested(limits::ATTRIBUTE_DEPTH - 4));
        refused(&nested(limits::ATTRIBUTE_DEPTH + 1));
        refused(&nested(100_000));
    }
    refused(&holding(&format!("dense<{}", "[".repeat(100_000))));
    refused(&holding(&format!("tensor<{}i8>", "1x".repeat(100_000))));
}

/// `count` aliases, each made of the one before it, which `step` calls `$`.
fn chain(prefix: &str, first: &str, step: &str, count: usize) -> String {
    let define = |index| {
        format!("{prefix}{} = {}\n", index + 1, step.replace('$', &format!("{prefix}{index}")))
    };
    format!("{prefix}0 = {first}\n") + &(0..count).map(define).collect::<String>()
}

#[test]
fn depth_is_counted_through_aliases() {
    for (prefix, first, step) in
        [("#a", "1", "[$]"), ("!a", "i8", "tuple<$>"), ("#a", "loc(unknown)", "loc(\"n\"($))")]
    {
        let depth = limits::ATTRIBUTE_DEPTH - 4;
        accepted(&(chain(prefix, first, step, depth) + &holding(&format!("{prefix}{depth}"))));
        refused(&chain(prefix, first, step, 2 * depth));
    }
}

#[test]
fn aliases_that_double_are_not_expanded() {
    refused(&chain("#a", "1", "[$, $]", 100));
    refused(&chain("!a", "i8", "tuple<$, $>", 100));
    refused(&chain("#a", "1", "#t.pair<$, $>", 100));
    let locations = chain("#a", "loc(\"f\":1:1)", "loc(callsite($ at $))", 100);
    refused(&(locations.clone() + &holding("#t.wrapped<#a100>")));
    accepted(&(locations + "\"t.op\"() : () -> () loc(#a100)"));
}

#[test]
fn a_splat_is_not_expanded() {
    let splat = "dense<7> : tensor<1000000000000x1000000000000xi8>";
    assert!(read(&holding(splat)).to_string().contains(splat));
}

#[test]
fn numbers() {
    accepted(&holding(&format!("i{}", limits::INTEGER_WIDTH)));
    refused(&holding(&format!("i{}", limits::INTEGER_WIDTH + 1)));
    let all_but_sign = "F".repeat(limits::CONSTANT_WIDTH as usize / 4 - 1);
    accepted(&holding(&format!("0x7{all_but_sign} : i{}", limits::CONSTANT_WIDTH)));
    refused(&holding(&format!("-1 : i{}", limits::CONSTANT_WIDTH + 1)));
    refused(&holding(&format!("dense<[{}1]> : vector<10001xi65536>", "-1, ".repeat(10_000))));
    refused(&holding(&"9".repeat(limits::NUMBER_LENGTH + 1)));
    refused(&format!("%a:{} = \"t.op\"() : () -> ()", limits::RESULT_COUNT + 1));
}

#[test]
fn a_long_name_is_cut_short_in_a_message() {
    let name = "n".repeat(1 << 20);
    for source in [
        name.clone(),
        holding(&format!("#{name}")),
        format!("cf.br ^{name}"),
        format!("#{name}a = 1 #b = #{name}b"),
    ] {
        assert!(refusal(&source, &OPEN).len() < 400);
    }
}

const IN_PLACE: PrintOptions = PrintOptions::new().debug_info(true).aliases(false);

#[test]
fn a_location_with_many_parts_is_written_whole() {
    let call = |line| format!("callsite(\"f\":{line}:1 at \"main\"(\"g\":1:1))");
    let location = format!("loc(fused[{}])", (1..20_000).map(call).collect::<Vec<_>>().join(", "));
    let module = read(&format!("\"t.op\"() {{a = {location}}} : () -> () {location}"));
    assert_eq!(text::print_with(&module, &IN_PLACE).matches(&location).count(), 2);
}

#[test]
fn a_location_that_doubles_keeps_its_aliases_or_shows_the_cut() {
    let locations = chain("#a", "loc(\"f\":1:1)", "loc(callsite($ at $))", 100);
    let module = read(&(locations + "\"t.op\"() : () -> () loc(#a100)"));
    let with_aliases = text::print_with(&module, &IN_PLACE.aliases(true));
    assert_eq!(text::print_with(&module, &IN_PLACE), with_aliases);
    let shown = module.show_location(module.location(module.first_op(module.body()).unwrap()));
    assert!(shown.len() < 1 << 20 && shown.ends_with("at \"...\"))"));
}
