// The page that `playground/build` writes, opened from disk.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { withMark } from "../page/options.js";
import { CHECKOUT, HOSTILE_IR, HOSTILE_TEXT, open, stepTo, TARGET, textOf } from "./browser.js";

/** @import { Page } from "playwright-core" */

const PLAYGROUND = pathToFileURL(path.join(TARGET, "playground.html")).href;

/**
 * Waits until `selector` holds `text`.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} text
 */
async function sees(page, selector, text) {
  await page
    .locator(selector, { hasText: text })
    .waitFor()
    .catch(async () => assert.fail(`no ${text} in ${selector}: ${await textOf(page, selector)}`));
}

/**
 * Types into `field`, and waits for the conversion that follows.
 * @param {Page} page
 * @param {string} field
 * @param {string} text
 */
async function edit(page, field, text) {
  await page.fill(field, text);
  await page.locator("#output[aria-busy=false]").waitFor();
}

/** @param {number} number As in the guide. */
async function openExample(number) {
  const page = await open(PLAYGROUND);
  await sees(page, "#output", "llvm.add");
  await page.selectOption("#examples", { index: number });
  await page.locator("#output[aria-busy=false]").waitFor();
  return page;
}

test("the menu has the guide's examples", async () => {
  const guide = readFileSync(path.join(CHECKOUT, "docs/lecture.md"), "utf8");
  const sections = guide.split("\n## ").filter((section) => /^\d/.test(section));
  const results = ["llvm.add", "no: 'pebble.print'", "llvm.mul", "scf.if", "_cast", "arith.shli"];
  assert.equal(sections.length, results.length);
  const page = await openExample(1);
  for (const [index, section] of sections.entries()) {
    await page.selectOption("#examples", { label: section.split("\n")[0] });
    await sees(page, "#output", results[index] ?? "");
    const options = await page.inputValue("#options");
    assert.ok(section.replace(/ rules=\S+/, "").includes(`--convert="${options}"`), options);
  }
});

test("the mode and a click on a label decide the result", async () => {
  const page = await openExample(1);
  await page.click("#modes [value=full]");
  await sees(page, "#output", "ir:1:1: error: failed to legalize operation 'func.func'");
  await page.getByTitle("Make func.func legal").click();
  await page.getByTitle("Make func.return legal").click();
  await sees(page, "#status", "succeeds");
  await page.getByTitle("Make arith.addi legal").click();
  await sees(page, "#output", "arith.addi");
  await page.getByTitle("Make func.return illegal").click();
  await sees(page, "#output", "failed to legalize operation 'func.return'");
  assert.equal(
    await page.inputValue("#options"),
    "mode=full patterns=arith-to-llvm legal=llvm,func.func,arith.addi illegal=arith,func.return",
  );
  await page.click("#modes [value=compare]");
  await sees(page, "#output", /func\.return +illegal +FAILS +FAILS +not legalizable/);
  assert.equal(await textOf(page, "#status"), "nothing is changed");
});

test("a mark replaces the op's others", () => {
  const options = "dynamic=arith.addi:i32,arith.muli:i8 recursive=scf.if";
  assert.equal(
    withMark(withMark(options, "arith.addi", true), "scf.if", false),
    "dynamic=arith.muli:i8 legal=arith.addi illegal=scf.if",
  );
});

test("the checker finds a wrong rule, and accepts it once mended", async () => {
  const page = await openExample(6);
  await sees(page, "#rule-findings", /invalid \(at i1 alone\).*%x = 0.*target: poison/s);
  await sees(page, "#function-findings", "@f: sampled");
  await edit(page, "#ir", (await page.inputValue("#ir")).replaceAll("i32", "i1"));
  await sees(page, "#function-findings", "@f: invalid: target is more poisonous than source");
  await edit(
    page,
    "#rules",
    (await page.inputValue("#rules")).replace("{", "{ where width(!T) > 1"),
  );
  await sees(page, "#rule-findings", "rule add-self: exhaustive");
  await sees(page, "#output", "the precondition does not hold");
});

test("a long check leaves the page alive, and an edit drops it", async () => {
  const page = await openExample(6);
  const wrong = await page.inputValue("#rules");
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
  await sees(page, "#output", "yes: by the pattern 'add-self'");
  await stepTo(page, "Try add-self");
  assert.match(await textOf(page, "#rule-findings"), /^Checking/);
  await edit(page, "#rules", wrong);
  await sees(page, "#rule-findings", "invalid (at i1 alone)");
});

test("a link holds the whole state", async () => {
  const page = await openExample(3);
  await edit(page, "#ir", `// é & #1 + 100%\n${await page.inputValue("#ir")}`);
  await page.waitForURL(/100/);
  await page.keyboard.press("Escape");
  await stepTo(page, "Try mul-to-shift");
  await page.uncheck("#editing");
  await stepTo(page, "Roll back mul-to-shift");
  await page.click("#share");
  const copy = await open(page.url());
  await sees(copy, ".caption", "Roll back mul-to-shift");
  for (const field of ["#pass", "#options", "#ir", "#rules"]) {
    assert.equal(await copy.inputValue(field), await page.inputValue(field));
  }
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
  await sees(page, "#output", /^ir:2:3: error: /);
  assert.equal(await textOf(page, ".listing"), "");
  await edit(page, "#rules", "version 1\nrule");
  await sees(page, "#output", /^rules:2:5: error: /);
  await edit(page, "#options", "mode=ful");
  await sees(page, "#output", "did you mean 'full'?");
  await edit(page, "#options", "");
  await edit(page, "#rules", "");
  await edit(page, "#ir", "module {".repeat(100_000));
  await sees(page, "#output", /^ir:1:\d+: error: /);
});

test("text from a link stays text", async () => {
  const fields = new URLSearchParams({ v: "1", options: "mode=full", ir: HOSTILE_IR });
  const page = await open(`${PLAYGROUND}#${fields}`);
  await sees(page, "#output", HOSTILE_TEXT);
  await sees(page, ".listing", HOSTILE_TEXT);
  assert.equal(await page.locator("img").count(), 0);
});
