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

  /**
   * @param {Conversion} conversion
   * @param {number} last The index of the step to stop after.
   */
  constructor(conversion, last) {
    this.conversion = conversion;
    conversion.steps.slice(0, last + 1).forEach((step, index) => {
      this.undone = [];
      this.caption = this.#apply(step);
      const showsUndone = index === last && this.undone.length > 0;
      if (step.edit && !showsUndone) {
        this.listing.splice(step.edit.at, step.edit.remove, ...step.edit.insert);
      }
    });
  }

  /** @param {OpId | undefined} op */
  nameOf(op) {
    return this.conversion.ops[op ?? -1]?.name ?? "";
  }

  /**
   * @param {Step} step
   * @returns {string} What happened, in a sentence.
   */
  #apply(step) {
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
        return this.#finish(step.succeeded, step.restored);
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
   */
  #finish(succeeded, restored) {
    this.isFinished = true;
    this.changes = [];
    if (!succeeded) {
      const state = restored ? "The module is back as it was" : "Nothing is rolled back";
      return `The conversion fails. ${state}.`;
    }
    if (restored) return "The analysis ends. The module is back as it was.";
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
 * A step to show, with the op of the worklist that it enters.
 * @typedef {{ conversion: Conversion, step: number, given: OpId | undefined }} Stop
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
    if (step.event === "left") depth--;
    return step.event === "left" && step.legalized ? [] : [{ conversion, step: index, given }];
  });
}
