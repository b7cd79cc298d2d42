// The built programs and pages that the tests use, and inputs for them.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

export const CHECKOUT = path.resolve(import.meta.dirname, "../..");
const TARGET = path.resolve(CHECKOUT, process.env.CARGO_TARGET_DIR ?? "target");
const PEBBLE_OPT = process.env.PEBBLE_OPT ?? path.join(TARGET, "release/pebble-opt");
const LECTURE = path.join(CHECKOUT, "docs/lecture");

export const PLAYGROUND = pathToFileURL(path.join(TARGET, "playground.html")).href;

export const ROLLBACK =
  "--convert=mode=full patterns=arith-to-llvm rules=rollback.rules legal=llvm,func,arith.constant illegal=llvm.shl";

export const scratch = mkdtempSync(path.join(tmpdir(), "pebble-pages-"));
after(() => rmSync(scratch, { recursive: true }));
let traceCount = 0;

/** @param {string} name */
export function findProgram(name) {
  return execFileSync("which", [name], { encoding: "utf8" }).trim();
}

/** @param {string} name */
export function example(name) {
  return readFileSync(path.join(LECTURE, name), "utf8");
}

/**
 * @param {string} input
 * @param {string[]} flags
 */
export function pebbleOpt(input, ...flags) {
  const settings = { input, cwd: LECTURE, maxBuffer: Infinity };
  const result = spawnSync(PEBBLE_OPT, flags, { ...settings, encoding: "utf8" });
  assert.ifError(result.error);
  return result;
}

/**
 * Runs `script` in the scratch folder, with Pebble's programs on the path.
 * @param {string} script
 */
export function shell(script) {
  const env = { PATH: `${path.dirname(PEBBLE_OPT)}${path.delimiter}${process.env.PATH}` };
  return spawnSync("bash", ["-c", script], { cwd: scratch, env, encoding: "utf8" });
}

/**
 * Writes an HTML trace, and gives its address.
 * @param {string} input
 * @param {string[]} flags
 */
export function traceOf(input, ...flags) {
  const file = path.join(scratch, `trace-${traceCount++}.html`);
  pebbleOpt(input, ...flags, "--trace=html", `--trace-file=${file}`);
  return pathToFileURL(file).href;
}

/**
 * A function of PIR with `length` checked additions, as a front end would write it.
 * @param {string} name
 * @param {number} length
 * @param {boolean} divides Whether a division follows them, at line 7 of `NAME.pbl`.
 */
export function additions(name, length, divides = false) {
  const lines = Array.from({ length }, (_, at) => `%v${at + 1} = pebble.add %v${at}, %v0 : i64`);
  if (divides) lines.push(`%part = pebble.div %v${length}, %v0 : i64 loc("${name}.pbl":7:3)`);
  return `func.func @${name}(%v0: i64) -> i64 {\n${lines.join("\n")}\nreturn %v${length} : i64\n}\n`;
}
