// The page that `playground/build` writes, opened from disk.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { withMark } from "../page/options.js";
import {
  edit,
  HOSTILE_IR,
  HOSTILE_TEXT,
  open,
  openExample,
  openLink,
  sees,
  settled,
  stepTo,
  textOf,
  valueOf,
} from "./browser.js";
import { additions, CHECKOUT, example, PLAYGROUND, scratch, shell } from "./programs.js";

test("the menu has the guide's examples", async () => {
  const guide = readFileSync(path.join(CHECKOUT, "docs/lecture.md"), "utf8");
  const sections = guide.split("\n## ").filter((section) => /^\d/.test(section));
  const results = [
    "llvm.add",
    "no: 'pebble.print'",
    "llvm.mul",
    "scf.if",
    "_cast",
    "arith.shli",
    "llvm.sdiv",
    "@double",
    "llvm.alloca",
  ];
  assert.equal(sections.length, results.length);
  const page = await openExample(1);
  for (const [index, section] of sections.entries()) {
    await page.selectOption("#examples", { label: section.split("\n")[0] });
    await sees(page, "#output", results[index] ?? "");
    const command = await textOf(await settled(page), "#command");
    const passes = command
      .replace("pebble-opt input.mlir", ".mlir")
      .replace(" rules=input.rules", "");
    assert.ok(section.replace(/ rules=\S+/, "").includes(passes), passes);
  }
});

test("the mode and a click on a label decide the result", async () => {
  const page = await openExample(1);
  await page.click("#modes [value=full]");
  await sees(page, "#output", "input.mlir:1:1: error: failed to legalize operation 'func.func'");
  await page.getByTitle("Make func.func legal").click();
  await page.getByTitle("Make func.return legal").click();
  await sees(page, "#status", "succeeds");
  await page.getByTitle("Make arith.addi legal").click();
  await sees(page, "#output", "arith.addi");
  await page.getByTitle("Make func.return illegal").click();
  await sees(page, "#output", "failed to legalize operation 'func.return'");
  assert.equal(
    await valueOf(page, "#options"),
    "mode=full patterns=arith-to-llvm legal=llvm,func.func,arith.addi illegal=arith,func.return",
  );
  await page.click("#modes [value=compare]");
  await sees(page, "#output", /func\.return +illegal +FAILS +FAILS +not legalizable/);
  assert.equal(await textOf(page, "#status"), "nothing is changed");
  await edit(page, "#then", "--convert-pebble-to-llvm");
  assert.match(await textOf(page, "#output"), /FAILS.*llvm\.func @f/s);
  assert.equal(await textOf(page, "#status"), "✓ succeeds");
});

test("a mark replaces the op's others", () => {
  const options = "dynamic=arith.addi:i32,arith.muli:i8 recursive=scf.if";
  assert.equal(
    withMark(withMark(options, "arith.addi", "legal"), "scf.if", "illegal"),
    "dynamic=arith.muli:i8 legal=arith.addi illegal=scf.if",
  );
});

test("the checker finds a wrong rule, and accepts it once mended", async () => {
  const page = await openExample(6);
  await sees(page, "#rule-findings", /invalid \(at i1 alone\).*%x = 0.*target: poison/s);
  await sees(page, "#function-findings", "@f: sampled");
  await edit(page, "#ir", (await valueOf(page, "#ir")).replaceAll("i32", "i1"));
  await sees(page, "#function-findings", "@f: invalid: target is more poisonous than source");
  await edit(page, "#rules", (await valueOf(page, "#rules")).replace("{", "{ where width(!T) > 1"));
  await sees(page, "#rule-findings", "rule add-self: exhaustive");
  await sees(page, "#output", "the precondition does not hold");
});

test("a long check leaves the page alive, and an edit drops it", async () => {
  const page = await openExample(6);
  const wrong = await valueOf(page, "#rules");
  const slow = (/** @type {number} */ number) => `
    rule distribute-${number}(%x: !T, %y: !T, %z: !T) {
      %sum = arith.addi %y, %z : !T
      %r = arith.muli %x, %sum : !T
    =>
      %xy = arith.muli %x, %y : !T
      %xz = arith.muli %x, %z : !T
      %r = arith.addi %xy, %xz : !T
    }`;
  await edit(page, "#rules", wrong + Array.from({ length: 100 }, (_, n) => slow(n)).join(""));
  await sees(page, "#rule-findings", "Checking");
  await page.click("#modes [value=analysis]");
  await sees(await settled(page), "#output", "yes: by the pattern 'add-self'");
  await stepTo(page, "Try add-self");
  assert.match(await textOf(page, "#rule-findings"), /^Checking/);
  await edit(page, "#rules", wrong);
  await sees(page, "#rule-findings", "invalid (at i1 alone)");
});

test("a link of version 1 opens, and one of a later version says why not", async () => {
  const ir = "func.func @f(%a: i8) -> i8 { %r = pebble.add %a, %a : i8 return %r : i8 }";
  const options = "illegal=llvm.intr.sadd.with.overflow";
  const fields = new URLSearchParams({ pass: "convert-pebble-to-llvm", options, ir });
  const page = await open(`${PLAYGROUND}#v=1&${fields}`);
  await sees(page, "#output", "llvm.add");
  await sees(page, "#function-findings", "@f: exhaustive (257 inputs)");
  await page.goto(`${PLAYGROUND}#v=2&${fields}`);
  await sees(page, "#output", "that one is of version 2");
});

test("mistakes get located errors", async () => {
  const page = await openExample(3);
  await edit(page, "#ir", "func.func @f() {\n  arith.adi\n}");
  await sees(page, "#output", /^input\.mlir:2:3: error: /);
  assert.equal(await textOf(page, ".listing"), "");
  assert.equal(await textOf(page, "#ir .cm-lintRange-error"), "arith.adi");
  await page.hover("#ir .cm-lintRange-error");
  await sees(page, ".cm-tooltip-lint", "did you mean 'arith.addi'?");
  await edit(page, "#rules", "version 1\nrule");
  await sees(page, "#output", /^input\.rules:2:5: error: /);
  assert.equal(await page.locator("#rules .cm-lintPoint-error").count(), 1);
  await edit(page, "#options", "mode=ful");
  await sees(page, "#output", "did you mean 'full'?");
  assert.equal(await textOf(page, "#options .cm-lintRange-error"), "ful");
  await edit(page, "#options", "");
  await edit(page, "#rules", "");
  await edit(page, "#ir", "module {".repeat(100_000));
  await sees(page, "#output", /^input\.mlir:1:\d+: error: /);
});

test("text from a link stays text", async () => {
  const fields = new URLSearchParams({ v: "1", options: "mode=full", ir: HOSTILE_IR });
  const page = await open(`${PLAYGROUND}#${fields}`);
  await sees(page, "#output", HOSTILE_TEXT);
  await sees(page, ".listing", HOSTILE_TEXT);
  assert.equal(await page.locator("img[src]").count(), 0);
});

test("another pass starts without the options of the last", async () => {
  const page = await openExample(1);
  const options = await valueOf(page, "#options");
  await page.selectOption("#pass", "convert-pebble-to-llvm");
  await sees(page, "#output", "llvm.func @f");
  await page.selectOption("#pass", "convert");
  assert.equal(await valueOf(page, "#options"), options);
});

test("loops are lowered in part and then in full, and the program runs", async () => {
  const page = await openExample(9);
  const runs = "--convert partial ✓ succeeds\n--convert-pebble-to-llvm full ✓ succeeds";
  assert.equal(await textOf(page, ".run"), runs);
  await page.click("#views [value=interpret]");
  await sees(page, "#status", "exit status 0");
  assert.equal(await textOf(page, "#output"), "14\n");
  await page.selectOption("#examples", { index: 8 });
  await sees(page, "#status", "exit status 101");
  assert.equal(await textOf(page, "#output"), "input.mlir:9:10: trap: overflow\n");
});

test("the copied commands give the copied outputs", async () => {
  const ir = `// $(false) \\\n${example("rollback.mlir")}`;
  const rules = example("rollback.rules");
  writeFileSync(path.join(scratch, "input.mlir"), ir);
  writeFileSync(path.join(scratch, "input.rules"), rules);
  const options = "legal=arith,func illegal=arith.muli dynamic=scf.if:i8|!pebble.str";
  const page = await openLink({ ir, rules, options, then: "--canonicalize", call: "f(5)" });
  const copy = async (/** @type {string} */ button) => {
    await page.click(button);
    await sees(page, button, "Copied");
    return page.evaluate(() => navigator.clipboard.readText());
  };
  const views = { convert: /arith\.shli/, export: /define i32 @f.*shl i32/s, interpret: /^40\n$/ };
  for (const [view, expected] of Object.entries(views)) {
    await page.click(`#views [value=${view}]`);
    await sees(page, "#output", expected);
    const output = await copy("#copy-output");
    for (const button of ["#copy-command", "#copy-script"]) {
      const { stdout, stderr } = shell(await copy(button));
      assert.equal(stdout.trimEnd(), output.trimEnd(), stderr);
    }
  }
  await edit(page, "#ir", '"toy.op"() : () -> ()');
  assert.match(await textOf(page, "#command"), /--allow-unregistered-dialect/);
});

test("a program that never ends is stopped", async () => {
  const ir = `func.func @pebble_main() -> i64 {
      %one = pebble.const 1 : i64
      cf.br ^again
    ^again:
      pebble.print %one : i64
      cf.br ^again
    }`;
  const page = await openLink({ ir });
  await page.click("#views [value=interpret]");
  await sees(page, "#output", "the page stops a program that prints more than");
});

test("a thousand lines are traced whole, and too many are refused", async () => {
  const functions = Array.from({ length: 40 }, (_, at) => additions(`f${at}`, 22));
  const page = await openLink({ pass: "convert-pebble-to-llvm", ir: functions.join("") });
  assert.equal(await textOf(page, "#status"), "✓ succeeds");
  assert.equal(await textOf(page, ".notice"), "");
  await edit(page, "#ir", additions("f", 20_000));
  assert.match(await textOf(page, "#output"), /^input\.mlir is too large for this page/);
  await page.click("#share");
  await sees(page, "#share", "Too long for a link");
  await page.reload();
  await sees(page, "#ir", "func.func @f(%v0: i64)");
});

test("what was said of the last run does not stand after an edit", async () => {
  const page = await openExample(1);
  await sees(page, "#function-findings", "@f:");
  const said = await page.evaluate(async () => {
    document.querySelector("#call")?.dispatchEvent(new Event("input"));
    return document.body.innerText;
  });
  assert.match(said, /running…/);
  assert.doesNotMatch(said, /succeeds|@f:/);
});

test("the editors number, highlight and complete", async () => {
  const page = await openExample(1);
  assert.match(await textOf(page, "#ir-editor .cm-lineNumbers"), /12345$/);
  assert.match(await textOf(page, "#ir .token-keyword"), /^func\.func\narith\.addi/);
  const complete = async (/** @type {string} */ start, /** @type {string} */ whole) => {
    await page.keyboard.type(start);
    await page.locator(".cm-completionLabel").getByText(whole, { exact: true }).click();
  };
  await edit(page, "#options", "");
  await complete("patt", "patterns=");
  await complete("scf-t", "scf-to-cf");
  await complete(" ille", "illegal=");
  await complete("arith.ad", "arith.addi");
  assert.equal(await valueOf(page, "#options"), "patterns=scf-to-cf illegal=arith.addi");
  await page.focus("#then");
  await complete("--cano", "--canonicalize");
  await edit(page, "#ir", "");
  await complete("%x = pebble.wr", "pebble.wrapping_add");
  assert.equal(await valueOf(page, "#ir"), "%x = pebble.wrapping_add");
});

test("options may be pasted as a shell takes them", async () => {
  const page = await openExample(3);
  const bare = "mode=full patterns=arith-to-llvm legal=llvm,func,arith.constant";
  for (const pasted of [
    `"${bare}"`,
    `--convert='${bare}'`,
    `$ pebble-opt a.mlir \\\n  --convert=“${bare}” --cse -o /dev/null\n`,
  ]) {
    await edit(page, "#options", pasted);
    assert.equal(await valueOf(page, "#options"), bare);
    assert.match(await textOf(page, "#output"), /llvm\.shl/);
  }
  assert.equal(await valueOf(page, "#then"), "--cse");
});

test("a label goes round to unmarked, and neither it nor an edit moves the step", async () => {
  const page = await openExample(1);
  const options = await valueOf(page, "#options");
  await stepTo(page, "Try addi-to-llvm");
  await page.getByTitle("Make func.func legal").focus();
  for (const label of ["✓ legal", "✗ illegal", "? unmarked"]) {
    await page.keyboard.press("Enter");
    await sees(await settled(page), ".badge:focus", label);
    assert.match(await textOf(page, ".caption"), /^Try addi-to-llvm/);
  }
  assert.equal(await valueOf(page, "#options"), options);
  await edit(page, "#ir", "func.func @f(");
  await edit(page, "#ir", example("modes.mlir").replaceAll("i32", "i8"));
  assert.match(await textOf(page, ".caption"), /^Try addi-to-llvm/);
});

test("the checker stays when the editors are hidden", async () => {
  const page = await openExample(6);
  await page.uncheck("#editing");
  await sees(page, "#rule-findings", "invalid (at i1 alone)");
  assert.equal(await page.isVisible("#ir"), false);
});
