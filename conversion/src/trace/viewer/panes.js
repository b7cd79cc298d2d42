// The IR, the worklist, the tree of attempts and the graph at one step. Whatever colour says here,
// a sign or a word says too.

import { html } from "./dom.js";
import { drawGraph, layOut } from "./graph.js";

/** @import { Attempt, Change, Replay, Visit } from "./replay.js" */
/** @import { Line } from "./trace.d.ts" */

/** The class and the label of each legality. */
const BADGES = {
  legal: ["legal", "✓ legal"],
  "recursively legal": ["legal", "✓ recursive"],
  skipped: ["skipped", "· skipped"],
  illegal: ["illegal", "✗ illegal"],
  "dynamically illegal": ["illegal", "✗ dynamic"],
  unmarked: ["unmarked", "? unmarked"],
};

/** The graph of a whole program is drawn only up to this many kinds of op. */
const LARGEST_OVERVIEW = 16;

const CHANGE_SIGNS = { created: "+", modified: "~", replaced: "−" };

const OUTCOME_SIGNS = {
  open: "▸",
  legal: "✓",
  converted: "✓",
  commit: "✓",
  stays: "=",
  absorbed: "−",
  waiting: "",
  fails: "✗",
  "does not apply": "✗",
  "roll back": "↶",
};

/**
 * @param {Replay} replay
 * @param {((name: string, isLegal: boolean) => void) | undefined} onMark
 */
export function drawListing(replay, onMark) {
  const firstPending = replay.openAttempts[0]?.firstChange ?? replay.changes.length;
  /** @type {Map<number, { kind: Change["kind"], stage: string }>} */
  const states = new Map();
  for (const [index, { op, kind }] of replay.changes.entries()) {
    states.set(op, { kind, stage: index < firstPending ? "" : "pending" });
  }
  // An op that was made and then replaced is undone as one that was made.
  for (const { op, kind } of replay.undone.toReversed()) {
    states.set(op, { kind, stage: kind === "created" ? "undone" : "restored" });
  }
  return replay.listing.flatMap((index) => {
    const line = replay.conversion.lines[index];
    if (!line) return [];
    const state = states.get(line.op ?? -1);
    const isRolledBack = state?.stage === "undone" || state?.stage === "restored";
    const isCurrent = line.op !== undefined && line.op === replay.subject;
    const row = html(
      "div",
      `line ${state?.kind ?? ""} ${state?.stage ?? ""} ${isCurrent ? "current" : ""}`,
      isStandIn(replay, line.op)
        ? html("span", "badge unmarked", "↔ cast")
        : drawBadge(line, replay.nameOf(line.op), onMark),
      html("span", "sign", isRolledBack ? "↶" : state ? CHANGE_SIGNS[state.kind] : ""),
      html("code", "", line.text),
      html("span", "stage", state?.stage === "undone" ? "rolled back" : (state?.stage ?? "")),
    );
    row.style.setProperty("--indent", `${line.indent}`);
    row.classList.add(BADGES[line.legality ?? "skipped"][0] ?? "");
    return [row];
  });
}

/**
 * Whether `op` is a cast that the driver made, and so never legalizes.
 * @param {Replay} replay
 * @param {number | undefined} op
 */
function isStandIn(replay, op) {
  const isCast = replay.nameOf(op) === "builtin.unrealized_conversion_cast";
  return (
    isCast && !replay.conversion.steps.some((step) => step.event === "entered" && step.op === op)
  );
}

/**
 * @param {Line} line
 * @param {string} name
 * @param {((name: string, isLegal: boolean) => void) | undefined} onMark
 */
function drawBadge({ legality }, name, onMark) {
  if (!legality) return html("span", "");
  const [kind, label = ""] = BADGES[legality];
  if (!onMark) return html("span", `badge ${kind}`, label);
  const button = html("button", `badge ${kind}`, label);
  button.title = `Make ${name} ${kind === "legal" ? "illegal" : "legal"}`;
  button.addEventListener("click", () => onMark(name, kind !== "legal"));
  return button;
}

/**
 * @param {Replay} replay
 * @param {(op: number) => void} onChoose
 */
export function drawWorklist(replay, onChoose) {
  const { worklist } = replay.conversion;
  const visits = new Map(replay.visits.map((visit) => [visit.op, visit]));
  const reached = replay.isFinished
    ? worklist.length
    : worklist.indexOf(replay.visits.at(-1)?.op ?? -1);
  const first = Math.max(0, reached - 50);
  return worklist.slice(first, first + 100).map((op, offset) => {
    const place = first + offset;
    const outcome = visits.get(op)?.outcome ?? (place < reached ? "absorbed" : "waiting");
    const label = `${OUTCOME_SIGNS[outcome]} ${replay.nameOf(op)}`;
    const chip = html("button", `chip ${outcome} ${place === reached ? "current" : ""}`, label);
    chip.title = outcome;
    chip.addEventListener("click", () => onChoose(op));
    return chip;
  });
}

/**
 * The attempts on the op from the worklist that is in hand; at the end, on all that failed.
 * @param {Replay} replay
 */
export function drawAttempts(replay) {
  const failed = replay.visits.filter((visit) => visit.outcome === "fails");
  const atEnd =
    failed.length > 0 ? failed : replay.visits.filter((visit) => visit.outcome !== "legal");
  const visits = replay.isFinished ? atEnd.slice(0, 50) : replay.visits.slice(-1);
  return html("ul", "tree", ...visits.map((visit) => drawVisit(replay, visit)));
}

/**
 * @param {Replay} replay
 * @param {Visit} visit
 * @returns {HTMLElement}
 */
function drawVisit(replay, visit) {
  const remarks = {
    fails: ", cannot be legalized",
    stays: ", stays",
    open: "",
    legal: "",
    converted: ", converted",
  };
  const isCurrent =
    visit.op === replay.subject && !visit.attempts.some((one) => one === replay.attempt);
  const row = html(
    "div",
    `row ${visit.outcome} ${isCurrent ? "current" : ""}`,
    html("span", "sign", OUTCOME_SIGNS[visit.outcome]),
    html(
      "span",
      "",
      html("code", "", replay.nameOf(visit.op)),
      ` ${visit.legality}${remarks[visit.outcome]}`,
    ),
  );
  return html(
    "li",
    "",
    row,
    html("ul", "", ...visit.attempts.map((one) => drawAttempt(replay, one, visit))),
  );
}

/**
 * @param {Replay} replay
 * @param {Attempt} attempt
 * @param {Visit} visit
 */
function drawAttempt(replay, attempt, visit) {
  const { pattern, benefit, outcome, reason } = attempt;
  const isCurrent = attempt === replay.attempt && visit.op === replay.subject;
  const text = html("span", "", html("b", "", pattern ?? "fold"));
  if (benefit !== null) text.append(` (benefit ${benefit})`);
  if (outcome !== "open") text.append(" ", html("span", "outcome", outcome));
  // After a rollback the ops below show the reason.
  if (reason && attempt.visits.length === 0) text.append(`: ${reason}`);
  const row = html(
    "div",
    `row ${outcome.replaceAll(" ", "-")} ${isCurrent ? "current" : ""}`,
    html("span", "sign", OUTCOME_SIGNS[outcome]),
    text,
  );
  return html(
    "li",
    "",
    row,
    html("ul", "", ...attempt.visits.map((inner) => drawVisit(replay, inner))),
  );
}

/**
 * The graph from the op in hand; at the start and the end, from all ops of the worklist.
 * @param {Replay} replay
 */
export function drawGraphPane(replay) {
  const { graph, worklist } = replay.conversion;
  const inHand = replay.subject === undefined ? undefined : replay.visits.at(-1);
  const roots = new Set((inHand ? [inHand.op] : worklist).map((op) => replay.nameOf(op)));
  const boxes = layOut(graph, [...roots]);
  if (boxes.size === 0) {
    return html(
      "p",
      "empty",
      `No pattern makes an op from ${inHand ? replay.nameOf(inHand.op) : "these"}.`,
    );
  }
  if (!inHand && boxes.size > LARGEST_OVERVIEW) {
    return html("p", "empty", `These ops reach ${boxes.size} kinds. Step to one to see its part.`);
  }
  const path = replay.openVisits.map(({ op }) => replay.nameOf(op));
  return drawGraph(
    boxes,
    path,
    replay.openAttempts.map(({ pattern }) => pattern),
  );
}
