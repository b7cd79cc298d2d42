// The state of a conversion at one step, worked out from the steps before it.

/** @import { Conversion, Legality, OpId, Step } from "./trace.d.ts" */

/**
 * The legalization of one op.
 * @typedef {object} Visit
 * @property {OpId} op
 * @property {Legality} legality
 * @property {Attempt[]} attempts
 * @property {"open" | "legal" | "converted" | "stays" | "fails"} outcome
 */

/**
 * A fold or pattern, tried on one op.
 * @typedef {object} Attempt
 * @property {string | null} pattern
 * @property {number | null} benefit
 * @property {Visit[]} visits
 * @property {"open" | "commit" | "roll back" | "does not apply"} outcome
 * @property {string} reason
 * @property {number} firstChange How many changes there were before it.
 */

/** @typedef {{ op: OpId, kind: "created" | "modified" | "replaced" }} Change */

export class Replay {
  /** Indices into the conversion's lines. @type {number[]} */
  listing = [];
  /** Those of the ops from the worklist. @type {Visit[]} */
  visits = [];
  /** @type {Visit[]} */
  openVisits = [];
  /** @type {Attempt[]} */
  openAttempts = [];
  /** What is not undone, oldest first. @type {Change[]} */
  changes = [];
  /** What this step rolls back. The listing still shows it. @type {Change[]} */
  undone = [];
  /** The op that this step is about. @type {OpId | undefined} */
  subject;
  /** The attempt that this step is about. @type {Attempt | undefined} */
  attempt;
  isFinished = false;
  caption = "";

  /** @param {Stop} stop */
  constructor({ conversion, step: last, showsUndone }) {
    this.conversion = conversion;
    for (const [index, step] of conversion.steps.slice(0, last + 1).entries()) {
      const isHalfway = index === last && showsUndone;
      this.caption = this.#apply(step, isHalfway);
      if (!isHalfway) this.undone = [];
      if (step.edit && !isHalfway) {
        this.listing.splice(step.edit.at, step.edit.remove, ...step.edit.insert);
      }
    }
  }

  /** @param {OpId | undefined} op */
  nameOf(op) {
    return this.conversion.ops[op ?? -1]?.name ?? "";
  }

  /**
   * @param {Step} step
   * @param {boolean} isHalfway
   * @returns {string} What happened, in a sentence.
   */
  #apply(step, isHalfway) {
    this.subject = this.openVisits.at(-1)?.op;
    this.attempt = this.openAttempts.at(-1);
    switch (step.event) {
      case "started":
        return DEMANDS[this.conversion.mode];
      case "entered":
        return this.#enter(step.op, step.legality);
      case "trying":
        return this.#try(step.pattern, step.benefit);
      case "rewrote":
        return this.#rewrite(step);
      case "committed":
        this.#settle("commit", "");
        Object.assign(this.openVisits.at(-1) ?? {}, { outcome: "converted" });
        return `Commit ${attemptName(this.attempt)}: all that it made is legal.`;
      case "refused":
        return this.#refuse(step.reason, step.rolled_back);
      case "left":
        return this.#leave(step.legalized);
      case "cast_remains":
        this.subject = step.op;
        return `${step.reason.replace(/^a/, "A")}.`;
      case "finished":
        return this.#finish(step.succeeded, step.restored, isHalfway);
    }
  }

  /**
   * @param {OpId} op
   * @param {Legality} legality
   */
  #enter(op, legality) {
    const isLegal = legality === "legal" || legality === "recursively legal";
    /** @type {Visit} */
    const visit = { op, legality, attempts: [], outcome: isLegal ? "legal" : "open" };
    (this.attempt?.visits ?? this.visits).push(visit);
    this.openVisits.push(visit);
    this.subject = op;
    return `${this.nameOf(op)} ${STANDINGS[legality]}.`;
  }

  /**
   * @param {string | null} pattern
   * @param {number | null} benefit
   */
  #try(pattern, benefit) {
    const firstChange = this.changes.length;
    this.attempt = { pattern, benefit, visits: [], outcome: "open", reason: "", firstChange };
    this.openVisits.at(-1)?.attempts.push(this.attempt);
    this.openAttempts.push(this.attempt);
    const name = this.nameOf(this.subject);
    return pattern === null ? `${name} folds.` : `Try ${pattern} (benefit ${benefit}) on ${name}.`;
  }

  /** @param {Record<Change["kind"], OpId[]>} step */
  #rewrite(step) {
    const clauses = CHANGE_VERBS.flatMap(([kind, verb]) => {
      const ops = step[kind];
      for (const op of ops) this.changes.push({ op, kind });
      const names =
        ops.length > 2 ? `${ops.length} ops` : ops.map((op) => this.nameOf(op)).join(" and ");
      return ops.length > 0 ? [`${verb} ${names}`] : [];
    });
    return `It ${clauses.join(" and ") || "edits the IR"}. Nothing is final yet.`;
  }

  /**
   * @param {Attempt["outcome"]} outcome
   * @param {string} reason
   */
  #settle(outcome, reason) {
    Object.assign(this.openAttempts.pop() ?? {}, { outcome, reason });
  }

  /**
   * @param {string} reason
   * @param {boolean} rolledBack
   */
  #refuse(reason, rolledBack) {
    this.#settle(rolledBack ? "roll back" : "does not apply", reason);
    this.undone = this.changes.splice(this.attempt?.firstChange ?? 0);
    const name = attemptName(this.attempt);
    return rolledBack ? `Roll back ${name}: ${reason}.` : `${name} does not apply: ${reason}.`;
  }

  /** @param {boolean} legalized */
  #leave(legalized) {
    const visit = this.openVisits.pop();
    if (!visit || legalized) return this.caption;
    const isGiven = this.openVisits.length === 0;
    const { mode } = this.conversion;
    const mayStay = isGiven && mode === "partial" && visit.legality === "unmarked";
    visit.outcome = mayStay ? "stays" : "fails";
    const cause = `${visit.attempts.length > 0 ? "Nothing else" : "Nothing"} converts ${this.nameOf(visit.op)}`;
    if (mayStay) return `${cause}. It is not illegal, so a partial conversion leaves it.`;
    if (!isGiven) return `${cause}, so the attempt that made it is a dead end.`;
    return `${cause}, so ${mode === "analysis" ? "it would not legalize" : "the conversion will fail"}.`;
  }

  /**
   * @param {boolean} succeeded
   * @param {boolean} restored
   * @param {boolean} isHalfway
   */
  #finish(succeeded, restored, isHalfway) {
    this.isFinished = true;
    this.undone = this.changes.splice(0);
    const end = succeeded ? "The analysis ends" : "The conversion fails";
    if (isHalfway) return `${end}, so even what was committed is rolled back.`;
    if (restored) return `${end}. The module is as it was.`;
    if (!succeeded) return `${end}. With rollback off, what was converted stays.`;
    return "The conversion succeeds. Only now are the replaced ops erased.";
  }
}

/** @param {Attempt | undefined} attempt */
function attemptName(attempt) {
  return attempt?.pattern ?? "the fold";
}

/** @type {Record<Conversion["mode"], string>} */
const DEMANDS = {
  partial: "A partial conversion: illegal ops must go, unmarked ones may stay.",
  full: "A full conversion: only legal ops may stay.",
  analysis: "An analysis: try each op, then undo everything.",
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

/**
 * @typedef {object} Stop
 * @property {Conversion} conversion
 * @property {number} step The index of the step to show.
 * @property {boolean} showsUndone Whether to show what that step rolls back, or what it leaves.
 * @property {OpId | undefined} given The op of the worklist that it enters.
 */

/**
 * The steps worth stopping at. Leaving an op that went well says nothing new.
 * @param {Conversion} conversion
 * @returns {Stop[]}
 */
export function stopsOf(conversion) {
  let depth = 0;
  return conversion.steps.slice(0, conversion.cut_at ?? undefined).flatMap((step, index) => {
    const given = step.event === "entered" && depth++ === 0 ? step.op : undefined;
    const stop = { conversion, step: index, given, showsUndone: step.event === "refused" };
    if (step.event === "left") depth--;
    if (step.event === "finished" && step.restored && step.edit)
      return [{ ...stop, showsUndone: true }, stop];
    return step.event === "left" && step.legalized ? [] : [stop];
  });
}
