// Both pages at three sizes, in the dark, and by keyboard alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { isInSight, open, openExample, sees, SIZES, stepTo, textOf } from "./browser.js";
import { example, traceOf } from "./programs.js";

/** @import { Page } from "playwright-core" */

/** Each shows example 7. */
const PAGES = {
  trace: () => open(traceOf(example("slices.mlir"), "--convert-pebble-to-llvm")),
  playground: () => openExample(7),
};

/**
 * @param {Page} page
 * @param {string} selector
 */
async function boxOf(page, selector) {
  return (await page.locator(selector).first().boundingBox()) ?? assert.fail(`no ${selector}`);
}

for (const [name, openPage] of Object.entries(PAGES)) {
  test(`the ${name} fits each size`, async () => {
    const page = await openPage();
    await stepTo(page, "Try pebble-div");
    for (const size of SIZES) {
      await page.setViewportSize(size);
      const beyond = await page
        .locator("button:not(.chip), input, select, section")
        .evaluateAll(
          (all) => all.filter((it) => it.getBoundingClientRect().right > innerWidth).length,
        );
      assert.equal(beyond, 0);
      const [listing, attempts] = [await boxOf(page, ".listing"), await boxOf(page, ".attempts")];
      assert.equal(attempts.y >= listing.y + listing.height, size.width < 900);
      assert.ok((await boxOf(page, ".line.current code")).width > 280);
      await page.evaluate(() => scrollTo(0, 0));
      await page.keyboard.press("ArrowRight");
      assert.ok(await isInSight(page, ".line.current"));
      assert.ok(await isInSight(page, ".caption"));
    }
  });

  test(`any pane of the ${name} can be enlarged, and the graph is then whole`, async () => {
    const page = await openPage();
    await stepTo(page, "Try pebble-div");
    assert.ok((await boxOf(page, ".node .pattern")).height >= 11);
    for (const section of await page.locator("section:not(.strip)").all()) {
      await section.locator(".enlarge").click();
      const { width, height } = await boxOf(page, ".enlarged");
      assert.ok(width > 1200 && height > 450, `${width} by ${height}`);
      await page.keyboard.press("Escape");
    }
    await page.click(".graph-pane .enlarge");
    const [pane, graph] = [await boxOf(page, ".graph"), await boxOf(page, ".graph svg")];
    assert.ok(graph.width <= pane.width && graph.height <= pane.height);
    assert.ok(await isInSight(page, ".caption"));
  });

  test(`the ${name} follows the system's dark mode`, async () => {
    const page = await openPage();
    const reds = () =>
      page.locator(".listing-pane").evaluate((pane) => {
        const { color, backgroundColor } = getComputedStyle(pane);
        return [color, backgroundColor].map((it) => Number(it.match(/\d+/)) > 128);
      });
    assert.deepEqual(await reds(), [false, true]);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.deepEqual(await reds(), [true, false]);
  });

  test(`the ${name} works by keyboard, and a reload keeps the step`, async () => {
    const page = await openPage();
    await page.keyboard.press("End");
    await page.locator(".run").focus();
    for (let tabs = 0; (await page.locator(".listing:focus").count()) === 0; tabs++) {
      assert.ok(tabs < 10);
      await page.keyboard.press("Tab");
    }
    const counter = await textOf(page, ".counter");
    await page.keyboard.press("ArrowDown");
    await page.waitForFunction(() => document.querySelector(".listing")?.scrollTop);
    await page.keyboard.press("ArrowUp");
    assert.equal(await textOf(page, ".counter"), counter);

    await page.locator(".chip", { hasText: "pebble.div" }).press("Enter");
    assert.match(await textOf(page, ".chip:focus"), /pebble\.div/);
    await page.keyboard.press("ArrowUp");
    assert.match(await textOf(page, ".chip:focus"), /pebble\.len/);
    await page.waitForURL(/step=8$/);
    await page.reload();
    await sees(page, ".caption", "pebble.len is illegal");
  });
}
