//! Where the meanings give poison, against LLVM's constant folding.
//!
//! Folding keeps a value where a flag such as `nsw` would allow poison. So each flag's condition is
//! written out as the Language Reference states it, and folded too. Undefined behavior folds to poison.

use std::fmt::Write;

use crate::instance::{Instance, Meant, values};
use crate::support;

/// Folds each input of `instance`, poison included, with `opt`.
pub fn compare(instance: &Instance) {
    let mut inputs = Vec::new();
    let with_poison = |width| [values(width, 4), vec![None]].concat();
    instance.for_each_input(with_poison, |input| inputs.push(input.to_vec()));

    let folded = support::output_of(
        "opt-22",
        &["-S", "-passes=always-inline,instcombine"],
        program(instance, &inputs),
    );
    let reports: Vec<_> = folded
        .lines()
        .filter_map(|line| line.trim().strip_prefix("call void (...) @report(")?.strip_suffix(')'))
        .collect();
    assert_eq!(reports.len(), inputs.len(), "{}", instance.description);

    for (input, report) in inputs.iter().zip(reports) {
        let mut constants = report.split(", ").map(|typed| typed.split_once(' ').unwrap().1);
        let (result, is_broken) =
            (constants.next().unwrap(), constants.any(|broken| broken == "true"));
        let folded = match result {
            _ if is_broken => Meant::Poison,
            "poison" => Meant::Poison,
            "true" | "false" => Meant::Bits((result == "true").into()),
            _ => {
                let number: i128 = result.parse().unwrap_or_else(|_| {
                    panic!("{} on {input:?} is not folded", instance.description)
                });
                Meant::Bits(number as u128 & (u128::MAX >> (128 - instance.result_width)))
            }
        };
        let meant = Some(instance.meant(input)).filter(|&meant| meant != Meant::Undefined);
        assert_eq!(meant.unwrap_or(Meant::Poison), folded, "{} on {input:?}", instance.description);
    }
}

/// A program that reports the result and each condition for each of `inputs`.
fn program(instance: &Instance, inputs: &[Vec<Option<u64>>]) -> String {
    let typed = |names: &mut dyn Iterator<Item = String>| {
        let all: Vec<_> = instance
            .operand_widths
            .iter()
            .zip(names)
            .map(|(width, name)| format!("i{width} {name}"))
            .collect();
        all.join(", ")
    };
    let mut text = format!("{}\ndeclare void @report(...)\n", instance.llvm_ir);
    for (index, condition) in instance.conditions.iter().enumerate() {
        let parameters = typed(&mut ('a'..).map(|name| format!("%{name}")));
        writeln!(text, "define i1 @broken{index}({parameters}) alwaysinline {{\n{condition}\nret i1 %broken\n}}").unwrap();
    }
    let width = instance.result_width;
    for (number, input) in inputs.iter().enumerate() {
        let arguments = typed(
            &mut input.iter().map(|bits| bits.map_or("poison".into(), |bits| bits.to_string())),
        );
        writeln!(text, "define void @input{number}() {{\n%r = call i{width} @f({arguments})")
            .unwrap();
        let mut reported = format!("i{width} %r");
        for index in 0..instance.conditions.len() {
            writeln!(text, "%broken{index} = call i1 @broken{index}({arguments})").unwrap();
            write!(reported, ", i1 %broken{index}").unwrap();
        }
        writeln!(text, "call void (...) @report({reported})\nret void\n}}").unwrap();
    }
    text
}
