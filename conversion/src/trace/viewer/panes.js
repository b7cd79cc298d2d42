// The runs, the failures, the worklist, the tree of attempts and the graph at one step. A sign or a
// word repeats everything that the colours show.

import { tellFailure, tellValue } from "./captions.js";
import { button, html } from "./dom.js";
import { oneTabStop } from "./frame.js";
import { drawGraph, layOut } from "./graph.js";

/** @import { Attempt, Replay, Visit } from "./replay.js" */
/** @import { Failure, Run } from "./trace.d.ts" */

/** The graph of a whole program is drawn only up to this many kinds of op. */
const LARGEST_OVERVIEW = 16;
/** A row of chips shows this many on each side of the current one. */
const CHIP_REACH = 50;

const OUTCOME_SIGNS = {
  open: "▸",
  legal: "✓",
  converted: "✓",
  commit: "✓",
  stays: "=",
  absorbed: "−",
  waiting: "",
  cut: "…",
  fails: "✗",
  stopped: "✗",
  abandoned: "✗",
  "dead end": "✗",
  "does not apply": "✗",
  "roll back": "↶",
};

/** @type {Record<Visit["outcome"], string>} */
const REMARKS = {
  fails: ", cannot be legalized",
  stopped: ", not converted",
  stays: ", stays",
  open: "",
  legal: "",
  converted: ", converted",
};

/**
 * @param {Run} run
 * @param {boolean} isCurrent
 * @param {() => void} onChoose
 */
export function drawRun(run, isCurrent, onChoose) {
  const isPass = run.mode === "pass";
  const name = [run.pass && `--${run.pass}`, !isPass && run.mode].filter(Boolean).join(" ");
  const isQuiet = isPass ? !run.changed : run.mode === "analysis";
  const outcome = !run.succeeded ? "✗ fails" : isQuiet ? "= no change" : "✓ succeeds";
  const kind = run.succeeded ? "converted" : "fails";
  const className = `run ${kind} ${isCurrent ? "current" : ""}`;
  const chip = button(className, `${name} ${outcome}`, "Go to its start", onChoose);
  chip.dataset.key = `${run.order}`;
  chip.ariaCurrent = `${isCurrent}`;
  return chip;
}

/**
 * @param {{ run: Run, failure: Failure }[]} failures
 * @param {number} current
 * @param {(index: number) => void} onChoose
 */
export function drawFailures(failures, current, onChoose) {
  const chips = failures.map(({ failure }, index) => {
    const className = `failure fails ${index === current ? "current" : ""}`;
    return button(className, `✗ ${tellFailure(failure)}`, failure.message, () => onChoose(index));
  });
  const runs = [...new Set(failures.map(({ run }) => run))];
  const omitted = runs.reduce((sum, run) => sum + run.omitted, 0);
  const rest = omitted > 0 ? [html("span", "rest", `and ${omitted} more`)] : [];
  return [...oneTabStop(chips, chips[current]), ...rest];
}

/**
 * @param {Replay} replay
 * @param {(op: number) => void} onChoose
 */
export function drawWorklist(replay, onChoose) {
  const { worklist, steps, cut_at: cut } = replay.run;
  const visits = new Map(replay.visits.map((visit) => [visit.op, visit]));
  const last = worklist.indexOf(replay.visits.at(-1)?.op ?? -1);
  const isPast = replay.isFinished || replay.step?.event === "cast_remains";
  const reached = isPast && !replay.hasStopped ? worklist.length : last;
  // After the cut, ops that were converted successfully have no steps.
  const told = new Set(steps.slice(0, cut ?? 0).map((step) => step.event === "entered" && step.op));
  const firstCut = cut === null ? Infinity : worklist.findLastIndex((op) => told.has(op)) + 1;
  const first = Math.max(0, reached - CHIP_REACH);
  const chips = worklist.slice(first, first + 2 * CHIP_REACH).map((op, offset) => {
    const place = first + offset;
    const unvisited = place >= reached ? "waiting" : place >= firstCut ? "cut" : "absorbed";
    const outcome = visits.get(op)?.outcome ?? unvisited;
    const label = `${OUTCOME_SIGNS[outcome]} ${replay.nameOf(op)}`;
    const className = `chip ${outcome} ${place === reached ? "current" : ""}`;
    return button(className, label, outcome, () => onChoose(op));
  });
  return oneTabStop(chips, chips[reached - first]);
}

/**
 * Draws the attempts on the current op of the worklist, or at the end on all ops that failed.
 * @param {Replay} replay
 */
export function drawAttempts(replay) {
  const failed = replay.visits.filter(({ outcome }) => ["fails", "stopped"].includes(outcome));
  const atEnd =
    replay.run.succeeded && failed.length === 0
      ? replay.visits.filter((visit) => visit.outcome !== "legal")
      : failed;
  const inHand = replay.step?.event === "cast_remains" ? [] : replay.visits.slice(-1);
  const visits = replay.isFinished ? atEnd.slice(0, 50) : inHand;
  const tree = html("ul", "tree", ...visits.map((visit) => drawVisit(replay, visit)));
  const reports = replay.failures.map(({ at, message, notes, function: name }) => {
    const heading = `${at ? `${at}: ` : ""}${message}${name ? `, in @${name}` : ""}`;
    return html("pre", "report", [heading, ...notes].join("\n"));
  });
  return [...reports, tree];
}

/**
 * @param {Replay} replay
 * @param {Visit} visit
 * @returns {HTMLElement}
 */
function drawVisit(replay, visit) {
  const { op, legality, outcome, attempts, untried } = visit;
  const isCurrent = op === replay.subject && !attempts.some((one) => one === replay.attempt);
  const text = [html("code", "", replay.nameOf(op)), ` ${legality}${REMARKS[outcome]}`];
  return drawBranch(outcome, isCurrent, text, [
    ...attempts.map((one) => drawAttempt(replay, one, visit)),
    ...untried.map((name) =>
      drawBranch("waiting", false, [html("b", "", name), " never tried"], []),
    ),
  ]);
}

/**
 * @param {Replay} replay
 * @param {Attempt} attempt
 * @param {Visit} visit
 */
function drawAttempt(replay, attempt, visit) {
  const { pattern, benefit, outcome, reason, values, visits } = attempt;
  /** @type {(Node | string)[]} */
  const text = [html("b", "", pattern ?? "fold")];
  if (benefit !== null) text.push(` (benefit ${benefit})`);
  if (outcome !== "open") text.push(" ", html("span", "outcome", outcome));
  // After a rollback the ops below show the reason.
  if (reason && visits.length === 0) text.push(`: ${reason}`);
  if (values.length > 0) text.push(html("span", "fate", values.map(tellValue).join("; ")));
  const isCurrent = attempt === replay.attempt && visit.op === replay.subject;
  return drawBranch(
    outcome,
    isCurrent,
    text,
    visits.map((inner) => drawVisit(replay, inner)),
  );
}

/**
 * @param {keyof typeof OUTCOME_SIGNS} outcome
 * @param {boolean} isCurrent
 * @param {(Node | string)[]} text
 * @param {HTMLElement[]} children
 */
function drawBranch(outcome, isCurrent, text, children) {
  const row = html(
    "div",
    `row ${outcome.replaceAll(" ", "-")} ${isCurrent ? "current" : ""}`,
    html("span", "sign", OUTCOME_SIGNS[outcome]),
    html("span", "", ...text),
  );
  return html("li", "", row, html("ul", "", ...children));
}

/**
 * Draws the graph from the current op, or at the start and end from all ops of the worklist.
 * @param {Replay} replay
 */
export function drawGraphPane(replay) {
  if (replay.run.mode === "pass") return html("p", "empty", "This pass is not a conversion.");
  const { graph, worklist } = replay.run;
  const inHand =
    replay.subject === undefined || replay.step?.event === "cast_remains"
      ? undefined
      : replay.visits.at(-1);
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
