// The state of a run at one step, worked out from the steps before it.

/** @import { Stop } from "./stops.js" */
/** @import { Legality, OpId, Rewrote, Step, Substitution } from "./trace.d.ts" */

/**
 * The legalization of one op.
 * @typedef {object} Visit
 * @property {OpId} op
 * @property {Legality} legality
 * @property {Attempt[]} attempts
 * @property {"open" | "legal" | "converted" | "stays" | "fails" | "stopped"} outcome
 * @property {string[]} untried The patterns that were not tried because the conversion stopped.
 */

/**
 * A fold or pattern, tried on one op.
 * @typedef {object} Attempt
 * @property {string | null} pattern
 * @property {number | null} benefit
 * @property {Visit[]} visits
 * @property {"open" | "commit" | "roll back" | "does not apply" | "dead end" | "abandoned"} outcome
 * @property {string} reason
 * @property {Substitution[]} values
 * @property {number} firstChange How many changes there were before it.
 */

/**
 * @typedef {object} Change
 * @property {OpId} op
 * @property {"created" | "modified" | "replaced"} kind
 * @property {Substitution[]} [values] All values that the same rewrite replaced.
 */

export class Replay {
  /** Indices into the run's lines. @type {number[]} */
  listing = [];
  /** Halfway through a step of another pass, the listing before it. @type {number[] | undefined} */
  earlierListing;
  /** The visits of the ops from the worklist. @type {Visit[]} */
  visits = [];
  /** @type {Visit[]} */
  openVisits = [];
  /** @type {Attempt[]} */
  openAttempts = [];
  /** The changes that have not been undone, oldest first. @type {Change[]} */
  changes = [];
  /** The changes that this step rolls back. The listing still shows them. @type {Change[]} */
  undone = [];
  /** The op that this step is about. @type {OpId | undefined} */
  subject;
  /** The visit that this step ends. @type {Visit | undefined} */
  visit;
  /** The attempt that this step is about. @type {Attempt | undefined} */
  attempt;
  /** Whether the conversion has stopped because it needs a rollback, which is disabled. */
  hasStopped = false;

  /** @param {Stop} stop */
  constructor({ run, step: last, isHalfway }) {
    this.run = run;
    this.index = last;
    this.step = run.steps[last];
    this.isHalfway = isHalfway;
    this.isFinished = this.step?.event === "finished";
    this.failures = run.failures.filter((it) => this.isFinished || it.step === last);
    for (const [index, step] of run.steps.slice(0, last + 1).entries()) {
      const pauses = index === last && isHalfway;
      this.#apply(step);
      if (!pauses) this.undone = [];
      if (pauses && run.mode === "pass") this.earlierListing = [...this.listing];
      const edit = step.edit ?? step.jump;
      if (edit && (!pauses || this.earlierListing)) {
        this.listing.splice(edit.at, edit.remove, ...edit.insert);
      }
    }
  }

  /** @param {OpId | undefined} op */
  nameOf(op) {
    return this.run.ops[op ?? -1]?.name ?? "";
  }

  /** @param {Step} step */
  #apply(step) {
    this.subject = this.openVisits.at(-1)?.op;
    this.attempt = this.openAttempts.at(-1);
    this.#note("created", step.jump?.created);
    this.#note("replaced", step.jump?.replaced);
    this.#note("created", step.connected);
    switch (step.event) {
      case "entered":
        return this.#enter(step.op, step.legality);
      case "trying":
        return this.#try(step.pattern, step.benefit);
      case "rewrote":
        return this.#rewrite(step);
      case "committed":
        Object.assign(this.openVisits.at(-1) ?? {}, { outcome: "converted" });
        return this.#settle("commit", "");
      case "refused":
        return this.#refuse(step.reason, step.rolled_back);
      case "left":
        return this.#leave(step.legalized, step.untried ?? []);
      case "cast_remains":
      case "simplified":
        this.subject = step.op ?? undefined;
        return;
      case "finished":
        this.undone = this.changes.splice(0);
    }
  }

  /**
   * @param {Change["kind"]} kind
   * @param {OpId[]} ops
   * @param {Substitution[]} [values]
   */
  #note(kind, ops = [], values) {
    for (const op of ops) this.changes.push({ op, kind, values });
  }

  /**
   * @param {OpId} op
   * @param {Legality} legality
   */
  #enter(op, legality) {
    const isLegal = legality === "legal" || legality === "recursively legal";
    /** @type {Visit} */
    const visit = { op, legality, attempts: [], outcome: isLegal ? "legal" : "open", untried: [] };
    (this.attempt?.visits ?? this.visits).push(visit);
    this.openVisits.push(visit);
    this.subject = op;
  }

  /**
   * @param {string | null} pattern
   * @param {number | null} benefit
   */
  #try(pattern, benefit) {
    const firstChange = this.changes.length;
    const [visits, values] = [[], []];
    this.attempt = { pattern, benefit, visits, values, outcome: "open", reason: "", firstChange };
    this.openVisits.at(-1)?.attempts.push(this.attempt);
    this.openAttempts.push(this.attempt);
  }

  /** @param {Rewrote} step */
  #rewrite({ replaced, modified, created, values }) {
    this.#note("replaced", replaced, values);
    this.#note("modified", modified);
    this.#note("created", created);
    Object.assign(this.attempt ?? {}, { values });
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
   * @param {boolean} hadEdits
   */
  #refuse(reason, hadEdits) {
    if (this.hasStopped) this.#settle("abandoned", "");
    else if (!hadEdits) this.#settle("does not apply", reason);
    else this.#settle(this.run.rollback ? "roll back" : "dead end", reason);
    this.hasStopped ||= hadEdits && !this.run.rollback;
    this.undone = this.changes.splice(this.attempt?.firstChange ?? 0);
  }

  /**
   * @param {boolean} legalized
   * @param {string[]} untried
   */
  #leave(legalized, untried) {
    const visit = (this.visit = this.openVisits.pop());
    if (!visit || legalized) return;
    const isGiven = this.openVisits.length === 0;
    const mayStay = isGiven && this.run.mode === "partial" && visit.legality === "unmarked";
    visit.outcome = this.hasStopped ? "stopped" : mayStay ? "stays" : "fails";
    visit.untried = untried;
  }
}
