// The page that `pebble-opt --trace=html` writes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { HOSTILE_IR, HOSTILE_TEXT, isInSight, open, stepTo, textOf } from "./browser.js";
import { additions, example, pebbleOpt, ROLLBACK, traceOf } from "./programs.js";

const SYNTAX = readFileSync(new URL("syntax.mlir", import.meta.url), "utf8");
const NO_DIVISION = "--convert-pebble-to-llvm=illegal=llvm.sdiv";

/**
 * @param {string} input
 * @param {string[]} flags
 */
function openTrace(input, ...flags) {
  return open(traceOf(input, ...flags));
}

test("the keys step through a rollback and back", async () => {
  const page = await openTrace(example("rollback.mlir"), ROLLBACK);
  const start = await textOf(page, ".listing");
  assert.match(await textOf(page, ".caption"), /^A full conversion/);

  await stepTo(page, "llvm.shl is illegal");
  assert.match(await textOf(page, ".line.pending.current"), /✗ illegal\+.*llvm\.shl.*pending/);
  assert.match(await textOf(page, ".chip.current"), /arith\.muli/);
  assert.match(await textOf(page, ".node.current"), /llvm\.shl.*dead end/);

  await stepTo(page, "Roll back mul-to-shift");
  assert.match(await textOf(page, ".line.undone"), /↶.*arith\.shli.*rolled back/);
  assert.match(await textOf(page, ".attempts"), /mul-to-shift \(benefit 2\) roll back/);
  await page.keyboard.press("ArrowRight");
  assert.equal(await textOf(page, ".listing"), start);
  await page.keyboard.press("ArrowLeft");
  assert.match(await textOf(page, ".caption"), /^Roll back mul-to-shift/);

  await page.keyboard.press("End");
  assert.match(await textOf(page, ".caption"), /^The conversion succeeds/);
  assert.match(await textOf(page, ".listing"), /llvm\.mul/);
  assert.doesNotMatch(await textOf(page, ".listing"), /shl|arith\.muli/);
  await page.keyboard.press("ArrowUp");
  assert.match(await textOf(page, ".caption"), /^func\.return is legal/);
  await page.keyboard.press("Home");
  assert.equal(await textOf(page, ".listing"), start);
});

test("a failed conversion ends where it began", async () => {
  const full = "--convert=mode=full patterns=arith-to-llvm legal=llvm";
  const page = await openTrace(example("modes.mlir"), full);
  const start = await textOf(page, ".listing");
  await stepTo(page, "The conversion fails, so even what was committed");
  assert.match(await textOf(page, ".line.undone"), /llvm\.add/);
  await page.keyboard.press("End");
  assert.equal(await textOf(page, ".listing"), start);
  assert.equal(await textOf(page, ".chip.fails"), "✗ func.func\n✗ func.return");
});

test("a cast that remains is explained", async () => {
  const page = await openTrace(example("cast.mlir"), "--convert=patterns=arith-to-llvm legal=llvm");
  await stepTo(page, "A cast from i64 to index remains: 'llvm.add' gives i64, but 'func.return'");
  assert.match(await textOf(page, ".line.current"), /unrealized_conversion_cast/);
});

test("text from the input stays text", async () => {
  const page = await openTrace(HOSTILE_IR, "--allow-unregistered-dialect", "--convert=mode=full");
  await stepTo(page, `toy.${HOSTILE_TEXT} is not marked legal`);
  for (const pane of [".listing", ".worklist", ".attempts", ".graph"]) {
    assert.ok((await textOf(page, pane)).includes(HOSTILE_TEXT), pane);
  }
  assert.equal(await page.locator("img").count(), 0);
});

test("the last IR is the output, but for names", async () => {
  const pipelines = [
    ["--convert-pebble-to-llvm", "--link-pebble-runtime"],
    ["--convert-func-to-llvm"],
    ["--canonicalize", "--convert-scf-to-cf", "--cse"],
  ];
  for (const passes of pipelines) {
    const input = SYNTAX + example("slices.mlir");
    const page = await openTrace(input, ...passes);
    await page.keyboard.press("End");
    while (await page.locator(".more").count()) await page.locator(".more").first().click();
    const [shown, output] = [await textOf(page, ".line code"), pebbleOpt(input, ...passes).stdout];
    const nameless = (/** @type {string} */ text) =>
      text
        .replace(/[%^][\w$.#-]+/g, "_")
        .replace(/^ *_(:\d+|(, _)+) =/gm, "_ =")
        .replace(/^ +/gm, "")
        .trim();
    assert.match(output, /a string that a global keeps/);
    assert.equal(nameless(shown), nameless(output));
    // Reading it back shows that each name is used where it should be, and defined once.
    assert.equal(pebbleOpt(shown).stdout, output);
  }
});

test("the IR has the syntax and the names of the input, at every step", async () => {
  const page = await openTrace(SYNTAX, "--convert-pebble-to-llvm");
  const start = await textOf(page, ".line code");
  for (const line of [
    "func.func @loops(%n: index, %c: i1) -> i64 {",
    "%s = arith.index_cast %n : index to i64",
    "%low, %high = arith.mulsi_extended %s, %s.1 : i64",
    "scf.for %i = %0 to %n step %1 {",
    "%pair:2 = scf.if %c -> (i64, i64) {",
    "} else {",
    "cf.cond_br %c, ^bb2, ^bb1\n^bb1:  // pred: ^bb0\ncf.br ^exit(%pair#0 : i64)",
  ]) {
    assert.ok(start.includes(line), line);
  }
  await stepTo(page, "It replaces func.func");
  const replaced = await textOf(page, ".line code");
  assert.ok(replaced.includes("llvm.func @loops(%n.1: i64, %c.1: i1) -> i64 {"));
  assert.ok(replaced.includes("func.func @loops(%n: index, %c: i1) -> i64 {...}"));
  await stepTo(page, "It replaces arith.index_cast");
  assert.match(await textOf(page, ".caption"), /%s becomes %n\.1\./);
});

test("a terminator that the syntax leaves out is shown at its brace", async () => {
  const page = await openTrace(SYNTAX, "--convert=legal=scf");
  await stepTo(page, "scf.yield is legal");
  assert.equal(await textOf(page, ".line.current code"), "}");
});

test("it says what a replaced value became", async () => {
  const page = await openTrace(example("slices.mlir"), "--convert-pebble-to-llvm");
  await stepTo(page, "It replaces func.func");
  assert.match(await textOf(page, ".caption"), /%s becomes %s\.1, %s\.2/);
  assert.match(await textOf(page, ".line.current .fate"), /%s becomes %s\.1, %s\.2/);
  await stepTo(page, "It replaces pebble.len");
  assert.equal(await textOf(page, ".line.current .fate"), "%count becomes %s.2");
});

test("a cast made at the end is marked, rolled back and named as the cause", async () => {
  const full = "--convert=mode=full patterns=arith-to-llvm legal=llvm,func";
  const page = await openTrace(example("cast.mlir"), full);
  await page.getByRole("button", { name: "a cast in @f at <stdin>:3:3" }).click();
  assert.match(await textOf(page, ".line.created.current"), /\+.*_cast %twice\.2 : i64 to index/);
  assert.match(await textOf(page, ".caption"), /so it fails/);
  await page.keyboard.press("ArrowRight");
  assert.match(await textOf(page, ".line.undone"), /i64 to index.*rolled back/);
  assert.match(await textOf(page, ".caption"), /The cause: a cast in @f/);
});

test("without rollback it tells of one stop, and of the pattern that is never tried", async () => {
  const page = await openTrace(example("rollback.mlir"), `${ROLLBACK} rollback=0`);
  let told = "";
  for (let steps = 0; steps < 20; steps++) {
    told += `${await textOf(page, ".caption, .attempts, .listing")}\n`;
    await page.keyboard.press("ArrowRight");
  }
  assert.doesNotMatch(told, /roll(ed)? back|Nothing else converts/i);
  assert.equal(told.match(/so the conversion stops/g)?.length, 1);
  assert.match(told, /arith\.muli is not converted: muli-to-llvm never gets its turn/);
  assert.equal(await textOf(page, ".chip.waiting"), " func.return");
});

test("every pass is listed with its outcome, and --canonicalize has steps", async () => {
  const input = example("modes.mlir").replace(
    "return %sum",
    `%zero = arith.constant 0 : i32
     %same = arith.addi %sum, %zero : i32
     %again = arith.addi %a, %b : i32
     %both = arith.muli %same, %again : i32
     return %both`,
  );
  const compare = "--convert=mode=compare patterns=arith-to-llvm legal=llvm";
  const page = await openTrace(input, "--canonicalize", "--cse", "--inline", compare);
  assert.deepEqual(await page.locator(".run").allTextContents(), [
    "--canonicalize ✓ succeeds",
    "--cse ✓ succeeds",
    "--inline = no change",
    "--convert partial ✓ succeeds",
    "--convert full ✗ fails",
    "--convert analysis = no change",
  ]);
  await stepTo(page, "arith.addi folds. %same becomes %sum.");
  assert.match(await textOf(page, ".line.current.replaced"), /%same = arith\.addi/);
  await page.keyboard.press("]");
  await stepTo(page, "--cse makes these changes");
  assert.match(await textOf(page, ".line.replaced"), /%again = arith\.addi/);
  assert.equal(await textOf(page, ".line.created code"), "%both = arith.muli %sum, %sum : i32");
  await page.getByRole("button", { name: "--convert full" }).click();
  assert.match(await textOf(page, ".caption"), /^A full conversion/);
  assert.match(await textOf(page, ".counter"), /^1 \//);
});

test("what a pass does between its rewrites is a step of its own", async () => {
  const page = await openTrace(example("overflow.mlir"), "--inline");
  await stepTo(page, "The pass makes these changes itself");
  assert.match(await textOf(page, ".line.replaced"), /call @double/);
});

test("an error that is no conversion's is on the page", async () => {
  const unread = await openTrace("arith.adi", "--cse");
  assert.match(await textOf(unread, ".notice"), /1:1: error: custom op 'arith.adi' is unknown/);
  const flag = "--canonicalize=max-iterations=1 test-convergence";
  const unfinished = await openTrace(SYNTAX, flag);
  await unfinished.keyboard.press("f");
  assert.match(await textOf(unfinished, ".caption"), /^--canonicalize fails.*did not converge/);
});

test("a trace that is cut leads to each failure with one key", async () => {
  const functions = Array.from({ length: 200 }, (_, at) => additions(`f${at}`, 15, at >= 198));
  const page = await openTrace(functions.join(""), "--cse", NO_DIVISION);
  assert.match(await textOf(page, ".runs"), /--convert-pebble-to-llvm full ✗ fails/);
  for (const name of ["f198", "f199"]) {
    await page.keyboard.press("f");
    assert.match(await textOf(page, ".notice"), /This trace is cut/);
    const failure = `✗ pebble.div in @${name} at ${name}.pbl:7:3`;
    assert.equal(await textOf(page, ".failure.current"), failure);
    assert.match(await textOf(page, ".tree"), /divsi-to-llvm.*roll back.*llvm\.sdiv illegal/);
    assert.match(await textOf(page, ".line.current"), /%part = pebble\.div %v15/);
    assert.ok(await isInSight(page, ".line.current"));
    assert.ok(await isInSight(page, ".report"));
    assert.match(await textOf(page, ".line.replaced"), /%v15 = pebble\.add/);
  }
  await page.keyboard.press("End");
  assert.match(await textOf(page, ".caption"), /fails.*The cause: pebble\.div in @f198/);
});

test("one function is traced whole, with the failures of the others", async () => {
  const input = additions("bad", 1, true) + additions("quicksort", 2);
  const page = await openTrace(input, NO_DIVISION, "--trace-function=quicksort");
  assert.match(await textOf(page, ".line:first-child"), /func\.func @quicksort/);
  await page.keyboard.press("f");
  assert.match(await textOf(page, ".report"), /^bad\.pbl:7:3: .*in @bad.*divsi-to-llvm/s);
  const { stderr } = pebbleOpt(input, NO_DIVISION, "--trace", "--trace-function=qiucksort");
  assert.match(stderr, /did you mean @quicksort\?/);
});

test("a module too long to list shows the lines around its failure", async () => {
  const target = "--convert=legal=pebble,func illegal=pebble.div";
  const page = await openTrace(additions("f", 21_000, true), target);
  await page.keyboard.press("f");
  assert.match(await textOf(page, ".line.current"), /%part = pebble\.div %v21000/);
  assert.ok(await isInSight(page, ".line.current"));
});

test("the current op is on screen in a long function", async () => {
  const page = await openTrace(additions("f", 1200), "--convert=legal=pebble,func");
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowUp");
  assert.match(await textOf(page, ".line.current"), /return %v1200/);
  assert.ok(await isInSight(page, ".line.current"));
});
