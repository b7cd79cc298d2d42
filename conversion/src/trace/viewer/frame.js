// What all panes share: a heading, a button to enlarge the pane, and key and focus handling.

import { button, html } from "./dom.js";

/**
 * Creates a pane that can be focused with Tab and scrolled with the arrow keys.
 * @param {string} title
 * @param {HTMLElement} body
 * @param {string} legend
 */
export function pane(title, body, legend = "") {
  const heading = html("h2", "", title, html("span", "legend", legend));
  const section = html("section", `${body.className}-pane`, heading, body);
  Object.assign(body, { tabIndex: 0, role: "region", ariaLabel: title });
  body.classList.add("scrolls");
  makeEnlargeable(section, title);
  return section;
}

/**
 * Gives `section` a button that hides all other panes. Escape brings them back.
 * @param {Element} section
 * @param {string} title
 */
export function makeEnlargeable(section, title) {
  /** @param {boolean} isEnlarged */
  const set = (isEnlarged) => {
    section.classList.toggle("enlarged", isEnlarged);
    toggle.textContent = isEnlarged ? "Shrink" : "Enlarge";
    toggle.ariaLabel = toggle.title = `${toggle.textContent}: ${title}`;
  };
  const toggle = button("enlarge", "", "", () => set(!section.classList.contains("enlarged")));
  set(false);
  section.querySelector("h2")?.append(toggle);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented) set(false);
  });
}

/**
 * Returns whether `event` belongs to the focused element, and so must not step the trace.
 * @param {KeyboardEvent} event
 */
export function isTaken({ target, key, altKey, ctrlKey, metaKey, defaultPrevented }) {
  if (altKey || ctrlKey || metaKey || defaultPrevented) return true;
  if (!(target instanceof HTMLElement)) return false;
  const fields = "input:not([type=range], [type=checkbox]), textarea, select, [contenteditable]";
  if (target.matches(fields)) return true;
  if (!target.matches(".scrolls")) return false;
  return key === "ArrowLeft" || key === "ArrowRight"
    ? target.scrollWidth > target.clientWidth
    : key.length > 1 && target.scrollHeight > target.clientHeight;
}

/**
 * Replaces the children of `parent`. If one of them had the focus, it moves to the new button with
 * the same `data-key`, or else to the button that Tab would reach.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 */
export function redraw(parent, children) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...children);
  if (!hadFocus) return;
  const buttons = [...parent.querySelectorAll("button")];
  const { key } = focused.dataset;
  const heir =
    buttons.find((it) => key !== undefined && it.dataset.key === key) ??
    buttons.find((it) => it.tabIndex === 0);
  (heir ?? parent).focus({ preventScroll: true });
}

/**
 * Makes only one of `buttons` reachable with Tab: `chosen`, or else the first.
 * @param {HTMLElement[]} buttons
 * @param {Element | null | undefined} chosen
 */
export function oneTabStop(buttons, chosen) {
  for (const it of buttons) it.tabIndex = it === (chosen ?? buttons[0]) ? 0 : -1;
  return buttons;
}
