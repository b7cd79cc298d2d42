// Between the page's fields and a command line of `pebble-opt`.

import { split } from "shlex";

/** @import { PassFlag, Program, Setup, Vocabulary } from "./protocol.d.ts" */

export const IR_FILE = "input.mlir";
export const RULES_FILE = "input.rules";

/** The most that one editor may hold. */
const MOST_LINES = 20_000;
const MOST_CHARACTERS = 2_000_000;

/**
 * `setup` with bare options, where they were written as for a shell: in quotes, as a flag, or
 * within a whole command.
 * @param {Setup} setup
 * @param {Vocabulary} vocabulary
 * @returns {Setup}
 */
export function unquoted(setup, { passes }) {
  const text = setup.options.replace(/[“”]/g, '"').replace(/[‘’]/g, "'").replace(/\\\s/g, " ");
  const isPass = (/** @type {PassFlag} */ flag) => passes.some(({ name }) => name === flag.name);
  const [first, ...rest] = /(^|\s)--\w/.test(text) ? flagsOf(text).filter(isPass) : [];
  const bare = (/** @type {string} */ options) =>
    options.replace(/^\s*(["'])((?:(?!\1).)*)\1\s*$/, "$2").replace(/=(["'])([^\s"']*)\1/g, "=$2");
  if (!first) return { ...setup, options: bare(text) };
  return {
    ...setup,
    pass: first.name,
    options: bare(first.options),
    then: rest.map(writeFlag).join(" "),
  };
}

/**
 * What the library is to run. It throws if that is too large, or cannot be read.
 * @param {Setup} setup As `unquoted` gives it.
 * @param {Vocabulary} vocabulary
 * @returns {Program}
 */
export function programOf({ pass, options, then, ir, rules, call }, vocabulary) {
  for (const [file, text] of Object.entries({ [IR_FILE]: ir, [RULES_FILE]: rules })) {
    if (text.length > MOST_CHARACTERS || text.split("\n").length > MOST_LINES) {
      const [lines, characters] = [MOST_LINES, MOST_CHARACTERS].map((it) =>
        it.toLocaleString("en"),
      );
      throw new Error(
        `${file} is too large for this page, which takes ${lines} lines and ${characters} characters. pebble-opt has no such limit.`,
      );
    }
  }
  const stray = wordsOfShell(then).find((word) => !word.startsWith("--") && !word.includes("="));
  if (stray) throw new Error(`Further passes are flags, such as --cse, but '${stray}' is none.`);
  const passes = [{ name: pass, options }, ...flagsOf(then)].map((flag, place) => {
    // The editor stands for any file of rules. They take part in the first pass unasked.
    const others = flag.options.replace(/(^|\s)rules=\S*/g, "").trim();
    const isWanted =
      place === 0 ? takes(vocabulary, flag.name, "rules") : others !== flag.options.trim();
    const own = isWanted && rules.trim() !== "" ? ` rules=${RULES_FILE}` : "";
    return { name: flag.name, options: (others + own).trim() };
  });
  return { ir, rules, passes, call };
}

/**
 * @param {Vocabulary} vocabulary
 * @param {string} pass
 * @param {string} option
 */
export function takes({ passes }, pass, option) {
  return passes.some(({ name, options }) => name === pass && options.some(([it]) => it === option));
}

/**
 * The command that gives an output: one that reads files, and one that holds the texts.
 * @param {Program} program
 * @param {string[]} flags Those besides the passes.
 * @param {boolean} interprets Whether the result goes on to `pebble-run`.
 */
export function commandsOf({ ir, rules, passes, call }, flags, interprets) {
  const width = passes.flatMap(({ options }) => options.match(/\bindex-bitwidth=[1-9]\d*/) ?? []);
  const running = [
    " | pebble-run",
    ...flags,
    ...width.slice(0, 1).map((option) => `--${option}`),
    ...(call.trim() ? ["--call", quoted(call.trim())] : []),
  ];
  const tail = interprets ? running.join(" ") : "";
  const middle = [...passes.map(writeFlag), ...flags].join(" ");
  const hasRules = middle.includes(`rules=${RULES_FILE}`);
  let end = "END";
  while (`${ir}\n${rules}`.split("\n").includes(end)) end += "_";
  const held = (/** @type {string} */ text) => `\n${text.replace(/\n$/, "")}\n${end}`;
  const piped = `pebble-opt ${middle.replaceAll(`rules=${RULES_FILE}`, "rules=/dev/fd/3")} <<'${end}'`;
  return {
    command: `pebble-opt ${IR_FILE} ${middle}${tail}`,
    script: `${piped}${hasRules ? ` 3<<'${end}'` : ""}${tail}${held(ir)}${hasRules ? held(rules) : ""}\n`,
  };
}

/**
 * A word with `=` that is no flag goes on with the options before it, whose quotes were left out.
 * @param {string} text
 */
function flagsOf(text) {
  /** @type {PassFlag[]} */
  const flags = [];
  for (const word of wordsOfShell(text)) {
    const [, name, options = ""] = word.match(/^--([^=]*)(?:=(.*))?$/s) ?? [];
    const last = flags.at(-1);
    if (name !== undefined) flags.push({ name, options });
    else if (last && word.includes("=")) last.options = `${last.options} ${word}`.trim();
  }
  return flags;
}

/** @param {string} text */
function wordsOfShell(text) {
  try {
    return split(text);
  } catch {
    throw new Error(`A quote is not closed in: ${text}`);
  }
}

/** @param {PassFlag} flag */
function writeFlag({ name, options }) {
  return `--${quoted(name)}${options && `=${quoted(options)}`}`;
}

/**
 * `word` for a shell, in the double quotes of the manual where those are safe.
 * @param {string} word
 */
function quoted(word) {
  if (/^[\w.-]+$/.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}
