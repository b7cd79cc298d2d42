// The state of the page as the fragment of its URL.

/** @import { Setup } from "./protocol.d.ts" */

/**
 * @typedef {object} State
 * @property {Setup} setup
 * @property {number} place The viewer's stop, from 0; `Infinity` for the last.
 */

/** Fields may be added within a version. A link of an earlier version must keep working. */
const LINK_VERSION = "1";

/** Browsers refuse an address of a million or two characters. This leaves room to spare. */
export const LONGEST_LINK = 500_000;

/** The fragment while the state does not fit in one. */
export const NO_LINK = "#too-long-for-a-link";

/** @param {State} state */
export function writeLink({ setup, place }) {
  const given = Object.entries(setup).filter(([, text]) => text !== "");
  const fields = new URLSearchParams([["v", LINK_VERSION], ...given]);
  if (place !== Infinity) fields.set("step", `${place + 1}`);
  return `#${fields}`;
}

/**
 * @param {string} fragment
 * @returns {State}
 */
export function readLink(fragment) {
  if (fragment === NO_LINK) throw new Error("That page's text was too long to go into its link.");
  const fields = new URLSearchParams(fragment.slice(1));
  const version = fields.get("v");
  if (version !== LINK_VERSION) {
    const found = version === null ? "has no version" : `is of version ${version}`;
    throw new Error(`This page reads links of version ${LINK_VERSION}, but that one ${found}.`);
  }
  const text = (/** @type {string} */ name) => fields.get(name) ?? "";
  const step = Number(text("step"));
  return {
    setup: {
      pass: text("pass") || "convert",
      options: text("options"),
      then: text("then"),
      ir: text("ir"),
      rules: text("rules"),
      call: text("call"),
    },
    place: Number.isInteger(step) && step > 0 ? step - 1 : Infinity,
  };
}
