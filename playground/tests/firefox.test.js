// The main paths of both pages in Firefox. Playwright drives only its own build of that, so
// Puppeteer does it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { additions, findProgram, PLAYGROUND, traceOf } from "./programs.js";

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: process.env.FIREFOX ?? findProgram("firefox-esr"),
  defaultViewport: { width: 1280, height: 720 },
});
after(() => browser.close());

const page = await browser.newPage();
/** @type {unknown[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(error));

/**
 * Waits until `selector` holds `text`.
 * @param {string} selector
 * @param {string} text
 */
async function sees(selector, text) {
  const holds = (/** @type {string} */ selector, /** @type {string} */ text) =>
    document.querySelector(selector)?.textContent.includes(text);
  await page
    .waitForFunction(holds, { polling: 20 }, selector, text)
    .catch(() => assert.fail(`no ${text} in ${selector}`));
  assert.deepEqual(faults, []);
}

test("in Firefox, a trace leads to its failure and fits a phone", async () => {
  await page.goto(traceOf(additions("f", 40, true), "--convert-pebble-to-llvm=illegal=llvm.sdiv"));
  await page.keyboard.press("f");
  await sees(".line.current", "pebble.div");
  await sees(".attempts", "llvm.sdiv illegal");
  await page.reload();
  await sees(".caption", "Nothing else converts pebble.div");
  await page.setViewport({ width: 390, height: 844 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.setViewport({ width: 1280, height: 720 });
});

test("in Firefox, the playground converts, checks, runs and keeps its text", async () => {
  await page.goto(PLAYGROUND);
  await sees("#viewer[aria-busy=false] #output", "llvm.add");
  await page.keyboard.press("ArrowRight");
  await sees(".caption", "builtin.module is legal");
  await page.click("[title='Make arith.addi legal']");
  await sees("#output", "arith.addi");

  await page.type("#ir", "oops ");
  await sees("#ir .cm-lintRange-error", "oops");
  await page.select("#examples", "6. A plausible wrong rule");
  await sees("#rule-findings", "invalid (at i1 alone)");
  await page.evaluate(() => history.back());
  await sees("#ir", "oops");
  await page.type("#ir", "again ");
  await sees("#ir", "again");
  await page.reload();
  await sees("#ir", "again");

  await page.select("#examples", "7. Lowering PIR: a slice is split");
  await page.click("#views [value=export]");
  await sees("#output", "define i64 @mean(ptr");
  await page.click("#views [value=interpret]");
  await sees("#status", "exit status 0");
  await sees("#output", "14");
});
