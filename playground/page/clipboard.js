// Buttons that copy, and say whether they did.

import { byId } from "../../conversion/src/trace/viewer/dom.js";

/** How long a button tells its outcome, in milliseconds. */
const TELLING = 2500;

/**
 * @param {string} id
 * @param {() => string} text What it throws is told in place of "Copied".
 */
export function copyOnClick(id, text) {
  const button = byId(id);
  const label = button.textContent;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  button.addEventListener("click", async () => {
    try {
      const copied = text();
      const writing = navigator.clipboard?.writeText(copied) ?? Promise.reject();
      button.textContent = await writing.then(
        () => "Copied",
        () => "The browser forbids copying",
      );
    } catch (error) {
      button.textContent = /** @type {Error} */ (error).message;
    }
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = label), TELLING);
  });
}
