// The IR at one step. A sign or a word repeats everything that the colours show.

import { tellValue } from "./captions.js";
import { button, html, reveal } from "./dom.js";
import { oneTabStop, redraw } from "./frame.js";

/** @import { Change, Replay } from "./replay.js" */
/** @import { Legality, Line, OpId } from "./trace.d.ts" */

/** @typedef {Partial<Change> & { line: Line, stage: string }} Row */

/**
 * Returns the action for a click on an op's legality label, if there is one.
 * @typedef {(name: string, legality: Legality | "skipped") => { title: string, apply: () => void } | undefined} Marker
 */

/** The class and the label of each legality. */
const BADGES = {
  legal: ["legal", "✓ legal"],
  "recursively legal": ["legal", "✓ recursive"],
  skipped: ["skipped", "· skipped"],
  illegal: ["illegal", "✗ illegal"],
  "dynamically illegal": ["illegal", "✗ dynamic"],
  unmarked: ["unmarked", "? unmarked"],
};

const CHANGE_SIGNS = { created: "+", modified: "~", replaced: "−" };

/** How many lines on each side of the current one are rendered. A button shows more. */
const REACH = 200;

export class Listing {
  element = html("div", "listing");

  constructor() {
    this.element.addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * @param {Replay} replay
   * @param {Marker | undefined} marker
   */
  draw(replay, marker) {
    const rows = replay.earlierListing ? comparedRows(replay) : markedRows(replay);
    const current = currentRow(replay, rows);
    const judged = new Set(replay.run.worklist);
    for (const step of replay.run.steps) if (step.event === "entered") judged.add(step.op);
    /**
     * @param {number} start
     * @param {number} end
     */
    const part = (start, end) =>
      rows.slice(start, end).map((row) => {
        const name = replay.nameOf(row.line.op);
        const isStandIn =
          name === "builtin.unrealized_conversion_cast" && !judged.has(row.line.op ?? -1);
        return drawRow(row, drawBadge(row.line, name, isStandIn, marker), row === rows[current]);
      });
    /**
     * Creates a button that expands into some of the lines from `start` to `end`.
     * @param {number} start
     * @param {number} end
     * @param {"above" | "below"} side
     * @returns {HTMLElement[]}
     */
    const more = (start, end, side) => {
      const show = () => {
        const [after, before] = [start + 5 * REACH, Math.max(end - 5 * REACH, start)];
        const next =
          side === "above"
            ? [...more(start, before, side), ...part(before, end)]
            : [...part(start, Math.min(after, end)), ...more(after, end, side)];
        this.element.focus({ preventScroll: true });
        opener.replaceWith(...next);
      };
      const opener = button("more", `Show more: ${end - start} lines are ${side}`, "", show);
      return start < end ? [opener] : [];
    };
    const start = Math.max(current - REACH, 0);
    const end = start + 2 * REACH;
    const lines = part(start, end);
    const labels = lines.flatMap((line) => line.querySelector("button") ?? []);
    oneTabStop(labels, lines[current - start]?.querySelector("button"));
    this.element.classList.toggle("unlabelled", replay.run.mode === "pass");
    redraw(this.element, [
      ...more(0, start, "above"),
      ...lines,
      ...more(end, rows.length, "below"),
    ]);
    if (current < 0 && !this.element.contains(document.activeElement)) this.element.scrollTo(0, 0);

    reveal(this.element, this.element.querySelector(".current"));
  }

  /**
   * Moves the focus between labels on the Up and Down keys.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const labels = [...this.element.querySelectorAll("button")];
    const place = labels.findIndex((label) => label === event.target);
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (place < 0 || !direction) return;
    event.preventDefault();
    labels[place + direction]?.focus();
  }
}

/**
 * @param {Replay} replay
 * @param {number[]} listing
 */
function linesOf(replay, listing) {
  return listing.flatMap((index) => replay.run.lines[index] ?? []);
}

/**
 * @param {Replay} replay
 * @returns {Row[]}
 */
function markedRows(replay) {
  const firstPending = replay.openAttempts[0]?.firstChange ?? replay.changes.length;
  /** @type {Map<OpId | undefined, Omit<Row, "line">>} */
  const states = new Map();
  for (const [index, change] of replay.changes.entries()) {
    states.set(change.op, { ...change, stage: index < firstPending ? "" : "pending" });
  }
  // An op that was created and then replaced is shown as a created op when it is undone.
  const undone = replay.hasStopped ? "abandoned" : "undone";
  for (const { op, kind } of replay.undone.toReversed()) {
    states.set(op, { kind, stage: kind === "created" ? undone : "restored" });
  }
  return linesOf(replay, replay.listing).map((line) => ({
    line,
    stage: "",
    ...states.get(line.op),
  }));
}

/**
 * Merges the lines from before and after a step into a diff.
 * @param {Replay} replay
 */
function comparedRows(replay) {
  const [old, fresh] = [
    linesOf(replay, replay.earlierListing ?? []),
    linesOf(replay, replay.listing),
  ];
  const [inOld, inFresh] = [new Set(old), new Set(fresh)];
  /** @type {Row[]} */
  const rows = [];
  for (let [from, to] = [0, 0]; from < old.length || to < fresh.length;) {
    const [gone, come] = [old[from], fresh[to]];
    /** If both lines have only moved, the one whose match is nearer counts as unchanged. */
    const distance = (/** @type {Line[]} */ lines, /** @type {Line} */ line, start = 0) =>
      (lines.indexOf(line, start) + 1 || Infinity) - start;
    const isGone = (/** @type {Line} */ line) =>
      !come ||
      !inFresh.has(line) ||
      (inOld.has(come) && distance(old, come, from) <= distance(fresh, line, to));
    if (gone && gone === come) {
      rows.push({ line: gone, stage: "" });
      [from, to] = [from + 1, to + 1];
    } else if (gone && isGone(gone)) {
      rows.push({ line: gone, kind: "replaced", stage: "" });
      from++;
    } else if (come) {
      rows.push({ line: come, kind: "created", stage: "" });
      to++;
    }
  }
  return rows;
}

/**
 * Returns the row of the current op, or else of the op it was created for, or else of the first
 * change.
 * @param {Replay} replay
 * @param {Row[]} rows
 */
function currentRow(replay, rows) {
  const outward = [replay.subject, ...replay.openVisits.map((visit) => visit.op).reverse()];
  for (const op of outward.filter((op) => op !== undefined)) {
    const place = rows.findIndex(({ line }) => line.op === op || line.implicit?.includes(op));
    if (place >= 0) return place;
  }
  return replay.earlierListing ? rows.findIndex((row) => row.kind) : -1;
}

/**
 * @param {Row} row
 * @param {HTMLElement} badge
 * @param {boolean} isCurrent
 */
function drawRow({ line, kind, stage, values = [] }, badge, isCurrent) {
  const isTakenBack = stage !== "" && stage !== "pending";
  // A rewrite replaces the results of an op, or the arguments of regions that it moved out of the
  // op.
  const defining = line.text.includes("{...}") ? line.text : line.text.split(" = ", 1).join("");
  const defined = new Set(defining.match(/%[\w$.-]+/g));
  const fates = values.filter(({ old }) => defined.has(old.split("#")[0] ?? ""));
  const legality = BADGES[line.legality ?? "skipped"][0];
  const row = html(
    "div",
    `line ${kind ?? ""} ${stage} ${legality} ${isCurrent ? "current" : ""}`,
    badge,
    html("span", "sign", isTakenBack ? "↶" : kind ? CHANGE_SIGNS[kind] : ""),
    html("code", "", line.text),
    html("span", "stage", stage === "undone" ? "rolled back" : stage),
  );
  if (fates.length > 0) row.append(html("span", "fate", fates.map(tellValue).join("; ")));
  row.style.setProperty("--indent", `${line.indent}`);
  return row;
}

/**
 * @param {Line} line
 * @param {string} name
 * @param {boolean} isStandIn Whether it is a cast that the driver made, and so never legalizes.
 * @param {Marker | undefined} marker
 */
function drawBadge({ legality, op }, name, isStandIn, marker) {
  if (!legality) return html("span", "");
  if (isStandIn) return html("span", "badge unmarked", "↔ cast");
  const [kind, label = ""] = BADGES[legality];
  const mark = marker?.(name, legality);
  if (!mark) return html("span", `badge ${kind}`, label);
  const badge = button(`badge ${kind}`, label, mark.title, mark.apply);
  badge.dataset.key = `${op}`;
  return badge;
}
