// The playground: each edit converts and checks again, and goes into the URL.

import { byId, html } from "../../conversion/src/trace/viewer/dom.js";
import { Viewer } from "../../conversion/src/trace/viewer/viewer.js";
import { readLink, writeLink } from "./link.js";
import { modeOf, withMark, withMode } from "./options.js";
import { loadLibrary, Runner } from "./runner.js";

/** @import { Finding, OutputKind, Setup } from "./protocol.d.ts" */

/** Milliseconds without a key before typing takes effect. */
const PAUSE = 200;

const STATUSES = {
  module: { className: "badge legal", textContent: "✓ succeeds" },
  table: { className: "badge", textContent: "nothing is changed" },
  errors: { className: "badge illegal", textContent: "✗ fails" },
};

const fields = {
  pass: /** @type {HTMLSelectElement} */ (byId("pass")),
  options: /** @type {HTMLInputElement} */ (byId("options")),
  ir: /** @type {HTMLTextAreaElement} */ (byId("ir")),
  rules: /** @type {HTMLTextAreaElement} */ (byId("rules")),
};
const menu = /** @type {HTMLSelectElement} */ (byId("examples"));
const modeButtons = [...byId("modes").querySelectorAll("button")];

const library = await loadLibrary();
const converter = new Runner(library);
const validator = new Runner(library);
const ruleChecker = new Runner(library);
const examples = await converter.run("examples", null);
/** The text that the rules' verdicts are for. @type {string | undefined} */
let checkedRules;

const saveSoon = afterPause(save);
const viewer = new Viewer(byId("viewer"), {
  onMark: (name, isLegal) => setOptions(withMark(fields.options.value, name, isLegal)),
  onMove: saveSoon,
});
byId("viewer").append(byId("output-pane"));

menu.append(...examples.map(({ title }) => new Option(title)));
menu.addEventListener("change", () => {
  openExample(menu.selectedIndex - 1);
  // The arrow keys should now step, not choose another example.
  menu.blur();
});
for (const field of Object.values(fields)) {
  field.addEventListener("input", () => (byId("output").ariaBusy = "true"));
  field.addEventListener("input", afterPause(update));
  field.addEventListener("keyup", (event) => {
    if (event instanceof KeyboardEvent && event.key === "Escape") field.blur();
  });
}
for (const button of modeButtons) {
  button.addEventListener("click", () => setOptions(withMode(fields.options.value, button.value)));
}
byId("share").addEventListener("click", share);
// A pending save may have overwritten the address by the time this event arrives.
addEventListener("hashchange", (event) => openLink(new URL(event.newURL).hash));
openLink(location.hash);

/** @param {string} hash */
function openLink(hash) {
  if (hash === "") return openExample(0);
  try {
    const { setup, place } = readLink(hash);
    load(setup, place);
  } catch (error) {
    showFailure(/** @type {Error} */ (error));
  }
}

/** @param {number} index */
function openExample(index) {
  const example = examples[index];
  if (example) load(example.setup, 0);
}

/**
 * @param {Setup} setup
 * @param {number} place
 */
function load(setup, place) {
  for (const name of /** @type {const} */ (["pass", "options", "ir", "rules"])) {
    fields[name].value = setup[name];
  }
  update(place);
}

/** @param {string} options */
function setOptions(options) {
  fields.options.value = options;
  update();
}

/** @returns {Setup} */
function currentSetup() {
  const { pass, options, ir, rules } = fields;
  return { pass: pass.value, options: options.value, ir: ir.value, rules: rules.value };
}

/** @param {number} place The stop to show. An edit keeps the start or the end in view. */
function update(place = viewer.place === 0 ? 0 : Infinity) {
  const setup = currentSetup();
  const mode = modeOf(setup.options) ?? (setup.pass === "convert" ? "partial" : "full");
  for (const button of modeButtons) button.ariaPressed = `${button.value === mode}`;
  menu.selectedIndex =
    1 + examples.findIndex((it) => it.setup.ir === setup.ir && it.setup.rules === setup.rules);

  byId("output").ariaBusy = "true";
  converter.run("convert", setup).then(({ kind, output, trace }) => {
    viewer.show(JSON.parse(trace), place);
    showOutput(output, kind);
    saveSoon();
  }, showFailure);
  showFindings(byId("function-findings"), "the conversion", validator.run("validate", setup));
  if (setup.rules !== checkedRules) {
    checkedRules = setup.rules;
    showFindings(byId("rule-findings"), "the rules", ruleChecker.run("check_rules", setup.rules));
  }
}

/**
 * @param {string} text
 * @param {OutputKind} kind
 */
function showOutput(text, kind) {
  const output = Object.assign(byId("output"), { textContent: text, ariaBusy: "false" });
  // The reasons of an analysis wrap within their column. No other table wraps.
  const column = kind === "table" ? text.indexOf("would legalize") : 0;
  output.style.textIndent = `${Math.max(column, 0)}ch hanging each-line`;
  output.style.whiteSpace = column < 0 ? "pre" : "";
  Object.assign(byId("status"), STATUSES[kind]);
}

/** @param {Error} error */
function showFailure(error) {
  viewer.show({ format: "pebble-trace", version: 1, conversions: [] });
  showOutput(error.message, "errors");
}

/**
 * @param {HTMLElement} list
 * @param {string} subject
 * @param {Promise<Finding[]>} coming
 */
async function showFindings(list, subject, coming) {
  list.ariaBusy = "true";
  list.replaceChildren(html("p", "empty", `Checking ${subject}…`));
  const findings = await coming.catch((error) => [{ verdict: "unknown", text: error.message }]);
  list.replaceChildren(...findings.map(({ verdict, text }) => html("pre", verdict, text)));
  list.ariaBusy = "false";
}

function save() {
  history.replaceState(null, "", writeLink(currentSetup(), viewer.place));
}

async function share() {
  save();
  const button = byId("share");
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Copy the address bar";
  }
  setTimeout(() => (button.textContent = "Copy link"), 2000);
}

/** @param {() => void} action */
function afterPause(action) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => action(), PAUSE);
  };
}
