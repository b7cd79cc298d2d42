// The viewer of a trace: its panes, and the keys and buttons that step through it.

import { captionOf } from "./captions.js";
import { button, html, reveal } from "./dom.js";
import { isTaken, pane, redraw } from "./frame.js";
import { Listing } from "./listing.js";
import { drawAttempts, drawFailures, drawGraphPane, drawRun, drawWorklist } from "./panes.js";
import { Replay } from "./replay.js";
import { anchorAt, placeOfAnchor, placeOfFailure, runsOf, stopsOf } from "./stops.js";

/** @import { Marker } from "./listing.js" */
/** @import { Anchor, Stop } from "./stops.js" */
/** @import { Failure, Run, Trace } from "./trace.d.ts" */

/** The element that a pane scrolls to. The report of a failure comes before its attempts. */
const IN_HAND = ".report, .current";

export class Viewer {
  /** @type {Run[]} */
  #runs = [];
  /** The steps to stop at, over all runs. @type {Stop[]} */
  #stops = [];
  /** @type {{ run: Run, failure: Failure, place: number }[]} */
  #failures = [];
  /** @type {string[]} */
  #errors = [];
  #place = 0;
  /** The position that the user last navigated to. @type {Anchor} */
  #anchor = { order: 0, op: -1, offset: 0 };
  /** Several failures may share a stop. */
  #lastFailure = -1;
  #markerFor;
  #onMove;
  #runList = html("div", "runs");
  #counter = html("span", "counter");
  #slider = html("input", "");
  #caption = html("p", "caption");
  #notice = html("p", "notice");
  #failureList = html("div", "failures");
  #worklist = html("div", "worklist");
  #listing = new Listing();
  #attempts = html("div", "attempts");
  #graph = html("div", "graph");

  /**
   * @param {HTMLElement} root
   * @param {object} [hooks]
   * @param {(run: Run) => Marker | undefined} [hooks.markerFor] Makes a run's labels clickable.
   * @param {() => void} [hooks.onMove] Is called when the user goes to another step.
   * @param {HTMLElement} [hooks.extra] An element to show below the IR.
   */
  constructor(root, { markerFor, onMove, extra } = {}) {
    this.#markerFor = markerFor;
    this.#onMove = onMove;
    Object.assign(this.#slider, { type: "range", ariaLabel: "Step" });
    this.#slider.addEventListener("input", () => this.#move(this.#slider.valueAsNumber));
    this.#caption.ariaLive = "polite";
    const buttons = this.#actions().flatMap(({ label, title = "", run }) =>
      label ? [button("", label, title, run)] : [],
    );
    const legend = "+ made  − replaced  ~ changed  ↶ undone";
    const listing = pane(markerFor ? "IR (click a label)" : "IR", this.#listing.element, legend);
    const graph = pane("Legalization graph", this.#graph);
    const attempts = pane("Attempts", this.#attempts);
    const panes = extra
      ? [html("div", "panes", listing, attempts), html("div", "panes", extra, graph)]
      : [html("div", "panes", listing, html("div", "column", attempts, graph))];
    for (const body of [this.#listing.element, this.#attempts, this.#worklist, this.#graph]) {
      // Keep the current op visible when a pane is resized.
      new ResizeObserver(() => reveal(body, body.querySelector(IN_HAND))).observe(body);
    }
    root.classList.add("viewer");
    root.replaceChildren(
      this.#runList,
      html(
        "header",
        "",
        html("nav", "", ...buttons, this.#slider, this.#counter),
        html("div", "telling", this.#caption, this.#notice),
      ),
      strip("Failures (F)", this.#failureList),
      strip("Worklist", this.#worklist),
      ...panes,
    );
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * @param {Trace} trace
   * @param {number} [place] The stop to show; the last, if it is past the end. Without it, the
   *   viewer stays as near as it can to where the user last went.
   */
  show(trace, place) {
    this.#runs = runsOf(trace);
    this.#errors = trace.errors;
    this.#stops = this.#runs.flatMap(stopsOf);
    this.#failures = this.#runs.flatMap((run) =>
      run.failures.map((failure) => ({
        run,
        failure,
        place: placeOfFailure(this.#stops, run, failure),
      })),
    );
    this.#go(place ?? placeOfAnchor(this.#stops, this.#anchor));
    if (place !== undefined) this.#anchor = anchorAt(this.#stops, this.#place);
  }

  /** The stop that is shown; `Infinity` for the last. */
  get place() {
    return this.#place >= this.#stops.length - 1 ? Infinity : this.#place;
  }

  /** @returns {{ keys: string[], label?: string, title?: string, run: () => void }[]} */
  #actions() {
    const by = (/** @type {number} */ distance) => () => this.#move(this.#place + distance);
    return [
      { keys: ["Home"], label: "Start", title: "Home", run: () => this.#move(0) },
      {
        keys: ["ArrowUp"],
        label: "↑ Op",
        title: "Previous op: up arrow",
        run: () => this.#skip(-1),
      },
      { keys: ["ArrowLeft", "PageUp"], label: "← Back", title: "Left arrow", run: by(-1) },
      { keys: ["ArrowRight", "PageDown"], label: "Step →", title: "Right arrow", run: by(1) },
      {
        keys: ["ArrowDown"],
        label: "Op ↓",
        title: "Next op: down arrow",
        run: () => this.#skip(1),
      },
      { keys: ["End"], label: "End", title: "End", run: () => this.#move(Infinity) },
      { keys: ["f", "F"], run: () => this.#goToFailure(this.#currentFailure() + 1) },
      { keys: ["["], run: () => this.#goToRun(this.#currentOrder() - 1) },
      { keys: ["]"], run: () => this.#goToRun(this.#currentOrder() + 1) },
    ];
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.key === "Escape" && event.target instanceof HTMLElement && !event.defaultPrevented) {
      event.target.blur();
    }
    const action = this.#actions().find(({ keys }) => keys.includes(event.key));
    if (!action || isTaken(event)) return;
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

  #currentOrder() {
    return this.#stops[this.#place]?.run.order ?? 0;
  }

  /** @param {number} order */
  #goToRun(order) {
    const place = this.#stops.findIndex((stop) => stop.run.order === order);
    if (place >= 0) this.#move(place);
  }

  #currentFailure() {
    if (this.#failures[this.#lastFailure]?.place === this.#place) return this.#lastFailure;
    return this.#failures.findIndex(({ place }) => place === this.#place);
  }

  /** @param {number} index Wraps around after the last failure. */
  #goToFailure(index) {
    this.#lastFailure = index % this.#failures.length;
    const place = this.#failures[this.#lastFailure]?.place;
    if (place === undefined) return;
    this.#move(place);
  }

  /** @param {number} place */
  #move(place) {
    this.#go(place);
    this.#anchor = anchorAt(this.#stops, this.#place);
    // If the panes are stacked, scroll the page too, unless the user has scrolled past the listing.
    const current = this.#listing.element.querySelector(".current");
    if (current && current.getBoundingClientRect().bottom > innerHeight) {
      this.#listing.element.scrollIntoView({ block: "end" });
    }
    this.#onMove?.();
  }

  /** @param {number} place */
  #go(place) {
    this.#place = Math.max(0, Math.min(place, this.#stops.length - 1));
    const stop = this.#stops[this.#place];
    // The slider and the counter cover only the current run.
    const first = this.#stops.findIndex((it) => it.run === stop?.run);
    const last = this.#stops.findLastIndex((it) => it.run === stop?.run);
    Object.assign(this.#slider, { min: first, max: last, value: this.#place });
    this.#counter.textContent = stop ? `${this.#place - first + 1} / ${last - first + 1}` : "";
    const errors = this.#errors.map((error) => error.split("\n", 1)[0]);
    const cut = stop?.run.cut_at ?? Infinity;
    const remark = `This trace is cut after ${cut.toLocaleString("en")} steps, except for its failures and its end. --trace-function=NAME shows one function.`;
    this.#notice.textContent = [...errors, ...(cut < Infinity ? [remark] : [])].join("\n");
    this.#drawChoices(stop?.run);
    if (stop) this.#draw(new Replay(stop));
    else this.#clear();
  }

  /** @param {Run | undefined} current */
  #drawChoices(current) {
    const drawOne = (/** @type {Run} */ run) =>
      drawRun(run, run === current, () => this.#goToRun(run.order));
    redraw(this.#runList, this.#runs.map(drawOne));
    const choose = (/** @type {number} */ index) => this.#goToFailure(index);
    redraw(this.#failureList, drawFailures(this.#failures, this.#currentFailure(), choose));
    for (const list of [this.#runList, this.#failureList])
      reveal(list, list.querySelector(".current"));
  }

  #clear() {
    this.#caption.textContent = "No pass ran.";
    for (const part of [this.#listing.element, this.#attempts, this.#worklist, this.#graph]) {
      redraw(part, []);
    }
  }

  /** @param {Replay} replay */
  #draw(replay) {
    const { run } = replay;
    this.#caption.textContent = captionOf(replay);
    const choose = (/** @type {number} */ op) => {
      const place = this.#stops.findIndex((stop) => stop.run === run && stop.given === op);
      if (place >= 0) this.#move(place);
    };
    redraw(this.#worklist, drawWorklist(replay, choose));
    this.#listing.draw(replay, this.#markerFor?.(run));
    this.#attempts.replaceChildren(...drawAttempts(replay));
    this.#graph.replaceChildren(drawGraphPane(replay));
    for (const body of [this.#attempts, this.#worklist, this.#graph]) {
      if (replay.subject === undefined) body.scrollTo(0, 0);
      reveal(body, body.querySelector(IN_HAND));
    }
  }
}

/**
 * Creates a row of chips, which is hidden while it is empty.
 * @param {string} title
 * @param {HTMLElement} chips
 */
function strip(title, chips) {
  return html("section", "strip", html("h2", "", title), chips);
}
