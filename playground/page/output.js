// The pane with the result, the LLVM IR or what the program prints, and the command that gives it.

import { byId, html } from "../../conversion/src/trace/viewer/dom.js";
import { copyOnClick } from "./clipboard.js";
import { commandsOf } from "./command.js";

/** @import { Output, Program } from "./protocol.d.ts" */

/** @typedef {"convert" | "export" | "interpret"} View */

/** The most characters that the pane shows. Copying gives them all. */
const MOST_SHOWN = 4_000_000;

const STATUSES = {
  text: { className: "badge legal", textContent: "✓ succeeds" },
  table: { className: "badge", textContent: "nothing is changed" },
  errors: { className: "badge illegal", textContent: "✗ fails" },
};

export class OutputPane {
  /** The job that gives what is shown. @type {View} */
  view = "convert";
  /** Nothing while a job runs. @type {{ text: string, command?: string, script?: string } | undefined} */
  #copies;
  #buttons = [...byId("views").querySelectorAll("button")];

  /** @param {() => void} onChoose Is called when the user wants another view. */
  constructor(onChoose) {
    for (const button of this.#buttons) {
      button.addEventListener("click", () => {
        this.view = /** @type {View} */ (button.value);
        onChoose();
      });
    }
    const parts = /** @type {const} */ ({ output: "text", command: "command", script: "script" });
    for (const [name, part] of Object.entries(parts)) {
      copyOnClick(`copy-${name}`, () => {
        const text = this.#copies?.[part];
        if (text === undefined) throw new Error("Nothing to copy yet");
        return text;
      });
    }
  }

  /** What was said of the last run no longer holds. */
  wait() {
    this.#copies = undefined;
    for (const button of this.#buttons) button.ariaPressed = `${button.value === this.view}`;
    byId("call").hidden = this.view !== "interpret";
    byId("output").ariaBusy = byId("command").ariaBusy = "true";
    Object.assign(byId("status"), { className: "badge", textContent: "running…" });
  }

  /**
   * @param {Output} output
   * @param {Program} [program] What it is the output of, if it got as far as running.
   */
  show({ kind, text, ending, flags }, program) {
    const commands = program && commandsOf(program, flags, this.view === "interpret");
    this.#copies = { text, ...commands };
    Object.assign(byId("command"), { textContent: commands?.command ?? "", ariaBusy: "false" });
    const shown =
      text.length > MOST_SHOWN
        ? `${text.slice(0, text.lastIndexOf("\n", MOST_SHOWN) + 1)}… The rest is not shown. Copy gives it all.`
        : text;
    const output = Object.assign(byId("output"), { ariaBusy: "false" });
    const isRoomy = output.clientWidth > 11 * text.indexOf("would legalize");
    // The browser lays out only the pieces that are in sight.
    const pieces = shown.match(/(?:[^\n]*\n){1,100}|[^\n]+/g) ?? [];
    output.replaceChildren(...pieces.map((piece) => html("span", "piece", piece)));
    // The reasons of an analysis wrap within their column. Errors wrap too, but no IR does.
    const column = kind === "table" ? text.indexOf("would legalize") : -1;
    const wraps = kind === "errors" || (column >= 0 && isRoomy);
    output.style.textIndent = wraps && column >= 0 ? `${column}ch hanging each-line` : "";
    output.classList.toggle("unwrapped", !wraps);
    Object.assign(
      byId("status"),
      STATUSES[kind],
      ending && { className: "badge", textContent: ending },
    );
  }
}
