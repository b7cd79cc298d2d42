// The playground: each edit runs the passes and the checks again, and is kept.

import { byId } from "../../conversion/src/trace/viewer/dom.js";
import { makeEnlargeable } from "../../conversion/src/trace/viewer/frame.js";
import { Viewer } from "../../conversion/src/trace/viewer/viewer.js";
import { Checker } from "./checker.js";
import { copyOnClick } from "./clipboard.js";
import { programOf, takes, unquoted } from "./command.js";
import { Fields } from "./fields.js";
import { Keeper } from "./history.js";
import { Menu } from "./menu.js";
import { modeOf, nextMark, withMark, withMode } from "./options.js";
import { OutputPane } from "./output.js";
import { loadLibrary, Runner } from "./runner.js";

/** @import { Marker } from "../../conversion/src/trace/viewer/listing.js" */
/** @import { Run, Trace } from "../../conversion/src/trace/viewer/trace.d.ts" */
/** @import { Setup } from "./protocol.d.ts" */

/** Milliseconds without a key before typing takes effect. */
const PAUSE = 150;

/** @type {Trace} */
const NO_TRACE = {
  format: "pebble-trace",
  version: 1,
  conversions: [],
  other_passes: [],
  errors: [],
};

const library = await loadLibrary();
const [converter, tracer] = [new Runner(library), new Runner(library)];
const checker = new Checker(library);
const [examples, vocabulary] = await Promise.all([
  converter.run("examples", null),
  tracer.run("vocabulary", null),
]);

/** The stop that the next trace opens at, if it is not to stay where it is. @type {number | undefined} */
let nextPlace;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let pause;
/** The options that each pass last had, since one's seldom suit another. @type {Map<string, string>} */
const optionsOfPass = new Map();
let lastPass = "";

const fields = new Fields(vocabulary, onEdit);
const keeper = new Keeper(() => ({
  setup: { ...fields.read(), pass: lastPass },
  place: nextPlace ?? viewer.place,
}));
const output = new OutputPane(showOutput);
const menu = new Menu(examples, (setup) => {
  keeper.branch();
  optionsOfPass.clear();
  load(setup, 0);
});
const results = byId("results");
const viewer = new Viewer(byId("viewer"), {
  markerFor,
  onMove: () => keeper.keep(),
  extra: results,
});
const modeButtons = [...byId("modes").querySelectorAll("button")];
const editing = /** @type {HTMLInputElement} */ (byId("editing"));

for (const section of document.querySelectorAll("section")) {
  if (section.dataset.title) makeEnlargeable(section, section.dataset.title);
}
for (const button of modeButtons) {
  button.addEventListener("click", () => changeOptions((it) => withMode(it, button.value)));
}
fields.pass.addEventListener("change", () => {
  keeper.branch();
  optionsOfPass.set(lastPass, fields.options.value);
  load({ ...fields.read(), options: optionsOfPass.get(fields.pass.value) ?? "" });
});
editing.addEventListener("change", placeChecker);
copyOnClick("share", () => {
  if (!keeper.save()) throw new Error("Too long for a link");
  return location.href;
});
addEventListener("popstate", arrive);
placeChecker();
arrive();

/** Opens the entry of the history that the browser has gone to. */
function arrive() {
  try {
    const state = keeper.arrive() ?? { setup: menu.examples[0], place: 0 };
    if (state.setup) load(state.setup, state.place);
  } catch (error) {
    lastPass = fields.pass.value;
    wait();
    refuse(/** @type {Error} */ (error));
  }
}

/**
 * @param {Setup} setup
 * @param {number} [place]
 */
function load(setup, place) {
  nextPlace = place ?? nextPlace;
  fields.write(setup);
  lastPass = setup.pass;
  wait();
  keeper.keep();
  update();
}

/** @param {boolean} isPastedOptions */
function onEdit(isPastedOptions) {
  wait();
  keeper.keep();
  pause = setTimeout(() => (isPastedOptions ? load(bareSetup()) : update()), PAUSE);
}

/** The setup with bare options, or else as it is, for `update` to refuse. */
function bareSetup() {
  try {
    return unquoted(fields.read(), vocabulary);
  } catch {
    return fields.read();
  }
}

/** @param {(options: string) => string} change */
function changeOptions(change) {
  const setup = bareSetup();
  keeper.branch();
  load({ ...setup, options: change(setup.options) });
}

/**
 * The options are those of the first pass, so only its labels are buttons.
 * @param {Run} run
 * @returns {Marker | undefined}
 */
function markerFor(run) {
  const { pass, options } = bareSetup();
  const ownRuns = modeOf(options) === "compare" ? 3 : 1;
  if (run.order >= ownRuns || !takes(vocabulary, pass, "legal")) return undefined;
  return (name, legality) => {
    const mark = nextMark(options, name, legality === "legal" || legality === "recursively legal");
    return {
      title: mark ? `Make ${name} ${mark}` : `Take the mark off ${name}`,
      apply: () => changeOptions((it) => withMark(it, name, mark)),
    };
  };
}

/** Without the editors the checker goes beside the result. */
function placeChecker() {
  // An enlarged editor would leave the window empty.
  document.querySelector("aside .enlarged .enlarge")?.dispatchEvent(new Event("click"));
  if (editing.checked) byId("command-pane").before(byId("checker-pane"));
  else results.append(byId("checker-pane"));
}

/** Drops the jobs in hand, and takes back what was said of the last setup. */
function wait() {
  clearTimeout(pause);
  converter.drop();
  tracer.drop();
  output.wait();
  checker.wait(fields.rules.value);
  byId("viewer").ariaBusy = "true";
  menu.follow(fields.read());
  const { pass, options } = bareSetup();
  const mode = modeOf(options) ?? (pass === "convert" ? "partial" : "full");
  for (const button of modeButtons) {
    button.disabled = !takes(vocabulary, pass, "mode");
    button.ariaPressed = `${!button.disabled && button.value === mode}`;
  }
}

function currentProgram() {
  return programOf(unquoted(fields.read(), vocabulary), vocabulary);
}

/** The checks come last, since they can take all the time that they get. */
async function update() {
  try {
    const program = currentProgram();
    showOutput();
    showTrace(await tracer.run("trace", program));
    checker.check(program);
  } catch (error) {
    refuse(/** @type {Error} */ (error));
  }
}

async function showOutput() {
  output.wait();
  try {
    const program = currentProgram();
    const reply = await converter.run(output.view, program);
    output.show(reply, program);
    fields.mark(reply.diagnostics);
  } catch (error) {
    showError(/** @type {Error} */ (error));
  }
}

/** @param {Trace} trace */
function showTrace(trace) {
  viewer.show(trace, nextPlace);
  nextPlace = undefined;
  byId("viewer").ariaBusy = "false";
}

/** @param {Error} error */
function refuse(error) {
  converter.drop();
  showTrace({ ...NO_TRACE, errors: [error.message] });
  showError(error);
  checker.clear();
}

/** @param {Error} error */
function showError({ message }) {
  output.show({ kind: "errors", text: message, ending: null, diagnostics: [], flags: [] });
  fields.mark([]);
}
