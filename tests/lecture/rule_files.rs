//! Rule files as people type and save them.

use libtest_mimic::{Failed, Trial};

use crate::support;

const SOUND: &str = "\
version 1 // a comment
rule shift(%x: !T, const %c: !T) benefit 2 {
  where is_power_of_2(%c)
  %r = arith.muli %x, %c : !T
=>
  %k = const log2(%c) : !T
  %r = arith.shli %x, %k : !T
}
";

/// Text of [`SOUND`], what is typed in its place, and the start of the error.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("version 1", "", "2:1: error: a rule file starts with `version 1`"),
    ("version 1", "version 2", "1:9: error: this program reads rules of version 1, not 2"),
    ("%x: !T", "%x: T", "2:16: error: expected a type; a type variable starts with `!`"),
    ("%x: !T", "%x: int", "2:16: error: expected a type"),
    ("%x: !T", "%x: !T, %y: !T", "2:20: error: no operation before `=>` uses %y"),
    ("benefit 2", "benefit 70000", "2:42: error: a benefit is at most 65535"),
    ("of_2(%c)", "of_2(%x)", "3:23: error: %x is neither a `const` parameter nor"),
    ("of_2(%c)", "of_2(%c) && true", "3:27: error: unknown operator"),
    ("arith.muli", "arith.mul", "4:8: error: custom op 'arith.mul' is unknown"),
    ("=>", "->", "5:1: error: expected an operation or `=>`"),
    ("log2", "log", "6:14: error: unknown function 'log'; did you mean 'log2'?"),
    ("%x, %k", "%x, %j", "7:23: error: %j is not defined here"),
    ("%r = arith.shli", "%s = arith.shli", "4:3: error: nothing after `=>` defines %r"),
    ("\n}", "", "8:1: error: expected an operation or `}`"),
];

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("rule_files::mistakes_are_located", mistakes_are_located),
        Trial::test("rule_files::any_editor_will_do", any_editor_will_do),
    ]
}

fn mistakes_are_located() -> Result<(), Failed> {
    for (right, wrong, error) in MISTAKES {
        let mut command = support::command("pebble-check");
        let output = support::run(command.arg("rules"), SOUND.replacen(right, wrong, 1));
        let message = String::from_utf8(output.stderr)?;
        assert!(message.starts_with(&format!("<stdin>:{error}")), "{wrong}: {message}");
        assert_eq!(output.status.code(), Some(2));
    }
    Ok(())
}

fn any_editor_will_do() -> Result<(), Failed> {
    let check = |text: &str| support::output_of("pebble-check", &["rules", "--widths=4"], text);
    let table = check(SOUND);
    assert!(table.ends_with("1 checked: 1 exhaustive\n"), "{table}");
    for (usual, other) in
        [("\n", "\r\n"), ("\n", "\r"), (" ", "\t"), ("version", "\u{feff}version")]
    {
        assert_eq!(check(&SOUND.replace(usual, other)), table, "{other:?}");
    }
    Ok(())
}
