// The state of the page as the fragment of its URL.

/** @import { Setup } from "./protocol.d.ts" */

/** Fields may be added within a version. A link of an earlier version must keep working. */
const LINK_VERSION = "1";

/**
 * @param {Setup} setup
 * @param {number} place The viewer's stop, from 0; `Infinity` for the last.
 */
export function writeLink(setup, place) {
  const fields = new URLSearchParams({ v: LINK_VERSION, ...setup });
  if (place !== Infinity) fields.set("step", `${place + 1}`);
  return `#${fields}`;
}

/**
 * @param {string} fragment
 * @returns {{ setup: Setup, place: number }}
 */
export function readLink(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const version = fields.get("v");
  if (version !== LINK_VERSION) {
    const found = version === null ? "has no version" : `is of version ${version}`;
    throw new Error(`This page reads links of version ${LINK_VERSION}, but that one ${found}.`);
  }
  const text = (/** @type {string} */ name) => fields.get(name) ?? "";
  const pass = text("pass") || "convert";
  const step = Number(text("step"));
  return {
    setup: { pass, options: text("options"), ir: text("ir"), rules: text("rules") },
    place: Number.isInteger(step) && step > 0 ? step - 1 : Infinity,
  };
}
