// The positions in a trace at which the viewer stops, and how to find the same one in another
// trace.

/** @import { Failure, OpId, Run, Trace } from "./trace.d.ts" */

/**
 * @typedef {object} Stop
 * @property {Run} run
 * @property {number} step The index of the step to show.
 * @property {boolean} isHalfway Whether to also show what the step removes, or only its result.
 * @property {OpId | undefined} given The op of the worklist that it enters, or that it simplifies.
 */

/**
 * A description of a stop that survives an edit of the input or the target.
 * @typedef {object} Anchor
 * @property {number} order The `order` of its run, or `Infinity` for the very last stop.
 * @property {number} op The place in the worklist; -1 before it, and `Infinity` at the run's end.
 * @property {number} offset The number of stops since the first stop of that op.
 */

/** @param {Trace} trace */
export function runsOf(trace) {
  return [...trace.conversions, ...trace.other_passes].sort((one, next) => one.order - next.order);
}

/**
 * Returns the stops of `run`. Leaving a legalized op shows nothing new, so it is not a stop.
 * @param {Run} run
 * @returns {Stop[]}
 */
export function stopsOf(run) {
  let depth = 0;
  return run.steps.flatMap((step, index) => {
    const isGiven = step.event === "simplified" || (step.event === "entered" && depth++ === 0);
    const given = isGiven ? (step.op ?? undefined) : undefined;
    const isHalfway = step.event === "refused" || step.event === "simplified";
    const stop = { run, step: index, given, isHalfway };
    if (step.event === "left") depth--;
    if (step.event === "finished" && step.edit && (step.restored || run.mode === "pass")) {
      return [{ ...stop, isHalfway: true }, stop];
    }
    return step.event === "left" && step.legalized ? [] : [stop];
  });
}

/**
 * @param {Stop[]} stops
 * @param {Run} run
 * @param {Failure} failure A failure without a step is shown at the end of its run.
 */
export function placeOfFailure(stops, run, { step }) {
  return stops.findLastIndex((stop) => stop.run === run && (step === null || stop.step === step));
}

/**
 * @param {Stop[]} stops
 * @param {number} place
 * @returns {Anchor}
 */
export function anchorAt(stops, place) {
  const run = stops[place]?.run;
  if (!run || place === stops.length - 1) return { order: Infinity, op: Infinity, offset: 0 };
  if (stops[place + 1]?.run !== run) return { order: run.order, op: Infinity, offset: 0 };
  let first = place;
  while (stops[first]?.given === undefined && stops[first - 1]?.run === run) first--;
  return {
    order: run.order,
    op: run.worklist.indexOf(stops[first]?.given ?? -1),
    offset: run.mode === "pass" ? place - stops.findIndex((it) => it.run === run) : place - first,
  };
}

/**
 * @param {Stop[]} stops
 * @param {Anchor} anchor
 */
export function placeOfAnchor(stops, { order, op, offset }) {
  const start = stops.findIndex((stop) => stop.run.order === order);
  const run = stops[start]?.run;
  if (!run) return Infinity;
  const end = stops.findLastIndex((stop) => stop.run === run);
  if (op >= run.worklist.length) return end;
  if (run.mode === "pass") return Math.min(start + offset, end);
  const later = new Set(run.worklist.slice(op));
  const first =
    op < 0 ? start : stops.findIndex((stop) => stop.run === run && later.has(stop.given ?? -1));
  if (first < 0) return end;
  let place = first;
  while (place < Math.min(first + offset, end) && stops[place + 1]?.given === undefined) place++;
  return place;
}
