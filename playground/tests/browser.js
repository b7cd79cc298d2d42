// What the tests of both pages share: Chromium, and looking at the viewer.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { after, afterEach } from "node:test";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

export const CHECKOUT = path.resolve(import.meta.dirname, "../..");
export const TARGET = path.resolve(CHECKOUT, process.env.CARGO_TARGET_DIR ?? "target");

/** Markup in each place where the input's text reaches a page. */
export const HOSTILE_TEXT = "</script><img src=x onerror=alert(1)><!--";
export const HOSTILE_IR = `
  func.func @"${HOSTILE_TEXT}"() {
    "toy.${HOSTILE_TEXT}"() {note = "${HOSTILE_TEXT}"} : () -> ()
    return
  }`;

const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});
after(() => browser.close());

/** What no page may do. @type {string[]} */
const faults = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(faults.splice(0), []);
});

/**
 * Opens `url` at a projector's size. The test fails if the page throws or loads anything else.
 * @param {string} url
 */
export async function open(url) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true });
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    const isOwn = request.isNavigationRequest() || /^(data|blob):/.test(request.url());
    if (!isOwn) faults.push(`request: ${request.url()}`);
  });
  await page.goto(url);
  return page;
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export async function textOf(page, selector) {
  return (await page.locator(selector).allTextContents()).join("\n");
}

/**
 * Steps forward by keyboard until the caption starts with `words`.
 * @param {Page} page
 * @param {string} words
 */
export async function stepTo(page, words) {
  for (let steps = 0; steps < 100; steps++) {
    if ((await textOf(page, ".caption")).startsWith(words)) return;
    await page.keyboard.press("ArrowRight");
  }
  assert.fail(`no step says "${words}"`);
}
