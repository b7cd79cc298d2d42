//! What is read is written again.

#[path = "../../fuzz/fuzz_targets/exercise_llvm_ir.rs"]
mod exercise;

use std::collections::BTreeMap;

use libtest_mimic::{Failed, Trial};
use pebble_lowering::export::to_llvm_ir;
use regex_lite::Regex;

use crate::{read, support};

const INPUTS: [(&str, &str); 2] = [
    ("instructions", include_str!("inputs/instructions.ll")),
    ("memory", include_str!("inputs/memory.ll")),
];

pub fn trials() -> Vec<Trial> {
    let each = INPUTS.into_iter().flat_map(|(name, text)| {
        [
            Trial::test(format!("{name} reaches a fixed point"), || reaches_a_fixed_point(text)),
            Trial::test(format!("{name} survives mutation"), || survives_mutation(text)),
            support::needing(&["opt-22"], format!("{name} loses nothing"), || loses_nothing(text)),
        ]
    });
    each.chain([Trial::test("debug locations", debug_locations)]).collect()
}

fn exported(text: &str) -> Result<String, String> {
    let module = read(text)?;
    to_llvm_ir(&module).map_err(|error| error.render(&module))
}

fn reaches_a_fixed_point(text: &str) -> Result<(), Failed> {
    assert!(exercise::exercise(text));
    let twice = exported(&exported(text)?)?;
    assert_eq!(exported(&twice)?, twice);
    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(exported(&from_windows)?, exported(text)?);
    Ok(())
}

/// Each keyword, string, large number and kind of metadata that LLVM sees is there as often as before.
fn loses_nothing(text: &str) -> Result<(), Failed> {
    let token = Regex::new(r#";.*|%"[^"]*"|"[^"]*":?|[%@!#]?[\w.+-]+:?"#)?;
    let count = |text: &str| {
        let printed = support::output_of("opt-22", &["-S", "-passes=verify"], text);
        let mut counts = BTreeMap::new();
        for word in token.find_iter(&printed).map(|it| it.as_str()) {
            let is_short_number = word.trim_start_matches(['!', '#']).parse::<u8>().is_ok();
            let is_label = word.ends_with(':') && !word.ends_with("mem:");
            if !word.starts_with([';', '%']) && !is_short_number && !is_label {
                *counts.entry(word.to_owned()).or_insert(0) += 1;
            }
        }
        counts
    };
    let (mut before, after) = (count(text), count(&exported(text)?));
    // A constant index may be written with another type.
    before.retain(|word, times| word != "i64" && after.get(word) < Some(times));
    assert_eq!(before, BTreeMap::new(), "these are lost");
    Ok(())
}

/// Drops, repeats and exchanges tokens, with a fixed seed.
fn survives_mutation(text: &str) -> Result<(), Failed> {
    let token = Regex::new(r#"\s*("[^"]*"|[%@!#$]?[\w.-]+:?|\S)"#)?;
    let tokens: Vec<&str> = token.find_iter(text).map(|it| it.as_str()).collect();
    let mut state = 0x9E37_79B9_7F4A_7C15u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let rounds = std::env::var("PEBBLE_MUTATIONS").map_or(Ok(400), |it| it.parse())?;
    let mut accepted = 0;
    for _ in 0..rounds {
        let (mut mutant, at) = (tokens.clone(), below(tokens.len()));
        let sigil = |it: &str| it.trim_start().chars().next();
        let alike: Vec<_> = tokens.iter().filter(|it| sigil(it) == sigil(tokens[at])).collect();
        match below(6) {
            0 => _ = mutant.remove(at),
            1 => mutant.truncate(at),
            2 => mutant[at] = tokens[below(tokens.len())],
            _ => mutant[at] = alike[below(alike.len())],
        }
        let mutant = mutant.concat();
        let outcome = std::panic::catch_unwind(|| exercise::exercise(&mutant));
        accepted += usize::from(outcome.map_err(|_| format!("this mutant panics:\n{mutant}"))?);
    }
    assert!(accepted * 10 > rounds, "only {accepted} mutants got past the reader");
    Ok(())
}

fn debug_locations() -> Result<(), Failed> {
    let module = read(
        r#"define i8 @f(i8 %x) !dbg !1 {
             #dbg_value(i8 %x, !5, !DIExpression(), !3)
             call void @llvm.dbg.value(metadata i8 %x, metadata !5, metadata !DIExpression()), !dbg !3
             %y = add i8 %x, 1, !dbg !4
             ret i8 %y
           }
           !0 = !DIFile(filename: "f.c", directory: "/")
           !1 = distinct !DISubprogram(name: "f", file: !0, line: 2, spFlags: DISPFlagDefinition | DISPFlagOptimized)
           !2 = distinct !DILexicalBlock(scope: !1, file: !0, line: 7)
           !3 = !DILocation(line: 3, column: 5, scope: !1)
           !4 = !DILocation(line: 8, column: 9, scope: !2, inlinedAt: !3)
           !5 = !DILocalVariable(name: "x", scope: !1)"#,
    )?;
    let place = |op| {
        let position = module.file_position(module.location(op))?;
        Some(format!("{} {}:{}", module.name_of(op), module.text(position.file), position.line))
    };
    let mut places: Vec<_> = module.walk(module.root()).filter_map(place).collect();
    places.sort();
    let expected = [
        "builtin.module in.ll:1",
        "llvm.add f.c:8",
        "llvm.func f.c:2",
        "llvm.mlir.constant in.ll:4",
        "llvm.return in.ll:5",
    ];
    assert_eq!(places, expected);
    Ok(())
}
