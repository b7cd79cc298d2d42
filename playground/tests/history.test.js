// The playground loses no work.

import assert from "node:assert/strict";
import { test } from "node:test";
import { edit, open, openExample, sees, settled, stepTo, textOf, valueOf } from "./browser.js";
import { example, PLAYGROUND } from "./programs.js";

/** Opens the first example, and types into it without waiting for what follows. */
async function openAndType() {
  const page = await openExample(1);
  await page.focus("#ir");
  await page.keyboard.type("// mine");
  return page;
}

test("Back and the menu restore what an example replaced", async () => {
  const page = await openAndType();
  await page.selectOption("#examples", { index: 3 });
  await sees(page, "#ir", "arith.muli");
  await page.goBack();
  await sees(page, "#ir", "// mine");
  await page.goForward();
  await sees(page, "#ir", "arith.muli");
  await page.selectOption("#examples", { label: "Your own text" });
  await sees(page, "#ir", "// mine");
});

test("Up undoes Down on the menu", async () => {
  const page = await openAndType();
  await page.focus("#examples");
  for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await sees(page, "#ir", "arith.divsi");
  for (const key of ["ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  await sees(page, "#ir", "// mine");
});

test("a reload keeps text that the address does not have yet", async () => {
  const page = await openExample(1);
  await page.evaluate(() => (history.replaceState = () => {}));
  await page.focus("#ir");
  await page.keyboard.type("// mine");
  await settled(page);
  // This saves at once, as the end of the pause would.
  await page.click("#share");
  assert.doesNotMatch(page.url(), /mine/);
  await page.reload();
  await sees(page, "#ir", "// mine");
});

test("a link and a reload hold the whole state", async () => {
  const page = await openExample(3);
  await edit(page, "#ir", `// é & #1 + 100%\n${await valueOf(page, "#ir")}`);
  await edit(page, "#then", "--cse");
  await page.keyboard.press("Escape");
  await stepTo(page, "Roll back mul-to-shift");
  await page.reload();
  await sees(page, ".caption", "Roll back mul-to-shift");
  await page.click("#share");
  const copy = await open(await page.evaluate(() => navigator.clipboard.readText()));
  await sees(copy, ".caption", "Roll back mul-to-shift");
  for (const field of ["#options", "#then", "#ir", "#rules"]) {
    assert.equal(await valueOf(copy, field), await valueOf(page, field));
  }
});

test("a link of the first release opens at its step", async () => {
  const fields = new URLSearchParams({
    v: "1",
    pass: "convert",
    options: "mode=full patterns=arith-to-llvm legal=llvm,func,arith.constant illegal=llvm.shl",
    ir: example("rollback.mlir"),
    rules: example("rollback.rules"),
    step: "14",
  });
  const page = await settled(await open(`${PLAYGROUND}#${fields}`));
  assert.match(await textOf(page, ".caption"), /^Roll back shli-to-llvm/);
});
