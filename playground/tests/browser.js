// What the tests in Chromium share: the browser, and looking at the viewer.

import assert from "node:assert/strict";
import { after, afterEach } from "node:test";
import { chromium } from "playwright-core";
import { findProgram, PLAYGROUND } from "./programs.js";

/** @import { Page } from "playwright-core" */

/** A projector, half of a laptop's screen, and a phone. */
export const SIZES = [
  { width: 1280, height: 720 },
  { width: 640, height: 720 },
  { width: 390, height: 844 },
];

/** Markup in each place where the input's text reaches a page. */
export const HOSTILE_TEXT = "</script><img src=x onerror=alert(1)><!--";
export const HOSTILE_IR = `
  func.func @"${HOSTILE_TEXT}"() {
    "toy.${HOSTILE_TEXT}"() {note = "${HOSTILE_TEXT}"} : () -> ()
    return
  }`;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? findProgram("chromium"),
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
  const page = await browser.newPage({
    viewport: { width: 1280, height: 720 },
    offline: true,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  page.setDefaultTimeout(30_000);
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
  for (let steps = 0; steps < 200; steps++) {
    if ((await textOf(page, ".caption")).startsWith(words)) return;
    await page.keyboard.press("ArrowRight");
  }
  assert.fail(`no step says "${words}"`);
}

/**
 * Waits until `selector` holds `text`.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} text
 */
export async function sees(page, selector, text) {
  await page
    .locator(selector, { hasText: text })
    .first()
    .waitFor()
    .catch(async () => assert.fail(`no ${text} in ${selector}: ${await textOf(page, selector)}`));
}

/**
 * Whether the middle of the element is in the window, with nothing over it.
 * @param {Page} page
 * @param {string} selector
 */
export function isInSight(page, selector) {
  return page.locator(selector).evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

/**
 * Waits until the playground shows the output and the trace of what it holds.
 * @param {Page} page
 */
export async function settled(page) {
  await page.locator("#viewer[aria-busy=false] #output[aria-busy=false]").waitFor();
  return page;
}

/** @param {Record<string, string>} fields */
export async function openLink(fields) {
  return settled(await open(`${PLAYGROUND}#${new URLSearchParams({ v: "1", ...fields })}`));
}

/** @param {number} number As in the guide. */
export async function openExample(number) {
  const page = await settled(await open(PLAYGROUND));
  if (number > 1) await page.selectOption("#examples", { index: number });
  return settled(page);
}

/**
 * The text in one of the playground's editors, if it is short enough to be drawn whole.
 * @param {Page} page
 * @param {string} editor
 */
export function valueOf(page, editor) {
  return textOf(page, `${editor} .cm-line:not(:has(.cm-placeholder))`);
}

/**
 * Pastes `text` over all that is in `editor`.
 * @param {Page} page
 * @param {string} editor
 * @param {string} text
 */
export async function edit(page, editor, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.focus(editor);
  await page.keyboard.press("Control+a");
  await page.keyboard.press(text === "" ? "Delete" : "Control+v");
  await settled(page);
}
