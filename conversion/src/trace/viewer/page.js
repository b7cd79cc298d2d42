// The page of `--trace=html`. The URL holds the current step, so that a reload returns to it.

import { byId } from "./dom.js";
import { Viewer } from "./viewer.js";

const pageTrace = JSON.parse(byId("trace").textContent);
const pageViewer = new Viewer(byId("viewer"), { onMove: saveStep });

/** @type {ReturnType<typeof setTimeout> | undefined} */
let pause;
/** The start of the current one-second window, and the number of saves in it. */
let [lastSave, saves] = [0, 0];

function openStep() {
  const step = new URLSearchParams(location.hash.slice(1)).get("step");
  pageViewer.show(pageTrace, step === "last" ? Infinity : Math.floor(Number(step)) - 1 || 0);
}

/** Saves the step in the URL, throttled because browsers limit how often the URL may change. */
function saveStep() {
  clearTimeout(pause);
  if (performance.now() - lastSave > 1000) [lastSave, saves] = [performance.now(), 0];
  if (++saves > 8) {
    pause = setTimeout(saveStep, 100);
  } else {
    const { place } = pageViewer;
    history.replaceState(null, "", `#step=${place === Infinity ? "last" : place + 1}`);
  }
}

addEventListener("hashchange", openStep);
openStep();
