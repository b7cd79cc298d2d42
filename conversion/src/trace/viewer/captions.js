// What happens at a step, in a sentence or two.

/** @import { Change, Replay } from "./replay.js" */
/** @import { Failure, Legality, Rewrote, Run, Simplified, Substitution } from "./trace.d.ts" */

/** @type {Record<Run["mode"], string>} */
const DEMANDS = {
  partial: "A partial conversion: illegal ops must go, unmarked ones may stay.",
  full: "A full conversion: only legal ops may stay.",
  analysis: "An analysis: try each op, then undo everything.",
  pass: "",
};

/** @type {Record<Legality, string>} */
const STANDINGS = {
  legal: "is legal, so it stays",
  "recursively legal": "is recursively legal, so it stays with all that is in it",
  illegal: "is illegal, so it must go",
  "dynamically illegal": "fails the target's condition, so it must go",
  unmarked: "is not marked legal, so try to convert it",
};

/** @type {[Change["kind"], string][]} */
const CHANGE_VERBS = [
  ["replaced", "replaces"],
  ["modified", "changes"],
  ["created", "makes"],
];

/** A caption lists at most this many values. The pane of attempts lists all. */
const MOST_VALUES = 2;

/** @param {Replay} replay */
export function captionOf(replay) {
  const { step, run } = replay;
  const subject = replay.nameOf(replay.subject);
  const pattern = replay.attempt?.pattern ?? "the fold";
  switch (step?.event) {
    case "started":
      return DEMANDS[run.mode] || `The IR before --${run.pass}.`;
    case "entered":
      return `${subject} ${STANDINGS[step.legality]}.`;
    case "trying":
      if (step.pattern === null) return `${subject} folds.`;
      return `Try ${pattern} (benefit ${step.benefit}) on ${subject}.`;
    case "rewrote":
      return tellRewrite(replay, step);
    case "committed":
      return `Commit ${pattern}: all that it made is legal.`;
    case "refused":
      if (replay.attempt?.outcome === "abandoned") return `${pattern} is abandoned unfinished.`;
      if (!step.rolled_back) return `${pattern} does not apply: ${step.reason}.`;
      if (run.rollback) return `Roll back ${pattern}: ${step.reason}.`;
      return `${pattern} is a dead end, and rollback is off, so the conversion stops: ${step.reason}.`;
    case "left":
      return tellLeaving(replay, subject, step.untried);
    case "cast_remains":
      return `${step.reason.replace(/^a/, "A")}.${replay.failures.length > 0 ? " A full conversion allows none, so it fails." : ""}`;
    case "simplified":
      return `${tellSimplification(step, subject)}.${tellValues(step.values)}`;
    case "finished":
      return run.mode === "pass" ? tellEndOfPass(replay) : tellEnd(replay, step.restored);
    default:
      return "";
  }
}

/** @param {Substitution} value */
export function tellValue({ old, new: values }) {
  return values.length > 0 ? `${old} becomes ${values.join(", ")}` : `${old} is dropped`;
}

/** @param {Failure} failure */
export function tellFailure(failure) {
  const what = failure.op === "builtin.unrealized_conversion_cast" ? "a cast" : failure.op;
  const where = [failure.function && `in @${failure.function}`, failure.at && `at ${failure.at}`];
  return [what ?? failure.message, ...where].filter(Boolean).join(" ");
}

/** @param {Substitution[]} values */
function tellValues(values) {
  const told = values.slice(0, MOST_VALUES).map(tellValue).join("; ");
  return told && ` ${told}${values.length > MOST_VALUES ? "; …" : "."}`;
}

/**
 * @param {Replay} replay
 * @param {Rewrote} step
 */
function tellRewrite(replay, step) {
  const clauses = CHANGE_VERBS.flatMap(([kind, verb]) => {
    const ops = step[kind];
    const names =
      ops.length > 2 ? `${ops.length} ops` : ops.map((op) => replay.nameOf(op)).join(" and ");
    return ops.length > 0 ? [`${verb} ${names}`] : [];
  });
  const ending = tellValues(step.values) || " Nothing is final yet.";
  return `It ${clauses.join(" and ") || "edits the IR"}.${ending}`;
}

/**
 * @param {Replay} replay
 * @param {string} subject
 * @param {string[] | undefined} untried
 */
function tellLeaving({ visit, openVisits, run, hasStopped }, subject, untried) {
  if (hasStopped) {
    const rest = untried ? `: ${untried.join(", ")} never gets its turn` : "";
    return `The conversion has stopped, so ${subject} is not converted${rest}.`;
  }
  const cause = `${visit?.attempts.length ? "Nothing else" : "Nothing"} converts ${subject}`;
  if (visit?.outcome === "stays") {
    return `${cause}. It is not illegal, so a partial conversion leaves it.`;
  }
  if (openVisits.length > 0) return `${cause}, so the attempt that made it is a dead end.`;
  return `${cause}, so ${run.mode === "analysis" ? "it would not legalize" : "the conversion will fail"}.`;
}

/**
 * @param {Simplified} step
 * @param {string} subject
 */
function tellSimplification({ by, pattern }, subject) {
  return {
    fold: `${subject} folds`,
    pattern: `${pattern} rewrites ${subject}`,
    unused: `Nothing uses ${subject}, so it is erased`,
    constant: `${subject} moves to the start of its function, or merges with an equal constant`,
    constants: "Constants move to the start of their functions, where equal ones merge",
    regions: "Dead blocks, ops and arguments are removed, and the regions simplified",
    pass: "The pass makes these changes itself",
  }[by];
}

/** @param {Replay} replay */
function tellEndOfPass({ run, isHalfway }) {
  if (isHalfway) return `--${run.pass} makes these changes.`;
  if (!run.succeeded) return `--${run.pass} fails.${tellCause(run)}`;
  return run.changed ? `The IR after --${run.pass}.` : `--${run.pass} changes nothing.`;
}

/**
 * @param {Replay} replay
 * @param {boolean} restored
 */
function tellEnd({ run, isHalfway }, restored) {
  const [end, cause] = [
    run.succeeded ? "The analysis ends" : "The conversion fails",
    tellCause(run),
  ];
  if (isHalfway) return `${end}, so even what was committed is rolled back.${cause}`;
  if (restored) return `${end}. The module is as it was.${cause}`;
  if (!run.succeeded) return `${end}. With rollback off, what was committed stays.${cause}`;
  return "The conversion succeeds. Only now are the replaced ops erased.";
}

/** @param {Run} run */
function tellCause({ failures: [first, ...rest], omitted }) {
  const more = rest.length + omitted;
  return first ? ` The cause: ${tellFailure(first)}${more > 0 ? `, and ${more} more` : ""}.` : "";
}
