// The fields that hold the setup.

import { byId } from "../../conversion/src/trace/viewer/dom.js";
import { IR_FILE, RULES_FILE } from "./command.js";
import { completeOps, completeOptions } from "./completion.js";
import { Editor } from "./editor.js";

/** @import { Mark, Setup, Vocabulary } from "./protocol.d.ts" */

export class Fields {
  pass = /** @type {HTMLSelectElement} */ (byId("pass"));
  call = /** @type {HTMLInputElement} */ (byId("call"));

  /**
   * @param {Vocabulary} vocabulary
   * @param {(isPastedOptions: boolean) => void} onEdit The choice of a pass is no edit.
   */
  constructor(vocabulary, onEdit) {
    const passes = vocabulary.passes.toSorted((one, other) => one.name.localeCompare(other.name));
    for (const { name, summary } of passes) {
      this.pass.append(Object.assign(new Option(`--${name}`, name), { title: summary }));
    }
    const text = { complete: completeOps(vocabulary), onEdit: () => onEdit(false) };
    this.ir = new Editor("ir", { ...text, label: "Input", hint: "MLIR text" });
    const hint = "Patterns of your own. Examples 3 and 6 have one.";
    this.rules = new Editor("rules", { ...text, label: "Rules", hint });
    const complete = (/** @type {() => string} */ pass) =>
      completeOptions(vocabulary, pass, () => this.rules.value);
    this.options = new Editor("options", {
      label: "Options",
      hint: "options",
      isOneLine: true,
      complete: complete(() => this.pass.value),
      onEdit,
    });
    this.later = new Editor("then", {
      ...text,
      label: "Further passes",
      hint: "then, say, --cse",
      isOneLine: true,
      complete: complete(() => ""),
    });
    this.call.addEventListener("input", text.onEdit);
  }

  /** @returns {Setup} */
  read() {
    const { pass, options, later, ir, rules, call } = this;
    return {
      pass: pass.value,
      options: options.value,
      then: later.value,
      ir: ir.value,
      rules: rules.value,
      call: call.value,
    };
  }

  /** @param {Setup} setup */
  write(setup) {
    // A link may name a pass that there is not. The library then says so.
    if (![...this.pass.options].some(({ value }) => value === setup.pass)) {
      this.pass.append(new Option(`--${setup.pass}`, setup.pass));
    }
    for (const name of /** @type {const} */ (["pass", "options", "ir", "rules", "call"])) {
      if (this[name].value !== setup[name]) this[name].value = setup[name];
    }
    this.later.value = setup.then;
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    const inFile = (/** @type {string} */ name) => marks.filter(({ file }) => file === name);
    this.ir.mark(inFile(IR_FILE).filter(({ line }) => line > 0));
    this.rules.mark(inFile(RULES_FILE));
    // An error in an option has no position, but it quotes the word.
    for (const editor of [this.options, this.later]) {
      const placed = inFile("").flatMap((mark) => {
        const quotes = [...(mark.message.split(";")[0]?.matchAll(/'([^']+)'/g) ?? [])];
        const word = quotes.at(-1)?.[1];
        const words = [...editor.value.matchAll(/\w[\w.-]*/g)];
        const start = words.findLast(([it]) => it === word)?.index;
        return start === undefined ? [] : [{ ...mark, line: 1, column: start + 1 }];
      });
      editor.mark(placed);
    }
  }
}
