// The page that `pebble-opt --trace=html` writes.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { CHECKOUT, HOSTILE_IR, HOSTILE_TEXT, open, stepTo, TARGET, textOf } from "./browser.js";

const LECTURE = path.join(CHECKOUT, "docs/lecture");
const PROGRAM = process.env.PEBBLE_OPT ?? path.join(TARGET, "release/pebble-opt");
const ROLLBACK =
  "--convert=mode=full patterns=arith-to-llvm rules=rollback.rules legal=llvm,func,arith.constant illegal=llvm.shl";

const scratch = mkdtempSync(path.join(tmpdir(), "pebble-trace-"));
after(() => rmSync(scratch, { recursive: true }));

/** @param {string} name */
function example(name) {
  return readFileSync(path.join(LECTURE, name), "utf8");
}

/**
 * @param {string} input
 * @param {string[]} flags
 */
function openTrace(input, ...flags) {
  const file = path.join(scratch, "trace.html");
  rmSync(file, { force: true });
  const tracing = ["--trace=html", `--trace-file=${file}`];
  assert.ifError(spawnSync(PROGRAM, [...flags, ...tracing], { input, cwd: LECTURE }).error);
  return open(pathToFileURL(file).href);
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

test("a large trace is cut, and one function of it is whole", async () => {
  const copies = Array.from({ length: 400 }, (_, index) =>
    example("modes.mlir").replace("@f", `@f${index}`),
  );
  const cut = await openTrace(copies.join(""), "--convert-pebble-to-llvm");
  assert.match(await textOf(cut, ".notice"), /cut after 5,000 steps/);
  assert.match(await textOf(cut, ".line:last-child"), /cut at 1,000 lines/);

  const one = await openTrace(copies.join(""), "--convert-pebble-to-llvm", "--trace-function=f399");
  await one.keyboard.press("End");
  assert.equal(await textOf(one, ".notice"), "");
  assert.match(await textOf(one, ".line:first-child"), /llvm\.func @f399/);
});
