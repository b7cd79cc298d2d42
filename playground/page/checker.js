// The checker's pane. Rules and functions are checked apart, each by a worker of its own.

import { byId, html } from "../../conversion/src/trace/viewer/dom.js";
import { Runner } from "./runner.js";

/** @import { Finding, Program } from "./protocol.d.ts" */

export class Checker {
  #validator;
  #ruleChecker;
  /** The text that the rules' verdicts are for. @type {string | undefined} */
  #rules;

  /** @param {WebAssembly.Module} library */
  constructor(library) {
    this.#validator = new Runner(library);
    this.#ruleChecker = new Runner(library);
  }

  /**
   * Takes back the verdicts that an edit has outdated.
   * @param {string} rules
   */
  wait(rules) {
    this.#validator.drop();
    showWaiting("function-findings", "the conversion");
    if (rules === this.#rules) return;
    this.#rules = undefined;
    this.#ruleChecker.drop();
    showWaiting("rule-findings", "the rules");
  }

  /** @param {Program} program */
  check(program) {
    showFindings("function-findings", this.#validator.run("validate", program));
    if (program.rules === this.#rules) return;
    this.#rules = program.rules;
    showFindings("rule-findings", this.#ruleChecker.run("check_rules", program.rules));
  }

  /** There is nothing to check. */
  clear() {
    showFindings("function-findings", Promise.resolve([]));
    if (this.#rules === undefined) showFindings("rule-findings", Promise.resolve([]));
  }
}

/**
 * @param {string} id
 * @param {string} subject
 */
function showWaiting(id, subject) {
  byId(id).ariaBusy = "true";
  byId(id).replaceChildren(html("p", "empty", `Checking ${subject}…`));
}

/**
 * @param {string} id
 * @param {Promise<Finding[]>} coming
 */
async function showFindings(id, coming) {
  const findings = await coming.catch((error) => [{ verdict: "unknown", text: error.message }]);
  byId(id).replaceChildren(...findings.map(({ verdict, text }) => html("pre", verdict, text)));
  byId(id).ariaBusy = "false";
}
