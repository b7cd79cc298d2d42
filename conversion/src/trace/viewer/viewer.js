// The viewer of a trace: its panes, and the keys and buttons that step through it.

import { html, reveal } from "./dom.js";
import { drawAttempts, drawGraphPane, drawListing, drawWorklist } from "./panes.js";
import { Replay, stopsOf } from "./replay.js";

/** @import { Stop } from "./replay.js" */
/** @import { Trace } from "./trace.d.ts" */

export class Viewer {
  /** The steps to stop at, over all conversions. @type {Stop[]} */
  #stops = [];
  #place = 0;
  #onMark;
  #onMove;
  #mode = html("span", "mode");
  #counter = html("span", "counter");
  #slider = html("input", "");
  #caption = html("p", "caption");
  #notice = html("p", "notice");
  #worklist = html("div", "worklist");
  #listing = html("div", "listing");
  #attempts = html("div", "attempts");
  #graph = html("div", "graph");

  /**
   * @param {HTMLElement} root
   * @param {object} [hooks]
   * @param {(name: string, isLegal: boolean) => void} [hooks.onMark] Makes legalities buttons.
   * @param {() => void} [hooks.onMove] Hears when the user goes to another step.
   */
  constructor(root, { onMark, onMove } = {}) {
    this.#onMark = onMark;
    this.#onMove = onMove;
    this.#slider.type = "range";
    this.#slider.ariaLabel = "Step";
    this.#slider.addEventListener("input", () => this.#move(this.#slider.valueAsNumber));
    this.#caption.ariaLive = "polite";
    const buttons = this.#actions().map(({ label, title, run }) => {
      const button = html("button", "", label);
      button.title = title;
      button.addEventListener("click", run);
      return button;
    });
    root.classList.add("viewer");
    root.replaceChildren(
      html("nav", "", this.#mode, ...buttons, this.#slider, this.#counter),
      html("header", "", this.#caption, this.#notice),
      pane("Worklist", this.#worklist),
      pane(
        onMark ? "IR (click a label to change it)" : "IR",
        this.#listing,
        "+ made   − replaced   ~ changed   ↶ rolled back",
      ),
      pane("Attempts", this.#attempts),
      pane("Legalization graph", this.#graph),
    );
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * @param {Trace} trace
   * @param {number} place The stop to show; the last, if it is past the end.
   */
  show(trace, place = 0) {
    this.#stops = trace.conversions.flatMap(stopsOf);
    const isCut = trace.conversions.some((conversion) => conversion.cut_at !== null);
    this.#notice.textContent = isCut
      ? "This trace is cut after 5,000 steps. --trace-function=NAME shows one function."
      : "";
    this.#go(place);
  }

  /** The stop that is shown; `Infinity` for the last. */
  get place() {
    return this.#place >= this.#stops.length - 1 ? Infinity : this.#place;
  }

  #actions() {
    return [
      { keys: ["Home"], label: "Start", title: "Home", run: () => this.#move(0) },
      {
        keys: ["ArrowUp"],
        label: "↑ Op",
        title: "Previous op: up arrow",
        run: () => this.#skip(-1),
      },
      {
        keys: ["ArrowLeft", "PageUp"],
        label: "← Back",
        title: "Left arrow",
        run: () => this.#move(this.#place - 1),
      },
      {
        keys: ["ArrowRight", "PageDown"],
        label: "Step →",
        title: "Right arrow",
        run: () => this.#move(this.#place + 1),
      },
      {
        keys: ["ArrowDown"],
        label: "Op ↓",
        title: "Next op: down arrow",
        run: () => this.#skip(1),
      },
      { keys: ["End"], label: "End", title: "End", run: () => this.#move(Infinity) },
    ];
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { target } = event;
    const isTyping =
      target instanceof Element &&
      target.matches("input:not([type=range], [type=checkbox]), textarea, select");
    const action = this.#actions().find(({ keys }) => keys.includes(event.key));
    if (!action || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action.run();
  }

  /**
   * Goes to where the next or previous op of the worklist is entered.
   * @param {1 | -1} direction
   */
  #skip(direction) {
    let place = this.#place + direction;
    while (this.#stops[place] && this.#stops[place]?.given === undefined) place += direction;
    this.#move(place);
  }

  /** @param {number} place */
  #move(place) {
    this.#go(place);
    this.#onMove?.();
  }

  /** @param {number} place */
  #go(place) {
    this.#place = Math.max(0, Math.min(place, this.#stops.length - 1));
    this.#slider.max = `${this.#stops.length - 1}`;
    this.#slider.valueAsNumber = this.#place;
    this.#counter.textContent = `${Math.min(this.#place + 1, this.#stops.length)} / ${this.#stops.length}`;
    const stop = this.#stops[this.#place];
    if (stop) this.#draw(new Replay(stop));
    else this.#clear();
  }

  #clear() {
    this.#caption.textContent = "No conversion ran.";
    for (const part of [this.#mode, this.#listing, this.#attempts, this.#worklist, this.#graph]) {
      part.replaceChildren();
    }
  }

  /** @param {Replay} replay */
  #draw(replay) {
    const { conversion } = replay;
    this.#mode.textContent = conversion.mode;
    this.#caption.textContent = replay.caption;
    this.#listing.replaceChildren(...drawListing(replay, this.#onMark));
    this.#attempts.replaceChildren(drawAttempts(replay));
    const choose = (/** @type {number} */ op) => {
      const place = this.#stops.findIndex(
        (stop) => stop.conversion === conversion && stop.given === op,
      );
      if (place >= 0) this.#move(place);
    };
    this.#worklist.replaceChildren(...drawWorklist(replay, choose));
    this.#graph.replaceChildren(drawGraphPane(replay));
    for (const body of [this.#listing, this.#attempts, this.#worklist, this.#graph]) {
      if (replay.subject === undefined) body.scrollTo(0, 0);
      reveal(body, body.querySelector(".current"));
    }
  }
}

/**
 * @param {string} title
 * @param {HTMLElement} body
 * @param {string} legend
 */
function pane(title, body, legend = "") {
  return html(
    "section",
    `${body.className}-pane`,
    html("h2", "", title, html("span", "legend", legend)),
    body,
  );
}
