// Running the library's jobs in workers.

import { byId } from "../../conversion/src/trace/viewer/dom.js";

/** @import { Jobs } from "./protocol.d.ts" */

/** Compiles the library, which the page holds as gzip in base64. */
export async function loadLibrary() {
  const packed = await fetch(`data:;base64,${byId("library").textContent}`);
  const bytes = packed.body?.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}

const WORKER_URL = URL.createObjectURL(
  new Blob([byId("worker").textContent], { type: "text/javascript" }),
);

/** One worker, which drops the job in hand when it gets another. */
export class Runner {
  #library;
  #worker = new Worker(WORKER_URL);
  #isBusy = false;

  /** @param {WebAssembly.Module} library */
  constructor(library) {
    this.#library = library;
  }

  /** Drops the job in hand, if there is one. */
  drop() {
    if (!this.#isBusy) return;
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#worker = new Worker(WORKER_URL);
    this.#isBusy = false;
  }

  /**
   * The promise of a dropped job never settles.
   * @template {keyof Jobs} Job
   * @param {Job} job
   * @param {Jobs[Job]["input"]} input
   * @returns {Promise<Jobs[Job]["reply"]>}
   */
  run(job, input) {
    this.drop();
    this.#isBusy = true;
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }) => {
        this.#isBusy = false;
        resolve(JSON.parse(data));
      };
      this.#worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error(`Pebble stopped, perhaps for lack of stack or memory. ${event.message}`));
      };
      this.#worker.postMessage({ library: this.#library, request: { job, input } });
    });
  }
}
