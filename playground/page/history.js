// Keeping the user's work: in the address, and in the browser's history for Back and for a reload.
//
// Browsers limit how often the history may change, so it follows the page after a pause. A draft
// in the tab's storage has each keystroke. It outlasts the pause, since a reload that is already
// under way does not see a change to the history.

import { LONGEST_LINK, NO_LINK, readLink, writeLink } from "./link.js";

/** @import { State } from "./link.js" */

/** In milliseconds. */
const PAUSE = 200;

export class Keeper {
  #current;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** Tells this entry of the history from the others. */
  #entry = "";

  /** @param {() => State} current */
  constructor(current) {
    this.#current = current;
  }

  /**
   * The state of the entry that the browser has gone to; none if its address is bare. It throws
   * if the address is no link that this page reads.
   */
  arrive() {
    clearTimeout(this.#timer);
    this.#entry = history.state?.entry ?? newEntry();
    const draft = withStorage((storage) => storage.getItem(this.#entry));
    const link = draft ?? history.state?.link ?? location.hash;
    if (!history.state) history.replaceState({ entry: this.#entry, link }, "");
    return link === "" ? undefined : readLink(link);
  }

  /** Notes a change. */
  keep() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), PAUSE);
    this.#dropDraft();
    const link = writeLink(this.#current());
    const hasDraft = withStorage((storage) => (storage.setItem(this.#entry, link), true));
    if (!hasDraft) this.save();
  }

  /** Brings the address up to date. Gives whether it holds the state. */
  save() {
    clearTimeout(this.#timer);
    const link = writeLink(this.#current());
    const fits = link.length <= LONGEST_LINK;
    history.replaceState({ entry: this.#entry, link }, "", fits ? link : NO_LINK);
    return fits;
  }

  /** Leaves the present state for Back to return to. */
  branch() {
    this.save();
    this.#dropDraft();
    this.#entry = newEntry();
    history.pushState({ ...history.state, entry: this.#entry }, "");
  }

  #dropDraft() {
    withStorage((storage) => storage.removeItem(this.#entry));
  }
}

function newEntry() {
  return `pebble-draft-${Math.random()}`;
}

/**
 * Gives nothing if the storage is full or forbidden.
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
