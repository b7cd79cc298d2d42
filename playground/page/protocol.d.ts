/** The messages between the page and `src/lib.rs`. */

/** All that the user can edit. */
export interface Setup {
  pass: string;
  options: string;
  ir: string;
  rules: string;
}

/** What the checker says of one rule or function. */
export interface Finding {
  verdict: string;
  text: string;
}

export type OutputKind = "module" | "table" | "errors";

export interface Jobs {
  examples: { input: null; reply: { title: string; setup: Setup }[] };
  convert: { input: Setup; reply: { kind: OutputKind; output: string; trace: string } };
  validate: { input: Setup; reply: Finding[] };
  check_rules: { input: string; reply: Finding[] };
}

/** What `src/exports.rs` exports. */
export interface Library {
  memory: WebAssembly.Memory;
  playground_buffer(length: number): number;
  playground_respond(): number;
}
