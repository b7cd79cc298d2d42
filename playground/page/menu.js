// The menu of examples. Once one has replaced the user's own text, the menu leads back to that too.

import { byId } from "../../conversion/src/trace/viewer/dom.js";

/** @import { Example, Setup } from "./protocol.d.ts" */

export class Menu {
  #element = /** @type {HTMLSelectElement} */ (byId("examples"));
  /** @type {Setup[]} */
  examples = [];
  /** The last setup whose texts were no example's. @type {Setup | undefined} */
  #own;

  /**
   * @param {Example[]} examples
   * @param {(setup: Setup) => void} onChoose
   */
  constructor(examples, onChoose) {
    const menu = this.#element;
    for (const { title, ...setup } of examples) {
      menu.append(new Option(title));
      this.examples.push({ ...setup, call: "" });
    }
    let isByKey = false;
    menu.addEventListener("keydown", () => (isByKey = true));
    menu.addEventListener("pointerdown", () => (isByKey = false));
    menu.addEventListener("change", () => {
      const setup = this.examples[menu.selectedIndex - 1] ?? this.#own;
      if (setup) onChoose(setup);
      // After a click the arrow keys should step, and not choose another example.
      if (!isByKey) menu.blur();
    });
  }

  /** @param {Setup} setup What the page holds now. */
  follow(setup) {
    const place = this.examples.findIndex((it) => it.ir === setup.ir && it.rules === setup.rules);
    if (place < 0) this.#own = setup;
    this.#element.options[0]?.toggleAttribute("hidden", !this.#own);
    this.#element.selectedIndex = place + 1;
  }
}
